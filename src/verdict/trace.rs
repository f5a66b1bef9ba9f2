//! A behaviour, as it is shown.

use crate::diagnostic::Diagnostic;
use crate::eval::State;
use crate::ir::Variable;
use crate::source::Span;
use crate::value::{Forms, Value};
use std::sync::Arc;

#[derive(Debug)]
pub struct Trace {
    pub variables: Vec<Variable>,
    pub states: Vec<TraceState>,
    pub lasso: Option<Loop>,
    /// As in FSP, the actions tell the story, and the variables are the states of components.
    pub is_of_actions: bool,
    pub forms: Forms,
    /// Why the `ALIAS` has no value in some state.
    pub warning: Option<Diagnostic>,
}

impl Trace {
    pub fn new(variables: Vec<Variable>, states: Vec<TraceState>) -> Trace {
        Trace {
            variables,
            states,
            lasso: None,
            is_of_actions: false,
            forms: Forms::default(),
            warning: None,
        }
    }

    /// With only some of the variables, and no alias.
    pub fn cut_down(mut self, is_kept: impl Fn(usize) -> bool) -> Trace {
        fn kept<T: Clone, C: FromIterator<T>>(all: &[T], is_kept: impl Fn(usize) -> bool) -> C {
            all.iter()
                .enumerate()
                .filter(|pair| is_kept(pair.0))
                .map(|pair| pair.1.clone())
                .collect()
        }
        for state in &mut self.states {
            (state.values, state.alias) = (kept(&state.values, &is_kept), None);
        }
        self.forms.declared = kept(&self.forms.declared, &is_kept);
        Trace { variables: kept(&self.variables, &is_kept), warning: None, ..self }
    }

    /// The fields of a state's `ALIAS`, or else the variables.
    pub fn shown(&self, index: usize) -> Vec<(&str, &Value)> {
        let state = &self.states[index];
        match &state.alias {
            Some(Value::Function(fields)) => (fields.keys().iter().zip(fields.values()))
                .filter_map(|(name, value)| Some((name.as_str().ok()?.text(), value)))
                .collect(),
            _ => self.variables.iter().map(|variable| &*variable.name).zip(&state.values).collect(),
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
    /// The parameters that have values.
    pub context: Vec<(Arc<str>, Value)>,
    pub span: Span,
}

impl Action {
    pub fn new(name: impl Into<Arc<str>>, span: Span) -> Action {
        Action { name: name.into(), arguments: Vec::new(), context: Vec::new(), span }
    }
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
