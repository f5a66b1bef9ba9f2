//! A search of a TLA+ model to its verdict.

use super::compiled::{self, Compiled};
use super::crew::Crew;
use super::disk::Folder;
use super::explorer::Worker;
use super::heap::Heap;
use super::lasso;
use super::liveness::{Checker, Lassos};
use super::search::{self, Ending, Exploration, Lost, Search, Storage};
use super::sequential::{self, Sequential};
use super::system::Tally;
use super::{Observer, advice, survey};
use crate::control::Control;
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::{Context, ErrorKind, State, Witnesses};
use crate::model::{self, Failure, Judge, Lasso, Model};
use crate::verdict::{
    Bound, Breach, Coverage, Extent, Figures, Finding, Growth, Reduction, Verdict, Violation, steps,
};
use std::time::{Duration, Instant};

/// Without a bound, liveness is checked on the graph so far at this many states, and at each
/// fourfold of it, so that a violation is found even where the states never end.
const FIRST_LIVENESS_CHECK: u64 = 1 << 20;

/// Of the memory, the workers' memos together have one part in this many.
const MEMO_SHARE: u64 = 12;
/// A search that has taken this long is told of a symmetry that it could have.
const LONG_SEARCH: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub length: Option<usize>,
    pub workers: usize,
    /// Without it, the reference evaluator does everything.
    pub compiles: bool,
    /// Whether to take the user's word for the `VIEW` and the `SYMMETRY`. If not, only a symmetry
    /// that is shown to be real is applied, and the question is that of the symbolic engine.
    pub trusts_reductions: bool,
    /// Whether a search for safety alone is reduced by the sorts.
    pub finds_symmetry: bool,
    pub storage: Storage<'a>,
    /// Takes the newest state first, so a trace need not be a shortest one. There is then no length.
    pub is_depth_first: bool,
    /// Whether a spec's effects, and the observer, go on past a violation. The verdict is the same.
    pub goes_on: bool,
    pub observer: Option<Observer<'a>>,
}

impl Options<'_> {
    fn is_in_order(&self, model: &Model) -> bool {
        self.is_depth_first || self.observer.is_some() || model.is_sequential()
    }

    fn settings(&self, model: &Model, context: &Context) -> compiled::Options {
        compiled::Options {
            compiles: self.compiles,
            applies_view: model.view.is_some() && self.trusts_reductions,
            applies_symmetry: model.symmetry.is_some()
                && (self.trusts_reductions || model::asymmetry(model, context).is_none()),
            applies_sorts: self.finds_symmetry && can_have_sorts(model),
            memo_room: self.storage.memory / MEMO_SHARE / self.workers as u64,
            searches: true,
            surveys: true,
            ..compiled::Options::PLAIN
        }
    }
}

/// A graph of orbits may lack a real loop, and registers would count other states.
fn can_have_sorts(model: &Model) -> bool {
    !model.liveness.is_checked() && !model.observes_search()
}

pub fn check(model: &Model, context: &Context, options: Options) -> Finding {
    if options.storage.folder.is_some_and(Folder::is_named) {
        advice::tell_needs(model, context.control, options.is_in_order(model));
    }
    let mut finding = with_whole_graph(model, context, options);
    if options.finds_symmetry && finding.figures.sorts.is_empty() {
        let why = match can_have_sorts(model) {
            true => "it finds no further values that the spec treats alike",
            false => "it is for safety alone, in a spec that does not watch the search",
        };
        finding
            .warnings
            .push(Diagnostic::warning(None, format!("`--symmetry auto` has no effect: {why}")));
    }
    finding
}

fn with_whole_graph(model: &Model, context: &Context, options: Options) -> Finding {
    let settings = options.settings(model, context);
    if !settings.applies_symmetry || !model.liveness.is_checked() {
        return with_real_loops(model, context, settings, options);
    }
    // A graph of orbits may lack a real loop, so it serves for safety and for the counts only.
    let again = context.quiet();
    let reduced = with_real_loops(&model.without_liveness(), context, settings, options);
    if !reduced.verdict.holds() {
        return reduced;
    }
    let whole = with_real_loops(
        model,
        &again,
        compiled::Options { applies_symmetry: false, ..settings },
        Options { observer: None, ..options },
    );
    Finding { figures: reduced.figures, ..whole }
}

