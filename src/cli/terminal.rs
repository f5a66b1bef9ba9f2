//! One of symcheck's own commands at work: the spec's output, and a line of progress.

use super::args::{Check, Cli, Command, Common, EngineChoice};
use super::commands;
use super::print::Output;
use super::watch::Job;
use crate::control::{Control, Progress};
use crate::memory;
use crate::project::is_fsp;
use crate::report::{Answer, engine_name};
use crate::verdict::{Halt, Verdict};
use bytesize::ByteSize;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A quick check shows no progress at all.
const QUIET_START: Duration = Duration::from_millis(300);
/// When a search whose queue is still growing is told of the symbolic engine.
const LONG_SEARCH: Duration = Duration::from_secs(20);

/// Between two lines of progress, where there is no terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

pub struct Terminal {
    cli: Cli,
    started: Instant,
    bar: ProgressBar,
    may_advise: AtomicBool,
    earlier_queue: AtomicU64,
    lines: AtomicU64,
}

impl Terminal {
    pub fn new(cli: Cli, started: Instant) -> Terminal {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")
            .expect("the template is valid");
        let bar = match cli.command {
            Command::Step(_) => ProgressBar::hidden(),
            _ => ProgressBar::new_spinner().with_style(style),
        };
        let may_advise = matches!(&cli.command, Command::Check(check) if may_advise(check));
        Terminal {
            cli,
            started,
            bar,
            may_advise: may_advise.into(),
            earlier_queue: 0.into(),
            lines: 0.into(),
        }
    }

    fn finish(&self, answer: &Answer) -> Output {
        let output = match self.cli.common.editor {
            true => Output::of_text(crate::lsp::findings(&answer.report()), 0),
            false => Output::of(answer, self.cli.common.json, self.started),
        };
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
            let _ = self.bar.suspend(|| match common.json || common.editor {
                true => writeln!(std::io::stderr(), "{line}"),
                false => writeln!(std::io::stdout(), "{line}"),
            });
        };
        // The figures of a search that is stopped are waited for.
        let _until_shown = commands::shows_figures(command).then(|| control.hold());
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
            self.tell(advice);
        }
        let message =
            || if remark.is_empty() { describe(progress, elapsed) } else { remark.into() };
        if !bar.is_hidden() && self.cli.common.verbose == 0 {
            if elapsed > QUIET_START && !bar.is_finished() {
                bar.set_message(message());
                bar.tick();
            }
        } else if !matches!(self.cli.command, Command::Step(_)) {
            let is_editor = self.cli.common.editor;
            let turn =
                elapsed.div_duration_f64(if is_editor { QUIET_START } else { LOG_INTERVAL }) as u64;
            if self.lines.swap(turn, Relaxed) < turn {
                self.tell(&if is_editor {
                    message()
                } else {
                    format!("{turn} min, {}", message())
                });
            }
        }
    }

    fn tell(&self, line: &str) {
        let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{line}"));
    }
}

/// Whether the user has left the engine to us, and would get the solver with a length.
fn may_advise(Check { question, depth_first, disk, cluster, .. }: &Check) -> bool {
    let is_explicit = *depth_first
        || is_fsp(&question.spec)
        || disk.state_dir.is_some()
        || cluster.hosts.is_some();
    question.length.is_none() && question.engine == EngineChoice::Auto && !is_explicit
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
            let rate = HumanCount(
                ((counts.generated.saturating_sub(progress.inherited)) as f64
                    / elapsed.as_secs_f64()) as u64,
            );
            let (states, queue) = (HumanCount(counts.distinct), HumanCount(progress.queue));
            match progress.runs {
                0 => {
                    let [before, last] = progress.levels.map(|states| states as f64);
                    let growth = if before > 0.0 {
                        format!(" (x{:.2} a level)", last / before)
                    } else {
                        String::new()
                    };
                    format!(
                        "{states} states, depth {}{growth}, {rate}/s, queue {queue}",
                        counts.depth
                    )
                }
                runs => format!("{} behaviours, {rate} states/s", HumanCount(runs)),
            }
        }
        (None, Some(length)) => format!("no violation up to length {length}"),
        (None, None) => "initial states".into(),
    };
    let disk = if progress.disk > 0 {
        format!(", {} on disk", ByteSize(progress.disk))
    } else {
        String::new()
    };
    format!("{}: {state}, {}{disk}", engine_name(engine), ByteSize(memory::resident()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::{Counts, Engine};

    #[test]
    fn progress_has_the_growth_the_disk_and_the_rate_of_this_run() {
        let progress = Progress {
            engine: Some(Engine::Explicit),
            counts: Some(Counts { distinct: 5000, generated: 9000, depth: 7 }),
            levels: [1000, 1500],
            disk: 3 << 20,
            inherited: 3000,
            ..Progress::default()
        };
        let line = describe(progress, Duration::from_secs(60));
        assert!(
            line.starts_with("explicit: 5,000 states, depth 7 (x1.50 a level), 100/s"),
            "{line}"
        );
        assert!(line.ends_with(", 3.0 MiB on disk"), "{line}");
    }
}
