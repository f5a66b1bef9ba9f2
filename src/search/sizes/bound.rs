//! Bounds for a model whose numbers or sequences grow without end, so that lemmas can be learnt on
//! it. They are no part of any claim.

use crate::model::{Invariant, Sample, Shape, Sorts};
use crate::value::Value;
use itertools::Itertools;

/// A number that gets further than this from those of an initial state is taken to have no bound.
const FAR: i64 = 24;
const LONG: usize = 12;
/// What is left of those.
const NEAR: i64 = 3;
const SHORT: usize = 2;

pub struct Bounds {
    /// Only the shapes of the values that stay near.
    pub seen: Invariant,
    pub growing: Vec<usize>,
    /// Whether a set or a sequence grows. For numbers alone, a proof needs no bound.
    pub are_needed: bool,
}

fn exceeds(value: &Value, number: i64, length: usize) -> bool {
    value.has_part(&|part| match part {
        Value::Int(own) => own.unsigned_abs() > number.unsigned_abs(),
        Value::Big(_) => true,
        Value::Tuple(items) => items.len() > length,
        _ => false,
    })
}

impl Bounds {
    pub fn of(sample: &Sample, sorts: Sorts) -> Bounds {
        let first =
            sample.states().next().into_iter().flat_map(|row| row.iter().zip(&sample.values));
        let first = first.map(|(&index, values)| &values[index as usize]).collect_vec();
        let start = (0..FAR << 6)
            .find(|&most| first.iter().all(|value| !exceeds(value, most, usize::MAX)))
            .unwrap_or(0);
        let grows = |test: &dyn Fn(&Value) -> bool| {
            let is_far = |value: &Value| {
                value.has_part(&|part| test(part) && exceeds(part, start + FAR, LONG))
            };
            sample
                .values
                .iter()
                .positions(|values| !sample.is_complete && values.iter().any(is_far))
                .collect_vec()
        };
        let (growing, most) = (grows(&|_| true), NEAR.max(start + 2));
        let is_collection = |part: &Value| {
            part.is_set() || matches!(part, Value::Tuple(items) if items.len() > LONG)
        };
        let shape = |(variable, values): (usize, &Vec<Value>)| {
            // A tuple that is no sequence keeps its length.
            let lengths =
                values.iter().filter(|value| exceeds(value, i64::MAX, LONG)).map(|_| SHORT).next();
            let is_near = |value: &&Value| {
                !growing.contains(&variable) || !exceeds(value, most, lengths.unwrap_or(LONG))
            };
            Shape::union(
                &values
                    .iter()
                    .filter(is_near)
                    .filter_map(|value| Shape::of_value(value, &sorts))
                    .collect_vec(),
                &sorts,
            )
        };
        let shapes = sample.values.iter().enumerate().map(shape).collect();
        Bounds {
            seen: Invariant { shapes, sorts, lemmas: Vec::new() },
            are_needed: !grows(&is_collection).is_empty(),
            growing,
        }
    }
}
