//! What a check finds.

use super::{Coverage, Model};
use crate::control::{Counts, Engine, Progress, Stop};
use crate::diagnostic::Diagnostic;
use crate::eval::{self, ErrorKind, State};
use crate::ir::Variable;
use crate::source::Span;
use crate::value::Value;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Ok,
    UsageError,
    Unknown,
    Unsupported,
    AssumptionViolated,
    Deadlock,
    SafetyViolated,
    NotInductive,
    LivenessViolated,
    AssertionFailed,
    EvalError,
    ParseError,
    ConfigError,
    /// The engines give different verdicts.
    Disagreement,
    /// A module does not hold the translation of its PlusCal algorithm.
    OutOfDate,
}

impl Outcome {
    pub const ALL: [Outcome; 15] = [
        Outcome::Ok,
        Outcome::UsageError,
        Outcome::Unknown,
        Outcome::Unsupported,
        Outcome::AssumptionViolated,
        Outcome::Deadlock,
        Outcome::SafetyViolated,
        Outcome::NotInductive,
        Outcome::LivenessViolated,
        Outcome::AssertionFailed,
        Outcome::EvalError,
        Outcome::ParseError,
        Outcome::ConfigError,
        Outcome::Disagreement,
        Outcome::OutOfDate,
    ];
}

#[derive(Debug)]
pub struct Verdict {
    pub outcome: Outcome,
    /// The verdict in one sentence, for people.
    pub summary: String,
    /// Whether it covers every behaviour.
    pub complete: bool,
    pub engine: Option<Engine>,
    /// The bound that was asked for.
    pub length: Option<usize>,
    /// For a search that did not finish, the length up to which there is no violation.
    pub cleared: Option<usize>,
    /// The bound on collections that the verdict depends on.
    pub max_len: Option<usize>,
    /// Whether an evaluation failed only because the value is too costly to find.
    pub beyond_limits: bool,
    pub violated: Option<Arc<str>>,
    pub counts: Option<Counts>,
    pub trace: Option<Trace>,
    pub proof: Option<Box<Proof>>,
    pub coverage: Vec<Coverage>,
    pub simulated: Option<Simulated>,
    /// What else was found, when the search went on after this violation.
    pub others: Vec<Verdict>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A k-inductive invariant, as text.
#[derive(Debug)]
pub struct Proof {
    pub name: String,
    pub definitions: String,
    /// The definitions, in a module that extends the spec.
    pub module: String,
    pub k: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Simulated {
    pub seed: u64,
    pub runs: u64,
    pub generated: u64,
}

#[derive(Debug)]
pub struct Trace {
    pub variables: Vec<Variable>,
    pub states: Vec<TraceState>,
    pub lasso: Option<Loop>,
    /// As in FSP, the actions tell the story, and the variables are the states of components.
    pub is_of_actions: bool,
}

impl Trace {
    /// The fields of a state's `ALIAS`, or else the variables.
    pub fn shown(&self, index: usize) -> Vec<(&str, &Value)> {
        let state = &self.states[index];
        match state.alias.as_ref().and_then(|alias| alias.pairs().ok()) {
            Some(fields) => fields
                .filter_map(|(name, value)| Some((name.as_str().ok()?.text(), value)))
                .collect(),
            None => {
                self.variables.iter().map(|variable| &*variable.name).zip(&state.values).collect()
            }
        }
    }

    /// The states, and for a lasso the one that it goes back to.
    pub fn with_return(&self) -> impl Iterator<Item = &TraceState> {
        self.states.iter().chain(self.lasso.iter().map(|lasso| &self.states[lasso.back_to]))
    }
}

/// How a behaviour goes on after the last state of its trace.
#[derive(Debug)]
pub struct Loop {
    pub back_to: usize,
    /// `None` if it stutters.
    pub action: Option<Action>,
}

#[derive(Debug)]
pub struct TraceState {
    /// What leads to this state.
    pub action: Action,
    pub values: State,
    /// The record that the `ALIAS` makes of it.
    pub alias: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: Arc<str>,
    /// In TLA+ syntax.
    pub arguments: Vec<String>,
    pub span: Span,
}

impl std::fmt::Display for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.arguments[..] {
            [] => f.write_str(&self.name),
            arguments => write!(f, "{}({})", self.name, arguments.join(", ")),
        }
    }
}

