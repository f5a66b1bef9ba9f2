//! Remembers encodings, each with what it depended on: the states read, and the path if the solver
//! ruled something out on it.

use super::{Encoder, Env, Polarity, Step};
use crate::eval::{ErrorKind, Result};
use crate::ir::env::{Bound, Thunk};
use crate::ir::{ExprId, Level};
use crate::optimisation::Optimisation;
use crate::symbolic::arena::CellId;
use crate::symbolic::circuit::{FALSE, Term};
use foldhash::HashMap;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};

#[derive(Clone, Copy, Default)]
pub struct Reads {
    pub now: bool,
    pub next: bool,
    pub path: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    cell: CellId,
    undefined: Term,
    /// The ids of the states, if they were read.
    now: Option<u32>,
    next: Option<u32>,
    /// The length of the path and the serial number of its end, if it mattered.
    path: Option<(usize, u64)>,
}

/// For an argument or a `LET` definition.
#[derive(Default)]
pub struct Cache {
    whole: Cell<[Option<Entry>; 2]>,
    points: RefCell<Option<HashMap<CellId, Entry>>>,
}

/// An expression with the values of its free locals, and the state if it needs one.
type Key = (ExprId, Option<Polarity>, u32, SmallVec<[CellId; 4]>);

#[derive(Default)]
pub struct Memory {
    pub reads: Reads,
    /// `None` for one that the evaluator cannot enumerate.
    constants: HashMap<ExprId, Option<CellId>>,
    results: HashMap<Key, Entry>,
    /// By the body of a definition: whether it is called by cases.
    pub by_cases: HashMap<ExprId, bool>,
    /// The quantifiers for which no one member was shown to serve.
    pub listed: foldhash::HashSet<ExprId>,
}

fn id(state: &Option<super::State>) -> u32 {
    state.as_ref().map_or(0, |state| state.id)
}

impl Encoder<'_> {
    fn recall(&mut self, entry: Entry) -> Option<CellId> {
        let Step { now, next } = &self.step;
        let on_path = |(length, serial): (usize, u64)| {
            length == 0 || self.path.get(length - 1).is_some_and(|end| end.1 == serial)
        };
        if entry.now.is_some_and(|read| read != id(now))
            || entry.next.is_some_and(|read| read != id(next))
            || !entry.path.is_none_or(on_path)
        {
            return None;
        }
        let reads = &mut self.memory.reads;
        reads.now |= entry.now.is_some();
        reads.next |= entry.next.is_some();
        reads.path |= entry.path.is_some();
        self.arena.undefined_if(entry.undefined);
        Some(entry.cell)
    }

    fn record(&mut self, compute: impl FnOnce(&mut Self) -> Result<CellId>) -> Result<Entry> {
        let outer = std::mem::take(&mut self.memory.reads);
        let (cell, undefined) = self.apart(compute);
        let Reads { now, next, path } = self.memory.reads;
        self.memory.reads =
            Reads { now: now | outer.now, next: next | outer.next, path: path | outer.path };
        self.arena.undefined_if(undefined);
        Ok(Entry {
            cell: cell?,
            undefined,
            now: now.then(|| id(&self.step.now)),
            next: next.then(|| id(&self.step.next)),
            path: path.then(|| (self.path.len(), self.path.last().map_or(0, |end| end.1))),
        })
    }

    pub(super) fn cached(&mut self, cache: &Cache) -> Option<CellId> {
        cache.whole.get().into_iter().flatten().find_map(|entry| self.recall(entry))
    }

    pub(super) fn force(&mut self, thunk: Thunk<'_, CellId, Cache>) -> Result<CellId> {
        if let Some(cell) = self.cached(thunk.cache) {
            return Ok(cell);
        }
        self.check_limits()?;
        let entry =
            self.record(|this| this.billed(thunk.expr, |this| this.cell(thunk.expr, thunk.env)))?;
        thunk.cache.whole.set([Some(entry), thunk.cache.whole.get()[0]]);
        Ok(entry.cell)
    }

    /// The value at one point of a function that a local stands for.
    pub(super) fn force_at(
        &mut self,
        thunk: Thunk<'_, CellId, Cache>,
        key: CellId,
    ) -> Result<CellId> {
        let known =
            thunk.cache.points.borrow().as_ref().and_then(|points| points.get(&key).copied());
        if let Some(cell) = known.and_then(|entry| self.recall(entry)) {
            return Ok(cell);
        }
        let entry = self.record(|this| this.apply(thunk.expr, key, thunk.env))?;
        thunk.cache.points.borrow_mut().get_or_insert_default().insert(key, entry);
        Ok(entry.cell)
    }

    /// The value of a constant expression, by the evaluator; `None` if it cannot enumerate it.
    pub(super) fn constant(&mut self, expr: ExprId) -> Result<Option<CellId>> {
        let cell = match self.memory.constants.get(&expr) {
            Some(&known) => known,
            None => {
                let cell = match self.evaluator.constant(expr) {
                    Ok(value) => Some(self.arena.constant(value)),
                    Err(error) => match error.kind() {
                        ErrorKind::Undefined | ErrorKind::Assertion => Some(CellId::NEVER),
                        ErrorKind::NotEnumerable => None,
                        _ => return Err(error),
                    },
                };
                *self.memory.constants.entry(expr).or_insert(cell)
            }
        };
        Ok(if cell == Some(CellId::NEVER) { Some(self.arena.never()) } else { cell })
    }

    /// Encodes an expression once for each value of its free locals, and of any `point`.
    pub(super) fn memoized(
        &mut self,
        expr: ExprId,
        env: Env,
        (polarity, point): (Option<Polarity>, Option<CellId>),
        compute: impl FnOnce(&mut Self) -> Result<CellId>,
    ) -> Result<CellId> {
        let facts = self.program.facts(expr);
        let value = |&local| match env.get(local) {
            Bound::Value(cell) => Some(*cell),
            Bound::Thunk(thunk) => {
                let is_fixed = |entry: &Entry| {
                    entry.undefined == FALSE
                        && (entry.now, entry.next, entry.path) == (None, None, None)
                };
                thunk.cache.whole.get()[0].filter(is_fixed).map(|entry| entry.cell)
            }
        };
        let values = facts.free.iter().map(value).chain(point.map(Some)).collect::<Option<_>>();
        let is_reusable =
            !facts.volatile && facts.level <= Level::State && self.has(Optimisation::Memos);
        let Some(values) = values.filter(|_| is_reusable) else {
            return compute(self);
        };
        let key = (
            expr,
            polarity,
            if facts.level == Level::Constant { 0 } else { id(&self.step.now) },
            values,
        );
        if let Some(cell) =
            self.memory.results.get(&key).copied().and_then(|entry| self.recall(entry))
        {
            return Ok(cell);
        }
        let inputs = self.arena.circuit.inputs();
        let entry = self.record(compute)?;
        // A result with a witness in it would hide that from `ENABLED` and the deadlock check.
        if self.arena.circuit.inputs() == inputs
            || polarity.is_none_or(|polarity| polarity == Polarity::Both)
        {
            self.memory.results.insert(key, entry);
        }
        Ok(entry.cell)
    }

    /// Drops what was remembered of states, when none of them will be read again.
    pub fn forget_states(&mut self) {
        self.memory.results.retain(|key, _| key.2 == 0);
    }
}
