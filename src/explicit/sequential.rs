//! A search by one worker, step for step as TLC's, for a spec that watches it or acts on the way, and
//! for going depth first.
//!
//! A successor is counted, tested against the constraints, entered among the states, judged, and only
//! then put on the queue; all that before the next one is generated. The predicates of temporal
//! properties are evaluated once a state's successors are on the queue. Every state is kept.

use super::crew::Crew;
use super::explorer::Worker;
use super::fingerprint::Fingerprint;
use super::graph::{Edge, Graph};
use super::heap::Word;
use super::search::{Ending, Exploration, Lost};
use super::system::{Fault, Labels, Tally, row};
use super::{Event, Observer};
use crate::control::Counts;
use crate::eval::{Error, Evaluator, State};
use crate::model::{Failure, Model};
use foldhash::HashMap;
use std::collections::VecDeque;

/// The states that are expanded between two looks at liveness.
const STINT: usize = 1 << 10;
/// The action of an initial state.
const NO_ACTION: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub length: Option<usize>,
    pub is_depth_first: bool,
    pub goes_on: bool,
    pub observer: Option<Observer<'a>>,
}

pub struct Sequential<'a> {
    crew: Crew<'a, Worker<'a>>,
    model: &'a Model,
    options: Options<'a>,
    counts: Counts,
    words: Vec<Word>,
    nodes: Vec<Node>,
    numbers: HashMap<Fingerprint, u32>,
    queue: VecDeque<u32>,
    /// Whether generating a successor can tell what has become of the one before it.
    streams: bool,
    /// Whether anything can tell one way to a successor from the next.
    repeats_ways: bool,
    /// The states in the evaluator's history, if it keeps one.
    path: Option<Vec<u32>>,
    /// The steps from the state that is being expanded, if liveness is checked.
    steps: Vec<(u32, Vec<Word>)>,
    /// The first violation, if the search goes on past it.
    excused: Option<Ending<Failure>>,
    has_met_bound: bool,
    last_expanded: Option<u32>,
    /// Of the expanded states alone, with the number of each.
    graph: (Graph, Vec<u32>),
}

struct Node {
    parent: Option<u32>,
    depth: u32,
    /// Once it is expanded, if liveness is checked.
    liveness: Option<Box<(Labels, Vec<Edge>)>>,
}

/// A state that is being expanded.
struct Parent {
    number: u32,
    depth: usize,
    words: Vec<Word>,
}

impl<'a> Sequential<'a> {
    pub fn new(mut crew: Crew<'a, Worker<'a>>, options: Options<'a>) -> Self {
        let model = crew.first().compiled.model;
        options.observer.iter().for_each(|observe| observe(Event::Start));
        Sequential {
            crew,
            model,
            options,
            counts: Counts::default(),
            words: Vec::new(),
            nodes: Vec::new(),
            numbers: HashMap::default(),
            queue: VecDeque::new(),
            streams: model.has_order(model.behaviour.map(|behaviour| behaviour.next)),
            repeats_ways: model.is_sequential(),
            path: model.reads_the_past().then(Vec::new),
            steps: Vec::new(),
            excused: None,
            has_met_bound: false,
            last_expanded: None,
            graph: Default::default(),
        }
    }

    fn words(&self, number: u32) -> &[Word] {
        row(&self.words, self.model.program.variables.len(), number as usize)
    }

    fn ancestors(&self, state: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(state, |&state| self.nodes[state as usize].parent)
    }

    /// Brings the registers up to date.
    fn publish(&mut self) {
        let mut progress = self.crew.first().compiled.context.control.progress();
        (progress.counts, progress.queue) = (Some(self.counts), self.queue.len() as u64);
    }

