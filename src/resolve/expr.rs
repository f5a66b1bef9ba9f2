//! Lowers expressions to the core: one variable to a binder, one key to an update, and `CASE` as `IF`.

use super::Resolver;
use super::scope::first_order;
use crate::ir::{Binder, Binding, ExprId, Kind, Level, LocalId, Op};
use crate::source::Span;
use crate::syntax::tla::ast::{self, ExprKind, Pattern};
use crate::value::{Lazy, Value};
use itertools::Itertools;

impl<'a> Resolver<'a> {
    pub(super) fn exprs(&mut self, exprs: &'a [ast::Expr]) -> Vec<ExprId> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn expr(&mut self, expr: &'a ast::Expr) -> ExprId {
        let span = expr.span;
        if let Some(unsupported) = self.unsupported(expr) {
            return self.program.add(unsupported, span);
        }
        let kind = match &expr.kind {
            ExprKind::Integer(number) => Kind::Literal(number.clone().into()),
            ExprKind::Decimal(_) => Kind::Unsupported("a real number", Level::Constant),
            ExprKind::String(text) => Kind::Literal(self.string(text)),
            ExprKind::Apply(name, args) => return self.application(name, args, span),
            ExprKind::Path(_) => return self.path(expr, 0),
            ExprKind::Junction { junction, items, .. } => {
                return self.junction(*junction, items, span);
            }
            ExprKind::If(test, then, otherwise) => {
                Kind::If([test, then, otherwise].map(|part| self.expr(part)))
            }
            ExprKind::Case { arms, other } => return self.case(arms, other.as_deref(), span),
            ExprKind::Let(units, body) => {
                let (bindings, body) = self.scoped(|this| (this.let_units(units), this.expr(body)));
                return self.let_around(bindings, body, span);
            }
            ExprKind::Bind(binder, bounds, body) => {
                return self.binder(*binder, bounds, body, span);
            }
            ExprKind::Lambda(..) => unreachable!("a `LAMBDA` is only ever an argument"),
            ExprKind::Set(items) => Kind::Op(Op::Set, self.exprs(items).into()),
            ExprKind::Tuple(items) => Kind::Op(Op::Tuple, self.exprs(items).into()),
            ExprKind::Product(items) => Kind::Op(Op::Product, self.exprs(items).into()),
            ExprKind::Record(fields) => Kind::Op(Op::Record, self.fields(fields, span)),
            ExprKind::RecordSet(fields) => Kind::Op(Op::RecordSet, self.fields(fields, span)),
            ExprKind::FunctionSet(domain, range) => {
                Kind::Op(Op::FunctionSet, [self.expr(domain), self.expr(range)].into())
            }
            ExprKind::Index(function, keys) => {
                Kind::Op(Op::Apply, [self.expr(function), self.key(keys, span)].into())
            }
            ExprKind::Field(record, field) => {
                Kind::Op(Op::Apply, [self.expr(record), self.field(field)].into())
            }
            ExprKind::Except(function, updates) => {
                let function = self.expr(function);
                return updates.iter().fold(function, |function, update| {
                    self.update(function, &update.path, &update.value, span)
                });
            }
            ExprKind::Subscripted { form, action, subscript } => {
                let (action, subscript) = (self.expr(action), self.expr(subscript));
                self.subscripted(*form, action, subscript, span)
            }
            ExprKind::Label { body, .. } => return self.expr(body),
        };
        self.program.add(kind, span)
    }

    fn unsupported(&mut self, expr: &ast::Expr) -> Option<Kind> {
        match self.excess {
            Some(_) => Some(Kind::Unsupported("a spec with so many instances", Level::Constant)),
            None => self.enabling_call(expr),
        }
    }

    pub(super) fn let_around(
        &mut self,
        bindings: Vec<(LocalId, ExprId)>,
        body: ExprId,
        span: Span,
    ) -> ExprId {
        if bindings.is_empty() {
            return body;
        }
        let node = self.program.add(Kind::Let(bindings.into(), body), span);
        self.note_let(node);
        node
    }

