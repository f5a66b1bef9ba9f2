//! Bound variables: `x, y \in S, <<a, b>> \in T`.

use super::ast::{Bound, Expr, Pattern};
use super::rule::{Input, Reader, Rule, enclosed_list, identifier, list, rule};
use super::token::Kind;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domains {
    Required,
    /// All the variables have a domain, or none does.
    Optional,
}

pub fn bounds<'t>(expr: Rule<'t, Expr>, domains: Domains) -> Rule<'t, Vec<Bound>> {
    let pattern = pattern();
    let names = list(identifier());
    rule(move |input| {
        let mut bounds = Vec::new();
        loop {
            let is_tuple = input.kind() == Kind::LeftAngle;
            let patterns = match is_tuple {
                true => vec![input.parse(&pattern)?],
                false => input.parse(&names)?.into_iter().map(Pattern::Name).collect(),
            };
            let may_omit = domains == Domains::Optional && bounds.is_empty() && !is_tuple;
            let domain = if may_omit && input.kind() != Kind::Member {
                None
            } else {
                input.expect(Kind::Member)?;
                Some(Arc::new(input.parse(&expr)?))
            };
            let bound = |pattern| Bound { pattern, domain: domain.clone() };
            bounds.extend(patterns.into_iter().map(bound));
            if !input.eat(Kind::Comma) {
                return Ok(bounds);
            }
        }
    })
}

pub fn pattern<'t>() -> Rule<'t, Pattern> {
    let tuple = enclosed_list(Kind::LeftAngle, identifier(), Kind::RightAngle);
    rule(move |input| match input.kind() {
        Kind::LeftAngle => input.parse(&tuple).map(Pattern::Tuple),
        _ => input.identifier().map(Pattern::Name),
    })
}

/// Whether `x \in`, `x, y \in` or `<<x, y>> \in` comes next.
pub fn at_bound(input: &mut Input) -> bool {
    let is_tuple = input.kind() == Kind::LeftAngle;
    let mut ahead = usize::from(is_tuple);
    while input.look(ahead).kind == Kind::Identifier {
        match input.look(ahead + 1).kind {
            Kind::Comma => ahead += 2,
            Kind::RightAngle => return is_tuple && input.look(ahead + 2).kind == Kind::Member,
            next => return !is_tuple && next == Kind::Member,
        }
    }
    false
}
