//! The value of an expression.

use super::{Env, Error, ErrorKind, Evaluator, Result, Step, primitive};
use crate::ir::env::Bound;
use crate::ir::{Binder, Binding, ExprId, Kind, LocalId, Op};
use crate::value::{Items, Lazy, Value};
use smallvec::SmallVec;

/// A constant set up to this size is kept listed, because it will be gone through many times.
const LIST_CONSTANTS: usize = 1 << 12;

/// A larger set is not gone through to keep what passes a test: if much did, it could not be held.
pub(super) const MAX_SIFTED: usize = 1 << 28;

impl Evaluator<'_> {
    #[inline]
    pub(super) fn eval(&mut self, expr: ExprId, env: Env) -> Result<Value> {
        match self.program.kind(expr) {
            Kind::Literal(value) => Ok(value.clone()),
            Kind::Local(local) => self.local(*local, env),
            _ if self.program.facts(expr).constant => self.eval_constant(expr),
            _ if self.ledger.is_some() => self.billed(expr, env),
            kind => {
                self.compute(expr, kind, env).map_err(|error| error.at(self.program.span(expr)))
            }
        }
    }

    #[cold]
    fn billed(&mut self, expr: ExprId, env: Env) -> Result<Value> {
        let outer = self.ledger.as_mut().and_then(|ledger| ledger.switch(ledger.payer(expr)));
        let value = self.compute(expr, self.program.kind(expr), env);
        self.ledger.as_mut().map(|ledger| ledger.switch(outer));
        value.map_err(|error| error.at(self.program.span(expr)))
    }

    #[inline]
    pub(super) fn local(&mut self, local: LocalId, env: Env) -> Result<Value> {
        match env.get(local) {
            Bound::Value(value) => Ok(value.clone()),
            Bound::Thunk(thunk) => self.force(thunk),
        }
    }

    fn eval_constant(&mut self, expr: ExprId) -> Result<Value> {
        // A definition that draws at random has one value, wherever it is called.
        let home = self.program.drawn_once(expr).unwrap_or(expr);
        let slot = &self.context.constants[home.index()];
        if let Some(value) = slot.get() {
            return Ok(value.clone());
        }
        if let Some(value) = self.program.outline.record().once.get(&home) {
            return Ok(slot.get_or_init(|| value.clone()).clone());
        }
        let seed = u64::from(home.0) ^ self.context.settings.seed.rotate_left(32);
        let outer = std::mem::replace(&mut self.random, fastrand::Rng::with_seed(seed));
        let value = self.once(home, |this| this.compute(expr, this.program.kind(expr), Env::EMPTY));
        self.random = outer;
        let value = value.map_err(|error| error.at(self.program.span(expr)))?;
        let value = if value.has_at_most(LIST_CONSTANTS) { value.canonical() } else { value };
        Ok(slot.get_or_init(|| value).clone())
    }

    #[inline]
    pub(super) fn truth(&mut self, expr: ExprId, env: Env) -> Result<bool> {
        self.eval(expr, env)?
            .as_bool()
            .map_err(|fault| Error::from(fault).at(self.program.span(expr)))
    }

    fn compute(&mut self, expr: ExprId, kind: &Kind, env: Env) -> Result<Value> {
        match kind {
            Kind::Literal(_) | Kind::Local(_) => self.eval(expr, env),
            Kind::Variable(variable) => self.read(*variable).cloned(),
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                self.enter(expr, env, |this, body, env| this.eval(body, env))
            }
            Kind::And(items) | Kind::Or(items) => {
                let deciding = matches!(kind, Kind::Or(_));
                for &item in items {
                    if self.truth(item, env)? == deciding {
                        return Ok(deciding.into());
                    }
                }
                Ok((!deciding).into())
            }
            Kind::If([test, then, otherwise]) => {
                let arm = if self.truth(*test, env)? { then } else { otherwise };
                self.eval(*arm, env)
            }
            Kind::Bind(binder, binding) => self
                .bind(expr, *binder, *binding, env)
                .map_err(|error| error.advised(|| env.nearest_form(self.program, expr))),
            Kind::Recursive(this, binding) => self.recursive_function(expr, *this, *binding, env),
            Kind::Update { function, key, old, value } => {
                let function = self.eval(*function, env)?;
                let Some(position) = function.position(&self.eval(*key, env)?)? else {
                    return Ok(function);
                };
                let previous = function.range()?[position].clone();
                Ok(function
                    .replaced(position, env.bind(*old, previous, |env| self.eval(*value, env))?)?)
            }
            Kind::Op(Op::Generate, size) => {
                let size = self.eval(size[0], env)?;
                self.generated(expr, &size)
            }
            Kind::Op(Op::Guess, set) => self.guessed(expr, set[0], env),
            Kind::Op(op, operands) => self.operate(*op, operands, env),
            Kind::Lambda(..) => unreachable!("an operator is never evaluated as a value"),
            Kind::Unsupported(what, _) => Err(Error::unsupported(what)),
        }
    }

    /// Continues with the body of a call or a `LET`.
    #[inline]
    pub(super) fn enter<R>(
        &mut self,
        expr: ExprId,
        env: Env,
        run: impl FnOnce(&mut Self, ExprId, Env) -> Result<R>,
    ) -> Result<R> {
        let program = self.program;
        self.check_limits().map_err(|error| error.at(program.span(expr)))?;
        let result = env.enter(program, expr, |body, env| {
            run(self, body, env).map_err(|error| self.passed_through(error, expr, env))
        });
        match (result, program.kind(expr)) {
            (Some(Err(error)), Kind::Call(def, _)) if program.def(*def).built_in => {
                Err(error.out_of(program.def(*def).span, program.span(expr)))
            }
            (Some(result), _) => result,
            (None, Kind::Call(def, _)) => Err(Error::undefined(format!(
                "the constant `{}` has no value",
                program.def(*def).name
            ))),
            (None, _) => unreachable!("callers pass a call or a LET"),
        }
    }

    /// Adds a call to an error's chain. What an argument or a later conjunct has raised passes
    /// through the call too, but is not in its body. `env` is the body's.
    #[cold]
    fn passed_through(&mut self, error: Error, call: ExprId, env: Env) -> Error {
        let (program, place) = (self.program, self.program.span(call));
        let Kind::Call(id, _) = program.kind(call) else { return error };
        let def = program.def(*id);
        let body = def.body.map(|body| program.span(body));
        if def.built_in || place == def.span || !body.is_some_and(|body| error.is_within(body)) {
            return error;
        }
        let is_final = matches!(error.kind(), ErrorKind::Undefined | ErrorKind::Assertion);
        error.called_at(place, || match is_final {
            true => self.call_text(*id, env),
            false => def.name.to_string(),
        })
    }

    /// Visits the elements of a quantifier's domain until `visit` returns true.
    #[inline]
    pub(super) fn any_element(
        &mut self,
        quantifier: ExprId,
        binding: Binding,
        env: Env,
        mut visit: impl FnMut(&mut Self, Env) -> Result<bool>,
    ) -> Result<bool> {
        let domain = self.domain(quantifier, binding.domain, env)?;
        let place = |fault| Error::from(fault).at(self.program.span(binding.domain));
        for element in domain.elements().map_err(place)? {
            self.check_limits()?;
            if env.bind(binding.local, element, |env| visit(self, env))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn bind(&mut self, expr: ExprId, binder: Binder, binding: Binding, env: Env) -> Result<Value> {
        let Binding { local, domain, body } = binding;
        if let Binder::Forall | Binder::Exists = binder {
            let deciding = binder == Binder::Exists;
            let decided = self.any_element(expr, binding, env, |this, env| {
                Ok(this.truth(body, env)? == deciding)
            })?;
            return Ok((decided == deciding).into());
        }
        let set = self.domain(expr, domain, env)?;
        let mut at = |element: Value| {
            self.check_limits()?;
            env.bind(local, element, |env| match binder {
                Binder::Choose | Binder::Filter => self.truth(body, env).map(Value::Bool),
                _ => self.eval(body, env),
            })
        };
        let mut satisfies =
            |element: &Value| Ok::<_, Error>(at(element.clone())? == Value::Bool(true));
        match binder {
            Binder::Choose if matches!(&set, Value::Lazy(set) if **set == Lazy::Everything) => {
                let error =
                    Error::new(ErrorKind::NotEnumerable, "this `CHOOSE` has no set to take from");
                Err(error.with_help(
                    "to make a definition `D` a model value, add `CONSTANT D = D` to the configuration",
                ))
            }
            Binder::Choose => {
                for element in set.elements()? {
                    if satisfies(&element)? {
                        return Ok(element);
                    }
                }
                let set = self.as_written(expr, domain, env).unwrap_or(set);
                Err(Error::undefined(format!(
                    "`CHOOSE` finds no element of {} that fits",
                    set.brief()
                )))
            }
            Binder::Filter if !set.has_at_most(MAX_SIFTED) => Ok(Value::Set(set.listed()?)),
            Binder::Filter => set.filtered(satisfies),
            Binder::Map => {
                Ok(Value::set(set.listed()?.iter().cloned().map(at).collect::<Result<_>>()?)?)
            }
            _ => {
                let keys: Items = set.listed()?;
                let values = keys.iter().cloned().map(at).collect::<Result<_>>()?;
                Ok(Value::function(keys, values))
            }
        }
    }

    fn operate(&mut self, op: Op, operands: &[ExprId], env: Env) -> Result<Value> {
        Ok(match (op, operands) {
            (Op::Not, &[operand]) => (!self.truth(operand, env)?).into(),
            (Op::Equal, &[left, right]) => {
                self.eval(left, env)?.equals(&self.eval(right, env)?)?.into()
            }
            (Op::Apply, &[function, key]) => {
                let key = self.eval(key, env)?;
                return self.apply(function, &key, env);
            }
            (Op::In, &[element, set]) => {
                let element = self.eval(element, env)?;
                self.member(&element, set, env)?.into()
            }
            (Op::Subseteq, &[left, right]) => {
                let left = self.eval(left, env)?;
                self.subset(&left, right, env)?.into()
            }
            (Op::Intersection | Op::Difference, &[left, right]) => {
                return self.narrow(op, left, right, env);
            }
            (Op::Prime, &[operand]) => return self.primed(operand, env),
            (Op::Unchanged, &[operand]) => {
                self.primed(operand, env)?.equals(&self.eval(operand, env)?)?.into()
            }
            (Op::Mapped, _) => {
                let places = self.states[self.step.now.unwrap_or_default()].len();
                return self.eval(self.program.mapped(operands, places), env);
            }
            (Op::Enabled, &[action]) => self.enabled(action, env)?.into(),
            (Op::Compose | Op::MappedCompose, _) => {
                self.composes(self.program.composition(op, operands), env)?.into()
            }
            (Op::FoldSet | Op::FoldSeq, &[operator, base, collection]) => {
                return self.fold(op, operator, base, collection, env);
            }
            (Op::Fails, &[_, operand]) => match self.eval(operand, env) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::Undefined | ErrorKind::Assertion) =>
                {
                    true.into()
                }
                value => value.map(|_| false)?.into(),
            },
            (Op::Defer, &[operand]) => self.defer(operand, env).map(|()| true)?.into(),
            (Op::Assert, &[condition, message]) => {
                if self.truth(condition, env)? {
                    return Ok(true.into());
                }
                let message = self.eval(message, env)?;
                return Err(Error::new(
                    ErrorKind::Assertion,
                    format!("the assertion failed: {message}"),
                ));
            }
            (
                Op::Always | Op::Eventually | Op::LeadsTo | Op::WeakFairness | Op::StrongFairness,
                _,
            ) => {
                return Err(Error::undefined(
                    "a temporal formula has no value in a single state or step",
                ));
            }
            _ => {
                let mut values = SmallVec::<[Value; 4]>::new();
                for &operand in operands {
                    values.push(self.eval(operand, env)?);
                }
                match op.is_volatile() {
                    true => self.effect(op, &values)?,
                    false => primitive::apply(op, &values, self.program)?,
                }
            }
        })
    }

    pub(super) fn primed(&mut self, expr: ExprId, env: Env) -> Result<Value> {
        self.level += 1;
        let step = Step { now: self.step.next, next: None };
        let value = self.within(step, |this| this.eval(expr, env));
        self.level -= 1;
        value
    }

    fn fold(
        &mut self,
        op: Op,
        operator: ExprId,
        base: ExprId,
        collection: ExprId,
        env: Env,
    ) -> Result<Value> {
        let base = self.eval(base, env)?;
        let items = match (op, self.eval(collection, env)?) {
            (Op::FoldSet, set) => set.listed()?,
            (_, Value::Tuple(items)) => items,
            (_, other) => return Err(other.expected("a sequence").into()),
        };
        items.iter().try_fold(base, |so_far, item| {
            self.check_limits()?;
            env.apply(self.program, operator, [so_far, item.clone()], |body, env| {
                self.eval(body, env)
            })
        })
    }
}
