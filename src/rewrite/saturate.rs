//! Applies the rules until nothing is new, within limits that are counted so that runs repeat.
//!
//! egg's own matcher cannot go from a class to those that refine it.

use super::graph::Graph;
use super::language::{FRESH, Head, Node};
use super::rule::{Condition, Pattern, Rule};
use crate::ir::Binder;
use egg::{ENodeOrVar, Id, Var};
use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

const MAX_ROUNDS: usize = 60;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Match {
    classes: SmallVec<[(Var, Id); 8]>,
    /// For a [`Head::Field`]: the node, and the position of the set in it.
    fields: Option<(Node, usize)>,
    /// Whether it has gone from a class to one that refines it.
    is_refined: bool,
}

impl Match {
    fn get(&self, var: Var) -> Option<Id> {
        self.classes.iter().rfind(|pair| pair.0 == var).map(|pair| pair.1)
    }

    pub fn class(&self, var: Var) -> Id {
        self.get(var).expect("a rule is checked when it is read")
    }

    pub fn bind(&mut self, var: Var, class: Id) {
        self.classes.push((var, class));
    }
}

/// egg times each rebuild for its log, and the first reading of its clock spins for up to 200 ms to
/// calibrate it. A mock clock needs no calibration.
pub fn without_clock<R>(run: impl FnOnce() -> R) -> R {
    quanta::with_clock(&quanta::Clock::mock().0, run)
}

