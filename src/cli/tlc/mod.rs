//! `symcheck tlc`: an explicit check that is asked for, and answered, as with TLC.

mod dump;
pub mod java;
mod options;
pub mod plain;

use super::args::{Common, Disk};
use super::outputs::{trace_text, unwritable};
use super::print::Output;
use super::session::{Result, Session};
use super::storage;
use super::watch::{self, Job};
use crate::control::{Control, Engine, Progress};
use crate::diagnostic::Diagnostic;
use crate::explicit::{Event, Simulation};
use crate::files::{has_extension, stem};
use crate::model::{Model, Purpose};
use crate::project::{ConfigChoice, Formulas, Project, Request};
use crate::report::tlc::{Ending, Run};
use crate::report::{Answer, Conclusion};
use crate::resolve::library;
use crate::search::Search;
use crate::source::Sources;
use crate::syntax::tla;
use crate::verdict::{Finding, Halt, Objection, Refusal, Verdict, refusal};
use dump::{Dumps, make_folder_for};
use options::{Options, Own};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

/// TLC's exit code for a bad command line, and for its help.
const BAD_OPTIONS: u8 = 1;
const FIRST_PROGRESS: Duration = Duration::from_secs(3);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(60);

struct Tlc {
    options: Options,
    own: Own,
    run: Run,
    user_file: OnceLock<File>,
    shown: Mutex<Shown>,
}

struct Shown {
    has_initial_states: bool,
    next_progress: Duration,
}

pub fn run(arguments: &[OsString]) -> u8 {
    let words: std::result::Result<Vec<_>, _> =
        arguments.iter().map(|word| word.clone().into_string()).collect();
    let words = words.map_err(|word| format!("the argument {} is not UTF-8", word.display()));
    let (options, own) = match words.and_then(|words| options::parse(&words)) {
        Ok(Some(parsed)) => parsed,
        Ok(None) => return Output::of_text(options::USAGE.into(), BAD_OPTIONS).print(),
        Err(why) => {
            let text = format!("Error: {why}\nUsage: symcheck tlc [-help] [-option] inputfile\n");
            return Output::of_text(text, BAD_OPTIONS).print();
        }
    };
    super::start_logging(own.common.verbose);
    let workers = options.workers.unwrap_or(1);
    let simulation = options.simulates.then(|| Simulation {
        runs: options.runs.map_or(u64::MAX, |runs| runs.saturating_mul(workers as u64)),
        length: options.depth.unwrap_or(100),
        seed: options.seed.unwrap_or_else(|| fastrand::u32(..).into()),
    });
    let is_depth_first = own.depth_first && options.levels.is_none();
    let run = Run {
        dialect: options.dialect.clone(),
        started: Instant::now(),
        workers,
        simulation,
        is_depth_first,
    };
    let shown = Shown { has_initial_states: false, next_progress: FIRST_PROGRESS }.into();
    watch::run(Tlc { options, own, run, user_file: OnceLock::new(), shown }).print()
}

/// A closed pipe is no reason to end the check.
fn say(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes());
}

impl Job for Tlc {
    fn common(&self) -> &Common {
        &self.own.common
    }

    fn has_limits(&self) -> bool {
        true
    }

    fn work(&self, control: &Control) -> Output {
        let print = |line: &str| match self.user_file.get() {
            Some(mut file) => drop(writeln!(file, "{line}")),
            None => say(&format!("{line}\n")),
        };
        let Options { dump, traces, user_file, .. } = &self.options;
        let outputs =
            dump.iter().map(|it| &it.0).chain(traces.iter().map(|it| &it.1)).chain(user_file);
        let mut session =
            Session::new(self.common(), control, &print, outputs.map(PathBuf::as_path).collect());
        say(&self.run.opening());
        let (mut ending, mut errors) = (Ending::default(), Vec::new());
        let checked = self.model(&mut session).and_then(|model| {
            ending.initial_predicate =
                model.behaviour.map(|behaviour| model.describe(behaviour.init));
            let finding = self.check(&model, &mut session, &mut errors)?;
            for written in self.write_traces(&model, &finding, &session) {
                written.map_or_else(|error| errors.push(error), |file| ending.written.push(file));
            }
            Ok(finding.map(|verdict| verdict.under(control)))
        });
        let conclusion = checked.map_or_else(Conclusion::from, Conclusion::from);
        let Session { reader, products, .. } = session;
        self.finish(
            &Answer {
                conclusion,
                warnings: reader.warnings,
                errors,
                denies_warnings: false,
                products,
                sources: reader.sources,
            },
            ending,
            control,
        )
    }

    fn output(&self, verdict: Verdict, control: &Control) -> Output {
        self.finish(&Halt::from(verdict).into(), Ending::default(), control)
    }

    fn tell(&self, line: &str) {
        say(&self.run.note(line));
    }

    fn show(&self, progress: Progress, _: &str) {
        let mut shown = self.shown();
        if progress.counts.is_some_and(|counts| counts.depth > 1) {
            self.show_initial_states(&mut shown, progress);
        }
        if shown.has_initial_states && self.run.started.elapsed() >= shown.next_progress {
            shown.next_progress = self.run.started.elapsed() + PROGRESS_INTERVAL;
            say(&self.run.progress(progress));
        }
    }
}

