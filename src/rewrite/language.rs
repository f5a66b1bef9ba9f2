//! The terms of the e-graph and of the rule files: the core language without definitions, and the
//! forms of sets that the rules work on.

use crate::ir::{Binder, ExprId, LocalId, Native, Op, VarId};
use egg::{FromOp, FromOpError, Id, Language};
use smallvec::SmallVec;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node {
    pub head: Head,
    pub operands: SmallVec<[Id; 4]>,
}

/// A bound variable, by the number of binders around its own. So the variables of
/// `\E Q \in {q \in S : P} : R` have one name, and rules need not rename.
pub type Name = u8;

/// The names of a spec's binders are below this, and those of the rules' own are not.
pub const FRESH: Name = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Head {
    Name(Name),
    /// A local that is bound around the whole term.
    Outer(LocalId),
    Variable(VarId),
    Bool(bool),
    Int(i64),
    /// Any other value, by its place in the graph's table.
    Constant(usize),
    Nat,
    /// An expression that no rule looks into, with an operand for each of its free locals.
    Opaque(ExprId),
    And,
    Or,
    If,
    Op(Op),
    /// This and the next five start with a name, which is bound in their last operand.
    Bind(Binder),
    /// A filter that no rule takes further.
    Sift,
    /// A formula, where the name stands for a value.
    Holds,
    /// The functions on a domain, where the range may depend on the key.
    Functions,
    /// A `UNION` whose parts are known not to clash.
    JoinAll,
    /// The subsets of a set that have one of some sizes and pass a test.
    Family,
    /// The same for `\cup`.
    Join,
    /// A set of records or tuples, with each key before its set.
    Fields,
    /// In a rule, one key of [`Head::Fields`] and its set.
    Field,
    /// A set that is evaluated in full, even if it is only asked for a member.
    Whole,
    /// Any subset that is empty only if the set is.
    Sample,
    /// In a term's class: another that has the term's value if it has one at all.
    Refined,
}

/// Each operator that a rule may use, with its number of operands.
const OPERATORS: &[(&str, Head, usize)] = &[
    ("TRUE", Head::Bool(true), 0),
    ("FALSE", Head::Bool(false), 0),
    ("Nat", Head::Nat, 0),
    ("undefined", Head::Op(Op::NoArm), 0),
    ("{}", Head::Op(Op::Set), 0),
    ("and", Head::And, 2),
    ("or", Head::Or, 2),
    ("not", Head::Op(Op::Not), 1),
    ("if", Head::If, 3),
    ("forall", Head::Bind(Binder::Forall), 3),
    ("exists", Head::Bind(Binder::Exists), 3),
    ("filter", Head::Bind(Binder::Filter), 3),
    ("map", Head::Bind(Binder::Map), 3),
    ("=", Head::Op(Op::Equal), 2),
    ("<", Head::Op(Op::Less), 2),
    ("<=", Head::Op(Op::AtMost), 2),
    (">", Head::Op(Op::Greater), 2),
    (">=", Head::Op(Op::AtLeast), 2),
    ("+", Head::Op(Op::Add), 2),
    ("-", Head::Op(Op::Subtract), 2),
    ("*", Head::Op(Op::Multiply), 2),
    ("div", Head::Op(Op::Divide), 2),
    ("set", Head::Op(Op::Set), 1),
    ("in", Head::Op(Op::In), 2),
    ("subseteq", Head::Op(Op::Subseteq), 2),
    ("cup", Head::Op(Op::Union), 2),
    ("cap", Head::Op(Op::Intersection), 2),
    ("minus", Head::Op(Op::Difference), 2),
    ("range", Head::Op(Op::Range), 2),
    ("subsets", Head::Op(Op::Subsets), 1),
    ("cardinality", Head::Op(Op::Cardinality), 1),
    ("apply", Head::Op(Op::Apply), 2),
    ("domain", Head::Op(Op::Domain), 1),
    ("least", Head::Op(Op::Native(Native::Least)), 2),
    ("greatest", Head::Op(Op::Native(Native::Greatest)), 1),
    ("sized", Head::Op(Op::Native(Native::SubsetsOfSizes)), 2),
    ("sift", Head::Sift, 3),
    ("holds", Head::Holds, 3),
    ("functions", Head::Functions, 3),
    ("join-all", Head::JoinAll, 3),
    ("family", Head::Family, 4),
    ("join", Head::Join, 2),
    ("field", Head::Field, 2),
    ("whole", Head::Whole, 1),
    ("sample", Head::Sample, 1),
];

impl Head {
    pub fn binds(self) -> bool {
        use Head::*;
        matches!(self, Bind(_) | Sift | Holds | Functions | JoinAll | Family)
    }

    /// Whether the operand may be asked for a member or a point without being evaluated. The rules
    /// keep only values, so they leave such an operand as it is.
    pub fn is_lazy(self, operand: usize) -> bool {
        match self {
            Head::Op(Op::In | Op::Subseteq | Op::Difference) => operand == 1,
            Head::Op(Op::Apply) => operand == 0,
            Head::Op(Op::Intersection | Op::Domain) | Head::Opaque(_) => true,
            Head::Family => operand == 2,
            _ => false,
        }
    }
}

impl Node {
    pub fn new(head: Head, operands: &[Id]) -> Node {
        Node { head, operands: operands.into() }
    }
}

impl Language for Node {
    type Discriminant = Head;

    fn discriminant(&self) -> Head {
        self.head
    }

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head && self.operands.len() == other.operands.len()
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
            Some((head, arity)) if arity == operands.len() => Ok(Node::new(head, &operands)),
            _ => Err(FromOpError::new(name, operands)),
        }
    }
}
