//! The e-graph, and what is known of each class.
//!
//! The members of a class have one value. A [`Head::Refined`] among them leads to a class that has
//! that value too, or none; that does not hold the other way round, so the two stay apart.

use super::language::{Head, Name, Node};
use super::rule;
use super::saturate::Match;
use crate::ir::{Binder, ExprId, Native, Op};
use crate::value::Value;
use egg::{Analysis, DidMerge, EGraph, Id};
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

#[derive(Default)]
pub struct Summaries {
    /// No set with at most so many members is narrowed.
    pub few: usize,
    /// Those of [`Head::Constant`].
    pub values: indexmap::IndexSet<Value, foldhash::fast::RandomState>,
    /// The expressions of [`Head::Opaque`] that read a variable themselves.
    pub varying: foldhash::HashSet<ExprId>,
}

#[derive(Clone, Debug)]
pub struct Summary {
    /// A bit for each free name.
    pub names: u64,
    /// Whether it may depend on the state.
    pub varies: bool,
    /// Whether it is a set that is worth narrowing, or an integer that may be the end of one.
    pub is_large: bool,
    /// The member that made the class, and when. Such members never form a cycle.
    first: (Id, Node),
}

impl Analysis<Node> for Summaries {
    type Data = Summary;

    fn make(graph: &mut EGraph<Node, Self>, node: &Node, id: Id) -> Summary {
        let data = || node.operands.iter().map(|&id| &graph[id].data);
        let mut names: SmallVec<[u64; 4]> = data().map(|it| it.names).collect();
        if let (true, [name, .., body]) = (node.head.binds(), &mut names[..]) {
            *body &= !std::mem::take(name);
        }
        let (own, varies) = match node.head {
            Head::Name(name) => (1 << name, false),
            Head::Variable(_) | Head::Outer(_) => (0, true),
            Head::Opaque(expr) => (0, graph.analysis.varying.contains(&expr)),
            _ => (0, false),
        };
        let is_large = match node.head {
            Head::Int(number) => number.unsigned_abs() > graph.analysis.few as u64,
            Head::Fields
            | Head::Functions
            | Head::Family
            | Head::Op(Op::Subsets | Op::Native(Native::SubsetsOfSizes)) => true,
            Head::Bind(Binder::Filter) => graph[node.operands[1]].data.is_large,
            Head::If | Head::JoinAll => data().skip(1).any(|it| it.is_large),
            Head::Join
            | Head::Sample
            | Head::Op(Op::Union | Op::Range | Op::Add | Op::Subtract | Op::Multiply) => {
                data().any(|it| it.is_large)
            }
            _ => false,
        };
        Summary {
            is_large,
            names: names.into_iter().fold(own, |all, names| all | names),
            varies: varies || data().any(|it| it.varies),
            first: (id, node.clone()),
        }
    }

    /// No rule frees a name or reads more of the state, so the older summary is right for both.
    fn merge(&mut self, into: &mut Summary, from: Summary) -> DidMerge {
        let is_older = from.first.0 < into.first.0;
        if is_older {
            *into = from;
        }
        DidMerge(false, false)
    }
}

#[derive(Default)]
pub struct Graph {
    pub classes: EGraph<Node, Summaries>,
}

impl Graph {
    pub fn add(&mut self, head: Head, operands: &[Id]) -> Id {
        self.classes.add(Node::new(head, operands))
    }

    pub fn literal(&mut self, value: Value) -> Id {
        let head = match value {
            Value::Bool(truth) => Head::Bool(truth),
            Value::Int(number) => Head::Int(number),
            _ if value.is_empty_set() => Head::Op(Op::Set),
            _ => Head::Constant(self.classes.analysis.values.insert_full(value).0),
        };
        self.add(head, &[])
    }

    pub fn fields(&mut self, keys: Vec<Id>, sets: &[Id]) -> Id {
        self.add(Head::Fields, &keys.into_iter().interleave(sets.iter().copied()).collect_vec())
    }

    /// A term in the language of the rules, with a class for each variable in the order of the text.
    pub fn build(&mut self, text: &str, classes: &[Id]) -> Id {
        let (pattern, mut values) =
            (rule::pattern(text).expect("it is well formed"), Match::default());
        rule::variables(&pattern)
            .unique()
            .zip(classes)
            .for_each(|(var, &class)| values.bind(var, class));
        self.instance(&pattern, pattern.root(), &values)
    }

    pub fn first(&self, class: Id) -> &Node {
        &self.classes[class].data.first.1
    }

    pub fn names(&self, class: Id) -> u64 {
        self.classes[class].data.names
    }

    /// Whether a name that is free in `other` is free in `class`.
    pub fn mentions(&self, class: Id, other: Id) -> bool {
        self.names(class) & self.names(other) != 0
    }

    pub fn same(&self, a: Id, b: Id) -> bool {
        self.classes.find(a) == self.classes.find(b)
    }

    pub fn name(&self, class: Id) -> Option<Name> {
        match self.first(class).head {
            Head::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn value(&self, class: Id) -> Option<&Value> {
        match self.first(class).head {
            Head::Constant(index) => self.classes.analysis.values.get_index(index),
            _ => None,
        }
    }

    /// The class, and then all that refine it.
    pub fn variants(&self, class: Id) -> SmallVec<[Id; 8]> {
        let mut found: SmallVec<[Id; 8]> = smallvec![self.classes.find(class)];
        for index in 0.. {
            let Some(&class) = found.get(index) else { break };
            for node in self.classes[class].iter().filter(|node| node.head == Head::Refined) {
                let refined = self.classes.find(node.operands[1]);
                found.extend((!found.contains(&refined)).then_some(refined));
            }
        }
        found
    }

    /// Returns whether that is news.
    pub fn refine(&mut self, class: Id, by: Id) -> bool {
        if self.same(class, by) {
            return false;
        }
        // The class is an operand too, or all that one term refines would become one class.
        let edge = self.add(Head::Refined, &[class, by]);
        self.classes.union(class, edge)
    }

    /// The first term of `class`, with `new` for each occurrence of `old`. `None` if a binder
    /// around one would capture a name.
    pub fn replaced(&mut self, class: Id, old: Id, new: Id) -> Option<Id> {
        if self.same(class, old) {
            return Some(new);
        }
        if self.names(old) & !self.names(class) != 0 {
            return Some(class);
        }
        let Node { head, mut operands } = self.first(class).clone();
        if head.binds() && [old, new].iter().any(|&term| self.mentions(term, operands[0])) {
            return None;
        }
        for operand in &mut operands {
            *operand = self.replaced(*operand, old, new)?;
        }
        Some(self.add(head, &operands))
    }

    /// The classes in the first term of `class` that mention a name of `other`, outer ones first.
    pub fn parts(&self, class: Id, other: u64) -> Vec<Id> {
        let mut parts = vec![self.classes.find(class)];
        for index in 0.. {
            let Some(&part) = parts.get(index) else { break };
            for &operand in &self.first(part).operands {
                let operand = self.classes.find(operand);
                if self.names(operand) & other != 0 && !parts.contains(&operand) {
                    parts.push(operand);
                }
            }
        }
        parts
    }
}
