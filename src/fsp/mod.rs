//! FSP models: definitions become labelled transition systems, and the explicit engine's search
//! explores their composition. States are counted as LTSA counts them.
//!
//! `scope` expands labels, `primitive` and `composite` build processes, `system` takes their steps
//! together, and `check` gives the verdict, with `progress` and `assertion` for liveness.

mod assertion;
mod check;
mod composite;
mod explain;
mod lts;
mod minimise;
mod primitive;
mod progress;
mod scope;
mod search;
mod system;
mod walk;

pub use check::Goals;
pub use system::System;

use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::fsp::ast::{self, Body, Definition, Name};
use crate::verdict::{Halt, Objection, Verdict};
use foldhash::HashMap;
use indexmap::IndexMap;
use lts::{Actions, Lts};
use scope::{Constants, Scope};
use std::sync::Arc;

type Result<T> = std::result::Result<T, Halt>;

fn refusal(error: Diagnostic) -> Halt {
    Objection::Parse.because(error).into()
}

fn error(span: Span, message: impl Into<String>) -> Halt {
    refusal(Diagnostic::error(span, message))
}

fn stopped() -> Halt {
    Verdict::stopped().into()
}

/// The definitions of one file, with the processes that have been built from them.
pub struct Model<'m> {
    constants: Constants,
    processes: IndexMap<Arc<str>, &'m ast::Process>,
    progress: Vec<&'m ast::Progress>,
    fluents: Vec<&'m ast::Fluent>,
    assertions: IndexMap<Arc<str>, &'m ast::Assertion>,
    actions: Actions,
    /// By name and arguments.
    built: HashMap<String, Arc<Lts>>,
    /// The processes that are being built, outermost first.
    open: Vec<String>,
    control: &'m Control,
    pub workers: usize,
    pub warnings: Vec<Diagnostic>,
}

/// What `parse` tells of a process.
pub struct Summary {
    pub name: Arc<str>,
    pub kind: &'static str,
    pub alphabet: Vec<String>,
    /// The states and transitions, unless there are too many to count.
    pub size: Option<(u64, u64)>,
}

/// `parse` counts the states of a composite process up to this many.
pub const MAX_COUNTED: u64 = 200_000;

impl<'m> Model<'m> {
    /// Each of `overrides` takes the place of the `const` with its name.
    pub fn new(
        definitions: &'m [Definition],
        overrides: &[(Name, ast::Expr)],
        control: &'m Control,
    ) -> Result<Self> {
        let mut model = Model {
            constants: Constants::default(),
            processes: IndexMap::new(),
            progress: Vec::new(),
            fluents: Vec::new(),
            assertions: IndexMap::new(),
            actions: Actions::default(),
            built: HashMap::default(),
            open: Vec::new(),
            control,
            workers: 1,
            warnings: Vec::new(),
        };
        let mut defined = HashMap::default();
        for definition in definitions {
            let (kind, name) = match definition {
                Definition::Constant(name, domain) => {
                    let given = overrides.iter().rfind(|given| given.0.text == name.text);
                    model.constants.define(name, domain, given.map(|given| &given.1))?;
                    ("constant", name)
                }
                Definition::Process(process) => {
                    model.processes.insert(process.name.text.clone(), process);
                    ("process", &process.name)
                }
                Definition::Assertion(assertion) => {
                    model.assertions.insert(assertion.name.text.clone(), assertion);
                    ("assertion", &assertion.name)
                }
                Definition::Progress(progress) => {
                    model.progress.push(progress);
                    continue;
                }
                Definition::Fluent(fluent) => {
                    model.fluents.push(fluent);
                    continue;
                }
                Definition::Display => continue,
            };
            if let Some(first) = defined.insert((kind, &name.text), name.span) {
                return Err(twice(kind, &name.text, first, name.span));
            }
        }
        match overrides.iter().find(|given| !defined.contains_key(&("constant", &given.0.text))) {
            Some((name, _)) => Err(misfit(Diagnostic::error(
                name.span,
                format!("the model has no constant `{}`", name.text),
            ))),
            None => Ok(model),
        }
    }

    /// The process that `--process` names, or else the only one that can be meant.
    pub fn target(&mut self, given: Option<&(Name, ast::Composition)>) -> Result<System> {
        if let Some((text, composition)) = given {
            return self.system_of(text, composition);
        }
        let all = || self.processes.values().copied();
        let mut candidates: Vec<_> =
            all().filter(|process| matches!(process.body, Body::Composite(..))).collect();
        if candidates.is_empty() {
            candidates = all().collect();
        }
        let names =
            candidates.iter().map(|process| &*process.name.text).collect::<Vec<_>>().join(", ");
        match candidates[..] {
            [only] => self.system(only, &self.defaults(&only.parameters)?),
            [] => Err(misfit(Diagnostic::error(None, "the file defines no process"))),
            _ => {
                let error = Diagnostic::error(
                    None,
                    format!("there are several processes to choose from: {names}"),
                );
                Err(misfit(error.with_help("name one with `--process`")))
            }
        }
    }

    /// Builds each process with its default parameters, and expands every other definition.
    pub fn summaries(&mut self, start: Span) -> Result<Vec<Summary>> {
        self.check_declarations(start)?;
        let processes: Vec<_> = self.processes.values().copied().collect();
        let summary = |process: &'m ast::Process| {
            let system = self.system(process, &self.defaults(&process.parameters)?)?;
            let kind = match process.body {
                _ if process.modifiers.contains(&"property") => "property",
                Body::Primitive { .. } => "primitive",
                Body::Composite(..) => "composite",
            };
            let alphabet =
                system.alphabet().map(|action| system.actions.name(action).into()).collect();
            Ok(Summary {
                name: process.name.text.clone(),
                kind,
                alphabet,
                size: self.size(&system)?,
            })
        };
        processes.into_iter().map(summary).collect()
    }

    fn defaults(&self, parameters: &ast::Parameters) -> Result<Scope> {
        self.constants.bind(parameters, None)
    }
}

fn misfit(error: Diagnostic) -> Halt {
    Objection::Config.because(error).into()
}

fn twice(kind: &str, name: &str, first: Span, second: Span) -> Halt {
    let error = Diagnostic::error(second, format!("the {kind} `{name}` is defined twice"));
    refusal(error.with_related(first, "it is first defined here"))
}
