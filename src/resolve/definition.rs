//! Definitions, in a module and in a `LET`.

use super::scope::{Instance, Origin, Signature, Symbol, Visibility, first_order};
use super::{Resolver, library};
use crate::diagnostic::Diagnostic;
use crate::ir::{Binder, Def, ExprId, Kind, Level, LocalId, Op};
use crate::source::{Sources, Span};
use crate::syntax::tla::ast::{self, Definition, Unit};
use crate::syntax::tla::parse_module;
use crate::value::Lazy;
use std::rc::Rc;

/// The right side of an operator or function definition.
struct Meaning<'a> {
    params: Vec<LocalId>,
    body: ExprId,
    origin: Option<Rc<Origin<'a>>>,
}

pub(super) fn defined_name(definition: &Definition) -> &ast::Name {
    let (Definition::Operator { name, .. }
    | Definition::Function { name, .. }
    | Definition::Instance { name, .. }) = definition;
    name
}

fn is_built_in(body: &ast::Expr) -> bool {
    matches!(&body.kind, ast::ExprKind::Apply(word, _) if &*word.text == "BuiltIn")
}

/// As in TLC, a copy of a standard module keeps that module's primitives, whose definitions in
/// TLA+ cannot be evaluated.
fn is_overridden(module: &str, name: &str, arity: usize) -> bool {
    let is_standard = module == "Naturals" || library::FOR_EXPRESSIONS.contains(&module);
    let Some(text) = library::text_of(module).filter(|_| is_standard) else { return false };
    let file = Sources::default().add_built_in(module, "");
    let units = parse_module(file, text).map(|parsed| parsed.tree.units).unwrap_or_default();
    units.iter().any(|unit| match unit {
        Unit::Definition {
            definition: Definition::Operator { name: own, params, body }, ..
        } => *own.text == *name && params.len() == arity && is_built_in(body),
        _ => false,
    })
}

impl<'a> Resolver<'a> {
    /// The locals that a definition made here may use.
    pub(super) fn in_sight(&mut self) -> Vec<LocalId> {
        let mut locals = self.scope().captured.to_vec();
        locals.extend(self.locals.iter().filter_map(|(_, symbol)| match symbol {
            Symbol::Local { local, .. } => Some(*local),
            _ => None,
        }));
        locals
    }

    fn signature(&self, params: &[LocalId]) -> Signature {
        params.iter().map(|param| self.program.locals[param.index()].arity).collect()
    }

