//! Finds the states that satisfy an initial predicate or an action, in TLC's way.
//!
//! The formula is walked from left to right. `x' = e`, `x' \in S` and `x' \subseteq S` assign `x'`
//! if it has no value yet, `\/` and `\E` branch, and anything else is a test. A guard, which is a
//! part that cannot assign, is evaluated with short circuits, where TLC branches on it and so finds
//! one state several times; those times are counted here, not repeated.

use super::expr::MAX_SIFTED;
use super::{Env, Error, ErrorKind, Evaluator, GIVEN, Result, State, Step, TARGET};

use crate::ir::{ActionForm, Assignment, Binding, Composition, ExprId, Kind, Level, Op, VarId};
use crate::value::{Value, mix};

/// Takes a solution and the number of ways to it. Returns true to end the search.
type Sink<'s, 'p> = &'s mut dyn FnMut(&mut Evaluator<'p>, u64) -> Result<bool>;

/// What is still to be satisfied after the current formula.
#[derive(Clone, Copy)]
enum Rest<'a> {
    Nothing,
    Conjuncts(&'a [ExprId], Env<'a>, &'a Rest<'a>),
    Instances(Binding, &'a [Value], Env<'a>, &'a Rest<'a>),
    Unchanged(&'a [ExprId], Env<'a>, &'a Rest<'a>),
    /// The second action of a composition, which takes the given step.
    Second(ExprId, Env<'a>, Step, &'a Rest<'a>),
    /// The end of a composition, after which the given step is back in force.
    Composed(Step, &'a Rest<'a>),
}

/// The index of the action that starts at an expression, if one does.
pub type ActionIndex = foldhash::HashMap<ExprId, u32>;

#[derive(Clone, Copy)]
pub(super) enum Tracker<'p> {
    Idle,
    Seeking(&'p ActionIndex),
    Inside(u32),
}

impl<'p> Evaluator<'p> {
    /// Gives each initial state to `found`, with the number of times that TLC would generate it,
    /// until `found` returns true.
    pub fn initial_states(
        &mut self,
        init: ExprId,
        found: &mut dyn FnMut(State, u64) -> bool,
    ) -> Result<bool> {
        self.aim_at_initial();
        self.choosing(|this| {
            this.solve(init, Env::EMPTY, &mut |this, ways| Ok(found(this.solution(init)?, ways)))
        })
    }

