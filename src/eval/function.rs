//! Applies functions without building them, as TLC does: their domains may be infinite, and they
//! may be undefined at other points.

use super::{Env, Error, ErrorKind, Evaluator, Result};
use crate::ir::env::Bound;
use crate::ir::{Binder, Binding, ExprId, Kind, LocalId, Op};
use crate::value::Value;

/// The points remembered of constant functions, before all are forgotten.
const MAX_TABLED: usize = 1 << 20;

/// What to do with an expression that another one comes down to.
pub(super) type Then<'t, 'p, R> = &'t mut dyn FnMut(&mut Evaluator<'p>, ExprId, Env) -> Result<R>;

impl<'p> Evaluator<'p> {
    pub(super) fn apply(&mut self, function: ExprId, key: &Value, env: Env) -> Result<Value> {
        let program = self.program;
        match program.kind(function) {
            Kind::Variable(variable) => return Ok(self.read(*variable)?.apply(key)?.clone()),
            Kind::Local(local) => match env.get(*local) {
                Bound::Value(value) => return Ok(value.apply(key)?.clone()),
                Bound::Thunk(thunk) => {
                    if let Some(value) = self.cached(thunk.cache) {
                        return Ok(value.apply(key)?.clone());
                    }
                    if thunk.env.is_function_former(program, thunk.expr) {
                        return self.force_at(thunk, key);
                    }
                }
            },
            Kind::Bind(Binder::Function, _) | Kind::Recursive(..) => {
                return self.point(function, key, env);
            }
            Kind::Op(..) => {}
            _ if env.is_function_former(program, function) => {
                let applied = self
                    .unfold(function, env, &mut |this, inner, env| this.apply(inner, key, env))?;
                return Ok(applied.expect("a call, a LET or an IF unfolds"));
            }
            _ => {}
        }
        match self.eval(function, env) {
            Err(error) if error.kind() == ErrorKind::NotEnumerable => {
                self.select(function, key, env, &mut Self::eval)?.ok_or(error)
            }
            function => Ok(function?.apply(key)?.clone()),
        }
    }

    fn point(&mut self, constructor: ExprId, key: &Value, env: Env) -> Result<Value> {
        let entry = self.program.facts(constructor).constant.then(|| (constructor, key.clone()));
        if let Some(value) = entry.as_ref().and_then(|entry| self.tables.get(entry)) {
            return Ok(value.clone());
        }
        let value =
            self.select(constructor, key, env, &mut Self::eval)?.expect("a constructor has points");
        if let Some(entry) = entry {
            if self.tables.len() == MAX_TABLED {
                self.tables.clear();
            }
            self.tables.insert(entry, value.clone());
        }
        Ok(value)
    }

    pub(super) fn recursive_function(
        &mut self,
        node: ExprId,
        this: LocalId,
        binding: Binding,
        env: Env,
    ) -> Result<Value> {
        env.bind_recursive(this, node, |env| {
            let Bound::Thunk(itself) = env.get(this) else { unreachable!("it was just bound") };
            let keys = self.eval(binding.domain, env)?.listed()?;
            let values =
                keys.iter().map(|key| self.force_at(itself, key)).collect::<Result<_>>()?;
            Ok(Value::function(keys, values))
        })
    }

    /// Continues with the expression that a local, a call, a `LET`, an `IF` or an application
    /// comes down to. Returns `None` if there is none.
    pub(super) fn unfold<R>(
        &mut self,
        expr: ExprId,
        env: Env,
        then: Then<'_, 'p, R>,
    ) -> Result<Option<R>> {
        match self.program.kind(expr) {
            Kind::Local(local) => match env.get(*local) {
                Bound::Thunk(thunk) => {
                    self.check_limits()?;
                    then(self, thunk.expr, thunk.env).map(Some)
                }
                Bound::Value(_) => Ok(None),
            },
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                self.enter(expr, env, then).map(Some)
            }
            Kind::If([test, yes, no]) => {
                let arm = if self.truth(*test, env)? { yes } else { no };
                then(self, *arm, env).map(Some)
            }
            Kind::Op(Op::Apply, operands) => {
                let key = self.eval(operands[1], env)?;
                self.select(operands[0], &key, env, then)
            }
            _ => Ok(None),
        }
    }

    /// Continues with the expression that gives a function's value at `key`, if there is one.
    fn select<R>(
        &mut self,
        function: ExprId,
        key: &Value,
        env: Env,
        then: Then<'_, 'p, R>,
    ) -> Result<Option<R>> {
        let program = self.program;
        let mut at = |this: &mut Self, binding: Binding, env: Env| {
            this.check_limits()?;
            if !this.member(key, binding.domain, env)? {
                return Err(Error::undefined(format!(
                    "{} is not in the domain of the function",
                    key.brief()
                )));
            }
            env.bind(binding.local, key.clone().canonical(), |env| then(this, binding.body, env))
                .map(Some)
        };
        match program.kind(function) {
            Kind::Bind(Binder::Function, binding) => at(self, *binding, env),
            Kind::Recursive(this, binding) => {
                env.bind_recursive(*this, function, |env| at(self, *binding, env))
            }
            Kind::Op(Op::Tuple, items) => {
                let item = (1..).zip(items).find(|(index, _)| *key == Value::Int(*index));
                item.map(|(_, &item)| then(self, item, env)).transpose()
            }
            Kind::Op(Op::Record, operands) => {
                let position = self.eval(operands[0], env)?.listed()?.binary_search(key).ok();
                position.map(|position| then(self, operands[position + 1], env)).transpose()
            }
            Kind::Update { function, key: updated, old, value } => {
                if self.eval(*updated, env)?.canonical() != *key {
                    return self.select(*function, key, env, then);
                }
                let previous = match program.facts(*value).free.contains(old) {
                    true => match self.apply(*function, key, env) {
                        // What `@` stands for may itself be a function that cannot be built.
                        Err(error) if error.kind() == ErrorKind::NotEnumerable => {
                            let selected =
                                self.select(*function, key, env, &mut |this, inner, home| {
                                    env.bind_delayed(*old, (inner, home), |env| {
                                        then(this, *value, env)
                                    })
                                })?;
                            return selected.ok_or(error).map(Some);
                        }
                        previous => previous?,
                    },
                    // It need not be built, but the key must be in the domain.
                    false => {
                        match self.select(*function, key, env, &mut |_, _, _| Ok(key.clone()))? {
                            Some(unused) => unused,
                            None => self.apply(*function, key, env)?,
                        }
                    }
                };
                env.bind(*old, previous, |env| then(self, *value, env)).map(Some)
            }
            _ => {
                let mut selected = None;
                self.unfold(function, env, &mut |this, inner, env| {
                    selected = this.select(inner, key, env, then)?;
                    Ok(())
                })?;
                Ok(selected)
            }
        }
    }

    /// Continues with the expression for the domain of a function that is not built.
    pub(super) fn with_domain<R>(
        &mut self,
        function: ExprId,
        env: Env,
        then: Then<'_, 'p, R>,
    ) -> Result<Option<R>> {
        match self.program.kind(function) {
            Kind::Bind(Binder::Function, binding) => then(self, binding.domain, env).map(Some),
            Kind::Recursive(this, binding) => {
                env.bind_recursive(*this, function, |env| then(self, binding.domain, env)).map(Some)
            }
            Kind::Update { function, .. } => self.with_domain(*function, env, then),
            _ => {
                let mut result = None;
                self.unfold(function, env, &mut |this, inner, env| {
                    result = this.with_domain(inner, env, then)?;
                    Ok(())
                })?;
                Ok(result)
            }
        }
    }
}
