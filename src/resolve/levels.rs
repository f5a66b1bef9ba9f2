//! Refuses formulas whose levels do not fit together, such as `x''` or `<>(x' = x)`.
//!
//! This works on the core language, where instances are expanded and a primed constant is a
//! constant. So it refuses nothing that SANY accepts, but not all that SANY refuses.

use crate::diagnostic::Diagnostic;
use crate::ir::{Binder, ExprId, Kind, Level, Op, Program};
use itertools::Itertools;

/// An expression, the highest level that it may have, and what it is.
pub type Limit = (ExprId, Level, &'static str);

pub fn check(program: &mut Program, mut limits: Vec<Limit>) -> Vec<Diagnostic> {
    program.analyse();
    let program = &*program;
    let mut errors = Vec::new();
    for expr in (0..program.exprs.len() as u32).map(ExprId) {
        limits.extend(limits_inside(program, expr));
        errors.extend(
            misfit(program, expr).map(|(at, why)| Diagnostic::error(program.span(at), why)),
        );
    }
    // A limit on a formula is one on the arguments of the parameters that it uses.
    let mut passed = vec![(Level::Temporal, ""); program.locals.len()];
    let mut done = 0;
    while done < limits.len() {
        let mut lowered = vec![false; passed.len()];
        for &(expr, most, what) in &limits[std::mem::replace(&mut done, limits.len())..] {
            errors.extend(excess(program, (expr, most, what)));
            for local in program.facts(expr).raising().iter().filter(|_| most > Level::Constant) {
                if most < passed[local.index()].0 {
                    (passed[local.index()], lowered[local.index()]) = ((most, what), true);
                }
            }
        }
        for expr in &program.exprs {
            let Kind::Call(def, args) = &expr.kind else { continue };
            let args = program.def(*def).params.iter().map(|param| param.index()).zip(args);
            let args = args.filter(|&(param, &arg)| {
                lowered[param] && !matches!(program.kind(arg), Kind::Lambda(..))
            });
            limits.extend(args.map(|(param, &arg)| (arg, passed[param].0, passed[param].1)));
        }
    }
    errors
        .into_iter()
        .unique_by(|error| error.span)
        .sorted_by_key(|error| error.span.map(|at| at.start))
        .collect()
}

fn excess(program: &Program, (expr, most, what): Limit) -> Option<Diagnostic> {
    let found = match program.facts(expr).level {
        level if level <= most => return None,
        Level::Temporal => "a temporal formula",
        Level::Action => "an expression with primes",
        // `TLCGet` differs from state to state, but counts as a constant.
        _ if program.reaches(expr, |kind| matches!(kind, Kind::Variable(_))) => {
            "an expression with variables"
        }
        _ => return None,
    };
    Some(Diagnostic::error(program.span(expr), format!("{what} cannot be {found}")))
}

fn limits_inside(program: &Program, expr: ExprId) -> Vec<Limit> {
    let all =
        |operands: &[ExprId], most, what| operands.iter().map(|&one| (one, most, what)).collect();
    match program.kind(expr) {
        Kind::Op(Op::Prime | Op::Unchanged, operands) => {
            all(operands, Level::State, "what is primed or left unchanged")
        }
        Kind::Op(Op::Enabled | Op::Compose, operands) => all(operands, Level::Action, "an action"),
        Kind::Op(Op::Apply, operands) => all(operands, Level::Action, "a function or its argument"),
        Kind::Bind(Binder::Forall | Binder::Exists, binding) => {
            match program.facts(binding.body).level {
                Level::Temporal => all(
                    &[binding.domain],
                    Level::State,
                    "the set of a quantifier around a temporal formula",
                ),
                _ => all(&[binding.domain], Level::Action, "the set of a quantifier"),
            }
        }
        _ => Vec::new(),
    }
}

/// An action inside a temporal formula, in a form that could tell stuttering from no step at all.
fn misfit(program: &Program, expr: ExprId) -> Option<(ExprId, &'static str)> {
    let action = |operands: &[ExprId]| {
        operands.iter().copied().find(|&one| program.facts(one).level == Level::Action)
    };
    let last = |items: &[ExprId]| items.last().map(|&item| program.kind(item));
    let is_unchanged = |items: &[ExprId]| matches!(last(items), Some(Kind::Op(Op::Unchanged, _)));
    let mixed =
        "an action cannot be combined with a temporal formula, except as `[][A]_v` or `<><<A>>_v`";
    let is_temporal = program.facts(expr).level == Level::Temporal;
    match program.kind(expr) {
        Kind::Op(Op::Always, operands) => action(operands)
            .filter(
                |&action| !matches!(program.kind(action), Kind::Or(items) if is_unchanged(items)),
            )
            .map(|action| (action, "an action after `[]` must have the form `[A]_v`")),
        Kind::Op(Op::Eventually, operands) => action(operands)
            .filter(|&action| {
                !matches!(program.kind(action), Kind::And(items)
                    if matches!(last(items), Some(Kind::Op(Op::Not, inner)) if is_unchanged(inner)))
            })
            .map(|action| (action, "an action after `<>` must have the form `<<A>>_v`")),
        Kind::Op(Op::LeadsTo, operands) => {
            action(operands).map(|action| (action, "a side of `~>` cannot be an action"))
        }
        Kind::And(operands) | Kind::Or(operands) | Kind::Op(Op::Equivalent, operands)
            if is_temporal =>
        {
            action(operands).map(|action| (action, mixed))
        }
        _ => None,
    }
}
