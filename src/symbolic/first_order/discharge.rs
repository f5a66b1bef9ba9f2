//! Puts the obligations to the solver, and finds the sizes at which one is false.
//!
//! A guess needs a proof only once a refutation has used it. One that gets none is dropped, and
//! what has used it is asked again (Flanagan and Leino, 2001).

use super::instances::{Effort, Outcome, refute};
use super::obligations::{Lemma, Obligations, Query};
use super::signature::script;
use super::term::{Sort, Term, Var, implies};
use crate::control::{Control, Stop};
use crate::eval::{Error, Result};
use crate::source::Span;
use crate::symbolic::TRANSCRIPT_START;
use itertools::Itertools;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Round by round, the work on each try in millions, and the goal's lead. How long a try takes is much
/// a matter of luck, so several short ones come before a long one.
const ROUNDS: [(u64, u32); 7] = [(6, 1), (70, 1), (70, 3), (70, 0), (150, 2), (150, 1), (700, 1)];
/// The rounds for what a proof may do without.
const FEW_ROUNDS: usize = 3;
/// The sizes at which an open obligation is tried, until there has been no answer at a few.
const SIZES: [usize; 9] = [1, 2, 3, 4, 5, 6, 8, 12, 16];
const MAX_UNDECIDED: usize = 2;
/// Sizes whose product is above this get the least work.
const SMALL: usize = 10;

fn effort(round: usize) -> Effort {
    let (millions, lead) = ROUNDS[round];
    Effort { budget: millions * 1_000_000, lead, seed: round as u32 }
}

/// Which of the invariant's conjuncts a try assumes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Assumed {
    Own,
    All,
    /// Also those that are shown of the state after the step.
    AllAndEarlier,
}

/// An obligation that was not shown.
#[derive(Clone)]
pub struct Open {
    pub what: String,
    pub span: Span,
    /// The conjunct of the invariant that it is about, if any.
    pub conjunct: Option<usize>,
    /// The sizes of the sorts in a structure where it is false, if the solver has found one.
    pub sizes: Option<Vec<usize>>,
}

pub struct Shown {
    /// The guesses that the proof rests on.
    pub needed: BTreeSet<usize>,
    pub rules_out_deadlock: bool,
}

pub struct Discharge<'a> {
    pub obligations: &'a Obligations,
    pub control: &'a Control,
    pub workers: usize,
    /// Gives the sorts these sizes after all, so that the translation can be compared with the finite engines.
    pub fixed: Option<&'a [usize]>,
    /// Leaves open what is not quickly shown, and looks for no sizes at which it is false.
    pub is_hasty: bool,
    /// All that has been left open, first things first.
    pub open: Vec<Open>,
    /// The script of each query that has been asked, if those are wanted.
    pub transcript: Option<String>,
    dropped: BTreeSet<usize>,
}

/// How a query has ended.
struct Reply {
    /// The guesses that its refutation uses, or else the sizes at which it has a model.
    result: std::result::Result<Vec<usize>, Option<Vec<usize>>>,
    script: String,
}

impl<'a> Discharge<'a> {
    pub fn new(obligations: &'a Obligations, control: &'a Control, workers: usize) -> Self {
        let dropped = obligations.rejected.iter().copied().collect();
        Discharge {
            obligations,
            control,
            workers,
            fixed: None,
            is_hasty: false,
            open: Vec::new(),
            transcript: None,
            dropped,
        }
    }

    /// A sort that the assumptions keep from growing, by its name and place.
    pub fn limited_sort(&self) -> Option<(&'a str, Span)> {
        let is_limited = |query: &&Query| {
            matches!(self.ask(query, Assumed::Own, None, effort(0)), Outcome::Refuted(..))
        };
        self.obligations.growth.iter().find(is_limited).map(|query| (&*query.what, query.span))
    }

    /// `None` if an obligation is open, which is then the last of those.
    pub fn run(&mut self) -> Result<Option<Shown>> {
        let _phase = tracing::info_span!("discharge").entered();
        let Obligations { safety, deadlock, .. } = self.obligations;
        let queries = safety.iter().chain(deadlock.iter().flatten()).collect_vec();
        let mut cores: Vec<Option<Vec<usize>>> = vec![None; queries.len()];
        let Some(needed) = self.settle(
            &queries[..safety.len()],
            &mut cores,
            if self.is_hasty { FEW_ROUNDS } else { ROUNDS.len() },
        )?
        else {
            return Ok(None);
        };
        let live =
            if deadlock.is_some() { self.settle(&queries, &mut cores, FEW_ROUNDS)? } else { None };
        Ok(Some(Shown { rules_out_deadlock: live.is_some(), needed: live.unwrap_or(needed) }))
    }

