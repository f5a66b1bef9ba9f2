//! What a check of a TLA+ model covers, and what it leaves out.

use super::Evidence;
use crate::model::Model;
use itertools::Itertools;

impl Evidence {
    pub fn of(model: &Model) -> Evidence {
        let (mut checked, mut unchecked) = (Vec::new(), Vec::new());
        checked.extend((!model.assumptions.is_empty()).then(|| "the assumptions".to_string()));
        checked.extend(model.properties.iter().map(|property| format!("the {property}")));
        checked
            .extend(model.liveness.goals.iter().map(|goal| format!("the property {}", goal.name)));
        checked.extend(model.reach.iter().map(|goal| format!("that {} can be reached", goal.name)));
        checked
            .extend((!model.postconditions.is_empty()).then(|| "the postconditions".to_string()));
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
            if model.check_deadlock && !model.is_only_reach {
                &mut checked
            } else {
                &mut unchecked
            }
            .push("deadlock".into());
            unchecked.extend((!model.liveness.is_checked()).then(|| "liveness".into()));
        }
        let constraints = model.constraints.iter().chain(&model.action_constraints);
        unchecked.extend(constraints.map(|&constraint| {
            format!("what follows once the constraint {} is false", model.name_of(constraint))
        }));
        let reductions = [("symmetry", model.symmetry), ("view", model.view)].into_iter();
        unchecked.extend(reductions.filter_map(|(kind, expr)| {
            Some(format!("that the spec respects the {kind} {}", model.name_of(expr?)))
        }));
        unchecked.extend(model.left_out.iter().map(|name| format!("{name}, or a part of it")));
        unchecked.extend(model.unsupported.iter().map(|part| part.message.clone()));
        unchecked.push("other values of the constants".into());
        Evidence {
            checked: checked.into_iter().unique().collect(),
            unchecked,
            ..Evidence::default()
        }
    }
}
