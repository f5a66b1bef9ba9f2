//! From paths and options to a resolved spec with its set-up.

use super::args::{Common, Constants, Formulas};
use super::files::has_extension;
use crate::diagnostic::Diagnostic;
use crate::model::{Outcome, Setup, Verdict};
use crate::pluscal::{self, Prepared};
use crate::resolve::{Modules, Spec, resolve};
use crate::source::{FileId, Sources, Span};
use crate::syntax::config::{
    self,
    ast::{Config, Literal, LiteralKind, Meaning, Setting},
};
use crate::syntax::pluscal::ast::DEFAULT_VALUE;
use crate::syntax::tla::{self, ast};
use crate::value::Strings;
use itertools::Itertools;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Box<Verdict>>;

pub fn refusal(outcome: Outcome) -> impl Fn(Diagnostic) -> Box<Verdict> {
    move |error| Box::new(Verdict::of_errors(outcome, vec![error]))
}

/// Reads the inputs of one command, in the order that ranks their strings: the configuration first.
pub struct Loader<'a> {
    pub sources: &'a mut Sources,
    pub warnings: Vec<Diagnostic>,
    /// The spec's own file, once it is read.
    pub root: Option<FileId>,
    pub common: &'a Common,
    /// The text of a module that extends the spec, and is then the root in its place.
    pub extension: Option<&'a str>,
    strings: Arc<Strings>,
    /// Expressions from the command line, to resolve with the spec.
    expressions: Vec<ast::Expr>,
    /// The PlusCal algorithms of the modules that have been resolved.
    algorithms: Vec<Prepared>,
    has_config: bool,
}

/// The path as given if it has the extension, or else with it added.
fn with_extension(path: &Path, extension: &str) -> PathBuf {
    let mut extended = path.as_os_str().to_owned();
    extended.push(format!(".{extension}"));
    let is_whole =
        has_extension(path, extension) || path.is_file() && !Path::new(&extended).exists();
    if is_whole { path.into() } else { extended.into() }
}

/// Suggests the file beside `path` whose name is most like it.
fn suggesting_neighbour(error: Diagnostic, path: &Path) -> Diagnostic {
    let entries = std::fs::read_dir(path.with_file_name(".")).into_iter().flatten().flatten();
    let files =
        entries.map(|entry| entry.path()).filter(|file| file.extension() == path.extension());
    let stem = |file: &Path| file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let stems: Vec<String> = files.map(|file| stem(&file)).collect();
    error.suggesting(&stem(path), stems.iter().map(String::as_str))
}

impl<'a> Loader<'a> {
    pub fn new(sources: &'a mut Sources, common: &'a Common) -> Self {
        Loader {
            sources,
            warnings: Vec::new(),
            root: None,
            common,
            extension: None,
            strings: Arc::default(),
            expressions: Vec::new(),
            algorithms: Vec::new(),
            has_config: false,
        }
    }

    pub fn read(&mut self, path: &Path, outcome: Outcome) -> Result<FileId> {
        let unreadable = |error| {
            let error = Diagnostic::error(None, format!("cannot read {}: {error}", path.display()));
            suggesting_neighbour(error, path)
        };
        self.sources.read(path).map_err(unreadable).map_err(refusal(outcome))
    }

    pub fn read_spec(&mut self, path: &Path) -> Result<FileId> {
        if super::fsp::is_model(path) {
            let error = Diagnostic::error(None, "this command is not supported for an FSP model");
            return Err(refusal(Outcome::Unsupported)(
                error.with_help("`check`, `step`, `graph` and `parse` take one"),
            ));
        }
        let file = with_extension(path, "tla");
        let mistake = match path.extension() {
            _ if path.is_dir() && !file.is_file() => "is a folder: name a .tla file",
            Some(extension) if extension == "cfg" => {
                "is a configuration: name the .tla file, and pass this one with --config"
            }
            _ => {
                let root = self.read(&file, Outcome::UsageError)?;
                return Ok(*self.root.insert(root));
            }
        };
        let error = Diagnostic::error(None, format!("{} {mistake}", path.display()));
        Err(refusal(Outcome::UsageError)(error))
    }

