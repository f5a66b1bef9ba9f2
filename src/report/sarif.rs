//! The diagnostics and the verdict in SARIF 2.1.0, which code hosts show beside the source.

use super::{Report, Statement, cause, outcome_name};
use crate::diagnostic::{Diagnostic, Severity};
use crate::files::uri;
use crate::source::{Sources, Span};
use crate::verdict::Outcome;
use serde_json::{Value as Json, json};
use std::path::Path;

/// A result without a place of its own is put down to the `spec`.
pub fn log(report: &Report, spec: Option<&Path>) -> String {
    let (statement, sources) = (&report.statement, report.sources);
    let whole =
        spec.map(|spec| json!({"physicalLocation": {"artifactLocation": {"uri": uri(spec)}}}));
    let findings = std::iter::once(statement).chain(&report.others);
    let findings = findings.filter(|it| it.outcome != Outcome::Ok && !it.summary.is_empty());
    let mut results: Vec<_> = (statement.diagnostics.iter())
        .map(|one| diagnostic(one, statement.outcome, sources))
        .chain(findings.map(|one| finding(one, sources)))
        .collect();
    for result in results.iter_mut().filter(|result| result["locations"] == json!([])) {
        result["locations"] = whole.iter().cloned().collect();
    }
    let run = json!({
        "tool": {"driver": {"name": "symcheck", "version": env!("CARGO_PKG_VERSION")}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    });
    format!("{:#}\n", json!({"version": "2.1.0", "runs": [run]}))
}

fn diagnostic(diagnostic: &Diagnostic, outcome: Outcome, sources: &Sources) -> Json {
    let (rule, level) = match diagnostic.severity {
        Severity::Error => (outcome_name(outcome), "error"),
        Severity::Warning => ("warning", "warning"),
        Severity::Notice => ("warning", "note"),
    };
    let text = itertools::join(std::iter::once(&diagnostic.message).chain(&diagnostic.help), "; ");
    let own = diagnostic.span.and_then(|span| location(span, None, sources));
    let related =
        diagnostic.related.iter().filter_map(|(at, note)| location(*at, Some(note), sources));
    let related = related.zip(1..).map(|(mut place, id)| {
        place["id"] = id.into();
        place
    });
    json!({
        "ruleId": rule,
        "level": level,
        "message": message(&text),
        "locations": Vec::from_iter(own),
        "relatedLocations": Vec::from_iter(related),
    })
}

fn finding(statement: &Statement, sources: &Sources) -> Json {
    let because = statement.because.map(|it| cause::sentence(it, sources));
    let text = itertools::join(std::iter::once(&statement.summary).chain(&because), ": ");
    let own = statement.because.or(statement.blocked.first()).map(|cause| cause.span);
    let mut result = json!({
        "ruleId": outcome_name(statement.outcome),
        "level": "error",
        "message": message(&text),
        "locations": Vec::from_iter(own.and_then(|span| location(span, None, sources))),
    });
    let states = statement.trace.iter().flat_map(|trace| &trace.states);
    let steps =
        states.filter_map(|it| location(it.action.span, Some(&it.action.to_string()), sources));
    let steps: Vec<_> = steps.map(|place| json!({"location": place})).collect();
    if !steps.is_empty() {
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps}]}]);
    }
    result
}

/// Square brackets would make a link of the user's text.
fn message(text: &str) -> Json {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]")})
}

/// `None` for a text that is no file.
fn location(span: Span, note: Option<&String>, sources: &Sources) -> Option<Json> {
    let (start, end) = (sources.locate(span), sources.locate_end(span));
    let mut location = json!({"physicalLocation": {
        "artifactLocation": {"uri": uri(Some(start.file).filter(|it| !it.starts_with('<'))?.as_ref())},
        "region": {
            "startLine": start.line, "startColumn": start.column,
            "endLine": end.line, "endColumn": end.column,
        },
    }});
    note.into_iter().for_each(|note| location["message"] = message(note));
    Some(location)
}
