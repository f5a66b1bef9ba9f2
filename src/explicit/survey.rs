//! What `--coverage` notes beside a search: the guards that each state passes, and how many values
//! each variable has.

use super::explorer::Worker;
use super::heap::Word;
use crate::value::mix;
use crate::verdict::Variety;
use foldhash::HashSet;

/// Up to this many values of a variable are counted exactly.
const MAX_KEPT: usize = 1 << 17;

/// Wegman's adaptive sampling: it keeps the hashes that end in so many zeros, as few as leave room. That
/// does not depend on the order, and so not on the workers.
#[derive(Clone, Default)]
pub struct Census {
    hashes: HashSet<u64>,
    zeros: u32,
}

impl Census {
    fn add(&mut self, hash: u64) {
        if hash.trailing_zeros() >= self.zeros && self.hashes.insert(hash) {
            while self.hashes.len() > MAX_KEPT {
                self.zeros += 1;
                self.hashes.retain(|hash| hash.trailing_zeros() >= self.zeros);
            }
        }
    }

    fn joined<'c>(all: impl Iterator<Item = &'c Census> + Clone) -> Census {
        let zeros = all.clone().map(|one| one.zeros).fold(0, u32::max);
        let mut joined = Census { zeros, ..Census::default() };
        all.flat_map(|one| &one.hashes).for_each(|&hash| joined.add(hash));
        joined
    }
}

impl Worker<'_> {
    /// The machine holds the state in its first bank. The tally has the guards after the actions.
    #[inline(never)]
    pub(super) fn survey_guards(&mut self, state: &[Word], depth: usize) {
        let model = self.compiled.model;
        let mut passed = Vec::with_capacity(model.guards.len());
        for (guard, plan) in model.guards.iter().zip(&self.compiled.guards) {
            let is_passed = guard.after.is_none_or(|earlier| passed[earlier])
                && self.machine.has_solution(plan).unwrap_or_else(|| {
                    let (state, evaluator) = (self.export(state), &mut self.judge.evaluator);
                    let was_quiet = std::mem::replace(&mut evaluator.quiet, true);
                    evaluator.level = depth;
                    let can_start = evaluator.can_start(guard.prefix, &state);
                    evaluator.quiet = was_quiet;
                    matches!(can_start, Ok(true))
                });
            let place = model.actions.all.len() + passed.len();
            self.tally.count_steps(place as u32, is_passed.into());
            passed.push(is_passed);
        }
    }

    #[inline]
    pub(super) fn survey_values(&mut self, state: &[Word]) {
        for (census, &word) in self.census.iter_mut().zip(state) {
            census.add(mix(0, self.compiled.heap.digest(word).0[0]));
        }
    }
}

/// Of the states that these workers have met.
pub fn variables(workers: &[Worker]) -> Vec<Variety> {
    let variables = workers[0].compiled.model.program.variables.iter().enumerate();
    let variety = |(at, variable): (usize, &crate::ir::Variable)| {
        let Census { hashes, zeros } = Census::joined(workers.iter().map(|it| &it.census[at]));
        let values = (hashes.len() as u64) << zeros;
        Variety { name: variable.name.clone(), values, is_estimate: zeros > 0 }
    };
    variables.take(workers[0].census.len()).map(variety).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_values_are_estimated_alike_however_they_are_shared() {
        let of = |values: std::ops::Range<u64>| {
            let mut census = Census::default();
            values.for_each(|value| census.add(mix(0, value)));
            census
        };
        let (whole, parts) = (of(0..1_000_000), [of(0..100), of(50..900_000), of(5..1_000_000)]);
        let joined = Census::joined(parts.iter());
        assert_eq!((whole.zeros, &whole.hashes), (joined.zeros, &joined.hashes));
        assert!((whole.hashes.len() << whole.zeros).abs_diff(1_000_000) < 10_000);
        assert_eq!((parts[0].hashes.len(), parts[0].zeros), (100, 0));
    }
}
