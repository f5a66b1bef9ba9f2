//! Definitions, in a module and in a `LET`.

use super::module::Instantiation;
use super::scope::{Instance, Signature, Symbol, Visibility, first_order};
use super::{Resolver, library};
use crate::ir::{Binder, Def, DefId, ExprId, Kind, Level, LocalId, Op};
use crate::source::Span;
use crate::syntax::tla::ast::{self, Definition, Unit};

use crate::value::Lazy;
use foldhash::HashMap;
use std::rc::Rc;

pub fn defined_name(definition: &Definition) -> &ast::Name {
    let (Definition::Operator { name, .. }
    | Definition::Function { name, .. }
    | Definition::Instance { name, .. }) = definition;
    name
}

pub(super) fn is_built_in(body: &ast::Expr) -> bool {
    matches!(&body.kind, ast::ExprKind::Apply(word, _) if &*word.text == "BuiltIn")
}

fn signature(definition: &Definition) -> Signature {
    match definition {
        Definition::Operator { params, .. } => params.iter().map(|param| param.arity).collect(),
        _ => first_order(0),
    }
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

    pub(super) fn add_definition(
        &mut self,
        name: &ast::Name,
        own: Vec<LocalId>,
        body: Option<ExprId>,
    ) -> Symbol {
        let signature = own.iter().map(|param| self.program.locals[param.index()].arity).collect();
        let mut params = self.in_sight();
        let captured = params.len();
        params.extend(own);
        let built_in = self.scope().built_in;
        let (name, span, params) = (name.text.clone(), name.span, params.into());
        let def = self.program.add_def(Def { name, span, params, captured, body, built_in });
        Symbol::Def { def, signature, origin: self.here() }
    }

    /// A definition whose parameters have no names.
    pub(super) fn declare(
        &mut self,
        name: &ast::Name,
        arity: usize,
        body: Option<ExprId>,
    ) -> Symbol {
        let params = (0..arity).map(|_| self.program.add_local("_", 0)).collect();
        self.add_definition(name, params, body)
    }

    pub(super) fn module_definition(&mut self, definition: &'a Definition, visibility: Visibility) {
        let name = defined_name(definition);
        if let Definition::Instance { params, instance, .. } = definition {
            if let Some(symbol) = self.named_instance(params, instance) {
                self.define(&name.text, symbol, visibility);
            }
            return;
        }
        let (origin, original) = (self.here(), self.original_of(definition));
        // Only `RECURSIVE` can have brought in the name already.
        let declared = match self.scope().names.get_mut(&name.text).map(|entry| &mut entry.symbol) {
            Some(symbol @ &mut Symbol::Def { def, .. }) => {
                *symbol = Symbol::Def { def, signature: signature(definition), origin };
                Some(def)
            }
            _ => None,
        };
        let (params, body) = match original {
            Some(original) => self.passing_on(original, name.span),
            None => self.meaning(definition),
        };
        let def = match declared {
            Some(id) => {
                let def = &mut self.program.defs[id.index()];
                def.params = def.params[..def.captured].iter().copied().chain(params).collect();
                (def.body, def.span) = (Some(body), name.span);
                def
            }
            None => {
                let symbol = self.add_definition(name, params, Some(body));
                self.define(&name.text, symbol, visibility);
                self.program.defs.last_mut().expect("it was just added")
            }
        };
        def.built_in |= original.is_some();
    }

    /// The built-in operator that takes the place of a definition in a user's copy of its module.
    fn original_of(&mut self, definition: &Definition) -> Option<DefId> {
        let (modules, name, scope) = (self.modules, &defined_name(definition).text, self.scope());
        if scope.built_in || scope.parent.is_some() || !library::binds(&scope.module, name) {
            return None;
        }
        let tree = modules.original(&scope.module)?;
        let original = self.module(tree, None, &mut Instantiation::root());
        match &self.scopes[original.0].names.get(name)?.symbol {
            Symbol::Def { def, signature: own, .. } if *own == signature(definition) => Some(*def),
            _ => None,
        }
    }

    /// The parameters and the body of a definition that only calls another.
    fn passing_on(&mut self, callee: DefId, span: Span) -> (Vec<LocalId>, ExprId) {
        let program = &mut self.program;
        let own =
            program.def(callee).params.iter().map(|param| program.locals[param.index()].clone());
        let own: Vec<_> = own.collect();
        let params: Vec<_> =
            own.into_iter().map(|param| program.add_local(param.name, param.arity)).collect();
        let args = params.iter().map(|&param| program.add(Kind::Local(param), span)).collect();
        (params, program.add(Kind::Call(callee, args), span))
    }

    /// Brings a `LET`'s names into scope, and returns what they are bound to.
    pub(super) fn let_units(&mut self, units: &'a [Unit]) -> Vec<(LocalId, ExprId)> {
        let (mut bindings, mut declared) = (Vec::new(), HashMap::default());
        for unit in units {
            match unit {
                Unit::Recursive(all) => declared.extend(
                    all.iter().map(|one| (&one.name.text, self.bind(&one.name, one.arity))),
                ),
                Unit::Definition {
                    definition: Definition::Instance { name, params, instance },
                    ..
                } => {
                    let symbol = self.named_instance(params, instance);
                    self.locals.extend(symbol.map(|symbol| (name.text.clone(), symbol)));
                }
                Unit::Definition { definition, .. } => {
                    let declared = declared.get(&defined_name(definition).text).copied();
                    bindings.push(self.let_definition(definition, declared));
                }
                _ => unreachable!("the parser allows nothing else in a LET"),
            }
        }
        bindings
    }

    fn let_definition(
        &mut self,
        definition: &'a Definition,
        declared: Option<LocalId>,
    ) -> (LocalId, ExprId) {
        let (name, signature, origin) =
            (defined_name(definition), signature(definition), self.here());
        if let (Some(local), Some(symbol)) = (declared, self.locals.get_mut(&name.text)) {
            *symbol = Symbol::Local { local, signature: signature.clone(), origin };
        }
        let (params, body) = self.meaning(definition);
        let local = declared.unwrap_or_else(|| {
            let local = self.program.add_local(name.text.clone(), params.len());
            self.name_local(name.text.clone(), local, signature);
            local
        });
        if params.is_empty() {
            return (local, body);
        }
        (local, self.program.add(Kind::Lambda(params.into(), body), name.span))
    }

    fn bind_params(&mut self, params: &[ast::Declaration]) -> Vec<LocalId> {
        params.iter().map(|param| self.bind(&param.name, param.arity)).collect()
    }

    fn named_instance(
        &mut self,
        params: &[ast::Declaration],
        instance: &'a ast::Instance,
    ) -> Option<Symbol> {
        self.scoped(|this| {
            let params = this.bind_params(params);
            Some(Symbol::Instance(Rc::new(Instance { params, scope: this.instance(instance)? })))
        })
    }

    /// The parameters and the body.
    fn meaning(&mut self, definition: &'a Definition) -> (Vec<LocalId>, ExprId) {
        self.scoped(|this| match definition {
            Definition::Operator { name, params, body } => {
                let params = this.bind_params(params);
                let body = match this.scope().built_in && is_built_in(body) {
                    true => this.primitive(&name.text, &params, name.span),
                    false => this.expr(body),
                };
                (params, body)
            }
            Definition::Function { name, bounds, body } => {
                (Vec::new(), this.function(name, bounds, body))
            }
            Definition::Instance { .. } => unreachable!("callers handle instances"),
        })
    }

    pub(super) fn function(
        &mut self,
        name: &ast::Name,
        bounds: &'a [ast::Bound],
        body: &'a ast::Expr,
    ) -> ExprId {
        let this = self.bind(name, 0);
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
            ("/" | "Infinity" | "Integrate", _) => {
                Kind::Unsupported("arithmetic on real numbers", Level::Constant)
            }
            _ => Kind::Unsupported("this built-in operator", Level::Constant),
        };
        self.program.add(kind, span)
    }
}
