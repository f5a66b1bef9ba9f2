//! One behaviour, taken step by step, with all that can be wrong in it looked for on the way.

use super::check::replayed;
use super::explorer::Worker;
use super::heap::Word;
use super::system::{Batch, Explorer, Fault, row};
use crate::model::Failure;
use crate::verdict::Verdict;

pub struct Walk<'w, 'm> {
    pub worker: &'w mut Worker<'m>,
    initial: &'w Batch,
    pub states: Vec<Vec<Word>>,
    successors: Batch,
    /// The successors that were generated, in all behaviours so far.
    pub work: u64,
}

/// A behaviour with what is wrong at its end.
pub struct Counterexample {
    pub states: Vec<Vec<Word>>,
    pub failure: Failure,
}

impl Counterexample {
    pub fn verdict(self, worker: &mut Worker) -> Verdict {
        let states = worker.compiled.heap.export_states(&self.states);
        replayed(worker.compiled.model, &mut worker.judge, self.failure, states)
            .unwrap_or_else(|why| Verdict::unreplayable(&why))
    }
}

impl<'w, 'm> Walk<'w, 'm> {
    pub fn new(worker: &'w mut Worker<'m>, initial: &'w Batch) -> Self {
        Walk { worker, initial, states: Vec::new(), successors: Batch::default(), work: 0 }
    }

    fn batch(&self) -> &Batch {
        if self.states.is_empty() { self.initial } else { &self.successors }
    }

    pub fn option(&self, index: usize) -> &[Word] {
        row(&self.batch().words, self.worker.width(), index)
    }

    /// The states that may come next, each with its action.
    pub fn options(&self) -> impl ExactSizeIterator<Item = (&[Word], u32)> {
        self.batch()
            .arrivals
            .iter()
            .enumerate()
            .map(|(index, one)| (self.option(index), one.action))
    }

    /// Goes on to a state, which must be one of the options.
    pub fn go_to(&mut self, state: Vec<Word>) -> Result<(), Counterexample> {
        let depth = self.states.len() + 1;
        self.successors.clear();
        let checked = self.worker.check(&state, depth);
        let result = checked
            .map_err(|failure| Fault { failure, successor: None })
            .and_then(|_| self.worker.expand(Some(&state), depth, Some(&mut self.successors)));
        self.work += 1 + self.successors.arrivals.len() as u64;
        self.states.push(state);
        result.map_err(|fault| self.ending_in(fault))
    }

    /// Starts again from states that are known to be a behaviour.
    pub fn resume(&mut self, states: &[Vec<Word>]) -> Result<(), Counterexample> {
        states.clone_into(&mut self.states);
        self.states.pop().map_or(Ok(()), |last| self.go_to(last))
    }

    /// Judges every state that may come next.
    pub fn look_ahead(&mut self) -> Result<(), Counterexample> {
        for index in 0..self.successors.arrivals.len() {
            let state = row(&self.successors.words, self.worker.width(), index);
            if let Err(failure) = self.worker.check(state, self.states.len() + 1) {
                return Err(self.ending_in(Fault { failure, successor: Some(state.to_vec()) }));
            }
        }
        Ok(())
    }

    fn ending_in(&self, Fault { failure, successor }: Fault<Failure>) -> Counterexample {
        Counterexample { states: self.states.iter().cloned().chain(successor).collect(), failure }
    }
}
