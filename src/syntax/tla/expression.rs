//! Expressions: the choice of an operand by its first token, and the forms that start with a keyword
//! or a bullet. Those end where their last expression does, as far to the right as possible.

use super::ast::{Binder, Bound, Expr, ExprKind, Junction, Pattern, Unit};
use super::bounds::{Domains, bounds, pattern};
use super::precedence::{self, Operand};
use super::rule::{
    Bullet, Context, Reader, Rule, after, enclosed, identifier, list, nesting, node, rule, token,
};
use super::token::{Kind, Token};
use super::{brackets, definition, reference};
use chumsky::Parser;
use std::sync::Arc;

pub fn expression<'t>() -> Rule<'t, Expr> {
    let plain = |chain: Rule<'t, Operand>| chain.map(|operand| operand.expr).boxed();
    plain(nesting(|chain| {
        let expr = plain(chain.clone());
        precedence::chain(chain, expr.clone(), atom(expr))
    }))
}

pub fn can_start(token: Token) -> bool {
    use Kind::*;
    token.operator.is_some()
        || matches!(token.kind, Identifier | Integer | Decimal | String | StepName)
        || matches!(token.kind, LeftParen | LeftBracket | LeftBrace | LeftAngle)
        || matches!(token.kind, If | Case | Let | Choose | WeakFairness | StrongFairness)
        || matches!(token.kind, Forall | Exists | TemporalForall | TemporalExists)
}

fn atom<'t>(expr: Rule<'t, Expr>) -> Rule<'t, Expr> {
    let reference = reference::reference(expr.clone());
    let bracketed = brackets::bracketed(expr.clone(), reference.clone());
    let fairness = brackets::fairness(expr.clone(), reference.clone(), bracketed.clone());
    let bullets = bulleted_list(expr.clone());
    let conditional = conditional(expr.clone());
    let case = case(expr.clone());
    let let_in = let_in(expr.clone());
    let binder = binder(expr);
    node(rule(move |input| match input.kind() {
        Kind::Identifier | Kind::StepName => input.parse(&reference),
        Kind::Integer => Ok(ExprKind::Integer(input.take_integer())),
        Kind::String => Ok(ExprKind::String(input.take_word().text)),
        Kind::Decimal => {
            let span = input.advance().span;
            Ok(ExprKind::Decimal(input.spelling(span).into()))
        }
        Kind::LeftParen | Kind::LeftBracket | Kind::LeftBrace | Kind::LeftAngle => {
            input.parse(&bracketed)
        }
        Kind::AndBullet | Kind::OrBullet => input.parse(&bullets),
        Kind::If => input.parse(&conditional),
        Kind::Case => input.parse(&case),
        Kind::Let => input.parse(&let_in),
        Kind::Forall
        | Kind::Exists
        | Kind::TemporalForall
        | Kind::TemporalExists
        | Kind::Choose => input.parse(&binder),
        Kind::WeakFairness | Kind::StrongFairness => input.parse(&fairness),
        _ if reference::at_nonfix(input) => input.parse(&reference),
        _ => Err(input.expected("an expression").into()),
    }))
}

fn bulleted_list<'t>(expr: Rule<'t, Expr>) -> Rule<'t, ExprKind> {
    rule(move |input| {
        let Token { kind, column, .. } = input.look(0);
        let mut items = Vec::new();
        while input.kind() == kind && input.look(0).column == column {
            let bullet = Some(Bullet { column, span: input.advance().span });
            let context = Context { bullet, ..*input.ctx() };
            items.push(input.parse((&expr).with_ctx(context))?);
        }
        let junction = if kind == Kind::AndBullet { Junction::And } else { Junction::Or };
        Ok(ExprKind::Junction { junction, bulleted: true, items })
    })
}

fn conditional<'t>(expr: Rule<'t, Expr>) -> Rule<'t, ExprKind> {
    let part = expr.map(Box::new).boxed();
    let up_to_else = part.clone().then(enclosed(Kind::Then, part.clone(), Kind::Else));
    token(Kind::If)
        .ignore_then(up_to_else)
        .then(part)
        .map(|((condition, then), otherwise)| ExprKind::If(condition, then, otherwise))
        .boxed()
}

fn case<'t>(expr: Rule<'t, Expr>) -> Rule<'t, ExprKind> {
    let result = token(Kind::Arrow).ignore_then(expr.clone()).boxed();
    let arm = expr.then(result.clone()).boxed();
    rule(move |input| {
        input.expect(Kind::Case)?;
        let mut arms = vec![input.parse(&arm)?];
        let mut other = None;
        while other.is_none() && input.eat(Kind::Square) {
            if input.eat(Kind::Other) {
                other = Some(Box::new(input.parse(&result)?));
            } else {
                arms.push(input.parse(&arm)?);
            }
        }
        Ok(ExprKind::Case { arms, other })
    })
}

fn let_in<'t>(expr: Rule<'t, Expr>) -> Rule<'t, ExprKind> {
    let definition = definition::definition(expr.clone());
    let declarations = list(definition::declaration());
    let units = rule(move |input| {
        let mut units = Vec::new();
        loop {
            if input.eat(Kind::Recursive) {
                units.push(Unit::Recursive(input.parse(&declarations)?));
            } else if matches!(input.kind(), Kind::Head | Kind::Local) {
                let local = input.eat(Kind::Local);
                units.push(Unit::Definition { local, definition: input.parse(&definition)? });
            } else if let Some(error) = definition::mistyped(input) {
                return Err(error.into());
            } else if units.is_empty() {
                return Err(input.expected("a definition").into());
            } else {
                return Ok(units);
            }
        }
    });
    enclosed(Kind::Let, units, Kind::In)
        .then(expr)
        .map(|(units, body)| ExprKind::Let(units, Box::new(body)))
        .boxed()
}

fn binder<'t>(expr: Rule<'t, Expr>) -> Rule<'t, ExprKind> {
    let quantified = bounds(expr.clone(), Domains::Optional);
    let unbounded = |name| Bound { pattern: Pattern::Name(name), domain: None };
    let temporal = list(identifier().map(unbounded).boxed());
    let chosen = pattern()
        .then(after(Kind::Member, expr.clone()))
        .map(|(pattern, domain)| vec![Bound { pattern, domain: domain.map(Arc::new) }])
        .boxed();
    rule(move |input| {
        let opener = input.advance();
        let (binder, bounds) = match opener.kind {
            Kind::Forall => (Binder::Forall, &quantified),
            Kind::Exists => (Binder::Exists, &quantified),
            Kind::TemporalForall => (Binder::TemporalForall, &temporal),
            Kind::TemporalExists => (Binder::TemporalExists, &temporal),
            _ => (Binder::Choose, &chosen),
        };
        let bounds = input.parse(bounds)?;
        input.close(opener, Kind::Colon)?;
        Ok(ExprKind::Bind(binder, bounds, Box::new(input.parse(&expr)?)))
    })
}