    fn is_guess(&self, conjunct: usize) -> bool {
        self.obligations.guesses.contains(&conjunct)
    }

    /// The guesses that a proof of some queries needs. `cores` has those of each query that is refuted.
    fn settle(
        &mut self,
        queries: &[&Query],
        cores: &mut [Option<Vec<usize>>],
        rounds: usize,
    ) -> Result<Option<BTreeSet<usize>>> {
        loop {
            for core in &mut *cores {
                core.take_if(|core| core.iter().any(|guess| self.dropped.contains(guess)));
            }
            let guess_of = |index: usize| queries[index].subject.filter(|&it| self.is_guess(it));
            let (mut needed, mut wanted) = (
                BTreeSet::new(),
                (0..queries.len()).filter(|&it| guess_of(it).is_none()).collect_vec(),
            );
            let mut pending = Vec::new();
            while let Some(index) = wanted.pop() {
                let new = cores[index]
                    .iter()
                    .flatten()
                    .copied()
                    .filter(|&guess| needed.insert(guess))
                    .collect_vec();
                wanted.extend(
                    (0..queries.len())
                        .filter(|&it| guess_of(it).is_some_and(|guess| new.contains(&guess))),
                );
                pending.extend(cores[index].is_none().then_some(index));
            }
            if pending.is_empty() {
                return Ok(Some(needed));
            }
            pending.sort_unstable();
            *self.control.remark() = format!("for all sizes: {} obligations to go", pending.len());
            for (index, Reply { result, script }) in self.replies(queries, &pending, rounds)? {
                let Query { what, span, subject, .. } = queries[index];
                if let Some(transcript) = &mut self.transcript {
                    let (status, what) = (
                        if result.is_ok() { "unsat" } else { "unknown" },
                        what.replace(char::is_control, " "),
                    );
                    *transcript += &format!(
                        "{TRANSCRIPT_START}\n; {what}\n(set-info :status {status})\n{script}(check-sat)\n(reset)\n"
                    );
                }
                match result {
                    Ok(core) => cores[index] = Some(core),
                    Err(sizes) => {
                        tracing::info!(open = what, subject, ?sizes);
                        self.open.push(Open {
                            what: what.clone(),
                            span: *span,
                            conjunct: *subject,
                            sizes,
                        });
                        let Some(guess) = subject.filter(|&it| self.is_guess(it)) else {
                            return Ok(None);
                        };
                        self.dropped.insert(guess);
                    }
                }
            }
        }
    }

    /// Those to some queries in order, up to the first that ends the proof.
    fn replies(
        &self,
        queries: &[&Query],
        pending: &[usize],
        rounds: usize,
    ) -> Result<Vec<(usize, Reply)>> {
        let (taken, span) = (AtomicUsize::new(0), tracing::Span::current());
        let controls = pending.iter().map(|_| self.control.child()).collect_vec();
        let work = || {
            let (_phase, mut replies) = (span.enter(), Vec::new());
            while let turn = taken.fetch_add(1, Relaxed)
                && let Some(&index) = pending.get(turn)
            {
                let is_guess = queries[index].subject.is_some_and(|it| self.is_guess(it));
                let own = Discharge {
                    control: &controls[turn],
                    open: Vec::new(),
                    transcript: self.transcript.as_ref().map(|_| String::new()),
                    dropped: self.dropped.clone(),
                    ..*self
                };
                let reply = own.refute(queries[index], if is_guess { FEW_ROUNDS } else { rounds });
                if reply.result.is_err() {
                    let is_moot = |later: &usize| {
                        !is_guess || queries[pending[*later]].subject == queries[index].subject
                    };
                    (turn + 1..pending.len())
                        .filter(is_moot)
                        .for_each(|later| controls[later].stop(Stop::Interrupt));
                }
                replies.extend(controls[turn].reason().is_none().then_some((index, reply)));
            }
            replies
        };
        let mut replies = crate::schedule::crew(self.workers.min(pending.len()), work)
            .into_iter()
            .flatten()
            .collect_vec();
        replies.sort_by_key(|reply| reply.0);
        if self.control.is_stopped() { Err(Error::stopped()) } else { Ok(replies) }
    }

