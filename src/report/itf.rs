//! Apalache's Informal Trace Format (its ADR-015). It is written as it is read off the values,
//! which may be large.
//!
//! Values here have no types, so a tuple is written as a list, like a sequence, and a model value
//! as the string of its name.

use crate::source::Sources;
use crate::value::Value;
use crate::verdict::{Trace, TraceState};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

pub struct Itf<T>(pub T);

/// A sequence, from an iterator that can be gone through again.
struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.clone())
    }
}

impl Serialize for Itf<(&Trace, &Sources)> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (trace, sources) = self.0;
        let names = |frozen| {
            let variables =
                trace.variables.iter().filter(move |variable| variable.frozen == frozen);
            List(variables.map(|variable| &*variable.name))
        };
        let mut fields = out.serialize_map(None)?;
        fields.serialize_entry(
            "#meta",
            &json!({"format": "ITF", "description": "Created by symcheck"}),
        )?;
        fields.serialize_entry("params", &names(true))?;
        fields.serialize_entry("vars", &names(false))?;
        let states = (0..trace.states.len()).map(|index| State { trace, index, sources });
        fields.serialize_entry("states", &List(states))?;
        if let Some(lasso) = &trace.lasso {
            fields.serialize_entry("loop", &lasso.back_to)?;
        }
        fields.end()
    }
}

struct State<'a> {
    trace: &'a Trace,
    index: usize,
    sources: &'a Sources,
}

#[derive(serde::Serialize)]
struct Meta<'a> {
    index: usize,
    action: &'a str,
    arguments: &'a [String],
    file: &'a str,
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    alias: Option<Itf<&'a Value>>,
}

impl Serialize for State<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let TraceState { action, values, alias } = &self.trace.states[self.index];
        let place = self.sources.locate(action.span);
        let meta = Meta {
            index: self.index,
            action: &action.name,
            arguments: &action.arguments,
            file: place.file,
            line: place.line,
            alias: alias.as_ref().map(Itf),
        };
        let mut fields = out.serialize_map(None)?;
        fields.serialize_entry("#meta", &meta)?;
        for (variable, value) in self.trace.variables.iter().zip(values) {
            fields.serialize_entry(&*variable.name, &Itf(value))?;
        }
        fields.end()
    }
}

impl Serialize for Itf<&Value> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Bool(truth) => out.serialize_bool(*truth),
            Value::Int(_) | Value::Big(_) => out.collect_map([("#bigint", self.0.to_string())]),
            Value::Str(text) | Value::Model(text) => out.serialize_str(text.text()),
            Value::Set(items) => out.collect_map([("#set", List(items.iter().map(Itf)))]),
            Value::Lazy(_) => out.collect_map([("#unserializable", self.0.to_string())]),
            Value::Tuple(items) => out.collect_seq(items.iter().map(Itf)),
            Value::Function(function) => {
                let pairs = function.keys().iter().map(Itf).zip(function.values().iter().map(Itf));
                // ITF reserves the names that start with `#`.
                let is_field =
                    |key: &Value| key.as_str().is_ok_and(|name| !name.text().starts_with('#'));
                match function.keys().iter().all(is_field) {
                    true => out.collect_map(pairs),
                    false => out.collect_map([("#map", List(pairs))]),
                }
            }
        }
    }
}
