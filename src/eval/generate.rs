//! Replays Apalache's `Gen`, whose values only the solver can supply.
//!
//! `Gen` makes a choice in the middle of an expression, so the whole formula is evaluated again
//! for each combination of choices. Its witnesses are tuples of a level, a size and a value.

use super::{Error, ErrorKind, Evaluator, Result};
use crate::ir::ExprId;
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

fn not_enumerable() -> Error {
    Error::new(ErrorKind::NotEnumerable, "cannot enumerate the values of `Gen`")
}

impl Evaluator<'_> {
    /// Runs with each combination of values for the `Gen`s that it meets, until it returns true.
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
        Err(not_enumerable())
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
            return Err(not_enumerable());
        }
        let Choices { made, used } = &mut self.choices;
        if *used == made.len() {
            made.push(Choice { site, taken: 0, options: hints.len() });
        }
        // The encoder mostly meets a site in the same order, so the first combination tends to fit.
        let earlier = made[..*used].iter().filter(|choice| choice.site == site).count();
        *used += 1;
        Ok(hints[(earlier + made[*used - 1].taken) % hints.len()][2].clone())
    }
}
