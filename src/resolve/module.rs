//! Modules: their units, `EXTENDS` and `INSTANCE`.

use super::analysis::Parameter;
use super::definition::is_built_in;
use super::scope::{Entry, Origin, Scope, ScopeId, Symbol, View, Visibility, first_order};
use super::{Assumption, MAX_INSTANCES, Resolver, library};
use crate::diagnostic::Diagnostic;
use crate::ir::{DefId, ExprId, Kind, Level, LocalId, Variable};
use crate::syntax::tla::ast::{self, Unit};
use crate::syntax::tla::tree::Address;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use std::rc::Rc;
use std::sync::Arc;

/// One use of a module together with all that it extends.
pub struct Instantiation {
    /// What stands for the constants and variables, unless they are the spec's own.
    substitution: Option<HashMap<Arc<str>, Symbol>>,
    /// These two are as in [`Scope`].
    captured: Rc<[LocalId]>,
    mapped: Rc<[DefId]>,
    resolved: HashMap<Address, ScopeId>,
}

impl Instantiation {
    pub fn root() -> Self {
        let (captured, mapped, resolved) = Default::default();
        Instantiation { substitution: None, captured, mapped, resolved }
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn module(
        &mut self,
        tree: &'a ast::Module,
        parent: Option<View>,
        instantiation: &mut Instantiation,
    ) -> ScopeId {
        let is_shared = parent.is_none() && self.parameters(tree).is_empty();
        let resolved = if is_shared { &self.shared } else { &instantiation.resolved };
        if let Some(&scope) = resolved.get(&Address::of(tree)) {
            return scope;
        }
        let context = if is_shared { &Instantiation::root() } else { &*instantiation };
        let scope = self.add_scope(tree, parent, context);
        self.elsewhere(Origin::whole(scope), |this| {
            for extended in &tree.extends {
                let tree = this.analysis.imports[&Address::of(extended)];
                let source = this.module(tree, this.parent_of(tree), instantiation);
                this.extend(source);
            }
            let inherited = &mut this.scope().assumptions;
            *inherited = inherited.drain(..).unique_by(|assumption| assumption.expr).collect();
            tree.units.iter().for_each(|unit| this.unit(unit, instantiation));
        });
        let resolved = if is_shared { &mut self.shared } else { &mut instantiation.resolved };
        resolved.insert(Address::of(tree), scope);
        scope
    }

    fn add_scope(
        &mut self,
        tree: &ast::Module,
        parent: Option<View>,
        Instantiation { captured, mapped, .. }: &Instantiation,
    ) -> ScopeId {
        self.scopes.push(Scope {
            module: tree.name.text.clone(),
            built_in: self.modules.is_built_in(tree),
            names: Default::default(),
            submodules: Default::default(),
            parent,
            captured: captured.clone(),
            mapped: mapped.clone(),
            assumptions: Vec::new(),
        });
        ScopeId(self.scopes.len() - 1)
    }

    pub(super) fn outside_expressions(
        &mut self,
        root: ScopeId,
        exprs: &'a [ast::Expr],
    ) -> Vec<ExprId> {
        if exprs.is_empty() {
            return Vec::new();
        }
        let scope = self.add_scope(self.modules.root(), None, &Instantiation::root());
        self.scopes[scope.0].names = self.scopes[root.0].names.clone();
        self.elsewhere(Origin::whole(scope), |this| {
            for module in library::FOR_EXPRESSIONS.iter().filter_map(|name| this.modules.get(name))
            {
                if this.parameters(module).is_empty() {
                    let standard = this.module(module, None, &mut Instantiation::root());
                    this.extend(standard);
                }
            }
            this.exprs(exprs)
        })
    }

    fn parameters(&self, tree: &ast::Module) -> &'a [Parameter<'a>] {
        &self.analysis.parameters[&Address::of(tree)]
    }

    fn exports(&self, scope: ScopeId) -> Vec<(Arc<str>, Entry)> {
        let names = self.scopes[scope.0].names.iter();
        let exported = names.filter(|(_, entry)| entry.visibility != Visibility::Local);
        exported.map(|(name, entry)| (name.clone(), entry.clone())).collect()
    }

    /// As in SANY, of two things with one name the first stands.
    fn extend(&mut self, source: ScopeId) {
        for (name, entry) in self.exports(source) {
            self.scope().names.entry(name).or_insert(entry);
        }
        let source = &self.scopes[source.0];
        let (assumptions, submodules) = (source.assumptions.clone(), source.submodules.clone());
        let scope = self.scope();
        scope.submodules.extend(submodules);
        scope.assumptions.extend(assumptions);
    }

