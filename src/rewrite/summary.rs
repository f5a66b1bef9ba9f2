//! What side conditions and costs need to know of a term. It is also the e-graph's analysis.

use super::language::{Head, Node};
use crate::ir::{ExprId, Kind, Level, LocalId, Op, Program};
use crate::value::Value;
use egg::{Analysis, DidMerge, EGraph, Id};
use foldhash::HashMap;
use smallvec::SmallVec;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Ascending. A [`Head::Bound`] has its own local here.
    pub free: SmallVec<[LocalId; 4]>,
    /// With the highest argument that each parameter is given.
    pub level: Level,
    /// It is an integer wherever it is defined.
    pub is_integer: bool,
    /// It is a literal above zero.
    pub is_positive: bool,
}

impl Summary {
    pub fn of_opaque(program: &Program, expr: ExprId, level: Level) -> Summary {
        let mut kind = program.kind(expr);
        // A definition may be a call of itself.
        for _ in 0..8 {
            let Kind::Call(def, _) = kind else { break };
            kind = program.def(*def).body.map_or(kind, |body| program.kind(body));
        }
        let is_integer = match kind {
            Kind::Op(op, _) => gives_integer(*op),
            _ => matches!(kind, Kind::Literal(Value::Int(_))),
        };
        Summary { free: program.facts(expr).free.clone(), level, is_integer, is_positive: false }
    }

    /// Of any node but an opaque one.
    pub fn of<'a>(node: &Node, operand: impl Fn(Id) -> &'a Summary) -> Summary {
        let mut summary = Summary::default();
        node.operands.iter().for_each(|&id| summary.include(operand(id)));
        match node.head {
            Head::Bound(local) => summary.free.push(local),
            Head::Int(number) => (summary.is_integer, summary.is_positive) = (true, number > 0),
            Head::Op(op) => summary.is_integer = gives_integer(op),
            Head::Forall | Head::Exists => {
                summary.free.retain(|local| !operand(node.operands[0]).free.contains(local));
            }
            _ => {}
        }
        summary
    }

    /// Whether the evaluator computes it once and for all.
    pub fn is_closed(&self) -> bool {
        self.level == Level::Constant && self.free.is_empty()
    }

    fn include(&mut self, part: &Summary) {
        self.level = self.level.max(part.level);
        self.free.extend_from_slice(&part.free);
        self.free.sort_unstable();
        self.free.dedup();
    }
}

fn gives_integer(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Subtract | Negate | Multiply | Divide | Modulo | Power | Cardinality | Len)
}

/// The summaries of the opaque expressions, from which all others follow.
pub struct Summaries(pub HashMap<ExprId, Summary>);

impl Analysis<Node> for Summaries {
    type Data = Summary;

    fn make(graph: &mut EGraph<Node, Self>, node: &Node, _: Id) -> Summary {
        match node.head {
            Head::Opaque(expr) => graph.analysis.0[&expr].clone(),
            _ => Summary::of(node, |id| &graph[id].data),
        }
    }

    /// Any member of a class may be extracted, so the class mentions all that its members do.
    fn merge(&mut self, into: &mut Summary, from: Summary) -> DidMerge {
        let before = into.clone();
        into.include(&from);
        into.is_integer |= from.is_integer;
        into.is_positive |= from.is_positive;
        DidMerge(*into != before, *into != from)
    }
}
