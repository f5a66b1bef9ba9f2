//! Reads a trace in the Informal Trace Format, as a behaviour of a model.

use crate::eval::State;
use crate::model::{Step, Walk};
use crate::value::Value;
use itertools::Itertools;
use serde_json::Value as Json;

/// `text` is a trace, or an answer of `--json` that holds one. `Err` says where it does not fit.
pub fn read(text: &str, walk: &mut dyn Walk) -> Result<Vec<Step>, String> {
    let json: Json = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("it is not JSON: {error}"))?;
    let states = json.get("trace").unwrap_or(&json)["states"]
        .as_array()
        .ok_or("it has no list of `states`")?;
    let (variables, tags, mut path) = (walk.variables(), walk.forms().tags, Vec::new());
    for (number, state) in (1..).zip(states) {
        let fields = state.as_object().ok_or_else(|| format!("state {number} is not an object"))?;
        let is_known = |name: &&String| {
            *name == "#meta"
                || name.starts_with("mbt::")
                || variables.iter().any(|variable| *variable.name == ***name)
        };
        if let Some(name) = fields.keys().find(|name| !is_known(name)) {
            return Err(format!("state {number} has `{name}`, which is no variable of the model"));
        }
        let read = |name: &str, reading: &Reading| {
            let field = fields
                .get(name)
                .ok_or_else(|| format!("state {number} has no value for `{name}`"))?;
            reading.value(field).map_err(|why| format!("in state {number}, `{name}` {why}"))
        };
        // An object with `tag` and `value` may be a variant or a record. The model tells which.
        let is_known = |tag: &str| tags.contains(tag);
        let readings = [&is_known as &dyn Fn(&str) -> bool, &|_| false, &|_| true].map(|is_tag| {
            let reading = Reading { walk, is_tag };
            variables
                .iter()
                .map(|variable| read(&variable.name, &reading))
                .collect::<Result<State, _>>()
        });
        let action = state["#meta"]["action"].as_str();
        let mut fitting = readings.iter().flatten().unique();
        if let Some(step) =
            fitting.find_map(|values| Some((walk.follows(&path, values, action)?, values.clone())))
        {
            path.push(step);
            continue;
        }
        let [likeliest, ..] = readings;
        let values = likeliest?;
        let differences =
            |step: &Step| (0..variables.len()).filter(|&at| step.1[at] != values[at]).collect_vec();
        let steps = walk.steps(&path);
        let nearest = steps.all.iter().min_by_key(|step| differences(step).len());
        let why = match (nearest, steps.gap) {
            (_, Some(gap)) => gap.message,
            (Some(step), _) => {
                let differs = |at: usize| {
                    format!(
                        "`{}` is {}, not {}",
                        variables[at].name,
                        step.1[at].brief(),
                        values[at].brief()
                    )
                };
                format!(
                    "after {}, which comes nearest, {}",
                    step.0,
                    differences(step).into_iter().map(differs).join(" and ")
                )
            }
            (None, None) => "no step is possible there".into(),
        };
        return Err(format!("the model cannot reach state {number}: {why}"));
    }
    Ok(path)
}

struct Reading<'a> {
    walk: &'a dyn Walk,
    is_tag: &'a dyn Fn(&str) -> bool,
}

impl Reading<'_> {
    fn value(&self, json: &Json) -> Result<Value, String> {
        let walk = self.walk;
        let malformed = || {
            format!(
                "holds {}, which is no value",
                console::truncate_str(&json.to_string(), 40, "...")
            )
        };
        let list = |json: &Json| {
            json.as_array()
                .ok_or_else(malformed)?
                .iter()
                .map(|item| self.value(item))
                .collect::<Result<Vec<_>, _>>()
        };
        let fields = match json {
            Json::Bool(truth) => return Ok(Value::Bool(*truth)),
            Json::Number(number) => return number.as_i64().map(Value::Int).ok_or_else(malformed),
            Json::String(text) => return Ok(walk.word(text)),
            Json::Array(_) => return Ok(Value::tuple(list(json)?)),
            Json::Null => return Err(malformed()),
            Json::Object(fields) => fields,
        };
        let built = match fields.iter().next().map(|(name, inner)| (name.as_str(), inner)) {
            Some(("#bigint", Json::String(digits))) => {
                Ok(digits.parse::<num_bigint::BigInt>().map_err(|_| malformed())?.into())
            }
            Some(("#tup", items)) => Ok(Value::tuple(list(items)?)),
            Some(("#set", items)) => Value::set(list(items)?),
            Some(("#map", Json::Array(pairs))) => {
                let pair = |pair| list(pair)?.into_iter().collect_tuple().ok_or_else(malformed);
                Value::from_pairs(pairs.iter().map(pair).try_collect()?)
            }
            Some((name, _)) if name.starts_with('#') => return Err(malformed()),
            _ => {
                let field = |(name, inner): (&str, _)| match walk.word(name) {
                    Value::Model(name) | Value::Str(name) => {
                        Ok((Value::Str(name), self.value(inner)?))
                    }
                    _ => Err(malformed()),
                };
                match (json["tag"].as_str().filter(|tag| (self.is_tag)(tag)), fields.get("value")) {
                    (Some(tag), Some(inner)) if fields.len() == 2 => {
                        Value::from_pairs(vec![field((tag, inner))?])
                    }
                    _ => Value::from_pairs(
                        fields.iter().map(|(name, inner)| field((name, inner))).try_collect()?,
                    ),
                }
            }
        };
        built.map_err(|_| "holds values of unlike types in one set or domain".into())
    }
}
