//! Asks the solver for the values that some cells really take on the current path.
//!
//! This is the last resort for an operator that is hopeless on symbolic operands and easy on
//! constants, such as a `CHOOSE` among all functions on a set that in fact stays small.

use super::{Encoder, Env, PATH_BUDGET};
use crate::eval::Result;
use crate::ir::{ExprId, Level, LocalId};
use crate::symbolic::arena::{Cases, CellId};
use crate::symbolic::circuit::FALSE;
use crate::symbolic::solver::Answer;

const MAX_REAL_VALUES: usize = 512;

impl Encoder<'_> {
    /// `None` if there are too many, or the solver cannot tell that it has found them all.
    pub(super) fn real_values(&mut self, cells: &[CellId]) -> Option<Cases<Vec<CellId>>> {
        let mut assumptions: Vec<_> = self.path.iter().map(|step| step.0).collect();
        let mut cases = Cases::new();
        while cases.len() < MAX_REAL_VALUES {
            match self.check(&assumptions, Some(PATH_BUDGET)) {
                Answer::Satisfiable => {}
                Answer::Unknown(_) | Answer::OverBudget => return None,
                Answer::Unsatisfiable => {
                    self.memory.reads.path = true;
                    return Some(cases);
                }
            }
            let values: Option<Vec<_>> =
                cells.iter().map(|&cell| self.arena.decode(cell, self.solver.model())).collect();
            let constants = self.arena.constants(&values?);
            let equalities: Vec<_> = cells
                .iter()
                .zip(&constants)
                .map(|(&cell, &constant)| self.arena.equal(cell, constant))
                .collect();
            let guard = self.arena.circuit.all(equalities);
            assumptions.push(!guard);
            cases.push((guard, constants));
        }
        None
    }

    /// An expression that depends on nothing but its free locals, for each real value of those.
    pub(super) fn by_real_values(&mut self, expr: ExprId, env: Env) -> Result<Option<CellId>> {
        let program = self.program;
        let facts = program.facts(expr);
        if facts.level != Level::Constant
            || facts.volatile
            || facts.free.iter().any(|local| program.locals[local.index()].arity > 0)
        {
            return Ok(None);
        }
        let (cells, undefined) = self.apart(|this| {
            facts.free.iter().map(|&local| this.local(local, env)).collect::<Result<Vec<_>>>()
        });
        let Some(cells) = cells.ok().filter(|cells| !cells.iter().all(|cell| cell.is_constant()))
        else {
            return Ok(None);
        };
        // An argument that may be undefined may also be unused, so it cannot be evaluated first.
        if undefined != FALSE && !self.rules_out(undefined) {
            return Ok(None);
        }
        let Some(cases) = self.real_values(&cells) else { return Ok(None) };
        let results = self
            .each(cases, |this, values| this.with_values(expr, &facts.free, &values, Env::EMPTY))?;
        Ok(Some(self.arena.merge(results)))
    }

    pub(super) fn with_values(
        &mut self,
        expr: ExprId,
        locals: &[LocalId],
        values: &[CellId],
        env: Env,
    ) -> Result<CellId> {
        match (locals, values) {
            ([local, locals @ ..], [value, values @ ..]) => {
                env.bind(*local, *value, |env| self.with_values(expr, locals, values, env))
            }
            _ => self.cell(expr, env),
        }
    }
}
