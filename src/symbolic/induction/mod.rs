//! The step of k-induction (Sheeran, Singh and Stålmarck, 2000), and what the invariant implies.
//!
//! The behaviour starts in any state that satisfies the invariant. If no k distinct such states in
//! a row lead to one that does not, and the invariant holds in the first k states of every real
//! behaviour, it holds in all. As in `bounded`, the solver only proposes and the evaluator judges.

mod limits;
mod replay;
mod shrink;

use super::bounded::{Ending, bug, is_satisfiable};
use super::circuit::{FALSE, Term};
use super::encode::Polarity;
use super::solver::Answer;
use super::unrolling::{self, Unrolling};
use super::{Options, Problem};
use crate::eval::{Context, Error};
use crate::ir::{ExprId, Outside};
use crate::model::{Induction, Judge, Model, Property, Scope, Sorts};
use crate::verdict::{self, Action, Breach, Extent, Finding, Verdict, Violation};
use itertools::Itertools;
use limits::Limits;
use replay::Claim;

/// How many states may prove to be free of the error that an inexact condition suspects in them.
const MAX_FALSE_ALARMS: usize = 100;

/// Everything but the base case, which is a bounded check of `k - 1` steps.
pub fn induct(model: &Model, context: &Context, k: usize, options: &Options) -> Finding {
    let _phase = tracing::info_span!("induction").entered();
    let context = &context.with_fixed_draws();
    let (induction, next) = parts(model);
    let mut judge = Judge::new(model, context);
    let span = model.program.span(induction.shape);
    judge.hypothesis = Some(Action::new(induction.name(), span));
    // A longer hypothesis leaves out the states where it is undefined, which are not symmetric.
    let formulas = induction
        .invariants
        .iter()
        .map(|one| one.expr)
        .chain([induction.shape, next])
        .chain(model.limits.iter().map(|limit| limit.expr));
    let sorts = if k == 1 { Sorts::of(context, formulas) } else { Sorts::default() };
    Problem { model, context }.unrolled(options, |unrolling| {
        let mut proof = Proof {
            unrolling,
            judge,
            induction,
            next,
            sorts,
            limits: Limits::new(model),
            false_alarms: 0,
        };
        if let Err(ending) = proof.run(k) {
            return ending.at_end_of(&unrolling.encoder).finding(context.control);
        }
        let implied =
            induction.implied.iter().map(|property| property.name.clone()).unique().collect();
        let claim = verdict::Claim::Inductive { name: induction.name(), k, implied };
        let bounds = proof.limits.bounds();
        let used = options.max_len.filter(|_| unrolling.encoder.used_max_len);
        Verdict::Holds(Extent::new(claim, bounds)).within(used).into()
    })
}

fn parts(model: &Model) -> (&Induction, ExprId) {
    let induction = model.induction.as_ref().expect("the model was made for induction");
    (induction, model.behaviour.expect("a model with an invariant has behaviours").next)
}

/// Those of the `suspects`, by their numbers, that no state which satisfies the invariant enables.
pub fn idle_actions(
    model: &Model,
    context: &Context,
    suspects: &[usize],
    options: &Options,
) -> Vec<usize> {
    /// The conflicts that one question may take.
    const BUDGET: u32 = 3_000;
    let (induction, _) = parts(model);
    let find = |unrolling: &mut Unrolling| {
        let shapes = unrolling.options(induction.shape).ok()?.branches;
        (!shapes.is_empty()).then(|| unrolling.advance(&shapes))?;
        for invariant in &induction.invariants {
            let (holds, _) = unrolling.at_end(invariant.expr, false, Polarity::Positive).ok()?;
            unrolling.encoder.assert(holds);
        }
        let is_idle = |&index: &usize| {
            unrolling.options_from_any_state(model.actions.all[index].expr).is_ok_and(|options| {
                let guards = options.branches.iter().map(|branch| branch.guard);
                let is_enabled = unrolling.encoder.arena.circuit.any(guards);
                matches!(
                    unrolling.encoder.check(&[is_enabled], Some(BUDGET)),
                    Answer::Unsatisfiable
                )
            })
        };
        Some(suspects.iter().copied().filter(is_idle).collect())
    };
    Problem { model, context }.unrolled(options, find).unwrap_or_default()
}

