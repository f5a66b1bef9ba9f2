//! Why something is false, in words.

use super::text::WIDTH;
use crate::eval::Cause;
use crate::source::{Sources, Span};
use crate::value::{Pretty, Value};
use console::style;
use itertools::Itertools;
use std::fmt::{self, Write};

/// A value that takes more lines is cut short. The trace and the JSON have it whole.
const MAX_LINES: usize = 12;

/// On one line of at most so many characters.
pub fn quoted(span: Span, sources: &Sources, most: usize) -> String {
    let lines = sources.text(span).lines().map(|line| line.split("\\*").next().unwrap_or(line));
    let text = lines.flat_map(str::split_whitespace).join(" ").replace(char::is_control, " ");
    console::truncate_str(&text, most, "...").into()
}

/// The file and the line.
pub fn line_of(span: Span, sources: &Sources) -> String {
    let place = sources.locate(span);
    format!("{}:{}", place.file, place.line)
}

pub fn truth(cause: &Cause) -> &'static str {
    if cause.is_true { "is true" } else { "is false" }
}

/// Its `place`, and the definitions that lead there.
pub fn whereabouts(cause: &Cause, place: String) -> String {
    let calls = cause.calls.iter().map(|call| &call.0).join(" > ");
    if calls.is_empty() { place } else { format!("{place}, in {calls}") }
}

/// On one line, with no more than its own values.
pub fn sentence(cause: &Cause, sources: &Sources) -> String {
    let bindings = cause.bindings.iter().map(|(name, value)| (&**name, value));
    let values = bindings.chain(cause.values.iter().map(|(text, value)| (&**text, value)));
    let values = values.map(|(name, value)| format!("{name} = {}", value.brief())).join(", ");
    let mut said = format!("`{}` {}", quoted(cause.span, sources, WIDTH), truth(cause));
    said.extend((!values.is_empty()).then(|| format!(" where {values}")));
    said.extend(cause.remark.iter().map(|remark| format!(": {remark}")));
    said
}

/// A heading, the causes under it and an empty line; or nothing, if there are no causes.
pub fn section(heading: &str, causes: &[Cause], sources: &Sources) -> String {
    if causes.is_empty() {
        return String::new();
    }
    let mut out = format!("{}\n", style(format!("{heading}:")).bold());
    let written = causes.iter().try_for_each(|cause| write(&mut out, cause, (2, ""), sources));
    written.expect("writing to a string does not fail");
    out + "\n"
}

fn write(
    out: &mut impl Write,
    cause: &Cause,
    (indent, lead): (usize, &str),
    sources: &Sources,
) -> fmt::Result {
    let action = cause.action.as_ref().map_or(String::new(), |action| format!("{action}: "));
    let formula = style(quoted(cause.span, sources, WIDTH)).cyan();
    let place = style(format!("({})", whereabouts(cause, line_of(cause.span, sources)))).dim();
    writeln!(out, "{:indent$}{lead}{action}{formula}  {}  {place}", "", truth(cause))?;
    let inner = indent + 4;
    for (name, value) in &cause.bindings {
        equation(out, format!("{:inner$}for {name} = ", ""), value)?;
    }
    for (text, value) in &cause.values {
        equation(out, format!("{:inner$}{text} = ", ""), value)?;
    }
    cause.remark.iter().try_for_each(|remark| writeln!(out, "{:inner$}{remark}", ""))?;
    for (name, [before, after]) in &cause.mapped {
        equation(out, format!("{:inner$}mapped {name}  = ", ""), before)?;
        match before == after {
            true => writeln!(out, "{:inner$}mapped {name}' = {name}", "")?,
            false => equation(out, format!("{:inner$}mapped {name}' = ", ""), after)?,
        }
    }
    cause.parts.iter().try_for_each(|part| write(out, part, (inner, "- "), sources))?;
    if cause.is_cut_short {
        writeln!(out, "{:inner$}- and more", "")?;
    }
    cause.conditions.iter().try_for_each(|one| write(out, one, (inner, "given that "), sources))
}

fn equation(out: &mut impl Write, lead: String, value: &Value) -> fmt::Result {
    let text = Pretty { value, column: lead.chars().count(), width: WIDTH }.to_string();
    let mut lines = text.lines();
    let shown = lines.by_ref().take(MAX_LINES).join("\n");
    writeln!(out, "{lead}{shown}{}", if lines.next().is_some() { " ..." } else { "" })
}
