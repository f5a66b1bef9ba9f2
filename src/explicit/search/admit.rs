//! The second and the third phase of a round, and its end: the ranks agree on what it has found, and
//! the new states get their numbers.

use super::chunk::{Chunk, Site};
use super::queue::Block;
use super::seen::{PARTS, Seen, Share, part_of};
use super::{Ending, ROUND, Search};
use crate::control::Stop;
use crate::explicit::crew::Crew;
use crate::explicit::fingerprint::Fingerprint;
use crate::explicit::graph::{Edge, Graph};
use crate::explicit::heap::Word;
use crate::explicit::system::{Explorer, Fault};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::io;
use std::ops::Range;

/// The end of a round.
pub struct Faults<F> {
    /// The first among the parents, and the first among their successors. In a cluster there is only the site.
    pub found: [Option<(Option<Fault<F>>, Site)>; 2],
    pub is_checkpoint_due: bool,
}

/// What one rank has of a round.
#[derive(Serialize, Deserialize)]
struct Report {
    yields: Vec<Yield>,
    stop: Option<Stop>,
    /// The most chunks that it wants in the next round.
    wish: u64,
    is_checkpoint_due: bool,
}

/// That of one chunk.
#[derive(Serialize, Deserialize)]
struct Yield {
    key: u64,
    found: u64,
    generated: u64,
    sites: [Option<Site>; 2],
}

/// By share and by list: whether each fingerprint of the list was new to that share.
pub struct Marks<'m> {
    marks: &'m [Vec<Vec<bool>>],
    /// By part.
    sharers: [u8; PARTS],
}

impl Marks<'_> {
    #[inline]
    pub fn is_new(&self, list: usize, at: usize, fingerprint: Fingerprint) -> bool {
        self.marks[self.sharers[part_of(fingerprint)] as usize][list][at]
    }
}

/// Enters those fingerprints of some lists that are in a range of parts, in the order of the lists.
pub fn enter<'m, T: Sync>(
    (seen, crew): (&mut Seen, &mut Crew<impl Explorer>),
    (parts, in_parallel): (Range<usize>, bool),
    (lists, fingerprint): (&[&[T]], impl Fn(&T) -> Fingerprint + Sync),
    marks: &'m mut Vec<Vec<Vec<bool>>>,
) -> io::Result<Marks<'m>> {
    let size = parts.len().div_ceil(if in_parallel { crew.size() } else { 1 }).max(1);
    let mut results: Vec<_> = parts.clone().step_by(size).map(|_| Ok(())).collect();
    marks.resize_with(results.len().max(marks.len()), Vec::new);
    let shares = seen.parts[parts.clone()].chunks_mut(size).zip(parts.clone().step_by(size));
    let jobs = shares.zip(marks.iter_mut().zip(&mut results));
    crew.share(in_parallel, jobs, |_, ((parts, first), (marks, result))| {
        let mut share = Share { parts, first, runs: &seen.runs, places: Vec::new() };
        marks.resize_with(lists.len().max(marks.len()), Vec::new);
        *result = lists.iter().zip(marks).try_for_each(|(list, is_new)| {
            share.enter(list.len(), |at| fingerprint(&list[at]), is_new)
        });
    });
    let mut sharers = [0; PARTS];
    sharers[parts].chunks_mut(size).zip(0..=u8::MAX).for_each(|(parts, share)| parts.fill(share));
    results.into_iter().collect::<io::Result<()>>().map(|()| Marks { marks, sharers })
}

