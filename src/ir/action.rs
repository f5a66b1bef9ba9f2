//! A formula as an action, or as an initial predicate: the forms in which it can branch or assign.
//!
//! All that walks an action matches on this without a wildcard, so a new form cannot be overlooked.
//! What a form means is for each interpreter to say: their independence is what the tests compare.

use super::{Binder, Binding, ExprId, Kind, Op, Program};

#[derive(Clone, Copy)]
pub enum ActionForm<'p> {
    And(&'p [ExprId]),
    Or(&'p [ExprId]),
    Exists(Binding),
    Forall(Binding),
    If([ExprId; 3]),
    /// A local, a call or a `LET`, which stands for another formula.
    Named,
    Unchanged(ExprId),
    Compose(Composition),
    Assignment(Assignment),
    /// It neither branches nor assigns.
    Test,
}

/// `target = source`, with `\in` or with `\subseteq`. It is a test unless the target is a variable
/// that has no value yet.
#[derive(Clone, Copy)]
pub struct Assignment {
    pub op: Op,
    pub target: ExprId,
    pub source: ExprId,
}

/// `first \cdot second`
#[derive(Clone, Copy)]
pub struct Composition {
    pub first: ExprId,
    pub second: ExprId,
    /// How many places the middle state has beyond the variables.
    pub phantoms: usize,
}

impl Program {
    #[inline]
    pub fn action_form(&self, formula: ExprId) -> ActionForm<'_> {
        match self.kind(formula) {
            Kind::And(items) => ActionForm::And(items),
            Kind::Or(items) => ActionForm::Or(items),
            Kind::Bind(Binder::Exists, binding) => ActionForm::Exists(*binding),
            Kind::Bind(Binder::Forall, binding) => ActionForm::Forall(*binding),
            Kind::If(parts) => ActionForm::If(*parts),
            Kind::Local(_) | Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                ActionForm::Named
            }
            Kind::Op(Op::Unchanged, operands) => ActionForm::Unchanged(operands[0]),
            Kind::Op(op @ (Op::Compose | Op::MappedCompose), operands) => {
                ActionForm::Compose(self.composition(*op, operands))
            }
            Kind::Op(op @ (Op::Equal | Op::In | Op::Subseteq), sides) => {
                ActionForm::Assignment(Assignment { op: *op, target: sides[0], source: sides[1] })
            }
            _ => ActionForm::Test,
        }
    }

    pub fn composition(&self, op: Op, operands: &[ExprId]) -> Composition {
        let phantoms = if op == Op::MappedCompose { self.phantoms.len() } else { 0 };
        Composition { first: operands[0], second: operands[1], phantoms }
    }
}
