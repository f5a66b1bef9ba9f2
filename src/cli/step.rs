//! `symcheck step`: walks through a model by hand, at a terminal or from a script.

use super::args::Step;
use super::session::{Result, Session};
use super::{itf, outputs};
use crate::diagnostic::Diagnostic;
use crate::model::{self, Steps, Walk};
use crate::report::{Conclusion, cause, text};
use crate::verdict::{Objection, Refusal, Trace, TraceState, Verdict, steps};
use itertools::Itertools;
use rustyline::error::ReadlineError;
use std::io::{self, IsTerminal};

const HELP: &str = "\
NUMBER or ACTION   take that step
back [N]           undo N steps, or one
forward [N]        take them again
random [N]         take N random steps, or one; stop where something is wrong
eval EXPR          evaluate an expression in this state
why [ACTION|EXPR]  say why actions are disabled here, or why a formula is false
state              show this state and all of its steps
trace              show the steps so far
save F, load F     write or read them as an ITF trace
restart, help, quit
An action hides a command of the same name; `:back` is always the command.";

const COMMANDS: [&str; 12] = [
    "back", "forward", "random", "eval", "why", "state", "trace", "save", "load", "restart",
    "help", "quit",
];

/// More steps are listed only on request.
const MAX_LISTED: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Value,
    Why,
}

/// Answers for an expression, from its text, at the end of a path.
pub type Evaluate<'e> = &'e dyn Fn(&mut Session, Query, &str, &[model::Step]) -> Outcomes<String>;
type Outcomes<T> = std::result::Result<T, Vec<Diagnostic>>;

struct Dialogue<'s, 'l> {
    walk: &'s mut dyn Walk,
    evaluate: Evaluate<'s>,
    session: &'s mut Session<'l>,
    random: fastrand::Rng,
    path: Vec<model::Step>,
    /// The steps that `back` has undone, the next one last.
    undone: Vec<model::Step>,
    /// From the end of the path.
    steps: Steps,
}

fn mistake(message: impl Into<String>) -> Vec<Diagnostic> {
    vec![Diagnostic::error(None, message)]
}

/// At a terminal a mistake is only pointed out. A script ends at its first.
pub fn run(
    session: &mut Session,
    args: &Step,
    walk: &mut dyn Walk,
    evaluate: Evaluate,
) -> Result<Conclusion> {
    let (control, printer) = (session.control, session.printer);
    let failed = |errors| Refusal { objection: Objection::Usage, errors };
    let unreadable =
        |error: ReadlineError| failed(mistake(format!("cannot read a command: {error}")));
    let random = args.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let mut dialogue = Dialogue {
        walk,
        evaluate,
        session,
        random,
        path: Vec::new(),
        undone: Vec::new(),
        steps: Steps::whole(Vec::new()),
    };
    let warnings = std::mem::take(&mut dialogue.session.reader.warnings);
    dialogue.complain(&warnings);
    match &args.load {
        Some(file) => dialogue.obey("load", file),
        None => dialogue.obey("restart", ""),
    }
    .map_err(failed)?;
    let is_scripted = !io::stdin().is_terminal();
    // The prompt keeps off the standard output, which may be for JSON.
    let behaviour =
        if is_scripted { rustyline::Behavior::Stdio } else { rustyline::Behavior::PreferTerm };
    let config = rustyline::Config::builder().auto_add_history(true).behavior(behaviour).build();
    let mut editor = rustyline::DefaultEditor::with_config(config).map_err(unreadable)?;
    while !control.is_stopped() {
        let line = match editor.readline(if is_scripted { "" } else { "step> " }) {
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            line => line.map_err(unreadable)?,
        };
        let line = line.trim_start_matches('\u{feff}').trim();
        if is_scripted && !line.is_empty() {
            printer(&format!("step> {line}"));
        }
        match dialogue.line(line) {
            Ok(false) => break,
            Err(errors) if is_scripted => return Err(failed(errors).into()),
            Err(errors) => dialogue.complain(&errors),
            Ok(true) => {}
        }
    }
    if control.is_stopped() {
        return Err(Verdict::stopped().into());
    }
    let summary = format!(
        "walked {}; nothing else was checked",
        steps(dialogue.path.len().saturating_sub(1))
    );
    Ok(Conclusion::Walked(summary, dialogue.session.common.json.then(|| dialogue.trace().into())))
}

impl Dialogue<'_, '_> {
    /// Returns whether to go on.
    fn line(&mut self, line: &str) -> Outcomes<bool> {
        let plain = |text: &str| text.replace(' ', "");
        let is_named =
            |step: &model::Step| *step.0.name == *line || plain(&step.0.to_string()) == plain(line);
        let named = self.steps.all.iter().positions(is_named).collect_vec();
        let (command, operand) = line
            .trim_start_matches(':')
            .split_once(' ')
            .unwrap_or((line.trim_start_matches(':'), ""));
        match (line.parse::<usize>(), &named[..]) {
            (Ok(number), _) if (1..=self.steps.all.len()).contains(&number) => {
                self.take(number - 1)
            }
            (_, &[only]) => self.take(only),
            (_, [_, ..]) => {
                return Err(mistake(format!(
                    "`{line}` may be step {}; give its number",
                    named.iter().map(|at| at + 1).join(", ")
                )));
            }
            _ if command == "quit" || command == "exit" => return Ok(false),
            _ if line.is_empty() => {}
            _ => self.obey(command, operand.trim())?,
        }
        Ok(true)
    }

