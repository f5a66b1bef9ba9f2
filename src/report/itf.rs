//! Apalache's Informal Trace Format (its ADR-015). It is written as it is read off the values,
//! which may be large. A model value is the string of its name.

use crate::source::Sources;
use crate::value::{Form, Forms, Value};
use crate::verdict::{Trace, TraceState};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

pub struct Itf<'a> {
    trace: &'a Trace,
    sources: &'a Sources,
    /// By variable.
    forms: Vec<Form>,
    alias: Form,
    /// Some readers take nothing but strings in a state's `#meta`.
    has_plain_meta: bool,
}

impl<'a> Itf<'a> {
    /// As a part of the answer of `--json`.
    pub fn of(trace: &'a Trace, sources: &'a Sources) -> Self {
        let Trace { forms, states, variables, .. } = trace;
        let form = |at: usize| {
            forms.fit(
                forms.declared.get(at).unwrap_or(&Form::Unknown),
                states.iter().map(|state| &state.values[at]),
            )
        };
        let alias = forms.fit(&Form::Unknown, states.iter().flat_map(|state| &state.alias));
        Itf {
            trace,
            sources,
            forms: (0..variables.len()).map(form).collect(),
            alias,
            has_plain_meta: false,
        }
    }

    pub fn file(trace: &'a Trace, sources: &'a Sources) -> String {
        let itf = Itf { has_plain_meta: true, ..Itf::of(trace, sources) };
        serde_json::to_string_pretty(&itf).expect("every key is a string") + "\n"
    }
}

/// A value by itself.
pub fn value(value: &Value) -> serde_json::Value {
    json!(Formed(value, &Forms::default().fit(&Form::Unknown, std::iter::once(value))))
}

/// A sequence, from an iterator that can be gone through again.
struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.clone())
    }
}

impl Serialize for Itf<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Trace { variables, states, lasso, .. } = self.trace;
        let names = |frozen| {
            let variables = variables.iter().filter(move |variable| variable.frozen == frozen);
            List(variables.map(|variable| &*variable.name))
        };
        let typed = variables.iter().zip(&self.forms);
        let types: serde_json::Map<_, _> = typed
            .filter_map(|(variable, form)| {
                Some((variable.name.to_string(), form.type_name()?.into()))
            })
            .collect();
        let mut fields = out.serialize_map(None)?;
        fields.serialize_entry(
            "#meta",
            &json!({"format": "ITF", "description": "Created by symcheck", "varTypes": types}),
        )?;
        fields.serialize_entry("params", &names(true))?;
        fields.serialize_entry("vars", &names(false))?;
        fields
            .serialize_entry("states", &List((0..states.len()).map(|index| State(self, index))))?;
        if let Some(lasso) = lasso {
            fields.serialize_entry("loop", &lasso.back_to)?;
        }
        fields.end()
    }
}

struct State<'a>(&'a Itf<'a>, usize);

impl Serialize for State<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let &State(itf, index) = self;
        let TraceState { action, values, alias } = &itf.trace.states[index];
        let place = itf.sources.locate(action.span);
        let part = |part: serde_json::Value| {
            if itf.has_plain_meta { part.to_string().into() } else { part }
        };
        let mut meta = json!({
            "index": index,
            "action": *action.name,
            "arguments": part(json!(action.arguments)),
            "file": place.file,
            "line": part(place.line.into()),
        });
        if let Some(alias) = alias {
            meta["alias"] = part(json!(Formed(alias, &itf.alias)));
        }
        let mut fields = out.serialize_map(None)?;
        fields.serialize_entry("#meta", &meta)?;
        for (variable, value, form) in itertools::izip!(&itf.trace.variables, values, &itf.forms) {
            fields.serialize_entry(&*variable.name, &Formed(value, form))?;
        }
        fields.end()
    }
}

/// A value, with a form that it was fitted to.
#[derive(Clone, Copy)]
struct Formed<'a>(&'a Value, &'a Form);

impl Serialize for Formed<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Formed(value, form) = *self;
        let parts = value.range().unwrap_or_default();
        match (value, form.side(value.is_set())) {
            (Value::Bool(truth), _) => out.serialize_bool(*truth),
            (Value::Int(_) | Value::Big(_), _) => out.collect_map([("#bigint", value.to_string())]),
            (Value::Str(text) | Value::Model(text), _) => out.serialize_str(text.text()),
            (Value::Lazy(_), _) => out.collect_map([("#unserializable", value.to_string())]),
            (Value::Set(elements), Form::Set(form)) => out.collect_map([(
                "#set",
                List(elements.iter().map(|element| Formed(element, form))),
            )]),
            (_, Form::Seq(form)) => out.collect_seq(parts.iter().map(|item| Formed(item, form))),
            (_, Form::List(forms)) => {
                out.collect_seq(parts.iter().zip(forms).map(|(item, form)| Formed(item, form)))
            }
            (_, Form::Tuple(forms)) => out.collect_map([(
                "#tup",
                List(parts.iter().zip(forms).map(|(item, form)| Formed(item, form))),
            )]),
            (_, Form::Map(forms)) => {
                let keys = value.domain().expect("a map is a function");
                let pairs = keys
                    .iter()
                    .zip(parts)
                    .map(|(key, part)| [Formed(key, &forms[0]), Formed(part, &forms[1])]);
                out.collect_map([("#map", List(pairs))])
            }
            (Value::Function(record), form @ (Form::Record(forms, _) | Form::Variant(forms))) => {
                let names = record.keys().iter().flat_map(Value::as_str).map(|name| name.text());
                let mut fields = out.serialize_map(None)?;
                for (name, part) in names.zip(parts) {
                    let is_variant = matches!(form, Form::Variant(_));
                    if is_variant {
                        fields.serialize_entry("tag", name)?;
                    }
                    fields.serialize_entry(
                        if is_variant { "value" } else { name },
                        &Formed(part, &forms[name]),
                    )?;
                }
                fields.end()
            }
            _ => unreachable!("the form was fitted to the value"),
        }
    }
}
