//! The order of `value::order`, on words. Shared parts are skipped, since they are equal words.

use super::{Class, Heap, Node, Shape, Word};
use std::cmp::Ordering;

/// An `Err` if the values clash.
pub(super) type Checked = Result<Ordering, Ordering>;

impl Heap {
    /// TLA+'s `=`.
    #[inline]
    pub fn equals(&self, a: Word, b: Word) -> Option<bool> {
        if a == b || a.is_scalar_like(b) { Some(a == b) } else { self.equals_by_parts(a, b) }
    }

    fn equals_by_parts(&self, a: Word, b: Word) -> Option<bool> {
        match a.is_in_table() || b.is_in_table() {
            true => self.export(a).equals(&self.export(b)).ok(),
            false => self.compare(a, b).ok().map(Ordering::is_eq),
        }
    }

    #[inline]
    pub(super) fn compare(&self, a: Word, b: Word) -> Checked {
        match a == b || a.is_scalar_like(b) {
            true if a.0 & 1 == 1 => Ok((a.0 as i32).cmp(&(b.0 as i32))),
            true => Ok(a.0.cmp(&b.0)),
            false => self.compare_unlike(a, b),
        }
    }

    #[inline]
    pub(super) fn order(&self, a: Word, b: Word) -> Ordering {
        self.compare(a, b).unwrap_or_else(|order| order)
    }

    fn compare_unlike(&self, a: Word, b: Word) -> Checked {
        if let (Some(one), Some(other)) = (self.node(a), self.node(b))
            && (one.shape() == Shape::Set) == (other.shape() == Shape::Set)
        {
            return self.compare_nodes(one, other);
        }
        let is_plain = |word: Word| !word.is_model() && !word.is_in_table();
        if a.is(Class::Model) && is_plain(b) {
            return Ok(Ordering::Less);
        }
        if b.is(Class::Model) && is_plain(a) {
            return Ok(Ordering::Greater);
        }
        let (a, b) = (self.export(a), self.export(b));
        a.compare(&b).map_err(|_| a.cmp(&b))
    }

    fn compare_nodes(&self, one: Node, other: Node) -> Checked {
        if one.len() != other.len() {
            return Ok(one.len().cmp(&other.len()));
        }
        let first_difference = |(a, b): (Word, Word)| (a != b).then(|| self.compare(a, b));
        let order = match one.keys == other.keys {
            true => one.iter().zip(other.iter()).find_map(first_difference),
            false => (0..one.len())
                .map(|index| (self.key(one, index), self.key(other, index)))
                .find_map(first_difference),
        };
        order.unwrap_or(Ok(Ordering::Equal))
    }

    /// The key at a position of a function.
    #[inline]
    pub fn key(&self, function: Node, index: usize) -> Word {
        match self.node(function.keys).filter(|_| function.shape() == Shape::Function) {
            Some(keys) => keys.at(index),
            None => Word::count(index + 1),
        }
    }
}
