//! Files of separated values, as the `CSV` module reads them: a line is a record of strings.

use crate::ir::Program;
use crate::value::{Fault, Value};
use regex_lite::Regex;

/// The sequence of the lines, each as a record with the `columns` for fields.
pub fn read(
    columns: &[Value],
    separator: &str,
    file: &str,
    program: &Program,
) -> Result<Value, Fault> {
    columns.iter().try_for_each(|column| column.as_str().map(drop))?;
    // TLC takes a regular expression, so a bar is written "\\|". On its own it can only mean itself.
    let pattern =
        if separator.chars().count() == 1 { &regex_lite::escape(separator) } else { separator };
    let separator = Regex::new(pattern).ok().filter(|it| !it.is_match("")).ok_or_else(|| {
        Fault::Undefined(format!("{separator:?} is not a regular expression for a separator"))
    })?;
    let text = text(file, program)?;
    let records = text.lines().zip(1..).map(|(line, number)| {
        let fields = fields(line, &separator);
        if fields.len() < columns.len() {
            let (found, wanted) = (fields.len(), columns.len());
            return Err(super::unreadable(
                file,
                format!("line {number} has {found} of {wanted} columns"),
            ));
        }
        let values = fields.into_iter().map(|field| Value::Str(program.strings.get(field)));
        Value::from_pairs(columns.iter().cloned().zip(values).collect())
    });
    Ok(Value::tuple(records.collect::<Result<Vec<_>, _>>()?))
}

pub fn count(file: &str, program: &Program) -> Result<Value, Fault> {
    Ok(text(file, program)?.lines().count().into())
}

/// With one kind of line end, and no blank line at the end. As in TLC, a missing file has no lines.
fn text(file: &str, program: &Program) -> Result<String, Fault> {
    if !program.files.exists(file.as_ref()) {
        return Ok(String::new());
    }
    let text = super::contents(file, program)?;
    Ok(text.trim_end_matches(['\r', '\n']).replace("\r\n", "\n").replace('\r', "\n"))
}

/// A field in double quotes keeps them, as in TLC, but may hold the separator.
fn fields<'a>(mut rest: &'a str, separator: &Regex) -> Vec<&'a str> {
    let mut fields = Vec::new();
    loop {
        // A doubled quote closes the field and opens it again.
        let mut quoted = 0;
        while let Some(length) =
            rest[quoted..].strip_prefix('"').and_then(|inside| inside.find('"'))
        {
            quoted += length + 2;
        }
        let Some(found) = separator.find_at(rest, quoted).filter(|found| !found.is_empty()) else {
            fields.push(rest);
            return fields;
        };
        fields.push(&rest[..found.start()]);
        rest = &rest[found.end()..];
    }
}
