//! Smaller systems with the same behaviour: up to weak bisimulation, or up to traces.

use super::lts::{Action, Lts, State, Step, TAU};
use super::{Result, stopped};
use crate::control::Control;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::graph::DiGraph;

/// The strongly connected components of a graph, each before those that lead to it.
pub fn components(nodes: usize, edges: impl Iterator<Item = (u32, u32)>) -> Vec<Vec<u32>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(nodes, nodes);
    (0..nodes).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges);
    let numbers = |component: Vec<_>| {
        component.into_iter().map(|node: petgraph::graph::NodeIndex| node.index() as u32).collect()
    };
    petgraph::algo::kosaraju_scc(&graph).into_iter().map(numbers).collect()
}

/// The quotient by weak bisimulation, in which `END` and `ERROR` differ from all else.
///
/// Blocks are split by *signatures*: the blocks that a state reaches by each action, with hidden
/// steps before and after it (Blom and Orzan 2003). States on a hidden cycle are alike from the start.
pub fn minimal(lts: &Lts, control: &Control) -> Result<Lts> {
    let numbered = || (0..).zip(&lts.states);
    let hidden = numbered()
        .flat_map(|(from, _)| lts.steps_on(from, TAU).iter().map(move |step| (from, step.target)));
    let cycles = components(lts.states.len(), hidden);
    let mut cycle_of = vec![0; lts.states.len()];
    for (index, cycle) in cycles.iter().enumerate() {
        cycle.iter().for_each(|&state| cycle_of[state as usize] = index);
    }
    let steps_of = |cycle: &Vec<u32>| {
        let steps = cycle.iter().flat_map(|&state| &lts.states[state as usize].steps);
        steps
            .map(|step| (step.action, cycle_of[step.target as usize]))
            .sorted()
            .dedup()
            .collect_vec()
    };
    let steps: Vec<_> = cycles.iter().map(steps_of).collect();
    let kind = |cycle: &Vec<u32>| {
        [lts.end, lts.error].iter().position(|&one| one == Some(cycle[0])).map_or(0, |at| at + 1)
    };
    let (mut blocks, mut count) = (cycles.iter().map(kind).collect_vec(), 0);
    loop {
        if control.is_stopped() {
            return Err(stopped());
        }
        let signatures = signatures(&steps, &blocks);
        let mut distinct = IndexSet::<_, RandomState>::default();
        blocks = blocks
            .iter()
            .zip(signatures)
            .map(|key| distinct.insert_full((*key.0, key.1)).0)
            .collect();
        if std::mem::replace(&mut count, distinct.len()) == distinct.len() {
            break;
        }
    }
    let block = |state: u32| blocks[cycle_of[state as usize]] as u32;
    let mut states = vec![State::default(); count];
    for (from, old) in numbered() {
        let steps = old.steps.iter().map(|step| Step { target: block(step.target), ..*step });
        let state = &mut states[block(from) as usize];
        state.steps.extend(steps.filter(|step| step.action != TAU || step.target != block(from)));
        state.name = state.name.take().or(old.name.clone());
    }
    Ok(Lts {
        states,
        alphabet: lts.alphabet.clone(),
        end: lts.end.map(block),
        error: lts.error.map(block),
    }
    .trimmed(block(0)))
}

/// A hidden step must lead to an earlier node, or to its own.
fn signatures(steps: &[Vec<(Action, usize)>], blocks: &[usize]) -> Vec<Vec<(Action, usize)>> {
    // Adds what hidden steps lead to.
    let saturated = |own: &dyn Fn(usize) -> Vec<(Action, usize)>| {
        let mut all: Vec<Vec<_>> = Vec::with_capacity(steps.len());
        for (node, steps) in steps.iter().enumerate() {
            let further = steps
                .iter()
                .filter(|step| step.0 == TAU && step.1 != node)
                .flat_map(|step| &all[step.1]);
            all.push(further.copied().chain(own(node)).sorted_unstable().dedup().collect());
        }
        all
    };
    let silently = saturated(&|node| vec![(TAU, blocks[node])]);
    saturated(&|node| {
        let steps = steps[node].iter().filter(|step| step.0 != TAU);
        let visibly = steps
            .flat_map(|&(action, target)| silently[target].iter().map(move |end| (action, end.1)));
        visibly.chain([(TAU, blocks[node])]).collect()
    })
}

/// The subset construction. A trace that may lead to `ERROR` does.
pub fn deterministic(lts: &Lts, control: &Control) -> Result<Lts> {
    let closed = |mut states: IndexSet<u32>| {
        let mut done = 0;
        while let Some(&state) = states.get_index(done) {
            states.extend(lts.steps_on(state, TAU).iter().map(|step| step.target));
            done += 1;
        }
        match lts.error.filter(|error| states.contains(error)) {
            Some(error) => vec![error],
            None => states.into_iter().sorted().collect(),
        }
    };
    let mut subsets = IndexSet::<_, RandomState>::from_iter([closed([0].into())]);
    let mut states = Vec::new();
    while let Some(subset) = subsets.get_index(states.len()).cloned() {
        if control.is_stopped() {
            return Err(stopped());
        }
        let all = subset
            .iter()
            .flat_map(|&state| &lts.states[state as usize].steps)
            .filter(|step| step.action != TAU);
        let all = all.sorted_by_key(|step| step.action).collect_vec();
        let step = |alike: &[&Step]| {
            let target = subsets
                .insert_full(closed(alike.iter().map(|step| step.target).collect()))
                .0 as u32;
            Step { target, ..*alike[0] }
        };
        let name = subset
            .iter()
            .exactly_one()
            .ok()
            .and_then(|&only| lts.states[only as usize].name.clone());
        states.push(State {
            name,
            steps: all.chunk_by(|a, b| a.action == b.action).map(step).collect(),
        });
    }
    let alone = |state: Option<u32>| Some(subsets.get_index_of(&vec![state?])? as u32);
    Ok(Lts { states, alphabet: lts.alphabet.clone(), end: alone(lts.end), error: alone(lts.error) }
        .trimmed(0))
}