    fn unit(&mut self, unit: &'a Unit, instantiation: &Instantiation) {
        let visibility = |local| if local { Visibility::Local } else { Visibility::Exported };
        match unit {
            Unit::Constants(declarations) => {
                for &ast::Declaration { ref name, arity } in declarations {
                    self.parameter(name, arity, instantiation, |this| {
                        this.declare(name, arity, None)
                    });
                }
            }
            Unit::Variables(names) => {
                for name in names {
                    let variable =
                        Variable { name: name.text.clone(), span: name.span, frozen: false };
                    self.parameter(name, 0, instantiation, |this| {
                        Symbol::Variable(this.program.add_variable(variable))
                    });
                }
            }
            Unit::Recursive(declarations) => {
                for ast::Declaration { name, arity } in declarations {
                    let symbol = self.declare(name, *arity, None);
                    self.define(&name.text, symbol, Visibility::Exported);
                }
            }
            Unit::Definition { local, definition } => {
                self.module_definition(definition, visibility(*local))
            }
            Unit::Instance { local, instance } => {
                let first = self.program.exprs.len();
                let Some(source) = self.instance(instance) else { return };
                if !local && instantiation.substitution.is_none() {
                    self.keep_inner_calls(source, first);
                }
                for (name, entry) in self.exports(source) {
                    if entry.visibility == Visibility::Exported {
                        self.import(&name, entry.symbol, visibility(*local));
                    }
                }
            }
            Unit::Assumption { axiom, name, body } => {
                let expr = self.expr(body);
                name.iter().for_each(|name| self.define_fact(name, expr));
                if !axiom {
                    let name = name.as_ref().map(|name| name.text.clone());
                    self.scope().assumptions.push(Assumption { name, expr });
                }
            }
            Unit::Theorem { name: Some(name), statement, .. } => {
                let body = match statement {
                    ast::Statement::Formula(body)
                        if !(self.scope().built_in && is_built_in(body)) =>
                    {
                        self.expr(body)
                    }
                    _ => self.valueless("this theorem as a value", name),
                };
                self.define_fact(name, body);
            }
            Unit::Theorem { name: None, .. } | Unit::Use(_) => {}
            Unit::Module(tree) => {
                let parent = self.here().view;
                self.scope().submodules.insert(Address::of(tree), parent);
            }
        }
    }

    /// A name that has come both locally and not is exported.
    fn import(&mut self, name: &Arc<str>, symbol: Symbol, visibility: Visibility) {
        match self.scope().names.get_mut(name) {
            Some(first) if first.visibility == Visibility::Local => first.visibility = visibility,
            _ => self.define(name, symbol, visibility),
        }
    }

    fn define_fact(&mut self, name: &ast::Name, body: ExprId) {
        let symbol = self.declare(name, 0, Some(body));
        self.define(&name.text, symbol, Visibility::Exported);
    }

    fn valueless(&mut self, what: &'static str, name: &ast::Name) -> ExprId {
        self.program.add(Kind::Unsupported(what, Level::Constant), name.span)
    }

    /// For SANY, the name that an unnamed instance brings in is a new definition, unless its module
    /// has no parameters. The instance's own calls, from expression `first` on, are of the old one.
    fn keep_inner_calls(&mut self, instance: ScopeId, first: usize) {
        let defs = |scope: ScopeId| {
            self.scopes[scope.0].names.iter().filter_map(|(name, entry)| match entry.symbol {
                Symbol::Def { def, .. } => Some((name, def)),
                _ => None,
            })
        };
        let mut new: HashSet<DefId> = defs(instance)
            .filter(|(name, _)| self.lookup(name).is_none())
            .map(|new| new.1)
            .collect();
        for (_, def) in self.shared.values().copied().flat_map(defs) {
            new.remove(&def);
        }
        let inner = (first..self.program.exprs.len()).map(|index| ExprId(index as u32));
        let is_of_new = |&call: &ExprId| matches!(self.program.kind(call), Kind::Call(def, _) if new.contains(def));
        self.instance_calls.extend(inner.filter(is_of_new));
    }

    fn parameter(
        &mut self,
        name: &ast::Name,
        arity: usize,
        instantiation: &Instantiation,
        declare: impl FnOnce(&mut Self) -> Symbol,
    ) {
        if self.lookup(&name.text).is_some() {
            return;
        }
        let symbol = match instantiation.substitution.as_ref().map(|all| all.get(&name.text)) {
            None => declare(self),
            Some(Some(symbol)) if symbol.signature().len() == arity => symbol.clone(),
            Some(_) => {
                let body = self.valueless("a parameter that another of its name hides", name);
                self.declare(name, arity, Some(body))
            }
        };
        self.define(&name.text, symbol, Visibility::Parameter);
    }

    /// Lowers an instance's module. Every local in sight is captured, for the substitution to use.
    pub(super) fn instance(&mut self, instance: &'a ast::Instance) -> Option<ScopeId> {
        if self.scopes.len() > MAX_INSTANCES {
            let message = format!("the spec unfolds to over {MAX_INSTANCES} instances of modules");
            self.excess.get_or_insert(Diagnostic::error(instance.module.span, message));
            return None;
        }
        let tree = self.analysis.imports[&Address::of(&instance.module)];
        let given: HashMap<_, _> =
            instance.substitutions.iter().map(|one| (&one.0.text, one)).collect();
        let mut symbols = HashMap::default();
        for &Parameter { name, arity, .. } in self.parameters(tree) {
            let symbol = match given.get(&name.text) {
                Some((name, expr)) => self.substitute(name, arity, expr),
                None => self.lookup(&name.text)?.clone(),
            };
            symbols.insert(name.text.clone(), symbol);
        }
        let mapped = self.map_variables(self.parameters(tree), &mut symbols);
        let mut instantiation = Instantiation {
            substitution: Some(symbols),
            captured: self.in_sight().into(),
            mapped,
            resolved: HashMap::default(),
        };
        Some(self.module(tree, self.parent_of(tree), &mut instantiation))
    }

    fn substitute(&mut self, name: &ast::Name, arity: usize, expr: &'a ast::Expr) -> Symbol {
        let argument = self.argument(expr, arity);
        match self.program.kind(argument).clone() {
            Kind::Variable(variable) => Symbol::Variable(variable),
            Kind::Local(local) => {
                Symbol::Local { local, signature: first_order(arity), origin: self.here() }
            }
            Kind::Lambda(params, body) => self.add_definition(name, params.into(), Some(body)),
            _ => self.add_definition(name, Vec::new(), Some(argument)),
        }
    }
}
