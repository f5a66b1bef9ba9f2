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
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// How long the solver has the cores to itself, before explicit search starts beside it.
const HEAD_START: Duration = Duration::from_millis(80);

/// On one core, the engine that has cleared more steps gets this many times the other's time.
const LEAD: f64 = 1.3;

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
    Diagnostic { severity: Severity::Notice, message, help: None, ..cause }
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
        // The engines would draw other values, and a transcript or a profile would be cut short.
        let may_race =
            model.place_of(Outside::Draws).is_none() && search.dump.is_none() && !search.profiles;
        let first = match may_race {
            true => self.race(length, options),
            false => self.symbolic(self.context, length, &search.symbolic()),
        };
        let Some(cause) = self.obstacle(&first) else { return first };
        let mut second = self.explicit(self.context, options);
        if !second.verdict.is_conclusive()
            && !matches!(first.verdict, Verdict::Unknown(Reason::Unsupported(_)))
        {
            return first;
        }
        second.warnings.insert(0, takeover("explicit engine", cause));
        second
    }

    /// Why the explicit engine has to answer after this.
    fn obstacle(&self, finding: &Finding) -> Option<Diagnostic> {
        let because = |why: &str| Some(Diagnostic::error(None, why));
        match &finding.verdict {
            _ if finding.figures.engine == Some(Engine::Explicit)
                || self.context.control.is_stopped() =>
            {
                None
            }
            Verdict::Violated(_) if self.model.reads_level() => {
                because("the model reads the level, which counts the shortest way to a state")
            }
            Verdict::Unknown(Reason::Unsupported(cause)) => Some(cause.clone()),
            Verdict::Unknown(Reason::Stopped(..)) => finding.warnings.last().cloned(),
            Verdict::Unknown(Reason::GaveUp(why, _)) if self.search.dump.is_none() => because(why),
            Verdict::Unknown(Reason::DoubtfulDeadlock(..)) => {
                because("a deadlock may be due to `--max-len`")
            }
            _ => None,
        }
    }

    /// The engines share the cores, or take turns on the only one. If neither settles the question,
    /// this gives what the symbolic engine has found.
    fn race(&self, length: usize, options: explicit::Options) -> Finding {
        let (context, search) = (self.context, self.search);
        self.start(Engine::Symbolic, context.control);
        let solvers = (search.workers / 2).clamp(1, symbolic::MAX_CORES);
        let controls = [(); 2].map(|()| OnceLock::<Control>::new());
        let symbolic = |control: &Control| {
            controls[0].get_or_init(|| control.clone());
            let options = symbolic::Options { workers: solvers, ..search.symbolic() };
            Some(self.symbolic(&context.under(control), length, &options))
        };
        let explicit = |control: &Control| {
            // The rest of the limit is for the solver to go on with.
            control.limit_memory(search.max_memory / 4 * 3);
            controls[1].get_or_init(|| control.clone());
            let workers = (search.workers - solvers).max(1);
            let (context, options) = (
                &context.under(control),
                explicit::Options { workers, storage: options.storage.in_memory(), ..options },
            );
            let finding = self.explicit(context, options);
            let is_certain =
                |violation| explicit::is_only_breach(self.model, context, options, violation);
            (finding.verdict.is_conclusive() && finding.verdict.violation().is_none_or(is_certain))
                .then_some(finding)
        };
        // The engine that is ahead is the likelier to finish first.
        let cleared = |index: usize| controls[index].get().map(|it| it.progress().cleared);
        let share = |own: usize| move |_| if cleared(own) > cleared(1 - own) { LEAD } else { 1.0 };
        let shares = [0, 1].map(share);
        let turns = |index: usize| (search.workers == 1).then_some(&shares[index] as _);
        let entrants = vec![
            Entrant::new(Duration::ZERO, symbolic).taking_turns(turns(0)),
            Entrant::new(search.optimisations.delay(HEAD_START), explicit).taking_turns(turns(1)),
        ];
        // Where the solver gives up early, explicit search does better to start with all the cores.
        let (started, cause) = (Instant::now(), OnceLock::new());
        let is_final = |index, finding: &Option<Finding>| {
            let is_late = index == 0 && started.elapsed() > 2 * HEAD_START;
            match finding.as_ref().and_then(|it| self.obstacle(it)) {
                Some(obstacle) if is_late => {
                    cause.get_or_init(|| obstacle);
                    false
                }
                _ => finding.is_some(),
            }
        };
        let mut finding =
            schedule::race(context.control, entrants, is_final).expect("the first has a finding");
        if let Some(cause) =
            cause.into_inner().filter(|_| finding.figures.engine == Some(Engine::Explicit))
        {
            finding.warnings.insert(0, takeover("explicit engine", cause));
        }
        finding
    }
}
