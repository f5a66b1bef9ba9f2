//! Functions and records as guarded entries.

use super::{Arena, Cases, Cell, CellId, Edge, Entry, Type};
use crate::eval::Result;
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use crate::value::Value;
use std::rc::Rc;

impl Arena {
    /// The function with these entries, in any order. Those that are present have distinct keys.
    pub fn function_of_entries(&mut self, mut entries: Vec<Entry>) -> CellId {
        entries.retain(|entry| {
            entry.guard != FALSE && entry.key != CellId::NEVER && entry.value != CellId::NEVER
        });
        if !entries.is_sorted_by(|a, b| a.key < b.key) {
            entries.sort_by_key(|entry| entry.key);
            let repeats = entries.chunk_by(|a, b| a.key == b.key).map(|same| Entry {
                key: same[0].key,
                guard: self.circuit.any(same.iter().map(|entry| entry.guard)),
                value: self.merge(same.iter().map(|entry| (entry.guard, entry.value)).collect()),
            });
            entries = repeats.collect();
        }
        if entries.iter().all(|entry| entry.guard == TRUE && entry.key.is_constant()) {
            if let Some(items) =
                self.by_index(&entries).filter(|items| items.len() == entries.len())
            {
                return self.tuple(items.into_iter().map(|entry| entry.value).collect());
            }
            let pair = |entry: &Entry| {
                Some((self.value(entry.key)?.clone(), self.value(entry.value)?.clone()))
            };
            if let Some(Ok(function)) =
                entries.iter().map(pair).collect::<Option<_>>().map(Value::from_pairs)
            {
                return self.constant(function);
            }
        }
        self.intern(Cell::Function(entries.into()))
    }

    /// The entries in the order of their keys, if those are `1..n`.
    fn by_index(&self, entries: &[Entry]) -> Option<Vec<Entry>> {
        let index = |entry: &Entry| match self.value(entry.key) {
            Some(&Value::Int(index)) if (1..=entries.len() as i64).contains(&index) => Some(index),
            _ => None,
        };
        entries.iter().try_for_each(|entry| index(entry).map(drop))?;
        let mut sorted = entries.to_vec();
        sorted.sort_by_key(index);
        Some(sorted)
    }

    /// The entries of a function that is no choice.
    pub fn entries(&mut self, id: CellId) -> Rc<[Entry]> {
        if let Some(Cell::Function(entries)) = self.symbolic(id) {
            return entries.clone();
        }
        if let Some(entries) = self.entries.get(&id) {
            return entries.clone();
        }
        let mut entries: Vec<Entry> = match self.cell(id) {
            Cell::Sequence(length, items) => {
                let entry = |(index, &value): (usize, &CellId)| Entry {
                    key: self.constant((index + 1).into()),
                    guard: self.is_longer(length, index),
                    value,
                };
                items.iter().enumerate().map(entry).collect()
            }
            Cell::Constant(function) => {
                let pairs = function.pairs().expect("callers pass a function");
                pairs
                    .map(|(key, value)| Entry {
                        key: self.constant(key),
                        guard: TRUE,
                        value: self.constant(value.clone()),
                    })
                    .collect()
            }
            _ => unreachable!("callers pass a function"),
        };
        entries.sort_unstable_by_key(|entry| entry.key);
        self.entries.entry(id).or_insert(entries.into()).clone()
    }

    pub fn keys(entries: &[Entry]) -> Vec<Edge> {
        entries.iter().map(|entry| Edge { element: entry.key, guard: entry.guard }).collect()
    }

    pub fn domain(&mut self, function: CellId) -> Result<CellId> {
        let cases = self.cases_of_type(function, Type::Function);
        self.lift(cases, |this, function| {
            let entries = this.entries(function);
            Ok(this.set_of_edges(Arena::keys(&entries)))
        })
    }

