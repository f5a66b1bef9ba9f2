//! A guess at the number of gates in a term's encoding. The sizes of sets are not known yet.

use super::language::{Head, Node};
use super::summary::{Summaries, Summary};
use crate::ir::{Level, Op};
use egg::{CostFunction, EGraph, Id};

/// The candidate members of a typical set, and the values of a typical integer.
const MEMBERS: u64 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub gates: u64,
    /// Breaks ties, and makes every term dearer than its operands, as extraction requires.
    nodes: u64,
    /// The gates that are saved if this is a cardinality and is compared with a constant.
    counters: u64,
}

impl Cost {
    pub fn of<'a>(
        node: &Node,
        summary: &Summary,
        mut operand: impl FnMut(Id) -> (Cost, &'a Summary),
    ) -> Cost {
        let operands: smallvec::SmallVec<[_; 3]> =
            node.operands.iter().map(|&id| operand(id)).collect();
        let sum = |part: fn(&Cost) -> u64| {
            operands.iter().fold(1, |sum: u64, operand| sum.saturating_add(part(&operand.0)))
        };
        let (gates, mut counters) = (sum(|cost| cost.gates), 0);
        let gates = match (node.head, &operands[..]) {
            _ if summary.is_closed() => 0,
            (Head::Bound(_), _) => 0,
            (Head::Opaque(_), _) => 4,
            (Head::Forall | Head::Exists, [_, (domain, _), (body, _)]) => {
                body.gates.saturating_add(1).saturating_mul(MEMBERS).saturating_add(domain.gates)
            }
            (Head::Op(Op::Cardinality), _) => {
                counters = MEMBERS * (MEMBERS - 2);
                gates.saturating_add(MEMBERS * MEMBERS)
            }
            (Head::Op(Op::AtMost | Op::AtLeast | Op::Greater), [(count, _), (_, limit)])
                if limit.level == Level::Constant =>
            {
                gates - count.counters.min(count.gates)
            }
            (Head::Op(op), [(_, left), (_, right)])
                if left.level.min(right.level) > Level::Constant =>
            {
                let is_arithmetic = matches!(op, Op::Add | Op::Subtract | Op::Multiply);
                gates.saturating_add(if is_arithmetic { MEMBERS * MEMBERS } else { MEMBERS })
            }
            _ => gates,
        };
        Cost { gates, nodes: sum(|cost| cost.nodes), counters }
    }
}

pub struct Encoding<'g>(pub &'g EGraph<Node, Summaries>);

impl CostFunction<Node> for Encoding<'_> {
    type Cost = Cost;

    fn cost<C: FnMut(Id) -> Cost>(&mut self, node: &Node, mut cost: C) -> Cost {
        let class = self.0.lookup(node.clone()).expect("the node is in the graph");
        Cost::of(node, &self.0[class].data, |id| (cost(id), &self.0[id].data))
    }
}
