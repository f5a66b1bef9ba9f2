//! The beginnings of behaviours that have led somewhere rare, to go on from (Ecoffet et al. 2021).
//!
//! A state is told by the values of two variables at a time. Each such pair of variables gets the
//! same attention, so one that has new values in every state does not crowd out the others.

use super::heap::Word;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Itertools;
use std::rc::Rc;

/// Beyond these, pairs of variables and their values are not kept.
const MAX_PAIRS: usize = 100;
const MAX_VALUES: usize = 500;
/// The rarest of so many values is gone back to.
const TOURNAMENT: usize = 6;

/// A way replaces an earlier one if it is at most this much longer than the shortest. Always keeping
/// the shortest would keep one that is doomed, by a lost message for instance.
const SLACK: usize = 4;

struct Sighting {
    count: u32,
    least_steps: usize,
    /// A way to it is the first so many states of this behaviour.
    way: (Rc<[Vec<Word>]>, usize),
}

/// By the values of two variables.
type Sightings = IndexMap<[Word; 2], Sighting, RandomState>;

pub struct Frontier {
    pairs: Vec<([usize; 2], Sightings)>,
}

impl Frontier {
    pub fn new(variables: usize, random: &mut fastrand::Rng) -> Frontier {
        let pairs = (0..variables).cartesian_product(0..variables).filter(|(a, b)| a <= b);
        let pairs = random.choose_multiple(pairs, MAX_PAIRS).into_iter();
        Frontier { pairs: pairs.map(|pair| (pair.into(), IndexMap::default())).collect() }
    }

    /// Takes in the states of a behaviour, of which those before `first` are known.
    pub fn record(&mut self, states: &[Vec<Word>], first: usize) {
        let shared = std::cell::LazyCell::new(|| Rc::<[_]>::from(states));
        for (pair, sightings) in &mut self.pairs {
            let values = |index: usize| pair.map(|variable| states[index][variable]);
            for index in (first.max(1)..states.len()).filter(|&it| values(it) != values(it - 1)) {
                let (way, has_room) =
                    (|| (Rc::clone(&shared), index + 1), sightings.len() < MAX_VALUES);
                match sightings.get_mut(&values(index)) {
                    Some(seen) => {
                        (seen.count, seen.least_steps) =
                            (seen.count.saturating_add(1), seen.least_steps.min(index));
                        if index <= seen.least_steps + SLACK {
                            seen.way = way();
                        }
                    }
                    None if has_room => drop(sightings.insert(
                        values(index),
                        Sighting { count: 1, least_steps: index, way: way() },
                    )),
                    None => {}
                }
            }
        }
    }

    pub fn pick(&mut self, random: &mut fastrand::Rng) -> Option<&[Vec<Word>]> {
        let pair = random.choice(0..self.pairs.len())?;
        let sightings = &mut self.pairs[pair].1;
        let drawn = (0..TOURNAMENT).filter_map(|_| random.choice(0..sightings.len()));
        let rarest = drawn.min_by_key(|&index| sightings[index].count)?;
        let seen = &mut sightings[rarest];
        seen.count = seen.count.saturating_add(1);
        Some(&seen.way.0[..seen.way.1])
    }
}
