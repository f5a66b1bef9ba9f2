//! TLA+ modules and expressions.
//!
//! The `lexer` makes tokens, `heads` marks where definitions start, and a predictive chumsky grammar
//! (see `rule`) builds the tree or stops at the first error. Time is linear in the text.

pub mod ast;
mod bounds;
mod brackets;
mod definition;
pub(super) mod expression;
pub(super) mod heads;
pub mod lexeme;
pub mod lexer;
pub(super) mod module;
mod operator;
mod precedence;
mod proof;
pub mod recover;
mod reference;
pub(super) mod rule;
pub mod token;
pub mod tree;
mod unexpected;

use super::Parsed;
use crate::diagnostic::Diagnostic;
use crate::source::FileId;
use itertools::Itertools;
use std::sync::Arc;
use token::Kind;

/// Parses the first module in `text`. What stands before and after it is prose.
pub fn parse_module(file: FileId, text: &str) -> Result<Parsed<ast::Module>, Diagnostic> {
    module_from(text, lexer::module(file, text)?)
}

/// Parses the module called `name` that stands after the first one in `text`, if there is one. TLC
/// looks for imports there, so that a spec and the modules it needs can travel as one file.
pub fn parse_appended_module(
    file: FileId,
    text: &str,
    name: &str,
) -> Result<Option<Parsed<ast::Module>>, Diagnostic> {
    lexer::appended_module(file, text, name)?.map(|lexed| module_from(text, lexed)).transpose()
}

fn module_from(text: &str, mut lexed: lexer::Lexed) -> Result<Parsed<ast::Module>, Diagnostic> {
    let bare = lexed
        .tokens
        .iter()
        .filter(|it| it.kind == Kind::Integer || it.word.is_some() && it.kind != Kind::String);
    let bare = bare.map(|it| &text[it.span.range()]).unique().map(Arc::from).collect();
    lexed.tokens = heads::mark(&lexed.tokens);
    Ok(Parsed { bare, ..rule::run(module::module(), text, &mut lexed)? })
}

/// Parses all of `text` as one expression.
pub fn parse_expression(file: FileId, text: &str) -> Result<Parsed<ast::Expr>, Diagnostic> {
    let mut lexed = lexer::fragment(file, text)?;
    lexed.tokens = heads::mark(&lexed.tokens);
    rule::run(expression::expression(), text, &mut lexed)
}
