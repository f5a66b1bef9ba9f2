//! Grows an e-graph from a tree, within limits that are counted so that runs repeat.

use super::language::{Head, Node};
use super::rule::Rule;
use super::summary::Summaries;
use super::tree::Tree;
use egg::{EGraph, Id, Language, Searcher};

const MAX_ITERATIONS: usize = 8;
const MAX_NODES: usize = 500;

pub struct Graph {
    pub classes: EGraph<Node, Summaries>,
    /// The class of each term of the tree.
    pub of_term: Vec<Id>,
}

/// Also returns the names of the rules that added something.
pub fn saturate(tree: &Tree, rules: &[&Rule]) -> (Graph, Vec<&'static str>) {
    let opaque = tree.terms.iter().filter_map(|term| match term.node.head {
        Head::Opaque(expr) => Some((expr, term.summary.clone())),
        _ => None,
    });
    let mut classes = EGraph::new(Summaries(opaque.collect()));
    let mut of_term: Vec<Id> = Vec::new();
    for term in &tree.terms {
        of_term.push(classes.add(term.node.clone().map_children(|id| of_term[usize::from(id)])));
    }
    let mut used = Vec::new();
    // egg times each rebuild for its log, and the first reading of its clock spins for up to
    // 200 ms to calibrate it. A mock clock needs no calibration.
    quanta::with_clock(&quanta::Clock::mock().0, || {
        classes.rebuild();
        for _ in 0..MAX_ITERATIONS {
            let added = apply_once(&mut classes, rules);
            classes.rebuild();
            used.extend(&added);
            if added.is_empty() || classes.total_size() > MAX_NODES {
                break;
            }
        }
    });
    (Graph { classes, of_term }, used)
}

fn apply_once(classes: &mut EGraph<Node, Summaries>, rules: &[&Rule]) -> Vec<&'static str> {
    let mut found = Vec::new();
    for &rule in rules {
        for matches in rule.from.search_with_limit(classes, MAX_NODES) {
            let admitted = (matches.substs.into_iter())
                .filter(|subst| rule.admits(|var| &classes[subst[var]].data));
            found.extend(admitted.map(|subst| (rule, matches.eclass, subst)));
        }
    }
    found.retain(|(rule, class, subst)| {
        let result = classes.add_instantiation(&rule.to, subst);
        classes.union(*class, result)
    });
    found.into_iter().map(|(rule, ..)| rule.name).collect()
}
