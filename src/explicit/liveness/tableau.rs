//! An automaton for a temporal formula, built only as far as the state graph leads it.
//!
//! Conjuncts made of `[]<>p` and `<>[]p`, as all fairness is, depend only on a behaviour's loop and
//! go into the acceptance condition. The others are *obligations*. A state of the automaton is a
//! set of them, and is expanded for one known position at a time (after Couvreur 1999).

use super::acceptance::{Condition, Marks};
use crate::model::Formula;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use itertools::Itertools;

/// The most ways to meet a set of obligations at one position.
const MAX_WAYS: usize = 1 << 12;

/// Negation is only inside tests. A part is an index into [`Tableau::obligations`].
#[derive(Clone, PartialEq, Eq, Hash)]
enum Obligation {
    /// Without temporal operators.
    Test(Formula),
    And(Vec<usize>),
    Or(Vec<usize>),
    Always(usize),
    Next(usize),
    /// `<>p` is `TRUE` until `p`.
    Until(usize, usize),
}

/// What is left for the next position, ascending. An `Until` in it has been put off, if it is
/// also among the second.
#[derive(Clone, Default, PartialEq, Eq)]
struct Way(Vec<usize>, Vec<usize>);

pub struct Tableau {
    obligations: IndexSet<Obligation, RandomState>,
    /// The first is the initial one.
    states: IndexSet<Vec<usize>, RandomState>,
    /// What gives a transition each mark: a test that holds, or an `Until` that is not put off.
    marks: IndexSet<Result<Formula, usize>, RandomState>,
    pub condition: Condition,
}

/// With negations moved inside the temporal operators, and nested junctions flattened.
pub fn normal(formula: &Formula, is_negated: bool) -> Formula {
    match formula {
        Formula::Not(inner) => normal(inner, !is_negated),
        Formula::Atom(_) if is_negated => !formula.clone(),
        Formula::Atom(_) => formula.clone(),
        Formula::Always(inner) | Formula::Eventually(inner) => {
            match matches!(formula, Formula::Always(_)) != is_negated {
                true => normal(inner, is_negated).always(),
                false => normal(inner, is_negated).eventually(),
            }
        }
        Formula::Next(inner) => Formula::Next(normal(inner, is_negated).into()),
        Formula::Until(sides) => match sides.each_ref().map(|side| normal(side, is_negated)) {
            [holds, goal] if is_negated => goal.clone().unless(Formula::And(vec![holds, goal])),
            sides => Formula::Until(sides.into()),
        },
        Formula::And(items) | Formula::Or(items) => {
            let is_or = matches!(formula, Formula::Or(_)) != is_negated;
            let flat = items.iter().flat_map(|item| match (normal(item, is_negated), is_or) {
                (Formula::Or(inner), true) | (Formula::And(inner), false) => inner,
                (item, _) => vec![item],
            });
            match <[Formula; 1]>::try_from(flat.collect_vec()) {
                Ok([only]) => only,
                Err(items) if is_or => Formula::Or(items),
                Err(items) => Formula::And(items),
            }
        }
    }
}

impl Tableau {
    pub fn new(formula: &Formula) -> Tableau {
        let mut tableau = Tableau {
            obligations: IndexSet::default(),
            states: IndexSet::default(),
            marks: IndexSet::default(),
            condition: Condition::And(Vec::new()),
        };
        let conjuncts = match normal(formula, false) {
            Formula::And(items) => items,
            formula => vec![formula],
        };
        let (mut conditions, mut initial) = (Vec::new(), Vec::new());
        for conjunct in &conjuncts {
            match tableau.limit(conjunct) {
                Some(condition) => conditions.push(condition),
                None => initial.push(tableau.obligation(conjunct)),
            }
        }
        let promises =
            tableau.obligations.iter().positions(|one| matches!(one, Obligation::Until(..)));
        let kept =
            promises.map(|promise| Condition::Inf(tableau.marks.insert_full(Err(promise)).0));
        tableau.condition = Condition::And(kept.chain(conditions).collect()).given(&|_| None);
        tableau.states.insert(initial.into_iter().sorted().dedup().collect());
        tableau
    }

    pub fn mark_count(&self) -> usize {
        self.marks.len()
    }

