//! Modules, names and instances: trees to the core language.
//!
//! The `analysis` first decides whether the modules are legal; the rest lowers those that are. An
//! instance is lowered by going through its module again with the substitution in scope, so nothing
//! later knows of instances.

mod analysis;
mod definition;
mod enabled;
mod expr;
pub mod library;
mod load;
mod module;
mod operator;
mod path;
mod ranking;
mod scope;
mod stack;

pub use analysis::{Entry, Index, Sort, index};
pub use definition::defined_name;
pub use enabled::{Enablings, add_phantoms};
pub use load::Modules;
pub use operator::core_constant;

use crate::diagnostic::Diagnostic;
use crate::ir::{DefId, ExprId, Program};
use crate::syntax::tla::ast;
use crate::syntax::tla::tree::Address;
use analysis::Analysis;
use foldhash::{HashMap, HashSet};
use module::Instantiation;
use scope::{Scope, ScopeId, Symbol, View, Visibility};
use stack::Stack;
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
    /// The names that are `LOCAL` there, and that a module which extends it does not see.
    pub hidden: HashSet<Arc<str>>,
    /// The definitions of each module, by its own name.
    pub module_definitions: HashMap<Arc<str>, HashMap<Arc<str>, DefId>>,
    /// Those of the root module and of what it extends. As in TLC, not those of instances.
    pub assumptions: Vec<Assumption>,
    /// The calls that mean an instance's definition and not the root module's name for it: `I!Op`,
    /// and those inside an unnamed instance.
    pub instance_calls: Vec<ExprId>,
    /// For [`add_phantoms`].
    pub enablings: Enablings,
    /// The expressions that were given beside the modules, in order.
    pub expressions: Vec<ExprId>,
    /// What is legal but probably not meant.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone)]
pub struct Assumption {
    pub name: Option<Arc<str>>,
    pub expr: ExprId,
}

/// Resolves the root module, then `expressions` in its scope, where they also see the standard modules.
pub fn resolve(modules: &Modules, expressions: &[ast::Expr]) -> Result<Spec, Vec<Diagnostic>> {
    let analysis = analysis::analyse(modules, expressions)?;
    let mut resolver = Resolver {
        modules,
        analysis: &analysis,
        program: Program::default(),
        scopes: Vec::new(),
        view: View::whole(ScopeId(0)),
        locals: Stack::default(),
        shared: HashMap::default(),
        selections: HashMap::default(),
        enablings: Enablings::default(),
        instance_calls: Vec::new(),
        excess: None,
    };
    resolver.program.strings = modules.strings.clone();
    resolver.program.files = modules.files.clone();
    let root = resolver.module(modules.root(), None, &mut Instantiation::root());
    let expressions = resolver.outside_expressions(root, expressions);
    if let Some(error) = resolver.excess {
        return Err(vec![error]);
    }
    let mut module_definitions = HashMap::default();
    for (index, scope) in resolver.scopes.iter().enumerate() {
        let definitions = || resolver.definitions(ScopeId(index), false);
        module_definitions.entry(scope.module.clone()).or_insert_with(definitions);
    }
    let hidden = resolver.scopes[root.0]
        .names
        .iter()
        .filter(|(_, entry)| entry.visibility == Visibility::Local);
    Ok(Spec {
        name: modules.root().name.clone(),
        definitions: resolver.definitions(root, true),
        hidden: hidden.map(|(name, _)| name.clone()).collect(),
        module_definitions,
        assumptions: resolver.scopes[root.0].assumptions.clone(),
        instance_calls: resolver.instance_calls,
        enablings: resolver.enablings,
        expressions,
        program: resolver.program,
        warnings: analysis.warnings,
    })
}

struct Resolver<'a> {
    modules: &'a Modules,
    analysis: &'a Analysis<'a>,
    program: Program,
    scopes: Vec<Scope>,
    /// The module-level names in sight.
    view: View,
    /// The names bound inside the current definition.
    locals: Stack<Symbol>,
    /// Modules without constants or variables, which mean the same in every instance.
    shared: HashMap<Address, ScopeId>,
    /// The paths that are lowered once only.
    selections: HashMap<(Address, ScopeId), ExprId>,
    enablings: Enablings,
    instance_calls: Vec<ExprId>,
    /// The error for too many instances. It leaves names undefined, so nothing more is lowered.
    excess: Option<Diagnostic>,
}

impl Resolver<'_> {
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
