//! Sequences as a length and the items up to the greatest length.

use super::{Arena, Cases, Cell, CellId, MAX_EXPANDED, Type, too_large};
use crate::eval::Result;
use crate::symbolic::circuit::{Arithmetic, FALSE, TRUE, Term};
use crate::value::Value;
use std::rc::Rc;

pub type Parts = (CellId, Rc<[CellId]>);

impl Arena {
    pub fn tuple(&mut self, items: Vec<CellId>) -> CellId {
        if items.contains(&CellId::NEVER) {
            return CellId::NEVER;
        }
        let length = self.constant(items.len().into());
        self.sequence(length, items)
    }

    /// Wherever the sequence matters, its length is in `0..items.len()`.
    pub fn sequence(&mut self, length: CellId, mut items: Vec<CellId>) -> CellId {
        let usable = items.iter().position(|&item| item == CellId::NEVER).unwrap_or(items.len());
        let lengths = self.lengths(length, usable);
        let Some(longest) = lengths.iter().map(|case| case.1).max() else { return CellId::NEVER };
        items.truncate(longest);
        let lengths = lengths
            .into_iter()
            .map(|(guard, length)| (guard, self.constant(length.into())))
            .collect();
        let length = self.choice(lengths);
        match self.values(items.iter().copied()) {
            Some(values) if let Some(&Value::Int(length)) = self.value(length) => {
                self.constant(Value::tuple(values.into_iter().take(length as usize)))
            }
            _ => self.intern(Cell::Sequence(length, items.into())),
        }
    }

    /// The values of an integer that are in `0..=most`.
    pub fn lengths(&mut self, length: CellId, most: usize) -> Cases<usize> {
        let mut lengths = Cases::new();
        for (guard, case) in self.cases(length) {
            match self.value(case) {
                Some(&Value::Int(length)) if (0..=most as i64).contains(&length) => {
                    lengths.push((guard, length as usize))
                }
                Some(_) => {}
                None => {
                    for length in 0..=most {
                        let value = self.constant(length.into());
                        let is_equal = self.equal(case, value);
                        lengths.push((self.circuit.and(guard, is_equal), length));
                    }
                }
            }
        }
        lengths.retain(|case| case.0 != FALSE);
        lengths
    }

    pub fn is_longer(&mut self, length: CellId, than: usize) -> Term {
        let than = self.constant(than.into());
        !self.at_most(length, than)
    }

    /// The parts of a tuple or a sequence cell.
    pub(super) fn sequence_parts(&mut self, id: CellId) -> Parts {
        match self.cell(id) {
            Cell::Sequence(length, items) => (length, items),
            Cell::Constant(Value::Tuple(items)) => {
                (self.constant(items.len().into()), self.constants(&items).into())
            }
            _ => unreachable!("callers pass a sequence"),
        }
    }

    pub(super) fn is_sequence_cell(&self, id: CellId) -> bool {
        matches!(self.value(id), Some(Value::Tuple(_)))
            || matches!(self.symbolic(id), Some(Cell::Sequence(..)))
    }

    /// Whether a function that is no choice has the domain `1..n`, and the sequence that it then is.
    pub fn as_sequence(&mut self, function: CellId) -> (Term, CellId) {
        if self.is_sequence_cell(function) {
            return (TRUE, function);
        }
        let entries = self.entries(function);
        let (mut present, mut items) = (Vec::new(), Vec::new());
        let mut conditions = Vec::new();
        for index in 1..=entries.len() {
            let index = self.constant(index.into());
            let (found, is_missing) = self.find(&entries, index);
            if is_missing == TRUE {
                break;
            }
            conditions
                .extend(present.last().map(|&before| self.circuit.implies(!is_missing, before)));
            present.push(!is_missing);
            items.push(
                self.merge(
                    found
                        .into_iter()
                        .map(|(guard, position)| (guard, entries[position].value))
                        .collect(),
                ),
            );
        }
        let indices = self.constant(Value::Set((1..=items.len()).map(Value::from).collect()));
        let indices = self.listed_edges(indices);
        conditions.push(self.includes(&indices, &Arena::keys(&entries)));
        let length = self.threshold_count(0, &present);
        (self.circuit.all(conditions), self.sequence(length, items))
    }

