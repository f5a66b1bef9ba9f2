//! Decides membership from the form of a set's expression, without building the set.

use super::{Env, Error, ErrorKind, Evaluator, Result};
use crate::ir::env::Bound;
use crate::ir::{Binder, ExprId, Kind, Op};
use crate::value::{Items, Value};

impl Evaluator<'_> {
    pub(super) fn member(&mut self, element: &Value, set: ExprId, env: Env) -> Result<bool> {
        let program = self.program;
        match program.kind(set) {
            Kind::Op(op, operands) if op.is_set_former() => {
                return self.member_of_former(element, *op, operands, env);
            }
            Kind::Bind(Binder::Filter, binding) => {
                return Ok(self.member(element, binding.domain, env)?
                    && env.bind(binding.local, element.clone(), |env| {
                        self.truth(binding.body, env)
                    })?);
            }
            _ => {}
        }
        if let Some(set) = self.plain_set(set, env)? {
            return Ok(set.contains(element)?);
        }
        let test = &mut |this: &mut Self, inner, env: Env| this.member(element, inner, env);
        let answer = match program.kind(set) {
            Kind::Op(Op::Domain, operands) => self.with_domain(operands[0], env, test)?,
            _ => self.unfold(set, env, test)?,
        };
        answer.map_or_else(|| Ok(self.eval(set, env)?.contains(element)?), Ok)
    }

    /// The value of a set, unless its members are better, or can only be, tested one by one.
    fn plain_set(&mut self, set: ExprId, env: Env) -> Result<Option<Value>> {
        if let Kind::Local(local) = self.program.kind(set)
            && let Bound::Thunk(thunk) = env.get(*local)
            && let Some(value) = self.cached(thunk.cache)
        {
            return Ok(Some(value));
        }
        if env.is_set_former(self.program, set) {
            return Ok(None);
        }
        match self.eval(set, env) {
            Err(error) if error.kind() == ErrorKind::NotEnumerable => Ok(None),
            Ok(value) if !value.is_set() => {
                Err(Error::from(value.expected("a set")).at(self.program.span(set)))
            }
            value => value.map(Some),
        }
    }

    fn member_of_former(
        &mut self,
        element: &Value,
        op: Op,
        operands: &[ExprId],
        env: Env,
    ) -> Result<bool> {
        Ok(match (op, operands) {
            (Op::Union, &[a, b]) => {
                self.member(element, a, env)? || self.member(element, b, env)?
            }
            (Op::Intersection, &[a, b]) => {
                self.member(element, a, env)? && self.member(element, b, env)?
            }
            (Op::Difference, &[a, b]) => {
                self.member(element, a, env)? && !self.member(element, b, env)?
            }
            (Op::BigUnion, &[sets]) => self.member_of_any(element, sets, env)?,
            (Op::Range, &[low, high]) => {
                let (low, high) = (self.eval(low, env)?, self.eval(high, env)?);
                match element.is_integer() {
                    true => {
                        low.numeric_order(element)?.is_le() & element.numeric_order(&high)?.is_le()
                    }
                    false => Value::interval(&low, &high)?.contains(element)?,
                }
            }
            (Op::Subsets, _) if !element.is_set() => element.foreign_to("sets")?,
            (Op::Subsets, &[base]) => self.subset(element, base, env)?,
            _ if !element.is_function() => element.foreign_to("functions")?,
            (Op::Seq, &[base]) => match element {
                Value::Tuple(items) => self.all_members(items.iter().cloned(), base, env)?,
                _ => false,
            },
            (Op::FunctionSet, &[domain, range]) => {
                let (domain, values) = (self.eval(domain, env)?, element.range()?);
                domain.is_finite()?
                    && domain.has_at_most(values.len())
                    && element.has_domain(&domain.listed()?)
                    && self.all_members(values.iter().cloned(), range, env)?
            }
            (Op::Product, sets) => {
                matches!(element, Value::Tuple(items) if items.len() == sets.len())
                    && self.each_in_its_set(element.range()?, sets, env)?
            }
            (Op::RecordSet, [fields, sets @ ..]) => {
                let fields: Items = self.eval(*fields, env)?.listed()?;
                element.has_domain(&fields) && self.each_in_its_set(element.range()?, sets, env)?
            }
            _ => unreachable!("{op:?} forms no set"),
        })
    }

    fn each_in_its_set(&mut self, values: &[Value], sets: &[ExprId], env: Env) -> Result<bool> {
        for (value, &set) in values.iter().zip(sets) {
            if !self.member(value, set, env)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Membership in `UNION sets`.
    fn member_of_any(&mut self, element: &Value, sets: ExprId, env: Env) -> Result<bool> {
        match self.program.kind(sets) {
            Kind::Bind(Binder::Map, binding) => {
                self.any_element(sets, *binding, env, |this, env| {
                    this.member(element, binding.body, env)
                })
            }
            Kind::Op(Op::Set, parts) => parts
                .iter()
                .try_fold(false, |found, &part| Ok(found || self.member(element, part, env)?)),
            _ => {
                let sets = self.eval(sets, env)?;
                sets.elements()?.try_fold(false, |found, set| Ok(found || set.contains(element)?))
            }
        }
    }

    fn all_members(
        &mut self,
        elements: impl Iterator<Item = Value>,
        set: ExprId,
        env: Env,
    ) -> Result<bool> {
        let mut elements = elements.peekable();
        let plain = if elements.peek().is_some() { self.plain_set(set, env)? } else { None };
        for element in elements {
            if !self.member_of(&element, &plain, set, env)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn member_of(
        &mut self,
        element: &Value,
        plain: &Option<Value>,
        set: ExprId,
        env: Env,
    ) -> Result<bool> {
        self.check_limits()?;
        match plain {
            Some(set) => Ok(set.contains(element)?),
            None => self.member(element, set, env),
        }
    }

    pub(super) fn subset(&mut self, left: &Value, right: ExprId, env: Env) -> Result<bool> {
        if matches!(left, Value::Lazy(_))
            && !left.has_at_most(1 << 10)
            && let Ok(right) = self.eval(right, env)
        {
            return Ok(left.is_subset(&right)?);
        }
        self.all_members(left.elements()?, right, env)
    }

    /// An intersection or a difference, of which only one side need be finite.
    pub(super) fn narrow(
        &mut self,
        op: Op,
        left: ExprId,
        right: ExprId,
        env: Env,
    ) -> Result<Value> {
        let (listed, tested) = match self.eval(left, env).and_then(|set| Ok(set.listed()?)) {
            Err(error) if error.kind() == ErrorKind::NotEnumerable && op == Op::Intersection => {
                (self.eval(right, env)?.listed()?, left)
            }
            listed => (listed?, right),
        };
        let plain = if listed.is_empty() { None } else { self.plain_set(tested, env)? };
        Value::Set(listed).filtered(|element| {
            Ok(self.member_of(element, &plain, tested, env)? == (op == Op::Intersection))
        })
    }
}
