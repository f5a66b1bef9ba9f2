//! A system as `step` sees it.

use super::scope::Scope;
use super::system::{Moves, System, word};
use super::{Model, explain};
use crate::diagnostic::Diagnostic;
use crate::eval::{Cause, State};
use crate::explicit::Word;
use crate::ir::Variable;
use crate::model::{Step, Steps, Walk};
use crate::syntax::fsp::ast::Expr;
use crate::value::Value;
use crate::verdict::{Action, Halt};

impl System {
    /// The state that has these values. `Err` is the index of one that names nothing.
    pub(super) fn read(&self, values: &[Value]) -> Result<Vec<Word>, usize> {
        let read = |(index, value): (usize, &Value)| {
            let number = match (self.components.get(index), value) {
                (Some(component), Value::Model(name) | Value::Str(name)) => {
                    (0..component.lts.states.len() as u32)
                        .find(|&state| *component.lts.name(state) == *name.text())
                }
                (None, &Value::Bool(truth)) => Some(truth.into()),
                _ => None,
            };
            number.map(word).ok_or(index)
        };
        values.iter().enumerate().map(read).collect()
    }
}

impl Walk for &System {
    fn variables(&self) -> Vec<Variable> {
        System::variables(self)
    }

    fn is_of_actions(&self) -> bool {
        true
    }

    fn word(&self, text: &str) -> Value {
        Value::Model(self.strings.get(text))
    }

    fn steps(&mut self, path: &[Step]) -> Steps {
        let Some(last) = path.last() else {
            return Steps::whole(vec![(self.start(), self.values(&self.initial()))]);
        };
        let mut moves = Moves::default();
        self.moves(&self.read(&last.1).expect("the walk has made this state"), &mut moves);
        Steps::whole(
            moves
                .iter()
                .map(|(action, span, target)| (self.shown(action, span), self.values(target)))
                .collect(),
        )
    }

    fn follows(&mut self, path: &[Step], state: &State, name: Option<&str>) -> Option<Action> {
        let fitting = self.steps(path).all.into_iter().filter(|choice| choice.1 == *state);
        Some(fitting.min_by_key(|choice| Some(&*choice.0.name) != name)?.0)
    }

    fn remarks(&mut self, path: &[Step]) -> Vec<String> {
        let Some(Ok(state)) = path.last().map(|last| self.read(&last.1)) else { return Vec::new() };
        match self.steps(path).all.is_empty() {
            _ if self.has_failed(&state) => self.failed(&state).map(explain::failure).collect(),
            true if self.has_ended(&state) => vec!["the system has ended".into()],
            true => self.stuck(&state).collect(),
            false => Vec::new(),
        }
    }

    /// It has no formulas, and its remarks say what each component waits for.
    fn causes(&mut self, _: &[Step], _: Option<&str>) -> Vec<Cause> {
        Vec::new()
    }
}

impl Model<'_> {
    /// The value of an expression over the file's constants.
    pub fn evaluate(&self, expr: &Expr) -> Result<String, Vec<Diagnostic>> {
        self.constants.value(expr, &Scope::default()).map(|value| value.to_string()).map_err(
            |halt| match halt {
                Halt::Refused(refusal) => refusal.errors,
                Halt::Decided(_) => Vec::new(),
            },
        )
    }
}