struct Proof<'a, 'm> {
    unrolling: &'a mut Unrolling<'m>,
    judge: Judge<'m>,
    induction: &'m Induction,
    next: ExprId,
    sorts: Sorts,
    limits: Limits<'m>,
    false_alarms: usize,
}

impl<'m> Proof<'_, 'm> {
    fn run(&mut self, k: usize) -> Result<(), Ending> {
        self.check_supported()?;
        // Where the shape is undefined so is the invariant, which is examined next.
        let shapes = self.unrolling.options(self.induction.shape)?.branches;
        if shapes.is_empty() {
            return Ok(());
        }
        self.unrolling.advance(&shapes);
        self.assume_invariants()?;
        self.check_implied(Scope::States)?;
        for depth in 1..=k {
            let _depth = tracing::info_span!("step", depth).entered();
            let options = self.unrolling.options_from_any_state(self.next)?;
            match depth < k {
                true => self.exclude(options.undefined, Claim::HasDefinedSteps)?,
                false => self.refute(options.undefined, Claim::HasDefinedSteps)?,
            }
            if depth == k && self.unrolling.model.check_deadlock {
                self.check_live(&options)?;
            }
            if options.branches.is_empty() {
                break;
            }
            self.unrolling.advance(&options.branches);
            if depth < k { self.assume_invariants() } else { self.check_conjuncts() }?;
            if depth == 1 {
                self.check_implied(Scope::Steps)?;
            }
            if depth < k {
                self.assume_new_state();
            }
        }
        self.check_beyond()
    }

    /// As in a search, what is implied must hold in the first state beyond a constraint too.
    fn check_beyond(&mut self) -> Result<(), Ending> {
        if self.limits.bounds().is_empty() || self.unrolling.states.len() == 1 {
            return Ok(());
        }
        let (_, undefined) = self.unrolling.constraints()?;
        self.refute(undefined, Claim::HasDefinedLimits)?;
        for property in self.induction.implied.iter().filter(|one| one.scope == Scope::States) {
            let fault = self.violation(property.expr, false)?;
            self.refute(fault, Claim::HoldsBeyond(property))?;
        }
        Ok(())
    }

    /// A state must be all that a formula depends on.
    fn check_supported(&self) -> Result<(), Error> {
        let program = &self.unrolling.model.program;
        let Induction { invariants, implied, .. } = self.induction;
        let properties = || invariants.iter().chain(implied).map(|property| property.expr);
        let uses = |formula, wanted| program.reaches(formula, |kind| kind.outside() == wanted);
        if let Some(formula) =
            properties().chain([self.next]).find(|&one| uses(one, Outside::ReadsRegister))
        {
            let error = Error::unsupported("induction over a formula that uses `TLCGet`");
            return Err(error.at(program.span(formula)));
        }
        if let Some(formula) = properties().find(|&one| uses(one, Outside::Chooses)) {
            let error = Error::unsupported("`Gen` or `Guess` in the invariant of an induction");
            let help = "write `x \\in S` with a set such as `Seq(Int)`, and use --max-len";
            return Err(error.at(program.span(formula)).with_help(help));
        }
        Ok(())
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

    fn check_live(&mut self, options: &unrolling::Options) -> Result<(), Ending> {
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

    /// Symmetry may hide that a conjunct is undefined, but not that it is false. That is enough:
    /// the type conjuncts are checked in full, and the invariant is defined wherever they hold.
    fn check_conjuncts(&mut self) -> Result<(), Ending> {
        for (name, conjunct) in &self.induction.conjuncts {
            let Unrolling { encoder, states, .. } = &mut *self.unrolling;
            let last = states.last().expect("a step was taken");
            let fault = encoder.violation_up_to(&self.sorts, conjunct.expr, last)?;
            self.refute(fault, Claim::IsKept(name, conjunct))?;
        }
        Ok(())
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
            if !is_satisfiable(self.unrolling.encoder.check(&[fault], None))? {
                break;
            }
            if self.limits.exclude_model(self.unrolling, is_kept)? {
                continue;
            }
            let within = self.limits.all(self.unrolling, is_kept)?;
            let shown = self.unrolling.encoder.arena.circuit.and(fault, within);
            let example = self.unrolling.example().ok_or_else(|| bug("a state has no value"))?;
            if let Some(verdict) = self.replay(&example, claim)? {
                let smaller = shrink::smaller(self.unrolling, shown)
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