/// Goes without the `VIEW` if that makes a loop which is none.
fn with_real_loops(
    model: &Model,
    context: &Context,
    settings: compiled::Options,
    options: Options,
) -> Finding {
    let run = |settings| match Compiled::new(model, context, settings) {
        Ok(compiled) => explore(&compiled, options),
        Err(error) => Ok(Verdict::from(error).into()),
    };
    let finding = match (run(settings), model.view.filter(|_| settings.applies_view)) {
        (Err(_), Some(view)) => run(compiled::Options { applies_view: false, ..settings }).map(|mut finding| {
            let message = "with this view the search found a loop that no behaviour has, so it was repeated without";
            finding.warnings.insert(0, Diagnostic::warning(model.program.span(view), message));
            finding
        }),
        (finding, _) => finding,
    };
    finding.unwrap_or_else(|why| Verdict::unreplayable(&why).into())
}

/// Whether no behaviour that is as short goes wrong in another way. Only then is the outcome the
/// same in whatever order the states are gone through.
pub fn is_only_breach(
    model: &Model,
    context: &Context,
    options: Options,
    violation: &Violation,
) -> bool {
    if violation.breach == Breach::Liveness {
        return true;
    }
    let Some(trace) = violation.trace.as_ref().filter(|_| !violation.is_in_temporal_formula())
    else {
        return false;
    };
    let (model, context) = (&model.without_liveness(), &context.quiet());
    let settings = compiled::Options {
        excuses: Some(violation.breach),
        surveys: false,
        ..options.settings(model, context)
    };
    let Ok(compiled) = Compiled::new(model, context, settings) else { return false };
    // Every engine judges a state before it looks for the successors.
    let looks_ahead = violation.breach != Breach::Safety;
    let (length, storage) = (Some(trace.states.len() - 1), options.storage.in_memory());
    let extent =
        search::Options { length, looks_ahead, keeps_graph: false, keeps_levels: false, storage };
    // The depth that it gets through is not cleared.
    let (hire, apart) = (|| compiled.worker(), Control::default());
    let mut search = Search::new(Crew::new(options.workers, &hire), extent, &apart);
    let ending = std::iter::repeat_with(|| search.step()).find_map(Result::err);
    matches!(ending, Some(Ending::Exhausted | Ending::Bounded(_)))
}

/// `Err` says why a counterexample is none.
fn explore(compiled: &Compiled, options: Options) -> Result<Finding, String> {
    let (Compiled { model, context, .. }, hire) = (compiled, || compiled.worker());
    let Options { length, workers, is_depth_first, goes_on, observer, storage, .. } = options;
    let crew = Crew::new(workers, &hire);
    if options.is_in_order(model) {
        let goes_on =
            goes_on && context.settings.acts && (observer.is_some() || model.is_sequential());
        let options = sequential::Options { length, is_depth_first, goes_on, observer };
        return conclude(compiled, length, true, &mut Sequential::new(crew, options));
    }
    let (looks_ahead, keeps_graph) = (model.check_deadlock, model.liveness.is_checked());
    let options = search::Options {
        length,
        looks_ahead,
        keeps_graph,
        keeps_levels: model.is_surveyed,
        storage,
    };
    conclude(
        compiled,
        length,
        storage.peers.is_none(),
        &mut Search::new(crew, options, context.control),
    )
}

