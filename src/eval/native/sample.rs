//! The draws of the `Randomization` module. They do not list a large set, since
//! sampling one that is too large to go through is their purpose.

use crate::value::{Fault, Lazy, Value};
use fastrand::Rng;
use foldhash::HashSet;
use num_bigint::{BigInt, BigUint};
use num_integer::binomial;

/// Drawing cannot be interrupted, so it has to end soon.
const MAX_DRAWS: usize = 1 << 22;

/// Equal sets must give equal draws, and only their size is the same in every representation.
fn generator(seed: u64, set: &Value) -> Result<Rng, Fault> {
    Ok(Rng::with_seed(seed ^ Value::from(set.cardinality()?).fingerprint()))
}

pub fn element(random: &mut Rng, set: &Value) -> Result<Value, Fault> {
    let total = set.cardinality()?;
    match usize::try_from(&total) {
        Ok(0) => Err(Fault::Undefined("the empty set has no random element".into())),
        Ok(total) => element_at(set, random.usize(..total).into()),
        Err(_) => element_at(set, below(&total, random)),
    }
}

/// `size` elements of the set, or all of them if it has no more.
pub fn subset(seed: u64, size: usize, set: &Value) -> Result<Value, Fault> {
    let mut random = generator(seed ^ size as u64, set)?;
    if set.has_at_most(size) {
        return Ok(set.clone());
    }
    check_draws(size)?;
    let total = set.cardinality()?;
    let mut places = HashSet::default();
    while places.len() < size {
        places.insert(below(&total, &mut random));
    }
    Value::set(places.into_iter().map(|place| element_at(set, place)).collect::<Result<_, _>>()?)
}

/// The distinct results of `draws` draws of a subset that has `average` elements on average.
pub fn subsets(seed: u64, draws: usize, average: usize, set: &Value) -> Result<Value, Fault> {
    let mut random = generator(seed, set)?;
    let elements = set.listed()?;
    let size = elements.len();
    if average > size || !set.subsets()?.cardinality().is_ok_and(|all| all >= draws.into()) {
        return Err(Fault::Undefined(format!(
            "cannot draw {draws} subsets of about {average} elements from a set of {size}"
        )));
    }
    check_draws(draws)?;
    let mut draw = || {
        Value::set(elements.iter().filter(|_| random.usize(..size) < average).cloned().collect())
    };
    Value::set((0..draws).map(|_| draw()).collect::<Result<_, _>>()?)
}

fn check_draws(draws: usize) -> Result<(), Fault> {
    match draws <= MAX_DRAWS {
        true => Ok(()),
        false => Err(Fault::NotEnumerable(format!("at most {MAX_DRAWS} values are drawn at once"))),
    }
}

/// The 64 spare bits make the bias of the remainder negligible.
fn below(limit: &BigInt, random: &mut Rng) -> BigInt {
    let digits = (0..limit.bits().div_ceil(32) + 2).map(|_| random.u32(..)).collect();
    BigInt::from(BigUint::new(digits)) % limit
}

/// Counts from 0 in ascending order, so the answer is the same whether or not the set is listed.
fn element_at(set: &Value, mut place: BigInt) -> Result<Value, Fault> {
    if let Value::Lazy(lazy) = set {
        match &**lazy {
            Lazy::Range(low, _) => return low.plus(&place.into()),
            Lazy::Subsets(base) => return subset_at(&base.listed()?, 0, place),
            Lazy::SubsetsOfSize(base, size) => return subset_at(&base.listed()?, *size, place),
            Lazy::Functions(keys, ranges) => {
                let mut values = Vec::new();
                for range in ranges.iter().rev() {
                    let size = range.cardinality()?;
                    values.push(element_at(range, &place % &size)?);
                    place /= size;
                }
                values.reverse();
                return Ok(Value::function(keys.clone(), values));
            }
            _ => {}
        }
    }
    Ok(set.listed()?[usize::try_from(place).expect("a listed set is not that large")].clone())
}

/// Subsets are ordered by size, and then by their elements. The count starts at those of `size`.
fn subset_at(elements: &[Value], mut size: usize, mut place: BigInt) -> Result<Value, Fault> {
    let ways = |from: usize, taken: usize| binomial(BigInt::from(from), taken.into());

    while place >= ways(elements.len(), size) {
        place -= ways(elements.len(), size);
        size += 1;
    }
    let mut chosen = Vec::new();
    for (element, after) in elements.iter().zip((0..elements.len()).rev()) {
        if chosen.len() == size {
            break;
        }
        let with_it = ways(after, size - chosen.len() - 1);
        if place < with_it {
            chosen.push(element.clone());
        } else {
            place -= with_it;
        }
    }
    Value::set(chosen)
}
