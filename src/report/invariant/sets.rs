//! Values, sets and shapes as expressions, as short as the spec's names allow.

use super::Writer;
use crate::model::{Cover, Interval, Shape};
use crate::value::Value;
use itertools::Itertools;
use std::collections::BTreeSet;

/// A set is written as a named one without at most this many elements.
const MAX_LEFT_OUT: usize = 2;

#[derive(Clone)]
pub struct Text {
    pub text: String,
    has_operator: bool,
}

impl Text {
    pub fn closed(text: impl Into<String>) -> Text {
        Text { text: text.into(), has_operator: false }
    }

    pub fn open(text: String) -> Text {
        Text { text, has_operator: true }
    }

    pub fn operand(&self) -> String {
        if self.has_operator { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn union(parts: Vec<Text>) -> Text {
        match &parts[..] {
            [] => Text::closed("{}"),
            [only] => only.clone(),
            _ => Text::open(parts.iter().map(Text::operand).join(" \\cup ")),
        }
    }
}

impl Writer<'_> {
    pub fn is_field(&self, key: &Value) -> bool {
        key.is_field_name() && self.invariant.sorts.peers(key).is_none()
    }

    pub fn field(key: &Value) -> &str {
        key.as_str().map_or("", |name| name.text())
    }

    pub fn number(&mut self, number: i64) -> String {
        match number < 0 {
            true => format!("({}{})", &self.arithmetic("-.")[..1], number.unsigned_abs()),
            false => number.to_string(),
        }
    }

    pub fn value(&mut self, value: &Value) -> String {
        if let Some((_, name)) = self.bound.iter().find(|pair| pair.0 == *value) {
            return name.clone();
        }
        let mut list = |items: &[Value]| items.iter().map(|item| self.value(item)).join(", ");
        match value {
            Value::Set(items) => format!("{{{}}}", list(items)),
            Value::Tuple(items) => format!("<<{}>>", list(items)),
            Value::Function(function) => self.function(function.keys(), function.values()),
            &Value::Int(number) => self.number(number),
            _ if let Some((name, _)) = self.names.constants.iter().find(|it| it.1 == *value) => {
                name.to_string()
            }
            Value::Model(name) => {
                format!(
                    "{}({})",
                    self.standard("TLCExt", "TLCModelValue"),
                    Value::Str(name.clone())
                )
            }
            _ => value.to_string(),
        }
    }

    /// A name for a variable that is bound around `write`.
    fn binding<R>(&mut self, stem: &str, write: impl FnOnce(&mut Self, &str) -> R) -> R {
        self.depth += 1;
        let name = self.names.fresh(&format!("{stem}{}", "_".repeat(self.depth - 1)));
        let result = write(self, &name);
        self.depth -= 1;
        result
    }

    fn function(&mut self, keys: &[Value], values: &[Value]) -> String {
        let pairs = keys.iter().zip(values);
        if keys.iter().all(|key| self.is_field(key)) {
            let mut fields =
                pairs.map(|(key, it)| format!("{} |-> {}", Self::field(key), self.value(it)));
            return format!("[{}]", fields.join(", "));
        }
        let domain = keys.iter().map(|key| self.value(key)).join(", ");
        self.binding("key", |this, name| {
            let mut arms = pairs
                .map(|(key, it)| format!("{name} = {} -> {}", this.value(key), this.value(it)));
            format!("[{name} \\in {{{domain}}} |-> CASE {}]", arms.join(" [] "))
        })
    }

    pub fn listed<'v>(&mut self, elements: impl IntoIterator<Item = &'v Value>) -> String {
        format!("{{{}}}", elements.into_iter().map(|element| self.value(element)).join(", "))
    }

    /// A set that no bound variable occurs in.
    pub fn set(&mut self, elements: &BTreeSet<Value>) -> Text {
        if self.reading.cover.is_some() {
            return self.cover(elements);
        } else if let Some(sort) =
            self.names.sizes.sorts.iter().find(|sort| sort.members.iter().eq(elements))
        {
            return Text::closed(&*sort.name);
        }
        let bound = std::mem::take(&mut self.bound);
        let text = (elements.len() > 1).then(|| self.shortened(elements)).flatten();
        let text = text.unwrap_or_else(|| Text::closed(self.listed(elements)));
        self.bound = bound;
        text
    }

