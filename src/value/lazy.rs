//! Sets that are described, not listed. The constructors keep them non-empty.

use super::items::{digest, mix};
use super::set::MAX_LISTED;
use super::{Fault, Items, Value, integer};
use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use triomphe::Arc;

#[derive(Clone, PartialEq, Eq)]
pub enum Lazy {
    Nat,
    Int,
    Real,
    Strings,
    /// What an unbounded quantifier ranges over, and TLC's `Any`.
    Everything,
    Range(Value, Value),
    Subsets(Value),
    /// Of a finite set, and of a size that it has subsets of.
    SubsetsOfSize(Value, usize),
    Sequences(Value),
    /// The functions that give each key a value in the set at its position: `[S -> T]`,
    /// `[a : S, b : T]` and `S \X T`.
    Functions(Items, Vec<Value>),
    /// `[S -> T]`, where `S` is too large to list.
    WideFunctions(Value, Value),
}

impl From<Lazy> for Value {
    fn from(lazy: Lazy) -> Self {
        Value::Lazy(Arc::new(lazy))
    }
}

impl Value {
    pub fn interval(low: &Value, high: &Value) -> Result<Value, Fault> {
        Ok(match low.numeric_order(high)?.is_le() {
            true => Lazy::Range(low.clone(), high.clone()).into(),
            false => Value::empty_set(),
        })
    }

    pub fn subsets(&self) -> Result<Value, Fault> {
        self.is_finite()?;
        Ok(Lazy::Subsets(self.clone()).into())
    }

    pub fn subsets_of_size(&self, size: &Value) -> Result<Value, Fault> {
        let (size, all) = (size.to_clamped()?, self.cardinality()?);
        Ok(match usize::try_from(size) {
            Ok(size) if all >= size.into() => Lazy::SubsetsOfSize(self.clone(), size).into(),
            _ => Value::empty_set(),
        })
    }

    pub fn subsets_of_sizes(&self, sizes: &Value) -> Result<Value, Fault> {
        self.cardinality()?;
        let sizes = sizes.listed()?;
        let mut parts: Vec<_> =
            sizes.iter().map(|size| self.subsets_of_size(size)).try_collect()?;
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        if parts.iter().map(Value::cardinality).sum::<Result<BigInt, _>>()? > MAX_LISTED.into() {
            return Err(Fault::NotEnumerable(format!("there are over {MAX_LISTED} such subsets")));
        }
        // Sets are ordered by size first.
        let parts: Vec<_> = parts.iter().map(Value::elements).try_collect()?;
        Ok(Value::Set(parts.into_iter().flatten().collect()))
    }

    /// The set of so many of the least members. One function takes no list of its ranges.
    pub fn least(&self, count: usize) -> Result<Value, Fault> {
        if let (Value::Lazy(lazy), 1) = (self, count)
            && let Lazy::Functions(keys, sets) = &**lazy
        {
            let sets = sets.iter().map(|set| set.least(1)).try_collect()?;
            return Ok(Value::functions(keys.clone(), sets)?.canonical());
        }
        Ok(Value::Set(self.elements()?.take(count).collect()))
    }

    pub fn sequences(&self) -> Result<Value, Fault> {
        self.is_finite()?;
        match self.is_empty_set() {
            true => Value::set(vec![Value::tuple([])]),
            false => Ok(Lazy::Sequences(self.clone()).into()),
        }
    }

    /// See [`Lazy::Functions`].
    pub fn functions(keys: Items, sets: Vec<Value>) -> Result<Value, Fault> {
        sets.iter().try_for_each(|set| set.is_finite().map(drop))?;
        Ok(match sets.iter().any(Value::is_empty_set) {
            true => Value::empty_set(),
            false => Lazy::Functions(keys, sets).into(),
        })
    }

