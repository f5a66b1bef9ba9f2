//! One of symcheck's own commands at work: the spec's output, and a line of progress.

use super::args::{Cli, Command, Common, EngineChoice};
use super::commands;
use super::print::Output;
use super::watch::Job;
use crate::control::{Control, Progress};
use crate::memory;
use crate::project::is_fsp;
use crate::report::{Answer, engine_name};
use crate::verdict::{Halt, Verdict};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A quick check shows no progress at all.
const QUIET_START: Duration = Duration::from_millis(300);
/// When a search whose queue is still growing is told of the symbolic engine.
const LONG_SEARCH: Duration = Duration::from_secs(20);

pub struct Terminal {
    cli: Cli,
    started: Instant,
    bar: ProgressBar,
    may_advise: AtomicBool,
    earlier_queue: AtomicU64,
}

impl Terminal {
    pub fn new(cli: Cli, started: Instant) -> Terminal {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")
            .expect("the template is valid");
        let bar = match cli.command {
            Command::Step(_) => ProgressBar::hidden(),
            _ => ProgressBar::new_spinner().with_style(style),
        };
        let may_advise = matches!(&cli.command, Command::Check(check) if check.length.is_none() && !check.depth_first && !is_fsp(&check.spec) && check.engine == EngineChoice::Auto);
        Terminal { cli, started, bar, may_advise: may_advise.into(), earlier_queue: 0.into() }
    }

    fn finish(&self, answer: &Answer) -> Output {
        let output = Output::of(answer, self.cli.common.json, self.started);
        self.bar.finish_and_clear();
        output
    }
}

impl Job for Terminal {
    fn common(&self) -> &Common {
        &self.cli.common
    }

    /// The processes that `compare` starts keep to the limits, each for itself.
    fn has_limits(&self) -> bool {
        !matches!(self.cli.command, Command::Compare(_))
    }

    fn work(&self, control: &Control) -> Output {
        let Cli { command, common } = &self.cli;
        let print = |line: &str| {
            // A closed pipe is no reason to end the check.
            let _ = self.bar.suspend(|| match common.json {
                true => writeln!(std::io::stderr(), "{line}"),
                false => writeln!(std::io::stdout(), "{line}"),
            });
        };
        self.finish(&commands::run(command, common, control, &print, self.started))
    }

    fn output(&self, verdict: Verdict, _: &Control) -> Output {
        self.finish(&Halt::from(verdict).into())
    }

    fn show(&self, progress: Progress, remark: &str) {
        let (bar, elapsed) = (&self.bar, self.started.elapsed());
        if elapsed < LONG_SEARCH / 2 {
            self.earlier_queue.store(progress.queue, Relaxed);
        } else if elapsed > LONG_SEARCH
            && self.may_advise.swap(false, Relaxed)
            && progress.queue > self.earlier_queue.load(Relaxed) / 2 * 3
            && is_wide(progress)
        {
            let advice = "note: the states are still multiplying; `--length N` checks the first N steps symbolically";
            let _ = bar.suspend(|| writeln!(std::io::stderr(), "{advice}"));
        }
        if elapsed > QUIET_START
            && self.cli.common.verbose == 0
            && !bar.is_hidden()
            && !bar.is_finished()
        {
            bar.set_message(if remark.is_empty() {
                describe(progress, elapsed)
            } else {
                remark.into()
            });
            bar.tick();
        }
    }
}

/// Whether the solver is likely to get deeper. Each step takes it about twice as long as the last, so
/// it gains only where the states grow several times as fast as that.
fn is_wide(progress: Progress) -> bool {
    const GROWTH: f64 = 3.5;
    progress.counts.is_some_and(|counts| counts.distinct as f64 > GROWTH.powf(counts.depth as f64))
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