impl<E: Explorer> Search<'_, E> {
    /// For the first chunks. `wish` is the size that this rank wants of the next round, if it is not 0.
    pub(super) fn admit(
        &mut self,
        used: usize,
        in_parallel: bool,
        wish: u64,
    ) -> Result<Faults<E::Failure>, Ending<E::Failure>> {
        let depth = self.level.depth + 1;
        if self.link.ranks() > 1 {
            let answers = self.ask_ranks(used, in_parallel)?;
            let jobs = self.chunks.iter_mut().zip(answers);
            self.crew.share(in_parallel, jobs, |explorer, (chunk, is_new)| {
                chunk.check(explorer, depth, |at, _| is_new[at])
            });
        } else {
            let lists =
                self.chunks[..used].iter().map(|chunk| &chunk.batch.arrivals[..]).collect_vec();
            let marks = enter(
                (&mut self.seen, &mut self.crew),
                (0..PARTS, in_parallel),
                (&lists, |arrival| arrival.fingerprint),
                &mut self.marks,
            )?;
            let jobs = self.chunks[..used].iter_mut().enumerate();
            self.crew.share(in_parallel, jobs, |explorer, (index, chunk)| {
                chunk.check(explorer, depth, |at, fingerprint| marks.is_new(index, at, fingerprint))
            });
        }
        let first = self.counts.distinct;
        let faults = self.conclude(used, wish)?;
        if self.options.keeps_graph {
            let fits = |_: &u32| self.counts.distinct < u32::MAX.into();
            let first = u32::try_from(first).ok().filter(fits).ok_or(Ending::Overflowed)?;
            self.add_nodes(used, in_parallel, first);
        }
        Ok(faults)
    }

    fn conclude(
        &mut self,
        used: usize,
        wish: u64,
    ) -> Result<Faults<E::Failure>, Ending<E::Failure>> {
        let of = |chunk: &Chunk<_>| Yield {
            key: chunk.key,
            found: chunk.batch.arrivals.len() as u64,
            generated: chunk.batch.generated,
            sites: chunk.faults.each_ref().map(|fault| fault.as_ref().map(|fault| fault.1)),
        };
        let reports = self.link.gather(Report {
            yields: self.chunks[..used].iter().map(of).collect(),
            stop: self.control.reason(),
            wish,
            is_checkpoint_due: self.upkeep.is_checkpoint_due(),
        })?;
        // A worker that is stopped takes that for a failure.
        let stop = reports.iter().find_map(|report| report.stop);
        self.seen.settle(stop.is_some());
        if let Some(stop) = stop {
            self.control.stop(stop);
            return Err(Ending::Stopped);
        }
        let wishes = reports.iter().map(|report| report.wish).filter(|&wish| wish > 0);
        self.round_size = wishes.fold(ROUND * self.link.ranks() as u64, u64::min);

        let is_checkpoint_due = reports.iter().any(|report| report.is_checkpoint_due);
        let (mut found, is_alone) = ([None, None], self.link.ranks() == 1);
        let mut own = self.chunks[..used].iter_mut().peekable();
        for one in reports.iter().map(|report| &report.yields).kmerge_by(|a, b| a.key < b.key) {
            let mut chunk = own.next_if(|chunk| chunk.key == one.key);
            // The counts end with the first chunk that fails, wherever a round ends.
            if found.iter().all(Option::is_none) {
                let states = self.counts.distinct..self.counts.distinct + one.found;
                self.counts.distinct = states.end;
                self.counts.generated = self.counts.generated.saturating_add(one.generated);
                chunk.iter().for_each(|chunk| self.tally.add(&chunk.tally));
                if let Some(chunk) = chunk.as_mut().filter(|_| one.found > 0) {
                    let (words, family) = std::mem::take(&mut chunk.found);
                    self.origins.push(states.start, &family);
                    self.queue.push(Block { states, words });
                }
            }
            for (kind, site) in one.sites.into_iter().enumerate() {
                let fault = chunk.as_mut().and_then(|chunk| chunk.faults[kind].take());
                let fault = fault.filter(|_| is_alone).map(|fault| fault.0);
                found[kind] = found[kind].take().or(site.map(|site| (fault, site)));
            }
        }
        if self.counts.distinct > self.level.states.end {
            self.counts.depth = self.level.depth + 1;
        }
        Ok(Faults { found, is_checkpoint_due })
    }

    /// Adds the new states of the first chunks to the graph.
    fn add_nodes(&mut self, used: usize, in_parallel: bool, first: u32) {
        let chunks = &self.chunks[..used];
        self.graph.labels.extend(chunks.iter().flat_map(|chunk| &chunk.labels));
        let share = PARTS.div_ceil(if in_parallel { self.crew.size() } else { 1 });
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

    /// Adds the steps of the first chunks to the graph.
    pub(super) fn add_edges(&mut self, used: usize, in_parallel: bool) {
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
