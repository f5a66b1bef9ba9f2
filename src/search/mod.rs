//! The checks, as functions of a model, a [`Search`] and a control. They choose the engines and the
//! bounds, and see to it that only a bound which the user chose gives `ok`.

mod bounds;
mod check;
pub mod compare;
mod engines;
mod gap;
mod hunt;
mod induct;
mod picture;
mod profile;
mod prove;
mod reach;
mod sizes;
mod suite;

pub use check::check;
pub use induct::{induct, infer_types};
pub use picture::{draw, sketch};
pub use prove::prove;
pub use sizes::Family;
pub use suite::suite;

use crate::control::{Control, Engine};
use crate::eval::{Context, Printer, Profile, Settings};
use crate::explicit::{self, Folder, Observer, Peers, Simulation, Storage};
use crate::model::Model;
use crate::optimisation::{Optimisation, Optimisations};
use crate::symbolic::{self, Diligence};
use crate::value::Value;

/// What the user has asked for. Where a choice is `None`, it is left to us.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub engine: Option<Engine>,
    pub length: Option<usize>,
    pub max_len: Option<usize>,
    /// Draws behaviours at random in place of a search.
    pub simulation: Option<Simulation>,
    /// For what the spec draws at random in a search.
    pub seed: u64,
    /// Whether to search again without what was violated, until nothing is.
    pub goes_on: bool,
    /// Whether random behaviours may answer for a slow search, with a trace that is not a shortest.
    pub hunts: bool,
    pub workers: usize,
    /// In bytes.
    pub max_memory: u64,
    /// These two are as in [`Storage`].
    pub folder: Option<&'a Folder>,
    pub peers: Option<&'a Peers>,
    pub optimisations: Optimisations,
    /// Where the spec's own output goes.
    pub printer: Printer<'a>,
    /// Whether the spec writes its files and runs its programs, which a second pass must not.
    pub acts: bool,
    /// What `TLCGet("-Dname")` gives.
    pub properties: &'a [(String, String)],
    /// These five are as in [`explicit::Options`].
    pub is_depth_first: bool,
    pub observer: Option<Observer<'a>>,
    pub compiles: bool,
    pub trusts_reductions: bool,
    pub finds_symmetry: bool,
    /// Looks for shortcuts first, with all rules but these.
    pub rewrites_without: Option<&'a [String]>,
    /// These two are as in [`symbolic::Options`].
    pub coverage: Option<Diligence>,
    pub dump: Option<&'a std::fs::File>,
    /// Whether the finding is to have the cost of each definition; and where the workers add it up.
    pub profiles: bool,
    pub profile: Option<&'a Profile>,
}

impl<'a> Search<'a> {
    pub fn new(workers: usize, max_memory: u64, printer: Printer<'a>) -> Self {
        Search {
            engine: None,
            length: None,
            max_len: None,
            simulation: None,
            seed: 0,
            goes_on: false,
            hunts: false,
            workers,
            max_memory,
            optimisations: Optimisations::default(),
            printer,
            acts: true,
            properties: &[],
            is_depth_first: false,
            observer: None,
            compiles: true,
            trusts_reductions: true,
            finds_symmetry: false,
            folder: None,
            peers: None,
            rewrites_without: Some(&[]),
            coverage: None,
            dump: None,
            profiles: false,
            profile: None,
        }
    }

    /// The model with its shortcuts, if it gets any.
    pub fn rewritten(&self, model: &Model, control: &Control) -> Option<Model> {
        let left_out = self.rewrites_without.filter(|_| model.program.shortcuts.is_empty())?;
        crate::rewrite::with_shortcuts(model, left_out, &self.quiet().context(model, control))
    }

    /// See [`Model::inputs`].
    pub fn inputs(&self, model: &Model, control: &Control) -> Option<Vec<String>> {
        model.inputs(&self.quiet().context(model, control))
    }

    fn context(&self, model: &'a Model, control: &'a Control) -> Context<'a> {
        let mut context = Context::new(&model.program, control, self.printer);
        context.settings = Settings {
            acts: self.acts,
            checks_deadlock: model.check_deadlock,
            seed: self.simulation.map_or(self.seed, |simulation| simulation.seed),
            simulation: self.simulation.map(|simulation| (simulation.runs, simulation.length)),
        };
        (context.optimisations, context.profile) = (self.optimisations, self.profile);
        for (name, value) in self.properties {
            context.provide(&format!("-D{name}"), Value::Str(model.program.strings.get(value)));
        }
        context
    }

    fn explicit(&self) -> explicit::Options<'a> {
        let Search {
            length,
            workers,
            compiles,
            trusts_reductions,
            is_depth_first,
            goes_on,
            observer,
            ..
        } = *self;
        explicit::Options {
            length,
            workers,
            compiles,
            trusts_reductions,
            is_depth_first,
            goes_on,
            observer,
            finds_symmetry: self.finds_symmetry,
            storage: Storage {
                memory: if self.optimisations.has(Optimisation::Memory) {
                    self.max_memory
                } else {
                    0
                },
                folder: self.folder,
                peers: self.peers,
            },
        }
    }

    fn symbolic(&self) -> symbolic::Options<'a> {
        let Search { dump, workers, max_memory, max_len, coverage, .. } = *self;
        symbolic::Options { dump, workers, max_memory, max_len, coverage, is_thrifty: false }
    }

    fn quiet(&self) -> Search<'a> {
        Search { printer: &|_| (), acts: false, observer: None, folder: None, peers: None, ..*self }
    }
}
