//! The quantifier-free formulas that reach the solver, as one interned circuit.
//!
//! Every gate is simplified before it is allocated, and equal gates are one node, so a formula over
//! known values folds to a constant and never reaches the solver. A node's operands precede it.

mod assignment;
mod bits;
mod facts;
mod number;
mod simulation;
mod table;

pub use assignment::{Assignment, Input};
pub use number::{Arithmetic, Bounds, Number};
pub use simulation::Simulation;
pub use table::{Column, Setting, Table};

use crate::value::Value;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use smallvec::SmallVec;
use std::hash::BuildHasher;

/// A Boolean node, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

pub const TRUE: Term = Term(0);
pub const FALSE: Term = Term(1);

impl Term {
    pub fn of_node(index: usize) -> Term {
        Term((index as u32) << 1)
    }

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, condition: bool) -> Term {
        Term(self.0 ^ condition as u32)
    }
}

impl std::ops::Not for Term {
    type Output = Term;

    fn not(self) -> Term {
        Term(self.0 ^ 1)
    }
}

impl From<bool> for Term {
    fn from(truth: bool) -> Term {
        if truth { TRUE } else { FALSE }
    }
}

pub type Terms = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    True,
    Input,
    /// One of `count` consecutive inputs from `first`, of which exactly one is true.
    Selector {
        first: u32,
        count: u32,
    },
    /// Ascending, and at least two.
    And(Terms),
    Ite(Term, Term, Term),
    AtMost(Number, Number),
    Equal(Number, Number),

    Integer(Value),
    /// An integer input, within its [`Bounds`].
    Unknown,
    Arithmetic(Arithmetic, Number, Number),
    Pick(Term, Number, Number),
}

pub struct Circuit {
    nodes: Vec<Node>,
    table: HashTable<u32>,
    bounds: foldhash::HashMap<Number, Bounds>,
    /// `None` for a number that is left to the solver's arithmetic.
    bits: foldhash::HashMap<Number, Option<bits::Bits>>,
    inputs: usize,
    /// Whether narrow numbers get bits at all.
    pub uses_bits: bool,
    facts: Option<facts::Facts>,
    /// See [`Circuit::is_opaque`].
    horizon: usize,
    /// Whether gates are built without a look at the facts, which say nothing of selectors.
    pub is_merging: bool,
}

fn hash(node: &Node) -> u64 {
    FixedState::default().hash_one(node)
}

impl Default for Circuit {
    fn default() -> Self {
        Circuit {
            nodes: vec![Node::True],
            table: HashTable::new(),
            bounds: Default::default(),
            bits: Default::default(),
            inputs: 0,
            uses_bits: true,
            facts: None,
            horizon: 0,
            is_merging: false,
        }
    }
}

