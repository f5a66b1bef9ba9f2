//! Expressions in brackets, and those with a subscript.
//!
//! Many forms share an opening bracket. Each is left-factored: its first expression is parsed once,
//! and the token after it decides.

use super::ast::{
    Access, Binder, Bound, Expr, ExprKind, Name, Pattern, SelectorKind, Subscripted, Update,
};
use super::bounds::{Domains, at_bound, bounds};
use super::precedence::bare_name;
use super::rule::{Reader, Rule, after, enclosed, list, nesting, node, rule, token};
use super::token::Kind;
use crate::diagnostic::Diagnostic;
use chumsky::Parser;
use std::sync::Arc;

/// What starts with `(`, `[`, `{` or `<<`.
pub fn bracketed<'t>(expr: Rule<'t, Expr>, reference: Rule<'t, ExprKind>) -> Rule<'t, ExprKind> {
    let subscript =
        nesting(|subscript| subscript_of(reference, any_bracket(expr.clone(), subscript)));
    any_bracket(expr, subscript)
}

fn any_bracket<'t>(expr: Rule<'t, Expr>, subscript: Rule<'t, Expr>) -> Rule<'t, ExprKind> {
    let parenthesized = enclosed(Kind::LeftParen, expr.clone(), Kind::RightParen);
    let square = square(expr.clone(), subscript.clone());
    let angle = angle(expr.clone(), subscript);
    let braces = enclosed(Kind::LeftBrace, set_contents(expr), Kind::RightBrace);
    rule(move |input| match input.kind() {
        Kind::LeftParen => Ok(input.parse(&parenthesized)?.kind),
        Kind::LeftBracket => input.parse(&square),
        Kind::LeftAngle => input.parse(&angle),
        Kind::LeftBrace => input.parse(&braces),
        _ => Err(input.expected("a subscript, such as `vars` or `<<x, y>>`").into()),
    })
}

fn subscript_of<'t>(
    reference: Rule<'t, ExprKind>,
    bracketed: Rule<'t, ExprKind>,
) -> Rule<'t, Expr> {
    node(rule(move |input| match input.kind() {
        Kind::Identifier => input.parse(&reference),
        _ => input.parse(&bracketed),
    }))
}

fn subscripted(form: Subscripted, action: Expr, subscript: Expr) -> ExprKind {
    ExprKind::Subscripted { form, action: Box::new(action), subscript: Box::new(subscript) }
}

fn square<'t>(expr: Rule<'t, Expr>, subscript: Rule<'t, Expr>) -> Rule<'t, ExprKind> {
    let function = bounds(expr.clone(), Domains::Required)
        .then_ignore(token(Kind::MapsTo))
        .then(expr.clone())
        .map(|(bounds, body)| ExprKind::Bind(Binder::Function, bounds, Box::new(body)))
        .boxed();
    let record = fields(Kind::MapsTo, expr.clone());
    let record_set = fields(Kind::Colon, expr.clone());
    let updates = list(update(expr.clone()));
    rule(move |input| {
        let opener = input.advance();
        let after_word = input.look(0).is_word().then(|| input.look(1).kind);
        let kind = match after_word {
            Some(Kind::MapsTo) => ExprKind::Record(input.parse(&record)?),
            Some(Kind::Colon) => ExprKind::RecordSet(input.parse(&record_set)?),
            _ if at_bound(input) => input.parse(&function)?,
            _ => {
                let first = input.parse(&expr)?;
                if input.eat(Kind::Except) {
                    ExprKind::Except(Box::new(first), input.parse(&updates)?)
                } else if input.eat(Kind::Arrow) {
                    ExprKind::FunctionSet(Box::new(first), Box::new(input.parse(&expr)?))
                } else if input.eat(Kind::RightBracketSub) {
                    return Ok(subscripted(Subscripted::Square, first, input.parse(&subscript)?));
                } else {
                    let error = input.expected("`EXCEPT`, `->` or `]_`");
                    return Err(error.with_related(opener.span, "to go with this `[`").into());
                }
            }
        };
        input.close(opener, Kind::RightBracket)?;
        Ok(kind)
    })
}

fn fields<'t>(separator: Kind, expr: Rule<'t, Expr>) -> Rule<'t, Vec<(Name, Expr)>> {
    list(field().then_ignore(token(separator)).then(expr).boxed())
}

fn field<'t>() -> Rule<'t, Name> {
    rule(|input| match input.word("the name of a field")? {
        name if &*name.text == "@" => {
            Err(Diagnostic::error(name.span, "`@` cannot be the name of a field").into())
        }
        name => Ok(name),
    })
}

