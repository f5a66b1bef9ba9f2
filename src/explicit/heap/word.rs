//! A value in 32 bits. Equal values are equal words, but for a [`Class::Described`] set.

/// The low bits tell an integer (`1`), a node of the heap (`00`) and an atom (`10`) apart. An atom
/// has a [`Class`] in the next three, and above them its rank or its place in a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word(pub(super) u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A model value without a type, which differs from anything else and precedes it.
    Model,
    Bool,
    Str,
    TypedModel,
    /// Kept as the evaluator's value: a wide integer, a computed string, a set that is too large
    /// to list.
    Opaque,
    /// Likewise, for a set that could be listed. It never enters a node or a state.
    Described,
}

const CLASS_BITS: u32 = 5;
const CLASS_MASK: u32 = (1 << CLASS_BITS) - 1;

impl Word {
    /// No value at all: what a variable holds before it is assigned.
    pub const UNSET: Word = Word(0);
    pub const FALSE: Word = Word::atom(Class::Bool, 0);
    pub const TRUE: Word = Word::atom(Class::Bool, 1);
    pub(super) const NAT: Word = Word::atom(Class::Opaque, 0);
    pub(super) const INT: Word = Word::atom(Class::Opaque, 1);

    pub const MAX_INT: i64 = (1 << 30) - 1;
    pub(super) const MAX_ATOMS: usize = 1 << (32 - CLASS_BITS);
    pub(super) const MAX_CELLS: usize = 1 << 30;

    #[inline]
    pub(super) const fn atom(class: Class, index: usize) -> Word {
        Word((index as u32) << CLASS_BITS | (class as u32) << 2 | 0b10)
    }

    pub(super) fn node(offset: usize) -> Word {
        Word((offset as u32) << 2)
    }

    #[inline]
    pub fn int(number: i64) -> Option<Word> {
        (-Word::MAX_INT..=Word::MAX_INT).contains(&number).then_some(Word((number as u32) << 1 | 1))
    }

    /// For a length or an index, which the size of the heap keeps in range.
    #[inline]
    pub fn count(count: usize) -> Word {
        Word((count as u32) << 1 | 1)
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn as_int(self) -> Option<i64> {
        (self.0 & 1 == 1).then_some(i64::from(self.0 as i32 >> 1))
    }

    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        self.is(Class::Bool).then_some(self == Word::TRUE)
    }

    #[inline]
    pub fn is(self, class: Class) -> bool {
        self.0 & CLASS_MASK == Word::atom(class, 0).0
    }

    #[inline]
    pub fn is_node(self) -> bool {
        self.0 & 0b11 == 0
    }

    #[inline]
    pub fn is_model(self) -> bool {
        self.is(Class::Model) || self.is(Class::TypedModel)
    }

    #[inline]
    pub fn is_in_table(self) -> bool {
        self.is(Class::Opaque) || self.is(Class::Described)
    }

    /// Whether these are two integers, Booleans, strings or plain model values. Such words are
    /// ordered as signed numbers.
    #[inline]
    pub(super) fn is_scalar_like(self, other: Word) -> bool {
        self.0 & other.0 & 1 == 1
            || (self.0 ^ other.0) & CLASS_MASK == 0
                && (self.is(Class::Str) || self.is(Class::Model) || self.is(Class::Bool))
    }

    /// An atom's rank or place.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 >> CLASS_BITS) as usize
    }

    #[inline]
    pub(super) fn offset(self) -> usize {
        (self.0 >> 2) as usize
    }
}

impl From<bool> for Word {
    #[inline]
    fn from(truth: bool) -> Self {
        Word::atom(Class::Bool, truth as usize)
    }
}
