//! What is known of one document at one time, whatever errors it has.

use super::marks::{ERROR, Mark, Place, Position, Range};
use super::models::{self, Choice};
use super::workspace::Workspace;
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::files::{Files, has_extension};
use crate::model::Purpose;
use crate::project::is_fsp;
use crate::resolve::{self, Entry, Index, Modules, Sort};
use crate::source::{FileId, Sources, Span};
use crate::syntax::config::{self, ast::Config, ast::Meaning, embedded};
use crate::syntax::fsp;
use crate::syntax::tla::ast::Name;
use crate::verdict::Halt;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// What has to evaluate a part of the spec is given up after this, and shows nothing.
const PATIENCE: Duration = Duration::from_millis(300);

pub struct Snapshot {
    pub sources: Sources,
    /// The document itself.
    pub own: FileId,
    pub files: Arc<Files>,
    /// For a configuration, those of its module.
    pub modules: Option<Modules>,
    pub index: Index,
    /// Each name in the texts that the user sees, with its meaning.
    pub occurrences: BTreeMap<Span, Span>,
    /// Of all its files.
    pub marks: Vec<Mark>,
    /// The translations that are the very text of their file, with that file.
    retraced: foldhash::HashMap<FileId, FileId>,
}

/// A meaning as every snapshot knows it: its file, its offset there, and its name.
pub type Key = (String, u32, Arc<str>);

pub fn briefly<T: Send>(work: impl FnOnce(&Control) -> T + Send) -> Option<T> {
    crate::schedule::within(&Control::default(), PATIENCE, |control| {
        Some(work(control)).filter(|_| !control.is_stopped())
    })
}

impl Snapshot {
    pub fn of(workspace: &Workspace, path: &Path) -> Snapshot {
        Snapshot::from(workspace, path, workspace.files())
    }

    pub fn from(workspace: &Workspace, path: &Path, files: Files) -> Snapshot {
        let mut sources = Sources::default();
        let read = workspace.read(&mut sources, &files, path);
        let own =
            read.as_ref().map_or_else(|_| sources.add(path.to_string_lossy(), ""), |&file| file);
        let (index, occurrences, marks, retraced) = Default::default();
        let mut this = Snapshot {
            sources,
            own,
            files: files.into(),
            modules: None,
            index,
            occurrences,
            marks,
            retraced,
        };
        match read {
            Err(error) => this.mark([Diagnostic::error(None, format!("cannot read it: {error}"))]),
            Ok(_) if is_fsp(path) => this.analyse_processes(),
            // Other programs have `.cfg` files too.
            Ok(_)
                if has_extension(path, "cfg")
                    && workspace.in_folder(&path.with_file_name(""), "tla").is_empty() => {}
            Ok(_) if has_extension(path, "cfg") => this.analyse_configuration(workspace, path),
            Ok(_) => {
                this.analyse_module(workspace, path, own);
                this.analyse_section(workspace, path);
            }
        }
        this
    }

    fn mark(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        let marks = diagnostics.into_iter().map(|one| Mark::of(&one, &self.sources));
        // A translation repeats some of its algorithm, and so the errors in it.
        self.marks.extend(marks.unique_by(|mark| (mark.place.clone(), mark.message.clone())));
    }

    fn analyse_module(&mut self, workspace: &Workspace, path: &Path, root: FileId) {
        let mut folders = vec![path.with_file_name("")];
        folders.extend(workspace.libraries());
        let modules = match Modules::load_despite_errors(
            &mut self.sources,
            root,
            folders,
            self.files.clone(),
        ) {
            Ok(modules) => modules,
            Err(error) => return self.mark([error]),
        };
        let (index, found) = resolve::index(&modules);
        let damage = modules.damage.clone().unwrap_or_default();
        self.mark(
            damage.errors.into_iter().chain(found.into_iter().filter(|_| !damage.has_lost_names)),
        );
        self.mark(modules.algorithms.iter().filter_map(|algorithm| algorithm.warning.clone()));
        self.mark(modules.misnaming(path).filter(|_| has_extension(path, "tla")));
        for name in index.scopes.keys() {
            let (made, written) = (name.file, self.sources.original(*name).file);
            if made != written && self.sources.get(made).text == self.sources.get(written).text {
                self.retraced.insert(made, written);
            }
        }
        let definitions = index.entries.keys().map(|&name| (name, name));
        for (name, meaning) in definitions.chain(index.uses.iter().copied()) {
            for place in self.places(name).into_iter().flatten() {
                self.occurrences.entry(place).or_insert(meaning);
            }
        }
        (self.index, self.modules) = (index, Some(modules));
    }

