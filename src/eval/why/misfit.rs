//! The part of a value that keeps it out of a set such as `[Node -> [term : Nat]]`.

use crate::eval::{Env, Evaluator, Result};
use crate::ir::{Binder, ExprId, Kind, Op};
use crate::value::Value;

/// How far off a field is that has to be one value, as a message's type does; and other fields.
const WRONG_TAG: usize = 100;
const WRONG_FIELDS: usize = 10_000;

pub struct Misfit {
    pub remark: String,
    /// For choosing among the sets of a union.
    distance: usize,
}

impl Evaluator<'_> {
    /// For a value that is not in the set. `None` if it is wrong as a whole.
    pub(super) fn misfit_within(
        &mut self,
        path: &str,
        value: &Value,
        set: ExprId,
        env: Env,
    ) -> Result<Option<Misfit>> {
        let Kind::Op(op, operands) = self.program.kind(set) else {
            return match self.program.kind(set) {
                Kind::Bind(Binder::Filter, filter)
                    if !self.member(value, filter.domain, env)? =>
                {
                    self.misfit_within(path, value, filter.domain, env)
                }
                _ if self.stands_for_formula(set) => {
                    let within = &mut |this: &mut Self, inner, env: Env| {
                        this.misfit_within(path, value, inner, env)
                    };
                    Ok(self.unfold(set, env, within)?.flatten())
                }
                _ => Ok(None),
            };
        };
        match (op, &**operands) {
            (Op::Union, sets) => {
                let misfits = sets.iter().map(|&set| self.misfit_within(path, value, set, env));
                let misfits = misfits.collect::<Result<Vec<_>>>()?.into_iter().flatten();
                Ok(misfits.filter(|it| it.distance < WRONG_TAG).min_by_key(|it| it.distance))
            }
            (Op::Subsets, &[base]) if value.is_set() => self.stray_member(path, value, base, env),
            (Op::Seq, sets) if matches!(value, Value::Tuple(_)) => {
                self.stray_entry(path, value, sets, env)
            }
            (Op::Product, sets) if value.as_sequence().is_ok_and(|it| it.len() == sets.len()) => {
                self.stray_entry(path, value, sets, env)
            }
            (Op::FunctionSet | Op::RecordSet, [domain, sets @ ..]) if value.is_function() => {
                let (own, due) =
                    (Value::Set(value.domain()?), self.eval(*domain, env)?.canonical());
                if own == due {
                    return self.stray_entry(path, value, sets, env);
                }
                let remark =
                    format!("the domain of {} is {}, not {}", name(path), own.brief(), due.brief());
                Ok(Some(Misfit { remark, distance: WRONG_FIELDS }))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn stray_member(
        &mut self,
        path: &str,
        members: &Value,
        set: ExprId,
        env: Env,
    ) -> Result<Option<Misfit>> {
        for member in members.elements()? {
            if !self.member(&member, set, env)? {
                let why = match self.misfit_within("", &member, set, env)? {
                    Some(inner) => format!("where {}", inner.remark),
                    None => format!("which is not in {}", self.quoted(set)),
                };
                let remark = format!("{} has {}, {why}", name(path), member.brief());
                return Ok(Some(Misfit { remark, distance: 1 }));
            }
        }
        Ok(None)
    }

    /// There is one set for each entry, or one for all.
    fn stray_entry(
        &mut self,
        path: &str,
        function: &Value,
        sets: &[ExprId],
        env: Env,
    ) -> Result<Option<Misfit>> {
        let (mut first, mut distance) = (None, 0);
        for ((key, value), &set) in function.pairs()?.zip(sets.iter().cycle()) {
            if self.member(value, set, env)? {
                continue;
            }
            let is_tag = matches!(self.program.kind(set), Kind::Op(Op::Set, one) if one.len() == 1);
            distance += if is_tag { WRONG_TAG } else { 1 };
            if first.is_none() {
                let path = format!("{path}{}", key.selector());
                let inner = self.misfit_within(&path, value, set, env)?.map(|it| it.remark);
                first = Some(inner.unwrap_or_else(|| {
                    format!("{path} is {}, which is not in {}", value.brief(), self.quoted(set))
                }));
            }
        }
        Ok(first.map(|remark| Misfit { remark, distance }))
    }
}

fn name(path: &str) -> &str {
    if path.is_empty() { "it" } else { path }
}