    fn shortened(&mut self, elements: &BTreeSet<Value>) -> Option<Text> {
        let names = self.names;
        let named = names.constants.iter().filter_map(|(name, value)| match value {
            Value::Set(items) if items.len() > 1 => Some((name, &items[..])),
            _ => None,
        });
        let shared = |items: &[Value]| items.iter().filter(|item| elements.contains(item)).count();
        let subsets = named.clone().filter(|(_, items)| shared(items) == items.len());
        let largest = subsets.min_by_key(|(_, items)| elements.len() - items.len());
        match (elements.first()?, elements.last()?, largest) {
            (Value::Bool(_), Value::Bool(_), _) => return Some(Text::closed("BOOLEAN")),
            (.., Some((name, items))) if items.len() == elements.len() => {
                return Some(Text::closed(&**name));
            }
            (&Value::Int(low), &Value::Int(high), _)
                if elements.len() > 2 && high.abs_diff(low) == elements.len() as u64 - 1 =>
            {
                return Some(self.interval(Interval { low: Some(low), high: Some(high) }));
            }
            (.., Some((name, items))) if items.len() * 2 >= elements.len() => {
                let rest = elements.iter().filter(|it| items.binary_search(it).is_err());
                return Some(Text::union(vec![
                    Text::closed(&**name),
                    self.set(&rest.cloned().collect()),
                ]));
            }
            _ => {}
        }
        let supersets = named.filter(|(_, items)| shared(items) == elements.len());
        if let Some((name, items)) = supersets.min_by_key(|(_, items)| items.len())
            && items.len() - elements.len() <= MAX_LEFT_OUT.min(elements.len() - 1)
        {
            let left_out = self.listed(items.iter().filter(|item| !elements.contains(item)));
            return Some(Text::open(format!("{name} \\ {left_out}")));
        }
        self.of_sets(elements).or_else(|| self.of_functions(elements))
    }

    fn of_sets(&mut self, sets: &BTreeSet<Value>) -> Option<Text> {
        let Ok(Value::Set(base)) = Value::set(sets.iter().cloned().collect()).ok()?.flattened()
        else {
            return None;
        };
        (1usize.checked_shl(base.len() as u32) == Some(sets.len()))
            .then(|| self.subsets(&base.iter().cloned().collect()))
    }

    fn subsets(&mut self, base: &BTreeSet<Value>) -> Text {
        Text::open(format!("SUBSET {}", self.set(base).operand()))
    }

    /// Records or tuples, as a product or a union of those.
    fn of_functions(&mut self, functions: &BTreeSet<Value>) -> Option<Text> {
        let rows = functions.iter().map(|one| Some((one.domain().ok()?.to_vec(), one)));
        let rows: Vec<_> = rows.collect::<Option<_>>()?;
        let keys = &rows[0].0;
        let mut column = None;
        if rows.iter().all(|row| row.0 == *keys) {
            let values = |at: usize| {
                functions.iter().flat_map(move |one| one.range().map(|it| it[at].clone()))
            };
            let columns: Vec<BTreeSet<_>> =
                (0..keys.len()).map(|at| values(at).collect()).collect();
            let size = columns.iter().map(BTreeSet::len).fold(1, usize::saturating_mul);
            if size == functions.len() {
                let sets = columns.iter().map(|column| self.set(column)).collect();
                return self.product(keys, sets);
            }
            // A tag splits them, but a member of a sort would only list them.
            let sorts = &self.invariant.sorts;
            let is_tag = |values: &BTreeSet<Value>| {
                values.len() > 1
                    && values.iter().all(|value| sorts.members_in(value).next().is_none())
            };
            column = Some(columns.iter().positions(is_tag).min_by_key(|&at| columns[at].len())?);
        }
        let tagged = rows.iter().map(|(keys, one)| {
            ((keys, column.zip(one.range().ok()).map(|(at, it)| &it[at])), *one)
        });
        let groups = tagged.into_group_map().into_iter().sorted();
        let parts = groups.map(|(_, group)| self.set(&group.into_iter().cloned().collect()));
        Some(Text::union(parts.collect()))
    }

