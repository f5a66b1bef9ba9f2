//! Finds a lasso of at most so many steps, if there is one: the meaning of `--length` in both engines.
//!
//! The emptiness check cannot tell, since its lassos are short but not shortest. Here each state is
//! tried as the start of a loop, and the loops from it are gone through breadth first. With only
//! `[]` and `<>`, all positions of a loop see the same future. So all that matters of a loop is which
//! values the tests under each temporal operator take on it, and one path is kept for each such set.

use super::Position;
use super::acceptance::Marks;
use super::product::{Decoder, Product};
use crate::control::Control;
use crate::eval::{Error, Result};
use crate::explicit::graph::{Edge, Graph};
use crate::explicit::heap::Word;
use crate::model::Formula;
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

/// The labels of a state and of a step from it.
type Letter = (Word, Word);

pub struct Search<'a> {
    graph: &'a Graph,
    product: &'a Product,
    formula: &'a Formula,
    decode: Decoder<'a>,
    /// The states that an accepted loop may pass, each with those of them that have a step to it.
    sources: HashMap<u32, Vec<u32>>,
    /// What each position that a loop may have shows to the temporal operators.
    marks: HashMap<Letter, Marks>,
}

/// A path from the start of a loop, as far as it matters.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    end: u32,
    marks: Marks,
    /// Only the first position of a behaviour is read by tests outside all temporal operators.
    first: Option<Letter>,
}

/// The largest parts without temporal operators that stand directly under one.
struct Group<'f> {
    tests: Vec<&'f Formula>,
    /// The only value that matters, if the test is the operator's whole operand.
    deciding: Option<bool>,
}

/// Returns the tests that stand under no temporal operator.
fn grouped<'f>(formula: &'f Formula, groups: &mut Vec<Group<'f>>) -> Vec<&'f Formula> {
    match formula {
        _ if !formula.is_temporal() => vec![formula],
        Formula::Not(inner) => grouped(inner, groups),
        Formula::And(items) | Formula::Or(items) => {
            items.iter().flat_map(|item| grouped(item, groups)).collect()
        }
        Formula::Always(inner) | Formula::Eventually(inner) => {
            let deciding =
                (!inner.is_temporal()).then_some(matches!(formula, Formula::Eventually(_)));
            let tests = grouped(inner, groups);
            groups.push(Group { tests, deciding });
            Vec::new()
        }
        Formula::Atom(_) | Formula::Next(_) | Formula::Until(_) => {
            unreachable!("TLA+ has no such operator")
        }
    }
}

impl<'a> Search<'a> {
    /// Every accepted cycle of the product must lie among the `looping` nodes.
    pub fn new(
        graph: &'a Graph,
        product: &'a Product,
        looping: &[u32],
        formula: &'a Formula,
        decode: Decoder<'a>,
    ) -> Self {
        let states: IndexSet<u32, RandomState> =
            looping.iter().map(|&node| product.nodes[node as usize].state).collect();
        let mut sources: HashMap<_, _> = states.iter().map(|&state| (state, Vec::new())).collect();
        let mut letters = IndexSet::<Letter, RandomState>::default();
        for &state in &states {
            for edge in graph.edges_of(state) {
                if let Some(sources) = sources.get_mut(&edge.target) {
                    sources.push(state);
                    letters.insert((graph.labels[state as usize].state, edge.label));
                }
            }
        }
        let (mut groups, mut sightings) = (Vec::new(), IndexSet::<_, RandomState>::default());
        grouped(formula, &mut groups);
        let mut shown = |(state, step): Letter| -> Vec<usize> {
            let atoms = decode(state, step);
            let sight = |(index, group): (usize, &Group)| {
                let values: Vec<bool> = group.tests.iter().map(|test| test.holds(&atoms)).collect();
                let matters = group.deciding.map_or(!values.is_empty(), |value| values[0] == value);
                matters.then(|| sightings.insert_full((index, values)).0)
            };
            groups.iter().enumerate().filter_map(sight).collect()
        };
        let shown: Vec<_> = letters.into_iter().map(|letter| (letter, shown(letter))).collect();
        let as_marks = |(letter, shown): (Letter, Vec<usize>)| {
            let mut marks = Marks::with_capacity(sightings.len());
            marks.extend(shown);
            (letter, marks)
        };
        Search {
            graph,
            product,
            formula,
            decode,
            sources,
            marks: shown.into_iter().map(as_marks).collect(),
        }
    }