    fn obey(&mut self, command: &str, operand: &str) -> Outcomes<()> {
        let count = || {
            if operand.is_empty() {
                Ok(1)
            } else {
                operand
                    .parse::<usize>()
                    .map_err(|_| mistake(format!("`{operand}` is not a number of steps")))
            }
        };
        match command {
            "restart" => {
                let mut first = self.walk.steps(&[]);
                first.all.retain(|_| first.gap.is_none());
                self.go(first.all.into_iter().exactly_one().into_iter().collect());
            }
            "back" => {
                let kept = self.path.len().saturating_sub(count()?);
                self.undone.extend(self.path.drain(kept..).rev());
                self.arrive();
            }
            "forward" if self.undone.is_empty() => return Err(mistake("no step has been undone")),
            "forward" => {
                let left = self.undone.len().saturating_sub(count()?);
                self.path.extend(self.undone.drain(left..).rev());
                self.arrive();
            }
            "why" => {
                let text = self.why(operand)?;
                (self.session.printer)(text.trim_end());
            }
            "random" => self.wander(count()?),
            "state" => self.show(usize::MAX),
            "trace" => self
                .print(|out, this| text::trace(out, &this.trace(), &this.session.reader.sources)),
            "help" | "?" => (self.session.printer)(HELP),
            "eval" => (self.session.printer)(&(self.evaluate)(
                self.session,
                Query::Value,
                operand,
                &self.path,
            )?),
            "save" => {
                let path = outputs::trace_file(operand).map_err(mistake)?;
                outputs::trace_text(&self.trace(), "a walk", &path, &self.session.reader.sources)
                    .and_then(|text| self.session.inputs().write(&path, text.as_bytes()))
                    .map_err(|error| vec![error])?;
            }
            "load" => {
                let text = std::fs::read_to_string(operand).map_err(|error| error.to_string());
                let path = text.and_then(|text| itf::read(&text, self.walk));
                self.go(path.map_err(|why| mistake(format!("cannot load {operand}: {why}")))?);
            }
            _ if let name = command.split('(').next().unwrap_or(command)
                && let blocked @ [_, ..] = &self.walk.causes(&self.path, Some(name))[..] =>
            {
                let error =
                    Diagnostic::error(blocked[0].span, format!("`{name}` is disabled here"));
                return Err(vec![
                    error.with_help(cause::sentence(&blocked[0], &self.session.reader.sources)),
                ]);
            }
            _ => {
                let error = Diagnostic::error(
                    None,
                    format!("`{command}` is neither a step from here nor a command"),
                );
                let known = self.steps.all.iter().map(|step| &*step.0.name).chain(COMMANDS);
                return Err(vec![
                    error
                        .with_help(
                            "`help` lists the commands, and `why` says what disables an action",
                        )
                        .suggesting(command, known),
                ]);
            }
        }
        Ok(())
    }

    fn why(&mut self, subject: &str) -> Outcomes<String> {
        if self.walk.is_of_actions() {
            return Err(mistake(
                "`why` is not for FSP, where a deadlock says what each component waits for",
            ));
        }
        let causes = self.walk.causes(&self.path, Some(subject).filter(|it| !it.is_empty()));
        Ok(match &causes[..] {
            [] if subject.is_empty() => "Nothing is disabled or false here.".into(),
            [] if self.steps.all.iter().any(|step| *step.0.name == *subject) => {
                "It is not disabled.".into()
            }
            [] => (self.evaluate)(self.session, Query::Why, subject, &self.path)?,
            causes => cause::section("What is false here", causes, &self.session.reader.sources),
        })
    }

    fn take(&mut self, index: usize) {
        let step = self.steps.all.swap_remove(index);
        if self.undone.pop().is_some_and(|next| next.1 != step.1) {
            self.undone.clear();
        }
        self.path.push(step);
        self.arrive();
    }

    fn go(&mut self, path: Vec<model::Step>) {
        (self.path, self.undone) = (path, Vec::new());
        self.arrive();
    }

    fn arrive(&mut self) {
        self.steps = self.walk.steps(&self.path);
        self.show(MAX_LISTED);
    }

    fn wander(&mut self, count: usize) {
        for _ in (0..count).take_while(|_| !self.session.control.is_stopped()) {
            let Some(step) = self.random.choice(&self.steps.all) else { break };
            (self.session.printer)(&step.0.to_string());
            self.path.push(step.clone());
            self.undone.clear();
            self.steps = self.walk.steps(&self.path);
            if !self.walk.remarks(&self.path).is_empty() {
                break;
            }
        }
        self.show(MAX_LISTED);
    }

    fn trace(&self) -> Trace {
        let state = |(action, values): model::Step| TraceState::new(action, values);
        let states = self.path.iter().cloned().map(state).collect();
        let trace = Trace::new(self.walk.variables(), states);
        Trace { is_of_actions: self.walk.is_of_actions(), forms: self.walk.forms(), ..trace }
    }

    fn show(&mut self, most: usize) {
        let remarks = self.walk.remarks(&self.path);
        self.print(|out, this| {
            text::standpoint(
                out,
                &this.trace(),
                &remarks,
                (&this.steps, most),
                &this.session.reader.sources,
            )
        });
        self.complain(self.steps.gap.as_slice());
    }

    fn print(&self, write: impl FnOnce(&mut Vec<u8>, &Self) -> io::Result<()>) {
        let mut out = Vec::new();
        write(&mut out, self).expect("writing to memory does not fail");
        (self.session.printer)(String::from_utf8_lossy(&out).trim_end());
    }

    fn complain(&self, diagnostics: &[Diagnostic]) {
        let _ = text::diagnostics(
            &mut io::stderr(),
            diagnostics,
            &self.session.reader.sources,
            console::colors_enabled_stderr(),
        );
    }
}
