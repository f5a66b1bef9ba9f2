//! The cell of an expression.

use super::{Encoder, Env, Polarity, Step};
use crate::eval::{Error, Result};
use crate::ir::env::Bound;
use crate::ir::{Binder, Binding, ExprId, Kind, LocalId, Op};
use crate::symbolic::arena::{CellId, Edge};
use crate::symbolic::circuit::{FALSE, TRUE};
use std::rc::Rc;

impl Encoder<'_> {
    pub(super) fn cell(&mut self, expr: ExprId, env: Env) -> Result<CellId> {
        let program = self.program;
        let kind = program.kind(expr);
        let result = match kind {
            Kind::Literal(value) => return Ok(self.arena.constant(value.clone())),
            Kind::Local(local) => return self.local(*local, env),
            _ if program.facts(expr).constant
                && let Some(cell) = self.constant(expr)? =>
            {
                return Ok(cell);
            }
            Kind::Call(..)
            | Kind::Bind(Binder::Choose | Binder::Filter | Binder::Map | Binder::Function, _) => {
                self.memoized(expr, env, (None, None), |this| this.compute(expr, kind, env))
            }
            _ => self.compute(expr, kind, env),
        };
        result.map_err(|error| error.at(program.span(expr)))
    }

    pub(super) fn local(&mut self, local: LocalId, env: Env) -> Result<CellId> {
        match env.get(local) {
            Bound::Value(cell) => Ok(*cell),
            Bound::Thunk(thunk) => self.force(thunk),
        }
    }

    fn compute(&mut self, expr: ExprId, kind: &Kind, env: Env) -> Result<CellId> {
        match kind {
            Kind::Literal(_) | Kind::Local(_) => self.cell(expr, env),
            Kind::Variable(variable) => {
                self.memory.reads.now = true;
                let cell = self.step.now.as_ref().and_then(|now| now.cells[variable.index()]);
                Ok(cell.unwrap_or_else(|| self.arena.never()))
            }
            Kind::Op(Op::Mapped, operands) => {
                self.memory.reads.now = true;
                let places = self
                    .step
                    .now
                    .as_ref()
                    .map_or(self.program.variables.len(), |now| now.cells.len());
                self.cell(self.program.mapped(operands, places), env)
            }
            Kind::Call(def, args) if let Some(cell) = self.call_by_cases(*def, args, env)? => {
                Ok(cell)
            }
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                Ok(self.enter(expr, env, Self::cell)?.unwrap_or(CellId::NEVER))
            }
            Kind::If(_) => {
                let arms = self.unfold(expr, env, &mut Self::cell)?.expect("an IF unfolds");
                Ok(self.arena.merge(arms))
            }
            _ if super::formula::is_formula(kind) => {
                let truth = self.truth(expr, env, Polarity::Both)?;
                Ok(self.arena.boolean(truth))
            }
            Kind::Bind(Binder::Choose, binding) => {
                let binding = &self.narrowed(expr, *binding, env, false);
                if self.is_costly_to_list(binding.domain, env)
                    && let Some(cell) = self.by_real_values(expr, env)?
                {
                    return Ok(cell);
                }
                self.choose(*binding, env)
            }
            Kind::Bind(Binder::Filter, binding) => {
                let Binding { local, domain, body } = &self.narrowed(expr, *binding, env, false);
                let edges = self
                    .elements(*domain, env)
                    .map_err(|error| error.advised(|| env.nearest_form(self.program, expr)))?;
                self.filter(&edges, |this, element| {
                    env.bind(*local, element, |env| this.truth(*body, env, Polarity::Both))
                })
            }
            Kind::Bind(Binder::Map, Binding { local, domain, body }) => {
                let edges = self.elements(*domain, env)?;
                let cases = edges.iter().map(|edge| (edge.guard, edge.element)).collect();
                let images = self.each(cases, |this, element| {
                    env.bind(*local, element, |env| this.cell(*body, env))
                })?;
                self.arena.set(
                    images.into_iter().map(|(guard, element)| Edge { element, guard }).collect(),
                )
            }
            Kind::Bind(_, binding) => self.function(binding.domain, env, |this, key| {
                env.bind(binding.local, key, |env| this.cell(binding.body, env))
            }),
            Kind::Recursive(itself, binding) => env.bind_recursive(*itself, expr, |env| {
                let Bound::Thunk(thunk) = env.get(*itself) else {
                    unreachable!("it was just bound")
                };
                self.function(binding.domain, env, |this, key| this.force_at(thunk, key))
            }),
            Kind::Update { function, key, old, value } => {
                let (function, key) = (self.cell(*function, env)?, self.cell(*key, env)?);
                self.update(function, key, |this, previous| {
                    env.bind(*old, previous, |env| this.cell(*value, env))
                })
            }
            Kind::Op(op, operands) => self.operate(expr, *op, operands, env),
            Kind::Unsupported(what, _) => Err(Error::unsupported(what)),
            Kind::And(_) | Kind::Or(_) | Kind::Lambda(..) => {
                unreachable!("a formula is handled, and an operator is no value")
            }
        }
    }

    pub(super) fn elements(&mut self, set: ExprId, env: Env) -> Result<Rc<[Edge]>> {
        let cell = self.cell(set, env)?;
        self.arena.edges(cell).map_err(|error| error.at(self.program.span(set)))
    }

    pub(super) fn filter(
        &mut self,
        edges: &[Edge],
        mut test: impl FnMut(&mut Self, CellId) -> Result<crate::symbolic::circuit::Term>,
    ) -> Result<CellId> {
        let mut kept = Vec::new();
        for &Edge { element, guard } in edges {
            self.check_limits()?;
            let passes = self.guarded(guard, |this| test(this, element))?.unwrap_or(FALSE);
            kept.push(Edge { element, guard: self.arena.circuit.and(guard, passes) });
        }
        Ok(self.arena.set_of_edges(kept))
    }

    fn choose(&mut self, Binding { local, domain, body }: Binding, env: Env) -> Result<CellId> {
        let edges = self.elements(domain, env)?;
        let (mut cases, mut is_found) = (Vec::new(), FALSE);
        let mut edges = self.arena.by_value(&edges).into_iter().peekable();
        let fits = |this: &mut Self, guard, element| {
            let fits = this.guarded(guard, |this| {
                env.bind(local, element, |env| this.truth(body, env, Polarity::Both))
            })?;
            Ok::<_, Error>(this.arena.circuit.and(guard, fits.unwrap_or(FALSE)))
        };
        while let Some(Edge { element, guard }) = edges.next_if(|edge| edge.element.is_constant()) {
            let is_tried = self.arena.circuit.and(guard, !is_found);
            let is_chosen = fits(self, is_tried, element)?;
            cases.push((is_chosen, element));
            is_found = self.arena.circuit.or(is_found, is_chosen);
            self.check_limits()?;
        }
        let mut least = self.arena.merge(cases);
        for Edge { element, guard } in edges {
            let is_less = self.arena.less(element, least)?;
            let is_earlier = self.arena.circuit.or(!is_found, is_less);
            let is_tried = self.arena.circuit.and(guard, is_earlier);
            let (is_chosen, undefined) = self.apart(|this| fits(this, is_tried, element));
            // A later slot may be smaller and fit, and the evaluator would then not get to this one.
            self.arena.maybe_undefined_if(undefined);
            let is_chosen = is_chosen?;
            least = self.arena.ite(is_chosen, element, least);
            is_found = self.arena.circuit.or(is_found, is_chosen);
        }
        self.arena.undefined_if(!is_found);
        Ok(least)
    }

    fn operate(&mut self, expr: ExprId, op: Op, operands: &[ExprId], env: Env) -> Result<CellId> {
        match (op, operands) {
            (Op::Apply, &[function, key]) => {
                let key = self.cell(key, env)?;
                self.apply(function, key, env)
            }
            (Op::Intersection | Op::Difference, &[left, right]) => {
                self.narrow(op, left, right, env)
            }
            (Op::Prime, &[operand]) => self.primed(|this| this.cell(operand, env)),
            (Op::FoldSet | Op::FoldSeq, &[operator, base, collection]) => {
                self.fold(op, operator, base, collection, env)
            }
            (Op::Fails, _) => Err(Error::unsupported("`AssertError` in the symbolic engine")),
            (Op::Defer, _) => Ok(CellId::TRUE),
            (Op::Assert, &[condition, _]) => {
                let holds = self.truth(condition, env, Polarity::Both)?;
                self.arena.undefined_if(!holds);
                Ok(CellId::TRUE)
            }
            (Op::Generate, &[size]) => self.generate(expr, size, env),
            (Op::Guess, &[set]) => self.guess(expr, set, env),
            (
                Op::Always | Op::Eventually | Op::LeadsTo | Op::WeakFairness | Op::StrongFairness,
                _,
            ) => Ok(self.arena.never()),
            _ => {
                let cells = operands.iter().map(|&operand| self.cell(operand, env));
                let cells = cells.collect::<Result<smallvec::SmallVec<[CellId; 4]>>>()?;
                self.primitive(op, &cells)
            }
        }
    }

    pub(super) fn primed<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let read_now = std::mem::take(&mut self.memory.reads.now);
        self.level += 1;
        let result = self.within(Step { now: self.step.next.clone(), next: None }, run);
        self.level -= 1;
        self.memory.reads.next |= std::mem::replace(&mut self.memory.reads.now, read_now);
        result
    }

    fn fold(
        &mut self,
        op: Op,
        operator: ExprId,
        base: ExprId,
        collection: ExprId,
        env: Env,
    ) -> Result<CellId> {
        let (base, collection) = (self.cell(base, env)?, self.cell(collection, env)?);
        let step = |this: &mut Self, guard, so_far, item| {
            this.check_limits()?;
            let applied = this.guarded(guard, |this| {
                env.apply(this.program, operator, [so_far, item], |body, env| this.cell(body, env))
            })?;
            Ok::<_, Error>(applied.unwrap_or(CellId::NEVER))
        };
        if op == Op::FoldSet {
            let edges = self.arena.edges(collection)?;
            return self.arena.ascending(&edges)?.into_iter().try_fold(
                base,
                |so_far, Edge { element, guard }| {
                    let applied = step(self, guard, so_far, element)?;
                    Ok(self.arena.ite(guard, applied, so_far))
                },
            );
        }
        // The results for all prefixes are merged at the end, which keeps each of them simple.
        let (length, items) = self.arena.parts(collection)?;
        let mut prefixes = vec![base];
        for (index, &item) in items.iter().enumerate() {
            let is_there = self.arena.is_longer(length, index);
            prefixes.push(step(self, is_there, prefixes[index], item)?);
        }
        let lengths = self.arena.lengths(length, items.len());
        debug_assert!(lengths.len() != 1 || lengths[0].0 == TRUE);
        Ok(self
            .arena
            .merge(lengths.into_iter().map(|(guard, length)| (guard, prefixes[length])).collect()))
    }
}
