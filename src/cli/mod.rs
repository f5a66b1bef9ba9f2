//! The command line: arguments in, an answer and an exit code out.

mod apalache;
mod args;
mod checks;
mod cluster;
mod commands;
mod compare;
mod editor;
mod fsp;
mod inspect;
mod itf;
mod outputs;
mod print;
mod proofs;
mod session;
mod signals;
mod step;
mod storage;
mod terminal;
mod tlc;
mod traces;
mod translate;
mod typeset;
mod watch;

use crate::diagnostic::Diagnostic;
use crate::verdict::{Halt, Objection};
use print::Output;
use std::ffi::OsString;
use std::io;

use std::time::Instant;
use tracing_subscriber::fmt::{format::FmtSpan, time::uptime};

/// Runs `symcheck` with these arguments, of which the first is the program's name. Returns the exit code.
///
/// It handles Ctrl-C and SIGTERM while it runs. A check that was stopped may still be freeing
/// what it has used when this returns.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let started = Instant::now();
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    if arguments.first().is_some_and(|name| crate::files::stem(name.as_ref()) == "java") {
        return tlc::java::run(&arguments[1..]);
    }
    if arguments.get(1).is_some_and(|command| command == "tlc") {
        return tlc::run(&arguments[2..]);
    }
    let as_json = arguments.iter().any(|argument| argument == "--json");
    let output = match args::parse(arguments) {
        Ok(cli) => {
            start_logging(cli.common.verbose);
            if let args::Command::Lsp { .. } = cli.command {
                return editor::serve(&cli.common);
            }
            watch::run(terminal::Terminal::new(cli, started))
        }
        Err(error) if as_json && error.use_stderr() => {
            let message = error.render().to_string();
            let message = message.trim_start_matches("error: ").trim_end();
            let refusal = Objection::Usage.because(Diagnostic::error(None, message));
            Output::of(&Halt::from(refusal).into(), true, started)
        }
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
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
    // An earlier run in this process may have started it.
    let _ = log.with_timer(uptime()).with_target(false).with_span_events(FmtSpan::CLOSE).try_init();
}
