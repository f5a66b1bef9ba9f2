//! Finds the model values and strings that a spec treats alike, whatever its `SYMMETRY` claims.
//!
//! Two are alike if swapping them changes no constant subexpression, and no operator can tell them
//! apart. Permuting a sort then keeps the value of every formula wherever it is defined. Whether it
//! is defined may still depend on the order in which a quantifier meets them.

use crate::eval::{Context, Evaluator};
use crate::ir::{Binder, ExprId, Kind, Op};
use crate::value::Value;
use foldhash::{HashMap, HashSet};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// The calls and loop turns that one constant may take. A costlier one is looked into instead.
const FUEL: u64 = 200_000;
/// Comparing names takes quadratic time, so with more than this none count as alike.
const MAX_NAMES: usize = 300;

/// What stands for what. Any other name stays as it is.
pub type Renaming = [(Value, Value)];

pub fn renamed(value: &Value, renaming: &Renaming) -> Value {
    let image = |name: &Value| {
        renaming.iter().find(|pair| pair.0 == *name).map_or(name, |pair| &pair.1).clone()
    };
    value.renamed(&image).unwrap_or_else(|_| value.clone())
}

#[derive(Clone, Debug, Default)]
pub struct Sorts {
    /// Each has two members or more, ascending.
    sorts: Vec<Vec<Value>>,
    indices: HashMap<Value, usize>,
}

/// The model values and strings in a value, in order and with repeats.
pub fn names_in(value: &Value) -> Vec<Value> {
    let found = RefCell::new(Vec::new());
    value.has_part(&|part| {
        if matches!(part, Value::Model(_) | Value::Str(_)) {
            found.borrow_mut().push(part.clone());
        }
        false
    });
    found.into_inner()
}

/// The values of the largest constant subexpressions, and whether an operator may read the letters
/// of a string. `None` if an operator may depend on the order of values, or on their names.
fn constants(context: &Context, mut pending: Vec<ExprId>) -> Option<(HashSet<Value>, bool)> {
    let (program, mut evaluator) = (context.program, Evaluator::new(context));
    evaluator.quiet = true;
    let (mut values, mut seen, mut spells) = (HashSet::default(), HashSet::default(), false);
    while let Some(expr) = pending.pop() {
        let kind = program.kind(expr);
        if !seen.insert(expr) {
            continue;
        }
        if program.facts(expr).constant
            && !matches!(kind, Kind::Lambda(..))
            && let Ok(value) = evaluator.constant_within(expr, FUEL)
        {
            values.insert(value);
            continue;
        }
        match kind {
            Kind::Literal(_) | Kind::Bind(Binder::Choose, _) => return None,
            Kind::Op(Op::FoldSet | Op::ToString | Op::Native(_), _) => return None,
            Kind::Op(op, _) if op.is_volatile() => return None,
            Kind::Op(Op::Len | Op::Concat | Op::Tail | Op::SubSeq, _) => spells = true,
            // Each field goes with the operand at its position.
            Kind::Op(Op::Record | Op::RecordSet, operands) => {
                values.extend(names_in(&evaluator.constant(operands[0]).ok()?))
            }
            Kind::Call(def, _) => pending.push(program.def(*def).body?),
            _ => {}
        }
        kind.for_each_operand(|operand| pending.push(operand));
    }
    Some((values, spells))
}

impl Sorts {
    pub fn of(context: &Context, formulas: impl IntoIterator<Item = ExprId>) -> Sorts {
        let Some((constants, spells)) = constants(context, formulas.into_iter().collect()) else {
            return Sorts::default();
        };
        let mut holders: BTreeMap<Value, Vec<&Value>> = BTreeMap::new();
        for constant in &constants {
            for name in HashSet::from_iter(names_in(constant)) {
                holders.entry(name).or_default().push(constant);
            }
        }
        holders.retain(|name, _| {
            !constants.contains(name) && (!spells || matches!(name, Value::Model(_)))
        });
        if holders.len() > MAX_NAMES {
            return Sorts::default();
        }
        let are_alike = |a: &Value, b: &Value| {
            let is_one_type = match (a, b) {
                (Value::Model(a), Value::Model(b)) => a.model_type() == b.model_type(),
                _ => matches!((a, b), (Value::Str(_), Value::Str(_))),
            };
            let swap = |name: &Value| {
                if name == a {
                    b
                } else if name == b {
                    a
                } else {
                    name
                }
                .clone()
            };
            is_one_type
                && holders[a] == holders[b]
                && holders[a].iter().all(|&holder| holder.renamed(&swap).as_ref() == Ok(holder))
        };
        // Swaps compose, so being alike is an equivalence, and one member speaks for its sort.
        let mut sorts: Vec<Vec<Value>> = Vec::new();
        for name in holders.keys().take_while(|_| !context.control.is_stopped()) {
            match sorts.iter_mut().find(|sort| are_alike(&sort[0], name)) {
                Some(sort) => sort.push(name.clone()),
                None => sorts.push(vec![name.clone()]),
            }
        }
        sorts.retain(|sort| sort.len() > 1);
        let members = sorts.iter().enumerate();
        let indices = members
            .flat_map(|(index, sort)| sort.iter().map(move |member| (member.clone(), index)))
            .collect();
        Sorts { sorts, indices }
    }

    pub fn all(&self) -> &[Vec<Value>] {
        &self.sorts
    }

    /// The sort that this is a member of.
    pub fn peers(&self, value: &Value) -> Option<&[Value]> {
        self.indices.get(value).map(|&index| &self.sorts[index][..])
    }

    pub fn are_peers(&self, a: &Value, b: &Value) -> bool {
        self.indices.get(a).is_some_and(|index| self.indices.get(b) == Some(index))
    }

    /// In order, and with repeats.
    pub fn members_in(&self, value: &Value) -> impl Iterator<Item = Value> + use<'_> {
        names_in(value).into_iter().filter(|name| self.indices.contains_key(name))
    }

    /// Renamings from which every permutation of the sorts is composed.
    pub fn generators(&self) -> impl Iterator<Item = Vec<(Value, Value)>> {
        let cycle = |members: &[Value]| {
            members.iter().cloned().zip(members.iter().cycle().skip(1).cloned()).collect()
        };
        self.sorts.iter().flat_map(move |sort| [cycle(&sort[..2]), cycle(sort)])
    }
}
