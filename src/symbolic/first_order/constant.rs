//! Values that the evaluator has worked out.

use super::term::{self, Sort, Term, all, at_most};
use super::value::{Piece, Val, boolean, integer};
use super::{Translator, outside};
use crate::eval::Result;
use crate::ir::ExprId;
use crate::model::naming_a_member;
use crate::value::{Lazy, Value};
use itertools::Itertools;

/// The calls and loop turns for one constant, and the most members that one may list.
pub const FUEL: u64 = 1_000_000;
const MAX_LISTED: usize = 1_000;
const MAX_FIELDS: usize = 6;

impl Translator<'_> {
    fn numbers(&mut self, test: impl FnOnce(Term) -> Term) -> Val {
        let number = self.theory.variable(Sort::Int);
        Val::Set(vec![Piece::new(vec![number], test(number.into()), integer(number.into()))])
    }

    pub fn interval(&mut self, low: Term, high: Term) -> Val {
        self.numbers(|it| all([at_most(low, it.clone()), at_most(it, high)]))
    }

    pub fn constant(&mut self, value: &Value) -> Result<Val> {
        let fields = |this: &mut Self, keys: &[Value], parts: &[Value]| -> Result<Vec<_>> {
            keys.iter()
                .zip(parts)
                .map(|(key, part)| Ok((key.clone(), this.constant(part)?)))
                .collect()
        };
        Ok(match value {
            Value::Bool(truth) => boolean((*truth).into()),
            Value::Int(number) => integer((*number).into()),
            Value::Model(_) | Value::Str(_) if self.sizes.has(value) => {
                return Err(naming_a_member());
            }
            Value::Model(name) if name.model_type().is_some() => {
                return Err(outside("a typed model value", "name it without `_`"));
            }
            Value::Model(_) | Value::Str(_) => Val::Leaf(
                Sort::Atom,
                term::name(self.theory.signature.names.insert_full(value.clone()).0),
            ),
            Value::Tuple(_) | Value::Function(_) => {
                Val::Record(fields(self, &value.domain()?, value.range()?)?)
            }
            Value::Set(items)
                if let [Value::Int(low), _, .., Value::Int(high)] = items[..]
                    && high.abs_diff(low) == items.len() as u64 - 1 =>
            {
                self.interval(low.into(), high.into())
            }
            Value::Set(items) => Val::Set(
                items.iter().map(|item| self.constant(item).map(Piece::only)).try_collect()?,
            ),
            Value::Lazy(lazy) => match &**lazy {
                Lazy::Nat => self.numbers(|it| at_most(0.into(), it)),
                Lazy::Int => self.numbers(|_| true.into()),
                &Lazy::Range(Value::Int(low), Value::Int(high)) => {
                    self.interval(low.into(), high.into())
                }
                Lazy::Subsets(base) if !value.has_at_most(16) => {
                    Val::Subsets(self.constant(base)?.into())
                }
                Lazy::Sequences(items) => Val::Sequences(self.constant(items)?.into()),
                Lazy::Functions(keys, sets) => Val::Records(fields(self, keys, sets)?),
                _ if value.has_at_most(MAX_LISTED) => {
                    self.constant(&Value::Set(value.listed()?))?
                }
                _ => {
                    return Err(outside(
                        "this set",
                        "write it with `Nat`, `Int`, intervals and sets of records",
                    ));
                }
            },
            Value::Big(_) => return Err(outside("a number of over 64 bits", "use a smaller one")),
        })
    }

    /// The members of a small constant set. A function on it is a record, or a tuple.
    pub fn few_keys(&mut self, set: ExprId) -> Option<Vec<Value>> {
        let value = self
            .program
            .facts(set)
            .constant
            .then(|| self.evaluator.constant_within(set, FUEL))?
            .ok()?;
        Some(value.has_at_most(MAX_FIELDS).then(|| value.listed())?.ok()?.to_vec())
    }
}
