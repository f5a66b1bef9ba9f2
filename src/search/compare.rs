//! Whether the engines agree on one bounded question.

use crate::ir::Outside;
use crate::model::Model;
use crate::verdict::Outcome;

/// What one engine has found.
#[derive(Clone, Copy, Debug)]
pub struct Reply {
    pub outcome: Outcome,
    /// Whether it says something of the model, and not only of the engine's limits.
    pub is_conclusive: bool,
    pub is_complete: bool,
    pub is_in_temporal_formula: bool,
    /// The number of states in its trace.
    pub states: usize,
}

/// Each number is that of the reply which speaks for both: 0 is symbolic, and 1 explicit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    Same(usize),
    /// The other has no verdict.
    Alone(usize),
    Neither(Outcome),
    /// A model can go wrong in several ways at one depth, and either may be met first.
    OtherFaults(usize),
    /// The symbolic engine comes to temporal formulas only after safety, and stops at a lasso.
    BothFail(usize),
    /// The model means something else to each engine.
    Incomparable(usize),
    Contradiction,
}

/// Whether a model means the same to both engines. Each draws its own values, and counts levels in
/// its own way.
pub fn is_comparable(model: &Model) -> bool {
    model.place_of(Outside::Draws).is_none() && !model.reads_level()
}

pub fn agreement([first, second]: [Reply; 2], is_comparable: bool) -> Agreement {
    let both = |test: fn(&Reply) -> bool| test(&first) && test(&second);
    match (first.is_conclusive, second.is_conclusive) {
        (true, false) => Agreement::Alone(0),
        (false, true) => Agreement::Alone(1),
        (false, false) if second.outcome == Outcome::Unknown => {
            Agreement::Neither(Outcome::Unknown)
        }
        (false, false) => Agreement::Neither(first.outcome),
        _ if both(|reply| reply.outcome != Outcome::Ok)
            && !both(|reply| !reply.is_in_temporal_formula) =>
        {
            Agreement::BothFail(1)
        }
        // The explicit engine's lasso is within the bound, but need not be a shortest one.
        _ if both(|reply| reply.outcome == Outcome::LivenessViolated) => Agreement::Same(0),
        _ if first.outcome == second.outcome && first.states == second.states => {
            Agreement::Same(second.is_complete.into())
        }
        _ if first.states == second.states
            && first.states > 0
            && both(|reply| reply.outcome != Outcome::LivenessViolated) =>
        {
            Agreement::OtherFaults(0)
        }
        _ if is_comparable => Agreement::Contradiction,
        _ => Agreement::Incomparable((second.outcome != Outcome::Ok).into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Outcome::*;

    #[test]
    fn verdicts_agree_only_with_traces_of_one_length() {
        let reply = |(outcome, states)| Reply {
            outcome,
            is_conclusive: !matches!(outcome, Unknown | Unsupported),
            is_complete: false,
            is_in_temporal_formula: false,
            states,
        };
        for (symbolic, explicit, expected) in [
            ((Ok, 0), (Ok, 0), Agreement::Same(0)),
            ((Ok, 0), (Deadlock, 2), Agreement::Contradiction),
            ((EvalError, 0), (Ok, 0), Agreement::Contradiction),
            ((Deadlock, 3), (Deadlock, 2), Agreement::Contradiction),
            ((SafetyViolated, 2), (Deadlock, 2), Agreement::OtherFaults(0)),
            ((LivenessViolated, 2), (LivenessViolated, 4), Agreement::Same(0)),
            ((Ok, 0), (LivenessViolated, 7), Agreement::Contradiction),
            ((LivenessViolated, 4), (Ok, 0), Agreement::Contradiction),
            ((LivenessViolated, 2), (Deadlock, 2), Agreement::Contradiction),
            ((Unknown, 0), (Deadlock, 2), Agreement::Alone(1)),
            ((Unsupported, 0), (Unknown, 0), Agreement::Neither(Unknown)),
        ] {
            assert_eq!(
                agreement([symbolic, explicit].map(reply), true),
                expected,
                "{symbolic:?} {explicit:?}"
            );
        }
    }
}
