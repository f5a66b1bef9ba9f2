//! Verdicts as text, JSON, SARIF, ITF, TLA+, DOT and HTML.
//! Nothing here decides anything, and nothing else formats them.

mod answer;
pub mod cause;
pub mod comparison;
mod diagnostics;
pub mod dot;
pub mod html;
pub mod invariant;
pub mod itf;
pub mod json;
pub mod module;
pub mod processes;
pub mod sarif;
mod statement;
pub mod tables;
pub mod text;
pub mod tlc;
mod trace;

pub use answer::{Answer, Conclusion, Products, Report};
pub use statement::Statement;

use crate::control::Engine;
use crate::verdict::Outcome;

pub fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Ok => "ok",
        Outcome::UsageError => "usage-error",
        Outcome::Unknown => "unknown",
        Outcome::Unsupported => "unsupported",
        Outcome::AssumptionViolated => "assumption-violated",
        Outcome::Deadlock => "deadlock",
        Outcome::SafetyViolated => "safety-violated",
        Outcome::NotInductive => "not-inductive",
        Outcome::LivenessViolated => "liveness-violated",
        Outcome::Disagreement => "disagreement",
        Outcome::OutOfDate => "out-of-date",
        Outcome::AssertionFailed => "assertion-failed",
        Outcome::Unreachable => "unreachable",
        Outcome::WarningsDenied => "warnings-denied",
        Outcome::EvalError => "eval-error",
        Outcome::ParseError => "parse-error",
        Outcome::ConfigError => "config-error",
    }
}

pub fn engine_name(engine: Engine) -> &'static str {
    match engine {
        Engine::Symbolic => "symbolic",
        Engine::Explicit => "explicit",
    }
}

/// What a command has made for another program to read, where it goes to no file.
pub struct Document {
    /// Its name in the JSON answer.
    pub field: &'static str,
    pub text: String,
    /// What the JSON answer holds in place of the text.
    pub data: Option<serde_json::Value>,
}

impl Document {
    pub fn new(field: &'static str, text: String) -> Document {
        Document { field, text, data: None }
    }
}
