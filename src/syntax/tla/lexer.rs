//! Text to tokens, by longest match. Configuration files have the same tokens as modules.
//!
//! The result ends with [`Kind::End`]. Each byte is looked at a bounded number of times.

use super::token::{Kind, Meaning, Token, look_up};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use indexmap::IndexMap;
use std::sync::Arc;

const TAB_STOP: u32 = 8;

/// Converting digits takes quadratic time.
const MAX_DIGITS: usize = 10_000;

pub struct Lexed {
    pub tokens: Vec<Token>,
    pub words: Words,
}

/// The first module of a text, without the prose before and after it.
pub fn module(file: FileId, text: &str) -> Result<Lexed, Diagnostic> {
    at_header(file, text)?.run(true)
}

/// The same, with what is no token passed over, and the first errors about that.
pub fn module_despite_errors(
    file: FileId,
    text: &str,
) -> Result<(Lexed, Vec<Diagnostic>), Diagnostic> {
    const MAX_ERRORS: usize = 20;
    let (mut lexer, mut errors) = (at_header(file, text)?, Vec::new());
    while let Err(error) = lexer.scan(true) {
        let rest = lexer.rest();
        lexer.advance(match rest.as_bytes() {
            [b'(', b'*', ..] => rest.len(),
            [b'"', ..] => rest.find('\n').unwrap_or(rest.len()),
            _ => error.span.map_or(rest.len(), |span| span.range().len()),
        });
        errors.extend((errors.len() < MAX_ERRORS).then_some(error));
    }
    Ok((lexer.finish(), errors))
}

fn at_header(file: FileId, text: &str) -> Result<Lexer<'_>, Diagnostic> {
    let mut lexer = Lexer::new(file, text)?;
    let start = lexer.span(0);
    if !lexer.skip_to_header(None) {
        return Err(Diagnostic::error(start, "this file has no module header")
            .with_help("a module starts with `---- MODULE Name ----` and ends with `====`"));
    }
    Ok(lexer)
}

/// The module called `name` in the prose after the first module, if there is one.
pub fn appended_module(file: FileId, text: &str, name: &str) -> Result<Option<Lexed>, Diagnostic> {
    // Each import asks, and few texts have such a header anywhere.
    if !Lexer::new(file, text)?.skip_to_header(Some(name)) {
        return Ok(None);
    }
    let first = module(file, text)?;
    let mut lexer = Lexer::new(file, text)?;
    lexer.advance(first.tokens.last().map_or(0, |end| end.span.end as usize - lexer.at));
    lexer.skip_to_header(Some(name)).then(|| lexer.run(true)).transpose()
}

/// All of a text.
pub fn fragment(file: FileId, text: &str) -> Result<Lexed, Diagnostic> {
    Lexer::new(file, text)?.run(false)
}

/// A PlusCal algorithm from `start` on. It stops at an error, which may be in prose after its end.
pub fn algorithm(
    file: FileId,
    text: &str,
    start: usize,
) -> Result<(Lexed, Option<Diagnostic>), Diagnostic> {
    let mut lexer = Lexer::new(file, text)?;
    lexer.advance(start - lexer.at);
    let error = loop {
        let token = lexer.skip_blanks().and_then(|()| match lexer.rest().as_bytes() {
            [] => Ok(Kind::End),
            [b';', ..] => Ok(lexer.push((Kind::PlusCal, None), 1, None)),
            _ => lexer.token(),
        });
        if matches!(token, Ok(Kind::End) | Err(_)) {
            break token.err();
        }
    };
    Ok((Lexer { text: &text[..lexer.at], ..lexer }.run(false)?, error))
}

/// The token at the very start of a text, if there is one.
pub fn first_token(file: FileId, text: &str) -> Option<Token> {
    let mut lexer = Lexer::at(file, text, 0);
    lexer.token().ok().and(lexer.tokens.pop())
}

/// The identifiers, keywords and strings of a text, by first appearance.
#[derive(Clone, Default)]
pub struct Words(IndexMap<Arc<str>, Word, foldhash::fast::RandomState>);

#[derive(Clone)]
struct Word {
    /// What the word is outside quotes.
    meaning: Meaning,
    /// Whether the tree holds it. A keyword is used only where it names something, such as a field.
    used: bool,
}

impl Words {
    fn intern(&mut self, text: &str) -> (u32, Meaning) {
        if let Some((index, _, word)) = self.0.get_full(text) {
            return (index as u32, word.meaning);
        }
        let meaning = look_up(text).unwrap_or((Kind::Identifier, None));
        (self.0.insert_full(text.into(), Word { meaning, used: false }).0 as u32, meaning)
    }

