//! The symbolic engine: the spec is encoded in an arena, unrolled, and given to a solver.

mod arena;
mod bounded;
mod circuit;
mod coverage;
mod encode;
mod induction;
mod lasso;
mod ordering;
mod portfolio;
mod prune;
mod relaxed;
mod solver;
mod unrolling;
mod walk;

pub use induction::induct;
pub use portfolio::MAX_CORES;
pub use solver::version as solver_version;

use crate::control::{Control, STACK_BYTES, Stop};
use crate::diagnostic::Diagnostic;
use crate::eval::{Context, ErrorKind};
use crate::model::{Coverage, Model, Outcome, Verdict};
use bounded::Ending;
use encode::Encoder;
use portfolio::Finding;
use solver::Solver;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use unrolling::Unrolling;

pub struct Options {
    /// Where to write the solver's input, as SMT-LIB.
    pub dump: Option<std::fs::File>,
    pub workers: usize,
    /// In bytes. An encoding that would outgrow it is given up, with its place.
    pub max_memory: Option<u64>,
    /// The size up to which members of `Seq(S)`, and subsets of an infinite set, are tried.
    pub max_len: Option<usize>,
    /// How hard to look for the actions that cannot occur, if at all.
    pub coverage: Option<Diligence>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Diligence {
    /// Only as far as that is cheap.
    Quick,
    Thorough,
}

/// The verdict; and, if there is none only because something cannot be encoded, what.
pub fn check(
    model: &Model,
    context: &Context,
    length: usize,
    options: &Options,
) -> (Verdict, Option<Diagnostic>) {
    let (Finding { result, mut used_max_len }, coverage) =
        with_coverage(model, context, length, options);
    let result = result.and_then(|has_initial| match has_initial {
        false => Ok(Vec::from_iter(model.no_initial_state())),
        true => {
            let mut warnings = model.actions.never_taken(&coverage, " within the bound");
            if model.liveness.is_checked() {
                let _phase = tracing::info_span!("liveness").entered();
                warnings.extend(unrolled(model, context, context.control, options, |unrolling| {
                    let warnings = lasso::check(unrolling, context, length);
                    used_max_len |= unrolling.encoder.used_max_len;
                    warnings
                })?);
            }
            Ok(warnings)
        }
    });
    let verdict = match result {
        Ok(diagnostics) => Verdict { diagnostics, coverage, ..Verdict::safe_up_to(length, model) },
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

/// Checks safety, and meanwhile which actions occur. That matters only if nothing is wrong.
fn with_coverage(
    model: &Model,
    context: &Context,
    length: usize,
    options: &Options,
) -> (Finding, Vec<Coverage>) {
    let control = Control::default();
    let cover = || {
        let _phase = tracing::info_span!("coverage").entered();
        let find = |diligence| {
            unrolled(model, context, &control, options, |unrolling| {
                coverage::of(unrolling, length, diligence)
            })
        };
        options.coverage.filter(|_| length > 0).map(find).unwrap_or_default()
    };
    std::thread::scope(|scope| {
        let (sender, answer) = mpsc::channel();
        let start = || {
            let (sender, span) = (sender.clone(), tracing::Span::current());
            let work = move || sender.send(span.in_scope(cover));
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_ok()
        };
        let has_started = options.workers > 1 && start();
        let finding = portfolio::run(model, context, length, options);
        let is_wanted = matches!(finding.result, Ok(true)) && (has_started || start());
        drop(sender);
        let coverage = loop {
            match answer.recv_timeout(Duration::from_millis(if is_wanted { 5 } else { 0 })) {
                Err(RecvTimeoutError::Timeout) if is_wanted && !context.control.is_stopped() => {}
                answer => break answer.unwrap_or_default(),
            }
        };
        control.stop(Stop::Interrupt);
        (finding, coverage)
    })
}

/// Runs on an unrolling with a solver of its own.
fn unrolled<'m, R>(
    model: &'m Model,
    context: &'m Context<'m>,
    control: &'m Control,
    options: &Options,
    run: impl FnOnce(&mut Unrolling<'m>) -> R,
) -> R {
    solver::interruptible(control, || {
        let mut encoder = Encoder::new(context, control, Solver::new(None));
        encoder.max_len = options.max_len;
        encoder.limit_memory(options.max_memory);
        run(&mut Unrolling::new(model, encoder))
    })
}
