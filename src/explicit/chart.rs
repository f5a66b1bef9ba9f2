//! A state graph that is kept whole, with the action of each step, and grown breadth first by one worker.

use super::compiled::Compiled;
use super::explorer::Worker;
use super::fingerprint::Fingerprint;
use super::heap::Word;
use super::system::{Batch, Explorer, Fault, row};
use crate::model::Failure;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Itertools;

pub struct Chart<'c> {
    pub worker: Worker<'c>,
    /// The initial ones come first.
    pub nodes: IndexMap<Fingerprint, Node, RandomState>,
    pub initial: usize,
    /// The successors that were generated last. Under a reduction they may differ from their nodes.
    pub batch: Batch,
}

pub struct Node {
    pub words: Box<[Word]>,
    pub depth: usize,
    /// The step by which it was first reached.
    pub origin: Option<Arc>,
    /// Without repeats, once it is expanded.
    pub arcs: Vec<Arc>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Arc {
    pub source: usize,
    pub target: usize,
    pub action: u32,
}

impl<'c> Chart<'c> {
    pub fn new(compiled: &'c Compiled) -> Self {
        let mut worker = compiled.worker();
        worker.judge.evaluator.quiet = true;
        Chart { worker, nodes: IndexMap::default(), initial: 0, batch: Batch::default() }
    }

    /// Adds the successors of a node, or the initial states.
    pub fn expand(&mut self, source: Option<usize>) -> Result<(), Fault<Failure>> {
        let parent = source.map(|source| &self.nodes[source]);
        let depth = parent.map_or(0, |parent| parent.depth);
        self.batch.clear();
        let result = self.worker.expand(parent.map(|it| &*it.words), depth, Some(&mut self.batch));
        let mut arcs = Vec::new();
        for (index, arrival) in self.batch.arrivals.iter().enumerate() {
            let (entry, action) = (self.nodes.entry(arrival.fingerprint), arrival.action);
            let origin = source.map(|source| Arc { source, target: entry.index(), action });
            arcs.extend(origin);
            entry.or_insert_with(|| {
                let words = row(&self.batch.words, self.worker.width(), index).into();
                Node { words, depth: depth + 1, origin, arcs: Vec::new() }
            });
        }
        match source {
            Some(source) => self.nodes[source].arcs = arcs.into_iter().unique().collect(),
            None => self.initial = self.nodes.len(),
        }
        result
    }

    /// The steps of a shortest behaviour to a node.
    pub fn way_to(&self, node: usize) -> Vec<Arc> {
        let origins =
            std::iter::successors(self.nodes[node].origin, |arc| self.nodes[arc.source].origin);
        let mut way = origins.collect_vec();
        way.reverse();
        way
    }
}
