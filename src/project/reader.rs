//! Finds and reads the files of one command.

use crate::diagnostic::Diagnostic;
use crate::files::{Files, has_extension, stem};
use crate::source::{FileId, Sources, Span};
use crate::syntax::tla::ast::Name;
use crate::verdict::{Objection, Refusal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// It outlasts a failure to load, whose errors point into its texts.
#[derive(Default)]
pub struct Reader {
    pub files: Arc<Files>,
    pub sources: Sources,
    pub warnings: Vec<Diagnostic>,
}

pub fn is_fsp(path: &Path) -> bool {
    has_extension(path, "lts") || has_extension(path, "fsp")
}

impl Reader {
    /// The path as given if it has the extension, or else with it added.
    pub(super) fn with_extension(&self, path: &Path, extension: &str) -> PathBuf {
        let extended = path.with_added_extension(extension);
        let is_whole = has_extension(path, extension)
            || self.files.exists(path) && !self.files.exists(&extended);
        if is_whole { path.into() } else { extended }
    }

    pub fn read(&mut self, path: &Path, objection: Objection) -> Result<FileId, Refusal> {
        self.sources.read(&self.files, path).map_err(|error| {
            let error = Diagnostic::error(None, format!("cannot read {}: {error}", path.display()));
            let beside = self.files.names_beside(path);
            let alike =
                beside.iter().map(Path::new).filter(|file| file.extension() == path.extension());
            objection.because(error.suggesting(stem(path), alike.map(stem)))
        })
    }

    pub fn read_spec(&mut self, path: &Path) -> Result<FileId, Refusal> {
        if is_fsp(path) {
            let error = Diagnostic::error(None, "this command is not supported for an FSP model");
            return Err(Objection::Unsupported
                .because(error.with_help("`check`, `step`, `graph` and `parse` take one")));
        }
        let file = self.with_extension(path, "tla");
        let mistake = if path.is_dir() && !self.files.exists(&file) {
            "is a folder: name a .tla file"
        } else if has_extension(path, "cfg") {
            "is a configuration: name the .tla file, and pass this one with --config"
        } else {
            return self.read(&file, Objection::Usage);
        };
        Err(Objection::Usage
            .because(Diagnostic::error(None, format!("{} {mistake}", path.display()))))
    }

    /// A name from the command line, with a text of its own for errors to point into.
    pub fn name(&mut self, option: &str, name: &str) -> Name {
        let (name, lead) = (name.trim(), format!("--{option} "));
        let file = self.sources.add("<command line>", format!("{lead}{name}"));
        Name { text: name.into(), span: Span::new(file, lead.len()..lead.len() + name.len()) }
    }

    pub fn names(&mut self, option: &str, names: &[String]) -> Vec<Name> {
        names.iter().map(|name| self.name(option, name)).collect()
    }
}
