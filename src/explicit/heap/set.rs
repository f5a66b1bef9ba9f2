//! Operations on sets of words.

use super::convert::LIST_AT_ONCE;
use super::{Class, Node, Shape, Store, Word};
use crate::ir::Op;
use std::cmp::Ordering;

/// Up to this length, going through words is quicker than searching them by their order.
const SCANNED: usize = 64;

impl<'h> Store<'h> {
    /// The set of the words on the stack from `base` up, in any order.
    pub fn set(&mut self, base: usize) -> Option<Word> {
        let (heap, items) = (self.heap, &mut self.stack[base..]);
        if items.len() > 1 {
            if items.iter().any(|item| item.is(Class::Described)) {
                return None;
            }
            self.work += 4 * items.len() as u64;
            items.sort_by(|&a, &b| heap.order(a, b));
            let mut kept = 1;
            for index in 1..items.len() {
                if heap.compare(items[kept - 1], items[index]).ok()?.is_ne() {
                    items[kept] = items[index];
                    kept += 1;
                }
            }
            self.stack.truncate(base + kept);
        }
        self.intern(Shape::Set, Word::UNSET, base)
    }

    /// The form that a value takes in a state.
    #[inline]
    pub fn canonical(&mut self, word: Word) -> Option<Word> {
        if word.is(Class::Described) { self.listed(word) } else { Some(word) }
    }

    #[cold]
    fn listed(&mut self, set: Word) -> Option<Word> {
        self.cached(Op::Force, [set, Word::UNSET], |this| {
            this.import_elements(&this.heap.export(set))
        })
    }

    #[inline]
    pub fn elements(&mut self, set: Word) -> Option<Node<'h>> {
        self.heap.shaped(self.canonical(set)?, Shape::Set)
    }

    /// `None` also for a range that is better left described.
    pub fn range(&mut self, low: Word, high: Word) -> Option<Word> {
        let (first, last) = (low.as_int()?, high.as_int()?);
        if last - first >= LIST_AT_ONCE as i64 {
            return None;
        }
        self.cached(Op::Range, [low, high], |this| {
            this.build(Shape::Set, Word::UNSET, (first..=last).filter_map(Word::int))
        })
    }

    #[inline]
    pub fn contains(&mut self, set: Word, element: Word) -> Option<bool> {
        match (self.heap.shaped(set, Shape::Set), element.as_int()) {
            (Some(items), _) if items.len() <= SCANNED => {
                if items.iter().any(|item| item == element) {
                    return Some(true);
                }
                // The elements do not clash with one another, and model values come first.
                let last = items.get(items.len().wrapping_sub(1));
                if element.is(Class::Model)
                    || last.is_none_or(|last| last.is_scalar_like(element))
                    || self.is_comparable(element, set)
                {
                    return Some(false);
                }
            }
            (None, Some(number)) if set == Word::NAT => return Some(number >= 0),
            (None, Some(_)) if set == Word::INT => return Some(true),
            _ => {}
        }
        self.search(set, element)
    }

    fn search(&mut self, set: Word, element: Word) -> Option<bool> {
        let heap = self.heap;
        let found = self.cached(Op::In, [element, set], |this| {
            let Some(items) = heap.shaped(set, Shape::Set).filter(|_| !element.is_in_table())
            else {
                return heap.export(set).contains(&heap.export(element)).ok().map(Word::from);
            };
            Some(this.place(items, element)?.is_ok().into())
        });
        found?.as_bool()
    }

    /// Where an element is or belongs. If it clashes with any item, it meets one on the way.
    fn place(&mut self, items: Node, element: Word) -> Option<Result<usize, usize>> {
        let (mut low, mut high) = (0, items.len());
        while low < high {
            let middle = low + (high - low) / 2;
            self.work += 3;
            match self.heap.compare(element, items.at(middle)).ok()? {
                Ordering::Equal => return Some(Ok(middle)),
                Ordering::Less => high = middle,
                Ordering::Greater => low = middle + 1,
            }
        }
        Some(Err(low))
    }

    pub fn union(&mut self, left: Word, right: Word) -> Option<Word> {
        let heap = self.heap;
        let (a, b) = (heap.shaped(left, Shape::Set)?, heap.shaped(right, Shape::Set)?);
        if a.len() == 0 || b.len() == 0 {
            return Some(if a.len() == 0 { right } else { left });
        }
        if b.len() == 1 && a.len() <= SCANNED && a.iter().any(|item| item == b.at(0)) {
            return Some(left);
        }
        self.cached(Op::Union, [left, right], |this| {
            let (many, few) = if a.len() < b.len() { (b, a) } else { (a, b) };
            let (base, mut copied) = (this.stack.len(), 0);
            for element in few.iter() {
                if let Err(place) = this.place(many, element)? {
                    this.stack.extend(many.iter().take(place).skip(copied));
                    this.stack.push(element);
                    copied = place;
                }
            }
            this.stack.extend(many.iter().skip(copied));
            this.intern(Shape::Set, Word::UNSET, base)
        })
    }

    /// An intersection or a difference.
    pub fn narrow(&mut self, op: Op, left: Word, right: Word) -> Option<Word> {
        self.cached(op, [left, right], |this| {
            let swaps = op == Op::Intersection && left.is(Class::Opaque);
            let (listed, tested) = if swaps { (right, left) } else { (left, right) };
            if swaps && !this.heap.export(left).is_set() {
                return None;
            }
            let (items, base) = (this.elements(listed)?, this.stack.len());
            for element in items.iter() {
                if this.contains(tested, element)? == (op == Op::Intersection) {
                    this.stack.push(element);
                }
            }
            this.intern(Shape::Set, Word::UNSET, base)
        })
    }

    pub fn is_subset(&mut self, left: Word, right: Word) -> Option<Word> {
        self.cached(Op::Subseteq, [left, right], |this| {
            for element in this.elements(left)?.iter() {
                if !this.contains(right, element)? {
                    return Some(Word::FALSE);
                }
            }
            Some(Word::TRUE)
        })
    }

    /// TLA+'s `UNION`.
    pub fn flattened(&mut self, sets: Word) -> Option<Word> {
        self.cached(Op::BigUnion, [sets, Word::UNSET], |this| {
            let (sets, base) = (this.elements(sets)?, this.stack.len());
            for set in sets.iter() {
                this.stack.extend(this.heap.shaped(set, Shape::Set)?.iter());
            }
            this.set(base)
        })
    }
}
