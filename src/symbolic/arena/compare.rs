//! Equality and TLC's order on cells. Both are total: unlike values differ, and go by type.

use super::{Arena, Cell, CellId, Entry, MAX_EXPANDED, Type};
use crate::eval::{Error, Result};
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use crate::value::Value;

impl Arena {
    #[inline]
    pub fn equal(&mut self, a: CellId, b: CellId) -> Term {
        let (a, b) = (a.min(b), a.max(b));
        match (self.value(a), self.value(b)) {
            _ if a == b => TRUE,
            (Some(x @ Value::Lazy(_)), Some(y)) | (Some(x), Some(y @ Value::Lazy(_))) => {
                (x.equals(y) == Ok(true)).into()
            }
            (Some(_), Some(_)) => FALSE,
            _ => self.equal_symbolic(a, b),
        }
    }

    fn equal_symbolic(&mut self, a: CellId, b: CellId) -> Term {
        if let (Some(Value::Str(_) | Value::Model(_)), Some(Cell::Choice(cases))) =
            (self.value(a), self.symbolic(b))
        {
            return cases.binary_search_by_key(&a, |case| case.1).map_or(FALSE, |at| cases[at].0);
        }
        if let Some(&known) = self.equalities.get(&(a, b)) {
            return known;
        }
        let term = if a == CellId::NEVER || b == CellId::NEVER {
            FALSE
        } else if self.is_choice(a) || self.is_choice(b) {
            self.equal_cases(a, b)
        } else if self.type_of(a) != self.type_of(b) {
            FALSE
        } else {
            self.equal_alike(a, b)
        };
        self.equalities.insert((a, b), term);
        term
    }

    fn equal_cases(&mut self, a: CellId, b: CellId) -> Term {
        let (left, right) = (self.cases(a), self.cases(b));
        let is_plain = |this: &Self, case: CellId| {
            this.value(case).is_some_and(|value| !matches!(value, Value::Lazy(_)))
        };
        let others: Vec<_> = right.iter().filter(|case| !is_plain(self, case.1)).copied().collect();
        let mut ways = Vec::new();
        for (guard, case) in left {
            let same = right.binary_search_by_key(&case, |other| other.1).ok().map(|at| &right[at]);
            let candidates = if is_plain(self, case) { &others } else { &right };
            for &(other_guard, other) in candidates.iter().chain(same) {
                let is_equal = self.equal(case, other);
                if is_equal != FALSE {
                    ways.push(self.circuit.all([guard, other_guard, is_equal]));
                }
            }
        }
        self.circuit.any(ways)
    }

    fn equal_alike(&mut self, a: CellId, b: CellId) -> Term {
        match self.type_of(a) {
            Type::Boolean => {
                let (a, b) = (self.truth(a), self.truth(b));
                self.circuit.iff(a, b)
            }
            Type::Integer => {
                let (a, b) = (self.picked(vec![(TRUE, a)]), self.picked(vec![(TRUE, b)]));
                self.circuit.equal(a, b)
            }
            Type::Set => {
                let right = self.listed_edges(b);
                let left = match self.value(a).cloned() {
                    Some(lazy @ Value::Lazy(_)) if !lazy.has_at_most(right.len()) => return FALSE,
                    Some(lazy @ Value::Lazy(_)) => self.constant(lazy.canonical()),
                    _ => a,
                };
                let left = self.listed_edges(left);
                let within = self.includes(&right, &left);
                let beyond = if within == FALSE { FALSE } else { self.includes(&left, &right) };
                self.circuit.and(within, beyond)
            }
            Type::Function if self.is_sequence_cell(a) && self.is_sequence_cell(b) => {
                let ((length, left), (other_length, right)) =
                    (self.sequence_parts(a), self.sequence_parts(b));
                let mut conditions = vec![self.equal(length, other_length)];
                for (index, (&x, &y)) in left.iter().zip(right.iter()).enumerate() {
                    if conditions.last() == Some(&FALSE) {
                        return FALSE;
                    }
                    let (counts, is_equal) = (self.is_longer(length, index), self.equal(x, y));
                    conditions.push(self.circuit.implies(counts, is_equal));
                }
                self.circuit.all(conditions)
            }
            _ => {
                let (left, right) = (self.entries(a), self.entries(b));
                self.equal_entries(&left, &right)
            }
        }
    }

