//! A tree for a module that has errors, and the errors after the first. The grammar stops at one, so
//! the unit that holds it is mended or dropped, and the rest is parsed again.

use super::ast::Module;
use super::lexer::{self, Lexed};
use super::token::{Kind, Token};
use super::{heads, module, rule};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources};
use crate::syntax::Parsed;
use std::cell::Cell;

/// Each costs a pass over the text. At the last, the rest of the module is dropped.
const MAX_ERRORS: usize = 20;

#[derive(Clone, Default)]
pub struct Damage {
    pub errors: Vec<Diagnostic>,
    /// Whether a name may have gone with what was dropped, so that its uses would be errors too.
    pub has_lost_names: bool,
}

impl Damage {
    /// For an error that leaves out a whole module or algorithm.
    pub fn add_loss(&mut self, error: Diagnostic) {
        self.errors.push(error);
        self.has_lost_names = true;
    }
}

/// Fails only if the text has no module's header. A broken definition keeps its head.
pub fn module(file: FileId, text: &str, damage: &mut Damage) -> Result<Parsed<Module>, Diagnostic> {
    let (lexed, strays) = lexer::module_despite_errors(file, text)?;
    let mut own = Damage::default();
    let tree = mended(text, lexed, &mut own);
    damage.has_lost_names |= own.has_lost_names || !strays.is_empty();
    // What the lexer has passed over leaves gaps in the grammar.
    damage.errors.extend(if strays.is_empty() { own.errors } else { strays });
    tree
}

/// If `errors` is just the first error in the grammar of a module, adds those in its later units.
pub fn add_later_errors(errors: &mut Vec<Diagnostic>, sources: &Sources) {
    let [Diagnostic { span: Some(first), .. }] = errors[..] else { return };
    let (text, mut damage) = (&sources.get(first.file).text, Damage::default());
    if let Ok(lexed) = lexer::module(first.file, text)
        && mended(text, lexed, &mut damage).is_ok()
        && damage.errors.first() == errors.first()
    {
        *errors = damage.errors;
    }
}

fn mended(text: &str, lexed: Lexed, damage: &mut Damage) -> Result<Parsed<Module>, Diagnostic> {
    let mut tokens = heads::mark(&lexed.tokens);
    let margin = tokens.iter().find(|token| starts_unit(token.kind)).map_or(1, |unit| unit.column);
    let (mut mended, mut rounds) = (None, 0);
    loop {
        let (left, mut own) =
            (Cell::new(0), Lexed { tokens: tokens.clone(), words: lexed.words.clone() });
        let error = match rule::run(module::module_noting(Some(&left)), text, &mut own) {
            Ok(parsed) => return Ok(parsed),
            Err(error) if left.get() == 0 || rounds > 4 * MAX_ERRORS => return Err(error),
            Err(error) => error,
        };
        rounds += 1;
        let (start, last) = (tokens.len() - left.get(), tokens.len() - 1);
        let place = error.span.map_or(0, |span| span.start);
        let at = tokens.partition_point(|token| token.span.start < place).clamp(start, last);
        let is_boundary = |&index: &usize| is_boundary(&tokens[index - 1], &tokens[index], margin);
        let end = (at.max(start + 1)..=last).find(is_boundary).unwrap_or(last);
        let is_again = mended.replace(tokens[start].span) == Some(tokens[start].span);
        // Such a keyword is left over if a unit that was mended goes on at the margin.
        let is_left_over = rounds > 1 && matches!(tokens[at].kind, Kind::In | Kind::Prove);
        if !is_again && !is_left_over && damage.errors.len() < MAX_ERRORS {
            damage.errors.push(error);
        }
        let blank = Token { word: None, operator: None, column: u32::MAX, ..tokens[at.max(1) - 1] };
        let is_led = tokens[start].kind == Kind::Local || starts_fact(tokens[start].kind);
        let head = start + usize::from(is_led);
        let defines = (head..at).find(|&it| tokens[it].kind == Kind::Defines);
        match (tokens[head.min(last)].kind, defines) {
            (Kind::End, _) if head == start => {
                tokens.insert(last, Token { kind: Kind::ModuleEnd, ..blank })
            }
            (Kind::ModuleEnd, _) if head == start => drop(tokens.drain(start + 1..last)),
            _ if damage.errors.len() == MAX_ERRORS || rounds > 2 * MAX_ERRORS => {
                damage.has_lost_names = true;
                tokens.drain(start..last);
            }
            (Kind::Head, Some(defines)) if !is_again => {
                damage.has_lost_names |= tokens[defines + 1].kind == Kind::Instance;
                let body = [Kind::LeftBrace, Kind::RightBrace].map(|kind| Token { kind, ..blank });
                tokens.splice(defines + 1..end, body);
            }
            // The names before the error stay.
            (Kind::Constant | Kind::Variable | Kind::Extends, _) if !is_again => {
                let comma = (start..at).rfind(|&it| tokens[it].kind == Kind::Comma);
                damage.has_lost_names |= at < end;
                tokens.drain(comma.unwrap_or(start)..end);
            }
            _ => {
                let is_naming = |it: &Token| starts_unit(it.kind) || it.kind == Kind::Defines;
                damage.has_lost_names |= tokens[start..end].iter().any(is_naming);
                tokens.drain(start..end);
            }
        }
    }
}

fn starts_unit(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Head | Local | Constant | Variable | Recursive | Instance) || starts_fact(kind)
}

fn starts_fact(kind: Kind) -> bool {
    matches!(kind, Kind::Assume | Kind::Assumption | Kind::Axiom | Kind::Theorem)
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
