//! Proves a model safe for behaviours of every length: IC3, with bounded search and k-induction
//! beside it.

mod confirm;

pub use confirm::theorem;

use super::check::{around, has_no_state};
use super::{Search, bounds, gap, hunt, induct};
use crate::control::{Control, Engine, Progress};
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::{Context, Error};
use crate::explicit;
use crate::ir::{Kind, Op, Outside};
use crate::model::{Gap, Invariant, Model, Scribe};
use crate::optimisation::Optimisation;
use crate::project::Project;
use crate::schedule::{self, Entrant};
use crate::symbolic::{self, Aids, Options};
use crate::verdict::{Finding, Outcome, Reason, Verdict};
use itertools::Itertools;
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

/// Most proofs are over by now, and never pay for a second solver.
const HEAD_START: Duration = Duration::from_millis(500);
/// Once IC3 has given up, the search for a counterexample goes at least this far.
const LAST_LENGTH: usize = 10;
const MAX_K: usize = 8;
const REMARK_TIME: Duration = Duration::from_millis(500);
/// The time of bounded search, against that of the search for clauses.
const EXPLORING_SHARE: f64 = 0.15;
/// How long a proof without the constraints is tried before one within them.
const UNCONSTRAINED_TIME: Duration = Duration::from_secs(5);

struct Prover<'a> {
    project: &'a Project,
    model: &'a Model,
    search: &'a Search<'a>,
    aids: Aids<'a>,
    /// What k-induction starts from, if the state has unbounded integers.
    partial: Mutex<Option<Invariant>>,
    /// Where the search for clauses last was, and whether it has given up there.
    gap: Mutex<Option<(Gap, bool)>>,
    /// The first invariant that was confirmed, with the model that has its text.
    confirmed: OnceLock<(Model, Invariant)>,
}

/// The model must be the project's, and made for a proof.
pub fn prove(
    project: &Project,
    model: &Model,
    scribe: &dyn Scribe,
    search: &Search,
    control: &Control,
) -> Finding {
    let rewritten = search.rewritten(model, control);
    let model = rewritten.as_ref().unwrap_or(model);
    let search = &Search { engine: Some(Engine::Symbolic), ..*search };

    let free = (!model.limits.is_empty()).then(|| model.without_constraints());
    let prover = |model| Prover::new(project, model, scribe, search);
    let (free, prover) = (free.as_ref().map(prover), prover(model));
    let mut finding = around(model, search, control, |context| {
        if let Some(error) = obstacle(model) {
            return Verdict::unsupported(error).into();
        }
        // What goes wrong beyond a constraint is no fault of this model.
        let unconstrained = free.as_ref().filter(|free| free.is_promising(context)).map(|free| {
            let _phase = tracing::info_span!("unconstrained").entered();
            schedule::within(control, UNCONSTRAINED_TIME, |control| {
                free.race(&context.under(control), false)
            })
        });
        *control.progress() = Progress::default();
        unconstrained
            .filter(|finding| finding.verdict.holds())
            .unwrap_or_else(|| hunt::beside(model, context, search, |context| prover.run(context)))
    });
    if finding.verdict.outcome() == Outcome::Unknown {
        let gap = prover.gap().take();
        finding.shortfall =
            gap.map(|(gap, is_stuck)| gap::shortfall(model, &gap, scribe, is_stuck).into());
    }
    let confirmed = free.iter().chain([&prover]).find_map(|prover| prover.confirmed.get());
    if let Some((confirmed, _)) = confirmed.filter(|_| finding.verdict.holds()) {
        finding.warnings.extend(induct::never_taken(confirmed, search, control));
    }
    finding
}

/// A proof within the model's constraints, for the sake of its lemmas. `Err` is any other verdict.
pub(super) fn learn(
    project: &Project,
    model: &Model,
    scribe: &dyn Scribe,
    search: &Search,
    control: &Control,
) -> Result<Invariant, Box<Verdict>> {
    let rewritten = search.rewritten(model, control);
    let model = rewritten.as_ref().unwrap_or(model);
    let prover = Prover::new(project, model, scribe, search);
    let finding = around(model, search, control, |context| {
        match search.optimisations.has(Optimisation::Ic3) {
            true => hunt::beside(model, context, search, |context| prover.run(context)),
            false => prover.conjecture(context),
        }
    });
    prover.confirmed.into_inner().map(|confirmed| confirmed.1).ok_or_else(|| finding.verdict.into())
}

