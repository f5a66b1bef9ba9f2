//! The text of a translation as it grows, with its columns and its origins.

use super::Result;
use super::limits::MAX_TRANSLATION_BYTES;
use crate::diagnostic::Diagnostic;
use crate::source::{Origin, Span};
use crate::syntax::pluscal::ast::{Expr, Name};

pub struct Writer {
    text: String,
    origins: Vec<Origin>,
    /// What the text that is written next stands for.
    pub origin: Span,
    /// From 0, in characters.
    pub column: usize,
    /// Lists are broken before this column.
    width: usize,
}

impl Writer {
    pub fn new(origin: Span, width: usize) -> Self {
        Writer { text: String::new(), origins: Vec::new(), origin, column: 0, width }
    }

    pub fn finish(self) -> Result<(String, Vec<Origin>)> {
        self.check().map(|()| (self.text, self.origins))
    }

    /// Nothing is written past the limit. Whatever writes much asks here, so as to stop in time.
    pub fn check(&self) -> Result<()> {
        if self.text.len() > MAX_TRANSLATION_BYTES {
            let limit = MAX_TRANSLATION_BYTES >> 20;
            let message = format!("the translation is longer than the limit of {limit} MiB");
            return Err(Diagnostic::error(self.origin, message));
        }
        Ok(())
    }

    /// Text without a line break.
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.put_for(text, self.origin)
    }

    pub fn name(&mut self, name: &Name) -> &mut Self {
        self.put_for(&name.text, name.span)
    }

    fn put_for(&mut self, text: &str, span: Span) -> &mut Self {
        if self.text.len() <= MAX_TRANSLATION_BYTES {
            if self.origins.last().is_none_or(|last| last.span != span) {
                self.origins.push(Origin { from: self.text.len() as u32, span, is_copy: false });
            }
            self.text += text;
            self.column += text.chars().count();
        }
        self
    }

    fn pad(&mut self, column: usize) -> &mut Self {
        let room = (MAX_TRANSLATION_BYTES + 1).saturating_sub(self.text.len());
        self.text.extend(std::iter::repeat_n(' ', column.saturating_sub(self.column).min(room)));
        self.column = column;
        self
    }

    /// Starts a line at a column.
    pub fn line(&mut self, column: usize) -> &mut Self {
        self.text.push('\n');
        self.column = 0;
        self.pad(column)
    }

    /// Ends a definition, and leaves a line empty.
    pub fn paragraph(&mut self) -> &mut Self {
        self.line(0).line(0)
    }

    pub fn expr(&mut self, expr: &Expr) -> &mut Self {
        let (margin, mut line) = (self.column, 0);
        for token in expr.tokens() {
            // Of the lines that were empty or comments, one is kept.
            for _ in 0..(token.line - line).min(2) {
                self.line(0);
            }
            self.pad(margin + token.column).put_for(&token.text, token.span);
            line = token.line;
        }
        self
    }

    /// An expression as the right operand of `=` or `\in`.
    pub fn operand(&mut self, expr: &Expr) -> &mut Self {
        if expr.is_loose() { self.put("(").expr(expr).put(")") } else { self.expr(expr) }
    }

    /// Names with commas between them, in as many lines as they need.
    pub fn list<'a>(&mut self, names: impl IntoIterator<Item = (&'a str, Span)>) -> &mut Self {
        let margin = self.column;
        for (index, (name, span)) in names.into_iter().enumerate() {
            if index > 0 && self.put(",").fits(1 + name.len()) {
                self.put(" ");
            } else if index > 0 {
                self.line(margin);
            }
            self.put_for(name, span);
        }
        self
    }

    pub fn fits(&self, length: usize) -> bool {
        self.column + length <= self.width
    }

    /// Starts an item of a list whose bullets are in a column.
    pub fn bullet(&mut self, column: usize, bullet: &str) -> &mut Self {
        if self.column > column { self.line(column) } else { self }.put(bullet).put(" ")
    }

    /// The same for a list of `count` items. One alone needs no bullet.
    pub fn item(&mut self, column: usize, bullet: &str, count: usize) -> &mut Self {
        if count > 1 { self.bullet(column, bullet) } else { self }
    }
}
