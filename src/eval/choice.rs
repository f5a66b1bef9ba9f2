//! Apalache's `Guess`, and its `Gen`, whose values only the solver can supply.
//!
//! They make a choice in the middle of an expression, so the formula around them is evaluated again
//! for each combination of choices. The witnesses of `Gen` are tuples of a level, a size and a value.

use super::{Env, Error, ErrorKind, Evaluator, Result};
use crate::ir::env::Bound;
use crate::ir::{ExprId, Op};
use crate::value::Value;

const MAX_COMBINATIONS: usize = 1 << 20;

#[derive(Default)]
pub struct Choices {
    /// In the order in which they are made.
    made: Vec<Choice>,
    /// How many of them the current evaluation has got to.
    used: usize,
}

struct Choice {
    site: ExprId,
    taken: usize,
    options: usize,
}

impl Choices {
    /// Which of the options to take this time.
    fn take(&mut self, site: ExprId, options: usize) -> usize {
        if self.used == self.made.len() {
            self.made.push(Choice { site, taken: 0, options });
        }
        self.used += 1;
        self.made[self.used - 1].taken % options
    }
}

impl Evaluator<'_> {
    /// Runs with each combination of values for the choices that it meets, until it returns true.
    #[inline]
    pub(super) fn choosing(
        &mut self,
        mut run: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        self.choices.made.clear();
        for _ in 0..MAX_COMBINATIONS {
            self.choices.used = 0;
            if run(self)? {
                return Ok(true);
            }
            let made = &mut self.choices.made;
            while made.pop_if(|choice| choice.taken + 1 >= choice.options).is_some() {}
            let Some(last) = made.last_mut() else { return Ok(false) };
            last.taken += 1;
        }
        let why =
            format!("`Gen` and `Guess` have over {MAX_COMBINATIONS} combinations of values here");
        Err(Error::new(ErrorKind::NotEnumerable, why))
    }

    /// Likewise inside another such run, whose choices stay as they are.
    pub(super) fn choosing_apart(
        &mut self,
        run: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        let outer = std::mem::take(&mut self.choices);
        let result = self.choosing(run);
        self.choices = outer;
        result
    }

    /// Whether a formula makes choices that nothing outside it remembers. Those of several
    /// disjuncts then add up, where they would multiply. The witnesses of `Gen` are in the order of
    /// the whole formula.
    #[inline]
    pub(super) fn chooses_alone(&self, formula: ExprId, env: Env) -> bool {
        self.program.facts(formula).chooses
            && self.program.generated.is_empty()
            && self.is_settled(formula, env, &mut 64)
    }

    /// Whether no local of `expr` stands for a choice.
    fn is_settled(&self, expr: ExprId, env: Env, fuel: &mut u32) -> bool {
        self.program.facts(expr).free.iter().all(|&local| match env.get(local) {
            Bound::Value(_) => true,
            Bound::Thunk(_) if *fuel == 0 => false,
            Bound::Thunk(thunk) => {
                *fuel -= 1;
                !self.program.facts(thunk.expr).chooses
                    && self.is_settled(thunk.expr, thunk.env, fuel)
            }
        })
    }

    pub(super) fn guessed(&mut self, site: ExprId, set: ExprId, env: Env) -> Result<Value> {
        let options = self.witnessed(site, Op::In, set, env)?.listed()?;
        if options.is_empty() {
            return Err(Error::undefined("the empty set has no element to guess"));
        }
        Ok(options[self.choices.take(site, options.len())].clone())
    }

    pub(super) fn generated(&mut self, site: ExprId, size: &Value) -> Result<Value> {
        let hints = self.witnesses.get(&site).into_iter().flatten();
        let mut hints: Vec<_> = hints
            .filter_map(|hint| hint.as_sequence().ok())
            .filter(|hint| hint[1] == *size)
            .collect();
        let level = Value::from(self.level);
        if hints.iter().any(|hint| hint[0] == level) {
            hints.retain(|hint| hint[0] == level);
        }
        if hints.is_empty() {
            return Err(Error::new(
                ErrorKind::NotEnumerable,
                "cannot enumerate the values of `Gen`",
            ));
        }
        // The encoder mostly meets a site in the same order, so the first combination tends to fit.
        let Choices { made, used } = &self.choices;
        let earlier = made[..*used].iter().filter(|choice| choice.site == site).count();
        Ok(hints[(earlier + self.choices.take(site, hints.len())) % hints.len()][2].clone())
    }
}