/// What keeps a proof from saying anything about the model.
pub(super) fn obstacle(model: &Model) -> Option<Diagnostic> {
    // A state must be all that a formula depends on.
    let register =
        model.program.find(model.formulas(), |kind| kind.outside() == Outside::ReadsRegister);
    let asserts = model
        .program
        .find(model.formulas(), |kind| matches!(kind, Kind::Op(Op::Assert, _)))
        .is_some();
    let (what, place) = match (register, model.place_of(Outside::Draws)) {
        (Some(place), _) => ("a proof about a formula that uses `TLCGet`", place),
        (_, Some(place)) => ("a proof about values that are drawn at random", place),
        _ if model.properties.is_empty() && !model.check_deadlock && !asserts => {
            let message =
                "there is nothing to prove: the model names no invariant, and allows deadlock";
            return Some(Diagnostic::error(None, message).with_help("name one with --inv"));
        }
        _ => return None,
    };
    Some(Error::unsupported(what).at(model.program.span(place)).into_diagnostic())
}

impl<'a> Prover<'a> {
    fn new(
        project: &'a Project,
        model: &'a Model,
        scribe: &'a dyn Scribe,
        search: &'a Search,
    ) -> Self {
        let (shared, partial, gap, confirmed) = Default::default();
        let aids = Aids { max_memory: search.max_memory, shared, scribe };
        Prover { project, model, search, aids, partial, gap, confirmed }
    }

    fn run(&self, context: &Context) -> Finding {
        context.control.progress().engine = Some(Engine::Symbolic);
        let initially = symbolic::check(self.model, context, 0, &self.search.symbolic());
        let is_vacuous = has_no_state(&initially.verdict);
        if !initially.verdict.holds() || is_vacuous && !self.model.narrowing.is_empty() {
            return initially;
        }
        let mut finding = self.race(context, true);
        if matches!(finding.verdict, Verdict::Unknown(_)) && !context.control.is_stopped() {
            finding = self.fall_back(context, finding);
        }
        finding.warnings.extend(self.model.no_initial_state().filter(|_| is_vacuous));
        finding
    }

