//! Replays a step, and names the action that takes it.

use super::{Env, Evaluator, Result, WITNESSED_DOMAIN};
use crate::ir::{ActionForm, Binding, DefId, ExprId, Kind, Level, Program};
use crate::source::Span;
use crate::value::Value;
use itertools::Itertools;
use std::sync::Arc;

/// The innermost definition that a step's choice of disjuncts leads to.
#[derive(Clone, Debug)]
pub struct Label {
    /// `None` for a formula that is in no definition.
    pub def: Option<DefId>,
    /// `None` for an argument that has no value, such as an operator.
    pub arguments: Vec<Option<Value>>,
    /// The disjunct itself.
    pub span: Span,
    /// What each `\E` has taken, from the outermost.
    pub choices: Vec<(Arc<str>, Value)>,
    /// How many of those stand outside the definition.
    pub outer_choices: usize,
}

impl Label {
    /// The parameters that have values, by name.
    pub fn context<'p>(&self, program: &'p Program) -> impl Iterator<Item = (&'p str, Value)> {
        let params = self.def.into_iter().flat_map(|def| program.def(def).own_params());
        params.zip(&self.arguments).filter_map(|(param, value)| {
            Some((&*program.locals[param.index()].name, value.clone()?))
        })
    }
}

impl Evaluator<'_> {
    /// Whether `state` is among those that `init` generates.
    pub fn is_initial(&mut self, init: ExprId, state: &[Value]) -> Result<bool> {
        self.aim_at_initial();
        self.towards(state, |this| this.reaches_goal(init, Env::EMPTY))
    }

    /// Whether `next` generates `successor` from `state`.
    pub fn is_step(&mut self, next: ExprId, state: &[Value], successor: &[Value]) -> Result<bool> {
        self.aim_at_successor(state);
        let mut places = self.states[super::TARGET].iter().zip(successor);
        let frozen_agree =
            places.all(|(frozen, value)| frozen.as_ref().is_none_or(|frozen| frozen == value));
        Ok(frozen_agree && self.towards(successor, |this| this.reaches_goal(next, Env::EMPTY))?)
    }

    /// How it does, if it does.
    pub fn explain(
        &mut self,
        next: ExprId,
        state: &[Value],
        successor: &[Value],
    ) -> Result<Option<Label>> {
        if !self.is_step(next, state, successor)? {
            return Ok(None);
        }
        self.label_of(next, state, successor)
    }

    /// The same for what is known to be a step.
    pub fn label_of(
        &mut self,
        next: ExprId,
        state: &[Value],
        successor: &[Value],
    ) -> Result<Option<Label>> {
        self.aim_at_successor(state);
        self.towards(successor, |this| this.label(next, Env::EMPTY))
    }

    /// The disjunct of `next` in which generating the successors of `state` fails.
    pub fn blame(&mut self, next: ExprId, state: &[Value]) -> Option<Label> {
        self.aim_at_successor(state);
        let fails = |this: &mut Self, part, env: Env| {
            Ok(this.solve(part, env, &mut |this, _| this.solution(part).map(|_| false)).is_err())
        };
        self.first_label(|this| this.find(next, Env::EMPTY, false, &fails)).ok().flatten()
    }

    /// As [`Evaluator::any_element`], for an `\E` of an action. On the way to a given state, a large
    /// domain is gone through outwards from the element that fitted last: a long trace tends to take
    /// them in turn, and would otherwise take quadratic time.
    pub(super) fn any_instance(
        &mut self,
        quantifier: ExprId,
        binding: Binding,
        env: Env,
        mut visit: impl FnMut(&mut Self, Env) -> Result<bool>,
    ) -> Result<bool> {
        // In an `ENABLED`, the order decides whether an error is reached.
        let is_replay = self.goal.is_some()
            && self.step.next == Some(super::TARGET)
            && self.witnesses.is_empty()
            && self.program.shortcut(quantifier).is_none()
            && self.program.facts(binding.domain).constant;
        let domain = is_replay.then(|| self.eval(binding.domain, env).ok()).flatten();
        let Some(elements) = domain
            .filter(|domain| !domain.has_at_most(WITNESSED_DOMAIN))
            .and_then(|domain| domain.listed().ok())
        else {
            return self.any_element(quantifier, binding, env, visit);
        };
        let last = self.last_fits.get(&quantifier).copied().unwrap_or(0);
        for at in (last..elements.len()).interleave((0..last).rev()) {
            self.check_limits()?;
            if env.bind(binding.local, elements[at].clone(), |env| visit(self, env))? {
                self.last_fits.insert(quantifier, at);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn first_label(
        &mut self,
        find: impl Fn(&mut Self) -> Result<Option<Label>>,
    ) -> Result<Option<Label>> {
        let mut label = None;
        self.choosing(|this| {
            label = find(this)?;
            Ok(label.is_some())
        })?;
        Ok(label)
    }

    fn towards<R>(&mut self, goal: &[Value], run: impl FnOnce(&mut Self) -> R) -> R {
        self.goal = Some(goal.into());
        self.picks.clear();
        let result = run(self);
        self.goal = None;
        result
    }

    fn reaches_goal(&mut self, formula: ExprId, env: Env) -> Result<bool> {
        self.choosing(|this| {
            this.solve(formula, env, &mut |this, _| Ok(this.solution(formula).is_ok()))
        })
    }

    fn label(&mut self, action: ExprId, env: Env) -> Result<Option<Label>> {
        self.first_label(|this| {
            this.find(action, env, true, &|this, part, env| {
                this.solve(part, env, &mut |_, _| Ok(true))
            })
        })
    }

    /// The first disjunct that passes a test. To `refine` is to look for disjuncts inside
    /// conjunctions too, as in `guard /\ (A \/ B)`.
    fn find(
        &mut self,
        action: ExprId,
        env: Env,
        refine: bool,
        test: &impl Fn(&mut Self, ExprId, Env) -> Result<bool>,
    ) -> Result<Option<Label>> {
        let program = self.program;
        let mut found = None;
        match program.action_form(action) {
            _ if env.level(program, action) < Level::Action => {}
            ActionForm::Or(items) => {
                return items
                    .iter()
                    .find_map(|&item| self.find(item, env, refine, test).transpose())
                    .transpose();
            }
            ActionForm::Exists(binding) => {
                self.any_instance(action, binding, env, |this, env| {
                    found = this.find(binding.body, env, refine, test)?;
                    if let Some(label) = &mut found {
                        let bound = this.bound(binding.local, env)?;
                        label.outer_choices += if label.def.is_some() { bound.len() } else { 0 };
                        label.choices.splice(0..0, bound);
                    }
                    Ok(found.is_some())
                })?;
                return Ok(found);
            }
            ActionForm::Named if let Kind::Call(def, _) = program.kind(action) => {
                if program.def(*def).built_in {
                    return self.labelled(action, env, test);
                }
                return self.enter(action, env, |this, body, env| {
                    Ok(this
                        .find(body, env, refine, test)?
                        .map(|label| this.named(label, *def, env)))
                });
            }
            ActionForm::Named => {
                let inner = self.unfold(action, env, &mut |this, inner, env| {
                    this.find(inner, env, refine, test)
                })?;
                return Ok(inner.flatten());
            }
            ActionForm::And(items) if refine && test(self, action, env)? => {
                let acts = |&&item: &&ExprId| {
                    env.level(program, item) == Level::Action
                        && !matches!(program.action_form(item), ActionForm::Unchanged(_))
                };
                if let [&only] = items.iter().filter(acts).collect::<Vec<_>>()[..]
                    && matches!(
                        program.action_form(only),
                        ActionForm::Or(_) | ActionForm::Exists(_)
                    )
                    && let Ok(Some(label)) = self.find(only, env, refine, test)
                {
                    return Ok(Some(label));
                }
            }
            ActionForm::And(_)
            | ActionForm::Forall(_)
            | ActionForm::If(_)
            | ActionForm::Unchanged(_)
            | ActionForm::Compose(_)
            | ActionForm::Assignment(_)
            | ActionForm::Test => {}
        }
        self.labelled(action, env, test)
    }

    fn labelled(
        &mut self,
        action: ExprId,
        env: Env,
        test: &impl Fn(&mut Self, ExprId, Env) -> Result<bool>,
    ) -> Result<Option<Label>> {
        let span = self.program.span(action);
        self.picks.clear();
        Ok(test(self, action, env)?.then(|| {
            let choices = self.picks.drain(..).rev().collect();
            Label { def: None, arguments: Vec::new(), span, choices, outer_choices: 0 }
        }))
    }

    fn named(&mut self, label: Label, def: DefId, env: Env) -> Label {
        if label.def.is_some() {
            return label;
        }
        Label { def: Some(def), arguments: self.arguments(def, env), ..label }
    }

    /// `env` is that of the definition's body.
    fn arguments(&mut self, def: DefId, env: Env) -> Vec<Option<Value>> {
        let program = self.program;
        let argument = |&param: &crate::ir::LocalId| {
            let is_value = program.locals[param.index()].arity == 0;
            is_value.then(|| self.local(param, env).ok().map(Value::canonical)).flatten()
        };
        program.def(def).own_params().iter().map(argument).collect()
    }

    /// As in `Send(n1, 3)`, for a message. An argument that is unused is not worth much work, and
    /// must have no effect.
    pub(super) fn call_text(&mut self, def: DefId, env: Env) -> String {
        const FUEL: u64 = 1_000;
        let (name, was_quiet) =
            (&self.program.def(def).name, std::mem::replace(&mut self.quiet, true));
        let arguments = self.within_fuel(FUEL, |this| this.arguments(def, env));
        self.quiet = was_quiet;
        let mut texts = arguments.iter().map(|it| it.as_ref().map_or("_".into(), Value::brief));
        if arguments.is_empty() {
            name.to_string()
        } else {
            format!("{name}({})", texts.join(", "))
        }
    }
}
