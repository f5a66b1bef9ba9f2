//! Shortens a counterexample that was found at random, by leaving out steps (Zeller and Hildebrandt
//! 2002).
//!
//! The states after a gap are no longer the same, so a step is taken again by its action, in the
//! way that changes most of what it changed before. One that is no longer enabled is left out too.

use super::changes::{Grain, changes};
use super::heap::Word;
use super::walk::{Counterexample, Walk};
use crate::model::Failure;
use itertools::Itertools;

/// The successors that shrinking may generate. It is counted, so that a seed gives one trace.
const MAX_WORK: u64 = 1_500_000;

struct Step {
    /// `None` for one that a constraint or a property of steps does not let through.
    action: Option<u32>,
    changes: Vec<u64>,
}

/// What the two have in common, less what only one has.
fn likeness(a: &[u64], b: &[u64]) -> isize {
    a.iter().merge_join_by(b, Ord::cmp).map(|pair| if pair.is_both() { 2 } else { -1 }).sum()
}

fn are_alike(a: &Failure, b: &Failure) -> bool {
    match (a, b) {
        (Failure::Violated(a), Failure::Violated(b)) => a.name == b.name,
        (Failure::Deadlock, Failure::Deadlock) => true,
        _ => a.error().zip(b.error()).is_some_and(|(a, b)| {
            let [a, b] = [a, b].map(|error| (error.kind(), error.clone().into_diagnostic().span));
            a == b
        }),
    }
}

impl Walk<'_, '_> {
    /// One that fails in the same way, and is no longer.
    pub fn shrink(&mut self, mut best: Counterexample) -> Counterexample {
        if best.failure.breach().is_none() {
            return best;
        }
        let (most, control) = (self.work + MAX_WORK, self.worker.compiled.context.control);
        let mut steps = self.steps_of(&best.states);
        let mut gap = steps.len().div_ceil(2);
        while gap > 0 {
            let before = steps.len();
            for start in (0..before).step_by(gap).rev() {
                if self.work > most || control.is_stopped() {
                    return best;
                }
                // A cut in this round may have left fewer steps.
                if start > steps.len() {
                    continue;
                }
                let rest = steps.get(start + gap..).unwrap_or_default();
                if let Err(other) = self.follow(&best.states[..=start], rest)
                    && other.states.len() < best.states.len()
                    && are_alike(&other.failure, &best.failure)
                {
                    steps = self.steps_of(&other.states);
                    best = other;
                }
            }
            gap = if gap > 1 { gap.div_ceil(2) } else { usize::from(steps.len() < before) };
        }
        best
    }

    fn steps_of(&mut self, states: &[Vec<Word>]) -> Vec<Step> {
        self.states.clear();
        let step = |(from, to): (&Vec<Word>, &Vec<Word>)| {
            // What is wrong in the last step is known.
            drop(self.go_to(from.clone()));
            let action = self.options().find(|option| option.0 == to).map(|option| option.1);
            Step { action, changes: changes(&self.worker.compiled.heap, from, to, Grain::Keys) }
        };
        states.iter().tuple_windows().map(step).collect()
    }

    fn follow(&mut self, prefix: &[Vec<Word>], steps: &[Step]) -> Result<(), Counterexample> {
        self.resume(prefix)?;
        for step in steps {
            let (heap, from) = (&self.worker.compiled.heap, &self.states[self.states.len() - 1]);
            let options =
                self.options().filter(|&(to, action)| to != from && Some(action) == step.action);
            let scored = options.map(|(to, _)| {
                (likeness(&changes(heap, from, to, Grain::Keys), &step.changes), to)
            });
            if let Some((_, to)) =
                scored.max_by_key(|option| option.0).filter(|option| option.0 > 0)
            {
                self.go_to(to.to_vec())?;
            }
        }
        self.look_ahead()
    }
}
