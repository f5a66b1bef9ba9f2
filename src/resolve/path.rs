//! Names with `!`: the definitions of instances, and subexpressions such as `Inv!2`.
//!
//! A subexpression is found in the definition's tree and lowered anew, in the definition's scope.

use super::Resolver;
use super::definition::defined_name;
use super::operator::{Callee, count, expected_operator};
use super::scope::{Symbol, Visibility};
use crate::diagnostic::Diagnostic;
use crate::ir::{ExprId, Kind, Level, LocalId};
use crate::source::Span;
use crate::syntax::tla::ast::{self, ExprKind, Pattern, Selector, SelectorKind, Unit};

/// A subexpression while it is being selected.
#[derive(Default)]
struct Selection {
    /// The `LET`s to put around it, outermost first.
    bindings: Vec<Vec<(LocalId, ExprId)>>,
    /// Parameters and bound variables without an argument, which make it an operator.
    open: Vec<LocalId>,
}

/// A selector with its arguments, which are lowered where the name is written.
type Step<'a> = (&'a Selector, Vec<ExprId>);

impl<'a> Resolver<'a> {
    /// The expression that a path names; or, for an arity above zero, the operator.
    pub(super) fn path(&mut self, selectors: &'a [Selector], arity: usize, span: Span) -> ExprId {
        self.try_path(selectors, arity, span).unwrap_or_else(|error| self.fail(span, error))
    }

    fn try_path(
        &mut self,
        selectors: &'a [Selector],
        arity: usize,
        span: Span,
    ) -> Result<ExprId, Diagnostic> {
        let SelectorKind::Named(name, first_args) = &selectors[0].kind else {
            return Err(Diagnostic::error(span, "a step's name stands only in a proof"));
        };
        let (mut callee, mut args, mut rest) = (self.callee(name)?, first_args, &selectors[1..]);
        while let (Some(Symbol::Instance(instance)), Some(next)) =
            (callee.symbol.clone(), rest.first())
        {
            let arities: Vec<_> =
                instance.params.iter().map(|p| self.program.locals[p.index()].arity).collect();
            let values = self.arguments(callee.name, &arities, args)?;
            callee.instance_args.extend(instance.params.iter().copied().zip(values));
            let SelectorKind::Named(name, next_args) = &next.kind else {
                return Err(Diagnostic::error(
                    next.span,
                    "expected the name of a definition of the instance",
                ));
            };
            let scope = &self.scopes[instance.scope.0];
            let exported =
                scope.names.iter().filter(|(_, entry)| entry.visibility == Visibility::Exported);
            let Some(entry) =
                scope.names.get(&name.text).filter(|e| e.visibility == Visibility::Exported)
            else {
                let message =
                    format!("module `{}` exports no definition of `{}`", scope.module, name.text);
                return Err(Diagnostic::error(name.span, message)
                    .suggesting(&name.text, exported.map(|e| &**e.0)));
            };
            (callee.name, callee.symbol) = (name, Some(entry.symbol.clone()));
            callee.is_qualified = true;
            (args, rest) = (next_args, &rest[1..]);
        }
        match rest {
            [] if arity == 0 => self.apply(&callee, args, span),
            [] if args.is_empty() => self.as_operator(&callee, arity, span),
            [] => Err(expected_operator(arity, span)),
            _ => self.subexpression(callee, args, rest, arity, span),
        }
    }

    fn subexpression(
        &mut self,
        callee: Callee<'a>,
        args: &'a [ast::Expr],
        selectors: &'a [Selector],
        arity: usize,
        span: Span,
    ) -> Result<ExprId, Diagnostic> {
        let args = match args {
            [] => Vec::new(),
            _ => self.arguments(callee.name, &callee.signature(), args)?,
        };
        let steps = selectors.iter().map(|selector| match &selector.kind {
            SelectorKind::Named(_, args) | SelectorKind::Arguments(args) => {
                (selector, self.exprs(args))
            }
            _ => (selector, Vec::new()),
        });
        let steps: Vec<Step> = steps.collect();
        let mut selection = Selection { bindings: vec![callee.instance_args], open: Vec::new() };
        let mut expr = self.select_in(callee.symbol, args, &steps, &mut selection, span)?;
        for bindings in selection.bindings.into_iter().rev().filter(|bindings| !bindings.is_empty())
        {
            expr = self.program.add(Kind::Let(bindings.into(), expr), span);
        }
        match selection.open.len() {
            0 if arity == 0 => Ok(expr),
            open if open == arity => {
                Ok(self.program.add(Kind::Lambda(selection.open.into(), expr), span))
            }
            open => {
                let message =
                    format!("this subexpression takes {}, not {arity}", count(open, "argument"));
                Err(Diagnostic::error(span, message))
            }
        }
    }

