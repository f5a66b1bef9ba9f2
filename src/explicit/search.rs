//! Breadth-first search in parallel, with the result of the sequential search.
//!
//! A level is cut into chunks, which are taken in rounds of three phases: expand the chunks, enter
//! their successors in the parts of [`Seen`], and check the new ones. Each part takes successors
//! in the order of the chunks, so the same state is found first by the same step whatever the
//! number of workers. Only two levels are held as states; a trace is found again from its origins.

use super::chunk::{Aim, Chunk, Level, Origin};
use super::crew::Crew;
use super::graph::{Edge, Graph};
use super::heap::Word;
use super::rows::Rows;
use super::seen::{self, PARTS, Seen, part_of};
use super::system::{Batch, Explorer, Fault, row};
use crate::control::{Control, Counts};
use foldhash::HashMap;
use std::time::{Duration, Instant};

const MAX_CHUNK: u32 = 128;
const ROUND: usize = 128;
/// A round that takes less is not worth waking the other workers for.
const WORTH_SHARING: Duration = Duration::from_micros(400);
/// The parent of an initial state; and the number of states at which the search gives up.
const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Options {
    pub length: Option<usize>,
    /// Whether the states at the bound need their successors, to find deadlocks.
    pub looks_ahead: bool,
    pub keeps_graph: bool,
}

pub enum Ending<F> {
    Exhausted,
    Bounded(usize),
    /// The system asked for it.
    Ended,
    /// There are more states than can be numbered.
    Overflowed,
    /// With the state in which, or in whose successor, it is.
    Failed(Fault<F>, Option<u32>),
}

/// What a check needs of a search, whatever its order.
pub trait Exploration<'a, E: Explorer> {
    /// Goes on for a while, until there is an ending.
    fn step(&mut self) -> Result<(), Ending<E::Failure>>;
    fn counts(&self) -> Counts;
    fn crew(&mut self) -> &mut Crew<'a, E>;
    /// The graph so far, if it is kept, and the workers to look through it.
    fn graph(&mut self) -> (&Graph, &mut Crew<'a, E>);
    /// That of a node of the graph.
    fn state(&self, node: u32) -> &[Word];
    /// Whether the queue is known to have run dry at this node of the graph.
    fn is_last(&self, node: u32) -> bool;
    /// A state of the greatest depth.
    fn deepest(&self) -> Option<u32>;
    /// The behaviour by which a state was first reached; or, if it is not found again, its number of states.
    fn behaviour_to(&mut self, end: Option<u32>) -> Result<Vec<Vec<Word>>, usize>;
}

pub struct Search<'a, E: Explorer> {
    pub crew: Crew<'a, E>,
    control: &'a Control,
    options: Options,
    pub counts: Counts,
    seen: Seen,
    origins: Rows<Origin>,
    /// The level that is being filled.
    next: Level,
    chunks: Vec<Chunk<E::Failure>>,
    /// What a state took one worker in the last round. It decides only how the work is shared.
    pace: Duration,
    /// By share of the parts, and by chunk: which of its successors that share found new. Each
    /// share has its own, so that no two workers write to one cache line.
    marks: Vec<Vec<Vec<bool>>>,
    /// The earlier levels, unless their states can be found again.
    kept: Option<Vec<Level>>,
    pub graph: Graph,
    /// If the graph is kept: by part, the number of the state with each fingerprint.
    numbers: Vec<HashMap<u64, u32>>,
}

impl<'a, E: Explorer> Search<'a, E> {
    pub fn new(crew: Crew<'a, E>, options: Options, control: &'a Control) -> Self {
        Search {
            crew,
            control,
            options,
            counts: Counts::default(),
            seen: Seen::new(),
            origins: Rows::default(),
            next: Level::default(),
            chunks: Vec::new(),
            pace: Duration::ZERO,
            kept: options.keeps_graph.then(Vec::new),
            graph: Graph::default(),
            numbers: vec![HashMap::default(); PARTS],
            marks: Vec::new(),
        }
    }