    /// The text of a word, for the tree.
    pub fn take(&mut self, index: u32) -> Arc<str> {
        let (text, word) = self.0.get_index_mut(index as usize).expect("the lexer gave the index");
        word.used = true;
        text.clone()
    }

    pub fn into_used(self) -> Vec<Arc<str>> {
        self.0.into_iter().filter(|(_, word)| word.used).map(|(text, _)| text).collect()
    }
}

struct Lexer<'t> {
    file: FileId,
    text: &'t str,
    at: usize,
    /// The column of the byte `at`.
    column: u32,
    open_modules: i32,
    tokens: Vec<Token>,
    words: Words,
}

impl<'t> Lexer<'t> {
    fn at(file: FileId, text: &'t str, at: usize) -> Self {
        Lexer {
            file,
            text,
            at,
            column: 1,
            open_modules: 0,
            tokens: vec![],
            words: Words::default(),
        }
    }

    fn new(file: FileId, text: &'t str) -> Result<Self, Diagnostic> {
        let at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let lexer = Lexer::at(file, text, at);
        // In UTF-16 every other byte of ASCII text is zero, and neither byte of the BOM is UTF-8.
        let has_bom = text.starts_with("\u{fffd}\u{fffd}") && text.contains('\0');
        if has_bom || text.chars().take(8).filter(|&c| c == '\0').count() >= 2 {
            return Err(lexer.error(0, "this file is in UTF-16").with_help("save it as UTF-8"));
        }
        Ok(lexer)
    }

    fn run(mut self, one_module: bool) -> Result<Lexed, Diagnostic> {
        self.scan(one_module).map(|()| self.finish())
    }

    fn scan(&mut self, one_module: bool) -> Result<(), Diagnostic> {
        loop {
            self.skip_blanks()?;
            if self.rest().is_empty() {
                return Ok(());
            }
            match self.token()? {
                Kind::ModuleStart => self.open_modules += 1,
                Kind::ModuleEnd if one_module && self.open_modules == 1 => return Ok(()),
                Kind::ModuleEnd => self.open_modules -= 1,
                _ => {}
            }
        }
    }

    fn finish(mut self) -> Lexed {
        // What is missing at the end is missing after the last token, not after the last comment.
        let end = self.tokens.last().map_or(self.at as u32, |last| last.span.end);
        let span = Span { file: self.file, start: end, end };
        self.tokens.push(Token { kind: Kind::End, span, column: 0, word: None, operator: None });
        Lexed { tokens: self.tokens, words: self.words }
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn span(&self, length: usize) -> Span {
        Span { file: self.file, start: self.at as u32, end: (self.at + length) as u32 }
    }

    fn error(&self, length: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(length), message)
    }

    fn advance(&mut self, length: usize) {
        self.column = column_after(self.column, &self.text.as_bytes()[self.at..self.at + length]);
        self.at += length;
    }

    /// Moves to the next module header, with the given name if there is one. False at the end.
    fn skip_to_header(&mut self, name: Option<&str>) -> bool {
        while let Some(dashes) = self.rest().find("----") {
            self.advance(dashes);
            let (kind, length) = dashes_token(self.rest());
            let after = self.rest()[length..].trim_ascii_start();
            let found = &after[..run(after.as_bytes(), in_word)];
            if kind == Kind::ModuleStart && name.is_none_or(|name| name == found) {
                return true;
            }
            self.advance(length);
        }
        false
    }

    fn skip_blanks(&mut self) -> Result<(), Diagnostic> {
        loop {
            let rest = self.rest().as_bytes();
            let length = match rest {
                [first, ..] if first.is_ascii_whitespace() => run(rest, u8::is_ascii_whitespace),
                [b'\\' | b'(', b'*', ..] => comment(rest).ok_or_else(|| {
                    self.error(2, "this comment is never closed")
                        .with_help("comments nest, so each `(*` inside it needs a `*)` too")
                })?,
                _ => return Ok(()),
            };
            self.advance(length);
        }
    }

    fn push(&mut self, (kind, operator): Meaning, length: usize, word: Option<u32>) -> Kind {
        let span = self.span(length);
        self.tokens.push(Token { kind, span, column: self.column, word, operator });
        self.advance(length);
        kind
    }

    fn push_word(&mut self, text: &str, length: usize) -> Kind {
        let (word, meaning) = self.words.intern(text);
        self.push(meaning, length, Some(word))
    }