    fn analyse_configuration(&mut self, workspace: &Workspace, path: &Path) {
        let module = models::module_of(workspace, path);
        if let Some(module) = &module
            && let Ok(root) = self.sources.read(&self.files, module)
        {
            self.analyse_module(workspace, module, root);
            self.marks.retain(|mark| mark.severity == ERROR);
        }
        let parsed = config::parse(self.own, self.text());
        self.configure(
            workspace,
            parsed,
            module.map(|spec| Choice { spec, config: Some(path.into()) }),
        );
    }

    fn analyse_section(&mut self, workspace: &Workspace, path: &Path) {
        let text = self.text();
        let parsed =
            embedded::sections(text).first().map(|it| config::parse(self.own, &it.in_place(text)));
        if let Some(parsed) = parsed {
            self.configure(
                workspace,
                parsed,
                Some(Choice { spec: path.into(), config: Some(path.into()) }),
            );
        }
    }

    fn configure(
        &mut self,
        workspace: &Workspace,
        parsed: Result<Config, Diagnostic>,
        choice: Option<Choice>,
    ) {
        match parsed {
            Ok(config) => self.index_configuration(&config),
            Err(error) => return self.mark([error]),
        }
        let Some(choice) = choice.filter(|_| !self.has_errors()) else { return };
        let marks = briefly(|control| {
            let (mut reader, project) = choice.load(workspace, &self.files, None);
            reader.warnings.clear();
            let found = match project.and_then(|project| project.model(&Purpose::Search, control)) {
                Ok(model) => [&model.unsupported[..], &model.warnings].concat(),
                Err(refusal) => refusal.errors,
            };
            found.iter().map(|one| Mark::of(one, &reader.sources)).collect_vec()
        });
        self.marks.extend(marks.into_iter().flatten());
    }

    fn index_configuration(&mut self, config: &Config) {
        let settings = config.constants.iter().flat_map(|setting| {
            let by = if let Meaning::Replacement(by) = &setting.meaning { Some(by) } else { None };
            by.map(|by| (by, None)).into_iter().chain([(&setting.name, setting.module.as_ref())])
        });
        for (Name { text, span }, module) in
            settings.chain(config.formulas().map(|name| (name, None)))
        {
            let is_it =
                |name: &&Span| module.is_some_and(|it| it.text == self.index.entries[*name].name);
            let mut scope = self.index.scopes.keys().find(is_it).copied().or(self.root());
            let mut from = 0;
            for part in text.split('!') {
                let found =
                    self.sources.text(*span)[from..].find(part).zip(self.look_up(scope, part));
                let Some((at, meaning)) = found else { break };
                let start = span.start as usize + from + at;
                self.occurrences.insert(Span::new(span.file, start..start + part.len()), meaning);
                (scope, from) = (self.instantiated(meaning), from + at + part.len());
            }
        }
    }

    fn analyse_processes(&mut self) {
        let (own, text) = (self.own, self.text());
        let found = briefly(|control| -> Result<_, Halt> {
            let definitions = match fsp::parse_file(own, text) {
                Ok(definitions) => definitions,
                Err(error) => return Ok(vec![error]),
            };
            let mut model = crate::fsp::Model::new(&definitions, &[], control)?;
            model.summaries(Span::new(own, 0..0))?;
            Ok(model.warnings)
        });
        match found {
            Some(Ok(found)) => self.mark(found),
            Some(Err(Halt::Refused(refusal))) => self.mark(refusal.errors),
            _ => {}
        }
    }

    pub fn text(&self) -> &str {
        &self.sources.get(self.own).text
    }

    pub fn name(&self) -> &str {
        &self.sources.get(self.own).name
    }

    pub fn is_configuration(&self) -> bool {
        has_extension(self.name().as_ref(), "cfg")
    }

    pub fn has_errors(&self) -> bool {
        self.marks.iter().any(|mark| mark.severity == ERROR)
    }

    /// Whether a change of this file may change it.
    pub fn depends_on(&self, path: &Path) -> bool {
        self.has_errors()
            || self.sources.all().any(|it| {
                path == Path::new(&it.name)
                    || it.built_in && it.name.contains(crate::files::stem(path))
            })
    }

    /// The marks to show in the document: its own, and the first error of each other file.
    pub fn own_marks(&self) -> Vec<Mark> {
        let (own, others): (Vec<_>, Vec<_>) =
            self.marks.iter().cloned().partition(|it| it.is_in(self.name()));
        let others =
            others.into_iter().filter(|it| it.severity == ERROR || self.is_configuration());
        let firsts = others.unique_by(|mark| mark.place.as_ref().map(|place| place.file.clone()));
        own.into_iter().chain(firsts.map(|mark| self.adopted(mark))).collect()
    }

