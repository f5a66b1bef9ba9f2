//! A run of neighbouring states of one level, with what comes of expanding them.

use super::origins::Family;
use super::queue::{self, Block};
use super::seen::Seen;
use crate::explicit::encode;
use crate::explicit::fingerprint::Fingerprint;
use crate::explicit::heap::Word;
use crate::explicit::system::{Batch, Explorer, Fault, Labels, Tally, row};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// This many successors are looked up together.
const LOOKUPS: usize = 256;

pub struct Chunk<F> {
    /// What orders the chunks of a round: the number of its first parent, or the ordinal of its first
    /// initial state.
    pub key: u64,
    is_initial: bool,
    /// The successors that may be new; after [`Chunk::check`], those that are.
    pub batch: Batch,
    /// For each of those, its parent's place in the chunk, and its ordinal.
    origins: Vec<[u32; 2]>,
    /// The words and the [`Family`] of the new ones, for the search to keep.
    pub found: (Vec<Word>, Vec<u8>),
    /// The worker's own while it is at this chunk, so that a chunk can be left out of the counts.
    pub tally: Tally,
    pub labels: Vec<Labels>,
    /// If the graph is kept: each step's target and label, and the number of each parent's steps.
    pub steps: Vec<(Fingerprint, Word)>,
    pub degrees: Vec<u32>,
    /// The first failure among the parents, and the first among their successors.
    pub faults: [Option<(Fault<F>, Site)>; 2],
}

/// Where a failure is, for another rank to find it again.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Site {
    pub parent: Option<u64>,
    /// That of the successor, unless the failure shows in expanding the parent.
    pub ordinal: Option<u32>,
}

impl<F> Default for Chunk<F> {
    fn default() -> Self {
        Chunk {
            key: 0,
            is_initial: false,
            batch: Batch::default(),
            origins: Vec::new(),
            found: Default::default(),
            tally: Tally::default(),
            labels: Vec::new(),
            steps: Vec::new(),
            degrees: Vec::new(),
            faults: [None, None],
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// Only failures in the parents themselves.
    Parents,
    Successors,
    Graph,
}

impl<F> Chunk<F> {
    fn clear(&mut self, explorer: &mut impl Explorer, key: u64, is_initial: bool) {
        self.tally.clear_like(explorer.tally());
        (self.key, self.is_initial, self.faults) = (key, is_initial, [None, None]);
        self.batch.clear();
        self.origins.clear();
        self.steps.clear();
        self.degrees.clear();
    }

    /// Takes some initial states, of which the first has this ordinal.
    pub fn begin(
        &mut self,
        explorer: &mut impl Explorer,
        all: &Batch,
        places: Range<usize>,
        ordinal: u32,
    ) {
        let width = explorer.width();
        self.clear(explorer, ordinal.into(), true);
        self.batch.words.extend(&all.words[places.start * width..places.end * width]);
        self.batch.arrivals.extend(&all.arrivals[places.clone()]);
        self.origins.extend((ordinal..).take(places.len()).map(|ordinal| [0, ordinal]));
    }

    pub fn expand<E: Explorer<Failure = F>>(
        &mut self,
        explorer: &mut E,
        (blocks, parents): (&[Block], Range<u64>),
        depth: usize,
        aim: Aim,
        seen: &Seen,
    ) {
        let (width, mut sifted) = (explorer.width(), 0);
        self.clear(explorer, parents.start, false);
        std::mem::swap(explorer.tally(), &mut self.tally);
        for (place, state) in (0..).zip(queue::rows(blocks, parents, width)) {
            let before = self.origins.len();
            let out = (aim != Aim::Parents && self.faults[1].is_none()).then_some(&mut self.batch);
            let result = explorer.expand(Some(state), depth, out);
            let added = &self.batch.arrivals[before..];
            self.origins.extend((0..added.len() as u32).map(|ordinal| [place, ordinal]));
            if aim == Aim::Graph {
                self.steps.extend(added.iter().map(|step| (step.fingerprint, step.label)));
                self.degrees.push(added.len() as u32);
            }
            if let Err(fault) = result {
                let (is_deeper, site) = (fault.successor.is_some(), self.site(place, None));
                self.faults[usize::from(is_deeper)] = Some((fault, site));
                if !is_deeper {
                    break;
                }
            }
            if self.origins.len() >= sifted + LOOKUPS {
                sifted = self.sift(sifted, width, seen);
            }
        }
        std::mem::swap(explorer.tally(), &mut self.tally);
        self.sift(sifted, width, seen);
    }

    fn site(&self, place: u32, ordinal: Option<u32>) -> Site {
        Site { parent: (!self.is_initial).then(|| self.key + u64::from(place)), ordinal }
    }

    /// Drops the successors from `start` on that earlier rounds have seen.
    fn sift(&mut self, start: usize, width: usize, seen: &Seen) -> usize {
        seen.warm(self.batch.arrivals[start..].iter().map(|arrival| arrival.fingerprint));
        self.retain(start, width, |_, fingerprint| !seen.is_known(fingerprint))
    }

    /// `keep` is asked in order, with each successor's place and fingerprint.
    #[inline]
    pub fn retain(
        &mut self,
        start: usize,
        width: usize,
        mut keep: impl FnMut(usize, Fingerprint) -> bool,
    ) -> usize {
        let mut kept = start;
        for at in start..self.origins.len() {
            if keep(at, self.batch.arrivals[at].fingerprint) {
                self.batch.words.copy_within(at * width..(at + 1) * width, kept * width);
                self.batch.arrivals[kept] = self.batch.arrivals[at];
                self.origins[kept] = self.origins[at];
                kept += 1;
            }
        }
        self.batch.words.truncate(kept * width);
        self.batch.arrivals.truncate(kept);
        self.origins.truncate(kept);
        kept
    }

    /// Keeps the successors that are new, and checks them.
    pub fn check<E: Explorer<Failure = F>>(
        &mut self,
        explorer: &mut E,
        depth: usize,
        is_new: impl FnMut(usize, Fingerprint) -> bool,
    ) {
        let width = explorer.width();
        if self.retain(0, width, is_new) > 0 {
            let family: Family = (self.site(0, None).parent, self.origins[..].into());
            self.found = (self.batch.words.clone(), encode(&family));
        }
        self.labels.clear();
        for (at, arrival) in self.batch.arrivals.iter().enumerate() {
            let state = row(&self.batch.words, width, at);
            self.tally.count_state(arrival.action);
            match explorer.check(state, depth) {
                Ok(labels) => self.labels.push(labels),
                Err(failure) => {
                    let (fault, [place, ordinal]) =
                        (Fault { failure, successor: Some(state.to_vec()) }, self.origins[at]);
                    self.faults[1] = Some((fault, self.site(place, Some(ordinal))));
                    break;
                }
            }
        }
        // How the initial states are cut into chunks depends on the code, and the counts must not.
        if self.is_initial && self.faults[1].is_some() {
            self.batch.arrivals.truncate(self.labels.len() + 1);
            self.found.0.truncate(self.batch.arrivals.len() * width);
        }
    }
}
