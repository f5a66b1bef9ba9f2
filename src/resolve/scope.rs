//! What names stand for, and where they are looked up.

use super::{Assumption, Resolver, library, operator};
use crate::diagnostic::Diagnostic;
use crate::ir::{DefId, LocalId, VarId};
use crate::source::Span;
use crate::syntax::tla::ast;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ScopeId(pub usize);

/// The names of one module, in one instance of it.
pub struct Scope<'a> {
    pub module: Arc<str>,
    pub built_in: bool,
    pub names: IndexMap<Arc<str>, Entry<'a>, RandomState>,
    pub submodules: Vec<Submodule<'a>>,
    /// For a nested module, the names around it.
    pub parent: Option<View>,
    /// The parameters of the enclosing instances, which every definition here takes first.
    pub captured: Rc<[LocalId]>,
    pub assumptions: Vec<Assumption>,
}

/// The first names of a scope: those that were in sight at some point of its text.
#[derive(Clone, Copy)]
pub struct View {
    pub scope: ScopeId,
    visible: usize,
}

impl View {
    pub fn whole(scope: ScopeId) -> View {
        View { scope, visible: usize::MAX }
    }
}

#[derive(Clone, Copy)]
pub struct Submodule<'a> {
    pub tree: &'a ast::Module,
    pub parent: View,
}

#[derive(Clone)]
pub struct Entry<'a> {
    pub symbol: Symbol<'a>,
    /// Where it is introduced. One name may arrive twice, by two paths from one place.
    pub span: Span,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Local,
    /// A constant or variable: seen through `EXTENDS`, but not through `INSTANCE`.
    Parameter,
    Exported,
}

/// The arity of each parameter of an operator.
pub type Signature = Rc<[usize]>;

#[derive(Clone)]
pub enum Symbol<'a> {
    Variable(VarId),
    Def { def: DefId, signature: Signature, origin: Option<Rc<Origin<'a>>> },
    Local { local: LocalId, signature: Signature, origin: Option<Rc<Origin<'a>>> },
    Instance(Rc<Instance>),
}

pub struct Instance {
    pub params: Vec<LocalId>,
    pub scope: ScopeId,
}

/// A definition's text with all that it sees, from which its subexpressions are resolved.
pub struct Origin<'a> {
    pub body: &'a ast::Expr,
    pub params: Vec<LocalId>,
    pub view: View,
    pub locals: Vec<(ast::Name, Symbol<'a>)>,
}

impl Symbol<'_> {
    pub fn signature(&self) -> Signature {
        match self {
            Symbol::Def { signature, .. } | Symbol::Local { signature, .. } => signature.clone(),
            Symbol::Variable(_) | Symbol::Instance(_) => Signature::default(),
        }
    }
}

pub fn first_order(arity: usize) -> Signature {
    vec![0; arity].into()
}

impl<'a> Resolver<'a> {
    pub(super) fn scope(&mut self) -> &mut Scope<'a> {
        &mut self.scopes[self.view.scope.0]
    }

    /// The names in sight now, without those that the module goes on to define.
    pub(super) fn snapshot(&self) -> View {
        let visible = self.scopes[self.view.scope.0].names.len().min(self.view.visible);
        View { visible, ..self.view }
    }

    fn views(&self) -> impl Iterator<Item = View> {
        std::iter::successors(Some(self.view), |view| self.scopes[view.scope.0].parent)
    }

    pub(super) fn lookup(&self, name: &str) -> Option<(&Symbol<'a>, Span)> {
        if let Some((name, symbol)) = self.locals.iter().rfind(|local| &*local.0.text == name) {
            return Some((symbol, name.span));
        }
        self.views().find_map(|view| {
            let (index, _, entry) = self.scopes[view.scope.0].names.get_full(name)?;
            (index < view.visible).then_some((&entry.symbol, entry.span))
        })
    }

    pub(super) fn submodule(&self, name: &str) -> Option<Submodule<'a>> {
        let mut submodules = self.views().flat_map(|view| &self.scopes[view.scope.0].submodules);
        submodules.find(|submodule| &*submodule.tree.name.text == name).copied()
    }

    pub(super) fn unknown_name(&self, name: &ast::Name) -> Diagnostic {
        let text = &*name.text;
        let shown = if text == "-." { "-" } else { text };
        let error = Diagnostic::error(name.span, format!("`{shown}` is not defined"));
        if text == "@" {
            return error.with_help("`@` stands only in the new value of an `EXCEPT`");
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
            return error.with_help(format!("add `{module}` to the module's `EXTENDS`"));
        }
        let globals = self.views().flat_map(|view| self.scopes[view.scope.0].names.keys());
        let names = self.locals.iter().map(|local| &local.0.text).chain(globals);
        error.suggesting(text, names.map(|name| &**name).chain(["TRUE", "FALSE", "BOOLEAN"]))
    }

    /// TLA+ has no shadowing.
    fn check_new(&mut self, name: &ast::Name) -> bool {
        let text = &name.text;
        let error = if operator::core_arity(text).is_some() {
            Diagnostic::error(
                name.span,
                format!("`{text}` is part of TLA+ and cannot be redefined"),
            )
        } else if let Some((_, first)) = self.lookup(text) {
            Diagnostic::error(name.span, format!("`{text}` is already defined"))
                .with_related(first, "it is first defined here")
        } else {
            return true;
        };
        self.errors.push(error);
        false
    }

    pub(super) fn define(&mut self, name: &ast::Name, symbol: Symbol<'a>, visibility: Visibility) {
        if self.check_new(name) {
            self.scope()
                .names
                .insert(name.text.clone(), Entry { symbol, span: name.span, visibility });
        }
    }

    pub(super) fn define_local(&mut self, name: &ast::Name, symbol: Symbol<'a>) {
        self.check_new(name);
        self.locals.push((name.clone(), symbol));
    }

    /// Binds a name to a new local, until the enclosing [`Resolver::scoped`] ends.
    pub(super) fn bind(&mut self, name: &ast::Name, arity: usize) -> LocalId {
        let local = self.program.add_local(name.text.clone(), arity);
        self.define_local(
            name,
            Symbol::Local { local, signature: first_order(arity), origin: None },
        );
        local
    }

    pub(super) fn scoped<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.locals.len();
        let result = run(self);
        self.locals.truncate(outer);
        result
    }

    /// Runs with other names in sight.
    pub(super) fn elsewhere<R>(
        &mut self,
        view: View,
        locals: Vec<(ast::Name, Symbol<'a>)>,
        run: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let view = std::mem::replace(&mut self.view, view);
        let locals = std::mem::replace(&mut self.locals, locals);
        let result = run(self);
        (self.view, self.locals) = (view, locals);
        result
    }
}