    fn token(&mut self) -> Result<Kind, Diagnostic> {
        let rest = self.rest();
        let bytes = rest.as_bytes();
        let special = match bytes {
            [b'W' | b'S', b'F', b'_', ..] => return Ok(self.push_word(&rest[..3], 3)),
            [first, ..] if in_word(first) => return self.word_or_number(),
            [b'"', ..] => return self.string(),
            [b'-', b'-', b'-', b'-', ..] => Some(dashes_token(rest)),
            [b'=', b'=', b'=', b'=', ..] => Some((Kind::ModuleEnd, run(bytes, |&b| b == b'='))),
            [b'=', b'=', b'=', ..] => {
                return Err(self
                    .error(3, "`===` is not a symbol of TLA+")
                    .with_help("`=` compares, `==` defines, and four or more end the module"));
            }
            [b'[', b']', ..] if rest.starts_with("[]ASSUME") => Some((Kind::BoxAssume, 8)),
            [b'[', b']', ..] if rest.starts_with("[]PROVE") => Some((Kind::BoxProve, 7)),
            [b'<', ..] => step_token(bytes),
            [b'\\', letter, digits @ ..] => radix(*letter).and_then(|radix| {
                let count = run(digits, |&digit| char::from(digit).is_digit(radix));
                (count > 0).then_some((Kind::Integer, 2 + count))
            }),
            _ => None,
        };
        match special {
            Some((Kind::Integer, length)) => self.number(Kind::Integer, length),
            Some((kind, length)) => Ok(self.push((kind, None), length, None)),
            None => self.symbol(),
        }
    }

    fn word_or_number(&mut self) -> Result<Kind, Diagnostic> {
        let rest = self.rest();
        let word = &rest[..run(rest.as_bytes(), in_word)];
        if word.bytes().any(|byte| byte.is_ascii_alphabetic()) {
            return Ok(self.push_word(word, word.len()));
        }
        if word == "_" {
            return Ok(self.push((Kind::Underscore, None), 1, None));
        }
        if word.contains('_') {
            return Err(self
                .error(word.len(), "this is neither a number nor a name")
                .with_help("a number has only digits, and a name has at least one letter"));
        }
        match &rest.as_bytes()[word.len()..] {
            [b'.', fraction @ ..] if fraction.first().is_some_and(u8::is_ascii_digit) => {
                self.number(Kind::Decimal, word.len() + 1 + run(fraction, u8::is_ascii_digit))
            }
            _ => self.number(Kind::Integer, word.len()),
        }
    }

    fn number(&mut self, kind: Kind, length: usize) -> Result<Kind, Diagnostic> {
        if length > MAX_DIGITS {
            let message = format!("this number is longer than the limit of {MAX_DIGITS} digits");
            return Err(self.error(length, message));
        }
        Ok(self.push((kind, None), length, None))
    }

    fn string(&mut self) -> Result<Kind, Diagnostic> {
        let mut value = String::new();
        let mut chars = self.rest().char_indices().skip(1);
        while let Some((at, c)) = chars.next() {
            let here = |length| Span { start: (self.at + at) as u32, ..self.span(at + length) };
            value.push(match c {
                '"' => {
                    let (word, _) = self.words.intern(&value);
                    return Ok(self.push((Kind::String, None), at + 1, Some(word)));
                }
                '\n' | '\r' => break,
                '\u{fffd}' => return Err(stray(here(c.len_utf8()), c)),
                '\\' => match chars.next().map(|(_, escaped)| escaped) {
                    Some('n') => '\n',
                    Some('r') => '\r',
                    Some('t') => '\t',
                    Some('f') => '\x0c',
                    Some(escaped @ ('"' | '\\')) => escaped,
                    Some('\n' | '\r') | None => break,
                    Some(other) => {
                        let message = format!("unknown escape `\\{other}` in a string");
                        return Err(Diagnostic::error(here(1 + other.len_utf8()), message)
                            .with_help(
                                r#"the escapes are `\\`, `\"`, `\n`, `\r`, `\t` and `\f`"#,
                            ));
                    }
                },
                _ => c,
            });
        }
        Err(self.error(1, "this string is not closed on its line"))
    }

    fn symbol(&mut self) -> Result<Kind, Diagnostic> {
        let rest = self.rest();
        let longest = match rest.as_bytes() {
            [b'\\', after @ ..] => {
                let letters = after.iter().take("sqsubseteq".len());
                1 + letters.take_while(|byte| byte.is_ascii_alphabetic()).count().max(1)
            }
            [b'(', _, b')', ..] | [b'(', b'\\', ..] => 4,
            [b',' | b'(' | b')' | b'{' | b'}' | b'\'', ..] => 1,
            [_, next, ..] if next.is_ascii_alphanumeric() || *next == b' ' => 1,
            _ => 4,
        };
        for length in (1..=longest).rev() {
            if let Some(meaning) = rest.get(..length).and_then(look_up) {
                return Ok(self.push(meaning, length, None));
            }
        }
        let first = rest.chars().next().expect("the text has not ended");
        let word = match first {
            '@' => "@",
            'ℕ' => "Nat",
            'ℤ' => "Int",
            'ℝ' => "Real",
            _ => return Err(stray(self.span(first.len_utf8()), first)),
        };
        Ok(self.push_word(word, first.len_utf8()))
    }
}

