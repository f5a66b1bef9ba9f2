//! Makes a counterexample small: few elements, short sequences and integers near zero.
//!
//! Each of those is a *wish*, a term that would be nice to have. Wishes are granted greedily, many
//! at a time where they go together, within a budget of work that does not depend on the clock.

use crate::symbolic::arena::{Arena, Cell, CellId};
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use crate::symbolic::solver::Answer;
use crate::symbolic::unrolling::{Example, Unrolling};
use crate::value::Value;
use foldhash::HashSet;
use itertools::Itertools;

const MAX_QUERIES: usize = 400;
const CONFLICTS_PER_QUERY: u32 = 2_000;
/// So many queries may use up their conflicts before the rest of the wishes are dropped.
const MAX_HARD_QUERIES: usize = 5;
const MAGNITUDES: [i64; 9] = [1 << 16, 1000, 100, 10, 5, 3, 2, 1, 0];

/// A small behaviour in which `fault` holds, given that there is one.
pub fn smaller(unrolling: &mut Unrolling, fault: Term) -> Option<Example> {
    let _phase = tracing::info_span!("shrink").entered();
    let Unrolling { states, encoder, .. } = unrolling;
    let mut wishes =
        Wishes { arena: &mut encoder.arena, seen: HashSet::default(), all: Vec::new() };
    states.iter().flat_map(|state| state.cells.iter().flatten()).for_each(|&cell| wishes.add(cell));
    let is_open = |&wish: &Term| wish != TRUE && wish != FALSE;
    let wishes: Vec<_> = wishes.all.into_iter().filter(is_open).unique().collect();

    let last_query = encoder.solver.statistics.queries + MAX_QUERIES;
    let (mut granted, mut pending, mut hard) = (vec![fault], vec![&wishes[..]], 0);
    while let Some(group) = pending.pop()
        && encoder.solver.statistics.queries < last_query
        && hard < MAX_HARD_QUERIES
    {
        granted.push(encoder.arena.circuit.all(group.iter().copied()));
        match encoder.check(&granted, Some(CONFLICTS_PER_QUERY)) {
            Answer::Satisfiable => continue,
            Answer::Unsatisfiable => {}
            Answer::OverBudget | Answer::Unknown(_) => hard += 1,
        }
        granted.pop();
        if group.len() > 1 {
            let (first, second) = group.split_at(group.len() / 2);
            pending.extend([second, first]);
        }
    }
    match encoder.check(&granted, Some(CONFLICTS_PER_QUERY)) {
        Answer::Satisfiable => unrolling.example(),
        _ => None,
    }
}

struct Wishes<'a> {
    arena: &'a mut Arena,
    seen: HashSet<CellId>,
    all: Vec<Term>,
}

impl Wishes<'_> {
    fn add(&mut self, cell: CellId) {
        if !self.seen.insert(cell) {
            return;
        }
        match self.arena.cell(cell) {
            Cell::Never | Cell::Constant(_) => {}
            Cell::Boolean(term) => self.all.push(!term),
            Cell::Integer(_) => {
                for magnitude in MAGNITUDES {
                    let [low, high] =
                        [-magnitude, magnitude].map(|end| self.arena.constant(Value::Int(end)));
                    let sides = [self.arena.at_most(low, cell), self.arena.at_most(cell, high)];
                    self.all.push(self.arena.circuit.all(sides));
                }
            }
            Cell::Choice(cases) => {
                let weight = |case: CellId| self.arena.value(case).map_or(0, weight);
                let heavy = cases.iter().filter(|case| weight(case.1) > 0);
                let heavy = heavy.sorted_by_key(|case| std::cmp::Reverse(weight(case.1)));
                self.all.extend(heavy.map(|case| !case.0));
                cases.iter().for_each(|case| self.add(case.1));
            }
            Cell::Set(edges) => {
                self.all.extend(edges.iter().rev().map(|edge| !edge.guard));
                edges.iter().for_each(|edge| self.add(edge.element));
            }
            Cell::Function(entries) => {
                self.all.extend(entries.iter().rev().map(|entry| !entry.guard));
                for entry in entries.iter() {
                    self.add(entry.key);
                    self.add(entry.value);
                }
            }
            Cell::Sequence(length, items) => {
                self.add(length);
                items.iter().for_each(|&item| self.add(item));
            }
        }
    }
}

fn weight(value: &Value) -> u64 {
    match value {
        Value::Int(number) => number.unsigned_abs(),
        Value::Set(items) | Value::Tuple(items) => items.len() as u64,
        _ => 0,
    }
}
