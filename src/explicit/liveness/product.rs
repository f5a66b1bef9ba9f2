//! The product of the state graph and a tableau. Nodes are numbered breadth first, so a lower
//! number has a path from an initial node that is no longer.

use super::Position;
use super::acceptance::Marks;
use super::tableau::Tableau;
use crate::control::Control;
use crate::eval::{Error, Result};
use crate::explicit::graph::Graph;
use crate::explicit::heap::Word;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::collections::hash_map::Entry;

pub struct Product {
    pub nodes: Vec<Node>,
    /// Where each node's edges start, and where the last one's end.
    starts: Vec<usize>,
    edges: Vec<Edge>,
    /// The distinct sets of marks.
    pub classes: IndexSet<Marks, RandomState>,
    known: Transitions,
}

/// By obligations and the labels of a state and a step: the next obligations, each with its class.
type Transitions = HashMap<(u32, Word, Word), Box<[(u32, u32)]>>;

#[derive(Clone, Copy)]
pub struct Node {
    pub state: u32,
    /// Those of the initial nodes are 0.
    pub obligations: u32,
    /// An initial node is its own.
    pub parent: u32,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub target: u32,
    pub class: u32,
}

/// The truth of each atom, from the labels of a state and of a step from it.
pub type Decoder<'d> = &'d (dyn Fn(Word, Word) -> Vec<bool> + Sync);

impl Product {
    pub fn new(
        graph: &Graph,
        tableau: &mut Tableau,
        decode: Decoder,
        control: &Control,
    ) -> Result<Product> {
        let too_large = || Error::unsupported("a temporal formula with so many cases");
        let initial = (0..graph.initial).map(|state| Node { state, obligations: 0, parent: state });
        let mut nodes: Vec<Node> = initial.collect();
        let (mut starts, mut edges, mut classes) = (vec![0], Vec::new(), IndexSet::default());
        // By obligations and state: one more than the node's number, or 0.
        let mut numbers = vec![vec![0u32; graph.labels.len()]];
        (1..=graph.initial).for_each(|number| numbers[0][number as usize - 1] = number);
        let mut known = Transitions::default();

        while let Some(&Node { state, obligations, .. }) = nodes.get(starts.len() - 1) {
            if control.is_stopped() {
                return Err(Error::stopped());
            }
            let (parent, label) = (starts.len() as u32 - 1, graph.labels[state as usize].state);
            for step in graph.steps(state) {
                let transitions = match known.entry((obligations, label, step.label)) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        let found = tableau.transitions(obligations, &decode(label, step.label));
                        let classed = |(next, marks)| (next, classes.insert_full(marks).0 as u32);
                        entry
                            .insert(found.ok_or_else(too_large)?.into_iter().map(classed).collect())
                    }
                };
                for &(obligations, class) in transitions.iter() {
                    while numbers.len() <= obligations as usize {
                        numbers.push(vec![0; graph.labels.len()]);
                    }
                    let number = &mut numbers[obligations as usize][step.target as usize];
                    if *number == 0 {
                        nodes.push(Node { state: step.target, obligations, parent });
                        *number = u32::try_from(nodes.len()).map_err(|_| too_large())?;
                    }
                    edges.push(Edge { target: *number - 1, class });
                }
            }
            starts.push(edges.len());
        }
        Ok(Product { nodes, starts, edges, classes, known })
    }

    /// The nodes of a shortest path from an initial one, each with the edge from it.
    pub fn path_to(&self, end: u32) -> Vec<(u32, Edge)> {
        let before = |node: u32| {
            let parent = Some(self.nodes[node as usize].parent).filter(|&parent| parent != node)?;
            Some((parent, *self.edges(parent).iter().find(|edge| edge.target == node)?))
        };
        let mut path: Vec<_> =
            std::iter::successors(before(end), |&(node, _)| before(node)).collect();
        path.reverse();
        path
    }

    /// The step of the graph that an edge comes from.
    pub fn position(&self, graph: &Graph, from: u32, edge: Edge) -> Position {
        let (from, to) = (self.nodes[from as usize], self.nodes[edge.target as usize]);
        let label = graph.labels[from.state as usize].state;
        let mut steps = graph.steps(from.state).enumerate();
        let step = steps.find(|(_, step)| {
            step.target == to.state
                && self.known[&(from.obligations, label, step.label)]
                    .contains(&(to.obligations, edge.class))
        });
        Position {
            state: from.state,
            label: step.filter(|step| step.0 > 0).map(|step| step.1.label),
        }
    }

    #[inline]
    pub fn edges(&self, node: u32) -> &[Edge] {
        &self.edges[self.starts[node as usize]..self.starts[node as usize + 1]]
    }

    #[inline]
    pub fn marks(&self, edge: &Edge) -> &Marks {
        &self.classes[edge.class as usize]
    }
}
