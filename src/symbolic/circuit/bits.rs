//! Compares small integers bit by bit, so that their formula stays Boolean. Z3's SAT core decides
//! such formulas many times faster than its arithmetic does.

use super::{Arithmetic, Circuit, FALSE, Node, Number, TRUE, Term};
use std::rc::Rc;

/// Two's complement, least significant first, and wide enough for the number's bounds.
pub type Bits = Rc<[Term]>;

/// Beyond this width, linear arithmetic does better than adders.
const MAX_WIDTH: usize = 16;

fn bit(bits: &[Term], index: usize) -> Term {
    bits[index.min(bits.len() - 1)]
}

impl Circuit {
    pub(super) fn at_most_by_bits(&mut self, a: Number, b: Number) -> Option<Term> {
        let (a, b) = (self.bits(a)?, self.bits(b)?);
        let width = a.len().max(b.len());
        Some((0..width).fold(TRUE, |below, index| {
            let (x, y) = (bit(&a, index), bit(&b, index));
            let same = self.iff(x, y);
            self.ite(same, below, if index == width - 1 { x } else { y })
        }))
    }

    pub(super) fn equal_by_bits(&mut self, a: Number, b: Number) -> Option<Term> {
        let (a, b) = (self.bits(a)?, self.bits(b)?);
        let same: Vec<_> = (0..a.len().max(b.len()))
            .map(|index| self.iff(bit(&a, index), bit(&b, index)))
            .collect();
        Some(self.all(same))
    }

    fn bits(&mut self, number: Number) -> Option<Bits> {
        if let Some(known) = self.bits.get(&number) {
            return known.clone();
        }
        let bits = self.new_bits(number).map(Bits::from);
        self.bits.insert(number, bits.clone());
        bits
    }

    fn new_bits(&mut self, number: Number) -> Option<Vec<Term>> {
        let bounds = self.bounds(number);
        let (low, high) = (bounds.low?, bounds.high?);
        let width = [low, high]
            .map(|end| 65 - (end ^ (end >> 63)).leading_zeros() as usize)
            .into_iter()
            .max()?;
        if width > MAX_WIDTH || !self.uses_bits {
            return None;
        }
        let mut bits = match *self.node(number.node()) {
            Node::Integer(_) => (0..width).map(|index| Term::from(low >> index & 1 == 1)).collect(),
            Node::Pick(test, yes, no) => {
                let (yes, no) = (self.bits(yes)?, self.bits(no)?);
                (0..width).map(|index| self.ite(test, bit(&yes, index), bit(&no, index))).collect()
            }
            Node::Arithmetic(op, a, b) => {
                let are_natural = self.bounds(a).low >= Some(0) && self.bounds(b).low > Some(0);
                let (a, b) = (self.bits(a)?, self.bits(b)?);
                match op {
                    Arithmetic::Add | Arithmetic::Subtract => {
                        self.sum(&a, &b, op == Arithmetic::Subtract, width)
                    }
                    Arithmetic::Multiply => self.product(&a, &b, width),
                    _ if !are_natural => return None,
                    _ => {
                        let (quotient, remainder) = self.division(&a, &b);
                        let result = if op == Arithmetic::Divide { quotient } else { remainder };
                        (0..width).map(|index| bit(&result, index)).collect()
                    }
                }
            }
            _ => return None,
        };
        if low >= 0 {
            bits[width - 1] = FALSE;
        }
        Some(bits)
    }

    fn sum(&mut self, a: &[Term], b: &[Term], subtracts: bool, width: usize) -> Vec<Term> {
        let mut carry = Term::from(subtracts);
        let digit = |index| {
            let (x, y) = (bit(a, index), bit(b, index).negated_if(subtracts));
            let same = self.iff(x, y);
            let digit = self.iff(same, carry);
            carry = self.ite(same, x, carry);
            digit
        };
        (0..width).map(digit).collect()
    }

    fn product(&mut self, a: &[Term], b: &[Term], width: usize) -> Vec<Term> {
        (0..width).fold(vec![FALSE; width], |total, shift| {
            let digit = |index: usize| {
                index
                    .checked_sub(shift)
                    .map_or(FALSE, |index| self.and(bit(a, index), bit(b, shift)))
            };
            let row: Vec<_> = (0..width).map(digit).collect();
            self.sum(&total, &row, false, width)
        })
    }

    /// Long division of a natural number by a positive one.
    fn division(&mut self, a: &[Term], b: &[Term]) -> (Vec<Term>, Vec<Term>) {
        let width = b.len() + 1;
        let (mut quotient, mut remainder) = (vec![FALSE; a.len()], vec![FALSE; width]);
        for index in (0..a.len() - 1).rev() {
            remainder.rotate_right(1);
            remainder[0] = a[index];
            let reduced = self.sum(&remainder, b, true, width);
            quotient[index] = !reduced[width - 1];
            remainder = (0..width)
                .map(|digit| self.ite(quotient[index], reduced[digit], remainder[digit]))
                .collect();
            remainder[width - 2..].fill(FALSE);
        }
        (quotient, remainder)
    }
}
