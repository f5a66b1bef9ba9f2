//! The atoms that lemmas about unbounded integers are made of: the linear comparisons in a circuit,
//! as far as they speak of a state's integers alone.

use crate::model::{Atom, Place};
use crate::symbolic::circuit::{Arithmetic, Circuit, Node, Number};
use crate::value::Value;
use foldhash::HashMap;
use itertools::Itertools;
use std::collections::BTreeMap;

/// The sums that one number is followed into, where it depends on conditions.
const MAX_ALTERNATIVES: usize = 24;
const MAX_TERMS: usize = 4;
/// Keeps every sum and product of two far from overflow.
const MAX_MAGNITUDE: i64 = 1 << 30;

/// Multiples of places, with the constant under `None`.
type Sum<'p> = BTreeMap<Option<&'p Place>, i64>;

fn combined<'p>(a: &Sum<'p>, times: i64, b: &Sum<'p>) -> Option<Sum<'p>> {
    let mut sum = a.clone();
    b.iter().for_each(|(&place, factor)| *sum.entry(place).or_default() += times * factor);
    sum.retain(|_, factor| *factor != 0);
    let is_small = sum.values().all(|factor| factor.abs() <= MAX_MAGNITUDE);
    (is_small && sum.len() <= MAX_TERMS + 1).then_some(sum)
}

fn product<'p>(a: &Sum<'p>, b: &Sum<'p>) -> Option<Sum<'p>> {
    let (factor, other) =
        [(a, b), (b, a)].into_iter().find(|it| it.0.keys().all(Option::is_none))?;
    combined(&Sum::new(), factor.get(&None).copied().unwrap_or(0), other)
}

/// `sum <= most`, or its negation if that starts with a positive multiple.
fn atom(sum: &Sum, most: i64) -> Option<Atom> {
    let most = most - sum.get(&None).unwrap_or(&0);
    let terms: Vec<_> = sum.iter().filter_map(|(place, &times)| Some(((*place)?, times))).collect();
    let (sign, most) = if terms.first()?.1 > 0 { (1, most) } else { (-1, -most - 1) };
    Some(Atom::AtMost(
        terms.iter().map(|&(place, times)| (place.clone(), sign * times)).collect(),
        most,
    ))
}

/// `places` are by the inputs that hold their integers.
pub fn in_circuit(circuit: &Circuit, places: &HashMap<Number, Place>) -> Vec<Atom> {
    let (mut sums, mut atoms) = (HashMap::<Number, Vec<Sum>>::default(), Vec::new());
    for index in 0..circuit.len() {
        let number = Number::of_node(index);
        let pairs = |a, b| sums[&a].iter().cartesian_product(&sums[&b]);
        let alternatives: Vec<Sum> = match *circuit.node(index) {
            Node::Integer(Value::Int(value)) if value.unsigned_abs() <= MAX_MAGNITUDE as u64 => {
                vec![[(None, value)].into()]
            }
            Node::Integer(_) | Node::Unknown => {
                places.get(&number).map(|place| [(Some(place), 1)].into()).into_iter().collect()
            }
            Node::Pick(_, yes, no) => [&sums[&yes][..], &sums[&no]].concat(),
            Node::Arithmetic(op, a, b) => (pairs(a, b))
                .filter_map(|(a, b)| match op {
                    Arithmetic::Add => combined(a, 1, b),
                    Arithmetic::Subtract => combined(a, -1, b),
                    Arithmetic::Multiply => product(a, b),
                    Arithmetic::Divide | Arithmetic::Modulo => None,
                })
                .collect(),
            ref node @ (Node::AtMost(a, b) | Node::Equal(a, b)) => {
                let limits = if matches!(node, Node::Equal(..)) { &[0, -1][..] } else { &[0] };
                for difference in pairs(a, b).filter_map(|(a, b)| combined(a, -1, b)) {
                    atoms.extend(limits.iter().filter_map(|&most| atom(&difference, most)));
                }
                continue;
            }
            _ => continue,
        };
        sums.insert(number, alternatives.into_iter().unique().take(MAX_ALTERNATIVES).collect());
    }
    atoms
}

/// `a <= b` and `a < b`, for every two places.
pub fn between(places: &[&Place]) -> Vec<Atom> {
    let pairs = places.iter().array_combinations();
    let differences = pairs.map(|[&a, &b]| Sum::from([(Some(a), 1), (Some(b), -1)]));
    differences
        .flat_map(|difference| [0, -1].map(|most| atom(&difference, most)))
        .flatten()
        .collect()
}
