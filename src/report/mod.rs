//! Verdicts as text, JSON and ITF. Nothing here decides anything, and nothing else formats them.

pub mod comparison;
pub mod itf;
pub mod json;
pub mod text;

use crate::control::Engine;
use crate::model::Outcome;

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
        Outcome::Disagreement => "disagreement",
        Outcome::AssertionFailed => "assertion-failed",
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
