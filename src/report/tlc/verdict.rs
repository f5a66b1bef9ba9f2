//! A verdict as TLC's messages, and its exit code.

use super::message::{Class, Messages, code, explanation, place};
use super::trace::{formula, heading};
use crate::control::Stop;
use crate::diagnostic::Severity;
use crate::report::{Report, Statement};
use crate::source::Sources;
use crate::verdict::{
    Bound, Breach, Loop, Objection, Reason, Refusal, Role, Trace, Verdict, Violation,
};
use itertools::Itertools;

const ASSUMPTION: u8 = 10;
const DEADLOCK: u8 = 11;
const SAFETY: u8 = 12;
/// For any violated `PROPERTY` but one of the form `[]P`.
const LIVENESS: u8 = 13;
const ASSERTION: u8 = 14;
const IN_SPEC: u8 = 75;
const IN_INVARIANT: u8 = 76;
const IN_TEMPORAL_FORMULA: u8 = 77;
const PARSING: u8 = 150;
const CONFIGURATION: u8 = 151;
const TOO_LARGE: u8 = 152;
pub const SYSTEM: u8 = 153;
const OTHER: u8 = 255;

pub fn refused(
    out: &mut Messages,
    Refusal { objection, errors }: &Refusal,
    sources: &Sources,
) -> u8 {
    if *objection == Objection::Parse {
        out.error(code::PARSING_FAILED, "Parsing or semantic analysis failed.");
        return PARSING;
    }
    errors.iter().for_each(|error| out.diagnostic(code::GENERAL, Class::Error, error, sources));
    match objection {
        Objection::Config => CONFIGURATION,
        // The spec itself could not be read.
        Objection::Usage if sources.names().next().is_none() => PARSING,
        _ => OTHER,
    }
}

pub fn checked(out: &mut Messages, verdict: &Verdict, report: &Report) -> u8 {
    let statement = Statement::of(verdict, report.sources);
    match verdict {
        Verdict::Holds(extent) => {
            if !statement.rests_on.is_empty() {
                out.note(code::GENERAL, format!("The result: {}.", statement.summary));
            }
            if !extent
                .bounds
                .iter()
                .any(|bound| matches!(bound, Bound::Length(_) | Bound::Simulation { .. }))
            {
                let chance = report.collision_chance().unwrap_or_default();
                out.note(
                    code::SUCCESS,
                    format!(
                        "Model checking completed. No error has been found.\n  \
                     The chance that a state was missed,\n  \
                     because it had the fingerprint of another:\n  \
                     calculated (optimistic):  val = {chance:.1E}"
                    ),
                );
            }
            0
        }
        Verdict::Violated(violation) => violated(out, violation, report.sources),
        Verdict::Unknown(reason) => {
            let errors =
                statement.diagnostics.iter().map(|error| explanation(error, report.sources));
            let summary = Some(statement.summary.clone()).filter(|it| !it.is_empty());
            out.error(
                code::GENERAL,
                format!(
                    "The check has no verdict: {}",
                    summary.into_iter().chain(errors).join("\n")
                ),
            );
            if matches!(reason, Reason::Stopped(Stop::Memory | Stop::Capacity, _)) {
                TOO_LARGE
            } else {
                OTHER
            }
        }
    }
}