    pub(super) fn junction(
        &mut self,
        junction: ast::Junction,
        items: &'a [ast::Expr],
        span: Span,
    ) -> ExprId {
        let items = self.exprs(items).into();
        let kind = match junction {
            ast::Junction::And => Kind::And(items),
            ast::Junction::Or => Kind::Or(items),
        };
        self.program.add(kind, span)
    }

    fn string(&self, text: &str) -> Value {
        Value::Str(self.program.strings.get(text))
    }

    pub(super) fn literal(&mut self, value: impl Into<Value>, span: Span) -> ExprId {
        self.program.add(Kind::Literal(value.into()), span)
    }

    pub(super) fn field(&mut self, name: &ast::Name) -> ExprId {
        self.literal(self.string(&name.text), name.span)
    }

    pub(super) fn key(&mut self, keys: &'a [ast::Expr], span: Span) -> ExprId {
        match self.exprs(keys)[..] {
            [key] => key,
            ref keys => self.program.add_op(Op::Tuple, keys, span),
        }
    }

    fn fields(&mut self, fields: &'a [(ast::Name, ast::Expr)], span: Span) -> Box<[ExprId]> {
        let fields = fields.iter().map(|(name, value)| (self.string(&name.text), self.expr(value)));
        let (names, values): (Vec<_>, Vec<_>) = fields.sorted().unzip();
        let names = self.literal(Value::Set(names.into_iter().collect()), span);
        std::iter::once(names).chain(values).collect()
    }

    fn case(
        &mut self,
        arms: &'a [(ast::Expr, ast::Expr)],
        other: Option<&'a ast::Expr>,
        span: Span,
    ) -> ExprId {
        let arms: Vec<_> =
            arms.iter().map(|(test, value)| (self.expr(test), self.expr(value))).collect();
        let last = match other {
            Some(other) => self.expr(other),
            None => self.program.add_op(Op::NoArm, [], span),
        };
        arms.into_iter().rfold(last, |rest, (test, value)| {
            self.program.add(Kind::If([test, value, rest]), span)
        })
    }

    fn update(
        &mut self,
        function: ExprId,
        path: &'a [ast::Access],
        value: &'a ast::Expr,
        span: Span,
    ) -> ExprId {
        let key = match &path[0] {
            ast::Access::Index(keys) => self.key(keys, span),
            ast::Access::Field(name) => self.field(name),
        };
        let old = self.program.add_local("@", 0);
        let value = if path.len() > 1 {
            let inner = self.program.add(Kind::Local(old), span);
            self.update(inner, &path[1..], value, span)
        } else {
            self.scoped(|this| {
                this.name_local("@".into(), old, first_order(0));
                this.expr(value)
            })
        };
        self.program.add(Kind::Update { function, key, old, value }, span)
    }

    fn subscripted(
        &mut self,
        form: ast::Subscripted,
        action: ExprId,
        subscript: ExprId,
        span: Span,
    ) -> Kind {
        let mut unchanged =
            || self.program.add_op(Op::Unchanged, [subscript], self.program.span(subscript));
        match form {
            ast::Subscripted::Square => Kind::Or([action, unchanged()].into()),
            _ => {
                let unchanged = unchanged();
                let step =
                    Kind::And([action, self.program.add_op(Op::Not, [unchanged], span)].into());
                let op = match form {
                    ast::Subscripted::WeakFairness => Op::WeakFairness,
                    ast::Subscripted::StrongFairness => Op::StrongFairness,
                    _ => return step,
                };
                let step = self.program.add(step, span);
                Kind::Op(op, [self.enabled(step, span), step].into())
            }
        }
    }