pub fn steps(count: usize) -> String {
    format!("{count} step{}", if count == 1 { "" } else { "s" })
}

impl Verdict {
    pub fn new(outcome: Outcome, summary: impl Into<String>) -> Verdict {
        Verdict {
            outcome,
            summary: summary.into(),
            complete: false,
            engine: None,
            length: None,
            cleared: None,
            max_len: None,
            beyond_limits: false,
            violated: None,
            counts: None,
            trace: None,
            proof: None,
            coverage: Vec::new(),
            simulated: None,
            others: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    /// A verdict that its diagnostics say all about.
    pub fn of_errors(outcome: Outcome, diagnostics: Vec<Diagnostic>) -> Verdict {
        Verdict { diagnostics, ..Verdict::new(outcome, "") }
    }

    pub fn of_evaluation(error: eval::Error) -> Verdict {
        let outcome = match error.kind() {
            ErrorKind::Undefined | ErrorKind::NotEnumerable | ErrorKind::TooDeep => {
                Outcome::EvalError
            }
            ErrorKind::Assertion => Outcome::AssertionFailed,
            ErrorKind::Unsupported => Outcome::Unsupported,
            ErrorKind::Stopped => return Verdict::new(Outcome::Unknown, "the check was stopped"),
        };
        let beyond_limits = matches!(error.kind(), ErrorKind::NotEnumerable | ErrorKind::TooDeep);
        Verdict { beyond_limits, ..Verdict::of_errors(outcome, vec![error.into_diagnostic()]) }
    }

    /// Names a bound on collections, in a verdict that values beyond it could overturn.
    pub fn within(mut self, max_len: Option<usize>) -> Verdict {
        if let (Some(most), None, Outcome::Ok | Outcome::Deadlock) =
            (max_len, self.max_len, self.outcome)
        {
            self.summary += &format!(
                ", with sequences and sets that are picked freely of size up to {most} (--max-len)"
            );
            (self.complete, self.max_len) = (false, max_len);
            if self.outcome == Outcome::Deadlock {
                self.outcome = Outcome::Unknown;
                self.summary += "; a larger one may enable an action";
            }
        }
        self
    }

    pub fn safe_up_to(length: usize, model: &Model) -> Verdict {
        let mut summary = format!("no violation in behaviours of up to {}", steps(length));
        if model.liveness.is_checked() {
            summary += ", nor in any that loops or stutters within them; a longer one may violate liveness";
        }
        Verdict::new(Outcome::Ok, summary)
    }

    /// For a counterexample that the reference evaluator does not confirm.
    pub fn unreplayable(why: &str) -> Verdict {
        let message = format!("symcheck has a bug: a counterexample does not replay ({why})");
        let help = "`--engine explicit --interpret` uses only the reference evaluator; please report this spec";
        Verdict::of_errors(Outcome::Unknown, vec![Diagnostic::error(None, message).with_help(help)])
    }

    pub fn safe(summary: &str) -> Verdict {
        Verdict { complete: true, ..Verdict::new(Outcome::Ok, summary) }
    }

    /// A search that ended early, with how far it got.
    pub fn unfinished(why: &str, progress: Progress) -> Verdict {
        let reached = match progress.cleared {
            Some(length) if progress.has_liveness_left => {
                format!("; no violation of safety in behaviours of up to {}", steps(length))
            }
            Some(length) => format!("; no violation in behaviours of up to {}", steps(length)),
            None if progress.runs > 0 => {
                format!("; no violation in {} random behaviours", progress.runs)
            }
            None if progress.engine.is_some() => "; no depth was cleared".into(),
            None => String::new(),
        };
        let Progress { engine, cleared, counts, .. } = progress;
        Verdict {
            engine,
            cleared,
            counts: counts.filter(|_| progress.runs == 0),
            ..Verdict::new(Outcome::Unknown, format!("{why}{reached}"))
        }
    }

    pub fn stopped(reason: Stop, progress: Progress) -> Verdict {
        let why = match reason {
            Stop::Interrupt => "interrupted",
            Stop::Timeout => "the time limit was reached",
            Stop::Memory => "the memory limit was reached",
            Stop::Capacity => "there are more distinct values than can be stored",
        };
        Verdict::unfinished(why, progress)
    }
}
