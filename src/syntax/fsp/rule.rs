//! The chumsky set-up of the FSP grammar: its input, its errors and its tokens.

use super::ast::Name;
use super::lexer::Token;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use chumsky::error::RichPattern;
use chumsky::input::{Input as _, MappedInput};
use chumsky::prelude::*;
use itertools::Itertools;

type Input<'t> = MappedInput<'t, Token<'t>, Span, &'t [(Token<'t>, Span)]>;
pub type Rule<'t, T> = Boxed<'t, 't, Input<'t>, T, extra::Err<Rich<'t, Token<'t>, Span>>>;

impl chumsky::span::Span for Span {
    type Context = FileId;
    type Offset = u32;

    fn new(file: FileId, range: std::ops::Range<u32>) -> Span {
        Span { file, start: range.start, end: range.end }
    }

    fn context(&self) -> FileId {
        self.file
    }

    fn start(&self) -> u32 {
        self.start
    }

    fn end(&self) -> u32 {
        self.end
    }
}

/// Applies a rule to all the tokens of `text`.
pub fn run<'t, T>(
    rule: Rule<'t, T>,
    file: FileId,
    tokens: &'t [(Token<'t>, Span)],
    text: &str,
) -> Result<T, Diagnostic> {
    let end = tokens.last().map_or(0, |last| last.1.end);
    let parsed = rule.parse(tokens.split_token_span(Span { file, start: end, end }));
    parsed.into_result().map_err(|errors| explain(&errors[0], text))
}

/// Longer lists of what could come next tell nothing.
const MAX_LISTED: usize = 8;

fn explain(error: &Rich<Token, Span>, text: &str) -> Diagnostic {
    let expected = error.expected().filter_map(|pattern| match pattern {
        RichPattern::Label(label) => Some(label.to_string()),
        RichPattern::Token(token) if let Token::Symbol(symbol) = **token => {
            Some(format!("`{symbol}`"))
        }
        _ => None,
    });
    let expected: Vec<_> = expected.unique().collect();
    let spelling = &text[error.span().range()];
    let found = error.found().map_or("the end of the text".into(), |_| format!("`{spelling}`"));
    let message = match &expected[..] {
        [only] => format!("expected {only}, but found {found}"),
        [others @ .., last] if others.len() < MAX_LISTED => {
            format!("expected {} or {last}, but found {found}", others.join(", "))
        }
        _ => format!("{found} is not expected here"),
    };
    let wants = |what: &str| expected.iter().any(|one| one == what);
    let help = match error.found() {
        Some(Token::Symbol(word))
            if word.starts_with(char::is_alphabetic) && wants("an action") =>
        {
            Some(format!("`{word}` is a keyword"))
        }
        Some(Token::Lower(_)) if wants("a process") || wants("a definition") => Some(
            "a process's name starts with a capital, and a choice of actions stands in parentheses"
                .into(),
        ),
        Some(Token::Upper(_) | Token::Composite) | None if wants("`.`") && wants("`,`") => Some(
            "a definition ends in `.`, and `,` comes before each of its local processes".into(),
        ),
        _ => None,
    };
    Diagnostic { help, ..Diagnostic::error(*error.span(), message) }
}

pub fn symbol<'t>(symbol: &'static str) -> Rule<'t, &'static str> {
    just(Token::Symbol(symbol)).to(symbol).boxed()
}

pub fn one_of<'t>(symbols: &[&'static str]) -> Rule<'t, &'static str> {
    choice(symbols.iter().copied().map(symbol).collect_vec()).boxed()
}

pub fn upper<'t>(what: &'static str) -> Rule<'t, Name> {
    select! { Token::Upper(text) = extra => Name { text: text.into(), span: extra.span() } }
        .labelled(what)
        .boxed()
}

pub fn lower<'t>(what: &'static str) -> Rule<'t, Name> {
    select! { Token::Lower(text) = extra => Name { text: text.into(), span: extra.span() } }
        .labelled(what)
        .boxed()
}

pub fn between<'t, T: 't>(
    open: &'static str,
    inner: Rule<'t, T>,
    close: &'static str,
) -> Rule<'t, T> {
    inner.delimited_by(symbol(open), symbol(close)).boxed()
}

/// One or more.
pub fn list<'t, T: 't>(item: Rule<'t, T>, separator: &'static str) -> Rule<'t, Vec<T>> {
    item.separated_by(symbol(separator)).at_least(1).collect().boxed()
}

/// Any number.
pub fn many<'t, T: 't>(item: Rule<'t, T>) -> Rule<'t, Vec<T>> {
    item.repeated().collect().boxed()
}

/// `item`, if `first` comes first.
pub fn after<'t, T: 't>(first: &'static str, item: Rule<'t, T>) -> Rule<'t, Option<T>> {
    symbol(first).ignore_then(item).or_not().boxed()
}
