//! What follows from some terms and the facts, by propagation through the gates of one step.

use super::{Facts, rows};
use crate::symbolic::circuit::{Circuit, FALSE, Node, TRUE, Term, Terms};
use foldhash::fast::RandomState;
use indexmap::IndexSet;

/// How often the open disjunctions are gone through, and how many of their disjuncts in all.
const ROUNDS: usize = 3;
const MAX_DISJUNCTS: usize = 2_000;

pub struct Scenario<'c> {
    circuit: &'c Circuit,
    facts: &'c Facts,
    pub excluded: Vec<u64>,
    /// The gates and inputs that must hold.
    pub forced: IndexSet<Term, RandomState>,
    /// Those of them that can hold in several ways.
    open: Vec<Term>,
    /// The words that were gone through.
    pub work: usize,
}

pub struct Snapshot {
    excluded: Vec<u64>,
    pub forced: usize,
    open: Vec<Term>,
}

impl<'c> Scenario<'c> {
    pub fn new(circuit: &'c Circuit, facts: &'c Facts) -> Self {
        let (excluded, forced) = (vec![0; facts.rows.width()], IndexSet::default());
        Scenario { circuit, facts, excluded, forced, open: Vec::new(), work: 0 }
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            excluded: self.excluded.clone(),
            forced: self.forced.len(),
            open: self.open.clone(),
        }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.excluded.copy_from_slice(&snapshot.excluded);
        self.open.clone_from(&snapshot.open);
        while self.forced.len() > snapshot.forced {
            self.forced.pop();
        }
    }

    /// Returns false if the terms cannot hold with all that was assumed before.
    pub fn assume(&mut self, terms: &[Term]) -> bool {
        if !terms.iter().all(|&term| self.force(term)) {
            return false;
        }
        let mut fuel = MAX_DISJUNCTS;
        for _ in 0..ROUNDS {
            let forced = self.forced.len();
            // The newest are nearest to what was assumed.
            for term in std::mem::take(&mut self.open).into_iter().rev() {
                if fuel > 0 && !self.narrow(term, &mut fuel) {
                    return false;
                }
            }
            self.open.reverse();
            if !self.propagate() {
                return false;
            }
            if self.forced.len() == forced {
                break;
            }
        }
        true
    }

    /// Forces the last literal that is left of each disjunction.
    fn propagate(&mut self) -> bool {
        let facts = self.facts;
        let mut due = facts.triggers.clone();
        rows::intersect(&mut due, &self.excluded);
        let mut due =
            rows::members(&due).chain([facts.nothing]).flat_map(|it| &facts.disjunctions[it]);
        due.all(|literals| {
            self.work += 8;
            let mut left =
                literals.iter().map(|&it| it as usize).filter(|&it| !rows::has(&self.excluded, it));
            match (left.next(), left.next()) {
                (Some(only), None) => {
                    rows::has(&self.excluded, only ^ 1) || self.force(facts.term(only))
                }
                (first, _) => first.is_some(),
            }
        })
    }

    /// A literal that holds just where this conjunction does.
    pub fn equivalent(mut self, term: Term) -> Option<Term> {
        let (facts, gate) = (self.facts, Term::of_node(term.node()));
        let Node::And(operands) = self.circuit.node(term.node()) else { return None };
        let negations: Vec<_> =
            operands.iter().map(|&it| facts.literal(!it)).collect::<Option<_>>()?;
        self.assume(&[gate]).then_some(())?;
        let implies_it =
            |&literal: &usize| negations.iter().all(|&it| rows::has(&facts.rows[literal], it));
        let literal = rows::members(&self.excluded).map(|it| it ^ 1).find(implies_it)?;
        Some(facts.term(literal).negated_if(term.is_negated()))
    }

    /// Whether a glance shows that a term cannot hold.
    pub fn excludes(&mut self, term: Term) -> bool {
        if let Some(literal) = self.facts.literal(term) {
            return rows::has(&self.excluded, literal);
        }
        let row = self.facts.excluded_by(term);
        self.work += self.excluded.len();
        self.forced.contains(&!term)
            || row != self.facts.nothing && rows::clash(&self.excluded, &self.facts.rows[row])
    }

    fn exclude(&mut self, row: &[u64]) -> bool {
        self.work += 2 * row.len();
        rows::unite(&mut self.excluded, row);
        !rows::clash(&self.excluded, &self.excluded)
    }

    fn force(&mut self, term: Term) -> bool {
        // The row of a conjunction has those of its operands.
        if !self.exclude(&self.facts.rows[self.facts.excluded_by(term)]) {
            return false;
        }
        let mut pending = Terms::from_slice(&[term]);
        while let Some(term) = pending.pop() {
            if term == FALSE || self.forced.contains(&!term) {
                return false;
            }
            self.work += 8;
            if !self.forced.insert(term) || self.circuit.is_opaque(term.node()) {
                continue;
            }
            match self.circuit.node(term.node()) {
                Node::And(operands) if !term.is_negated() => pending.extend_from_slice(operands),
                Node::And(_) | Node::Ite(..) => self.open.push(term),
                _ => {}
            }
        }
        true
    }

    /// Adds what is common to the ways in which a term may still hold.
    fn narrow(&mut self, term: Term, fuel: &mut usize) -> bool {
        let mut ways: smallvec::SmallVec<[[Term; 2]; 8]> = match *self.circuit.node(term.node()) {
            Node::And(ref operands) => operands.iter().map(|&operand| [!operand, TRUE]).collect(),
            Node::Ite(test, yes, no) => [(test, yes), (!test, no)]
                .map(|(case, arm)| [arm.negated_if(term.is_negated()), case])
                .into_iter()
                .collect(),
            _ => unreachable!("only these are open"),
        };
        *fuel = fuel.saturating_sub(ways.len());
        let count = ways.len();
        ways.retain(|way| !way.iter().any(|&part| part != TRUE && self.excludes(part)));
        match ways[..] {
            [] => return false,
            [only] => return only.into_iter().all(|part| part == TRUE || self.force(part)),
            _ => self.open.push(term),
        }
        let facts = self.facts;
        let parts = || ways.iter().map(|way| facts.excluded_by(way[0]));
        if ways.len() == count || parts().any(|row| row == facts.nothing) {
            return true;
        }
        let mut common = vec![!0; self.excluded.len()];
        parts().for_each(|row| rows::intersect(&mut common, &facts.rows[row]));
        self.work += ways.len() * common.len();
        self.exclude(&common)
    }
}
