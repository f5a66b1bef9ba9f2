//! The explicit engine: enumerates states breadth first, and counts them as TLC does.

mod chunk;
mod compile;
mod crew;
mod explorer;
mod graph;
mod heap;
mod lasso;
mod liveness;
mod machine;
mod picture;
mod rows;
mod search;
mod seen;
mod simulate;
mod symmetry;
mod system;

pub use picture::{Picture, draw};
pub use simulate::{Simulation, simulate};
// For the systems that are not TLA+.
pub use crew::Crew;
pub use graph::{Edge, Graph};
pub use heap::Word;
pub use liveness::{Position, satisfying};
pub use search::{Ending, Options as SearchOptions, Search};
pub use symmetry::digest;
pub use system::{Arrival, Batch, Explorer, Fault, Labels};

use crate::diagnostic::Diagnostic;
use crate::eval::{Context, Error, ErrorKind, State, Witnesses};
use crate::model::{Coverage, Failure, Judge, Model, Outcome, Verdict};
use crate::race::Finding;
use explorer::{Compiled, Worker};
use liveness::Checker;

/// Liveness is checked on the graph so far at this many states, and at each fourfold of it, so that
/// a violation is found even where the states never end.
const FIRST_LIVENESS_CHECK: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Options {
    pub workers: usize,
    /// Without it, the reference evaluator does everything.
    pub compiles: bool,
}

/// A verdict; and, if the search failed only because a set could not be enumerated, which.
pub fn check(model: &Model, context: &Context, length: Option<usize>, options: Options) -> Finding {
    let run = |reduces| {
        let settings =
            explorer::Options { compiles: options.compiles, reduces, checks: true, searches: true };
        match Compiled::new(model, context, settings) {
            Ok(compiled) => explore(&compiled, length, options.workers),
            Err(error) => Ok((Verdict::of_evaluation(error), None)),
        }
    };
    let reduction = model.symmetry.or(model.view).map(|expr| model.program.span(expr));
    let finding = match (run(true), reduction) {
        (Err(_), Some(span)) => run(false).map(|(mut verdict, obstacle)| {
            let message = "with this reduction the search found a loop that no behaviour has, so it was repeated without";
            verdict.diagnostics.insert(0, Diagnostic::warning(span, message));
            (verdict, obstacle)
        }),
        (finding, _) => finding.map(|(mut verdict, obstacle)| {
            if model.liveness.is_checked() && verdict.outcome == Outcome::Ok {
                let message = "liveness is checked on the reduced graph, which may hide a violation";
                let help = "to be sure, check it without `SYMMETRY` and `VIEW`";
                let warning = |span| Diagnostic::warning(span, message).with_help(help);
                verdict.diagnostics.extend(reduction.map(warning));
                verdict.complete &= reduction.is_none();
            }
            (verdict, obstacle)
        }),
    };
    finding.unwrap_or_else(|why| (Verdict::unreplayable(&why), None))
}

