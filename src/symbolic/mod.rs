//! The symbolic engine: the spec is encoded in an arena, unrolled, and given to a solver.

mod arena;
mod bounded;
mod circuit;
mod encode;
mod induction;
mod ordering;
mod portfolio;
mod prune;
mod relaxed;
mod solver;
mod unrolling;

pub use induction::induct;
pub use solver::version as solver_version;

use crate::diagnostic::Diagnostic;
use crate::eval::{Context, ErrorKind};
use crate::model::{Model, Outcome, Verdict};
use bounded::Ending;
use portfolio::Finding;

pub struct Options {
    /// Where to write the solver's input, as SMT-LIB.
    pub dump: Option<std::fs::File>,
    pub workers: usize,
    /// In bytes. An encoding that would outgrow it is given up, with its place.
    pub max_memory: Option<u64>,
    /// The size up to which members of `Seq(S)`, and subsets of an infinite set, are tried.
    pub max_len: Option<usize>,
}

/// The verdict; and, if there is none only because something cannot be encoded, what.
pub fn check(
    model: &Model,
    context: &Context,
    length: usize,
    options: &Options,
) -> (Verdict, Option<Diagnostic>) {
    let Finding { result, used_max_len } = portfolio::run(model, context, length, options);
    let verdict = match result {
        Ok(has_initial) => {
            let mut verdict = Verdict::safe_up_to(length);
            verdict.diagnostics.extend(model.no_initial_state().filter(|_| !has_initial));
            verdict
        }
        Err(Ending::Verdict(verdict)) => *verdict,
        Err(Ending::Unknown(why)) => Verdict::unfinished(&why, *context.control.progress()),
        Err(Ending::Obstacle(error)) if error.kind() == ErrorKind::Stopped => {
            Verdict::of_evaluation(error)
        }
        Err(Ending::Obstacle(error)) => {
            let obstacle = error.into_diagnostic();
            return (
                Verdict::of_errors(Outcome::Unsupported, vec![obstacle.clone()]),
                Some(obstacle),
            );
        }
    };
    (verdict.within(options.max_len.filter(|_| used_max_len)), None)
}
