//! A short and cheap search from one concrete state, such as a random behaviour has reached.

use super::circuit::FALSE;
use super::solver::Answer;
use super::unrolling::Unrolling;
use super::{Options, Problem};
use crate::eval::{Context, State};
use crate::model::Model;
use crate::value::Value;

const MAX_LENGTH: usize = 8;
const MAX_GATES: usize = 40_000;
/// The conflicts that one depth may take.
const BUDGET: u32 = 500;

/// The states after `from` of a way to what may be a violation. Nothing here is replayed.
pub fn leap(
    model: &Model,
    context: &Context,
    from: &[Value],
    length: usize,
    options: &Options,
) -> Option<Vec<State>> {
    let search = |unrolling: &mut Unrolling| {
        let encoder = &mut unrolling.encoder;
        encoder.max_gates = encoder.max_gates.min(MAX_GATES);
        let cells = encoder.arena.constants(from);
        let state = encoder.state(cells.into_iter().map(Some));
        unrolling.push(state);
        unrolling.derive_facts();
        for _ in 0..length.min(MAX_LENGTH) {
            let step = unrolling.options(model.behaviour?.next).ok()?;
            if step.branches.is_empty() {
                break;
            }
            unrolling.encoder.assert(!step.undefined);
            unrolling.advance(&step.branches);
            let (is_within, faults) = unrolling.faults().ok()?;
            let fault = unrolling.encoder.arena.circuit.any(faults);
            if fault != FALSE {
                match unrolling.encoder.check(&[fault], Some(BUDGET)) {
                    Answer::Satisfiable => return Some(unrolling.example()?.states.split_off(1)),
                    Answer::Unsatisfiable => unrolling.encoder.assert(!fault),
                    _ => break,
                }
            }
            unrolling.assume(is_within);
        }
        None
    };
    Problem { model, context }.unrolled(options, search)
}
