//! Looks for a deep violation with random behaviours, for as long as it is let.
//!
//! Each behaviour weighs the actions anew, as in swarm testing (Groce et al. 2012), so that an
//! action with many instances, or one that undoes the work of the others, does not rule them all.
//! Within an action it likes some changes better than others, so that one behaviour may lose hardly a
//! message where half of all successors do. Most go on from where an earlier one met something rare.

use super::changes::{Grain, changes};
use super::compiled::{Compiled, Options};
use super::crew::Crew;
use super::frontier::Frontier;
use super::system::{Batch, Explorer};
use super::walk::{Counterexample, Walk};
use crate::eval::{Context, State};
use crate::model::{Failure, Model};
use crate::value::{Value, mix};
use crate::verdict::Verdict;
use itertools::Itertools;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The heap is never freed, so the hunt starts afresh at this size.
const MAX_HEAP: usize = 128 << 20;
/// Behaviours go on for so many steps, in turn.
const LENGTHS: [usize; 8] = [10, 30, 10, 60, 10, 30, 10, 150];
/// Leaps take at most one part in this many of the time.
const LEAP_SHARE: u32 = 8;

/// Finds the states of a way from a state to a violation, of at most so many steps.
pub type Leap<'a> = &'a (dyn Fn(&[Value], usize) -> Option<Vec<State>> + Sync);

pub struct Hunt<'a> {
    pub model: &'a Model,
    pub context: &'a Context<'a>,
    pub workers: usize,
    pub leap: Leap<'a>,
    /// Whether there may still be a violation within so many steps.
    pub is_open: &'a (dyn Fn(usize) -> bool + Sync),
}

impl Hunt<'_> {
    /// A violation within `length` steps, shrunk. `None` if the hunt is stopped or cannot go on.
    pub fn run(&self, length: usize) -> Option<Verdict> {
        let goes_on = || !self.context.control.is_stopped() && (self.is_open)(length);
        let mut seeds = (length as u64) << 32..;
        while goes_on() {
            let options = Options { searches: true, ..Options::PLAIN };
            let compiled = Compiled::new(self.model, self.context, options).ok()?;
            let (hire, mut initial) = (|| compiled.worker(), Batch::default());
            let mut crew = Crew::new(self.workers, &hire);
            crew.first().expand(None, 0, Some(&mut initial)).ok()?;
            let (most, ending) = (compiled.heap.bytes() * 2 + MAX_HEAP, Mutex::new(None));
            let ending_now = || ending.lock().expect("storing does not panic");
            crew.share(true, seeds.by_ref().take(self.workers), |worker, seed| {
                let (mut walk, mut random) =
                    (Walk::new(worker, &initial), fastrand::Rng::with_seed(seed));
                let (mut walking, mut leaping) = (Duration::ZERO, Duration::ZERO);
                let (mut lengths, mut frontier) =
                    (LENGTHS.into_iter().cycle(), Frontier::new(walk.worker.width(), &mut random));
                while ending_now().is_none() && goes_on() && compiled.heap.bytes() < most {
                    let started = Instant::now();
                    let way = if random.u8(..4) > 0 {
                        frontier.pick(&mut random).unwrap_or_default()
                    } else {
                        &[]
                    };
                    let (known, steps) = (way.len(), lengths.next().unwrap_or_default());
                    let mut result = walk.resume(way).and_then(|()| {
                        wander(&mut walk, (known + steps).min(length), &mut random, &mut |_| true)
                    });
                    frontier.record(&walk.states, known);
                    let walked = started.elapsed();
                    if result.is_ok() && leaping * LEAP_SHARE + Duration::from_millis(200) < walking
                    {
                        result = self.leap_from(&mut walk, length, &mut random);
                    }
                    (walking, leaping) = (walking + walked, leaping + (started.elapsed() - walked));
                    if let Some(found) = result.err().filter(|found| self.steps_to(found) <= length)
                    {
                        let verdict = walk.shrink(found).verdict(walk.worker);
                        ending_now().get_or_insert(verdict);
                    }
                }
            });
            if let Some(verdict) = ending_now().take() {
                return Some(verdict).filter(Verdict::is_conclusive);
            }
        }
        None
    }

    /// The least length at which a search meets this. Only for a deadlock does it look beyond its bound.
    fn steps_to(&self, found: &Counterexample) -> usize {
        let is_beyond = matches!(found.failure, Failure::InNext(_)) && !self.model.check_deadlock;
        found.states.len() - usize::from(!is_beyond)
    }

    /// Goes on from some state of the last behaviour as the solver says.
    fn leap_from(
        &self,
        walk: &mut Walk,
        length: usize,
        random: &mut fastrand::Rng,
    ) -> Result<(), Counterexample> {
        let count = walk.states.len();
        walk.states.truncate(count - random.usize(..=count / 2));
        let Some(last) = walk.states.pop() else { return Ok(()) };
        let from = walk.worker.compiled.heap.export_state(&last);
        let Some(rest) = (self.leap)(&from, length - walk.states.len()) else { return Ok(()) };
        walk.go_to(last)?;
        for state in rest {
            let state = walk.worker.import_state(&state).ok();
            let Some(state) = state.filter(|state| walk.options().any(|it| it.0 == state)) else {
                break;
            };
            walk.go_to(state)?;
        }
        Ok(())
    }
}

/// Goes on for as long as `note`, which sees each state with its successors, says so.
pub fn wander(
    walk: &mut Walk,
    length: usize,
    random: &mut fastrand::Rng,
    note: &mut impl FnMut(&Walk) -> bool,
) -> Result<(), Counterexample> {
    let (spread, taste, tried) = (random.u32(..4), random.u64(..), 1 << random.u32(..4));
    let actions = &walk.worker.compiled.model.actions.all;
    let weights: Vec<u32> = actions.iter().map(|_| 1 << (2 * random.u32(..=spread))).collect();
    let weight = |action: u32| f64::from(weights.get(action as usize).copied().unwrap_or(1));
    while walk.states.len() <= length {
        let count = walk.options().len();
        let chosen = if walk.states.is_empty() || spread == 0 {
            random.choice(0..count)
        } else {
            // The least of exponential draws picks in proportion to their rates.
            let draws = walk
                .options()
                .map(|option| option.1)
                .dedup()
                .map(|action| (action, -random.f64().ln() / weight(action)));
            let action = draws.min_by(|a, b| a.1.total_cmp(&b.1)).map(|draw| draw.0);
            let own = walk.options().positions(|option| Some(option.1) == action);
            let liking = |&index: &usize| -> i64 {
                let (heap, from) =
                    (&walk.worker.compiled.heap, &walk.states[walk.states.len() - 1]);
                let changes = changes(heap, from, walk.option(index), Grain::Fields).into_iter();
                changes.map(|change| i64::from(mix(change, taste) as i16)).sum()
            };
            match random.choose_multiple(own, tried)[..] {
                [only] => Some(only),
                ref several => several.iter().copied().max_by_key(liking),
            }
        };
        let Some(state) = chosen.map(|index| walk.option(index).to_vec()) else { break };
        walk.go_to(state)?;
        if !note(walk) {
            break;
        }
    }
    Ok(())
}