    fn expand(&mut self, level: &Level) -> Result<(), Ending<E::Failure>> {
        let (depth, end) = (level.depth, level.states.end);
        if level.states.is_empty() {
            return Err(Ending::Exhausted);
        }
        let is_last = self.options.length == Some(depth - 1);
        let size = (level.states.len() as u32 / 64).clamp(1, MAX_CHUNK);
        // A failure in a successor is one step longer than one in this level, so it waits.
        let mut deeper = None;
        let starts = level.states.clone().step_by(size as usize * ROUND);
        for start in starts.filter(|_| !is_last || self.options.looks_ahead).collect::<Vec<_>>() {
            let stop = end.min(start.saturating_add(size * ROUND as u32));
            let aim = match self.options.keeps_graph {
                _ if is_last || deeper.is_some() => Aim::Parents,
                true => Aim::Graph,
                false => Aim::Successors,
            };
            match self.round(level, start..stop, size, aim) {
                Err(ending @ Ending::Failed(Fault { successor: Some(_), .. }, _)) => {
                    deeper = Some(ending)
                }
                result => result?,
            }
            self.report(u64::from(end - stop));
        }
        self.control.clear(depth - 1);
        match deeper {
            Some(ending) => {
                self.counts.depth = depth + 1;
                Err(ending)
            }
            None if is_last => Err(Ending::Bounded(depth - 1)),
            None => Ok(()),
        }
    }

    fn report(&self, waiting: u64) {
        let mut progress = self.control.progress();
        (progress.counts, progress.queue) =
            (Some(self.counts), waiting + self.next.states.len() as u64);
    }

    fn initial_in_parts(&mut self) -> Option<Vec<Batch>> {
        const SLICES: usize = 32;
        let started = Instant::now();
        let mut parts = vec![Some(self.crew.first().initial_part(0, SLICES)?)];
        let in_parallel = started.elapsed() * SLICES as u32 > 10 * WORTH_SHARING;
        parts.resize_with(SLICES, || None);
        self.crew.share(
            in_parallel,
            parts.iter_mut().enumerate().skip(1),
            |explorer, (index, part)| *part = explorer.initial_part(index, SLICES),
        );
        parts.into_iter().collect()
    }

    fn start(&mut self) -> Result<(), Ending<E::Failure>> {
        const SHARE: usize = 4 * MAX_CHUNK as usize;
        self.report(0);
        let (mut result, width) = (Ok(()), self.crew.first().width());
        let parts = self.initial_in_parts().unwrap_or_else(|| {
            let mut all = Batch::default();
            result = self.crew.first().expand(None, 0, Some(&mut all));
            vec![all]
        });
        self.counts.generated =
            parts.iter().map(|part| part.generated).fold(0, u64::saturating_add);
        self.counts.depth = usize::from(self.counts.generated > 0);
        let (mut shares, mut ordinal) = (Vec::new(), 0);
        for part in &parts {
            for (arrivals, first) in part.arrivals.chunks(SHARE).zip((0..).step_by(SHARE)) {
                let words = &part.words[first * width..][..arrivals.len() * width];
                shares.push((words, arrivals, ordinal as u32));
                ordinal += arrivals.len();
            }
        }
        let in_parallel = ordinal > SHARE;
        for round in shares.chunks(ROUND) {
            self.chunks.resize_with(round.len(), Chunk::default);
            let jobs = self.chunks.iter_mut().zip(round);
            self.crew.share(in_parallel, jobs, |_, (chunk, &(words, arrivals, first))| {
                let origin = |ordinal| Origin { parent: NO_PARENT, ordinal };
                words.clone_into(&mut chunk.batch.words);
                arrivals.clone_into(&mut chunk.batch.arrivals);
                chunk.origins = (first..).take(arrivals.len()).map(origin).collect();
            });
            self.admit(round.len(), in_parallel)?;
            self.report(0);
        }
        self.graph.initial = self.next.states.end;
        self.control.progress().initial = self.counts;
        result.map_err(|fault| Ending::Failed(fault, None))
    }

