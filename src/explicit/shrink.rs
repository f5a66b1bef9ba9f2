//! Shortens a counterexample that was found at random, by leaving out steps (Zeller and Hildebrandt
//! 2002).
//!
//! The states after a gap are no longer the same, so a step is taken again by its action, in the
//! way that changes most of what it changed before. One that is no longer enabled is left out too.

use super::heap::{Heap, Shape, Word};
use super::walk::{Counterexample, Walk};
use crate::model::Failure;
use crate::value::mix;
use itertools::Itertools;

/// The successors that shrinking may generate. It is counted, so that a seed gives one trace.
const MAX_WORK: u64 = 1_500_000;
/// Changes are told apart down to this depth of a value.
const MAX_DEPTH: usize = 6;

#[derive(Clone)]
struct Step {
    /// `None` for one that a constraint or a property of steps does not let through.
    action: Option<u32>,
    /// Digests of the places that it changes, and of those places with their new values. Ascending.
    changes: Vec<u64>,
}

fn changes(heap: &Heap, from: &[Word], to: &[Word]) -> Vec<u64> {
    let mut found = Vec::new();
    for ((&old, &new), place) in from.iter().zip(to).zip(0..) {
        compare(heap, (Some(old), new), (place, MAX_DEPTH), &mut found);
    }
    found.sort_unstable();
    found
}

fn compare(
    heap: &Heap,
    (old, new): (Option<Word>, Word),
    (place, depth): (u64, usize),
    found: &mut Vec<u64>,
) {
    if old == Some(new) {
        return;
    }
    found.push(mix(place, 0));
    let Some(node) = heap.node(new).filter(|_| depth > 0) else {
        return found.push(mix(mix(place, 1), new.bits().into()));
    };
    let before = old
        .and_then(|old| heap.node(old))
        .filter(|it| (it.shape() == Shape::Set) == (node.shape() == Shape::Set));
    let member = (mix(place, 2), depth - 1);
    for (index, item) in node.iter().enumerate() {
        if node.shape() == Shape::Set {
            if !before.is_some_and(|before| before.iter().contains(&item)) {
                compare(heap, (None, item), member, found);
            }
            continue;
        }
        let key = heap.key(node, index);
        let old = before.and_then(|before| {
            let places = (index..before.len()).chain(0..index.min(before.len()));
            places.into_iter().find(|&at| heap.key(before, at) == key).map(|at| before.at(at))
        });
        if key.is_node() && old != Some(item) {
            compare(heap, (None, key), member, found);
        }
        compare(heap, (old, item), (mix(place, u64::from(key.bits()) + 3), depth - 1), found);
    }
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
                let Some(rest) = steps.get(start + gap..).or(steps.get(start..).map(|_| &[][..]))
                else {
                    continue;
                };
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
            Step { action, changes: changes(&self.worker.compiled.heap, from, to) }
        };
        states.iter().tuple_windows().map(step).collect()
    }

    fn follow(&mut self, prefix: &[Vec<Word>], steps: &[Step]) -> Result<(), Counterexample> {
        self.resume(prefix)?;
        for step in steps {
            let (heap, from) = (&self.worker.compiled.heap, &self.states[self.states.len() - 1]);
            let options =
                self.options().filter(|&(to, action)| to != from && Some(action) == step.action);
            let scored =
                options.map(|(to, _)| (likeness(&changes(heap, from, to), &step.changes), to));
            if let Some((_, to)) =
                scored.max_by_key(|option| option.0).filter(|option| option.0 > 0)
            {
                self.go_to(to.to_vec())?;
            }
        }
        self.look_ahead()
    }
}
