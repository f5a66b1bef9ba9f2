//! Looks for a violation of `\A x, y \in S : P` only at one choice of `x` and `y` from each orbit.

use super::{Encoder, Env, Polarity, State, Step};
use crate::eval::Result;
use crate::ir::{Binder, ExprId, Kind};
use crate::model::Sorts;
use crate::symbolic::circuit::{TRUE, Term};
use crate::value::Value;

impl Encoder<'_> {
    /// Holds only where the formula is false or undefined. Where it is false, this holds in some
    /// permutation of the state. It may miss that the formula is undefined.
    pub fn violation_up_to(&mut self, sorts: &Sorts, expr: ExprId, state: &State) -> Result<Term> {
        let step = Step { now: Some(state.clone()), next: None };
        let (holds, undefined) = self.apart(|this| {
            this.within(step, |this| this.representatives(sorts, expr, Env::EMPTY, &[]))
        });
        self.check_strings().map_err(|error| error.at(self.program.span(expr)))?;
        Ok(self.arena.circuit.or(!holds?, undefined))
    }

    /// `fixed` are the members that the bound variables hold, which a permutation must leave alone.
    fn representatives(
        &mut self,
        sorts: &Sorts,
        expr: ExprId,
        env: Env,
        fixed: &[Value],
    ) -> Result<Term> {
        let program = self.program;
        match program.kind(expr) {
            _ if sorts.all().is_empty() || program.facts(expr).constant => {}
            Kind::And(items) => {
                return self.conjunction(items, |this, &item| {
                    this.representatives(sorts, item, env, fixed)
                });
            }
            Kind::Call(..) | Kind::Let(..) => {
                let holds = self.enter(expr, env, |this, body, env| {
                    this.representatives(sorts, body, env, fixed)
                });
                return Ok(holds?.unwrap_or(TRUE));
            }
            Kind::Bind(Binder::Forall, binding)
                if program.facts(binding.domain).constant
                    && let Some(domain) = self.constant(binding.domain)?
                    && let Some(Value::Set(elements)) = self.arena.value(domain).cloned()
                    && elements.iter().any(|element| sorts.peers(element).is_some()) =>
            {
                let is_first = |element: &&Value| {
                    let mut free = sorts.peers(element).into_iter().flatten();
                    fixed.contains(element)
                        || free.find(|peer| !fixed.contains(peer)).is_none_or(|it| it == *element)
                };
                return self.conjunction(elements.iter().filter(is_first), |this, element| {
                    let fixed: Vec<_> =
                        fixed.iter().cloned().chain(sorts.members_in(element)).collect();
                    env.bind(binding.local, this.arena.constant(element.clone()), |env| {
                        this.representatives(sorts, binding.body, env, &fixed)
                    })
                });
            }
            _ => {}
        }
        self.truth(expr, env, Polarity::Negative)
    }
}