fn update<'t>(expr: Rule<'t, Expr>) -> Rule<'t, Update> {
    let indices = enclosed(Kind::LeftBracket, list(expr.clone()), Kind::RightBracket);
    let field = after(Kind::Dot, field());
    let path = rule(move |input| {
        let mut path = Vec::new();
        loop {
            if input.kind() == Kind::LeftBracket {
                path.push(Access::Index(input.parse(&indices)?));
            } else if let Some(name) = input.parse(&field)? {
                path.push(Access::Field(name));
            } else if path.is_empty() {
                return Err(input.expected("`[` or `.`").into());
            } else {
                return Ok(path);
            }
        }
    });
    enclosed(Kind::Bang, path, Kind::Equals)
        .then(expr)
        .map(|(path, value)| Update { path, value })
        .boxed()
}

fn angle<'t>(expr: Rule<'t, Expr>, subscript: Rule<'t, Expr>) -> Rule<'t, ExprKind> {
    let items = list(expr);
    rule(move |input| {
        let opener = input.advance();
        let items = match input.kind() {
            Kind::RightAngle => Vec::new(),
            _ => input.parse(&items)?,
        };
        if !input.eat(Kind::RightAngleSub) {
            input.close(opener, Kind::RightAngle)?;
            return Ok(ExprKind::Tuple(items));
        }
        let Ok([action]) = <[Expr; 1]>::try_from(items) else {
            let message = "`<<A>>_v` takes one action, not a tuple";
            return Err(Diagnostic::error(input.since(opener.span), message).into());
        };
        Ok(subscripted(Subscripted::Angle, action, input.parse(&subscript)?))
    })
}

fn set_contents<'t>(expr: Rule<'t, Expr>) -> Rule<'t, ExprKind> {
    let items = list(expr.clone());
    let bounds = bounds(expr.clone(), Domains::Required);
    rule(move |input| {
        if input.kind() == Kind::RightBrace {
            return Ok(ExprKind::Set(Vec::new()));
        }
        let starts_with_bound = at_bound(input);
        let mut items = input.parse(&items)?;
        if items.len() > 1 || !input.eat(Kind::Colon) {
            return Ok(ExprKind::Set(items));
        }
        let first = items.remove(0);
        if !starts_with_bound {
            return Ok(ExprKind::Bind(Binder::Map, input.parse(&bounds)?, Box::new(first)));
        }
        let span = first.span;
        let bound = as_bound(first).ok_or_else(|| {
            Diagnostic::error(span, r"expected `x \in S` before the `:` of a set filter").with_help(
                "a condition goes after the `:`; to collect these values, add parentheses",
            )
        })?;
        Ok(ExprKind::Bind(Binder::Filter, vec![bound], Box::new(input.parse(&expr)?)))
    })
}

fn as_bound(membership: Expr) -> Option<Bound> {
    let ExprKind::Apply(operator, operands) = membership.kind else { return None };
    let [element, domain] = <[Expr; 2]>::try_from(operands).ok()?;
    let pattern = match element.kind {
        ExprKind::Tuple(items) => {
            Pattern::Tuple(items.into_iter().map(bare_name).collect::<Option<_>>()?)
        }
        _ => Pattern::Name(bare_name(element)?),
    };
    (&*operator.text == r"\in").then(|| Bound { pattern, domain: Some(Arc::new(domain)) })
}

/// `WF_v(A)`. The subscript is read first, as `v(A)`, and gives up its argument if no other follows.
pub fn fairness<'t>(
    expr: Rule<'t, Expr>,
    reference: Rule<'t, ExprKind>,
    bracketed: Rule<'t, ExprKind>,
) -> Rule<'t, ExprKind> {
    let subscript = subscript_of(reference, bracketed);
    let action = enclosed(Kind::LeftParen, expr, Kind::RightParen);
    rule(move |input| {
        let form = match input.advance().kind {
            Kind::WeakFairness => Subscripted::WeakFairness,
            _ => Subscripted::StrongFairness,
        };
        let is_named = input.kind() == Kind::Identifier;
        let mut subscript = input.parse(&subscript)?;
        if is_named
            && input.kind() != Kind::LeftParen
            && let Some(action) = take_argument(&mut subscript)
        {
            return Ok(subscripted(form, action, subscript));
        }
        Ok(subscripted(form, input.parse(&action)?, subscript))
    })
}

fn take_argument(reference: &mut Expr) -> Option<Expr> {
    let (name, arguments) = match &mut reference.kind {
        ExprKind::Apply(name, arguments) => (name, arguments),
        ExprKind::Path(selectors) => {
            let last = selectors.last_mut()?;
            let SelectorKind::Named(name, arguments) = &mut last.kind else { return None };
            last.span = name.span;
            (name, arguments)
        }
        _ => return None,
    };
    reference.span = reference.span.to(name.span);
    if arguments.len() == 1 { arguments.pop() } else { None }
}
