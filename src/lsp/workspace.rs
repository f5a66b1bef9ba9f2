//! The open documents, the settings, and the names by which the client knows files.

use super::marks::{Place, Position};
use crate::files::{self, Files, has_extension, stem};
use crate::resolve::library;
use crate::source::{FileId, Sources};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::io;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// The most folders that are looked through for the users of a library.
const MAX_FOLDERS: usize = 10_000;

pub struct Workspace {
    /// The one that was touched last comes last.
    pub documents: IndexMap<PathBuf, Document>,
    pub roots: Vec<PathBuf>,
    pub settings: Settings,
    /// Those of `--lib` and `TLA_PATH`.
    folders: Vec<PathBuf>,
    /// For the texts of built-in modules, and for reports.
    scratch: TempDir,
}

pub struct Document {
    pub uri: String,
    pub text: String,
    pub version: Option<i64>,
}

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub check_on_save: bool,
    /// The seconds that such a check may take.
    pub budget: f64,
    lib: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings { check_on_save: false, budget: 2.0, lib: Vec::new() }
    }
}

/// A document that is no file gets a name in a folder that does not exist.
pub fn path_of(uri: &str) -> PathBuf {
    let decoded =
        |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    match uri.strip_prefix("file://").map(|path| decoded(path.trim_start_matches("localhost"))) {
        Some(path) if cfg!(windows) => path.trim_start_matches('/').into(),
        Some(path) => path.into(),
        None => Path::new("/<unsaved>").join(uri.replace(':', "/").trim_start_matches('/')),
    }
}

impl Workspace {
    pub fn new(folders: Vec<PathBuf>) -> io::Result<Workspace> {
        let (documents, roots, settings) = Default::default();
        let folders = folders.iter().map(std::path::absolute).filter_map(Result::ok).collect();
        Ok(Workspace {
            documents,
            roots,
            settings,
            folders,
            scratch: TempDir::with_prefix("symcheck-")?,
        })
    }

    /// Where modules are looked for, after a spec's own folder.
    pub fn libraries(&self) -> Vec<PathBuf> {
        let base = self.roots.first().map_or(Path::new(""), PathBuf::as_path);
        self.settings.lib.iter().map(|it| base.join(it)).chain(self.folders.clone()).collect()
    }

    /// The open documents stand in for their files. A spec may neither write nor run anything.
    pub fn files(&self) -> Files {
        let open = self.documents.iter();
        open.fold(Files::default(), |files, (path, document)| {
            files.with_buffer(path, &*document.text)
        })
    }

    /// Takes a change of the whole text, or of a range.
    pub fn change(&mut self, path: &Path, change: &Json) {
        let (Some(document), Some(new)) = (self.documents.get_mut(path), change["text"].as_str())
        else {
            return;
        };
        let ends = ["start", "end"].map(|end| Position::deserialize(&change["range"][end]));
        let [Ok(start), Ok(end)] = ends else { return document.text = new.into() };
        let mut sources = Sources::default();
        let file = sources.add_text("", document.text.clone().into_bytes());
        let [start, end] = [start, end].map(|at| sources.get(file).offset([at.line, at.character]));
        document.text.replace_range(start.min(end) as usize..end as usize, new);
    }

    /// Reads a module, which may be the copy of a built-in one.
    pub fn read(&self, sources: &mut Sources, files: &Files, path: &Path) -> io::Result<FileId> {
        match library::text_of(stem(path)).filter(|_| path.starts_with(&self.scratch)) {
            Some(text) => Ok(sources.add_built_in(stem(path), text)),
            None => sources.read(files, path),
        }
    }

    pub fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// For a text by its name in [`Sources`]. A built-in module gets a copy that cannot be changed.
    pub fn uri(&self, name: &str) -> String {
        let module = crate::source::Location { file: name, line: 1, column: 1 }.module();
        let Some(text) = library::text_of(module).filter(|_| name.starts_with('<')) else {
            let open = self.documents.get(Path::new(name));
            return open.map_or_else(|| files::uri(name.as_ref()), |document| document.uri.clone());
        };
        let path = self.scratch_file(&format!("{module}.tla"));
        if !path.exists() {
            let written = std::fs::write(&path, text).and_then(|()| {
                let mut permissions = path.metadata()?.permissions();
                permissions.set_readonly(true);
                std::fs::set_permissions(&path, permissions)
            });
            let _ = written.inspect_err(|error| tracing::warn!(%error));
        }
        self.uri(&path.to_string_lossy())
    }

    pub fn location(&self, place: &Place) -> Json {
        json!({"uri": self.uri(&place.file), "range": place.range})
    }

    /// The files with an extension in a folder, saved or not.
    pub fn in_folder(&self, folder: &Path, extension: &str) -> Vec<PathBuf> {
        let open = self.documents.keys().filter(|path| path.parent() == Some(folder)).cloned();
        let saved = files::names_in(folder).into_iter().map(|name| folder.join(name));
        let mut all = Vec::from_iter(saved.filter(|path| path.is_file()).chain(open));
        all.retain(|path| has_extension(path, extension));
        all.sort();
        all.dedup();
        all
    }

    /// Those of the roots, at any depth, but for the hidden ones.
    pub fn all_folders(&self) -> Vec<PathBuf> {
        let is_plain = |entry: &walkdir::DirEntry| {
            let is_hidden =
                entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.file_type().is_dir() && !is_hidden
        };
        let walk = |root| walkdir::WalkDir::new(root).into_iter().filter_entry(is_plain).flatten();
        self.roots.iter().flat_map(walk).take(MAX_FOLDERS).map(|entry| entry.into_path()).collect()
    }
}
