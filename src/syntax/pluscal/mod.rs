//! PlusCal algorithms, in the P-syntax and the C-syntax.
//!
//! `site` finds an algorithm in the comments of a module. Its tokens are those of TLA+, and the TLA+
//! grammar says where each expression ends. Time is linear in the text.

pub mod ast;
mod declaration;
mod expr;
mod options;
mod site;
mod statement;
mod words;

pub use site::{Markers, Site};
pub use words::is_keyword;

use super::tla::{heads, lexer, rule};
use crate::diagnostic::Diagnostic;

/// The most text from the start of an algorithm to its end.
const MAX_BYTES: usize = 4 << 20;

/// Parses the algorithm at a site in `text`. What follows its end is prose.
pub fn parse(text: &str, site: &Site) -> Result<ast::Algorithm, Diagnostic> {
    let options = options::parse(text, site)?;
    let start = site.opener.end as usize;
    let end = text.floor_char_boundary(site.limit.min(start + MAX_BYTES));
    let (mut lexed, mut cut_short) = lexer::algorithm(site.opener.file, &text[..end], start)?;
    if end < site.limit {
        let message = format!("this algorithm is longer than the limit of {} MiB", MAX_BYTES >> 20);
        cut_short = Some(Diagnostic::error(site.opener, message));
    }
    words::reserve(&mut lexed.tokens, text);
    lexed.tokens = heads::mark(&lexed.tokens);
    let last = lexed.tokens.last().map(|end| end.span);
    let parsed = rule::run(declaration::algorithm(text, site, options), text, &mut lexed);
    parsed.map(|parsed| parsed.tree).map_err(|error| match cut_short {
        Some(cause) if error.span == last => cause,
        _ => error,
    })
}