    /// The functions that give each key a member of its set.
    fn product(&mut self, keys: &[Value], sets: Vec<Text>) -> Option<Text> {
        if keys.is_empty() {
            Some(Text::closed("{<<>>}"))
        } else if Shape::is_tuple(keys) && keys.len() > 1 {
            Some(Text::open(sets.iter().map(Text::operand).join(" \\X ")))
        } else if keys.iter().all(|key| self.is_field(key)) {
            let mut fields = keys
                .iter()
                .zip(sets)
                .map(|(key, set)| format!("{} : {}", Self::field(key), set.text));
            Some(Text::closed(format!("[{}]", fields.join(", "))))
        } else {
            let is_uniform = sets.iter().map(|set| &set.text).all_equal();
            is_uniform.then(|| self.functions(keys, &sets[0]))
        }
    }

    fn functions(&mut self, keys: &[Value], range: &Text) -> Text {
        Text::closed(format!(
            "[{} -> {}]",
            self.exactly(|this| this.set(&keys.iter().cloned().collect())).text,
            range.text
        ))
    }

    pub fn interval(&mut self, interval: Interval) -> Text {
        // A configuration may have replaced `Nat` with a finite set.
        let is_replaced = self.names.taken.contains("Nat") && !self.names.standard.contains("Nat");
        match (interval.low, interval.high) {
            (Some(low), Some(high)) => Text::open(
                [self.number(low), self.arithmetic("..").into(), self.number(high)].concat(),
            ),
            (Some(0..), None) if !is_replaced => Text::closed(self.arithmetic("Nat")),
            _ => Text::closed(self.arithmetic("Int")),
        }
    }

    pub fn shape(&mut self, shape: &Shape) -> Text {
        let mut parts =
            Vec::from_iter((!shape.scalars.is_empty()).then(|| self.set(&shape.scalars)));
        parts.extend(shape.integers.map(|interval| self.interval(interval)));
        parts.extend(shape.subsets.as_ref().map(|base| self.subsets(base)));
        let item = shape.functions.values().flatten().next().filter(|_| shape.is_sequence());
        if let Some(item) = item.filter(|_| self.reading.cover == Some(Cover::Unbounded)) {
            parts.push(Text::closed(format!(
                "{}({})",
                self.standard("Sequences", "Seq"),
                self.shape(item).text
            )));
        } else if let Some(item) = item {
            let lengths = self.set(&shape.functions.keys().map(|keys| keys.len().into()).collect());
            let dots = self.arithmetic("..");
            parts.push(self.binding("length", |this, name| {
                Text::open(format!(
                    "UNION {{[1{dots}{name} -> {}] : {name} \\in {}}}",
                    this.shape(item).text,
                    lengths.text
                ))
            }));
        } else {
            for (keys, shapes) in &shape.functions {
                let sets = shapes.iter().map(|part| self.shape(part)).collect_vec();
                let is_table = self.reading.cover.is_none()
                    && keys.len() > 2
                    && Shape::is_tuple(keys)
                    && shapes.iter().all_equal();
                parts.extend(match is_table || sets.len() < keys.len() {
                    true => Some(self.functions(keys, &sets[0])),
                    false => self.product(keys, sets),
                });
            }
        }
        if let Some((keys, part)) = &shape.partial {
            let domains = self.subsets(keys).text;
            parts.push(self.binding("keys", |this, name| {
                Text::open(format!(
                    "UNION {{[{name} -> {}] : {name} \\in {domains}}}",
                    this.shape(part).text
                ))
            }));
        }
        Text::union(parts)
    }

    /// The conjunct that gives a variable its shape.
    pub fn typing(&mut self, variable: &str, shape: &Shape) -> String {
        match &shape.subsets {
            Some(base)
                if shape.scalars.is_empty()
                    && shape.integers.is_none()
                    && !shape.has_functions() =>
            {
                format!("{variable} \\subseteq {}", self.set(base).text)
            }
            _ => format!("{variable} \\in {}", self.shape(shape).text),
        }
    }
}