    /// Gives the evaluator the behaviour that leads to a state. Most of it is there from the last one.
    fn recall(&mut self, state: u32) {
        let Some(mut path) = self.path.take() else { return };
        let is_new =
            |state: &u32| path.get(self.nodes[*state as usize].depth as usize - 1) != Some(state);
        let new: Vec<_> = self.ancestors(Some(state)).take_while(is_new).collect();
        let heap = &self.crew.first().compiled.heap;
        let states: Vec<_> =
            new.iter().rev().map(|&state| heap.export_state(self.words(state))).collect();
        let kept = self.nodes[state as usize].depth as usize - new.len();
        self.crew.first().judge.evaluator.history.splice(kept.., states);
        path.splice(kept.., new.into_iter().rev());
        self.path = Some(path);
    }

    /// Has the reference evaluator generate states, and takes each as it comes. Returns whether there are any.
    fn stream(&mut self, parent: Option<&Parent>) -> Result<bool, Fault<Failure>> {
        let (model, worker) = (self.model, self.crew.first());
        let behaviour = model.behaviour.expect("only a model with behaviours is searched");
        let (heap, mut generator) =
            (&worker.compiled.heap, Evaluator::new(worker.compiled.context));
        generator.history = worker.judge.evaluator.history.clone();
        generator.level = parent.map_or(0, |parent| parent.depth);
        let (mut taken, mut is_any) = (Ok(()), false);
        let found = &mut |state: State, ways, action| {
            let words = self.crew.first().import_state(&state).map_err(|error| here(error.into()));
            (taken, is_any) =
                (words.and_then(|words| self.take(parent, &words, action, ways)), true);
            taken.is_err()
        };
        let generated = match parent {
            None => generator
                .initial_states(behaviour.init, &mut |state, ways| found(state, ways, NO_ACTION))
                .map_err(Failure::Error),
            Some(parent) => {
                let next = (behaviour.next, &model.actions.indices);
                generator
                    .successors(next, &heap.export_state(&parent.words), found)
                    .map_err(Failure::InNext)
            }
        };
        taken.and(generated.map_err(here)).map(|_| is_any)
    }

    fn take(
        &mut self,
        parent: Option<&Parent>,
        state: &[Word],
        action: u32,
        ways: u64,
    ) -> Result<(), Fault<Failure>> {
        let (times, count) = if self.repeats_ways { (ways, 1) } else { (1, ways) };
        for _ in 0..times {
            self.counts.generated = self.counts.generated.saturating_add(count);
            self.crew.first().tally.count_steps(action, count);
            self.publish();
            self.judge(parent, state, action)
                .map_err(|failure| Fault { failure, successor: Some(state.to_vec()) })?;
        }
        Ok(())
    }

    fn judge(
        &mut self,
        parent: Option<&Parent>,
        state: &[Word],
        action: u32,
    ) -> Result<(), Failure> {
        let (from, depth) = (parent.map(|it| &it.words[..]), parent.map_or(0, |it| it.depth));
        let worker = self.crew.first();
        if worker.compiled.context.control.is_stopped() {
            return Err(Error::stopped().into());
        }
        worker.hold(from, state, depth);
        let (number, is_new) = match worker.cutting_constraint(from, state)? {
            Some(index) => {
                worker.tally.has_cut[index] = true;
                (None, true)
            }
            None => {
                let (fingerprint, fresh) = (worker.viewed(state)?, self.nodes.len() as u32);
                let number = *self.numbers.entry(fingerprint).or_insert(fresh);
                (Some(number), number == fresh)
            }
        };
        let entered = number.filter(|_| is_new);
        if entered.is_some() {
            self.words.extend_from_slice(state);
            self.nodes.push(Node {
                parent: parent.map(|it| it.number),
                depth: depth as u32 + 1,
                liveness: None,
            });
            (self.counts.distinct, self.counts.depth) =
                (self.nodes.len() as u64, self.counts.depth.max(depth + 1));
            self.crew.first().tally.count_state(action);
            self.crew.first().survey_values(state);
        }
        if parent.is_none() {
            self.queue.extend(entered);
            self.crew.first().compiled.context.control.progress().initial = self.counts;
        }
        self.publish();
        self.tell(parent, state, (number, is_new), action);
        if is_new {
            let checked = self.crew.first().check_target(state, depth + 1);
            checked.or_else(|failure| self.excuse(failure, parent, Some(state)))?;
        }
        if let Some(from) = from {
            self.crew.first().judge.evaluator.level = depth + 1;
            let checked = self.crew.first().check_step(from, state);
            checked.or_else(|failure| self.excuse(failure, parent, Some(state)))?;
            self.queue.extend(entered);
            self.publish();
            self.steps.extend(
                number
                    .filter(|_| self.model.liveness.is_checked())
                    .map(|number| (number, state.to_vec())),
            );
        }
        Ok(())
    }

