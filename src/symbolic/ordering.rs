//! Keeps one of the two orders in which independent actions can follow each other.
//!
//! A behaviour can be sorted by swapping neighbours that are out of order, without changing its
//! length or its last state, so every state is still reached at its least depth. Steps themselves
//! are lost, which rules this out where steps are judged.

use super::circuit::Term;
use super::encode::Encoder;
use crate::eval::Result;
use crate::ir::ExprId;
use crate::model::Model;

/// The clauses of one step are quadratic in the number of instances.
const MAX_INSTANCES: usize = 256;

pub struct Ordering {
    /// For each ground instance, the later ones that it must not directly follow.
    not_after: Vec<Vec<usize>>,
    /// For each instance, whether the last step took it.
    taken: Vec<Term>,
}

impl Ordering {
    /// `None` where it would be unsound, or of no use.
    pub fn new(model: &Model, next: ExprId, encoder: &mut Encoder) -> Result<Option<Ordering>> {
        if model.judges_steps() {
            return Ok(None);
        }
        let footprints = encoder.footprints(next)?;
        if footprints.len() > MAX_INSTANCES {
            return Ok(None);
        }
        // The action that moves forward makes a new state, which must be within the constraints.
        let constraints = encoder.footprint_of_predicates(&model.constraints);
        let not_after = footprints.iter().enumerate().map(|(index, this)| {
            let commutes = |&other: &usize| {
                !this.affects(&footprints[other]) && !footprints[other].affects(this)
            };
            (index + 1..footprints.len())
                .filter(|_| !this.affects(&constraints))
                .filter(commutes)
                .collect()
        });
        let not_after: Vec<Vec<_>> = not_after.collect();
        tracing::debug!(
            instances = not_after.len(),
            independent = not_after.iter().flatten().count()
        );
        Ok(not_after
            .iter()
            .any(|later| !later.is_empty())
            .then_some(Ordering { not_after, taken: Vec::new() }))
    }

    /// The condition that a step, whose branches are of these instances and have these selectors, is in order after the last.
    pub fn step(&mut self, encoder: &mut Encoder, instances: &[usize], selectors: &[Term]) -> Term {
        let circuit = &mut encoder.arena.circuit;
        let mut groups = vec![Vec::new(); self.not_after.len()];
        instances
            .iter()
            .zip(selectors)
            .for_each(|(&instance, &selector)| groups[instance].push(selector));
        let taken: Vec<_> = groups.into_iter().map(|group| circuit.any(group)).collect();
        let before = std::mem::replace(&mut self.taken, taken);
        let in_order = self.not_after.iter().zip(&self.taken).map(|(later, &is_taken)| {
            let follows_later =
                circuit.any(later.iter().filter_map(|&other| before.get(other).copied()));
            circuit.or(!is_taken, !follows_later)
        });
        let in_order: Vec<_> = in_order.collect();
        circuit.all(in_order)
    }
}
