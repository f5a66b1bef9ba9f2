//! Definitions, declarations and instances.

use super::ast::{Declaration, Definition, Expr, Instance, Name};
use super::bounds::{Domains, bounds};
use super::reference::argument;
use super::rule::{Input, Reader, Rule, after, enclosed, list, parenthesized_list, rule, token};
use super::token::Kind;
use crate::diagnostic::Diagnostic;
use chumsky::Parser;

pub fn definition<'t>(expr: Rule<'t, Expr>) -> Rule<'t, Definition> {
    let bounds = bounds(expr.clone(), Domains::Required);
    let bounds = enclosed(Kind::LeftBracket, bounds, Kind::RightBracket);
    let head = operator_head();
    let instance = instance(expr.clone());
    rule(move |input| {
        input.expect(Kind::Head)?;
        if input.look(1).kind == Kind::LeftBracket {
            let (name, bounds) = (input.identifier()?, input.parse(&bounds)?);
            input.expect(Kind::Defines)?;
            return Ok(Definition::Function { name, bounds, body: input.parse(&expr)? });
        }
        let (name, params) = input.parse(&head)?;
        input.expect(Kind::Defines)?;
        Ok(match input.kind() {
            Kind::Instance => {
                Definition::Instance { name, params, instance: input.parse(&instance)? }
            }
            _ => Definition::Operator { name, params, body: input.parse(&expr)? },
        })
    })
}

/// `F(x, G(_))`, `-. x`, `x + y` or `x ^+`
fn operator_head<'t>() -> Rule<'t, (Name, Vec<Declaration>)> {
    let params = parenthesized_list(declaration());
    let param = |name| Declaration { name, arity: 0 };
    rule(move |input| {
        if input.look(0).is_prefix() {
            return Ok((input.take_name(), vec![param(input.identifier()?)]));
        }
        let first = input.identifier()?;
        Ok(match input.look(0) {
            next if next.is_infix() => {
                (input.take_name(), vec![param(first), param(input.identifier()?)])
            }
            next if next.is_postfix() => (input.take_name(), vec![param(first)]),
            _ => (first, input.parse(&params)?),
        })
    })
}

/// `x`, `F(_, _)`, `-. _`, `_ + _` or `_ ^+`
pub fn declaration<'t>() -> Rule<'t, Declaration> {
    let placeholders = parenthesized_list(token(Kind::Underscore));
    rule(move |input| {
        if input.look(0).is_prefix() && input.look(1).kind == Kind::Underscore {
            let name = input.take_name();
            input.skip();
            return Ok(Declaration { name, arity: 1 });
        }
        if !input.eat(Kind::Underscore) {
            let name = input.identifier()?;
            return Ok(Declaration { name, arity: input.parse(&placeholders)?.len() });
        }
        match input.look(0) {
            next if next.is_postfix() => Ok(Declaration { name: input.take_name(), arity: 1 }),
            next if next.is_infix() => {
                let name = input.take_name();
                input.expect(Kind::Underscore)?;
                Ok(Declaration { name, arity: 2 })
            }
            _ => Err(input.expected("an infix or postfix operator").into()),
        }
    })
}

pub fn instance<'t>(expr: Rule<'t, Expr>) -> Rule<'t, Instance> {
    let target = rule(|input| match input.look(0).operator {
        Some(_) => Ok(input.take_name()),
        None => input.identifier(),
    });
    let substitution = target.then_ignore(token(Kind::LeftArrow)).then(argument(expr)).boxed();
    token(Kind::Instance)
        .ignore_then(module_name())
        .then(after(Kind::With, list(substitution)))
        .map(|(module, with)| Instance { module, substitutions: with.unwrap_or_default() })
        .boxed()
}

pub fn module_name<'t>() -> Rule<'t, Name> {
    rule(|input| input.word("the name of a module"))
}

/// The error for what comes next, if that would be a definition with `==` for its `=` or `:=`.
pub fn mistyped(input: &mut Input) -> Option<Diagnostic> {
    if input.kind() != Kind::Identifier {
        return None;
    }
    let mut depth = 0;
    let after_head = input.rest()[1..].iter().find(|token| {
        match token.kind {
            Kind::LeftParen | Kind::LeftBracket => depth += 1,
            Kind::RightParen | Kind::RightBracket => depth -= 1,
            _ => return depth <= 0,
        }
        false
    })?;
    let symbol =
        after_head.operator.map(|symbol| symbol.name).filter(|name| ["=", ":="].contains(name))?;
    let message = format!("expected `==`, found `{symbol}`");
    Some(
        Diagnostic::error(after_head.span, message)
            .with_help("a definition is written `Name == ...`"),
    )
}
