//! What a step changes, as digests of the places, and of those places with their new values.

use super::heap::{Heap, Shape, Word};
use crate::value::mix;
use itertools::Itertools;

/// Changes are told apart down to this depth of a value.
const MAX_DEPTH: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    /// Each key of a function has a place of its own.
    Keys,
    /// Keys that are sets or functions, such as the messages in a bag, share one.
    Fields,
}

/// Ascending.
pub fn changes(heap: &Heap, from: &[Word], to: &[Word], grain: Grain) -> Vec<u64> {
    let mut found = Vec::new();
    for ((&old, &new), place) in from.iter().zip(to).zip(0..) {
        compare(heap, grain, (Some(old), new), (place, MAX_DEPTH), &mut found);
    }
    found.sort_unstable();
    found
}

fn compare(
    heap: &Heap,
    grain: Grain,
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
                compare(heap, grain, (None, item), member, found);
            }
            continue;
        }
        let key = heap.key(node, index);
        let old = before.and_then(|before| {
            let places = (index..before.len()).chain(0..index.min(before.len()));
            places.into_iter().find(|&at| heap.key(before, at) == key).map(|at| before.at(at))
        });
        if key.is_node() && old != Some(item) {
            compare(heap, grain, (None, key), member, found);
        }
        let name = if key.is_node() && grain == Grain::Fields { 0 } else { key.bits() };
        compare(heap, grain, (old, item), (mix(place, u64::from(name) + 3), depth - 1), found);
    }
}
