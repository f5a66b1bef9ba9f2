//! Finds the model values and strings that a spec treats alike, whatever its `SYMMETRY` claims.
//!
//! Two are alike if swapping them changes no constant subexpression, and no operator can tell them
//! apart. Permuting a sort then keeps the value of every formula wherever it is defined. Whether it
//! is defined may still depend on the order in which a quantifier meets them.

use super::Model;
use crate::eval::{Context, Evaluator};
use crate::ir::{ExprId, Kind, Op, Sight};
use crate::value::Value;
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use itertools::Itertools;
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
    /// Each ascends. Those that are found have two members or more.
    sorts: Vec<Vec<Value>>,
    indices: HashMap<Value, usize>,
}

/// The largest constant subexpressions of some formulas.
struct Constants {
    /// Each value with a place that has it.
    values: IndexMap<Value, ExprId, RandomState>,
    /// Whether an operator may read the letters of a string.
    spells: bool,
}

/// `Err` is a place that may depend on the order of values, or on their names.
fn constants(context: &Context, mut pending: Vec<ExprId>) -> Result<Constants, ExprId> {
    let (program, mut evaluator) = (context.program, Evaluator::new(context));
    evaluator.quiet = true;
    let (mut found, mut seen) =
        (Constants { values: IndexMap::default(), spells: false }, HashSet::default());
    while let Some(expr) = pending.pop() {
        let kind = program.kind(expr);
        if !seen.insert(expr) {
            continue;
        }
        if program.facts(expr).constant
            && !matches!(kind, Kind::Lambda(..))
            && let Ok(value) = evaluator.constant_within(expr, FUEL)
        {
            found.values.entry(value).or_insert(expr);
            continue;
        }
        match kind.sight() {
            Sight::Equality => {}
            Sight::Letters => found.spells = true,
            Sight::Order | Sight::Text => return Err(expr),
        }
        match kind {
            Kind::Literal(_) => return Err(expr),
            // Each field goes with the operand at its position.
            Kind::Op(Op::Record | Op::RecordSet, operands) => {
                let fields = evaluator.constant(operands[0]).map_err(|_| expr)?;
                found.values.extend(fields.names().into_iter().map(|field| (field, expr)))
            }
            Kind::Call(def, _) => pending.push(program.def(*def).body.ok_or(expr)?),
            _ => {}
        }
        kind.for_each_operand(|operand| pending.push(operand));
    }
    Ok(found)
}

/// A place in the user's own text that keeps the model's `SYMMETRY` from being shown to be real.
pub fn asymmetry(model: &Model, context: &Context) -> Option<ExprId> {
    let (symmetry, program) = (model.symmetry?, context.program);
    let Ok(Ok(generators)) = Evaluator::new(context).constant(symmetry).map(|set| set.listed())
    else {
        return Some(symmetry);
    };
    let moved = |generator: &Value| -> Vec<(Value, Value)> {
        let pairs = generator.pairs().into_iter().flatten().filter(|(from, to)| from != *to);
        pairs.map(|(from, to)| (from, to.clone())).collect()
    };
    let changed = |Constants { values, .. }| {
        // Swaps come first. What only moves names that they have joined needs no look.
        let mut classes: HashMap<Value, Value> = HashMap::default();
        for renaming in generators.iter().map(moved).sorted_by_key(Vec::len) {
            let class = |name: &Value| classes.get(name).unwrap_or(name).clone();
            if renaming.iter().all(|(from, to)| class(from) == class(to)) {
                continue;
            }
            let image = |name: &Value| renamed(name, &renaming);
            let is_kept = |value: &Value| value.renamed(&image).as_ref() == Ok(value);
            if let Some((_, &place)) = values.iter().find(|(value, _)| !is_kept(value)) {
                return Some(place);
            }
            if let [(a, b), _] = &renaming[..] {
                let (old, new) = (class(a), class(b));
                classes
                    .values_mut()
                    .filter(|class| **class == old)
                    .for_each(|class| *class = new.clone());
                classes.insert(old, new);
            }
        }
        None
    };
    let place = constants(context, model.formulas().collect()).map_or_else(Some, changed)?;
    let hides_it = |kind: &Kind| match kind {
        Kind::Call(def, _) if program.def(*def).built_in => {
            program.def(*def).body.is_some_and(|body| {
                program.reaches(body, |kind| std::ptr::eq(kind, program.kind(place)))
            })
        }
        _ => false,
    };
    Some(program.find(model.formulas(), hides_it).unwrap_or(place))
}

impl Sorts {
    pub fn of(context: &Context, formulas: impl IntoIterator<Item = ExprId>) -> Sorts {
        let Ok(Constants { values: constants, spells }) =
            constants(context, formulas.into_iter().collect())
        else {
            return Sorts::default();
        };
        let mut holders: BTreeMap<Value, Vec<&Value>> = BTreeMap::new();
        for constant in constants.keys() {
            for name in HashSet::from_iter(constant.names()) {
                holders.entry(name).or_default().push(constant);
            }
        }
        holders.retain(|name, _| {
            !constants.contains_key(name) && (!spells || matches!(name, Value::Model(_)))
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
        Sorts::new(sorts)
    }

    pub fn new(sorts: Vec<Vec<Value>>) -> Sorts {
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
        value.names().into_iter().filter(|name| self.indices.contains_key(name))
    }

    /// Renamings from which every permutation of the sorts is composed.
    pub fn generators(&self) -> impl Iterator<Item = Vec<(Value, Value)>> {
        let cycle = |members: &[Value]| {
            members.iter().cloned().zip(members.iter().cycle().skip(1).cloned()).collect()
        };
        self.sorts.iter().flat_map(move |sort| [cycle(&sort[..2]), cycle(sort)])
    }
}
