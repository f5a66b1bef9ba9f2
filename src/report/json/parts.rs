//! The parts of the answer that point into the source: diagnostics, causes, coverage and costs.

use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::{Cause, Measure};
use crate::source::{Sources, Span};
use crate::value::Value;
use crate::verdict::{Costs, Coverage, PointKind};
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

/// It ends before its end column.
#[derive(Serialize)]
pub struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
pub struct Message<'a> {
    severity: &'static str,
    message: &'a str,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Json>,
}

#[derive(Serialize)]
pub struct Because<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<&'a str>,
    #[serde(flatten)]
    place: Place<'a>,
    text: &'a str,
    is: bool,
    bindings: Map<String, Json>,
    values: Map<String, Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remark: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    calls: Vec<Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conditions: Vec<Because<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Because<'a>>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    mapped: Map<String, Json>,
}

#[derive(Serialize)]
pub struct Covered<'a> {
    action: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    occurs: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generated: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distinct: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked_at: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    guards: Vec<Json>,
}

pub fn place(span: Span, sources: &Sources) -> Place<'_> {
    let (start, end) = (sources.locate(span), sources.locate_end(span));
    let (end_line, end_column) = (end.line, end.column);
    Place { file: start.file, line: start.line, column: start.column, end_line, end_column }
}

/// An object, with the fields of a place added.
fn placed(mut fields: Json, span: Span, sources: &Sources) -> Json {
    if let (Json::Object(own), Json::Object(more)) = (&mut fields, json!(place(span, sources))) {
        own.extend(more);
    }
    fields
}

pub fn message<'a>(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Message<'a> {
    let related = |(span, note): &(Span, String)| placed(json!({"message": note}), *span, sources);
    Message {
        severity: if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        message: &diagnostic.message,
        place: diagnostic.span.map(|span| place(span, sources)),
        help: diagnostic.help.as_deref(),
        related: diagnostic.related.iter().map(related).collect(),
    }
}

fn texts(pairs: &[(impl ToString, Value)]) -> Map<String, Json> {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string().into())).collect()
}

pub fn because<'a>(cause: &'a Cause, sources: &'a Sources) -> Because<'a> {
    let all = |causes: &'a [Cause]| causes.iter().map(|one| because(one, sources)).collect();
    let calls = cause.calls.iter().map(|(name, at)| placed(json!({"name": **name}), *at, sources));
    let mapped = |(name, values): &(String, [Value; 2])| {
        (name.clone(), json!(values.each_ref().map(Value::to_string)))
    };
    Because {
        action: cause.action.as_deref(),
        place: place(cause.span, sources),
        text: sources.text(cause.span),
        is: cause.is_true,
        bindings: texts(&cause.bindings),
        values: texts(&cause.values),
        remark: cause.remark.as_deref(),
        calls: calls.collect(),
        conditions: all(&cause.conditions),
        parts: all(&cause.parts),
        mapped: cause.mapped.iter().map(mapped).collect(),
    }
}

pub fn covered<'a>(action: &'a Coverage, sources: &'a Sources) -> Covered<'a> {
    let guards = action.guards.iter().map(|guard| {
        let kind = match guard.point.kind {
            PointKind::Guard => "guard",
            PointKind::Choice => "choice",
            PointKind::Branch => "branch",
        };
        let mut fields =
            json!({"kind": kind, "depth": guard.point.depth, "passed": guard.is_passed});
        guard.states.into_iter().for_each(|states| fields["states"] = states.into());
        placed(fields, guard.point.span, sources)
    });
    Covered {
        action: &action.name,
        place: place(action.span, sources),
        occurs: action.occurs,
        generated: action.counts.map(|counts| counts.0),
        distinct: action.counts.map(|counts| counts.1),
        blocked_at: action.blocked_at().map(|span| sources.locate(span).line),
        guards: guards.collect(),
    }
}

pub fn profile(costs: &Costs, sources: &Sources) -> Vec<Json> {
    let entries = costs.definitions.iter().map(|cost| {
        let fields = match costs.measure {
            Measure::Gates => json!({"definition": *cost.name, "gates": cost.amount}),
            Measure::Microseconds => {
                json!({"definition": *cost.name, "seconds": cost.amount as f64 / 1e6})
            }
        };
        placed(fields, cost.span, sources)
    });
    entries.collect()
}
