//! Finds a spec's configuration. One that is plainly meant for it is read or named, never passed over.

use super::Reader;
use crate::diagnostic::Diagnostic;
use crate::files::{has_extension, stem};
use crate::source::{FileId, Span};

use crate::syntax::config::{self, ast::Config, embedded};
use crate::verdict::{Objection, Refusal, refusal};
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub enum ConfigChoice {
    /// `SPEC.cfg`, or else a section of the spec's own file.
    #[default]
    Usual,
    None,
    File(PathBuf),
}

/// What editors and typing make of `.cfg`. A backup, such as `.cfg.bak`, is put aside on purpose.
const NEAR_ENDINGS: [&str; 9] =
    [".cfg", ".cfg.txt", ".cfg.rtf", ".cfg.cfg", ".cfg.tla", ".tla.cfg", ".config", ".cgf", ".cnf"];

impl Reader {
    /// `spec` is the path and the text of the root module's file.
    pub(super) fn configuration(
        &mut self,
        choice: &ConfigChoice,
        spec: Option<(&Path, FileId)>,
    ) -> Result<Option<Config>, Refusal> {
        let parsed = match (choice, spec) {
            (ConfigChoice::None, _) | (ConfigChoice::Usual, None) => return Ok(None),
            (ConfigChoice::File(given), _) => self.given(given, spec.map(|spec| spec.0))?,
            (ConfigChoice::Usual, Some((path, file))) => {
                let beside = path.with_extension("cfg");
                // A link that leads nowhere is an error too.
                if self.files.is_taken(&beside) {
                    self.note_unused_section(file, &beside);
                    self.whole(&beside)?
                } else if let Some(parsed) = self.section(path, file)? {
                    parsed
                } else {
                    return near_miss(path, &self.files.names_beside(path)).map_or(Ok(None), Err);
                }
            }
        };
        let Config { specification, init, next, .. } = &parsed;
        if let (Some(specification), Some(other)) = (specification, init.as_ref().or(next.as_ref()))
        {
            let message = "a configuration has `SPECIFICATION`, or `INIT` and `NEXT`, but not both";
            let error = Diagnostic::error(other.span, message)
                .with_related(specification.span, "the specification is named here");
            return Err(Objection::Config.because(error));
        }
        Ok(Some(parsed))
    }

    fn given(&mut self, given: &Path, spec: Option<&Path>) -> Result<Config, Refusal> {
        // As in TLC, a relative path may also start at the spec's folder.
        let near = spec.and_then(Path::parent).map(|folder| folder.join(given));
        let mut paths =
            [given].into_iter().chain(near.as_deref()).map(|path| self.with_extension(path, "cfg"));
        let path = paths.find(|path| self.files.is_taken(path));
        let path = path.unwrap_or_else(|| self.with_extension(given, "cfg"));
        if !has_extension(&path, "tla") {
            return self.whole(&path);
        }
        let file = self.read(&path, Objection::Config)?;
        self.section(&path, file)?.ok_or_else(|| {
            let error =
                Diagnostic::error(None, format!("{} holds no configuration", path.display()));
            let help = format!(
                "in a .tla file it follows the module, from `---- CONFIG {} ----` to `====`",
                stem(&path)
            );
            Objection::Config.because(error.with_help(help))
        })
    }

    fn whole(&mut self, path: &Path) -> Result<Config, Refusal> {
        let file = self.read(path, Objection::Config)?;
        config::parse(file, &self.sources.get(file).text).map_err(refusal(Objection::Config))
    }

    fn section(&self, path: &Path, file: FileId) -> Result<Option<Config>, Refusal> {
        let text = &self.sources.get(file).text;
        let sections = embedded::sections(text);
        let mut own = sections.iter().filter(|section| section.name == stem(path));
        let (header, message) = match (own.next(), own.next(), sections.first()) {
            (_, _, None) => return Ok(None),
            (Some(only), None, _) => {
                return config::parse(file, &only.in_place(text))
                    .map(Some)
                    .map_err(refusal(Objection::Config));
            }
            (_, Some(second), _) => {
                (&second.header, "the file has two configurations of this name".into())
            }
            (None, _, Some(other)) => (
                &other.header,
                format!("this configuration is not named `{}`, like its file", stem(path)),
            ),
        };
        let error = Diagnostic::error(Span::new(file, header.clone()), message);
        Err(Objection::Config
            .because(error.with_help("rename it, or pass --no-config to go without")))
    }

    fn note_unused_section(&mut self, file: FileId, used: &Path) {
        if let Some(section) = embedded::sections(&self.sources.get(file).text).first() {
            let message =
                format!("this configuration is not used, because {} exists", used.display());
            let warning = Diagnostic::warning(Span::new(file, section.header.clone()), message);
            self.warnings.push(warning.with_help("to use it, pass the .tla file to --config"));
        }
    }
}

fn near_miss(spec: &Path, names: &[String]) -> Option<Refusal> {
    let own = stem(spec);
    let is_near = |name: &&String| {
        let plain = name.to_lowercase().replace(' ', "");
        let ending = plain.strip_prefix(&own.to_lowercase().replace(' ', ""));
        let has_its_own =
            name.strip_suffix(".cfg").is_some_and(|stem| names.contains(&format!("{stem}.tla")));
        ending.is_some_and(|ending| NEAR_ENDINGS.contains(&ending)) && !has_its_own
    };
    let near = spec.with_file_name(names.iter().find(is_near)?);
    let message = format!("there is no {own}.cfg, but there is {}", near.display());
    let help = format!("rename it to {own}.cfg, or pass it to --config; --no-config goes without");
    Some(Objection::Config.because(Diagnostic::error(None, message).with_help(help)))
}
