//! The chumsky set-up that the grammars share: input, context, errors and basic combinators.
//!
//! The grammars are predictive. A rule picks its branch from the tokens ahead and never backtracks,
//! so time is linear, the first error is the one to report, and a correct text builds no errors.
//! That is why [`after`] and [`list`] stand in for chumsky's `or_not` and `separated_by`, which
//! find their end by failing.

use super::ast::{Expr, ExprKind, Name};
use super::lexer::{self, Lexed, Words};
use super::token::{Kind, Token};
use super::unexpected;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::Parsed;
use chumsky::error::LabelError;
use chumsky::input::InputRef;
use chumsky::inspector::SimpleState;
use chumsky::prelude::*;
use chumsky::util::MaybeRef;
use num_bigint::BigInt;

/// How deep brackets, lists, binders, proofs and modules may lie in one another, all counted together.
const MAX_NESTING: u32 = 1_000;

pub type Extra<'t> = extra::Full<Failure, SimpleState<State<'t>>, Context>;
pub type Input<'t, 'p> = InputRef<'t, 'p, &'t [Token], Extra<'t>>;
pub type Rule<'t, T> = Boxed<'t, 't, &'t [Token], T, Extra<'t>>;
pub type Outcome<T> = Result<T, Failure>;

pub struct State<'t> {
    text: &'t str,
    words: Words,
    nesting: u32,
    /// The height of the tallest expression since this was last reset.
    pub tallest: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The bullet of the innermost list item, which holds only tokens to the right of it.
    pub bullet: Option<Bullet>,
    /// The level of the innermost proof steps.
    pub level: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Bullet {
    pub column: u32,
    pub span: Span,
}

pub struct Failure(Box<Diagnostic>);

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure(Box::new(diagnostic))
    }
}

impl<'t> chumsky::error::Error<'t, &'t [Token]> for Failure {}

impl<'t, L> LabelError<'t, &'t [Token], L> for Failure {
    fn expected_found<E: IntoIterator<Item = L>>(
        _: E,
        found: Option<MaybeRef<'t, Token>>,
        _: SimpleSpan,
    ) -> Self {
        Diagnostic::error(found.map(|token| token.span), "unexpected text").into()
    }
}

/// Applies a rule to all the tokens of `text`.
pub fn run<'t, T: 't>(
    grammar: Rule<'t, T>,
    text: &'t str,
    lexed: &'t mut Lexed,
) -> Result<Parsed<T>, Diagnostic> {
    let words = std::mem::take(&mut lexed.words);
    let mut state = SimpleState(State { text, words, nesting: 0, tallest: 0 });
    let whole = grammar.then_ignore(token(Kind::End));
    match whole.parse_with_state(&lexed.tokens[..], &mut state).into_result() {
        Ok(tree) => Ok(Parsed { tree, words: state.0.words.into_used(), bare: Vec::new() }),
        Err(mut failures) => Err(*failures.swap_remove(0).0),
    }
}

/// What a rule can do at its place in the tokens.
pub trait Reader<'t> {
    /// The tokens that are left, offside or not.
    fn rest(&mut self) -> &'t [Token];
    /// The token `ahead` places on, as the grammar sees it. All choices are made through this.
    fn look(&mut self, ahead: usize) -> Token;
    fn kind(&mut self) -> Kind;
    fn advance(&mut self) -> Token;
    fn eat(&mut self, kind: Kind) -> bool;
    fn expect(&mut self, kind: Kind) -> Outcome<Token>;
    /// Expects the counterpart of `opener`.
    fn close(&mut self, opener: Token, kind: Kind) -> Outcome<Token>;
    /// The error for a next token that is not `what`.
    fn expected(&mut self, what: &str) -> Diagnostic;
    fn spelling(&mut self, span: Span) -> &'t str;
    /// From the start of `first` to the end of the last token taken.
    fn since(&mut self, first: Span) -> Span;
    /// Takes the next token, which is a word or a string, as a name.
    fn take_word(&mut self) -> Name;
    /// Takes the next token, which is an identifier or an operator symbol, as a name.
    fn take_name(&mut self) -> Name;
    /// Takes the next token, which is an integer.
    fn take_integer(&mut self) -> BigInt;
    fn identifier(&mut self) -> Outcome<Name>;
    /// An identifier or a keyword, as fields and modules may be named.
    fn word(&mut self, what: &str) -> Outcome<Name>;
}

