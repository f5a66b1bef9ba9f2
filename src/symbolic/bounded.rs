//! Bounded model checking: depth by depth, so that the first counterexample is a shortest one.
//!
//! The solver only proposes behaviours. The reference evaluator replays each, and what it finds at
//! the end is the verdict.

use super::circuit::{FALSE, Term};
use super::solver::Answer;
use super::unrolling::{Options, Unrolling};
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::eval::{self, ErrorKind};
use crate::model::{Behaviour, Failure, Judge, Outcome, Scope, Verdict};

/// Why a search ends before its bound.
pub enum Ending {
    Verdict(Box<Verdict>),
    /// Something cannot be encoded.
    Obstacle(eval::Error),
    /// The solver gave up, for this reason.
    Unknown(String),
}

impl From<eval::Error> for Ending {
    fn from(error: eval::Error) -> Self {
        Ending::Obstacle(error)
    }
}

/// How many states may prove to be free of the error that an inexact condition suspects in them.
const MAX_FALSE_ALARMS: usize = 100;

pub struct Search<'a, 'm> {
    pub unrolling: &'a mut Unrolling<'m>,
    pub judge: Judge<'m>,
    pub control: &'m Control,
    pub false_alarms: usize,
}

pub fn bug(what: &str) -> Ending {
    let error = Diagnostic::error(
        None,
        format!("symcheck has a bug: the solver's counterexample does not replay ({what})"),
    );
    let error =
        error.with_help("`--engine explicit` does not use the solver; please report this spec");
    Ending::Verdict(Box::new(Verdict::of_errors(Outcome::Unknown, vec![error])))
}

impl Search<'_, '_> {
    /// Returns whether there is an initial state.
    pub fn run(
        &mut self,
        Behaviour { init, next }: Behaviour,
        length: usize,
    ) -> Result<bool, Ending> {
        let model = self.unrolling.model;
        let mut has_initial = true;
        let mut options = self.options(init)?;
        for depth in 0..=length {
            let _depth = tracing::info_span!("depth", depth).entered();
            if !options.branches.is_empty() {
                self.unrolling.advance(&options.branches);
            }
            if options.branches.is_empty()
                || depth == 0
                    && matches!(self.unrolling.encoder.check(&[], None), Answer::Unsatisfiable)
            {
                has_initial = depth > 0;
                break;
            }
            self.check_properties(depth)?;
            if depth < length || model.check_deadlock {
                options = self.options(next)?;
            }
            if model.check_deadlock {
                self.unrolling
                    .encoder
                    .solver
                    .comment(format_args!("a deadlock after {depth} steps"));
                self.check_deadlock(&options)?;
            }
            // A step that changes nothing leads to no new state, so a shortest trace has none.
            if model.properties_of(Scope::Steps).next().is_none() {
                let last = &self.unrolling.states[depth];
                options.branches.retain(|branch| branch.state.cells != last.cells);
            }
            self.control.progress().cleared = Some(depth);
        }
        Ok(has_initial)
    }

    fn options(&mut self, formula: crate::ir::ExprId) -> Result<Options, Ending> {
        let options =
            tracing::debug_span!("encode").in_scope(|| self.unrolling.options(formula))?;
        tracing::debug!(
            branches = options.branches.len(),
            gates = self.unrolling.encoder.arena.circuit.len()
        );
        let states = self.unrolling.states.len();
        self.unrolling
            .encoder
            .solver
            .comment(format_args!("an undefined expression on the way to state {}", states + 1));
        self.refute(options.undefined, true)?;
        Ok(options)
    }

    fn check_properties(&mut self, depth: usize) -> Result<(), Ending> {
        let (is_within, undefined) = self.unrolling.constraints()?;
        let mut violations = vec![undefined];
        for property in &self.unrolling.model.properties {
            violations.push(self.unrolling.violation(property)?);
        }
        self.unrolling.encoder.solver.comment(format_args!("a violation after {depth} steps"));
        for violation in violations {
            self.refute(violation, false)?;
        }
        self.unrolling.encoder.assert(is_within);
        Ok(())
    }

    /// Shows that `fault` holds at the end of no behaviour, and asserts that for later queries.
    fn refute(&mut self, mut fault: Term, look_ahead: bool) -> Result<(), Ending> {
        while fault != FALSE {
            let _query = tracing::debug_span!("query", look_ahead).entered();
            let answer = self.unrolling.encoder.check(&[fault], None);
            let Some(innocent) = self.judge(answer, look_ahead, false)? else { break };
            fault = self.unrolling.encoder.arena.circuit.and(fault, !innocent);
        }
        self.unrolling.encoder.assert(!fault);
        Ok(())
    }

    fn check_deadlock(&mut self, options: &Options) -> Result<(), Ending> {
        let _query = tracing::debug_span!("deadlock").entered();
        let answer = self.unrolling.deadlock(options, FALSE);
        self.judge(answer, true, true).map(drop)
    }

    /// Replays the behaviour of a satisfiable query. If nothing is wrong with it, and an inexact
    /// condition can explain that, returns the condition of ending as it does.
    fn judge(
        &mut self,
        answer: Answer,
        look_ahead: bool,
        is_deadlock: bool,
    ) -> Result<Option<Term>, Ending> {
        match answer {
            Answer::Unsatisfiable => return Ok(None),
            Answer::Unknown(reason) => return Err(Ending::Unknown(reason)),
            Answer::Satisfiable => {}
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
