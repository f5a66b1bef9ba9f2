//! TLC's order on values, which decides what `CHOOSE` takes.
//!
//! Sets and functions go by size first; functions then by domain, and then by values. Two values
//! *clash* when the first place where they differ holds values of unlike types. Comparing them is
//! an error in a spec, but [`Ord`] still orders them, by type.

use super::{Fault, Value};
use std::cmp::Ordering;

/// The order of two values, as an `Err` if they clash.
type Checked = Result<Ordering, Ordering>;

impl Value {
    #[inline]
    pub fn compare(&self, other: &Value) -> Result<Ordering, Fault> {
        checked(self, other).map_err(|_| clash(self, other))
    }

    pub fn clashes(&self, other: &Value) -> bool {
        checked(self, other).is_err()
    }

    /// TLA+'s `=`.
    pub fn equals(&self, other: &Value) -> Result<bool, Fault> {
        match (self, other) {
            (Value::Lazy(_), _) | (_, Value::Lazy(_)) if self.is_set() && other.is_set() => {
                self.same_set(other)
            }
            _ => Ok(self.compare(other)?.is_eq()),
        }
    }

    fn type_rank(&self) -> u8 {
        match self {
            Value::Model(_) => 0,
            Value::Bool(_) => 1,
            Value::Int(_) | Value::Big(_) => 2,
            Value::Str(_) => 3,
            Value::Set(_) | Value::Lazy(_) => 4,
            Value::Tuple(_) | Value::Function(_) => 5,
        }
    }
}

#[cold]
fn clash(a: &Value, b: &Value) -> Fault {
    Fault::Undefined(format!("cannot compare {} with {}", a.described(), b.described()))
}

#[inline]
fn checked(a: &Value, b: &Value) -> Checked {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Ok(a.cmp(b)),
        (Value::Str(a), Value::Str(b)) => Ok(a.cmp(b)),
        (Value::Bool(a), Value::Bool(b)) => Ok(a.cmp(b)),
        _ => checked_compound(a, b),
    }
}

fn checked_compound(a: &Value, b: &Value) -> Checked {
    use Value::*;
    match (a, b) {
        (Model(a), Model(b)) => match (a.model_type(), b.model_type()) {
            (Some(one), Some(other)) if one != other => Err(a.cmp(b)),
            _ => Ok(a.cmp(b)),
        },
        (Set(a), Set(b)) | (Tuple(a), Tuple(b)) => lexicographic(a, b),
        (Function(a), Function(b)) => match lexicographic(a.keys(), b.keys())? {
            Ordering::Equal => lexicographic(a.values(), b.values()),
            order => Ok(order),
        },
        (Tuple(items), Function(function)) => against_indices(items.len(), function.keys()),
        (Function(_), Tuple(_)) => checked(b, a).map(Ordering::reverse).map_err(Ordering::reverse),
        (Int(_) | Big(_), Int(_) | Big(_)) => Ok(a.to_big().ok().cmp(&b.to_big().ok())),
        // A set stays lazy inside a value only when it is larger than any listed one.
        (Set(_), Lazy(_)) => Ok(Ordering::Less),
        (Lazy(_), Set(_)) => Ok(Ordering::Greater),
        (Lazy(one), Lazy(other)) if one == other => Ok(Ordering::Equal),
        (Lazy(_), Lazy(_)) => {
            let order = a.fingerprint().cmp(&b.fingerprint());
            if a.same_set(b) == Ok(false) { Ok(order) } else { Err(order) }
        }
        (Model(name), _) | (_, Model(name)) if name.model_type().is_none() => {
            Ok(a.type_rank().cmp(&b.type_rank()))
        }
        _ => Err(a.type_rank().cmp(&b.type_rank())),
    }
}

fn lexicographic(a: &[Value], b: &[Value]) -> Checked {
    if a.len() != b.len() || std::ptr::eq(a, b) {
        return Ok(a.len().cmp(&b.len()));
    }
    let mut orders = a.iter().zip(b).map(|(a, b)| checked(a, b));
    orders.find(|order| *order != Ok(Ordering::Equal)).unwrap_or(Ok(Ordering::Equal))
}

/// Compares `1..length` with a domain of another form.
fn against_indices(length: usize, keys: &[Value]) -> Checked {
    let indices: Vec<Value> = (1..=length).map(Value::from).collect();
    lexicographic(&indices, keys)
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        checked(self, other).unwrap_or_else(|order| order)
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