    /// The spec and its set-up. Any `expression` is the last of [`Spec::expressions`].
    pub fn load(
        &mut self,
        path: Option<&Path>,
        constants: &Constants,
        formulas: &Formulas,
        expression: Option<&str>,
    ) -> Result<(Spec, Setup)> {
        let _phase = tracing::info_span!("load").entered();
        let root = match path {
            Some(path) => self.read_spec(path)?,
            None => self.sources.add("<no spec>", "---- MODULE Expression ----\n===="),
        };
        self.expressions.clear();
        let mut config = self.config(path, constants)?;
        self.override_formulas(&mut config, formulas);
        let mut names = Vec::new();
        for (name, value) in &constants.values {
            names.push(self.name("const", name));
            self.add_expression(&format!("<--const {name}>"), value, Outcome::ConfigError)?;
        }
        if let Some(text) = expression {
            self.add_expression("<expression>", text, Outcome::ParseError)?;
        }
        let spec = self.resolve(root, path).map_err(|mut verdict| {
            let values = &self.expressions[..names.len()];
            let is_in_a_value = |error: &Diagnostic| {
                values.iter().any(|value| error.span.is_some_and(|at| at.file == value.span.file))
            };
            if verdict.diagnostics.iter().all(is_in_a_value) {
                verdict.outcome = Outcome::ConfigError;
                verdict.diagnostics[0].help.get_or_insert_with(|| {
                    "a model value needs a configuration file; here, use a \"string\"".into()
                });
            }
            verdict
        })?;
        let constants = names.into_iter().zip(spec.expressions.iter().copied()).collect();
        let constant_initialiser = formulas.cinit.as_ref().map(|name| self.name("cinit", name));
        let mut setup = Setup { config, constants, constant_initialiser, implied: None };
        self.give_default_value(&spec, &mut setup);
        if expression.is_none() && formulas.invariants.is_empty() && formulas.properties.is_empty()
        {
            self.ask_for_termination(&spec, &mut setup.config);
        }
        Ok((spec, setup))
    }

    fn add_expression(&mut self, name: &str, text: &str, outcome: Outcome) -> Result<()> {
        let file = self.sources.add(name, text);
        let parsed = tla::parse_expression(file, text).map_err(refusal(outcome))?;
        self.strings.appear(&parsed.words);
        self.expressions.push(parsed.tree);
        Ok(())
    }

    pub fn resolve(&mut self, root: FileId, path: Option<&Path>) -> Result<Spec> {
        let mut folders: Vec<PathBuf> =
            path.and_then(Path::parent).map(Into::into).into_iter().collect();
        folders.extend(self.common.lib.iter().cloned());
        folders.extend(std::env::var_os("TLA_PATH").iter().flat_map(std::env::split_paths));
        let modules = tracing::info_span!("parse").in_scope(|| {
            let mut modules = Modules::load(self.sources, root, folders, self.strings.clone())?;
            if let Some(text) = self.extension {
                let file = self.sources.add("<invariant>", text);
                modules.add_root(self.sources, file)?;
            }
            if !self.expressions.is_empty() {
                modules.load_for_expressions(self.sources)?;
            }
            Ok(modules)
        });
        let mut modules = modules.map_err(refusal(Outcome::ParseError))?;
        self.algorithms = std::mem::take(&mut modules.algorithms);
        self.warnings.extend(self.algorithms.iter().filter_map(|it| it.warning.clone()));
        let name = &modules.root().name;
        if let Some(path) = path.map(|path| with_extension(path, "tla"))
            && path.file_stem().is_some_and(|stem| *stem != *name.text)
        {
            let message = format!(
                "the module `{}` is in a file of another name, which TLC would refuse",
                name.text
            );
            self.warnings.push(Diagnostic::warning(name.span, message));
        }
        let spec = tracing::info_span!("resolve").in_scope(|| resolve(&modules, &self.expressions));
        spec.map_err(|errors| {
            // A translation repeats some of its algorithm, and so the errors in it.
            let errors = errors.into_iter().unique_by(|error| {
                (error.span.map(|span| self.sources.original(span)), error.message.clone())
            });
            Box::new(Verdict::of_errors(Outcome::ParseError, errors.collect()))
        })
    }

    /// For a module that is parsed but not resolved.
    pub fn check_algorithm(&mut self, module: &ast::Module) -> Result<()> {
        let prepared = pluscal::prepare(self.sources, module, false);
        self.warnings
            .extend(prepared.map_err(refusal(Outcome::ParseError))?.and_then(|it| it.warning));
        Ok(())
    }

