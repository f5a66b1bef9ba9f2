//! Modules, names and instances: trees to the core language.
//!
//! An instance is resolved by going through its module again with the substitution in scope, so
//! nothing later knows of instances. Errors are collected, and the program is dropped if any occur.

mod definition;
mod enabled;
mod expr;
mod levels;
pub mod library;
mod load;
mod module;
mod operator;
mod path;
mod scope;

pub use enabled::{Enabling, add_phantoms};
pub use load::Modules;

use crate::diagnostic::Diagnostic;
use crate::ir::{DefId, ExprId, Kind, Level, Program};
use crate::source::Span;
use crate::syntax::tla::ast;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use module::Instantiation;
use scope::{Scope, ScopeId, Symbol, View};
use std::collections::VecDeque;
use std::sync::Arc;

/// Instances within instances multiply, and each is a copy of its module.
const MAX_INSTANCES: usize = 10_000;

/// A root module in the core language.
pub struct Spec {
    pub program: Program,
    /// The root module's name.
    pub name: ast::Name,
    /// What the root module can name, with the definitions of its instances as `I!Op`.
    pub definitions: HashMap<Arc<str>, DefId>,
    /// The same for each module by its own name.
    pub module_definitions: HashMap<Arc<str>, HashMap<Arc<str>, DefId>>,
    /// Those of the root module and of what it extends. As in TLC, not those of instances.
    pub assumptions: Vec<Assumption>,
    /// The calls that mean an instance's definition and not the root module's name for it: `I!Op`,
    /// and those inside an unnamed instance.
    pub instance_calls: Vec<ExprId>,
    /// For [`add_phantoms`].
    pub enablings: Vec<Enabling>,
    /// The expressions that were given beside the modules, in order.
    pub expressions: Vec<ExprId>,
}

#[derive(Clone)]
pub struct Assumption {
    pub name: Option<Arc<str>>,
    pub expr: ExprId,
}

/// Resolves the root module, then `expressions` in its scope, where they also see the standard modules.
pub fn resolve(modules: &Modules, expressions: &[ast::Expr]) -> Result<Spec, Vec<Diagnostic>> {
    let mut resolver = Resolver {
        modules,
        program: Program::default(),
        scopes: Vec::new(),
        view: View::whole(ScopeId(0)),
        locals: Vec::new(),
        shared: HashMap::default(),
        mapped: Vec::new(),
        enablings: Vec::new(),
        limits: Vec::new(),
        facts: HashSet::default(),
        instance_calls: Vec::new(),
        errors: Vec::new(),
        failed_imports: Vec::new(),
    };
    resolver.program.strings = modules.strings.clone();
    let root = resolver.module(modules.root(), None, &mut Instantiation::root());
    let expressions = resolver.outside_expressions(root, expressions);
    if !resolver.failed_imports.is_empty() {
        let errors = resolver.failed_imports.into_iter();
        return Err(errors.unique_by(|error| error.message.clone()).collect());
    }
    if resolver.errors.is_empty() {
        resolver.errors =
            levels::check(&mut resolver.program, std::mem::take(&mut resolver.limits));
    }
    if !resolver.errors.is_empty() {
        let errors = resolver.errors.into_iter();
        return Err(errors.unique_by(|error| (error.span, error.message.clone())).collect());
    }
    let mut module_definitions = HashMap::default();
    for (index, scope) in resolver.scopes.iter().enumerate() {
        let definitions = || resolver.definitions(ScopeId(index), false);
        module_definitions.entry(scope.module.clone()).or_insert_with(definitions);
    }
    Ok(Spec {
        name: modules.root().name.clone(),
        definitions: resolver.definitions(root, true),
        module_definitions,
        assumptions: resolver.scopes[root.0].assumptions.clone(),
        instance_calls: resolver.instance_calls,
        enablings: resolver.enablings,
        expressions,
        program: resolver.program,
    })
}

struct Resolver<'a> {
    modules: &'a Modules,
    program: Program,
    scopes: Vec<Scope<'a>>,
    /// The module-level names in sight.
    view: View,
    /// The names bound inside the current definition, innermost last.
    locals: Vec<(ast::Name, Symbol<'a>)>,
    /// Modules without constants or variables, which mean the same in every instance.
    shared: HashMap<Arc<str>, ScopeId>,
    /// What stands for the variables that the instances being resolved do not just rename.
    mapped: Vec<DefId>,
    enablings: Vec<Enabling>,
    limits: Vec<levels::Limit>,
    /// The names of theorems and assumptions, where they are defined.
    facts: HashSet<Span>,
    instance_calls: Vec<ExprId>,
    errors: Vec<Diagnostic>,
    /// These are reported alone, because each leaves many names undefined.
    failed_imports: Vec<Diagnostic>,
}

impl Resolver<'_> {
    /// Records an error, and gives an expression to go on with.
    fn fail(&mut self, span: Span, error: Diagnostic) -> ExprId {
        self.errors.push(error);
        self.program.add(Kind::Unsupported("an expression with an error", Level::Constant), span)
    }

    /// Those of instances come level by level, because there may be too many to name them all.
    fn definitions(&self, scope: ScopeId, with_instances: bool) -> HashMap<Arc<str>, DefId> {
        let mut definitions = HashMap::default();
        let mut pending = VecDeque::from([(String::new(), scope)]);
        for _ in 0..MAX_INSTANCES {
            let Some((prefix, scope)) = pending.pop_front() else { break };
            for (name, entry) in &self.scopes[scope.0].names {
                match &entry.symbol {
                    Symbol::Def { def, .. } if self.program.def(*def).captured == 0 => {
                        definitions.insert(format!("{prefix}{name}").into(), *def);
                    }
                    Symbol::Instance(instance) if with_instances => {
                        pending.push_back((format!("{prefix}{name}!"), instance.scope));
                    }
                    _ => {}
                }
            }
        }
        definitions
    }
}
