//! What a spec is told of its model and of the end of its check, and the postconditions that may ask.

use super::{Judge, Model, Scope};
use crate::eval::{COUNTEREXAMPLE, State, action_record, state_record};
use crate::ir::{ExprId, Kind, Program};
use crate::value::Value;
use crate::verdict::{Action, Breach, Coverage, Finding, Role, Trace, Verdict, steps};

impl Judge<'_> {
    /// Fills the registers that only the model can: before the search, without its figures or a trace.
    pub fn inform(&self, coverage: &[Coverage], trace: Option<&Trace>) {
        let (model, context) = (self.model, self.evaluator.context());
        if model.may_read("spec") {
            context.provide("spec", model.description(coverage));
        }
        if model.may_read(COUNTEREXAMPLE) {
            context.provide(COUNTEREXAMPLE, counterexample(&model.program, trace));
        }
    }

    /// As in TLC they are evaluated after a violation too, which then remains the verdict.
    pub fn check_postconditions(&mut self, finding: &mut Finding) {
        let deepest = std::mem::take(&mut finding.deepest);
        let trace = finding.verdict.violation().and_then(|violation| violation.trace.as_ref());
        if self.model.postconditions.is_empty() || !finding.verdict.holds() && trace.is_none() {
            return;
        }
        self.inform(&finding.figures.coverage, trace);
        let checked = self.model.postconditions.iter().try_for_each(|one| {
            self.assume(one, Role::Postcondition(one.name.clone().unwrap_or_default()))
        });
        match (checked.map_err(|failed| *failed), &mut finding.verdict) {
            (Err(Verdict::Violated(failed)), Verdict::Violated(violation)) => {
                violation.diagnostics.extend(failed.diagnostics)
            }
            (Err(failed), verdict @ Verdict::Holds(_)) => {
                *verdict = self.with_deepest(failed, deepest)
            }
            _ => {}
        }
    }

    fn with_deepest(&mut self, mut verdict: Verdict, deepest: Vec<State>) -> Verdict {
        if let Verdict::Violated(violation) = &mut verdict
            && let (Breach::Assumption, Some(name)) = (violation.breach, &violation.name)
        {
            violation.summary = format!("the postcondition {name} is false");
            if let Some(length) = deepest.len().checked_sub(1) {
                violation.summary +=
                    &format!("; the search got no further than these {}", steps(length));
                violation.trace = Some(self.trace(deepest));
            }
        }
        self.explain_ending(&mut verdict);
        verdict
    }
}

fn set(elements: impl Iterator<Item = Value>) -> Value {
    Value::Set(elements.collect::<std::collections::BTreeSet<_>>().into_iter().collect())
}

/// `TLCExt!CounterExample`: the numbered states, and the steps between them.
pub fn counterexample(program: &Program, trace: Option<&Trace>) -> Value {
    let states = trace.map_or(&[][..], |trace| &trace.states);
    let numbered = |at: usize| {
        let record =
            states[at].alias.clone().unwrap_or_else(|| state_record(program, &states[at].values));
        Value::tuple([(at + 1).into(), record])
    };
    let step = |from: usize, Action { name, span, context, .. }: &Action, to: usize| {
        let context = context.iter().map(|(name, value)| (&**name, value.clone()));
        let action = Value::record(&program.strings, action_record(program, name, *span, context));
        Value::tuple([numbered(from), action, numbered(to)])
    };
    let closing = trace.and_then(|trace| trace.lasso.as_ref()).map(|lasso| {
        let stuttering = Action::new("UnnamedAction", states[lasso.back_to].action.span);
        step(states.len() - 1, lasso.action.as_ref().unwrap_or(&stuttering), lasso.back_to)
    });
    let steps = (1..states.len()).map(|at| step(at - 1, &states[at].action, at)).chain(closing);
    Value::record(
        &program.strings,
        [("state", set((0..states.len()).map(numbered))), ("action", set(steps))],
    )
}

impl Model {
    /// `TLCGet("spec")`.
    fn description(&self, coverage: &[Coverage]) -> Value {
        let (program, strings) = (&self.program, &self.program.strings);
        let record =
            |name: &str, span| Value::record(strings, action_record(program, name, span, []));
        let formula = |expr: ExprId| match program.kind(expr) {
            Kind::Call(def, _) => record(
                &program.def(*def).name,
                program.span(program.def(*def).body.unwrap_or(expr)),
            ),
            _ => record("UnnamedAction", program.span(expr)),
        };
        let properties = |scope| {
            set(self.properties_of(scope).map(|one| record(&one.name, program.span(one.expr))))
        };
        let actions = self.actions.all.iter().enumerate().map(|(index, action)| {
            let counts = coverage.get(index).and_then(|covered| covered.counts).unwrap_or_default();
            let counts = [("generated", counts.0), ("distinct", counts.1)];
            let counts = Value::record(
                strings,
                counts.map(|(name, count)| (name, num_bigint::BigInt::from(count).into())),
            );
            let fields = action_record(program, &action.name, action.span, []);
            Value::record(strings, fields.into_iter().chain([("coverage", counts)]))
        });
        let variables = program.variables.iter().filter(|variable| !variable.frozen);
        let parts = [
            ("inits", set(self.behaviour.iter().map(|behaviour| formula(behaviour.init)))),
            ("actions", set(actions)),
            ("temporals", set(self.fairness.iter().copied().map(formula))),
            ("invariants", properties(Scope::States)),
            ("impliedinits", properties(Scope::InitialStates)),
            ("impliedactions", properties(Scope::Steps)),
            (
                "impliedtemporals",
                set(self.liveness.goals.iter().map(|goal| record(&goal.name, goal.span))),
            ),
            ("variables", set(variables.map(|variable| record(&variable.name, variable.span)))),
            ("constraints", set(self.constraints.iter().copied().map(formula))),
            ("actionconstraints", set(self.action_constraints.iter().copied().map(formula))),
        ];
        Value::record(strings, parts)
    }
}
