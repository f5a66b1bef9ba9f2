//! The explicit engine: enumerates states breadth first, and counts them as TLC does.

mod search;
mod system;

use crate::diagnostic::Diagnostic;
use crate::eval::{Context, ErrorKind};
use crate::model::{Failure, Model, Verdict};
use search::Ending;
use system::Interpreted;

/// The verdict; and, if the search failed only because a set could not be enumerated, which.
pub fn check(
    model: &Model,
    context: &Context,
    length: Option<usize>,
) -> (Verdict, Option<Diagnostic>) {
    let mut system = match Interpreted::new(model, context) {
        Ok(system) => system,
        Err(error) => return (Verdict::of_evaluation(error), None),
    };
    let (ending, counts) = search::breadth_first(&mut system, length, context.control);
    let mut obstacle = None;
    let mut verdict = match ending {
        Ending::Exhausted => Verdict::safe("no violation in any behaviour"),
        Ending::Bounded(length) => Verdict::safe_up_to(length),
        Ending::Failed(failure, states) => {
            if let Failure::Error(error) | Failure::InNext(error) = &failure
                && error.kind() == ErrorKind::NotEnumerable
            {
                obstacle = Some(error.clone().into_diagnostic());
            }
            match states {
                Ok(states) => system.judge.verdict(failure, states),
                Err(count) => system.judge.verdict_without_trace(failure, count),
            }
        }
    };
    if counts.generated == 0 && verdict.complete {
        verdict.diagnostics.extend(model.no_initial_state());
    }
    (Verdict { counts: Some(counts), ..verdict }, obstacle)
}
