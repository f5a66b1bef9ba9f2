//! Tables of minimal inputs, each with its tree or its error.

mod config;
mod errors;
mod robustness;
mod show;
mod trees;

use super::Parsed;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources};
use show::Show;

type Parse<T> = fn(FileId, &str) -> Result<Parsed<T>, Diagnostic>;

/// The tree as an S-expression, or the error as `line:column message; line:column note; help`.
fn outcome<T: Show>(parse: Parse<T>, text: &str) -> String {
    let mut sources = Sources::default();
    let error = match parse(sources.add("test", text), text) {
        Ok(parsed) => return parsed.tree.show(),
        Err(error) => error,
    };
    let first = (error.span.expect("a syntax error has a place"), error.message);
    let placed = std::iter::once(first).chain(error.related).map(|(span, message)| {
        let place = sources.locate(span);
        format!("{}:{} {message}", place.line, place.column)
    });
    placed.chain(error.help).collect::<Vec<_>>().join("; ")
}

/// Compares every row before it fails. Each `…` in an expectation stands for any text.
#[track_caller]
fn check(outcome: impl Fn(&str) -> String, table: &[(&str, &str)]) {
    let mut wrong = String::new();
    for (text, expected) in table {
        let actual = outcome(text);
        if !matches(&actual, expected) {
            wrong += &format!("\n{text}\n  expected {expected}\n  actual   {actual}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

fn matches(actual: &str, expected: &str) -> bool {
    let Some((start, rest)) = expected.split_once('…') else { return actual == expected };
    actual.strip_prefix(start).is_some_and(|tail| {
        rest.is_empty() || tail.char_indices().any(|(at, _)| matches(&tail[at..], rest))
    })
}

fn expression(text: &str) -> String {
    outcome(super::tla::parse_expression, text)
}

fn file(text: &str) -> String {
    outcome(super::tla::parse_module, text)
}

/// The body of a module, which starts on line 2.
fn units(text: &str) -> String {
    let whole = file(&format!("---- MODULE M ----\n{text}\n===="));
    whole.strip_prefix("(module M [] ").map_or(&*whole, |units| &units[..units.len() - 1]).into()
}
