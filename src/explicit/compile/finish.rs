//! Most actions end by giving each variable its value, from the source alone. That needs no registers,
//! and nothing to be undone.

use super::Compiler;
use super::code::{Code, Plan, Register, Step};
use itertools::Itertools;

impl Compiler<'_> {
    /// The plan for the successors, with a [`Step::Finish`] wherever one fits.
    pub(super) fn finished(&self, plan: Plan) -> Plan {
        let mut steps = plan.into_vec();
        let all = |plans: Box<[Plan]>| plans.into_iter().map(|plan| self.finished(plan)).collect();
        let assigns = |step: &&Step| matches!(step, Step::Assign(..) | Step::Keep(_));
        // Assignments after a choice are made in each of its branches.
        let tail = steps.split_off(steps.len() - steps.iter().rev().take_while(assigns).count());
        let then = |plan: Plan| -> Plan { plan.into_iter().chain(tail.iter().cloned()).collect() };
        let each = |plans: Box<[Plan]>| all(plans.into_iter().map(then).collect());
        let last = match steps.pop() {
            Some(Step::Either(plans)) => Step::Either(each(plans)),
            Some(Step::Switch(mask, plans)) => Step::Switch(mask, each(plans)),
            Some(Step::Exists(element, set, body)) => {
                Step::Exists(element, set, self.finished(then(body)))
            }
            Some(Step::If(test, yes, no)) => {
                Step::If(test, self.finished(then(yes)), self.finished(then(no)))
            }
            other => {
                return steps
                    .into_iter()
                    .chain(other)
                    .chain(self.finish_for(&tail))
                    .chain(tail)
                    .collect();
            }
        };
        steps.into_iter().chain([last]).collect()
    }

    fn finish_for(&self, assignments: &[Step]) -> Option<Step> {
        let (width, mut values) = (self.width(), Vec::<(Register, Code)>::new());
        let targets = 1 + width..1 + 2 * width;
        for step in assignments {
            match step {
                Step::Assign(target, value) => values.push((target - targets.start, *value)),
                Step::Keep(pairs) => values.extend(
                    pairs.iter().map(|&[to, from]| (to - targets.start, Code::Register(from))),
                ),
                _ => return None,
            }
        }
        let is_whole = values.iter().map(|value| value.0).sorted().eq(0..width);
        let is_free =
            values.iter().all(|value| self.reads.avoids(&self.table, value.1, targets.clone()));
        values.retain(|&(variable, value)| value != Code::Register(1 + variable));
        (is_whole && is_free).then(|| Step::Finish(values.into()))
    }
}
