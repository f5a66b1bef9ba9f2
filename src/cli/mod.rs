//! The command line: arguments in, an answer and an exit code out.

mod args;
mod commands;
mod compare;
mod evidence;
mod files;
mod fsp;
mod induct;
mod itf;
mod load;
mod output;
mod prove;
mod step;
mod tlc;
mod translate;
mod typeset;
mod watch;

use crate::diagnostic::Diagnostic;
use crate::model::{Outcome, Verdict};
use output::Output;
use std::ffi::OsString;
use std::io;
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
    let output = match args::parse(arguments) {
        Ok(cli) => {
            start_logging(cli.common.verbose);
            watch::run(cli, started)
        }
        Err(error) if as_json && error.use_stderr() => {
            let message = error.render().to_string();
            let message = message.trim_start_matches("error: ").trim_end();
            let errors = vec![Diagnostic::error(None, message)];
            Output::of(&Verdict::of_errors(Outcome::UsageError, errors).into(), true, started)
        }
        Err(error) => error.exit(),
    };
    output.print()
}

fn start_logging(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => tracing::Level::INFO,
        _ => tracing::Level::DEBUG,
    };
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(level);
    // Reporting that the standard error is closed, on the standard error, would panic.
    let log = log.log_internal_errors(false);
    log.with_timer(uptime()).with_target(false).with_span_events(FmtSpan::CLOSE).init();
}
