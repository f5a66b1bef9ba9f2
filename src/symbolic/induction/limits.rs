//! The constraints of a one-step induction. Each conjunct is assumed only once a counterexample has
//! broken it, so a proof rests on no more of them than it needs.

use crate::eval::Result;
use crate::model::{Limit, Model};
use crate::symbolic::circuit::Term;
use crate::symbolic::encode::Polarity;
use crate::symbolic::unrolling::Unrolling;
use crate::verdict::Bound;
use itertools::Itertools;

pub struct Limits<'m> {
    all: &'m [Limit],
    is_needed: Vec<bool>,
}

/// That a limit holds in the first state, and if `of_step` in the step and its second state too. It
/// rules nothing out where it is undefined.
fn term(unrolling: &mut Unrolling, limit: &Limit, of_step: bool) -> Result<Term> {
    let Unrolling { states, encoder, .. } = unrolling;
    let places = match (limit.is_on_steps, states.get(1).filter(|_| of_step)) {
        (true, next) => Vec::from_iter(next.map(|_| (&states[0], next))),
        (false, next) => [&states[0]].into_iter().chain(next).map(|state| (state, None)).collect(),
    };
    let mut terms = Vec::new();
    for (now, next) in places {
        let (holds, undefined) = encoder.formula(limit.expr, now, next, Polarity::Both)?;
        terms.push(encoder.arena.circuit.or(holds, undefined));
    }
    Ok(encoder.arena.circuit.all(terms))
}

impl<'m> Limits<'m> {
    pub fn new(model: &'m Model) -> Self {
        Limits { all: &model.limits, is_needed: vec![false; model.limits.len()] }
    }

    fn needed(&self) -> impl Iterator<Item = &'m Limit> {
        self.all.iter().zip(&self.is_needed).filter(|pair| *pair.1).map(|pair| pair.0)
    }

    pub fn bounds(&self) -> Vec<Bound> {
        self.needed().map(|limit| limit.bound.clone()).dedup().collect()
    }

    /// Where those that are needed so far hold.
    pub fn within(&self, unrolling: &mut Unrolling, of_step: bool) -> Result<Term> {
        let terms: Vec<_> =
            self.needed().map(|limit| term(unrolling, limit, of_step)).try_collect()?;
        Ok(unrolling.encoder.arena.circuit.all(terms))
    }

    pub fn all(&self, unrolling: &mut Unrolling, of_step: bool) -> Result<Term> {
        Limits { is_needed: vec![true; self.all.len()], ..*self }.within(unrolling, of_step)
    }

    /// Returns whether the solver's model breaks a limit, which is then needed.
    pub fn exclude_model(&mut self, unrolling: &mut Unrolling, of_step: bool) -> Result<bool> {
        let mut model = unrolling.encoder.solver.take_model();
        for (limit, is_needed) in self.all.iter().zip(&mut self.is_needed).filter(|pair| !*pair.1) {
            let holds = term(unrolling, limit, of_step)?;
            if !model.truth(&unrolling.encoder.arena.circuit, holds) {
                *is_needed = true;
                return Ok(true);
            }
        }
        unrolling.encoder.solver.restore_model(model);
        Ok(false)
    }
}
