//! A spec and its configuration, loaded once: files become a [`Project`] of texts and trees, with
//! the order of its strings sealed, and that gives immutable [`Model`]s.
//!
//! All models of one project mean the same by the same names. So a proof is checked against the
//! very spec that it was found for, whatever has become of the files.

mod configuration;
mod reader;

pub use configuration::ConfigChoice;
pub use reader::{Reader, is_fsp};

use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::ir::{ExprId, Program};
use crate::model::{Model, Openness, Purpose, Setup, Sizes};
use crate::resolve::{Modules, Spec, core_constant, resolve};
use crate::source::{FileId, Sources};
use crate::syntax::Parsed;
use crate::syntax::config::ast::{Config, Literal, LiteralKind, Meaning, Setting};
use crate::syntax::pluscal::ast::DEFAULT_VALUE;
use crate::syntax::tla::{self, ast};
use crate::value::Strings;
use crate::verdict::{Objection, Refusal, Showing, refusal};
use foldhash::HashSet;
use itertools::Itertools;
use std::path::PathBuf;
use std::sync::Arc;

/// What to load.
#[derive(Default)]
pub struct Request {
    /// Without one, there is only the expression.
    pub spec: Option<PathBuf>,
    /// Where modules are looked for, after the spec's folder.
    pub folders: Vec<PathBuf>,
    pub config: ConfigChoice,
    /// Names, each with the text of an expression.
    pub constants: Vec<(String, String)>,
    /// `None` if no behaviour is to be checked.
    pub formulas: Option<Formulas>,
    /// One to resolve in the root's scope. Its strings rank before the spec's.
    pub expression: Option<String>,
}

/// What takes the place of the configuration's settings.
#[derive(Clone, Default)]
pub struct Formulas {
    pub init: Option<String>,
    pub next: Option<String>,
    pub specification: Option<String>,
    /// Each is a name or an expression, or several names with commas between them.
    pub invariants: Vec<String>,
    pub properties: Vec<String>,
    pub constant_initialiser: Option<String>,
    pub allows_deadlock: bool,
    /// As in TLC, a model that names no behaviour has none.
    pub has_no_defaults: bool,
    pub additions: Vec<Addition>,
    pub showing: Showing,
}

/// An expression that goes beside what the configuration lists.
#[derive(Clone)]
pub struct Addition {
    pub section: Section,
    /// Without one it is an option's value, and goes by its text.
    pub name: Option<String>,
    pub text: String,
}

impl Addition {
    pub fn of(section: Section, text: &str) -> Addition {
        Addition { section, name: None, text: text.trim().into() }
    }
}

#[derive(Clone, Copy)]
pub enum Section {
    Invariant,
    Constraint,
    View,
    Postcondition,
    Goal,
    /// For a trace to show.
    Extra,
}

/// The name of the text of such an expression, which has no part in what a check finds.
pub const EXTRA: &str = "<--show>";

#[derive(Clone)]
pub struct Project {
    pub sources: Sources,
    modules: Modules,
    setup: Setup,
    /// The values of [`Setup::constants`] and of [`Setup::definitions`], and then any others.
    expressions: Vec<ast::Expr>,
    /// The texts of the options' expressions. An error in one is not the spec's.
    options: Vec<FileId>,
}

