//! A cell of new inputs that can be any member of a shape and nothing else, and the inputs that
//! make it a given member.

use crate::model::{Interval, Shape};
use crate::symbolic::arena::{Arena, CellId, Edge, Entry};
use crate::symbolic::circuit::{Bounds, Number, Setting, TRUE, Term};
use crate::value::Value;
use foldhash::HashMap;
use itertools::Itertools;
use std::rc::Rc;

/// By key: where the function has it, and what it gives.
type Entries = HashMap<Value, (Term, Rc<Layout>)>;

/// Each alternative goes with its place among the selectors.
pub struct Layout {
    pub cell: CellId,
    selectors: Vec<Term>,
    scalars: HashMap<Value, usize>,
    integer: Option<(usize, Number)>,
    elements: Option<(usize, HashMap<Value, Term>)>,
    functions: Vec<(usize, Entries)>,
}

fn switch_on(term: Term, setting: &mut Setting) {
    setting.truths.extend((term != TRUE && !term.is_negated()).then_some(term.node() as u32));
}

impl Layout {
    pub fn new(arena: &mut Arena, shape: &Shape) -> Layout {
        let mut options = shape.scalars.iter().map(|one| arena.constant(one.clone())).collect_vec();
        let mut add = |option| {
            options.push(option);
            options.len() - 1
        };
        let integer = shape.integers.map(|Interval { low, high }| {
            let number = arena.circuit.unknown(Bounds { low, high });
            (add(arena.integer(number)), number)
        });
        let elements = shape.subsets.as_ref().map(|elements| {
            let guards =
                elements.iter().map(|one| (one.clone(), arena.circuit.input())).collect_vec();
            let edge = |(one, guard): &(Value, Term)| Edge {
                element: arena.constant(one.clone()),
                guard: *guard,
            };
            let edges = guards.iter().map(edge).collect();
            (add(arena.set_of_edges(edges)), guards.into_iter().collect())
        });

        // Sequences of all lengths share their items.
        let mut items = HashMap::default();
        let mut domains = Vec::new();
        for domain in shape.domains() {
            if !shape.is_sequence() {
                items.clear();
            }
            let entry = |(key, part): (&Value, _)| {
                let layout =
                    items.entry(key.clone()).or_insert_with(|| Rc::new(Layout::new(arena, part)));
                (key.clone(), (TRUE, layout.clone()))
            };
            domains.push(domain.map(entry).collect_vec());
        }
        domains.extend(shape.partial.as_ref().map(|(keys, part)| {
            let entry = |key: &Value| {
                (key.clone(), (arena.circuit.input(), Layout::new(arena, part).into()))
            };
            keys.iter().map(entry).collect_vec()
        }));
        let function = |domain: Vec<(Value, (Term, Rc<Layout>))>| {
            let entry = |(key, (guard, part)): &(Value, (Term, Rc<Layout>))| Entry {
                key: arena.constant(key.clone()),
                guard: *guard,
                value: part.cell,
            };
            let entries = domain.iter().map(entry).collect();
            (add(arena.function_of_entries(entries)), domain.into_iter().collect())
        };
        let functions = domains.into_iter().map(function).collect();

        let selectors = arena.circuit.selectors(options.len());
        let cell = arena.merge(selectors.iter().copied().zip(options).collect());
        let scalars = shape.scalars.iter().cloned().zip(0..).collect();
        Layout { cell, selectors, scalars, integer, elements, functions }
    }

    /// `None` if the value does not have the shape.
    pub fn set(&self, value: &Value, setting: &mut Setting) -> Option<()> {
        let option = match (value, self.integer) {
            (&Value::Int(value), Some((option, number))) => {
                setting.numbers.push((number, value));
                option
            }
            (Value::Set(items), _) => {
                let (option, guards) = self.elements.as_ref()?;
                for item in items.iter() {
                    switch_on(*guards.get(item)?, setting);
                }
                *option
            }
            (Value::Tuple(_) | Value::Function(_), _) => {
                let pairs = value.pairs().ok()?.collect_vec();
                let fits = |(_, entries): &&(usize, Entries)| {
                    (entries.len() == pairs.len() || entries.values().any(|entry| entry.0 != TRUE))
                        && pairs.iter().all(|pair| entries.contains_key(&pair.0))
                };
                let (option, entries) = self.functions.iter().find(fits)?;
                for (key, part) in pairs {
                    let (guard, layout) = &entries[&key];
                    switch_on(*guard, setting);
                    layout.set(part, setting)?;
                }
                *option
            }
            _ => *self.scalars.get(value)?,
        };
        switch_on(self.selectors[option], setting);
        Some(())
    }
}
