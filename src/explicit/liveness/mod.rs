//! Looks in a state graph for a fair behaviour that violates a goal. Any state may stutter.

mod acceptance;
mod bounded;
mod emptiness;
mod product;
mod tableau;

use super::compile::Compiler;
use super::crew::Crew;
use super::graph::Graph;
use super::heap::{Heap, Word};
use super::system::Explorer;
use crate::control::Control;
use crate::eval::{Error, Result};
use crate::model::{Formula, Liveness};
use product::{Decoder, Product};
use tableau::Tableau;

pub struct Violation {
    /// An index into [`Liveness::goals`].
    pub goal: usize,
    pub positions: Vec<Position>,
    pub back_to: usize,
}

pub struct Position {
    pub state: u32,
    /// That of the step from it, unless that stutters.
    pub label: Option<Word>,
}

pub struct Checker<'a> {
    pub liveness: &'a Liveness,
    pub heap: &'a Heap,
    pub control: &'a Control,
    /// The most steps that a lasso may have, with the one that closes it.
    pub length: Option<usize>,
}

pub enum Lassos {
    None,
    Found(Violation),
    /// The goal with this index is violated, but by no lasso within this bound.
    LongerThan(usize, usize),
}

/// A smaller graph is not worth waking other workers for.
const SHARED_FROM: usize = 1 << 10;

impl Checker<'_> {
    /// The shortest lasso found for the first goal that is violated.
    pub fn check(&self, graph: &Graph, crew: &mut Crew<impl Explorer>) -> Result<Lassos> {
        let mut cases: Vec<_> = self.cases().map(|case| (case, Ok(Lassos::None))).collect();
        let in_parallel = cases.len() > 1 && graph.labels.len() >= SHARED_FROM;
        crew.share(in_parallel, cases.iter_mut(), |_, (case, found)| {
            *found = self.search(graph, case)
        });
        first(cases.into_iter().map(|case| case.1))
    }

    pub fn check_alone(&self, graph: &Graph) -> Result<Option<Violation>> {
        Ok(match first(self.cases().map(|case| self.search(graph, &case)))? {
            Lassos::Found(violation) => Some(violation),
            Lassos::None | Lassos::LongerThan(..) => None,
        })
    }

    /// Whether every property holds only because no lasso of the graph is fair.
    pub fn is_nothing_fair(&self, graph: &Graph) -> bool {
        let fair = (0, Formula::And(self.liveness.fairness.clone()));
        let lacks = |graph: &Graph| {
            matches!(self.search(graph, &fair), Ok(Lassos::None | Lassos::LongerThan(..)))
        };
        // One walk mostly shows a fair loop, at a small part of the cost.
        !self.liveness.fairness.is_empty() && lacks(&graph.sample()) && lacks(graph)
    }

    /// Each way to violate a goal is searched for apart, which keeps the tableaus small.
    fn cases(&self) -> impl Iterator<Item = (usize, Formula)> {
        self.liveness.goals.iter().enumerate().flat_map(move |(index, goal)| {
            let ways = match tableau::normal(&goal.formula, true) {
                Formula::Or(ways) => ways,
                way => vec![way],
            };
            let fairly = |way| self.liveness.fairness.iter().cloned().chain([way]).collect();
            ways.into_iter().map(move |way| (index, Formula::And(fairly(way))))
        })
    }

    fn search(&self, graph: &Graph, (goal, formula): &(usize, Formula)) -> Result<Lassos> {
        let decode = &|state, step| self.atoms(state, step);
        let mut tableau = Tableau::new(formula);
        let product = Product::new(graph, &mut tableau, decode, self.control)?;
        let Some(mut lasso) = accepted(graph, &product, &tableau, self.control)? else {
            return Ok(Lassos::None);
        };
        let steps = lasso.0.iter().filter(|position| position.label.is_some()).count();
        if let Some(length) = self.length.filter(|&length| steps > length) {
            let looping = emptiness::suspects(
                &product,
                &tableau.condition,
                tableau.mark_count(),
                self.control,
            );
            let search = bounded::Search::new(graph, &product, &looping, formula, decode);
            match search.find(length, self.control)? {
                Some(shorter) => lasso = shorter,
                None => return Ok(Lassos::LongerThan(length, *goal)),
            }
        }
        Ok(Lassos::Found(Violation { goal: *goal, positions: lasso.0, back_to: lasso.1 }))
    }

    fn atoms(&self, state: Word, step: Word) -> Vec<bool> {
        let mut labels = [state, step].map(|label| Compiler::unpacked(self.heap, label));
        let atoms = self.liveness.atoms.iter();
        atoms.map(|atom| labels[usize::from(atom.is_action)].next() == Some(true)).collect()
    }

    /// For each atom that is a state predicate, whether some state satisfies it.
    pub fn ever_true(&self, graph: &Graph) -> Vec<bool> {
        let distinct: foldhash::HashMap<_, _> =
            graph.labels.iter().map(|one| (one.state, one.stuttering)).collect();
        let mut ever = vec![false; self.liveness.atoms.len()];
        for (state, step) in distinct {
            ever.iter_mut().zip(self.atoms(state, step)).for_each(|(ever, holds)| *ever |= holds);
        }
        ever
    }
}

/// A lasso of the graph that satisfies a formula, and the position at which its loop starts.
pub fn satisfying(
    graph: &Graph,
    formula: &Formula,
    decode: Decoder,
    control: &Control,
) -> Result<Option<(Vec<Position>, usize)>> {
    let mut tableau = Tableau::new(formula);
    let product = Product::new(graph, &mut tableau, decode, control)?;
    accepted(graph, &product, &tableau, control)
}

fn accepted(
    graph: &Graph,
    product: &Product,
    tableau: &Tableau,
    control: &Control,
) -> Result<Option<(Vec<Position>, usize)>> {
    let found = emptiness::find(product, &tableau.condition, tableau.mark_count(), control);
    if control.is_stopped() {
        return Err(Error::stopped());
    }
    Ok(found.map(|(steps, back_to)| {
        let positions = steps.into_iter().map(|(node, edge)| product.position(graph, node, edge));
        (positions.collect(), back_to)
    }))
}

fn first(found: impl Iterator<Item = Result<Lassos>>) -> Result<Lassos> {
    let rank = |lassos: &Lassos| match lassos {
        Lassos::Found(one) => (0, one.goal, one.positions.len()),
        Lassos::LongerThan(_, goal) => (1, *goal, 0),
        Lassos::None => (2, 0, 0),
    };
    Ok(found.collect::<Result<Vec<_>>>()?.into_iter().min_by_key(rank).unwrap_or(Lassos::None))
}