    fn round(
        &mut self,
        level: &Level,
        parents: std::ops::Range<u32>,
        size: u32,
        aim: Aim,
    ) -> Result<(), Ending<E::Failure>> {
        let (started, count) = (Instant::now(), parents.len() as u32);
        let used = count.div_ceil(size) as usize;
        let in_parallel = used > 1 && self.pace * count > WORTH_SHARING;
        self.chunks.resize_with(used.max(self.chunks.len()), Chunk::default);
        let jobs = self.chunks.iter_mut().zip(parents.clone().step_by(size as usize));
        self.crew.share(in_parallel, jobs, |explorer, (chunk, first)| {
            let share = first..parents.end.min(first.saturating_add(size));
            chunk.expand(explorer, (level, share), aim, &self.seen)
        });
        for chunk in &mut self.chunks[..used] {
            self.counts.generated = self.counts.generated.saturating_add(chunk.batch.generated);
            if let Some((fault, parent)) = chunk.fault.take_if(|fault| fault.0.successor.is_none())
            {
                return Err(Ending::Failed(fault, Some(parent)));
            }
        }
        if aim != Aim::Parents {
            self.admit(used, in_parallel)?;
        }
        if aim == Aim::Graph {
            self.link(used, in_parallel);
        }
        let workers = if in_parallel { self.crew.size() as u32 } else { 1 };
        self.pace = started.elapsed() * workers / count;
        Ok(())
    }

    /// The second and the third phase, for the first chunks.
    fn admit(&mut self, used: usize, in_parallel: bool) -> Result<(), Ending<E::Failure>> {
        let chunks = &mut self.chunks[..used];
        let shares = if in_parallel { self.crew.size() } else { 1 };
        let share = PARTS.div_ceil(shares);
        self.marks.resize_with(shares.max(self.marks.len()), Vec::new);
        let candidates: Vec<_> = chunks.iter().map(|chunk| &chunk.batch.arrivals).collect();
        let jobs = self.seen.parts.chunks_mut(share).zip((0..).step_by(share)).zip(&mut self.marks);
        self.crew.share(in_parallel, jobs, |_, ((parts, first), marks)| {
            let mut own = Vec::new();
            marks.resize_with(used.max(marks.len()), Vec::new);
            for (arrivals, is_new) in candidates.iter().zip(marks) {
                seen::enter((parts, first), arrivals, &mut own, is_new);
            }
        });
        let (depth, marks) = (self.next.depth, &self.marks);
        let sharers: [u8; PARTS] = std::array::from_fn(|part| (part / share) as u8);
        self.crew.share(in_parallel, chunks.iter_mut().enumerate(), |explorer, (index, chunk)| {
            let is_new =
                |at: usize, fingerprint| marks[sharers[part_of(fingerprint)] as usize][index][at];
            chunk.check(explorer, depth, is_new)
        });

        let first = self.next.states.end;
        let mut first_fault = None;
        for chunk in &mut *chunks {
            let end = u32::try_from(self.next.states.end as usize + chunk.origins.len()).ok();
            self.next.states.end = end.filter(|&end| end < NO_PARENT).ok_or(Ending::Overflowed)?;
            let (words, origins) = std::mem::take(&mut chunk.found);
            self.next.words.push(self.next.states.end, words);
            self.origins.push(self.next.states.end, origins);
            if self.options.keeps_graph {
                self.graph.labels.extend_from_slice(&chunk.labels);
            }
            first_fault = first_fault.or(chunk.fault.take());
        }
        if self.options.keeps_graph {
            let jobs = self.numbers.chunks_mut(share).zip((0..).step_by(share));
            self.crew.share(in_parallel, jobs, |_, (numbers, first_part): (_, usize)| {
                let arrivals = chunks.iter().flat_map(|chunk| &chunk.batch.arrivals);
                for (fingerprint, number) in arrivals.map(|one| one.fingerprint).zip(first..) {
                    if let Some(numbers) =
                        numbers.get_mut(part_of(fingerprint).wrapping_sub(first_part))
                    {
                        numbers.insert(fingerprint, number);
                    }
                }
            });
        }
        self.counts.distinct = self.next.states.end.into();
        if !self.next.states.is_empty() {
            self.counts.depth = depth;
        }
        first_fault.map_or(Ok(()), |(fault, parent)| {
            Err(Ending::Failed(fault, Some(parent).filter(|&parent| parent != NO_PARENT)))
        })
    }

