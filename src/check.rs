//! Checks a model: its assumptions, then its behaviours with the engine that suits them.

use crate::control::{Counts, Engine, Progress};
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::Context;
use crate::model::{Judge, Model, Outcome, Verdict};
use crate::{explicit, symbolic};

/// The bound of a symbolic check that was given none.
const DEFAULT_LENGTH: usize = 10;

pub struct Search {
    /// `None` leaves the choice to us.
    pub engine: Option<Engine>,
    pub length: Option<usize>,
    pub symbolic: symbolic::Options,
}

pub fn check(model: &Model, context: &Context, search: &Search) -> Verdict {
    let assumptions = tracing::info_span!("assumptions")
        .in_scope(|| Judge::new(model, context).check_assumptions());
    let mut verdict = match assumptions {
        Err(verdict) => *verdict,
        Ok(()) if model.behaviour.is_none() => {
            let counts = (search.engine == Some(Engine::Explicit)).then(Counts::default);
            Verdict {
                counts,
                ..Verdict::safe("the assumptions hold; the model names no behaviour")
            }
        }
        Ok(()) => behaviours(model, context, search),
    };
    verdict.engine = verdict.engine.or(search.engine);
    verdict.diagnostics.splice(0..0, model.warnings.iter().cloned());
    if verdict.outcome == Outcome::Ok && !model.unchecked.is_empty() {
        (verdict.outcome, verdict.complete) = (Outcome::Unsupported, false);
        verdict.summary =
            format!("part of the model is not checked; for the rest, {}", verdict.summary);
        verdict.diagnostics.extend(model.unchecked.iter().cloned());
    }
    if verdict.outcome == Outcome::Ok && model.behaviour.is_some() && model.properties.is_empty() {
        verdict.summary += " (the model names no invariant)";
    }
    verdict
}

fn behaviours(model: &Model, context: &Context, search: &Search) -> Verdict {
    let run = |engine| {
        *context.control.progress() = Progress { engine: Some(engine), ..Progress::default() };
        let (length, (verdict, obstacle)) = match engine {
            Engine::Explicit => {
                let _phase = tracing::info_span!("explicit").entered();
                (search.length, explicit::check(model, context, search.length))
            }
            Engine::Symbolic => {
                let _phase = tracing::info_span!("symbolic").entered();
                let length = search.length.unwrap_or(DEFAULT_LENGTH);
                (Some(length), symbolic::check(model, context, length, &search.symbolic))
            }
        };
        (Verdict { engine: Some(engine), length, ..verdict }, obstacle)
    };
    let (first, second, change) = match (search.engine, search.length) {
        (Some(engine), _) => return run(engine).0,
        (None, Some(_)) => (Engine::Symbolic, Engine::Explicit, "using the explicit engine"),
        (None, None) => {
            (Engine::Explicit, Engine::Symbolic, "using the symbolic engine, to a bound")
        }
    };
    let (original, obstacle) = run(first);
    let Some(obstacle) = obstacle else { return original };
    let (mut verdict, _) = run(second);
    if verdict.outcome == Outcome::Unsupported && first == Engine::Explicit {
        return original;
    }
    let message = format!("{change}: {}", obstacle.message);
    verdict
        .diagnostics
        .insert(0, Diagnostic { severity: Severity::Warning, message, help: None, ..obstacle });
    verdict
}
