//! One worker of an induction: the hypothesis on a solver of its own, and the last step by action.

use super::board::{Board, Job, Row};
use super::limits::Limits;
use super::replay::Claim;
use super::{parts, shrink};
use crate::eval::{Context, Error};
use crate::ir::{ExprId, Kind};
use crate::model::{Induction, Judge, Property, Scope, Sorts};
use crate::symbolic::bounded::{Ending, bug, is_satisfiable};
use crate::symbolic::circuit::{FALSE, Term};
use crate::symbolic::encode::{Polarity, State};
use crate::symbolic::unrolling::Unrolling;
use crate::verdict::{Action, Breach, Violation};
use foldhash::HashMap;

/// How many states may prove to be free of the error that an inexact condition suspects in them.
const MAX_FALSE_ALARMS: usize = 100;

pub struct Proof<'a, 'm> {
    pub(super) unrolling: &'a mut Unrolling<'m>,
    pub(super) judge: Judge<'m>,
    pub(super) induction: &'m Induction,
    pub(super) next: ExprId,
    sorts: &'a Sorts,
    limits: Limits<'m>,
    /// By action: where it is taken, and the state that it leads to, if it has a branch.
    steps: HashMap<usize, Option<(Term, State)>>,
    /// The conflicts that a query may take just now, and whether a counterexample is worth shrinking.
    budget: Option<u32>,
    shrinks: bool,
    false_alarms: usize,
    /// How many states precede the last step, until all of that step has been encoded.
    partial_step: Option<usize>,
}

impl<'a, 'm> Proof<'a, 'm> {
    pub fn new(
        unrolling: &'a mut Unrolling<'m>,
        context: &'m Context<'m>,
        sorts: &'a Sorts,
    ) -> Self {
        let (model, (induction, next)) = (unrolling.model, parts(unrolling.model));
        let mut judge = Judge::new(model, context);
        judge.hypothesis = Some(Action::new(induction.name(), model.program.span(induction.shape)));
        let (limits, steps) = (Limits::new(model), HashMap::default());
        Proof {
            unrolling,
            judge,
            induction,
            next,
            sorts,
            limits,
            steps,
            budget: None,
            shrinks: true,
            false_alarms: 0,
            partial_step: None,
        }
    }

    /// `Err` is a fault of the hypothesis itself, which all workers come upon.
    pub fn work(&mut self, board: &Board<'m>, k: usize) -> Result<(), Ending> {
        let has_last_step = self.assume(k)?;
        self.partial_step = Some(self.unrolling.states.len());
        while let Some(job) = board.take() {
            (self.budget, self.shrinks) = (job.budget, job.is_foremost);
            let result = if has_last_step { self.run(&job) } else { Ok(()) };
            let encoder = &self.unrolling.encoder;
            board.note(self.limits.bounds(), encoder.used_max_len);
            board.finish(job, result.map_err(|ending| ending.at_end_of(encoder)));
        }
        Ok(())
    }

    /// Takes all steps but the last. Returns whether any behaviour gets that far.
    fn assume(&mut self, k: usize) -> Result<bool, Ending> {
        // Where the shape is undefined so is the invariant, which is examined next.
        let shapes = self.unrolling.options(self.induction.shape)?.branches;
        if shapes.is_empty() {
            return Ok(false);
        }
        self.unrolling.advance(&shapes);
        self.assume_invariants()?;
        self.check_implied(Scope::States)?;
        for depth in 1..k {
            let _depth = tracing::info_span!("step", depth).entered();
            let options = self.unrolling.options_from_any_state(self.next)?;
            self.exclude(options.undefined, Claim::HasDefinedSteps)?;
            if options.branches.is_empty() {
                return Ok(false);
            }
            self.unrolling.advance(&options.branches);
            self.assume_invariants()?;
            if depth == 1 {
                self.check_implied(Scope::Steps)?;
            }
            self.assume_new_state();
        }
        Ok(true)
    }