    fn select_in(
        &mut self,
        symbol: Option<Symbol<'a>>,
        args: Vec<ExprId>,
        steps: &[Step<'a>],
        selection: &mut Selection,
        span: Span,
    ) -> Result<ExprId, Diagnostic> {
        match symbol {
            Some(
                Symbol::Def { origin: Some(origin), .. }
                | Symbol::Local { origin: Some(origin), .. },
            ) => {
                selection.give(&origin.params, &args, span)?;
                self.elsewhere(origin.view, origin.locals.clone(), |this| {
                    this.select(origin.body, steps, selection)
                })
            }
            Some(Symbol::Def { def, .. }) if self.program.def(def).body.is_some() => {
                let what = "a subexpression of a function definition or of `ASSUME ... PROVE`";
                Ok(self.program.add(Kind::Unsupported(what, Level::Constant), span))
            }
            _ => Err(Diagnostic::error(span, "only a defined operator has subexpressions")),
        }
    }

    fn select(
        &mut self,
        expr: &'a ast::Expr,
        steps: &[Step<'a>],
        selection: &mut Selection,
    ) -> Result<ExprId, Diagnostic> {
        let Some(((selector, args), rest)) = steps.split_first() else {
            return Ok(self.expr(expr));
        };
        let span = selector.span;
        let missing = || {
            Diagnostic::error(span, "there is no such subexpression")
                .with_related(expr.span, "in this")
        };
        match (&selector.kind, &expr.kind) {
            (SelectorKind::Whole, _) => self.select(expr, rest, selection),
            (SelectorKind::Named(name, _), ExprKind::Let(units, _)) if defines(units, name) => {
                selection.bindings.push(self.let_units(units));
                let symbol = self.lookup(&name.text).map(|found| found.0.clone());
                self.select_in(symbol, args.clone(), rest, selection, span)
            }
            (SelectorKind::Named(name, _), ExprKind::Label { name: label, body, .. })
                if label.text != name.text =>
            {
                self.select(body, steps, selection)
            }
            (SelectorKind::Named(name, _), _) => {
                let (body, params) = self.enter_label(expr, name, selection).ok_or_else(missing)?;
                let locals = params.iter().filter_map(|param| match self.lookup(&param.text) {
                    Some((Symbol::Local { local, .. }, _)) => Some(*local),
                    _ => None,
                });
                selection.give(&locals.collect::<Vec<_>>(), args, span)?;
                self.select(body, rest, selection)
            }
            (_, ExprKind::Label { body, .. }) => self.select(body, steps, selection),
            (SelectorKind::Arguments(_) | SelectorKind::Body, ExprKind::Bind(_, bounds, body)) => {
                let locals = self.bind_all(bounds);
                selection.give(&locals, args, span)?;
                self.select(body, rest, selection)
            }
            (_, ExprKind::Case { arms, other }) => {
                let other = other.iter().map(|other| vec![None, Some(&**other)]);
                let arms: Vec<_> =
                    arms.iter().map(|arm| vec![Some(&arm.0), Some(&arm.1)]).chain(other).collect();
                let arm = &arms[position(&selector.kind, arms.len()).ok_or_else(missing)?];
                let ((side, _), rest) = rest.split_first().ok_or_else(missing)?;
                let part =
                    position(&side.kind, 2).and_then(|side| arm[side]).ok_or_else(missing)?;
                self.select(part, rest, selection)
            }
            (_, ExprKind::Junction { junction, bulleted: false, items }) => self
                .select_in_chain(*junction, items, steps, selection)
                .unwrap_or_else(|| Err(missing())),
            (_, ExprKind::Field(_, field))
                if position(&selector.kind, 2) == Some(1) && rest.is_empty() =>
            {
                Ok(self.field(field))
            }
            _ => {
                if let ExprKind::Let(units, _) = &expr.kind {
                    selection.bindings.push(self.let_units(units));
                }
                let operands = operands(expr);
                let operand =
                    operands[position(&selector.kind, operands.len()).ok_or_else(missing)?];
                self.select(operand, rest, selection)
            }
        }
    }

    /// `a /\ b /\ c` has two operands, of which the first is `a /\ b`.
    fn select_in_chain(
        &mut self,
        junction: ast::Junction,
        items: &'a [ast::Expr],
        steps: &[Step<'a>],
        selection: &mut Selection,
    ) -> Option<Result<ExprId, Diagnostic>> {
        let (last, front) = items.split_last()?;
        Some(match steps.split_first() {
            _ if front.is_empty() => self.select(last, steps, selection),
            None => Ok(self.junction(junction, items, items[0].span.to(last.span))),
            Some((step, rest)) if position(&step.0.kind, 2)? == 1 => {
                self.select(last, rest, selection)
            }
            Some((_, rest)) => self.select_in_chain(junction, front, rest, selection)?,
        })
    }

    fn bind_all(&mut self, bounds: &[ast::Bound]) -> Vec<LocalId> {
        let names = bounds.iter().flat_map(|bound| match &bound.pattern {
            Pattern::Name(name) => std::slice::from_ref(name),
            Pattern::Tuple(names) => names,
        });
        names.map(|name| self.bind(name, 0)).collect()
    }

    /// Finds a label, and brings into scope what is bound on the way to it.
    fn enter_label(
        &mut self,
        expr: &'a ast::Expr,
        label: &ast::Name,
        selection: &mut Selection,
    ) -> Option<(&'a ast::Expr, &'a [ast::Name])> {
        if let ExprKind::Label { name, params, body } = &expr.kind {
            return (name.text == label.text).then_some((body, params));
        }
        let inner = expr.children().into_iter().find(|child| holds_label(child, label))?;
        match &expr.kind {
            ExprKind::Bind(_, bounds, body) if std::ptr::eq(inner, &**body) => {
                drop(self.bind_all(bounds))
            }
            ExprKind::Let(units, _) => selection.bindings.push(self.let_units(units)),
            _ => {}
        }
        self.enter_label(inner, label, selection)
    }
}

impl Selection {
    fn give(&mut self, locals: &[LocalId], args: &[ExprId], span: Span) -> Result<(), Diagnostic> {
        if args.is_empty() {
            self.open.extend(locals);
        } else if args.len() == locals.len() {
            self.bindings.push(locals.iter().copied().zip(args.iter().copied()).collect());
        } else {
            let message =
                format!("expected {}, not {}", count(locals.len(), "argument"), args.len());
            return Err(Diagnostic::error(span, message));
        }
        Ok(())
    }
}

fn defines(units: &[Unit], name: &ast::Name) -> bool {
    units.iter().any(|unit| {
        matches!(unit, Unit::Definition { definition, .. } if defined_name(definition).text == name.text)
    })
}

fn holds_label(expr: &ast::Expr, label: &ast::Name) -> bool {
    match &expr.kind {
        ExprKind::Label { name, .. } => name.text == label.text,
        _ => expr.children().into_iter().any(|child| holds_label(child, label)),
    }
}

fn position(selector: &SelectorKind, operands: usize) -> Option<usize> {
    let position = match selector {
        SelectorKind::Operand(number) => number.checked_sub(1)?,
        SelectorKind::Left => 0,
        SelectorKind::Right if operands == 2 => 1,
        _ => return None,
    };
    (position < operands).then_some(position)
}

/// The operands that numbers select.
fn operands(expr: &ast::Expr) -> Vec<&ast::Expr> {
    use ast::Subscripted::{StrongFairness, WeakFairness};
    match &expr.kind {
        ExprKind::Bind(_, bounds, _) => {
            let mut domains: Vec<_> =
                bounds.iter().filter_map(|bound| bound.domain.as_deref()).collect();
            domains.dedup_by(|a, b| std::ptr::eq(*a, *b));
            domains
        }
        ExprKind::Except(function, updates) => {
            std::iter::once(&**function).chain(updates.iter().map(|update| &update.value)).collect()
        }
        ExprKind::Subscripted { form: WeakFairness | StrongFairness, action, subscript } => {
            vec![subscript, action]
        }
        _ => expr.children(),
    }
}

impl ast::Expr {
    /// The expressions directly inside this one, but for those in a `LET`'s definitions.
    pub fn children(&self) -> Vec<&ast::Expr> {
        match &self.kind {
            ExprKind::Integer(_) | ExprKind::Decimal(_) | ExprKind::String(_) => Vec::new(),
            ExprKind::Apply(_, items)
            | ExprKind::Junction { items, .. }
            | ExprKind::Set(items)
            | ExprKind::Tuple(items)
            | ExprKind::Product(items) => items.iter().collect(),
            ExprKind::Path(selectors) => {
                let args = selectors.iter().flat_map(|selector| match &selector.kind {
                    SelectorKind::Named(_, args) | SelectorKind::Arguments(args) => &args[..],
                    _ => &[],
                });
                args.collect()
            }
            ExprKind::If(test, then, otherwise) => vec![test, then, otherwise],
            ExprKind::Case { arms, other } => {
                arms.iter().flat_map(|arm| [&arm.0, &arm.1]).chain(other.as_deref()).collect()
            }
            ExprKind::Let(_, body)
            | ExprKind::Lambda(_, body)
            | ExprKind::Label { body, .. }
            | ExprKind::Field(body, _) => vec![body],
            ExprKind::Bind(_, bounds, body) => {
                bounds.iter().filter_map(|bound| bound.domain.as_deref()).chain([&**body]).collect()
            }
            ExprKind::Record(fields) | ExprKind::RecordSet(fields) => {
                fields.iter().map(|field| &field.1).collect()
            }
            ExprKind::FunctionSet(left, right)
            | ExprKind::Subscripted { action: left, subscript: right, .. } => {
                vec![left, right]
            }
            ExprKind::Index(function, keys) => std::iter::once(&**function).chain(keys).collect(),
            ExprKind::Except(function, updates) => {
                let mut children = vec![&**function];
                for update in updates {
                    for access in &update.path {
                        if let ast::Access::Index(keys) = access {
                            children.extend(keys);
                        }
                    }
                    children.push(&update.value);
                }
                children
            }
        }
    }
}