impl Project {
    /// Reads the inputs in the order that ranks their strings: the configuration first.
    pub fn load(reader: &mut Reader, request: &Request) -> Result<Project, Refusal> {
        let _phase = tracing::info_span!("load").entered();
        let root = match &request.spec {
            Some(path) => reader.read_spec(path)?,
            None => reader.sources.add("<no spec>", "---- MODULE Expression ----\n===="),
        };
        let path = request.spec.as_ref().map(|path| reader.with_extension(path, "tla"));
        let config =
            reader.configuration(&request.config, path.as_deref().map(|path| (path, root)))?;
        let (strings, has_config) = (Arc::<Strings>::default(), config.is_some());

        let mut setup = Setup { config: config.unwrap_or_default(), ..Setup::default() };
        let mut model_values = HashSet::default();
        for literal in setup.config.atoms() {
            match &literal.kind {
                LiteralKind::String(text) => strings.appear(&[text]),
                LiteralKind::ModelValue(name) => {
                    strings.appear(&[name]);
                    model_values.insert(name.clone());
                }
                _ => {}
            }
        }
        request.formulas.iter().for_each(|formulas| formulas.apply(&mut setup, reader));
        let mut expressions = Vec::new();
        for (name, value) in &request.constants {
            setup.constants.push(reader.name("const", name));
            let parsed = parse(&mut reader.sources, &format!("<--const {name}>"), value)
                .map_err(refusal(Objection::Config))?;
            strings.appear(&parsed.words);
            expressions.push(parsed.tree);
        }
        let mut last_words = Vec::new();
        let mut options = Vec::new();
        for Addition { section, name, text } in
            request.formulas.iter().flat_map(Formulas::expressions)
        {
            let place = if let Section::Extra = section { EXTRA } else { "<command line>" };
            let objection = if name.is_some() { Objection::Parse } else { Objection::Config };
            let mut parsed =
                parse(&mut reader.sources, place, &text).map_err(refusal(objection))?;
            options.extend(name.is_none().then_some(parsed.tree.span.file));
            let (name, config) = (
                ast::Name { text: name.unwrap_or(text).into(), span: parsed.tree.span },
                &mut setup.config,
            );
            setup.definitions.push(name.clone());
            match section {
                Section::Invariant => config.invariants.push(name),
                Section::Constraint => config.constraints.push(name),
                Section::View => config.view = Some(name),
                Section::Postcondition => config.postconditions.push(name),
                Section::Goal => {
                    config.possible.push(name);
                    setup.has_own_goals = true;
                }
                Section::Extra => setup.extras.push(name),
            }
            last_words.append(&mut parsed.words);
            expressions.push(parsed.tree);
        }
        if let Some(text) = &request.expression {
            let parsed =
                parse(&mut reader.sources, EXPRESSION, text).map_err(refusal(Objection::Parse))?;
            last_words.extend(parsed.words);
            expressions.push(parsed.tree);
        }

        let folders =
            path.iter().map(|path| path.with_file_name("")).chain(request.folders.iter().cloned());
        let modules = tracing::info_span!("parse").in_scope(|| {
            let Reader { sources, files, .. } = reader;
            let mut modules =
                Modules::load(sources, root, folders.collect(), strings, files.clone())?;
            expressions.iter().try_for_each(|expression| modules.load_for(sources, expression))?;
            Ok(modules)
        });
        let mut modules = modules.map_err(refusal(Objection::Parse))?;
        modules.model_values = model_values;
        // Asking about a spec must not change what it chooses.
        modules.strings.appear(&last_words);
        modules.strings.seal();
        reader.warnings.extend(modules.algorithms.iter().filter_map(|it| it.warning.clone()));
        reader.warnings.extend(path.and_then(|path| modules.misnaming(&path)));
        if request
            .formulas
            .as_ref()
            .is_some_and(|given| given.invariants.is_empty() && given.properties.is_empty())
        {
            reader.warnings.extend(ask_for_termination(&modules, &mut setup.config, has_config));
        }
        Ok(Project { sources: reader.sources.clone(), modules, setup, expressions, options })
    }

    /// The same project with one more expression in the root's scope. `sources` must have begun as
    /// this project's, and gets the text.
    pub fn with_expression(&self, sources: &mut Sources, text: &str) -> Result<Project, Refusal> {
        let mut project = self.clone();
        let expression = parse(sources, EXPRESSION, text).and_then(|Parsed { tree, .. }| {
            project.modules.load_for(sources, &tree).map(|()| tree)
        });
        project.expressions.push(expression.map_err(refusal(Objection::Parse))?);
        Ok(Project { sources: sources.clone(), ..project })
    }

