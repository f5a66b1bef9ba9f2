//! FSP text to tokens. It also bounds how tall a tree of them can be.

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use crate::syntax::tla::lexer::stray;

const MAX_NESTING: usize = 1_000;
/// The most operators and actions in one chain, with those in the chains around it.
const MAX_CHAIN: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'t> {
    /// The name of a process, a constant, a range, a set or a fluent.
    Upper(&'t str),
    /// The name of an action or a variable.
    Lower(&'t str),
    Integer(i64),
    Text,
    /// Also a keyword.
    Symbol(&'static str),
    /// The `||` that starts the definition of a composite process.
    Composite,
}

const KEYWORDS: [&str; 19] = [
    "const",
    "range",
    "set",
    "property",
    "deterministic",
    "minimal",
    "compose",
    "progress",
    "menu",
    "animation",
    "fluent",
    "assert",
    "initially",
    "if",
    "then",
    "else",
    "when",
    "forall",
    "exists",
];

/// Each comes before those that it starts with.
const SYMBOLS: [&str; 40] = [
    "<->", "->", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "<>", "[]", "..", "::", "(", ")",
    "[", "]", "{", "}", "|", "&", "^", "=", "!", "<", ">", "+", "-", "*", "/", "%", ".", ",", ":",
    ";", "\\", "@", "#", "'",
];

pub fn tokens(file: FileId, text: &str) -> Result<Vec<(Token<'_>, Span)>, Diagnostic> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start_matches('\u{feff}'));
    if text.chars().take(8).filter(|&character| character == '\0').count() >= 2 {
        let error = Diagnostic::error(Span::new(file, 0..0), "this file is in UTF-16");
        return Err(error.with_help("save it as UTF-8"));
    }
    while let Some(first) = rest.chars().next() {
        let at = text.len() - rest.len();
        let span = |length| Span::new(file, at..at + length);
        let run = |test: fn(char) -> bool| rest.find(|next| !test(next)).unwrap_or(rest.len());
        let closed = |opener: &str, closer: &str| match rest[opener.len()..].find(closer) {
            Some(inner) => Ok(opener.len() + inner + closer.len()),
            None => Err(Diagnostic::error(
                span(opener.len()),
                format!("this `{opener}` is never closed"),
            )),
        };
        let (token, length) = match first {
            _ if first.is_ascii_whitespace() => (None, 1),
            '/' if rest.starts_with("//") => (None, run(|next| next != '\n')),
            '/' if rest.starts_with("/*") => (None, closed("/*", "*/")?),
            '"' => (Some(Token::Text), closed("\"", "\"")?),
            '0'..='9' => {
                let length = run(|next| next.is_ascii_digit());
                let too_large =
                    |_| Diagnostic::error(span(length), "this number does not fit in 64 bits");
                (Some(Token::Integer(rest[..length].parse().map_err(too_large)?)), length)
            }
            'a'..='z' | 'A'..='Z' | '_' => {
                let word = &rest[..run(|next| next.is_ascii_alphanumeric() || next == '_')];
                let token = match KEYWORDS.iter().find(|&&keyword| keyword == word) {
                    Some(keyword) => Token::Symbol(keyword),
                    None if first.is_ascii_uppercase() => Token::Upper(word),
                    None => Token::Lower(word),
                };
                (Some(token), word.len())
            }
            _ => {
                let symbol = SYMBOLS.iter().find(|&symbol| rest.starts_with(symbol));
                let symbol = symbol.ok_or_else(|| stray(span(first.len_utf8()), first))?;
                (Some(Token::Symbol(symbol)), symbol.len())
            }
        };
        tokens.extend(token.map(|token| (token, span(length))));
        rest = &rest[length..];
    }
    mark_composites(&mut tokens);
    check_height(&tokens)?;
    Ok(tokens)
}

/// A constant or a formula has no terminator, so its end is told from an operator `||` by what follows.
fn mark_composites(tokens: &mut [(Token, Span)]) {
    use Token::{Symbol, Upper};
    for at in 0..tokens.len() {
        if let [(Symbol("||"), _), (Upper(_), _), ref rest @ ..] = tokens[at..]
            && let [(Symbol("="), _), ..] | [(Symbol("("), _), (Upper(_), _), (Symbol("="), _), ..] =
                rest
        {
            tokens[at].0 = Token::Composite;
        }
    }
}

/// A node of the tree takes an operator or a bracket, and a chain of them ends at a separator.
fn check_height(tokens: &[(Token, Span)]) -> Result<(), Diagnostic> {
    // For each open bracket, the height at it.
    let (mut outer, mut height, mut has_arrow) = (Vec::new(), 0, false);
    for &(token, span) in tokens {
        let Token::Symbol(symbol) = token else { continue };
        match symbol {
            "(" | "[" | "{" => outer.push((height, std::mem::take(&mut has_arrow))),
            ")" | "]" | "}" => (height, has_arrow) = outer.pop().unwrap_or_default(),
            "." => {}
            _ if matches!(symbol, "," | "=") || symbol == "|" && has_arrow => {
                (height, has_arrow) = (outer.last().map_or(0, |bracket| bracket.0), false);
            }
            _ => (height, has_arrow) = (height + 1, has_arrow || symbol == "->"),
        }
        if outer.len() > MAX_NESTING {
            let message = format!("this is nested deeper than the limit of {MAX_NESTING} levels");
            return Err(Diagnostic::error(span, message));
        }
        if height > MAX_CHAIN {
            let message = format!("this chain is longer than the limit of {MAX_CHAIN} operators");
            return Err(Diagnostic::error(span, message));
        }
    }
    Ok(())
}
