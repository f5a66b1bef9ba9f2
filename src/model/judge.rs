//! Judges concrete states and steps with the reference evaluator, and turns failures into verdicts.

use super::{Behaviour, Model, Property, Scope};
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::{self, Context, ErrorKind, Evaluator, Label, State, Witnesses};
use crate::ir::ExprId;
use crate::resolve::Assumption;

use crate::value::{Forms, Value};
use crate::verdict::{Action, Breach, Choice, Role, Trace, TraceState, Verdict, Violation, steps};

/// What is wrong at the end of a behaviour.
#[derive(Debug)]
pub enum Failure {
    Violated(Property),
    Deadlock,
    /// An error in a constraint, or in generating the initial states.
    Error(eval::Error),
    InProperty(Property, eval::Error),
    /// An error in generating the successors of the last state.
    InNext(eval::Error),
    /// An error in a state predicate or an action of a temporal formula.
    InTemporal(eval::Error),
}

impl Failure {
    /// `None` if it says nothing about the model.
    pub fn breach(&self) -> Option<Breach> {
        match self {
            Failure::Violated(_) => Some(Breach::Safety),
            Failure::Deadlock => Some(Breach::Deadlock),
            _ => Verdict::from(self.error()?.clone()).violation().map(|violation| violation.breach),
        }
    }

    pub fn error(&self) -> Option<&eval::Error> {
        match self {
            Failure::Violated(_) | Failure::Deadlock => None,
            Failure::Error(error)
            | Failure::InProperty(_, error)
            | Failure::InNext(error)
            | Failure::InTemporal(error) => Some(error),
        }
    }
}

impl From<eval::Error> for Failure {
    fn from(error: eval::Error) -> Self {
        Failure::Error(error)
    }
}

pub struct Judge<'m> {
    pub(super) model: &'m Model,
    pub evaluator: Evaluator<'m>,
    /// What the first state satisfies, if that is not the initial predicate.
    pub hypothesis: Option<Action>,
    forms: Option<Forms>,
}

impl<'m> Judge<'m> {
    pub fn new(model: &'m Model, context: &'m Context<'m>) -> Self {
        Judge { model, evaluator: Evaluator::new(context), hypothesis: None, forms: None }
    }

    pub(super) fn behaviour(&self) -> Behaviour {
        self.model.behaviour.expect("only a model with behaviours has states")
    }

    pub fn check_assumptions(&mut self) -> Result<(), Box<Verdict>> {
        self.model.assumptions.iter().try_for_each(|one| self.assume(one, Role::Assumption))
    }

    pub(super) fn assume(
        &mut self,
        assumption: &Assumption,
        role: Role,
    ) -> Result<(), Box<Verdict>> {
        let program = &self.model.program;
        let mut verdict = match self.evaluator.is_assumable(assumption.expr) {
            Ok(true) => return Ok(()),
            Ok(false) => {
                let kind =
                    if matches!(role, Role::Assumption) { "assumption" } else { "postcondition" };
                let error = Diagnostic::error(
                    program.span(assumption.expr),
                    format!("this {kind} is false"),
                );
                let violation = Violation::new(Breach::Assumption, "");
                Violation { name: assumption.name.clone(), diagnostics: vec![error], ..violation }
                    .into()
            }
            Err(error) => Verdict::from(error.traced(&program.outline)),
        };
        if let Verdict::Violated(violation) = &mut verdict {
            violation.role = Some(role);
        }
        Err(verdict.into())
    }

    fn check(&mut self, scope: Scope) -> Result<(), Failure> {
        for property in self.model.properties_of(scope) {
            let holds = self.evaluator.holds(property.expr);
            if !holds.map_err(|error| Failure::InProperty(property.clone(), error))? {
                return Err(Failure::Violated(property.clone()));
            }
        }
        Ok(())
    }

    pub fn check_state(&mut self, state: &[Value], is_initial: bool) -> Result<(), Failure> {
        self.evaluator.enter_state(state);
        self.check(Scope::States)?;
        if is_initial { self.check(Scope::InitialStates) } else { Ok(()) }
    }

    pub fn check_step(&mut self, state: &[Value], next: &[Value]) -> Result<(), Failure> {
        if self.model.properties_of(Scope::Steps).next().is_some() {
            self.in_step(state, next, |this| this.check(Scope::Steps))?;
        }
        Ok(())
    }

