//! A small state graph in full, with the action of each step, for drawing.

use super::chart::Chart;
use super::compiled::{self, Compiled};
use super::system::{Explorer, row};
use crate::eval::{self, Context, State};
use crate::ir::Variable;
use crate::model::Model;
use crate::verdict::{Action, Trace};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Itertools;

pub struct Picture {
    pub variables: Vec<Variable>,
    /// The initial ones come first.
    pub states: Vec<State>,
    pub initial: usize,
    /// The source, the target, and each action that makes the step.
    pub steps: Vec<(usize, usize, Vec<Action>)>,
    /// The states of a counterexample. Those of a lasso end in the one that it goes back to.
    pub highlighted: Vec<usize>,
}

impl Picture {
    /// Gathers the actions of the steps that join the same states.
    pub fn grouped(
        steps: impl IntoIterator<Item = (usize, usize, Action)>,
    ) -> Vec<(usize, usize, Vec<Action>)> {
        let mut groups = IndexMap::<_, Vec<Action>, RandomState>::default();
        steps.into_iter().for_each(|(source, target, action)| {
            groups.entry((source, target)).or_default().push(action)
        });
        groups.into_iter().map(|((source, target), actions)| (source, target, actions)).collect()
    }
}

/// `None` if there are more than `most` states. A state whose successors cannot be generated is
/// drawn without any. `counterexample` is called once the graph is known to be small.
pub fn draw<'t>(
    model: &Model,
    context: &Context,
    (length, most): (Option<usize>, usize),
    counterexample: impl FnOnce() -> Option<&'t Trace>,
) -> eval::Result<Option<Picture>> {
    let options = compiled::Options {
        applies_view: true,
        applies_symmetry: true,
        checks: false,
        ..compiled::Options::PLAIN
    };
    let compiled = Compiled::new(model, context, options)?;
    let (mut chart, mut steps, heap) = (Chart::new(&compiled), Vec::new(), &compiled.heap);
    // The check reports a failure.
    let _ = chart.expand(None);
    for source in 0.. {
        if chart.nodes.len() > most {
            return Ok(None);
        }
        match chart.nodes.get_index(source) {
            Some((_, node)) if length.is_none_or(|length| node.depth <= length) => {}
            _ => break,
        }
        let _ = chart.expand(Some(source));
        for (index, arrival) in chart.batch.arrivals.iter().enumerate() {
            let target = chart.nodes.get_index_of(&arrival.fingerprint).expect("it was added");
            let state = row(&chart.batch.words, chart.worker.width(), index);
            steps.push((source, target, arrival.action, state.to_vec()));
        }
    }
    let Chart { mut worker, nodes: found, initial, .. } = chart;
    if context.control.is_stopped() {
        return Err(eval::Error::stopped());
    }

    let states: Vec<_> = found.values().map(|node| heap.export_state(&node.words)).collect();
    let steps = steps.into_iter().unique_by(|step| (step.0, step.1, step.2));
    let steps = Picture::grouped(steps.map(|(source, target, action, state)| {
        worker.judge.evaluator.level = found[source].depth;
        (source, target, worker.judge.label(action, &states[source], &heap.export_state(&state)))
    }));
    let mut highlighted = Vec::new();
    for (state, depth) in counterexample().into_iter().flat_map(Trace::with_return).zip(1..) {
        let fingerprint = worker.identify(&state.values, depth).ok();
        highlighted.extend(fingerprint.and_then(|fingerprint| found.get_index_of(&fingerprint)));
    }
    let variables = model.program.variables.clone();
    Ok(Some(Picture { variables, states, initial, steps, highlighted }))
}
