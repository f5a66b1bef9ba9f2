//! One step of a model, from any state that has its shapes and satisfies its invariants.

use super::Instance;
use super::layout::Layout;
use crate::eval::Result;
use crate::model::{Property, Scope, Shape};
use crate::symbolic::circuit::{TRUE, Term};
use crate::symbolic::encode::{Branch, Encoder, Polarity, State};
use crate::symbolic::solver::Solver;
use crate::symbolic::unrolling::{Options, Unrolling};
use std::ops::Range;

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
    /// Where an invariant or a constraint is undefined before the step. Such states are not assumed away.
    pub undefined: Term,
    /// Where the step and its second state are within the constraints, and where those are undefined.
    pub within: Term,
    pub within_undefined: Term,
    /// For each branch, that it is taken and its guard.
    pub choices: Vec<[Term; 2]>,
    /// By variable, with the nodes among which are its inputs.
    pub layouts: Vec<(Layout, Range<usize>)>,
}

impl<'m> Instance<'m> {
    pub fn unrolling(&self) -> Unrolling<'m> {
        let mut solver = Solver::new(self.context.control, self.context.optimisations, None);
        if self.is_hasty {
            solver.ration();
        }
        let mut encoder = Encoder::new(self.context, self.context.control, solver);
        encoder.limit_memory(self.aids.max_memory);
        if self.is_hasty {
            encoder.max_gates = encoder.max_gates.min(crate::symbolic::THRIFTY_SIZE);
        }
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
        let (guard, state) = encoder.one_of(&branches);
        Ok(Start { state, guard })
    }
}

impl<'m> Step<'m> {
    /// Unless it `is_exact`, it leaves out the limits that would bring in solver integers.
    pub fn new(mut unrolling: Unrolling<'m>, shapes: &[Shape], is_exact: bool) -> Result<Step<'m>> {
        let (model, encoder) = (unrolling.model, &mut unrolling.encoder);
        let layout = |shape| {
            let first = encoder.arena.circuit.len();
            (Layout::new(&mut encoder.arena, shape), first..encoder.arena.circuit.len())
        };
        let layouts: Vec<_> = shapes.iter().map(layout).collect();
        let now = encoder.state(layouts.iter().map(|layout| Some(layout.0.cell)));
        unrolling.push(now.clone());

        let is_exact = is_exact || shapes.iter().any(Shape::has_interval);
        let mut limits = Vec::new();
        for limit in &model.limits {
            let (holds, _) = unrolling.at_end(limit.expr, limit.is_on_steps, Polarity::Both)?;
            limits.extend(
                (is_exact || !unrolling.encoder.arena.circuit.has_numbers(holds)).then_some((
                    limit.expr,
                    limit.is_on_steps,
                    Polarity::Both,
                )),
            );
        }
        let invariants = model.properties.iter().filter(|property| is_assumed(property));
        let invariants = invariants.map(|invariant| (invariant.expr, false, Polarity::Positive));
        let (all, undefined) = unrolling.all_at_end(invariants.chain(limits.clone()))?;
        let assumed = unrolling.encoder.arena.circuit.or(all, undefined);
        unrolling.encoder.assert(assumed);

        let next = model.behaviour.expect("a proof is about behaviours").next;
        let options = unrolling.options_from_any_state(next)?;
        let idle = Branch { guard: TRUE, state: now };
        let branches = [&[idle], &options.branches[..]].concat();
        let (selectors, next) = unrolling.encoder.take_one(&branches);
        unrolling.push(next);
        let (within, within_undefined) = unrolling.all_at_end(limits)?;
        let choices =
            selectors.iter().zip(&branches).map(|(&taken, branch)| [taken, branch.guard]).collect();
        Ok(Step {
            unrolling,
            options,
            moves: !selectors[0],
            undefined,
            within,
            within_undefined,
            choices,
            layouts,
        })
    }
}