    /// The parts of any cell, which is undefined where it is no sequence.
    pub fn parts(&mut self, id: CellId) -> Result<Parts> {
        let cases = self.cases_of_type(id, Type::Function);
        let sequence = self.lift(cases, |this, function| {
            let (is_sequence, sequence) = this.as_sequence(function);
            this.undefined_if(!is_sequence);
            Ok(if is_sequence == FALSE { CellId::NEVER } else { sequence })
        })?;
        Ok(self.sequence_parts(if sequence == CellId::NEVER {
            CellId::EMPTY_TUPLE
        } else {
            sequence
        }))
    }

    pub fn concat(
        &mut self,
        (first_length, first): Parts,
        (second_length, second): Parts,
    ) -> Result<CellId> {
        let lengths = self.lengths(first_length, first.len());
        let mut items = Vec::new();
        for index in 0..first.len() + second.len() {
            let shifted = lengths.iter().filter_map(|&(guard, length)| {
                Some((guard, *second.get(index.checked_sub(length)?)?))
            });
            let mut cases: Cases = shifted.collect();
            cases.extend(first.get(index).map(|&item| (self.is_longer(first_length, index), item)));
            items.push(self.merge(cases));
        }
        let length = self.arithmetic(Arithmetic::Add, first_length, second_length)?;
        Ok(self.sequence(length, items))
    }

    pub fn head(&mut self, (length, items): Parts) -> CellId {
        let has_one = self.is_longer(length, 0);
        self.undefined_if(!has_one);
        items.first().copied().unwrap_or(CellId::NEVER)
    }

    pub fn tail(&mut self, (length, items): Parts) -> Result<CellId> {
        self.head((length, items.clone()));
        let one = self.constant(Value::Int(1));
        let length = self.arithmetic(Arithmetic::Subtract, length, one)?;
        Ok(self.sequence(length, items.iter().skip(1).copied().collect()))
    }

    /// `SubSeq`
    pub fn slice(&mut self, (length, items): Parts, first: CellId, last: CellId) -> Result<CellId> {
        let one = self.constant(Value::Int(1));
        let is_filled = self.at_most(first, last);
        let (starts_within, ends_within) = (self.at_most(one, first), self.at_most(last, length));
        let is_within = self.circuit.and(starts_within, ends_within);
        let is_outside = self.circuit.and(is_filled, !is_within);
        self.undefined_if(is_outside);

        let skipped = self.arithmetic(Arithmetic::Subtract, first, one)?;
        let taken = self.arithmetic(Arithmetic::Subtract, last, skipped)?;
        let skips = self.lengths(skipped, items.len());
        let item = |index: usize| {
            self.merge(
                skips
                    .iter()
                    .filter_map(|&(guard, skip)| Some((guard, *items.get(skip + index)?)))
                    .collect(),
            )
        };
        let shifted = (0..items.len()).map(item).collect();
        let filled = self.sequence(taken, shifted);
        Ok(self.ite(is_filled, filled, CellId::EMPTY_TUPLE))
    }

    /// The integers that may be in `low..high`, ascending, each with the condition that it is.
    pub fn interval(&mut self, low: CellId, high: CellId) -> Result<Cases> {
        let (from, to) = (self.bounds(low), self.bounds(high));
        let span = crate::symbolic::circuit::Bounds { low: from.low, high: to.high };
        let Some(values) = span.range(MAX_EXPANDED) else {
            return Err(too_large(
                "an interval whose ends have no known bounds, or very wide ones",
            ));
        };
        let member = |value| {
            let value = self.constant(Value::Int(value));
            let (is_above, is_below) = (self.at_most(low, value), self.at_most(value, high));
            (self.circuit.and(is_above, is_below), value)
        };
        Ok(values.map(member).collect())
    }
}
