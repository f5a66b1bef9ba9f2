//! The core language: ids instead of names, one binder to a node, and a span on every node.
//!
//! A [`Program`] is a table of expressions in which an operand precedes the node that uses it.
//! Definitions are closed: one that stood in a parameterised instance takes the instance's
//! parameters before its own.

mod action;
pub mod env;
mod facts;
mod op;
mod outline;
mod shortcut;
mod traits;

pub use action::{ActionForm, Assignment, Composition};
pub use facts::{Facts, Level};
pub use op::{Act, Native, Op};
pub use outline::{Log, Outline};
pub use shortcut::{FEASIBLE_MEMBERS, FEW_MEMBERS, Shortcut};
pub use traits::{Outside, Sight, Traits};

use crate::files::Files;
use crate::source::Span;
use crate::types::Type;
use crate::value::{Strings, Value};
use std::sync::Arc;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(
    ExprId,
    DefId,
    /// A state variable.
    VarId,
    /// A bound variable, a parameter, or a name that `LET` defines.
    LocalId
);

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Literal(Value),
    Variable(VarId),
    Local(LocalId),
    /// Arguments are passed unevaluated.
    Call(DefId, Box<[ExprId]>),
    CallLocal(LocalId, Box<[ExprId]>),
    /// Stands only as an argument or as what `LET` binds.
    Lambda(Box<[LocalId]>, ExprId),
    /// Each binding sees all of them.
    Let(Box<[(LocalId, ExprId)]>, ExprId),
    And(Box<[ExprId]>),
    Or(Box<[ExprId]>),
    If([ExprId; 3]),
    Bind(Binder, Binding),
    /// A function constructor in whose body the local stands for the function itself.
    Recursive(LocalId, Binding),
    /// `[function EXCEPT ![key] = value]`, with `old` for `@`.
    Update {
        function: ExprId,
        key: ExprId,
        old: LocalId,
        value: ExprId,
    },
    Op(Op, Box<[ExprId]>),
    /// Valid TLA+ that has no value here, such as a real number.
    Unsupported(&'static str, Level),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub local: LocalId,
    pub domain: ExprId,
    pub body: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Binder {
    Forall,
    Exists,
    Choose,
    Filter,
    Map,
    Function,
}

#[derive(Clone, Debug)]
pub struct Def {
    pub name: Arc<str>,
    /// The name where it is defined. The copies of a definition in several instances share it.
    pub span: Span,
    pub params: Box<[LocalId]>,
    /// How many of the parameters come from enclosing instances.
    pub captured: usize,
    /// `None` for a constant that has no value yet.
    pub body: Option<ExprId>,
    pub built_in: bool,
}

impl Def {
    pub fn own_params(&self) -> &[LocalId] {
        &self.params[self.captured..]
    }
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: Arc<str>,
    /// Above zero for an operator.
    pub arity: usize,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Arc<str>,
    pub span: Span,
    /// A constant with several possible values: chosen with the initial state, and never changed.
    /// These come after all other variables.
    pub frozen: bool,
}

#[derive(Clone, Default)]
pub struct Program {
    pub exprs: Vec<Expr>,
    pub defs: Vec<Def>,
    pub locals: Vec<Local>,
    pub variables: Vec<Variable>,
    /// Variables that only the states built by `ENABLED` and `\cdot` have. Their ids follow the others.
    pub phantoms: Vec<Variable>,
    pub strings: Arc<Strings>,
    /// Where the spec reads its data from.
    pub files: Arc<Files>,
    pub outline: Arc<Outline>,
    /// The type of each `Gen` that has an annotation, or what is wrong with that.
    pub generated: foldhash::HashMap<ExprId, Result<Type, String>>,
    /// By binder.
    pub shortcuts: foldhash::HashMap<ExprId, Shortcut>,
    facts: Vec<Facts>,
}

impl Program {
    pub fn add(&mut self, kind: Kind, span: Span) -> ExprId {
        self.exprs.push(Expr { kind, span });
        ExprId(self.exprs.len() as u32 - 1)
    }

    pub fn add_op(&mut self, op: Op, operands: impl Into<Box<[ExprId]>>, span: Span) -> ExprId {
        self.add(Kind::Op(op, operands.into()), span)
    }

    pub fn add_local(&mut self, name: impl Into<Arc<str>>, arity: usize) -> LocalId {
        self.locals.push(Local { name: name.into(), arity });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn add_def(&mut self, def: Def) -> DefId {
        self.defs.push(def);
        DefId(self.defs.len() as u32 - 1)
    }

    pub fn add_variable(&mut self, variable: Variable) -> VarId {
        self.variables.push(variable);
        VarId(self.variables.len() as u32 - 1)
    }

    #[inline]
    pub fn kind(&self, expr: ExprId) -> &Kind {
        &self.exprs[expr.index()].kind
    }

    pub fn variables_and_phantoms(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().chain(&self.phantoms)
    }

    /// The model values and strings that are written in it, ascending.
    pub fn names(&self) -> impl Iterator<Item = Value> + use<> {
        let literals = self.exprs.iter().flat_map(|expr| match &expr.kind {
            Kind::Literal(value) => value.names(),
            _ => Vec::new(),
        });
        literals.collect::<std::collections::BTreeSet<_>>().into_iter()
    }

    /// The operand that an [`Op::Mapped`] means, in a state with this many places.
    pub fn mapped(&self, operands: &[ExprId], places: usize) -> ExprId {
        operands[usize::from(places == self.variables.len())]
    }

    /// Whether the variable at this place stands for a constant. A phantom does not.
    pub fn is_frozen(&self, index: usize) -> bool {
        self.variables.get(index).is_some_and(|variable| variable.frozen)
    }

    pub fn span(&self, expr: ExprId) -> Span {
        self.exprs[expr.index()].span
    }

    #[inline]
    pub fn def(&self, def: DefId) -> &Def {
        &self.defs[def.index()]
    }

    /// As of the last [`Program::analyse`].
    #[inline]
    pub fn facts(&self, expr: ExprId) -> &Facts {
        &self.facts[expr.index()]
    }

    /// Replaces each call of a definition that only stands for a primitive, such as `+`, by the
    /// primitive. This waits until the configuration has had its chance to replace the definition.
    pub fn inline_primitives(&mut self) {
        for index in 0..self.exprs.len() {
            let Kind::Call(def, args) = &self.exprs[index].kind else { continue };
            let def = self.def(*def);
            let Some(body) = def.body else { continue };
            let passes_params = |operands: &[ExprId]| {
                let operands = operands.iter().map(|&operand| self.kind(operand).clone());
                operands.eq(def.params.iter().map(|&param| Kind::Local(param)))
            };
            self.exprs[index].kind = match self.kind(body) {
                Kind::Op(op, operands) if def.built_in && passes_params(operands) => {
                    Kind::Op(*op, args.clone())
                }
                kind @ (Kind::Literal(_) | Kind::Variable(_)) if def.own_params().is_empty() => {
                    kind.clone()
                }
                _ => continue,
            };
        }
    }

    /// Where a spec writes files or runs programs, what it reads from a file is no constant.
    pub fn reread_changing_files(&mut self) {
        let acts = |(_, expr): (ExprId, &Expr)| expr.kind.outside() == Outside::Acts;
        if self.written().any(acts) {
            for expr in &mut self.exprs {
                if let (Outside::File, Kind::Op(op, _)) = (expr.kind.outside(), &mut expr.kind)
                    && let Op::Native(native) = *op
                {
                    *op = Op::Reread(native);
                }
            }
        }
    }

    /// All expressions but the bodies of the built-in definitions, which may never be called.
    pub fn written(&self) -> impl Iterator<Item = (ExprId, &Expr)> {
        let bodies = self.defs.iter().filter(|def| def.built_in).filter_map(|def| def.body);
        let bodies: foldhash::HashSet<_> = bodies.collect();
        (0..).map(ExprId).zip(&self.exprs).filter(move |(id, _)| !bodies.contains(id))
    }
}

impl Kind {
    pub fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Kind::Literal(_) | Kind::Variable(_) | Kind::Local(_) | Kind::Unsupported(..) => {}
            Kind::Call(_, operands)
            | Kind::CallLocal(_, operands)
            | Kind::And(operands)
            | Kind::Or(operands)
            | Kind::Op(_, operands) => operands.iter().copied().for_each(visit),
            Kind::If(operands) => operands.iter().copied().for_each(visit),
            Kind::Lambda(_, body) => visit(*body),
            Kind::Let(bindings, body) => {
                bindings.iter().map(|binding| binding.1).chain([*body]).for_each(visit)
            }
            Kind::Bind(_, binding) | Kind::Recursive(_, binding) => {
                [binding.domain, binding.body].into_iter().for_each(visit)
            }
            Kind::Update { function, key, value, .. } => {
                [*function, *key, *value].into_iter().for_each(visit)
            }
        }
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut ExprId)) {
        match self {
            Kind::Literal(_) | Kind::Variable(_) | Kind::Local(_) | Kind::Unsupported(..) => {}
            Kind::Call(_, operands)
            | Kind::CallLocal(_, operands)
            | Kind::And(operands)
            | Kind::Or(operands)
            | Kind::Op(_, operands) => operands.iter_mut().for_each(visit),
            Kind::If(operands) => operands.iter_mut().for_each(visit),
            Kind::Lambda(_, body) => visit(body),
            Kind::Let(bindings, body) => {
                bindings.iter_mut().map(|binding| &mut binding.1).chain([body]).for_each(visit)
            }
            Kind::Bind(_, Binding { domain, body, .. })
            | Kind::Recursive(_, Binding { domain, body, .. }) => {
                [domain, body].into_iter().for_each(visit)
            }
            Kind::Update { function, key, value, .. } => {
                [function, key, value].into_iter().for_each(visit)
            }
        }
    }

    /// Whether this node itself binds `local`.
    pub fn binds(&self, local: LocalId) -> bool {
        match self {
            Kind::Lambda(params, _) => params.contains(&local),
            Kind::Let(bindings, _) => bindings.iter().any(|binding| binding.0 == local),
            Kind::Bind(_, binding) => binding.local == local,
            Kind::Recursive(this, binding) => *this == local || binding.local == local,
            Kind::Update { old, .. } => *old == local,
            _ => false,
        }
    }
}