fn conclude<'a>(
    compiled: &'a Compiled,
    length: Option<usize>,
    is_alone: bool,
    search: &mut dyn Exploration<'a, Worker<'a>>,
) -> Result<Finding, String> {
    let Compiled { model, context, heap, .. } = compiled;
    let (liveness, control) = (&model.liveness, context.control);
    let checker = Checker { liveness, heap, control, length };
    // Within a bound, safety goes first, as it does in the symbolic engine.
    let mut due = if length.is_some() { u64::MAX } else { FIRST_LIVENESS_CHECK };
    let may_gain = !compiled.options.applies_symmetry && !compiled.options.applies_sorts;
    let mut started =
        (may_gain && can_have_sorts(model) && context.settings.acts).then(Instant::now);
    let (ending, lassos) = loop {
        let ending = search.step().err();
        if ending.is_none() && started.take_if(|started| started.elapsed() > LONG_SEARCH).is_some()
        {
            advice::suggest_symmetry(model, context);
        }
        let is_whole =
            matches!(ending, Some(Ending::Exhausted | Ending::Bounded(_) | Ending::Ended));
        let mut lassos = Ok(Lassos::None);
        if liveness.is_checked()
            && (is_whole || ending.is_none() && search.counts().distinct >= due)
        {
            let _phase = tracing::info_span!("liveness").entered();
            due = 4 * search.counts().distinct;
            let (graph, crew) = search.graph();
            lassos = checker.check(graph, crew);
        }
        if ending.is_some() || !matches!(lassos, Ok(Lassos::None)) {
            break (ending, lassos);
        }
    };
    let interpreted: u64 = search.crew().explorers.iter().map(|worker| worker.interpreted).sum();
    tracing::info!(interpreted, heap_bytes = heap.bytes());
    let tally = search.tally();
    let (coverage, mut growth) = (coverage(model, &tally), Growth::default());
    if model.is_surveyed {
        // Neither a checkpoint nor another rank tells of the values that it has met.
        let has_met_all = is_alone && control.progress().inherited == 0;
        growth.levels = search.levels();
        growth.variables = survey::variables(&search.crew().explorers);
        growth.variables.retain(|_| has_met_all);
    }
    search.crew().first().judge.evaluator.quiet = true;

    let (mut warnings, counts, cuts) = (Vec::new(), search.counts(), cuts(model, &tally));
    let holds = |bound: Option<Bound>, warnings: &mut Vec<_>| {
        let bounds = bound.into_iter().chain(cuts);
        let reductions = reductions(compiled, warnings);
        Verdict::Holds(Extent {
            generality: None,
            reductions,
            ..Extent::new(model.claim(counts.generated > 0), bounds)
        })
    };
    let verdict = match (ending, lassos) {
        (_, Err(error)) => error.into(),
        (_, Ok(Lassos::Found(found))) => {
            let kept: Vec<_> =
                found.positions.iter().map(|at| search.state(at.state).to_vec()).collect();
            let worker = search.crew().first();
            let mut lasso = lasso::behaviour(worker, &found, &kept)?;
            // Where the queue runs dry is by chance. How far the search has got is what tells.
            let loop_states = &found.positions[found.back_to..];
            if model.has_ordered_liveness() && loop_states.iter().all(|at| search.is_last(at.state))
            {
                let states = deepest(search, heap);
                lasso = Lasso { back_to: states.len() - 1, states, closing: None };
            }
            let judge = &mut search.crew().first().judge;
            judge.liveness_verdict(&liveness.goals[found.goal], lasso, &Witnesses::default())?
        }
        (_, Ok(Lassos::LongerThan(length, goal))) => {
            let message = format!(
                "a behaviour that takes more than {} to close its loop violates this property",
                steps(length)
            );
            let warning = Diagnostic::warning(liveness.goals[goal].span, message)
                .with_help("to see it, raise `--length` or leave it out");
            let notice = Diagnostic { severity: Severity::Notice, ..warning };
            warnings.extend((!compiled.is_reduced()).then_some(notice));
            holds(Some(Bound::Length(length)), &mut warnings)
        }
        (Some(Ending::Failed(fault, parent)), _) => {
            let behaviour = search.behaviour_to(parent);
            let judge = &mut search.crew().first().judge;
            match behaviour {
                Ok(states) => {
                    let states = heap.export_states(states.iter().chain(&fault.successor));
                    replayed(model, judge, fault.failure, states)?
                }
                Err(Lost::Changed(count)) => judge
                    .verdict_without_trace(fault.failure, count + fault.successor.iter().count()),
                Err(Lost::Broken(error)) => {
                    Verdict::gave_up(format!("there is a violation, but {error}"), control)
                }
            }
        }

        (Some(Ending::Bounded(length)), _) => holds(Some(Bound::Length(length)), &mut warnings),
        (Some(Ending::Ended), _) => holds(Some(Bound::Exit), &mut warnings),
        (Some(Ending::Exhausted), _) => holds(None, &mut warnings),
        (Some(Ending::Stopped), _) => Verdict::stopped(),
        (Some(Ending::Broken(error)), _) => {
            // A stop would hide it.
            warnings.extend(control.reason().map(|_| Diagnostic::warning(None, error.to_string())));
            Verdict::gave_up(error.to_string(), control)
        }
        (Some(Ending::Overflowed) | None, _) => {
            Verdict::gave_up("there are more states than can be numbered", control)
        }
    };
    if let Verdict::Holds(extent) = &verdict
        && search.counts().generated > 0
    {
        let extent = if extent.is_complete() { "" } else { " within the bound" };
        let graph = search.graph().0;
        let ever = checker.ever_true(graph);
        warnings.extend(model.actions.never_taken(&coverage, extent));
        warnings.extend(liveness.vacuous(|atom| ever[atom], extent));
        warnings.extend(liveness.unfair(extent).filter(|_| checker.is_nothing_fair(graph)));
    }
    let sorts = compiled.sorts().to_vec();
    let figures =
        Figures { counts: Some(search.counts()), coverage, growth, sorts, ..Figures::default() };
    let may_show_it = verdict.holds() && !model.postconditions.is_empty();
    let deepest = if may_show_it { deepest(search, heap) } else { Vec::new() };
    Ok(Finding { warnings, figures, deepest, ..verdict.into() })
}