    /// The same project with other values of some constants. `range` says what the open ones can be.
    pub fn with_sizes(
        &self,
        sources: &mut Sources,
        sizes: Sizes,
        range: Option<&str>,
    ) -> Result<Project, Refusal> {
        let range = range.filter(|_| sizes.openness > Openness::Nothing);
        let mut project = match range {
            Some(text) => self.with_definition(sources, text, |setup, name| {
                setup.constant_initialiser = Some(name)
            })?,
            None => self.clone(),
        };
        (project.setup.sizes, project.setup.config.symmetry) = (sizes, None);
        Ok(project)
    }

    pub fn with_constraint(&self, sources: &mut Sources, text: &str) -> Result<Project, Refusal> {
        self.with_definition(sources, text, |setup, name| setup.config.constraints.push(name))
    }

    /// With an expression that has a name which no spec can have, for the configuration to use.
    fn with_definition(
        &self,
        sources: &mut Sources,
        text: &str,
        configure: impl FnOnce(&mut Setup, ast::Name),
    ) -> Result<Project, Refusal> {
        let mut project = self.with_expression(sources, text)?;
        let Project { setup, expressions, .. } = &mut project;
        let place = setup.constants.len() + setup.definitions.len();
        expressions[place..].rotate_right(1);
        let name =
            ast::Name { text: format!("<formula {place}>").into(), span: expressions[place].span };
        setup.definitions.push(name.clone());
        configure(setup, name);
        Ok(project)
    }

    /// The constants that a proof for all sizes leaves open.
    pub fn sizes(&self, control: &Control) -> Result<Sizes, Refusal> {
        let (spec, unsupported) = (self.resolve()?, refusal(Objection::Unsupported));
        let setup = self.setup_for(&spec);
        let sizes = Sizes::of(spec, &setup, control).map_err(&unsupported)?;
        let open =
            self.with_sizes(&mut self.sources.clone(), sizes.opened(Openness::Everything), None)?;
        let model =
            open.model(&Purpose::Proof { candidates: Vec::new(), borrows: false }, control)?;
        sizes.used_by(&model).map_err(unsupported)
    }

    /// Checks names and levels, and lowers the modules to the core language.
    pub fn resolve(&self) -> Result<Spec, Refusal> {
        let _phase = tracing::info_span!("resolve").entered();
        resolve(&self.modules, &self.expressions).map_err(|errors| {
            // A translation repeats some of its algorithm, and so the errors in it.
            let place = |error: &Diagnostic| error.span.map(|span| self.sources.original(span));
            let mut errors = errors
                .into_iter()
                .unique_by(|error| (place(error), error.message.clone()))
                .collect_vec();
            let values = &self.expressions[..self.setup.constants.len()];
            let is_in_a_value = |error: &Diagnostic| {
                values.iter().any(|value| error.span.is_some_and(|at| at.file == value.span.file))
            };
            if errors.iter().all(|it| it.span.is_some_and(|at| self.options.contains(&at.file))) {
                return Refusal { objection: Objection::Config, errors };
            }
            if !errors.iter().all(is_in_a_value) {
                return Refusal { objection: Objection::Parse, errors };
            }
            let help = "a model value needs a configuration file; here, use a \"string\"";
            errors[0].help.get_or_insert_with(|| help.into());
            Refusal { objection: Objection::Config, errors }
        })
    }

    pub fn model(&self, purpose: &Purpose, control: &Control) -> Result<Model, Refusal> {
        let spec = self.resolve()?;
        let _phase = tracing::info_span!("model").entered();
        let setup = self.setup_for(&spec);
        Model::new(spec, &setup, purpose, &self.sources, control)
    }

    /// The last expression, in a program whose constants may be left without values.
    pub fn constant_expression(&self) -> Result<(Program, ExprId), Refusal> {
        let spec = self.resolve()?;
        let (setup, expr) =
            (self.setup_for(&spec), *spec.expressions.last().expect("an expression was given"));
        Ok((
            Model::constants_only(spec, &setup, &self.sources)
                .map_err(refusal(Objection::Config))?,
            expr,
        ))
    }

