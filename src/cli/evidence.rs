//! What a report on a TLA+ model shows beside its verdict.

use crate::control::{Control, Stop};
use crate::eval::Context;
use crate::explicit::{self, Picture};
use crate::model::{Model, Verdict};
use crate::report::html::{Evidence, MAX_STATES};
use crate::source::Sources;
use itertools::Itertools;
use std::sync::mpsc;
use std::time::Duration;

/// One state may have millions of successors, and the picture is not worth waiting for them.
const DRAWING_TIME: Duration = Duration::from_secs(2);

/// What a check of the model covers, and what it leaves out.
pub fn scope(model: &Model, sources: &Sources) -> Evidence {
    let (mut checked, mut unchecked) = (Vec::new(), Vec::new());
    let text = |expr| {
        console::truncate_str(
            sources.text(model.program.span(expr)).lines().next().unwrap_or_default(),
            80,
            "...",
        )
        .into_owned()
    };
    checked.extend((!model.assumptions.is_empty()).then(|| "the assumptions".to_string()));
    checked.extend(model.properties.iter().map(|property| format!("the {property}")));
    checked.extend(model.liveness.goals.iter().map(|goal| format!("the property {}", goal.name)));
    checked.extend((!model.postconditions.is_empty()).then(|| "the postconditions".to_string()));
    if let Some(induction) = &model.induction {
        checked.push(format!("that {} is inductive", induction.name()));
        checked.extend(
            induction.implied.iter().map(|implied| format!("that it implies {}", implied.name)),
        );
    }
    if model.behaviour.is_none() {
        unchecked.push("behaviours, of which the model names none".into());
    } else {
        checked.push("that each expression that is reached has a value".into());
        if model.check_deadlock { &mut checked } else { &mut unchecked }.push("deadlock".into());
        unchecked.extend((!model.liveness.is_checked()).then(|| "liveness".into()));
    }
    let constraints = model.constraints.iter().chain(&model.action_constraints);
    unchecked.extend(constraints.map(|&constraint| {
        format!("what follows once the constraint {} is false", text(constraint))
    }));
    let reductions = [("symmetry", model.symmetry), ("view", model.view)].into_iter();
    unchecked.extend(reductions.filter_map(|(kind, expr)| {
        Some(format!("that the spec respects the {kind} {}", text(expr?)))
    }));
    unchecked.extend(model.unchecked.iter().map(|part| part.message.clone()));
    unchecked.push("other values of the constants".into());
    Evidence { checked: checked.into_iter().unique().collect(), unchecked, ..Evidence::default() }
}

/// The state graph, if it is small.
pub fn graph(model: &Model, verdict: &Verdict) -> Option<Picture> {
    let is_large = verdict.counts.is_some_and(|counts| counts.distinct > MAX_STATES as u64);
    model.behaviour.filter(|_| !is_large)?;
    let control = &Control::default();
    std::thread::scope(|scope| {
        let (_drawing, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            let _ = finished.recv_timeout(DRAWING_TIME);
            control.stop(Stop::Timeout);
        });
        let context = Context::new(&model.program, control, &|_| ());
        let extent = (verdict.length, MAX_STATES);
        let picture = explicit::draw(model, &context, extent, || verdict.trace.as_ref()).ok()?;
        picture.filter(|picture| !picture.states.is_empty())
    })
}
