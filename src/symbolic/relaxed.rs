//! Clears depths with steps that may each take many actions, one after the other in a fixed order.
//!
//! Every behaviour of `n` steps is one of `n` such steps, so a depth that is safe here is safe. The
//! converse fails, and the attempt ends at the first possible fault. What is gained is that the
//! solver need not count steps or tell interleavings apart, which makes deep proofs much shorter.

use super::circuit::Term;
use super::portfolio::Cleared;
use super::solver::Answer;
use super::unrolling::Unrolling;
use crate::eval::Result;
use crate::model::Scope;

/// Values that grow at each action grow fast here, and the attempt is then not worth its core.
const MAX_GATES_PER_STEP: usize = 40_000;
/// The conflicts that one query may take.
const BUDGET: u32 = 4_000;

/// Whether all depths up to `length` are safe, and there is an initial state.
pub fn clears(unrolling: &mut Unrolling, length: usize, cleared: &Cleared) -> bool {
    // Within a step of many actions, the level does not count them.
    unrolling.model.properties_of(Scope::Steps).next().is_none()
        && !unrolling.model.reads_level()
        && attempt(unrolling, length, cleared).unwrap_or(false)
}

fn refutes(unrolling: &mut Unrolling, fault: Term) -> bool {
    let is_refuted =
        matches!(unrolling.encoder.check(&[fault], Some(BUDGET)), Answer::Unsatisfiable);
    unrolling.encoder.assert(!fault);
    is_refuted
}

fn attempt(unrolling: &mut Unrolling, length: usize, cleared: &Cleared) -> Result<bool> {
    let model = unrolling.model;
    let Some(behaviour) = model.behaviour.filter(|_| model.action_constraints.is_empty()) else {
        return Ok(false);
    };
    let ceiling = unrolling.encoder.max_gates;
    let initial = unrolling.options(behaviour.init)?;
    if initial.branches.is_empty() || !refutes(unrolling, initial.undefined) {
        return Ok(false);
    }
    unrolling.advance(&initial.branches);
    if !matches!(unrolling.encoder.check(&[], Some(BUDGET)), Answer::Satisfiable) {
        return Ok(false);
    }
    for depth in 0..=length {
        unrolling.encoder.max_gates =
            ceiling.min(unrolling.encoder.arena.circuit.len() + MAX_GATES_PER_STEP);
        let (is_within, faults) = unrolling.faults()?;
        if !faults.into_iter().all(|fault| refutes(unrolling, fault)) {
            return Ok(false);
        }
        unrolling.encoder.assert(is_within);
        if model.check_deadlock {
            let options = unrolling.options(behaviour.next)?;
            if !refutes(unrolling, options.undefined)
                || !matches!(unrolling.deadlock(&options, &[], Some(BUDGET)), Answer::Unsatisfiable)
            {
                return Ok(false);
            }
        }
        if depth < length {
            let (state, undefined) =
                unrolling.encoder.chained(behaviour.next, &unrolling.states[depth])?;
            if !refutes(unrolling, undefined) {
                return Ok(false);
            }
            unrolling.push(state);
        }
        cleared.add(depth);
    }
    Ok(true)
}
