//! The grammar of expressions, labels and sets, which hold one another.

use super::ast::{Domain, Expr, ExprKind, Label, Part, Set};
use super::lexer::Token;
use super::rule::{Rule, after, between, list, lower, many, one_of, symbol, upper};
use chumsky::prelude::{IterParser, Parser, choice, recursive, select};
use itertools::Itertools;

/// From the loosest to the tightest, as in Java.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub struct Rules<'t> {
    pub expr: Rule<'t, Expr>,
    pub domain: Rule<'t, Domain>,
    /// `[...]`
    pub index: Rule<'t, Part>,
    pub label: Rule<'t, Label>,
    pub set: Rule<'t, Set>,
}

impl<'t> Rules<'t> {
    pub fn new() -> Self {
        let label = recursive(|label| Rules::around(label.boxed()).label).boxed();
        Rules::around(label)
    }

    /// The rules for one level, whose sets hold `inner` labels.
    fn around(inner: Rule<'t, Label>) -> Self {
        let members = list(inner.clone().then(after("\\", inner)).boxed(), ",").or_not();
        let listed = between(
            "{",
            members.map(|members| Set::Listed(members.unwrap_or_default())).boxed(),
            "}",
        );
        let set = listed.clone().or(upper("a set").map(Set::Named)).boxed();
        let expr = expression(set.clone());
        let range = expr.clone().then(after("..", expr.clone())).map(|(low, high)| match high {
            Some(high) => Domain::Range(low, high),
            None => Domain::Value(low),
        });
        let domain = listed.map(Domain::Set).or(range).boxed();
        let variable = lower("a variable").then_ignore(symbol(":")).or_not();
        let index =
            variable.then(domain.clone()).map(|(variable, domain)| Part::Index(variable, domain));
        let index = between("[", index.boxed(), "]");
        let of_set = set.clone().map(|set| Part::Index(None, Domain::Set(set)));
        let part = choice((lower("an action").map(Part::Word), of_set, index.clone()))
            .labelled("an action")
            .boxed();
        let later = many(symbol(".").ignore_then(part.clone()).or(index.clone()).boxed());
        let label = part.then(later).map_with(|(first, later), extra| Label {
            parts: std::iter::once(first).chain(later).collect(),
            span: extra.span(),
        });
        Rules { expr, domain, index, label: label.boxed(), set }
    }
}

fn expression<'t>(set: Rule<'t, Set>) -> Rule<'t, Expr> {
    let define = |expr: Rule<'t, Expr>| {
        let words = list(lower("an action"), ".")
            .map(|words| words.iter().map(|word| &word.text).join("."));
        let element =
            between("(", set.clone().then_ignore(symbol(",")).then(expr.clone()).boxed(), ")");
        let leaf = choice((
            select! { Token::Integer(number) => ExprKind::Integer(number) },
            upper("a name").or(lower("a name")).map(ExprKind::Name),
            symbol("'").ignore_then(words).map(ExprKind::Label),
            symbol("#").ignore_then(set.clone()).map(ExprKind::Count),
            symbol("@")
                .ignore_then(element)
                .map(|(set, index)| ExprKind::Element(set, index.into())),
        ));
        let operand = leaf
            .map_with(|kind, extra| Expr { kind, span: extra.span() })
            .or(between("(", expr, ")"));
        let unary =
            one_of(&["+", "-", "!"]).repeated().foldr_with(operand, |operator, operand, extra| {
                Expr { kind: ExprKind::Unary(operator, operand.into()), span: extra.span() }
            });
        OPERATORS.iter().rfold(unary.labelled("an expression").boxed(), |tighter, operators| {
            let more = one_of(operators).labelled("an operator").then(tighter.clone()).repeated();
            let join = |left: Expr, (operator, right): (_, Expr)| Expr {
                span: left.span.to(right.span),
                kind: ExprKind::Binary(operator, [left, right].into()),
            };
            tighter.foldl(more, join).boxed()
        })
    };
    recursive(|expr| define(expr.boxed())).boxed()
}
