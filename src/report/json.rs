//! The one JSON object of `--json`. Scripts rely on these names: add to them, and never rename.

use super::comparison::{self, Run};
use super::itf::Itf;
use super::{Document, collision_chance, engine_name, outcome_name};
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::{Trace, Verdict};
use crate::source::{Sources, Span};
use crate::value::Value;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Answer<'a> {
    outcome: &'static str,
    complete: bool,
    engine: Option<&'static str>,
    length: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cleared: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_len: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    beyond_limits: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    violated: Option<&'a str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    summary: &'a str,
    #[serde(flatten)]
    result: Option<Evaluated<'a>>,
    stats: Stats,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Itf<(&'a Trace, &'a Sources)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invariant: Option<Invariant<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    engines: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    others: Vec<Other<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coverage: Vec<Covered<'a>>,
    #[serde(flatten)]
    document: BTreeMap<&'static str, serde_json::Value>,
    diagnostics: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Invariant<'a> {
    name: &'a str,
    text: &'a str,
    k: usize,
}

#[derive(Serialize)]
struct Other<'a> {
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    violated: Option<&'a str>,
    summary: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Itf<(&'a Trace, &'a Sources)>>,
}

#[derive(Serialize)]
struct Covered<'a> {
    action: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    occurs: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generated: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distinct: Option<u64>,
}

#[derive(Serialize)]
struct Simulated {
    runs: u64,
    generated: u64,
}

#[derive(Serialize)]
struct Evaluated<'a> {
    value: Itf<&'a Value>,
    text: String,
}

#[derive(Serialize)]
struct Stats {
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    peak_bytes: Option<u64>,
    #[serde(flatten)]
    counts: Option<Counts>,
    #[serde(flatten)]
    simulated: Option<Simulated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    collision_chance: Option<f64>,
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

/// `value` is the result of `symcheck eval`, and `runs` are those of `compare`.
pub fn answer(
    verdict: &Verdict,
    (value, document): (Option<&Value>, Option<&Document>),
    runs: &[Run],
    (seconds, peak_bytes): (f64, Option<u64>),
    sources: &Sources,
) -> String {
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
        max_len: verdict.max_len,
        beyond_limits: verdict.beyond_limits,
        invariant: (verdict.proof.as_ref()).map(|proof| Invariant {
            name: &proof.name,
            text: &proof.definitions,
            k: proof.k,
        }),
        engines: comparison::json(runs),
        violated: verdict.violated.as_deref(),
        summary: &verdict.summary,
        result: value.map(|value| Evaluated { value: Itf(value), text: value.to_string() }),
        stats: Stats {
            seconds: (seconds * 1e4).round() / 1e4,
            peak_bytes,
            counts,
            simulated: verdict
                .simulated
                .map(|run| Simulated { runs: run.runs, generated: run.generated }),
            collision_chance: collision_chance(verdict),
        },
        seed: verdict.simulated.map(|run| run.seed),
        others: verdict
            .others
            .iter()
            .map(|other| Other {
                outcome: outcome_name(other.outcome),
                violated: other.violated.as_deref(),
                summary: &other.summary,
                trace: other.trace.as_ref().map(|trace| Itf((trace, sources))),
            })
            .collect(),
        coverage: verdict
            .coverage
            .iter()
            .map(|action| Covered {
                action: &action.name,
                place: place(action.span, sources),
                occurs: action.occurs,
                generated: action.counts.map(|counts| counts.0),
                distinct: action.counts.map(|counts| counts.1),
            })
            .collect(),
        document: document
            .map(|document| {
                (
                    document.field,
                    document.data.clone().unwrap_or_else(|| document.text.as_str().into()),
                )
            })
            .into_iter()
            .collect(),
        trace: verdict.trace.as_ref().map(|trace| Itf((trace, sources))),
        diagnostics: verdict
            .diagnostics
            .iter()
            .map(|diagnostic| message(diagnostic, sources))
            .collect(),
    };
    serde_json::to_string(&answer).expect("every key is a string")
}

fn message<'a>(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Message<'a> {
    Message {
        severity: if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        message: &diagnostic.message,
        place: diagnostic.span.map(|span| place(span, sources)),
        help: diagnostic.help.as_deref(),
    }
}

fn place(span: Span, sources: &Sources) -> Place<'_> {
    let place = sources.locate(span);
    Place { file: place.file, line: place.line, column: place.column }
}
