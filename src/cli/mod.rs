//! The command line: arguments in, an answer and an exit code out.

mod args;
mod commands;
mod compare;
mod files;
mod load;
mod tlc;
mod translate;
mod typeset;
mod unsupported;
mod watch;

use crate::control::STACK_BYTES;
use crate::diagnostic::Diagnostic;
use crate::model::{Outcome, Verdict};
use crate::report::{comparison, json, text};
use crate::value::Pretty;
use commands::Answer;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;
use tracing_subscriber::fmt::{format::FmtSpan, time::uptime};

/// Runs `symcheck` with these arguments, of which the first is the program's name.
///
/// Call it once in a process, and exit when it returns: it handles Ctrl-C, and a check that was
/// stopped may still be winding down.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let started = Instant::now();
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    let as_json = arguments.iter().any(|argument| argument == "--json");
    let answer = match args::parse(arguments) {
        Ok(cli) => {
            start_logging(cli.common.verbose);
            watch::run(cli, started)
        }
        Err(error) if as_json && error.use_stderr() => {
            let message = error.render().to_string();
            let message = message.trim_start_matches("error: ").trim_end();
            Verdict::of_errors(Outcome::UsageError, vec![Diagnostic::error(None, message)]).into()
        }
        Err(error) => error.exit(),
    };
    let (code, seconds) = (exit_code(answer.verdict.outcome), started.elapsed().as_secs_f64());
    // Showing and freeing a value recurs as deeply as building it did.
    let stack =
        if answer.value.is_some() || answer.verdict.trace.is_some() { STACK_BYTES } else { 0 };
    let shown = stacker::maybe_grow(stack, stack, move || show(&answer, as_json, seconds));
    // If the reader has gone, the exit code is all that is left to give.
    if let Some(error) = shown.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        let _ = writeln!(io::stderr(), "error: cannot write the answer: {error}");
    }
    ExitCode::from(code)
}

fn start_logging(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => tracing::Level::INFO,
        _ => tracing::Level::DEBUG,
    };
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(level);
    log.with_timer(uptime()).with_target(false).with_span_events(FmtSpan::CLOSE).init();
}

fn show(
    Answer { verdict, value, document, runs, sources }: &Answer,
    as_json: bool,
    seconds: f64,
) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    if as_json {
        writeln!(
            out,
            "{}",
            json::answer(
                verdict,
                (value.as_ref(), document.as_ref()),
                runs,
                (seconds, watch::peak_memory()),
                sources
            )
        )?;
        return out.flush();
    }
    for found in std::iter::once(verdict).chain(&verdict.others).filter(|_| document.is_none()) {
        let Some(trace) = &found.trace else { continue };
        if !verdict.others.is_empty() {
            text::outcome(&mut out, found)?;
        }
        text::trace(&mut out, trace, sources)?;
    }
    out.flush()?;
    let mut errors = io::BufWriter::new(io::stderr().lock());
    text::diagnostics(
        &mut errors,
        &verdict.diagnostics,
        sources,
        console::colors_enabled_stderr(),
    )?;
    // A document has the standard output to itself, so that it can be piped.
    if let Some(document) = document {
        text::conclusion(&mut errors, verdict, seconds)?;
        return out.write_all(document.text.as_bytes()).and(out.flush()).and(errors.flush());
    }
    errors.flush()?;
    if let Some(value) = value {
        writeln!(out, "{}", Pretty { value, column: 0, width: text::WIDTH })?;
    }
    text::coverage(&mut out, &verdict.coverage, sources)?;
    comparison::table(&mut out, runs)?;
    text::conclusion(&mut out, verdict, seconds)?;
    out.flush()
}

/// From 10 up, these are TLC's, but for 70.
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
        Outcome::EvalError => 75,
        Outcome::ParseError => 150,
        Outcome::ConfigError => 151,
    }
}
