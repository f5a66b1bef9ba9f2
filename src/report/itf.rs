//! Apalache's Informal Trace Format (its ADR-015).
//!
//! Values here have no types, so a tuple is written as a list, like a sequence, and a model value
//! as the string of its name.

use crate::model::Trace;
use crate::source::Sources;
use crate::value::Value;
use serde_json::{Map, Value as Json, json};

pub fn trace(trace: &Trace, sources: &Sources) -> Json {
    let states = trace.states.iter().enumerate().map(|(index, state)| {
        let action = &state.action;
        let place = sources.locate(action.span);
        let mut meta = json!({
            "index": index,
            "action": &*action.name,
            "arguments": action.arguments,
            "file": place.file,
            "line": place.line,
        });
        if let Some(alias) = &state.alias {
            meta["alias"] = value(alias);
        }
        let values = trace.variables.iter().zip(&state.values);
        let values = values.map(|(variable, content)| (variable.name.to_string(), value(content)));
        Json::Object([("#meta".to_owned(), meta)].into_iter().chain(values).collect())
    });
    let names = |frozen| {
        let variables = trace.variables.iter().filter(|variable| variable.frozen == frozen);
        variables.map(|variable| &*variable.name).collect::<Vec<_>>()
    };
    let mut whole = json!({
        "#meta": {"format": "ITF", "description": "Created by symcheck"},
        "params": names(true),
        "vars": names(false),
        "states": states.collect::<Vec<_>>(),
    });
    if let Some(lasso) = &trace.lasso {
        whole["loop"] = lasso.back_to.into();
    }
    whole
}

pub fn value(content: &Value) -> Json {
    // `json!` would copy what is inside a value again at each level.
    let all = |items: &[Value]| items.iter().map(value).collect::<Json>();
    let tagged = |tag: &str, inner| Json::Object(Map::from_iter([(tag.to_owned(), inner)]));
    match content {
        Value::Bool(truth) => json!(truth),
        Value::Int(_) | Value::Big(_) => json!({"#bigint": content.to_string()}),
        Value::Str(text) | Value::Model(text) => json!(text.text()),
        Value::Set(items) => tagged("#set", all(items)),
        Value::Lazy(_) => json!({"#unserializable": content.to_string()}),
        Value::Tuple(items) => all(items),
        Value::Function(function) => {
            let pairs = || function.keys().iter().zip(function.values());
            // ITF reserves the names that start with `#`.
            let field = |(key, content): (&Value, &Value)| {
                let name = key.as_str().ok()?.text();
                (!name.starts_with('#')).then(|| (name.to_owned(), value(content)))
            };
            match pairs().map(field).collect::<Option<Map<_, _>>>() {
                Some(record) => Json::Object(record),
                None => {
                    let pair = |(key, content)| Json::Array(vec![value(key), value(content)]);
                    tagged("#map", pairs().map(pair).collect())
                }
            }
        }
    }
}
