//! The values that a variable may have, in a form that can be both encoded and written as a set.

use crate::model::{Renaming, Sorts, renamed};
use crate::value::{Lazy, Value};
use std::collections::{BTreeMap, BTreeSet};

/// A place that is seen with more integers than this is taken to have no bound.
const MAX_SEEN_INTEGERS: usize = 32;
/// A type's interval up to this size is listed.
const MAX_LISTED_INTEGERS: usize = 128;
/// Functions with more different domains than this, but for sequences, become one partial function.
const MAX_DOMAINS: usize = 12;
const MAX_SEQUENCE: usize = 12;
const MAX_PARTS: usize = 50_000;
const MAX_DEPTH: usize = 8;

/// Inclusive. `None` is no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: Option<i64>,
    pub high: Option<i64>,
}

impl Interval {
    /// The least of itself, `Nat` and `Int` that also holds the other.
    fn widened(self, other: Interval) -> Interval {
        let is_above = |a: Option<i64>, b| a.zip(b).is_some_and(|(a, b)| a >= b);
        Interval {
            low: match other.low {
                low if is_above(low, self.low) => self.low,
                low => (is_above(low, Some(0)) && is_above(self.low, Some(0))).then_some(0),
            },
            high: self.high.filter(|_| is_above(self.high, other.high)),
        }
    }
}

/// The union of its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// Without any integer, if there is an interval.
    pub scalars: BTreeSet<Value>,
    pub integers: Option<Interval>,
    /// The subsets of this set.
    pub subsets: Option<BTreeSet<Value>>,
    /// By domain: a shape for each key of a record or a tuple, and else one shape for all keys.
    pub functions: BTreeMap<Vec<Value>, Vec<Shape>>,
    /// The functions from any subset of these keys. There are then no other functions.
    pub partial: Option<(BTreeSet<Value>, Box<Shape>)>,
}

fn is_record(keys: &[Value], sorts: &Sorts) -> bool {
    keys.iter().all(|key| key.is_field_name() && sorts.peers(key).is_none())
}

impl Shape {
    /// Whether a domain is `1..n`.
    pub fn is_tuple(keys: &[Value]) -> bool {
        keys.iter().zip(1..).all(|(key, index)| *key == Value::Int(index))
    }

    /// `None` for an infinite set, or for what is nested too deeply.
    pub fn of_value(value: &Value, sorts: &Sorts) -> Option<Shape> {
        let shape = match value {
            Value::Set(items) => {
                Shape { subsets: Some(items.iter().cloned().collect()), ..Shape::default() }
            }
            Value::Lazy(_) => return None,
            Value::Tuple(_) | Value::Function(_) => {
                let parts = value.range().ok()?.iter().map(|part| Shape::of_value(part, sorts));
                Shape::of_function(&value.domain().ok()?, parts.collect::<Option<_>>()?, sorts)
            }
            Value::Big(_) => Shape::of_integers(None, None),
            _ => Shape { scalars: [value.clone()].into(), ..Shape::default() },
        };
        (shape.depth() <= MAX_DEPTH).then_some(shape)
    }

    /// A shape that includes a set, if there is one.
    pub fn of_set(set: &Value, sorts: &Sorts) -> Option<Shape> {
        let listed = |set: &Value| set.has_at_most(MAX_PARTS).then(|| set.listed().ok()).flatten();
        let bound = |end: &Value| if let Value::Int(end) = end { Some(*end) } else { None };
        if let Value::Lazy(lazy) = set {
            match &**lazy {
                Lazy::Nat => return Some(Shape::of_integers(Some(0), None)),
                Lazy::Int => return Some(Shape::of_integers(None, None)),
                Lazy::Range(low, high) if !set.has_at_most(MAX_LISTED_INTEGERS) => {
                    return Some(Shape::of_integers(bound(low), bound(high)));
                }
                Lazy::Subsets(base) => return Shape::of_value(&Value::Set(listed(base)?), sorts),
                Lazy::Functions(keys, sets) => {
                    let parts = sets.iter().map(|set| Shape::of_set(set, sorts));
                    return Some(Shape::of_function(keys, parts.collect::<Option<_>>()?, sorts));
                }
                _ => {}
            }
        }
        let mut shape = Shape::default();
        for member in listed(set)?.iter() {
            shape.join(&Shape::of_value(member, sorts)?, sorts);
        }
        shape.widen(MAX_LISTED_INTEGERS, sorts);
        Some(shape)
    }