    /// The positions of the entries that may have this key, each with the condition that it does;
    /// and the condition that none has.
    pub fn find(&mut self, entries: &[Entry], key: CellId) -> (Cases<usize>, Term) {
        let slots = entries.partition_point(|entry| entry.key.is_constant());
        let (mut found, mut missing) = (Cases::new(), Vec::new());
        for (guard, case) in self.cases(key) {
            let start = found.len();
            let candidates = match self.value(case) {
                Some(Value::Lazy(_)) | None => 0..slots,
                Some(_) => entries[..slots]
                    .binary_search_by_key(&case, |entry| entry.key)
                    .map_or(0..0, |at| at..at + 1),
            };
            for position in candidates.chain(slots..entries.len()) {
                let is_equal = self.equal(entries[position].key, case);
                let matches = self.circuit.and(entries[position].guard, is_equal);
                found.extend((matches != FALSE).then_some((matches, position)));
            }
            let is_found = self.circuit.any(found[start..].iter().map(|hit| hit.0));
            missing.push(self.circuit.and(guard, !is_found));
            for hit in &mut found[start..] {
                hit.0 = self.circuit.and(guard, hit.0);
            }
        }
        if !found.is_sorted_by(|a, b| a.1 < b.1) {
            found.sort_by_key(|hit| hit.1);
            let repeats = found.chunk_by(|a, b| a.1 == b.1);
            found = repeats
                .map(|same| (self.circuit.any(same.iter().map(|hit| hit.0)), same[0].1))
                .collect();
        }
        (found, self.circuit.any(missing))
    }

    pub fn apply(&mut self, function: CellId, key: CellId) -> Result<CellId> {
        if let (Some(function), Some(key)) = (self.value(function), self.value(key)) {
            let result = function.apply(key).cloned();
            return self.folded(result);
        }
        if let Some(Cell::Function(entries)) = self.symbolic(function)
            && let Ok(position) = entries.binary_search_by_key(&key, |entry| entry.key)
            && entries[position].guard == TRUE
        {
            return Ok(entries[position].value);
        }
        let cases = self.cases_of_type(function, Type::Function);
        self.lift(cases, |this, function| {
            let entries = this.entries(function);
            let (found, is_missing) = this.find(&entries, key);
            this.undefined_if(is_missing);
            Ok(this.merge(
                found
                    .into_iter()
                    .map(|(guard, position)| (guard, entries[position].value))
                    .collect(),
            ))
        })
    }

    /// A function that is no choice, with new values at some positions of its [`Arena::entries`].
    pub fn updated(&mut self, function: CellId, changes: Vec<(Term, usize, CellId)>) -> CellId {
        let mut entries = self.entries(function).to_vec();
        for (guard, position, value) in changes {
            let entry = &mut entries[position];
            entry.value = if guard == entry.guard && value != CellId::NEVER {
                value
            } else {
                self.ite(guard, value, entry.value)
            };
        }
        match self.symbolic(function) {
            Some(&Cell::Sequence(length, _)) => {
                let items = self.by_index(&entries).expect("a sequence has indices");
                self.sequence(length, items.into_iter().map(|entry| entry.value).collect())
            }
            _ => self.function_of_entries(entries),
        }
    }

    /// `key :> value`
    pub fn maplet(&mut self, key: CellId, value: CellId) -> Result<CellId> {
        let entries =
            self.as_key(key)?.into_iter().map(|(guard, key)| Entry { key, guard, value }).collect();
        Ok(self.function_of_entries(entries))
    }

    /// `first @@ second`
    pub fn overlay(&mut self, first: CellId, second: CellId) -> Result<CellId> {
        let (first, second) = (self.all_entries(first), self.all_entries(second));
        let taken = Arena::keys(&first);
        let mut entries = first.to_vec();
        for entry in second.iter() {
            let is_taken = self.contains(&taken, entry.key);
            entries.push(Entry { guard: self.circuit.and(entry.guard, !is_taken), ..*entry });
        }
        self.check_alike(&Arena::keys(&entries));
        Ok(self.function_of_entries(entries))
    }

    /// The entries of any cell, which is undefined where it is no function.
    pub fn all_entries(&mut self, id: CellId) -> Rc<[Entry]> {
        let cases = self.cases_of_type(id, Type::Function);
        let function = match cases[..] {
            [(_, only)] => only,
            _ => self.merge_functions(cases),
        };
        self.entries(function)
    }
}