    fn equal_entries(&mut self, left: &[Entry], right: &[Entry]) -> Term {
        let is_total = |entry: &Entry| entry.guard == TRUE && entry.key.is_constant();
        let mut conditions = Vec::new();
        if left.iter().chain(right).all(is_total) {
            if !left.iter().map(|entry| entry.key).eq(right.iter().map(|entry| entry.key)) {
                return FALSE;
            }
            for (x, y) in left.iter().zip(right) {
                match self.equal(x.value, y.value) {
                    FALSE => return FALSE,
                    is_equal => conditions.push(is_equal),
                }
            }
            return self.circuit.all(conditions);
        }
        conditions.push(self.includes(&Arena::keys(left), &Arena::keys(right)));
        for entry in left {
            if conditions.last() == Some(&FALSE) {
                return FALSE;
            }
            let mut ways = vec![!entry.guard];
            for (is_key, position) in self.find(right, entry.key).0 {
                let is_equal = self.equal(entry.value, right[position].value);
                ways.push(self.circuit.and(is_key, is_equal));
            }
            conditions.push(self.circuit.any(ways));
        }
        self.circuit.all(conditions)
    }

    /// Whether `a` comes before `b`.
    pub fn less(&mut self, a: CellId, b: CellId) -> Result<Term> {
        if let (Some(x), Some(y)) = (self.value(a), self.value(b)) {
            return Ok((x < y).into());
        }
        let (left, right) = (self.cases(a), self.cases(b));
        if left.iter().chain(&right).all(|case| self.type_of(case.1) == Type::Integer) {
            return Ok(!self.at_most(b, a));
        }
        if left.len() != 1 || right.len() != 1 {
            let (cases, is_left) = if left.len() != 1 { (left, true) } else { (right, false) };
            let mut verdicts = Vec::new();
            for (guard, case) in cases {
                verdicts
                    .push((guard, if is_left { self.less(case, b)? } else { self.less(a, case)? }));
            }
            return Ok(self.circuit.select(&verdicts));
        }
        match (self.type_of(a), self.type_of(b)) {
            (x, y) if x != y => Ok((x < y).into()),
            (Type::Boolean, _) => {
                let (a, b) = (self.truth(a), self.truth(b));
                Ok(self.circuit.and(!a, b))
            }
            (Type::Set, _) => self.less_set(a, b),
            _ => self.less_function(a, b),
        }
    }

    /// Of two sets of one size, the first has the least element that only one of them has.
    fn less_set(&mut self, a: CellId, b: CellId) -> Result<Term> {
        if [a, b]
            .iter()
            .any(|&set| self.value(set).is_some_and(|set| !set.has_at_most(MAX_EXPANDED)))
        {
            return Err(Error::unsupported("ordering a huge set and a symbolic one"));
        }
        let (left, right) = (self.edges(a)?, self.edges(b)?);
        let both = self.set_of_edges([&left[..], &right[..]].concat());
        let both = self.listed_edges(both);
        let mut is_less = FALSE;
        for edge in self.ascending(&both)?.into_iter().rev() {
            let (in_left, in_right) =
                (self.contains(&left, edge.element), self.contains(&right, edge.element));
            let agree = self.circuit.iff(in_left, in_right);
            let decides = self.circuit.and(edge.guard, !agree);
            is_less = self.circuit.ite(decides, in_left, is_less);
        }
        let (size, other_size) = (self.cardinality(&left), self.cardinality(&right));
        self.less_or_then(size, other_size, is_less)
    }

    fn less_function(&mut self, a: CellId, b: CellId) -> Result<Term> {
        let (left, right) = (self.entries(a), self.entries(b));
        let mut is_less = FALSE;
        for key in self.ascending(&Arena::keys(&left))?.into_iter().rev() {
            let [x, y] = [&left, &right].map(|entries| {
                let found = self.find(entries, key.element).0;
                self.merge(
                    found
                        .into_iter()
                        .map(|(guard, position)| (guard, entries[position].value))
                        .collect(),
                )
            });
            let here = self.less_or_then(x, y, is_less)?;
            is_less = self.circuit.ite(key.guard, here, is_less);
        }
        let (domain, other_domain) =
            (self.set_of_edges(Arena::keys(&left)), self.set_of_edges(Arena::keys(&right)));
        self.less_or_then(domain, other_domain, is_less)
    }

    fn less_or_then(&mut self, a: CellId, b: CellId, if_equal: Term) -> Result<Term> {
        match self.equal(a, b) {
            TRUE => Ok(if_equal),
            is_equal => {
                let is_less = self.less(a, b)?;
                Ok(self.circuit.ite(is_equal, if_equal, is_less))
            }
        }
    }
}