impl Circuit {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, index: usize) -> &Node {
        &self.nodes[index]
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// Adds an input, which is never equal to another.
    fn push(&mut self, node: Node) -> usize {
        self.inputs += 1;
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn find(&self, node: &Node) -> Option<usize> {
        self.table.find(hash(node), |&at| self.nodes[at as usize] == *node).map(|&at| at as usize)
    }

    fn intern(&mut self, node: Node) -> usize {
        let nodes = &mut self.nodes;
        let entry = self.table.entry(
            hash(&node),
            |&at| nodes[at as usize] == node,
            |&at| hash(&nodes[at as usize]),
        );
        let index = *entry.or_insert(nodes.len() as u32).get() as usize;
        if index == nodes.len() {
            nodes.push(node);
        }
        index
    }

    pub fn input(&mut self) -> Term {
        Term::of_node(self.push(Node::Input))
    }

    /// New terms, of which exactly one is true.
    pub fn selectors(&mut self, count: usize) -> Vec<Term> {
        match count {
            0 | 1 => vec![TRUE; count],
            2 => {
                let first = self.input();
                vec![first, !first]
            }
            _ => {
                let selector = Node::Selector { first: self.len() as u32, count: count as u32 };
                (0..count).map(|_| Term::of_node(self.push(selector.clone()))).collect()
            }
        }
    }

    /// The operands of the conjunction that `term` is, or is the negation of.
    #[inline]
    fn operands(&self, term: Term) -> &[Term] {
        match &self.nodes[term.node()] {
            Node::And(operands) if !self.is_opaque(term.node()) => operands,
            _ => &[],
        }
    }

    /// `a /\ b`, where `b` or its negation is an operand of `a`.
    #[inline]
    fn absorb(&mut self, a: Term, b: Term) -> Option<Term> {
        let operands = self.operands(a);
        let position = operands.binary_search_by_key(&b.node(), |operand| operand.node()).ok()?;
        match (a.is_negated(), operands[position] == b) {
            (false, true) => Some(a),
            (false, false) => Some(FALSE),
            (true, false) => Some(b),
            (true, true) if operands.len() == 2 => Some(self.and(b, !operands[1 - position])),
            (true, true) => None,
        }
    }

    #[inline]
    pub fn and(&mut self, a: Term, b: Term) -> Term {
        let (a, b) = (a.min(b), a.max(b));
        match a {
            TRUE => b,
            FALSE => FALSE,
            _ => self.and_of_unknowns(a, b),
        }
    }

    fn and_of_unknowns(&mut self, a: Term, b: Term) -> Term {
        if a.node() == b.node() {
            return if a == b { a } else { FALSE };
        }
        if let Some(simpler) = self.absorb(b, a) {
            return simpler;
        }
        if !a.is_negated() && !b.is_negated() {
            let (left, right) = (self.operands(a), self.operands(b));
            if left.len() <= 4 && left.iter().any(|&operand| right.binary_search(&!operand).is_ok())
            {
                return FALSE;
            }
        }
        if let (Node::Selector { first, .. }, Node::Selector { first: other, .. }) =
            (&self.nodes[a.node()], &self.nodes[b.node()])
            && first == other
        {
            match (a.is_negated(), b.is_negated()) {
                (false, false) => return FALSE,
                (false, true) => return a,
                (true, false) => return b,
                (true, true) => {}
            }
        }
        let both = self.gate(Node::And([a, b].into_iter().collect()));
        // An atom has more facts than a gate that is equal to it.
        match [(b, a), (a, b)].into_iter().find(|&(one, other)| self.entails(one, other)) {
            Some((stronger, _)) if both != FALSE && !self.is_opaque(both.node()) => stronger,
            _ => both,
        }
    }

    #[inline]
    pub fn or(&mut self, a: Term, b: Term) -> Term {
        !self.and(!a, !b)
    }

    pub fn implies(&mut self, a: Term, b: Term) -> Term {
        self.or(!a, b)
    }

    pub fn all(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        let mut terms: Terms = terms.into_iter().filter(|&term| term != TRUE).collect();
        terms.sort_unstable();
        terms.dedup();
        match terms[..] {
            [] => TRUE,
            [only] | [only @ FALSE, ..] => only,
            [a, b] => self.and(a, b),
            _ if terms.windows(2).any(|pair| pair[0] == !pair[1]) => FALSE,
            _ => self.gate(Node::And(terms)),
        }
    }

    pub fn any(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        !self.all(terms.into_iter().map(|term| !term))
    }

    pub fn iff(&mut self, a: Term, b: Term) -> Term {
        self.ite(a.min(b), a.max(b), !a.max(b))
    }

    pub fn ite(&mut self, test: Term, yes: Term, no: Term) -> Term {
        if test.is_negated() {
            return self.ite(!test, no, yes);
        }
        let given = |arm: Term, value: bool| {
            if arm.node() == test.node() { Term::from(value ^ arm.is_negated()) } else { arm }
        };
        if test == TRUE {
            return yes;
        }
        match (given(yes, true), given(no, false)) {
            (yes, no) if yes == no => yes,
            (TRUE, no) => self.or(test, no),
            (FALSE, no) => self.and(!test, no),
            (yes, TRUE) => self.or(!test, yes),
            (yes, FALSE) => self.and(test, yes),
            (yes, no) => {
                let flip = yes.is_negated();
                self.gate(Node::Ite(test, yes.negated_if(flip), no.negated_if(flip)))
                    .negated_if(flip)
            }
        }
    }

    /// The value in the case whose guard holds. At most one does; if none, the result is arbitrary.
    ///
    /// Most cases of a step leave most terms alone, so the result is written as a change to the
    /// commonest value. A member that is only ever added then stays a plain disjunction.
    pub fn select(&mut self, cases: &[(Term, Term)]) -> Term {
        let usual = match *cases {
            [] => return FALSE,
            [(_, only)] => return only,
            [(guard, yes), (_, no)] if !self.operands(yes).contains(&!no) => {
                return self.ite(guard, yes, no);
            }
            [_, (_, no)] => no,
            _ => majority(cases.iter().map(|case| case.1)).expect("there are cases"),
        };
        let (mut set, mut cleared) = (Terms::new(), Terms::new());
        for &(guard, value) in cases.iter().filter(|case| case.1 != usual) {
            match (value.is_negated(), self.operands(value)) {
                (true, &[a, b]) if a == !usual || b == !usual => {
                    set.push(self.and(guard, if a == !usual { !b } else { !a }))
                }
                (false, &[a, b]) if a == usual || b == usual => {
                    cleared.push(self.and(guard, if a == usual { !b } else { !a }))
                }
                _ if usual == TRUE => cleared.push(self.and(guard, !value)),
                _ => {
                    set.push(self.and(guard, value));
                    cleared.extend((value != TRUE && usual != FALSE).then_some(guard));
                }
            }
        }
        let is_cleared = self.any(cleared);
        set.push(self.and(usual, !is_cleared));
        self.any(set)
    }

    /// Whether `term` depends on an input that was made when the circuit had `mark` nodes or more.
    pub fn has_input_since(&self, term: Term, mark: usize) -> bool {
        self.reaches(term, mark, |node| {
            matches!(node, Node::Input | Node::Selector { .. } | Node::Unknown)
        })
    }

    /// Whether `term` needs a solver's arithmetic.
    pub fn has_numbers(&self, term: Term) -> bool {
        self.reaches(term, 0, |node| matches!(node, Node::AtMost(..) | Node::Equal(..)))
    }

    fn reaches(&self, term: Term, mark: usize, test: impl Fn(&Node) -> bool) -> bool {
        let mut seen = foldhash::HashSet::default();
        let mut pending = vec![term.node()];
        while let Some(index) = pending.pop() {
            if index >= mark && seen.insert(index) {
                if test(&self.nodes[index]) {
                    return true;
                }
                self.nodes[index].for_each_operand(|operand| pending.push(operand));
            }
        }
        false
    }
}

impl Node {
    pub fn for_each_operand(&self, visit: impl FnMut(usize)) {
        match self {
            Node::True | Node::Input | Node::Selector { .. } | Node::Integer(_) | Node::Unknown => {
            }
            Node::And(terms) => terms.iter().map(|term| term.node()).for_each(visit),
            Node::Ite(a, b, c) => [a.node(), b.node(), c.node()].into_iter().for_each(visit),
            Node::AtMost(a, b) | Node::Equal(a, b) | Node::Arithmetic(_, a, b) => {
                [a.node(), b.node()].into_iter().for_each(visit)
            }
            Node::Pick(test, a, b) => [test.node(), a.node(), b.node()].into_iter().for_each(visit),
        }
    }
}

/// The item that more than half are equal to, if there is one; else any (Boyer and Moore's vote).
pub fn majority<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let (mut leader, mut lead) = (None, 0);
    for item in items {
        match &leader {
            Some(current) if *current == item => lead += 1,
            _ if lead > 0 => lead -= 1,
            _ => (leader, lead) = (Some(item), 1),
        }
    }
    leader
}
