//! Finds the expressions that may be rewritten: those that a model reaches, that cannot assign a
//! variable, and that may be evaluated twice.
//!
//! Arguments are passed unevaluated, so a parameter may stand for an action or for a `Print`. Each
//! parameter is therefore given the highest level of all its arguments.

use crate::ir::{ActionForm, ExprId, Kind, Level, LocalId, Op, Program};

pub struct Sites {
    /// Ascending, so that operands come first.
    pub open: Vec<ExprId>,
    /// By local: the highest level of what it can stand for.
    passed: Vec<Level>,
}

impl Sites {
    /// `init` is the one of the `formulas` in which unprimed variables are assigned.
    pub fn find(program: &Program, formulas: Vec<ExprId>, init: Option<ExprId>) -> Sites {
        let is_reached = closure(program, formulas, |program, expr, visit| {
            program.kind(expr).for_each_operand(visit)
        });
        let reached: Vec<_> =
            (0..).map(ExprId).zip(is_reached).filter_map(|(id, is)| is.then_some(id)).collect();
        let mut sites =
            Sites { open: Vec::new(), passed: vec![Level::Constant; program.locals.len()] };
        sites.pass_arguments(program, &reached);
        let may_initialise = closure(program, Vec::from_iter(init), assigning_operands);
        let is_open = |&expr: &ExprId| match sites.level(program, expr) {
            Level::Constant => !program.facts(expr).constant,
            Level::State | Level::Action if is_ordering(program.kind(expr)) => true,
            Level::State => !may_initialise[expr.index()],
            Level::Action | Level::Temporal => false,
        };
        sites.open = reached.into_iter().filter(is_open).collect();
        sites
    }

    /// The highest level that an expression has in any call. A volatile one counts as temporal.
    pub fn level(&self, program: &Program, expr: ExprId) -> Level {
        let facts = program.facts(expr);
        let own = if facts.volatile { Level::Temporal } else { facts.level };
        facts.free.iter().map(|local| self.passed[local.index()]).fold(own, Level::max)
    }

    fn pass_arguments(&mut self, program: &Program, reached: &[ExprId]) {
        let mut flows: Vec<(LocalId, ExprId)> = Vec::new();
        // Which `LAMBDA` a local operator stands for is not followed: each may get any argument.
        let (mut lambda_params, mut lambda_args) = (Vec::new(), Vec::new());
        for &expr in reached {
            match program.kind(expr) {
                Kind::Call(def, args) => {
                    flows.extend(program.def(*def).params.iter().copied().zip(args.iter().copied()))
                }
                Kind::Let(bindings, _) => flows.extend(bindings),
                Kind::Recursive(this, _) => flows.push((*this, expr)),
                Kind::Lambda(params, _) => lambda_params.extend_from_slice(params),
                Kind::CallLocal(_, args) => lambda_args.extend_from_slice(args),
                _ => {}
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            let highest = lambda_args.iter().copied().max_by_key(|&arg| self.level(program, arg));
            let to_lambdas = lambda_params.iter().filter_map(|&param| Some((param, highest?)));
            for (local, arg) in flows.iter().rev().copied().chain(to_lambdas) {
                let level = self.level(program, arg);
                if level > self.passed[local.index()] {
                    (self.passed[local.index()], changed) = (level, true);
                }
            }
        }
    }
}

/// Such a comparison is a test wherever it stands, even if it has primes.
fn is_ordering(kind: &Kind) -> bool {
    matches!(kind, Kind::Op(Op::Less | Op::AtMost | Op::Greater | Op::AtLeast, _))
}

/// The operands that may assign if this does. The others only give values or are tested.
fn assigning_operands(program: &Program, formula: ExprId, visit: &mut dyn FnMut(ExprId)) {
    match program.action_form(formula) {
        ActionForm::And(_) | ActionForm::Or(_) | ActionForm::Named | ActionForm::Compose(_) => {
            program.kind(formula).for_each_operand(visit)
        }
        ActionForm::If([_, arms @ ..]) => arms.into_iter().for_each(visit),
        ActionForm::Exists(binding) | ActionForm::Forall(binding) => visit(binding.body),
        ActionForm::Test if let Kind::Lambda(_, body) = program.kind(formula) => visit(*body),
        ActionForm::Unchanged(_) | ActionForm::Assignment(_) | ActionForm::Test => {}
    }
}

/// By expression: whether it is found from `pending`, through calls and the chosen operands.
fn closure(
    program: &Program,
    mut pending: Vec<ExprId>,
    operands: impl Fn(&Program, ExprId, &mut dyn FnMut(ExprId)),
) -> Vec<bool> {
    let mut is_found = vec![false; program.exprs.len()];
    while let Some(expr) = pending.pop() {
        if !std::mem::replace(&mut is_found[expr.index()], true) {
            operands(program, expr, &mut |operand| pending.push(operand));
            if let Kind::Call(def, _) = program.kind(expr) {
                pending.extend(program.def(*def).body);
            }
        }
    }
    is_found
}
