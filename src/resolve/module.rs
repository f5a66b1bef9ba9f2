//! Modules: their units, `EXTENDS` and `INSTANCE`.

use super::scope::{Entry, Scope, ScopeId, Submodule, Symbol, View, Visibility, first_order};
use super::{Assumption, MAX_INSTANCES, Resolver, library};
use crate::diagnostic::Diagnostic;
use crate::ir::{DefId, ExprId, Kind, Level, LocalId, Variable};
use crate::syntax::tla::ast::{self, Unit};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use std::rc::Rc;
use std::sync::Arc;

/// One use of a module together with all that it extends.
pub struct Instantiation<'a> {
    parameters: Parameters<'a>,
    captured: Rc<[LocalId]>,
    resolved: HashMap<Arc<str>, ScopeId>,
}

/// What becomes of declared constants and variables.
enum Parameters<'a> {
    Declared,
    Substituted(HashMap<Arc<str>, Symbol<'a>>),
}

impl Instantiation<'_> {
    pub fn root() -> Self {
        let (captured, resolved) = Default::default();
        Instantiation { parameters: Parameters::Declared, captured, resolved }
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn module(
        &mut self,
        tree: &'a ast::Module,
        parent: Option<View>,
        instantiation: &mut Instantiation<'a>,
    ) -> ScopeId {
        let name = &tree.name.text;
        let is_shared = parent.is_none() && self.parameters(tree).is_empty();
        let resolved = if is_shared { &self.shared } else { &instantiation.resolved };
        if let Some(&scope) = resolved.get(name) {
            return scope;
        }
        let captured = if is_shared { Rc::default() } else { instantiation.captured.clone() };
        let scope = self.add_scope(tree, parent, captured);
        self.elsewhere(View::whole(scope), Vec::new(), |this| {
            for extended in &tree.extends {
                if let Some((tree, parent)) = this.find_module(extended) {
                    let source = this.module(tree, parent, instantiation);
                    this.extend(source, extended);
                }
            }
            let mut recursive = Vec::new();
            for unit in &tree.units {
                this.unit(unit, &mut recursive, instantiation);
            }
            this.check_all_defined(recursive);
        });
        let resolved = if is_shared { &mut self.shared } else { &mut instantiation.resolved };
        resolved.insert(name.clone(), scope);
        scope
    }

    fn add_scope(
        &mut self,
        tree: &ast::Module,
        parent: Option<View>,
        captured: Rc<[LocalId]>,
    ) -> ScopeId {
        self.scopes.push(Scope {
            module: tree.name.text.clone(),
            built_in: self.modules.is_built_in(tree),
            names: Default::default(),
            submodules: Vec::new(),
            parent,
            captured,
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
        let scope = self.add_scope(self.modules.root(), None, Rc::default());
        let mut names = self.scopes[root.0].names.clone();
        for module in library::FOR_EXPRESSIONS.iter().filter_map(|name| self.modules.get(name)) {
            if self.parameters(module).is_empty() {
                let standard = self.module(module, None, &mut Instantiation::root());
                for (name, entry) in self.exports(standard) {
                    names.entry(name).or_insert(entry);
                }
            }
        }
        self.scopes[scope.0].names = names;
        self.elsewhere(View::whole(scope), Vec::new(), |this| this.exprs(exprs))
    }

    fn find_module(&mut self, name: &ast::Name) -> Option<(&'a ast::Module, Option<View>)> {
        let found = self.known_module(&name.text);
        if found.is_none() {
            self.failed_imports.push(self.modules.missing(name));
        }
        found
    }

    fn known_module(&self, name: &str) -> Option<(&'a ast::Module, Option<View>)> {
        let nested = (!self.scopes.is_empty()).then(|| self.submodule(name)).flatten();
        match nested {
            Some(Submodule { tree, parent }) => Some((tree, Some(parent))),
            None => Some((self.modules.get(name)?, None)),
        }
    }

    /// A module and all that it extends.
    fn with_extended(&self, tree: &'a ast::Module) -> Vec<&'a ast::Module> {
        let mut modules = vec![tree];
        let mut next = 0;
        while let Some(&module) = modules.get(next) {
            next += 1;
            for (extended, _) in
                module.extends.iter().filter_map(|name| self.known_module(&name.text))
            {
                if !modules.iter().any(|seen| std::ptr::eq(*seen, extended)) {
                    modules.push(extended);
                }
            }
        }
        modules
    }

    /// The constants and variables of a module and of all that it extends, each with its arity.
    fn parameters(&self, tree: &'a ast::Module) -> Vec<(&'a ast::Name, usize)> {
        let mut parameters = Vec::new();
        for module in self.with_extended(tree) {
            for unit in &module.units {
                match unit {
                    Unit::Constants(all) => {
                        parameters.extend(all.iter().map(|one| (&one.name, one.arity)))
                    }
                    Unit::Variables(names) => parameters.extend(names.iter().map(|name| (name, 0))),
                    _ => {}
                }
            }
        }
        parameters
    }

    fn exports(&self, scope: ScopeId) -> Vec<(Arc<str>, Entry<'a>)> {
        let names = self.scopes[scope.0].names.iter();
        let exported = names.filter(|(_, entry)| entry.visibility != Visibility::Local);
        exported.map(|(name, entry)| (name.clone(), entry.clone())).collect()
    }

    fn extend(&mut self, source: ScopeId, by: &ast::Name) {
        for (name, entry) in self.exports(source) {
            self.import(name, entry, by);
        }
        let source = &self.scopes[source.0];
        let (assumptions, submodules) = (source.assumptions.clone(), source.submodules.clone());
        let scope = self.scope();
        scope.submodules.extend(submodules);
        let assumptions = scope.assumptions.drain(..).chain(assumptions);
        scope.assumptions = assumptions.unique_by(|assumption| assumption.expr).collect();
    }

    /// As in SANY, of two imported definitions with one name and arity the first stands.
    fn import(&mut self, name: Arc<str>, entry: Entry<'a>, by: &ast::Name) {
        let Some(present) = self.scope().names.get_mut(&name) else {
            self.scope().names.insert(name, entry);
            return;
        };
        let is_parameter = |entry: &Entry| entry.visibility == Visibility::Parameter;
        if present.span == entry.span
            || is_parameter(present) == is_parameter(&entry)
                && present.symbol.signature().len() == entry.symbol.signature().len()
        {
            if present.visibility == Visibility::Local {
                present.visibility = entry.visibility;
            }
            return;
        }
        let message = format!("module `{}` defines `{name}`, which is already defined", by.text);
        let error = Diagnostic::error(by.span, message)
            .with_related(present.span, "it is first defined here")
            .with_related(entry.span, "and again here");
        self.errors.push(error);
    }

    fn unit(
        &mut self,
        unit: &'a Unit,
        recursive: &mut Vec<&'a ast::Declaration>,
        instantiation: &Instantiation<'a>,
    ) {
        let visibility = |local| if local { Visibility::Local } else { Visibility::Exported };
        match unit {
            Unit::Constants(declarations) => {
                for ast::Declaration { name, arity } in declarations {
                    self.parameter(name, instantiation, |this| this.declare(name, *arity));
                }
            }
            Unit::Variables(names) => {
                for name in names {
                    let variable =
                        Variable { name: name.text.clone(), span: name.span, frozen: false };
                    self.parameter(name, instantiation, |this| {
                        Symbol::Variable(this.program.add_variable(variable))
                    });
                }
            }
            Unit::Recursive(declarations) => {
                for declaration in declarations {
                    let symbol = self.declare(&declaration.name, declaration.arity);
                    self.define(&declaration.name, symbol, Visibility::Exported);
                    recursive.push(declaration);
                }
            }
            Unit::Definition { local, definition } => {
                self.module_definition(definition, visibility(*local), recursive)
            }
            Unit::Instance { local, instance } => {
                let first = self.program.exprs.len();
                let Some(source) = self.instance(instance) else { return };
                if !local && matches!(instantiation.parameters, Parameters::Declared) {
                    self.keep_inner_calls(source, first);
                }
                for (name, entry) in self.exports(source) {
                    if entry.visibility == Visibility::Exported {
                        let entry = Entry { visibility: visibility(*local), ..entry };
                        self.import(name, entry, &instance.module);
                    }
                }
            }
            Unit::Assumption { axiom, name, body } => {
                let expr = self.named_formula(name.as_ref(), body);
                // In an instance, the constants may stand for anything but temporal formulas.
                let is_own = matches!(instantiation.parameters, Parameters::Declared);
                let most = if is_own { Level::Constant } else { Level::Action };
                self.limits.push((expr, most, "an assumption"));
                if !axiom {
                    let name = name.as_ref().map(|name| name.text.clone());
                    self.scope().assumptions.push(Assumption { name, expr });
                }
            }
            Unit::Theorem { name, statement: ast::Statement::Formula(body), .. } => {
                self.named_formula(name.as_ref(), body);
            }
            Unit::Theorem { name: Some(name), .. } => {
                let sequent = Kind::Unsupported("`ASSUME ... PROVE` as a value", Level::Constant);
                let body = self.program.add(sequent, name.span);
                self.facts.insert(name.span);
                let symbol = self.add_definition(name, Vec::new(), Some(body), None);
                self.define(name, symbol, Visibility::Exported);
            }
            Unit::Use(citation) if citation.hides => {
                for fact in
                    citation.facts.iter().filter(|fact| !self.may_name_a_fact(fact)).collect_vec()
                {
                    let error = Diagnostic::error(
                        fact.span,
                        "only a theorem or an assumption can be hidden",
                    );
                    self.errors.push(error.with_help("to hide a definition, write `HIDE DEF`"));
                }
            }
            Unit::Theorem { .. } | Unit::Use(_) => {}
            Unit::Module(tree) => self.nested_module(tree),
        }
    }

    fn may_name_a_fact(&self, expr: &ast::Expr) -> bool {
        match &expr.kind {
            ast::ExprKind::Apply(name, _) => matches!(self.lookup(&name.text),
                Some((Symbol::Def { def, .. }, _)) if self.facts.contains(&self.program.def(*def).span)),
            kind => matches!(kind, ast::ExprKind::Path(_)),
        }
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
        instantiation: &Instantiation<'a>,
        declare: impl FnOnce(&mut Self) -> Symbol<'a>,
    ) {
        let symbol = match &instantiation.parameters {
            Parameters::Declared => declare(self),
            Parameters::Substituted(symbols) => match symbols.get(&name.text) {
                Some(symbol) => symbol.clone(),
                None => self.placeholder(name, 0),
            },
        };
        self.define(name, symbol, Visibility::Parameter);
    }

    /// Stands for a parameter where only names are being checked.
    fn placeholder(&mut self, name: &ast::Name, arity: usize) -> Symbol<'a> {
        let params = (0..arity).map(|_| self.program.add_local("_", 0)).collect();
        let body =
            self.program.add(Kind::Unsupported("a module parameter", Level::Constant), name.span);
        self.add_definition(name, params, Some(body), None)
    }

    /// A nested module's names are checked even if nothing uses it.
    fn nested_module(&mut self, tree: &'a ast::Module) {
        let parent = self.snapshot();
        let parameters = self.parameters(tree).into_iter();
        let symbols =
            parameters.map(|(name, arity)| (name.text.clone(), self.placeholder(name, arity)));
        let mut instantiation = Instantiation {
            parameters: Parameters::Substituted(symbols.collect()),
            captured: self.scope().captured.clone(),
            resolved: HashMap::default(),
        };
        self.module(tree, Some(parent), &mut instantiation);
        self.scope().submodules.push(Submodule { tree, parent });
    }

    /// Resolves an instance's module. Every local in sight is captured, for the substitution to use.
    pub(super) fn instance(&mut self, instance: &'a ast::Instance) -> Option<ScopeId> {
        let (tree, parent) = self.find_module(&instance.module)?;
        if self.scopes.len() > MAX_INSTANCES {
            let message = format!("the spec unfolds to over {MAX_INSTANCES} instances of modules");
            self.failed_imports.push(Diagnostic::error(instance.module.span, message));
            return None;
        }
        let parameters = self.parameters(tree);
        let module = &instance.module;
        for (index, (name, _)) in instance.substitutions.iter().enumerate() {
            let text = &name.text;
            if !parameters.iter().any(|parameter| parameter.0.text == *text) {
                let message =
                    format!("module `{}` has no constant or variable `{text}`", module.text);
                let names = parameters.iter().map(|parameter| &*parameter.0.text);
                self.errors.push(Diagnostic::error(name.span, message).suggesting(text, names));
            } else if instance.substitutions[..index].iter().any(|earlier| earlier.0.text == *text)
            {
                self.errors
                    .push(Diagnostic::error(name.span, format!("`{text}` is substituted twice")));
            }
        }
        let mut symbols = HashMap::default();
        for (name, arity) in parameters {
            let given = instance.substitutions.iter().find(|given| given.0.text == name.text);
            let symbol = match given {
                Some((name, expr)) => self.substitute(name, arity, expr),
                None => self.same_name(name, arity, module),
            };
            symbols.insert(name.text.clone(), symbol);
        }
        let outer = self.mapped.len();
        let variables = self.with_extended(tree).into_iter().flat_map(|module| &module.units);
        let variables = variables.flat_map(|unit| match unit {
            Unit::Variables(names) => &names[..],
            _ => &[],
        });
        self.map_variables(&variables.unique_by(|name| &name.text).collect_vec(), &mut symbols);
        let mut instantiation = Instantiation {
            parameters: Parameters::Substituted(symbols),
            captured: self.in_sight().into(),
            resolved: HashMap::default(),
        };
        let scope = self.module(tree, parent, &mut instantiation);
        self.mapped.truncate(outer);
        Some(scope)
    }

    fn substitute(&mut self, name: &ast::Name, arity: usize, expr: &'a ast::Expr) -> Symbol<'a> {
        let argument = self.argument(expr, arity);
        let (params, body) = match self.program.kind(argument).clone() {
            Kind::Variable(variable) => return Symbol::Variable(variable),
            Kind::Local(local) => {
                return Symbol::Local { local, signature: first_order(arity), origin: None };
            }
            Kind::Lambda(params, body) => (params.into(), body),
            _ if arity > 0 => return self.placeholder(name, arity),
            _ => (Vec::new(), argument),
        };
        self.add_definition(name, params, Some(body), None)
    }

    fn same_name(&mut self, name: &ast::Name, arity: usize, module: &ast::Name) -> Symbol<'a> {
        let text = &name.text;
        let message = match self.lookup(text) {
            Some((symbol, _))
                if !matches!(symbol, Symbol::Instance(_))
                    && symbol.signature() == first_order(arity) =>
            {
                return symbol.clone();
            }
            Some(_) => {
                format!("`{text}` here does not fit the `{text}` of module `{}`", module.text)
            }
            None => format!(
                "this instance has nothing to stand for `{text}` of module `{}`",
                module.text
            ),
        };
        let error =
            Diagnostic::error(module.span, message).with_related(name.span, "it is declared here");
        self.errors.push(error.with_help(format!("add `WITH {text} <- ...`")));
        self.placeholder(name, arity)
    }
}
