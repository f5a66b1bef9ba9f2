//! Values in TLA+ syntax: on one line, cut short for messages, or laid out for traces.

use super::{Lazy, Value};
use itertools::Itertools;
use std::fmt::{self, Debug, Display, Formatter, Write};

/// The brackets of a compound value, and what stands between its parts.
struct Brackets {
    open: &'static str,
    separator: &'static str,
    close: &'static str,
}

/// A compound value as labelled parts: `a |-> ` and `1`, say.
fn parts(value: &Value) -> Option<(Brackets, impl Iterator<Item = (String, &Value)>)> {
    let (open, separator, close, keys, values) = match value {
        Value::Set(items) => ("{", ",", "}", &[][..], &items[..]),
        Value::Tuple(items) => ("<<", ",", ">>", &[][..], &items[..]),
        Value::Function(f) if f.keys().iter().all(Value::is_field_name) => {
            ("[", ",", "]", &f.keys()[..], f.values())
        }
        Value::Function(f) => ("(", " @@", ")", &f.keys()[..], f.values()),
        _ => return None,
    };
    let label = move |index| match keys.get(index) {
        Some(Value::Str(field)) if open == "[" => format!("{} |-> ", field.text()),
        Some(key) => format!("{key} :> "),
        None => String::new(),
    };
    let labelled = values.iter().enumerate().map(move |(index, part)| (label(index), part));
    Some((Brackets { open, separator, close }, labelled))
}

impl Value {
    pub fn is_field_name(&self) -> bool {
        let Value::Str(key) = self else { return false };
        let text = key.text();
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && text.bytes().any(|byte| byte.is_ascii_alphabetic())
            && !text.starts_with("WF_")
            && !text.starts_with("SF_")
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Value::Model(name) => f.write_str(name.text()),
            Value::Bool(truth) => f.write_str(if *truth { "TRUE" } else { "FALSE" }),
            Value::Int(number) => write!(f, "{number}"),
            Value::Big(number) => write!(f, "{number}"),
            Value::Str(text) => write_string(f, text.text()),
            Value::Lazy(lazy) => Display::fmt(lazy, f),
            Value::Set(_) | Value::Tuple(_) | Value::Function(_) => {
                let (brackets, parts) = parts(self).expect("these values are compound");
                f.write_str(brackets.open)?;
                for (index, (label, part)) in parts.enumerate() {
                    if index > 0 {
                        write!(f, "{} ", brackets.separator)?;
                    }
                    write!(f, "{label}{part}")?;
                }
                f.write_str(brackets.close)
            }
        }
    }
}

fn write_string(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' | '\\' => write!(f, "\\{character}")?,
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            '\r' => f.write_str("\\r")?,
            '\u{c}' => f.write_str("\\f")?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}

impl Display for Lazy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Lazy::Nat => f.write_str("Nat"),
            Lazy::Int => f.write_str("Int"),
            Lazy::Real => f.write_str("Real"),
            Lazy::Strings => f.write_str("STRING"),
            Lazy::Everything => f.write_str("Any"),
            Lazy::Range(low, high) => write!(f, "{low}..{high}"),
            Lazy::Subsets(base @ Value::Set(_)) => write!(f, "SUBSET {base}"),
            Lazy::Subsets(base) => write!(f, "SUBSET ({base})"),
            Lazy::SubsetsOfSize(base, size) => write!(f, "kSubset({size}, {base})"),
            Lazy::Sequences(base) => write!(f, "Seq({base})"),
            Lazy::WideFunctions(domain, range) => write!(f, "[{domain} -> {range}]"),
            Lazy::Functions(keys, sets) if keys.is_empty() || sets.iter().all_equal() => {
                let range = sets.first().cloned().unwrap_or_else(Value::empty_set);
                write!(f, "[{} -> {range}]", Value::Set(keys.clone()))
            }
            Lazy::Functions(keys, sets) if keys.iter().all(Value::is_field_name) => {
                let fields = keys.iter().flat_map(Value::as_str).zip(sets);
                let mut fields = fields.map(|(field, set)| format!("{} : {set}", field.text()));
                write!(f, "[{}]", fields.join(", "))
            }
            Lazy::Functions(_, sets) => write!(f, "({})", sets.iter().format(") \\X (")),
        }
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// Collects text, and fails once it has no room, so that a huge value costs no more than a small one.
struct Limited {
    text: String,
    room: usize,
}

impl Write for Limited {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
            self.text.push(character);
        }
        Ok(())
    }
}

impl Value {
    /// The text if it fits in `room` characters, or else its start.
    fn within(&self, room: usize) -> Result<String, String> {
        let mut limited = Limited { text: String::new(), room };
        match write!(limited, "{self}") {
            Ok(()) => Ok(limited.text),
            Err(_) => Err(limited.text),
        }
    }

    pub fn brief(&self) -> String {
        self.within(120).unwrap_or_else(|start| start + "...")
    }
}

/// A value that starts at `column`, broken into aligned lines where it passes `width`.
pub struct Pretty<'a> {
    pub value: &'a Value,
    pub column: usize,
    pub width: usize,
}

impl Display for Pretty<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let room = self.width.saturating_sub(self.column);
        let flat = room < 16 || self.value.within(room).is_ok();
        let Some((brackets, parts)) = parts(self.value).filter(|_| !flat) else {
            return write!(f, "{}", self.value);
        };
        let indent = self.column + brackets.open.len() + 1;
        write!(f, "{} ", brackets.open)?;
        // Atoms fill the line; any other part gets a line of its own.
        let mut column = None;
        for (label, value) in parts {
            let is_atom = label.is_empty() && self::parts(value).is_none();
            let size = if is_atom { value.brief().len() } else { self.width };
            let start = match column {
                None => indent,
                Some(column) if column + size + 4 <= self.width => {
                    write!(f, "{} ", brackets.separator)?;
                    column + 2
                }
                Some(_) => {
                    write!(f, "{}\n{:indent$}", brackets.separator, "")?;
                    indent
                }
            };
            let inner = Pretty { value, column: start + label.chars().count(), width: self.width };
            write!(f, "{label}{inner}")?;
            column = Some(start + size);
        }
        write!(f, " {}", brackets.close)
    }
}
