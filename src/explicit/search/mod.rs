//! Breadth-first search in parallel, with the result of the sequential search.
//!
//! A level is cut into chunks, which are taken in rounds of three phases: expand the chunks, enter
//! their successors in the parts of [`Seen`], and check the new ones. Each part takes successors
//! in the order of the chunks, so the same state is found first by the same step whatever the
//! number of workers, ranks or chunks in a round. States are numbered in that order. Only those
//! that wait are held; a trace is found again from its origins.

mod admit;
mod chunk;
mod origins;
mod queue;
mod ranks;
mod run;
mod seen;
mod table;
mod upkeep;

pub use upkeep::Storage;

use super::cluster::Link;
use super::crew::Crew;
use super::disk::Level;
use super::fingerprint::Fingerprint;
use super::graph::Graph;
use super::heap::Word;
use super::system::{Batch, Explorer, Fault, Tally, row};
use crate::control::{Control, Counts};
use admit::Faults;
use chunk::{Aim, Chunk, Site};
use foldhash::HashMap;
use origins::Origins;
use queue::{Block, Queue};
use seen::{PARTS, Seen};
use std::io;
use std::time::{Duration, Instant};
use upkeep::Upkeep;

const MAX_CHUNK: u64 = 128;
/// The most chunks of a round, for each rank.
const ROUND: u64 = 128;
/// A round that takes less is not worth waking the other workers for.
const WORTH_SHARING: Duration = Duration::from_micros(400);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub length: Option<usize>,
    /// Whether the states at the bound need their successors, to find deadlocks.
    pub looks_ahead: bool,
    /// The graph, and every state, then stay in memory.
    pub keeps_graph: bool,
    pub keeps_levels: bool,
    pub storage: Storage<'a>,
}

pub enum Ending<F> {
    Exhausted,
    Bounded(usize),
    /// The system asked for it.
    Ended,
    /// The control did, or that of another rank.
    Stopped,
    /// A graph cannot number so many states.
    Overflowed,
    /// A file or another rank has failed.
    Broken(io::Error),
    /// With the state in which, or in whose successor, it is.
    Failed(Fault<F>, Option<u64>),
}

impl<F> From<io::Error> for Ending<F> {
    fn from(error: io::Error) -> Self {
        Ending::Broken(error)
    }
}

/// What a check needs of a search, whatever its order.
pub trait Exploration<'a, E: Explorer> {
    /// Goes on for a while, until there is an ending.
    fn step(&mut self) -> Result<(), Ending<E::Failure>>;
    fn counts(&self) -> Counts;
    /// The depth of each level that this run has made, and its states so far.
    fn levels(&self) -> Vec<(usize, u64)>;
    fn tally(&mut self) -> Tally;
    fn crew(&mut self) -> &mut Crew<'a, E>;
    /// The graph so far, if it is kept, and the workers to look through it.
    fn graph(&mut self) -> (&Graph, &mut Crew<'a, E>);
    /// That of a node of the graph.
    fn state(&self, node: u32) -> &[Word];
    /// Whether the queue is known to have run dry at this node of the graph.
    fn is_last(&self, node: u32) -> bool;
    /// A state of the greatest depth.
    fn deepest(&self) -> Option<u64>;
    /// The behaviour by which a state was first reached. All ranks must ask for it.
    fn behaviour_to(&mut self, end: Option<u64>) -> Result<Vec<Vec<Word>>, Lost>;
}

/// Why a behaviour is not found again.
pub enum Lost {
    /// Its steps are not the same the second time. It has this many states.
    Changed(usize),
    Broken(io::Error),
}

