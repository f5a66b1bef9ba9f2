//! Operations on sets, listed or lazy.

use super::{Fault, Items, Lazy, Value};
use itertools::{Either, Itertools};
use num_bigint::BigInt;
use std::cmp::Ordering;

/// The most elements that a set is listed with. A larger one is always described, so that equal
/// sets never differ in being listed.
pub const MAX_LISTED: usize = 1 << 22;

/// If any two of some ascending values clash, then two neighbours do; unless one is a typed model
/// value with an untyped one after it, which TLC lets pass too.
pub(super) fn check_alike(ascending: &[Value]) -> Result<(), Fault> {
    ascending.windows(2).try_for_each(|pair| pair[0].compare(&pair[1]).map(drop))
}

impl Value {
    pub fn set(elements: Vec<Value>) -> Result<Value, Fault> {
        let mut elements: Vec<_> = elements.into_iter().map(Value::canonical).collect();
        elements.sort_unstable();
        elements.dedup();
        check_alike(&elements)?;
        Value::of_ascending(elements)
    }

    fn of_ascending(elements: Vec<Value>) -> Result<Value, Fault> {
        if elements.len() > MAX_LISTED {
            let why = format!("this set has over {MAX_LISTED} elements, the most that are listed");
            return Err(Fault::NotEnumerable(why));
        }
        Ok(Value::Set(Items::new(elements)))
    }

    pub fn empty_set() -> Value {
        Value::Set(Items::new(Vec::new()))
    }

    /// The elements of a finite set, ascending.
    pub fn elements(&self) -> Result<impl Iterator<Item = Value> + '_, Fault> {
        match self {
            Value::Set(items) => Ok(Either::Left(items.iter().cloned())),
            Value::Lazy(lazy) if lazy.is_finite() => Ok(Either::Right(lazy.elements()?)),
            Value::Lazy(_) => Err(self.infinite()),
            _ => Err(self.expected("a set")),
        }
    }

    pub fn listed(&self) -> Result<Items, Fault> {
        if let Value::Set(items) = self {
            return Ok(items.clone());
        }
        let size = self.cardinality()?;
        if size > MAX_LISTED.into() {
            let set = self.described();
            return Err(Fault::NotEnumerable(format!(
                "{set} has {} elements; at most {MAX_LISTED} are listed",
                Value::from(size).brief()
            )));
        }
        Ok(self.elements()?.collect())
    }

    /// Whether a set is listed when it enters a state or another value.
    pub fn is_listable(&self) -> bool {
        self.has_at_most(MAX_LISTED) && self.elements().is_ok()
    }

    fn infinite(&self) -> Fault {
        Fault::NotEnumerable(match self {
            Value::Lazy(lazy) if **lazy == Lazy::Everything => {
                "cannot enumerate all values: a bound variable needs a set, as in `x \\in S`".into()
            }
            _ => format!("cannot enumerate {}: it is infinite", self.described()),
        })
    }

    pub fn cardinality(&self) -> Result<BigInt, Fault> {
        match self {
            Value::Set(items) => Ok(items.len().into()),
            Value::Lazy(lazy) if lazy.is_finite() => lazy.cardinality(),
            Value::Lazy(_) => Err(self.infinite()),
            _ => Err(self.expected("a set")),
        }
    }

    /// Whether this is a set with at most `limit` elements.
    pub fn has_at_most(&self, limit: usize) -> bool {
        self.cardinality().is_ok_and(|size| size <= limit.into())
    }

    pub fn is_finite(&self) -> Result<bool, Fault> {
        match self {
            Value::Set(_) => Ok(true),
            Value::Lazy(lazy) => Ok(lazy.is_finite()),
            _ => Err(self.expected("a set")),
        }
    }

    /// A lazy set is never empty.
    pub fn is_empty_set(&self) -> bool {
        matches!(self, Value::Set(items) if items.is_empty())
    }

    /// An error if `element` clashes with any element: it then clashes with one that the search meets.
    pub fn contains(&self, element: &Value) -> Result<bool, Fault> {
        let mut items = match (self, element) {
            (Value::Set(items), Value::Lazy(_)) => {
                return items
                    .iter()
                    .try_fold(false, |found, item| Ok(found || element.equals(item)?));
            }
            (Value::Set(items), _) => &items[..],
            (Value::Lazy(lazy), _) => return lazy.contains(element),
            _ => return Err(self.expected("a set")),
        };
        while !items.is_empty() {
            let middle = items.len() / 2;
            items = match element.compare(&items[middle])? {
                Ordering::Equal => return Ok(true),
                Ordering::Less => &items[..middle],
                Ordering::Greater => &items[middle + 1..],
            };
        }
        Ok(false)
    }

    pub fn is_subset(&self, other: &Value) -> Result<bool, Fault> {
        if let (Value::Lazy(this), Value::Lazy(other)) = (self, other)
            && let Some(answer) = this.is_subset(other)?
        {
            return Ok(answer);
        }
        if !other.is_finite()? || self.is_finite()? {
            for element in self.elements()? {
                if !other.contains(&element)? {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    pub(super) fn same_set(&self, other: &Value) -> Result<bool, Fault> {
        if self == other {
            return Ok(true);
        }
        match (self.is_finite()?, other.is_finite()?) {
            (true, true) if self.cardinality()? != other.cardinality()? => Ok(false),
            // As for two listed sets, only the first elements to differ can clash.
            (true, true) if matches!(self, Value::Set(_)) || matches!(other, Value::Set(_)) => {
                let mut pairs = self.elements()?.zip(other.elements()?).map(|(a, b)| a.equals(&b));
                pairs.find(|is_equal| *is_equal != Ok(true)).unwrap_or(Ok(true))
            }
            (true, true) => self.is_subset(other),
            (false, false) => Ok(self.is_subset(other)? && other.is_subset(self)?),
            _ => Ok(false),
        }
    }

    pub fn union(&self, other: &Value) -> Result<Value, Fault> {
        if self.is_empty_set() && other.is_set() {
            return Ok(other.clone());
        }
        if other.is_empty_set() && self.is_set() {
            return Ok(self.clone());
        }
        let (left, right) = (self.listed()?, other.listed()?);
        let mut merged = Vec::with_capacity(left.len() + right.len());
        let (mut i, mut j) = (0, 0);
        while i < left.len() && j < right.len() {
            let order = left[i].compare(&right[j])?;
            merged.push(if order.is_le() { &left[i] } else { &right[j] }.clone());
            i += order.is_le() as usize;
            j += order.is_ge() as usize;
        }
        merged.extend_from_slice(&left[i..]);
        merged.extend_from_slice(&right[j..]);
        Value::of_ascending(merged)
    }

    /// TLA+'s `UNION`.
    pub fn flattened(&self) -> Result<Value, Fault> {
        let parts: Vec<Items> = self.listed()?.iter().map(Value::listed).try_collect()?;
        Value::set(parts.iter().flat_map(|part| part.iter().cloned()).collect())
    }

    /// The subset of the elements that pass a test.
    pub fn filtered<E: From<Fault>>(
        &self,
        mut keep: impl FnMut(&Value) -> Result<bool, E>,
    ) -> Result<Value, E> {
        let mut kept = Vec::new();
        for element in self.elements()? {
            if keep(&element)? {
                kept.push(element);
            }
            if kept.len() > MAX_LISTED {
                break;
            }
        }
        Ok(Value::of_ascending(kept)?)
    }
}