    fn excuse(
        &mut self,
        failure: Failure,
        parent: Option<&Parent>,
        successor: Option<&[Word]>,
    ) -> Result<(), Failure> {
        if !self.options.goes_on || failure.error().is_some() {
            return Err(failure);
        }
        let fault = Fault { failure, successor: successor.map(Vec::from) };
        self.excused.get_or_insert(Ending::Failed(fault, parent.map(|it| it.number.into())));
        Ok(())
    }

    fn tell(
        &mut self,
        parent: Option<&Parent>,
        state: &[Word],
        (number, is_new): (Option<u32>, bool),
        action: u32,
    ) {
        let Some(observe) = self.options.observer else { return };
        let worker = self.crew.first();
        let (heap, judge) = (&worker.compiled.heap, &mut worker.judge);
        let state = heap.export_state(state);
        if is_new {
            observe(Event::State { number, state: &state, is_initial: parent.is_none() });
        }
        if let Some(parent) = parent {
            let action = &mut || {
                judge.evaluator.level = parent.depth;
                judge.label(action, &heap.export_state(&parent.words), &state)
            };
            observe(Event::Step { from: parent.number, to: number, action });
        }
    }

    fn stint(&mut self) -> Result<(), Ending<Failure>> {
        if self.counts.generated == 0 {
            self.publish();
            self.stream(None).map_err(|fault| Ending::Failed(fault, None))?;
        }
        for _ in 0..STINT {
            if self.crew.first().compiled.context.control.progress().is_ending {
                return Err(Ending::Ended);
            }
            if self.nodes.len() > (u32::MAX / 2) as usize {
                return Err(Ending::Overflowed);
            }
            let next = if self.options.is_depth_first {
                self.queue.pop_back()
            } else {
                self.queue.pop_front()
            };
            let Some(state) = next else {
                return Err(self
                    .options
                    .length
                    .filter(|_| self.has_met_bound)
                    .map_or(Ending::Exhausted, Ending::Bounded));
            };
            self.expand(state).map_err(|fault| Ending::Failed(fault, Some(state.into())))?;
        }
        Ok(())
    }

    fn expand(&mut self, number: u32) -> Result<(), Fault<Failure>> {
        let depth = self.nodes[number as usize].depth as usize;
        let parent = Parent { number, depth, words: self.words(number).to_vec() };
        self.last_expanded = Some(number);
        self.publish();
        self.recall(number);
        let (is_at_bound, worker) = (self.options.length == Some(depth - 1), self.crew.first());
        if worker.compiled.context.control.is_stopped() {
            return Err(here(Error::stopped().into()));
        }
        if !self.options.is_depth_first && depth > 1 && self.excused.is_none() {
            worker.compiled.context.control.clear(depth - 2);
        }
        if !is_at_bound && !worker.compiled.guards.is_empty() {
            worker.hold(Some(&parent.words), &[], depth);
            worker.survey_guards(&parent.words, depth);
        }
        let has_successor = if is_at_bound {
            self.has_met_bound = true;
            !self.model.check_deadlock
                || !worker.successors(&parent.words, depth).map_err(here)?.origins.is_empty()
        } else if self.streams {
            self.stream(Some(&parent))?
        } else {
            let found = worker.successors(&parent.words, depth).map_err(here)?;
            for (index, &(action, ways)) in found.origins.iter().enumerate() {
                self.take(
                    Some(&parent),
                    row(&found.words, parent.words.len(), index),
                    action,
                    ways,
                )?;
            }
            !found.origins.is_empty()
        };
        if !has_successor && self.model.check_deadlock {
            self.excuse(Failure::Deadlock, Some(&parent), None).map_err(here)?;
        }
        if self.model.liveness.is_checked() {
            self.nodes[number as usize].liveness = Some(self.label(&parent).map_err(here)?.into());
        }
        Ok(())
    }

