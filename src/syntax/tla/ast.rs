//! The tree of a TLA+ module, as written: names are text, and nothing is checked but the grammar.
//!
//! Operator symbols are names too, each in one canonical ASCII spelling (`\cup` for `\union` and
//! `∪`; `-.` for the prefix minus), so later phases know nothing of synonyms or fixity.

use crate::source::Span;
use num_bigint::BigInt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub name: Name,
    pub extends: Vec<Name>,
    pub units: Vec<Unit>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unit {
    Constants(Vec<Declaration>),
    Variables(Vec<Name>),
    Recursive(Vec<Declaration>),
    Definition {
        local: bool,
        definition: Definition,
    },
    Instance {
        local: bool,
        instance: Instance,
    },
    /// `ASSUME` or `ASSUMPTION`; or `AXIOM`, which is never checked.
    Assumption {
        axiom: bool,
        name: Option<Name>,
        body: Expr,
    },
    Theorem {
        name: Option<Name>,
        statement: Statement,
        proof: Option<Proof>,
    },
    /// `USE` or `HIDE`.
    Use(Citation),
    Module(Module),
}

/// `x`, `F(_, _)` or `_ + _`: a declared constant or a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: Name,
    pub arity: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    /// `F(x, G(_)) == e`, `a + b == e`
    Operator { name: Name, params: Vec<Declaration>, body: Expr },
    /// `f[x \in S] == e`
    Function { name: Name, bounds: Vec<Bound>, body: Expr },
    /// `I(x) == INSTANCE M WITH c <- x`
    Instance { name: Name, params: Vec<Declaration>, instance: Instance },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub module: Name,
    pub substitutions: Vec<(Name, Expr)>,
}

/// One bound variable, or a tuple of them. `x, y \in S` is two bounds with the same domain.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    pub pattern: Pattern,
    pub domain: Option<Arc<Expr>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Name(Name),
    Tuple(Vec<Name>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    /// Includes the parentheses around the expression, which have no node of their own.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Integer(BigInt),
    /// A number with a point, as written.
    Decimal(Arc<str>),
    /// With its escapes replaced.
    String(Arc<str>),
    /// An identifier or operator symbol with its operands: `x`, `TRUE`, `@`, `F(a)`, `a + b`, `~p`,
    /// `x'`, `SUBSET S`, `[]P`. Without operands it may name an operator passed as an argument.
    Apply(Name, Vec<Expr>),
    /// Two or more selectors joined by `!`, or a lone step name: `I(a)!F(b)`, `Inv!2`, `<1>a`.
    Path(Vec<Selector>),
    /// A bulleted list, or a chain of the infix operator, flattened.
    Junction {
        junction: Junction,
        bulleted: bool,
        items: Vec<Expr>,
    },
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Case {
        arms: Vec<(Expr, Expr)>,
        other: Option<Box<Expr>>,
    },
    /// The units are definitions and `RECURSIVE` declarations only.
    Let(Vec<Unit>, Box<Expr>),
    Bind(Binder, Vec<Bound>, Box<Expr>),
    Lambda(Vec<Name>, Box<Expr>),
    Set(Vec<Expr>),
    Tuple(Vec<Expr>),
    /// `A \X B \X C`
    Product(Vec<Expr>),
    Record(Vec<(Name, Expr)>),
    RecordSet(Vec<(Name, Expr)>),
    FunctionSet(Box<Expr>, Box<Expr>),
    /// `f[a, b]`
    Index(Box<Expr>, Vec<Expr>),
    /// `r.a`
    Field(Box<Expr>, Name),
    Except(Box<Expr>, Vec<Update>),
    Subscripted {
        form: Subscripted,
        action: Box<Expr>,
        subscript: Box<Expr>,
    },
    /// `name(params) :: body`
    Label {
        name: Name,
        params: Vec<Name>,
        body: Box<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Junction {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    Forall,
    Exists,
    /// `\AA`
    TemporalForall,
    /// `\EE`
    TemporalExists,
    Choose,
    /// `{x \in S : p}`
    Filter,
    /// `{e : x \in S}`
    Map,
    /// `[x \in S |-> e]`
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subscripted {
    /// `[A]_v`
    Square,
    /// `<<A>>_v`
    Angle,
    WeakFairness,
    StrongFairness,
}

/// `![a].b = value` in an `EXCEPT`.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub path: Vec<Access>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    Index(Vec<Expr>),
    Field(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    pub kind: SelectorKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SelectorKind {
    /// An instance, an operator or a label, with its arguments.
    Named(Name, Vec<Expr>),
    /// `<1>a`, without trailing dots. Only ever first.
    Step(Name),
    /// `!2`
    Operand(usize),
    /// `!(a, b)`: values for the variables that the selected expression binds.
    Arguments(Vec<Expr>),
    /// `!<<`
    Left,
    /// `!>>`
    Right,
    /// `!:`
    Whole,
    /// `!@`
    Body,
}

/// What a theorem or a step asserts.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Formula(Expr),
    /// `ASSUME ... PROVE ...`, or with `boxed` its `[]ASSUME` form.
    Sequent {
        label: Option<Name>,
        keyword: Span,
        boxed: bool,
        hypotheses: Vec<Hypothesis>,
        goal: Expr,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hypothesis {
    /// `NEW x \in S`, `NEW STATE F(_)`, `VARIABLE v`
    New {
        kind: NewKind,
        declaration: Declaration,
        domain: Option<Expr>,
    },
    Fact(Statement),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewKind {
    Constant,
    Variable,
    State,
    Action,
    Temporal,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Proof {
    /// `OBVIOUS` or `OMITTED`.
    Trivial,
    By(Citation),
    /// The last step, and no other, is `QED`.
    Steps(Vec<Step>),
}

/// What `BY`, `USE` or `HIDE` names.
#[derive(Clone, Debug, PartialEq)]
pub struct Citation {
    pub keyword: Span,
    pub hides: bool,
    pub facts: Vec<Expr>,
    /// After `DEF`: each is an `Apply` without operands, or a `Path`.
    pub definitions: Vec<Expr>,
    /// `MODULE M`, on either side of `DEF`.
    pub modules: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// `<1>a`, without trailing dots; `None` for a step such as `<1>` that cannot be cited.
    pub name: Option<Name>,
    /// Whether its level is written as `<*>` or `<+>`.
    pub is_relative: bool,
    pub kind: StepKind,
    pub proof: Option<Proof>,
    /// Without the proof.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    Assert(Statement),
    Suffices(Statement),
    Case(Expr),
    Pick(Vec<Bound>, Expr),
    Have(Expr),
    Take(Vec<Bound>),
    Witness(Vec<Expr>),
    Define(Vec<Definition>),
    Instance(Instance),
    Use(Citation),
    Qed,
}
