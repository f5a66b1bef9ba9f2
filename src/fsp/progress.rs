//! Progress under fair choice: a behaviour ends in a *terminal set* of states, which it cannot
//! leave and all of whose actions it takes again and again. So each such set must have an action of
//! each progress property.

use super::explain::{Course, Leg};
use super::lts::Action;
use super::scope::Scope;
use super::search::Worker;
use super::system::{System, number};
use super::{Model, Result, minimise};
use crate::explicit::{Exploration, Graph, Search};
use crate::syntax::fsp::ast::Label;
use crate::verdict::{Breach, Verdict, steps};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

/// At most this many violated properties are named.
const MAX_NAMED: usize = 12;

pub struct Demand {
    name: String,
    premise: Option<Vec<Action>>,
    actions: Vec<Action>,
}

impl Model<'_> {
    /// The file's progress properties; or, if it has none, one for each action.
    pub(super) fn demands(&self, system: &System) -> Result<Vec<Demand>> {
        if self.progress.is_empty() {
            let demand = |action| Demand {
                name: system.actions.name(action).into(),
                premise: None,
                actions: vec![action],
            };
            return Ok(system.alphabet().map(demand).collect());
        }
        let actions = |label: &Label, scope: &Scope| {
            Result::Ok(
                self.constants
                    .actions(label, scope)?
                    .iter()
                    .filter_map(|name| system.actions.get(name))
                    .collect(),
            )
        };
        let mut demands = Vec::new();
        for progress in &self.progress {
            for (name, scope) in
                self.constants.indexed(&progress.name, &progress.indices, &Scope::default())?
            {
                let premise = progress
                    .premise
                    .as_ref()
                    .map(|premise| actions(premise, &scope))
                    .transpose()?;
                demands.push(Demand {
                    name,
                    premise,
                    actions: actions(&progress.actions, &scope)?,
                });
            }
        }
        Ok(demands)
    }
}

/// Each with its states ascending, the nearest first. A state that was not expanded is in none.
pub fn terminal_sets(graph: &Graph) -> Vec<Vec<u32>> {
    let all = 0..graph.labels.len() as u32;
    let edges = all
        .clone()
        .flat_map(|from| graph.edges_of(from).iter().map(move |edge| (from, edge.target)));
    let mut sets = minimise::components(all.len(), edges);
    sets.iter_mut().for_each(|set| set.sort_unstable());
    sets.retain(|set| {
        let stays = |&state: &u32| {
            graph.edges_of(state).iter().all(|edge| set.binary_search(&edge.target).is_ok())
        };
        set.iter().all(|state| (*state as usize) < graph.ends.len() && stays(state))
    });
    sets.sort_unstable();
    sets
}

pub fn check(system: &System, demands: &[Demand], search: &mut Search<Worker>) -> Option<Verdict> {
    let graph = Some(&search.graph).filter(|_| !demands.is_empty())?;
    let (set, taken, violated) = terminal_sets(graph).into_iter().find_map(|set| {
        let edges = set.iter().flat_map(|&state| graph.edges_of(state));
        let taken: HashSet<_> = edges.map(|edge| Action(number(edge.label))).collect();
        let recurs = |actions: &[Action]| actions.iter().any(|action| taken.contains(action));
        let violated = demands.iter().filter(|demand| {
            demand.premise.as_deref().is_none_or(recurs) && !recurs(&demand.actions)
        });
        let violated = violated.map(|demand| demand.name.as_str()).collect_vec();
        (!violated.is_empty() && !system.has_ended(search.state(set[0])))
            .then_some((set, taken, violated))
    })?;
    let cycle = shortest_cycle(graph, set[0]);
    let way =
        search.behaviour_to(Some(set[0].into())).ok().expect("the states are kept with the graph");
    let legs = way.iter().map(Vec::as_slice).chain(cycle.iter().map(|&state| search.state(state)));
    let course =
        Course::along(system, legs.map(|state| Leg { state, action: None })).looping(way.len() - 1);
    let more = if violated.len() > MAX_NAMED { ", ..." } else { "" };
    let summary = format!(
        "no progress for {}{more}: after {} the system is in a terminal set of {} state{}, whose actions are {{{}}}",
        violated.iter().take(MAX_NAMED).join(", "),
        steps(way.len() - 1),
        set.len(),
        if set.len() == 1 { "" } else { "s" },
        system.listed(taken),
    );
    Some(course.violation(Breach::Liveness, summary, Some(violated[0])).into())
}

/// The states after `start` on a shortest way back to it. Empty if there is none.
fn shortest_cycle(graph: &Graph, start: u32) -> Vec<u32> {
    let (mut parents, mut queue) = (HashMap::default(), std::collections::VecDeque::from([start]));
    while let Some(from) = queue.pop_front().filter(|_| !parents.contains_key(&start)) {
        for edge in graph.edges_of(from) {
            parents.entry(edge.target).or_insert_with(|| {
                queue.push_back(edge.target);
                from
            });
        }
    }
    let last = parents.contains_key(&start).then_some(start);
    let back =
        std::iter::successors(last, |state| Some(parents[state]).filter(|&parent| parent != start));
    back.collect_vec().into_iter().rev().collect()
}