    /// Adds the steps of the first chunks to the graph.
    fn link(&mut self, used: usize, in_parallel: bool) {
        let Graph { ends, edges, .. } = &mut self.graph;
        let (start, chunks) = (edges.len(), &self.chunks[..used]);
        ends.extend(chunks.iter().flat_map(|chunk| &chunk.degrees).scan(start, |end, &degree| {
            *end += degree as usize;
            Some(*end)
        }));
        edges.resize(ends[ends.len() - 1], Edge { target: 0, label: Word::UNSET });
        let mut free = &mut edges[start..];
        let jobs =
            chunks.iter().map(|chunk| (&chunk.steps, free.split_off_mut(..chunk.steps.len())));
        self.crew.share(in_parallel, jobs, |_, (steps, edges)| {
            for (edge, &(fingerprint, label)) in edges.into_iter().flatten().zip(steps) {
                *edge = Edge { target: self.numbers[part_of(fingerprint)][&fingerprint], label };
            }
        });
    }
}

impl<'a, E: Explorer> Exploration<'a, E> for Search<'a, E> {
    /// Goes on by one level.
    fn step(&mut self) -> Result<(), Ending<E::Failure>> {
        let (depth, end) = (self.next.depth, self.next.states.end);
        let next = Level { depth: depth + 1, states: end..end, words: Rows::default() };
        let level = std::mem::replace(&mut self.next, next);
        let result = if depth == 0 { self.start() } else { self.expand(&level) };
        if let Some(kept) = &mut self.kept {
            kept.push(level);
        }
        result
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn crew(&mut self) -> &mut Crew<'a, E> {
        &mut self.crew
    }

    fn graph(&mut self) -> (&Graph, &mut Crew<'a, E>) {
        (&self.graph, &mut self.crew)
    }

    fn is_last(&self, _: u32) -> bool {
        false
    }

    fn deepest(&self) -> Option<u32> {
        self.next.states.end.checked_sub(1)
    }

    fn state(&self, number: u32) -> &[Word] {
        let kept = self.kept.as_deref().expect("the states are kept with the graph");
        let level = kept.get(kept.partition_point(|level| level.states.end <= number));
        level.unwrap_or(&self.next).words.get(number, self.crew.explorers[0].width())
    }

    fn behaviour_to(&mut self, end: Option<u32>) -> Result<Vec<Vec<Word>>, usize> {
        let parent = |&state: &u32| {
            Some(self.origins.get(state, 1)[0].parent).filter(|&parent| parent != NO_PARENT)
        };
        let chain: Vec<u32> = std::iter::successors(end, parent).collect();
        let (mut states, mut batch) = (Vec::<Vec<Word>>::new(), Batch::default());
        for &number in chain.iter().rev() {
            if self.kept.is_some() {
                states.push(self.state(number).to_vec());
                continue;
            }
            let (explorer, ordinal) = (self.crew.first(), self.origins.get(number, 1)[0].ordinal);
            batch.clear();
            let parent = states.last().map(Vec::as_slice);
            if explorer.expand(parent, states.len(), Some(&mut batch)).is_err()
                || ordinal as usize >= batch.arrivals.len()
            {
                return Err(chain.len());
            }
            states.push(row(&batch.words, explorer.width(), ordinal as usize).to_vec());
        }
        Ok(states)
    }
}
