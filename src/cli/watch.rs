//! Runs a command on a thread of its own, and meanwhile shows progress and enforces the limits.
//! This is the only loop that polls: all else waits for a result or for its control.

use super::args::{Cli, Command, EngineChoice};
use super::commands;
use super::print::Output;
use super::signals::Signals;
use crate::control::{Control, Progress, Stop};
use crate::diagnostic::Diagnostic;
use crate::memory;
use crate::project::is_fsp;
use crate::report::engine_name;
use crate::verdict::{Halt, Reason, Verdict};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use std::io::Write;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(25);
/// A quick check shows no progress at all.
const QUIET_START: Duration = Duration::from_millis(300);
/// How long a stopped command may take to answer, before the answer is given without it.
const GRACE: Duration = Duration::from_millis(250);

/// When a search whose queue is still growing is told of the symbolic engine.
const LONG_SEARCH: Duration = Duration::from_secs(20);

pub fn run(Cli { command, common }: Cli, started: Instant) -> Output {
    let output = |verdict: Verdict| Output::of(&Halt::from(verdict).into(), common.json, started);
    let (control, signals) = (Control::default(), Signals::caught());
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")
        .expect("the template is valid");
    let bar = match command {
        Command::Step(_) => ProgressBar::hidden(),
        _ => ProgressBar::new_spinner().with_style(style),
    };
    // The processes that `compare` starts keep to the limits, each for itself.
    let has_limits = !matches!(command, Command::Compare(_));
    let mut may_advise = matches!(&command, Command::Check(check) if check.length.is_none() && !is_fsp(&check.spec) && check.engine == EngineChoice::Auto);
    let (sender, answers) = mpsc::channel();
    let work = {
        let (control, common, bar) = (control.clone(), common.clone(), bar.clone());
        move || {
            let print = |line: &str| {
                // A closed pipe is no reason to end the check.
                let _ = bar.suspend(|| match common.json {
                    true => writeln!(std::io::stderr(), "{line}"),
                    false => writeln!(std::io::stdout(), "{line}"),
                });
            };
            let answer = commands::run(&command, &common, &control, &print, started);
            let _ = sender.send(Output::of(&answer, common.json, started));
        }
    };
    if let Err(error) =
        std::thread::Builder::new().stack_size(crate::memory::stack_size()).spawn(work)
    {
        return output(failure(format!("cannot start a thread: {error}")));
    }
    let (mut stopped_at, mut earlier_queue) = (None, 0);
    let answer = loop {
        match answers.recv_timeout(TICK) {
            Ok(answer) => break answer,
            Err(RecvTimeoutError::Disconnected) => {
                break output(failure("symcheck has a bug: the check panicked".into()));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let (used, most) = (memory::resident(), common.max_memory());
        if has_limits && common.timeout.is_some_and(|limit| started.elapsed() >= limit) {
            control.stop(Stop::Timeout);
        }
        if has_limits {
            control.limit_memory(most);
            control.note_memory(used);
        }
        if signals.has_come() {
            control.stop(Stop::Interrupt);
        }
        let progress = *control.progress();
        // What still allocates cannot be waited for.
        let is_far_over = used.saturating_sub(most) > most / 16;
        // `compare` has only its processes to wait for, and none may outlive it.
        if let Some(reason) = control.reason().filter(|_| has_limits)
            && (is_far_over || stopped_at.get_or_insert_with(Instant::now).elapsed() > GRACE)
        {
            break output(Verdict::Unknown(Reason::Stopped(reason, progress)));
        }
        if started.elapsed() < LONG_SEARCH / 2 {
            earlier_queue = progress.queue;
        } else if started.elapsed() > LONG_SEARCH
            && std::mem::take(&mut may_advise)
            && progress.queue > earlier_queue / 2 * 3
        {
            let advice = "note: the states are still multiplying; `--length N` checks the first N steps symbolically";
            let _ = bar.suspend(|| writeln!(std::io::stderr(), "{advice}"));
        }
        if started.elapsed() > QUIET_START && common.verbose == 0 && !bar.is_hidden() {
            bar.set_message(describe(progress, started.elapsed()));
            bar.tick();
        }
    };
    bar.finish_and_clear();
    answer
}

fn failure(message: String) -> Verdict {
    Verdict::Unknown(Reason::Bug(Diagnostic::error(None, message)))
}

fn describe(progress: Progress, elapsed: Duration) -> String {
    let Some(engine) = progress.engine else { return "preparing the model".into() };
    let state = match (progress.counts, progress.cleared) {
        (Some(counts), _) => {
            let rate = HumanCount((counts.generated as f64 / elapsed.as_secs_f64()) as u64);
            let (states, queue) = (HumanCount(counts.distinct), HumanCount(progress.queue));
            match progress.runs {
                0 => format!("{states} states, depth {}, {rate}/s, queue {queue}", counts.depth),
                runs => format!("{} behaviours, {rate} states/s", HumanCount(runs)),
            }
        }
        (None, Some(length)) => format!("no violation up to length {length}"),
        (None, None) => "initial states".into(),
    };
    format!("{}: {state}, {}", engine_name(engine), bytesize::ByteSize(memory::resident()))
}