    /// `[self -> range]`
    pub fn functions_to(&self, range: &Value) -> Result<Value, Fault> {
        range.is_finite()?;
        match self.listed() {
            Ok(keys) => Value::functions(keys.clone(), vec![range.clone(); keys.len()]),
            Err(Fault::NotEnumerable(_)) if range.is_empty_set() => Ok(Value::empty_set()),
            Err(Fault::NotEnumerable(_)) => {
                Ok(Lazy::WideFunctions(self.clone(), range.clone()).into())
            }
            Err(fault) => Err(fault),
        }
    }

    /// The answer for a value whose type rules out its membership in a set of `kind`: only an
    /// untyped model value may be asked about.
    pub fn foreign_to(&self, kind: &str) -> Result<bool, Fault> {
        match self {
            Value::Model(name) if name.model_type().is_none() => Ok(false),
            _ => Err(Fault::Undefined(format!(
                "cannot test whether {} is in a set of {kind}",
                self.described()
            ))),
        }
    }

    /// Whether this is a function on exactly these keys.
    pub fn has_domain(&self, keys: &Items) -> bool {
        match self {
            Value::Function(function) => function.keys() == keys,
            Value::Tuple(items) => {
                items.len() == keys.len()
                    && keys.iter().zip(1..).all(|(key, i)| *key == Value::Int(i))
            }
            _ => false,
        }
    }
}

fn all<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Result<bool, Fault>,
) -> Result<bool, Fault> {
    items.into_iter().try_fold(true, |so_far, item| Ok(so_far && test(item)?))
}

impl Lazy {
    pub(super) fn is_finite(&self) -> bool {
        let finite = |set: &Value| set.is_finite() == Ok(true);
        match self {
            Lazy::Range(..) | Lazy::SubsetsOfSize(..) => true,
            Lazy::Subsets(base) => finite(base),
            Lazy::Functions(_, sets) => sets.iter().all(finite),
            Lazy::WideFunctions(domain, range) => {
                finite(domain) && finite(range) || range.has_at_most(1)
            }
            _ => false,
        }
    }

    pub(super) fn cardinality(&self) -> Result<BigInt, Fault> {
        match self {
            Lazy::Range(low, high) => Ok(high.to_big()? - low.to_big()? + 1),
            Lazy::Subsets(base) => {
                let size = base.cardinality()?.to_u64().unwrap_or(u64::MAX);
                integer::fits(size)?;
                Ok(BigInt::from(1) << size)
            }
            Lazy::SubsetsOfSize(base, size) => {
                let all = base.cardinality()?;
                let fewer = (&all - size).min((*size).into());
                integer::fits(all.bits().saturating_mul(fewer.to_u64().unwrap_or(u64::MAX)))?;
                Ok(num_integer::binomial(all, fewer))
            }
            Lazy::Functions(_, sets) => sets.iter().try_fold(BigInt::from(1), |product, set| {
                integer::fits(product.bits())?;
                Ok(product * set.cardinality()?)
            }),
            _ => Err(self.not_enumerable()),
        }
    }

    fn not_enumerable(&self) -> Fault {
        Fault::NotEnumerable(format!("cannot enumerate {}", Value::from(self.clone()).described()))
    }

