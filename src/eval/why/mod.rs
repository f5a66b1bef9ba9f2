//! Why a formula is false, or an action disabled: the smallest part that is to blame.
//!
//! For an action, "false" is "has no solution, given what is assigned so far", so one descent serves
//! both. It evaluates a part before it goes into it. Where it cannot go on, it names the part that it
//! has come to, so what it names is always false.

mod alternatives;
mod misfit;
mod values;

use super::{Env, Evaluator, Result, Step};
use crate::ir::{Binder, Binding, ExprId, Kind, LocalId, Op};
use crate::source::Span;
use crate::value::Value;
use itertools::Itertools;
use std::sync::Arc;

/// The calls and loop turns that one explanation may take.
const FUEL: u64 = 5_000_000;
/// The most assignments of one conjunct under which those after it are looked into.
const MAX_TRIES: usize = 8;
/// The most conjuncts of a true conjunction that are shown.
const MAX_CONJUNCTS: usize = 8;

#[derive(Clone, Debug)]
pub struct Cause {
    pub span: Span,
    /// Only a condition, or a part of a negation, can be true.
    pub is_true: bool,
    /// The action that it disables, with the arguments that get furthest.
    pub action: Option<String>,
    /// The definitions that lead to it, from the outermost, each with the place of its call.
    pub calls: Vec<(Arc<str>, Span)>,
    /// The quantified names around it, from the outermost.
    pub bindings: Vec<(Arc<str>, Value)>,
    /// Those of its operands, and of the other names in it, by their text.
    pub values: Vec<(String, Value)>,
    /// Where in a large value the fault is.
    pub remark: Option<String>,
    /// The tests of `IF` and `=>` on the way to it.
    pub conditions: Vec<Cause>,
    /// What decides a disjunction, an `\E` or a negation.
    pub parts: Vec<Cause>,
    /// Whether there are more of them.
    pub is_cut_short: bool,
    /// In `[A]_v`, each component of `v` before and after the step.
    pub mapped: Vec<(String, [Value; 2])>,
    /// The conjuncts that hold on the way to it.
    progress: usize,
    /// For an equation, the places at which its sides differ.
    distance: usize,
}

impl Cause {
    fn new(span: Span, is_true: bool) -> Cause {
        Cause {
            span,
            is_true,
            action: None,
            calls: Vec::new(),
            bindings: Vec::new(),
            values: Vec::new(),
            remark: None,
            conditions: Vec::new(),
            parts: Vec::new(),
            is_cut_short: false,
            mapped: Vec::new(),
            progress: 0,
            distance: 0,
        }
    }

    fn after(self, conjuncts: usize) -> Cause {
        Cause { progress: self.progress + conjuncts, ..self }
    }

    fn under(mut self, bindings: &[(Arc<str>, Value)]) -> Cause {
        self.forget(bindings);
        self.bindings.splice(0..0, bindings.iter().cloned());
        self
    }

    /// Drops the values that these say already.
    fn forget(&mut self, bindings: &[(Arc<str>, Value)]) {
        self.values.retain(|own| !bindings.iter().any(|it| *it.0 == own.0 && it.1 == own.1));
        self.conditions.iter_mut().chain(&mut self.parts).for_each(|part| part.forget(bindings));
    }
}