    /// Tries with more and more work, and each time with several choices of what is assumed.
    fn refute(&self, query: &Query, rounds: usize) -> Reply {
        let _phase =
            tracing::debug_span!("query", what = query.what, subject = query.subject).entered();
        let mut tries = vec![Assumed::Own, Assumed::All];
        tries.extend((!query.earlier.is_empty()).then_some(Assumed::AllAndEarlier));
        // What rests on guesses is the likelier to be false.
        let (mut sizes, patience) = (
            None,
            if self.obligations.guesses.is_empty() { FEW_ROUNDS + 1 } else { FEW_ROUNDS - 1 },
        );
        for round in 0..rounds {
            for assumed in tries.clone() {
                match self.ask(query, assumed, self.fixed, effort(round)) {
                    Outcome::Refuted(core, script) => return Reply { result: Ok(core), script },
                    Outcome::Saturated if assumed == Assumed::All => {
                        tries.clear();
                        sizes = self.fixed.map(Vec::from);
                        break;
                    }
                    Outcome::OverBudget if assumed == Assumed::All || round == 0 => {}
                    _ => tries.retain(|&other| other != assumed),
                }
            }
            if self.fixed.is_none()
                && !self.is_hasty
                && (tries.is_empty() || round + 1 == rounds.min(patience))
            {
                sizes = self.failing_sizes(query);
            }
            if tries.is_empty() || sizes.is_some() {
                break;
            }
        }
        let lemmas = query
            .hypothesis
            .iter()
            .filter(|lemma| !self.dropped.contains(&lemma.0))
            .map(|lemma| lemma.1.clone());
        let problem = || self.obligations.signature.problem(query.formulas(lemmas), self.fixed);
        let script = self
            .transcript
            .as_ref()
            .map(|_| script(problem().formulas.iter().map(|formula| &formula.0)));
        Reply { result: Err(sizes), script: script.unwrap_or_default() }
    }

    /// A refutation comes with the guesses that it uses.
    fn ask(
        &self,
        query: &Query,
        assumed: Assumed,
        sizes: Option<&[usize]>,
        effort: Effort,
    ) -> Outcome {
        if self.control.is_stopped() {
            return Outcome::OverBudget;
        }
        let _try = tracing::debug_span!("try", ?assumed, ?sizes, budget = effort.budget).entered();
        let is_assumed = |lemma: &&Lemma| {
            !self.dropped.contains(&lemma.0)
                && (assumed != Assumed::Own || Some(lemma.0) == query.subject)
        };
        let earlier = query.earlier.iter().filter(|_| assumed == Assumed::AllAndEarlier);
        let lemmas = query.hypothesis.iter().chain(earlier).filter(is_assumed).collect_vec();
        let guesses = lemmas
            .iter()
            .map(|lemma| lemma.0)
            .filter(|&it| self.is_guess(it))
            .unique()
            .collect_vec();
        // No other variable has a number near these.
        let switch = |guess: usize| Term::from(Var(usize::MAX / 2 + guess, Sort::Bool));
        let switched = |(index, lemma): &Lemma| {
            if self.is_guess(*index) {
                implies(switch(*index), lemma.clone())
            } else {
                lemma.clone()
            }
        };
        let formulas = query.formulas(lemmas.into_iter().map(switched));
        let assumed = guesses.iter().copied().map(switch).collect_vec();
        let outcome = refute(
            self.obligations.signature.problem(formulas, sizes),
            &assumed,
            effort,
            self.transcript.is_some(),
            self.control,
        );
        tracing::debug!(
            outcome = match outcome {
                Outcome::Refuted(..) => "refuted",
                Outcome::Saturated => "saturated",
                Outcome::OverBudget => "over budget",
            }
        );
        match outcome {
            Outcome::Refuted(core, script) => {
                Outcome::Refuted(core.into_iter().map(|at| guesses[at]).collect(), script)
            }
            other => other,
        }
    }

    /// Small sizes first. One sort grows alone before all grow together.
    fn failing_sizes(&self, query: &Query) -> Option<Vec<usize>> {
        let sorts = self.obligations.signature.sorts.len();
        let with = |size: usize| {
            let alone = (0..sorts).map(move |large| {
                (0..sorts).map(|it| if it == large { size } else { size.min(2) }).collect_vec()
            });
            alone.chain([vec![size; sorts]])
        };
        let mut undecided = 0;
        for sizes in SIZES.into_iter().flat_map(with).unique() {
            let is_small = sizes.iter().product::<usize>() <= SMALL;
            match self.ask(query, Assumed::All, Some(&sizes), effort(is_small.into())) {
                Outcome::Saturated => return Some(sizes),
                Outcome::Refuted(..) => {}
                Outcome::OverBudget if undecided + 1 == MAX_UNDECIDED => break,
                Outcome::OverBudget => undecided += 1,
            }
        }
        None
    }
}