impl Tlc {
    fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().expect("printing does not panic")
    }

    fn show_initial_states(&self, shown: &mut Shown, progress: Progress) {
        if progress.counts.is_some() && !std::mem::replace(&mut shown.has_initial_states, true) {
            say(&self.run.initial_states(progress.initial));
        }
    }

    fn finish(&self, answer: &Answer, ending: Ending, control: &Control) -> Output {
        let progress = *control.progress();
        self.show_initial_states(&mut self.shown(), progress);
        let (text, code) = self.run.ending(answer, &Ending { progress, ..ending });
        Output::of_text(text, code)
    }

    fn model(&self, session: &mut Session) -> Result<Model> {
        let Options { spec, config, allows_deadlock, additions, .. } = &self.options;
        let formulas = Formulas {
            allows_deadlock: *allows_deadlock,
            has_no_defaults: true,
            additions: additions.clone(),
            ..Formulas::default()
        };
        let config =
            ConfigChoice::File(config.clone().unwrap_or_else(|| spec.with_extension("cfg")));
        let request =
            Request { formulas: Some(formulas), config, ..session.request(Some(spec), None) };
        let project = Project::load(&mut session.reader, &request);
        let mut model = project
            .map_err(Halt::from)
            .and_then(|project| session.model(&project, &Purpose::Search));
        let mut errors = &[][..];
        if let Err(Halt::Refused(Refusal { objection: Objection::Parse, errors: found })) =
            &mut model
        {
            tla::recover::add_later_errors(found, &session.reader.sources);
            errors = found;
        }
        say(&self.run.parsing(&session.reader.sources, errors));
        model.and_then(|model| Ok(refuse_java(&session.reader.sources).map(|()| model)?))
    }

    fn check(
        &self,
        model: &Model,
        session: &mut Session,
        errors: &mut Vec<Diagnostic>,
    ) -> Result<Finding> {
        let (options, Run { workers, simulation, is_depth_first, .. }) = (&self.options, &self.run);
        if let Some(path) = &options.user_file {
            let file = File::create(path)
                .map_err(|error| Objection::Usage.because(unwritable(path, error)))?;
            self.user_file.get_or_init(|| file);
        }
        let dumps = Dumps::open(options, model, session.inputs())
            .map_err(refusal(Objection::Usage))?
            .map(Mutex::new);
        let observer = dumps
            .as_ref()
            .map(|dumps| |event: Event| dumps.lock().expect("writing does not panic").note(event));
        let search = Search {
            engine: Some(Engine::Explicit),
            length: options.levels.map(|levels| levels.saturating_sub(1)),
            simulation: *simulation,
            seed: options.seed.unwrap_or(0),
            goes_on: options.goes_on,
            properties: &options.properties,
            is_depth_first: *is_depth_first,
            observer: observer.as_ref().map(|observer| observer as _),
            ..session.search(*workers)
        };
        let disk = if simulation.is_some() { &Disk::default() } else { &self.own.disk };
        let finding = storage::check(session, (model, &search), (disk, None), None)?;
        errors.extend(
            dumps.and_then(|dumps| {
                dumps.into_inner().expect("writing does not panic").close().err()
            }),
        );
        Ok(finding)
    }

    /// Each file of the counterexample, or why it is not written.
    fn write_traces(
        &self,
        model: &Model,
        finding: &Finding,
        session: &Session,
    ) -> Vec<std::result::Result<PathBuf, Diagnostic>> {
        let Some((violation, trace)) = finding.verdict.violation().zip(finding.verdict.trace())
        else {
            return Vec::new();
        };
        let root = stem(&self.options.spec);
        let formats = self.options.traces.iter().map(|(format, file)| {
            let bytes = format.bytes(trace, &model.program, [stem(file), root]);
            (file.clone(), bytes.map_err(|fault| unwritable(file, fault.into_message())))
        });
        let as_spec = self.options.trace_spec.iter().map(|place| {
            let folder = if place.as_os_str().is_empty() {
                self.options.spec.with_file_name("")
            } else {
                place.clone()
            };
            let name = format!("{root}_TTrace_{}.tla", jiff::Timestamp::now().as_second());
            let file = if has_extension(place, "tla") { place.clone() } else { folder.join(name) };
            let text = trace_text(trace, &violation.summary, &file, &session.reader.sources);
            (file, text.map(String::into_bytes))
        });
        let write = |(file, bytes): (PathBuf, std::result::Result<Vec<u8>, _>)| {
            make_folder_for(&file)
                .and_then(|()| session.inputs().write(&file, &bytes?))
                .map(|()| file)
        };
        formats.chain(as_spec).map(write).collect()
    }
}

/// TLC would take a module's operators from a class of its name, and so check another spec than we do.
fn refuse_java(sources: &Sources) -> std::result::Result<(), Refusal> {
    let modules = sources.names().map(Path::new).filter(|file| has_extension(file, "tla"));
    let mut classes = modules
        .filter(|file| library::text_of(stem(file)).is_none())
        .map(|file| file.with_extension("class"));
    classes.find(|class| class.is_file()).map_or(Ok(()), |class| {
        let error = Diagnostic::error(
            None,
            format!("operators in Java, as in {}, are not supported", class.display()),
        );
        Err(Objection::Unsupported
            .because(error.with_help("`symcheck check` takes the module as it is written")))
    })
}
