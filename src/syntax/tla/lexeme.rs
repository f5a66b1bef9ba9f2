//! The tokens of a text as a typesetter needs them: with comments, and without errors.

use super::lexer;
use super::token::Kind;
use crate::source::FileId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lexeme {
    Name,
    Keyword,
    Number,
    String,
    /// `<1>a`
    Step,
    Symbol {
        /// The one that trees use.
        spelling: &'static str,
        unicode: Option<&'static str>,
        is_infix: bool,
    },
    /// `---- MODULE`
    Header,
    /// `----`
    Separator,
    /// `====`
    Footer,
    Comment,
    /// What is no token of TLA+.
    Stray,
}

/// What `text` starts with, and its length. It must not be empty or start with white space.
pub fn first(file: FileId, text: &str) -> (Lexeme, usize) {
    if text.starts_with("(*") || text.starts_with(r"\*") {
        return (Lexeme::Comment, lexer::comment(text.as_bytes()).unwrap_or(text.len()));
    }
    let Some(token) = lexer::first_token(file, text) else {
        let is_end = |&(at, c): &(usize, char)| match text.starts_with('"') {
            true => c == '\n' || c == '\r',
            false => at > 0 && !(c.is_alphanumeric() && text.starts_with(char::is_alphanumeric)),
        };
        return (Lexeme::Stray, text.char_indices().find(is_end).map_or(text.len(), |end| end.0));
    };
    let lexeme = match token.kind {
        Kind::Identifier => Lexeme::Name,
        Kind::Integer | Kind::Decimal => Lexeme::Number,
        Kind::String => Lexeme::String,
        Kind::StepName | Kind::StepStart => Lexeme::Step,
        Kind::ModuleStart => Lexeme::Header,
        Kind::Separator => Lexeme::Separator,
        Kind::ModuleEnd => Lexeme::Footer,
        Kind::BoxAssume | Kind::BoxProve => Lexeme::Keyword,
        _ if token.is_word() => Lexeme::Keyword,
        kind => {
            let all = token.operator.map_or(kind.spellings(), |operator| operator.synonyms);
            let spelling = token.operator.map(|operator| operator.name).or(all.split(' ').next());
            let unicode = all.split(' ').find(|spelling| !spelling.is_ascii());
            Lexeme::Symbol {
                spelling: spelling.unwrap_or(all),
                unicode,
                is_infix: token.is_infix(),
            }
        }
    };
    (lexeme, token.span.end as usize)
}
