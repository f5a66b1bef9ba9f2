//! The values that tell why a formula with no smaller part is as it is.

use super::Cause;
use crate::eval::{Env, Evaluator, Result};
use crate::ir::{ExprId, Kind, LocalId, Op};
use crate::value::{Edit, Value};
use itertools::Itertools;

/// The calls and loop turns that these may take, even where the descent has used up its own.
const FUEL: u64 = 100_000;
const MAX_OPERANDS: usize = 8;
/// A larger constant set says more by its name.
const MAX_CONSTANT: usize = 16;

type Values = Vec<(String, Value)>;

impl Evaluator<'_> {
    pub(super) fn atom(&mut self, formula: ExprId, env: Env, truth: bool) -> Cause {
        let (before, mut values) = (self.fuel.replace(FUEL), Vec::new());
        self.observe_operands(formula, env, &mut values);
        values.extend(self.names_in(formula, env));
        let remark = (!truth).then(|| self.remark(formula, env).ok().flatten()).flatten();
        let distance = match self.program.kind(formula) {
            Kind::Op(Op::Equal, sides) => {
                match (self.eval(sides[0], env), self.eval(sides[1], env)) {
                    (Ok(left), Ok(right)) => left.changes_to(&right).len(),
                    _ => 0,
                }
            }
            _ => 0,
        };
        self.fuel.set(before.saturating_sub(FUEL - self.fuel.get()));
        let values = values.into_iter().unique_by(|pair| pair.0.clone()).collect();
        Cause { values, remark, distance, ..Cause::new(self.program.span(formula), truth) }
    }

    /// The parameters and `LET` definitions that it uses.
    pub(super) fn names_in(&mut self, formula: ExprId, env: Env) -> Values {
        let program = self.program;
        let value = |&local: &LocalId| {
            let own = &program.locals[local.index()];
            (own.arity == 0 && !own.name.starts_with(['<', '@'])).then_some(())?;
            Some((own.name.to_string(), self.local(local, env).ok()?))
        };
        program.facts(formula).free.iter().filter_map(value).collect()
    }

    fn observe_operands(&mut self, expr: ExprId, env: Env, values: &mut Values) {
        let program = self.program;
        let operands = match program.kind(expr) {
            Kind::Op(Op::Prime | Op::Enabled | Op::Unchanged | Op::Mapped, _) => &[][..],
            Kind::Op(Op::Compose | Op::MappedCompose, _) => &[],
            // The point says more than the whole function.
            Kind::Op(Op::Apply, operands) => {
                self.observe_operands(operands[0], env, values);
                &operands[1..]
            }
            Kind::Op(Op::In | Op::Subseteq, sides)
                if program.facts(sides[1]).constant && env.is_set_former(program, sides[1]) =>
            {
                &sides[..1]
            }
            Kind::Op(_, operands) | Kind::Call(_, operands) | Kind::CallLocal(_, operands) => {
                operands
            }
            Kind::Bind(_, binding) => std::slice::from_ref(&binding.domain),
            _ => &[],
        };
        for &operand in operands {
            let (kind, is_constant) = (program.kind(operand), program.facts(operand).constant);
            let is_operator = match kind {
                Kind::Local(local) => program.locals[local.index()].arity > 0,
                kind => matches!(kind, Kind::Lambda(..)),
            };
            let is_plain =
                is_constant && matches!(kind, Kind::Op(Op::Set | Op::Range | Op::Tuple, _));
            if is_operator || values.len() >= MAX_OPERANDS {
                continue;
            }
            // What lowering has added has the place of what it is in.
            if !is_plain
                && program.span(operand) != program.span(expr)
                && let Ok(value) = self.eval(operand, env)
                && (!value.is_set() || value.has_at_most(MAX_CONSTANT) || !is_constant)
                && let text = self.quoted(operand)
                && text.trim_matches('"') != value.brief().trim_matches('"')
            {
                let is_small = value.is_set() && value.has_at_most(MAX_CONSTANT);
                values.push((text, if is_small { value.canonical() } else { value }));
            }
            self.observe_operands(operand, env, values);
        }
    }

    fn remark(&mut self, formula: ExprId, env: Env) -> Result<Option<String>> {
        let Kind::Op(op, operands) = self.program.kind(formula) else { return Ok(None) };
        Ok(match (op, &**operands) {
            (Op::Equal, &[left, right]) => {
                let (left, right) = (self.eval(left, env)?, self.eval(right, env)?);
                difference("", &left, &right, ["the left", "the right"])
            }
            (Op::In, &[element, set]) => {
                let value = self.eval(element, env)?;
                self.misfit_within(&self.quoted(element), &value, set, env)?.map(|it| it.remark)
            }
            (Op::Subseteq, &[subset, set]) => {
                let value = self.eval(subset, env)?;
                self.stray_member(&self.quoted(subset), &value, set, env)?.map(|it| it.remark)
            }
            (Op::Unchanged, &[operand]) => {
                let mut components = Vec::new();
                self.components(operand, env, &mut components)?;
                components.iter().find_map(|(name, [old, new])| {
                    difference(name, old, new, ["the old", "the new"])
                })
            }
            _ => None,
        })
    }

    /// Each item of a tuple such as `vars`, with its value before and after the step.
    pub(super) fn components(
        &mut self,
        expr: ExprId,
        env: Env,
        all: &mut Vec<(String, [Value; 2])>,
    ) -> Result<()> {
        if !self.items(expr, env, all)? {
            all.push((self.quoted(expr), [self.eval(expr, env)?, self.primed(expr, env)?]));
        }
        Ok(())
    }

    /// Returns whether it comes to a tuple.
    fn items(
        &mut self,
        expr: ExprId,
        env: Env,
        all: &mut Vec<(String, [Value; 2])>,
    ) -> Result<bool> {
        match self.program.kind(expr) {
            Kind::Op(Op::Tuple, items) => {
                items.iter().try_for_each(|&item| self.components(item, env, all)).map(|()| true)
            }
            _ if self.stands_for_formula(expr) => {
                let items = &mut |this: &mut Self, inner, env: Env| this.items(inner, env, all);
                Ok(self.unfold(expr, env, items)? == Some(true))
            }
            _ => Ok(false),
        }
    }
}

/// The first, unless that is the whole of two values that are shown anyway.
fn difference(name: &str, left: &Value, right: &Value, [one, other]: [&str; 2]) -> Option<String> {
    let change = left.changes_to(right).into_iter().next()?;
    let path = format!("{name}{}", change.path);
    let within = if path.is_empty() { String::new() } else { format!(" in {path}") };
    Some(match change.edit {
        Edit::Replaced { .. } if path.is_empty() => return None,
        Edit::Replaced { old, new } => {
            format!("{path} is {} in {one}, and {} in {other}", old.brief(), new.brief())
        }
        Edit::Gained(member) => format!("only {other} has {}{within}", member.brief()),
        Edit::Lost(member) => format!("only {one} has {}{within}", member.brief()),
        Edit::Added(_) => format!("only {other} has {path}"),
        Edit::Removed => format!("only {one} has {path}"),
    })
}
