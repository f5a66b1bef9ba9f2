//! Remembers the values of arguments and `LET` definitions, for as long as they stay right.
//!
//! A value is kept for the state in which it was evaluated, so a primed use never gets the unprimed
//! value. If it read a state that is being built, it lapses when an assignment is taken back.

use super::{Evaluator, Result, Step};
use crate::ir::env::Thunk;
use crate::value::Value;
use foldhash::HashMap;
use std::cell::RefCell;

#[derive(Default)]
pub struct Clock {
    /// Advances whenever an assignment is taken back.
    epoch: u64,
    /// Counts the reads of states that are being built.
    reads: u64,
}

impl Clock {
    #[inline]
    pub fn depend(&mut self) {
        self.reads += 1;
    }

    #[inline]
    pub fn retract(&mut self) {
        self.epoch += 1;
    }
}

#[derive(Clone)]
struct Entry {
    value: Value,
    step: Step,
    /// `None` if the value read no state that is being built.
    epoch: Option<u64>,
}

#[derive(Default)]
pub struct Cache {
    whole: RefCell<Option<Entry>>,
    rest: RefCell<Option<Box<Rest>>>,
}

#[derive(Default)]
struct Rest {
    /// The value in a second state: few expressions are read both primed and unprimed.
    other: Option<Entry>,
    points: HashMap<Value, Entry>,
}

impl Evaluator<'_> {
    #[inline]
    fn recall(&mut self, entry: Option<&Entry>) -> Option<Value> {
        let entry = entry.filter(|entry| entry.step == self.step)?;
        if let Some(epoch) = entry.epoch {
            if epoch != self.clock.epoch {
                return None;
            }
            self.clock.depend();
        }
        Some(entry.value.clone())
    }

    #[inline]
    fn record(&mut self, compute: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Entry> {
        let reads = self.clock.reads;
        let value = compute(self)?;
        let epoch = (self.clock.reads != reads).then_some(self.clock.epoch);
        Ok(Entry { value, step: self.step, epoch })
    }

    #[inline]
    pub(super) fn cached(&mut self, cache: &Cache) -> Option<Value> {
        self.recall(cache.whole.borrow().as_ref())
            .or_else(|| self.recall(cache.rest.borrow().as_ref()?.other.as_ref()))
    }

    pub(super) fn force(&mut self, thunk: Thunk<'_, Value, Cache>) -> Result<Value> {
        if let Some(value) = self.cached(thunk.cache) {
            return Ok(value);
        }
        self.check_limits()?;
        let entry = self.record(|this| this.eval(thunk.expr, thunk.env))?;
        let value = entry.value.clone();
        if let Some(earlier) = thunk.cache.whole.replace(Some(entry))
            && earlier.step != self.step
        {
            thunk.cache.rest.borrow_mut().get_or_insert_default().other = Some(earlier);
        }
        Ok(value)
    }

    /// The value at one point of a function that a local stands for.
    pub(super) fn force_at(
        &mut self,
        thunk: Thunk<'_, Value, Cache>,
        key: &Value,
    ) -> Result<Value> {
        if let Some(rest) = &*thunk.cache.rest.borrow()
            && let Some(value) = self.recall(rest.points.get(key))
        {
            return Ok(value);
        }
        let entry = self.record(|this| this.apply(thunk.expr, key, thunk.env))?;
        let value = entry.value.clone();
        thunk.cache.rest.borrow_mut().get_or_insert_default().points.insert(key.clone(), entry);
        Ok(value)
    }
}