    fn run(&mut self, job: &Job<'m>) -> Result<(), Ending> {
        let claim = match job.row {
            Row::Deadlock => return self.check_live(),
            Row::Claim(claim) => claim,
        };
        let Some((is_taken, after)) = self.step(job.action)? else { return Ok(()) };
        self.unrolling.push(after);
        let result = self.fault(claim).map_err(Ending::from).and_then(|fault| {
            let fault = self.unrolling.encoder.arena.circuit.and(is_taken, fault);
            self.refute(fault, claim)
        });
        self.unrolling.pop();
        result
    }

    /// What the step leads to means nothing unless it is defined, so that comes first.
    fn step(&mut self, action: usize) -> Result<Option<(Term, State)>, Ending> {
        if let Some(known) = self.steps.get(&action) {
            return Ok(known.clone());
        }
        let (model, enabling) = (self.unrolling.model, &mut self.unrolling.encoder.enabling);
        (enabling.sought, enabling.only) = (Some(&model.actions.indices), Some(action));
        let options = self.unrolling.options_from_any_state(self.next);
        self.unrolling.encoder.enabling = Default::default();
        let options = options?;
        self.refute(options.undefined, Claim::HasDefinedSteps)?;
        let step = (!options.branches.is_empty())
            .then(|| self.unrolling.encoder.one_of(&options.branches));
        Ok(self.steps.entry(action).or_insert(step).clone())
    }

    /// A replay tries every action, so it needs the witnesses of those that were not taken too.
    /// Returns whether they are new to the solver.
    fn complete_step(&mut self) -> bool {
        let Some(before) = self.partial_step.take() else { return false };
        let after = self.unrolling.states.get(before).cloned();
        after.iter().for_each(|_| self.unrolling.pop());
        // An action that cannot be encoded says so in its own queries.
        self.unrolling.options_from_any_state(self.next).ok();
        after.into_iter().for_each(|state| self.unrolling.push(state));
        true
    }

    /// Where a claim may fail in the last step.
    fn fault(&mut self, claim: Claim) -> Result<Term, Error> {
        let Unrolling { encoder, states, model, .. } = &mut *self.unrolling;
        let [.., before, after] = &states[..] else { unreachable!("a step was taken") };
        let is_changed = |kind: &Kind| matches!(kind, Kind::Variable(it) if before.cells.get(it.index()) != after.cells.get(it.index()));
        match claim {
            Claim::IsKept(_, conjunct) if !model.program.reaches(conjunct.expr, is_changed) => {
                Ok(FALSE)
            }
            // Symmetry may hide that a conjunct is undefined, but not that it is false. That is enough:
            // the type conjuncts are checked in full, and the invariant is defined wherever they hold.
            Claim::IsKept(_, conjunct) => encoder.violation_up_to(self.sorts, conjunct.expr, after),
            Claim::Follows(property) => self.violation(property.expr, true),
            Claim::HoldsBeyond(property) => self.violation(property.expr, false),
            Claim::HasDefinedLimits => Ok(self.unrolling.constraints()?.1),
            Claim::HasDefinedSteps | Claim::IsDefined(_) => Ok(FALSE),
        }
    }

    fn assume_invariants(&mut self) -> Result<(), Ending> {
        for invariant in &self.induction.invariants {
            let (holds, undefined) =
                self.unrolling.at_end(invariant.expr, false, Polarity::Positive)?;
            match self.unrolling.states.len() {
                1 => self.refute(undefined, Claim::IsDefined(invariant))?,
                _ => self.exclude(undefined, Claim::IsDefined(invariant))?,
            }
            self.unrolling.encoder.assert(holds);
        }
        Ok(())
    }

    /// A shortest behaviour that goes wrong repeats no state.
    fn assume_new_state(&mut self) {
        let Unrolling { states, encoder, .. } = &mut *self.unrolling;
        let (last, earlier) = states.split_last().expect("a step was taken");
        for state in earlier {
            let pairs = state.cells.iter().flatten().zip(last.cells.iter().flatten());
            let equalities: Vec<_> = pairs.map(|(&a, &b)| encoder.arena.equal(a, b)).collect();
            let is_same = encoder.arena.circuit.all(equalities);
            encoder.assert(!is_same);
        }
    }

