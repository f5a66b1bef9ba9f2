//! A model as someone who walks through it sees it: the steps from where they stand.

use super::{Behaviour, Judge, Property, Scope};
use crate::diagnostic::Diagnostic;
use crate::eval::{self, Cause, State};
use crate::ir::Variable;
use crate::value::{Forms, Value};
use crate::verdict::Action;
use indexmap::IndexSet;

/// The most steps that are offered from one state.
pub const MAX_STEPS: usize = 1_000;

/// An action, and the state that it leads to.
pub type Step = (Action, State);

pub struct Steps {
    pub all: Vec<Step>,
    /// Why there may be more.
    pub gap: Option<Diagnostic>,
}

impl Steps {
    pub fn whole(all: Vec<Step>) -> Steps {
        Steps { all, gap: None }
    }
}

/// A `path` is the steps taken so far, of which the first leads to an initial state.
pub trait Walk {
    fn variables(&self) -> Vec<Variable>;
    fn forms(&self) -> Forms {
        Forms::default()
    }
    /// See [`super::Trace::is_of_actions`].
    fn is_of_actions(&self) -> bool;
    /// The string or the model value that a trace writes as this text.
    fn word(&self, text: &str) -> Value;
    fn steps(&mut self, path: &[Step]) -> Steps;
    /// An action that leads on to `state`; that with the name, if there are several.
    fn follows(&mut self, path: &[Step], state: &State, name: Option<&str>) -> Option<Action>;
    /// What is wrong, or of note, at the end.
    fn remarks(&mut self, path: &[Step]) -> Vec<String>;
    /// What disables the actions with this name at the end; without one, all that is false there.
    fn causes(&mut self, path: &[Step], action: Option<&str>) -> Vec<Cause>;
}

impl Walk for Judge<'_> {
    fn variables(&self) -> Vec<Variable> {
        self.model.program.variables.clone()
    }

    fn forms(&self) -> Forms {
        self.model.forms(self.evaluator.context())
    }

    fn is_of_actions(&self) -> bool {
        false
    }

    fn word(&self, text: &str) -> Value {
        let (program, word) = (&self.model.program, self.model.program.strings.get(text));
        let model = Value::Model(word.clone());
        if program.names().any(|name| name == model) {
            Value::Model(word)
        } else {
            Value::Str(word)
        }
    }

    fn steps(&mut self, path: &[Step]) -> Steps {
        let Behaviour { init, next } = self.behaviour();
        let mut found = IndexSet::new();
        let mut add = |state, action| found.insert((state, action)) && found.len() == MAX_STEPS;
        (self.evaluator.level, self.evaluator.quiet) = (path.len(), true);
        let is_cut_short = match path.last() {
            None => self.evaluator.initial_states(init, &mut |state, _| add(state, 0)),
            Some((_, from)) => self.evaluator.successors(
                (next, &self.model.actions.indices),
                from,
                &mut |state, _, action| add(state, action),
            ),
        };
        let step = |(state, action): (State, u32)| match path.last() {
            None => (self.action(None, init), state),
            Some((_, from)) => (self.label(action, from, &state), state),
        };
        let all = found.into_iter().map(step).collect();
        let too_many =
            || Diagnostic::warning(None, format!("only the first {MAX_STEPS} steps are offered"));
        Steps {
            all,
            gap: is_cut_short
                .map_or_else(|error| Some(error.into_diagnostic()), |is| is.then(too_many)),
        }
    }

    fn follows(&mut self, path: &[Step], state: &State, _: Option<&str>) -> Option<Action> {
        let Behaviour { init, next } = self.behaviour();
        self.evaluator.level = path.len();
        match path.last() {
            None => self.evaluator.is_initial(init, state).ok()?.then(|| self.action(None, init)),
            Some((_, from)) => self
                .evaluator
                .explain(next, from, state)
                .ok()?
                .map(|label| self.action(Some(label), next)),
        }
    }

    fn remarks(&mut self, path: &[Step]) -> Vec<String> {
        let Some(((_, state), before)) = path.split_last() else { return Vec::new() };
        let remark = |(property, error): (&Property, Option<eval::Error>)| match error {
            None => format!("the {property} is violated"),
            Some(error) => {
                format!("the {property} has no value: {}", error.into_diagnostic().message)
            }
        };
        let mut remarks: Vec<_> = self.faults(path).into_iter().map(remark).collect();
        let previous = before.last().map(|step| &*step.1);
        if matches!(self.is_within_constraints(previous, state), Ok(false)) {
            remarks.push("this is outside the constraints, so a check would not go on".into());
        }
        remarks
    }

    fn causes(&mut self, path: &[Step], action: Option<&str>) -> Vec<Cause> {
        let Some((_, state)) = path.last() else { return Vec::new() };
        let states: Vec<_> = path.iter().map(|step| step.1.clone()).collect();
        let violated =
            self.faults(path).into_iter().filter(|it| it.1.is_none() && action.is_none());
        let mut causes: Vec<_> =
            violated.filter_map(|it| self.why_false(it.0.expr, &states)).collect();
        let disabled = self.disabled(state, path.len()).into_iter();
        causes.extend(
            disabled.filter(|it| action.is_none_or(|name| it.0 == name)).flat_map(|it| it.1),
        );
        causes
    }
}

impl<'m> Judge<'m> {
    /// The properties that are false at the end, or that have an error.
    fn faults(&mut self, path: &[Step]) -> Vec<(&'m Property, Option<eval::Error>)> {
        self.evaluator.level = path.len();
        let fault = |property: &'m Property| {
            match (property.scope, path) {
                (Scope::States, [.., last]) | (Scope::InitialStates, [last]) => {
                    self.evaluator.enter_state(&last.1)
                }
                (Scope::Steps, [.., from, to]) => self.evaluator.enter_step(&from.1, &to.1),
                _ => return None,
            }
            let holds = self.evaluator.holds(property.expr);
            (!matches!(holds, Ok(true))).then(|| (property, holds.err()))
        };
        self.model.properties.iter().filter_map(fault).collect()
    }
}