    fn binder(
        &mut self,
        binder: ast::Binder,
        bounds: &'a [ast::Bound],
        body: &'a ast::Expr,
        span: Span,
    ) -> ExprId {
        let binder = match binder {
            ast::Binder::Forall => return self.quantifiers(Binder::Forall, bounds, body, span),
            ast::Binder::Exists => return self.quantifiers(Binder::Exists, bounds, body, span),
            ast::Binder::TemporalForall | ast::Binder::TemporalExists => {
                self.joint_binding(bounds, body);
                return self
                    .program
                    .add(Kind::Unsupported("a temporal quantifier", Level::Temporal), span);
            }
            ast::Binder::Choose => Binder::Choose,
            ast::Binder::Filter => Binder::Filter,
            ast::Binder::Map => Binder::Map,
            ast::Binder::Function => Binder::Function,
        };
        let binding = self.joint_binding(bounds, body);
        self.program.add(Kind::Bind(binder, binding), span)
    }

    fn domains(&mut self, bounds: &'a [ast::Bound], span: Span) -> Vec<ExprId> {
        let domain = |bound: &'a ast::Bound| match &bound.domain {
            Some(domain) => self.expr(domain),
            None => self.literal(Lazy::Everything, span),
        };
        bounds.iter().map(domain).collect()
    }

    fn quantifiers(
        &mut self,
        binder: Binder,
        bounds: &'a [ast::Bound],
        body: &'a ast::Expr,
        span: Span,
    ) -> ExprId {
        let domains = self.domains(bounds, span);
        let (locals, body) = self.under_patterns(bounds, body);
        locals.into_iter().zip(domains).rfold(body, |body, (local, domain)| {
            self.program.add(Kind::Bind(binder, Binding { local, domain, body }), span)
        })
    }

    /// One binding for all the bounds: several range over the product of their domains.
    pub(super) fn joint_binding(
        &mut self,
        bounds: &'a [ast::Bound],
        body: &'a ast::Expr,
    ) -> Binding {
        let span = body.span;
        let domains = self.domains(bounds, span);
        let (locals, body) = self.under_patterns(bounds, body);
        if let ([local], [domain]) = (&locals[..], &domains[..]) {
            return Binding { local: *local, domain: *domain, body };
        }
        let (local, components) = self.tuple_of(&locals, span);
        let domain = self.program.add_op(Op::Product, domains, span);
        Binding { local, domain, body: self.program.add(Kind::Let(components.into(), body), span) }
    }

    /// A local for each bound, and the body with the names of tuple patterns bound around it.
    fn under_patterns(
        &mut self,
        bounds: &[ast::Bound],
        body: &'a ast::Expr,
    ) -> (Vec<LocalId>, ExprId) {
        self.scoped(|this| {
            let mut components = Vec::new();
            let local = |bound: &ast::Bound| match &bound.pattern {
                Pattern::Name(name) => this.bind(name, 0),
                Pattern::Tuple(names) => {
                    let parts: Vec<_> = names.iter().map(|name| this.bind(name, 0)).collect();
                    let span = names
                        .first()
                        .map_or(body.span, |first| first.span.to(names[names.len() - 1].span));
                    let (whole, parts) = this.tuple_of(&parts, span);
                    components.extend(parts);
                    whole
                }
            };
            let locals = bounds.iter().map(local).collect();
            let inner = this.expr(body);
            (locals, this.let_around(components, inner, body.span))
        })
    }

    /// A new local for a tuple, and the bindings that take it apart.
    fn tuple_of(&mut self, parts: &[LocalId], span: Span) -> (LocalId, Vec<(LocalId, ExprId)>) {
        let names = parts.iter().map(|part| &self.program.locals[part.index()].name).join(", ");
        let whole = self.program.add_local(format!("<<{names}>>"), 0);
        let tuple = self.program.add(Kind::Local(whole), span);
        let length = self.literal(parts.len(), span);
        let component = |(index, &part): (usize, &LocalId)| {
            let index = self.literal(index + 1, span);
            (part, self.program.add_op(Op::Component, [tuple, index, length], span))
        };
        (whole, parts.iter().enumerate().map(component).collect())
    }
}
