//! The errors after the first. The grammar stops at one, so the unit that holds it is dropped and
//! the rest is parsed again.

use super::lexer::{self, Lexed};
use super::token::{Kind, Token};
use super::{heads, module, rule};
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// Each costs a pass over the text.
const MAX_ERRORS: usize = 20;

/// If `errors` is just the first error in the grammar of a module, adds those in its later units.
pub fn add_later_errors(errors: &mut Vec<Diagnostic>, sources: &Sources) {
    let [Diagnostic { span: Some(first), .. }] = errors[..] else { return };
    let text = &sources.get(first.file).text;
    let Ok(Lexed { tokens, words }) = lexer::module(first.file, text) else { return };
    let mut tokens = heads::mark(&tokens);
    let margin = tokens.iter().find(|token| starts_unit(token.kind)).map_or(1, |unit| unit.column);
    let mut last = None;
    for _ in 0..MAX_ERRORS {
        let mut lexed = Lexed { tokens: tokens.clone(), words: words.clone() };
        let Err(error @ Diagnostic { span: Some(span), .. }) =
            rule::run(module::module(), text, &mut lexed)
        else {
            return;
        };
        if last.map_or(error != errors[0], |last| span.start <= last) {
            return;
        }
        let at = tokens.partition_point(|token| token.span.start < span.start);
        // Such a keyword is left over if the unit that was dropped goes on at the margin.
        if last.replace(span.start).is_some() && !matches!(tokens[at].kind, Kind::In | Kind::Prove)
        {
            errors.push(error);
        }
        let is_boundary = |&index: &usize| is_boundary(&tokens[index - 1], &tokens[index], margin);
        let (Some(start), Some(end)) =
            ((1..at).rfind(is_boundary), (at.max(1)..tokens.len()).find(is_boundary))
        else {
            return;
        };
        tokens.drain(start..end);
    }
}

fn starts_unit(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Head | Local | Constant | Variable | Recursive | Instance)
        || matches!(kind, Assume | Assumption | Axiom | Theorem)
}

/// Whether a unit surely ends between two tokens.
fn is_boundary(before: &Token, after: &Token, margin: u32) -> bool {
    use Kind::*;
    matches!(before.kind, Separator | ModuleEnd)
        || matches!(after.kind, ModuleStart | ModuleEnd | End)
        || starts_unit(after.kind)
            && after.column <= margin
            && !matches!(
                (before.kind, after.kind),
                (Let | Local | Theorem, _) | (Defines, Assume | Instance)
            )
}
