//! FSP, the notation of Magee and Kramer's *Concurrency: State Models and Java Programs*.

pub mod ast;
mod grammar;
mod labels;
mod lexer;
mod rule;

use crate::diagnostic::Diagnostic;
use crate::source::FileId;

pub fn parse_file(file: FileId, text: &str) -> Result<Vec<ast::Definition>, Diagnostic> {
    let tokens = lexer::tokens(file, text)?;
    rule::run(grammar::definitions(), file, &tokens, text)
}

/// What can follow `||NAME =`, such as `BUFFER(3)` or `(A || B)`.
pub fn parse_composition(file: FileId, text: &str) -> Result<ast::Composition, Diagnostic> {
    let tokens = lexer::tokens(file, text)?;
    rule::run(grammar::composition(&labels::Rules::new()), file, &tokens, text)
}

/// What can follow `assert NAME =`.
pub fn parse_formula(file: FileId, text: &str) -> Result<ast::Formula, Diagnostic> {
    let tokens = lexer::tokens(file, text)?;
    rule::run(grammar::formula(&labels::Rules::new()), file, &tokens, text)
}

pub fn parse_expression(file: FileId, text: &str) -> Result<ast::Expr, Diagnostic> {
    let tokens = lexer::tokens(file, text)?;
    rule::run(labels::Rules::new().expr, file, &tokens, text)
}
