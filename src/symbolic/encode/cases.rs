//! Calls an operator of records once for each value of its arguments, while those are few.
//!
//! Taking a symbolic record apart forgets which fields occur together, so arithmetic on them, as on
//! the two halves of a fraction, makes values that no state has.

use super::{Encoder, Env};
use crate::eval::Result;
use crate::ir::{DefId, ExprId, Kind, Level, LocalId, Op, Program};
use crate::symbolic::arena::{Cases, CellId};
use crate::symbolic::circuit::TRUE;
use crate::value::Value;

const MAX_CALLS: usize = 16_384;

impl Encoder<'_> {
    /// `None` if the call is not of that kind.
    pub(super) fn call_by_cases(
        &mut self,
        def: DefId,
        args: &[ExprId],
        env: Env,
    ) -> Result<Option<CellId>> {
        let (program, def) = (self.program, self.program.def(def));
        let Some(body) = def.body.filter(|&body| self.is_arithmetic_on_records(body, &def.params))
        else {
            return Ok(None);
        };
        let mut rows: Cases<Vec<CellId>> = vec![(TRUE, Vec::new())];
        for &arg in args {
            if env.is_set_former(program, arg) || env.is_function_former(program, arg) {
                return Ok(None);
            }
            let cell = self.cell(arg, env)?;
            let cases = self.arena.cases(cell);
            let is_listed = |case: &(_, CellId)| {
                self.arena.value(case.1).is_some_and(|value| !matches!(value, Value::Lazy(_)))
            };
            if rows.len() * cases.len() > MAX_CALLS || !cases.iter().all(is_listed) {
                return Ok(None);
            }
            let longer = rows.iter().flat_map(|row| cases.iter().map(move |case| (row, case)));
            rows = longer
                .map(|(row, case)| {
                    (self.arena.circuit.and(row.0, case.0), [&row.1[..], &[case.1]].concat())
                })
                .collect();
        }
        let results =
            self.each(rows, |this, row| this.with_values(body, &def.params, &row, Env::EMPTY))?;
        Ok(Some(self.arena.merge_whole(results)))
    }

    /// The operator must use every argument, since they are evaluated first.
    fn is_arithmetic_on_records(&mut self, body: ExprId, params: &[LocalId]) -> bool {
        let program = self.program;
        *self.memory.by_cases.entry(body).or_insert_with(|| {
            let facts = program.facts(body);
            facts.level == Level::Constant
                && !facts.volatile
                && !params.is_empty()
                && params.iter().all(|&param| is_used(program, body, param, 8))
                && program.reaches(body, |kind| matches!(kind, Kind::Op(Op::Record, _)))
                && program.reaches(body, |kind| {
                    matches!(kind, Kind::Op(Op::Multiply | Op::Divide | Op::Modulo, _))
                })
        })
    }
}

/// Whether `expr` has a value only if the local has one, as far as a look `depth` calls deep shows.
fn is_used(program: &Program, expr: ExprId, local: LocalId, depth: u32) -> bool {
    let uses = |expr| is_used(program, expr, local, depth);
    match program.kind(expr) {
        Kind::Local(other) => *other == local,
        Kind::If([test, yes, no]) => uses(*test) || uses(*yes) && uses(*no),
        Kind::Let(_, body) => uses(*body),
        Kind::And(items) | Kind::Or(items) => items.first().is_some_and(|&first| uses(first)),
        Kind::Op(Op::In | Op::Subseteq | Op::Intersection | Op::Difference, _) => false,
        Kind::Op(Op::Apply, operands) => {
            uses(operands[1]) || *program.kind(operands[0]) == Kind::Local(local)
        }
        Kind::Op(op, operands) if op.is_strict() => operands.iter().any(|&operand| uses(operand)),
        Kind::Call(def, args) if depth > 0 => {
            let def = program.def(*def);
            let is_passed = |(&param, &arg)| {
                uses(arg) && def.body.is_some_and(|body| is_used(program, body, param, depth - 1))
            };
            def.params.iter().zip(args).any(is_passed)
        }
        _ => false,
    }
}
