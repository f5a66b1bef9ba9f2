//! Goes through the guarded parts of a cell, and drops those that prove never to be there.

use super::{Arena, Cell, CellId, Edge, Entry};
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use std::hash::BuildHasher;

/// An alternative of a choice, an element of a set or an entry of a function.
#[derive(Clone, Copy)]
pub struct Part {
    /// A digest of the way to it, which is the same in every state that has such a part.
    pub place: u64,
    /// Holds where it is in the value, all that is around it being there too.
    pub presence: Term,
}

pub trait Visitor {
    /// Is told of each part that is kept, and that may be missing.
    fn part(&mut self, part: Part);
    /// Whether a guard or a presence is known to be false.
    fn is_absent(&self, term: Term) -> bool;
    /// The presences of one choice's alternatives, of which just one holds where the choice is there.
    fn choice(&mut self, is_there: Term, presences: &[Term]);
}

fn within(place: u64, step: impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::with_seed(place).hash_one(step)
}

impl Arena {
    /// Adds the terms that a cell is made of.
    pub fn terms(&self, id: CellId, terms: &mut Vec<Term>) {
        let mut add = |guard, parts: &[CellId]| {
            terms.push(guard);
            parts.iter().for_each(|&part| self.terms(part, terms));
        };
        match self.symbolic(id) {
            None | Some(Cell::Never | Cell::Constant(_) | Cell::Integer(_)) => {}
            Some(Cell::Boolean(term)) => add(*term, &[]),
            Some(Cell::Choice(cases)) => cases.iter().for_each(|case| add(case.0, &[case.1])),
            Some(Cell::Set(edges)) => {
                edges.iter().for_each(|edge| add(edge.guard, &[edge.element]))
            }
            Some(Cell::Function(entries)) => {
                entries.iter().for_each(|entry| add(entry.guard, &[entry.key, entry.value]))
            }
            Some(Cell::Sequence(length, items)) => add(TRUE, &[&[*length], &items[..]].concat()),
        }
    }

    /// The cell without the parts that the facts or the visitor know to be absent.
    pub fn retain<V: Visitor>(&mut self, id: CellId, whole: Part, visitor: &mut V) -> CellId {
        // Slots have no lasting identity, so all those of a cell are one place.
        let part = |this: &mut Self, key: CellId, guard| {
            let presence = this.circuit.and(whole.presence, guard);
            let place = within(whole.place, key.is_constant().then_some(key));
            Part { place, presence: this.circuit.decided(presence) }
        };
        let is_kept = |visitor: &mut V, part: Part, guard| {
            let is_kept = part.presence != FALSE
                && !visitor.is_absent(guard)
                && !visitor.is_absent(part.presence);
            if is_kept && guard != TRUE {
                visitor.part(part);
            }
            is_kept
        };
        match self.cell(id) {
            Cell::Never | Cell::Constant(_) | Cell::Integer(_) => id,
            Cell::Boolean(term) => {
                let [can_fail, can_hold] = [(CellId::FALSE, !term), (CellId::TRUE, term)]
                    .map(|(value, guard)| is_kept(visitor, part(self, value, guard), guard));
                if can_fail && can_hold { id } else { self.boolean(can_hold.into()) }
            }
            Cell::Choice(cases) => {
                let (mut kept, mut presences) = (Vec::new(), Vec::new());
                for &(guard, case) in cases.iter() {
                    let part = part(self, case, guard);
                    if is_kept(visitor, part, guard) {
                        kept.push((guard, self.retain(case, part, visitor)));
                        presences.push(part.presence);
                    }
                }
                visitor.choice(whole.presence, &presences);
                if kept[..] == cases[..] { id } else { self.merge(kept) }
            }
            Cell::Set(edges) => {
                let mut kept = Vec::new();
                for &Edge { element, guard } in edges.iter() {
                    let part = part(self, element, guard);
                    if is_kept(visitor, part, guard) {
                        kept.push(Edge { element: self.retain(element, part, visitor), guard });
                    }
                }
                if kept[..] == edges[..] { id } else { self.set_of_edges(kept) }
            }
            Cell::Function(entries) => {
                let mut kept = Vec::new();
                for &Entry { key, guard, value } in entries.iter() {
                    let part = part(self, key, guard);
                    if is_kept(visitor, part, guard) {
                        let key = self.retain(
                            key,
                            Part { place: within(part.place, 0), ..part },
                            visitor,
                        );
                        kept.push(Entry { key, guard, value: self.retain(value, part, visitor) });
                    }
                }
                if kept[..] == entries[..] { id } else { self.function_of_entries(kept) }
            }
            Cell::Sequence(length, items) => {
                let kept_length = self.retain(length, whole, visitor);
                let item = |(index, &item): (usize, &CellId)| {
                    let is_there = self.is_longer(length, index);
                    let presence = self.circuit.and(whole.presence, is_there);
                    self.retain(item, Part { place: within(whole.place, index), presence }, visitor)
                };
                let kept: Vec<_> = items.iter().enumerate().map(item).collect();
                if kept_length == length && kept[..] == items[..] {
                    id
                } else {
                    self.sequence(kept_length, kept)
                }
            }
        }
    }
}
