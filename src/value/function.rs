//! Functions with a finite domain, which tuples, sequences and records all are.

use super::items::digest;
use super::{Fault, Items, Lazy, Strings, Value};
use itertools::Either;
use triomphe::ThinArc;

/// The keys ascend, and are not `1..n`.
#[derive(Clone)]
pub struct Function(ThinArc<(u64, Items), Value>);

impl Function {
    fn new(keys: Items, values: Vec<Value>) -> Self {
        let fingerprint = digest(keys.fingerprint(), &values);
        Function(ThinArc::from_header_and_iter((fingerprint, keys), values.into_iter()))
    }

    pub fn keys(&self) -> &Items {
        &self.0.header.header.1
    }

    pub fn values(&self) -> &[Value] {
        &self.0.slice
    }

    pub fn is_record(&self) -> bool {
        self.keys().iter().all(|key| matches!(key, Value::Str(_)))
    }

    pub(super) fn fingerprint(&self) -> u64 {
        self.0.header.header.0
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ptr() == other.0.as_ptr()
            || self.fingerprint() == other.fingerprint()
                && self.keys() == other.keys()
                && self.values() == other.values()
    }
}

impl Eq for Function {}

impl Value {
    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Value::Tuple(items.into_iter().map(Value::canonical).collect())
    }

    /// The function from the elements of a listed set to the values at the same positions.
    pub fn function(keys: Items, values: Vec<Value>) -> Value {
        debug_assert_eq!(keys.len(), values.len());
        let indices = match &keys[..] {
            [] => true,
            [first, ..] => *first == Value::Int(1) && keys[keys.len() - 1] == keys.len().into(),
        };
        if indices {
            return Value::tuple(values);
        }
        Value::Function(Function::new(keys, values.into_iter().map(Value::canonical).collect()))
    }

    pub fn record<'a>(
        strings: &Strings,
        fields: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Value {
        let pairs = fields.into_iter().map(|(name, value)| (Value::Str(strings.get(name)), value));
        Value::from_pairs(pairs.collect()).expect("strings can be compared")
    }

    /// The function with these pairs. Of two with one key, the first counts.
    pub fn from_pairs(mut pairs: Vec<(Value, Value)>) -> Result<Value, Fault> {
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs.dedup_by(|a, b| a.0 == b.0);
        let (keys, values): (Vec<_>, _) = pairs.into_iter().unzip();
        super::set::check_alike(&keys)?;
        Ok(Value::function(Items::new(keys), values))
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Value::Tuple(_) | Value::Function(_))
    }

    /// A function's values, in the order of its keys.
    pub fn range(&self) -> Result<&[Value], Fault> {
        match self {
            Value::Tuple(items) => Ok(items),
            Value::Function(function) => Ok(function.values()),
            _ => Err(self.expected("a function")),
        }
    }

    pub fn pairs(&self) -> Result<impl Iterator<Item = (Value, &Value)>, Fault> {
        let keys = match self {
            Value::Function(function) => Either::Left(function.keys().iter().cloned()),
            _ => Either::Right((1..).map(Value::Int)),
        };
        Ok(keys.zip(self.range()?))
    }

    pub fn domain(&self) -> Result<Items, Fault> {
        match self {
            Value::Function(function) => Ok(function.keys().clone()),
            _ => Ok((1..=self.range()?.len()).map(Value::from).collect()),
        }
    }

    /// Where a function keeps its value for `key`.
    #[inline]
    pub fn position(&self, key: &Value) -> Result<Option<usize>, Fault> {
        match (self, key) {
            (Value::Tuple(items), Value::Int(index)) => {
                Ok((1..=items.len() as i64).contains(index).then(|| *index as usize - 1))
            }
            (Value::Tuple(_), _) => Ok(None),
            (Value::Function(function), Value::Lazy(_)) => {
                Ok(function.keys().binary_search(&key.clone().canonical()).ok())
            }
            (Value::Function(function), Value::Str(_) | Value::Model(_))
                if function.keys().len() <= 8 =>
            {
                Ok(function.keys().iter().position(|other| other == key))
            }
            (Value::Function(function), _) => Ok(function.keys().binary_search(key).ok()),
            _ => Err(self.expected("a function")),
        }
    }

    pub fn apply(&self, key: &Value) -> Result<&Value, Fault> {
        match self.position(key)? {
            Some(position) => Ok(&self.range()?[position]),
            None => Err(self.outside_domain(key)),
        }
    }

    #[cold]
    fn outside_domain(&self, key: &Value) -> Fault {
        let (key, function) = (key.brief(), self.described());
        Fault::Misfit(
            self.clone(),
            match self {
                Value::Function(record) if record.is_record() => {
                    format!("{function} has no field {key}")
                }
                _ => format!("{key} is not in the domain of {function}"),
            },
        )
    }

    /// A copy of a function with another value at a [`Value::position`].
    pub fn replaced(&self, position: usize, value: Value) -> Result<Value, Fault> {
        let mut values = self.range()?.to_vec();
        values[position] = value.canonical();
        Ok(match self {
            Value::Function(function) => {
                Value::Function(Function::new(function.keys().clone(), values))
            }
            _ => Value::Tuple(Items::new(values)),
        })
    }

    /// The same value with each model value and each string in it renamed.
    pub fn renamed(&self, rename: &impl Fn(&Value) -> Value) -> Result<Value, Fault> {
        let all = |items: &[Value]| -> Result<Vec<_>, _> {
            items.iter().map(|item| item.renamed(rename)).collect()
        };
        match self {
            Value::Model(_) | Value::Str(_) => Ok(rename(self)),
            Value::Set(items) => Value::set(all(items)?),
            Value::Tuple(items) => Ok(Value::Tuple(Items::new(all(items)?))),
            Value::Function(function) => Value::from_pairs(
                all(function.keys())?.into_iter().zip(all(function.values())?).collect(),
            ),
            Value::Lazy(lazy) => Ok(Value::from(match &**lazy {
                Lazy::Subsets(base) => Lazy::Subsets(base.renamed(rename)?),
                Lazy::SubsetsOfSize(base, size) => {
                    Lazy::SubsetsOfSize(base.renamed(rename)?, *size)
                }
                Lazy::Sequences(base) => Lazy::Sequences(base.renamed(rename)?),
                Lazy::WideFunctions(domain, range) => {
                    Lazy::WideFunctions(domain.renamed(rename)?, range.renamed(rename)?)
                }
                Lazy::Functions(keys, sets) => {
                    let mut pairs: Vec<_> = all(keys)?.into_iter().zip(all(sets)?).collect();
                    pairs.sort_by(|a, b| a.0.cmp(&b.0));
                    let (keys, sets) = pairs.into_iter().unzip();
                    Lazy::Functions(Items::new(keys), sets)
                }
                other => other.clone(),
            })),
            Value::Bool(_) | Value::Int(_) | Value::Big(_) => Ok(self.clone()),
        }
    }
}
