//! Bounded model checking: depth by depth, so that the first counterexample is a shortest one.
//!
//! The solver only proposes behaviours. The reference evaluator replays each, and what it finds at
//! the end is the verdict.

use super::circuit::{FALSE, TRUE, Term};
use super::coverage::Occurrences;
use super::encode::{Branch, Encoder};
use super::listing::Checker;
use super::ordering::Ordering;
use super::portfolio::Cleared;
use super::prune::Effort;
use super::solver::Answer;
use super::unrolling::{Options, Unrolling};
use crate::control::{Control, Stop};
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::{self, Context, ErrorKind};
use crate::model::{Behaviour, Failure, Judge};
use crate::optimisation::Optimisation;
use crate::verdict::{Breach, Finding, Reason, Verdict};

/// Why a search ends before its bound.
pub enum Ending {
    Verdict(Box<Verdict>),
    /// Something cannot be encoded.
    Obstacle(eval::Error),
    /// The formula has outgrown the memory, here.
    TooLarge(eval::Error),
    /// Why there is no answer.
    Unknown(String),
}

impl From<eval::Error> for Ending {
    fn from(error: eval::Error) -> Self {
        Ending::Obstacle(error)
    }
}

/// How many states may prove to be free of the error that an inexact condition suspects in them.
const MAX_FALSE_ALARMS: usize = 100;

/// The depth at which a shortcut is tried. It does not depend on the length, so that a longer check
/// gets to each depth as soon as a shorter one does.
const DEEP: usize = 14;

/// In gates. See [`Settings::is_lazy`].
const SMALL_STEP: usize = 80_000;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub pruning: Effort,
    /// Whether to prune lightly for as long as the facts answer every query and the steps stay small.
    pub is_lazy: bool,
    /// See [`Ordering`].
    pub is_ordered: bool,
}

pub struct Search<'a, 'm> {
    unrolling: &'a mut Unrolling<'m>,
    judge: Judge<'m>,
    cleared: &'a Cleared<'a>,
    /// One for each property.
    checkers: Vec<Checker<'m>>,
    false_alarms: usize,
    /// Whether the solver has been asked for a fault.
    has_asked: bool,
    /// If the actions that occur are to be found on the way.
    pub occurrences: Option<Occurrences>,
}

impl Ending {
    /// Whether another strategy may still reach a verdict.
    pub fn is_inconclusive(&self) -> bool {
        !matches!(self, Ending::Verdict(verdict) if !matches!(**verdict, Verdict::Unknown(Reason::Stopped(..))))
    }

    /// Whatever cannot be encoded once an encoder is full says nothing about the spec.
    pub fn at_end_of(self, encoder: &Encoder) -> Ending {
        match self {
            Ending::Obstacle(error) if encoder.is_full() && error.kind() != ErrorKind::Stopped => {
                Ending::TooLarge(error)
            }
            ending => ending,
        }
    }

    pub fn finding(self, control: &Control) -> Finding {
        match self {
            Ending::Verdict(verdict) => (*verdict).into(),
            Ending::Unknown(why) => Verdict::gave_up(why, control).into(),
            Ending::Obstacle(error) if error.kind() == ErrorKind::Stopped => {
                Verdict::stopped().into()
            }
            Ending::Obstacle(error) => Verdict::unsupported(error.into_diagnostic()).into(),
            Ending::TooLarge(error) => Finding {
                warnings: vec![Diagnostic {
                    severity: Severity::Warning,
                    ..error.into_diagnostic()
                }],
                ..Verdict::Unknown(Reason::Stopped(Stop::Memory, *control.progress())).into()
            },
        }
    }
}

pub fn bug(what: &str) -> Ending {
    Ending::Verdict(Verdict::unreplayable(what).into())
}

pub fn is_satisfiable(answer: Answer) -> Result<bool, Ending> {
    match answer {
        Answer::Satisfiable => Ok(true),
        Answer::Unsatisfiable => Ok(false),
        Answer::Unknown(reason) => Err(Ending::Unknown(format!("the solver gave up ({reason})"))),
        Answer::OverBudget => Err(Ending::Unknown("the solver gave up".into())),
    }
}

impl<'a, 'm> Search<'a, 'm> {
    pub fn new(
        unrolling: &'a mut Unrolling<'m>,
        context: &'m Context<'m>,
        cleared: &'a Cleared<'a>,
    ) -> Self {
        let model = unrolling.model;
        Search {
            judge: Judge::new(model, context),
            checkers: model.properties.iter().map(|it| Checker::new(it, model, context)).collect(),
            unrolling,
            cleared,
            false_alarms: 0,
            has_asked: false,
            occurrences: None,
        }
    }

