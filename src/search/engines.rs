//! Gives a model's behaviours to the engine that suits them, to both, or to the other.
//!
//! With a length, the question is the symbolic engine's, whoever answers it: no `VIEW` applies, and
//! a lasso closes within the length. So the outcome does not depend on which engine is the quicker.

use super::{Search, bounds};
use crate::control::{Control, Engine, Progress};
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::Context;
use crate::ir::Outside;
use crate::model::Model;
use crate::schedule::{self, Entrant};
use crate::verdict::{Breach, Finding, Reason, Verdict};
use crate::{explicit, symbolic};
use std::time::Duration;

/// How long the solver has the cores to itself, before explicit search starts beside it.
const HEAD_START: Duration = Duration::from_secs(3);

struct Engines<'a> {
    model: &'a Model,
    context: &'a Context<'a>,
    search: &'a Search<'a>,
}

pub fn behaviours(model: &Model, context: &Context, search: &Search) -> Finding {
    let engines = Engines { model, context, search };
    let options = search.symbolic();
    match (search.engine, search.length) {
        (Some(Engine::Explicit), _) => engines.explicit(context, search.explicit()),
        (Some(Engine::Symbolic), length) => {
            let length = length.unwrap_or(bounds::LENGTHS[0]);
            bounds::raising_max_len(&options, |options| engines.symbolic(context, length, options))
        }
        (None, Some(length)) => engines.symbolic_first(length),
        (None, None) if search.dump.is_some() => engines.symbolic_without_length(),
        (None, None) => engines.explicit_first(),
    }
}

/// Why the other engine has taken over.
fn takeover(change: &str, cause: Diagnostic) -> Diagnostic {
    let message = format!("using the {change}: {}", cause.message);
    Diagnostic { severity: Severity::Warning, message, help: None, ..cause }
}

impl Engines<'_> {
    fn start(&self, engine: Engine, control: &Control) {
        let mut progress = control.progress();
        let has_liveness_left = self.model.liveness.is_checked();
        *progress = Progress {
            engine: Some(engine),
            has_liveness_left,
            cleared: progress.cleared,
            ..Progress::default()
        };
    }

    fn explicit(&self, context: &Context, options: explicit::Options) -> Finding {
        let _phase = tracing::info_span!("explicit").entered();
        self.start(Engine::Explicit, context.control);
        let mut finding = explicit::check(self.model, context, options);
        (finding.figures.engine, finding.figures.length) = (Some(Engine::Explicit), options.length);
        finding
    }

    fn symbolic(&self, context: &Context, length: usize, options: &symbolic::Options) -> Finding {
        let _phase = tracing::info_span!("symbolic").entered();
        self.start(Engine::Symbolic, context.control);
        let mut finding = symbolic::check(self.model, context, length, options);
        (finding.figures.engine, finding.figures.length) = (Some(Engine::Symbolic), Some(length));
        finding
    }

    fn symbolic_without_length(&self) -> Finding {
        bounds::raising_length(&self.search.symbolic(), |length, options| {
            self.symbolic(self.context, length, options)
        })
    }

    fn explicit_first(&self) -> Finding {
        let first = self.explicit(self.context, self.search.explicit());
        let violation = first.verdict.violation().filter(|it| it.breach == Breach::NotEnumerable);
        let Some(cause) = violation.and_then(|violation| violation.diagnostics.first().cloned())
        else {
            return first;
        };
        let mut second = self.symbolic_without_length();
        if let Verdict::Unknown(Reason::Unsupported(_)) = second.verdict {
            return first;
        }
        second.warnings.insert(0, takeover("symbolic engine, to a bound", cause));
        second
    }

    fn symbolic_first(&self, length: usize) -> Finding {
        let (model, search) = (self.model, self.search);
        let options = explicit::Options { trusts_reductions: false, ..search.explicit() };
        if model.observes_search() || model.reads_level() && model.liveness.is_checked() {
            let mut finding = self.explicit(self.context, options);
            let cause =
                Diagnostic::error(None, "the model uses registers of the search, or writes files");
            finding.warnings.insert(0, takeover("explicit engine", cause));
            return finding;
        }
        // The engines would draw other values, and a transcript would be cut short.
        let may_race =
            search.workers > 1 && model.place_of(Outside::Draws).is_none() && search.dump.is_none();
        let first = match may_race {
            true => self.race(length, options),
            false => self.symbolic(self.context, length, &search.symbolic()),
        };
        let cause = match &first.verdict {
            _ if first.figures.engine == Some(Engine::Explicit)
                || self.context.control.is_stopped() =>
            {
                return first;
            }
            Verdict::Violated(_) if model.reads_level() => Diagnostic::error(
                None,
                "the model reads the level, which counts the shortest way to a state",
            ),
            Verdict::Unknown(Reason::Unsupported(cause)) => cause.clone(),
            Verdict::Unknown(Reason::Stopped(..)) if let Some(cause) = first.warnings.last() => {
                cause.clone()
            }
            Verdict::Unknown(Reason::GaveUp(why, _)) if search.dump.is_none() => {
                Diagnostic::error(None, why)
            }
            Verdict::Unknown(Reason::DoubtfulDeadlock(..)) => {
                Diagnostic::error(None, "a deadlock may be due to `--max-len`")
            }
            _ => return first,
        };
        let mut second = self.explicit(self.context, options);
        if !second.verdict.is_conclusive()
            && !matches!(first.verdict, Verdict::Unknown(Reason::Unsupported(_)))
        {
            return first;
        }
        second.warnings.insert(0, takeover("explicit engine", cause));
        second
    }

    /// It ends with the symbolic engine at the latest.
    fn race(&self, length: usize, options: explicit::Options) -> Finding {
        let (context, search) = (self.context, self.search);
        self.start(Engine::Symbolic, context.control);
        let symbolic = |control: &Control| {
            Some(self.symbolic(&context.under(control), length, &search.symbolic()))
        };
        let explicit = |control: &Control| {
            // The rest of the limit is for the solver to go on with.
            control.limit_memory(search.max_memory / 4 * 3);
            let workers = search.workers.saturating_sub(symbolic::MAX_CORES).max(1);
            let (context, options) =
                (&context.under(control), explicit::Options { workers, ..options });
            let finding = self.explicit(context, options);
            let is_certain =
                |violation| explicit::is_only_breach(self.model, context, options, violation);
            (finding.verdict.is_conclusive() && finding.verdict.violation().is_none_or(is_certain))
                .then_some(finding)
        };
        let entrants = vec![
            Entrant::new(Duration::ZERO, symbolic),
            Entrant::new(search.optimisations.delay(HEAD_START), explicit),
        ];
        schedule::race(context.control, entrants, |_, finding| finding.is_some())
            .expect("the first has a finding")
    }
}