    fn gap(&self) -> MutexGuard<'_, Option<(Gap, bool)>> {
        self.gap.lock().expect("storing does not panic")
    }

    fn partial(&self) -> MutexGuard<'_, Option<Invariant>> {
        self.partial.lock().expect("storing an invariant does not panic")
    }

    /// IC3 has one core. The search for clauses has another, which it shares with bounded search.
    fn race(&self, context: &Context, explores: bool) -> Finding {
        if self.search.workers == 1 {
            let tries = [&|| self.deduce(context, true), &|| self.conjecture(context), &|| {
                self.deduce(context, false)
            }] as [&dyn Fn() -> Finding; 3];
            return tries
                .into_iter()
                .map(|one| one())
                .find_or_last(|it| it.verdict.is_conclusive() || context.control.is_stopped())
                .expect("there are tries");
        }
        // Without a proof, it is IC3 that has the reason.
        let (searches, failure) = (AtomicUsize::new(2), Mutex::new(None));
        let ended = |finding: Finding, is_ic3: bool| {
            let mut failure = failure.lock().expect("storing does not panic");
            let is_last = searches.fetch_sub(1, Relaxed) == 1;
            if finding.verdict.is_conclusive() {
                return Some(finding);
            }
            *failure = if is_ic3 { Some(finding) } else { failure.take() };
            failure.take_if(|_| is_last)
        };
        let delay = context.optimisations.delay(HEAD_START);
        let mut entrants = vec![
            Entrant::new(Duration::ZERO, |control| {
                ended(self.deduce(&context.under(control), false), true)
            }),
            Entrant::new(delay, |control| ended(self.conjecture(&context.under(control)), false))
                .taking_turns(Some(&|_| 1.0)),
        ];
        entrants.extend(explores.then(|| {
            Entrant::new(delay, |control| {
                // The rest of the limit is for the others to go on with.
                control.limit_memory(self.search.max_memory / 4 * 3);
                Some(self.explore(&context.under(control), usize::MAX))
                    .filter(|it| it.verdict.is_conclusive())
            })
            .taking_turns(Some(&|_| EXPLORING_SHARE))
        }));
        let finding = schedule::race(context.control, entrants, |_, finding| finding.is_some());
        finding.unwrap_or_else(|| Verdict::stopped().into())
    }

    fn deduce(&self, context: &Context, is_hasty: bool) -> Finding {
        if !context.optimisations.has(Optimisation::Ic3) {
            return Verdict::gave_up("IC3 is switched off", context.control).into();
        }
        let observer = |invariant| *self.partial() = Some(invariant);
        self.confirmed(
            symbolic::find_invariant(self.model, context, &self.aids, is_hasty, &observer),
            context,
        )
    }

    fn is_promising(&self, context: &Context) -> bool {
        let quiet = context.quiet();
        symbolic::is_promising(self.model, context, &self.aids, &|count| {
            explicit::sample(self.model, &quiet, count)
        })
    }

    fn conjecture(&self, context: &Context) -> Finding {
        if !context.optimisations.has(Optimisation::Clauses) {
            return Verdict::gave_up("the search for clauses is switched off", context.control)
                .into();
        }
        let (model, quiet) = (self.model, context.quiet());
        let sampler = |count| explicit::sample(model, &quiet, count);
        let remarked = Cell::new(None::<Instant>);
        let tell = |gap| {
            if remarked.get().is_none_or(|when| when.elapsed() > REMARK_TIME) {
                let remark = gap::remark(model, &gap, self.aids.scribe);
                *context.control.remark() = remark;
                remarked.set(Some(Instant::now()));
            }
            *self.gap() = Some((gap, false));
        };
        let found = symbolic::find_clauses(model, context, &self.aids, &sampler, &tell);
        self.gap().iter_mut().for_each(|gap| gap.1 = context.control.reason().is_none());
        self.gap().take_if(|_| found.is_ok());
        if self.gap().as_ref().is_some_and(|gap| gap.1) {
            context.control.remark().insert_str(0, "IC3 goes on alone; ");
        }
        self.confirmed(found, context)
    }

    /// Bounded search and k-induction in turns, each time twice as far.
    fn explore(&self, context: &Context, most: usize) -> Finding {
        let options = Options {
            workers: 1,
            max_memory: self.search.max_memory / 4,
            ..self.search.symbolic()
        };
        let (mut length, mut k) = (0usize, 2);
        while length < most && !context.control.is_stopped() {
            length = length.saturating_mul(2).clamp(2, most);
            let finding = symbolic::check(self.model, context, length, &options);
            if !finding.verdict.holds() {
                return finding;
            }
            let Some(partial) = self.partial().clone() else { continue };
            while k <= length.min(MAX_K) {
                if let Ok(proved) = self.confirm(&partial, k, context.control) {
                    return proved.into();
                }
                k += 1;
            }
        }
        Verdict::gave_up("the search has reached its bound", context.control).into()
    }

    fn fall_back(&self, context: &Context, mut failed: Finding) -> Finding {
        let cleared = context.control.progress().cleared.unwrap_or(0);
        let length = LAST_LENGTH.max(cleared + 2);
        let mut last = self.explore(context, length);
        if matches!(last.verdict, Verdict::Unknown(Reason::GaveUp(..))) {
            // A second worker may have got this far by now, so one alone should too.
            let options = bounds::thrifty(&self.search.symbolic());
            let deeper =
                symbolic::check(self.model, context, length.max(bounds::LONGEST), &options);
            last = if deeper.verdict.violation().is_some() { deeper } else { last };
        }
        if !matches!(last.verdict, Verdict::Unknown(Reason::GaveUp(..) | Reason::Stopped(..))) {
            return last;
        }
        let why = match failed.verdict {
            Verdict::Unknown(Reason::GaveUp(why, _)) => format!("there is no proof: {why}"),
            Verdict::Unknown(Reason::Unsupported(error)) => {
                failed.warnings.push(Diagnostic { severity: Severity::Warning, ..error });
                "there is no proof: a step from an arbitrary state cannot be encoded".into()
            }
            Verdict::Unknown(Reason::Bug(_)) => return failed,
            _ => "there is no proof".into(),
        };
        failed.warnings.append(&mut last.warnings);
        Finding { verdict: Verdict::gave_up(why, context.control), ..failed }
    }
}