impl<'t> Reader<'t> for Input<'t, '_> {
    fn rest(&mut self) -> &'t [Token] {
        let here = self.cursor();
        self.slice_from(&here..)
    }

    fn look(&mut self, ahead: usize) -> Token {
        let tokens = self.full_slice();
        let token = tokens[(self.cursor().inner() + ahead).min(tokens.len() - 1)];
        match self.ctx().bullet {
            Some(bullet) if token.column <= bullet.column => {
                Token { kind: Kind::Offside, word: None, operator: None, ..token }
            }
            _ => token,
        }
    }

    fn kind(&mut self) -> Kind {
        self.look(0).kind
    }

    fn advance(&mut self) -> Token {
        let token = self.look(0);
        self.skip();
        token
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.skip();
        }
        found
    }

    fn expect(&mut self, kind: Kind) -> Outcome<Token> {
        if self.kind() != kind {
            return Err(self.expected(&kind.describe()).into());
        }
        Ok(self.advance())
    }

    fn close(&mut self, opener: Token, kind: Kind) -> Outcome<Token> {
        if self.kind() != kind {
            let (open, close) = (self.spelling(opener.span), kind.describe());
            let note = format!("this `{open}` has no {close}");
            return Err(self.expected(&close).with_related(opener.span, note).into());
        }
        Ok(self.advance())
    }

    fn expected(&mut self, what: &str) -> Diagnostic {
        let (at, bullet) = (*self.cursor().inner(), self.ctx().bullet);
        let (before, rest) = self.full_slice().split_at(at);
        unexpected::explain(self.state().text, before.last(), &rest[0], bullet, what)
    }

    fn spelling(&mut self, span: Span) -> &'t str {
        &self.state().text[span.start as usize..span.end as usize]
    }

    fn since(&mut self, first: Span) -> Span {
        first.to(self.full_slice()[self.cursor().inner() - 1].span)
    }

    fn take_word(&mut self) -> Name {
        let token = self.advance();
        let word = token.word.expect("the caller has looked at the token");
        Name { text: self.state().words.take(word), span: token.span }
    }

    fn take_name(&mut self) -> Name {
        match self.look(0).operator {
            Some(operator) => Name { text: operator.name.into(), span: self.advance().span },
            None => self.take_word(),
        }
    }

    fn take_integer(&mut self) -> BigInt {
        let span = self.advance().span;
        let value = match self.spelling(span).as_bytes() {
            [b'\\', letter, digits @ ..] => {
                lexer::radix(*letter).and_then(|radix| BigInt::parse_bytes(digits, radix))
            }
            digits => BigInt::parse_bytes(digits, 10),
        };
        value.expect("the lexer has checked the digits")
    }

    fn identifier(&mut self) -> Outcome<Name> {
        match self.look(0) {
            Token { kind: Kind::Identifier, .. } => Ok(self.take_word()),
            token if token.is_word() => {
                let help = format!("`{}` is a keyword", self.spelling(token.span));
                Err(self.expected("a name").with_help(help).into())
            }
            _ => Err(self.expected("a name").into()),
        }
    }

    fn word(&mut self, what: &str) -> Outcome<Name> {
        if !self.look(0).is_word() {
            return Err(self.expected(what).into());
        }
        Ok(self.take_word())
    }
}

/// A rule that looks ahead to choose among other rules.
pub fn rule<'t, T: 't>(
    parse: impl Fn(&mut Input<'t, '_>) -> Outcome<T> + Clone + 't,
) -> Rule<'t, T> {
    custom(parse).boxed()
}

pub fn token<'t>(kind: Kind) -> Rule<'t, Token> {
    rule(move |input| input.expect(kind))
}

pub fn identifier<'t>() -> Rule<'t, Name> {
    rule(|input| input.identifier())
}

/// `item`, if `kind` comes first.
pub fn after<'t, T: 't>(kind: Kind, item: Rule<'t, T>) -> Rule<'t, Option<T>> {
    rule(move |input| input.eat(kind).then(|| input.parse(&item)).transpose())
}

/// One or more items with commas between them.
pub fn list<'t, T: 't>(item: Rule<'t, T>) -> Rule<'t, Vec<T>> {
    rule(move |input| {
        let mut items = vec![input.parse(&item)?];
        while input.eat(Kind::Comma) {
            items.push(input.parse(&item)?);
        }
        Ok(items)
    })
}

pub fn enclosed<'t, T: 't>(open: Kind, inner: Rule<'t, T>, close: Kind) -> Rule<'t, T> {
    rule(move |input| {
        let opener = input.expect(open)?;
        let value = input.parse(&inner)?;
        input.close(opener, close)?;
        Ok(value)
    })
}

/// Any number of items between brackets.
pub fn enclosed_list<'t, T: 't>(open: Kind, item: Rule<'t, T>, close: Kind) -> Rule<'t, Vec<T>> {
    let items = list(item);
    let inner = rule(move |input| match input.kind() {
        kind if kind == close => Ok(Vec::new()),
        _ => input.parse(&items),
    });
    enclosed(open, inner, close)
}

/// `(a, b)`, or nothing.
pub fn parenthesized_list<'t, T: 't>(item: Rule<'t, T>) -> Rule<'t, Vec<T>> {
    let items = enclosed(Kind::LeftParen, list(item), Kind::RightParen);
    rule(move |input| match input.kind() {
        Kind::LeftParen => input.parse(&items),
        _ => Ok(Vec::new()),
    })
}

/// Gives an expression the span of its tokens.
pub fn node<'t>(kind: Rule<'t, ExprKind>) -> Rule<'t, Expr> {
    rule(move |input| {
        let first = input.look(0).span;
        Ok(Expr { kind: input.parse(&kind)?, span: input.since(first) })
    })
}

/// A rule that refers to itself. Every cycle in a grammar passes through one, which bounds depth.
pub fn nesting<'t, T: 't>(define: impl FnOnce(Rule<'t, T>) -> Rule<'t, T>) -> Rule<'t, T> {
    recursive(|itself| {
        let inner = define(itself.boxed());
        custom(move |input: &mut Input<'t, '_>| {
            if input.state().nesting > MAX_NESTING {
                let message =
                    format!("this is nested deeper than the limit of {MAX_NESTING} levels");
                return Err(Diagnostic::error(input.look(0).span, message).into());
            }
            input.state().nesting += 1;
            let outcome = input.parse(&inner);
            input.state().nesting -= 1;
            outcome
        })
    })
    .boxed()
}
