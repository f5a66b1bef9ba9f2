//! A verdict as one HTML page that needs no network.
//!
//! All of it is laid out here, where the templates escape every text. The script only shows one step
//! at a time, and is given no data.

mod cause;
mod drawing;
mod messages;
mod scope;
mod sequence;
mod source;
mod trace;
mod value;

use super::diagnostics::folded;
use super::tables::{self, Table};
use super::{Report, Statement, engine_name, outcome_name, text};
use crate::diagnostic::{Diagnostic, Severity};
use crate::explicit::Picture;
use crate::source::Sources;
use crate::verdict::{Outcome, steps};
use indicatif::HumanCount;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// A larger graph, or machine, is not drawn.
pub const MAX_STATES: usize = 150;
pub const MAX_MACHINE_STATES: usize = 24;

/// What a report shows beside the statement.
#[derive(Default)]
pub struct Evidence {
    pub checked: Vec<String>,
    pub unchecked: Vec<String>,
    pub graph: Option<Picture>,
    /// For FSP, one for each of the first variables of a trace.
    pub machines: Vec<Option<Picture>>,
}

pub fn page(title: &str, report: &Report, seconds: f64) -> String {
    let (statement, evidence, sources) =
        (&report.statement, &report.products.evidence, report.sources);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
                title { (outcome_name(statement.outcome)) ": " (title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                (drawing::arrowheads())
                header { h1 { (title) } (outcome(statement)) }
                @for one in folded(&statement.diagnostics) { (diagnostic(&one, sources)) }
                @if let Some(proof) = &statement.proof { h2 { "The invariant" } .source { pre { (proof.definitions) } } }
                @if let Some(table) = report.obligations { .source { pre { (super::text::obligations(table, sources)) } } }
                @if let Some(shortfall) = statement.shortfall {
                    @let [proved, open] = shortfall.headings();
                    h2 { (proved) } .source { pre { (shortfall.partial.definitions) } }
                    h2 { (open) } .source { pre { (shortfall.open) } }
                    (trace::viewer(Some(&shortfall.trace), &Evidence::default(), sources))
                }
                (cause::sections(statement, sources))
                (trace::viewer(statement.trace, evidence, sources))
                @for other in &report.others {
                    (outcome(other))
                    (cause::sections(other, sources))
                    (trace::viewer(other.trace, &Evidence::default(), sources))
                }
                .columns { (scope(report)) (statistics(report, seconds)) }
                .tables { @for one in tables::all(&report.figures, sources) { (table(&one)) } }
                @if let Some(costs) = &report.figures.costs { (source::profile(costs, sources)) }
                footer { "symcheck " (env!("CARGO_PKG_VERSION")) }
                script { (PreEscaped(include_str!("report.js"))) }
            }
        }
    };
    page.into_string()
}

fn outcome(statement: &Statement) -> Markup {
    let tone = match statement.outcome {
        Outcome::Ok => "good",
        Outcome::Unknown | Outcome::Unsupported => "open",
        _ => "bad",
    };
    html! { p.verdict.(tone) { strong { (outcome_name(statement.outcome)) } " " span { (statement.summary) } } }
}

fn diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> Markup {
    let word = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
    html! {
        p.diagnostic.(word) {
            strong { (word) } " " (diagnostic.message)
            @if let Some(span) = diagnostic.span { " " span.place { (sources.locate(span)) } }
            @for (span, note) in &diagnostic.related { br; (note) " " span.place { (sources.locate(*span)) } }
            @if let Some(help) = &diagnostic.help { br; (help) }
        }
    }
}

fn scope(report: &Report) -> Markup {
    let (statement, figures, evidence) =
        (&report.statement, &report.figures, &report.products.evidence);
    let beyond = match (statement.outcome, figures.simulated, figures.length) {
        (Outcome::Ok, ..) if statement.complete => None,
        (Outcome::Ok, Some(_), _) => {
            Some("any behaviour but those that were drawn at random".into())
        }
        (Outcome::Ok, _, Some(length)) => {
            Some(format!("behaviours of more than {}", steps(length)))
        }
        (Outcome::Ok, ..) => Some("what lies beyond the bounds that the verdict names".into()),
        (Outcome::Unknown, ..) => {
            Some("what lies beyond the point at which the check stopped".to_string())
        }
        (Outcome::WarningsDenied | Outcome::Unreachable, ..) if statement.complete => None,
        _ if statement.trace.is_some() && statement.reached.is_none() => {
            Some("whether more is wrong than is shown: the check ended at its finding".into())
        }
        _ => Some("any behaviour that the verdict does not name".into()),
    };
    let unchecked: Vec<_> = beyond.iter().chain(&evidence.unchecked).collect();
    html! {
        section #checked {
            h2 { @if statement.outcome == Outcome::Ok { "Checked" } @else { "Looked at" } }
            ul { @for item in &evidence.checked { li { (item) } } }
        }
        @if !statement.rests_on.is_empty() {
            section #rests-on {
                h2 { "Rests on" }
                ul { @for item in &statement.rests_on { li { code { (item) } } } }
            }
        }
        section #unchecked {
            h2 { "Not checked" }
            ul { @for item in unchecked { li { (item) } } }
        }
    }
}

fn statistics(report: &Report, seconds: f64) -> Markup {
    let figures = &report.figures;
    let rows = [
        ("engine", figures.engine.map(|engine| engine_name(engine).into())),
        ("bound", figures.length.map(steps)),
        ("search", figures.counts.map(text::counts)),
        (
            "behaviours",
            figures
                .simulated
                .map(|run| format!("{}, from seed {}", HumanCount(run.runs), run.seed)),
        ),
        ("chance of a collision", report.collision_chance().map(|chance| format!("{chance:.1e}"))),
        ("time", Some(format!("{seconds:.2} s"))),
    ];
    html! {
        section #statistics {
            h2 { "Statistics" }
            table { @for (name, value) in rows { @if let Some(value) = value { tr { th { (name) } td { (value) } } } } }
        }
    }
}

fn table(Table { title, head, labels, rows }: &Table) -> Markup {
    html! {
        section id=(title.to_lowercase()) {
            h2 { (title) }
            table {
                tr { @for (at, cell) in head.iter().enumerate() { th.figure[at >= *labels] { (cell) } } }
                @for row in rows {
                    tr.never[row.is_dead] { @for (at, cell) in row.cells.iter().enumerate() { td.figure[at >= *labels] { (cell) } } }
                }
            }
        }
    }
}
