//! Has random behaviours take turns with a search that is slow, since they reach depths that it
//! never will. What they find is shown if the search finds nothing shorter in a little more time.

use super::Search;
use crate::control::{Control, Engine, Progress};
use crate::eval::Context;
use crate::explicit::Hunt;
use crate::model::Model;
use crate::optimisation::Optimisation;
use crate::schedule::{self, Entrant};
use crate::symbolic;
use crate::value::Value;
use crate::verdict::{Finding, Shortest, Verdict};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const HEAD_START: Duration = Duration::from_secs(1);
/// What is easy to find at random is found early. The hunt's share of the time is less after this.
const EAGER: Duration = Duration::from_secs(8);
/// A search that is this close to its length will soon be through.
const NEAR: usize = 4;
/// The search for a shorter trace goes on for as long as the whole has taken, within these.
const LEAST_EFFORT: Duration = Duration::from_secs(1);
const MOST_EFFORT: Duration = Duration::from_secs(3);

fn steps(verdict: &Verdict) -> usize {
    verdict.trace().map_or(0, |trace| trace.states.len() - 1)
}

/// Whether an explicit search has few states left to expand, beside those that it has been through.
fn is_waning(progress: Progress) -> bool {
    progress.counts.is_some_and(|counts| 8 * progress.queue < counts.distinct)
}

pub fn beside(
    model: &Model,
    context: &Context,
    search: &Search,
    exact: impl FnOnce(&Context) -> Finding + Send,
) -> Finding {
    if !search.hunts || !model.is_memoryless() || model.observes_search() {
        return exact(context);
    }
    let (started, best) = (Instant::now(), Mutex::new(None::<Verdict>));
    let best_now = || best.lock().expect("storing does not panic");
    let is_open = |length| context.control.progress().cleared < Some(length);
    let length = search.length.unwrap_or(usize::MAX);

    let searching = |control: &Control| {
        let own = control.child_reporting_to(context.control);
        Some(exact(&context.under(&own)).map(|verdict| verdict.under(&own)))
    };
    let hunting = |control: &Control| {
        let _phase = tracing::info_span!("hunt").entered();
        control.limit_memory(search.max_memory / 2);
        let (model, quiet) = (&model.without_liveness(), context.quiet());
        let hunt = |control: &Control, length| {
            let context = &quiet.under(control);
            let leap = |from: &[Value], length| {
                symbolic::leap(model, context, from, length, &search.symbolic())
            };
            let found =
                Hunt { model, context, workers: search.workers, leap: &leap, is_open: &is_open }
                    .run(length)?;
            tracing::info!(steps = steps(&found));
            steps(best_now().insert(found)).checked_sub(1)
        };
        let shorter = hunt(control, length);
        schedule::within(control, started.elapsed().clamp(LEAST_EFFORT, MOST_EFFORT), |control| {
            std::iter::successors(shorter, |&length| hunt(control, length)).count();
            // Of several faults at one depth, the search names the same in every run.
            if best_now().is_some() {
                control.wait_for_stop();
            }
        });
        None
    };
    let may_be_longer = |verdict: &Verdict| steps(verdict).checked_sub(1).is_some_and(is_open);
    let share = |had| {
        let progress = *context.control.progress();
        let is_near = progress.cleared.unwrap_or(0).saturating_add(NEAR) >= length;
        match best_now().as_ref().map(may_be_longer) {
            Some(true) => 1.0,
            Some(false) => 0.1,
            None if is_near && search.optimisations.has(Optimisation::Delays) => 0.0,
            None if had >= EAGER || is_waning(progress) => 0.05,
            // With a length, two engines share the rest.
            None if search.length.is_some() => 0.3,
            None => 0.8,
        }
    };
    let entrants = vec![
        Entrant::new(Duration::ZERO, searching).taking_turns(Some(&|_| 1.0)),
        Entrant::new(search.optimisations.delay(HEAD_START), hunting).taking_turns(Some(&share)),
    ];
    let is_final = |_, finding: &Option<Finding>| finding.is_some() || best_now().is_some();
    match (schedule::race(context.control, entrants, is_final), best_now().take()) {
        (Some(finding), _) if finding.verdict.is_conclusive() && !finding.verdict.holds() => {
            finding
        }
        (_, Some(mut verdict)) => {
            let may_be_longer = may_be_longer(&verdict);
            if let Verdict::Violated(violation) = &mut verdict
                && may_be_longer
            {
                violation.shortest = Shortest::NotWaitedFor;
            }
            let mut finding = Finding::from(verdict);
            (finding.figures.engine, finding.figures.length) =
                (Some(Engine::Explicit), search.length);
            finding
        }
        (finding, None) => finding.expect("a hunt is final only if it has found something"),
    }
}
