//! One step of a model, from any state that has its shapes and satisfies its invariants.

use super::Instance;
use super::cells::any_member;
use crate::eval::Result;
use crate::model::{Property, Scope, Shape};
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use crate::symbolic::encode::{Branch, Encoder, Polarity, State};
use crate::symbolic::solver::Solver;
use crate::symbolic::unrolling::{Options, Unrolling};

/// Whether a property is assumed before a step. Only one with a name can be written as a conjunct.
pub fn is_assumed(property: &Property) -> bool {
    property.is_invariant && property.scope == Scope::States
}

pub struct Start {
    pub state: State,
    /// Where that is an initial state.
    pub guard: Term,
}

pub struct Step<'m> {
    /// Of the states before and after.
    pub unrolling: Unrolling<'m>,
    pub options: Options,
    /// Holds if an action is taken. Otherwise nothing changes, so every state has a successor.
    pub moves: Term,
    /// Where an invariant is undefined before the step. Such states are not assumed away.
    pub undefined: Term,
}

impl<'m> Instance<'m> {
    pub fn unrolling(&self) -> Unrolling<'m> {
        let solver = Solver::new(self.context.control, self.context.optimisations, None);
        let mut encoder = Encoder::new(self.context, self.context.control, solver);
        encoder.limit_memory(self.max_memory);
        // Lemmas about integers are made from the comparisons in the circuit.
        encoder.arena.circuit.uses_bits = false;
        Unrolling::new(self.model, encoder)
    }
}

impl Start {
    /// Asserts nothing.
    pub fn new(unrolling: &mut Unrolling) -> Result<Start> {
        let init = unrolling.model.behaviour.expect("a proof is about behaviours").init;
        let encoder = &mut unrolling.encoder;
        let (branches, _) = encoder.branches(init, None)?;
        let selectors = encoder.arena.circuit.selectors(branches.len());
        let guards: Vec<_> =
            selectors.iter().zip(&branches).map(|(&taken, branch)| (taken, branch.guard)).collect();
        let guard = encoder.arena.circuit.select(&guards);
        Ok(Start { state: encoder.merge_states(&selectors, &branches), guard })
    }
}

impl<'m> Step<'m> {
    pub fn new(mut unrolling: Unrolling<'m>, shapes: &[Shape]) -> Result<Step<'m>> {
        let (model, encoder) = (unrolling.model, &mut unrolling.encoder);
        let cells: Vec<_> =
            shapes.iter().map(|shape| Some(any_member(&mut encoder.arena, shape))).collect();
        let now = encoder.state(cells);
        unrolling.push(now.clone());

        let (mut all, mut undefined) = (TRUE, FALSE);
        for invariant in model.properties.iter().filter(|property| is_assumed(property)) {
            let (holds, fails) = unrolling.at_end(invariant.expr, false, Polarity::Positive)?;
            let circuit = &mut unrolling.encoder.arena.circuit;
            let fails = circuit.and(all, fails);
            (all, undefined) = (circuit.and(all, holds), circuit.or(undefined, fails));
        }
        let assumed = unrolling.encoder.arena.circuit.or(all, undefined);
        unrolling.encoder.assert(assumed);

        let next = model.behaviour.expect("a proof is about behaviours").next;
        let options = unrolling.options_from_any_state(next)?;
        let idle = Branch { guard: TRUE, state: now };
        let branches = [&[idle], &options.branches[..]].concat();
        let (selectors, next) = unrolling.encoder.take_one(&branches);
        unrolling.push(next);
        Ok(Step { unrolling, options, moves: !selectors[0], undefined })
    }
}