    pub(super) fn add_definition(
        &mut self,
        name: &ast::Name,
        own: Vec<LocalId>,
        body: Option<ExprId>,
        origin: Option<Rc<Origin<'a>>>,
    ) -> Symbol<'a> {
        let signature = self.signature(&own);
        let mut params = self.in_sight();
        let captured = params.len();
        params.extend(own);
        let built_in = self.scope().built_in;
        let (name, span, params) = (name.text.clone(), name.span, params.into());
        let def = self.program.add_def(Def { name, span, params, captured, body, built_in });
        Symbol::Def { def, signature, origin }
    }

    /// A definition without a body yet.
    pub(super) fn declare(&mut self, name: &ast::Name, arity: usize) -> Symbol<'a> {
        let params = (0..arity).map(|_| self.program.add_local("_", 0)).collect();
        self.add_definition(name, params, None, None)
    }

    pub(super) fn named_formula(
        &mut self,
        name: Option<&ast::Name>,
        body: &'a ast::Expr,
    ) -> ExprId {
        let origin = self.origin(body, Vec::new());
        let expr = self.expr(body);
        if let Some(name) = name {
            self.facts.insert(name.span);
            let symbol = self.add_definition(name, Vec::new(), Some(expr), origin);
            self.define(name, symbol, Visibility::Exported);
        }
        expr
    }

    fn origin(&self, body: &'a ast::Expr, params: Vec<LocalId>) -> Option<Rc<Origin<'a>>> {
        Some(Rc::new(Origin { body, params, view: self.snapshot(), locals: self.locals.clone() }))
    }

    pub(super) fn module_definition(
        &mut self,
        definition: &'a Definition,
        visibility: Visibility,
        recursive: &mut Vec<&'a ast::Declaration>,
    ) {
        let name = defined_name(definition);
        if let Definition::Instance { params, instance, .. } = definition {
            if let Some(symbol) = self.named_instance(params, instance) {
                self.define(name, symbol, visibility);
            }
            return;
        }
        let Meaning { params, body, origin } = self.meaning(definition);
        if self.was_declared(name, &params, recursive)
            && let Some(entry) = self.scope().names.get_mut(&name.text)
            && let Symbol::Def { def, origin: declared, .. } = &mut entry.symbol
        {
            (entry.visibility, *declared) = (visibility, origin);
            let def = *def;
            let def = &mut self.program.defs[def.index()];
            def.params = def.params[..def.captured].iter().copied().chain(params).collect();
            (def.body, def.span) = (Some(body), name.span);
        } else {
            let symbol = self.add_definition(name, params, Some(body), origin);
            self.define(name, symbol, visibility);
        }
    }

    /// Brings a `LET`'s names into scope, and returns what they are bound to.
    pub(super) fn let_units(&mut self, units: &'a [Unit]) -> Vec<(LocalId, ExprId)> {
        let mut bindings = Vec::new();
        let mut recursive = Vec::new();
        for unit in units {
            match unit {
                Unit::Recursive(declarations) => {
                    for declaration in declarations {
                        self.bind(&declaration.name, declaration.arity);
                        recursive.push(declaration);
                    }
                }
                Unit::Definition { definition, .. } => {
                    bindings.extend(self.let_definition(definition, &mut recursive))
                }
                _ => unreachable!("the parser allows nothing else in a LET"),
            }
        }
        self.check_all_defined(recursive);
        bindings
    }

    fn let_definition(
        &mut self,
        definition: &'a Definition,
        recursive: &mut Vec<&'a ast::Declaration>,
    ) -> Option<(LocalId, ExprId)> {
        let name = defined_name(definition);
        if let Definition::Instance { params, instance, .. } = definition {
            let symbol = self.named_instance(params, instance)?;
            self.define_local(name, symbol);
            return None;
        }
        let Meaning { params, body, origin } = self.meaning(definition);
        let local = if self.was_declared(name, &params, recursive)
            && let Some((Symbol::Local { local, .. }, _)) = self.lookup(&name.text)
        {
            *local
        } else {
            let local = self.program.add_local(name.text.clone(), params.len());
            self.define_local(
                name,
                Symbol::Local { local, signature: self.signature(&params), origin },
            );
            local
        };
        if params.is_empty() {
            return Some((local, body));
        }
        Some((local, self.program.add(Kind::Lambda(params.into(), body), name.span)))
    }

    fn was_declared(
        &mut self,
        name: &ast::Name,
        params: &[LocalId],
        recursive: &mut Vec<&'a ast::Declaration>,
    ) -> bool {
        let Some(index) = recursive.iter().position(|declared| declared.name.text == name.text)
        else {
            return false;
        };
        let declared = recursive.remove(index);
        if self.signature(params) != first_order(declared.arity) {
            let message = format!("the parameters of `{}` differ from its declaration", name.text);
            let error = Diagnostic::error(name.span, message);
            self.errors.push(error.with_related(declared.name.span, "it is declared here"));
        }
        true
    }

    pub(super) fn check_all_defined(&mut self, recursive: Vec<&ast::Declaration>) {
        for ast::Declaration { name, .. } in recursive {
            let message = format!("`{}` is declared `RECURSIVE` but never defined", name.text);
            self.errors.push(Diagnostic::error(name.span, message));
        }
    }

    fn bind_params(&mut self, params: &[ast::Declaration]) -> Vec<LocalId> {
        params.iter().map(|param| self.bind(&param.name, param.arity)).collect()
    }

    fn named_instance(
        &mut self,
        params: &[ast::Declaration],
        instance: &'a ast::Instance,
    ) -> Option<Symbol<'a>> {
        self.scoped(|this| {
            let params = this.bind_params(params);
            Some(Symbol::Instance(Rc::new(Instance { params, scope: this.instance(instance)? })))
        })
    }

    fn meaning(&mut self, definition: &'a Definition) -> Meaning<'a> {
        self.scoped(|this| match definition {
            Definition::Operator { name, params, body } => {
                let params = this.bind_params(params);
                let origin = this.origin(body, params.clone());
                let scope = this.scope();
                let is_primitive = match scope.built_in {
                    true => is_built_in(body),
                    false => is_overridden(&scope.module, &name.text, params.len()),
                };
                let body = match is_primitive {
                    true => this.primitive(&name.text, &params, name.span),
                    false => this.expr(body),
                };
                Meaning { params, body, origin }
            }
            Definition::Function { name, bounds, body } => Meaning {
                params: Vec::new(),
                body: this.function(name, bounds, body),
                origin: None,
            },
            Definition::Instance { .. } => unreachable!("callers handle instances"),
        })
    }

    fn function(
        &mut self,
        name: &ast::Name,
        bounds: &'a [ast::Bound],
        body: &'a ast::Expr,
    ) -> ExprId {
        let this = self.program.add_local(name.text.clone(), 0);
        let symbol = Symbol::Local { local: this, signature: first_order(0), origin: None };
        self.locals.push((name.clone(), symbol));
        let first = self.program.exprs.len();
        let binding = self.joint_binding(bounds, body);
        let recurs = self.program.exprs[first..].iter().any(|expr| expr.kind == Kind::Local(this));
        let kind = match recurs {
            true => Kind::Recursive(this, binding),
            false => Kind::Bind(Binder::Function, binding),
        };
        self.program.add(kind, name.span.to(body.span))
    }

    /// The meaning of `name(params) == BuiltIn`.
    fn primitive(&mut self, name: &str, params: &[LocalId], span: Span) -> ExprId {
        let kind = match (name, Op::built_in(name)) {
            (_, Some(op)) => {
                let operands =
                    params.iter().map(|&param| self.program.add(Kind::Local(param), span));
                Kind::Op(op, operands.collect())
            }
            ("Nat", _) => Kind::Literal(Lazy::Nat.into()),
            ("Int", _) => Kind::Literal(Lazy::Int.into()),
            ("Real", _) => Kind::Literal(Lazy::Real.into()),
            ("Any", _) => Kind::Literal(Lazy::Everything.into()),
            ("/" | "Infinity", _) => {
                Kind::Unsupported("arithmetic on real numbers", Level::Constant)
            }
            _ => Kind::Unsupported("this built-in operator", Level::Constant),
        };
        self.program.add(kind, span)
    }
}
