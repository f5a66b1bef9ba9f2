//! Hash-consed values, shared by all workers. Each distinct set, tuple and function is stored once
//! and named by a [`Word`], so a state is a few words and comparing values is comparing words.
//!
//! Nodes are freed only all at once, down to those of the compiled code. An operation returns `None` wherever the reference evaluator
//! might fail or do something else, and the caller then leaves the work to that evaluator.

mod convert;
mod digest;
mod function;
mod index;
mod order;
mod parcel;
mod portable;
mod set;
mod skeleton;
mod store;
mod word;

pub use store::{Store, stir};
pub use word::{Class, Word};

use super::fingerprint::Digest;
use crate::value::{Lazy, Str, Strings, Value};
use index::Index;
use indexmap::IndexSet;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{OnceLock, RwLock};

/// The most cells that a worker reserves ahead.
const MAX_PLOT: usize = 1 << 12;

/// A node is a header, the set of a function's keys, its skeleton and its digest once those are
/// known, and the items.
const SKELETON_AT: usize = 2;
const DIGEST_AT: usize = 3;
const ITEMS_AT: usize = 7;
const HAS_POINTS: u32 = 0b100;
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
    /// Like them, as a string and as a model value: the digest, and the number among the points.
    names: Vec<[OnceLock<Digest>; 2]>,
    points: Vec<[Option<u32>; 2]>,
    table: RwLock<IndexSet<Value, foldhash::fast::RandomState>>,
    /// The cells, and the values of the table, that no collection frees.
    lasting: (usize, usize),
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

    /// Whether a permutation of the points may change it.
    #[inline]
    pub fn has_points(self) -> bool {
        self.header & HAS_POINTS != 0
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
    /// The points are the names that a symmetry moves, ascending.
    pub fn new(strings: &Strings, points: &[Value]) -> Heap {
        let strings = strings.all();
        let both = |name: &Str| [Value::Str(name.clone()), Value::Model(name.clone())];
        let number = |name: Value| points.binary_search(&name).ok().map(|number| number as u32);
        // The cells are only reserved, but take their share of a limited address space.
        let most = (crate::memory::address_space() / 32).ilog2().clamp(16, Word::MAX_CELLS.ilog2());
        let mut sizes = (16..=most).rev();
        let cells = sizes.find_map(|bits| bytemuck::try_zeroed_slice_box(1 << bits).ok());
        Heap {
            cells: cells.expect("the least heap is smaller than the spec's tree"),
            // The node at offset 0 would be `Word::UNSET`.
            used: Padded(AtomicUsize::new(ITEMS_AT)),
            index: Index::new(),
            names: strings.iter().map(|_| Default::default()).collect(),
            points: strings
                .iter()
                .filter(|_| !points.is_empty())
                .map(|it| both(it).map(number))
                .collect(),
            strings,
            lasting: (ITEMS_AT, 0),
            table: RwLock::new([Lazy::Nat, Lazy::Int].into_iter().map(Value::from).collect()),
        }
    }

    #[inline]
    pub fn node(&self, word: Word) -> Option<Node<'_>> {
        if !word.is_node() {
            return None;
        }
        let ([header, keys, ..], rest) =
            self.cells.get(word.offset()..)?.split_first_chunk::<ITEMS_AT>()?;
        let header = header.load(Relaxed);
        let items = rest.get(..(header >> LENGTH_SHIFT) as usize)?;
        Some(Node { header, keys: Word(keys.load(Relaxed)), items })
    }

    #[inline]
    fn skeleton_cell(&self, word: Word) -> Option<&AtomicU32> {
        self.cells.get(word.offset() + SKELETON_AT).filter(|_| word.is_node())
    }

    #[inline]
    pub fn shaped(&self, word: Word, shape: Shape) -> Option<Node<'_>> {
        self.node(word).filter(|node| node.shape() == shape)
    }

    /// The item at a place of a function, if it has these keys.
    #[inline(always)]
    pub fn item_if_keyed(&self, function: Word, keys: Word, place: u32) -> Option<Word> {
        let cell =
            |at: usize| self.cells.get(function.offset() + at).map(|cell| Word(cell.load(Relaxed)));
        let is_keyed = function.is_node() && keys != Word::UNSET && cell(1)? == keys;
        if is_keyed { cell(ITEMS_AT + place as usize) } else { None }
    }

    /// A tuple, or any other function.
    #[inline]
    pub fn function(&self, word: Word) -> Option<Node<'_>> {
        self.node(word).filter(|node| node.shape() != Shape::Set)
    }

    /// The number of a name among the points.
    #[inline]
    pub fn point(&self, word: Word) -> Option<u32> {
        let is_name = word.is_model() || word.is(Class::Str);
        self.points.get(word.index()).filter(|_| is_name)?[usize::from(word.is_model())]
    }

    /// Whether it is a set that is not listed, and that a permutation of the points may change.
    #[inline]
    pub fn hides_points(&self, word: Word) -> bool {
        let is_point = |value: &Value| match value {
            Value::Str(name) | Value::Model(name) => {
                (self.strings.binary_search(name)).is_ok_and(|rank| {
                    self.points[rank][usize::from(matches!(value, Value::Model(_)))].is_some()
                })
            }
            _ => false,
        };
        word.is(Class::Opaque) && !self.points.is_empty() && self.export(word).has_part(&is_point)
    }

    /// About what a collection would free, with its part of the index.
    pub fn bytes(&self) -> usize {
        const TABLED_BYTES: usize = 96;
        let tabled = self.table.read().expect("the table does not panic").len() - self.lasting.1;
        (self.used.0.load(Relaxed) - self.lasting.0) * size_of::<u32>() / 2 * 3
            + tabled * TABLED_BYTES
    }

    /// Has all values so far outlast every collection.
    pub fn keep(&mut self) {
        self.lasting =
            (*self.used.0.get_mut(), self.table.get_mut().expect("the table does not panic").len());
    }

    /// Frees all others. No worker may be at work, and each needs a new [`Store`].
    pub fn collect(&self) {
        let (cells, tabled) = self.lasting;
        self.index.retain(|word| {
            let skeleton = self.skeleton_cell(word).filter(|_| word.offset() < cells);
            skeleton.inspect(|cell| cell.store(Word::UNSET.0, Relaxed)).is_some()
        });
        self.table.write().expect("the table does not panic").truncate(tabled);
        self.used.0.store(cells, Relaxed);
    }

    fn allocate(&self, plot: &mut Plot, shape: Shape, keys: Word, items: &[Word]) -> Option<Word> {
        if items.len() >> (32 - LENGTH_SHIFT) != 0
            || items.iter().any(|item| item.is(Class::Described))
        {
            return None;
        }
        let has_points = |word: Word| match self.node(word) {
            Some(node) => node.has_points(),
            None => self.point(word).is_some() || self.hides_points(word),
        };
        let is_moved =
            !self.points.is_empty() && (has_points(keys) || items.iter().copied().any(has_points));
        let flag = if is_moved { HAS_POINTS } else { 0 };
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
        let (head, rest) = cells.split_first_chunk::<ITEMS_AT>()?;
        head.iter()
            .zip([header, keys.0, 0, 0, 0, 0, 0])
            .for_each(|(cell, content)| cell.store(content, Relaxed));
        rest.iter().zip(items).for_each(|(cell, item)| cell.store(item.0, Relaxed));
        Some(Word::node(offset))
    }
}
