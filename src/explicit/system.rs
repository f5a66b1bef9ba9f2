//! All that a search knows of what it explores: states are rows of words, of one width.

use super::fingerprint::Fingerprint;
use super::heap::Word;
use serde::{Deserialize, Serialize};
use std::io;

/// States from which a search goes on, in the order in which they are generated.
#[derive(Default)]
pub struct Batch {
    pub words: Vec<Word>,
    pub arrivals: Vec<Arrival>,
    /// As TLC counts: with repeats, and with the states outside the constraints.
    pub generated: u64,
}

#[derive(Clone, Copy)]
pub struct Arrival {
    /// Equal for states that count as one.
    pub fingerprint: Fingerprint,
    pub action: u32,
    /// What holds of the step, for liveness.
    pub label: Word,
}

/// What holds of a state, and of a step that stutters in it.
#[derive(Clone, Copy, Default)]
pub struct Labels {
    pub state: Word,
    pub stuttering: Word,
}

/// A failure in a state or, if one is given, in its successor.
pub struct Fault<F> {
    pub failure: F,
    pub successor: Option<Vec<Word>>,
}

/// What a worker has counted.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    /// By action: its steps, and the states that it was the first to reach. Any guards follow.
    pub taken: Vec<(u64, u64)>,
    /// By constraint: whether it has kept the search from going on.
    pub has_cut: Vec<bool>,
}

/// One worker's view of a system. A depth counts the states of a shortest behaviour so far.
pub trait Explorer: Send {
    type Failure: Send + Sync;

    fn width(&self) -> usize;
    /// Called before use on another thread.
    fn adopt_thread(&mut self);
    /// Adds the successors of `parent` to `out`, or the initial states at depth 0. A deadlock is a
    /// failure. Without `out`, only looks for a failure in `parent` itself.
    fn expand(
        &mut self,
        parent: Option<&[Word]>,
        depth: usize,
        out: Option<&mut Batch>,
    ) -> Result<(), Fault<Self::Failure>>;
    /// One of several parts of the initial states, which in order make the whole. `None` if they
    /// cannot be had in parts, or if anything is wrong; [`Explorer::expand`] then tells.
    fn initial_part(&mut self, part: usize, parts: usize) -> Option<Batch>;
    /// Called once for each distinct state.
    fn check(&mut self, state: &[Word], depth: usize) -> Result<Labels, Self::Failure>;
    fn tally(&mut self) -> &mut Tally;

    /// The rest are for a system whose words stand for values in a heap that all workers share. This
    /// is what a collection of it would free.
    fn heap_bytes(&self) -> usize {
        0
    }
    /// Frees it, after which all workers must [`Explorer::forget`].
    fn collect(&mut self) {}
    fn forget(&mut self) {}
    /// Bytes that outlast a collection, and mean the same in another process.
    fn pack(&self, words: &[Word]) -> Vec<u8> {
        super::encode(&Vec::from_iter(words.iter().map(|word| word.as_int())))
    }
    fn unpack(&mut self, parcel: &[u8]) -> io::Result<Vec<Word>> {
        let numbers = super::decode::<Vec<Option<i64>>>(parcel)?.into_iter();
        Ok(numbers.map(|number| number.and_then(Word::int).unwrap_or(Word::UNSET)).collect())
    }
}

impl Tally {
    pub fn new(actions: usize, constraints: usize) -> Tally {
        Tally { taken: vec![(0, 0); actions], has_cut: vec![false; constraints] }
    }

    pub fn clear_like(&mut self, other: &Tally) {
        self.taken.clear();
        self.taken.resize(other.taken.len(), (0, 0));
        self.has_cut.clear();
        self.has_cut.resize(other.has_cut.len(), false);
    }

    pub fn add(&mut self, Tally { taken, has_cut }: &Tally) {
        for (sum, one) in self.taken.iter_mut().zip(taken) {
            *sum = (sum.0.saturating_add(one.0), sum.1 + one.1);
        }
        self.has_cut.iter_mut().zip(has_cut).for_each(|(sum, one)| *sum |= one);
    }

    #[inline]
    pub fn count_steps(&mut self, action: u32, ways: u64) {
        self.taken
            .get_mut(action as usize)
            .into_iter()
            .for_each(|it| it.0 = it.0.saturating_add(ways));
    }

    #[inline]
    pub fn count_state(&mut self, action: u32) {
        self.taken.get_mut(action as usize).into_iter().for_each(|taken| taken.1 += 1);
    }
}

impl<'t> std::iter::Sum<&'t Tally> for Tally {
    fn sum<I: Iterator<Item = &'t Tally>>(mut all: I) -> Tally {
        let mut sum = all.next().cloned().unwrap_or_default();
        all.for_each(|one| sum.add(one));
        sum
    }
}

impl Batch {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.arrivals[..])
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.arrivals.clear();
        self.generated = 0;
    }
}

/// The row at an index. Unlike `chunks`, this takes a width of 0, for a spec without variables.
#[inline]
pub fn row(words: &[Word], width: usize, index: usize) -> &[Word] {
    &words[index * width..][..width]
}