fn violated(out: &mut Messages, violation: &Violation, sources: &Sources) -> u8 {
    let mut errors = violation.diagnostics.iter().filter(|it| it.severity == Severity::Error);
    let is_false = matches!(violation.breach, Breach::Safety | Breach::Liveness | Breach::Deadlock);
    let cause = if is_false { None } else { errors.next() };
    let at =
        cause.and_then(|error| error.span).map(|span| place(span, sources)).unwrap_or_default();
    let why = cause.map(|error| explanation(error, sources)).unwrap_or_default();
    let initial = violation
        .trace
        .as_ref()
        .filter(|trace| trace.states.len() == 1 && violation.breach == Breach::Safety);
    let by_initial = initial
        .map(|trace| format!("is violated by the initial state:\n{}\n", formula(trace.shown(0))));
    let name = violation.name.as_deref().unwrap_or_default();
    let (code, exit, text) = match (violation.breach, &violation.role, &by_initial) {
        (Breach::Safety, Some(Role::Invariant(_)), Some(how)) => {
            (code::INITIAL_INVARIANT, SAFETY, format!("Invariant {name} {how}"))
        }
        (Breach::Safety, _, Some(how)) => {
            (code::INITIAL_PROPERTY, LIVENESS, format!("Property {name} {how}"))
        }
        (Breach::Safety, Some(Role::ActionProperty(_)), _) => {
            (code::ACTION_PROPERTY, LIVENESS, format!("Action property {name} is violated."))
        }
        (Breach::Safety | Breach::Induction, ..) => {
            (code::INVARIANT, SAFETY, format!("Invariant {name} is violated."))
        }
        (Breach::Deadlock, ..) => (code::DEADLOCK, DEADLOCK, "Deadlock reached.".into()),
        (Breach::Liveness, ..) => {
            (code::TEMPORAL_PROPERTY, LIVENESS, format!("Temporal property {name} was violated.\n"))
        }
        (Breach::Assumption, Some(Role::Postcondition(_)), _) | (_, Some(Role::Goal(_)), _) => (
            code::POSTCONDITION_FALSE,
            ASSUMPTION,
            format!("Postcondition {name} at {at} is false."),
        ),
        (Breach::Assumption, ..) => {
            (code::ASSUMPTION_FALSE, ASSUMPTION, format!("Assumption {at} is false."))
        }
        (_, Some(Role::Assumption), _) => (
            code::ASSUMPTION_ERROR,
            ASSUMPTION,
            format!("Evaluating assumption {at} failed.\n{why}"),
        ),
        (_, Some(Role::Postcondition(name)), _) => {
            (code::GENERAL, ASSUMPTION, format!("Evaluating postcondition {name} failed.\n{why}"))
        }
        (_, Some(Role::Invariant(name) | Role::InitialProperty(name)), _) => (
            code::INVARIANT_ERROR,
            IN_INVARIANT,
            format!("Evaluating invariant {name} failed.\n{why}"),
        ),
        (_, Some(Role::ActionProperty(name)), _) => (
            code::ACTION_PROPERTY_ERROR,
            LIVENESS,
            format!("Evaluating action property {name} failed.\n{why}"),
        ),
        (_, Some(Role::Temporal), _) => (code::GENERAL, IN_TEMPORAL_FORMULA, why),
        (Breach::Assertion, None, _) => (
            code::ASSERTION,
            ASSERTION,
            format!("The first argument of Assert evaluated to FALSE.\n{why}"),
        ),
        (_, None, _) => (code::GENERAL, IN_SPEC, why),
    };
    out.error(code, text);
    if let Some(trace) = violation.trace.as_ref().filter(|_| initial.is_none()) {
        match violation.breach {
            Breach::Liveness => out.error(
                code::COUNTEREXAMPLE,
                "The following behavior constitutes a counter-example:\n",
            ),
            _ => out.error(code::BEHAVIOUR, "The behavior up to this point is:"),
        }
        states(out, trace, sources);
    }
    errors.for_each(|error| out.diagnostic(code::GENERAL, Class::Error, error, sources));
    exit
}

fn states(out: &mut Messages, trace: &Trace, sources: &Sources) {
    let (is_for_tool, shows_only_changes) =
        (out.dialect.is_for_tool, out.dialect.shows_only_changes);
    let lead = if is_for_tool { "" } else { "State " };
    for (index, state) in trace.states.iter().enumerate() {
        let mut shown = trace.shown(index);
        let head =
            if index == 0 { "<Initial predicate>".into() } else { heading(&state.action, sources) };
        if shows_only_changes && index > 0 {
            let before = trace.shown(index - 1);
            shown.retain(|pair| !before.contains(pair));
        }
        out.message(
            code::STATE,
            Class::State,
            format!("{lead}{}: {head}\n{}\n", index + 1, formula(shown)),
        );
    }
    match &trace.lasso {
        Some(Loop { back_to, action: Some(action) }) => {
            let (number, action) = (back_to + 1, heading(action, sources));
            let text = if is_for_tool {
                format!("{number}: Back to state: {action}\n")
            } else {
                format!("Back to state {number}: {action}\n")
            };
            out.message(code::BACK_TO_STATE, Class::State, text);
        }
        Some(_) => out.message(
            code::STUTTERING,
            Class::State,
            format!("{lead}{}: Stuttering", trace.states.len() + 1),
        ),
        None => {}
    }
}
