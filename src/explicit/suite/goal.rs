//! Behaviours that end where they first reach the goal, the shortest first.
//!
//! The graph grows by a level, and the behaviours of that many steps are drawn. A draw follows views
//! and not states: it holds all the nodes that have had the same views so far, and from which the goal
//! is exactly as far as there are steps left. So each draw gives a new behaviour.

use super::trie::Trie;
use super::{Maker, Result};
use crate::explicit::chart::Arc;
use crate::explicit::system::Fault;
use crate::model::Failure;
use crate::value::Value;
use crate::verdict::Verdict;
use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// Nodes, each with a step that leads to it.
type Class = IndexMap<usize, Option<Arc>, RandomState>;

impl Maker<'_> {
    /// Returns whether there are no others.
    pub(super) fn reach(&mut self) -> Result<bool> {
        let (mut goals, mut sources) = (HashSet::default(), Vec::<Vec<usize>>::new());
        let mut level = 0..self.chart.nodes.len();
        for steps in 0.. {
            for node in level.clone() {
                goals.extend(self.is_goal(node)?.then_some(node));
            }
            sources.resize(self.chart.nodes.len(), Vec::new());
            let further = |nearer: &HashSet<usize>| {
                Some(nearer.iter().flat_map(|&node| &sources[node]).copied().collect())
            };
            let rings: Vec<_> = std::iter::successors(Some(goals.clone()), further)
                .take_while(|ring| !ring.is_empty())
                .take(steps + 1)
                .collect();
            if rings.len() > steps && !self.draw_among(&rings)? {
                return Ok(false);
            }
            if self.order.length == Some(steps) || rings.len() <= steps && level.is_empty() {
                self.has_met_bound = rings.len() > steps || !level.is_empty();
                break;
            }
            for node in level.clone().filter(|node| !goals.contains(node)) {
                self.expand(Some(node))?;
                sources.resize(self.chart.nodes.len(), Vec::new());
                let arcs = self.chart.nodes[node].arcs.iter().filter(|arc| arc.target != node);
                arcs.for_each(|arc| sources[arc.target].push(node));
                if self.chart.nodes.len() > self.order.max_states {
                    let control = self.chart.worker.compiled.context.control;
                    return Err(Verdict::gave_up("there are too many states", control).into());
                }
            }
            level = level.end..self.chart.nodes.len();
        }
        Ok(true)
    }

    fn is_goal(&mut self, node: usize) -> Result<bool> {
        let (state, worker) = (&self.chart.nodes[node], &mut self.chart.worker);
        worker.hold(None, &state.words, state.depth - 1);
        match worker.check_target(&state.words, state.depth) {
            Ok(()) => Ok(false),
            Err(Failure::Violated(_)) => Ok(true),
            Err(failure) => Err(self.failed_at(Some(node), Fault { failure, successor: None })),
        }
    }

    /// Each ring has the nodes from which the goal is first reached in as many steps as its index.
    /// Returns whether all behaviours through them are drawn, and more are wanted.
    fn draw_among(&mut self, rings: &[HashSet<usize>]) -> Result<bool> {
        let (mut trie, mut random) = (Trie::default(), self.random.fork());
        let starts = (0..self.chart.initial).map(|node| (node, None));
        let first = self.classes(starts.collect(), &rings[rings.len() - 1])?;
        while !first.is_empty() && !trie.is_exhausted() && self.traces.len() < self.order.count {
            let (mut chosen, mut options) = (Vec::<Class>::new(), Vec::<Class>::new());
            trie.draw(&mut random, |taken| -> Result<usize> {
                let Some(taken) = taken else { return Ok(first.len()) };
                chosen.push(if chosen.is_empty() { &first } else { &options }[taken].clone());
                let Some(left) = rings.len().checked_sub(chosen.len() + 1) else { return Ok(0) };
                let arcs =
                    chosen[chosen.len() - 1].keys().flat_map(|&at| &self.chart.nodes[at].arcs);
                let moves = arcs.filter(|arc| arc.source != arc.target);
                options = self
                    .classes(moves.map(|&arc| (arc.target, Some(arc))).collect(), &rings[left])?;
                Ok(options.len())
            })?;
            let (mut node, mut arcs) =
                (*chosen[chosen.len() - 1].keys().next().expect("a node"), Vec::new());
            for class in chosen.iter().rev() {
                arcs.extend(class[&node].inspect(|arc| node = arc.source));
            }
            arcs.reverse();
            self.record_way(node, &arcs)?;
        }
        Ok(self.traces.len() < self.order.count)
    }

    /// Those of the nodes that are in the ring, by their views.
    fn classes(
        &mut self,
        nodes: Vec<(usize, Option<Arc>)>,
        ring: &HashSet<usize>,
    ) -> Result<Vec<Class>> {
        let mut classes = IndexMap::<Value, Class, RandomState>::default();
        for (node, arc) in nodes.into_iter().filter(|pair| ring.contains(&pair.0)) {
            let view = self.view(&self.chart.nodes[node].words.clone())?.unwrap_or(node.into());
            classes.entry(view).or_default().entry(node).or_insert(arc);
        }
        Ok(classes.into_values().collect())
    }
}