    pub fn of_integers(low: Option<i64>, high: Option<i64>) -> Shape {
        Shape { integers: Some(Interval { low, high }), ..Shape::default() }
    }

    fn of_function(keys: &[Value], mut parts: Vec<Shape>, sorts: &Sorts) -> Shape {
        if !Shape::is_tuple(keys) && !is_record(keys, sorts) {
            parts = vec![Shape::union(&parts, sorts)];
        }
        Shape { functions: [(keys.to_vec(), parts)].into(), ..Shape::default() }
    }

    pub fn union<'a>(shapes: impl IntoIterator<Item = &'a Shape>, sorts: &Sorts) -> Shape {
        let mut union = Shape::default();
        shapes.into_iter().for_each(|shape| union.join(shape, sorts));
        union
    }

    pub fn join(&mut self, other: &Shape, sorts: &Sorts) {
        self.scalars.extend(other.scalars.iter().cloned());
        self.integers = self.integers.into_iter().chain(other.integers).reduce(Interval::widened);
        self.absorb_integers();
        if let Some(elements) = &other.subsets {
            self.subsets.get_or_insert_default().extend(elements.iter().cloned());
        }
        for (keys, parts) in &other.functions {
            let own = self.functions.entry(keys.clone()).or_insert_with(|| parts.clone());
            own.iter_mut().zip(parts).for_each(|(own, part)| own.join(part, sorts));
        }
        if let Some((keys, part)) = &other.partial {
            let (own_keys, own) = self.partial.get_or_insert_default();
            own_keys.extend(keys.iter().cloned());
            own.join(part, sorts);
        }
        if self.functions.len() > 1 || self.partial.is_some() {
            self.unite_functions(sorts);
        }
    }

    fn absorb_integers(&mut self) {
        let Some(interval) = &mut self.integers else { return };
        self.scalars.retain(|scalar| {
            let &Value::Int(number) = scalar else { return true };
            *interval = interval.widened(Interval { low: Some(number), high: Some(number) });
            false
        });
    }

    fn unite_functions(&mut self, sorts: &Sorts) {
        let domains = || self.functions.keys();
        let are_plain = domains().all(|keys| Shape::is_tuple(keys) || is_record(keys, sorts));
        if self.partial.is_none() && self.is_sequence() {
            let item = Shape::union(self.parts(), sorts);
            self.functions.values_mut().flatten().for_each(|part| part.clone_from(&item));
        } else if self.partial.is_some() || !are_plain || domains().len() > MAX_DOMAINS {
            let part = Shape::union(self.parts(), sorts);
            self.partial = Some((self.keys().into_iter().cloned().collect(), part.into()));
            self.functions.clear();
        }
    }

    /// Whether its functions are the empty one and other sequences, whose items all have one shape.
    pub fn is_sequence(&self) -> bool {
        self.functions.len() > 1
            && self.functions.contains_key(&[][..])
            && self.functions.keys().all(|keys| Shape::is_tuple(keys))
    }

    fn widen(&mut self, most: usize, sorts: &Sorts) {
        let numbers = self.scalars.iter().filter(|scalar| matches!(scalar, Value::Int(_)));
        if numbers.count() > most {
            self.join(&Shape::of_integers(Some(0), None), sorts);
        }
        let partial = self.partial.iter_mut().map(|partial| &mut *partial.1);
        let parts = self.functions.values_mut().flatten().chain(partial);
        parts.for_each(|part| part.widen(most, sorts));
    }

    /// Adds a value, in all its permutations. Returns whether the shape still can be encoded.
    #[must_use]
    pub fn add(&mut self, value: &Value, sorts: &Sorts) -> bool {
        self.add_all(std::slice::from_ref(value), sorts)
    }

    #[must_use]
    pub fn add_all(&mut self, values: &[Value], sorts: &Sorts) -> bool {
        let mut before = self.clone();
        for (index, value) in values.iter().enumerate() {
            match (value, &mut self.subsets) {
                (Value::Set(items), Some(known)) => known.extend(items.iter().cloned()),
                _ if let Some(shape) = Shape::of_value(value, sorts) => self.join(&shape, sorts),
                _ => return false,
            }
            if index.is_power_of_two() && !self.is_encodable() {
                return false;
            }
        }
        while *self != before && self.size() <= MAX_PARTS {
            before = self.clone();
            self.widen(MAX_SEEN_INTEGERS, sorts);
            for generator in sorts.generators() {
                self.join(&self.renamed(&generator), sorts);
            }
        }
        self.is_encodable()
    }

    pub fn is_encodable(&self) -> bool {
        self.size() <= MAX_PARTS && self.longest() <= MAX_SEQUENCE
    }

    /// The greatest length of a sequence in it that can be empty.
    pub fn longest(&self) -> usize {
        let own = self.functions.keys().filter(|_| self.is_sequence()).map(Vec::len);
        own.chain(self.parts().map(Shape::longest)).max().unwrap_or(0)
    }

    /// Keys that have shapes of their own are in no sort, so they keep their order.
    fn renamed(&self, renaming: &Renaming) -> Shape {
        let all = |values: &mut dyn Iterator<Item = &Value>| -> BTreeSet<Value> {
            values.map(|value| renamed(value, renaming)).collect()
        };
        let function = |(keys, parts): (&Vec<Value>, &Vec<Shape>)| {
            let parts = parts.iter().map(|part| part.renamed(renaming)).collect();
            (all(&mut keys.iter()).into_iter().collect(), parts)
        };
        Shape {
            scalars: all(&mut self.scalars.iter()),
            integers: self.integers,
            subsets: self.subsets.as_ref().map(|elements| all(&mut elements.iter())),
            functions: self.functions.iter().map(function).collect(),
            partial: (self.partial.as_ref())
                .map(|(keys, part)| (all(&mut keys.iter()), part.renamed(renaming).into())),
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Shape> {
        self.functions.values().flatten().chain(self.partial.iter().map(|partial| &*partial.1))
    }

    /// For each domain, its keys with the shapes of their values.
    pub fn domains(&self) -> impl Iterator<Item = impl Iterator<Item = (&Value, &Shape)>> {
        self.functions.iter().map(|(keys, parts)| keys.iter().zip(parts.iter().cycle()))
    }

    /// Those that any of its functions may have.
    pub fn keys(&self) -> BTreeSet<&Value> {
        let partial = self.partial.iter().flat_map(|partial| &partial.0);
        self.functions.keys().flatten().chain(partial).collect()
    }

    /// The shape of what its functions give for a key.
    pub fn at(&self, key: &Value, sorts: &Sorts) -> Shape {
        let exact = self.domains().flatten().filter(|pair| pair.0 == key).map(|pair| pair.1);
        Shape::union(exact.chain(self.partial.iter().map(|partial| &*partial.1)), sorts)
    }

    pub fn may_lack(&self, key: &Value) -> bool {
        self.partial.is_some() || self.functions.keys().any(|keys| !keys.contains(key))
    }

    pub fn is_only_scalars(&self) -> bool {
        self.integers.is_none() && self.subsets.is_none() && !self.has_functions()
    }

    pub fn has_functions(&self) -> bool {
        !self.functions.is_empty() || self.partial.is_some()
    }

    pub fn is_boolean(&self) -> bool {
        self.is_only_scalars() && self.scalars.iter().all(|one| matches!(one, Value::Bool(_)))
    }

    /// Whether some integer in it is not listed.
    pub fn has_interval(&self) -> bool {
        self.integers.is_some() || self.parts().any(Shape::has_interval)
    }

    fn depth(&self) -> usize {
        self.parts().map(|part| part.depth() + 1).max().unwrap_or(0)
    }

    /// Roughly the number of inputs that its encoding has.
    pub fn size(&self) -> usize {
        let partial = self.partial.iter().map(|(keys, part)| keys.len() * (1 + part.size()));
        let functions = self.domains().flatten().map(|pair| pair.1.size());
        let own = 1 + self.scalars.len() + self.subsets.as_ref().map_or(0, BTreeSet::len);
        functions.chain(partial).fold(own, usize::saturating_add).min(MAX_PARTS + 1)
    }
}