    /// The evaluator's level is that of the state being judged, which in a step is the primed one.
    fn in_step<R>(&mut self, from: &[Value], to: &[Value], run: impl FnOnce(&mut Self) -> R) -> R {
        let level = self.evaluator.level;
        self.evaluator.enter_step(from, to);
        self.evaluator.level = level.saturating_sub(1);
        let result = run(self);
        self.evaluator.level = level;
        result
    }

    fn first_false(&mut self, formulas: &[ExprId]) -> eval::Result<Option<usize>> {
        for (index, &formula) in formulas.iter().enumerate() {
            if !self.evaluator.can_hold(formula)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// The first constraint that keeps behaviours from going on from `state`, when it is reached from
    /// `previous`; by its place in [`Model::constraint_bounds`].
    pub fn cutting_constraint(
        &mut self,
        previous: Option<&[Value]>,
        state: &[Value],
    ) -> eval::Result<Option<usize>> {
        let (on_states, on_steps) = (&self.model.constraints, &self.model.action_constraints);
        if !on_states.is_empty() {
            self.evaluator.enter_state(state);
            if let Some(index) = self.first_false(on_states)? {
                return Ok(Some(index));
            }
        }
        let Some(previous) = previous.filter(|_| !on_steps.is_empty()) else { return Ok(None) };
        let index = self.in_step(previous, state, |this| this.first_false(on_steps))?;
        Ok(index.map(|index| on_states.len() + index))
    }

    pub fn is_within_constraints(
        &mut self,
        previous: Option<&[Value]>,
        state: &[Value],
    ) -> eval::Result<bool> {
        Ok(self.cutting_constraint(previous, state)?.is_none())
    }

    /// Checks that states are a behaviour of the model, and finds what is wrong at its end. With
    /// `look_ahead`, that includes having no successor. `Err` says why they are no behaviour.
    pub fn replay(
        &mut self,
        states: &[State],
        witnesses: &Witnesses,
        look_ahead: bool,
    ) -> Result<Option<Failure>, String> {
        let Behaviour { init, next } = self.behaviour();
        (self.evaluator.quiet, self.evaluator.witnesses) = (true, witnesses.clone());
        let Some(last) = states.last() else {
            self.evaluator.level = 0;
            return Ok(self
                .evaluator
                .initial_states(init, &mut |_, _| false)
                .err()
                .map(Failure::Error));
        };
        let mut is_within = Ok(true);
        for (index, state) in states.iter().enumerate() {
            let previous = index.checked_sub(1).map(|previous| &*states[previous]);
            self.evaluator.level = index;
            let follows = match previous {
                None => self.evaluator.is_initial(init, state),
                Some(previous) => self.evaluator.is_step(next, previous, state),
            };
            match follows.and_then(|follows| Ok(follows && is_within?)) {
                Ok(true) => {}
                Ok(false) => return Err(format!("state {} cannot follow", index + 1)),
                Err(error) if error.kind() == ErrorKind::Stopped => {
                    return Ok(Some(Failure::Error(error)));
                }
                Err(error) => {
                    return Err(format!(
                        "state {}: {}",
                        index + 1,
                        error.into_diagnostic().message
                    ));
                }
            }
            self.evaluator.level = index + 1;
            is_within = self.is_within_constraints(previous, state);
        }
        let judged = is_within.map_err(Failure::Error).and_then(|is_within| {
            self.check_state(last, states.len() == 1)?;
            if let [.., previous, _] = states {
                self.check_step(previous, last)?;
            }
            if look_ahead && is_within { self.check_successors(last) } else { Ok(()) }
        });
        Ok(judged.err())
    }

    /// Fails if generating the successors of `state` does, or if there should be some and are none.
    pub fn check_successors(&mut self, state: &[Value]) -> Result<(), Failure> {
        let mut is_stuck = true;
        let found = &mut |_, _, _| {
            is_stuck = false;
            false
        };
        let next = (self.behaviour().next, &self.model.actions.indices);
        self.evaluator.successors(next, state, found).map_err(Failure::InNext)?;
        if is_stuck && self.model.check_deadlock { Err(Failure::Deadlock) } else { Ok(()) }
    }

    pub fn verdict(&mut self, failure: Failure, states: Vec<State>) -> Verdict {
        let formula = if let Failure::Violated(it) = &failure { Some(it.expr) } else { None };
        let mut verdict = self.describe(failure, states.len(), states.last());
        if let (Verdict::Violated(violation), false) = (&mut verdict, states.is_empty()) {
            violation.trace = Some(self.trace(states.clone()));
            violation.because = formula.and_then(|formula| self.why_false(formula, &states));
        }
        self.explain_ending(&mut verdict);
        verdict
    }

    /// For a failure at the end of a behaviour of `count` states, which are no longer known.
    pub fn verdict_without_trace(&mut self, failure: Failure, count: usize) -> Verdict {
        let mut verdict = self.describe(failure, count, None);
        let why =
            "the trace could not be found again: the check was stopped, or the spec reads the time";
        if let Verdict::Violated(violation) = &mut verdict {
            violation.diagnostics.push(Diagnostic::warning(None, why));
        }
        verdict
    }

    fn describe(&mut self, failure: Failure, count: usize, last: Option<&State>) -> Verdict {
        self.evaluator.quiet = true;
        let when = match (count, &self.hypothesis) {
            (0, _) => "in the initial predicate".into(),
            (1, None) => "in an initial state".into(),
            (1, Some(name)) => format!("in a state that satisfies {name}"),
            (count, None) => format!("after {}", steps(count - 1)),
            (count, Some(name)) => {
                format!("{} after a state that satisfies {name}", steps(count - 1))
            }
        };
        let outline = &self.model.program.outline;
        let failed_evaluation = |error: eval::Error, when, amend: &dyn Fn(&mut Violation)| {
            failed_evaluation(error.traced(outline), when, amend)
        };
        match failure {
            Failure::Violated(property) => {
                let summary = format!("the {property} is violated {when}");
                Violation {
                    role: Some(property.role()),
                    name: Some(property.name),
                    ..Violation::new(Breach::Safety, summary)
                }
                .into()
            }
            Failure::Deadlock => {
                Violation::new(Breach::Deadlock, format!("no action is enabled {when}")).into()
            }
            Failure::Error(error) => failed_evaluation(error, when, &|_| ()),
            Failure::InProperty(property, error) => {
                failed_evaluation(error, when, &|violation| violation.role = Some(property.role()))
            }
            Failure::InTemporal(error) => {
                failed_evaluation(error, format!("in a temporal formula {when}"), &|violation| {
                    violation.role = Some(Role::Temporal)
                })
            }
            Failure::InNext(error) => {
                let next = self.behaviour().next;
                self.evaluator.level = count;
                let label = last.and_then(|last| self.evaluator.blame(next, last));
                let action = self.action(label, next);
                // A variable without a value is noticed only once the whole of `next` is through.
                let whole = Some(self.model.program.span(next));
                failed_evaluation(error, format!("in the action {action} {when}"), &|violation| {
                    for error in
                        violation.diagnostics.iter_mut().filter(|error| error.span == whole)
                    {
                        error.span = Some(action.span);
                    }
                })
            }
        }
    }

    pub fn trace(&mut self, states: Vec<State>) -> Trace {
        let next = self.behaviour().next;
        let was_quiet = std::mem::replace(&mut self.evaluator.quiet, true);
        self.evaluator.history = states.clone();
        let mut actions = Vec::new();
        for (index, pair) in states.windows(2).enumerate() {
            self.evaluator.level = index + 1;
            let label = self.evaluator.label_of(next, &pair[0], &pair[1]).ok().flatten();
            actions.push(self.action(label, next));
        }
        self.evaluator.quiet = was_quiet;
        self.trace_with(states, actions)
    }

    /// With the action of each step.
    pub fn trace_with(&mut self, states: Vec<State>, mut actions: Vec<Action>) -> Trace {
        let start =
            self.hypothesis.clone().unwrap_or_else(|| self.action(None, self.behaviour().init));
        actions.insert(0, start);
        let was_quiet = self.evaluator.quiet;
        // Nothing has evaluated the alias yet, and it may be there to write a picture of each state.
        self.evaluator.quiet = false;
        let aliases: Vec<_> = (0..states.len()).map(|index| self.alias(&states, index)).collect();
        let (mut extras, mut errors) = (vec![Vec::new(); states.len()], Vec::new());
        for (text, expr) in &self.model.extras {
            for (index, own) in extras.iter_mut().enumerate() {
                match self.value_along(*expr, &states, index) {
                    Ok(value) => own.push((text.clone(), value)),
                    Err(error) => errors
                        .push((format!("`{text}` has no value in state {}", index + 1), error)),
                }
            }
        }
        self.evaluator.quiet = was_quiet;
        let error = aliases.iter().find_map(|alias| alias.as_ref().err().cloned());
        let error = error
            .map(|error| ("the alias is not shown".into(), error))
            .into_iter()
            .chain(errors)
            .next();
        let warning = error.map(|(what, error)| {
            let error = error.into_diagnostic();
            Diagnostic {
                severity: Severity::Warning,
                message: format!("{what}: {}", error.message),
                ..error
            }
        });
        let states = itertools::izip!(actions, states, aliases, extras);
        let states = states.map(|(action, values, alias, extras)| TraceState {
            action,
            values,
            alias: alias.ok().flatten(),
            extras,
        });
        let forms =
            self.forms.get_or_insert_with(|| self.model.forms(self.evaluator.context())).clone();
        Trace {
            forms,
            warning,
            showing: self.model.showing.clone(),
            ..Trace::new(self.model.program.variables.clone(), states.collect())
        }
    }

    /// As in TLC, a state for which it gives no record is shown as it is.
    fn alias(&mut self, states: &[State], index: usize) -> eval::Result<Option<Value>> {
        let Some(alias) = self.model.alias else { return Ok(None) };
        let is_record =
            |value: &Value| matches!(value, Value::Function(fields) if fields.is_record());
        Ok(Some(self.value_along(alias, states, index)?).filter(is_record))
    }

    /// As in TLC, it may read the next state, and the last one stutters.
    fn value_along(&mut self, expr: ExprId, states: &[State], index: usize) -> eval::Result<Value> {
        self.evaluator.enter_step(&states[index], states.get(index + 1).unwrap_or(&states[index]));
        self.evaluator.level = index + 1;
        self.evaluator.value(expr)
    }

    /// Evaluates what a `TLCDefer` of the step, or of a constraint on it, has put off until it is taken.
    pub fn take_step(&mut self, from: &[Value], to: &[Value]) -> eval::Result<()> {
        let (next, model) = (self.behaviour().next, self.model);
        self.evaluator.run_deferred(|evaluator| {
            evaluator.is_step(next, from, to)?;
            evaluator.enter_state(to);
            evaluator.level += 1;
            let checked =
                model.constraints.iter().try_for_each(|&one| evaluator.can_hold(one).map(drop));
            evaluator.level -= 1;
            evaluator.enter_step(from, to);
            checked.and_then(|()| {
                model
                    .action_constraints
                    .iter()
                    .try_for_each(|&one| evaluator.can_hold(one).map(drop))
            })
        })
    }

    /// How the action with this index takes a step.
    pub fn label(&mut self, action: u32, from: &[Value], to: &[Value]) -> Action {
        let next = self.behaviour().next;
        let part = self.model.actions.all.get(action as usize).map_or(next, |action| action.expr);
        let was_quiet = std::mem::replace(&mut self.evaluator.quiet, true);
        let label = self.evaluator.explain(part, from, to).ok().flatten();
        self.evaluator.quiet = was_quiet;
        self.action(label, next)
    }

    pub(super) fn action(&self, label: Option<Label>, whole: ExprId) -> Action {
        let whole = self.model.describe(whole);
        let Some(label) = label else { return whole };
        let program = &self.model.program;
        let arguments = label
            .arguments
            .iter()
            .map(|argument| argument.as_ref().map_or("_".into(), Value::brief));
        let choice = |(at, (name, value)): (usize, &(_, Value))| Choice {
            name: Clone::clone(name),
            value: value.clone(),
            is_argument: at < label.outer_choices
                && label.arguments.iter().flatten().any(|it| it == value),
        };
        Action {
            name: label.def.map_or(whole.name, |def| program.def(def).name.clone()),
            arguments: arguments.collect(),
            context: label.context(program).map(|(name, value)| (name.into(), value)).collect(),
            choices: label.choices.iter().enumerate().map(choice).collect(),
            span: label.span,
        }
    }
}

fn failed_evaluation(
    error: eval::Error,
    when: String,
    amend: impl FnOnce(&mut Violation),
) -> Verdict {
    let mut verdict = Verdict::from(error);
    if let Verdict::Violated(violation) = &mut verdict {
        violation.summary = match violation.breach {
            Breach::Assertion => format!("an assertion fails {when}"),
            Breach::Undefined => format!("an expression has no value {when}"),
            _ => format!("an expression cannot be evaluated {when}"),
        };
        amend(violation);
    }
    verdict
}
