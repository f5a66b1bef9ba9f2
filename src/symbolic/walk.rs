//! Behaviours unrolled plainly, for the questions that come after safety. That no expression of the
//! specification is undefined on the way has been shown by then, or is being shown.

use super::circuit::{FALSE, Term};
use super::encode::Branch;
use super::prune::Effort;
use super::solver::Answer;
use super::unrolling::Unrolling;
use crate::eval::Result;

impl Unrolling<'_> {
    /// Adds a state within the constraints, by one of the branches that changes something. Returns
    /// whether there is such a branch.
    pub fn walk_on(&mut self, mut branches: Vec<Branch>) -> Result<bool> {
        let last = self.states.last().map(|last| &last.cells);
        branches.retain(|branch| Some(&branch.state.cells) != last);
        if branches.is_empty() {
            return Ok(false);
        }
        self.advance(&branches);
        let (is_within, _) = self.constraints()?;
        self.assume(is_within);
        self.prune(Effort::Light, true);
        Ok(true)
    }

    /// Marks each of the terms that holds at the end of some behaviour. Returns whether the others
    /// are known not to.
    pub fn find_examples(
        &mut self,
        terms: &[Term],
        is_met: &mut [bool],
        budget: Option<u32>,
    ) -> bool {
        loop {
            let open = terms.iter().zip(&*is_met).filter(|pair| !pair.1).map(|pair| *pair.0);
            let any = self.encoder.arena.circuit.any(open);
            if any == FALSE {
                return true;
            }
            match self.encoder.check(&[any], budget) {
                Answer::Satisfiable => {}
                answer => return matches!(answer, Answer::Unsatisfiable),
            }
            let model = self.encoder.solver.model();
            for (&term, is_met) in terms.iter().zip(&mut *is_met) {
                *is_met = *is_met || model.truth(&self.encoder.arena.circuit, term);
            }
        }
    }
}
