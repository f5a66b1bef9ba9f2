//! The tree of an algorithm, which is the same for both syntaxes.

pub use super::expr::{Builder, Expr, Role, Token};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
pub use crate::syntax::tla::ast::Name;

/// The constant that a variable starts as when it is given no value.
pub const DEFAULT_VALUE: &str = "defaultInitValue";

/// How deep statements may lie in one another. Their translation must fit the limit of TLA+.
const MAX_DEPTH: usize = 250;

pub fn check_depth(depth: usize, span: Span) -> Result<(), Diagnostic> {
    if depth > MAX_DEPTH {
        let message = format!("statements are nested deeper than the limit of {MAX_DEPTH} levels");
        return Err(Diagnostic::error(span, message));
    }
    Ok(())
}

pub struct Algorithm {
    pub name: Name,
    /// `--fair algorithm`
    pub is_fair: bool,
    pub options: Options,
    pub variables: Vec<Binding>,
    pub definitions: Expr,
    pub macros: Vec<Macro>,
    pub procedures: Vec<Routine>,
    /// The body of a uniprocess algorithm is one process, with an empty name and no identity.
    pub processes: Vec<Routine>,
}

/// `PlusCal options (...)`
#[derive(Clone)]
pub struct Options {
    pub fairness: Option<FairnessOption>,
    /// `termination`, where it stands.
    pub termination: Option<Span>,
    pub no_done_disjunct: bool,
    /// Whether missing labels are added even to an algorithm that has some.
    pub label: bool,
    pub label_root: String,
    pub line_width: usize,
    /// `version`, read as a decimal fraction as the standard translator reads it.
    pub version: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FairnessOption {
    /// `wf` or `sf`
    Processes(Fairness),
    /// `wfNext`
    Next,
    /// `nof`
    None,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fairness {
    Weak,
    Strong,
}

pub struct Macro {
    pub name: Name,
    pub params: Vec<Name>,
    pub body: Vec<Stmt>,
}

/// A procedure or a process.
pub struct Routine {
    pub name: Name,
    pub params: Vec<Binding>,
    pub variables: Vec<Binding>,
    pub body: Vec<Stmt>,
    pub identity: Option<Value>,
    pub fairness: Option<Fairness>,
}

#[derive(Clone)]
pub struct Binding {
    pub name: Name,
    pub value: Value,
}

#[derive(Clone)]
pub struct Value {
    pub relation: Relation,
    pub expr: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// `= e`
    Equal,
    /// `\in e`
    Member,
    /// None is written, and the expression is [`DEFAULT_VALUE`].
    Default,
}

#[derive(Clone)]
pub struct Stmt {
    pub label: Option<Label>,
    pub kind: StmtKind,
    /// The two branches of an `if`, those of an `either`, or the body of a `while` or a `with`.
    pub blocks: Vec<Vec<Stmt>>,
    pub place: Place,
    /// The outermost call of a macro that this statement comes from.
    pub expanded_at: Option<Place>,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub span: Span,
    pub column: u32,
}

#[derive(Clone)]
pub struct Label {
    pub name: Name,
    pub modifier: Option<Modifier>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modifier {
    /// `:+`, for strong fairness.
    Plus,
    /// `:-`, for none.
    Minus,
}

#[derive(Clone)]
pub enum StmtKind {
    /// The parts between `||`, which all see the values from before.
    Assign(Vec<Assignment>),
    If(Expr),
    Either,
    While(Expr),
    With(Binding),
    Await(Expr),
    Print(Expr),
    Assert(Expr),
    Skip,
    Call(Name, Vec<Expr>, Sequel),
    Return,
    Goto(Name),
    Macro(Name, Vec<Expr>),
}

/// `variable path := value`, with a path such as `[i].next`.
#[derive(Clone)]
pub struct Assignment {
    pub variable: Name,
    pub path: Expr,
    pub value: Expr,
}

/// A `return` or a `goto` right after a `call` is a part of it.
#[derive(Clone)]
pub enum Sequel {
    Next,
    Return,
    Goto(Name),
}

impl Algorithm {
    pub fn is_multiprocess(&self) -> bool {
        !self.processes[0].is_main()
    }

    /// The procedures, then the processes.
    pub fn routines(&self) -> impl Iterator<Item = &Routine> {
        self.procedures.iter().chain(&self.processes)
    }

    pub fn all_variables(&self) -> impl Iterator<Item = &Binding> {
        self.variables.iter().chain(self.routines().flat_map(Routine::locals))
    }

    pub fn has_default_value(&self) -> bool {
        self.all_variables().any(|variable| variable.value.relation == Relation::Default)
    }
}

impl Routine {
    /// Whether it is the body of a uniprocess algorithm.
    pub fn is_main(&self) -> bool {
        self.name.text.is_empty()
    }

    /// The `e` of `process P = e`.
    pub fn single_identity(&self) -> Option<&Expr> {
        self.identity.as_ref().filter(|it| it.relation == Relation::Equal).map(|it| &it.expr)
    }

    pub fn locals(&self) -> impl Iterator<Item = &Binding> {
        self.params.iter().chain(&self.variables)
    }

    /// The labels with a modifier, in the order of the text.
    pub fn labels_with(&self, modifier: Modifier) -> Vec<&Name> {
        let labels = walk(&self.body).filter_map(|stmt| stmt.label.as_ref());
        labels.filter(|label| label.modifier == Some(modifier)).map(|label| &label.name).collect()
    }
}

impl Stmt {
    pub fn new(kind: StmtKind, blocks: Vec<Vec<Stmt>>, place: Place) -> Stmt {
        Stmt { label: None, kind, blocks, place, expanded_at: None }
    }

    /// The expressions that are not in its blocks.
    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        use StmtKind::*;
        match &mut self.kind {
            Assign(parts) => {
                parts.iter_mut().flat_map(|part| [&mut part.path, &mut part.value]).collect()
            }
            If(expr) | While(expr) | Await(expr) | Print(expr) | Assert(expr) => vec![expr],
            With(binding) => vec![&mut binding.value.expr],
            Call(_, args, _) | Macro(_, args) => args.iter_mut().collect(),
            Either | Skip | Return | Goto(_) => Vec::new(),
        }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::error(self.place.span, message);
        match self.expanded_at {
            Some(call) => error.with_related(call.span, "in the macro that is called here"),
            None => error,
        }
    }
}

/// Each statement of a block and of the blocks in it, in the order of the text.
pub fn walk(block: &[Stmt]) -> impl Iterator<Item = &Stmt> {
    let mut pending: Vec<&Stmt> = block.iter().rev().collect();
    std::iter::from_fn(move || {
        let stmt = pending.pop()?;
        pending.extend(stmt.blocks.iter().flatten().rev());
        Some(stmt)
    })
}
