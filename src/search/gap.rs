//! Puts into words how far a search for lemmas has got.

use crate::control::Control;
use crate::eval::{Context, State};
use crate::model::{Failure, Gap, Judge, Model, Obligation, Scribe};
use crate::verdict::{Action, Shortfall, Trace};
use itertools::Itertools;

/// The calls and loop turns that naming a step may take.
const FUEL: u64 = 2_000_000;

/// What is open, and the counterexample to it. This is done after a stop too, so it has fuel of its own.
fn explained(model: &Model, gap: &Gap, scribe: &dyn Scribe) -> (String, Trace) {
    let control = Control::default();
    let mut context = Context::new(&model.program, &control, &|_| ());
    context.settings.acts = false;
    let mut judge = Judge::new(model, &context);
    let first = model.describe(model.behaviour.expect("a proof is about behaviours").init);
    judge.hypothesis = Some(Action::new("the lemmas so far", first.span));
    (judge.evaluator.quiet, judge.evaluator.witnesses) = (true, gap.witnesses.clone());
    judge.evaluator.refuel(FUEL);
    let open = match &gap.open {
        Obligation::Lemma(lemma) => scribe.lemma(lemma, &gap.proved),
        Obligation::Shapes => "the type conjuncts".into(),
        Obligation::Safety => match failure(&mut judge, &gap.states) {
            Some(Failure::Violated(property)) => property.name.to_string(),
            Some(Failure::Deadlock) => "that there is no deadlock".into(),
            _ => "that no expression is undefined, and no assertion fails".into(),
        },
    };
    judge.evaluator.refuel(FUEL);
    let matters = |variable| {
        gap.variables.contains(&variable)
            || !gap.states.iter().map(|state| &state[variable]).all_equal()
    };
    (open, judge.trace(gap.states.clone()).cut_down(matters))
}

fn failure(judge: &mut Judge, states: &[State]) -> Option<Failure> {
    match states {
        [first, last] => {
            judge.check_state(last, false).and_then(|()| judge.check_step(first, last)).err()
        }
        _ => judge
            .check_state(&states[0], false)
            .and_then(|()| judge.check_successors(&states[0]))
            .err(),
    }
}

pub fn shortfall(model: &Model, gap: &Gap, scribe: &dyn Scribe, is_stuck: bool) -> Shortfall {
    let (open, trace) = explained(model, gap, scribe);
    Shortfall {
        partial: scribe.proof(&gap.proved, None),
        lemmas: gap.proved.lemmas.len(),
        open,
        trace,
        is_stuck,
    }
}

/// In one line.
pub fn remark(model: &Model, gap: &Gap, scribe: &dyn Scribe) -> String {
    let (open, trace) = explained(model, gap, scribe);
    let action = trace
        .states
        .get(1)
        .map_or(String::new(), |state| format!("{} against ", state.action.name));
    format!(
        "lemmas: {} proved, {} open; {action}{}",
        gap.proved.lemmas.len(),
        gap.goals,
        open.split_whitespace().join(" ")
    )
}