pub struct Search<'a, E: Explorer> {
    pub crew: Crew<'a, E>,
    control: &'a Control,
    options: Options<'a>,
    pub counts: Counts,
    pub tally: Tally,
    /// The one that is being expanded.
    level: Level,
    /// The depth and the size of those before it, if they are wanted.
    earlier: Vec<(usize, u64)>,
    seen: Seen,
    origins: Origins,
    queue: Queue,
    chunks: Vec<Chunk<E::Failure>>,
    /// How many chunks the next round may have, on all ranks together.
    round_size: u64,
    /// What a state took one worker in the last round. It decides only how the work is shared.
    pace: Duration,
    /// By share of the parts, and by chunk: which of its successors that share found new. Each
    /// share has its own, so that no two workers write to one cache line.
    marks: Vec<Vec<Vec<bool>>>,
    upkeep: Upkeep<'a>,
    link: Link,
    pub graph: Graph,
    /// If the graph is kept: the states that are expanded, and by part, the number of each fingerprint.
    kept: Vec<Block>,
    numbers: Vec<HashMap<Fingerprint, u32>>,
}

impl<'a, E: Explorer> Search<'a, E> {
    pub fn new(crew: Crew<'a, E>, options: Options<'a>, control: &'a Control) -> Self {
        let storage = if options.keeps_graph { Storage::UNLIMITED } else { options.storage };
        let (upkeep, link) = (Upkeep::new(storage, control), Link::new(storage.peers, control));
        Search {
            crew,
            control,
            options,
            counts: Counts::default(),
            tally: Tally::default(),
            level: Level::default(),
            earlier: Vec::new(),
            seen: upkeep.new_seen(ranks::parts_of(link.rank(), link.ranks())),
            origins: Origins::default(),
            queue: Queue::default(),
            chunks: Vec::new(),
            round_size: ROUND * link.ranks() as u64,
            pace: Duration::ZERO,
            marks: Vec::new(),
            upkeep,
            link,
            graph: Graph::default(),
            kept: Vec::new(),
            numbers: vec![HashMap::default(); PARTS],
        }
    }

    fn expand_level(&mut self) -> Result<(), Ending<E::Failure>> {
        let Level { depth, states, .. } = self.level.clone();
        if states.is_empty() {
            return Err(Ending::Exhausted);
        }
        let is_last = self.options.length == Some(depth - 1);
        let size = ((states.end - states.start) / 64).clamp(1, MAX_CHUNK);
        // A failure in a successor is one step longer than one in this level, so it waits. The
        // successor is packed, as the heap may be collected meanwhile.
        let mut deeper = None;
        while self.level.next < states.end && (!is_last || self.options.looks_ahead) {
            let aim = match self.options.keeps_graph {
                _ if is_last || deeper.is_some() => Aim::Parents,
                true => Aim::Graph,
                false => Aim::Successors,
            };
            let end = states.end.min(self.level.next + size * self.round_size);
            let Faults { found: [own, in_successor], is_checkpoint_due } =
                match self.round(end, size, aim) {
                    Err(Ending::Stopped) if deeper.is_none() => {
                        return Err(self.save().map_or_else(Ending::Broken, |()| Ending::Stopped));
                    }
                    result => result?,
                };
            if let Some((fault, site)) = own {
                return Err(self.failure(fault, site)?);
            }
            if let Some((fault, site)) = in_successor {
                let explorer = self.crew.first();
                let packed =
                    |fault: Fault<_>| (fault.failure, fault.successor.map(|it| explorer.pack(&it)));
                deeper = Some((fault.map(packed), site));
            }
            self.tidy()?;
            if is_checkpoint_due && deeper.is_none() {
                self.save()?;
            }
            self.report();
        }
        self.control.clear(depth - 1);
        match deeper {
            Some((packed, site)) => {
                self.counts.depth = depth + 1;
                let unpacked = packed.map(|(failure, parcel)| {
                    let successor = parcel.map(|it| self.crew.first().unpack(&it)).transpose();
                    successor.map(|successor| Fault { failure, successor })
                });
                Err(self.failure(unpacked.transpose()?, site)?)
            }
            None if is_last => Err(Ending::Bounded(depth - 1)),
            None => Ok(()),
        }
    }

