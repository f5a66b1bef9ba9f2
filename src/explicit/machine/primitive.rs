//! The common cases of the primitives. Any other case is computed by the reference evaluator.

use super::Machine;
use crate::explicit::compile::code::Code;
use crate::explicit::heap::{Class, Shape, Word};
use crate::ir::Op;
use crate::value::Value;
use smallvec::SmallVec;

impl Machine<'_> {
    /// A quick attempt that fails may leave items on the stack.
    #[inline(always)]
    fn or_by_reference(
        &mut self,
        op: Op,
        operands: &[Word],
        quick: impl FnOnce(&mut Self) -> Option<Word>,
    ) -> Option<Word> {
        let base = self.store.stack.len();
        quick(self).or_else(|| {
            self.store.stack.truncate(base);
            self.store.by_reference(op, operands, self.context.program)
        })
    }

    #[inline(never)]
    pub(super) fn unary(&mut self, op: Op, operand: Word) -> Option<Word> {
        self.or_by_reference(op, &[operand], |Machine { store, .. }| {
            let sequence = store.heap.shaped(operand, Shape::Tuple);
            match op {
                Op::Negate => Word::int(-operand.as_int()?),
                Op::Cardinality => Some(Word::count(store.heap.shaped(operand, Shape::Set)?.len())),
                Op::IsFiniteSet => store.heap.shaped(operand, Shape::Set).map(|_| Word::TRUE),
                Op::Len => Some(Word::count(sequence?.len())),
                Op::Head => sequence?.get(0),
                Op::Tail => {
                    let items = sequence.filter(|items| items.len() > 0)?;
                    store.build(Shape::Tuple, Word::UNSET, items.iter().skip(1))
                }
                Op::Domain => store.domain(operand),
                Op::BigUnion => store.flattened(operand),
                Op::Force => store.canonical(operand),
                _ => None,
            }
        })
    }

    #[inline(always)]
    pub(super) fn binary(&mut self, op: Op, left: Word, right: Word) -> Option<Word> {
        if let (Some(a), Some(b)) = (left.as_int(), right.as_int()) {
            let result = match op {
                Op::Less => Some((a < b).into()),
                Op::AtMost => Some((a <= b).into()),
                Op::Greater => Some((a > b).into()),
                Op::AtLeast => Some((a >= b).into()),
                Op::Add => Word::int(a + b),
                Op::Subtract => Word::int(a - b),
                Op::Multiply => Word::int(a * b),
                Op::Divide if b > 0 => Word::int((a as i32).div_euclid(b as i32).into()),
                Op::Modulo if b > 0 => Word::int((a as i32).rem_euclid(b as i32).into()),
                _ => None,
            };
            if result.is_some() {
                return result;
            }
        }
        self.compound(op, left, right)
    }

    #[inline(never)]
    fn compound(&mut self, op: Op, left: Word, right: Word) -> Option<Word> {
        match op {
            Op::Subseteq => return self.store.is_subset(left, right),
            Op::Intersection | Op::Difference => return self.store.narrow(op, left, right),
            _ => {}
        }
        self.or_by_reference(op, &[left, right], |Machine { store, .. }| {
            let heap = store.heap;
            let sequence = |word| heap.shaped(word, Shape::Tuple);
            match op {
                Op::Equivalent => Some((left.as_bool()? == right.as_bool()?).into()),
                Op::Union => store.union(left, right),
                Op::Range => store.range(left, right),
                Op::Append => {
                    store.build(Shape::Tuple, Word::UNSET, sequence(left)?.iter().chain([right]))
                }
                Op::Concat => {
                    let items = sequence(left)?.iter().chain(sequence(right)?.iter());
                    store.build(Shape::Tuple, Word::UNSET, items)
                }
                Op::Maplet => store.maplet(left, right),
                Op::Merge => store.merged(left, right),
                _ => None,
            }
        })
    }

    pub(super) fn primitive(&mut self, op: Op, operands: &[Code]) -> Option<Word> {
        match (op, operands) {
            (Op::Set, _) => return self.push_all(operands).and_then(|base| self.store.set(base)),
            (Op::Tuple, _) => {
                let base = self.push_all(operands)?;
                return self.store.intern(Shape::Tuple, Word::UNSET, base);
            }
            (Op::Record, [Code::Constant(fields), values @ ..]) => {
                let base = self.push_all(values)?;
                return self.store.function(*fields, base);
            }
            _ => {}
        }
        let base = self.push_all(operands)?;
        let values: SmallVec<[Word; 8]> = self.store.stack.drain(base..).collect();
        self.or_by_reference(op, &values, |Machine { store, .. }| {
            let &[sequence, first, last] = &values[..] else { return None };
            let items = store.heap.shaped(sequence, Shape::Tuple)?;
            let (first, last) = (first.as_int()?, last.as_int()?);
            match op {
                Op::Component if last as usize == items.len() => items.get(first as usize - 1),
                Op::SubSeq if first >= 1 && (0..=items.len() as i64).contains(&last) => {
                    let part = items.iter().take(last as usize).skip(first as usize - 1);
                    store.build(Shape::Tuple, Word::UNSET, part)
                }
                _ => None,
            }
        })
    }

    pub(super) fn is_between(&mut self, element: Word, low: Word, high: Word) -> Option<bool> {
        match (element.as_int(), low.as_int(), high.as_int()) {
            (Some(number), Some(low), Some(high)) => Some((low..=high).contains(&number)),
            (None, Some(_), Some(_)) if element.is(Class::Model) => Some(false),
            _ => {
                let [element, low, high] =
                    [element, low, high].map(|word| self.store.heap.export(word));
                Value::interval(&low, &high).ok()?.contains(&element).ok()
            }
        }
    }
}
