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
mod prove;
mod prune;
mod relaxed;
mod solver;
mod unrolling;
mod walk;

pub use bounded::Ending;
pub use induction::induct;
pub use portfolio::MAX_CORES;
pub use prove::find_invariant;
pub use solver::version as solver_version;

use crate::diagnostic::Diagnostic;
use crate::eval::{Context, ErrorKind};
use crate::model::{Model, Outcome, Verdict};
use encode::Encoder;
use portfolio::Finding;
use solver::Solver;
use unrolling::Unrolling;

pub struct Options {
    /// Where to write the solver's input, as SMT-LIB.
    pub dump: Option<std::fs::File>,
    pub workers: usize,
    /// In bytes. An encoding that would outgrow it is given up, with its place.
    pub max_memory: u64,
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
    let cover = || {
        let _phase = tracing::info_span!("coverage").entered();
        let find = |diligence| {
            unrolled(model, context, options, |unrolling| {
                coverage::of(unrolling, length, diligence)
            })
        };
        options.coverage.filter(|_| length > 0).map(find).unwrap_or_default()
    };
    let Finding { result, mut used_max_len, coverage } =
        portfolio::run(model, context, (length, options), &cover);
    let result = result.and_then(|has_initial| match has_initial {
        false => Ok(Vec::from_iter(model.no_initial_state())),
        true => {
            let mut warnings = model.actions.never_taken(&coverage, " within the bound");
            if model.liveness.is_checked() {
                let _phase = tracing::info_span!("liveness").entered();
                warnings.extend(unrolled(model, context, options, |unrolling| {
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

/// Runs on an unrolling with a solver of its own.
fn unrolled<'m, R>(
    model: &'m Model,
    context: &'m Context<'m>,
    options: &Options,
    run: impl FnOnce(&mut Unrolling<'m>) -> R,
) -> R {
    solver::interruptible(context.control, || {
        let mut encoder = Encoder::new(context, context.control, Solver::new(None));
        encoder.max_len = options.max_len;
        encoder.limit_memory(options.max_memory);
        run(&mut Unrolling::new(model, encoder))
    })
}
