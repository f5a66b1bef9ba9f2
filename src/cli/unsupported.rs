//! Inputs in notations that are recognised but not checked, so that the answer says which.

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources, Span};
use crate::syntax::tla::{ast::Unit, parse_module};
use std::path::Path;

pub fn fsp(path: &Path) -> Option<Diagnostic> {
    let message = format!("{} is an FSP model, which is not supported", path.display());
    path.extension().is_some_and(|given| given == "lts").then(|| Diagnostic::error(None, message))
}

/// A PlusCal algorithm in a module that declares no variable, as any translation would.
pub fn untranslated_algorithm(sources: &Sources, file: FileId) -> Option<Diagnostic> {
    let text = &sources.get(file).text;
    let opens_algorithm = |&(at, _): &(usize, &str)| {
        let rest = &text[at + 2..];
        rest.strip_prefix("fair").map_or(rest, str::trim_start).starts_with("algorithm")
    };
    let (start, _) = text.rmatch_indices("--").filter(opens_algorithm).last()?;
    let module = parse_module(file, text).ok()?.tree;
    if module.units.iter().any(|unit| matches!(unit, Unit::Variables(_))) {
        return None;
    }
    let end = start + text[start..].find("algorithm")? + "algorithm".len();
    let span = Span { file, start: start as u32, end: end as u32 };
    let error = Diagnostic::error(span, "an untranslated PlusCal algorithm is not supported");
    Some(error.with_help("translate it first, with `java -cp tla2tools.jar pcal.trans`"))
}