impl Evaluator<'_> {
    /// For a formula that is false in the state or step last entered.
    pub fn why_false(&mut self, formula: ExprId) -> Cause {
        self.within_fuel(FUEL, |this| this.cause(formula, Env::EMPTY, false))
    }

    /// The first false guard of each branch of an action. `None` unless it is known to be disabled.
    pub fn why_disabled(&mut self, action: ExprId, state: &[Value]) -> Option<Vec<Cause>> {
        self.aim_at_successor(state);
        self.within_fuel(FUEL, |this| {
            let is_enabled = this.choosing(|this| this.passes(action, Env::EMPTY));
            matches!(is_enabled, Ok(false)).then(|| this.obstacles(action))
        })
    }

    /// `truth` is what the formula is known to come to.
    fn cause(&mut self, formula: ExprId, env: Env, truth: bool) -> Cause {
        // Evaluated again, a `Guess` would choose anew.
        if self.program.facts(formula).chooses {
            return Cause::new(self.program.span(formula), truth);
        }
        let inner = self.check_limits().and_then(|()| self.inner_cause(formula, env, truth));
        inner.ok().flatten().unwrap_or_else(|| self.atom(formula, env, truth))
    }

    fn inner_cause(&mut self, formula: ExprId, env: Env, truth: bool) -> Result<Option<Cause>> {
        let program = self.program;
        let whole = |parts| Cause { parts, ..Cause::new(program.span(formula), truth) };
        Ok(match (program.kind(formula), truth) {
            (Kind::And(items), false) => self.first_false(items, env)?,
            (Kind::And(items), true) if items.len() == 1 => Some(self.cause(items[0], env, true)),
            (Kind::And(items), true) => {
                let parts = items.iter().take(MAX_CONJUNCTS).map(|&it| self.cause(it, env, true));
                Some(Cause { is_cut_short: items.len() > MAX_CONJUNCTS, ..whole(parts.collect()) })
            }
            (Kind::Or(items), true) => {
                let first = items.iter().find(|&&item| matches!(self.passes(item, env), Ok(true)));
                first.map(|&item| self.cause(item, env, true))
            }
            (Kind::Or(_) | Kind::Bind(Binder::Exists, _), false) => {
                Some(self.disjunction(formula, env)?)
            }
            (Kind::Bind(Binder::Forall, binding), false)
            | (Kind::Bind(Binder::Exists, binding), true) => {
                self.deciding_instance(formula, *binding, env, truth)?
            }
            (Kind::If([test, yes, no]), _) => {
                let holds = self.truth(*test, env)?;
                let (condition, arm) =
                    (self.cause(*test, env, holds), if holds { yes } else { no });
                Some(if let Kind::Literal(_) = program.kind(*arm) {
                    whole(vec![condition])
                } else {
                    let mut cause = self.cause(*arm, env, truth);
                    cause.conditions.insert(0, condition);
                    cause.conditions.dedup_by_key(|condition| condition.span);
                    cause
                })
            }
            // `#` and `\notin` have no operand that the user wrote.
            (Kind::Op(Op::Not, operand), _)
                if program.span(operand[0]) != program.span(formula) =>
            {
                let inner = self.cause(operand[0], env, !truth);
                Some(if inner.is_true == truth { inner } else { whole(vec![inner]) })
            }
            (Kind::Op(Op::Equivalent, sides), _) => {
                let side = |&side: &ExprId| {
                    self.truth(side, env).map(|truth| self.cause(side, env, truth))
                };
                Some(whole(sides.iter().map(side).collect::<Result<_>>()?))
            }
            (Kind::Op(Op::Prime, operand), _) => {
                self.level += 1;
                let next = Step { now: self.step.next, next: None };
                let cause = self.within(next, |this| this.cause(operand[0], env, truth));
                self.level -= 1;
                let remarks = cause.remark.iter().map(String::as_str);
                let remark = remarks.chain(["this is in the next state"]).join("; ");
                Some(Cause { remark: Some(remark), ..cause })
            }
            _ if self.stands_for_formula(formula) => {
                let inner = self.unfold(formula, env, &mut |this, inner, env| {
                    let is_plain = matches!(program.kind(inner), Kind::Literal(_));
                    Ok((!is_plain).then(|| this.cause(inner, env, truth)))
                })?;
                inner.flatten().map(|cause| self.called(cause, formula))
            }
            _ => None,
        })
    }

    /// Whether it is a name for a formula that the user can read.
    fn stands_for_formula(&self, formula: ExprId) -> bool {
        match self.program.kind(formula) {
            Kind::Call(def, _) => !self.program.def(*def).built_in,
            kind => matches!(kind, Kind::Local(_) | Kind::CallLocal(..) | Kind::Let(..)),
        }
    }

    fn called(&self, mut cause: Cause, call: ExprId) -> Cause {
        if let Kind::Call(def, _) = self.program.kind(call) {
            let frame = (self.program.def(*def).name.clone(), self.program.span(call));
            cause.calls.retain(|other| *other != frame);
            cause.calls.insert(0, frame);
        }
        cause
    }

    fn first_false(&mut self, items: &[ExprId], env: Env) -> Result<Option<Cause>> {
        for (at, &item) in items.iter().enumerate() {
            if !self.passes(item, env)? {
                return Ok(Some(self.cause(item, env, false).after(at)));
            }
            if self.may_assign(item, env) {
                let mut causes = Vec::new();
                self.solve(item, env, &mut |this, _| {
                    causes.push(this.first_false(&items[at + 1..], env)?);
                    Ok(causes.len() == MAX_TRIES)
                })?;
                let furthest = causes.into_iter().flatten().rev().max_by_key(|it| it.progress);
                return Ok(furthest.map(|cause| cause.after(at + 1)));
            }
        }
        Ok(None)
    }

    fn deciding_instance(
        &mut self,
        quantifier: ExprId,
        binding: Binding,
        env: Env,
        truth: bool,
    ) -> Result<Option<Cause>> {
        let mut cause = None;
        self.any_element(quantifier, binding, env, |this, env| {
            if this.passes(binding.body, env)? == truth {
                let bound = this.bound(binding.local, env)?;
                cause = Some(this.cause(binding.body, env, truth).under(&bound));
            }
            Ok(cause.is_some())
        })?;
        // The end of a range says why this number is asked about.
        if let (Some(cause), Kind::Op(Op::Range, _)) =
            (&mut cause, self.program.kind(binding.domain))
        {
            let ends = self.atom(binding.domain, env, true).values.into_iter();
            cause.values =
                cause.values.drain(..).chain(ends).unique_by(|it| it.0.clone()).collect();
        }
        Ok(cause)
    }

    /// The names that a quantifier's local stands for: one, or those of a pattern such as `<<a, b>>`.
    pub(super) fn bound(&mut self, local: LocalId, env: Env) -> Result<Vec<(Arc<str>, Value)>> {
        let (name, value) = (&self.program.locals[local.index()].name, self.local(local, env)?);
        let pattern = name.strip_prefix("<<").and_then(|names| names.strip_suffix(">>"));
        Ok(match (pattern, &value) {
            (Some(names), Value::Tuple(items)) => {
                names.split(", ").map(Arc::from).zip(items.iter().cloned()).collect()
            }
            _ => vec![(name.clone(), value)],
        })
    }

    /// As it is written, on one line.
    fn quoted(&self, expr: ExprId) -> String {
        self.program.outline.sources.text(self.program.span(expr)).split_whitespace().join(" ")
    }
}
