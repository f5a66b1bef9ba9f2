//! Names with their arguments, and paths of them: `F(a)`, `+(a, b)`, `I(a)!F`, `Inv!2`, `<1>a`.

use super::ast::{Expr, ExprKind, Selector, SelectorKind};
use super::rule::{
    Input, Outcome, Reader, Rule, identifier, list, node, parenthesized_list, rule, token,
};
use super::token::Kind;
use super::{expression, proof};
use crate::diagnostic::Diagnostic;
use chumsky::Parser;

/// Starts at an identifier, an operator symbol or the name of a step.
pub fn reference<'t>(expr: Rule<'t, Expr>) -> Rule<'t, ExprKind> {
    let arguments = parenthesized_list(argument(expr));
    rule(move |input| {
        let first = input.look(0).span;
        let kind = if input.kind() == Kind::StepName {
            SelectorKind::Step(proof::cited_step(input)?)
        } else {
            let (name, operands) = (input.take_name(), input.parse(&arguments)?);
            if input.kind() != Kind::Bang {
                return Ok(ExprKind::Apply(name, operands));
            }
            SelectorKind::Named(name, operands)
        };
        let mut path = vec![Selector { kind, span: input.since(first) }];
        while input.eat(Kind::Bang) {
            let first = input.look(0).span;
            path.push(Selector { kind: selector(input, &arguments)?, span: input.since(first) });
        }
        Ok(ExprKind::Path(path))
    })
}

fn selector<'t>(
    input: &mut Input<'t, '_>,
    arguments: &Rule<'t, Vec<Expr>>,
) -> Outcome<SelectorKind> {
    let token = input.look(0);
    let kind = match token.kind {
        Kind::LeftAngle => SelectorKind::Left,
        Kind::RightAngle => SelectorKind::Right,
        Kind::Colon => SelectorKind::Whole,
        Kind::Identifier if input.spelling(token.span) == "@" => SelectorKind::Body,
        Kind::LeftParen => return input.parse(arguments).map(SelectorKind::Arguments),
        Kind::Integer => {
            let too_large = |_| Diagnostic::error(token.span, "no expression has so many operands");
            return Ok(SelectorKind::Operand(input.take_integer().try_into().map_err(too_large)?));
        }
        // `a != b` would otherwise select the `=` of an instance `a`, and fail later and less clearly.
        Kind::Equals if expression::can_start(input.look(1)) && !at_nonfix(input) => {
            return Err(input.expected("a name or a selector after `!`").into());
        }
        kind if kind == Kind::Identifier || token.operator.is_some() => {
            return Ok(SelectorKind::Named(input.take_name(), input.parse(arguments)?));
        }
        _ => return Err(input.expected("a name or a selector after `!`").into()),
    };
    input.skip();
    Ok(kind)
}

/// Whether an operator symbol comes next that is used like a name, as in `+(a, b)`.
pub fn at_nonfix(input: &mut Input) -> bool {
    input.look(0).operator.is_some() && matches!(input.look(1).kind, Kind::LeftParen | Kind::Bang)
}

/// An expression, or an operator: a `LAMBDA` or a lone symbol.
pub fn argument<'t>(expr: Rule<'t, Expr>) -> Rule<'t, Expr> {
    let lambda = token(Kind::Lambda)
        .ignore_then(list(identifier()))
        .then_ignore(token(Kind::Colon))
        .then(expr.clone())
        .map(|(params, body)| ExprKind::Lambda(params, Box::new(body)));
    let lambda = node(lambda.boxed());
    rule(move |input| {
        let token = input.look(0);
        let takes_operand = match token.kind {
            Kind::Lambda => return input.parse(&lambda),
            _ if token.operator.is_none() => return input.parse(&expr),
            Kind::Minus | Kind::AndBullet | Kind::OrBullet => true,
            kind => token.is_prefix() && kind != Kind::Negation,
        };
        if at_nonfix(input) || (takes_operand && expression::can_start(input.look(1))) {
            return input.parse(&expr);
        }
        match input.take_name() {
            // SANY lets `×` through, to fail as an unknown name.
            name if matches!(input.spelling(name.span), r"\X" | r"\times") => {
                let message = r"`\X` is not an operator, so it cannot be an argument";
                let help = r"write `LAMBDA a, b : a \X b`";
                Err(Diagnostic::error(name.span, message).with_help(help).into())
            }
            name => Ok(Expr { kind: ExprKind::Apply(name, Vec::new()), span: token.span }),
        }
    })
}
