//! Confirms a counterexample to induction in the reference evaluator, and words the verdict.

use super::proof::Proof;
use crate::diagnostic::Diagnostic;
use crate::eval::{self, State};
use crate::model::{Conjunct, Failure, Property, Scope};
use crate::symbolic::bounded::{Ending, bug};
use crate::symbolic::unrolling::Example;
use crate::verdict::{Breach, Verdict, Violation};
use std::sync::Arc;

/// What is to be shown at the end of a behaviour whose earlier states satisfy the invariants.
#[derive(Clone, Copy)]
pub enum Claim<'m> {
    /// This invariant is true or false.
    IsDefined(&'m Property),
    /// If the invariants hold, generating the successors meets no error.
    HasDefinedSteps,
    /// This conjunct of the named invariant holds.
    IsKept(&'m Arc<str>, &'m Conjunct),
    /// If the invariants hold, so does this.
    Follows(&'m Property),
    /// This holds after a step, within the constraints or not.
    HoldsBeyond(&'m Property),
    /// The constraints are true or false after a step.
    HasDefinedLimits,
}

impl Claim<'_> {
    /// How many of the last states decide it.
    pub fn states(self) -> usize {
        1 + usize::from(matches!(
            self,
            Claim::Follows(Property { scope: Scope::Steps, .. }) | Claim::HasDefinedLimits
        ))
    }
}

fn confirm(holds: eval::Result<bool>, what: &str) -> Result<(), Ending> {
    match holds {
        Ok(true) => Ok(()),
        Ok(false) => Err(bug(what)),
        Err(error) if error.is_obstacle() => Err(error.into()),
        Err(error) => Err(bug(&format!("{what}: {}", error.into_diagnostic().message))),
    }
}

impl<'m> Proof<'_, 'm> {
    /// The verdict, if the claim does fail in the example.
    pub(super) fn replay(
        &mut self,
        Example { states, witnesses }: &Example,
        claim: Claim<'m>,
    ) -> Result<Option<Verdict>, Ending> {
        let evaluator = &mut self.judge.evaluator;
        (evaluator.quiet, evaluator.witnesses) = (true, witnesses.clone());
        let is_last_assumed = matches!(claim, Claim::HasDefinedSteps | Claim::Follows(_));
        self.confirm_premises(states, states.len() - usize::from(!is_last_assumed))?;

        let last = states.last().expect("a claim is about a state");
        let evaluator = &mut self.judge.evaluator;
        evaluator.level = states.len();
        match &states[..] {
            [.., previous, _] if claim.states() == 2 => evaluator.enter_step(previous, last),
            _ => evaluator.enter_state(last),
        }
        let holds = match claim {
            Claim::IsDefined(invariant) => {
                evaluator.holds(invariant.expr).map(|_| true).map_err(Failure::Error)
            }
            Claim::IsKept(_, &Conjunct { expr, .. })
            | Claim::Follows(&Property { expr, .. })
            | Claim::HoldsBeyond(&Property { expr, .. }) => {
                evaluator.holds(expr).map_err(Failure::Error)
            }
            Claim::HasDefinedSteps => self.judge.check_successors(last).map(|()| true),
            Claim::HasDefinedLimits => self
                .judge
                .is_within_constraints(Some(&states[0]), last)
                .map(|_| true)
                .map_err(Failure::Error),
        };
        match holds {
            Ok(true) => Ok(None),
            Ok(false) => Ok(Some(self.refutation(claim, states))),
            Err(Failure::Error(error) | Failure::InNext(error)) if error.is_obstacle() => {
                Err(error.into())
            }
            Err(failure) => {
                let mut verdict = self.judge.verdict(failure, states.clone());
                if matches!(claim, Claim::IsDefined(_))
                    && states.len() == 1
                    && let Verdict::Violated(violation) = &mut verdict
                {
                    let name = self.induction.name();
                    violation.summary =
                        format!("{name} has no value in a state that its type conjuncts allow");
                }
                Ok(Some(verdict))
            }
        }
    }

    /// That each state follows from the one before, and the first `assumed` satisfy the invariants.
    fn confirm_premises(&mut self, states: &[State], assumed: usize) -> Result<(), Ending> {
        let evaluator = &mut self.judge.evaluator;
        for (index, state) in states.iter().enumerate() {
            evaluator.level = index;
            if index > 0 {
                confirm(
                    evaluator.is_step(self.next, &states[index - 1], state),
                    "a state cannot follow",
                )?;
            } else if assumed > 0 {
                let fits = evaluator.is_initial(self.induction.shape, state);
                confirm(fits, "the first state is outside the type conjuncts")?;
            }
            for invariant in self.induction.invariants.iter().filter(|_| index < assumed) {
                evaluator.enter_state(state);
                confirm(evaluator.holds(invariant.expr), "a state violates the hypothesis")?;
            }
        }
        Ok(())
    }

    fn refutation(&mut self, claim: Claim, states: &[State]) -> Verdict {
        let trace = self.judge.trace(states.to_vec());
        let action = &trace.states.last().expect("a claim is about a state").action;
        let program = &self.unrolling.model.program;
        let hypothesis = self.induction.name();
        let (name, summary, error) = match claim {
            Claim::IsKept(name, Conjunct { expr, definition, .. }) => {
                let degree = match states.len() - 1 {
                    1 => String::new(),
                    k => format!("{k}-"),
                };
                let summary = format!(
                    "{hypothesis} is not {degree}inductive: {action} breaks a conjunct of {definition}"
                );
                let message = format!("this conjunct of `{definition}` is false after {action}");
                let error = Diagnostic::error(program.span(*expr), message)
                    .with_related(action.span, "the action");
                (name, summary, error)
            }
            Claim::Follows(Property { name, expr, scope, .. })
            | Claim::HoldsBeyond(Property { name, expr, scope, .. }) => {
                let place = match scope {
                    _ if matches!(claim, Claim::HoldsBeyond(_)) => {
                        format!("after {action} leaves the constraints from a state")
                    }
                    Scope::Steps => format!("in a step of {action} from a state"),
                    _ => "in a state".into(),
                };
                let message = format!("`{name}` is false {place} that satisfies `{hypothesis}`");
                let summary = format!("{hypothesis} does not imply {name}");
                (name, summary, Diagnostic::error(program.span(*expr), message))
            }
            Claim::IsDefined(_) | Claim::HasDefinedSteps | Claim::HasDefinedLimits => {
                unreachable!("only an error fails it")
            }
        };
        let because = match claim {
            Claim::IsKept(_, Conjunct { expr, .. })
            | Claim::Follows(Property { expr, .. })
            | Claim::HoldsBeyond(Property { expr, .. }) => self.judge.why_false(*expr, states),
            _ => None,
        };
        let help = "if no behaviour reaches state 1, add a conjunct that rules it out; `symcheck prove` \
                    looks for such conjuncts, and keeps those that you have";
        Violation {
            name: Some(name.clone()),
            diagnostics: vec![error.with_help(help)],
            trace: Some(trace),
            because,
            ..Violation::new(Breach::Induction, summary)
        }
        .into()
    }
}
