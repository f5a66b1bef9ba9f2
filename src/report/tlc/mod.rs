//! A run in TLC's lines, which scripts and editors read, and with TLC's exit codes. Where a program
//! matches a line, the words are TLC's. What we have to add stands in messages of its own.

mod dump;
mod message;
mod trace;
mod verdict;

pub use dump::{DotStyle, StateDump};
pub use message::Dialect;
pub use trace::{TraceFormat, behaviour_module};

use super::{Answer, Conclusion, Report};
use crate::control::{Counts, Progress};
use crate::diagnostic::{Diagnostic, Severity};
use crate::explicit::Simulation;
use crate::files::has_extension;
use crate::source::Sources;
use crate::verdict::{Action, Outcome};
use indicatif::HumanCount;
use message::{Class, Messages, code, place};
use std::path::PathBuf;
use std::time::Instant;

pub struct Run {
    pub dialect: Dialect,
    pub started: Instant,
    pub workers: usize,
    pub simulation: Option<Simulation>,
    pub is_depth_first: bool,
}

/// What the last lines tell beside the answer.
#[derive(Default)]
pub struct Ending {
    pub progress: Progress,
    pub initial_predicate: Option<Action>,
    /// The files that have the counterexample.
    pub written: Vec<PathBuf>,
}

fn now() -> String {
    jiff::ZonedDateTime::now().strftime("%Y-%m-%d %H:%M:%S").to_string()
}

fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Run {
    pub fn opening(&self) -> String {
        let (mut out, workers) =
            (Messages::new(&self.dialect), plural(self.workers as u64, "worker"));
        out.note(code::VERSION, concat!("TLC2 Version symcheck ", env!("CARGO_PKG_VERSION")));
        match self.simulation {
            Some(Simulation { seed, .. }) => out.note(
                code::SIMULATING,
                format!(
                    "Running Random Simulation with seed {} with {workers}.",
                    seed.cast_signed()
                ),
            ),
            None => {
                let order = if self.is_depth_first { "depth" } else { "breadth" };
                out.note(
                    code::CHECKING,
                    format!("Running {order}-first search Model-Checking with {workers}."),
                )
            }
        }
        out.text
    }

    /// The part that SANY has in TLC, from which an editor learns where the modules are.
    pub fn parsing(&self, sources: &Sources, errors: &[Diagnostic]) -> String {
        let mut out = Messages::new(&self.dialect);
        out.note_for_tool(code::PARSING, "Starting SANY...");
        for file in sources.names().filter(|name| has_extension(name.as_ref(), "tla")) {
            out.line(format!(
                "Parsing file {}",
                std::path::absolute(file).unwrap_or_else(|_| file.into()).display()
            ));
        }
        for error in errors {
            if let Some(span) = error.span {
                out.line(format!(
                    "Semantic processing of module {}",
                    sources.locate(span).module()
                ));
            }
            let place = error.span.map_or("Unknown location".into(), |span| place(span, sources));
            let help = error.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
            out.line(format!("*** Errors: 1\n\n{place}\n\n{}{help}\n", error.message));
        }
        out.note_for_tool(code::PARSED, "SANY finished.");
        out.note(code::STARTING, format!("Starting... ({})", now()));
        out.text
    }

    pub fn initial_states(&self, counts: Counts) -> String {
        let (mut out, states) =
            (Messages::new(&self.dialect), plural(counts.distinct, "distinct state"));
        out.note(code::COMPUTING_INITIAL, "Computing initial states...");
        out.note(
            code::COMPUTED_INITIAL,
            format!("Finished computing initial states: {states} generated at {}.", now()),
        );
        out.text
    }

    pub fn note(&self, line: &str) -> String {
        let mut out = Messages::new(&self.dialect);
        out.note(code::GENERAL, line);
        out.text
    }

    pub fn progress(&self, progress: Progress) -> String {
        let (mut out, counts) = (Messages::new(&self.dialect), progress.counts.unwrap_or_default());
        let [generated, distinct, queue] =
            [counts.generated, counts.distinct, progress.queue].map(HumanCount);
        let rate = |count: u64| {
            HumanCount((count as f64 * 60.0 / self.started.elapsed().as_secs_f64()) as u64)
        };
        match self.simulation {
            Some(_) if self.dialect.is_for_tool => out.note(
                code::SIMULATION_PROGRESS,
                format!("Progress({}) at {}: {generated} states generated, -1 distinct states found, -1 states left on queue.", progress.runs, now()),
            ),
            Some(_) => out.note(
                code::SIMULATION_PROGRESS,
                format!("Progress: {} states checked, {} traces generated", counts.generated, progress.runs),
            ),
            None => out.note(
                code::PROGRESS,
                format!(
                    "Progress({}) at {}: {generated} states generated ({} s/min), {distinct} distinct states found ({} ds/min), {queue} states left on queue.",
                    counts.depth, now(), rate(counts.generated), rate(counts.distinct),
                ),
            ),
        }
        out.text
    }

    /// With the exit code.
    pub fn ending(&self, answer: &Answer, ending: &Ending) -> (String, u8) {
        let (mut out, report) = (Messages::new(&self.dialect), answer.report());
        let warnings =
            report.statement.diagnostics.iter().filter(|it| it.severity != Severity::Error);
        warnings.for_each(|warning| {
            out.diagnostic(code::GENERAL, Class::Warning, warning, report.sources)
        });
        let mut exit = match &answer.conclusion {
            Conclusion::Checked(finding) => {
                let exit = verdict::checked(&mut out, &finding.verdict, &report);
                finding
                    .others
                    .iter()
                    .for_each(|other| _ = verdict::checked(&mut out, other, &report));
                exit
            }
            Conclusion::Refused(refusal) => verdict::refused(&mut out, refusal, report.sources),
            _ => unreachable!("TLC's command line asks for a check"),
        };
        for file in &ending.written {
            out.line(format!("\"CounterExample written: {}\"", file.display()));
        }
        for error in &answer.errors {
            out.diagnostic(code::GENERAL, Class::Error, error, report.sources);
            exit = if report.statement.outcome == Outcome::Ok { verdict::SYSTEM } else { exit };
        }
        if self.dialect.shows_coverage {
            coverage(&mut out, &report, ending);
        }
        self.figures(&mut out, &report, ending.progress);
        let elapsed = self.started.elapsed();
        let time = match (self.dialect.is_for_tool, elapsed.as_secs()) {
            (true, _) => format!("{}ms", elapsed.as_millis()),
            (false, seconds @ ..60) => format!("{seconds:02}s"),
            (false, seconds) => format!("{:02}min {:02}s", seconds / 60, seconds % 60),
        };
        out.note(code::FINISHED, format!("Finished in {time} at ({})", now()));
        (out.text, exit)
    }

    fn figures(&self, out: &mut Messages, report: &Report, progress: Progress) {
        if let (Some(Simulation { seed, .. }), Some(counts)) = (self.simulation, progress.counts) {
            out.text += &self.progress(progress);
            let (generated, seed) = (counts.generated, seed.cast_signed());
            out.note(code::SIMULATION_FIGURES, format!("The number of states generated: {generated}\nSimulation using seed {seed} and aril 0"));
        } else if let Some(counts @ Counts { distinct, generated, depth }) = report.figures.counts {
            if self.dialect.is_for_tool {
                out.text += &self.progress(Progress { counts: Some(counts), ..progress });
            }
            let queue = progress.queue;
            out.note(code::FIGURES, format!("{generated} states generated, {distinct} distinct states found, {queue} states left on queue."));
            out.note(
                code::DEPTH,
                format!("The depth of the complete state graph search is {depth}."),
            );
        }
    }
}

fn coverage(out: &mut Messages, report: &Report, ending: &Ending) {
    let Some(init) =
        ending.initial_predicate.as_ref().filter(|_| !report.figures.coverage.is_empty())
    else {
        return;
    };
    let row = |name: &str, span, (generated, distinct)| {
        format!("<{name} {}>: {distinct}:{generated}", place(span, report.sources))
    };
    let Counts { generated, distinct, .. } = ending.progress.initial;
    out.note(code::COVERAGE, format!("The coverage statistics at {}", now()));
    out.note(code::COVERAGE_OF_INITIAL, row(&init.name, init.span, (generated, distinct)));
    for action in &report.figures.coverage {
        out.note(
            code::COVERAGE_OF_ACTION,
            row(&action.name, action.span, action.counts.unwrap_or_default()),
        );
    }
    out.note(code::COVERAGE_END, "End of statistics.");
}
