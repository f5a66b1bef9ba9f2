//! What the parts of one command share.

use super::args::{Common, Constants, Formulas};
use super::editor;
use super::outputs::Inputs;
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::eval::Printer;
use crate::files::Files;
use crate::model::{Model, Purpose};
use crate::project::{self, Addition, ConfigChoice, Project, Reader, Request};
use crate::report::Products;
use crate::search::Search;
use crate::verdict::{Halt, Objection, Showing, refusal};
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Halt>;

pub struct Session<'a> {
    pub common: &'a Common,
    pub control: &'a Control,
    pub printer: Printer<'a>,
    pub reader: Reader,
    /// Where modules are looked for.
    pub folders: Vec<PathBuf>,
    pub products: Products,
    /// The files that the command is to write.
    pub outputs: Vec<&'a Path>,
    /// The data files that the spec may yet read. `None` is one whose name is not known beforehand.
    pub data: Vec<Option<PathBuf>>,
    /// These two are for the project, once it is loaded.
    pub additions: Vec<Addition>,
    pub showing: Showing,
}

impl<'a> Session<'a> {
    pub fn new(
        common: &'a Common,
        control: &'a Control,
        printer: Printer<'a>,
        outputs: Vec<&'a Path>,
    ) -> Self {
        let files = Files::allowing(&common.allow);
        let files = if common.editor { editor::with_buffers(files, control) } else { files };
        let reader = Reader { files: files.into(), ..Reader::default() };
        Session {
            folders: common.folders(),
            common,
            control,
            printer,
            reader,
            products: Products::default(),
            outputs,
            data: Vec::new(),
            additions: Vec::new(),
            showing: Showing::default(),
        }
    }

    pub fn request(&self, spec: Option<&Path>, constants: Option<&Constants>) -> Request {
        let config = match constants {
            Some(Constants { config: Some(file), .. }) => ConfigChoice::File(file.clone()),
            Some(Constants { no_config: false, .. }) => ConfigChoice::Usual,
            _ => ConfigChoice::None,
        };
        let constants = constants.map(|given| given.values.clone()).unwrap_or_default();
        Request {
            spec: spec.map(Into::into),
            folders: self.folders.clone(),
            config,
            constants,
            ..Request::default()
        }
    }

    pub fn load(
        &mut self,
        spec: &Path,
        constants: &Constants,
        formulas: &Formulas,
    ) -> Result<Project> {
        let formulas = Some(project::Formulas {
            init: formulas.init.clone(),
            next: formulas.next.clone(),
            specification: formulas.specification.clone(),
            invariants: formulas.invariants.clone(),
            properties: formulas.properties.clone(),
            constant_initialiser: formulas.cinit.clone(),
            allows_deadlock: formulas.no_deadlock,
            additions: self.additions.clone(),
            showing: self.showing.clone(),
            ..Default::default()
        });
        let request = Request { formulas, ..self.request(Some(spec), Some(constants)) };
        Ok(Project::load(&mut self.reader, &request)?)
    }

    /// Refuses, before any search, an output that would replace one of the model's files.
    pub fn model(&mut self, project: &Project, purpose: &Purpose) -> Result<Model> {
        let model = project.model(purpose, self.control)?;
        self.data = model.data_files(self.control);
        self.spare_inputs()?;
        Ok(model)
    }

    pub fn inputs(&self) -> Inputs {
        Inputs(
            self.reader
                .files
                .all()
                .into_keys()
                .chain(self.data.iter().flatten().cloned())
                .collect(),
        )
    }

    pub fn spare_inputs(&mut self) -> Result<()> {
        let inputs = self.inputs();
        let spared = self.outputs.iter().try_for_each(|path| inputs.spare(path));
        Ok(spared.inspect_err(|_| self.outputs.clear()).map_err(refusal(Objection::Usage))?)
    }

    pub fn search(&self, workers: usize) -> Search<'a> {
        Search::new(workers, self.common.max_memory(), self.printer)
    }
}

pub fn usage(error: impl ToString) -> Halt {
    Objection::Usage.because(Diagnostic::error(None, error.to_string())).into()
}

/// Refuses the first of the options that is given.
pub fn refuse(options: &[(&str, bool)], why: &str) -> Result<()> {
    let given = options.iter().find(|option| option.1);
    given.map_or(Ok(()), |(option, _)| Err(usage(format!("`{option}` {why}"))))
}

/// For a command that is to `verb` the model's states.
pub fn require_behaviour(model: &Model, verb: &str) -> Result<()> {
    if model.behaviour.is_none() {
        let message = format!("the model names no behaviour, so there is nothing to {verb}");
        return Err(Objection::Config.because(Diagnostic::error(None, message)).into());
    }
    Ok(())
}
