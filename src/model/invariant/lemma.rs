//! Lemmas about the parts of a state, each of which speaks of all permutations of the sorts.

use crate::model::{Renaming, Sorts, renamed};
use crate::value::Value;
use itertools::Itertools;

/// A part of a variable, such as `node[n1].term`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub variable: usize,
    pub keys: Vec<Value>,
}

impl Place {
    pub fn at(&self, key: &Value) -> Place {
        Place { keys: self.keys.iter().chain([key]).cloned().collect(), ..*self }
    }

    fn renamed(&self, renaming: &Renaming) -> Place {
        Place { keys: self.keys.iter().map(|key| renamed(key, renaming)).collect(), ..*self }
    }
}

/// False, and never undefined, where a place is not there or holds another kind of value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom {
    Is(Place, Value),
    HasElement(Place, Value),
    HasKey(Place, Value),
    /// A sum of multiples, ascending by place, is at most a number.
    AtMost(Vec<(Place, i64)>, i64),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    pub atom: Atom,
    pub holds: bool,
}

impl Literal {
    /// The `x` and the `v`, if it is `x # v`.
    pub fn inequality(&self) -> Option<(Place, Value)> {
        match &self.atom {
            Atom::Is(place, value) if !self.holds => Some((place.clone(), value.clone())),
            _ => None,
        }
    }

    pub fn renamed(&self, renaming: &Renaming) -> Literal {
        let both = |place: &Place, value| (place.renamed(renaming), renamed(value, renaming));
        let atom = match &self.atom {
            Atom::Is(place, value)
            | Atom::HasElement(place, value)
            | Atom::HasKey(place, value) => {
                let (place, value) = both(place, value);
                match self.atom {
                    Atom::Is(..) => Atom::Is(place, value),
                    Atom::HasElement(..) => Atom::HasElement(place, value),
                    _ => Atom::HasKey(place, value),
                }
            }
            Atom::AtMost(sum, most) => {
                let sum = sum.iter().map(|(place, times)| (place.renamed(renaming), *times));
                Atom::AtMost(sum.sorted().collect(), *most)
            }
        };
        Literal { atom, holds: self.holds }
    }

    /// The members of sorts that it mentions, each once.
    pub fn members(&self, sorts: &Sorts) -> Vec<Value> {
        let values: Vec<_> = match &self.atom {
            Atom::Is(place, value)
            | Atom::HasElement(place, value)
            | Atom::HasKey(place, value) => place.keys.iter().chain([value]).collect(),
            Atom::AtMost(sum, _) => sum.iter().flat_map(|term| &term.0.keys).collect(),
        };
        values.into_iter().flat_map(|value| sorts.members_in(value)).unique().collect()
    }
}

/// At least so many members of a sort satisfy one of some conjunctions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Count {
    /// Stands in the cases for the one that is counted, and nowhere else in the cube.
    pub member: Value,
    /// Likewise for members of other sorts, with all of which the one that is counted must do so.
    pub inner: Vec<Value>,
    pub cases: Vec<Vec<Literal>>,
    pub least: usize,
    /// Whether the members that the rest of the cube speaks of do not count.
    pub is_apart: bool,
}

/// A conjunction, in which each member of a sort stands for any, and no two for the same one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cube {
    pub literals: Vec<Literal>,
    pub count: Option<Count>,
    /// The pairs that may stand for the same one after all, in the order of [`Cube::members`].
    pub coinciding: Vec<(Value, Value)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lemma {
    /// No state satisfies the cube.
    Excludes(Cube),
    Denies(super::Clause),
    /// The [`super::Candidate`] with this index holds.
    Given(usize),
}

impl Lemma {
    /// Roughly how hard it is to read.
    pub fn cost(&self) -> usize {
        match self {
            Lemma::Excludes(cube) => 3 * cube.literals.len() + cube.count.as_ref().map_or(0, |_| 6),
            Lemma::Denies(clause) => clause.cost(),
            Lemma::Given(_) => 0,
        }
    }
}

impl Cube {
    /// What its quantifiers bind.
    pub fn members(&self, sorts: &Sorts) -> Vec<Value> {
        let counted = self.count.iter().flat_map(|count| count.cases.iter().flatten());
        let all = self.literals.iter().chain(counted).flat_map(|literal| literal.members(sorts));
        let is_bound = |member: &Value| {
            self.count.as_ref().is_none_or(|it| it.member != *member && !it.inner.contains(member))
        };
        all.filter(is_bound).unique().sorted().collect()
    }

