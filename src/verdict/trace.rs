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
    pub showing: Showing,
}

/// How the user wants to read a trace. The files for programs have all of it, whatever this says.
#[derive(Clone, Debug, Default)]
pub struct Showing {
    pub hidden: Vec<Arc<str>>,
    /// Whether a long trace has each state whole.
    pub is_full: bool,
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
            showing: Showing::default(),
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

    /// Those that are not hidden, and then the user's expressions.
    pub fn visible(&self, index: usize) -> Vec<(&str, &Value)> {
        let mut all = self.shown(index);
        all.retain(|(name, _)| !self.showing.hidden.iter().any(|hidden| **hidden == **name));
        all.extend(self.states[index].extras.iter().map(|(text, value)| (&**text, value)));
        all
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
    /// The user's expressions that have a value in it, by their text.
    pub extras: Vec<(Arc<str>, Value)>,
}

impl TraceState {
    pub fn new(action: Action, values: State) -> TraceState {
        TraceState { action, values, alias: None, extras: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: Arc<str>,
    /// In TLA+ syntax.
    pub arguments: Vec<String>,
    /// The parameters that have values.
    pub context: Vec<(Arc<str>, Value)>,
    /// From the outermost.
    pub choices: Vec<Choice>,
    pub span: Span,
}

/// What an `\E` has taken.
#[derive(Clone, Debug)]
pub struct Choice {
    pub name: Arc<str>,
    pub value: Value,
    /// Whether it is passed to the action, and so is shown with its name.
    pub is_argument: bool,
}

impl Action {
    pub fn new(name: impl Into<Arc<str>>, span: Span) -> Action {
        let (arguments, context, choices) = Default::default();
        Action { name: name.into(), arguments, context, choices, span }
    }

    /// Those that its arguments do not tell.
    pub fn own_choices(&self) -> impl Iterator<Item = &Choice> {
        self.choices.iter().filter(|choice| !choice.is_argument)
    }

    /// Its parameters and its choices. Of two with one name, the inner counts.
    pub fn picks(&self) -> indexmap::IndexMap<&str, &Value> {
        let choices = self.choices.iter().map(|it| (it.is_argument, &*it.name, &it.value));
        let parameters = self.context.iter().map(|(name, value)| (&**name, value));
        let of = |wanted| choices.clone().filter(move |it| it.0 == wanted).map(|it| (it.1, it.2));
        of(true).chain(parameters).chain(of(false)).collect()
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
