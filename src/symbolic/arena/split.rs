//! Splits a symbolic cell into the constants that it may be, while they are few.

use super::{Arena, Cases, Cell, CellId};
use crate::optimisation::Optimisation;
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use crate::value::{Fault, Value};
use std::rc::Rc;

/// An element or key with more alternatives than this stays a slot.
const MAX_SPLIT: usize = 256;

impl Arena {
    pub(super) fn max_split(&self) -> usize {
        self.optimisations.up_to(Optimisation::Splitting, MAX_SPLIT)
    }

    /// `None` if there may be more than `limit` alternatives.
    pub fn split(&mut self, id: CellId, limit: usize) -> Option<Rc<[(Term, CellId)]>> {
        if let Some(known) = self.splits.get(&id) {
            return (known.len() <= limit).then(|| known.clone());
        }
        if self.count_up_to(id, limit) > limit {
            return None;
        }
        let cases: Rc<[_]> = self.alternatives(id).into();
        if !id.is_constant() {
            self.splits.insert(id, cases.clone());
        }
        Some(cases)
    }

    /// An upper bound on the number of alternatives, or anything above `limit`.
    fn count_up_to(&self, id: CellId, limit: usize) -> usize {
        let count = |id| self.count_up_to(id, limit);
        let product = |factors: &mut dyn Iterator<Item = usize>| {
            let mut products = factors.scan(1usize, |product, factor| {
                *product = product.saturating_mul(factor);
                Some(*product)
            });
            products
                .try_fold(1, |_, product| (product <= limit).then_some(product))
                .unwrap_or(limit + 1)
        };
        match self.symbolic(id) {
            None => 1,
            Some(Cell::Never | Cell::Constant(_)) => 0,
            Some(Cell::Boolean(_)) => 2,
            // A solver integer is one because its values were too many, unless its bounds are tight.
            Some(Cell::Integer(number)) => {
                self.circuit.bounds(*number).range(limit).map_or(limit + 1, Iterator::count)
            }
            Some(Cell::Choice(cases)) => cases.iter().map(|case| count(case.1)).sum(),
            Some(Cell::Set(edges)) => product(
                &mut edges.iter().map(|edge| count(edge.element) + (edge.guard != TRUE) as usize),
            ),
            Some(Cell::Function(entries)) => product(&mut entries.iter().map(|entry| {
                count(entry.key) * count(entry.value) + (entry.guard != TRUE) as usize
            })),
            Some(Cell::Sequence(length, items)) => {
                let lengths =
                    self.cases(*length).into_iter().map(|(_, length)| match self.value(length) {
                        Some(Value::Int(length)) => product(
                            &mut items.iter().take(*length as usize).map(|&item| count(item)),
                        ),
                        _ => limit + 1,
                    });
                lengths.sum()
            }
        }
        .min(limit + 1)
    }

    fn alternatives(&mut self, id: CellId) -> Cases {
        let cases = match self.cell(id) {
            Cell::Never => Vec::new(),
            Cell::Constant(_) => return vec![(TRUE, id)],
            Cell::Boolean(term) => vec![(!term, CellId::FALSE), (term, CellId::TRUE)],
            Cell::Integer(number) => {
                let values =
                    self.circuit.bounds(number).range(i64::MAX as usize).expect("it was counted");
                let case = |value| {
                    let value = self.constant(Value::Int(value));
                    (self.equal(id, value), value)
                };
                values.map(case).collect()
            }
            Cell::Choice(cases) => {
                cases.iter().flat_map(|&(guard, case)| self.alternatives_if(guard, case)).collect()
            }
            Cell::Set(edges) => {
                let options =
                    edges.iter().map(|edge| self.optional(edge.guard, edge.element)).collect();
                self.assembled(TRUE, options, Value::set)
            }
            Cell::Function(entries) => {
                let pair = |entry: &super::Entry| {
                    let pair = self.tuple(vec![entry.key, entry.value]);
                    self.optional(entry.guard, pair)
                };
                let options = entries.iter().map(pair).collect();
                self.assembled(TRUE, options, |pairs| {
                    let pairs = pairs.iter().flat_map(Value::as_sequence);
                    Value::from_pairs(
                        pairs.map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
                    )
                })
            }
            Cell::Sequence(length, items) => {
                let lengths = self.lengths(length, items.len());
                let of_length = |(guard, length): (Term, usize)| {
                    let options =
                        items[..length].iter().map(|&item| self.optional(TRUE, item)).collect();
                    self.assembled(guard, options, |items| Ok(Value::tuple(items)))
                };
                lengths.into_iter().flat_map(of_length).collect()
            }
        };
        self.united(cases)
    }

    fn alternatives_if(&mut self, guard: Term, id: CellId) -> Cases {
        self.alternatives(id)
            .into_iter()
            .map(|(inner, case)| (self.circuit.and(guard, inner), case))
            .collect()
    }

    fn optional(&mut self, guard: Term, id: CellId) -> Cases<Option<CellId>> {
        let present =
            self.alternatives_if(guard, id).into_iter().map(|(guard, case)| (guard, Some(case)));
        present.chain([(!guard, None)]).collect()
    }

    /// A combination that cannot be built is of unlike parts, which is undefined where it is made.
    fn assembled(
        &mut self,
        guard: Term,
        options: Vec<Cases<Option<CellId>>>,
        build: impl Fn(Vec<Value>) -> Result<Value, Fault>,
    ) -> Cases {
        let rows = self.combinations(guard, options).into_iter();
        let built = rows.filter_map(|(guard, row)| {
            let value = build(self.values(row.into_iter().flatten())?).ok()?;
            Some((guard, self.constant(value)))
        });
        built.collect()
    }

    /// Every way to take one option from each list, with the conjunction of their guards.
    pub fn combinations<T: Clone>(&mut self, guard: Term, options: Vec<Cases<T>>) -> Cases<Vec<T>> {
        options.into_iter().fold(vec![(guard, Vec::new())], |rows, options| {
            let mut longer = Vec::with_capacity(rows.len() * options.len());
            for (so_far, row) in &rows {
                for (guard, option) in &options {
                    let both = self.circuit.and(*so_far, *guard);
                    if both != FALSE {
                        longer.push((both, row.iter().chain([option]).cloned().collect()));
                    }
                }
            }
            longer
        })
    }
}
