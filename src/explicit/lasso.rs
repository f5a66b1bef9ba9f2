//! Turns a lasso of the state graph into a behaviour.
//!
//! Under a `VIEW`, a node stands for many states, and the one that was kept need
//! not follow from the one before. The steps are then taken again, to states with the same
//! fingerprints, and the loop is gone round until a state comes back.

use super::explorer::Worker;
use super::heap::Word;
use super::liveness::Violation;
use super::system::{Batch, Explorer, row};
use crate::model::Lasso;

const MAX_TURNS: usize = 64;

/// `kept` has the state that the search kept for each position.
pub fn behaviour(
    worker: &mut Worker,
    found: &Violation,
    kept: &[Vec<Word>],
) -> Result<Lasso, String> {
    let (heap, back_to) = (&worker.compiled.heap, found.back_to);
    let exported = |states: &[Vec<Word>]| heap.export_states(states);
    // A step that reads registers cannot be taken again.
    if !worker.compiled.is_reduced() || worker.compiled.model.is_sequential() {
        return Ok(Lasso { states: exported(kept), back_to, closing: None });
    }
    let (mut states, mut batch) = (vec![kept[0].clone()], Batch::default());
    let period = kept.len() - back_to;
    let positions = (0..back_to).chain((back_to..kept.len()).cycle().take(MAX_TURNS * period));
    for at in positions {
        let target = if at + 1 == kept.len() { back_to } else { at + 1 };
        let mut next = states[states.len() - 1].clone();
        if let Some(label) = found.positions[at].label {
            let wanted = worker.identify(&heap.export_state(&kept[target]), target + 1).ok();
            batch.clear();
            // A failure off the lasso is none of its business.
            let _ = worker.expand(Some(&next), states.len(), Some(&mut batch));
            let steps =
                batch.arrivals.iter().enumerate().filter(|step| Some(step.1.fingerprint) == wanted);
            let (index, _) =
                steps.min_by_key(|step| step.1.label != label).ok_or("a step cannot be taken")?;
            next = row(&batch.words, worker.width(), index).to_vec();
        }
        let mut entries = (back_to..states.len()).step_by(period).filter(|_| target == back_to);
        if let Some(back_to) = entries.find(|&entry| states[entry] == next) {
            return Ok(Lasso { states: exported(&states), back_to, closing: None });
        }
        states.push(next);
    }
    let closing = Some(heap.export_state(&states[kept.len()]));
    Ok(Lasso { states: exported(&states[..kept.len()]), back_to, closing })
}