    /// The condition for a formula that no finite prefix has a bearing on.
    fn limit(&mut self, formula: &Formula) -> Option<Condition> {
        let mut all =
            |items: &[Formula]| items.iter().map(|item| self.limit(item)).collect::<Option<_>>();
        match formula {
            Formula::And(items) => all(items).map(Condition::And),
            Formula::Or(items) => all(items).map(Condition::Or),
            Formula::Always(inner) | Formula::Eventually(inner) => match (formula, &**inner) {
                (Formula::Always(_), Formula::Eventually(test)) if !test.is_temporal() => {
                    Some(Condition::Inf(self.marks.insert_full(Ok(*test.clone())).0))
                }
                (Formula::Eventually(_), Formula::Always(test)) if !test.is_temporal() => {
                    Some(Condition::Fin(self.marks.insert_full(Ok(!*test.clone())).0))
                }
                _ => self.limit(inner),
            },
            _ => None,
        }
    }

    fn obligation(&mut self, formula: &Formula) -> usize {
        let mut all = |items: &[Formula]| items.iter().map(|item| self.obligation(item)).collect();
        let obligation = match formula {
            Formula::And(items) if formula.is_temporal() => Obligation::And(all(items)),
            Formula::Or(items) if formula.is_temporal() => Obligation::Or(all(items)),
            Formula::Always(inner) => Obligation::Always(self.obligation(inner)),
            Formula::Eventually(goal) => {
                Obligation::Until(self.obligation(&Formula::constant(true)), self.obligation(goal))
            }
            Formula::Next(inner) => Obligation::Next(self.obligation(inner)),
            Formula::Until(sides) => {
                Obligation::Until(self.obligation(&sides[0]), self.obligation(&sides[1]))
            }
            _ => Obligation::Test(formula.clone()),
        };
        self.obligations.insert_full(obligation).0
    }

    /// The states that follow at a position with these atoms, and the marks of each transition.
    /// `None` if there are too many.
    pub fn transitions(&mut self, state: u32, atoms: &[bool]) -> Option<Vec<(u32, Marks)>> {
        let ways = self.all(&self.states[state as usize], atoms)?;
        let transition = |Way(left, put_off)| {
            let mut marks = Marks::with_capacity(self.marks.len());
            marks.extend(self.marks.iter().positions(|mark| match mark {
                Ok(test) => test.holds(atoms),
                Err(promise) => !put_off.contains(promise),
            }));
            (self.states.insert_full(left).0 as u32, marks)
        };
        Some(ways.into_iter().map(transition).collect())
    }

    fn all(&self, obligations: &[usize], atoms: &[bool]) -> Option<Vec<Way>> {
        obligations.iter().try_fold(vec![Way::default()], |so_far, &obligation| {
            let more = self.ways(obligation, atoms)?;
            easiest(so_far.iter().cartesian_product(&more).map(|(a, b)| a.and(b)))
        })
    }

    fn ways(&self, obligation: usize, atoms: &[bool]) -> Option<Vec<Way>> {
        match &self.obligations[obligation] {
            Obligation::Test(test) => Some(Vec::from_iter(test.holds(atoms).then(Way::default))),
            Obligation::And(parts) => self.all(parts, atoms),
            Obligation::Or(parts) => {
                let ways = parts.iter().map(|&part| self.ways(part, atoms));
                easiest(ways.collect::<Option<Vec<_>>>()?.into_iter().flatten())
            }
            Obligation::Always(inner) => {
                let again = Way(vec![obligation], Vec::new());
                Some(self.ways(*inner, atoms)?.iter().map(|way| way.and(&again)).collect())
            }
            Obligation::Next(inner) => Some(vec![Way(vec![*inner], Vec::new())]),
            Obligation::Until(holds, goal) => {
                let later = Way(vec![obligation], vec![obligation]);
                let waiting = self.ways(*holds, atoms)?.into_iter().map(|way| way.and(&later));
                easiest(self.ways(*goal, atoms)?.into_iter().chain(waiting))
            }
        }
    }
}

impl Way {
    fn and(&self, other: &Way) -> Way {
        let union = |a: &[usize], b: &[usize]| a.iter().merge(b).dedup().copied().collect();
        Way(union(&self.0, &other.0), union(&self.1, &other.1))
    }

    fn asks_no_more_than(&self, other: &Way) -> bool {
        let within = |a: &[usize], b: &[usize]| a.iter().all(|one| b.contains(one));
        within(&self.0, &other.0) && within(&self.1, &other.1)
    }
}

/// Without the ways that ask more than another.
fn easiest(ways: impl Iterator<Item = Way>) -> Option<Vec<Way>> {
    let mut kept: Vec<Way> = Vec::new();
    for way in ways {
        if !kept.iter().any(|other| other.asks_no_more_than(&way)) {
            kept.retain(|other| !way.asks_no_more_than(other));
            kept.push(way);
        }
        if kept.len() > MAX_WAYS {
            return None;
        }
    }
    Some(kept)
}