    pub(super) fn elements(&self) -> Result<Box<dyn Iterator<Item = Value> + '_>, Fault> {
        let list = |set: &Value| Ok(set.listed()?.to_vec());
        Ok(match self {
            Lazy::Range(Value::Int(low), Value::Int(high)) => {
                Box::new((*low..=*high).map(Value::Int))
            }
            Lazy::Range(low, high) => {
                Box::new(std::iter::successors(Some(low.clone()), move |n| {
                    n.plus(&Value::Int(1)).ok().filter(|next| next <= high)
                }))
            }
            Lazy::Subsets(base) => {
                let base = list(base)?;
                let of_size = move |size| base.clone().into_iter().combinations(size);
                let sizes = 0..=of_size(1).count();
                Box::new(sizes.flat_map(of_size).map(|subset| Value::Set(Items::new(subset))))
            }
            Lazy::SubsetsOfSize(base, size) => Box::new(
                list(base)?
                    .into_iter()
                    .combinations(*size)
                    .map(|subset| Value::Set(Items::new(subset))),
            ),
            Lazy::Functions(keys, sets) => {
                let sets: Vec<_> = sets.iter().map(list).try_collect()?;
                let rows = sets.into_iter().multi_cartesian_product();
                Box::new(rows.map(|values| Value::function(keys.clone(), values)))
            }
            _ => return Err(self.not_enumerable()),
        })
    }

    pub(super) fn contains(&self, element: &Value) -> Result<bool, Fault> {
        match self {
            Lazy::Everything => Ok(true),
            Lazy::Real if matches!(element, Value::Model(name) if name.is_fraction()) => Ok(true),
            Lazy::Nat | Lazy::Int | Lazy::Real | Lazy::Range(..) if !element.is_integer() => {
                element.foreign_to("integers")
            }
            Lazy::Nat => Ok(element.to_clamped()? >= 0),
            Lazy::Int | Lazy::Real => Ok(true),
            Lazy::Range(low, high) => Ok(low <= element && element <= high),
            Lazy::Strings => Ok(matches!(element, Value::Str(_)) || element.foreign_to("strings")?),
            Lazy::Subsets(_) | Lazy::SubsetsOfSize(..) if !element.is_set() => {
                element.foreign_to("sets")
            }
            Lazy::SubsetsOfSize(base, size) => {
                Ok(element.is_subset(base)? && element.cardinality()? == (*size).into())
            }
            Lazy::Subsets(base) => element.is_subset(base),
            _ if !element.is_function() => element.foreign_to("functions"),
            Lazy::Sequences(base) => match element {
                Value::Tuple(items) => all(items.iter(), |item| base.contains(item)),
                _ => Ok(false),
            },
            Lazy::Functions(keys, sets) => Ok(element.has_domain(keys)
                && all(sets.iter().zip(element.range()?), |(set, value)| set.contains(value))?),
            Lazy::WideFunctions(..) => Ok(false),
        }
    }

    /// Inclusion, where the forms of the two sets decide it.
    pub(super) fn is_subset(&self, other: &Lazy) -> Result<Option<bool>, Fault> {
        use Lazy::*;
        Ok(Some(match (self, other) {
            _ if self == other => true,
            (_, Everything) | (Nat | Int | Range(..), Int | Real) => true,
            (Int | Real, Nat) | (Real, Int) => false,
            (Range(low, _), Nat) => other.contains(low)?,
            (Range(low, high), Range(..)) => other.contains(low)? && other.contains(high)?,
            (SubsetsOfSize(a, 1..) | Subsets(a), Subsets(b)) | (Sequences(a), Sequences(b)) => {
                a.is_subset(b)?
            }
            (Functions(keys, sets), Functions(other_keys, others)) => {
                keys == other_keys && all(sets.iter().zip(others), |(a, b)| a.is_subset(b))?
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn fingerprint(&self) -> u64 {
        match self {
            Lazy::Nat => 10,
            Lazy::Int => 11,
            Lazy::Real => 12,
            Lazy::Strings => 13,
            Lazy::Everything => 14,
            Lazy::Range(low, high) => mix(mix(15, low.fingerprint()), high.fingerprint()),
            Lazy::Subsets(base) => mix(16, base.fingerprint()),
            Lazy::SubsetsOfSize(base, size) => mix(mix(20, base.fingerprint()), *size as u64),
            Lazy::Sequences(base) => mix(17, base.fingerprint()),
            Lazy::Functions(keys, sets) => digest(mix(18, keys.fingerprint()), sets),
            Lazy::WideFunctions(from, to) => mix(mix(19, from.fingerprint()), to.fingerprint()),
        }
    }
}
