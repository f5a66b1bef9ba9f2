//! Bounds on what a short algorithm can grow into.

use super::Result;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::pluscal::ast::Expr;

pub const MAX_ROUTINES: usize = 1_000;
pub const MAX_VARIABLES: usize = 10_000;
pub const MAX_TRANSLATION_BYTES: usize = 16 << 20;

/// In characters, with macros expanded, and without comments and blanks.
const MAX_SIZE: usize = 1_000_000;

/// Refuses more than `most` of the things at `spans`.
pub fn at_most(most: usize, what: &str, mut spans: impl Iterator<Item = Span>) -> Result<()> {
    let error =
        |span| Diagnostic::error(span, format!("there are more than the limit of {most} {what}"));
    spans.nth(most).map_or(Ok(()), |span| Err(error(span)))
}

/// How much has been made so far.
#[derive(Default)]
pub struct Size(usize);

impl Size {
    pub fn add(&mut self, characters: usize, span: Span) -> Result<()> {
        self.0 += characters;
        if self.0 > MAX_SIZE {
            let message =
                format!("the algorithm expands to more than the limit of {MAX_SIZE} characters");
            return Err(Diagnostic::error(span, message));
        }
        Ok(())
    }

    pub fn of(expr: &Expr) -> usize {
        let lines = expr.tokens().last().map_or(0, |last| last.line);
        lines + expr.tokens().iter().map(|token| token.text.len()).sum::<usize>()
    }
}
