//! Concrete values, in one canonical form and order.
//!
//! Equal values have equal representations: a function on `1..n` is always a [`Value::Tuple`], a
//! record is a function on strings, and a set inside another value is listed in order unless it is
//! too large to list. Compound values carry their hash, so hashing takes constant time.

mod change;
mod display;
mod form;
mod function;
mod integer;
mod items;
mod lazy;
mod order;
mod set;
mod string;

pub use change::{Change, Edit};
pub use display::Pretty;
pub use form::{Form, Forms};
pub use function::Function;
pub use items::{Items, mix};
pub use lazy::Lazy;
pub use set::MAX_LISTED;
pub use string::{Str, Strings};

use num_bigint::BigInt;
use std::hash::{Hash, Hasher};
use triomphe::Arc;

#[derive(Clone, PartialEq, Eq)]
pub enum Value {
    Model(Str),
    Bool(bool),
    Int(i64),
    /// Never fits in an `i64`.
    Big(Arc<BigInt>),
    Str(Str),
    /// Ascending, without repeats.
    Set(Items),
    Lazy(Arc<Lazy>),
    /// A function on `1..n`, for any `n >= 0`.
    Tuple(Items),
    /// Any other function with a finite domain.
    Function(Function),
}

/// Why an operation on values has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// TLA+ gives it no meaning.
    Undefined(String),
    /// Likewise, because of this operand, which may have come from a log.
    Misfit(Value, String),
    /// It would have to go through an infinite or huge set.
    NotEnumerable(String),
}

impl Fault {
    pub fn into_message(self) -> String {
        let (Fault::Undefined(why) | Fault::Misfit(_, why) | Fault::NotEnumerable(why)) = self;
        why
    }
}

impl Value {
    /// A 64-bit digest that is the same in every run.
    pub fn fingerprint(&self) -> u64 {
        match self {
            Value::Model(name) => mix(1, name.fingerprint()),
            Value::Bool(truth) => mix(2, *truth as u64),
            Value::Int(number) => mix(3, *number as u64),
            Value::Big(number) => number.iter_u64_digits().fold(4 + number.sign() as u64, mix),
            Value::Str(text) => mix(7, text.fingerprint()),
            Value::Set(items) => mix(8, items.fingerprint()),
            Value::Lazy(lazy) => lazy.fingerprint(),
            Value::Tuple(items) => mix(9, items.fingerprint()),
            Value::Function(function) => function.fingerprint(),
        }
    }

    pub fn as_bool(&self) -> Result<bool, Fault> {
        match self {
            Value::Bool(truth) => Ok(*truth),
            _ => Err(self.expected("a Boolean")),
        }
    }

    pub fn as_str(&self) -> Result<&Str, Fault> {
        match self {
            Value::Str(text) => Ok(text),
            _ => Err(self.expected("a string")),
        }
    }

    pub fn as_sequence(&self) -> Result<&[Value], Fault> {
        match self {
            Value::Tuple(items) => Ok(items),
            _ => Err(self.expected("a sequence")),
        }
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Value::Set(_) | Value::Lazy(_))
    }

    /// Whether this value, or one anywhere in it, passes a test.
    pub fn has_part(&self, test: &impl Fn(&Value) -> bool) -> bool {
        let any = |values: &[Value]| values.iter().any(|value| value.has_part(test));
        test(self)
            || match self {
                Value::Set(items) | Value::Tuple(items) => any(items),
                Value::Function(function) => any(function.keys()) || any(function.values()),
                Value::Lazy(lazy) => match &**lazy {
                    Lazy::Subsets(base) | Lazy::SubsetsOfSize(base, _) | Lazy::Sequences(base) => {
                        base.has_part(test)
                    }
                    Lazy::Functions(keys, sets) => any(keys) || any(sets),
                    Lazy::WideFunctions(domain, range) => {
                        domain.has_part(test) || range.has_part(test)
                    }
                    _ => false,
                },
                _ => false,
            }
    }

    /// The model values and strings in it, in order and with repeats.
    pub fn names(&self) -> Vec<Value> {
        let found = std::cell::RefCell::new(Vec::new());
        self.has_part(&|part| {
            if matches!(part, Value::Model(_) | Value::Str(_)) {
                found.borrow_mut().push(part.clone());
            }
            false
        });
        found.into_inner()
    }

    pub fn has_string(&self, test: &impl Fn(&Str) -> bool) -> bool {
        self.has_part(&|part| matches!(part, Value::Str(string) if test(string)))
    }

    /// The form that a value takes inside another one, or in a state: listed, if it can be.
    #[inline]
    pub fn canonical(self) -> Value {
        match &self {
            Value::Lazy(_) => self.listed().map_or(self, Value::Set),
            _ => self,
        }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Fault {
        Fault::Misfit(self.clone(), format!("expected {what}, but found {}", self.described()))
    }

    /// The value with its type, cut short for a message.
    pub fn described(&self) -> String {
        let kind = match self {
            Value::Model(name) if name.is_fraction() => "the fraction",
            Value::Model(_) => "the model value",
            Value::Bool(_) => "the Boolean",
            Value::Int(_) | Value::Big(_) => "the integer",
            Value::Str(_) => "the string",
            Value::Set(_) | Value::Lazy(_) => "the set",
            Value::Tuple(_) => "the sequence",
            Value::Function(function) if function.is_record() => "the record",
            Value::Function(_) => "the function",
        };
        format!("{kind} {}", self.brief())
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Value::Bool(truth)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Value::Int(count as i64)
    }
}
