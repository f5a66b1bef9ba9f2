//! Builds, updates and applies functions. One that is only applied is never built.

use super::form::Source;
use super::{Encoder, Env, Then};
use crate::eval::{ErrorKind, Result};
use crate::ir::env::Bound;
use crate::ir::{Binder, Binding, ExprId, Kind, Op};
use crate::symbolic::arena::{Cases, CellId, Entry, Type};
use crate::symbolic::circuit::TRUE;
use crate::value::Value;

impl<'m> Encoder<'m> {
    pub(super) fn function(
        &mut self,
        domain: ExprId,
        env: Env,
        mut value: impl FnMut(&mut Self, CellId) -> Result<CellId>,
    ) -> Result<CellId> {
        let edges = self.elements(domain, env)?;
        let keys = self
            .arena
            .distinct(&edges)
            .into_iter()
            .map(|edge| (edge.guard, edge.element))
            .collect();
        let values = self.each(keys, |this, key| Ok((key, value(this, key)?)))?;
        let function = self.arena.function_of_entries(
            values.into_iter().map(|(guard, (key, value))| Entry { key, guard, value }).collect(),
        );
        let starts_at_one = matches!(self.program.kind(domain), Kind::Op(Op::Range, ends) if *self.program.kind(ends[0]) == Kind::Literal(Value::Int(1)));
        Ok(if starts_at_one { self.arena.as_sequence(function).1 } else { function })
    }

    /// `[function EXCEPT ![key] = ...]`, where `value` is given the previous value.
    pub(super) fn update(
        &mut self,
        function: CellId,
        key: CellId,
        mut value: impl FnMut(&mut Self, CellId) -> Result<CellId>,
    ) -> Result<CellId> {
        let cases = self.arena.cases_of_type(function, Type::Function);
        let results = self.each(cases, |this, function| {
            let entries = this.arena.entries(function);
            let (found, is_missing) = this.arena.find(&entries, key);
            // A few entries are updated each from its own previous value, which keeps them apart.
            if found.len() <= 8 {
                let changes = this.each(found, |this, position| {
                    Ok((position, value(this, entries[position].value)?))
                })?;
                return Ok(this.arena.updated(
                    function,
                    changes
                        .into_iter()
                        .map(|(guard, (position, new))| (guard, position, new))
                        .collect(),
                ));
            }
            let previous = this.arena.merge(
                found.iter().map(|&(guard, position)| (guard, entries[position].value)).collect(),
            );
            let new =
                this.guarded(!is_missing, |this| value(this, previous))?.unwrap_or(CellId::NEVER);
            Ok(this.arena.updated(
                function,
                found.into_iter().map(|(guard, position)| (guard, position, new)).collect(),
            ))
        })?;
        Ok(self.arena.merge(results))
    }

    pub(super) fn apply(&mut self, function: ExprId, key: CellId, env: Env) -> Result<CellId> {
        let program = self.program;
        match program.kind(function) {
            Kind::Variable(_) | Kind::Op(..) => {}
            Kind::Local(local) if let Bound::Thunk(thunk) = env.get(*local) => {
                if let Some(function) = self.cached(thunk.cache) {
                    return self.arena.apply(function, key);
                }
                if thunk.env.is_function_former(program, thunk.expr) {
                    return self.at_each_point(key, |this, key| this.force_at(thunk, key));
                }
            }
            Kind::Bind(Binder::Function, _) | Kind::Recursive(..) => {
                return self.at_each_point(key, |this, key| {
                    this.memoized(function, env, (None, Some(key)), |this| {
                        let values = this
                            .select(function, key, env, &mut Self::cell)?
                            .expect("a constructor has points");
                        Ok(this.arena.merge(values))
                    })
                });
            }
            _ if env.is_function_former(program, function) => {
                let values = self
                    .unfold(function, env, &mut |this, inner, env| this.apply(inner, key, env))?;
                return Ok(self.arena.merge(values.expect("a call, a LET or an IF unfolds")));
            }
            _ => {}
        }
        match self.cell(function, env) {
            Err(error) if error.kind() == ErrorKind::NotEnumerable => {
                let values = self.select(function, key, env, &mut Self::cell)?.ok_or(error)?;
                Ok(self.arena.merge(values))
            }
            function => self.arena.apply(function?, key),
        }
    }

    /// Constant keys let a recursion end by folding, and let points be shared.
    fn at_each_point(
        &mut self,
        key: CellId,
        at: impl FnMut(&mut Self, CellId) -> Result<CellId>,
    ) -> Result<CellId> {
        let values = self.each(self.arena.cases(key), at)?;
        Ok(self.arena.merge(values))
    }