    fn label(
        &mut self,
        Parent { words, depth, .. }: &Parent,
    ) -> Result<(Labels, Vec<Edge>), Failure> {
        let worker = self.crew.first();
        let mut label = |of_step, to: &[Word]| {
            worker.hold(Some(words), to, *depth);
            worker.label(of_step, words, to, *depth)
        };
        let labels = Labels { state: label(false, words)?, stuttering: label(true, words)? };
        let edges =
            self.steps.drain(..).map(|(target, to)| Ok(Edge { target, label: label(true, &to)? }));
        Ok((labels, edges.collect::<Result<_, Failure>>()?))
    }
}

fn here(failure: Failure) -> Fault<Failure> {
    Fault { failure, successor: None }
}

impl<'a> Exploration<'a, Worker<'a>> for Sequential<'a> {
    fn step(&mut self) -> Result<(), Ending<Failure>> {
        loop {
            match self.stint() {
                Ok(()) if self.excused.is_some() => {}
                result => return result.map_err(|ending| self.excused.take().unwrap_or(ending)),
            }
        }
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn levels(&self) -> Vec<(usize, u64)> {
        let mut levels: Vec<_> = (1..=self.counts.depth).map(|depth| (depth, 0)).collect();
        self.nodes.iter().for_each(|node| levels[node.depth as usize - 1].1 += 1);
        levels
    }

    fn tally(&mut self) -> Tally {
        self.crew.tally()
    }

    fn crew(&mut self) -> &mut Crew<'a, Worker<'a>> {
        &mut self.crew
    }

    /// A state that waits on the queue has no labels yet, so it is left out.
    fn graph(&mut self) -> (&Graph, &mut Crew<'a, Worker<'a>>) {
        let expanded = || {
            (0..)
                .zip(&self.nodes)
                .filter_map(|(number, node)| Some((number, node.liveness.as_deref()?)))
        };
        let (mut graph, numbers) =
            (Graph::default(), expanded().map(|one| one.0).collect::<Vec<u32>>());
        graph.initial =
            numbers.partition_point(|&number| self.nodes[number as usize].parent.is_none()) as u32;
        for (_, (labels, edges)) in expanded() {
            let within = |edge: &Edge| {
                Some(Edge { target: numbers.binary_search(&edge.target).ok()? as u32, ..*edge })
            };
            graph.labels.push(*labels);
            graph.edges.extend(edges.iter().filter_map(within));
            graph.ends.push(graph.edges.len());
        }
        self.graph = (graph, numbers);
        (&self.graph.0, &mut self.crew)
    }

    fn state(&self, node: u32) -> &[Word] {
        self.words(self.graph.1[node as usize])
    }

    fn is_last(&self, node: u32) -> bool {
        self.queue.is_empty() && self.last_expanded == Some(self.graph.1[node as usize])
    }

    fn deepest(&self) -> Option<u64> {
        self.nodes
            .iter()
            .rposition(|node| node.depth as usize == self.counts.depth)
            .map(|at| at as u64)
    }

    fn behaviour_to(&mut self, end: Option<u64>) -> Result<Vec<Vec<Word>>, Lost> {
        let chain: Vec<_> = self.ancestors(end.map(|end| end as u32)).collect();
        Ok(chain.into_iter().rev().map(|state| self.words(state).to_vec()).collect())
    }
}
