//! The state predicates that a spec defines and its model does not use, as guesses.

use crate::eval::Evaluator;
use crate::model::{Lemma, Sample, Sorts};
use crate::symbolic::prove::Instance;
use itertools::Itertools;

/// Each is evaluated in so many states before it is encoded, with so many calls and loop turns.
const STATES: usize = 200;
const FUEL: u64 = 100_000;

impl Instance<'_> {
    /// Those that hold in some states, and treat the members of each sort alike.
    pub fn unused(&self, sample: &Sample) -> Vec<Lemma> {
        let rows = sample.states().step_by(sample.states().len().div_ceil(STATES));
        let state = |row: &[u32]| {
            row.iter().zip(&sample.values).map(|(&at, all)| all[at as usize].clone()).collect_vec()
        };
        let (states, mut evaluator) = (rows.map(state).collect_vec(), Evaluator::new(self.context));
        evaluator.quiet = true;
        let plausible = self.hints.candidates.iter().positions(|candidate| {
            let holds = |state: &Vec<_>| {
                evaluator.enter_state(state);
                evaluator.refuel(FUEL);
                evaluator.holds(candidate.expr).unwrap_or(false)
            };
            candidate.borrowed.is_some()
                && states.iter().all(holds)
                && (self.sorts.all().is_empty()
                    || Sorts::of(self.context, self.model.formulas().chain([candidate.expr])).all()
                        == self.sorts.all())
        });
        plausible.map(Lemma::Given).collect()
    }
}
