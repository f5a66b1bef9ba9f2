//! Judges a behaviour that ends in a loop, by evaluating the formulas on it directly. No engine's
//! reasoning enters, so this is a second route to every violation of liveness.

use super::{Formula, Goal, Judge};
use crate::diagnostic::Diagnostic;
use crate::eval::{self, State, Witnesses};
use crate::verdict::{Breach, Loop, Verdict, Violation, steps};
use foldhash::HashMap;
use itertools::Itertools;

/// After its last state, the behaviour goes back to the one at `back_to`.
pub struct Lasso {
    pub states: Vec<State>,
    pub back_to: usize,
    /// The state that it really comes to, if that only has the same `VIEW` as the one at `back_to`.
    pub closing: Option<State>,
}

impl Lasso {
    /// The same behaviour but for stuttering, with the loop entered as early as it can be.
    fn tightened(mut self) -> Lasso {
        let mut cycle = self.states.split_off(self.back_to);
        cycle.dedup();
        if cycle.len() > 1 && self.closing.as_ref().or(cycle.first()) == cycle.last() {
            cycle.pop();
        }
        let mut states = self.states;
        states.push(cycle[0].clone());
        states.dedup();
        states.pop();
        while self.closing.is_none() && !states.is_empty() && states.last() == cycle.last() {
            states.pop();
            cycle.rotate_right(1);
        }
        let back_to = states.len();
        states.extend(cycle);
        Lasso { states, back_to, closing: self.closing }
    }
}

/// Reads temporal formulas on a lasso. Only the atoms that decide are evaluated, since a long loop
/// tends to come with as many fairness conditions.
struct Reading<'r, 'm> {
    judge: &'r mut Judge<'m>,
    /// With the one that closes the loop.
    states: &'r [State],
    back_to: usize,
    /// Where the loop last decided something. The next condition is often decided nearby.
    cursor: usize,
    /// For each `[]` and `<>` so far, by its address: the last position that decides it.
    found: HashMap<*const Formula, Option<usize>>,
}

impl Reading<'_, '_> {
    fn holds(&mut self, formula: &Formula, at: usize) -> eval::Result<bool> {
        let deciding = matches!(formula, Formula::Or(_) | Formula::Eventually(_));
        match formula {
            Formula::Atom(atom) => {
                let evaluator = &mut self.judge.evaluator;
                evaluator.level = at + 1;
                evaluator.enter_step(&self.states[at], &self.states[at + 1]);
                evaluator.can_hold(self.judge.model.liveness.atoms[*atom].expr)
            }
            Formula::Not(inner) => Ok(!self.holds(inner, at)?),
            Formula::And(items) | Formula::Or(items) => {
                for item in items {
                    if self.holds(item, at)? == deciding {
                        return Ok(deciding);
                    }
                }
                Ok(!deciding)
            }
            // `[]<>` and `<>[]` see only the loop.
            Formula::Always(inner) if matches!(**inner, Formula::Eventually(_)) => {
                self.holds(inner, self.back_to)
            }
            Formula::Eventually(inner) if matches!(**inner, Formula::Always(_)) => {
                self.holds(inner, self.back_to)
            }
            Formula::Always(inner) | Formula::Eventually(inner) => {
                let last = match self.found.get(&std::ptr::from_ref(formula)) {
                    Some(&last) => last,
                    None => self.last_where(inner, deciding)?,
                };
                self.found.insert(formula, last);
                Ok(last.is_some_and(|last| last >= at.min(self.back_to)) == deciding)
            }
            Formula::Next(_) | Formula::Until(_) => unreachable!("TLA+ has no such operator"),
        }
    }

    /// Any position of the loop at which a formula has this value, or else the last before the loop.
    fn last_where(&mut self, formula: &Formula, value: bool) -> eval::Result<Option<usize>> {
        let (cursor, back_to, end) = (self.cursor, self.back_to, self.states.len() - 1);
        for at in (cursor..end).interleave((back_to..cursor).rev()).chain((0..back_to).rev()) {
            if self.holds(formula, at)? == value {
                self.cursor = at.max(back_to);
                return Ok(Some(at));
            }
        }
        Ok(None)
    }
}

impl Judge<'_> {
    /// The truth of each atom at a position.
    pub fn atoms_at(&mut self, state: &State, next: &State) -> eval::Result<Vec<bool>> {
        self.evaluator.enter_step(state, next);
        self.model.liveness.atoms.iter().map(|atom| self.evaluator.can_hold(atom.expr)).collect()
    }

    fn confirm(&mut self, goal: &Goal, states: &[State], back_to: usize) -> Result<(), String> {
        let fairness = &self.model.liveness.fairness;
        let mut reading =
            Reading { judge: self, states, back_to, cursor: back_to, found: HashMap::default() };
        let mut holds =
            |formula| reading.holds(formula, 0).map_err(|error| error.into_diagnostic().message);
        for condition in fairness {
            if !holds(condition)? {
                return Err("the loop is not fair".into());
            }
        }
        if holds(&goal.formula)? { Err("the property holds of it".into()) } else { Ok(()) }
    }

    /// `Err` says why the lasso is no fair behaviour of the model that violates the goal.
    pub fn liveness_verdict(
        &mut self,
        goal: &Goal,
        lasso: Lasso,
        witnesses: &Witnesses,
    ) -> Result<Verdict, String> {
        let Lasso { mut states, back_to, closing } = lasso.tightened();
        let view = self.model.view.filter(|_| closing.is_some());
        let (count, stutters) = (states.len(), back_to + 1 == states.len() && view.is_none());
        states.push(closing.unwrap_or_else(|| states[back_to].clone()));
        if self.model.is_repeatable() {
            self.replay(&states[..count + usize::from(!stutters)], witnesses, false)?;
        }
        let (liveness, is_of_search) = (&self.model.liveness, self.model.has_ordered_liveness());
        // What the registers held at each state is gone by now.
        if !is_of_search {
            self.confirm(goal, &states, back_to)?;
        }

        let mut trace = self.trace(states);
        let closing = trace.states.pop().map(|state| state.action).filter(|_| !stutters);
        trace.lasso = Some(Loop { back_to, action: closing });
        let ending = match (stutters, back_to) {
            (true, _) if is_of_search => format!("the search has followed for {}", steps(back_to)),
            (true, 0) => "stays in its initial state for ever".into(),
            (true, _) => format!("stutters for ever after {}", steps(back_to)),
            _ => format!("repeats a loop of {} for ever", steps(count - back_to)),
        };
        let summary =
            format!("the property {} is violated by a behaviour that {ending}", goal.name);
        let mut violation = Violation::new(Breach::Liveness, summary);
        if let Some(view) = view {
            let message =
                "the loop comes back to a state with the same view, but not to the same state";
            violation.diagnostics.push(Diagnostic::warning(self.model.program.span(view), message));
        }
        if stutters && liveness.fairness.is_empty() && !is_of_search {
            let message = "fairness is missing: without it, a behaviour may stop in any state";
            let help = "name a `SPECIFICATION` such as `Init /\\ [][Next]_vars /\\ WF_vars(Next)`";
            violation.diagnostics.push(Diagnostic::warning(goal.span, message).with_help(help));
        }
        let mut verdict =
            Violation { name: Some(goal.name.clone()), trace: Some(trace), ..violation }.into();
        self.explain_ending(&mut verdict);
        Ok(verdict)
    }
}
