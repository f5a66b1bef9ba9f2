//! A run of neighbouring states of one level, with what comes of expanding them.

use super::heap::Word;
use super::rows::Rows;
use super::seen::Seen;
use super::system::{Batch, Explorer, Fault, Labels, row};
use std::ops::Range;

/// This many successors are looked up together.
const LOOKUPS: usize = 256;

/// A state's parent, and its place among that one's successors. For an initial state, only its place.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub parent: u32,
    pub ordinal: u32,
}

pub struct Chunk<F> {
    /// The successors that may be new; after [`Chunk::check`], those that are.
    pub batch: Batch,
    pub origins: Vec<Origin>,
    /// Copies of the words and origins of the new ones, for the search to keep.
    pub found: (Vec<Word>, Vec<Origin>),
    pub labels: Vec<Labels>,
    /// If the graph is kept: each step's target and label, and the number of each parent's steps.
    pub steps: Vec<(u64, Word)>,
    pub degrees: Vec<u32>,
    /// The first failure among the parents, or else among their successors; and the parent.
    pub fault: Option<(Fault<F>, u32)>,
}

impl<F> Default for Chunk<F> {
    fn default() -> Self {
        Chunk {
            batch: Batch::default(),
            origins: Vec::new(),
            found: Default::default(),
            labels: Vec::new(),
            steps: Vec::new(),
            degrees: Vec::new(),
            fault: None,
        }
    }
}

/// The states of one depth.
#[derive(Default)]
pub struct Level {
    pub depth: usize,
    pub states: Range<u32>,
    pub words: Rows<Word>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// Only failures in the parents themselves.
    Parents,
    Successors,
    Graph,
}

impl<F> Chunk<F> {
    pub fn expand<E: Explorer<Failure = F>>(
        &mut self,
        explorer: &mut E,
        (level, parents): (&Level, Range<u32>),
        aim: Aim,
        seen: &Seen,
    ) {
        let (width, mut sifted) = (explorer.width(), 0);
        self.batch.clear();
        self.origins.clear();
        self.steps.clear();
        self.degrees.clear();
        for (parent, state) in parents.clone().zip(level.words.range(parents, width)) {
            let before = self.origins.len();
            let out = (aim != Aim::Parents && self.fault.is_none()).then_some(&mut self.batch);
            let result = explorer.expand(Some(state), level.depth, out);
            let added = &self.batch.arrivals[before..];
            self.origins.extend((0..added.len() as u32).map(|ordinal| Origin { parent, ordinal }));
            if aim == Aim::Graph {
                self.steps.extend(added.iter().map(|step| (step.fingerprint, step.label)));
                self.degrees.push(added.len() as u32);
            }
            if let Err(fault) = result
                && self.fault.insert((fault, parent)).0.successor.is_none()
            {
                break;
            }
            if self.origins.len() >= sifted + LOOKUPS {
                sifted = self.sift(sifted, width, seen);
            }
        }
        self.sift(sifted, width, seen);
    }

    /// Drops the successors from `start` on that earlier rounds have seen.
    fn sift(&mut self, start: usize, width: usize, seen: &Seen) -> usize {
        seen.warm(self.batch.arrivals[start..].iter().map(|arrival| arrival.fingerprint));
        self.retain(start, width, |this, at| !seen.contains(this.batch.arrivals[at].fingerprint))
    }

    #[inline]
    fn retain(&mut self, start: usize, width: usize, keep: impl Fn(&Self, usize) -> bool) -> usize {
        let mut kept = start;
        for at in start..self.origins.len() {
            if keep(self, at) {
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
        is_new: impl Fn(usize, u64) -> bool,
    ) {
        let width = explorer.width();
        self.retain(0, width, |this, at| is_new(at, this.batch.arrivals[at].fingerprint));
        self.found = (self.batch.words.clone(), self.origins.clone());
        self.labels.clear();
        for (at, arrival) in self.batch.arrivals.iter().enumerate() {
            let state = row(&self.batch.words, width, at);
            match explorer.check(state, depth, arrival.action) {
                Ok(labels) => self.labels.push(labels),
                Err(failure) => {
                    let fault = Fault { failure, successor: Some(state.to_vec()) };
                    self.fault = Some((fault, self.origins[at].parent));
                    break;
                }
            }
        }
    }
}
