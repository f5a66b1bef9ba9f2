//! Runs several strategies for one bounded check on several cores. None wins on every spec.
//!
//! They share the depths that they have cleared, so each is spared the queries that another has
//! answered. The first verdict counts; whichever gives it, a counterexample is a shortest one.

use super::bounded::{Ending, Search, Settings};
use super::encode::Encoder;
use super::prune::Effort;
use super::solver::{self, Solver};
use super::unrolling::Unrolling;
use super::{Options, relaxed};
use crate::control::{Control, Stop};
use crate::eval::Context;
use crate::model::{Coverage, Model};
use crate::optimisation::Optimisation;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
enum Strategy {
    /// See [`relaxed`].
    Relaxed,
    Exact(Settings),
}

/// From this length on, relaxed steps are worth trying first.
const DEEP: usize = 16;

const PLAIN: Strategy = Strategy::Exact(Settings { pruning: Effort::Light, is_ordered: false });
const REDUCED: Strategy = Strategy::Exact(Settings { pruning: Effort::Thorough, is_ordered: true });

/// There are no more strategies than this.
pub const MAX_CORES: usize = 3;

/// What each core does, one after the other.
fn plans(cores: usize, length: usize) -> Vec<Vec<Strategy>> {
    let second = if length < DEEP { vec![REDUCED] } else { vec![Strategy::Relaxed, REDUCED] };
    match cores {
        1 => vec![second],
        2 => vec![vec![PLAIN], second],
        _ => vec![vec![PLAIN], vec![REDUCED], vec![Strategy::Relaxed]],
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
        let mut progress = self.control.progress();
        progress.cleared = progress.cleared.max(Some(depth));
    }
}

pub struct Finding {
    /// Whether there is an initial state, if nothing is wrong up to the bound.
    pub result: Result<bool, Ending>,
    pub used_max_len: bool,
    pub coverage: Vec<Coverage>,
}

/// Finds the actions that occur. It runs on the winner's thread, whose solver has its tables already.
type Cover<'a> = &'a (dyn Fn() -> Vec<Coverage> + Sync);

struct Race<'a> {
    model: &'a Model,
    context: &'a Context<'a>,
    length: usize,
    options: &'a Options,
    /// Stops the strategies, when the user's control says so or one of them has won.
    control: Control,
    cleared: Cleared<'a>,
    cores: usize,
    cover: Cover<'a>,
    has_winner: AtomicBool,
}

pub fn run(
    model: &Model,
    context: &Context,
    (length, options): (usize, &Options),
    cover: Cover,
) -> Finding {
    // One solver's transcript is the only one that makes sense in a file.
    let plans =
        if options.dump.is_some() { vec![vec![PLAIN]] } else { plans(options.workers, length) };
    let cores = plans.len();
    let cleared = Cleared { count: AtomicUsize::new(0), control: context.control };
    let race = Race {
        model,
        context,
        length,
        options,
        control: Control::default(),
        cleared,
        cores,
        cover,
        has_winner: AtomicBool::new(false),
    };
    let (sender, findings) = mpsc::channel();
    let started = Instant::now();
    std::thread::scope(|scope| {
        // The channel closes when every plan has ended and dropped its sender.
        let senders = vec![sender; cores];
        let mut waiting = plans.iter().zip(senders).enumerate().peekable();
        let mut fallback: Option<Finding> = None;
        let finding = loop {
            let is_due = |index| index == 0 || fallback.is_some() || started.elapsed() > HEAD_START;
            while let Some((_, (plan, sender))) = waiting.next_if(|(index, _)| is_due(*index)) {
                if race.has_winner.load(Ordering::Relaxed) {
                    continue;
                }
                let (race, span) = (&race, tracing::Span::current());
                let work =
                    move || span.in_scope(|| race.follow(plan).map(|finding| sender.send(finding)));
                std::thread::Builder::new()
                    .stack_size(crate::memory::stack_size())
                    .spawn_scoped(scope, work)
                    .expect("a thread starts");
            }
            match findings.recv_timeout(Duration::from_millis(5)) {
                Ok(finding) if finding.result.as_ref().is_err_and(Ending::is_inconclusive) => {
                    fallback = fallback.or(Some(finding))
                }
                Ok(finding) => break finding,
                Err(RecvTimeoutError::Disconnected) => {
                    break fallback.unwrap_or(Finding {
                        result: Err(Ending::Unknown("the check was stopped".into())),
                        used_max_len: false,
                        coverage: Vec::new(),
                    });
                }
                Err(RecvTimeoutError::Timeout) => context
                    .control
                    .reason()
                    .into_iter()
                    .for_each(|reason| race.control.stop(reason)),
            }
        };
        race.control.stop(Stop::Interrupt);
        finding
    })
}

impl Race<'_> {
    fn follow(&self, plan: &[Strategy]) -> Option<Finding> {
        let mut finding = solver::interruptible(&self.control, || {
            plan.iter()
                .take_while(|_| !self.control.is_stopped())
                .find_map(|&strategy| self.attempt(strategy))
        })?;
        if matches!(finding.result, Ok(true)) {
            if self.has_winner.swap(true, Ordering::Relaxed) {
                return None;
            }
            self.control.stop(Stop::Interrupt);
            finding.coverage = (self.cover)();
        }
        Some(finding)
    }

    fn attempt(&self, strategy: Strategy) -> Option<Finding> {
        let _phase = tracing::info_span!("strategy", ?strategy).entered();
        let Race { model, context, length, options, .. } = *self;
        let dump = options.dump.as_ref().and_then(|file| file.try_clone().ok());
        let mut encoder = Encoder::new(context, &self.control, Solver::new(dump));
        encoder.max_len = options.max_len;
        encoder.limit_memory(options.max_memory / self.cores as u64);
        let mut unrolling = Unrolling::new(model, encoder);
        let started = Instant::now();
        let mut result = match strategy {
            Strategy::Relaxed if !context.optimisations.has(Optimisation::Relaxation) => None,
            Strategy::Relaxed => {
                relaxed::clears(&mut unrolling, length, &self.cleared).then_some(Ok(true))
            }
            Strategy::Exact(settings) => {
                Some(Search::new(&mut unrolling, context, &self.cleared).run(length, settings))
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
        let finding = result.map(|result| Finding {
            result,
            used_max_len: *used_max_len,
            coverage: Vec::new(),
        });
        // Taking a large formula apart costs time, and after a verdict the process ends.
        if self.control.is_stopped()
            || finding
                .as_ref()
                .is_some_and(|finding| !finding.result.as_ref().is_err_and(Ending::is_inconclusive))
        {
            std::mem::forget(unrolling);
        }
        finding
    }
}
