//! What names stand for, and when a name may be introduced.

use super::instance::Substitution;
use super::levels::{Formal, Levels, Operator, Param};
use super::module::Module;
use super::rules::core_arity;
use super::select::Text;
use super::{Analyser, MAX_ERRORS};
use crate::diagnostic::{Diagnostic, Fix};
use crate::resolve::library;
use crate::syntax::tla::ast::{Expr, ExprKind, Name, NewKind};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use std::rc::Rc;
use std::sync::Arc;

pub type Names<'a> = IndexMap<Arc<str>, Symbol<'a>, RandomState>;

/// A meaning as one scope sees it.
#[derive(Clone)]
pub struct Symbol<'a> {
    pub meaning: Rc<Meaning<'a>>,
    /// Those of the unnamed instances that it came through, innermost first.
    pub substitutions: Vec<Rc<Substitution>>,
    pub is_local: bool,
}

pub struct Meaning<'a> {
    pub name: &'a Name,
    pub kind: Kind,
    pub operator: Operator,
    pub inside: Inside<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Constant,
    Variable,
    /// Declared in an `ASSUME ... PROVE`.
    New(NewKind),
    /// A bound variable, or the parameter of a definition.
    Bound,
    Definition,
    Instance,
    /// A theorem, an assumption, or a step that asserts something.
    Fact,
    /// A step that asserts nothing.
    Step {
        defines: bool,
    },
}

/// What a `!` after the name leads into.
#[derive(Clone)]
pub enum Inside<'a> {
    Nothing,
    Text(Rc<Text<'a>>),
    Module(Rc<Module<'a>>, Rc<Substitution>),
}

impl<'a> Symbol<'a> {
    pub fn new(name: &'a Name, kind: Kind, operator: Operator, inside: Inside<'a>) -> Self {
        let meaning = Rc::new(Meaning { name, kind, operator, inside });
        Symbol { meaning, substitutions: Vec::new(), is_local: false }
    }

    pub fn arity(&self) -> usize {
        self.meaning.operator.formals.len()
    }

    pub fn is_parameter(&self) -> bool {
        matches!(self.meaning.kind, Kind::Constant | Kind::Variable)
    }

    /// Carries levels from the module that introduces it to this scope.
    pub fn translate(&self, levels: Levels) -> Levels {
        self.substitutions.iter().fold(levels, |levels, substitution| substitution.apply(levels))
    }
}

impl<'a> Analyser<'a> {
    pub(super) fn lookup(&self, name: &Name) -> Result<Symbol<'a>, Diagnostic> {
        self.scope.names.get(&name.text).cloned().ok_or_else(|| self.unknown_name(name))
    }

    pub(super) fn model_value(&self, name: &'a Name) -> Option<Symbol<'a>> {
        let is_one = self.scope.is_outside && self.modules.model_values.contains(&name.text);
        is_one.then(|| {
            Symbol::new(
                name,
                Kind::Bound,
                Operator::unwritten(Levels::default(), Vec::new()),
                Inside::Nothing,
            )
        })
    }

    /// What an expression stands for, if it is just a name.
    pub(super) fn bare_symbol(&self, expr: &Expr) -> Option<&Symbol<'a>> {
        match &expr.kind {
            ExprKind::Apply(name, args) if args.is_empty() => self.scope.names.get(&name.text),
            _ => None,
        }
    }

    pub(super) fn is_declared_constant(&self, expr: &Expr) -> bool {
        self.bare_symbol(expr).is_some_and(|symbol| symbol.meaning.kind == Kind::Constant)
    }

    fn unknown_name(&self, name: &Name) -> Diagnostic {
        let text = &*name.text;
        let shown = if text == "-." { "-" } else { text };
        let error = Diagnostic::error(name.span, format!("`{shown}` is not defined"));
        if self.errors.len() >= MAX_ERRORS {
            return error;
        }
        if text == "@" {
            return error.with_help("`@` stands only in the new value of an `EXCEPT`");
        }
        if is_step(name) {
            return Diagnostic::error(name.span, format!("there is no step `{text}` to cite here"))
                .with_help(
                    "a step can cite the earlier steps of its proof, and of those around it",
                );
        }
        if let Some(later) = self.modules.introduction_of(name) {
            return match later.start > name.span.start {
                true => error
                    .with_related(later, "it is defined here, after its use")
                    .with_help("move the definition up, or declare it with `RECURSIVE`"),
                false => error
                    .with_help(format!("to use `{text}` in itself, declare it with `RECURSIVE`")),
            };
        }
        if let Some(module) = library::module_defining(text) {
            return error
                .with_help(format!("add `{module}` to the module's `EXTENDS`"))
                .with_fix(Fix::Extend(module));
        }
        let names = self.scope.names.iter().map(|(name, _)| name);
        error.suggesting(text, names.chain(["TRUE", "FALSE", "BOOLEAN"]))
    }

    /// TLA+ has no shadowing. But as in SANY, repeating a declaration, an instance or a fact is only
    /// worth a warning, and the first stands.
    pub(super) fn define(&mut self, symbol: Symbol<'a>) {
        let Meaning { name: Name { text, span }, kind, .. } = *symbol.meaning;
        if core_arity(text).is_some() || &**text == "@" {
            let message = format!("`{text}` is part of TLA+ and cannot be redefined");
            return self.error(Diagnostic::error(*span, message));
        }
        let Some(first) = self.scope.names.get(text).cloned() else {
            self.index_symbol(&symbol);
            return self.scope.names.push(text.clone(), symbol);
        };
        let is_repeat = !matches!(kind, Kind::Bound | Kind::Definition) && is_like(&first, &symbol);
        self.index_use(symbol.meaning.name, first.meaning.name);
        let error = already_defined(symbol.meaning.name, first.meaning.name);
        match is_repeat {
            true => self.warn(tolerated(error)),
            false => self.error(error),
        }
    }

    /// Binds a name until the enclosing [`Analyser::scoped`] ends.
    pub(super) fn bind(&mut self, name: &'a Name, arity: usize) -> Formal {
        let operator = Operator::of_parameter(Param::of(name), arity);
        self.define(Symbol::new(name, Kind::Bound, operator, Inside::Nothing));
        Formal { param: Param::of(name), arity }
    }

    pub(super) fn scoped<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.scope.names.len();
        let result = run(self);
        self.scope.names.split_off(outer);
        result
    }
}

pub fn is_step(name: &Name) -> bool {
    name.text.starts_with('<') && name.text.contains(|c: char| c.is_ascii_digit())
}

pub fn is_like(one: &Symbol, other: &Symbol) -> bool {
    let kinds = (one.meaning.kind, other.meaning.kind);
    (kinds.0 == kinds.1 || matches!(kinds, (Kind::Step { .. }, Kind::Step { .. })))
        && one.arity() == other.arity()
}

pub fn already_defined(name: &Name, first: &Name) -> Diagnostic {
    Diagnostic::error(name.span, format!("`{}` is already defined", name.text))
        .with_related(first.span, "it is first defined here")
}

/// The warning for a clash of names that SANY lets pass.
pub fn tolerated(clash: Diagnostic) -> Diagnostic {
    let warning = Diagnostic::warning(clash.span, clash.message);
    Diagnostic { related: clash.related, ..warning.with_help("the first one counts") }
}
