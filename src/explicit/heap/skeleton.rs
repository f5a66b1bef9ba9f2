//! Tells from their types alone that two values cannot clash, which spares a search for a clash.
//!
//! The *skeleton* of a node is a node with one sample in place of all scalars of a type. That of a
//! set has each distinct skeleton of its elements once. A model has few skeletons, so what is found
//! out about them stays in the cache.

use super::{Class, Node, Shape, Store, Word};
use crate::ir::Op;
use std::sync::atomic::Ordering::{Acquire, Release};

/// A set with more kinds of elements is left to the search.
const MAX_KINDS: usize = 16;
/// Stands for whatever may clash with anything.
const UNKNOWN: Word = Word::atom(Class::TypedModel, 0);

impl Store<'_> {
    /// Whether comparing `element` with any element of the set is known not to be an error.
    #[inline]
    pub(super) fn is_comparable(&mut self, element: Word, set: Word) -> bool {
        let (element, set) = (self.skeleton(element), self.skeleton(set));
        let answer = self.cached(Op::Equal, [element, set], |this| {
            Some(this.heap.node(set)?.iter().all(|other| this.are_alike(element, other)).into())
        });
        answer == Some(Word::TRUE)
    }

    #[inline]
    fn skeleton(&mut self, word: Word) -> Word {
        match self.heap.skeleton_cell(word).map(|cell| Word(cell.load(Acquire))) {
            Some(Word::UNSET) => self.find_skeleton(word),
            Some(known) => known,
            None if word.as_int().is_some() => Word::count(0),
            None => [Class::Model, Class::Str, Class::Bool]
                .into_iter()
                .find(|&class| word.is(class))
                .map_or(UNKNOWN, |class| Word::atom(class, 0)),
        }
    }

    #[inline(never)]
    fn find_skeleton(&mut self, word: Word) -> Word {
        let (Some(node), Some(cell)) = (self.heap.node(word), self.heap.skeleton_cell(word)) else {
            return UNKNOWN;
        };
        let (base, is_set) = (self.stack.len(), node.shape() == Shape::Set);
        for item in node.iter() {
            let part = self.skeleton(item);
            if !is_set || !self.stack[base..].iter().take(MAX_KINDS + 1).any(|&other| other == part)
            {
                self.stack.push(part);
            }
        }
        let skeleton = match is_set && self.stack.len() - base > MAX_KINDS {
            true => None,
            false => self.intern(node.shape(), node.keys, base),
        };
        self.stack.truncate(base);
        let skeleton = skeleton.unwrap_or(UNKNOWN);
        cell.store(skeleton.0, Release);
        skeleton
    }

    /// For skeletons.
    fn are_alike(&self, a: Word, b: Word) -> bool {
        let (Some(one), Some(other)) = (self.heap.node(a), self.heap.node(b)) else {
            return a != UNKNOWN
                && b != UNKNOWN
                && (a == b || a.is(Class::Model) || b.is(Class::Model));
        };
        let pairwise = |one: Node, other: Node| {
            one.iter().zip(other.iter()).all(|(a, b)| self.are_alike(a, b))
        };
        match (one.shape(), other.shape()) {
            (Shape::Set, Shape::Set) => {
                one.iter().all(|a| other.iter().all(|b| self.are_alike(a, b)))
            }
            (Shape::Set, _) | (_, Shape::Set) => false,
            _ if one.len() != other.len() => true,
            _ if one.keys == other.keys => pairwise(one, other),
            (Shape::Function, Shape::Function) => self.heap.compare(one.keys, other.keys).is_ok(),
            _ => false,
        }
    }
}
