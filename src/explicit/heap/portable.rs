//! A value as any process can read it. Checkpoints store the variants by their positions.

use crate::value::{Items, Lazy, Strings, Value};
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Portable {
    Model(String),
    Str(String),
    Bool(bool),
    Int(i64),
    /// In two's complement, with the lowest byte first.
    Big(Vec<u8>),
    Set(Vec<Portable>),
    Tuple(Vec<Portable>),
    Function(Vec<Portable>, Vec<Portable>),
    Nat,
    Integers,
    Real,
    Strings,
    Everything,
    Range(Box<[Portable; 2]>),
    Subsets(Box<Portable>),
    SubsetsOfSize(Box<Portable>, usize),
    Sequences(Box<Portable>),
    Functions(Vec<Portable>, Vec<Portable>),
    WideFunctions(Box<[Portable; 2]>),
}

impl From<&Value> for Portable {
    fn from(value: &Value) -> Portable {
        let all = |values: &[Value]| values.iter().map(Portable::from).collect();
        let one = |value: &Value| Box::new(value.into());
        let two = |a: &Value, b: &Value| Box::new([a.into(), b.into()]);
        match value {
            Value::Model(name) => Portable::Model(name.text().into()),
            Value::Str(text) => Portable::Str(text.text().into()),
            Value::Bool(truth) => Portable::Bool(*truth),
            Value::Int(number) => Portable::Int(*number),
            Value::Big(number) => Portable::Big(number.to_signed_bytes_le()),
            Value::Set(items) => Portable::Set(all(items)),
            Value::Tuple(items) => Portable::Tuple(all(items)),
            Value::Function(function) => {
                Portable::Function(all(function.keys()), all(function.values()))
            }
            Value::Lazy(lazy) => match &**lazy {
                Lazy::Nat => Portable::Nat,
                Lazy::Int => Portable::Integers,
                Lazy::Real => Portable::Real,
                Lazy::Strings => Portable::Strings,
                Lazy::Everything => Portable::Everything,
                Lazy::Range(low, high) => Portable::Range(two(low, high)),
                Lazy::Subsets(base) => Portable::Subsets(one(base)),
                Lazy::SubsetsOfSize(base, size) => Portable::SubsetsOfSize(one(base), *size),
                Lazy::Sequences(base) => Portable::Sequences(one(base)),
                Lazy::Functions(keys, sets) => Portable::Functions(all(keys), all(sets)),
                Lazy::WideFunctions(from, to) => Portable::WideFunctions(two(from, to)),
            },
        }
    }
}

impl Portable {
    /// `strings` are those of the same spec, so the order of sets is as it was.
    pub fn value(&self, strings: &Strings) -> Value {
        let one = |part: &Portable| part.value(strings);
        let all = |parts: &[Portable]| parts.iter().map(one).collect::<Vec<_>>();
        match self {
            Portable::Model(name) => Value::Model(strings.get(name)),
            Portable::Str(text) => Value::Str(strings.get(text)),
            Portable::Bool(truth) => Value::Bool(*truth),
            Portable::Int(number) => Value::Int(*number),
            Portable::Big(bytes) => BigInt::from_signed_bytes_le(bytes).into(),
            Portable::Set(items) => Value::Set(Items::new(all(items))),
            Portable::Tuple(items) => Value::Tuple(Items::new(all(items))),
            Portable::Function(keys, values) => Value::function(Items::new(all(keys)), all(values)),
            Portable::Nat => Lazy::Nat.into(),
            Portable::Integers => Lazy::Int.into(),
            Portable::Real => Lazy::Real.into(),
            Portable::Strings => Lazy::Strings.into(),
            Portable::Everything => Lazy::Everything.into(),
            Portable::Range(ends) => Lazy::Range(one(&ends[0]), one(&ends[1])).into(),
            Portable::Subsets(base) => Lazy::Subsets(one(base)).into(),
            Portable::SubsetsOfSize(base, size) => Lazy::SubsetsOfSize(one(base), *size).into(),
            Portable::Sequences(base) => Lazy::Sequences(one(base)).into(),
            Portable::Functions(keys, sets) => {
                Lazy::Functions(Items::new(all(keys)), all(sets)).into()
            }
            Portable::WideFunctions(sets) => {
                Lazy::WideFunctions(one(&sets[0]), one(&sets[1])).into()
            }
        }
    }
}
