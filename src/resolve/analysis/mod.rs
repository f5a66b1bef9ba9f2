//! Decides whether modules are legal TLA+, as SANY does: names, arities, levels, instances, labels,
//! subexpression names and proofs.
//!
//! A module is gone through as written, however many instances it has. Lowering then takes
//! the modules to be legal, and learns from [`Analysis`] what each import and each path leads to.

mod definition;
mod expr;
mod index;
mod instance;
mod labels;
mod levels;
mod module;
mod proof;
mod reference;
mod rules;
mod select;
mod symbols;

pub use index::{Entry, Index, Sort};
pub use labels::Enclosure;
pub use reference::{Leg, Route};
pub use rules::core_arity;
pub use select::{Descent, Part};

use super::Modules;
use super::stack::Stack;
use crate::diagnostic::Diagnostic;
use crate::ir::Level;
use crate::source::Span;
use crate::syntax::tla::ast;
use crate::syntax::tla::tree::Address;
use foldhash::HashMap;
use itertools::Itertools;
use levels::{Levels, Operator};
use module::Module;
use std::rc::Rc;
use symbols::{Names, Symbol};

/// More would hardly be read, and a hint for each takes a search of all the names.
const MAX_ERRORS: usize = 100;

#[derive(Default)]
pub struct Analysis<'a> {
    /// The module that each name after `EXTENDS` or `INSTANCE` means.
    pub imports: HashMap<Address, &'a ast::Module>,
    /// The constants and variables of each module, with those of the modules that it extends.
    pub parameters: HashMap<Address, Vec<Parameter<'a>>>,
    /// For each name with a `!`.
    pub routes: HashMap<Address, Route<'a>>,
    /// The applications that hand primed variables to an `ENABLED`, each with its level.
    pub enabling_calls: HashMap<Address, Level>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub name: &'a ast::Name,
    pub arity: usize,
    pub is_variable: bool,
}

/// Analyses the root module with all that it imports, then `expressions` in its scope.
pub fn analyse<'a>(
    modules: &'a Modules,
    expressions: &'a [ast::Expr],
) -> Result<Analysis<'a>, Vec<Diagnostic>> {
    let (analysis, errors, _) = run(modules, expressions, None);
    if errors.is_empty() { Ok(analysis) } else { Err(errors) }
}

/// The names of the root module and of all that it imports, with the errors and the warnings.
pub fn index(modules: &Modules) -> (Index, Vec<Diagnostic>) {
    let (analysis, errors, index) = run(modules, &[], Some(Index::default()));
    let mut index = index.unwrap_or_default();
    index.settle();
    (index, [errors, analysis.warnings].concat())
}

fn run<'a>(
    modules: &'a Modules,
    expressions: &'a [ast::Expr],
    index: Option<Index>,
) -> (Analysis<'a>, Vec<Diagnostic>, Option<Index>) {
    let mut analyser = Analyser {
        modules,
        analysed: HashMap::default(),
        scope: Scope::default(),
        operators: HashMap::default(),
        lets: HashMap::default(),
        analysis: Analysis::default(),
        index,
        failed_imports: Vec::new(),
        errors: Vec::new(),
        level_errors: Vec::new(),
    };
    let root = analyser.file_module(modules.root(), false).expect("nothing else is under way");
    analyser.outside_expressions(&root, expressions);
    modules.originals().for_each(|original| drop(analyser.file_module(original, false)));
    let Analyser { failed_imports, errors, level_errors, mut analysis, index, .. } = analyser;
    let errors = match failed_imports.is_empty() {
        true => [errors, level_errors].into_iter().flat_map(in_order).collect(),
        false => failed_imports.into_iter().unique_by(|error| error.message.clone()).collect(),
    };
    analysis.warnings = in_order(analysis.warnings);
    (analysis, errors, index)
}

/// Imported files first, since their errors cause others.
fn in_order(diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let distinct = diagnostics.into_iter().unique_by(|one| (one.span, one.message.clone()));
    let place = |span: Span| (std::cmp::Reverse(span.file), span.start);
    distinct.sorted_by_key(|one| one.span.map(place)).collect()
}

struct Analyser<'a> {
    modules: &'a Modules,
    /// By name; `None` while a module is under way.
    analysed: HashMap<&'a str, Option<Rc<Module<'a>>>>,
    scope: Scope<'a>,
    /// What is known of each expression and each `LET`, for a subexpression name that selects it.
    operators: HashMap<Address, Operator>,
    lets: HashMap<Address, Rc<Names<'a>>>,
    analysis: Analysis<'a>,
    index: Option<Index>,
    /// These are reported alone, because each leaves many names undefined.
    failed_imports: Vec<Diagnostic>,
    errors: Vec<Diagnostic>,
    /// These are reported last, because a wrong name may be their cause.
    level_errors: Vec<Diagnostic>,
}

/// The place in a module that the analysis has come to.
#[derive(Default)]
struct Scope<'a> {
    /// Whether it is that of the expressions from outside the spec.
    is_outside: bool,
    names: Stack<Symbol<'a>>,
    submodules: Stack<Rc<Module<'a>>>,
    /// The module being analysed, and those that it is nested in.
    open_modules: Vec<&'a ast::Name>,
    built_in: bool,
    /// Whether [`Levels`] follow the module's constants and variables. Only an instance needs that.
    is_generic: bool,
    /// The theorems so far, and what they and the other statements ask of the module's parameters.
    statements: Levels,
    labelling: labels::Labelling<'a>,
    /// Whether the hypotheses of an `ASSUME ... PROVE` hold here.
    is_assuming: bool,
    /// What `@` stands for in the `EXCEPT` around this place.
    old_value: Option<Levels>,
    /// The `@` at the start of this proof step, and the side of the step before that it stands for.
    continued: Option<(Address, Levels)>,
}

impl Analyser<'_> {
    fn error(&mut self, error: Diagnostic) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        }
    }

    fn level_error(&mut self, error: Diagnostic) {
        if self.level_errors.len() < MAX_ERRORS {
            self.level_errors.push(error);
        }
    }

    fn warn(&mut self, warning: Diagnostic) {
        if self.analysis.warnings.len() < MAX_ERRORS {
            self.analysis.warnings.push(warning);
        }
    }
}

fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}
