//! Shapes from a sample, made regular enough to be written in a line and kept by most steps.

use crate::model::{Shape, Sorts, Type, Typing};
use crate::symbolic::bounded::Ending;
use crate::symbolic::prove::Instance;
use crate::symbolic::prove::system::System;
use crate::value::Value;
use foldhash::HashSet;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

/// The most elements that a set of records is filled up to.
const MAX_PRODUCT: usize = 12_000;

/// How often the shapes are enlarged by what steps make of them, and by how many values at a time.
const MAX_ROUNDS: usize = 6;
const MAX_ADDITIONS: usize = 30;

impl<'m> Instance<'m> {
    /// Where a type invariant leaves a number unbounded, a sample may know better.
    pub fn finite_types(&self) -> Vec<Shape> {
        let types = self.types().into_iter();
        types.map(|given| given.filter(|given| !given.has_interval()).unwrap_or_default()).collect()
    }

    /// A system whose shapes also have the values that steps make from others of the same types. It
    /// would take lemmas to keep those out, and the proof may have no other use for them.
    pub fn roomy_system(
        &self,
        shapes: &mut [Shape],
        typing: &Typing,
    ) -> Result<System<'_, 'm>, Ending> {
        let _phase = tracing::info_span!("shapes").entered();
        round_off(shapes, typing, &self.sorts);
        let mut known = HashSet::default();
        for (shape, &of) in shapes.iter_mut().zip(&typing.variables) {
            walk(shape, Some(of), typing, &mut |shape, of| {
                let element = of.and_then(|of| typing.class(of).element);
                let own = shape.scalars.iter().map(|value| (value, of));
                let keys = shape
                    .keys()
                    .into_iter()
                    .map(|key| (key, of.and_then(|of| Some(typing.class(of).mapping?[0]))));
                for (value, of) in own
                    .chain(keys)
                    .chain(shape.subsets.iter().flatten().map(|value| (value, element)))
                {
                    leaves(value, of, typing, &mut |leaf| {
                        known.insert(leaf);
                        true
                    });
                }
            });
        }
        let mut rounds = 0..MAX_ROUNDS;
        loop {
            let mut system = System::new(self, shapes, false)?;
            let before = shapes.to_vec();
            for (variable, &of) in
                typing.variables.iter().enumerate().filter(|_| !rounds.is_empty())
            {
                for _ in 0..MAX_ADDITIONS {
                    let Some(value) = system.escaping(variable, &shapes[variable])? else { break };
                    let mut larger = shapes[variable].clone();
                    let is_known =
                        leaves(&value, Some(of), typing, &mut |leaf| known.contains(&leaf));
                    if !is_known
                        || !larger.add(&value, &self.sorts)
                        || larger.longest() > before[variable].longest()
                    {
                        break;
                    }
                    shapes[variable] = larger;
                    round_off(shapes, typing, &self.sorts);
                }
            }
            if rounds.next().is_none() || *shapes == before {
                return Ok(system);
            }
        }
    }
}

/// Whether `test` holds of all numbers in a value, each with its type.
fn leaves(
    value: &Value,
    of: Option<Type>,
    typing: &Typing,
    test: &mut impl FnMut((Option<Type>, Value)) -> bool,
) -> bool {
    let class = of.map(|of| typing.class(of));
    match (value, value.pairs()) {
        (Value::Set(items), _) => {
            items.iter().all(|item| leaves(item, class.and_then(|it| it.element), typing, test))
        }
        (_, Ok(mut pairs)) => pairs.all(|(key, part)| {
            let of = class.and_then(|it| {
                it.mapping.map(|mapping| mapping[1]).or(it.fields.get(&key).copied())
            });
            leaves(part, of, typing, test)
        }),
        _ => !value.is_integer() || test((of, value.clone())),
    }
}

/// Visits each shape within one, with its type if it has one.
fn walk(
    shape: &mut Shape,
    of: Option<Type>,
    typing: &Typing,
    visit: &mut impl FnMut(&mut Shape, Option<Type>),
) {
    visit(shape, of);
    let class = of.map(|of| typing.class(of));
    let item = class.and_then(|class| class.mapping).map(|mapping| mapping[1]);
    for (keys, parts) in &mut shape.functions {
        for (key, part) in keys.iter().zip(parts) {
            walk(part, item.or_else(|| class?.fields.get(key).copied()), typing, visit);
        }
    }
    shape.partial.iter_mut().for_each(|partial| walk(&mut partial.1, item, typing, visit));
}

/// Lets a number be unbounded if another of its type is, and a set have all records of its fields.
fn round_off(shapes: &mut [Shape], typing: &Typing, sorts: &Sorts) {
    let mut unbounded = HashSet::default();
    for (shape, &of) in shapes.iter_mut().zip(&typing.variables) {
        walk(shape, Some(of), typing, &mut |shape, of| unbounded.extend(shape.integers.and(of)));
    }
    for (shape, &of) in shapes.iter_mut().zip(&typing.variables) {
        walk(shape, Some(of), typing, &mut |shape, of| {
            if of.is_some_and(|of| unbounded.contains(&of))
                && shape.scalars.iter().any(Value::is_integer)
            {
                shape.join(&Shape::of_integers(Some(0), None), sorts);
            }
            if let Some(elements) = &mut shape.subsets {
                elements.extend(
                    products(elements, of.and_then(|of| typing.class(of).element), typing)
                        .into_iter()
                        .flatten(),
                );
            }
        });
    }
}

/// For each kind of record or tuple in a set, all combinations of its fields.
fn products(elements: &BTreeSet<Value>, of: Option<Type>, typing: &Typing) -> Option<Vec<Value>> {
    let mut forms: BTreeMap<_, Vec<&[Value]>> = BTreeMap::new();
    for element in elements {
        if let (Ok(keys), Ok(parts)) = (element.domain(), element.range()) {
            forms.entry(keys.to_vec()).or_default().push(parts);
        }
    }
    let mut all = Vec::new();
    for (keys, rows) in forms {
        let column = |rows: &[&[Value]], at: usize| {
            rows.iter().map(|row| row[at].clone()).collect::<BTreeSet<_>>()
        };
        // A tag is a field with several values, all of which the spec names.
        let is_tag = |&at: &usize| {
            let field = of
                .and_then(|of| typing.class(of).fields.get(&keys[at]))
                .map(|&it| typing.class(it));
            let values = column(&rows, at);
            values.len() > 1
                && field.is_some_and(|field| values.is_subset(&field.named))
                && values.iter().all(|it| matches!(it, Value::Str(_) | Value::Model(_)))
        };
        let tag = (0..keys.len()).find(is_tag);
        for rows in rows.into_iter().into_group_map_by(|row| tag.map(|at| &row[at])).into_values() {
            let columns = (0..keys.len()).map(|at| column(&rows, at)).collect_vec();
            let size = columns.iter().map(BTreeSet::len).fold(1, usize::saturating_mul);
            (all.len().saturating_add(size) <= MAX_PRODUCT).then_some(())?;
            let pairs = columns
                .iter()
                .multi_cartesian_product()
                .map(|row| keys.iter().cloned().zip(row.into_iter().cloned()).collect());
            all.extend(pairs.flat_map(Value::from_pairs));
        }
    }
    Some(all)
}
