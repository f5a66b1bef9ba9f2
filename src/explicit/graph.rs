//! The steps between the states of a search, which are numbered in the order of their discovery.

use super::heap::Word;
use super::system::Labels;

#[derive(Clone, Default)]
pub struct Graph {
    /// The initial states are those below this.
    pub initial: u32,
    pub labels: Vec<Labels>,
    /// For each state that was expanded, where its edges end.
    pub ends: Vec<usize>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub target: u32,
    pub label: Word,
}

impl Graph {
    /// None for a state that was not expanded.
    #[inline]
    pub fn edges_of(&self, state: u32) -> &[Edge] {
        let index = state as usize;
        self.ends.get(index).map_or(&[], |&end| {
            &self.edges[index.checked_sub(1).map_or(0, |before| self.ends[before])..end]
        })
    }

    /// The part of the graph that one random walk from the first initial state visits.
    pub fn sample(&self) -> Graph {
        const STEPS: usize = 1 << 12;
        let mut random = fastrand::Rng::with_seed(0);
        let onward = |&state: &u32| random.choice(self.edges_of(state)).map(|edge| edge.target);
        let visited: indexmap::IndexSet<u32> =
            std::iter::successors((self.initial > 0).then_some(0), onward).take(STEPS).collect();
        let mut part = Graph { initial: self.initial.min(1), ..Graph::default() };
        for &state in &visited {
            let within = |edge: &Edge| {
                Some(Edge { target: visited.get_index_of(&edge.target)? as u32, ..*edge })
            };
            part.labels.push(self.labels[state as usize]);
            part.edges.extend(self.edges_of(state).iter().filter_map(within));
            part.ends.push(part.edges.len());
        }
        part
    }

    /// The stuttering step, and then those of the actions.
    #[inline]
    pub fn steps(&self, state: u32) -> impl Iterator<Item = Edge> {
        let stuttering = Edge { target: state, label: self.labels[state as usize].stuttering };
        std::iter::once(stuttering).chain(self.edges_of(state).iter().copied())
    }
}
