//! The step of k-induction (Sheeran, Singh and Stålmarck, 2000), and what the invariant implies.
//!
//! The behaviour starts in any state that satisfies the invariant. If no k distinct such states in
//! a row lead to one that does not, and the invariant holds in the first k states of every real
//! behaviour, it holds in all. As in `bounded`, the solver only proposes and the evaluator judges.

mod board;
mod limits;
mod proof;
mod replay;
mod shrink;

use super::bounded::Ending;
use super::encode::Polarity;
use super::solver::Answer;
use super::unrolling::Unrolling;
use super::{Options, Problem};
use crate::control::Control;
use crate::eval::{Context, Error};
use crate::ir::{ExprId, Outside};
use crate::model::{Induction, Model, Sorts};
use crate::schedule::{self, Entrant};
use crate::verdict::Finding;
use board::Board;
use proof::Proof;
use std::time::Duration;

/// Most inductions are over by now, and never pay for a second solver.
const HEAD_START: Duration = Duration::from_millis(150);

/// Everything but the base case, which is a bounded check of `k - 1` steps.
pub fn induct(model: &Model, context: &Context, k: usize, options: &Options) -> Finding {
    let _phase = tracing::info_span!("induction").entered();
    let context = &context.with_fixed_draws();
    if let Err(error) = check_supported(model) {
        return Ending::from(error).finding(context.control);
    }
    // A longer hypothesis leaves out the states where it is undefined, which are not symmetric.
    let (induction, next) = parts(model);
    let formulas = induction.invariants.iter().map(|one| one.expr).chain([induction.shape, next]);
    let formulas = formulas.chain(model.limits.iter().map(|limit| limit.expr));
    let sorts = if k == 1 { Sorts::of(context, formulas) } else { Sorts::default() };

    let board = Board::new(model, k);
    let workers = options.workers.min(model.actions.all.len() * induction.conjuncts.len()).max(1);
    let work = |control: &Control| {
        let context = &context.under(control);
        let encoder = Options { dump: None, ..*options }.encoder(context, control, workers);
        let mut unrolling = Unrolling::new(model, encoder);
        let result = Proof::new(&mut unrolling, context, &sorts).work(&board, k);
        result.map_err(|ending| ending.at_end_of(&unrolling.encoder))
    };
    let entrants =
        (0..workers).map(|_| Entrant::new(context.optimisations.delay(HEAD_START), &work));
    let is_final = |_, result: &Result<(), Ending>| result.is_err() || board.is_done();
    match schedule::race(context.control, entrants.collect(), is_final) {
        Ok(()) => board.finding(options.max_len, context.control),
        Err(ending) => ending.finding(context.control),
    }
}

/// A state must be all that a formula depends on.
fn check_supported(model: &Model) -> Result<(), Error> {
    let (Induction { invariants, implied, .. }, next) = parts(model);
    let properties = || invariants.iter().chain(implied).map(|property| property.expr);
    let uses = |formula, wanted| model.program.reaches(formula, |kind| kind.outside() == wanted);

    if let Some(formula) = properties().chain([next]).find(|&one| uses(one, Outside::ReadsRegister))
    {
        let error = Error::unsupported("induction over a formula that uses `TLCGet`");
        return Err(error.at(model.program.span(formula)));
    }
    if let Some(formula) = properties().find(|&one| uses(one, Outside::Chooses)) {
        let error = Error::unsupported("`Gen` or `Guess` in the invariant of an induction");
        let help = "write `x \\in S` with a set such as `Seq(Int)`, and use --max-len";
        return Err(error.at(model.program.span(formula)).with_help(help));
    }
    Ok(())
}

fn parts(model: &Model) -> (&Induction, ExprId) {
    let induction = model.induction.as_ref().expect("the model was made for induction");
    (induction, model.behaviour.expect("a model with an invariant has behaviours").next)
}

/// Those of the `suspects`, by their numbers, that no state which satisfies the invariant enables.
pub fn idle_actions(
    model: &Model,
    context: &Context,
    suspects: &[usize],
    options: &Options,
) -> Vec<usize> {
    /// The conflicts that one question may take.
    const BUDGET: u32 = 3_000;
    let (induction, _) = parts(model);
    let find = |unrolling: &mut Unrolling| {
        let shapes = unrolling.options(induction.shape).ok()?.branches;
        (!shapes.is_empty()).then(|| unrolling.advance(&shapes))?;
        for invariant in &induction.invariants {
            let (holds, _) = unrolling.at_end(invariant.expr, false, Polarity::Positive).ok()?;
            unrolling.encoder.assert(holds);
        }
        let is_idle = |&index: &usize| {
            unrolling.options_from_any_state(model.actions.all[index].expr).is_ok_and(|options| {
                let guards = options.branches.iter().map(|branch| branch.guard);
                let is_enabled = unrolling.encoder.arena.circuit.any(guards);
                matches!(
                    unrolling.encoder.check(&[is_enabled], Some(BUDGET)),
                    Answer::Unsatisfiable
                )
            })
        };
        Some(suspects.iter().copied().filter(is_idle).collect())
    };
    Problem { model, context }.unrolled(options, find).unwrap_or_default()
}
