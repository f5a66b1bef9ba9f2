//! Many different reachable states, for a proof to try its guesses on.

use super::compiled::{Compiled, Options};
use super::frontier::Frontier;
use super::heap::Word;
use super::hunt::wander;
use super::system::{Batch, Explorer};
use super::walk::Walk;
use crate::eval::Context;
use crate::model::{Model, Sample};
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use smallvec::SmallVec;

const MAX_HEAP: usize = 256 << 20;
/// Behaviours go on for so many steps, in turn.
const LENGTHS: [usize; 6] = [10, 25, 10, 50, 15, 30];
/// The first behaviours are long enough for what grows without a bound to show that.
const LONG: usize = 1_500;
const LONG_WALKS: usize = 12;
/// The most states that are taken from one step.
const MAX_SUCCESSORS: usize = 4;
/// One in so many behaviours may be gone back to.
const RECORDED: usize = 5;
/// Walking is given up once it has generated so many states for each that it has, or that is wanted.
const MAX_WORK: [u64; 2] = [60, 12];

type Seen = IndexSet<SmallVec<[Word; 8]>, FixedState>;

/// About `count` states, or all if there are fewer. `None` if something is wrong on the way to one.
pub fn sample(model: &Model, context: &Context, count: usize) -> Option<Sample> {
    let _phase = tracing::info_span!("sample", count).entered();
    let options = Options { searches: true, ..Options::PLAIN };
    let compiled = Compiled::new(model, context, options).ok()?;
    let (mut worker, mut initial) = (compiled.worker(), Batch::default());
    worker.expand(None, 0, Some(&mut initial)).ok()?;
    let (mut walk, mut random) = (Walk::new(&mut worker, &initial), fastrand::Rng::with_seed(1));
    let mut frontier = Frontier::new(walk.worker.width(), &mut random);
    let mut seen: Seen = walk.options().take(count / 4).map(|option| option.0.into()).collect();
    let is_whole = seen.len() == walk.options().len();
    let goes_on = |seen: &Seen| {
        seen.len() < count && compiled.heap.bytes() < MAX_HEAP && !context.control.is_stopped()
    };

    let mut walks = 0;
    while goes_on(&seen)
        && walk.work < (MAX_WORK[0] * seen.len() as u64).min(MAX_WORK[1] * count as u64)
    {
        let is_long = walks < LONG_WALKS && walk.work < count as u64;
        let goes_back = !is_long && random.bool();
        let way = goes_back.then(|| frontier.pick(&mut random)).flatten().unwrap_or_default();
        let steps = if is_long { LONG } else { LENGTHS[walks % LENGTHS.len()] };
        let (known, work) = (way.len(), walk.work);
        walk.resume(way).ok()?;
        let mut picker = random.fork();
        let mut note = |walk: &Walk| {
            let options = walk.options().len();
            let taken = if is_long { 1 } else { MAX_SUCCESSORS };
            for index in picker.choose_multiple(0..options, taken) {
                seen.insert(walk.option(index).into());
            }

            walk.work - work < count as u64 / 4
        };
        wander(&mut walk, known + steps, &mut random, &mut note).ok()?;
        if !is_long && walks % RECORDED == 0 {
            frontier.record(&walk.states, known);
        }
        walks += 1;
    }
    let (mut expanded, mut successors, width) = (0, Batch::default(), worker.width());
    // The states that were met last are the rarest.
    let mut pending = Vec::from_iter((0..seen.len()).rev());
    while let Some(&index) =
        pending.get(expanded).filter(|_| goes_on(&seen) && expanded < count / 2)
    {
        successors.clear();
        worker.expand(Some(&seen[index]), 2, Some(&mut successors)).ok()?;
        seen.extend(successors.words.chunks(width.max(1)).map(SmallVec::from));
        pending.extend(pending.len()..seen.len());
        expanded += 1;
    }

    let mut words = vec![IndexSet::<Word, FixedState>::default(); width];
    let mut rows = Vec::new();
    for state in &seen {
        rows.extend(
            state.iter().zip(&mut words).map(|(&word, all)| all.insert_full(word).0 as u32),
        );
    }
    let words = words.into_iter().map(Vec::from_iter).collect::<Vec<_>>();
    let values = compiled.heap.export_states(&words).into_iter().map(Vec::from).collect();
    let is_complete = is_whole && expanded == seen.len();
    tracing::info!(states = seen.len(), walks, is_complete);
    Some(Sample { values, rows, is_complete })
}
