//! Values to and from JSON, as the `Json` module converts them.

use super::{contents, unreadable};
use crate::ir::Program;
use crate::value::{Fault, Strings, Value};
use itertools::Itertools;
use serde_json::Value as Json;

/// Written directly, because `serde_json` has no numbers beyond 64 bits.
pub fn text(value: &Value) -> Result<String, Fault> {
    let quoted = |text: &str| Json::from(text).to_string();
    let array = |items: &[Value]| {
        Ok(format!("[{}]", items.iter().map(text).process_results(|mut all| all.join(","))?))
    };
    match value {
        Value::Bool(truth) => Ok(truth.to_string()),
        Value::Int(_) | Value::Big(_) => Ok(value.to_big()?.to_string()),
        Value::Str(name) | Value::Model(name) => Ok(quoted(name.text())),
        Value::Set(_) | Value::Lazy(_) => array(&value.listed()?),
        Value::Tuple(items) => array(items),
        Value::Function(_) => {
            let members = value.pairs()?.map(|(key, value)| {
                let key = match key {
                    Value::Str(name) => quoted(name.text()),
                    other => quoted(&other.to_string()),
                };
                Ok::<_, Fault>(format!("{key}:{}", text(value)?))
            });
            Ok(format!("{{{}}}", members.process_results(|mut all| all.join(","))?))
        }
    }
}

pub fn read(file: &str, program: &Program) -> Result<Value, Fault> {
    let json =
        serde_json::from_str(&contents(file, program)?).map_err(|error| unreadable(file, error))?;
    convert(&json, file, &program.strings)
}

/// The sequence of the documents in a file.
pub fn read_lines(file: &str, program: &Program) -> Result<Value, Fault> {
    let (contents, strings) = (contents(file, program)?, &program.strings);
    let documents = serde_json::Deserializer::from_str(&contents).into_iter::<Json>();
    let values = documents
        .map(|json| convert(&json.map_err(|error| unreadable(file, error))?, file, strings));
    Ok(Value::tuple(values.collect::<Result<Vec<_>, _>>()?))
}

fn convert(json: &Json, file: &str, strings: &Strings) -> Result<Value, Fault> {
    let inner = |json| convert(json, file, strings);
    Ok(match json {
        Json::Null => return Err(unreadable(file, "`null` has no value in TLA+")),
        Json::Bool(truth) => Value::Bool(*truth),
        Json::Number(number) => match number.as_i128() {
            Some(whole) => num_bigint::BigInt::from(whole).into(),
            None => return Err(unreadable(file, format!("{number} is not a 64-bit integer"))),
        },
        Json::String(text) => Value::Str(strings.get(text)),
        Json::Array(items) => Value::tuple(items.iter().map(inner).collect::<Result<Vec<_>, _>>()?),
        Json::Object(members) => {
            let pairs = members
                .iter()
                .map(|(name, json)| Ok((Value::Str(strings.get(name)), inner(json)?)));
            Value::from_pairs(pairs.collect::<Result<_, Fault>>()?)?
        }
    })
}
