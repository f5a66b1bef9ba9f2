//! Runs several strategies for one bounded check on several cores. None wins on every spec: a fixed
//! order of independent actions is up to twice as fast, and thorough pruning is vital where values
//! breed, but slows Paxos.
//!
//! They share the depths that they have cleared, so each is spared the queries that another has
//! answered. The first verdict counts; whichever gives it, a counterexample is a shortest one.

use super::bounded::{Ending, Search, Settings};
use super::coverage::Occurrences;
use super::encode::Encoder;
use super::prune::Effort;
use super::unrolling::Unrolling;
use super::{Diligence, Options, Problem, relaxed, solver};
use crate::control::{Control, Stop};
use crate::optimisation::Optimisation;
use crate::schedule::{self, Entrant};
use crate::verdict::{Coverage, Verdict};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
enum Strategy {
    /// See [`relaxed`].
    Relaxed,
    Exact(Settings),
}

const THOROUGH: Settings = Settings { pruning: Effort::Thorough, is_lazy: false, is_ordered: true };
const PLAIN: Strategy =
    Strategy::Exact(Settings { pruning: Effort::Light, is_ordered: false, ..THOROUGH });
const REDUCED: Strategy = Strategy::Exact(THOROUGH);

/// There are no more strategies than this.
pub const MAX_CORES: usize = 3;

/// What each core does. Without a core of their own, relaxed steps are a shortcut of [`REDUCED`].
fn strategies(cores: usize) -> Vec<Strategy> {
    match cores {
        1 => vec![Strategy::Exact(Settings { is_lazy: true, ..THOROUGH })],
        2 => vec![PLAIN, REDUCED],
        _ => vec![PLAIN, REDUCED, Strategy::Relaxed],
    }
}

/// Most checks are over by now, and never pay for a second solver.
const HEAD_START: Duration = Duration::from_millis(150);

/// The number of depths, from the initial states on, at which nothing is wrong.
pub struct Cleared<'a> {
    count: AtomicUsize,
    control: &'a Control,
}

impl Cleared<'_> {
    pub fn includes(&self, depth: usize) -> bool {
        depth < self.count.load(Ordering::Relaxed)
    }

    /// All shallower depths must be cleared too.
    pub fn add(&self, depth: usize) {
        self.count.fetch_max(depth + 1, Ordering::Relaxed);
        self.control.clear(depth);
    }
}

pub struct Attempt {
    /// Whether there is an initial state, if nothing is wrong up to the bound.
    pub result: Result<bool, Ending>,
    pub used_max_len: bool,
    pub coverage: Vec<Coverage>,
}

struct Portfolio<'a> {
    problem: Problem<'a>,
    length: usize,
    options: &'a Options<'a>,
    /// Stops all strategies.
    control: Control,
    cleared: Cleared<'a>,
    cores: usize,
    has_winner: AtomicBool,
}

pub fn run(problem: Problem, length: usize, options: &Options) -> Attempt {
    // One solver's transcript is the only one that makes sense in a file.
    let strategies = if options.dump.is_some() { vec![PLAIN] } else { strategies(options.workers) };
    let context = problem.context;
    let portfolio = &Portfolio {
        problem,
        length,
        options,
        control: context.control.child(),
        cleared: Cleared { count: AtomicUsize::new(0), control: context.control },
        cores: strategies.len(),
        has_winner: AtomicBool::new(false),
    };
    let delay = context.optimisations.delay(HEAD_START);
    let entrants = strategies
        .iter()
        .map(|&one| Entrant::new(delay, move |control| portfolio.follow(one, control)));
    let is_final = |_, attempt: &Option<Attempt>| {
        attempt.as_ref().is_some_and(|it| !it.result.as_ref().is_err_and(Ending::is_inconclusive))
    };
    schedule::race(&portfolio.control, entrants.collect(), is_final).unwrap_or(Attempt {
        result: Err(Ending::Verdict(Verdict::stopped().into())),
        used_max_len: false,
        coverage: Vec::new(),
    })
}

impl Portfolio<'_> {
    fn follow(&self, strategy: Strategy, control: &Control) -> Option<Attempt> {
        let mut attempt = self.attempt(strategy, control)?;
        if matches!(attempt.result, Ok(true)) {
            if self.has_winner.swap(true, Ordering::Relaxed) {
                return None;
            }
            self.control.stop(Stop::Interrupt);
            let is_open = attempt.coverage.iter().any(|action| {
                action.occurs.is_none() || action.guards.iter().any(|it| it.is_passed.is_none())
            });
            if attempt.coverage.is_empty()
                || is_open && self.options.coverage == Some(Diligence::Thorough)
            {
                attempt.coverage = self.problem.coverage(self.length, self.options);
            }
        }
        Some(attempt)
    }

    fn attempt(&self, strategy: Strategy, control: &Control) -> Option<Attempt> {
        let _phase = tracing::info_span!("strategy", ?strategy).entered();
        let (Problem { model, context }, length) = (self.problem, self.length);
        let mut encoder = self.options.encoder(context, control, self.cores);
        if matches!(strategy, Strategy::Exact(Settings { pruning: Effort::Thorough, .. })) {
            encoder.solver.tune_for_depth();
        }
        let mut unrolling = Unrolling::new(model, encoder);
        let (started, mut coverage) = (Instant::now(), Vec::new());
        let mut result = match strategy {
            Strategy::Relaxed if !context.optimisations.has(Optimisation::Relaxation) => None,
            Strategy::Relaxed => {
                relaxed::clears(&mut unrolling, length, &self.cleared).then_some(Ok(true))
            }
            Strategy::Exact(settings) => {
                let diligence = self.options.coverage.filter(|_| length > 0);
                let occurrences =
                    diligence.and_then(|diligence| Occurrences::new(&unrolling, diligence, true));
                let mut search = Search::new(&mut unrolling, context, &self.cleared);
                search.occurrences = occurrences;
                let mut relaxed = None;
                let result = search.run(length, settings, || {
                    relaxed = (settings.is_ordered && self.cores < MAX_CORES)
                        .then(|| self.attempt(Strategy::Relaxed, control))
                        .flatten();
                    relaxed.is_some()
                });
                if relaxed.is_some() {
                    return relaxed;
                }
                coverage.extend(search.occurrences.iter().flat_map(|found| found.coverage(model)));
                Some(result.map_err(|ending| ending.at_end_of(&unrolling.encoder)))
            }
        };

        let Encoder { arena, solver, used_max_len, .. } = &mut unrolling.encoder;
        let solver::Statistics { clauses, queries, sending, solving } = solver.statistics;
        let encoding = started.elapsed().saturating_sub(sending + solving);
        tracing::info!(
            cells = arena.len(),
            gates = arena.circuit.len(),
            clauses,
            queries,
            ?encoding,
            ?sending,
            ?solving
        );
        if let Err(error) = solver.finish_dump() {
            result =
                Some(Err(Ending::Unknown(format!("the SMT-LIB file cannot be written: {error}"))));
        }
        result.map(|result| Attempt { result, used_max_len: *used_max_len, coverage })
    }
}
