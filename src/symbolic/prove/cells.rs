//! Shapes and atoms in the arena.

use crate::eval::Result;
use crate::model::{Atom, Interval, Place, Shape};
use crate::symbolic::arena::{Arena, Cases, CellId, Edge, Type};
use crate::symbolic::circuit::{Arithmetic, FALSE, TRUE, Term};
use crate::symbolic::encode::State;
use crate::value::Value;
use foldhash::HashMap;
use std::collections::BTreeSet;

/// Whether a cell is a member of a shape.
pub fn fits(arena: &mut Arena, cell: CellId, shape: &Shape) -> Result<Term> {
    let mut ways = Vec::new();
    for (guard, case) in arena.cases(cell) {
        let fit = match (arena.type_of(case), shape.integers, &shape.subsets) {
            (Type::Integer, Some(Interval { low, high }), _) => {
                let [low, high] =
                    [low, high].map(|end| end.map(|end| arena.constant(Value::Int(end))));
                let is_above = low.map_or(TRUE, |low| arena.at_most(low, case));
                let is_below = high.map_or(TRUE, |high| arena.at_most(case, high));
                arena.circuit.and(is_above, is_below)
            }
            (Type::Set, _, Some(elements)) => {
                let edges = arena.edges(case)?;
                are_among(arena, &edges, elements)
            }
            (Type::Set, ..) => FALSE,
            (Type::Function, ..) => function_fits(arena, case, shape)?,
            _ => are_among(arena, &[Edge { element: case, guard: TRUE }], &shape.scalars),
        };
        ways.push(arena.circuit.and(guard, fit));
    }
    Ok(arena.circuit.any(ways))
}

fn are_among(arena: &mut Arena, edges: &[Edge], values: &BTreeSet<Value>) -> Term {
    let mut conditions = Vec::new();
    for &Edge { element, guard } in edges {
        let is_among = match arena.value(element) {
            Some(value) => values.contains(&value.clone().canonical()).into(),
            None => {
                let equalities = values.iter().map(|value| is(arena, element, value));
                let equalities: Vec<_> = equalities.collect();
                arena.circuit.any(equalities)
            }
        };
        conditions.push(arena.circuit.implies(guard, is_among));
    }
    arena.circuit.all(conditions)
}

fn is(arena: &mut Arena, cell: CellId, value: &Value) -> Term {
    let value = arena.constant(value.clone());
    arena.equal(cell, value)
}

fn function_fits(arena: &mut Arena, function: CellId, shape: &Shape) -> Result<Term> {
    let entries = arena.entries(function);
    let keys = Arena::keys(&entries);
    let mut ways = Vec::new();
    for domain in shape.domains() {
        let (mut conditions, mut allowed) = (Vec::new(), BTreeSet::new());
        for (key, part) in domain {
            let at = arena.constant(key.clone());
            let (is_there, value) = descend(arena, function, at);
            conditions.extend([is_there, fits(arena, value, part)?]);
            allowed.insert(key.clone());
        }
        conditions.push(are_among(arena, &keys, &allowed));
        ways.push(arena.circuit.all(conditions));
    }
    if let Some((allowed, part)) = &shape.partial {
        let mut conditions = vec![are_among(arena, &keys, allowed)];
        for entry in entries.iter() {
            let fit = fits(arena, entry.value, part)?;
            conditions.push(arena.circuit.implies(entry.guard, fit));
        }
        ways.push(arena.circuit.all(conditions));
    }
    Ok(arena.circuit.any(ways))
}

pub fn cases_of(arena: &Arena, cell: CellId, wanted: Type) -> Cases {
    arena.cases(cell).into_iter().filter(|case| arena.type_of(case.1) == wanted).collect()
}

pub fn joined(arena: &mut Arena, cases: Cases) -> (Term, CellId) {
    (arena.circuit.any(cases.iter().map(|case| case.0)), arena.merge(cases))
}