    /// `fault` is `None` in a cluster, whose ranks each find it again.
    fn failure(
        &mut self,
        fault: Option<Fault<E::Failure>>,
        site: Site,
    ) -> io::Result<Ending<E::Failure>> {
        Ok(Ending::Failed(fault.map_or_else(|| self.fault_at(site), Ok)?, site.parent))
    }

    fn report(&self) {
        let mut progress = self.control.progress();
        (progress.counts, progress.queue) =
            (Some(self.counts), self.counts.distinct - self.level.next);
        progress.disk = self.upkeep.disk();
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

    /// Every rank makes all the initial states, and admits its share.
    fn start(&mut self) -> Result<(), Ending<E::Failure>> {
        const SHARE: usize = 4 * MAX_CHUNK as usize;
        self.report();
        let mut result = Ok(());
        let parts = self.initial_in_parts().unwrap_or_else(|| {
            let mut all = Batch::default();
            result = self.crew.first().expand(None, 0, Some(&mut all));
            vec![all]
        });
        self.counts.generated =
            parts.iter().map(|part| part.generated).fold(0, u64::saturating_add);
        self.tally = self.crew.tally();
        self.counts.depth = usize::from(self.counts.generated > 0);
        let (mut shares, mut ordinal) = (Vec::new(), 0);
        for part in &parts {
            for first in (0..part.arrivals.len()).step_by(SHARE) {
                let places = first..part.arrivals.len().min(first + SHARE);
                shares.push((
                    part,
                    places.clone(),
                    u32::try_from(ordinal).or(Err(Ending::Overflowed))?,
                ));
                ordinal += places.len();
            }
        }
        if self.link.gather(ordinal)?.into_iter().any(|count| count != ordinal) {
            return Err(io::Error::other("the ranks do not have the same initial states").into());
        }
        let (in_parallel, ranks) = (ordinal > SHARE, self.link.ranks());
        for round in shares.chunks(ROUND as usize * ranks) {
            let own = round.iter().skip(self.link.rank()).step_by(ranks);
            self.chunks.resize_with(own.len(), Chunk::default);
            let jobs = self.chunks.iter_mut().zip(own);
            self.crew.share(in_parallel, jobs, |explorer, (chunk, (part, places, ordinal))| {
                chunk.begin(explorer, part, places.clone(), *ordinal)
            });
            if let [_, Some((fault, site))] = self.admit(self.chunks.len(), in_parallel, 0)?.found {
                return Err(self.failure(fault, site)?);
            }
            self.report();
        }
        self.graph.initial = self.counts.distinct as u32;
        self.control.progress().initial = self.counts;
        result.map_err(|fault| Ending::Failed(fault, None))
    }

    /// Expands the states below `end`. A round that is stopped leaves the search as it was.
    fn round(
        &mut self,
        end: u64,
        size: u64,
        aim: Aim,
    ) -> Result<Faults<E::Failure>, Ending<E::Failure>> {
        let (started, before) = (Instant::now(), self.heap_bytes());
        let blocks = self.queue.take(end, &mut self.crew)?;
        let blocks = self.balanced(blocks)?;
        let pieces: Vec<_> = queue::spans(&blocks)
            .flat_map(|span| {
                span.clone().step_by(size as usize).map(move |at| at..span.end.min(at + size))
            })
            .collect();
        let (used, count) = (pieces.len(), blocks.iter().map(Block::len).sum::<u64>() as u32);
        let in_parallel = used > 1 && self.pace * count > WORTH_SHARING;
        self.chunks.resize_with(used.max(self.chunks.len()), Chunk::default);
        self.crew.share(
            in_parallel,
            self.chunks.iter_mut().zip(pieces),
            |explorer, (chunk, piece)| {
                chunk.expand(explorer, (&blocks, piece), self.level.depth, aim, &self.seen)
            },
        );
        let batches = self.chunks[..used].iter().map(|chunk| chunk.batch.bytes()).sum::<usize>();
        let grown = (self.heap_bytes() + batches).saturating_sub(before);
        let wish = self.upkeep.round_size((end - self.level.next).div_ceil(size), grown);
        let faults = match self.admit(used, in_parallel, wish) {
            Err(Ending::Stopped) => {
                self.queue.put_back(blocks);
                return Err(Ending::Stopped);
            }
            result => result?,
        };
        self.level.next = end;
        if aim == Aim::Graph && faults.found.iter().all(Option::is_none) {
            self.add_edges(used, in_parallel);
        }
        if self.options.keeps_graph {
            self.kept.extend(blocks);
        }
        let workers = if in_parallel { self.crew.size() as u32 } else { 1 };
        self.pace = started.elapsed() * workers / count.max(1);
        Ok(faults)
    }

    fn advance(&mut self) -> Result<(), Ending<E::Failure>> {
        if self.resume()? {
            return Ok(());
        }
        match self.level.depth {
            0 => self.start()?,
            _ => self.expand_level()?,
        }
        let Level { depth, states, .. } = &self.level;
        let size = |states: &std::ops::Range<u64>| states.end - states.start;
        let level =
            Level { depth: depth + 1, states: states.end..self.counts.distinct, next: states.end };
        self.control.progress().levels = [size(states), size(&level.states)];
        self.earlier.extend(self.options.keeps_levels.then(|| (*depth, size(states))));
        self.level = level;
        Ok(())
    }
}

impl<'a, E: Explorer> Exploration<'a, E> for Search<'a, E> {
    /// Goes on by one level.
    fn step(&mut self) -> Result<(), Ending<E::Failure>> {
        let result = self.advance();
        if let Err(Ending::Exhausted | Ending::Bounded(_) | Ending::Failed(..)) = result {
            self.tally = self.link.gather(self.tally.clone())?.iter().sum();
        }
        result
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn levels(&self) -> Vec<(usize, u64)> {
        let Level { depth, states, .. } = &self.level;
        let last =
            [(*depth, states.end - states.start), (depth + 1, self.counts.distinct - states.end)];
        self.earlier.iter().copied().chain(last).filter(|level| level.1 > 0).collect()
    }

    fn tally(&mut self) -> Tally {
        self.tally.clone()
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

    fn deepest(&self) -> Option<u64> {
        self.counts.distinct.checked_sub(1)
    }

    fn state(&self, node: u32) -> &[Word] {
        let (number, width) = (u64::from(node), self.crew.explorers[0].width());
        match number < self.level.next {
            true => queue::rows(&self.kept, number..number + 1, width).next().expect("it is kept"),
            false => self.queue.row(number, width),
        }
    }

    fn behaviour_to(&mut self, end: Option<u64>) -> Result<Vec<Vec<Word>>, Lost> {
        let (mut chain, mut reader, mut last) = (Vec::new(), self.origins.reader(), end);
        while let Some(number) = last {
            let known =
                reader.get(number).and_then(|own| self.link.gather(own)).map_err(Lost::Broken)?;
            let origin = known.into_iter().flatten().next();
            let origin = origin.ok_or(Lost::Broken(io::ErrorKind::InvalidData.into()))?;
            chain.push((number, origin.ordinal as usize));
            last = origin.parent;
        }
        let (mut states, mut batch) = (Vec::<Vec<Word>>::new(), Batch::default());
        for &(number, ordinal) in chain.iter().rev() {
            if self.options.keeps_graph {
                states.push(self.state(number as u32).to_vec());
                continue;
            }
            batch.clear();
            let (explorer, parent) = (self.crew.first(), states.last().map(Vec::as_slice));
            if explorer.expand(parent, states.len(), Some(&mut batch)).is_err()
                || ordinal >= batch.arrivals.len()
            {
                return Err(Lost::Changed(chain.len()));
            }
            states.push(row(&batch.words, explorer.width(), ordinal).to_vec());
        }
        Ok(states)
    }
}
