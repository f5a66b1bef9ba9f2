//! Checks a model: its assumptions, then its behaviours with the engine that suits them.

use crate::control::{Control, Counts, Engine, Progress};
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::{Context, Printer, Settings};
use crate::explicit::Simulation;
use crate::model::{Judge, Model, Outcome, Simulated, Verdict};
use crate::optimisation::Optimisations;
use crate::{explicit, race, symbolic};
use std::time::Duration;

/// The bound of a symbolic check that was given none.
const DEFAULT_LENGTH: usize = 10;

/// How long the solver has the cores to itself, before explicit search starts beside it.
const HEAD_START: Duration = Duration::from_secs(3);

pub struct Search {
    /// `None` leaves the choice to us.
    pub engine: Option<Engine>,
    pub length: Option<usize>,
    pub symbolic: symbolic::Options,
    pub explicit: explicit::Options,
    /// Draws behaviours at random in place of a search.
    pub simulation: Option<Simulation>,
    pub optimisations: Optimisations,
}

impl Search {
    pub fn context<'p>(
        &self,
        model: &'p Model,
        control: &'p Control,
        printer: Printer<'p>,
    ) -> Context<'p> {
        let mut context = Context::new(&model.program, control, printer);
        context.settings = Settings {
            checks_deadlock: model.check_deadlock,
            seed: self.simulation.map_or(0, |simulation| simulation.seed),
            simulation: self.simulation.map(|simulation| (simulation.runs, simulation.length)),
        };
        context.optimisations = self.optimisations;
        context
    }
}

pub fn check(model: &Model, context: &Context, search: &Search) -> Verdict {
    let mut judge = Judge::new(model, context);
    let assumptions = tracing::info_span!("assumptions")
        .in_scope(|| judge.check_assumptions(&model.assumptions, "assumption"));
    let mut verdict = match (assumptions, &model.liveness.error) {
        (Err(verdict), _) => *verdict,
        (_, Some(error)) => Verdict::of_evaluation(error.clone()),
        _ if model.behaviour.is_none() => {
            let counts = (search.engine == Some(Engine::Explicit)).then(Counts::default);
            Verdict {
                counts,
                ..Verdict::safe("the assumptions hold; the model names no behaviour")
            }
        }
        _ => match search.simulation {
            Some(simulation) => simulated(model, context, simulation, search.explicit),
            None => behaviours(model, context, search),
        },
    };
    if verdict.outcome == Outcome::Ok
        && let Err(failed) = judge.check_assumptions(&model.postconditions, "postcondition")
    {
        let Verdict { engine, length, counts, simulated, .. } = verdict;
        verdict = Verdict { engine, length, counts, simulated, ..*failed };
    }
    verdict.engine = verdict.engine.or(search.engine);
    verdict.diagnostics.splice(0..0, model.warnings.iter().cloned());
    if verdict.outcome == Outcome::Ok && !model.unchecked.is_empty() {
        (verdict.outcome, verdict.complete) = (Outcome::Unsupported, false);
        verdict.summary =
            format!("part of the model is not checked; for the rest, {}", verdict.summary);
        verdict.diagnostics.extend(model.unchecked.iter().cloned());
    }
    let asks_nothing = model.properties.is_empty() && !model.liveness.is_checked();
    if verdict.outcome == Outcome::Ok && model.behaviour.is_some() && asks_nothing {
        verdict.summary += " (the model names no invariant)";
    }
    verdict
}

/// Checks again without what was violated, until nothing is. Each trace is then a shortest one.
pub fn check_all(
    model: &mut Model,
    control: &Control,
    printer: Printer,
    search: &Search,
) -> Verdict {
    let mut first = check(model, &search.context(model, control, printer), search);
    model.warnings.clear();
    loop {
        let last = first.others.last().unwrap_or(&first);
        match (last.outcome, &last.violated) {
            (Outcome::SafetyViolated | Outcome::LivenessViolated, Some(name)) => {
                model.properties.retain(|property| property.name != *name);
                model.liveness.goals.retain(|goal| goal.name != *name);
                model.liveness.premises.clear();
            }
            (Outcome::Deadlock, _) => model.check_deadlock = false,
            _ => return first,
        }
        let mut next = check(model, &search.context(model, control, &|_| ()), search);
        if let (Outcome::Unknown, Some(reason)) = (next.outcome, control.reason()) {
            next = Verdict::stopped(reason, *control.progress());
        }
        first.diagnostics.append(&mut next.diagnostics);
        (first.counts, first.coverage) = (next.counts, std::mem::take(&mut next.coverage));
        if next.outcome == Outcome::Ok {
            return first;
        }
        first.others.push(next);
    }
}

fn simulated(
    model: &Model,
    context: &Context,
    simulation: Simulation,
    options: explicit::Options,
) -> Verdict {
    context.control.progress().engine = Some(Engine::Explicit);
    let verdict = explicit::simulate(model, context, simulation, options);
    let Progress { runs, counts, .. } = *context.control.progress();
    let generated = counts.unwrap_or_default().generated;
    let simulated = Some(Simulated { seed: simulation.seed, runs, generated });
    Verdict { simulated, length: Some(simulation.length), ..verdict }
}

fn behaviours(model: &Model, context: &Context, search: &Search) -> Verdict {
    let run = |engine, context: &Context, workers| {
        *context.control.progress() = Progress {
            engine: Some(engine),
            has_liveness_left: model.liveness.is_checked(),
            ..Progress::default()
        };
        let (length, (verdict, obstacle)) = match engine {
            Engine::Explicit => {
                let _phase = tracing::info_span!("explicit").entered();
                (
                    search.length,
                    explicit::check(
                        model,
                        context,
                        search.length,
                        explicit::Options { workers, ..search.explicit },
                    ),
                )
            }
            Engine::Symbolic => {
                let _phase = tracing::info_span!("symbolic").entered();
                let length = search.length.unwrap_or(DEFAULT_LENGTH);
                (Some(length), symbolic::check(model, context, length, &search.symbolic))
            }
        };
        (Verdict { engine: Some(engine), length, ..verdict }, obstacle)
    };
    let workers = search.explicit.workers;
    let (first, second, change) = match (search.engine, search.length) {
        (Some(engine), _) => return run(engine, context, workers).0,
        (None, Some(_)) => (Engine::Symbolic, Engine::Explicit, "using the explicit engine"),
        (None, None) => {
            (Engine::Explicit, Engine::Symbolic, "using the symbolic engine, to a bound")
        }
    };
    // What registers and postconditions see would depend on the winner, and a transcript would be
    // cut short.
    let may_race = workers > 1
        && !model.uses_registers()
        && model.postconditions.is_empty()
        && search.symbolic.dump.is_none();
    let (original, obstacle) = match first {
        Engine::Symbolic if may_race => {
            let spare = workers.saturating_sub(symbolic::MAX_CORES).max(1);
            let runners: [race::Runner; 2] =
                [&|context| run(first, context, workers), &|context| run(second, context, spare)];
            race::race(context, runners, HEAD_START, search.symbolic.max_memory)
        }
        _ => run(first, context, workers),
    };
    let Some(obstacle) = obstacle else { return original };
    let (mut verdict, _) = run(second, context, workers);
    if verdict.outcome == Outcome::Unsupported && first == Engine::Explicit {
        return original;
    }
    let message = format!("{change}: {}", obstacle.message);
    verdict
        .diagnostics
        .insert(0, Diagnostic { severity: Severity::Warning, message, help: None, ..obstacle });
    verdict
}
