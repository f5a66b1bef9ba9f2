//! Lemmas with quantifiers of their own, over ordered sorts too, in the spec's own terms.

use crate::ir::DefId;
use crate::value::Value;
use itertools::Itertools;
use smallvec::SmallVec;
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::ControlFlow;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A parameter of a [`Template`].
    Hole(usize),
    /// What the [`Predicate::Quorum`] or the [`Expr::Count`] around it binds.
    Member,
    /// What the [`Predicate::Exists`] around it binds.
    Witness,
    Value(Value),
    Variable(usize),
    Apply(Box<[Expr; 2]>),
    Tuple(Vec<Expr>),
    Len(Box<Expr>),
    /// One of the spec's operators, by the name that the root module has for it.
    Call(DefId, Arc<str>, Vec<Expr>),
    /// How many of some values satisfy a predicate.
    Count(Range, Box<Predicate>),
    /// Of multiples, and perhaps modulo a number.
    Sum(Vec<(i64, Expr)>, Option<i64>),
}

/// A part of an element of a set: the keys that lead to it, and what it is.
pub type Field = (Vec<Value>, Expr);

/// Each is defined in all states that have the shapes: its guards come first in a conjunction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Equal(Expr, Expr),
    Less(Expr, Expr),
    HasKey(Expr, Expr),
    /// The second sequence starts with the first.
    Prefix(Expr, Expr),
    /// Some element has these fields, and this domain if one is given.
    Has {
        set: Expr,
        domain: Option<Value>,
        fields: Vec<Field>,
    },
    Not(Box<Predicate>),
    And(Vec<Predicate>),
    Exists(Range, Box<Predicate>),
    /// All members of some set of a family satisfy it.
    Quorum(Expr, Range, Box<Predicate>),
}

impl Expr {
    pub fn holes(&self) -> Vec<usize> {
        let found = std::cell::RefCell::new(Vec::new());
        self.filled(&|hole| {
            found.borrow_mut().push(hole);
            Expr::Hole(hole)
        });
        found.into_inner()
    }

    pub fn at(&self, key: Expr) -> Expr {
        Expr::Apply([self.clone(), key].into())
    }

    pub fn filled(&self, hole: &impl Fn(usize) -> Expr) -> Expr {
        match self {
            Expr::Hole(index) => hole(*index),
            Expr::Member | Expr::Witness | Expr::Value(_) | Expr::Variable(_) => self.clone(),
            Expr::Apply(parts) => parts[0].filled(hole).at(parts[1].filled(hole)),
            Expr::Tuple(items) => Expr::Tuple(items.iter().map(|item| item.filled(hole)).collect()),
            Expr::Len(sequence) => Expr::Len(sequence.filled(hole).into()),
            Expr::Call(def, name, args) => {
                Expr::Call(*def, name.clone(), args.iter().map(|arg| arg.filled(hole)).collect())
            }
            Expr::Count(range, body) => Expr::Count(range.clone(), body.filled(hole).into()),
            Expr::Sum(terms, modulus) => Expr::Sum(
                terms.iter().map(|term| (term.0, term.1.filled(hole))).collect(),
                *modulus,
            ),
        }
    }
}

impl Predicate {
    pub fn all(parts: impl IntoIterator<Item = Predicate>) -> Predicate {
        let parts = parts.into_iter().flat_map(|part| part.conjuncts().to_vec()).unique();
        parts.exactly_one().unwrap_or_else(|parts| Predicate::And(parts.collect()))
    }

    pub fn conjuncts(&self) -> &[Predicate] {
        match self {
            Predicate::And(parts) => parts,
            only => std::slice::from_ref(only),
        }
    }

    pub fn negated_unless(self, holds: bool) -> Predicate {
        match self {
            same if holds => same,
            Predicate::Not(inner) => *inner,
            other => Predicate::Not(other.into()),
        }
    }

    pub fn filled(&self, hole: &impl Fn(usize) -> Expr) -> Predicate {
        match self {
            Predicate::Equal(a, b) => Predicate::Equal(a.filled(hole), b.filled(hole)),
            Predicate::Less(a, b) => Predicate::Less(a.filled(hole), b.filled(hole)),
            Predicate::HasKey(a, b) => Predicate::HasKey(a.filled(hole), b.filled(hole)),
            Predicate::Prefix(a, b) => Predicate::Prefix(a.filled(hole), b.filled(hole)),
            Predicate::Has { set, domain, fields } => Predicate::Has {
                set: set.filled(hole),
                domain: domain.clone(),
                fields: fields.iter().map(|(path, it)| (path.clone(), it.filled(hole))).collect(),
            },
            Predicate::Not(inner) => Predicate::Not(inner.filled(hole).into()),
            Predicate::And(parts) => Predicate::all(parts.iter().map(|part| part.filled(hole))),
            Predicate::Exists(range, body) => {
                Predicate::Exists(range.clone(), body.filled(hole).into())
            }
            Predicate::Quorum(family, range, body) => {
                Predicate::Quorum(family.filled(hole), range.clone(), body.filled(hole).into())
            }
        }
    }
}

