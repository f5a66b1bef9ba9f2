//! The answers of the engines to one question, side by side.

use super::{Statement, engine_name, outcome_name};
use crate::control::Engine;
use crate::diagnostic::{Diagnostic, Severity};
use crate::search::compare::{Agreement, Reply};
use crate::verdict::{Checklist, Outcome};
use bytesize::ByteSize;
use itertools::Itertools;
use serde_json::{Value as Json, json};
use std::io::{self, Write};

pub struct Comparison {
    /// The symbolic one, and then the explicit one.
    pub runs: [Run; 2],
    pub agreement: Agreement,
    pub length: usize,
}

pub struct Run {
    pub engine: Engine,
    pub outcome: Outcome,
    /// The object that `check --json` gave.
    pub answer: Json,
}

impl Run {
    pub fn of(engine: Engine, answer: Json) -> Option<Run> {
        let outcome =
            Outcome::ALL.into_iter().find(|&one| answer["outcome"] == outcome_name(one))?;
        Some(Run { engine, outcome, answer })
    }

    pub fn failed(engine: Engine, why: &str) -> Run {
        let message = format!("the {} engine failed: {why}", engine_name(engine));
        let answer = json!({
            "outcome": outcome_name(Outcome::Unknown),
            "diagnostics": [{"severity": "error", "message": message}],
        });
        Run { engine, outcome: Outcome::Unknown, answer }
    }

    pub fn reply(&self) -> Reply {
        let is = |field: &str| self.answer[field] == true;
        Reply {
            outcome: self.outcome,
            is_conclusive: !matches!(self.outcome, Outcome::Unknown | Outcome::Unsupported)
                && !is("beyond_limits"),
            is_complete: is("complete"),
            is_in_temporal_formula: is("in_temporal_formula"),
            states: self.states(),
        }
    }

    fn list(&self, field: &str) -> impl Iterator<Item = &str> {
        self.answer[field].as_array().into_iter().flatten().filter_map(Json::as_str)
    }

    /// The texts that the places point into were read by another process.
    fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.answer["diagnostics"].as_array().into_iter().flatten().map(|one| {
            let place = one["file"].as_str();
            let place = place.map(|file| format!("{file}:{}:{}: ", one["line"], one["column"]));
            let message = place.unwrap_or_default() + one["message"].as_str().unwrap_or_default();
            Diagnostic {
                severity: if one["severity"] == "error" {
                    Severity::Error
                } else {
                    Severity::Warning
                },
                help: one["help"].as_str().map(Into::into),
                ..Diagnostic::error(None, message)
            }
        })
    }

    /// The number of states in its trace.
    fn states(&self) -> usize {
        self.answer["trace"]["states"].as_array().map_or(0, Vec::len)
    }
}

impl Comparison {
    pub(super) fn statement(&self) -> Statement<'_> {
        let like = |index: usize, lead: &str| {
            let run = &self.runs[index];
            let said = run.answer["summary"].as_str().unwrap_or(outcome_name(run.outcome));
            Statement {
                complete: run.reply().is_complete,
                rests_on: run.list("rests_on").map(Into::into).collect(),
                violated: run.answer["violated"].as_str(),
                ..Statement::new(run.outcome, format!("{lead}: {said}"))
            }
        };
        let statement = match self.agreement {
            Agreement::Same(index) => like(index, "the engines agree"),
            Agreement::Alone(index) => {
                let (name, other) = (engine_name(self.runs[index].engine), &self.runs[1 - index]);
                let (other, why) = (engine_name(other.engine), outcome_name(other.outcome));
                like(
                    index,
                    &format!("only the {name} engine has a verdict (the {other} one ends {why})"),
                )
            }
            Agreement::Neither(outcome) => Statement::new(outcome, "neither engine has a verdict"),
            Agreement::OtherFaults(index) => {
                like(index, "the engines find different faults at one depth")
            }
            Agreement::BothFail(index) => like(index, "both engines find a fault"),
            Agreement::Incomparable(index) => {
                like(index, "each engine has its own draws or levels, and one finds a fault")
            }
            Agreement::Contradiction => Statement::new(
                Outcome::Disagreement,
                "the engines disagree, which is a bug in symcheck",
            ),
        };
        let diagnostics =
            self.runs.iter().flat_map(Run::diagnostics).unique_by(|one| one.message.clone());
        Statement { diagnostics: diagnostics.collect(), ..statement }
    }

    pub(super) fn checklist(&self) -> Checklist {
        let names = |field| {
            self.runs.iter().flat_map(|run| run.list(field)).unique().map(Into::into).collect()
        };
        Checklist { checked: names("checked"), unchecked: names("unchecked") }
    }

    pub(super) fn json(&self) -> Json {
        let entry = |run: &Run| {
            let mut answer = run.answer.clone();
            answer["trace_states"] = run.states().into();
            (engine_name(run.engine).to_string(), answer)
        };
        Json::Object(self.runs.iter().map(entry).collect())
    }
}

pub fn table(out: &mut impl Write, runs: &[Run]) -> io::Result<()> {
    type Row = (&'static str, fn(&Run) -> Option<String>);
    let rows: [Row; 7] = [
        ("", |run| Some(engine_name(run.engine).into())),
        ("outcome", |run| Some(outcome_name(run.outcome).into())),
        ("violated", |run| run.answer["violated"].as_str().map(Into::into)),
        ("trace states", |run| (run.states() > 0).then(|| run.states().to_string())),
        ("distinct states", |run| Some(run.answer["stats"]["distinct"].as_u64()?.to_string())),
        ("time", |run| Some(format!("{:.3} s", run.answer["stats"]["seconds"].as_f64()?))),
        ("peak memory", |run| {
            Some(ByteSize(run.answer["stats"]["peak_bytes"].as_u64()?).to_string())
        }),
    ];
    for (label, cell) in rows {
        let cells: Vec<_> = runs.iter().map(cell).collect();
        if cells.iter().any(Option::is_some) {
            write!(out, "{label:<15}")?;
            for cell in cells {
                write!(out, " {:>20}", cell.as_deref().unwrap_or("-"))?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}
