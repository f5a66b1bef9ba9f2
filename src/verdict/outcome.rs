//! How a command ends, in the words of its exit code.

use super::{Breach, Reason, Verdict};
use crate::diagnostic::Diagnostic;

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
    Unreachable,
    /// All holds, but with a warning, which the user has asked to count as a failure.
    WarningsDenied,
    EvalError,
    ParseError,
    ConfigError,
    /// The engines give different verdicts.
    Disagreement,
    /// A module does not hold the translation of its PlusCal algorithm.
    OutOfDate,
}

impl Outcome {
    pub const ALL: [Outcome; 17] = [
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
        Outcome::Unreachable,
        Outcome::WarningsDenied,
        Outcome::EvalError,
        Outcome::ParseError,
        Outcome::ConfigError,
        Outcome::Disagreement,
        Outcome::OutOfDate,
    ];
}

impl Verdict {
    pub fn outcome(&self) -> Outcome {
        match self {
            Verdict::Holds(_) => Outcome::Ok,
            Verdict::Violated(violation) => match violation.breach {
                Breach::Assumption => Outcome::AssumptionViolated,
                Breach::Deadlock => Outcome::Deadlock,
                Breach::Safety => Outcome::SafetyViolated,
                Breach::Induction => Outcome::NotInductive,
                Breach::Liveness => Outcome::LivenessViolated,
                Breach::Unreachable => Outcome::Unreachable,
                Breach::Assertion => Outcome::AssertionFailed,
                Breach::Undefined | Breach::NotEnumerable | Breach::TooDeep => Outcome::EvalError,
            },
            Verdict::Unknown(Reason::Unsupported(_) | Reason::PartlyUnsupported(..)) => {
                Outcome::Unsupported
            }
            Verdict::Unknown(_) => Outcome::Unknown,
        }
    }
}

/// Why a command does not come to a check at all. Its errors say all about it.
#[derive(Debug)]
pub struct Refusal {
    pub objection: Objection,
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objection {
    Usage,
    Parse,
    Config,
    Unsupported,
    OutOfDate,
    TooLarge,
}

impl Objection {
    pub fn because(self, error: Diagnostic) -> Refusal {
        Refusal { objection: self, errors: vec![error] }
    }

    pub fn outcome(self) -> Outcome {
        match self {
            Objection::Usage => Outcome::UsageError,
            Objection::Parse => Outcome::ParseError,
            Objection::Config => Outcome::ConfigError,
            Objection::Unsupported => Outcome::Unsupported,
            Objection::OutOfDate => Outcome::OutOfDate,
            Objection::TooLarge => Outcome::Unknown,
        }
    }
}

/// For `map_err`.
pub fn refusal(objection: Objection) -> impl Fn(Diagnostic) -> Refusal {
    move |error| objection.because(error)
}

/// Why work ends before its result.
#[derive(Debug)]
pub enum Halt {
    Refused(Refusal),
    Decided(Box<Verdict>),
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Halt {
        Halt::Refused(refusal)
    }
}

impl From<Verdict> for Halt {
    fn from(verdict: Verdict) -> Halt {
        Halt::Decided(verdict.into())
    }
}