/// The values that the places of one type may have, ascending. There are at most 64, so that a set of
/// them is a mask.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Universe {
    /// Tells it from those of other types.
    pub number: usize,
    pub values: Vec<Value>,
    /// Those that the spec singles out. The others are taken to be alike, but for their order.
    pub named: u64,
    pub is_ordered: bool,
}

impl Universe {
    pub const CAPACITY: usize = 64;

    pub fn mask(&self, test: impl Fn(&Value) -> bool) -> u64 {
        self.values.iter().positions(test).fold(0, |mask, position| mask | 1 << position)
    }

    pub fn is_enumeration(&self) -> bool {
        !self.is_ordered && self.named.count_ones() as usize == self.values.len()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub universe: Arc<Universe>,
    pub mask: u64,
}

impl Range {
    pub fn positions(&self) -> impl Iterator<Item = u8> + Clone + use<> {
        let rests =
            std::iter::successors(Some(self.mask), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as u8)
    }

    pub fn value(&self, position: u8) -> &Value {
        &self.universe.values[usize::from(position)]
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.positions().map(|position| self.value(position))
    }

    pub fn size(&self) -> usize {
        self.mask.count_ones() as usize
    }

    pub fn has(&self, position: u8) -> bool {
        self.mask >> position & 1 == 1
    }

    pub fn is_like(&self, other: &Range) -> bool {
        self.universe.number == other.universe.number
    }

    pub fn with(&self, mask: u64) -> Range {
        Range { universe: self.universe.clone(), mask }
    }
}

/// For each hole of a template, or each variable of a clause: a position in a universe.
pub type Positions = SmallVec<[u8; 8]>;

/// A predicate with holes, each of which may be filled from its range.
#[derive(Debug)]
pub struct Template {
    pub predicate: Predicate,
    pub holes: Vec<Range>,
    /// How hard it is to read, and how likely to hold by chance.
    pub cost: u32,
    digest: u64,
}

impl Template {
    pub fn new(predicate: Predicate, holes: Vec<Range>, cost: u32) -> Arc<Template> {
        let digest = foldhash::quality::FixedState::default().hash_one((&predicate, &holes));
        Arc::new(Template { predicate, holes, cost, digest })
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }
}

impl PartialEq for Template {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Eq for Template {}

impl Hash for Template {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state)
    }
}

/// A template or its negation. In a clause the arguments are variables, and elsewhere positions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    pub template: Arc<Template>,
    pub holds: bool,
    pub args: Positions,
}

/// The ways in which one value may compare with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    AtMost,
    Differs,
}

impl Relation {
    pub fn allows(self, order: Ordering) -> bool {
        match self {
            Relation::Less => order.is_lt(),
            Relation::AtMost => order.is_le(),
            Relation::Differs => order.is_ne(),
        }
    }
}

/// No values of the variables are related so and satisfy all the claims.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clause {
    pub variables: Vec<Range>,
    pub relations: Vec<(u8, Relation, u8)>,
    pub claims: Vec<Claim>,
}

impl Clause {
    /// Goes through the values of the variables that are related so, and of which `admits` takes
    /// each beginning.
    pub fn for_each_instance<B>(
        &self,
        admits: &impl Fn(&[u8]) -> bool,
        visit: &mut impl FnMut(&[u8]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.extend(&mut Positions::new(), admits, visit)
    }

    fn extend<B>(
        &self,
        chosen: &mut Positions,
        admits: &impl Fn(&[u8]) -> bool,
        visit: &mut impl FnMut(&[u8]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let last = chosen.len();
        let Some(range) = self.variables.get(last) else { return visit(chosen) };
        for position in range.positions() {
            chosen.push(position);
            let is_kept = |&(a, relation, b): &(u8, Relation, u8)| {
                let [a, b] = [a, b].map(usize::from);
                a.max(b) != last || relation.allows(chosen[a].cmp(&chosen[b]))
            };
            if self.relations.iter().all(is_kept) && admits(chosen) {
                self.extend(chosen, admits, visit)?;
            }
            chosen.pop();
        }
        ControlFlow::Continue(())
    }

    /// No less than the number of its instances.
    pub fn size(&self) -> usize {
        self.variables.iter().map(Range::size).fold(1, usize::saturating_mul)
    }

    pub fn cost(&self) -> usize {
        self.claims.iter().map(|claim| claim.template.cost as usize).sum::<usize>()
            + self.relations.len()
    }
}
