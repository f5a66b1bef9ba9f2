//! Few behaviours that together take every action, or every step of the graph. They are chosen
//! greedily, so there may be a smaller set.

use super::{Maker, Result, USUAL_LENGTH};
use crate::explicit::chart::Arc;
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

/// The most nodes that are looked through for a step that is still to be taken.
const NEARBY: usize = 1 << 10;

impl Maker<'_> {
    pub(super) fn cover_actions(&mut self) -> Result<()> {
        let wanted = self.chart.worker.compiled.model.actions.all.len();
        let (mut firsts, mut node) = (IndexMap::<u32, Arc>::new(), 0);
        while node < self.chart.nodes.len() && firsts.len() < wanted {
            self.expand(Some(node))?;
            for &arc in &self.chart.nodes[node].arcs {
                firsts.entry(arc.action).or_insert(arc);
            }
            node += 1;
        }
        // The way to a deep action takes others in passing.
        let mut taken = HashSet::default();
        for &last in firsts.values().rev() {
            if !taken.contains(&last.action) {
                let way = [self.chart.way_to(last.source), vec![last]].concat();
                taken.extend(way.iter().map(|arc| arc.action));
                self.record_way(way[0].source, &way)?;
            }
        }
        Ok(())
    }

    pub(super) fn cover_transitions(&mut self) -> Result<()> {
        let mut open = Vec::new();
        while open.len() < self.chart.nodes.len() {
            self.expand(Some(open.len()))?;
            let mut arcs = self.chart.nodes[open.len()].arcs.clone();
            self.random.shuffle(&mut arcs);
            // The last is taken first, and a step that stays in its state loses no others.
            arcs.sort_by_key(|arc| arc.source == arc.target);
            open.push(arcs);
        }
        let length = self.order.length.unwrap_or(USUAL_LENGTH);
        for start in 0..open.len() {
            while !open[start].is_empty() {
                let mut way = self.chart.way_to(start);
                way.extend(open[start].pop());
                while let Some(onward) = self.onward(
                    way[way.len() - 1].target,
                    length.saturating_sub(way.len()),
                    &mut open,
                ) {
                    way.extend(onward);
                }
                self.record_way(way[0].source, &way)?;
            }
            // An initial state from which no step leads is a behaviour too.
            if start < self.chart.initial && self.chart.nodes[start].arcs.is_empty() {
                self.record_way(start, &[])?;
            }
        }
        Ok(())
    }

    /// The fewest steps, if there are at most so many, that end with one that is still open.
    fn onward(&self, from: usize, most: usize, open: &mut [Vec<Arc>]) -> Option<Vec<Arc>> {
        let mut met = IndexMap::<usize, usize, RandomState>::from_iter([(from, 1)]);
        let mut origins = HashMap::<usize, Arc>::default();
        for at in 0..NEARBY {
            let (&node, &steps) = met.get_index(at).filter(|entry| *entry.1 <= most)?;
            if let Some(last) = open[node].pop() {
                let back =
                    std::iter::successors(Some(last), |arc| origins.get(&arc.source).copied());
                return Some(Vec::from_iter(back).into_iter().rev().collect());
            }
            for arc in &self.chart.nodes[node].arcs {
                met.entry(arc.target).or_insert_with(|| {
                    origins.insert(arc.target, *arc);
                    steps + 1
                });
            }
        }
        None
    }
}
