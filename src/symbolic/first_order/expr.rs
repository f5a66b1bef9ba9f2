//! The value of an expression, in the evaluator's order of evaluation.

use super::constant::FUEL;
use super::sets::MAX_SPELT_OUT;
use super::term::{Sort, Term, all, at_most, is_index};
use super::value::{Piece, Val, boolean, integer, merge};
use super::{Env, SEE_DOCS, Translator, outside};
use crate::eval::{ErrorKind, Result};
use crate::ir::env::Bound;
use crate::ir::{Binder, Binding, ExprId, Kind, Op};
use crate::value::Value;
use itertools::Itertools;

impl Translator<'_> {
    pub fn truth(&mut self, expr: ExprId, env: Env) -> Result<Term> {
        let value = self.value(expr, env)?;
        Ok(self.leaf(&value, Sort::Bool))
    }

    pub fn value(&mut self, expr: ExprId, env: Env) -> Result<Val> {
        let program = self.program;
        let known = (program.facts(expr).constant
            && !matches!(program.kind(expr), Kind::Lambda(..)))
        .then(|| self.evaluator.constant_within(expr, FUEL));
        let result = self.spend().and_then(|()| match known {
            Some(Err(error))
                if matches!(error.kind(), ErrorKind::Undefined | ErrorKind::Assertion) =>
            {
                Ok(self.never())
            }
            // What cannot be listed may still be written in a way that can be translated.
            Some(Ok(value)) => {
                self.constant(&value).or_else(|error| self.compute(expr, env).map_err(|_| error))
            }
            _ => self.compute(expr, env),
        });
        result.map_err(|error| error.at(program.span(expr)))
    }

    /// Continues with the body of a call or a `LET`.
    pub fn enter<R>(
        &mut self,
        expr: ExprId,
        env: Env,
        run: impl FnOnce(&mut Self, ExprId, Env) -> Result<R>,
    ) -> Result<R> {
        const MAX_NESTING: usize = 8;
        let program = self.program;
        let entered = env.enter(program, expr, |body, env| {
            if self.open.iter().filter(|&&open| open == body).count() >= MAX_NESTING {
                return Err(outside("recursion", "say it with quantifiers"));
            }
            self.open.push(body);
            let result = run(self, body, env);
            self.open.pop();
            result
        });
        let result = entered.expect("callers pass a call or a LET, and every constant has a value");
        match program.kind(expr) {
            Kind::Call(def, _) if program.def(*def).built_in => {
                result.map_err(|error| error.out_of(program.def(*def).span, program.span(expr)))
            }
            _ => result,
        }
    }

    fn compute(&mut self, expr: ExprId, env: Env) -> Result<Val> {
        match self.program.kind(expr) {
            Kind::Literal(value) => self.constant(value),
            Kind::Variable(variable) => {
                let state = if self.is_primed { &self.next } else { &self.now };
                Ok(state.get(variable.index()).cloned().flatten().unwrap_or_else(|| self.never()))
            }
            Kind::Local(local) => match env.get(*local) {
                Bound::Value(value) => Ok(value.clone()),
                Bound::Thunk(thunk) => self.value(thunk.expr, thunk.env),
            },
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                self.enter(expr, env, Self::value)
            }
            kind @ (Kind::And(items) | Kind::Or(items)) => {
                let (is_and, mut goes_on) = (matches!(kind, Kind::And(_)), Term::from(true));
                for &item in items {
                    if !goes_on.is_false() {
                        let truth =
                            self.under(&[], goes_on.clone(), |this| this.truth(item, env))?;
                        goes_on = all([goes_on, if is_and { truth } else { !truth }]);
                    }
                }
                Ok(boolean(if is_and { goes_on } else { !goes_on }))
            }
            &Kind::If([test, yes, no]) => {
                let test = self.truth(test, env)?;
                let arms =
                    [(test.clone(), yes), (!test, no)].into_iter().filter(|arm| !arm.0.is_false());
                let arms = arms.map(|(guard, arm)| {
                    Ok((guard.clone(), self.under(&[], guard, |this| this.value(arm, env))?))
                });
                Ok(merge(arms.collect::<Result<Vec<_>>>()?))
            }
            Kind::Bind(binder, binding) => self.bind(*binder, *binding, env),
            &Kind::Update { function, key, old, value } => {
                let (function, key) = (self.value(function, env)?, self.value(key, env)?);
                self.lift(&function, |this, function| {
                    let (is_there, before) = this.lookup(function, &key)?;
                    let after = this.under(&[], is_there, |this| {
                        env.bind(old, before, |env| this.value(value, env))
                    })?;
                    this.updated(function, &key, &after)
                })
            }
            Kind::Op(op, operands) => self.op(*op, operands, env),
            Kind::Recursive(..) => Err(outside("recursion", "say it with quantifiers")),
            Kind::Lambda(..) | Kind::Unsupported(..) => Err(outside("this expression", SEE_DOCS)),
        }
    }

    fn updated(&mut self, function: &Val, key: &Val, value: &Val) -> Result<Val> {
        let mut entries = self.entries(function)?;
        for entry in &mut entries {
            let is_key = self.quietly(|this| this.equal(&entry.element, key))?;
            entry.value = merge([(!is_key.clone(), entry.value.clone()), (is_key, value.clone())]);
        }
        Ok(match (function, &entries[..]) {
            (Val::Record(fields), _) => Val::Record(
                fields
                    .iter()
                    .map(|field| field.0.clone())
                    .zip(entries.into_iter().map(|it| it.value))
                    .collect(),
            ),
            (Val::Sequence(length, ..), [only]) => {
                Val::Sequence(length.clone(), only.vars[0], only.value.clone().into())
            }
            _ => Val::Function(entries),
        })
    }

    fn bind(&mut self, binder: Binder, binding: Binding, env: Env) -> Result<Val> {
        let domain = self.value(binding.domain, env)?;
        let body = |this: &mut Self, element: &Val| {
            env.bind(binding.local, element.clone(), |env| this.value(binding.body, env))
        };
        let truth = |this: &mut Self, element: &Val| {
            body(this, element).map(|value| this.leaf(&value, Sort::Bool))
        };
        let mut pieces = match binder {
            Binder::Exists => return self.some_element(&domain, truth).map(boolean),
            Binder::Forall => return self.each_element(&domain, truth).map(boolean),
            Binder::Choose => {
                return Err(outside(
                    "`CHOOSE`",
                    "bind the value with `\\E` in the action, which allows each choice",
                ));
            }
            Binder::Function if let Some(keys) = self.few_keys(binding.domain) => {
                let field = |key: Value| {
                    self.constant(&key).and_then(|it| body(self, &it)).map(|value| (key, value))
                };
                return keys.into_iter().map(field).try_collect().map(Val::Record);
            }
            Binder::Function if let Some(length) = domain.as_indices() => {
                let index = self.theory.variable(Sort::Int);
                let item = self.under(&[index], is_index(&index.into(), &length), |this| {
                    body(this, &integer(index.into()))
                })?;
                return Ok(Val::Sequence(length, index, item.into()));
            }
            Binder::Function => self.compact(&domain)?,
            Binder::Filter | Binder::Map => self.pieces(&domain)?,
        };
        for piece in &mut pieces {
            let result = self.under(&piece.vars, piece.guard.clone(), |this| match binder {
                Binder::Filter => truth(this, &piece.element).map(boolean),
                _ => body(this, &piece.element),
            })?;
            match binder {
                Binder::Filter => {
                    piece.guard = all([piece.guard.clone(), self.leaf(&result, Sort::Bool)])
                }
                Binder::Map => piece.element = result,
                _ => piece.value = result,
            }
        }
        match binder {
            Binder::Function => Ok(Val::Function(pieces)),
            Binder::Map => self.comparable(pieces),
            _ => Ok(Val::Set(pieces)),
        }
    }

    /// A set is undefined unless its elements can be compared.
    pub fn comparable(&mut self, pieces: Vec<Piece>) -> Result<Val> {
        let are_sets = pieces.iter().all(|piece| piece.element.is_set());
        let set = Val::Set(pieces);
        let compared = self.some_element(&set, |this, a| {
            this.some_element(&set, |this, b| this.equal(a, b).map(|_| false.into()))
        });
        match compared {
            Err(error) if are_sets && error.kind() == ErrorKind::Unsupported => {
                self.unlisted_union(&set).map(|_| set)
            }
            _ => compared.map(|_| set),
        }
    }

    /// The union of sets that cannot be gone through. Any two of their members must be comparable.
    pub fn unlisted_union(&mut self, sets: &Val) -> Result<Val> {
        let (union, witnesses) = (Val::Union(sets.clone().into()), self.witnesses.take());
        let two = self.quietly(|this| {
            let [a, b] = [this.arbitrary(&union, &[])?, this.arbitrary(&union, &[])?];
            Ok((all([this.member(&a, &union)?, this.member(&b, &union)?]), a, b))
        });
        self.witnesses = witnesses;
        let (are_members, a, b) = two?;
        self.under(&[], are_members, |this| this.equal(&a, &b)).map(|_| union)
    }

    /// Membership goes by how a set is written, so that it need not be gone through.
    pub fn is_in(&mut self, value: &Val, set: ExprId, env: Env) -> Result<Term> {
        let program = self.program;
        let both = |this: &mut Self, first: Term, second: &dyn Fn(&mut Self) -> Result<Term>| {
            Ok(all([first.clone(), this.under(&[], first, second)?]))
        };
        let result = match program.kind(set) {
            _ if program.facts(set).constant
                && let Ok(set) = self.value(set, env) =>
            {
                self.member(value, &set)
            }
            Kind::Local(local) if let Bound::Thunk(thunk) = env.get(*local) => {
                self.is_in(value, thunk.expr, thunk.env)
            }
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                self.enter(set, env, |this, body, env| this.is_in(value, body, env))
            }
            Kind::Bind(Binder::Filter, binding) => {
                let first = self.is_in(value, binding.domain, env)?;
                both(self, first, &|this| {
                    env.bind(binding.local, value.clone(), |env| this.truth(binding.body, env))
                })
            }
            Kind::Op(op @ (Op::Union | Op::Intersection | Op::Difference), sets) => {
                let first = self.is_in(value, sets[0], env)?;
                match op {
                    Op::Union => {
                        both(self, !first, &|this| this.is_in(value, sets[1], env).map(|it| !it))
                            .map(|it| !it)
                    }
                    Op::Intersection => both(self, first, &|this| this.is_in(value, sets[1], env)),
                    _ => both(self, first, &|this| this.is_in(value, sets[1], env).map(|it| !it)),
                }
            }
            _ => self.value(set, env).and_then(|set| self.member(value, &set)),
        };
        result.map_err(|error| error.at(program.span(set)))
    }

    /// A set that includes this one, for a member to be chosen from and then tested.
    pub fn hull(&mut self, set: ExprId, env: Env) -> Result<Val> {
        match self.program.kind(set) {
            _ if self.program.facts(set).constant
                && let Ok(set) = self.value(set, env) =>
            {
                Ok(set)
            }
            Kind::Local(local) if let Bound::Thunk(thunk) = env.get(*local) => {
                self.hull(thunk.expr, thunk.env)
            }
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                self.enter(set, env, Self::hull)
            }
            Kind::Bind(Binder::Filter, Binding { domain, .. }) => self.hull(*domain, env),
            Kind::Op(Op::Intersection | Op::Difference, sets) => self.hull(sets[0], env),
            _ => self.value(set, env),
        }
    }

    /// The set whose cardinality an expression is, and the small constant that it is compared with.
    fn counted(&mut self, count: ExprId, limit: ExprId, env: Env) -> Result<Option<(Val, i64)>> {
        let Kind::Op(Op::Cardinality, set) = self.program.kind(count) else { return Ok(None) };
        let Val::Leaf(Sort::Int, limit) = self.quietly(|this| this.value(limit, env))? else {
            return Ok(None);
        };
        limit
            .as_int()
            .filter(|limit| (0..MAX_SPELT_OUT).contains(limit))
            .map(|limit| Ok((self.value(set[0], env)?, limit)))
            .transpose()
    }

    fn is_at_most(&mut self, a: ExprId, b: ExprId, env: Env) -> Result<Term> {
        if let Some((set, most)) = self.counted(a, b, env)? {
            self.value(b, env)?;
            return Ok(!self.has_at_least(most + 1, &set, &[])?);
        } else if let Some((set, least)) = self.counted(b, a, env)? {
            self.value(a, env)?;
            return self.has_at_least(least, &set, &[]);
        }
        let [a, b] = [self.value(a, env)?, self.value(b, env)?];
        Ok(at_most(self.leaf(&a, Sort::Int), self.leaf(&b, Sort::Int)))
    }

    pub fn primed<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let before = std::mem::replace(&mut self.is_primed, true);
        let result = run(self);
        self.is_primed = before;
        result
    }

    /// The operators that do not evaluate all their operands first.
    fn op(&mut self, op: Op, operands: &[ExprId], env: Env) -> Result<Val> {
        let truth = match (op, operands) {
            (Op::Prime, &[inner]) => return self.primed(|this| this.value(inner, env)),
            (Op::Mapped, &[_, meaning]) => return self.value(meaning, env),
            (Op::Unchanged, &[inner]) => {
                let (before, after) =
                    (self.value(inner, env)?, self.primed(|this| this.value(inner, env))?);
                self.equal(&before, &after)?
            }
            (Op::In, &[value, set]) => {
                let value = self.value(value, env)?;
                self.is_in(&value, set, env)?
            }
            (Op::Subseteq, &[small, large]) => {
                let small = self.value(small, env)?;
                self.each_element(&small, |this, element| this.is_in(element, large, env))?
            }
            (Op::Intersection | Op::Difference, &[whole, other]) => {
                let mut pieces = self.value(whole, env).and_then(|whole| self.pieces(&whole))?;
                for piece in &mut pieces {
                    let is_in = self.under(&piece.vars, piece.guard.clone(), |this| {
                        this.is_in(&piece.element, other, env)
                    })?;
                    piece.guard = all([
                        piece.guard.clone(),
                        if op == Op::Difference { !is_in } else { is_in },
                    ]);
                }
                // The evaluator looks at the other set even where there is nothing to look for.
                self.hull(other, env).map(|other| self.expect_set(&other))?;
                return Ok(Val::Set(pieces));
            }
            (Op::AtMost, &[a, b]) | (Op::AtLeast, &[b, a]) => self.is_at_most(a, b, env)?,
            (Op::Less, &[b, a]) | (Op::Greater, &[a, b]) => !self.is_at_most(a, b, env)?,
            (Op::Equal, &[a, b]) if self.counted(a, b, env)?.is_some() => {
                all([self.is_at_most(a, b, env)?, self.is_at_most(b, a, env)?])
            }
            (Op::Assert, &[condition, _]) => {
                let holds = self.truth(condition, env)?;
                self.undefined.push(!holds);
                true.into()
            }
            (Op::FoldSet | Op::FoldSeq, _) => {
                return Err(outside("a fold", "say it with quantifiers"));
            }
            (Op::Enabled, _) => return Err(outside("`ENABLED`", "write out the action's guard")),
            _ => {
                let values: Vec<_> =
                    operands.iter().map(|&operand| self.value(operand, env)).try_collect()?;
                return self.strict(op, operands, &values);
            }
        };
        if let (Op::Subseteq, &[_, large]) = (op, operands) {
            self.hull(large, env).map(|large| self.expect_set(&large))?;
        }
        Ok(boolean(truth))
    }

    pub fn expect_set(&mut self, value: &Val) {
        self.undefined
            .extend(value.cases().into_iter().filter(|case| !case.1.is_set()).map(|case| case.0));
    }
}
