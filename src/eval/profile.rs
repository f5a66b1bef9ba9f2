//! What each definition costs. An expression is billed to the definition that it is written in, and a
//! built-in operator to its caller.

use crate::ir::{ExprId, Program};
use crate::source::Span;
use indexmap::IndexMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

/// An index into [`Profile::definitions`].
pub type Owner = Option<u32>;

pub struct Profile {
    /// By the place of its name: each one's name, and the place of its body.
    pub definitions: IndexMap<Span, (Arc<str>, Span)>,
    /// By expression.
    owners: Vec<Owner>,
    /// In microseconds. It is set now and then, so reading it costs nothing, and the time is sampled.
    clock: AtomicU64,
    /// By [`Measure`], and by definition. The last is for the gates that none has.
    costs: Mutex<[Vec<u64>; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Of all workers together.
    Microseconds,
    /// Of the largest formula that was built.
    Gates,
}

/// One worker's costs, which go to the profile when it is dropped.
pub struct Ledger<'p> {
    profile: &'p Profile,
    measure: Measure,
    current: Owner,
    since: u64,
    costs: Vec<u64>,
}

impl Profile {
    pub fn new(program: &Program) -> Profile {
        let (mut definitions, mut owners) = (IndexMap::new(), vec![None; program.exprs.len()]);
        for def in program.defs.iter().filter(|def| !def.built_in) {
            let Some(body) = def.body else { continue };
            let entry = definitions.entry(def.span);
            let (owner, mut pending) = (entry.index() as u32, vec![body]);
            entry.or_insert((def.name.clone(), program.span(body)));
            while let Some(expr) = pending.pop() {
                if owners[expr.index()].is_none() {
                    owners[expr.index()] = Some(owner);
                    program.kind(expr).for_each_operand(|operand| pending.push(operand));
                }
            }
        }
        let costs = [(); 2].map(|()| vec![0; definitions.len() + 1]).into();
        Profile { definitions, owners, clock: 0.into(), costs }
    }

    #[inline]
    pub fn owner(&self, expr: ExprId) -> Owner {
        *self.owners.get(expr.index())?
    }

    pub fn set_clock(&self, elapsed: Duration) {
        self.clock.store(elapsed.as_micros() as u64, Relaxed);
    }

    pub fn ledger(&self, measure: Measure) -> Box<Ledger<'_>> {
        let costs = vec![0; self.definitions.len() + 1];
        Ledger { profile: self, measure, current: None, since: 0, costs }.into()
    }

    /// By definition, and then the rest.
    pub fn costs(&self, measure: Measure) -> Vec<u64> {
        self.locked()[measure as usize].clone()
    }

    fn locked(&self) -> MutexGuard<'_, [Vec<u64>; 2]> {
        self.costs.lock().expect("adding up does not panic")
    }
}

impl Ledger<'_> {
    /// Who pays for an expression that is evaluated now.
    pub fn payer(&self, expr: ExprId) -> Owner {
        self.profile.owner(expr).or(self.current)
    }

    /// Bills what follows `now` to another, and returns the one so far.
    #[inline]
    pub fn switch_at(&mut self, owner: Owner, now: u64) -> Owner {
        let payer = self.current.map_or(self.costs.len() - 1, |current| current as usize);
        self.costs[payer] += now.saturating_sub(self.since);
        self.since = now;
        std::mem::replace(&mut self.current, owner)
    }

    /// Likewise by the clock.
    #[inline]
    pub fn switch(&mut self, owner: Owner) -> Owner {
        self.switch_at(owner, self.profile.clock.load(Relaxed))
    }
}

impl Drop for Ledger<'_> {
    fn drop(&mut self) {
        let all = &mut self.profile.locked()[self.measure as usize];
        match self.measure {
            Measure::Microseconds => {
                all.iter_mut().zip(&self.costs).for_each(|(sum, own)| *sum += own)
            }
            Measure::Gates if self.costs.iter().sum::<u64>() > all.iter().sum() => {
                all.clone_from(&self.costs)
            }
            Measure::Gates => {}
        }
    }
}
