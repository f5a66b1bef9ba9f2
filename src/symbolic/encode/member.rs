//! Membership, from the form of a set.

use super::form::{Form, Source};
use super::{Encoder, Env, Polarity};
use crate::eval::{ErrorKind, Result};
use crate::ir::{ExprId, Op};
use crate::symbolic::arena::{Arena, CellId, Edge, Type};
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use crate::value::Value;

impl Encoder<'_> {
    pub(super) fn member(&mut self, element: CellId, set: Source) -> Result<Term> {
        let test = |this: &mut Self| {
            let cases =
                this.with_form(set, &mut |this, form| this.member_of_form(element, form))?;
            Ok(this.arena.circuit.select(&cases))
        };
        match set {
            // A type invariant asks the same of the same messages at every step.
            Source::Expr(expr, env) if self.program.facts(expr).constant => {
                let purpose = (Some(Polarity::Both), Some(element));
                let cell = self.memoized(expr, env, purpose, |this| {
                    test(this).map(|term| this.arena.boolean(term))
                })?;
                Ok(self.arena.truth(cell))
            }
            _ => test(self),
        }
    }

    fn member_of_form(&mut self, element: CellId, form: Form) -> Result<Term> {
        let wanted = match form {
            Form::Listed(set) => return self.arena.member(element, set),
            Form::Everything => return Ok(TRUE),
            Form::Union(parts) => {
                return Ok(!self.conjunction(parts, |this, part| Ok(!this.member(element, part)?))?);
            }
            Form::Narrowed(base, other, is_kept) => {
                return self
                    .conjunction([(base, true), (other, is_kept)], |this, (set, is_kept)| {
                        Ok(this.member(element, set)?.negated_if(!is_kept))
                    });
            }
            Form::UnionOver(binding, env) => {
                let edges = self.elements(binding.domain, env)?;
                let is_outside = |this: &mut Self, index| {
                    env.bind(binding.local, index, |env| {
                        Ok(!this.member(element, Source::Expr(binding.body, env))?)
                    })
                };
                return Ok(!self.for_all(&edges, is_outside)?);
            }
            Form::Filter(binding, env) => {
                let is_within = self.member(element, Source::Expr(binding.domain, env))?;
                let passes = |this: &mut Self| {
                    env.bind(binding.local, element, |env| {
                        this.truth(binding.body, env, Polarity::Both)
                    })
                };
                let passes = self.guarded(is_within, passes)?.unwrap_or(FALSE);
                return Ok(self.arena.circuit.and(is_within, passes));
            }
            Form::Integers(..) | Form::Reals => Type::Integer,
            Form::Strings => Type::String,
            Form::Subsets(_) => Type::Set,
            Form::Sequences(_) | Form::Functions(..) | Form::Fields(..) => Type::Function,
        };
        let verdicts = self.each(self.arena.cases(element), |this, case| {
            if this.arena.type_of(case) == wanted {
                return this.member_of_its_type(case, &form);
            }
            let is_untyped = matches!(this.arena.value(case), Some(Value::Model(name)) if name.model_type().is_none());
            let is_error = match form {
                Form::Integers(Some(low), Some(high)) if !is_untyped => this.arena.at_most(low, high),
                _ => (!is_untyped).into(),
            };
            this.arena.undefined_if(is_error);
            let is_fraction = matches!(this.arena.value(case), Some(Value::Model(name)) if name.is_fraction());
            Ok((is_fraction && matches!(form, Form::Reals)).into())
        })?;
        Ok(self.arena.circuit.select(&verdicts))
    }

    fn member_of_its_type(&mut self, element: CellId, form: &Form) -> Result<Term> {
        match *form {
            Form::Reals => Ok(TRUE),
            Form::Integers(low, high) => {
                let is_above = low.map_or(TRUE, |low| self.arena.at_most(low, element));
                let is_below = high.map_or(TRUE, |high| self.arena.at_most(element, high));
                Ok(self.arena.circuit.and(is_above, is_below))
            }
            Form::Subsets(base) => self.subset(element, base),
            Form::Sequences(base) => {
                let (is_sequence, _) = self.arena.as_sequence(element);
                self.values_within(is_sequence, element, base)
            }
            Form::Functions(domain, range) => {
                let (domain, actual) = (self.evaluate(domain)?, self.arena.domain(element)?);
                self.arena.cases_of_type(domain, Type::Set);
                let has_domain = self.arena.equal(actual, domain);
                self.values_within(has_domain, element, range)
            }
            Form::Fields(ref keys, ref sets) => {
                let (domain, actual) =
                    (self.arena.constant(Value::Set(keys.clone())), self.arena.domain(element)?);
                let has_domain = self.arena.equal(actual, domain);
                let fields = self.arena.constants(keys).into_iter().zip(sets);
                let fit = |this: &mut Self| {
                    this.conjunction(fields, |this, (key, &set)| {
                        let value = this.arena.apply(element, key)?;
                        this.member(value, set)
                    })
                };
                let fit = self.guarded(has_domain, fit)?.unwrap_or(FALSE);
                Ok(self.arena.circuit.and(has_domain, fit))
            }
            _ => Ok(TRUE),
        }
    }

    /// `has_domain`, and all of a function's values are in a set.
    fn values_within(&mut self, has_domain: Term, function: CellId, set: Source) -> Result<Term> {
        let entries = self.arena.entries(function);
        let are_within = |this: &mut Self| {
            let set = this.settled_if(&Arena::keys(&entries), set)?;
            this.for_all(&Arena::keys(&entries), |this, key| {
                this.member(entries[entries.partition_point(|entry| entry.key < key)].value, set)
            })
        };
        let are_within = self.guarded(has_domain, are_within)?.unwrap_or(FALSE);
        Ok(self.arena.circuit.and(has_domain, are_within))
    }

    /// Settles a set that is looked at only if one of these edges is present.
    fn settled_if<'a>(&mut self, edges: &[Edge], set: Source<'a>) -> Result<Source<'a>> {
        let is_needed = self.arena.circuit.any(edges.iter().map(|edge| edge.guard));
        Ok(self.guarded(is_needed, |this| this.settled(set))?.unwrap_or(set))
    }

    pub(super) fn subset(&mut self, left: CellId, right: Source) -> Result<Term> {
        if let Some(lazy @ Value::Lazy(_)) = self.arena.value(left).cloned()
            && let Ok(right) = self.evaluate(right)
            && let Some(right) = self.arena.value(right)
        {
            let verdict = self.arena.folded(lazy.is_subset(right).map(Value::Bool))?;
            return Ok(self.arena.truth(verdict));
        }
        let edges = self.arena.edges(left)?;
        let right = self.settled_if(&edges, right)?;
        self.for_all(&edges, |this, element| this.member(element, right))
    }

    /// An intersection or a difference, of which only one side need be finite.
    pub(super) fn narrow(
        &mut self,
        op: Op,
        left: ExprId,
        right: ExprId,
        env: Env,
    ) -> Result<CellId> {
        let (edges, tested) = match self.elements(left, env) {
            Err(error) if error.kind() == ErrorKind::NotEnumerable && op == Op::Intersection => {
                (self.elements(right, env)?, left)
            }
            edges => (edges?, right),
        };
        let tested = self.settled_if(&edges, Source::Expr(tested, env))?;
        self.filter(&edges, |this, element| {
            Ok(this.member(element, tested)?.negated_if(op == Op::Difference))
        })
    }
}
