//! The names that an expression binds within itself.

use super::ast::{Access, Bound, Definition, Expr, ExprKind, Name, Pattern, SelectorKind, Unit};

impl Expr {
    /// Its bound variables, and the names and parameters of its `LET` definitions, at any depth.
    pub fn binders(&self) -> Vec<&Name> {
        let mut walk = Walk { pending: vec![self], names: Vec::new() };
        while let Some(expr) = walk.pending.pop() {
            walk.expr(expr);
        }
        walk.names
    }
}

struct Walk<'a> {
    pending: Vec<&'a Expr>,
    names: Vec<&'a Name>,
}

impl<'a> Walk<'a> {
    fn expr(&mut self, expr: &'a Expr) {
        use ExprKind::*;
        let pending = &mut self.pending;
        match &expr.kind {
            Integer(_) | Decimal(_) | String(_) => {}
            Apply(_, items)
            | Junction { items, .. }
            | Set(items)
            | Tuple(items)
            | Product(items) => {
                pending.extend(items);
            }
            Path(selectors) => {
                for selector in selectors {
                    if let SelectorKind::Named(_, args) | SelectorKind::Arguments(args) =
                        &selector.kind
                    {
                        pending.extend(args);
                    }
                }
            }
            If(test, then, otherwise) => pending.extend([&**test, then, otherwise]),
            Case { arms, other } => {
                pending.extend(
                    arms.iter().flat_map(|(test, value)| [test, value]).chain(other.as_deref()),
                );
            }
            Record(fields) | RecordSet(fields) => {
                pending.extend(fields.iter().map(|field| &field.1))
            }
            FunctionSet(one, other) | Subscripted { action: one, subscript: other, .. } => {
                pending.extend([&**one, other]);
            }
            Index(function, args) => pending.extend(args.iter().chain([&**function])),
            Field(body, _) | Label { body, .. } => pending.push(body),
            Except(function, updates) => {
                pending.push(function);
                for update in updates {
                    pending.push(&update.value);
                    for access in &update.path {
                        if let Access::Index(args) = access {
                            pending.extend(args);
                        }
                    }
                }
            }
            Lambda(params, body) => {
                pending.push(body);
                self.names.extend(params);
            }
            Bind(_, bounds, body) => {
                pending.push(body);
                self.bounds(bounds);
            }
            Let(units, body) => {
                pending.push(body);
                for unit in units {
                    if let Unit::Definition { definition, .. } = unit {
                        self.definition(definition);
                    }
                }
            }
        }
    }

    fn bounds(&mut self, bounds: &'a [Bound]) {
        for Bound { pattern, domain } in bounds {
            self.pending.extend(domain.as_deref());
            match pattern {
                Pattern::Name(name) => self.names.push(name),
                Pattern::Tuple(names) => self.names.extend(names),
            }
        }
    }

    fn definition(&mut self, definition: &'a Definition) {
        let (name, params) = match definition {
            Definition::Operator { name, params, body } => {
                self.pending.push(body);
                (name, &params[..])
            }
            Definition::Function { name, bounds, body } => {
                self.pending.push(body);
                self.bounds(bounds);
                (name, &[][..])
            }
            Definition::Instance { name, params, instance } => {
                self.pending.extend(instance.substitutions.iter().map(|it| &it.1));
                (name, &params[..])
            }
        };
        self.names.extend(params.iter().map(|param| &param.name).chain([name]));
    }
}