/// The radix of a number that starts with a backslash and this letter.
pub fn radix(letter: u8) -> Option<u32> {
    match letter.to_ascii_lowercase() {
        b'b' => Some(2),
        b'o' => Some(8),
        b'h' => Some(16),
        _ => None,
    }
}

fn in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// How many bytes at the start pass the test.
fn run(bytes: &[u8], test: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().position(|byte| !test(byte)).unwrap_or(bytes.len())
}

/// The length of the comment that the bytes start with. `None` if there is none, or it never ends.
pub fn comment(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'\\', b'*', ..] => Some(run(bytes, |byte| !matches!(byte, b'\n' | b'\r'))),
        [b'(', b'*', ..] => block_comment(bytes),
        _ => None,
    }
}

fn block_comment(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match bytes.get(at..at + 2)? {
            b"(*" => (at, depth) = (at + 2, depth + 1),
            b"*)" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(at)
}

fn dashes_token(text: &str) -> (Kind, usize) {
    let after_dashes = text.trim_start_matches('-');
    match after_dashes.trim_start_matches([' ', '\t']).strip_prefix("MODULE") {
        Some(after) => (Kind::ModuleStart, text.len() - after.len()),
        None => (Kind::Separator, text.len() - after_dashes.len()),
    }
}

fn step_token(bytes: &[u8]) -> Option<(Kind, usize)> {
    let level = match bytes.get(1)? {
        b'*' | b'+' => 1,
        _ => run(&bytes[1..], u8::is_ascii_digit),
    };
    if level == 0 || bytes.get(1 + level) != Some(&b'>') {
        return None;
    }
    let after = &bytes[level + 2..];
    let name = run(after, in_word);
    let label = if matches!(after, [b'*' | b'-', ..]) { 1 } else { name };
    let dots = run(&after[label..], |&byte| byte == b'.');
    let kind = if name > 0 && dots == 0 { Kind::StepName } else { Kind::StepStart };
    Some((kind, level + 2 + label + dots))
}

/// Most stray characters come from a word processor, a web page or another language.
pub fn stray(span: Span, c: char) -> Diagnostic {
    let code = format!("U+{:04X}", c as u32);
    let (message, help) = match c {
        '“' | '”' | '„' => {
            (format!("curly quote `{c}`"), "write strings between straight quotes, `\"`")
        }
        '‘' | '’' | '′' => {
            (format!("curly quote `{c}`"), "write a prime as `'`, and strings between `\"`")
        }
        '\u{a0}' | '\u{202f}' => {
            (format!("non-breaking space ({code})"), "replace it with a plain space")
        }
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {
            (format!("invisible character ({code})"), "delete it")
        }
        '–' | '—' | '−' => (format!("typographic dash `{c}` ({code})"), "write `-`"),
        '\u{fffd}' => ("bytes that are not UTF-8".into(), "save the file as UTF-8"),
        ';' => ("unexpected character `;`".into(), "remove it; a comment starts with `\\*`"),
        _ if c.is_whitespace() => {
            (format!("unusual space ({code})"), "replace it with a plain space")
        }
        _ if c.is_control() => (format!("control character ({code})"), "delete it"),
        _ if c.is_alphabetic() => {
            (format!("unexpected character `{c}`"), "a name has only ASCII letters, digits and `_`")
        }
        _ => return Diagnostic::error(span, format!("unexpected character `{c}`")),
    };
    let error = Diagnostic::error(span, message).with_help(help);
    match c {
        '“' | '”' | '„' => error.respelling(c, "\""),
        '‘' | '’' | '′' => error.respelling(c, "'"),
        '–' | '—' | '−' => error.respelling(c, "-"),
        _ if c.is_whitespace() => error.respelling(c, " "),
        _ if c.is_alphabetic() || c == '\u{fffd}' => error,
        _ => error.respelling(c, ""),
    }
}

/// The column, from 1, at which a text ends that starts in `column`.
pub fn column_after(column: u32, text: impl AsRef<[u8]>) -> u32 {
    text.as_ref().iter().fold(column, |column, byte| match byte {
        b'\n' | b'\r' => 1,
        b'\t' => column.next_multiple_of(TAB_STOP) + 1,
        0x80..0xc0 => column,
        _ => column + 1,
    })
}