    fn check_live(&mut self) -> Result<(), Ending> {
        let options = &self.unrolling.options_from_any_state(self.next)?;
        loop {
            let within = self.limits.within(self.unrolling, false)?;
            if !is_satisfiable(self.unrolling.deadlock(options, &[within], None))? {
                return Ok(());
            }
            if !self.limits.exclude_model(self.unrolling, false)? {
                break;
            }
        }
        let summary = format!("{} does not rule out deadlock", self.induction.name());
        Err(Ending::Verdict(Box::new(Violation::new(Breach::Induction, summary).into())))
    }

    fn check_implied(&mut self, scope: Scope) -> Result<(), Ending> {
        let evident = &self.induction.evident;
        let is_due = |one: &&Property| one.scope == scope && !evident.contains(&one.expr);
        for property in self.induction.implied.iter().filter(is_due) {
            let fault = self.violation(property.expr, scope == Scope::Steps)?;
            self.refute(fault, Claim::Follows(property))?;
        }
        Ok(())
    }

    fn violation(&mut self, formula: ExprId, is_step: bool) -> Result<Term, Error> {
        let (holds, undefined) = self.unrolling.at_end(formula, is_step, Polarity::Negative)?;
        Ok(self.unrolling.encoder.arena.circuit.or(!holds, undefined))
    }

    /// Before the last step, the hypothesis says that nothing is undefined. An inexact condition
    /// may also hold where all is defined, and assuming it false would lose those states.
    fn exclude(&mut self, undefined: Term, claim: Claim<'m>) -> Result<(), Ending> {
        if self.unrolling.encoder.arena.is_inexact {
            return self.refute(undefined, claim);
        }
        self.unrolling.encoder.assert(!undefined);
        Ok(())
    }

    /// Shows that `fault`, under which the claim may fail, holds at the end of no behaviour.
    fn refute(&mut self, mut fault: Term, claim: Claim<'m>) -> Result<(), Ending> {
        let is_kept = matches!(claim, Claim::IsKept(..));
        while fault != FALSE {
            let _query = tracing::debug_span!("query").entered();
            let within = self.limits.within(self.unrolling, is_kept)?;
            fault = self.unrolling.encoder.arena.circuit.and(fault, within);
            if !is_satisfiable(self.unrolling.encoder.check(&[fault], self.budget))? {
                break;
            }
            if self.limits.exclude_model(self.unrolling, is_kept)? || self.complete_step() {
                continue;
            }
            let within = self.limits.all(self.unrolling, is_kept)?;
            let shown = self.unrolling.encoder.arena.circuit.and(fault, within);
            let example = self.unrolling.example().ok_or_else(|| bug("a state has no value"))?;
            if let Some(verdict) = self.replay(&example, claim)? {
                let smaller = self
                    .shrinks
                    .then(|| shrink::smaller(self.unrolling, shown))
                    .flatten()
                    .and_then(|smaller| self.replay(&smaller, claim).ok().flatten())
                    .filter(|smaller| smaller.outcome() == verdict.outcome());
                return Err(Ending::Verdict(Box::new(smaller.unwrap_or(verdict))));
            }
            if !self.unrolling.encoder.arena.is_inexact {
                return Err(bug("nothing is wrong at its end"));
            }
            self.false_alarms += 1;
            if self.false_alarms > MAX_FALSE_ALARMS {
                let what =
                    "telling whether an expression is reached where it is undefined, in this spec,";
                return Err(Error::unsupported(what).into());
            }
            let innocent = self.unrolling.ends_like(&example.states, claim.states());
            fault = self.unrolling.encoder.arena.circuit.and(fault, !innocent);
        }
        self.unrolling.encoder.assert(!fault);
        Ok(())
    }
}