    /// Returns whether there is an initial state. `shortcut` may clear all depths in another way.
    pub fn run(
        &mut self,
        length: usize,
        Settings { pruning, is_lazy, is_ordered }: Settings,
        mut shortcut: impl FnMut() -> bool,
    ) -> Result<bool, Ending> {
        let model = self.unrolling.model;
        let Behaviour { init, next } =
            model.behaviour.expect("only a model with behaviours is searched");
        self.unrolling.derive_facts();
        let options = self.unrolling.options(init)?;
        self.check_defined(&options)?;
        if options.branches.is_empty() {
            return Ok(false);
        }
        self.unrolling.advance(&options.branches);
        let is_certain = options.branches.iter().all(|branch| branch.guard == TRUE);
        if !is_certain && matches!(self.unrolling.encoder.check(&[], None), Answer::Unsatisfiable) {
            return Ok(false);
        }
        let mut ordering = if is_ordered && self.unrolling.encoder.has(Optimisation::Ordering) {
            Ordering::new(model, next, &mut self.unrolling.encoder)?
        } else {
            None
        };
        let mut gates = 0;
        for depth in 0..=length {
            let _depth = tracing::info_span!("depth", depth).entered();
            let before = std::mem::replace(&mut gates, self.unrolling.encoder.arena.circuit.len());
            let is_easy = !self.has_asked && gates - before < SMALL_STEP;
            let pruning = if is_lazy && is_easy { Effort::Light } else { pruning };
            let goes_on = depth < length || model.check_deadlock;
            self.unrolling.prune(if goes_on { pruning } else { Effort::Light }, false);
            self.check_properties(depth)?;
            if !goes_on {
                break;
            }
            if !model.constraints.is_empty() {
                self.unrolling.prune(pruning, true);
            }
            let encode = |unrolling: &mut Unrolling<'m>| {
                tracing::debug_span!("encode").in_scope(|| match ordering {
                    Some(_) => unrolling.options_by_instance(next),
                    None => unrolling.options(next).map(|options| (options, Vec::new())),
                })
            };
            let (options, instances) = match &self.occurrences {
                Some(occurrences) => occurrences.watch(self.unrolling, encode),
                None => encode(self.unrolling),
            }?;
            self.check_defined(&options)?;
            if model.check_deadlock && !self.is_cleared() {
                let _query = tracing::debug_span!("deadlock").entered();
                self.unrolling
                    .encoder
                    .solver
                    .comment(format_args!("a deadlock after {depth} steps"));
                let answer = self.unrolling.deadlock(&options, &[], None);
                self.judge(answer, true, true)?;
            }
            self.cleared.add(depth);
            if depth == length || depth == DEEP && shortcut() {
                break;
            }
            self.occurrences.iter_mut().for_each(|occurrences| occurrences.add(self.unrolling));
            if !self.step(options.branches, &instances, ordering.as_mut()) {
                break;
            }
        }
        Ok(true)
    }

    /// Returns whether there is a step to take.
    fn step(
        &mut self,
        branches: Vec<Branch>,
        instances: &[usize],
        ordering: Option<&mut Ordering>,
    ) -> bool {
        let unrolling = &mut *self.unrolling;
        // A step that changes nothing leads to no new state, so a shortest trace has none,
        // unless a property or a constraint of steps fails on it. Only branches that never change
        // anything are dropped: forbidding the steps that happen not to makes no query faster.
        let steps_matter =
            unrolling.model.judges_steps() || !unrolling.encoder.has(Optimisation::Stuttering);
        let last = unrolling.states.last().map(|last| &last.cells);
        let moving = branches
            .into_iter()
            .enumerate()
            .filter(|(_, branch)| branch.guard != FALSE)
            .filter(|(_, branch)| steps_matter || Some(&branch.state.cells) != last);
        let (kept, branches): (Vec<_>, Vec<_>) = moving.unzip();
        if branches.is_empty() {
            return false;
        }
        let selectors = unrolling.advance(&branches);
        if let Some(ordering) = ordering {
            let instances: Vec<_> = kept.into_iter().map(|index| instances[index]).collect();
            let in_order = ordering.step(&mut unrolling.encoder, &instances, &selectors);
            // The simulation stays unordered, which reaches the same states and keeps its lanes alive.
            unrolling.encoder.assert(in_order);
        }
        true
    }

    fn is_cleared(&self) -> bool {
        self.cleared.includes(self.unrolling.states.len().saturating_sub(1))
    }

    fn check_defined(&mut self, options: &Options) -> Result<(), Ending> {
        let encoder = &mut self.unrolling.encoder;
        tracing::debug!(branches = options.branches.len(), gates = encoder.arena.circuit.len());
        let state = self.unrolling.states.len() + 1;
        encoder.solver.comment(format_args!("an undefined expression on the way to state {state}"));
        self.refute(options.undefined, true)
    }

    fn check_properties(&mut self, depth: usize) -> Result<(), Ending> {
        let (is_within, undefined) = self.unrolling.constraints()?;
        self.unrolling.encoder.solver.comment(format_args!("a violation after {depth} steps"));
        self.refute(undefined, false)?;
        for (index, property) in self.unrolling.model.properties.iter().enumerate() {
            let is_listed = |this: &Self| matches!(this.checkers[index], Checker::Listing(_));
            if is_listed(self) && self.is_cleared() {
                continue;
            }
            let fault = self.checkers[index].fault(property, self.unrolling)?;
            let ending = match self.refute(fault, false) {
                Ok(()) if is_listed(self) && fault != FALSE => bug("nothing is wrong at its end"),
                Ok(()) => continue,
                Err(ending) => ending,
            };
            // A property may be false in one state and undefined in another. The outcome must not
            // depend on which of them a strategy comes upon, so being false goes first.
            if let Ending::Verdict(verdict) = &ending
                && verdict.violation().is_some_and(|violation| violation.breach != Breach::Safety)
                && !is_listed(self)
            {
                let (holds, undefined) = self.unrolling.judged(property)?;
                let is_false = self.unrolling.encoder.arena.circuit.and(!holds, !undefined);
                self.refute(is_false, false)?;
            }
            return Err(ending);
        }
        self.unrolling.assume(is_within);
        Ok(())
    }

    /// Shows that `fault` holds at the end of no behaviour, and asserts that for later queries.
    fn refute(&mut self, mut fault: Term, look_ahead: bool) -> Result<(), Ending> {
        let _query = (fault != FALSE).then(|| tracing::debug_span!("query", look_ahead).entered());
        // Only an inexact fault can hold at a depth that is cleared.
        let is_exact = !self.unrolling.encoder.arena.is_inexact;
        while fault != FALSE && !self.unrolling.encoder.arena.circuit.refutes(fault) {
            if self.is_cleared() {
                if is_exact {
                    break;
                }
                return Ok(());
            }
            self.has_asked = true;
            let encoder = &mut self.unrolling.encoder;
            match encoder.solver.check(&encoder.arena.circuit, &[fault], None) {
                Answer::OverBudget if !self.unrolling.encoder.control.is_stopped() => {}
                answer => match self.judge(answer, look_ahead, false)? {
                    Some(innocent) => {
                        fault = self.unrolling.encoder.arena.circuit.and(fault, !innocent)
                    }
                    None => break,
                },
            }
        }
        self.unrolling.encoder.assert(!fault);
        Ok(())
    }

    /// Replays the behaviour of a satisfiable query. If nothing is wrong with it, and an inexact
    /// condition can explain that, returns the condition of ending as it does.
    fn judge(
        &mut self,
        answer: Answer,
        look_ahead: bool,
        is_deadlock: bool,
    ) -> Result<Option<Term>, Ending> {
        if !is_satisfiable(answer)? {
            return Ok(None);
        }
        let _phase = tracing::info_span!("replay").entered();
        let example = self.unrolling.example().ok_or_else(|| bug("a state has no value"))?;
        let failure = self
            .judge
            .replay(&example.states, &example.witnesses, look_ahead)
            .map_err(|why| bug(&why))?;
        let failure = match failure {
            // The evaluator cannot try every successor, and the solver has shown that none fits.
            Some(Failure::InNext(error))
                if is_deadlock && error.kind() == ErrorKind::NotEnumerable =>
            {
                Failure::Deadlock
            }
            Some(Failure::Error(error) | Failure::InNext(error))
                if error.kind() == ErrorKind::NotEnumerable =>
            {
                return Err(Ending::Obstacle(error));
            }
            Some(failure) => failure,
            None if is_deadlock || !self.unrolling.encoder.arena.is_inexact => {
                return Err(bug("nothing is wrong at its end"));
            }
            None if self.false_alarms == MAX_FALSE_ALARMS || example.states.is_empty() => {
                return Err(eval::Error::unsupported(
                    "telling whether an expression is reached where it is undefined, in this spec,",
                )
                .into());
            }
            None => {
                self.false_alarms += 1;
                return Ok(Some(
                    self.unrolling.ends_like(&example.states, if look_ahead { 1 } else { 2 }),
                ));
            }
        };
        Err(Ending::Verdict(Box::new(self.judge.verdict(failure, example.states))))
    }
}
