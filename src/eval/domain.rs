//! The members that a binder goes through: its domain as it is written, wherever that is feasible.
//! Otherwise they are those that a rewriting rule leaves, or that the solver has proposed. The body
//! is the written one in any case, so each of them is checked.

use super::{Env, Error, Evaluator, Result};
use crate::ir::{ExprId, Op, Shortcut};
use crate::value::Value;

/// Beside witnesses, a domain is gone through only if it is no larger than this.
pub const WITNESSED_DOMAIN: usize = 256;

/// Beside witnesses, the calls and loop turns that finding the members may take.
const WITNESSED_FUEL: u64 = 200_000;

impl Evaluator<'_> {
    #[inline]
    pub(super) fn domain(&mut self, binder: ExprId, written: ExprId, env: Env) -> Result<Value> {
        if let Some(Shortcut { concrete: Some(narrowed), is_feasible, .. }) =
            self.program.shortcut(binder)
            && !matches!(self.truth(is_feasible, env), Ok(true))
        {
            let members = match self.witnesses.contains_key(&binder) {
                true => self.within_fuel(WITNESSED_FUEL, |this| this.eval(narrowed, env)),
                false => self.eval(narrowed, env),
            };
            match members {
                Ok(set) if set.is_finite() == Ok(true) => {
                    return self.among_witnesses(binder, Op::In, written, env, Ok(set));
                }
                // A shortcut without a value says nothing.
                _ => self.check_limits()?,
            }
        }
        self.witnessed(binder, Op::In, written, env)
    }

    /// For a message: the domain that a shortcut may have stood in for, if that is soon found.
    pub(super) fn as_written(
        &mut self,
        binder: ExprId,
        written: ExprId,
        env: Env,
    ) -> Option<Value> {
        self.program.shortcut(binder)?;
        self.within_fuel(WITNESSED_FUEL, |this| this.eval(written, env)).ok()
    }

    /// The values that are `\in` or `\subseteq` a set: all if they are few or the site has no
    /// witnesses, or else those among its witnesses.
    #[inline]
    pub(super) fn witnessed(
        &mut self,
        site: ExprId,
        op: Op,
        set: ExprId,
        env: Env,
    ) -> Result<Value> {
        if !self.witnesses.contains_key(&site) {
            return self.candidates(op, set, env);
        }
        let whole = self.within_fuel(WITNESSED_FUEL, |this| this.candidates(op, set, env));
        self.check_limits()?;
        self.among_witnesses(site, op, set, env, whole)
    }

    fn among_witnesses(
        &mut self,
        site: ExprId,
        op: Op,
        set: ExprId,
        env: Env,
        whole: Result<Value>,
    ) -> Result<Value> {
        let Some(witnesses) = self.witnesses.get(&site).cloned() else { return whole };
        match whole {
            Ok(set) if set.is_set() && !set.has_at_most(WITNESSED_DOMAIN) => {}
            Err(error) if error.is_obstacle() => {}
            whole => return whole,
        }
        let members = witnesses.into_iter().filter(|one| self.fits(one, op, set, env));
        Value::set(members.collect()).map_err(Error::from)
    }

    pub(super) fn candidates(&mut self, op: Op, set: ExprId, env: Env) -> Result<Value> {
        let set = self.eval(set, env)?;
        Ok(if op == Op::In { set } else { set.subsets()? })
    }

    pub(super) fn fits(&mut self, value: &Value, op: Op, set: ExprId, env: Env) -> bool {
        let fits =
            if op == Op::In { self.member(value, set, env) } else { self.subset(value, set, env) };
        matches!(fits, Ok(true))
    }

    /// Stops after so many calls and loop turns, which count against any limit around it too.
    pub(super) fn within_fuel<R>(&mut self, most: u64, run: impl FnOnce(&mut Self) -> R) -> R {
        let spare = self.fuel.get().saturating_sub(most);
        self.fuel.set(self.fuel.get() - spare);
        let result = run(self);
        self.fuel.set(self.fuel.get() + spare);
        result
    }
}
