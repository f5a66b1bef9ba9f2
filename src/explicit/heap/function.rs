//! Operations on functions of words, which tuples, sequences and records all are.

use super::{Class, Node, Shape, Store, Word, stir};
use crate::ir::Op;

impl Store<'_> {
    /// The function from the elements of a listed set to the words on the stack from `base` up.
    pub fn function(&mut self, keys: Word, base: usize) -> Option<Word> {
        match are_indices(self.heap.node(keys)?) {
            true => self.intern(Shape::Tuple, Word::UNSET, base),
            false => self.intern(Shape::Function, keys, base),
        }
    }

    /// Where a function keeps its value for `key`; the inner `None` is for a key outside it.
    #[inline(always)]
    pub fn position(&mut self, function: Node, key: Word) -> Option<Option<usize>> {
        if function.shape() == Shape::Tuple {
            let index = key.as_int().map(|index| (index - 1) as usize);
            return Some(index.filter(|&index| index < function.len()));
        }
        let slot = (stir(function.keys.0.into(), key) >> 54) as usize;
        if self.positions[slot].0 != [function.keys, key] {
            self.positions[slot] = ([function.keys, key], self.find_key(function.keys, key)?);
        }
        Some(self.positions[slot].1.as_int().map(|position| position as usize))
    }

    /// The position, or `FALSE`.
    #[inline(never)]
    fn find_key(&self, keys: Word, key: Word) -> Option<Word> {
        let items = self.heap.node(keys).filter(|_| !key.is(Class::Described))?;
        let (mut low, mut high) = (0, items.len());
        while low < high {
            let middle = low + (high - low) / 2;
            match self.heap.order(items.at(middle), key).is_lt() {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        Some(if items.get(low) == Some(key) { Word::count(low) } else { Word::FALSE })
    }

    #[inline(always)]
    pub fn apply(&mut self, function: Word, key: Word) -> Option<Word> {
        let function = self.heap.function(function)?;
        function.get(self.position(function, key)??)
    }

    pub fn domain(&mut self, function: Word) -> Option<Word> {
        let function = self.heap.function(function)?;
        match function.shape() {
            Shape::Function => Some(function.keys),
            _ => self.range(Word::count(1), Word::count(function.len())),
        }
    }

    pub fn has_domain(&mut self, function: Node, domain: Word) -> Option<bool> {
        let domain = self.canonical(domain)?;
        let keys = self.heap.shaped(domain, Shape::Set)?;
        Some(match function.shape() {
            Shape::Function => function.keys == domain,
            _ => keys.len() == function.len() && are_indices(keys),
        })
    }

    /// `key :> value`
    pub fn maplet(&mut self, key: Word, value: Word) -> Option<Word> {
        let (keys, base) = (self.build(Shape::Set, Word::UNSET, [key])?, self.stack.len());
        self.stack.push(value);
        self.function(keys, base)
    }

    /// `left @@ right`
    pub fn merged(&mut self, left: Word, right: Word) -> Option<Word> {
        self.cached(Op::Merge, [left, right], |this| {
            let domains = (this.domain(left)?, this.domain(right)?);
            let (keys, base) = (this.union(domains.0, domains.1)?, this.stack.len());
            for key in this.heap.node(keys)?.iter() {
                let value = this.apply(left, key).or_else(|| this.apply(right, key))?;
                this.stack.push(value);
            }
            this.function(keys, base)
        })
    }
}

/// Whether a set is `1..n`.
#[inline]
fn are_indices(keys: Node) -> bool {
    keys.len() == 0
        || keys.at(0) == Word::count(1) && keys.at(keys.len() - 1) == Word::count(keys.len())
}
