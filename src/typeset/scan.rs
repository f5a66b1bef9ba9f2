//! A file as pieces with their places: tokens, comments, and the text around modules and algorithms.

use crate::source::FileId;
use crate::syntax::tla::lexeme::{self, Lexeme};

pub const TAB_STOP: usize = 8;

#[derive(Clone, Copy)]
pub struct Piece<'t> {
    pub lexeme: Lexeme,
    pub text: &'t str,
    pub start: Position,
    pub end: Position,
    pub in_algorithm: bool,
    /// For a comment: no code can share its lines.
    pub is_block: bool,
}

/// Both from 0.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Piece<'_> {
    /// The usual spelling of a symbol, or else its own.
    pub fn spelling(&self) -> &str {
        if let Lexeme::Symbol { spelling, .. } = self.lexeme { spelling } else { self.text }
    }
}

pub fn pieces(file: FileId, text: &str) -> Vec<Piece<'_>> {
    let rest = text.trim_start_matches('\u{feff}');
    let mut scanner = Scanner { file, rest, at: Position::default(), pieces: Vec::new() };
    while !scanner.rest.is_empty() {
        scanner.prose(scanner.header().unwrap_or(scanner.rest.len()));
        scanner.module();
    }
    scanner.pieces
}

struct Scanner<'t> {
    file: FileId,
    rest: &'t str,
    at: Position,
    pieces: Vec<Piece<'t>>,
}

impl<'t> Scanner<'t> {
    fn header(&self) -> Option<usize> {
        let mut from = 0;
        loop {
            from += self.rest[from..].find("----")?;
            match lexeme::first(self.file, &self.rest[from..]) {
                (Lexeme::Header, _) => return Some(from),
                (_, length) => from += length,
            }
        }
    }

    fn module(&mut self) {
        let mut depth = 0;
        while let Some((lexeme, length)) = self.peek() {
            if lexeme == Lexeme::Comment && self.algorithm(length) {
                continue;
            }
            self.take(lexeme, length);
            depth += i32::from(lexeme == Lexeme::Header) - i32::from(lexeme == Lexeme::Footer);
            if depth == 0 {
                break;
            }
        }
    }

    /// Takes a comment of this length if it holds a whole algorithm.
    fn algorithm(&mut self, length: usize) -> bool {
        let (comment, after) = self.rest.split_at(length);
        let Some((start, keyword)) = algorithm_start(comment) else { return false };
        let mut inner = Scanner { rest: comment, pieces: Vec::new(), ..*self };
        inner.prose(start);
        let first = inner.pieces.len();
        inner.take(Lexeme::Name, keyword);
        if !inner.finish_algorithm() {
            return false;
        }
        inner.pieces[first..].iter_mut().for_each(|piece| piece.in_algorithm = true);
        inner.prose(inner.rest.len());
        self.pieces.append(&mut inner.pieces);
        (self.rest, self.at) = (after, inner.at);
        true
    }

    /// Up to the `}` that matches a `{` after the name, or else up to `end algorithm`.
    fn finish_algorithm(&mut self) -> bool {
        let (mut recent, mut has_braces, mut depth) = ([""; 3], false, 0);
        if self.pieces.last().is_some_and(|keyword| keyword.text == "--algorithm") {
            recent[2] = "algorithm";
        }
        while let Some((lexeme, length)) = self.peek() {
            let text = self.take(lexeme, length);
            if lexeme == Lexeme::Comment {
                continue;
            }
            recent = [recent[1], recent[2], text];
            has_braces |= matches!(recent, ["algorithm", _, "{"]);
            depth += i32::from(text == "{") - i32::from(text == "}");
            if has_braces && depth == 0 || matches!(recent, [_, "end", "algorithm"]) {
                if self.rest.trim_start_matches(' ').starts_with(';') {
                    self.peek();
                    self.take(Lexeme::Stray, 1);
                }
                return true;
            }
        }
        false
    }

    fn prose(&mut self, length: usize) {
        let text = self.rest[..length].trim();
        self.advance(length - self.rest[..length].trim_start().len());
        if !text.is_empty() {
            self.take(Lexeme::Comment, text.len());
            self.pieces.last_mut().expect("it was just taken").is_block = true;
        }
        self.peek();
    }

    /// Skips white space, and says what comes next.
    fn peek(&mut self) -> Option<(Lexeme, usize)> {
        self.advance(self.rest.len() - self.rest.trim_start().len());
        (!self.rest.is_empty()).then(|| lexeme::first(self.file, self.rest))
    }

    fn take(&mut self, lexeme: Lexeme, length: usize) -> &'t str {
        let (text, start) = (&self.rest[..length], self.at);
        self.advance(length);
        let (end, is_block) = (self.at, self.at.line > start.line);
        self.pieces.push(Piece { lexeme, text, start, end, in_algorithm: false, is_block });
        text
    }

    fn advance(&mut self, length: usize) {
        let (passed, rest) = self.rest.split_at(length);
        for c in passed.chars() {
            let Position { line, column } = self.at;
            self.at = match c {
                '\n' => Position { line: line + 1, column: 0 },
                '\t' => Position { line, column: (column + 1).next_multiple_of(TAB_STOP) },
                _ => Position { line, column: column + 1 },
            };
        }
        self.rest = rest;
    }
}

/// The place and the length of the `--algorithm`, or of the `--fair` before `algorithm`.
fn algorithm_start(comment: &str) -> Option<(usize, usize)> {
    comment.match_indices("--").find_map(|(at, _)| {
        let rest = &comment[at + 2..];
        let after =
            rest.strip_prefix("fair").map_or(rest, str::trim_start).strip_prefix("algorithm")?;
        let keyword = if rest.starts_with("fair") { "--fair" } else { "--algorithm" };
        after.starts_with(char::is_whitespace).then_some((at, keyword.len()))
    })
}