    /// A mark of another file stands where the document names that module, or else at its head.
    pub fn adopted(&self, mark: Mark) -> Mark {
        let names_it = |pair: &(&Span, &Span)| {
            pair.0.file == self.own
                && self.index.scopes.contains_key(pair.1)
                && mark.is_in(&self.sources.get(pair.1.file).name)
        };
        let import = self.occurrences.iter().find(names_it).map(|pair| self.place(*pair.0));
        mark.moved_to(import.unwrap_or_else(|| self.head()))
    }

    /// The module's name, or the first line.
    pub fn head(&self) -> Place {
        let first = Span::new(self.own, 0..self.text().lines().next().map_or(0, str::len));
        self.place(self.root().filter(|_| !self.is_configuration()).unwrap_or(first))
    }

    pub fn place(&self, span: Span) -> Place {
        Place::of(span, &self.sources)
    }

    pub fn range(&self, span: Span) -> Range {
        self.place(span).range
    }

    pub fn offset(&self, Position { line, character }: Position) -> usize {
        self.sources.get(self.own).offset([line, character]) as usize
    }

    /// Where a name is written: in the module or its algorithm, and in the file's translation.
    pub fn places(&self, name: Span) -> [Option<Span>; 2] {
        let original = self.sources.original(name);
        [
            (self.sources.text(original) == self.sources.text(name)).then_some(original),
            self.retraced.get(&name.file).map(|&file| Span { file, ..name }),
        ]
    }

    /// What a translation makes up, such as `pc`, may be written nowhere, and is then at its algorithm.
    pub fn home(&self, meaning: Span) -> Span {
        self.places(meaning).into_iter().flatten().next().unwrap_or(self.sources.original(meaning))
    }

    pub fn entry(&self, meaning: Span) -> Option<&Entry> {
        self.index.entries.get(&meaning)
    }

    pub fn key(&self, meaning: Span) -> Key {
        let home = self.home(meaning);
        (self.sources.get(home.file).name.clone(), home.start, self.sources.text(meaning).into())
    }

    pub fn root(&self) -> Option<Span> {
        Some(self.modules.as_ref()?.root().name.span)
    }

    pub fn look_up(&self, module: Option<Span>, name: &str) -> Option<Span> {
        self.index.scopes.get(&module?)?.get(name).copied()
    }

    /// The module of an instance.
    pub fn instantiated(&self, meaning: Span) -> Option<Span> {
        if let Sort::Instance(module) = self.entry(meaning)?.sort { module } else { None }
    }

    /// The word that ends at an offset, which may be empty.
    pub fn word_before(&self, offset: usize) -> &str {
        let before = &self.text()[..offset];
        &before[before.trim_end_matches(in_word).len()..]
    }

    /// The module in which a word that starts here is to be looked up: the root, or after `I!` the instance's.
    pub fn scope_at(&self, offset: usize) -> Option<Span> {
        let path = self.text()[..offset].rsplit(|c| !in_word(c) && c != '!').next()?;
        let mut instances = path.split('!').filter(|name| !name.is_empty());
        instances.try_fold(self.root()?, |scope, name| {
            self.instantiated(self.look_up(Some(scope), name)?)
        })
    }

    /// The name at or just before an offset, and its meaning. In a unit that does not parse, that is
    /// what the module means by the word.
    pub fn name_at(&self, offset: usize) -> Option<(Span, Span)> {
        let from_here = Span { end: u32::MAX, ..Span::new(self.own, offset..offset) };
        let before = self.occurrences.range(..=from_here).rev().take(2);
        let touching = before.filter(|it| it.0.file == self.own && offset <= it.0.end as usize);
        // In `x+1`, a cursor just after `x` means that word.
        let known = touching.min_by_key(|it| !self.sources.text(*it.0).starts_with(in_word));
        known.map(|(&name, &meaning)| (name, meaning)).or_else(|| {
            let (start, after) = (offset - self.word_before(offset).len(), &self.text()[offset..]);
            let word = Span::new(
                self.own,
                start..offset + after.len() - after.trim_start_matches(in_word).len(),
            );
            let meaning = self.look_up(self.scope_at(start), self.sources.text(word));
            Some((word, meaning.filter(|_| self.has_errors())?))
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.sources.names().map(PathBuf::from)
    }
}

pub fn in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}