    /// The pairs of members of one sort that must differ.
    pub fn distinct(&self, sorts: &Sorts) -> Vec<(Value, Value)> {
        let pairs = self.members(sorts).into_iter().array_combinations().map(|[a, b]| (a, b));
        pairs
            .filter(|pair| sorts.are_peers(&pair.0, &pair.1) && !self.coinciding.contains(pair))
            .collect()
    }

    /// What it says of one member, with `stand_in` in that one's place.
    fn about(&self, member: &Value, stand_in: &Value, sorts: &Sorts) -> Vec<Literal> {
        let own = self.literals.iter().filter(|literal| literal.members(sorts).contains(member));
        own.map(|literal| literal.renamed(&[(member.clone(), stand_in.clone())])).sorted().collect()
    }

    /// The cube with these members of one sort counted, unless a literal relates two of them.
    pub fn counting(&self, members: &[Value], sorts: &Sorts) -> Option<Cube> {
        let mentions = |literal: &Literal| {
            literal.members(sorts).iter().filter(|member| members.contains(member)).count()
        };
        if self.count.is_some() || self.literals.iter().any(|literal| mentions(literal) > 1) {
            return None;
        }
        let cases = members.iter().map(|member| self.about(member, &members[0], sorts));
        let count = Count {
            member: members[0].clone(),
            inner: Vec::new(),
            cases: cases.unique().collect(),
            least: members.len(),
            is_apart: true,
        };
        let is_kept = |(a, b): &&(Value, Value)| !members.contains(a) && !members.contains(b);
        Some(Cube {
            literals: self.literals.iter().filter(|one| mentions(one) == 0).cloned().collect(),
            count: Some(count),
            coinciding: self.coinciding.iter().filter(is_kept).cloned().collect(),
        })
    }

    /// The same cube with nested quantifiers, if it says the same of all members of several sorts.
    pub fn throughout(&self, sorts: &Sorts) -> Option<Cube> {
        let mut whole = self.interchangeable(sorts);
        whole.retain(|group| sorts.all().contains(group) && self.counting(group, sorts).is_some());
        let least = whole.first().filter(|_| whole.len() > 1)?.len();
        let mentions = |literal: &Literal, members: &[Value]| {
            literal.members(sorts).iter().any(|member| members.contains(member))
        };
        let firsts = whole.iter().map(|sort| sort[0].clone()).collect_vec();
        let is_first = |one: &&Literal| whole.iter().all(|sort| !mentions(one, &sort[1..]));
        let (case, literals) = (self.literals.iter().filter(is_first).cloned())
            .partition(|literal| mentions(literal, &firsts));
        let (member, inner) = (firsts[0].clone(), firsts[1..].to_vec());
        let count = Count { member, inner, cases: vec![case], least, is_apart: false };
        Some(Cube { literals, count: Some(count), coinciding: Vec::new() })
    }

    /// The sets of two or more members of which it says the same, the largest first.
    pub fn interchangeable(&self, sorts: &Sorts) -> Vec<Vec<Value>> {
        let mut groups: Vec<Vec<Value>> = Vec::new();
        for member in self.members(sorts) {
            let fits = |group: &&mut Vec<Value>| {
                let first = &group[0];
                sorts.are_peers(first, &member)
                    && self.about(first, first, sorts) == self.about(&member, first, sorts)
            };
            match groups.iter_mut().find(fits) {
                Some(group) => group.push(member),
                None => groups.push(vec![member]),
            }
        }
        groups.retain(|group| group.len() > 1);
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        groups
    }

    /// Orders cubes by how hard they are to read.
    pub fn weight(&self, sorts: &Sorts) -> (usize, usize, usize) {
        let count = self.count.as_ref();
        let counted = count.map_or(0, |it| 2 + usize::from(it.is_apart) + it.cases.concat().len());
        let parts = self.literals.len() + counted + self.distinct(sorts).len();
        (
            self.members(sorts).len() + count.map_or(0, |_| 2),
            parts,
            count.map_or(0, |count| count.least),
        )
    }
}
