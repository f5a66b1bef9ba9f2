//! An answer as the bytes to print. Making them can take as long as any other phase, so it happens
//! under the limits, and nothing is printed before all is made.

use crate::memory;
use crate::report::{Answer, Products, Report, comparison, json, tables, text};
use crate::value::Pretty;
use crate::verdict::Outcome;
use std::io::{self, Write};

use std::time::Instant;

pub struct Output {
    code: u8,
    /// For the standard output, the standard error, and the standard output again.
    parts: [Vec<u8>; 3],
}

impl Output {
    pub fn of(answer: &Answer, as_json: bool, started: Instant) -> Output {
        let (mut parts, seconds) = (Default::default(), started.elapsed().as_secs_f64());
        let render = if as_json { render_json } else { render_text };
        let report = answer.report();
        render(&report, seconds, &mut parts).expect("writing to memory does not fail");
        Output { code: exit_code(report.statement.outcome), parts }
    }

    pub fn of_text(text: String, code: u8) -> Output {
        Output { code, parts: [text.into(), Vec::new(), Vec::new()] }
    }

    /// Returns the exit code.
    pub fn print(&self) -> u8 {
        let [before, errors, after] = &self.parts;
        let to_stdout = |bytes| io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
        let printed = to_stdout(before);
        let _ = io::stderr().write_all(errors);
        match printed.and_then(|()| to_stdout(after)) {
            // If the reader has gone, the exit code is all that is left to give.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let _ = writeln!(io::stderr(), "error: cannot write the answer: {error}");
                if self.code == 0 { exit_code(Outcome::UsageError) } else { self.code }
            }
            _ => self.code,
        }
    }
}

fn render_json(report: &Report, seconds: f64, [out, ..]: &mut [Vec<u8>; 3]) -> io::Result<()> {
    writeln!(out, "{}", json::answer(report, seconds, memory::peak()))
}

fn render_text(
    report: &Report,
    seconds: f64,
    [traces, errors, out]: &mut [Vec<u8>; 3],
) -> io::Result<()> {
    let Report { statement, others, products: Products { value, document, .. }, sources, .. } =
        report;
    text::diagnostics(errors, &statement.diagnostics, sources, console::colors_enabled_stderr())?;
    // A document has the standard output to itself, so that it can be piped.
    if let Some(document) = document {
        text::conclusion(errors, report, seconds)?;
        return out.write_all(document.text.as_bytes());
    }
    for found in std::iter::once(statement).chain(others) {
        if found.trace.is_some() && !others.is_empty() {
            text::outcome(traces, found)?;
        }
        text::evidence(traces, found, sources)?;
    }
    if let Some(value) = value {
        writeln!(out, "{}", Pretty { value, column: 0, width: text::WIDTH })?;
    }
    if let Some(proof) = &statement.proof {
        writeln!(out, "{}", proof.definitions)?;
    }
    statement
        .shortfall
        .iter()
        .try_for_each(|shortfall| text::shortfall(out, shortfall, sources))?;
    report
        .obligations
        .iter()
        .try_for_each(|table| writeln!(out, "{}", text::obligations(table, sources)))?;
    tables::all(&report.figures, sources).iter().try_for_each(|table| table.write(out))?;
    report.comparison.iter().try_for_each(|compared| comparison::table(out, &compared.runs))?;
    text::conclusion(out, report, seconds)
}

/// From 10 up, these are TLC's, but for 15, 16 and 70.
fn exit_code(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Ok => 0,
        Outcome::OutOfDate => 1,
        Outcome::UsageError => 2,
        Outcome::Unknown => 3,
        Outcome::Unsupported => 4,
        Outcome::AssumptionViolated => 10,
        Outcome::Deadlock => 11,
        Outcome::SafetyViolated | Outcome::NotInductive => 12,
        Outcome::LivenessViolated => 13,
        Outcome::Disagreement => 70,
        Outcome::AssertionFailed => 14,
        Outcome::Unreachable => 15,
        Outcome::WarningsDenied => 16,
        Outcome::EvalError => 75,
        Outcome::ParseError => 150,
        Outcome::ConfigError => 151,
    }
}
