//! Checks, each in a child process, and both ends of what is said with it.
//!
//! The child reads a [`Brief`] from its first line of input, and stops when that input ends: so it is
//! cancelled, and so it cannot outlive the server. It writes lines of progress to the standard error,
//! and its [`Findings`] to the standard output.

use super::marks::{ERROR, Mark, Place};
use super::models::Choice;
use super::snapshot::Snapshot;
use super::workspace::Workspace;
use super::{Event, notify, send};
use crate::eval::Cause;
use crate::report::{Report, Statement, cause, outcome_name, text};
use crate::source::Sources;
use crate::verdict::Outcome;
use foldhash::HashSet;
use indexmap::IndexMap;
use itertools::Itertools;
use lsp_server::{Request, RequestId};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::SyncSender;

/// A further run cancels the oldest.
const MAX_RUNS: usize = 4;
const QUICK_MEMORY: &str = "--max-memory=1GB";
/// Of a longer trace, the last steps are given.
const MAX_STEPS: usize = 200;
const MAX_WORDS: usize = 400;

/// The unsaved texts.
#[derive(Serialize, Deserialize)]
pub struct Brief(pub Vec<(PathBuf, String)>);

#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub outcome: String,
    pub summary: String,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Check,
    Simulate,
    Prove,
}

pub struct Run {
    pub choice: Choice,
    /// The request that waits for it. A check on saving has none.
    pub request: Option<RequestId>,
    pub report: Option<PathBuf>,
    /// Its modules and its configuration, and whether they are still as it has them.
    pub files: HashSet<PathBuf>,
    pub is_current: bool,
    /// `None` once it is cancelled.
    input: Option<ChildStdin>,
}

pub struct Runs {
    pub all: IndexMap<u32, Run>,
    pub shows_progress: bool,
    started: u32,
    events: SyncSender<Event>,
}

impl Task {
    pub const ALL: [Task; 3] = [Task::Check, Task::Simulate, Task::Prove];

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn command(self) -> String {
        format!("symcheck.{}", self.name())
    }
}

pub fn token(number: u32) -> String {
    format!("symcheck/{number}")
}

impl Runs {
    pub fn new(events: SyncSender<Event>) -> Runs {
        Runs { all: IndexMap::new(), shows_progress: false, started: 0, events }
    }

    pub fn cancel(&mut self, is_meant: impl Fn(u32, &Run) -> bool) {
        self.all
            .iter_mut()
            .filter(|run| is_meant(*run.0, run.1))
            .for_each(|run| run.1.input = None);
    }

    /// Without a request, it is a quick check, which does not disturb one that was asked for.
    pub fn start(
        &mut self,
        workspace: &Workspace,
        task: Task,
        choice: Choice,
        request: Option<RequestId>,
    ) -> io::Result<()> {
        let is_quick = request.is_none();
        for run in self
            .all
            .values_mut()
            .filter(|run| run.choice == choice && (!is_quick || run.request.is_none()))
        {
            (run.input, run.is_current) = (None, false);
        }
        let live =
            self.all.iter().filter(|run| run.1.input.is_some()).map(|run| *run.0).collect_vec();
        match (live.len() >= MAX_RUNS, is_quick) {
            (true, true) => return Ok(()),
            (true, false) => self.cancel(|number, _| number == live[0]),
            (false, _) => {}
        }
        let report =
            (!is_quick).then(|| workspace.scratch_file(&format!("{}.html", choice.name())));
        report.iter().for_each(|old| drop(std::fs::remove_file(old)));
        let mut command = Command::new(std::env::current_exe()?);
        command.args([&task.name(), "--editor"]).env_remove("SYMCHECK_ALLOW");
        command.args((task != Task::Prove).then_some("--coverage"));
        let named = |option: &'static str| move |path: PathBuf| [option.into(), path];
        command.args(workspace.libraries().into_iter().flat_map(named("--lib")));
        command.args(choice.config.clone().into_iter().flat_map(named("--config")));
        command.args(report.clone().into_iter().flat_map(named("--report")));
        if is_quick {
            command.args([&format!("--timeout={}", workspace.settings.budget), QUICK_MEMORY]);
        }
        if let Some(folder) = choice.spec.parent().filter(|folder| folder.is_dir()) {
            command.current_dir(folder);
        }
        let mut child = command
            .arg(&choice.spec)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (mut input, output, errors) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        self.started += 1;
        let (number, events) = (self.started, self.events.clone());
        std::thread::Builder::new().spawn(move || {
            let answer = std::thread::spawn(|| output.map(io::read_to_string));
            // A line that the server is too busy for is not missed.
            for line in
                errors.into_iter().flat_map(|it| BufReader::new(it).lines().map_while(Result::ok))
            {
                let _ = events.try_send(Event::Progress(number, line));
            }
            let answer = answer.join().ok().flatten().and_then(Result::ok).unwrap_or_default();
            let _ = (child.wait(), events.send(Event::Ended(number, answer)));
        })?;
        let open = workspace
            .documents
            .iter()
            .map(|(path, document)| (path.clone(), document.text.clone()));
        // A child that has refused its options reads nothing, and its end tells of that.
        let _ = input
            .as_mut()
            .map(|input| input.write_all(format!("{}\n", json!(Brief(open.collect()))).as_bytes()));
        let modules = Snapshot::of(workspace, &choice.spec)
            .paths()
            .filter(|path| path.is_absolute())
            .collect_vec();
        let files = modules.into_iter().chain(choice.config.clone()).collect();
        if self.shows_progress {
            let (title, token) = (format!("{task:?} {}", choice.name()), token(number));
            send(Request::new(
                token.clone().into(),
                "window/workDoneProgress/create".into(),
                json!({"token": token}),
            ));
            notify(
                "$/progress",
                json!({"token": token, "value": {"kind": "begin", "title": title, "cancellable": true}}),
            );
        }
        self.all.insert(number, Run { choice, request, report, files, is_current: true, input });
        Ok(())
    }

