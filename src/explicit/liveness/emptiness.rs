//! Finds a cycle of a product that meets an acceptance condition, by the generic emptiness check
//! of Baier et al. (2019): a strongly connected component that fails it only for having some marks
//! is split again without the edges that carry them.

use super::acceptance::{Condition, Marks};
use super::product::{Edge, Product};
use crate::control::Control;
use foldhash::HashMap;
use std::collections::VecDeque;

/// A component in which a cycle is accepted if it has the needed marks and none that is banned.
struct Accepting {
    nodes: Vec<u32>,
    entry: u32,
    banned: Marks,
    needed: Marks,
}

struct Check<'p> {
    product: &'p Product,
    control: &'p Control,
    /// By node: [`OUTSIDE`], [`UNVISITED`], or its height on Tarjan's stack while it is there.
    places: Vec<u32>,
    /// The one that is entered soonest, so far.
    best: Option<Accepting>,
}

const OUTSIDE: u32 = u32::MAX;
const UNVISITED: u32 = u32::MAX - 1;

/// The nodes of a short accepted lasso, each with the edge from it; and the index that it goes back to.
pub fn find(
    product: &Product,
    condition: &Condition,
    mark_count: usize,
    control: &Control,
) -> Option<(Vec<(u32, Edge)>, usize)> {
    let (mut check, all, banned) = Check::new(product, condition, mark_count, control);
    check.split(&all, &banned, condition);
    let accepting = check.best.take()?;

    let mut lasso = product.path_to(accepting.entry);
    let (back_to, entry) = (lasso.len(), accepting.entry);
    let cycle = check.cycle(accepting).into_iter();
    lasso
        .extend(cycle.scan(entry, |node, edge| Some((std::mem::replace(node, edge.target), edge))));
    Some((lasso, back_to))
}

/// The nodes of the components that may hold an accepted cycle.
pub fn suspects(
    product: &Product,
    condition: &Condition,
    mark_count: usize,
    control: &Control,
) -> Vec<u32> {
    let (mut check, all, banned) = Check::new(product, condition, mark_count, control);
    check
        .components(&all, &banned, condition)
        .into_iter()
        .flat_map(|component| component.0)
        .collect()
}

impl<'p> Check<'p> {
    /// With all nodes, and the marks that every accepted cycle avoids.
    fn new(
        product: &'p Product,
        condition: &Condition,
        mark_count: usize,
        control: &'p Control,
    ) -> (Self, Vec<u32>, Marks) {
        let all: Vec<u32> = (0..product.nodes.len() as u32).collect();
        let check = Check { product, control, places: vec![OUTSIDE; all.len()], best: None };
        let mut banned = Marks::with_capacity(mark_count);
        banned.extend(condition.forbidden());
        (check, all, banned)
    }

    /// Examines the components of `nodes` without the banned edges.
    fn split(&mut self, nodes: &[u32], banned: &Marks, condition: &Condition) {
        for (component, marks) in self.components(nodes, banned, condition) {
            let condition = condition.given(&|part| match part {
                Condition::Inf(mark) => (!marks[*mark]).then_some(false),
                Condition::Fin(mark) => (!marks[*mark]).then_some(true),
                _ => None,
            });
            self.examine(&component, &marks, banned, &condition);
        }
    }

    fn examine(&mut self, nodes: &[u32], marks: &Marks, banned: &Marks, condition: &Condition) {
        let entry = nodes.iter().copied().fold(u32::MAX, u32::min);
        if self.best.as_ref().is_some_and(|best| best.entry <= entry) || self.control.is_stopped() {
            return;
        }
        if condition.holds(marks) {
            let mut needed = Marks::with_capacity(marks.len());
            condition.add_needed(marks, &mut needed);
            self.best =
                Some(Accepting { nodes: nodes.to_vec(), entry, banned: banned.clone(), needed });
            return;
        }
        if let Condition::Or(parts) = condition {
            return parts.iter().for_each(|part| self.examine(nodes, marks, banned, part));
        }
        let (mut stricter, forbidden) = (banned.clone(), condition.forbidden());
        let guess = condition.any_fin().filter(|_| forbidden.is_empty());
        stricter.extend(forbidden.into_iter().chain(guess));
        if stricter != *banned {
            self.split(nodes, &stricter, condition);
        }
        if let Some(mark) = guess {
            let met = condition.given(&|part| (*part == Condition::Fin(mark)).then_some(false));
            self.examine(nodes, marks, banned, &met);
        }
    }

