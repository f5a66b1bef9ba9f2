//! One worker's way into the heap: a stack to build nodes on, and caches of what it has used.

use super::index::View;
use super::{Heap, Plot, Shape, Word};
use crate::ir::Op;

pub struct Store<'h> {
    pub heap: &'h Heap,
    /// The items of the nodes that are being built, innermost last.
    pub stack: Vec<Word>,
    /// Roughly the steps taken, by which the worth of remembering a result is judged.
    pub work: u64,
    view: View,
    plot: Plot,
    /// Nodes with their hashes, by hash.
    recent: Cache<(u32, Word)>,
    results: Cache<Outcome>,
    /// Direct-mapped: a set of keys with a key, and the place of the one in the other.
    pub(super) positions: Box<[([Word; 2], Word); 1 << 10]>,
}

#[derive(Clone, Copy, Default)]
struct Outcome {
    op: Option<Op>,
    operands: [Word; 2],
    result: Word,
}

/// Direct-mapped. It starts small and grows with its misses, so that a small model pays little.
struct Cache<T> {
    slots: Vec<T>,
    misses: usize,
}

const MAX_SLOTS: usize = 1 << 17;
const INTERNING_WORK: u64 = 6;

impl<T: Copy + Default> Cache<T> {
    fn new() -> Self {
        Cache { slots: vec![T::default(); 4], misses: 0 }
    }

    #[inline]
    fn get(&self, hash: u32) -> T {
        self.slots[hash as usize & (self.slots.len() - 1)]
    }

    fn put(&mut self, hash: u32, entry: T) {
        self.misses += 1;
        if self.misses > self.slots.len() / 4 && self.slots.len() < MAX_SLOTS {
            // An entry belongs in one of its two copies.
            self.slots.extend_from_within(..);
        }
        let mask = self.slots.len() - 1;
        self.slots[hash as usize & mask] = entry;
    }
}

/// A quick hash for tables whose entries are compared in full.
#[inline]
pub fn stir(hash: u64, word: Word) -> u64 {
    (hash.rotate_left(23) ^ u64::from(word.0)).wrapping_mul(0xf135_7aea_2e62_a9c5)
}

#[inline]
fn folded(hash: u64) -> u32 {
    (hash >> 32) as u32
}

impl<'h> Store<'h> {
    pub fn new(heap: &'h Heap) -> Self {
        Store {
            heap,
            stack: Vec::new(),
            work: 0,
            view: View::default(),
            plot: Plot::default(),
            recent: Cache::new(),
            results: Cache::new(),
            positions: Box::new([Default::default(); _]),
        }
    }

    /// Drops all words, after a collection.
    pub fn forget(&mut self) {
        (self.view, self.plot) = Default::default();
        self.recent.slots.fill(Default::default());
        self.results.slots.fill(Default::default());
        self.positions.fill(Default::default());
    }

    /// The node whose items are on the stack from `base` up, which are taken off.
    #[inline]
    pub fn intern(&mut self, shape: Shape, keys: Word, base: usize) -> Option<Word> {
        let items = &self.stack[base..];
        if items.len() > crate::value::MAX_LISTED && shape == Shape::Set {
            return None;
        }
        self.work += INTERNING_WORK + items.len() as u64 / 2;
        // Two words at a time halve the chain of multiplications.
        let (pairs, odd) = items.as_chunks();
        let pair = |hash: u64, &[a, b]: &[Word; 2]| stir(hash ^ u64::from(b.0) << 9, a);
        let hash = folded(
            odd.iter().copied().fold(pairs.iter().fold(stir(shape as u64 + 1, keys), pair), stir),
        );
        let (recent_hash, mut word) = self.recent.get(hash);
        if recent_hash != hash
            || word == Word::UNSET
            || !self.heap.node(word)?.is(shape, keys, items)
        {
            let (heap, plot) = (self.heap, &mut self.plot);
            let is_it = |word| heap.node(word).is_some_and(|node| node.is(shape, keys, items));
            word = heap
                .index
                .intern(&mut self.view, hash, is_it, || heap.allocate(plot, shape, keys, items))?;
            self.recent.put(hash, (hash, word));
            self.work += 2 * INTERNING_WORK;
        }
        self.stack.truncate(base);
        Some(word)
    }

    pub fn build(
        &mut self,
        shape: Shape,
        keys: Word,
        items: impl IntoIterator<Item = Word>,
    ) -> Option<Word> {
        let base = self.stack.len();
        self.stack.extend(items);
        self.intern(shape, keys, base)
    }

    /// The result of an operation, which is computed only if it is not remembered.
    #[inline]
    pub fn cached(
        &mut self,
        op: Op,
        operands: [Word; 2],
        compute: impl FnOnce(&mut Self) -> Option<Word>,
    ) -> Option<Word> {
        let hash = folded(operands.into_iter().fold(0, stir));
        let known = self.results.get(hash);
        self.work += 2;
        if known.operands == operands && known.op == Some(op) {
            return Some(known.result);
        }
        self.compute(hash, (op, operands), compute)
    }

    #[inline(never)]
    fn compute(
        &mut self,
        hash: u32,
        (op, operands): (Op, [Word; 2]),
        compute: impl FnOnce(&mut Self) -> Option<Word>,
    ) -> Option<Word> {
        self.work += INTERNING_WORK;
        let result = compute(self)?;
        self.results.put(hash, Outcome { op: Some(op), operands, result });
        Some(result)
    }
}