    /// The positions, and the one that the last leads back to.
    pub fn find(&self, length: usize, control: &Control) -> Result<Option<(Vec<Position>, usize)>> {
        // By state: the nodes that have it, each with its distance from an initial one.
        let mut entries = IndexMap::<u32, Vec<(u32, usize)>, RandomState>::default();
        let mut distances = Vec::with_capacity(self.product.nodes.len());
        for (number, node) in (0..).zip(&self.product.nodes) {
            let distance =
                if node.parent == number { 0 } else { distances[node.parent as usize] + 1 };
            distances.push(distance);
            if distance <= length && self.sources.contains_key(&node.state) {
                entries.entry(node.state).or_default().push((number, distance));
            }
        }
        let mut refuted = HashSet::default();
        for (&start, nodes) in &entries {
            let stuttering = || vec![Position { state: start, label: None }];
            let mut found = nodes.iter().find_map(|&(node, _)| self.satisfying(node, stuttering()));
            found = match found {
                None => self.looping(start, nodes, length, &mut refuted, control)?,
                found => found,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// `refuted` has the obligations that are known not to be met by a loop, and what it shows.
    fn looping(
        &self,
        start: u32,
        nodes: &[(u32, usize)],
        length: usize,
        refuted: &mut HashSet<(u32, Marks, Option<Letter>)>,
        control: &Control,
    ) -> Result<Option<(Vec<Position>, usize)>> {
        let (nearest, most) = (nodes[0].1, length - nodes[0].1);
        let ways_back = self.distances_to(start, most.saturating_sub(1));
        // Each with the path that it goes on from, and the step that it adds.
        let mut paths = IndexMap::<Path, Option<(usize, Edge)>, RandomState>::default();
        paths.insert(Path { end: start, marks: Marks::new(), first: None }, None);
        let mut level = 0..1;
        for steps in 1..=most {
            for from in level.clone() {
                if control.is_stopped() {
                    return Err(Error::stopped());
                }
                let path = paths.get_index(from).expect("it is in the level").0.clone();
                let can_close = |edge: &&Edge| {
                    ways_back.get(&edge.target).is_some_and(|back| steps + back <= most)
                };
                for &edge in self.graph.edges_of(path.end).iter().filter(can_close) {
                    let letter = (self.graph.labels[path.end as usize].state, edge.label);
                    let first = path.first.or((nearest == 0).then_some(letter));
                    let longer =
                        Path { end: edge.target, marks: &self.marks[&letter] | &path.marks, first };
                    let closes = |&&(_, distance): &&(u32, usize)| {
                        edge.target == start && distance + steps <= length
                    };
                    for &(node, _) in nodes.iter().filter(closes) {
                        let obligations = self.product.nodes[node as usize].obligations;
                        if refuted.insert((obligations, longer.marks.clone(), first))
                            && let Some(lasso) =
                                self.satisfying(node, positions(&paths, from, edge))
                        {
                            return Ok(Some(lasso));
                        }
                    }
                    paths.entry(longer).or_insert(Some((from, edge)));
                }
            }
            level = level.end..paths.len();
            if level.is_empty() {
                break;
            }
        }
        Ok(None)
    }

    /// The states from which `end` is at most so many steps away.
    fn distances_to(&self, end: u32, most: usize) -> IndexMap<u32, usize, RandomState> {
        let (mut distances, mut done) = (IndexMap::default(), 0);
        distances.insert(end, 0);
        while let Some((&state, &distance)) =
            distances.get_index(done).filter(|pair| *pair.1 < most)
        {
            for &source in &self.sources[&state] {
                distances.entry(source).or_insert(distance + 1);
            }
            done += 1;
        }
        distances
    }

    /// The way to a node and then this loop, if that satisfies the formula.
    fn satisfying(&self, node: u32, cycle: Vec<Position>) -> Option<(Vec<Position>, usize)> {
        let stem = self.product.path_to(node).into_iter();
        let mut lasso: Vec<_> =
            stem.map(|(node, edge)| self.product.position(self.graph, node, edge)).collect();
        let back_to = lasso.len();
        lasso.extend(cycle);
        let atoms = |position: &Position| {
            let labels = self.graph.labels[position.state as usize];
            (self.decode)(labels.state, position.label.unwrap_or(labels.stuttering))
        };
        let atoms: Vec<_> = lasso.iter().map(atoms).collect();
        self.formula.along(&atoms, back_to)[0].then_some((lasso, back_to))
    }
}

/// Those of the path with this index, and one more step.
fn positions(
    paths: &IndexMap<Path, Option<(usize, Edge)>, RandomState>,
    from: usize,
    edge: Edge,
) -> Vec<Position> {
    let steps = std::iter::successors(Some((from, edge)), |&(from, _)| paths[from]);
    let position = |(from, edge): (usize, Edge)| Position {
        state: paths.get_index(from).expect("it was kept").0.end,
        label: Some(edge.label),
    };
    let mut positions: Vec<_> = steps.map(position).collect();
    positions.reverse();
    positions
}
