//! Why a property is false at the end of a behaviour, or why the behaviour cannot go on.

use super::Judge;
use crate::eval::{Cause, State};
use crate::ir::{ExprId, Level, Outside};
use crate::verdict::{Breach, Role, Verdict};

impl Judge<'_> {
    /// For a formula that is false of the last state, or if it is an action, of the last step.
    pub fn why_false(&mut self, formula: ExprId, states: &[State]) -> Option<Cause> {
        let evaluator = &mut self.evaluator;
        (evaluator.level, evaluator.quiet) = (states.len(), true);
        match states {
            [.., from, to] if self.model.program.facts(formula).level == Level::Action => {
                evaluator.level -= 1;
                evaluator.enter_step(from, to);
            }
            _ => evaluator.enter_state(states.last()?),
        }
        // The registers and the draws may no longer be what they were.
        let is_false = self.model.is_repeatable() || matches!(evaluator.holds(formula), Ok(false));
        is_false.then(|| evaluator.why_false(formula))
    }

    /// For each action that is disabled in a state of this depth: its name, and what blocks it.
    pub fn disabled(&mut self, state: &State, depth: usize) -> Vec<(&str, Vec<Cause>)> {
        (self.evaluator.level, self.evaluator.quiet) = (depth, true);
        let actions = self.model.actions.all.iter().filter_map(|action| {
            let mut causes = self.evaluator.why_disabled(action.expr, state)?;
            for cause in &mut causes {
                cause.action.get_or_insert_with(|| action.name.to_string());
            }
            Some((&*action.name, causes))
        });
        actions.collect()
    }

    /// Says what blocks each action at the end of a deadlock, or of a log that is rejected.
    pub fn explain_ending(&mut self, verdict: &mut Verdict) {
        let (model, Verdict::Violated(violation)) = (self.model, verdict) else { return };
        let Some(trace) = &violation.trace else { return };
        let is_of_search = match violation.breach {
            Breach::Deadlock => false,
            _ if matches!(violation.role, Some(Role::Postcondition(_))) => true,
            Breach::Safety | Breach::Liveness if model.is_sequential() => true,
            _ => return,
        };
        self.evaluator.history = trace.states.iter().map(|state| state.values.clone()).collect();
        let last = &trace.states.last().expect("a trace has a state").values;
        let disabled = self.disabled(last, trace.states.len());
        if !is_of_search
            || disabled.len() == model.actions.all.len()
            || model.place_of(Outside::File).is_some()
        {
            violation.blocked = disabled.into_iter().flat_map(|action| action.1).collect();
        }
    }
}