/// `Err` says why a counterexample is none.
fn explore(compiled: &Compiled, length: Option<usize>, workers: usize) -> Result<Finding, String> {
    let Compiled { model, context, heap, .. } = compiled;
    let (liveness, control) = (&model.liveness, context.control);
    let options = search::Options {
        length,
        looks_ahead: model.check_deadlock,
        keeps_graph: liveness.is_checked(),
        has_effects: model.uses_registers(),
    };
    let hire = || compiled.worker();
    let mut search = Search::new(Crew::new(workers, &hire), options, control);
    let checker = Checker { liveness, heap, control };
    let mut due = FIRST_LIVENESS_CHECK;
    let (ending, violation) = loop {
        let ending = search.step().err();
        let is_whole =
            matches!(ending, Some(Ending::Exhausted | Ending::Bounded(_) | Ending::Ended));
        let mut violation = Ok(None);
        if liveness.is_checked() && (is_whole || ending.is_none() && search.counts.distinct >= due)
        {
            let _phase = tracing::info_span!("liveness").entered();
            due = 4 * search.counts.distinct;
            violation = checker.check(&search.graph, &mut search.crew);
        }
        if ending.is_some() || !matches!(violation, Ok(None)) {
            break (ending, violation);
        }
    };
    let interpreted: u64 = search.crew.explorers.iter().map(|worker| worker.interpreted).sum();
    tracing::info!(interpreted, heap_bytes = heap.bytes());
    let coverage = coverage(model, &search.crew.explorers);
    search.crew.first().judge.evaluator.quiet = true;

    let mut obstacle = None;
    let mut verdict = match (ending, violation) {
        (_, Err(error)) => Verdict::of_evaluation(error),
        (_, Ok(Some(found))) => {
            let kept: Vec<_> =
                found.positions.iter().map(|at| search.state(at.state).to_vec()).collect();
            let worker = search.crew.first();
            let lasso = lasso::behaviour(worker, &found, &kept)?;
            worker.judge.liveness_verdict(
                &liveness.goals[found.goal],
                lasso,
                &Witnesses::default(),
            )?
        }
        (Some(Ending::Failed(fault, parent)), _) => {
            if let Some(error) = fault.failure.error()
                && error.kind() == ErrorKind::NotEnumerable
            {
                obstacle = Some(Error::clone(error).into_diagnostic());
            }
            let behaviour = search.behaviour_to(parent);
            let judge = &mut search.crew.first().judge;
            match behaviour {
                Ok(states) => {
                    let states = states.iter().chain(&fault.successor);
                    let states = states.map(|state| heap.export_state(state)).collect();
                    replayed(model, judge, fault.failure, states)?
                }
                Err(count) => judge
                    .verdict_without_trace(fault.failure, count + fault.successor.iter().count()),
            }
        }
        (Some(Ending::Bounded(length)), _) => Verdict::safe_up_to(length, model),
        (Some(Ending::Ended), _) => Verdict::new(
            Outcome::Ok,
            "no violation in the states reached until the spec ended the search with `TLCSet`",
        ),
        (Some(Ending::Exhausted), _) => Verdict::safe("no violation in any behaviour"),
        (Some(Ending::Overflowed) | None, _) => {
            Verdict::unfinished("there are more states than can be numbered", *control.progress())
        }
    };
    if verdict.outcome == Outcome::Ok && search.counts.generated == 0 {
        verdict.diagnostics.extend(model.no_initial_state());
    } else if verdict.outcome == Outcome::Ok {
        let extent = if verdict.complete { "" } else { " within the bound" };
        let ever = checker.ever_true(&search.graph);
        verdict.diagnostics.extend(model.actions.never_taken(&coverage, extent));
        verdict.diagnostics.extend(liveness.vacuous(|atom| ever[atom], extent));
    }
    Ok((Verdict { counts: Some(search.counts), coverage, ..verdict }, obstacle))
}

fn coverage(model: &Model, workers: &[Worker]) -> Vec<Coverage> {
    let covered = model.actions.all.iter().enumerate().map(|(index, action)| {
        let add = |sum: (u64, u64), worker: &Worker| {
            (sum.0.saturating_add(worker.taken[index].0), sum.1 + worker.taken[index].1)
        };
        let counts = workers.iter().fold((0, 0), add);
        action.covered(Some(counts.0 > 0), Some(counts))
    });
    covered.collect()
}

/// The verdict for a failure, once the reference evaluator has followed the states to it.
fn replayed(
    model: &Model,
    judge: &mut Judge,
    failure: Failure,
    states: Vec<State>,
) -> Result<Verdict, String> {
    let is_stop = failure.error().is_some_and(|error| error.kind() == ErrorKind::Stopped);
    if model.is_repeatable() && !states.is_empty() && !is_stop {
        let is_deadlock = matches!(failure, Failure::Deadlock);
        if judge.replay(&states, &Witnesses::default(), is_deadlock)?.is_none() && is_deadlock {
            return Err("its last state has a successor".into());
        }
    }
    Ok(judge.verdict(failure, states))
}
