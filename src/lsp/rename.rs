//! Renaming. The edits are tried out first: TLA+ has no shadowing, so a name that would clash or be
//! captured is an error in the edited texts. They must also keep their trees.

use super::layout;
use super::marks::{ERROR, Edit, Place};
use super::navigate::{Uses, uses};
use super::snapshot::{Snapshot, in_word};
use super::workspace::Workspace;
use crate::pluscal;
use crate::resolve::Sort;
use crate::source::Span;
use crate::syntax::pluscal::Site;
use crate::syntax::tla::token::look_up;
use itertools::Itertools;
use serde_json::{Map, Value as Json, json};
use std::ops::Range;
use std::path::Path;

fn is_name(text: &str) -> bool {
    text.chars().all(in_word)
        && text.chars().any(|letter| letter.is_ascii_alphabetic())
        && look_up(text).is_none()
        && !["WF_", "SF_"].iter().any(|lead| text.starts_with(lead))
}

/// The name at an offset and its meaning. `Err` says why it cannot be renamed.
pub fn target(snapshot: &Snapshot, offset: usize) -> Result<(Span, Span), String> {
    let (name, meaning) = snapshot.name_at(offset).ok_or("there is no name here")?;
    let (home, text) = (snapshot.home(meaning), snapshot.sources.text(meaning));
    let (source, is_translated) = (snapshot.sources.get(home.file), home.file != meaning.file);
    let is_in_algorithm = is_translated && snapshot.sources.is_made(meaning);
    let sort = snapshot.entry(meaning).map(|entry| entry.sort);
    let is_label = source.text[home.end as usize..]
        .trim_start()
        .strip_prefix(':')
        .is_some_and(|it| !it.starts_with('='));
    let is_procedure = source.text[..home.start as usize].trim_end().ends_with("procedure");
    let why = match () {
        _ if source.built_in => "is built in",
        _ if sort == Some(Sort::Module) => "is a module, whose file would need renaming too",
        _ if !is_name(text) => "is no identifier",
        _ if is_in_algorithm && snapshot.places(meaning)[0].is_none() => {
            "is a name that the translation makes up"
        }
        _ if is_in_algorithm && is_procedure => "is a procedure, which strings stand for too",
        _ if is_in_algorithm && is_label && sort == Some(Sort::Definition) => {
            "is a label, which strings stand for too"
        }
        _ => return Ok((name, meaning)),
    };
    Err(format!("`{text}` {why}"))
}

/// The edits of the workspace.
pub fn rename(
    workspace: &Workspace,
    snapshot: &Snapshot,
    offset: usize,
    new: &str,
) -> Result<Json, String> {
    let (_, meaning) = target(snapshot, offset)?;
    if !is_name(new) {
        return Err(format!("`{new}` cannot be a name"));
    }
    let uses = uses(workspace, snapshot, meaning, true);
    if let Some((_, _, name)) = uses.meanings.iter().find(|key| key.0.starts_with('<')) {
        return Err(format!("an instance needs the built-in `{name}` to have the same name"));
    }
    let (mut changes, mut edited) = (Map::new(), Vec::new());
    for (file, places) in &uses.places.keys().chunk_by(|place| &place.file) {
        let other = Snapshot::of(workspace, file.as_ref());
        let name = |place: &Place| other.offset(place.range.start)..other.offset(place.range.end);
        let mut edits = layout::edits(&other, &places.map(name).collect_vec(), new);
        let mut text = other.text().to_string();
        edits.iter().rev().for_each(|(range, new)| text.replace_range(range.clone(), new));
        edits.extend(renewed_checksums(&other, &text));
        edited.push((Path::new(file), text));
        let edit = |(range, new_text)| {
            json!(Edit { range: other.range(Span::new(other.own, range)), new_text })
        };
        changes.insert(workspace.uri(file), edits.into_iter().map(edit).collect());
    }
    try_out(workspace, &uses, &edited, [snapshot.sources.text(meaning), new])?;
    Ok(json!({"changes": changes}))
}

/// Those that were right stay so, or a translation would count as edited by hand.
fn renewed_checksums(before: &Snapshot, after: &str) -> Vec<(Range<usize>, String)> {
    let of = |text: &str| {
        let sums = |site: &Site| Some(pluscal::translate(text, site).ok()?.checksums(text, site));
        Site::all(before.own, text).iter().filter_map(sums).concat()
    };
    let pairs = of(before.text()).into_iter().zip(of(after));
    let changed =
        pairs.filter(|(old, new)| before.text()[old.0.clone()] == old.1 && old.1 != new.1);
    changed.map(|(old, new)| (old.0, new.1)).collect()
}

fn try_out(
    workspace: &Workspace,
    uses: &Uses,
    edited: &[(&Path, String)],
    [old, new]: [&str; 2],
) -> Result<(), String> {
    for path in &uses.documents {
        let name = path.file_name().unwrap_or_default().display();
        let files = edited
            .iter()
            .fold(workspace.files(), |files, (path, text)| files.with_buffer(path, &**text));
        let (before, after) =
            (Snapshot::of(workspace, path), Snapshot::from(workspace, path, files));
        // The uses in what could not be analysed are not known.
        let modules = before.modules.as_ref();
        let mentions = |file| before.sources.get(file).text.split(|c| !in_word(c)).contains(&old);
        let is_broken =
            modules.and_then(|all| all.damage.as_ref()).is_none_or(|it| !it.errors.is_empty());
        if is_broken && mentions(before.own) {
            return Err(format!(
                "mend the errors in {name} first, as they may hide uses of `{old}`"
            ));
        }
        let algorithms = modules.map_or(&[][..], |all| &all.algorithms);
        let is_stale = algorithms.iter().any(|it| it.warning.is_some());
        if is_stale && algorithms.iter().any(|it| mentions(it.module.span.file)) {
            return Err(format!(
                "an algorithm of {name} differs from its translation; translate it first"
            ));
        }
        let known = before.marks.iter().map(|mark| mark.message.replace(old, new)).collect_vec();
        let fresh =
            after.marks.iter().filter(|mark| !known.contains(&mark.message.replace(old, new)));
        if let Some(mark) = fresh
            .min_by_key(|mark| mark.severity != ERROR)
            .filter(|_| after.marks.len() > known.len())
        {
            return Err(format!(
                "then, in {name}, {}",
                mark.message.lines().next().unwrap_or_default()
            ));
        }
        if layout::shape(&before) != layout::shape(&after) {
            return Err(format!("the bullets of a list in {name} would no longer line up"));
        }
    }
    Ok(())
}
