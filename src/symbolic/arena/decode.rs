//! The value that a cell has under an assignment.

use super::{Arena, Cell, CellId};
use crate::symbolic::circuit::Assignment;
use crate::value::Value;

impl Arena {
    /// `None` where the cell stands for nothing, because it is undefined or not reached.
    pub fn decode(&self, id: CellId, assignment: &mut Assignment) -> Option<Value> {
        let circuit = &self.circuit;
        match self.cell(id) {
            Cell::Never => None,
            Cell::Constant(value) => Some(value.canonical()),
            Cell::Boolean(term) => Some(assignment.truth(circuit, term).into()),
            Cell::Integer(number) => Some(assignment.number(circuit, number)),
            Cell::Choice(cases) => {
                let case = cases.iter().find(|case| assignment.truth(circuit, case.0))?;
                self.decode(case.1, assignment)
            }
            Cell::Set(edges) => {
                let present: Vec<_> =
                    edges.iter().filter(|edge| assignment.truth(circuit, edge.guard)).collect();
                let elements =
                    present.into_iter().map(|edge| self.decode(edge.element, assignment));
                Value::set(elements.collect::<Option<_>>()?).ok()
            }
            Cell::Function(entries) => {
                let present: Vec<_> =
                    entries.iter().filter(|entry| assignment.truth(circuit, entry.guard)).collect();
                let pairs = present.into_iter().map(|entry| {
                    Some((
                        self.decode(entry.key, assignment)?,
                        self.decode(entry.value, assignment)?,
                    ))
                });
                Value::from_pairs(pairs.collect::<Option<_>>()?).ok()
            }
            Cell::Sequence(length, items) => {
                let length = self.decode(length, assignment)?.to_clamped().ok()?;
                let items =
                    items.get(..length as usize)?.iter().map(|&item| self.decode(item, assignment));
                Some(Value::tuple(items.collect::<Option<Vec<_>>>()?))
            }
        }
    }
}
