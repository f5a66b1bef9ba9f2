//! Chooses the text to check for a module that may hold an algorithm.
//!
//! A module that has TLA+ of its own for the algorithm is checked as it stands, as TLC would check
//! it, with a warning where the two may disagree. Any other gets its translation in memory.
//! Places in a translation that agrees with the algorithm are reported as places in the algorithm.

use super::action::Variables;
use super::status::existing;
use super::{Result, Translation, place, shape, translate};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{Origin, Sources, Span};
use crate::syntax::Parsed;
use crate::syntax::pluscal::Site;
use crate::syntax::tla::ast::{Definition, Module, Name, Unit};
use crate::syntax::tla::recover::{self, Damage};
use crate::syntax::tla::{parse_appended_module, parse_module};
use foldhash::HashSet;
use std::ops::Range;

pub struct Prepared {
    /// The module's name.
    pub module: Name,
    /// The module with a translation that leads back to the algorithm, if it has or can get one.
    pub translated: Option<Parsed<Module>>,
    pub warning: Option<Diagnostic>,
    /// The option `termination`, if the algorithm has it.
    pub termination: Option<Span>,
}

/// `None` if the module has no algorithm. It is the first in its file, or else `is_appended`.
///
/// An editor has the `damage`, and gets the algorithm in place of a translation that is only stale.
pub fn prepare(
    sources: &mut Sources,
    module: &Module,
    is_appended: bool,
    damage: Option<&mut Damage>,
) -> Result<Option<Prepared>> {
    let (file, appended) = (module.name.span.file, is_appended.then_some(&*module.name.text));
    let text = &sources.get(file).text;
    let is_own = |site: &Site| site.scope.contains(&(module.name.span.start as usize));
    let Some(site) = Site::all(file, text).into_iter().find(is_own) else { return Ok(None) };
    let translation = translate(text, &site);
    let termination =
        translation.as_ref().ok().and_then(|it| it.program.algorithm.options.termination);
    let mut prepared =
        Prepared { module: module.name.clone(), translated: None, warning: None, termination };

    let old = existing(text, &site);
    let has_variables = module.units.iter().any(|unit| matches!(unit, Unit::Variables(_)));
    let has_no_place = site.markers.as_ref().is_none_or(|markers| markers.between.is_none());
    let derived = match (translation, old) {
        (Ok(new), Some(old)) => retrace(text, &site, old.clone(), &new).map_or_else(
            || {
                let status = new.status(text, &site);
                let doubt = new.describe(status, &site).expect("they have been found to differ");
                if damage.is_none() || status.is_edited() {
                    return Err(doubt);
                }
                prepared.warning = Some(warning(doubt));
                Ok(splice(text, &site, old, &new))
            },
            Ok,
        ),
        (Ok(new), None) => match clash(module, &new).filter(|_| has_variables) {
            None => {
                let end = place(text, &site)?.end;
                Ok(splice(text, &site, end..end, &new))
            }
            Some(name) => {
                let message = format!(
                    "the algorithm is not translated, since the module has its own `{}`",
                    name.text
                );
                Err(Diagnostic::error(site.opener, message).with_related(name.span, "it is here"))
            }
        },
        (Err(error), old) if old.is_some() || has_variables && has_no_place => Err(Diagnostic {
            message: format!("the algorithm has an error: {}", error.message),
            ..error
        }),
        (Err(error), _) => return Err(error),
    };
    match derived {
        Ok((text, origins)) => {
            let file = sources.add_derived(file, text, origins);
            prepared.translated = match appended {
                Some(name) => parse_appended_module(file, &sources.get(file).text, name)?,
                None => Some(match damage {
                    Some(damage) => recover::module(file, &sources.get(file).text, damage)?,
                    None => parse_module(file, &sources.get(file).text)?,
                }),
            };
        }
        Err(doubt) => prepared.warning = Some(warning(doubt)),
    }
    Ok(Some(prepared))
}

fn warning(doubt: Diagnostic) -> Diagnostic {
    let message = format!("{}; the TLA+ in the file is checked, not the algorithm", doubt.message);
    Diagnostic { severity: Severity::Warning, message, ..doubt }
}

/// A name that both the module and the translation introduce.
fn clash<'m>(module: &'m Module, translation: &Translation) -> Option<&'m Name> {
    let variables = Variables::of(&translation.program);
    let names = variables.names().map(|(name, _)| name);
    let taken: HashSet<&str> = names.chain(["vars", "Init", "Next", "Spec"]).collect();
    let mut own = module.units.iter().flat_map(|unit| match unit {
        Unit::Variables(names) => &names[..],
        Unit::Definition { definition: Definition::Operator { name, .. }, .. } => {
            std::slice::from_ref(name)
        }
        _ => &[],
    });
    own.find(|name| taken.contains(&*name.text))
}

/// A text, and what each part of it comes from.
type Derived = (String, Vec<Origin>);

/// The module with the translation in the place of what is `old`.
fn splice(text: &str, site: &Site, old: Range<usize>, translation: &Translation) -> Derived {
    let (before, after) = (&text[..old.start], &text[old.end..]);
    // What follows on the same line keeps its column.
    let line = before.rsplit('\n').next().unwrap_or_default();
    let margin: String = line.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
    let whole = format!("{before}\n{}{margin}{after}", translation.text);
    let start = before.len() as u32 + 1;
    let inner = translation.origins.iter().map(|it| Origin { from: start + it.from, ..*it });
    let origins = surround(text, site, old, inner, whole.len());
    (whole, origins)
}

/// The module as it is, if its `old` translation says the same as the `new`, with the latter's origins.
fn retrace(text: &str, site: &Site, old: Range<usize>, new: &Translation) -> Option<Derived> {
    let pairs = shape::correspond(site.opener.file, [&text[old.clone()], &new.text])?;
    // Bullets and parentheses go with the landmark after them.
    let mut from = old.start;
    let inner = pairs.into_iter().map(|(in_old, in_new)| {
        let origin =
            new.origins[new.origins.partition_point(|it| it.from as usize <= in_new.start) - 1];
        Origin { from: std::mem::replace(&mut from, old.start + in_old.end) as u32, ..origin }
    });
    Some((text.into(), surround(text, site, old.clone(), inner, text.len())))
}

/// The origins of a text of some `length` that is `text` with a part replaced.
fn surround(
    text: &str,
    site: &Site,
    replaced: Range<usize>,
    inner: impl Iterator<Item = Origin>,
    length: usize,
) -> Vec<Origin> {
    let copy = |from: usize, range| Origin {
        from: from as u32,
        span: Span::new(site.opener.file, range),
        is_copy: true,
    };
    let after = copy(length - (text.len() - replaced.end), replaced.end..text.len());
    std::iter::once(copy(0, 0..replaced.start)).chain(inner).chain([after]).collect()
}
