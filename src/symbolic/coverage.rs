//! Finds the actions that can occur within a bound. Random simulation of the circuit shows most of
//! them after a few steps, and the solver is asked only about the rest.

use super::Diligence;
use super::unrolling::Unrolling;
use crate::eval::Result;
use crate::verdict::Coverage;

/// The conflicts that one question may take, unless the user has asked for the answers.
const BUDGET: u32 = 300;

pub fn of(unrolling: &mut Unrolling, length: usize, diligence: Diligence) -> Vec<Coverage> {
    let actions = &unrolling.model.actions.all;
    let mut occurs = vec![false; actions.len()];
    let is_settled =
        settle(unrolling, length, (diligence == Diligence::Quick).then_some(BUDGET), &mut occurs);
    let is_settled = is_settled.unwrap_or(false);
    let known = occurs.into_iter().map(|occurs| (occurs || is_settled).then_some(occurs));
    actions.iter().zip(known).map(|(action, occurs)| action.covered(occurs, None)).collect()
}

/// Returns whether the actions that are not marked cannot occur.
fn settle(
    unrolling: &mut Unrolling,
    length: usize,
    budget: Option<u32>,
    occurs: &mut [bool],
) -> Result<bool> {
    let model = unrolling.model;
    let init = model.behaviour.expect("only a model with behaviours is searched").init;
    let mut branches = unrolling.options(init)?.branches;
    for _ in 0..length {
        if !occurs.contains(&false) || !unrolling.walk_on(std::mem::take(&mut branches))? {
            break;
        }
        let mut guards = Vec::new();
        for action in &model.actions.all {
            let own = unrolling.options(action.expr)?.branches;
            guards.push(unrolling.encoder.arena.circuit.any(own.iter().map(|branch| branch.guard)));
            branches.extend(own);
        }
        if !unrolling.find_examples(&guards, occurs, budget) {
            return Ok(false);
        }
    }
    Ok(true)
}
