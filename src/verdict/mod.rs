//! What a check finds. Only `report/` puts an [`Extent`] or a [`Reason`] into words.

mod coverage;
mod extent;
mod outcome;
mod trace;

pub use coverage::{Cost, Costs, Coverage, Growth, Passage, Point, PointKind, Variety, blocked};
pub use extent::{
    Aim, Behaviours, Bound, Claim, Extent, Generality, Proof, Reduction, Suite, Theorem,
};
pub use outcome::{Halt, Objection, Outcome, Refusal, refusal};
pub use trace::{Action, Choice, Loop, Showing, Trace, TraceState, steps};

use crate::control::{Control, Counts, Engine, Progress, Stop};
use crate::diagnostic::Diagnostic;
use crate::eval::{self, Cause, ErrorKind, State};
use crate::source::Span;
use crate::value::Value;
use std::sync::Arc;

#[derive(Debug)]
pub enum Verdict {
    Holds(Extent),
    Violated(Box<Violation>),
    Unknown(Reason),
}

#[derive(Debug)]
pub struct Violation {
    pub breach: Breach,
    /// In one sentence, unless the diagnostics say it all.
    pub summary: String,
    /// That of the invariant, the property or the assumption.
    pub name: Option<Arc<str>>,
    pub trace: Option<Trace>,
    pub shortest: Shortest,
    /// What is false or has no value, if that is not the behaviour's own formula.
    pub role: Option<Role>,
    /// The smallest false part of the invariant or the property.
    pub because: Option<Cause>,
    /// What disables each action in the last state.
    pub blocked: Vec<Cause>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Whether no behaviour goes wrong in fewer steps than a trace. This says nothing of a lasso.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortest {
    Yes,
    /// The search is of a kind that cannot tell.
    NotSought,
    /// The search that could tell was cut short.
    NotWaitedFor,
}

#[derive(Debug)]
pub enum Role {
    Assumption,
    Postcondition(Arc<str>),
    /// These three are what must hold of each state, of the first, and of each step.
    Invariant(Arc<str>),
    InitialProperty(Arc<str>),
    ActionProperty(Arc<str>),
    /// A state predicate or an action of a temporal formula.
    Temporal,
    /// What is to be reached, and is not within this.
    Goal(Box<Extent>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breach {
    Assumption,
    Deadlock,
    Safety,
    Induction,
    Liveness,
    Unreachable,
    Assertion,
    Undefined,
    /// These two are errors only because the value is too costly to find.
    NotEnumerable,
    TooDeep,
}

#[derive(Debug)]
pub enum Reason {
    Stopped(Stop, Progress),
    /// With why.
    GaveUp(String, Progress),
    Unsupported(Diagnostic),
    /// What holds of the rest of the model, and the parts that nothing checks.
    PartlyUnsupported(Extent, Vec<Diagnostic>),
    /// It holds within a bound that the user did not choose.
    OwnBound(Extent, Bound),
    /// A deadlock among sequences and sets of up to this size, which a larger one may resolve.
    DoubtfulDeadlock(Box<Violation>, usize),
    /// A fault of symcheck's own.
    Bug(Diagnostic),
}

/// A verdict, with what was learnt on the way to it.
#[derive(Debug)]
pub struct Finding {
    pub verdict: Verdict,
    /// What else was found, when the search went on after a violation.
    pub others: Vec<Verdict>,
    pub witnesses: Vec<Witness>,
    pub warnings: Vec<Diagnostic>,
    pub figures: Figures,
    pub checklist: Checklist,
    /// For a model with postconditions, the way to a state that the search found farthest from the start.
    pub deepest: Vec<State>,
    pub shortfall: Option<Box<Shortfall>>,
    pub obligations: Option<Obligations>,
    pub instances: Option<Box<Instances>>,
}

/// A behaviour that reaches a goal.
#[derive(Debug)]
pub struct Witness {
    pub name: Arc<str>,
    pub trace: Option<Trace>,
    pub shortest: Shortest,
}

/// How far a proof for all sizes has come, if it has failed.
#[derive(Debug, Default)]
pub struct Instances {
    /// The constants with which the violation was found, each with its value.
    pub failing: Vec<(Arc<str>, Value)>,
    /// The sorts with their sizes, for each instance that is proved.
    pub proved: Vec<Vec<(Arc<str>, usize)>>,
    /// The obligation that is not shown for all sizes, with the text of its formula.
    pub open: Option<(String, String)>,
}

/// Which actions keep which conjuncts of an invariant that is not inductive.
#[derive(Debug)]
pub struct Obligations {
    pub actions: Vec<Arc<str>>,
    /// Each with its definition and place, and for each action whether that keeps it, if that is known.
    pub conjuncts: Vec<(Arc<str>, Span, Vec<Option<bool>>)>,
}

/// What a search for a proof has, and what it lacks.
#[derive(Debug)]
pub struct Shortfall {
    /// The shapes, the lemmas that are proved, and the model's invariants.
    pub partial: Proof,
    pub lemmas: usize,
    /// A lemma's text, or else a phrase.
    pub open: String,
    /// A counterexample to its induction, in the variables that matter.
    pub trace: Trace,
    /// Whether the search for lemmas ended by itself.
    pub is_stuck: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Figures {
    pub engine: Option<Engine>,
    /// The bound that the engine was given.
    pub length: Option<usize>,
    pub counts: Option<Counts>,
    /// Those that `--symmetry auto` has reduced the counts by.
    pub sorts: Vec<Vec<Value>>,
    pub simulated: Option<Simulated>,
    pub seed: Option<u64>,
    pub coverage: Vec<Coverage>,
    pub growth: Growth,
    pub costs: Option<Costs>,
}

/// The invariants and properties of the model and its configuration, by name.
#[derive(Clone, Debug, Default)]
pub struct Checklist {
    pub checked: Vec<Arc<str>>,
    /// Those that the check leaves out, whole or in part.
    pub unchecked: Vec<Arc<str>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Simulated {
    pub seed: u64,
    pub runs: u64,
    pub generated: u64,
}

impl Violation {
    pub fn new(breach: Breach, summary: impl Into<String>) -> Violation {
        Violation {
            breach,
            summary: summary.into(),
            name: None,
            trace: None,
            shortest: Shortest::Yes,
            role: None,
            because: None,
            blocked: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    pub fn is_in_temporal_formula(&self) -> bool {
        matches!(self.role, Some(Role::Temporal))
    }

    pub fn is_beyond_limits(&self) -> bool {
        matches!(self.breach, Breach::NotEnumerable | Breach::TooDeep)
    }
}

impl From<Violation> for Verdict {
    fn from(violation: Violation) -> Verdict {
        Verdict::Violated(violation.into())
    }
}

impl From<eval::Error> for Verdict {
    fn from(error: eval::Error) -> Verdict {
        let breach = match error.kind() {
            ErrorKind::Undefined => Breach::Undefined,
            ErrorKind::NotEnumerable => Breach::NotEnumerable,
            ErrorKind::TooDeep => Breach::TooDeep,
            ErrorKind::Assertion => Breach::Assertion,
            ErrorKind::Unsupported => return Verdict::unsupported(error.into_diagnostic()),
            ErrorKind::Stopped => return Verdict::stopped(),
        };
        Violation { diagnostics: vec![error.into_diagnostic()], ..Violation::new(breach, "") }
            .into()
    }
}

impl From<eval::Error> for Halt {
    fn from(error: eval::Error) -> Halt {
        Verdict::from(error).into()
    }
}

impl Verdict {
    pub fn unsupported(error: Diagnostic) -> Verdict {
        Verdict::Unknown(Reason::Unsupported(error))
    }

    /// [`Verdict::under`] adds why, and how far the search got.
    pub fn stopped() -> Verdict {
        Verdict::Unknown(Reason::Stopped(Stop::Interrupt, Progress::default()))
    }

    pub fn gave_up(why: impl Into<String>, control: &Control) -> Verdict {
        Verdict::Unknown(Reason::GaveUp(why.into(), *control.progress()))
    }

    /// For a counterexample that the reference evaluator does not confirm.
    pub fn unreplayable(why: &str) -> Verdict {
        let message = format!("symcheck has a bug: a counterexample does not replay ({why})");
        let help = "`--engine explicit --interpret` uses only the reference evaluator; please report this spec";
        Verdict::Unknown(Reason::Bug(Diagnostic::error(None, message).with_help(help)))
    }

    /// Puts an `unknown` down to a stop, if there was one. What was cut short may have taken that
    /// for a fault, as a replay does.
    pub fn under(self, control: &Control) -> Verdict {
        match control.reason() {
            Some(stop) if self.outcome() == Outcome::Unknown => {
                Verdict::Unknown(Reason::Stopped(stop, *control.progress()))
            }
            _ => self,
        }
    }

    /// Adds a bound on collections, to a verdict that values beyond it could overturn.
    pub fn within(self, max_len: Option<usize>) -> Verdict {
        match (self, max_len) {
            (Verdict::Holds(mut extent), Some(most)) => {
                extent.add([Bound::MaxLen(most)]);
                Verdict::Holds(extent)
            }
            (Verdict::Violated(violation), Some(most)) if violation.breach == Breach::Deadlock => {
                Verdict::Unknown(Reason::DoubtfulDeadlock(violation, most))
            }
            (verdict, _) => verdict,
        }
    }

    pub fn holds(&self) -> bool {
        matches!(self, Verdict::Holds(_))
    }

    pub fn violation(&self) -> Option<&Violation> {
        match self {
            Verdict::Violated(violation) => Some(violation),
            _ => None,
        }
    }

    /// Whether it says something of the model, and not only of an engine's limits.
    pub fn is_conclusive(&self) -> bool {
        self.holds() || self.violation().is_some_and(|violation| !violation.is_beyond_limits())
    }

    pub fn trace(&self) -> Option<&Trace> {
        match self {
            Verdict::Violated(violation)
            | Verdict::Unknown(Reason::DoubtfulDeadlock(violation, _)) => violation.trace.as_ref(),
            _ => None,
        }
    }

    pub fn theorem(&self) -> Option<&Theorem> {
        match self {
            Verdict::Holds(Extent { claim: Claim::Proved(theorem), .. }) => Some(theorem),
            _ => None,
        }
    }
}

impl From<Verdict> for Finding {
    fn from(verdict: Verdict) -> Finding {
        let (others, warnings, figures, checklist) = Default::default();
        Finding {
            verdict,
            others,
            warnings,
            figures,
            checklist,
            witnesses: Vec::new(),
            deepest: Vec::new(),
            shortfall: None,
            obligations: None,
            instances: None,
        }
    }
}

impl Finding {
    pub fn map(self, change: impl FnOnce(Verdict) -> Verdict) -> Finding {
        Finding { verdict: change(self.verdict), ..self }
    }
}

impl Obligations {
    /// The actions that have some result in a row.
    pub fn with<'t>(
        &'t self,
        row: &[Option<bool>],
        result: Option<bool>,
    ) -> impl Iterator<Item = &'t str> {
        self.actions.iter().zip(row).filter(move |pair| *pair.1 == result).map(|pair| &**pair.0)
    }
}
