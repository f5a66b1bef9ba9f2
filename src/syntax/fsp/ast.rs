//! The tree of an FSP file. Operators are kept as they are spelt.

use crate::source::Span;
pub use crate::syntax::tla::ast::Name;

pub enum Definition {
    /// A `const`, a `range` or a `set`.
    Constant(Name, Domain),
    Process(Process),
    Progress(Progress),
    Fluent(Fluent),
    Assertion(Assertion),
    /// A `menu` or an `animation`, which only LTSA's windows use.
    Display,
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    Integer(i64),
    /// A variable, a parameter or a constant; as a whole [`Domain`], also a range or a set.
    Name(Name),
    /// `'a.b`
    Label(String),
    Unary(&'static str, Box<Expr>),
    Binary(&'static str, Box<[Expr; 2]>),
    /// `#S`
    Count(Set),
    /// `@(S, i)`
    Element(Set, Box<Expr>),
}

pub enum Domain {
    Value(Expr),
    Range(Expr, Expr),
    Set(Set),
}

pub enum Set {
    Named(Name),
    /// Each label, with any that `\` takes away from it.
    Listed(Vec<(Label, Option<Label>)>),
}

/// `[i : R]`, or a set or a word in a label.
pub enum Part {
    Word(Name),
    Index(Option<Name>, Domain),
}

/// It stands for each way to pick a value for every part.
pub struct Label {
    pub parts: Vec<Part>,
    pub span: Span,
}

pub type Parameters = Vec<(Name, Expr)>;

/// A process by its name, with the values of its parameters or none.
pub struct Call {
    pub name: Name,
    pub arguments: Vec<Expr>,
}

pub struct Process {
    pub name: Name,
    /// Of `property`, `deterministic`, `minimal` and `compose`.
    pub modifiers: Vec<&'static str>,
    pub parameters: Parameters,
    pub body: Body,
    pub hiding: Option<Hiding>,
}

pub enum Body {
    Primitive {
        /// The first has the process's own name.
        locals: Vec<(Name, Vec<Part>, Local)>,
        extension: Option<Set>,
        relabelling: Vec<Relabel>,
    },
    Composite(Composition, Option<Priority>),
}

/// `\` or, for an interface, `@`.
pub struct Hiding {
    pub is_interface: bool,
    pub set: Set,
}

pub struct Priority {
    pub is_high: bool,
    pub set: Set,
}

pub enum Local {
    /// Also `STOP`, `END` and `ERROR`.
    Reference(Name, Vec<Part>),
    Choice(Vec<Prefix>),
    If(Expr, Box<Local>, Option<Box<Local>>),
    Sequence(Call, Box<Local>),
}

/// `when guard a -> b -> then`
pub struct Prefix {
    pub guard: Option<Expr>,
    pub actions: Vec<Label>,
    pub then: Local,
}

pub enum Composition {
    Call(Call),
    Parallel(Vec<Composition>),
    Forall(Vec<Part>, Span, Box<Composition>),
    If(Expr, Box<Composition>, Option<Box<Composition>>),
    /// `a : P`
    Labelled(Label, Box<Composition>),
    /// `{a, b} :: P`
    Shared(Label, Box<Composition>),
    Relabelled(Box<Composition>, Vec<Relabel>),
}

pub enum Relabel {
    /// The new label, and the old.
    Pair(Label, Label),
    Forall(Vec<Part>, Span, Vec<Relabel>),
}

pub struct Progress {
    pub name: Name,
    pub indices: Vec<Part>,
    /// With `if`, the actions whose recurrence makes the demand.
    pub premise: Option<Label>,
    pub actions: Label,
}

pub struct Fluent {
    pub name: Name,
    pub indices: Vec<Part>,
    pub initiating: Label,
    pub terminating: Label,
    pub initially: Option<Expr>,
}

pub struct Assertion {
    pub name: Name,
    pub parameters: Parameters,
    pub formula: Formula,
}

pub enum Formula {
    /// Actions, fluents or an assertion: the first part tells.
    Named(Label),
    Call(Call),
    Rigid(Expr),
    Unary(&'static str, Box<Formula>),
    Binary(&'static str, Box<[Formula; 2]>),
    /// `forall` or `exists`
    Quantified(&'static str, Vec<Part>, Span, Box<Formula>),
}
