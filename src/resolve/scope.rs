//! What names stand for, and where they are looked up.

use super::{Assumption, Resolver};
use crate::ir::{DefId, LocalId, VarId};
use crate::syntax::tla::ast;
use crate::syntax::tla::tree::Address;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(pub usize);

/// The names of one module, in one instance of it.
pub struct Scope {
    pub module: Arc<str>,
    pub built_in: bool,
    pub names: IndexMap<Arc<str>, Entry, RandomState>,
    /// The names around each nested module.
    pub submodules: HashMap<Address, View>,
    /// For a nested module, the names around it.
    pub parent: Option<View>,
    /// The parameters of the enclosing instances, which every definition here takes first.
    pub captured: Rc<[LocalId]>,
    /// What stands for the variables that the enclosing instances do not just rename.
    pub mapped: Rc<[DefId]>,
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

#[derive(Clone)]
pub struct Entry {
    pub symbol: Symbol,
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
pub enum Symbol {
    Variable(VarId),
    Def { def: DefId, signature: Signature, origin: Origin },
    Local { local: LocalId, signature: Signature, origin: Origin },
    Instance(Rc<Instance>),
}

pub struct Instance {
    pub params: Vec<LocalId>,
    pub scope: ScopeId,
}

/// All that is in sight at a place, such as a definition whose subexpression is to be lowered.
#[derive(Clone, Copy)]
pub struct Origin {
    pub view: View,
    /// Whether any locals are. Wherever a `LET`'s name is used, those are in sight still.
    has_locals: bool,
    /// The one name that may have been hidden since: `@`.
    old_value: Option<LocalId>,
}

impl Origin {
    pub fn whole(scope: ScopeId) -> Origin {
        Origin { view: View::whole(scope), has_locals: false, old_value: None }
    }
}

impl Symbol {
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

impl Resolver<'_> {
    pub(super) fn scope(&mut self) -> &mut Scope {
        &mut self.scopes[self.view.scope.0]
    }

    /// What is in sight now, without the names that the module goes on to define.
    pub(super) fn here(&self) -> Origin {
        let visible = self.scopes[self.view.scope.0].names.len().min(self.view.visible);
        let old_value = match self.locals.get("@") {
            Some(Symbol::Local { local, .. }) => Some(*local),
            _ => None,
        };
        Origin { view: View { visible, ..self.view }, has_locals: self.locals.len() > 0, old_value }
    }

    fn views(&self) -> impl Iterator<Item = View> {
        std::iter::successors(Some(self.view), |view| self.scopes[view.scope.0].parent)
    }

    pub(super) fn lookup(&self, name: &str) -> Option<&Symbol> {
        self.locals.get(name).or_else(|| {
            self.views().find_map(|view| {
                let (index, _, entry) = self.scopes[view.scope.0].names.get_full(name)?;
                (index < view.visible).then_some(&entry.symbol)
            })
        })
    }

    /// The names around a module, if it is a nested one.
    pub(super) fn parent_of(&self, tree: &ast::Module) -> Option<View> {
        let around = |view: View| self.scopes[view.scope.0].submodules.get(&Address::of(tree));
        self.views().find_map(around).copied()
    }

    /// Where a name may be repeated, the first stands.
    pub(super) fn define(&mut self, name: &Arc<str>, symbol: Symbol, visibility: Visibility) {
        if self.lookup(name).is_none() {
            self.scope().names.insert(name.clone(), Entry { symbol, visibility });
        }
    }

    /// Binds a name to a local, until the enclosing [`Resolver::scoped`] ends.
    pub(super) fn name_local(&mut self, name: Arc<str>, local: LocalId, signature: Signature) {
        self.locals.push(name, Symbol::Local { local, signature, origin: self.here() });
    }

    pub(super) fn bind(&mut self, name: &ast::Name, arity: usize) -> LocalId {
        let local = self.program.add_local(name.text.clone(), arity);
        self.name_local(name.text.clone(), local, first_order(arity));
        local
    }

    pub(super) fn scoped<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.locals.len();
        let result = run(self);
        self.locals.split_off(outer);
        result
    }

    /// Runs with other names in sight.
    pub(super) fn elsewhere<R>(&mut self, origin: Origin, run: impl FnOnce(&mut Self) -> R) -> R {
        let view = std::mem::replace(&mut self.view, origin.view);
        let hidden = (!origin.has_locals).then(|| std::mem::take(&mut self.locals));
        let result = self.scoped(|this| {
            if let Some(old) = origin.old_value {
                this.name_local("@".into(), old, first_order(0));
            }
            run(this)
        });
        if let Some(locals) = hidden {
            self.locals = locals;
        }
        self.view = view;
        result
    }
}
