//! Random behaviours. Each is drawn from the seed and its own number, and the failure of the lowest
//! number counts, so the answer is the same with any number of workers.

use super::check::{coverage, cuts};
use super::compiled::{self, Compiled};
use super::crew::Crew;
use super::explorer::Worker;
use super::graph::{Edge, Graph};
use super::heap::Word;
use super::liveness::Checker;
use super::system::{Arrival, Batch, Explorer, Fault, Labels, row};
use super::walk::{Counterexample, Walk};
use super::{Event, Observer};
use crate::control::Counts;
use crate::eval::{Context, Witnesses};
use crate::model::{Failure, Lasso, Model};
use crate::value::mix;
use crate::verdict::{Bound, Extent, Figures, Finding, Growth, Verdict};
use foldhash::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    pub runs: u64,
    pub length: usize,
    pub seed: u64,
}

/// Runs are handed out this many at a time.
const SHARE: u64 = 16;

struct Simulator<'a> {
    compiled: &'a Compiled<'a>,
    simulation: Simulation,
    initial: Batch,
    initial_labels: Vec<Labels>,

    observer: Option<Observer<'a>>,
    /// These three are as the model says.
    is_watched: bool,
    reads_the_past: bool,
    defers: bool,
}

/// A behaviour so far.
#[derive(Default)]
struct Run {
    words: Vec<Word>,
    /// For each state, how it was reached and what holds of it.
    steps: Vec<(Arrival, Labels)>,
    successors: Batch,
    generated: u64,
}

pub fn simulate(
    model: &Model,
    context: &Context,
    simulation: Simulation,
    workers: usize,
    observer: Option<Observer>,
) -> Finding {
    let compiled = match Compiled::new(
        model,
        context,
        compiled::Options { surveys: true, ..compiled::Options::PLAIN },
    ) {
        Ok(compiled) => compiled,
        Err(error) => return Verdict::from(error).into(),
    };
    context.control.progress().counts = Some(Counts::default());
    let hire = || compiled.worker();
    let mut crew = Crew::new(workers, &hire);
    let mut simulator = Simulator {
        compiled: &compiled,
        simulation,
        initial: Batch::default(),
        initial_labels: Vec::new(),
        observer,
        is_watched: model.is_sequential(),
        reads_the_past: model.reads_the_past(),
        defers: model.defers(),
    };
    crew.first().judge.evaluator.salt = Some(simulation.seed);
    if let Err(fault) = crew.first().expand(None, 0, Some(&mut simulator.initial)) {
        return simulator.failed(crew.first(), &Run::default(), fault).into();
    }
    // As in TLC, every initial state is judged, and only once.
    for index in 0..simulator.initial.arrivals.len() {
        let state = row(&simulator.initial.words, model.program.variables.len(), index);
        match crew.first().check(state, 1) {
            Ok(labels) => simulator.initial_labels.push(labels),
            Err(failure) => {
                let fault = Fault { failure, successor: Some(state.to_vec()) };
                return simulator.failed(crew.first(), &Run::default(), fault).into();
            }
        }
    }
    let holds = |runs, crew: &mut Crew<Worker>| {
        let bounds = [Bound::Simulation { runs, length: simulation.length }]
            .into_iter()
            .chain(cuts(model, &crew.tally()));
        Verdict::Holds(Extent::new(model.claim(runs > 0), bounds))
    };
    let Batch { arrivals, generated, .. } = &simulator.initial;
    context.control.progress().initial =
        Counts { distinct: arrivals.len() as u64, generated: *generated, depth: 1 };
    if simulator.initial.arrivals.is_empty() {
        return holds(0, &mut crew).into();
    }

    let (limit, finding) = (AtomicU64::new(simulation.runs), Mutex::new(None));
    let shares = (0..).step_by(SHARE as usize).take_while(|&first| first < limit.load(Relaxed));
    crew.share(!simulator.is_watched, shares, |worker, first| {
        let mut walk = Run::default();
        for run in (first..first + SHARE).take_while(|&run| run < limit.load(Relaxed)) {
            let result = simulator.run(worker, run, &mut walk);
            let mut progress = context.control.progress();
            let counts = progress.counts.get_or_insert_default();
            counts.generated = counts.generated.saturating_add(walk.generated);
            counts.depth = counts.depth.max(walk.steps.len());
            progress.runs += u64::from(result.is_ok());
            if progress.is_ending {
                limit.fetch_min(run + 1, Relaxed);
            }
            // The lock on the progress keeps the limit and the finding in step.
            if let Err(verdict) = result
                && limit.fetch_min(run, Relaxed) > run
            {
                *finding.lock().expect("storing does not panic") = Some(verdict);
            }
        }
    });
    let coverage = coverage(model, &crew.tally());
    let (verdict, warnings) = match finding.into_inner().expect("storing does not panic") {
        Some(verdict) => (*verdict, Vec::new()),
        None => (
            holds(limit.load(Relaxed), &mut crew),
            model.actions.never_taken(&coverage, " in these behaviours"),
        ),
    };
    let growth =
        Growth { variables: super::survey::variables(&crew.explorers), levels: Vec::new() };
    Finding {
        warnings,
        figures: Figures { coverage, growth, ..Figures::default() },
        ..verdict.into()
    }
}

