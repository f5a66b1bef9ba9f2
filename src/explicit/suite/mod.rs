//! Many different behaviours of a model, to test an implementation with. One worker finds them, so a
//! seed gives the same ones in every run. `SYMMETRY` plays no part.

mod cover;
mod goal;
mod random;
mod trie;

use super::chart::{Arc, Chart};
use super::check::{coverage, cuts};
use super::compiled::{Compiled, Options};
use super::heap::Word;
use super::system::Fault;
use super::walk::Counterexample;
use crate::eval::{Context, State};
use crate::model::{Failure, Model};
use crate::value::Value;
use crate::verdict::{Action, Aim, Bound, Breach, Claim, Extent, Finding, Suite, Trace, Verdict};
use foldhash::HashMap;

#[derive(Clone, Copy)]
pub struct Order {
    pub aim: Aim,
    /// The most behaviours, unless they are to cover something.
    pub count: usize,
    pub length: Option<usize>,
    pub seed: u64,
    /// The search for a goal is given up at this many states.
    pub max_states: usize,
}

/// The steps of a random behaviour if there is no length, and those beyond which none is made longer
/// to cover more.
pub const USUAL_LENGTH: usize = 100;

type Result<T> = std::result::Result<T, Box<Verdict>>;

struct Maker<'c> {
    chart: Chart<'c>,
    order: Order,
    random: fastrand::Rng,
    traces: Vec<Trace>,
    /// Behaviours share most of their states and steps, and naming a step is slow.
    states: HashMap<Box<[Word]>, State>,
    actions: HashMap<(State, u32, State), Action>,
    /// Whether the length has kept a state from being expanded.
    has_met_bound: bool,
}

/// The model's one invariant, if it has one, says that the goal is not reached. Its `VIEW` says what
/// the behaviours are to differ in.
pub fn suite(model: &Model, context: &Context, order: Order) -> Finding {
    let options = Options { excuses: Some(Breach::Safety), ..Options::PLAIN };
    let compiled = match Compiled::new(model, context, options) {
        Ok(compiled) => compiled,
        Err(error) => return Verdict::from(error).into(),
    };
    let (traces, states, actions) = Default::default();
    let (chart, random) = (Chart::new(&compiled), fastrand::Rng::with_seed(order.seed));
    let mut maker = Maker { chart, order, random, traces, states, actions, has_met_bound: false };
    let is_whole = maker.expand(None).and_then(|()| match order.aim {
        Aim::Random => maker.draw(),
        Aim::Goal => maker.reach(),
        Aim::Actions => maker.cover_actions().map(|()| false),
        Aim::Transitions => maker.cover_transitions().map(|()| false),
    });
    let is_whole = match is_whole {
        Ok(is_whole) => is_whole,
        Err(verdict) => return (*verdict).into(),
    };
    let Maker { chart, traces, has_met_bound, .. } = maker;
    let (tally, length) = (&chart.worker.tally, order.length.filter(|_| has_met_bound));
    let covered = coverage(model, tally);
    let (covers, warnings) = match order.aim {
        Aim::Random | Aim::Goal => (0, Vec::new()),
        aim => (
            match aim {
                Aim::Actions => covered.iter().filter(|it| it.occurs == Some(true)).count(),
                _ => chart.nodes.values().map(|node| node.arcs.len()).sum(),
            },
            model
                .actions
                .never_taken(&covered, if has_met_bound { " within the bound" } else { "" }),
        ),
    };
    let claim = Claim::Suite(Suite { aim: order.aim, traces, is_whole, covers });
    let bounds = length.map(Bound::Length).into_iter().chain(cuts(model, tally));
    Finding { warnings, ..Verdict::Holds(Extent::new(claim, bounds)).into() }
}

impl Maker<'_> {
    fn expand(&mut self, node: Option<usize>) -> Result<()> {
        let depth = node.map_or(0, |node| self.chart.nodes[node].depth);
        if self.order.length.is_some_and(|length| depth > length) {
            self.has_met_bound = true;
            return Ok(());
        }
        self.chart.expand(node).map_err(|fault| self.failed_at(node, fault))
    }

    fn failed_at(&mut self, node: Option<usize>, fault: Fault<Failure>) -> Box<Verdict> {
        let way = node.into_iter().flat_map(|node| self.chart.way_to(node));
        let nodes = way.map(|arc| arc.source).chain(node);
        self.failed(nodes.map(|node| self.chart.nodes[node].words.to_vec()).collect(), fault)
    }

    fn failed(&mut self, mut states: Vec<Vec<Word>>, fault: Fault<Failure>) -> Box<Verdict> {
        states.extend(fault.successor);
        Counterexample { states, failure: fault.failure }.verdict(&mut self.chart.worker).into()
    }

    fn state(&mut self, words: &[Word]) -> State {
        if let Some(state) = self.states.get(words) {
            return state.clone();
        }
        let state = self.chart.worker.compiled.heap.export_state(words);
        self.states.entry(words.into()).or_insert(state).clone()
    }

    /// `None` if the model has no view.
    fn view(&mut self, words: &[Word]) -> Result<Option<Value>> {
        let Some(view) = self.chart.worker.compiled.model.view else { return Ok(None) };
        let (state, evaluator) = (self.state(words), &mut self.chart.worker.judge.evaluator);
        evaluator.enter_state(&state);
        Ok(Some(evaluator.value(view).map_err(Verdict::from)?))
    }

    /// Each state comes with the action that leads to it.
    fn record(&mut self, behaviour: &[(u32, Box<[Word]>)]) -> Result<()> {
        let states: Vec<_> = behaviour.iter().map(|step| self.state(&step.1)).collect();
        let judge = &mut self.chart.worker.judge;
        let name = |(pair, &(action, _)): (&[State], &(u32, _))| {
            let known = self.actions.entry((pair[0].clone(), action, pair[1].clone()));
            known.or_insert_with(|| judge.label(action, &pair[0], &pair[1])).clone()
        };
        let actions = states.windows(2).zip(&behaviour[1..]).map(name).collect();
        self.traces.push(judge.trace_with(states, actions));
        match judge.evaluator.context().control.is_stopped() {
            true => Err(Verdict::stopped().into()),
            false => Ok(()),
        }
    }

    fn record_way(&mut self, start: usize, arcs: &[Arc]) -> Result<()> {
        let steps =
            std::iter::once((!0, start)).chain(arcs.iter().map(|it| (it.action, it.target)));
        let steps = steps.map(|(action, node)| (action, self.chart.nodes[node].words.clone()));
        self.record(&steps.collect::<Vec<_>>())
    }
}
