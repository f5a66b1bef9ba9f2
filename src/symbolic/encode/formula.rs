//! The term of a Boolean expression.

use super::form::Source;
use super::{Encoder, Env};
use crate::eval::Result;
use crate::ir::env::Bound;
use crate::ir::{Binder, Binding, ExprId, Kind, Op};
use crate::optimisation::Optimisation;
use crate::symbolic::arena::{CellId, Edge};
use crate::symbolic::circuit::{FALSE, TRUE, Term, Terms};
use crate::value::Value;

/// How a formula is used. A witness can stand for `\E` where the solver is asked to make the formula
/// true, and for `\A` where it is asked to make it false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Polarity {
    Positive,
    Negative,
    Both,
}

impl Polarity {
    fn flipped(self) -> Polarity {
        match self {
            Polarity::Positive => Polarity::Negative,
            Polarity::Negative => Polarity::Positive,
            Polarity::Both => Polarity::Both,
        }
    }
}

/// Whether [`Encoder::truth`] has a rule of its own for this.
pub fn is_formula(kind: &Kind) -> bool {
    use Op::*;
    match kind {
        Kind::And(_) | Kind::Or(_) | Kind::Bind(Binder::Forall | Binder::Exists, _) => true,
        Kind::Op(op, _) => matches!(
            op,
            Not | Equal
                | In
                | Subseteq
                | Unchanged
                | Enabled
                | Compose
                | MappedCompose
                | Less
                | AtMost
                | Greater
                | AtLeast
        ),
        _ => false,
    }
}

/// Comparing a cardinality with a number up to this needs only that many counters.
const MAX_THRESHOLD: i64 = 64;

