//! Expressions, form by form.

use super::labels::Enclosure;
use super::levels::{Levels, Operator, Role};
use super::reference::Usage;
use super::rules::{ENABLED, FORMULA, VALUE, misfit, modal, own_level};
use super::select::Part;
use super::symbols::Inside;
use super::{Analyser, count};
use crate::diagnostic::Diagnostic;
use crate::ir::Level::{Action, State, Temporal};
use crate::source::Span;
use crate::syntax::tla::ast::{Access, Binder, Bound, Expr, ExprKind, Name, Subscripted, Update};
use crate::syntax::tla::tree::{Address, domains};
use itertools::Itertools;

impl<'a> Analyser<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Levels {
        let levels = self.form(expr);
        self.remember(expr, levels.into()).body
    }

    /// The argument for a parameter of this arity.
    pub(super) fn argument(&mut self, arg: &'a Expr, arity: usize) -> Operator {
        let operator = match &arg.kind {
            _ if arity == 0 => return self.expr(arg).into(),
            ExprKind::Lambda(names, body) => self.bound_in(Enclosure::Lambda(names), body),
            ExprKind::Apply(..) | ExprKind::Path(_) => match self.reference(arg, Usage::Operator) {
                Some(found) => found.operator,
                None => return Operator::default(),
            },
            _ => Operator::default(),
        };
        if operator.has_arity(arity) || self.is_hidden(arg) {
            return self.remember(arg, operator);
        }
        let message = format!("expected an operator that takes {}", count(arity, "argument"));
        let help = match operator.formals.len() {
            0 => "pass an operator's name without arguments, or a `LAMBDA`".into(),
            own if own == arity => "an operator that takes operators cannot be passed".into(),
            own => format!("this one takes {own}"),
        };
        self.error(Diagnostic::error(arg.span, message).with_help(help));
        Operator::default()
    }

    /// Looks for errors in an argument whose parameter is not known.
    pub(super) fn stray_argument(&mut self, arg: &'a Expr) {
        let arity = match &arg.kind {
            ExprKind::Lambda(names, _) => names.len(),
            ExprKind::Apply(_, args) if !args.is_empty() => 0,
            ExprKind::Apply(..) | ExprKind::Path(_) if arg.children().is_empty() => {
                return drop(self.reference(arg, Usage::Operator));
            }
            _ => 0,
        };
        self.argument(arg, arity);
    }

    fn remember(&mut self, expr: &Expr, operator: Operator) -> Operator {
        if !self.scope.built_in {
            self.operators.insert(Address::of(expr), operator.clone());
        }
        operator
    }

    fn form(&mut self, expr: &'a Expr) -> Levels {
        let span = expr.span;
        let (role, what) = match &expr.kind {
            ExprKind::Integer(_) | ExprKind::Decimal(_) | ExprKind::String(_) => {
                return Levels::default();
            }
            ExprKind::Apply(..) | ExprKind::Path(_) => return self.application(expr),
            ExprKind::Junction { items, .. } => return self.connective(items, span),
            ExprKind::Let(units, body) => return self.let_in(expr, units, body),
            ExprKind::Bind(binder, bounds, body) => {
                return self.binder(*binder, bounds, body, span);
            }
            ExprKind::Except(function, updates) => return self.except(function, updates, span),
            ExprKind::Subscripted { form, action, subscript } => {
                return self.subscripted(*form, action, subscript, span);
            }
            ExprKind::Label { name, params, body } => {
                return self.label(name, params, Part::Expr(body), |this| this.expr(body));
            }
            ExprKind::Lambda(..) => {
                let message = "`LAMBDA` stands only where an operator is expected as an argument";
                self.error(Diagnostic::error(span, message));
                return Levels::default();
            }
            ExprKind::If(..) | ExprKind::Case { .. } => (FORMULA, ""),
            ExprKind::Record(fields) => {
                self.check_distinct(fields);
                (FORMULA, "")
            }
            ExprKind::RecordSet(fields) => {
                self.check_distinct(fields);
                (VALUE, "the set of a field")
            }
            ExprKind::Index(function, keys) => {
                self.check_keys(function, keys.len(), span);
                (VALUE, "a function or its argument")
            }
            ExprKind::Field(..) => (VALUE, "a record"),
            ExprKind::Set(_) | ExprKind::Tuple(_) => (VALUE, "an element"),
            ExprKind::Product(_) | ExprKind::FunctionSet(..) => (VALUE, "a set"),
        };
        self.parts(expr.children(), role, (span, what))
    }

    pub(super) fn parts(
        &mut self,
        parts: impl IntoIterator<Item = &'a Expr>,
        role: Role,
        place: (Span, &str),
    ) -> Levels {
        let mut whole = Levels::default();
        for part in parts {
            let part = self.expr(part);
            self.fit(&mut whole, &part, role, place);
        }
        whole.settled()
    }

    fn application(&mut self, expr: &'a Expr) -> Levels {
        let known = match &expr.kind {
            ExprKind::Apply(name, _) if &*name.text == "@" => match &self.scope.continued {
                Some((at, side)) if *at == Address::of(expr) => Some(side.clone()),
                _ => self.scope.old_value.clone(),
            },
            ExprKind::Apply(name, args) => self.core_application(&name.text, args, expr.span),
            _ => None,
        };
        known
            .or_else(|| Some(self.reference(expr, Usage::Expression)?.operator.body))
            .unwrap_or_default()
    }

    fn check_distinct(&mut self, fields: &[(Name, Expr)]) {
        for (name, _) in fields.iter().duplicates_by(|field| &field.0.text) {
            let message = format!("the field `{}` is given twice", name.text);
            self.error(Diagnostic::error(name.span, message));
        }
    }

    /// One key may be a tuple of all that a function takes.
    fn check_keys(&mut self, function: &Expr, keys: usize, span: Span) {
        if let Some(symbol) = self.bare_symbol(function).filter(|_| keys > 1)
            && symbol.substitutions.is_empty()
            && let Inside::Text(text) = &symbol.meaning.inside
            && let Part::Function(name, bounds, _) = text.part
            && bounds.len() != keys
        {
            let takes = count(bounds.len(), "argument");
            let message =
                format!("the function `{}` takes {takes}, but is given {keys}", name.text);
            self.error(
                Diagnostic::error(span, message).with_related(name.span, "it is defined here"),
            );
        }
    }

    pub(super) fn domains(&mut self, bounds: &'a [Bound], span: Span) -> Levels {
        self.parts(domains(bounds), VALUE, (span, "the set of a bound variable"))
    }

    /// The body as an operator of the names that the enclosure binds.
    pub(super) fn bound_in(&mut self, enclosure: Enclosure<'a>, body: &'a Expr) -> Operator {
        self.scoped(|this| {
            let names = enclosure.names().into_iter();
            let formals = names.map(|(name, arity)| this.bind(name, arity)).collect();
            Operator { formals, body: this.enclosed(enclosure, |this| this.expr(body)) }
        })
    }

    fn binder(
        &mut self,
        binder: Binder,
        bounds: &'a [Bound],
        body: &'a Expr,
        span: Span,
    ) -> Levels {
        let mut whole = self.domains(bounds, span);
        let body = self.bound_in(Enclosure::Bounds(bounds), body);
        let (role, what) = match binder {
            Binder::Forall | Binder::Exists
                if (whole.level, body.body.level) == (Action, Temporal) =>
            {
                let what = "the set of a quantifier around a temporal formula";
                self.level_error(misfit(span, what, &whole));
                (FORMULA, "")
            }
            Binder::Forall | Binder::Exists | Binder::Function => (FORMULA, ""),
            Binder::TemporalForall | Binder::TemporalExists => {
                whole = own_level(Temporal, span);
                (modal(Temporal), "")
            }
            Binder::Choose | Binder::Filter => (VALUE, "the condition on an element"),
            Binder::Map => (VALUE, "an element"),
        };
        self.fit(&mut whole, &body.closed(), role, (span, what));
        whole.settled()
    }

    /// In each update, `@` has the level of all that comes before it.
    fn except(&mut self, function: &'a Expr, updates: &'a [Update], span: Span) -> Levels {
        let place = (span, "a part of an `EXCEPT`");
        let mut whole = self.parts([function], VALUE, place);
        for Update { path, value } in updates {
            let keys = path.iter().flat_map(|access| match access {
                Access::Index(keys) => &keys[..],
                Access::Field(_) => &[],
            });
            let keys = self.parts(keys, VALUE, place);
            let outer = self.scope.old_value.replace(whole.clone());
            whole.add(&self.parts([value], VALUE, place), Role::WHOLE);
            self.scope.old_value = outer;
            whole = whole.with(&keys, Role::WHOLE);
        }
        whole
    }

    fn subscripted(
        &mut self,
        form: Subscripted,
        action: &'a Expr,
        subscript: &'a Expr,
        span: Span,
    ) -> Levels {
        let (level, role) = match form {
            Subscripted::Square | Subscripted::Angle => (Action, modal(Action)),
            Subscripted::WeakFairness | Subscripted::StrongFairness => (Temporal, ENABLED),
        };
        let of_subscript = Role { most: Some(State), ..role };
        own_level(level, span)
            .with(&self.parts([action], role, (span, "an action")), Role::WHOLE)
            .with(&self.parts([subscript], of_subscript, (span, "a subscript")), Role::WHOLE)
    }
}
