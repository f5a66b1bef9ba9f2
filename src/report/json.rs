//! The one JSON object of `--json`. Scripts rely on these names: add to them, and never rename.

use super::{engine_name, itf, outcome_name};
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::Verdict;
use crate::source::Sources;
use crate::value::Value;
use serde::Serialize;

#[derive(Serialize)]
struct Answer<'a> {
    outcome: &'static str,
    complete: bool,
    engine: Option<&'static str>,
    length: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cleared: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    violated: Option<&'a str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    summary: &'a str,
    #[serde(flatten)]
    result: Option<Evaluated>,
    stats: Stats,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<serde_json::Value>,
    diagnostics: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Evaluated {
    value: serde_json::Value,
    text: String,
}

#[derive(Serialize)]
struct Stats {
    seconds: f64,
    #[serde(flatten)]
    counts: Option<Counts>,
}

#[derive(Serialize)]
struct Counts {
    distinct: u64,
    generated: u64,
    depth: usize,
}

#[derive(Serialize)]
struct Message<'a> {
    severity: &'static str,
    message: &'a str,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

/// `value` is the result of `symcheck eval`.
pub fn answer(verdict: &Verdict, value: Option<&Value>, seconds: f64, sources: &Sources) -> String {
    let counts = verdict.counts.map(|counts| Counts {
        distinct: counts.distinct,
        generated: counts.generated,
        depth: counts.depth,
    });
    let answer = Answer {
        outcome: outcome_name(verdict.outcome),
        complete: verdict.complete,
        engine: verdict.engine.map(engine_name),
        length: verdict.length,
        cleared: verdict.cleared,
        violated: verdict.violated.as_deref(),
        summary: &verdict.summary,
        result: value.map(|value| Evaluated { value: itf::value(value), text: value.to_string() }),
        stats: Stats { seconds: (seconds * 1e4).round() / 1e4, counts },
        trace: verdict.trace.as_ref().map(|trace| itf::trace(trace, sources)),
        diagnostics: verdict
            .diagnostics
            .iter()
            .map(|diagnostic| message(diagnostic, sources))
            .collect(),
    };
    serde_json::to_string(&answer).expect("every key is a string")
}

fn message<'a>(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Message<'a> {
    let place = diagnostic.span.map(|span| sources.locate(span));
    Message {
        severity: if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        message: &diagnostic.message,
        place: place.map(|place| Place {
            file: place.file,
            line: place.line,
            column: place.column,
        }),
        help: diagnostic.help.as_deref(),
    }
}
