//! Apalache's Informal Trace Format (its ADR-015). It is written as it is read off the values,
//! which may be large. A model value is the string of its name.

use crate::source::Sources;
use crate::value::{Form, Forms, Value};
use crate::verdict::{Trace, TraceState};
use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;
use std::rc::Rc;

/// What the files of `symcheck traces` say of themselves.
pub const SUITE: &str = "Created by symcheck traces";
/// These two are Quint's names.
const ACTION: &str = "mbt::actionTaken";
const PICKS: &str = "mbt::nondetPicks";

pub struct Itf<'a> {
    trace: &'a Trace,
    sources: &'a Sources,
    layout: Rc<Layout<'a>>,
    medium: Medium,
}

/// Some readers of files take nothing but strings in a state's `#meta`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Medium {
    Answer,
    File,
    Suite,
}

/// The forms that some traces have in common.
struct Layout<'a> {
    variables: Vec<Form>,
    alias: Form,
    picks: IndexMap<&'a str, Form>,
}

impl<'a> Layout<'a> {
    fn of(traces: &'a [Trace]) -> Rc<Self> {
        let Trace { forms, variables, .. } = &traces[0];
        let states = || traces.iter().flat_map(|trace| &trace.states);
        let form = |at: usize| {
            let declared = forms.declared.get(at).unwrap_or(&Form::Unknown);
            forms.fit(declared, states().map(|state| &state.values[at]))
        };
        let mut picks = IndexMap::<_, Vec<_>>::new();
        for (name, value) in states().flat_map(|state| state.action.picks()) {
            picks.entry(name).or_default().push(value);
        }
        let fitted = |(name, all): (_, Vec<_>)| (name, forms.fit(&Form::Unknown, all.into_iter()));
        Rc::new(Layout {
            variables: (0..variables.len()).map(form).collect(),
            alias: forms.fit(&Form::Unknown, states().flat_map(|state| &state.alias)),
            picks: picks.into_iter().map(fitted).collect(),
        })
    }
}

impl<'a> Itf<'a> {
    /// As a part of the answer of `--json`.
    pub fn of(trace: &'a Trace, sources: &'a Sources) -> Self {
        Itf {
            trace,
            sources,
            layout: Layout::of(std::slice::from_ref(trace)),
            medium: Medium::Answer,
        }
    }

    pub fn file(trace: &'a Trace, sources: &'a Sources) -> String {
        let itf = Itf { medium: Medium::File, ..Itf::of(trace, sources) };
        serde_json::to_string_pretty(&itf).expect("every key is a string") + "\n"
    }
}

/// A file for each trace. A variable has one form in all of them, so that one reader serves.
pub fn suite(traces: &[Trace], sources: &Sources) -> impl Iterator<Item = String> {
    let layout = std::cell::LazyCell::new(|| Layout::of(traces));
    traces.iter().map(move |trace| {
        let itf = Itf { trace, sources, layout: Rc::clone(&layout), medium: Medium::Suite };
        serde_json::to_string(&itf).expect("every key is a string") + "\n"
    })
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
        let is_suite = self.medium == Medium::Suite;
        let description = if is_suite { SUITE } else { "Created by symcheck" };
        let names = |frozen: bool| {
            let variables = variables.iter().filter(move |variable| variable.frozen == frozen);
            let own = [ACTION, PICKS].into_iter().filter(move |_| is_suite && !frozen);
            List(variables.map(|variable| &*variable.name).chain(own))
        };
        let typed = variables.iter().zip(&self.layout.variables);
        let types: serde_json::Map<_, _> = typed
            .filter_map(|(variable, form)| {
                Some((variable.name.to_string(), form.type_name()?.into()))
            })
            .collect();
        let mut fields = out.serialize_map(None)?;
        fields.serialize_entry(
            "#meta",
            &json!({"format": "ITF", "description": description, "varTypes": types}),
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
        let TraceState { action, values, alias, extras } = &itf.trace.states[index];
        let place = itf.sources.locate(action.span);
        let part = |part: serde_json::Value| {
            if itf.medium == Medium::Answer { part } else { part.to_string().into() }
        };
        let mut meta = json!({
            "index": index,
            "action": *action.name,
            "arguments": part(json!(action.arguments)),
            "file": place.file,
            "line": part(place.line.into()),
        });
        if let Some(alias) = alias {
            meta["alias"] = part(json!(Formed(alias, &itf.layout.alias)));
        }
        let picks = action.picks();
        if !picks.is_empty() {
            let pick = |(&name, value): (&&str, &&Value)| {
                (name.to_string(), json!(Formed(value, &itf.layout.picks[name])))
            };
            meta["choices"] = part(picks.iter().map(pick).collect());
        }
        if !extras.is_empty() {
            meta["shown"] = part(extras.iter().map(|(text, it)| (&**text, value(it))).collect());
        }
        let mut fields = out.serialize_map(None)?;
        fields.serialize_entry("#meta", &meta)?;
        for (variable, value, form) in
            itertools::izip!(&itf.trace.variables, values, &itf.layout.variables)
        {
            fields.serialize_entry(&*variable.name, &Formed(value, form))?;
        }
        if itf.medium == Medium::Suite {
            let option = |(&name, form): (&&str, _)| match picks.get(name) {
                Some(value) => {
                    (name.to_string(), json!({"tag": "Some", "value": Formed(value, form)}))
                }
                None => (name.to_string(), json!({"tag": "None", "value": {"#tup": []}})),
            };
            fields.serialize_entry(ACTION, &*action.name)?;
            fields.serialize_entry(
                PICKS,
                &serde_json::Map::from_iter(itf.layout.picks.iter().map(option)),
            )?;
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