    /// The standard translator writes `defaultInitValue = defaultInitValue` into the configuration.
    fn give_default_value(&self, spec: &Spec, setup: &mut Setup) {
        let config = &mut setup.config;
        let default = spec.definitions.get(DEFAULT_VALUE).map(|&def| spec.program.def(def));
        let mut given = config.constants.iter().map(|setting| &setting.name);
        if let Some(default) = default.filter(|def| def.body.is_none())
            && !self.algorithms.is_empty()
            && setup.constant_initialiser.is_none()
            && !given.any(|name| name.text == default.name)
        {
            let (text, span) = (default.name.clone(), default.span);
            let meaning =
                Meaning::Value(Literal { kind: LiteralKind::ModelValue(text.clone()), span });
            config.constants.push(Setting {
                name: ast::Name { text, span },
                module: None,
                meaning,
            });
        }
    }

    /// It also writes the property that the option `termination` asks for. A configuration that
    /// leaves that out may mean to.
    fn ask_for_termination(&mut self, spec: &Spec, config: &mut Config) {
        let mut own = self.algorithms.iter().filter(|it| it.module.text == spec.name.text);
        let Some(span) = own.find_map(|it| it.termination) else { return };
        let property = ast::Name { text: "Termination".into(), span };
        if !self.has_config && config.next.is_none() {
            config.properties.push(property);
        } else if !config.properties.iter().any(|name| name.text == property.text) {
            let warning = Diagnostic::warning(
                span,
                "termination is not checked, since the model does not list it",
            );
            self.warnings
                .push(warning.with_help("add `PROPERTY Termination` to the configuration"));
        }
    }

    fn config(&mut self, spec: Option<&Path>, constants: &Constants) -> Result<Config> {
        let beside = spec
            .filter(|_| !constants.no_config)
            .map(|spec| with_extension(spec, "tla").with_extension("cfg"));
        let path = match &constants.config {
            Some(given) => {
                // As in TLC, a relative path may also start at the spec's folder.
                let given = with_extension(given, "cfg");
                let near_spec = spec.and_then(Path::parent).map(|folder| folder.join(&given));
                near_spec.filter(|near| !given.exists() && near.exists()).unwrap_or(given)
            }
            None => match beside.filter(|path| path.exists()) {
                Some(path) => path,
                None => return Ok(Config::default()),
            },
        };
        let file = self.read(&path, Outcome::ConfigError)?;
        self.has_config = true;
        let parsed = config::parse(file, &self.sources.get(file).text)
            .map_err(refusal(Outcome::ConfigError))?;
        self.strings.appear(&parsed.words);
        if let (Some(specification), Some(other)) =
            (&parsed.tree.specification, parsed.tree.init.as_ref().or(parsed.tree.next.as_ref()))
        {
            let error = Diagnostic::error(
                other.span,
                "a configuration has `SPECIFICATION`, or `INIT` and `NEXT`, but not both",
            );
            return Err(refusal(Outcome::ConfigError)(
                error.with_related(specification.span, "the specification is named here"),
            ));
        }
        Ok(parsed.tree)
    }

    /// A name from the command line, with a text of its own for errors to point into.
    pub fn name(&mut self, option: &str, name: &str) -> ast::Name {
        let (name, lead) = (name.trim(), format!("--{option} "));
        let file = self.sources.add("<command line>", format!("{lead}{name}"));
        ast::Name {
            text: name.into(),
            span: Span { file, start: lead.len() as u32, end: (lead.len() + name.len()) as u32 },
        }
    }

    fn override_formulas(&mut self, config: &mut Config, formulas: &Formulas) {
        if let Some(name) = &formulas.specification {
            (config.specification, config.init, config.next) =
                (Some(self.name("spec", name)), None, None);
        }
        for (option, given, setting) in
            [("init", &formulas.init, &mut config.init), ("next", &formulas.next, &mut config.next)]
        {
            if let Some(name) = given {
                *setting = Some(self.name(option, name));
            }
        }
        let lists = [
            ("inv", &formulas.invariants, &mut config.invariants),
            ("property", &formulas.properties, &mut config.properties),
        ];
        for (option, given, setting) in lists {
            if !given.is_empty() {
                *setting = given.iter().map(|name| self.name(option, name)).collect();
            }
        }
        if formulas.no_deadlock {
            config.check_deadlock = Some(false);
        }
    }
}
