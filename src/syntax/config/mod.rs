//! TLC configuration files.

pub mod ast;
pub mod embedded;
mod grammar;

use super::tla::{lexer, rule};
use crate::diagnostic::Diagnostic;
use crate::source::FileId;

pub use grammar::keywords;

/// Parses all of `text`. TLC stops quietly at a stray character; here that is an error.
pub fn parse(file: FileId, text: &str) -> Result<ast::Config, Diagnostic> {
    rule::run(grammar::config(), text, &mut lexer::fragment(file, text)?).map(|parsed| parsed.tree)
}