    /// The standard translator writes `defaultInitValue = defaultInitValue` into the configuration.
    fn setup_for(&self, spec: &Spec) -> Setup {
        let mut setup = self.setup.clone();
        let default = spec.definitions.get(DEFAULT_VALUE).map(|&def| spec.program.def(def));
        let mut given = setup.config.constants.iter().map(|setting| &setting.name);
        if let Some(default) = default.filter(|def| def.body.is_none())
            && !self.modules.algorithms.is_empty()
            && setup.constant_initialiser.is_none()
            && !given.any(|name| name.text == default.name)
        {
            let (text, span) = (default.name.clone(), default.span);
            let meaning =
                Meaning::Value(Literal { kind: LiteralKind::ModelValue(text.clone()), span });
            setup.config.constants.push(Setting {
                name: ast::Name { text, span },
                module: None,
                meaning,
            });
        }
        setup
    }
}

const EXPRESSION: &str = "<expression>";

fn parse(sources: &mut Sources, name: &str, text: &str) -> Result<Parsed<ast::Expr>, Diagnostic> {
    tla::parse_expression(sources.add(name, text), text)
}

/// The standard translator writes the property that the option `termination` asks for into the
/// configuration. One that leaves it out may mean to, and gets a warning.
fn ask_for_termination(
    modules: &Modules,
    config: &mut Config,
    has_config: bool,
) -> Option<Diagnostic> {
    let mut own = modules.algorithms.iter().filter(|it| it.module.text == modules.root().name.text);
    let span = own.find_map(|it| it.termination)?;
    let property = ast::Name { text: "Termination".into(), span };
    if !has_config && config.next.is_none() {
        config.properties.push(property.clone());
    }
    let warning =
        Diagnostic::warning(span, "termination is not checked, since the model does not list it");
    let is_listed = config.properties.iter().any(|name| name.text == property.text);
    (!is_listed).then(|| warning.with_help("add `PROPERTY Termination` to the configuration"))
}

/// `None` if it is no list of names, and so an expression.
fn names_in(text: &str) -> Option<Vec<String>> {
    let is_name = |word: &&str| {
        word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_!".contains(letter))
            && core_constant(word).is_none()
    };
    let words = text.split(',').map(str::trim);
    words.map(|word| Some(word).filter(is_name).map(String::from)).collect()
}

impl Formulas {
    fn expressions(&self) -> impl Iterator<Item = Addition> {
        let invariants = self.invariants.iter().filter(|given| names_in(given).is_none());
        invariants.map(|text| Addition::of(Section::Invariant, text)).chain(self.additions.clone())
    }

    fn apply(&self, setup: &mut Setup, reader: &mut Reader) {
        let config = &mut setup.config;
        if let Some(name) = &self.specification {
            (config.specification, config.init, config.next) =
                (Some(reader.name("spec", name)), None, None);
        }
        for (option, given, setting) in [
            ("init", &self.init, &mut config.init),
            ("next", &self.next, &mut config.next),
            ("cinit", &self.constant_initialiser, &mut setup.constant_initialiser),
        ] {
            if let Some(name) = given {
                *setting = Some(reader.name(option, name));
            }
        }
        let invariants = self.invariants.iter().filter_map(|given| names_in(given)).flatten();
        for (option, given, names, setting) in [
            ("inv", &self.invariants, invariants.collect_vec(), &mut config.invariants),
            ("property", &self.properties, self.properties.clone(), &mut config.properties),
        ] {
            if !given.is_empty() {
                setup.replaced.extend(std::mem::replace(setting, reader.names(option, &names)));
            }
        }
        setup.showing = self.showing.clone();
        setup.has_no_defaults = self.has_no_defaults;
        setup.insists_on_properties = !self.properties.is_empty();
        if self.allows_deadlock {
            config.check_deadlock = Some(false);
        }
    }
}
