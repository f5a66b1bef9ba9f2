//! From a name to its definition, and to all of its uses.

use super::marks::Place;
use super::models;
use super::snapshot::{Key, Snapshot};
use super::workspace::Workspace;
use crate::resolve::Sort;
use crate::source::Span;
use foldhash::HashSet;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// All that is written with one meaning, in every module and configuration that can see it.
#[derive(Default)]
pub struct Uses {
    /// With whether each is a definition.
    pub places: BTreeMap<Place, bool>,
    pub meanings: HashSet<Key>,
    /// The modules and configurations in which, or in whose imports, there are any.
    pub documents: Vec<PathBuf>,
}

pub fn definition(snapshot: &Snapshot, offset: usize) -> Option<Place> {
    Some(snapshot.place(snapshot.home(snapshot.name_at(offset)?.1)))
}

/// `with_ties` takes in the names that have to stay the same as this one, for an `INSTANCE` to hold.
pub fn uses(workspace: &Workspace, snapshot: &Snapshot, meaning: Span, with_ties: bool) -> Uses {
    let (own, name) = (PathBuf::from(snapshot.name()), snapshot.sources.text(meaning));
    let is_bound =
        snapshot.entry(meaning).is_some_and(|entry| entry.sort == Sort::Bound) && !with_ties;
    let mut uses =
        Uses { meanings: HashSet::from_iter([snapshot.key(meaning)]), ..Uses::default() };
    let candidates =
        if is_bound { Vec::new() } else { candidates(workspace, &own, &snapshot.key(meaning).0) };
    // A snapshot is large, so only what it says of this name is kept.
    let mut found = Vec::new();
    for path in [own].into_iter().chain(candidates).unique() {
        let other = Snapshot::of(workspace, &path);
        let is_named = |meaning: &Span| other.sources.text(*meaning) == name;
        let occurrences = other.occurrences.iter().filter(|pair| is_named(pair.1));
        let places = occurrences.map(|(&at, &it)| {
            (other.key(it), other.place(at), other.places(it).contains(&Some(at)))
        });
        let ties = other.index.ties.iter().filter(|tie| with_ties && is_named(&tie[0]));
        found.push((
            path,
            places.collect_vec(),
            ties.map(|tie| tie.map(|it| other.key(it))).collect_vec(),
        ));
    }
    let ties = found.iter().flat_map(|one| &one.2).collect_vec();
    while let Some(tie) =
        ties.iter().find(|it| uses.meanings.contains(&it[0]) != uses.meanings.contains(&it[1]))
    {
        uses.meanings.extend(tie.iter().cloned());
    }
    for (path, mut places, _) in found {
        places.retain(|place| uses.meanings.contains(&place.0));
        uses.documents.extend((!places.is_empty()).then_some(path));
        uses.places
            .extend(places.into_iter().map(|(_, place, is_definition)| (place, is_definition)));
    }
    uses
}

/// A module can be imported only from its own folder, unless that is a library.
fn candidates(workspace: &Workspace, own: &Path, home: &str) -> Vec<PathBuf> {
    let home = Path::new(home).parent().filter(|folder| folder.is_absolute());
    let mut folders = Vec::from_iter(own.parent().into_iter().chain(home).map(PathBuf::from));
    if home.is_some_and(|home| workspace.libraries().iter().any(|library| library == home)) {
        folders.extend(workspace.libraries().into_iter().chain(workspace.all_folders()));
    }
    let documents = |folder: &PathBuf| {
        let configurations =
            models::in_folder(workspace, folder).into_iter().filter_map(|it| it.config);
        workspace.in_folder(folder, "tla").into_iter().chain(configurations)
    };
    folders.iter().unique().flat_map(documents).collect()
}
