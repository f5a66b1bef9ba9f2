//! The answers of the engines to one question, side by side.

use super::{engine_name, outcome_name};
use crate::control::Engine;
use crate::model::Outcome;
use bytesize::ByteSize;
use serde_json::{Value as Json, json};
use std::io::{self, Write};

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

    /// Whether it says something of the model, and not only of the engine's limits.
    pub fn is_verdict(&self) -> bool {
        !matches!(self.outcome, Outcome::Unknown | Outcome::Unsupported)
            && self.answer["beyond_limits"] != true
    }

    pub fn summary(&self) -> &str {
        self.answer["summary"].as_str().unwrap_or_default()
    }

    /// The number of states in its trace.
    pub fn states(&self) -> usize {
        self.answer["trace"]["states"].as_array().map_or(0, Vec::len)
    }
}

pub fn json(runs: &[Run]) -> Option<Json> {
    let entry = |run: &Run| {
        let mut answer = run.answer.clone();
        answer["trace_states"] = run.states().into();
        (engine_name(run.engine).to_string(), answer)
    };
    (!runs.is_empty()).then(|| Json::Object(runs.iter().map(entry).collect()))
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
