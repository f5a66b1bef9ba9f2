//! All that a search knows of what it explores: states are rows of words, of one width.

use super::heap::Word;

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
    pub fingerprint: u64,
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
    fn check(&mut self, state: &[Word], depth: usize, action: u32)
    -> Result<Labels, Self::Failure>;
}

impl Batch {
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
