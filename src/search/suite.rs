//! `traces`: gives an order for behaviours to the engine that suits it.

use super::check::around;
use super::reach::unreachable;
use super::{Search, bounds};
use crate::control::{Control, Engine};
use crate::eval::Context;
use crate::explicit::{self, Order};
use crate::model::{Model, Property};
use crate::symbolic;
use crate::verdict::{Aim, Bound, Breach, Claim, Finding, Reason, Verdict};

/// With a length, the solver looks for a goal that takes more states than this.
const MANY_STATES: usize = 1 << 20;

/// Of the model's own formulas it keeps only the behaviour and the constraints, and if `has_view`, the view.
pub fn suite(
    model: &Model,
    (goal, has_view): (Option<&Property>, bool),
    order: Order,
    search: &Search,
    control: &Control,
) -> Finding {
    let seeking = model.seeking(goal);
    let seeking = if has_view { seeking } else { seeking.without_view() };
    let seeking = &search.rewritten(&seeking, control).unwrap_or(seeking);
    let finding =
        around(seeking, search, control, |context| either(seeking, context, order, search));
    finding.map(|verdict| match (verdict, goal) {
        (Verdict::Holds(extent), Some(goal))
            if matches!(&extent.claim, Claim::Suite(suite) if suite.traces.is_empty()) =>
        {
            let is_own = order.length.is_none() && search.engine.is_none();
            match extent.length().filter(|_| is_own) {
                Some(length) => Verdict::Unknown(Reason::OwnBound(extent, Bound::Length(length))),
                None => unreachable(model, goal, extent),
            }
        }
        (verdict, _) => verdict,
    })
}

fn either(model: &Model, context: &Context, order: Order, search: &Search) -> Finding {
    let by = |engine, mut finding: Finding| {
        (finding.figures.engine, finding.figures.seed) = (Some(engine), Some(order.seed));
        finding
    };
    let symbolic = || {
        let length = order.length.unwrap_or(bounds::LENGTHS[0]);
        let mut finding = symbolic::suite(model, context, order.count, length, &search.symbolic());
        finding.figures.length = Some(length);
        by(Engine::Symbolic, finding)
    };
    if search.engine == Some(Engine::Symbolic) {
        return symbolic();
    }
    let may_change = search.engine.is_none() && order.aim == Aim::Goal;
    let max_states = if may_change && order.length.is_some() { MANY_STATES } else { usize::MAX };
    let mut first = explicit::suite(model, context, Order { max_states, ..order });
    first.figures.length = order.length;
    match &first.verdict {
        Verdict::Unknown(Reason::GaveUp(..)) if may_change => symbolic(),
        Verdict::Violated(it) if may_change && it.breach == Breach::NotEnumerable => symbolic(),
        _ => by(Engine::Explicit, first),
    }
}