impl Graph {
    /// Returns the names of the rules that added something.
    pub fn saturate(&mut self, rules: &[&Rule], max_nodes: usize) -> Vec<&'static str> {
        let mut by_head: HashMap<Head, Vec<&Rule>> = HashMap::default();
        for &rule in rules {
            if let ENodeOrVar::ENode(node) = &rule.from[rule.from.root()] {
                by_head.entry(node.head).or_default().push(rule);
            }
        }
        let (mut used, mut done) = (Vec::new(), HashSet::default());
        for _ in 0..MAX_ROUNDS {
            self.classes.rebuild();
            let mut nodes = Vec::new();
            for class in self.classes.classes() {
                let wanted = class
                    .iter()
                    .filter(|node| by_head.contains_key(&node.head) && !self.is_idle(node));
                nodes.extend(wanted.map(|node| (class.id, node.clone())));
            }
            nodes.sort_unstable();
            let before = used.len();
            for (class, node) in nodes {
                for rule in &by_head[&node.head] {
                    for found in
                        self.matches_node(&rule.from, rule.from.root(), &node, Match::default())
                    {
                        let key = (rule.name, found.clone());
                        if self.classes.nodes().len() < max_nodes
                            && !done.contains(&key)
                            && let Some(is_new) = self.apply(rule, class, found)
                        {
                            done.insert(key);
                            used.extend(is_new.then_some(rule.name));
                        }
                    }
                }
            }
            if used.len() == before {
                break;
            }
        }
        self.classes.rebuild();
        used
    }

    /// Whether it goes through a set that is not worth narrowing. The site's own, whose variable has
    /// the name 0, is unless it has no members.
    fn is_idle(&self, node: &Node) -> bool {
        let is_small = |set: Id| !self.classes[set].data.is_large;
        match (node.head, &node.operands[..]) {
            (Head::Sample, &[set]) => is_small(set),
            (Head::Bind(Binder::Filter), &[name, set, _]) => {
                let base = self.first(self.base(set));
                // That is `{}` or `undefined`.
                let is_nothing = matches!(base.head, Head::Op(_)) && base.operands.is_empty();
                is_small(set) && (self.name(name) != Some(0) || is_nothing)
            }
            _ => false,
        }
    }

    /// Whether the result is new, if the conditions hold.
    fn apply(&mut self, rule: &Rule, class: Id, found: Match) -> Option<bool> {
        let is_equal = rule.is_equation && !found.is_refined;
        let result = self.result(rule, found)?;
        Some(if is_equal { self.classes.union(class, result) } else { self.refine(class, result) })
    }

    /// The right side, if the conditions hold.
    pub fn result(&mut self, rule: &Rule, mut found: Match) -> Option<Id> {
        for &var in &rule.fresh {
            let fields = found.fields.iter().flat_map(|fields| &fields.0.operands);
            let classes = found.classes.iter().map(|pair| &pair.1).chain(fields);
            let taken = classes.fold(0, |all, &class| all | self.names(class));
            let name = Some((u64::BITS - taken.leading_zeros()) as u8).filter(|&name| name < 64)?;
            found.bind(var, self.add(Head::Name(name.max(FRESH)), &[]));
        }
        for condition in &rule.conditions {
            match condition {
                &Condition::Test(test, first, second) => {
                    let term = self.admitted(test, found.class(first), found.class(second))?;
                    found.bind(first, term);
                }
                Condition::Replacing { old, new, term, result } => {
                    let term = found.class(*term);
                    let names = super::rule::variables(old).filter_map(|var| found.get(var));
                    let names = names.fold(0, |all, class| all | self.names(class));
                    let occurrence = |part| {
                        let node = self.first(part);
                        Some((part, self.matches_node(old, old.root(), node, found.clone()).pop()?))
                    };
                    let (old, wider) = self.parts(term, names).into_iter().find_map(occurrence)?;
                    found = Some(wider).filter(|wider| wider.is_refined == found.is_refined)?;
                    let new = self.instance(new, new.root(), &found);
                    found.bind(*result, self.replaced(term, old, new)?);
                }
            }
        }
        Some(self.instance(&rule.to, rule.to.root(), &found))
    }

    pub fn instance(&mut self, pattern: &Pattern, part: Id, found: &Match) -> Id {
        let node = match &pattern[part] {
            ENodeOrVar::Var(var) => return found.class(*var),
            ENodeOrVar::ENode(node) => node,
        };
        let operands: SmallVec<[Id; 4]> =
            node.operands.iter().map(|&operand| self.instance(pattern, operand, found)).collect();
        match (node.head, &found.fields) {
            (Head::Field, Some((fields, position))) => {
                let mut fields = fields.clone();
                fields.operands[*position] = operands[1];
                self.classes.add(fields)
            }
            _ => self.add(node.head, &operands),
        }
    }

    fn matches(
        &self,
        pattern: &Pattern,
        part: Id,
        class: Id,
        mut found: Match,
        is_lazy: bool,
    ) -> Vec<Match> {
        let class = self.classes.find(class);
        match pattern[part] {
            ENodeOrVar::Var(var) => match found.get(var) {
                Some(known) => Vec::from_iter(self.same(known, class).then_some(found)),
                None => {
                    found.bind(var, class);
                    vec![found]
                }
            },
            ENodeOrVar::ENode(ref wanted) => {
                let wanted = if wanted.head == Head::Field { Head::Fields } else { wanted.head };
                let mut all = Vec::new();
                for variant in
                    self.variants(class).into_iter().take(if is_lazy { 1 } else { usize::MAX })
                {
                    for node in self.classes[variant].iter().filter(|node| node.head == wanted) {
                        let is_refined = found.is_refined || variant != class;
                        let found = Match { is_refined, ..found.clone() };
                        all.extend(self.matches_node(pattern, part, node, found));
                    }
                }
                all
            }
        }
    }

    pub fn matches_node(
        &self,
        pattern: &Pattern,
        part: Id,
        node: &Node,
        found: Match,
    ) -> Vec<Match> {
        let ENodeOrVar::ENode(wanted) = &pattern[part] else { return Vec::new() };
        let pairwise = |operands: &[Id], found| {
            let pairs = wanted.operands.iter().zip(operands).enumerate();
            pairs.fold(vec![found], |so_far, (index, (&part, &class))| {
                let is_lazy = node.head.is_lazy(index);
                let further = |found| self.matches(pattern, part, class, found, is_lazy);
                so_far.into_iter().flat_map(further).collect()
            })
        };
        match (wanted.head, node.head) {
            (Head::Field, Head::Fields) => {
                let field = |(index, pair)| {
                    let fields = Some((node.clone(), 2 * index + 1));
                    pairwise(pair, Match { fields, ..found.clone() })
                };
                node.operands.chunks(2).enumerate().flat_map(field).collect()
            }
            _ if egg::Language::matches(wanted, node) => pairwise(&node.operands, found),
            _ => Vec::new(),
        }
    }
}
