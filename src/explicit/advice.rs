//! What a long search tells the user while it runs.

use super::heap::Word;
use crate::control::Control;
use crate::eval::Context;
use crate::model::{Model, Sorts};

/// Says at the start what a search that cannot use its folder needs.
pub fn tell_needs(model: &Model, control: &Control, is_in_order: bool) {
    if is_in_order {
        control.note("a search that goes depth first or in TLC's order keeps every state in memory, and has no checkpoints".into());
    } else if model.liveness.is_checked() {
        const STATE_BYTES: usize = 100;
        const STEP_BYTES: usize = 16;
        let state = STATE_BYTES + model.program.variables.len() * size_of::<Word>();
        control.note(format!(
            "liveness keeps its graph in memory, and has no checkpoints: beside the values, it needs at \
             least {state} bytes for each state and {STEP_BYTES} for each step"
        ));
    }
}

pub fn suggest_symmetry(model: &Model, context: &Context) {
    let sorts = Sorts::of(context, model.formulas());
    let orders =
        sorts.all().iter().flat_map(|sort| 1..=sort.len() as u64).try_fold(1, u64::checked_mul);
    if let Some(sort) = sorts.all().iter().max_by_key(|sort| sort.len()) {
        let gain = orders
            .map_or("many".into(), |orders| format!("up to {}", indicatif::HumanCount(orders)));
        context.control.note(format!(
            "the spec treats {} and {} alike, so `--symmetry auto` would leave {gain} times fewer states",
            sort[0], sort[1]
        ));
    }
}