fn deepest<'a>(search: &mut dyn Exploration<'a, Worker<'a>>, heap: &Heap) -> Vec<State> {
    heap.export_states(&search.behaviour_to(search.deepest()).unwrap_or_default())
}

fn reductions(compiled: &Compiled, warnings: &mut Vec<Diagnostic>) -> Vec<Reduction> {
    let Compiled { model, context, options, .. } = compiled;
    let mut reductions = Vec::new();
    if let Some(view) = model.view.filter(|_| options.applies_view) {
        reductions.push(Reduction::View(model.name_of(view)));
        let message = "liveness is checked on the graph of views, which may hide a violation";
        let warning = Diagnostic::warning(model.program.span(view), message).with_help(TO_BE_SURE);
        warnings.extend(model.liveness.is_checked().then_some(warning));
    }
    if let Some(symmetry) = model.symmetry.filter(|_| options.applies_symmetry) {
        let (name, obstacle) = (model.name_of(symmetry), model::asymmetry(model, context));
        let obstacle = obstacle.map(|expr| model.program.span(expr));
        let message = format!(
            "this may tell apart the values that `{name}` permutes, so that symmetry is taken on trust"
        );
        warnings
            .extend(obstacle.map(|span| Diagnostic::warning(span, message).with_help(TO_BE_SURE)));
        reductions.push(Reduction::Symmetry(name, obstacle));
    }
    reductions.extend(
        (!compiled.sorts().is_empty()).then(|| Reduction::Sorts(compiled.sorts().to_vec())),
    );
    reductions
}

const TO_BE_SURE: &str = "to be sure, pass --sound-reductions";

/// The constraints that have kept a worker from going on.
pub(super) fn cuts(model: &Model, tally: &Tally) -> Vec<Bound> {
    model
        .constraint_bounds()
        .zip(&tally.has_cut)
        .filter(|pair| *pair.1)
        .map(|pair| pair.0)
        .collect()
}

pub(super) fn coverage(model: &Model, tally: &Tally) -> Vec<Coverage> {
    model.coverage(tally.taken.iter().map(|&counts| (Some(counts.0 > 0), Some(counts))))
}

/// The verdict for a failure, once the reference evaluator has followed the states to it.
pub(super) fn replayed(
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
