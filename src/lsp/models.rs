//! Which configuration goes with which module.

use super::snapshot::Snapshot;
use super::workspace::Workspace;
use crate::files::{Files, stem};
use crate::project::{ConfigChoice, Formulas, Project, Reader, Request};
use crate::syntax::config::embedded;
use crate::verdict::Refusal;
use std::path::{Path, PathBuf};

/// The most modules that are analysed to find those which import another.
const MAX_IMPORTERS: usize = 20;

/// A module with a configuration: a model.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Choice {
    pub spec: PathBuf,
    pub config: Option<PathBuf>,
}

impl Choice {
    pub fn name(&self) -> String {
        self.config
            .as_ref()
            .unwrap_or(&self.spec)
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string()
    }

    /// From the files that have been read alone, so that the spec can read no others.
    pub fn load(
        &self,
        workspace: &Workspace,
        read: &Files,
        expression: Option<&str>,
    ) -> (Reader, Result<Project, Refusal>) {
        let request = Request {
            spec: Some(self.spec.clone()),
            folders: workspace.libraries(),
            config: self.config.clone().map_or(ConfigChoice::None, ConfigChoice::File),
            formulas: Some(Formulas::default()),
            expression: expression.map(Into::into),
            ..Request::default()
        };
        let known = read.all().into_iter();
        let files = known.fold(Files::elsewhere("/".into()), |files, (path, it)| {
            files.with_buffer(&path, &it[..])
        });
        let mut reader = Reader { files: files.into(), ..Reader::default() };
        let project = Project::load(&mut reader, &request);
        (reader, project)
    }
}

/// Of the modules beside a configuration, that with the longest name which starts its own.
pub fn module_of(workspace: &Workspace, config: &Path) -> Option<PathBuf> {
    owner(&workspace.in_folder(config.parent()?, "tla"), config).cloned()
}

fn owner<'m>(modules: &'m [PathBuf], config: &Path) -> Option<&'m PathBuf> {
    modules
        .iter()
        .filter(|module| stem(config).starts_with(stem(module)))
        .max_by_key(|it| stem(it).len())
}

/// All in a folder that have a `.cfg` file.
pub fn in_folder(workspace: &Workspace, folder: &Path) -> Vec<Choice> {
    let modules = workspace.in_folder(folder, "tla");
    let choice = |config: PathBuf| {
        Some(Choice { spec: owner(&modules, &config)?.clone(), config: Some(config) })
    };
    let mut all = Vec::from_iter(workspace.in_folder(folder, "cfg").into_iter().filter_map(choice));
    all.sort_by_key(|choice| choice.name().len());
    all
}

/// A document's own; or for a module that has constants but no configuration, those of the modules that import it.
pub fn of(workspace: &Workspace, snapshot: &Snapshot) -> Vec<Choice> {
    let path = Path::new(snapshot.name());
    let beside = path.parent().map(|folder| in_folder(workspace, folder)).unwrap_or_default();
    let is_own = |it: &Choice| it.spec == path || it.config.as_deref() == Some(path);
    let (own, others): (Vec<_>, Vec<_>) = beside.into_iter().partition(is_own);
    if !own.is_empty() || snapshot.is_configuration() {
        return own;
    }
    if !embedded::sections(snapshot.text()).is_empty() {
        return vec![Choice { spec: path.into(), config: Some(path.into()) }];
    }
    let (files, name) = (workspace.files(), stem(path).as_bytes());
    let mentions = |it: &Choice| {
        files
            .read(&it.spec, u32::MAX.into())
            .is_ok_and(|text| text.windows(name.len().max(1)).any(|it| it == name))
    };
    let imports =
        |it: &Choice| Snapshot::of(workspace, &it.spec).paths().any(|other| other == path);
    let importers =
        Vec::from_iter(others.into_iter().filter(mentions).take(MAX_IMPORTERS).filter(imports));
    let has = |name| snapshot.look_up(snapshot.root(), name).is_some();
    match importers.is_empty() && (has("Spec") || has("Init") && has("Next")) {
        true => vec![Choice { spec: path.into(), config: None }],
        false => importers,
    }
}