impl Encoder<'_> {
    pub(super) fn truth(&mut self, expr: ExprId, env: Env, polarity: Polarity) -> Result<Term> {
        let program = self.program;
        let kind = program.kind(expr);
        let result = match kind {
            _ if program.facts(expr).constant
                && let Some(cell) = self.constant(expr)? =>
            {
                Ok(self.arena.truth(cell))
            }
            Kind::And(items) | Kind::Or(items) => {
                let is_or = matches!(kind, Kind::Or(_));
                let all = self.conjunction(items.iter(), |this, &item| {
                    Ok(this.truth(item, env, polarity)?.negated_if(is_or))
                });
                all.map(|all| all.negated_if(is_or))
            }
            Kind::If([test, then, otherwise])
                if *program.kind(*otherwise) == Kind::Literal(Value::Bool(true)) =>
            {
                let premise = self.truth(*test, env, polarity.flipped())?;
                let conclusion = self.guarded(premise, |this| this.truth(*then, env, polarity))?;
                Ok(self.arena.circuit.implies(premise, conclusion.unwrap_or(TRUE)))
            }
            Kind::Bind(binder @ (Binder::Forall | Binder::Exists), binding) => {
                self.memoized_truth(expr, env, polarity, |this| {
                    this.quantifier(expr, *binder == Binder::Exists, *binding, env, polarity)
                })
            }
            Kind::Op(op, operands) if is_formula(kind) => {
                self.relation(*op, operands, env, polarity)
            }
            Kind::Op(Op::Prime, operands) => {
                self.primed(|this| this.truth(operands[0], env, polarity))
            }
            Kind::Local(local)
                if let Bound::Thunk(thunk) = env.get(*local)
                    && let Some(cell) = self.cached(thunk.cache) =>
            {
                Ok(self.arena.truth(cell))
            }
            Kind::Call(..) if polarity != Polarity::Both => {
                self.memoized_truth(expr, env, polarity, |this| {
                    this.unfolded_truth(expr, env, polarity)
                })
            }
            _ if polarity != Polarity::Both => self.unfolded_truth(expr, env, polarity),
            _ => self.cell(expr, env).map(|cell| self.arena.truth(cell)),
        };
        result.map_err(|error| error.at(program.span(expr)))
    }

    fn memoized_truth(
        &mut self,
        expr: ExprId,
        env: Env,
        polarity: Polarity,
        compute: impl FnOnce(&mut Self) -> Result<Term>,
    ) -> Result<Term> {
        let cell = self.memoized(expr, env, (Some(polarity), None), |this| {
            compute(this).map(|term| this.arena.boolean(term))
        })?;
        Ok(self.arena.truth(cell))
    }

    fn unfolded_truth(&mut self, expr: ExprId, env: Env, polarity: Polarity) -> Result<Term> {
        match self.unfold(expr, env, &mut |this, inner, env| this.truth(inner, env, polarity))? {
            Some(cases) => Ok(self.arena.circuit.select(&cases)),
            None => self.cell(expr, env).map(|cell| self.arena.truth(cell)),
        }
    }

    /// All of some terms, each of which is reached only where those before it hold.
    pub(super) fn conjunction<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut term: impl FnMut(&mut Self, T) -> Result<Term>,
    ) -> Result<Term> {
        let depth = self.path.len();
        let mut terms = Terms::new();
        // `reached` is the conjunction of the first `folded` terms, and is built only on demand.
        let (mut reached, mut folded) = (TRUE, 0);
        let conjoin = || {
            for item in items {
                let (truth, undefined) = match self.apart(|this| term(this, item)) {
                    (Err(_), _)
                        if self.path.len() > depth
                            && !self.control.is_stopped()
                            && self.is_dead_end() =>
                    {
                        (FALSE, TRUE)
                    }
                    (truth, undefined) => (truth?, undefined),
                };
                if undefined != FALSE {
                    reached =
                        self.arena.circuit.all(terms[folded..].iter().copied().chain([reached]));
                    folded = terms.len();
                    let undefined = self.arena.circuit.and(reached, undefined);
                    self.arena.undefined_if(undefined);
                }
                match truth {
                    FALSE => return Ok(FALSE),
                    TRUE => {}
                    _ => terms.push(truth),
                }
                self.assume(truth);
            }
            Ok(self.arena.circuit.all(terms.iter().copied()))
        };
        let result = { conjoin }();
        self.path.truncate(depth);
        result
    }

    /// Whether every element passes a test, which the evaluator tries in ascending order.
    pub(super) fn for_all(
        &mut self,
        edges: &[Edge],
        mut test: impl FnMut(&mut Self, CellId) -> Result<Term>,
    ) -> Result<Term> {
        let mut results = Vec::new();
        for &Edge { element, guard } in edges {
            self.check_limits()?;
            let (passes, undefined) = self.on_path(guard, |this| test(this, element))?;
            let circuit = &mut self.arena.circuit;
            let (passes, undefined) =
                (circuit.implies(guard, passes.unwrap_or(TRUE)), circuit.and(guard, undefined));
            if passes != TRUE || undefined != FALSE {
                results.push((element, passes, undefined));
            }
        }
        if results.iter().any(|result| result.2 != FALSE) {
            let has_slots = results.iter().any(|result| !result.0.is_constant());
            self.arena.is_inexact |= has_slots;
            results.sort_by(|a, b| self.arena.value(a.0).cmp(&self.arena.value(b.0)));
            let mut reached = TRUE;
            for &(_, passes, undefined) in &results {
                let undefined = self.arena.circuit.and(reached, undefined);
                self.arena.undefined_if(undefined);
                reached = if has_slots { TRUE } else { self.arena.circuit.and(reached, passes) };
            }
        }
        Ok(self.arena.circuit.all(results.into_iter().map(|result| result.1)))
    }

    fn quantifier(
        &mut self,
        expr: ExprId,
        is_exists: bool,
        binding: Binding,
        env: Env,
        polarity: Polarity,
    ) -> Result<Term> {
        let passes = |this: &mut Self, element| {
            env.bind(binding.local, element, |env| {
                Ok(this.truth(binding.body, env, polarity)?.negated_if(is_exists))
            })
        };
        let may_witness =
            polarity == if is_exists { Polarity::Positive } else { Polarity::Negative };
        let binding = self.narrowed(expr, binding, env, may_witness);
        if may_witness
            && let Some(Edge { element, guard }) = self.witness_for(expr, binding.domain, env)?
        {
            // The evaluator stops at the first element that decides, and a witness may come later.
            self.arena.is_inexact = true;
            let passes = self.guarded(guard, |this| passes(this, element))?.unwrap_or(TRUE);
            return Ok(self.arena.circuit.implies(guard, passes).negated_if(is_exists));
        }
        if self.is_worth_eliminating(expr, binding.domain, env) {
            let decides = |this: &mut Self, element| {
                env.bind(binding.local, element, |env| {
                    Ok(this.truth(binding.body, env, Polarity::Both)?.negated_if(!is_exists))
                })
            };
            match self.for_the_best_member(binding.domain, env, decides) {
                Some(some) => return Ok(some.negated_if(!is_exists)),
                None => self.memory.listed.insert(expr),
            };
        }
        let all =
            self.expanding(expr, binding.domain, env, |this, edges| this.for_all(edges, passes))?;
        Ok(all.negated_if(is_exists))
    }

    fn relation(
        &mut self,
        op: Op,
        operands: &[ExprId],
        env: Env,
        polarity: Polarity,
    ) -> Result<Term> {
        match (op, operands) {
            (Op::Not, &[operand]) => Ok(!self.truth(operand, env, polarity.flipped())?),
            (Op::In, &[element, set]) => {
                let element = self.cell(element, env)?;
                self.member(element, Source::Expr(set, env))
            }
            (Op::Subseteq, &[left, right]) => {
                let left = self.cell(left, env)?;
                self.subset(left, Source::Expr(right, env))
            }
            (Op::Unchanged, &[operand]) => self.is_unchanged(operand, env),
            (Op::Enabled, &[action]) => self.enabled(action, env, polarity),
            (Op::Compose | Op::MappedCompose, _) => {
                self.composes(self.program.composition(op, operands), env, polarity)
            }
            (Op::Equal, &[left, right]) => {
                let (left, right) = (self.cell(left, env)?, self.cell(right, env)?);
                Ok(self.arena.checked_equal(left, right))
            }
            (Op::AtMost, &[left, right]) | (Op::AtLeast, &[right, left]) => {
                self.at_most(left, right, env)
            }
            (Op::Greater, &[left, right]) | (Op::Less, &[right, left]) => {
                Ok(!self.at_most(left, right, env)?)
            }
            _ => unreachable!("{op:?} is no relation"),
        }
    }

    pub(super) fn is_unchanged(&mut self, expr: ExprId, env: Env) -> Result<Term> {
        let (after, before) = (self.primed(|this| this.cell(expr, env))?, self.cell(expr, env)?);
        Ok(self.arena.checked_equal(after, before))
    }

    fn at_most(&mut self, left: ExprId, right: ExprId, env: Env) -> Result<Term> {
        for (counted, other, is_left) in [(left, right, true), (right, left, false)] {
            if let Kind::Op(Op::Cardinality, set) = self.program.kind(counted)
                && (self.program.facts(other).constant
                    || !matches!(self.program.kind(other), Kind::Op(Op::Cardinality, _)))
                && let (set, other) = (self.cell(set[0], env)?, self.cell(other, env)?)
                && !set.is_constant()
                && self.has(Optimisation::Counters)
                && let Some(&Value::Int(limit @ 0..=MAX_THRESHOLD)) = self.arena.value(other)
            {
                let edges = self.arena.edges(set)?;
                let guards: Vec<_> =
                    self.arena.distinct(&edges).into_iter().map(|edge| edge.guard).collect();
                let at_least = self.arena.thresholds(&guards, limit as usize + is_left as usize);
                return Ok(at_least.last().copied().unwrap_or(TRUE).negated_if(is_left));
            }
        }
        let (left, right) = (self.cell(left, env)?, self.cell(right, env)?);
        Ok(self.arena.at_most(left, right))
    }
}
