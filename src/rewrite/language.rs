//! The terms of the e-graph and of the rule files: the core language, with a binary `and`.

use crate::ir::{Binder, ExprId, Kind, LocalId, Op};
use crate::value::Value;
use egg::{FromOp, FromOpError, Id, Language};
use smallvec::SmallVec;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node {
    pub head: Head,
    pub operands: SmallVec<[Id; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Head {
    /// An expression that no rule looks into. Two occurrences stay apart, and so keep their spans.
    Opaque(ExprId),
    /// The first operand of a quantifier.
    Bound(LocalId),
    Bool(bool),
    Int(i64),
    And,
    If,
    Forall,
    Exists,
    Op(Op),
}

/// Each operator that a rule may use, with its number of operands.
const OPERATORS: &[(&str, Head, usize)] = &[
    ("TRUE", Head::Bool(true), 0),
    ("FALSE", Head::Bool(false), 0),
    ("and", Head::And, 2),
    ("if", Head::If, 3),
    ("forall", Head::Forall, 3),
    ("exists", Head::Exists, 3),
    ("=", Head::Op(Op::Equal), 2),
    ("<", Head::Op(Op::Less), 2),
    ("<=", Head::Op(Op::AtMost), 2),
    (">", Head::Op(Op::Greater), 2),
    (">=", Head::Op(Op::AtLeast), 2),
    ("+", Head::Op(Op::Add), 2),
    ("-", Head::Op(Op::Subtract), 2),
    ("*", Head::Op(Op::Multiply), 2),
    ("div", Head::Op(Op::Divide), 2),
    ("cardinality", Head::Op(Op::Cardinality), 1),
];

impl Head {
    /// `None` for an expression that is opaque.
    pub fn of(kind: &Kind) -> Option<Head> {
        match kind {
            Kind::Literal(Value::Bool(truth)) => Some(Head::Bool(*truth)),
            Kind::Literal(Value::Int(number)) => Some(Head::Int(*number)),
            Kind::And(items) if !items.is_empty() => Some(Head::And),
            Kind::If(_) => Some(Head::If),
            Kind::Bind(Binder::Forall, _) => Some(Head::Forall),
            Kind::Bind(Binder::Exists, _) => Some(Head::Exists),
            Kind::Op(op, _) => {
                Some(Head::Op(*op)).filter(|head| OPERATORS.iter().any(|known| known.1 == *head))
            }
            _ => None,
        }
    }
}

impl Language for Node {
    type Discriminant = Head;

    fn discriminant(&self) -> Head {
        self.head
    }

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head
    }

    fn children(&self) -> &[Id] {
        &self.operands
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.operands
    }
}

impl FromOp for Node {
    type Error = FromOpError;

    fn from_op(name: &str, operands: Vec<Id>) -> Result<Node, FromOpError> {
        let known = OPERATORS.iter().find(|known| known.0 == name).map(|known| (known.1, known.2));
        match known.or_else(|| Some((Head::Int(name.parse().ok()?), 0))) {
            Some((head, arity)) if arity == operands.len() => {
                Ok(Node { head, operands: operands.into() })
            }
            _ => Err(FromOpError::new(name, operands)),
        }
    }
}