    /// Tarjan's algorithm. Returns the components that may hold an accepted cycle, with their marks.
    fn components(
        &mut self,
        nodes: &[u32],
        banned: &Marks,
        condition: &Condition,
    ) -> Vec<(Vec<u32>, Marks)> {
        let (product, places) = (self.product, &mut self.places);
        let is_allowed: Vec<bool> =
            product.classes.iter().map(|marks| marks.is_disjoint(banned)).collect();
        nodes.iter().for_each(|&node| places[node as usize] = UNVISITED);
        let (mut found, mut marks) = (Vec::new(), Marks::with_capacity(banned.len()));
        // Each call has its node's height, the lowest that it reaches, and its remaining edges.
        let (mut stack, mut calls) = (Vec::new(), Vec::<(u32, u32, std::slice::Iter<Edge>)>::new());
        for &root in nodes {
            let mut entering = Some(root).filter(|&root| places[root as usize] == UNVISITED);
            loop {
                if let Some(node) = entering.take() {
                    let height = stack.len() as u32;
                    places[node as usize] = height;
                    stack.push(node);
                    calls.push((height, height, product.edges(node).iter()));
                }
                let Some((height, lowest, edges)) = calls.last_mut() else { break };
                if let Some(edge) = edges.find(|edge| is_allowed[edge.class as usize]) {
                    match places[edge.target as usize] {
                        UNVISITED => entering = Some(edge.target),
                        place => *lowest = place.min(*lowest),
                    }
                    continue;
                }
                let (height, lowest) = (*height, *lowest);
                calls.pop();
                if let Some(caller) = calls.last_mut() {
                    caller.1 = caller.1.min(lowest);
                }
                if lowest < height {
                    continue;
                }
                let component = &stack[height as usize..];
                let mut has_cycle = false;
                marks.clear();
                for edge in component.iter().flat_map(|&node| product.edges(node)) {
                    let is_inside = (height..UNVISITED).contains(&places[edge.target as usize]);
                    if is_inside && is_allowed[edge.class as usize] {
                        has_cycle = true;
                        marks.union_with(product.marks(edge));
                    }
                }
                if has_cycle && condition.may_hold(&marks) {
                    found.push((component.to_vec(), marks.clone()));
                }
                stack.drain(height as usize..).for_each(|node| places[node as usize] = OUTSIDE);
            }
        }
        found
    }

    /// From the entry back to it: each time, the nearest edge with a needed mark.
    fn cycle(&mut self, Accepting { nodes, entry, banned, mut needed }: Accepting) -> Vec<Edge> {
        nodes.iter().for_each(|&node| self.places[node as usize] = UNVISITED);
        let (mut cycle, mut at) = (Vec::new(), entry);
        while !needed.is_clear() || cycle.is_empty() || at != entry {
            let is_wanted = |edge: &Edge| match needed.is_clear() {
                true => edge.target == entry,
                false => !self.product.marks(edge).is_disjoint(&needed),
            };
            for edge in self.path(at, &banned, is_wanted) {
                needed.difference_with(self.product.marks(&edge));
                cycle.push(edge);
                at = edge.target;
            }
        }
        cycle
    }

    fn path(&self, from: u32, banned: &Marks, is_wanted: impl Fn(&Edge) -> bool) -> Vec<Edge> {
        let (mut queue, mut reached) = (VecDeque::from([from]), HashMap::default());
        loop {
            let node = queue.pop_front().expect("the component is strongly connected");
            for edge in self.product.edges(node) {
                if self.places[edge.target as usize] == OUTSIDE
                    || !self.product.marks(edge).is_disjoint(banned)
                {
                    continue;
                }
                if is_wanted(edge) {
                    let earlier = |&(node, _): &(u32, Edge)| reached.get(&node).copied();
                    let back = std::iter::successors(Some((node, *edge)), earlier);
                    let mut path: Vec<Edge> = back.map(|step| step.1).collect();
                    path.reverse();
                    return path;
                }
                if edge.target != from && !reached.contains_key(&edge.target) {
                    reached.insert(edge.target, (node, *edge));
                    queue.push_back(edge.target);
                }
            }
        }
    }
}
