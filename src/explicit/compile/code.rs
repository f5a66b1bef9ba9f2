//! What a model is compiled to: a table of hash-consed instructions over registers, and plans.
//!
//! Variables and bound names are all registers. Whatever binds a register restores it afterwards,
//! so that code can be shared between places and called recursively.

use crate::explicit::heap::Word;
use crate::ir::{Binder, ExprId, Op};
use std::ops::Range;

pub type Register = u32;

/// The most guards in one [`Instruction::Mask`].
pub const MASK_BITS: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Code {
    Constant(Word),
    Register(Register),
    /// An index into [`Table::nodes`], above those of its operands.
    Node(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Instruction {
    /// Leaves the state to the reference evaluator.
    GiveUp,
    /// A constant that was too costly to evaluate before it is known to be needed.
    Late(ExprId),
    Not(Code),
    And(Box<[Code]>),
    Or(Box<[Code]>),
    If([Code; 3]),
    Equal(Code, Code),
    /// The equality of two tuples, which are not built.
    Same(Box<[[Code; 2]]>),
    Apply(Code, Code),
    /// An element, then a set.
    In(Code, Code),
    /// An element, then the bounds.
    Between([Code; 3]),
    /// Whether a value can be in `SUBSET S`.
    IsSet(Code),
    /// Whether it can be in `Seq(S)`.
    IsSequence(Code),
    HasDomain(Code, Code),
    Unary(Op, Code),
    Binary(Op, Code, Code),
    Primitive(Op, Box<[Code]>),
    /// Each clause is a key, and the value for it, which has the one before in the register.
    Update {
        function: Code,
        old: Register,
        clauses: Box<[[Code; 2]]>,
    },
    /// The first, or where that gives up, the second.
    Otherwise(Code, Code),
    /// The first set if it has at most so many members, or if the second gives up.
    Small(Code, usize, Code),
    /// Binds a register to the first for the second.
    With(Register, Code, Code),
    Each(Loop, Register, Code, Code),
    /// The body has the accumulator in the register, and the item in the next one.
    Fold {
        op: Op,
        register: Register,
        base: Code,
        collection: Code,
        body: Code,
    },
    /// An index into [`Table::procedures`], and the arguments.
    Call(u32, Box<[Code]>),
    /// These two count the ways through a guard. A Boolean counts as 0 or 1.
    Sum(Box<[Code]>),
    Product(Box<[Code]>),
    /// An integer with a bit for each guard that holds.
    Mask(Box<[Code]>),
    AreAssigned(Range<Register>),
    /// Whether the plan can assign these registers.
    Enabled(Range<Register>, Plan),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Loop {
    Bind(Binder),
    /// `\A` over the values of a function.
    AllValues,
    Sum,
    Product,
}

/// Steps to take in order. Some branch, and each branch goes on with the steps that follow.
pub type Plan = Box<[Step]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Step {
    /// A guard, with its number of ways.
    Guard(Code),
    /// Tests the register instead, if it has a value.
    Assign(Register, Code),
    /// Likewise from the second register to the first.
    Keep(Box<[[Register; 2]]>),
    /// Branches on each element of a set.
    Exists(Register, Code, Plan),
    Forall(Register, Code, Plan),
    Either(Box<[Plan]>),
    /// Branches on the plans whose bits are set in a [`Instruction::Mask`].
    Switch(Code, Box<[Plan]>),
    If(Code, Plan, Plan),
    /// A shorter way through the rest of its plan, if no variable is assigned yet and nothing follows:
    /// the state is the source, but for the values of these variables.
    Finish(Box<[(Register, Code)]>),
    /// What follows is a step of the action with this index.
    Action(u32),
}

/// A recursive operator or function, which takes its arguments by value.
pub struct Procedure {
    pub parameters: Range<Register>,
    pub body: Code,
}

pub struct Node {
    pub instruction: Instruction,
    /// Where its results are remembered.
    pub memo: Option<Column>,
    /// The one variable that it reads, if the last result is kept for as long as that stays the same.
    pub variable: Option<Register>,
    /// For the body of a loop that reads nothing but the element: that register, and a memo by it.
    pub by_element: Option<(Register, Column)>,
    /// For a profile: the first definition that has this instruction.
    pub owner: crate::eval::Owner,
}

pub struct Layout {
    /// The registers, and parts of them, that its results depend on.
    pub keys: Box<[Code]>,
    pub columns: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Column {
    /// An index into [`Table::memos`].
    pub memo: u32,
    pub index: u32,
}

#[derive(Default)]
pub struct Table {
    pub nodes: Vec<Node>,
    pub procedures: Vec<Procedure>,
    pub memos: Vec<Layout>,
    pub registers: u32,
    /// Whether the memos are placed.
    pub is_finished: bool,
}

/// Takes an operand, and the registers that are bound around it.
pub type Visitor<'v> = &'v mut dyn FnMut(Code, Range<Register>);

impl Table {
    pub fn add_memo(&mut self, keys: &[Code]) -> Column {
        self.memos.push(Layout { keys: keys.into(), columns: 1 });
        Column { memo: self.memos.len() as u32 - 1, index: 0 }
    }

    pub fn instruction(&self, code: Code) -> Option<&Instruction> {
        match code {
            Code::Node(index) => Some(&self.nodes[index as usize].instruction),
            _ => None,
        }
    }

    /// Whether any value that this gives is a Boolean.
    pub fn is_boolean(&self, code: Code) -> bool {
        use Instruction::*;
        match self.instruction(code) {
            None => matches!(code, Code::Constant(word) if word.as_bool().is_some()),
            Some(If([_, yes, no])) => self.is_boolean(*yes) && self.is_boolean(*no),
            Some(With(_, _, body)) => self.is_boolean(*body),
            Some(Each(Loop::Bind(Binder::Forall | Binder::Exists) | Loop::AllValues, ..)) => true,
            Some(Binary(op, ..)) => {
                matches!(op, Op::Less | Op::AtMost | Op::Greater | Op::AtLeast | Op::Subseteq)
            }
            Some(GiveUp | Not(_) | And(_) | Or(_) | Equal(..) | Same(_) | Enabled(..)) => true,
            Some(In(..) | Between(_) | IsSet(_) | IsSequence(_) | HasDomain(..)) => true,
            Some(_) => false,
        }
    }
}

impl Instruction {
    pub fn for_each_operand(&self, visit: Visitor) {
        use Instruction::*;
        let mut all = |codes: &[Code]| codes.iter().for_each(|&code| visit(code, 0..0));
        match self {
            GiveUp | Late(_) => {}
            Not(a) | IsSet(a) | IsSequence(a) | Unary(_, a) => all(&[*a]),
            Equal(a, b)
            | Otherwise(a, b)
            | Small(a, _, b)
            | Apply(a, b)
            | In(a, b)
            | HasDomain(a, b)
            | Binary(_, a, b) => all(&[*a, *b]),
            If(codes) | Between(codes) => all(codes),
            And(codes) | Or(codes) | Sum(codes) | Product(codes) | Mask(codes) => all(codes),
            Primitive(_, codes) | Call(_, codes) => all(codes),
            Same(pairs) => all(pairs.as_flattened()),
            Update { function, old, clauses } => {
                all(&[*function]);
                for &[key, value] in clauses {
                    visit(key, 0..0);
                    visit(value, *old..old + 1);
                }
            }
            With(register, outer, body) | Each(_, register, outer, body) => {
                all(&[*outer]);
                visit(*body, *register..register + 1);
            }
            Fold { register, base, collection, body, .. } => {
                all(&[*base, *collection]);
                visit(*body, *register..register + 2);
            }
            AreAssigned(bank) => bank.clone().for_each(|one| all(&[Code::Register(one)])),
            // A plan's own registers lie above its bank, and nothing else up there is in sight.
            Enabled(bank, plan) => {
                for_each_code(plan, &mut |code| visit(code, bank.start..Register::MAX))
            }
        }
    }
}

pub fn for_each_code(plan: &[Step], visit: &mut dyn FnMut(Code)) {
    for step in plan {
        match step {
            Step::Guard(code) | Step::Assign(_, code) => visit(*code),
            Step::Keep(pairs) => pairs.iter().for_each(|pair| visit(Code::Register(pair[1]))),
            Step::Exists(_, code, plan) | Step::Forall(_, code, plan) => {
                visit(*code);
                for_each_code(plan, visit);
            }
            Step::Either(plans) => plans.iter().for_each(|plan| for_each_code(plan, visit)),
            Step::Switch(code, plans) => {
                visit(*code);
                plans.iter().for_each(|plan| for_each_code(plan, visit));
            }
            Step::If(code, yes, no) => {
                visit(*code);
                for_each_code(yes, visit);
                for_each_code(no, visit);
            }
            Step::Action(_) | Step::Finish(_) => {}
        }
    }
}
