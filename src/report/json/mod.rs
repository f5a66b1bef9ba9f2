//! The one JSON object of `--json`. Scripts rely on these names: add to them, and never rename.

mod parts;

use super::comparison::Comparison;
use super::itf::{self, Itf};
use super::{Report, Statement, engine_name, outcome_name};
use crate::source::Sources;
use parts::{Because, Covered, Message, Place, because, covered, message, place};
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Serialize)]
struct Answer<'a> {
    outcome: &'static str,
    complete: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    all_sizes: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    sizes: Option<Sizes<'a>>,
    engine: Option<&'static str>,
    length: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rests_on: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unchecked: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cleared: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_len: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shortest: Option<bool>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    beyond_limits: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    in_temporal_formula: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    violated: Option<&'a str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    summary: &'a str,
    #[serde(flatten)]
    result: Option<Evaluated>,
    stats: Stats,
    #[serde(flatten)]
    evidence: Evidence<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    traces: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invariant: Option<Invariant<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<Partial<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conjuncts: Vec<Conjunct<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    engines: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    others: Vec<Other<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coverage: Vec<Covered<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variables: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    levels: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<Vec<serde_json::Value>>,
    #[serde(flatten)]
    document: BTreeMap<&'static str, serde_json::Value>,
    diagnostics: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Sizes<'a> {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    failing: BTreeMap<&'a str, serde_json::Value>,
    proved: Vec<BTreeMap<&'a str, usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<&'a str>,
}

#[derive(Serialize)]
struct Invariant<'a> {
    name: &'a str,
    text: &'a str,
    k: usize,
    borrowed: Vec<&'a str>,
}

#[derive(Serialize)]
struct Partial<'a> {
    name: &'a str,
    text: &'a str,
    lemmas: usize,
    open: &'a str,
    action: Option<&'a str>,
    counterexample: Itf<'a>,
    stuck: bool,
}

#[derive(Serialize)]
struct Conjunct<'a> {
    definition: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    broken_by: Vec<&'a str>,
    undecided_for: Vec<&'a str>,
}

#[derive(Serialize)]
struct Other<'a> {
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    violated: Option<&'a str>,
    summary: &'a str,
    #[serde(flatten)]
    evidence: Evidence<'a>,
}

#[derive(Serialize)]
struct Evidence<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    reached: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Because<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocked: Vec<Because<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Itf<'a>>,
}

#[derive(Serialize)]
struct Simulated {
    runs: u64,
    generated: u64,
}

#[derive(Serialize)]
struct Evaluated {
    value: serde_json::Value,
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    symmetry: Vec<Vec<String>>,
}

#[derive(Serialize)]
struct Counts {
    distinct: u64,
    generated: u64,
    depth: usize,
}

fn names(all: &[Arc<str>]) -> Vec<&str> {
    all.iter().map(|name| &**name).collect()
}

pub fn answer(report: &Report, seconds: f64, peak_bytes: Option<u64>) -> String {
    let Report {
        statement,
        others,
        figures,
        checklist,
        comparison,
        obligations,
        products,
        sources,
    } = report;
    let (value, document, sources) =
        (products.value.as_ref(), products.document.as_ref(), *sources);
    let counts = figures.counts.map(|counts| Counts {
        distinct: counts.distinct,
        generated: counts.generated,
        depth: counts.depth,
    });
    let answer = Answer {
        outcome: outcome_name(statement.outcome),
        complete: statement.complete,
        all_sizes: statement.is_for_all_sizes,
        sizes: statement.instances.map(|it| Sizes {
            failing: it.failing.iter().map(|(name, value)| (&**name, itf::value(value))).collect(),
            proved: it
                .proved
                .iter()
                .map(|sizes| sizes.iter().map(|(name, size)| (&**name, *size)).collect())
                .collect(),
            open: it.open.as_ref().map(|open| &*open.0),
            formula: it.open.as_ref().map(|open| &*open.1),
        }),
        engine: figures.engine.map(engine_name),
        length: figures.length,
        cleared: statement.cleared,
        max_len: statement.max_len,
        shortest: statement.is_shortest,
        beyond_limits: statement.is_beyond_limits,
        in_temporal_formula: statement.is_in_temporal_formula,
        rests_on: checklist.as_ref().map(|_| &statement.rests_on[..]),
        checked: checklist.as_ref().map(|list| names(&list.checked)),
        unchecked: checklist.as_ref().map(|list| names(&list.unchecked)),
        invariant: statement.proof.map(|proof| Invariant {
            name: &proof.name,
            text: &proof.definitions,
            k: proof.k,
            borrowed: names(statement.borrowed),
        }),
        partial: statement.shortfall.map(|shortfall| Partial {
            name: &shortfall.partial.name,
            text: &shortfall.partial.definitions,
            lemmas: shortfall.lemmas,
            open: &shortfall.open,
            action: shortfall.trace.states.get(1).map(|state| &*state.action.name),
            counterexample: Itf::of(&shortfall.trace, sources),
            stuck: shortfall.is_stuck,
        }),
        conjuncts: obligations
            .iter()
            .flat_map(|table| {
                table.conjuncts.iter().map(|(definition, span, cells)| Conjunct {
                    definition,
                    place: place(*span, sources),
                    broken_by: table.with(cells, Some(false)).collect(),
                    undecided_for: table.with(cells, None).collect(),
                })
            })
            .collect(),
        engines: comparison.map(Comparison::json),
        violated: statement.violated,
        summary: &statement.summary,
        result: value.map(|value| Evaluated { value: itf::value(value), text: value.to_string() }),
        stats: Stats {
            seconds: (seconds * 1e4).round() / 1e4,
            peak_bytes,
            counts,
            simulated: figures
                .simulated
                .map(|run| Simulated { runs: run.runs, generated: run.generated }),
            collision_chance: report.collision_chance(),
            symmetry: figures
                .sorts
                .iter()
                .map(|sort| sort.iter().map(ToString::to_string).collect())
                .collect(),
        },
        seed: figures.simulated.map(|run| run.seed).or(figures.seed),
        others: others
            .iter()
            .map(|other| Other {
                outcome: outcome_name(other.outcome),
                violated: other.violated,
                summary: &other.summary,
                evidence: evidence(other, sources),
            })
            .collect(),
        coverage: figures.coverage.iter().map(|action| covered(action, sources)).collect(),
        variables: (figures.growth.variables.iter())
            .map(|it| json!({"name": *it.name, "values": it.values, "estimated": it.is_estimate}))
            .collect(),
        levels: (figures.growth.levels.iter())
            .map(|(depth, states)| json!({"depth": depth, "states": states}))
            .collect(),
        profile: figures.costs.as_ref().map(|costs| parts::profile(costs, sources)),
        traces: products.traces.iter().map(|path| path.display().to_string()).collect(),
        document: document
            .map(|document| {
                (
                    document.field,
                    document.data.clone().unwrap_or_else(|| document.text.as_str().into()),
                )
            })
            .into_iter()
            .collect(),
        evidence: evidence(statement, sources),
        diagnostics: statement
            .diagnostics
            .iter()
            .map(|diagnostic| message(diagnostic, sources))
            .collect(),
    };
    serde_json::to_string(&answer).expect("every key is a string")
}

fn evidence<'a>(statement: &Statement<'a>, sources: &'a Sources) -> Evidence<'a> {
    Evidence {
        reached: statement.reached,
        because: statement.because.map(|cause| because(cause, sources)),
        blocked: statement.blocked.iter().map(|cause| because(cause, sources)).collect(),
        trace: statement.trace.map(|trace| Itf::of(trace, sources)),
    }
}
