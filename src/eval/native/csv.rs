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
    let between = Regex::new(pattern).ok().filter(|it| !it.is_match("")).ok_or_else(|| {
        Fault::Undefined(format!("{separator:?} is not a regular expression for a separator"))
    })?;
    let text = text(file, program)?;
    let (mut rest, mut number, mut records) = (&*text, 1, Vec::new());
    while !rest.is_empty() {
        let (fields, later) = record(rest, &between);
        let (line, whole) = (number, &rest[..rest.len() - later.len()]);
        (rest, number) = (later, number + whole.matches('\n').count());
        if whole.trim().is_empty() && columns.len() > 1 {
            continue;
        }
        if fields.len() < columns.len() {
            let (found, wanted) = (fields.len(), columns.len());
            let why = format!(
                "line {line} has {found} of {wanted} columns, with {separator:?} between them"
            );
            return Err(super::unreadable(file, why));
        }
        let values = fields.into_iter().map(|field| Value::Str(program.strings.get(field)));
        records.push(Value::from_pairs(columns.iter().cloned().zip(values).collect())?);
    }
    Ok(Value::tuple(records))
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

/// The fields of the first record, and the text after it. A field in double quotes keeps them, as in
/// TLC, but may hold the separator or a line break.
fn record<'a>(mut rest: &'a str, separator: &Regex) -> (Vec<&'a str>, &'a str) {
    let (mut fields, mut line_end) = (Vec::new(), None);
    loop {
        // A doubled quote closes the field and opens it again.
        let mut quoted = 0;
        while let Some(length) =
            rest[quoted..].strip_prefix('"').and_then(|inside| inside.find('"'))
        {
            quoted += length + 2;
        }
        let end = line_end.filter(|&end| end >= quoted);
        let end =
            end.unwrap_or_else(|| rest[quoted..].find('\n').map_or(rest.len(), |at| quoted + at));
        let Some(found) = separator.find_at(&rest[..end], quoted).filter(|found| !found.is_empty())
        else {
            fields.push(&rest[..end]);
            return (fields, rest.get(end + 1..).unwrap_or_default());
        };
        fields.push(&rest[..found.start()]);
        (rest, line_end) = (&rest[found.end()..], Some(end - found.end()));
    }
}