    /// Continues with each expression that may give a function's value at `key`, if there are such.
    pub(super) fn select<R>(
        &mut self,
        function: ExprId,
        key: CellId,
        env: Env,
        then: Then<'_, 'm, R>,
    ) -> Result<Option<Cases<R>>> {
        let program = self.program;
        let mut at = |this: &mut Self, binding: Binding, env: Env| {
            let is_within = this.member(key, Source::Expr(binding.domain, env))?;
            this.arena.undefined_if(!is_within);
            let value = |this: &mut Self| {
                this.recurring(binding.body, |this| {
                    env.bind(binding.local, key, |env| then(this, binding.body, env))
                })
            };
            Ok(Some(
                this.guarded(is_within, value)?
                    .flatten()
                    .map(|value| (TRUE, value))
                    .into_iter()
                    .collect(),
            ))
        };
        let (keys, items) = match program.kind(function) {
            Kind::Bind(Binder::Function, binding) => return at(self, *binding, env),
            Kind::Recursive(itself, binding) => {
                return env.bind_recursive(*itself, function, |env| at(self, *binding, env));
            }
            Kind::Op(Op::Tuple, items) => {
                ((1..=items.len()).map(Value::from).collect(), &items[..])
            }
            Kind::Op(Op::Record, operands) => {
                (self.evaluator.constant(operands[0])?.listed()?, &operands[1..])
            }
            Kind::Update { function, key: updated, old, value } => {
                let updated = self.cell(*updated, env)?;
                let is_updated = self.arena.equal(updated, key);
                let parts = self.each(
                    vec![(is_updated, true), (!is_updated, false)],
                    |this, is_updated| match is_updated {
                        true => {
                            let previous = this.apply(*function, key, env)?;
                            Ok(Some(vec![(
                                TRUE,
                                env.bind(*old, previous, |env| then(this, *value, env))?,
                            )]))
                        }
                        false => this.select(*function, key, env, then),
                    },
                )?;
                return Ok(self.flatten(parts));
            }
            _ => {
                return self.through(function, env, &mut |this, inner, env| {
                    this.select(inner, key, env, then)
                });
            }
        };
        let keys = self.arena.constants(&keys).into_iter();
        let cases: Cases<ExprId> =
            keys.map(|other| self.arena.equal(key, other)).zip(items.iter().copied()).collect();
        let is_within = self.arena.circuit.any(cases.iter().map(|case| case.0));
        self.arena.undefined_if(!is_within);
        self.each(cases, |this, item| then(this, item, env)).map(Some)
    }

    /// Continues with each expression that may be the domain of a function that is not built.
    pub(super) fn through_domain<R>(
        &mut self,
        function: ExprId,
        env: Env,
        then: Then<'_, 'm, Option<Cases<R>>>,
    ) -> Result<Option<Cases<R>>> {
        match self.program.kind(function) {
            Kind::Bind(Binder::Function, binding) => then(self, binding.domain, env),
            Kind::Recursive(itself, binding) => {
                env.bind_recursive(*itself, function, |env| then(self, binding.domain, env))
            }
            Kind::Update { function, .. } => self.through_domain(*function, env, then),
            _ => self.through(function, env, &mut |this, inner, env| {
                this.through_domain(inner, env, then)
            }),
        }
    }

    /// Like [`Encoder::unfold`], but through applications too, and for a continuation with cases.
    pub(super) fn through<R>(
        &mut self,
        expr: ExprId,
        env: Env,
        then: Then<'_, 'm, Option<Cases<R>>>,
    ) -> Result<Option<Cases<R>>> {
        // The continuation's results are set aside, so that its type does not grow with each level.
        let mut results = Vec::new();
        let store = &mut |this: &mut Self, inner, env: Env| {
            results.push(then(this, inner, env)?);
            Ok(results.len() - 1)
        };
        let indices = match self.program.kind(expr) {
            Kind::Op(Op::Apply, operands) => {
                let key = self.cell(operands[1], env)?;
                self.select(operands[0], key, env, store)?
            }
            _ => self.unfold(expr, env, store)?,
        };
        Ok(indices.and_then(|indices| {
            self.flatten(
                indices.into_iter().map(|(guard, index)| (guard, results[index].take())).collect(),
            )
        }))
    }

    fn flatten<R>(&mut self, nested: Cases<Option<Cases<R>>>) -> Option<Cases<R>> {
        let mut flat = Vec::new();
        for (outer, cases) in nested {
            flat.extend(
                cases?
                    .into_iter()
                    .map(|(inner, result)| (self.arena.circuit.and(outer, inner), result)),
            );
        }
        Some(flat)
    }
}
