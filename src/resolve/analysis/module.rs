//! Modules: their units, and `EXTENDS`.

use super::definition::Section;
use super::instance::Summary;
use super::levels::{Levels, Operator, Param, Role};
use super::symbols::{Inside, Kind, Names, Symbol, already_defined, tolerated};
use super::{Analyser, Parameter, Scope};
use crate::diagnostic::Diagnostic;
use crate::ir::Level;
use crate::resolve::library;
use crate::source::Span;
use crate::syntax::tla::ast::{self, Name, Statement, Unit};
use crate::syntax::tla::tree::Address;
use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

pub struct Module<'a> {
    pub tree: &'a ast::Module,
    /// The local ones too.
    pub names: Names<'a>,
    pub parameters: Vec<Parameter<'a>>,
    /// As in [`Scope`].
    pub statements: Levels,
    pub summary: OnceCell<Summary>,
    is_generic: bool,
    submodules: Vec<(Arc<str>, Rc<Module<'a>>)>,
}

impl<'a> Module<'a> {
    pub fn exports(&self) -> impl Iterator<Item = &Symbol<'a>> {
        self.names.values().filter(|symbol| !symbol.is_local)
    }
}

impl<'a> Analyser<'a> {
    /// A module that is not nested. `None` if it is under way, and so would import itself.
    pub(super) fn file_module(
        &mut self,
        tree: &'a ast::Module,
        is_generic: bool,
    ) -> Option<Rc<Module<'a>>> {
        let serves = |module: &Module| module.is_generic || module.parameters.is_empty();
        if let Some(known) = self.analysed.get(&*tree.name.text)
            && (!is_generic || known.as_deref().is_none_or(serves))
        {
            return known.clone();
        }
        self.analysed.insert(&tree.name.text, None);
        let built_in = self.modules.is_built_in(tree);
        let inner = Scope { built_in, is_generic, ..Scope::default() };
        let outer = std::mem::replace(&mut self.scope, inner);
        let module = self.module(tree);
        self.scope = outer;
        self.analysed.insert(&tree.name.text, Some(module.clone()));
        Some(module)
    }

    fn nested_module(&mut self, tree: &'a ast::Module) {
        let statements = std::mem::take(&mut self.scope.statements);
        let is_generic = std::mem::replace(&mut self.scope.is_generic, true);
        let module = self.module(tree);
        (self.scope.statements, self.scope.is_generic) = (statements, is_generic);
        match self.known_module(&tree.name).map(|first| &first.tree.name) {
            Some(first) => self.error(already_defined(&tree.name, first)),
            None => self.scope.submodules.push(tree.name.text.clone(), module),
        }
    }

    pub(super) fn known_module(&self, name: &Name) -> Option<&Rc<Module<'a>>> {
        self.scope.submodules.get(&name.text).or_else(|| self.analysed.get(&*name.text)?.as_ref())
    }

    pub(super) fn import(&mut self, name: &'a Name, is_generic: bool) -> Option<Rc<Module<'a>>> {
        let nested = self.scope.submodules.get(&name.text).cloned();
        let module = nested.or_else(|| self.file_module(self.modules.imported(name)?, is_generic));
        match &module {
            Some(module) => {
                self.analysis.imports.insert(Address::of(name), module.tree);
                self.index_use(name, &module.tree.name);
            }
            None => self.failed_imports.push(self.modules.missing(name)),
        }
        module
    }

    fn module(&mut self, tree: &'a ast::Module) -> Rc<Module<'a>> {
        let (outer, outer_modules) = (self.scope.names.len(), self.scope.submodules.len());
        self.scope.open_modules.push(&tree.name);
        for name in &tree.extends {
            if let Some(extended) = self.import(name, self.scope.is_generic) {
                self.extend(&extended, name, outer);
            }
        }
        let mut section = Section::default();
        for unit in &tree.units {
            self.unit(unit, &mut section);
        }
        self.check_all_defined(section);
        self.scope.open_modules.pop();
        let names: Names = self.scope.names.split_off(outer).into_iter().collect();
        let parameter = |symbol: &Symbol<'a>| Parameter {
            name: symbol.meaning.name,
            arity: symbol.arity(),
            is_variable: symbol.meaning.kind == Kind::Variable,
        };
        let parameters: Vec<_> =
            names.values().filter(|s| s.is_parameter()).map(parameter).collect();
        self.analysis.parameters.insert(Address::of(tree), parameters.clone());
        let module = Module {
            tree,
            names,
            parameters,
            statements: std::mem::take(&mut self.scope.statements).settled(),
            summary: OnceCell::new(),
            is_generic: self.scope.is_generic,
            submodules: self.scope.submodules.split_off(outer_modules),
        };
        self.index_module(&module);
        module.into()
    }

    /// The first `outer` names are those around a nested module, which an extended one may hide.
    fn extend(&mut self, extended: &Module<'a>, by: &Name, outer: usize) {
        for symbol in extended.exports() {
            let (names, text) = (&mut self.scope.names, &symbol.meaning.name.text);
            match names.get(text).filter(|_| names.position(text) >= Some(outer)).cloned() {
                None => names.push(text.clone(), symbol.clone()),
                Some(first) => {
                    let class = |one: &Symbol| (one.is_parameter(), one.meaning.kind == Kind::Fact);
                    self.imported_twice(&first, symbol, by, class(&first) == class(symbol));
                }
            }
        }
        for (name, module) in &extended.submodules {
            if self.scope.submodules.get(name).is_none() {
                self.scope.submodules.push(name.clone(), module.clone());
            }
        }
        self.scope.statements.add(&extended.statements, Role::WHOLE);
    }

    /// Nothing is wrong if the two are one thing that has come by two paths.
    pub(super) fn imported_twice(
        &mut self,
        first: &Symbol,
        second: &Symbol,
        by: &Name,
        is_tolerated: bool,
    ) {
        let (first, second) = (first.meaning.name, second.meaning.name);
        if std::ptr::eq(first, second) {
            return;
        }
        let message =
            format!("module `{}` defines `{}`, which is already defined", by.text, second.text);
        let clash = Diagnostic::error(by.span, message)
            .with_related(first.span, "it is first defined here")
            .with_related(second.span, "and again here");
        match is_tolerated {
            true => self.warn(tolerated(clash)),
            false => self.error(clash),
        }
    }

    fn unit(&mut self, unit: &'a Unit, section: &mut Section<'a>) {
        if let Some((span, what)) = barred_in_section(unit)
            && let Some(pending) = section.pending()
        {
            let name = &pending.text;
            let message =
                format!("{what} cannot stand between `RECURSIVE {name}` and its definition");
            let error = Diagnostic::error(span, message);
            self.error(error.with_related(pending.span, "it is declared here"));
        }
        match unit {
            Unit::Constants(all) => {
                all.iter().for_each(|one| self.declare(&one.name, Kind::Constant, one.arity))
            }
            Unit::Variables(all) => all.iter().for_each(|one| self.declare(one, Kind::Variable, 0)),
            Unit::Recursive(declarations) => self.declare_recursive(declarations, section),
            Unit::Definition { local, definition } => {
                self.definition(definition, *local, section);
            }
            Unit::Instance { local, instance } => self.unnamed_instance(instance, *local),
            Unit::Assumption { name, body, .. } => self.assumption(name.as_ref(), body),
            Unit::Theorem { name, statement, proof } => {
                self.theorem(name.as_ref(), statement, proof.as_ref())
            }
            Unit::Use(citation) => {
                let facts = self.citation(citation);
                self.note(&facts, Role::ASIDE);
            }
            Unit::Module(tree) => self.nested_module(tree),
        }
    }

    fn declare(&mut self, name: &'a Name, kind: Kind, arity: usize) {
        let mut operator = match self.scope.is_generic {
            true => Operator::of_parameter(Param::of(name), arity),
            false => Operator::unwritten(Levels::default(), vec![Role::WHOLE; arity]),
        };
        if kind == Kind::Variable {
            operator.body.level = Level::State;
        }
        self.define(Symbol::new(name, kind, operator, Inside::Nothing));
    }

    /// Adds to the module's statements.
    pub(super) fn note(&mut self, levels: &Levels, role: Role) {
        if self.scope.is_generic {
            self.scope.statements.add(levels, role);
        }
    }

    /// They see the names of the root module, and then those of the standard modules.
    pub(super) fn outside_expressions(&mut self, root: &Module<'a>, exprs: &'a [ast::Expr]) {
        if exprs.is_empty() {
            return;
        }
        for tree in library::FOR_EXPRESSIONS.iter().rev().filter_map(|name| self.modules.get(name))
        {
            let standard = self.file_module(tree, false).filter(|m| m.parameters.is_empty());
            for symbol in standard.iter().flat_map(|module| module.exports()) {
                self.scope.names.push(symbol.meaning.name.text.clone(), symbol.clone());
            }
        }
        self.scope.names.extend(root.names.clone());
        self.scope.is_outside = true;
        exprs.iter().for_each(|expr| drop(self.expr(expr)));
    }
}

/// The place and the name of a unit that may not come while a recursive operator is undefined.
fn barred_in_section(unit: &Unit) -> Option<(Span, &'static str)> {
    let start = |name: &Option<Name>, body| name.as_ref().map_or(body, |name| name.span);
    Some(match unit {
        Unit::Constants(all) => (all[0].name.span, "a declaration"),
        Unit::Variables(all) => (all[0].span, "a declaration"),
        Unit::Assumption { name, body, .. } => (start(name, body.span), "an assumption"),
        Unit::Theorem { name, statement, .. } => match statement {
            Statement::Formula(body) => (start(name, body.span), "a theorem"),
            Statement::Sequent { keyword, .. } => (start(name, *keyword), "a theorem"),
        },
        Unit::Use(citation) => (citation.keyword, "`USE` or `HIDE`"),
        Unit::Module(tree) => (tree.name.span, "a module"),
        Unit::Recursive(_) | Unit::Definition { .. } | Unit::Instance { .. } => return None,
    })
}