    /// Likewise for the successors of `state`, each with the index of its action.
    pub fn successors(
        &mut self,
        (next, actions): (ExprId, &'p ActionIndex),
        state: &[Value],
        found: &mut dyn FnMut(State, u64, u32) -> bool,
    ) -> Result<bool> {
        self.aim_at_successor(state);
        self.action = Tracker::Seeking(actions);
        let ended = self.choosing(|this| {
            this.solve(next, Env::EMPTY, &mut |this, ways| {
                let action = if let Tracker::Inside(action) = this.action { action } else { !0 };
                Ok(found(this.solution(next)?, ways, action))
            })
        });
        self.action = Tracker::Idle;
        ended
    }

    /// Likewise for a predicate that gives values to only some variables.
    pub fn assignments(
        &mut self,
        predicate: ExprId,
        found: &mut dyn FnMut(&[Option<Value>]) -> bool,
    ) -> Result<bool> {
        self.aim_at_initial();
        self.solve(predicate, Env::EMPTY, &mut |this, _| Ok(found(&this.states[TARGET])))
    }

    /// Primed and unprimed variables are the same here, for constant initialisers that use primes.
    pub(super) fn aim_at_initial(&mut self) {
        self.states[TARGET].fill(None);
        self.random.seed(self.salt.unwrap_or(self.context.settings.seed));
        self.step = Step { now: Some(TARGET), next: Some(TARGET) };
    }

    pub(super) fn aim_at_successor(&mut self, state: &[Value]) {
        self.enter_state(state);
        let digests = state.iter().map(Value::fingerprint);
        let salt =
            self.salt.map_or(self.context.settings.seed, |salt| mix(salt, self.level as u64));
        self.random.seed(digests.fold(salt, |seed, digest| seed.rotate_left(7) ^ digest));
        for ((slot, value), variable) in
            self.states[TARGET].iter_mut().zip(state).zip(&self.program.variables)
        {
            *slot = variable.frozen.then(|| value.clone());
        }
        self.step = Step { now: Some(GIVEN), next: Some(TARGET) };
    }

    pub(super) fn solution(&self, formula: ExprId) -> Result<State> {
        let values = self.states[TARGET].iter().zip(&self.program.variables);
        let value = |(value, variable): (&Option<Value>, &crate::ir::Variable)| {
            value.clone().ok_or_else(|| {
                let name = &variable.name;
                let error = match self.step.now {
                    Some(GIVEN) => {
                        Error::undefined(format!("a step of this action gives `{name}'` no value"))
                            .with_help(format!(
                                "if `{name}` should stay as it is, add `UNCHANGED {name}`"
                            ))
                    }
                    _ => Error::undefined(format!("an initial state gives `{name}` no value")),
                };
                error.at(self.program.span(formula))
            })
        };
        values.map(value).collect()
    }

    pub(super) fn solve(&mut self, formula: ExprId, env: Env, sink: Sink<'_, 'p>) -> Result<bool> {
        let ended = self.satisfy(formula, env, &Rest::Nothing, 1, sink);
        ended.map_err(|error| error.at(self.program.span(formula)))
    }

    /// Whether a formula is true, or can be made so by the variables that have no value yet.
    pub(super) fn passes(&mut self, formula: ExprId, env: Env) -> Result<bool> {
        match self.may_assign(formula, env) {
            true => self.solve(formula, env, &mut |_, _| Ok(true)),
            false => self.truth(formula, env),
        }
    }

    pub(super) fn may_assign(&self, formula: ExprId, env: Env) -> bool {
        self.step.next.is_some_and(|next| self.states[next].contains(&None))
            && !self.is_guard(formula, env)
    }

    /// Whether an action, or the start of one, has a solution in `state`.
    pub fn can_start(&mut self, action: ExprId, state: &[Value]) -> Result<bool> {
        self.aim_at_successor(state);
        self.choosing(|this| this.passes(action, Env::EMPTY))
    }

    pub(super) fn enabled(&mut self, action: ExprId, env: Env) -> Result<bool> {
        self.with_new_state(self.program.phantoms.len(), |this, next| {
            let step = Step { next: Some(next), ..this.step };
            this.within(step, |this| this.solve(action, env, &mut |_, _| Ok(true)))
        })
    }

    /// Whether the current step is one of `first \cdot second`.
    pub(super) fn composes(&mut self, parts: Composition, env: Env) -> Result<bool> {
        self.compose(parts, env, &Rest::Nothing, 1, &mut |_, _| Ok(true))
    }

    fn compose(
        &mut self,
        Composition { first, second, phantoms }: Composition,
        env: Env,
        rest: &Rest,
        ways: u64,
        sink: Sink<'_, 'p>,
    ) -> Result<bool> {
        let outer = self.step;
        self.with_new_state(phantoms, |this, middle| {
            let done = Rest::Composed(outer, rest);
            let rest = Rest::Second(second, env, Step { now: Some(middle), ..outer }, &done);
            this.within(Step { next: Some(middle), ..outer }, |this| {
                this.satisfy(first, env, &rest, ways, sink)
            })
        })
    }

    fn with_new_state<R>(&mut self, phantoms: usize, run: impl FnOnce(&mut Self, usize) -> R) -> R {
        let frozen = |(index, variable): (usize, &crate::ir::Variable)| {
            self.step
                .now
                .filter(|_| variable.frozen)
                .and_then(|now| self.states[now][index].clone())
        };
        let variables = self.program.variables.iter().enumerate().map(frozen);
        self.states.push(variables.chain(std::iter::repeat_n(None, phantoms)).collect());
        let result = run(self, self.states.len() - 1);
        self.states.pop();
        self.clock.retract();
        result
    }

    fn is_guard(&self, formula: ExprId, env: Env) -> bool {
        let assigning = if self.step.now == self.step.next { Level::State } else { Level::Action };
        env.level(self.program, formula) < assigning
    }

    fn satisfy(
        &mut self,
        formula: ExprId,
        env: Env,
        rest: &Rest,
        ways: u64,
        sink: Sink<'_, 'p>,
    ) -> Result<bool> {
        if let seeking @ Tracker::Seeking(actions) = self.action
            && let Some(&action) = actions.get(&formula)
        {
            self.action = Tracker::Inside(action);
            let ended = self.satisfy(formula, env, rest, ways, sink);
            self.action = seeking;
            return ended;
        }
        if matches!(rest, Rest::Nothing) && self.chooses_alone(formula, env) {
            return self.choosing_apart(|this| this.follow(formula, env, rest, ways, sink));
        }
        self.follow(formula, env, rest, ways, sink)
    }

    fn follow(
        &mut self,
        formula: ExprId,
        env: Env,
        rest: &Rest,
        ways: u64,
        sink: Sink<'_, 'p>,
    ) -> Result<bool> {
        if self.is_guard(formula, env) {
            return match self.ways(formula, env)? {
                0 => Ok(false),
                more => self.resume(rest, ways.saturating_mul(more), sink),
            };
        }
        let program = self.program;
        match program.action_form(formula) {
            ActionForm::And([]) => self.resume(rest, ways, sink),
            ActionForm::And([first, later @ ..]) => {
                self.satisfy(*first, env, &Rest::Conjuncts(later, env, rest), ways, sink)
            }
            ActionForm::Or(items) => items.iter().try_fold(false, |ended, &item| {
                Ok(ended || self.satisfy(item, env, rest, ways, sink)?)
            }),
            ActionForm::Exists(binding) => self.any_instance(formula, binding, env, |this, env| {
                let ended = this.satisfy(binding.body, env, rest, ways, sink)?;
                if ended && this.goal.is_some() && this.step.next == Some(TARGET) {
                    let bound = this.bound(binding.local, env)?;
                    this.picks.extend(bound.into_iter().rev());
                }
                Ok(ended)
            }),
            ActionForm::Forall(binding) if !self.witnesses.contains_key(&formula) => {
                let domain = self.domain(formula, binding.domain, env)?.listed();
                let domain =
                    domain.map_err(|fault| Error::from(fault).at(program.span(binding.domain)))?;
                self.resume(&Rest::Instances(binding, &domain, env, rest), ways, sink)
            }
            ActionForm::Unchanged(operand) => self.unchanged(operand, env, rest, ways, sink),
            ActionForm::Compose(parts) => self.compose(parts, env, rest, ways, sink),
            ActionForm::Assignment(Assignment { op, target, source })
                if let Some(target) = self.unassigned(target, env) =>
            {
                let then = &mut |this: &mut Self| this.resume(rest, ways, sink);
                let assigned = self.assign_from(formula, target, op, source, env, then);
                assigned.map_err(|error| error.at(program.span(formula)))
            }
            ActionForm::If(_) | ActionForm::Named
                if let Some(ended) = self.unfold(formula, env, &mut |this, inner, env| {
                    this.satisfy(inner, env, rest, ways, sink)
                })? =>
            {
                Ok(ended)
            }
            ActionForm::If(_)
            | ActionForm::Named
            | ActionForm::Forall(_)
            | ActionForm::Assignment(_)
            | ActionForm::Test => Ok(self.truth(formula, env)? && self.resume(rest, ways, sink)?),
        }
    }

    fn resume(&mut self, rest: &Rest, ways: u64, sink: Sink<'_, 'p>) -> Result<bool> {
        self.check_limits()?;
        match *rest {
            Rest::Nothing => sink(self, ways),
            Rest::Conjuncts([], _, rest)
            | Rest::Instances(_, [], _, rest)
            | Rest::Unchanged([], _, rest) => self.resume(rest, ways, sink),
            Rest::Conjuncts([first, later @ ..], env, rest) => {
                self.continue_with(*first, env, &Rest::Conjuncts(later, env, rest), ways, sink)
            }
            Rest::Instances(binding, [first, later @ ..], env, rest) => {
                let rest = Rest::Instances(binding, later, env, rest);
                env.bind(binding.local, first.clone(), |env| {
                    self.continue_with(binding.body, env, &rest, ways, sink)
                })
            }
            Rest::Unchanged([first, later @ ..], env, rest) => {
                self.unchanged(*first, env, &Rest::Unchanged(later, env, rest), ways, sink)
            }
            Rest::Second(action, env, step, rest) => {
                self.within(step, |this| this.satisfy(action, env, rest, ways, sink))
            }
            Rest::Composed(step, rest) => self.within(step, |this| this.resume(rest, ways, sink)),
        }
    }

    /// Once every variable has a value, what remains is only tested.
    fn continue_with(
        &mut self,
        formula: ExprId,
        env: Env,
        rest: &Rest,
        ways: u64,
        sink: Sink<'_, 'p>,
    ) -> Result<bool> {
        if self.step.next.is_none_or(|next| self.states[next].iter().all(Option::is_some)) {
            return Ok(self.truth(formula, env)? && self.resume(rest, ways, sink)?);
        }
        self.satisfy(formula, env, rest, ways, sink)
    }

    /// The state and variable that `expr` names, if that has no value yet.
    fn unassigned(&self, expr: ExprId, env: Env) -> Option<(usize, VarId)> {
        let (variable, primed) = env.variable(self.program, expr)?;
        let state = if primed { self.step.next? } else { self.step.now? };
        self.states[state].get(variable.index())?.is_none().then_some((state, variable))
    }

    fn assign_from(
        &mut self,
        formula: ExprId,
        target: (usize, VarId),
        op: Op,
        source: ExprId,
        env: Env,
        then: &mut dyn FnMut(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        if op == Op::Equal {
            let value = self.eval(source, env)?;
            return self.assign(target, value, then);
        }
        if let Some(goal) = self.goal_for(target).cloned() {
            return Ok(self.fits(&goal, op, source, env) && self.assign(target, goal, then)?);
        }
        // Witnesses could make an `ENABLED` false that the encoder has expanded without any.
        let set = match target.0 == TARGET && !self.witnesses.is_empty() {
            true => self.witnessed(formula, op, source, env)?,
            false => self.candidates(op, source, env)?,
        };
        // `ENABLED` stops at the first solution, so it may take from a set of any size.
        if target.0 == TARGET && matches!(set, Value::Lazy(_)) && !set.has_at_most(MAX_SIFTED) {
            set.listed()?;
        }
        set.elements()?
            .try_fold(false, |ended, element| Ok(ended || self.assign(target, element, then)?))
    }

    fn goal_for(&self, (state, variable): (usize, VarId)) -> Option<&Value> {
        self.goal.as_ref().filter(|_| state == TARGET).map(|goal| &goal[variable.index()])
    }

    fn assign(
        &mut self,
        target: (usize, VarId),
        value: Value,
        then: &mut dyn FnMut(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        let value = value.canonical();
        if self.goal_for(target).is_some_and(|goal| *goal != value) {
            return Ok(false);
        }
        let (state, variable) = target;
        self.states[state][variable.index()] = Some(value);
        let result = then(self);
        self.states[state][variable.index()] = None;
        self.clock.retract();
        result
    }

    /// Looks through definitions and tuples, down to variables.
    fn unchanged(
        &mut self,
        expr: ExprId,
        env: Env,
        rest: &Rest,
        ways: u64,
        sink: Sink<'_, 'p>,
    ) -> Result<bool> {
        let place = |this: &Self, error: Error| error.at(this.program.span(expr));
        match self.program.kind(expr) {
            Kind::Variable(_) | Kind::Op(Op::Mapped, _) => {
                if let Some((variable, _)) = &env.variable(self.program, expr)
                    && let Some(next) = self.step.next
                    && self.states[next].get(variable.index()) == Some(&None)
                {
                    let value = self.eval(expr, env)?;
                    return self.assign((next, *variable), value, &mut |this| {
                        this.resume(rest, ways, sink)
                    });
                }
            }
            Kind::Op(Op::Tuple, items) => {
                return self.resume(&Rest::Unchanged(items, env, rest), ways, sink);
            }
            Kind::Local(_) | Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                if let Some(ended) = self.unfold(expr, env, &mut |this, inner, env| {
                    this.unchanged(inner, env, rest, ways, sink)
                })? {
                    return Ok(ended);
                }
            }
            _ => {}
        }
        let (after, before) = (self.primed(expr, env)?, self.eval(expr, env)?);
        Ok(after.equals(&before).map_err(|fault| place(self, fault.into()))?
            && self.resume(rest, ways, sink)?)
    }

    /// The number of branches that TLC finds through a guard: zero exactly if it is false.
    fn ways(&mut self, guard: ExprId, env: Env) -> Result<u64> {
        // What a short circuit would not reach cannot fail.
        let add = |total: &mut u64, more: Result<u64>| {
            match more {
                Ok(more) => *total = total.saturating_add(more),
                Err(error) if *total == 0 || error.kind() == ErrorKind::Stopped => {
                    return Err(error);
                }
                Err(_) => {}
            }
            Ok(false)
        };
        let multiply = |total: &mut u64, factor: Result<u64>| {
            *total = total.saturating_mul(factor?);
            Ok::<_, Error>(*total == 0)
        };
        let (mut sum, mut product) = (0, 1);
        match self.program.action_form(guard) {
            ActionForm::Or(items) => {
                items.iter().try_for_each(|&item| add(&mut sum, self.ways(item, env)).map(drop))?;
                Ok(sum)
            }
            ActionForm::Exists(binding) => {
                self.any_element(guard, binding, env, |this, env| {
                    add(&mut sum, this.ways(binding.body, env))
                })?;
                Ok(sum)
            }
            ActionForm::And(items) => {
                for &item in items {
                    if multiply(&mut product, self.ways(item, env))? {
                        break;
                    }
                }
                Ok(product)
            }
            ActionForm::Forall(binding) => {
                self.any_element(guard, binding, env, |this, env| {
                    multiply(&mut product, this.ways(binding.body, env))
                })?;
                Ok(product)
            }
            ActionForm::If(_) | ActionForm::Named
                if let Some(ways) = self.unfold(guard, env, &mut Self::ways)? =>
            {
                Ok(ways)
            }
            ActionForm::If(_)
            | ActionForm::Named
            | ActionForm::Unchanged(_)
            | ActionForm::Compose(_)
            | ActionForm::Assignment(_)
            | ActionForm::Test => Ok(self.truth(guard, env)?.into()),
        }
    }
}
