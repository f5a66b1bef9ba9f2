//! The keywords and symbols that PlusCal adds to the tokens of TLA+.

use crate::diagnostic::Diagnostic;
use crate::syntax::tla::ast::Name;
use crate::syntax::tla::rule::{Input, Outcome, Reader};
use crate::syntax::tla::token::{Kind, Token};

/// These end an expression. `await`, `when`, `macro` and `algorithm` may also be names.
const RESERVED: &str = ":= ≔ || ‖ assert begin call define do either else elsif end fair goto if or \
                        print procedure process return skip then variable variables while with";

/// A semicolon may be left out before these.
const CLOSERS: [&str; 13] = [
    "end",
    "begin",
    "else",
    "elsif",
    "or",
    "do",
    "macro",
    "procedure",
    "process",
    "fair",
    "define",
    "{",
    "}",
];

pub fn is_keyword(word: &str) -> bool {
    RESERVED.split(' ').chain(["algorithm", "await", "macro", "when"]).any(|own| own == word)
}

/// Hides the reserved tokens from the TLA+ grammar, except for words where a field may stand.
pub fn reserve(tokens: &mut [Token], text: &str) {
    let reserved: foldhash::HashSet<&str> = RESERVED.split(' ').collect();
    let mut before = Kind::End;
    for token in tokens {
        let may_be_field = matches!(before, Kind::Dot | Kind::LeftBracket | Kind::Comma);
        if reserved.contains(&text[token.span.range()]) && !(token.is_word() && may_be_field) {
            (token.kind, token.operator) = (Kind::PlusCal, None);
        }
        before = token.kind;
    }
}

/// Reads tokens by their spelling.
pub trait Words<'t> {
    fn upcoming(&mut self) -> &'t str;
    fn accept(&mut self, word: &str) -> bool;
    fn require(&mut self, word: &str) -> Outcome<()>;
    /// `end` and the keyword of `opener`.
    fn end(&mut self, opener: Token, keyword: &str) -> Outcome<()>;
    /// The name of a label, a procedure or a process, which may be a keyword of PlusCal.
    fn name(&mut self) -> Outcome<Name>;
    fn at_closer(&mut self) -> bool;
    fn semicolon(&mut self) -> Outcome<()>;
    /// A comma or a semicolon.
    fn separator(&mut self) -> Outcome<()>;
}

impl<'t> Words<'t> for Input<'t, '_> {
    fn upcoming(&mut self) -> &'t str {
        let span = self.look(0).span;
        match self.spelling(span) {
            "≔" => ":=",
            "‖" => "||",
            word => word,
        }
    }

    fn accept(&mut self, word: &str) -> bool {
        let found = self.upcoming() == word;
        if found {
            self.skip();
        }
        found
    }

    fn require(&mut self, word: &str) -> Outcome<()> {
        if self.accept(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`")).into()) }
    }

    fn end(&mut self, opener: Token, keyword: &str) -> Outcome<()> {
        let what = match self.accept("end") {
            true if self.accept(keyword) => return Ok(()),
            true => format!("`{keyword}` after `end`"),
            false => format!("`end {keyword}`"),
        };
        let note = format!("this has no `end {keyword}`");
        Err(self.expected(&what).with_related(opener.span, note).into())
    }

    fn name(&mut self) -> Outcome<Name> {
        if self.kind() == Kind::PlusCal { self.word("a name") } else { self.identifier() }
    }

    fn at_closer(&mut self) -> bool {
        CLOSERS.contains(&self.upcoming()) && self.look(1).kind != Kind::Colon
    }

    fn semicolon(&mut self) -> Outcome<()> {
        if self.accept(";") || self.at_closer() || self.kind() == Kind::End {
            return Ok(());
        }
        let last = self.full_slice()[self.cursor().inner() - 1].span;
        let error = Diagnostic { help: None, ..self.expected("`;`") };
        Err(error.with_related(last, "it is missing after this").into())
    }

    fn separator(&mut self) -> Outcome<()> {
        if self.eat(Kind::Comma) { Ok(()) } else { self.semicolon() }
    }
}
