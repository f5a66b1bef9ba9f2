//! The inputs of a state that make a step from it go wrong, whatever the others are.

use crate::symbolic::circuit::{Assignment, Circuit, Node, Term};
use fixedbitset::FixedBitSet;
use std::ops::Range;

pub struct Cause {
    pub model: Assignment<'static>,
    /// The nodes among which are the state's inputs, and no others.
    state: Range<usize>,
    /// The nodes that the fault was traced through.
    traced: FixedBitSet,
    /// By node, roughly how many of the state's inputs it takes to fix its value.
    needs: Vec<Option<u32>>,
    /// By node, whether the cause fixes its value, and whether it reads any of the cause.
    bearings: Vec<Option<(bool, bool)>>,
}

fn is_input(node: &Node) -> bool {
    matches!(node, Node::Input | Node::Selector { .. } | Node::Unknown)
}

impl Cause {
    /// With no terms, all of the state is the cause.
    pub fn new(
        circuit: &Circuit,
        model: Assignment<'static>,
        state: Range<usize>,
        terms: &[Term],
    ) -> Cause {
        let mut traced = FixedBitSet::with_capacity(circuit.len());
        traced.set_range(state.clone(), terms.is_empty());
        let mut cause =
            Cause { model, state, traced, needs: vec![None; circuit.len()], bearings: Vec::new() };
        terms.iter().for_each(|term| cause.trace(circuit, term.node()));
        cause
    }

    pub fn holds(&mut self, circuit: &Circuit, term: Term) -> bool {
        self.model.truth(circuit, term)
    }

    pub fn includes(&self, input: usize) -> bool {
        self.traced.contains(input)
    }

    /// The operands that give a node its value. Of a false conjunction, that is the least needy.
    fn reasons(&mut self, circuit: &Circuit, index: usize) -> Vec<usize> {
        match *circuit.node(index) {
            Node::And(ref terms) if !self.holds(circuit, Term::of_node(index)) => {
                let mut best = (u32::MAX, 0);
                for term in terms {
                    if best.0 > 0 && !self.holds(circuit, *term) {
                        let is_free = self.traced.contains(term.node());
                        best = best.min((
                            if is_free { 0 } else { self.need(circuit, term.node()) },
                            term.node(),
                        ));
                    }
                }
                vec![best.1]
            }
            Node::Ite(test, yes, no) => {
                vec![test.node(), if self.holds(circuit, test) { yes } else { no }.node()]
            }
            Node::Pick(test, yes, no) => {
                vec![test.node(), if self.holds(circuit, test) { yes } else { no }.node()]
            }
            Node::Selector { first, count } => (first as usize..(first + count) as usize).collect(),
            ref node => {
                let mut operands = Vec::new();
                node.for_each_operand(|operand| operands.push(operand));
                operands
            }
        }
    }

    fn need(&mut self, circuit: &Circuit, index: usize) -> u32 {
        let need = self.needs[index].unwrap_or_else(|| match is_input(circuit.node(index)) {
            true => self.state.contains(&index).into(),
            false => {
                let reasons = self.reasons(circuit, index).into_iter();
                reasons
                    .map(|reason| self.need(circuit, reason))
                    .fold(0, u32::saturating_add)
                    .min(u32::MAX - 1)
            }
        });
        *self.needs[index].insert(need)
    }

    fn trace(&mut self, circuit: &Circuit, index: usize) {
        let mut pending = vec![index];
        while let Some(index) = pending.pop() {
            if !self.traced.put(index)
                && (self.state.contains(&index) || !is_input(circuit.node(index)))
            {
                pending.extend(self.reasons(circuit, index));
            }
        }
    }

    /// 0 if the cause fixes the value of a term, 1 if it has a part in that, and else 2.
    pub fn distance(&mut self, circuit: &Circuit, term: Term) -> u32 {
        self.bearings.resize(circuit.len(), None);
        let (is_fixed, is_touched) = self.bearing(circuit, term.node());
        u32::from(!is_fixed) + u32::from(!is_touched)
    }

    fn bearing(&mut self, circuit: &Circuit, index: usize) -> (bool, bool) {
        if let Some(known) = self.bearings[index] {
            return known;
        }
        let mut operands = Vec::new();
        circuit.node(index).for_each_operand(|operand| operands.push(operand));
        let bearings: Vec<_> =
            operands.into_iter().map(|operand| self.bearing(circuit, operand)).collect();
        let is_fixed = match *circuit.node(index) {
            ref node if is_input(node) => self.includes(index),
            Node::And(ref terms) if !self.holds(circuit, Term::of_node(index)) => terms
                .iter()
                .zip(&bearings)
                .any(|(&term, bearing)| bearing.0 && !self.holds(circuit, term)),
            Node::Ite(test, ..) | Node::Pick(test, ..) => {
                bearings[0].0 && bearings[2 - usize::from(self.holds(circuit, test))].0
            }
            _ => bearings.iter().all(|bearing| bearing.0),
        };
        let is_touched =
            is_input(circuit.node(index)) && is_fixed || bearings.iter().any(|bearing| bearing.1);
        *self.bearings[index].insert((is_fixed, is_touched))
    }
}