    pub fn progress(&self, number: u32, line: &str) {
        if self.shows_progress && self.all.contains_key(&number) {
            notify(
                "$/progress",
                json!({"token": token(number), "value": {"kind": "report", "message": line}}),
            );
        }
    }

    pub fn finish(&mut self, number: u32, answer: &str) -> Option<(Run, Findings)> {
        let run = self.all.shift_remove(&number)?;
        let findings = serde_json::from_str(answer).unwrap_or_else(|_| Findings {
            outcome: outcome_name(Outcome::Unknown).into(),
            summary: "the check ended without an answer".into(),
            marks: Vec::new(),
        });
        if self.shows_progress {
            notify(
                "$/progress",
                json!({"token": token(number), "value": {"kind": "end", "message": findings.outcome}}),
            );
        }
        Some((run, findings))
    }
}

/// The child's answer.
pub fn findings(report: &Report) -> String {
    let (statement, sources) = (&report.statement, report.sources);
    let mut marks = statement.diagnostics.iter().map(|one| Mark::of(one, sources)).collect_vec();
    for action in &report.figures.coverage {
        let dead = action.blocked_at().map(|guard| (action.span, guard));
        let branches = action.dead_branches().filter_map(|(branch, guard)| Some((branch, guard?)));
        for (whole, guard) in
            dead.into_iter().chain(branches).map(|it| (Place::of(it.0, sources), it.1))
        {
            for mark in marks.iter_mut().filter(|it| {
                it.place.as_ref() == Some(&whole) && it.message.contains("never taken")
            }) {
                mark.message += ": nothing passes this guard";
                (mark.place, mark.related) = (
                    Some(Place::of(guard, sources)),
                    vec![(whole.clone(), "it starts here".into())],
                );
            }
        }
    }
    let error = marks.iter().position(|mark| mark.severity == ERROR);
    let summary = match error {
        Some(first) if statement.summary.is_empty() => marks[first].message.clone(),
        _ => statement.summary.clone(),
    };
    match error.filter(|_| statement.because.is_none()) {
        Some(first) => marks[first].related.extend(steps(statement, sources)),
        None if statement.trace.is_some() && statement.reached.is_none() => {
            marks.push(violation(statement, sources))
        }
        None => {}
    }
    json!(Findings { outcome: outcome_name(statement.outcome).into(), summary, marks }).to_string()
}

/// At the false part, or else at the definition that is violated.
fn violation(statement: &Statement, sources: &Sources) -> Mark {
    let note = |one: &Cause| {
        let action = one.action.iter().map(|action| format!("{action}: ")).join("");
        (Place::of(one.span, sources), action + &cause::sentence(one, sources))
    };
    let parts =
        statement.because.iter().flat_map(|it| &it.parts).chain(statement.blocked).map(note);
    let because = statement.because.map(note);
    Mark {
        message: itertools::join(
            std::iter::once(&statement.summary).chain(because.as_ref().map(|it| &it.1)),
            "\n",
        ),
        place: because.map(|it| it.0),
        severity: ERROR,
        related: steps(statement, sources).into_iter().chain(parts).collect(),
        fix: None,
    }
}

/// Each at its action, with what it changes.
fn steps(statement: &Statement, sources: &Sources) -> Vec<(Place, String)> {
    let Some(trace) = statement.trace else { return Vec::new() };
    let step = |index: usize| {
        let (state, before) =
            (&trace.states[index], index.checked_sub(1).map(|it| &trace.states[it].values));
        let text = format!(
            "State {}, {}: {}",
            index + 1,
            state.action,
            text::changes(&trace.variables, before, &state.values)
        );
        (
            Place::of(state.action.span, sources),
            console::truncate_str(&text, MAX_WORDS, "...").into(),
        )
    };
    let closing = trace.lasso.iter().map(|lasso| match &lasso.action {
        Some(action) => (
            Place::of(action.span, sources),
            format!("Back to state {}, by {action}", lasso.back_to + 1),
        ),
        None => (step(lasso.back_to).0, "It stays there for ever".into()),
    });
    (trace.states.len().saturating_sub(MAX_STEPS)..trace.states.len())
        .map(step)
        .chain(closing)
        .collect()
}