impl Simulator<'_> {
    fn run(&self, worker: &mut Worker, run: u64, walk: &mut Run) -> Result<(), Box<Verdict>> {
        let (seed, width) = (mix(self.simulation.seed, run), worker.width());
        let mut random = fastrand::Rng::with_seed(seed);
        worker.judge.evaluator.salt = Some(seed);
        walk.words.clear();
        walk.steps.clear();
        walk.generated = 0;
        worker.judge.evaluator.history.clear();
        let Compiled { context, heap, .. } = self.compiled;
        if self.is_watched {
            context.control.progress().begun = run + 1;
        }
        for depth in 1.. {
            let options = if depth == 1 { &self.initial } else { &walk.successors };
            let Some(chosen) = random.choice(0..options.arrivals.len()) else { break };
            let (state, arrival) = (row(&options.words, width, chosen), options.arrivals[chosen]);
            let labels = match depth {
                1 => Ok(self.initial_labels[chosen]),
                _ => {
                    worker.tally.count_state(arrival.action);
                    worker.check(state, depth)
                }
            };
            let labels = labels.and_then(|labels| {
                if self.defers && depth > 1 {
                    let from = heap.export_state(row(&walk.words, width, depth - 2));
                    worker.judge.evaluator.level = depth - 1;
                    worker.judge.take_step(&from, &heap.export_state(state))?;
                }
                Ok(labels)
            });
            let labels = labels.map_err(|failure| {
                self.failed(worker, walk, Fault { failure, successor: Some(state.to_vec()) })
            })?;
            worker
                .judge
                .evaluator
                .history
                .extend(self.reads_the_past.then(|| heap.export_state(state)));
            walk.words.extend_from_slice(state);
            walk.steps.push((arrival, labels));
            walk.successors.clear();
            let out = (depth <= self.simulation.length).then_some(&mut walk.successors);
            let result = worker.expand(Some(row(&walk.words, width, depth - 1)), depth, out);
            walk.generated = walk.generated.saturating_add(walk.successors.generated);
            result.map_err(|fault| self.failed(worker, walk, fault))?;
        }
        if self.compiled.model.liveness.is_checked() {
            self.check_loops(worker, walk)?;
        }
        if let Some(observe) = self.observer {
            let states = (0..walk.steps.len())
                .map(|index| heap.export_state(row(&walk.words, width, index)));
            observe(Event::Behaviour(run, &worker.judge.trace(states.collect())));
        }
        Ok(())
    }

    fn failed(&self, worker: &mut Worker, walk: &Run, fault: Fault<Failure>) -> Verdict {
        let states = (0..walk.steps.len()).map(|index| row(&walk.words, worker.width(), index));
        let states = states.map(<[Word]>::to_vec).chain(fault.successor).collect();
        let mut found = Counterexample { states, failure: fault.failure };
        if self.compiled.model.is_memoryless() {
            let taken = worker.tally.taken.clone();
            found = Walk::new(worker, &self.initial).shrink(found);
            worker.tally.taken = taken;
        }
        found.verdict(worker)
    }

    /// Checks liveness on the graph of the steps that were taken.
    fn check_loops(&self, worker: &mut Worker, walk: &Run) -> Result<(), Box<Verdict>> {
        let Compiled { model, context, heap, .. } = self.compiled;
        let mut graph = Graph { initial: 1, ..Graph::default() };
        let (mut numbers, mut firsts) = (HashMap::default(), Vec::new());
        let (mut edges, mut previous) = (Vec::<Vec<Edge>>::new(), None);
        for (index, &(arrival, labels)) in walk.steps.iter().enumerate() {
            let target = *numbers.entry(arrival.fingerprint).or_insert_with(|| {
                graph.labels.push(labels);
                edges.push(Vec::new());
                firsts.push(index);
                firsts.len() as u32 - 1
            });
            if let Some(source) = previous.replace(target as usize) {
                edges[source].push(Edge { target, label: arrival.label });
            }
        }
        for edges in edges {
            graph.edges.extend(edges);
            graph.ends.push(graph.edges.len());
        }
        let checker =
            Checker { liveness: &model.liveness, heap, control: context.control, length: None };
        let Some(found) = checker.check_alone(&graph).map_err(Verdict::from)? else {
            return Ok(());
        };
        let state = |number: u32| row(&walk.words, worker.width(), firsts[number as usize]);
        let states = found.positions.iter().map(|at| heap.export_state(state(at.state))).collect();
        let (goal, lasso) = (
            &model.liveness.goals[found.goal],
            Lasso { states, back_to: found.back_to, closing: None },
        );
        let verdict = worker.judge.liveness_verdict(goal, lasso, &Witnesses::default());
        Err(verdict.unwrap_or_else(|why| Verdict::unreplayable(&why)).into())
    }
}
