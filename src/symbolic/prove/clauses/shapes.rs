//! Shapes from a sample, made regular enough to be written in a line and kept by most steps.

use crate::model::{Sample, Shape, Sorts, Type, Typing};
use crate::symbolic::prove::Instance;
use crate::symbolic::prove::infer::Boundless;
use crate::value::Value;
use foldhash::HashSet;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

/// The most elements that a set of records is filled up to.
const MAX_PRODUCT: usize = 12_000;

impl Instance<'_> {
    /// Where a type invariant leaves a number unbounded, the sample may know better.
    pub fn shapes_of(&self, sample: &Sample) -> Result<Vec<Shape>, Boundless> {
        let shape = |(index, (values, given)): (usize, (&Vec<Value>, Option<Shape>))| {
            let mut shape = given.filter(|given| !given.has_interval()).unwrap_or_default();
            shape.add_all(values, &self.sorts).then_some(shape).ok_or(Boundless(index))
        };
        sample.values.iter().zip(self.types()).enumerate().map(shape).collect()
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
pub fn round_off(shapes: &mut [Shape], typing: &Typing, sorts: &Sorts) {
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
