//! Remembers the values of arguments and `LET` definitions, for as long as they stay right.
//!
//! A value is kept for the state in which it was evaluated, so a primed use never gets the unprimed
//! value. If it read a state that is being built, it lapses when an assignment is taken back.

use super::{Error, ErrorKind, Evaluator, Result, Step};
use crate::ir::env::Thunk;
use crate::value::Value;
use foldhash::HashMap;
use std::cell::{RefCell, RefMut};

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
    /// `None` for a point that is being evaluated.
    points: HashMap<Value, Option<Entry>>,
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
    ///
    /// A point that needs itself cannot be built whole. If it is a function in turn, as in
    /// `f[i] == [j \in S |-> f[i][j - 1]]`, the error makes the caller apply it without building it.
    pub(super) fn force_at(
        &mut self,
        thunk: Thunk<'_, Value, Cache>,
        key: &Value,
    ) -> Result<Value> {
        let points = || {
            RefMut::map(thunk.cache.rest.borrow_mut(), |rest| {
                &mut rest.get_or_insert_default().points
            })
        };
        match points().get(key) {
            Some(None) => {
                let message = format!("the function's value at {} depends on itself", key.brief());
                return Err(Error::new(ErrorKind::NotEnumerable, message));
            }
            entry => {
                if let Some(value) = self.recall(entry.and_then(Option::as_ref)) {
                    return Ok(value);
                }
            }
        }
        points().insert(key.clone(), None);
        let entry = self.record(|this| this.apply(thunk.expr, key, thunk.env));
        let entry = entry.inspect_err(|_| drop(points().remove(key)))?;
        let value = entry.value.clone();
        points().insert(key.clone(), Some(entry));
        Ok(value)
    }
}