/// Whether a cell is a function with this key, and what it then gives.
pub fn descend(arena: &mut Arena, cell: CellId, key: CellId) -> (Term, CellId) {
    let mut found = Cases::new();
    for (guard, function) in cases_of(arena, cell, Type::Function) {
        let entries = arena.entries(function);
        for (matches, position) in arena.find(&entries, key).0 {
            found.push((arena.circuit.and(guard, matches), entries[position].value));
        }
    }
    joined(arena, found)
}

/// The terms of atoms in one state.
pub struct View {
    pub state: State,
    places: HashMap<Place, (Term, CellId)>,
    atoms: HashMap<Atom, Term>,
}

impl View {
    pub fn new(state: State) -> View {
        View { state, places: HashMap::default(), atoms: HashMap::default() }
    }

    /// Whether a place is there, and what it then holds.
    fn place(&mut self, arena: &mut Arena, place: &Place) -> (Term, CellId) {
        let Some((key, before)) = place.keys.split_last() else {
            return (TRUE, self.state.cells[place.variable].unwrap_or(CellId::NEVER));
        };
        if let Some(&known) = self.places.get(place) {
            return known;
        }
        let (has_parent, parent) = self.place(arena, &Place { keys: before.to_vec(), ..*place });
        let key = arena.constant(key.clone());
        let (has_key, cell) = descend(arena, parent, key);
        let found = (arena.circuit.and(has_parent, has_key), cell);
        *self.places.entry(place.clone()).or_insert(found)
    }

    /// Whether a place holds an integer, and which.
    pub fn integer(&mut self, arena: &mut Arena, place: &Place) -> (Term, CellId) {
        let (is_there, cell) = self.place(arena, place);
        let (is_integer, cell) = joined(arena, cases_of(arena, cell, Type::Integer));
        (arena.circuit.and(is_there, is_integer), cell)
    }

    pub fn atom(&mut self, arena: &mut Arena, atom: &Atom) -> Result<Term> {
        if let Some(&known) = self.atoms.get(atom) {
            return Ok(known);
        }
        let (is_there, holds) = match atom {
            Atom::Is(place, value) => match self.place(arena, place) {
                (_, CellId::NEVER) => (FALSE, FALSE),
                (is_there, cell) => (is_there, is(arena, cell, value)),
            },
            Atom::HasKey(place, key) => (self.place(arena, &place.at(key)).0, TRUE),
            Atom::HasElement(place, element) => {
                let (is_there, cell) = self.place(arena, place);
                let (element, mut ways) = (arena.constant(element.clone()), Vec::new());
                for (guard, set) in cases_of(arena, cell, Type::Set) {
                    let edges = arena.edges(set)?;
                    let has = arena.contains(&edges, element);
                    ways.push(arena.circuit.and(guard, has));
                }
                (is_there, arena.circuit.any(ways))
            }
            Atom::AtMost(sum, most) => self.at_most(arena, sum, *most)?,
        };
        Ok(*self.atoms.entry(atom.clone()).or_insert(arena.circuit.and(is_there, holds)))
    }

    fn at_most(
        &mut self,
        arena: &mut Arena,
        sum: &[(Place, i64)],
        most: i64,
    ) -> Result<(Term, Term)> {
        let mut sides = [0, most].map(|start| arena.constant(Value::Int(start)));
        let mut are_there = TRUE;
        for (place, times) in sum {
            let (is_there, cell) = self.integer(arena, place);
            are_there = arena.circuit.and(are_there, is_there);
            if are_there == FALSE {
                return Ok((FALSE, FALSE));
            }
            let (side, times) = (usize::from(*times < 0), arena.constant(Value::Int(times.abs())));
            let multiple = arena.arithmetic(Arithmetic::Multiply, cell, times)?;
            sides[side] = arena.arithmetic(Arithmetic::Add, sides[side], multiple)?;
        }
        Ok((are_there, arena.at_most(sides[0], sides[1])))
    }
}
