//! Hash-consed values, shared by all workers. Each distinct set, tuple and function is stored once
//! and named by a [`Word`], so a state is a few words and comparing values is comparing words.
//!
//! Nodes are never freed. An operation returns `None` wherever the reference evaluator
//! might fail or do something else, and the caller then leaves the work to that evaluator.

mod convert;
mod function;
mod index;
mod order;
mod set;
mod skeleton;
mod store;
mod word;

pub use store::{Store, stir};
pub use word::{Class, Word};

use crate::value::{Lazy, Str, Strings, Value};
use index::Index;
use indexmap::IndexSet;
use std::ops::Range;
use std::sync::RwLock;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

/// The most cells that a worker reserves ahead.
const MAX_PLOT: usize = 1 << 12;

/// A node is a header, the set of a function's keys, its skeleton once that is known, and the items.
const ITEMS_AT: usize = 3;
const HAS_MODELS: u32 = 0b100;
const LENGTH_SHIFT: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// The items ascend in TLC's order.
    Set,
    Tuple,
    Function,
}

pub struct Heap {
    /// Only reserved: the system maps a page when it is first written. A word reaches another
    /// thread through the index or a join, so relaxed accesses see the whole of its node.
    cells: Box<[AtomicU32]>,
    used: Padded<AtomicUsize>,
    index: Index,
    /// Those that existed when the search began, ascending.
    strings: Vec<Str>,
    table: RwLock<IndexSet<Value, foldhash::fast::RandomState>>,
}

/// The cells that one worker has reserved for its next nodes, so that no two write side by side.
#[derive(Default)]
struct Plot {
    free: Range<usize>,
    /// How many it has had in all. It reserves no more than that ahead.
    had: usize,
}

/// Keeps what one worker writes off the cache lines that the others read.
#[repr(align(128))]
struct Padded<T>(T);

#[derive(Clone, Copy)]
pub struct Node<'h> {
    header: u32,
    /// For a function.
    pub keys: Word,
    items: &'h [AtomicU32],
}

impl<'h> Node<'h> {
    #[inline]
    pub fn shape(self) -> Shape {
        match self.header & 0b11 {
            0 => Shape::Set,
            1 => Shape::Tuple,
            _ => Shape::Function,
        }
    }

    /// Whether a permutation of model values may change it.
    #[inline]
    pub fn has_models(self) -> bool {
        self.header & HAS_MODELS != 0
    }

    #[inline]
    pub fn len(self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Word> {
        self.items.get(index).map(|cell| Word(cell.load(Relaxed)))
    }

    #[inline]
    pub fn at(self, index: usize) -> Word {
        Word(self.items[index].load(Relaxed))
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Word> + Clone + use<'h> {
        self.items.iter().map(|cell| Word(cell.load(Relaxed)))
    }

    #[inline]
    fn is(self, shape: Shape, keys: Word, items: &[Word]) -> bool {
        self.shape() == shape
            && self.keys == keys
            && self.len() == items.len()
            && self.iter().zip(items).all(|(own, item)| own == *item)
    }
}

impl Heap {
    pub fn new(strings: &Strings) -> Heap {
        // The cells are only reserved, but take their share of a limited address space.
        let most = (crate::memory::address_space() / 32).ilog2().clamp(16, Word::MAX_CELLS.ilog2());
        let mut sizes = (16..=most).rev();
        let cells = sizes.find_map(|bits| bytemuck::try_zeroed_slice_box(1 << bits).ok());
        Heap {
            cells: cells.expect("the least heap is smaller than the spec's tree"),
            // The node at offset 0 would be `Word::UNSET`.
            used: Padded(AtomicUsize::new(ITEMS_AT)),
            index: Index::new(),
            strings: strings.all(),
            table: RwLock::new([Lazy::Nat, Lazy::Int].into_iter().map(Value::from).collect()),
        }
    }

    #[inline]
    pub fn node(&self, word: Word) -> Option<Node<'_>> {
        if !word.is_node() {
            return None;
        }
        let ([header, keys, _], rest) = self.cells.get(word.offset()..)?.split_first_chunk()?;
        let header = header.load(Relaxed);
        let items = rest.get(..(header >> LENGTH_SHIFT) as usize)?;
        Some(Node { header, keys: Word(keys.load(Relaxed)), items })
    }

    #[inline]
    fn skeleton_cell(&self, word: Word) -> Option<&AtomicU32> {
        self.cells.get(word.offset() + ITEMS_AT - 1).filter(|_| word.is_node())
    }

    #[inline]
    pub fn shaped(&self, word: Word, shape: Shape) -> Option<Node<'_>> {
        self.node(word).filter(|node| node.shape() == shape)
    }

    /// A tuple, or any other function.
    #[inline]
    pub fn function(&self, word: Word) -> Option<Node<'_>> {
        self.node(word).filter(|node| node.shape() != Shape::Set)
    }

    pub fn bytes(&self) -> usize {
        self.used.0.load(Relaxed) * size_of::<u32>()
    }

    fn allocate(&self, plot: &mut Plot, shape: Shape, keys: Word, items: &[Word]) -> Option<Word> {
        if items.len() >> (32 - LENGTH_SHIFT) != 0
            || items.iter().any(|item| item.is(Class::Described))
        {
            return None;
        }
        let has_models = |word: &Word| {
            word.is_model()
                || word.is(Class::Opaque)
                || self.node(*word).is_some_and(Node::has_models)
        };
        let flag = if has_models(&keys) || items.iter().any(has_models) { HAS_MODELS } else { 0 };
        let header = (items.len() as u32) << LENGTH_SHIFT | flag | shape as u32;
        let size = ITEMS_AT + items.len();
        if plot.free.len() < size {
            // Little is wasted, since a plot holds many nodes or just this one.
            let ahead = plot.had.min(MAX_PLOT);
            let reserved = if ahead < 8 * size { size } else { ahead };
            let start = self.used.0.fetch_add(reserved, Relaxed);
            (plot.free, plot.had) = (start..start + reserved, plot.had + reserved);
        }
        let offset = plot.free.start;
        plot.free.start += size;
        let cells = self.cells.get(offset..offset + size)?;
        let contents =
            [header, keys.0, Word::UNSET.0].into_iter().chain(items.iter().map(|item| item.0));
        cells.iter().zip(contents).for_each(|(cell, content)| cell.store(content, Relaxed));
        Some(Word::node(offset))
    }
}
