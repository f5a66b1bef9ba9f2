//! The symbolic engine: the spec is encoded in an arena, unrolled, and given to a solver.

mod arena;
mod bounded;
mod circuit;
mod encode;
mod solver;
mod unrolling;

pub use solver::version as solver_version;

use crate::diagnostic::Diagnostic;
use crate::eval::{Context, ErrorKind};
use crate::model::{Judge, Model, Outcome, Verdict};
use bounded::{Ending, Search};
use encode::Encoder;
use solver::Solver;
use unrolling::Unrolling;

pub struct Options {
    /// Where to write the solver's input, as SMT-LIB.
    pub dump: Option<std::fs::File>,
    pub workers: usize,
}

/// The verdict; and, if there is none only because something cannot be encoded, what.
pub fn check(
    model: &Model,
    context: &Context,
    length: usize,
    options: &Options,
) -> (Verdict, Option<Diagnostic>) {
    let control = context.control;
    let behaviour = model.behaviour.expect("only a model with behaviours is searched");
    let dump = options.dump.as_ref().and_then(|file| file.try_clone().ok());
    let mut unrolling = Unrolling::new(model, Encoder::new(context, control, Solver::new(dump)));
    let mut search = Search {
        unrolling: &mut unrolling,
        judge: Judge::new(model, context),
        control,
        false_alarms: 0,
    };
    let ending = solver::interruptible(control, || search.run(behaviour, length));

    let Encoder { arena, solver, .. } = &mut unrolling.encoder;
    let solver::Statistics { clauses, queries, sending, solving } = solver.statistics;
    tracing::info!(
        cells = arena.len(),
        gates = arena.circuit.len(),
        clauses,
        queries,
        ?sending,
        ?solving
    );
    let unwritten = solver.finish_dump().err();
    // Taking a large formula apart costs time, and the process is about to end.
    std::mem::forget(unrolling);

    let mut obstacle = None;
    let mut verdict = match ending {
        Ok(true) => Verdict::safe_up_to(length),
        Ok(false) => Verdict {
            diagnostics: model.no_initial_state().into_iter().collect(),
            ..Verdict::safe_up_to(length)
        },
        Err(Ending::Verdict(verdict)) => *verdict,
        Err(Ending::Unknown(reason)) => {
            Verdict::unfinished(&format!("the solver gave up ({reason})"), *control.progress())
        }
        Err(Ending::Obstacle(error)) if error.kind() == ErrorKind::Stopped => {
            Verdict::of_evaluation(error)
        }
        Err(Ending::Obstacle(error)) => {
            let error = obstacle.insert(error.into_diagnostic()).clone();
            Verdict::of_errors(Outcome::Unsupported, vec![error])
        }
    };
    verdict.diagnostics.extend(
        unwritten.map(|error| {
            Diagnostic::error(None, format!("cannot write the SMT-LIB file: {error}"))
        }),
    );
    (verdict, obstacle)
}
