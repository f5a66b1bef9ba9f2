//! The symbolic engine: the spec is encoded in an arena, unrolled, and given to a solver.

mod arena;
mod bounded;
mod circuit;
mod coverage;
mod encode;
pub mod first_order;
mod induction;
mod lasso;
mod leap;
mod listing;
mod ordering;
mod portfolio;
mod prove;
mod prune;
mod relaxed;
mod solver;
mod suite;
mod survey;
mod unrolling;
mod walk;

pub use induction::{idle_actions, induct};
pub use leap::leap;
pub use portfolio::MAX_CORES;
pub use prove::{Aids, find_clauses, find_invariant, find_shapes, is_promising};
pub use solver::{TRANSCRIPT_START, versions as solver_versions};

pub use suite::suite;

use crate::control::Control;
use crate::eval::Context;
use crate::model::Model;
use crate::verdict::{Bound, Coverage, Extent, Finding, Verdict};
use encode::Encoder;
use solver::Solver;
use unrolling::Unrolling;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Where to write the solver's input, as SMT-LIB.
    pub dump: Option<&'a std::fs::File>,
    pub workers: usize,
    /// In bytes. An encoding that would outgrow it is given up, with its place.
    pub max_memory: u64,
    /// The size up to which members of `Seq(S)`, and subsets of an infinite set, are tried.
    pub max_len: Option<usize>,
    /// How hard to look for the actions that cannot occur, if at all.
    pub coverage: Option<Diligence>,
    /// Gives up on what is not cheap. Work is counted, not timed, so with one worker it gives up at
    /// the same point in every run.
    pub is_thrifty: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Diligence {
    /// Only as far as that is cheap.
    Quick,
    Thorough,
}

/// The gates and cells of a formula that is still cheap.
const THRIFTY_SIZE: usize = 200_000;

impl Options<'_> {
    /// `sharers` encoders share the memory.
    fn encoder<'m>(
        &self,
        context: &'m Context<'m>,
        control: &'m Control,
        sharers: usize,
    ) -> Encoder<'m> {
        let mut solver = Solver::new(
            control,
            context.optimisations,
            self.dump.and_then(|file| file.try_clone().ok()),
        );
        if self.is_thrifty {
            solver.ration();
        }
        let mut encoder = Encoder::new(context, control, solver);
        encoder.max_len = self.max_len;
        encoder.limit_memory(self.max_memory / sharers as u64);
        if self.is_thrifty {
            encoder.max_gates = encoder.max_gates.min(THRIFTY_SIZE);
        }
        encoder
    }
}

#[derive(Clone, Copy)]
struct Problem<'m> {
    model: &'m Model,
    context: &'m Context<'m>,
}

impl<'m> Problem<'m> {
    /// Runs on an unrolling with a solver of its own.
    fn unrolled<R>(self, options: &Options, run: impl FnOnce(&mut Unrolling<'m>) -> R) -> R {
        let control = self.context.control;
        let encoder = Options { dump: None, ..*options }.encoder(self.context, control, 1);
        run(&mut Unrolling::new(self.model, encoder))
    }

    fn coverage(self, length: usize, options: &Options) -> Vec<Coverage> {
        let _phase = tracing::info_span!("coverage").entered();
        let find = |diligence| {
            self.unrolled(options, |unrolling| coverage::of(unrolling, length, diligence))
        };
        options.coverage.filter(|_| length > 0).map(find).unwrap_or_default()
    }
}

/// The actions that occur in behaviours of up to `length` steps.
pub fn coverage(
    model: &Model,
    context: &Context,
    length: usize,
    options: &Options,
) -> Vec<Coverage> {
    Problem { model, context }.coverage(length, options)
}

pub fn check(model: &Model, context: &Context, length: usize, options: &Options) -> Finding {
    let context = &context.with_fixed_draws();
    let problem = Problem { model, context };
    let portfolio::Attempt { mut result, mut used_max_len, coverage } =
        portfolio::run(problem, length, options);
    let mut warnings = Vec::new();
    if let Ok(true) = result {
        warnings = model.actions.never_taken(&coverage, " within the bound");
        if model.liveness.is_checked() {
            let _phase = tracing::info_span!("liveness").entered();
            result = problem.unrolled(options, |unrolling| {
                let found = lasso::check(unrolling, context, length);
                used_max_len |= unrolling.encoder.used_max_len;
                warnings.extend(found.map_err(|ending| ending.at_end_of(&unrolling.encoder))?);
                Ok(true)
            });
        }
    }
    let mut finding = match result {
        Ok(has_initial) => {
            // Whether a constraint cuts a step would take queries of its own, so each may have.
            let bounds = [Bound::Length(length)].into_iter().chain(model.constraint_bounds());
            let verdict = Verdict::Holds(Extent::new(
                model.claim(has_initial),
                bounds.filter(|_| has_initial),
            ));
            Finding { warnings, ..verdict.into() }
        }
        Err(ending) => ending.finding(context.control),
    };
    finding.figures.coverage = coverage;
    finding.map(|verdict| verdict.within(options.max_len.filter(|_| used_max_len)))
}
