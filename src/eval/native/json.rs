//! Values to and from JSON, as the `Json` module converts them.

use super::{contents, unreadable};
use crate::ir::{Log, Program};
use crate::value::{Fault, Items, Strings, Value};
use bigdecimal::BigDecimal;
use itertools::Itertools;
use serde_json::Value as Json;

const MAX_DIGITS: usize = 10_000;

pub fn text(value: &Value) -> Result<String, Fault> {
    let quoted = |text: &str| Json::from(text).to_string();
    let array = |items: &[Value]| {
        Ok(format!("[{}]", items.iter().map(text).process_results(|mut all| all.join(","))?))
    };
    match value {
        Value::Bool(truth) => Ok(truth.to_string()),
        Value::Int(_) | Value::Big(_) => Ok(value.to_big()?.to_string()),
        Value::Model(name) if name.is_fraction() => Ok(name.text().into()),

        Value::Str(name) | Value::Model(name) => Ok(quoted(name.text())),
        Value::Tuple(items) if items.is_of_empty_object() => Ok("{}".into()),
        Value::Set(_) | Value::Lazy(_) => array(&value.listed()?),
        Value::Tuple(items) => array(items),
        Value::Function(_) => {
            let members = value.pairs()?.map(|(key, value)| {
                Ok::<_, Fault>(format!("{}:{}", quoted(&member_name(&key)), text(value)?))
            });
            Ok(format!("{{{}}}", members.process_results(|mut all| all.join(","))?))
        }
    }
}

fn member_name(key: &Value) -> String {
    key.as_str().map_or_else(|_| key.to_string(), |name| name.text().into())
}

/// Whether a value that was `read` from a file can have been written there for this one.
pub fn is_written_as(value: &Value, read: &Value) -> Result<bool, Fault> {
    let fits = |value, read| is_written_as(value, read) == Ok(true);
    Ok(match (value, read) {
        (Value::Set(elements), Value::Tuple(items)) => {
            elements.len() == items.len()
                && elements.iter().all(|element| items.iter().any(|item| fits(element, item)))
        }
        (Value::Tuple(own), Value::Tuple(items)) => {
            own.len() == items.len() && own.iter().zip(items.iter()).all(|(a, b)| fits(a, b))
        }
        (Value::Function(own), Value::Function(members)) => {
            let members: foldhash::HashMap<_, _> =
                members.keys().iter().map(member_name).zip(members.values()).collect();
            own.keys().len() == members.len()
                && value.pairs()?.all(|(key, value)| {
                    members.get(&member_name(&key)).is_some_and(|read| fits(value, read))
                })
        }
        _ => text(value)? == text(read)?,
    })
}

pub fn read(file: &str, program: &Program) -> Result<Value, Fault> {
    let json =
        serde_json::from_str(&contents(file, program)?).map_err(|error| unreadable(file, error))?;
    convert(&json, &program.strings).map_err(|why| unreadable(file, why))
}

/// The sequence of the documents in a file.
pub fn read_lines(file: &str, program: &Program) -> Result<Value, Fault> {
    let contents = contents(file, program)?.replace("\r\n", "\n").replace('\r', "\n");
    let mut documents = serde_json::Deserializer::from_str(&contents).into_iter::<Json>();
    let (mut log, mut line, mut counted) = (Log::new(), 1, 0);
    loop {
        let start = contents.len() - contents[documents.byte_offset()..].trim_start().len();
        line += contents[counted..start].matches('\n').count();
        counted = start;
        let Some(json) = documents.next() else { break };
        // A line that is cut short shows only where the next one begins.
        let value = json
            .map_err(|error| error.to_string())
            .and_then(|json| convert(&json, &program.strings));
        log.push((
            line,
            value.map_err(|why| unreadable(&format!("the entry on line {line} of {file}"), why))?,
        ));
    }
    let entries = Value::tuple(log.iter().map(|entry| entry.1.clone()));
    program.outline.record().logs.insert(file.into(), log);
    Ok(entries)
}

fn convert(json: &Json, strings: &Strings) -> Result<Value, String> {
    let inner = |json| convert(json, strings);
    Ok(match json {
        Json::Null => return Err("`null` has no value in TLA+".into()),
        Json::Bool(truth) => Value::Bool(*truth),
        Json::Number(number) => {
            number.as_i64().map(Value::Int).map_or_else(|| decimal(number.as_str(), strings), Ok)?
        }
        Json::String(text) => Value::Str(strings.get(text)),
        Json::Array(items) => Value::tuple(items.iter().map(inner).collect::<Result<Vec<_>, _>>()?),
        Json::Object(members) if members.is_empty() => Value::Tuple(Items::of_empty_object()),
        Json::Object(members) => {
            let fields =
                members.iter().map(|(name, json)| Ok::<_, String>((&**name, inner(json)?)));
            fields.process_results(|fields| Value::record(strings, fields))?
        }
    })
}

/// An integer however it is written; or else a model value that equals only the same number.
fn decimal(text: &str, strings: &Strings) -> Result<Value, String> {
    let number = Some(text)
        .filter(|text| text.len() <= MAX_DIGITS)
        .and_then(|text| text.parse::<BigDecimal>().ok());
    let number =
        number.filter(|it| it.fractional_digit_count().unsigned_abs() <= MAX_DIGITS as u64);
    let number =
        number.ok_or_else(|| format!("a number has over {MAX_DIGITS} digits"))?.normalized();
    Ok(match number.is_integer() {
        true => number.with_scale(0).into_bigint_and_scale().0.into(),
        false => Value::Model(strings.get(&number.to_plain_string())),
    })
}
