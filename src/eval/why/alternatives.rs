//! A false disjunction: why each of its branches fails, for the values that get furthest in it.

use super::Cause;
use crate::eval::{Env, Evaluator, Result};
use crate::ir::{Binder, ExprId, Kind, Level, Op};
use crate::value::Value;
use indexmap::IndexMap;
use std::sync::Arc;

/// The most instances that are looked into, and that are shown of a lone branch.
const MAX_INSTANCES: usize = 2_000;
const MAX_SHOWN: usize = 4;

#[derive(Default)]
struct Alternatives {
    /// The quantified names, and the innermost action, on the way to the current branch.
    bindings: Vec<(Arc<str>, Value)>,
    action: Option<String>,
    branches: IndexMap<ExprId, Vec<Cause>>,
    instances: usize,
}

impl Alternatives {
    fn add(&mut self, branch: ExprId, mut cause: Cause) {
        cause.action = cause.action.or(self.action.clone());
        self.branches.entry(branch).or_default().push(cause.under(&self.bindings));
        self.instances += 1;
    }

    fn is_full(&self) -> bool {
        self.instances >= MAX_INSTANCES
    }

    /// So many instances of each branch, in the order of how far they get.
    fn furthest(self, count: usize) -> impl Iterator<Item = Cause> {
        self.branches.into_values().flat_map(move |mut instances| {
            instances.sort_by_key(|cause| (std::cmp::Reverse(cause.progress), cause.distance));
            instances.into_iter().take(count)
        })
    }
}

impl Evaluator<'_> {
    pub(super) fn disjunction(&mut self, formula: ExprId, env: Env) -> Result<Cause> {
        let program = self.program;
        if let Kind::Or(items) = program.kind(formula)
            && let [action, stuttering] = **items
            && let Kind::Op(Op::Unchanged, subscript) = program.kind(stuttering)
            && program.span(stuttering) == program.span(subscript[0])
        {
            let (mut cause, mut components) = (self.cause(action, env, false), Vec::new());
            self.components(subscript[0], env, &mut components)?;
            // Where the variables stand for themselves, the trace shows them.
            let is_variable = |name: &str| program.variables.iter().any(|it| *it.name == *name);
            if cause.parts.iter().any(|part| part.action.is_some())
                || components.iter().any(|component| !is_variable(&component.0))
            {
                cause.mapped = components;
            }
            return Ok(cause);
        }
        let mut all = Alternatives::default();
        self.gather(formula, env, &mut all)?;
        if all.branches.contains_key(&formula) {
            return Ok(self.atom(formula, env, false));
        }
        let count = if all.branches.len() == 1 { MAX_SHOWN } else { 1 };
        let (instances, is_full) = (all.instances, all.is_full());
        let parts: Vec<_> = all.furthest(count).collect();
        Ok(Cause {
            progress: parts.iter().map(|part| part.progress).fold(0, usize::max),
            is_cut_short: is_full || count > 1 && instances > count,
            parts,
            values: self.names_in(formula, env),
            ..Cause::new(program.span(formula), false)
        })
    }

    /// For an action that is disabled.
    pub(super) fn obstacles(&mut self, action: ExprId) -> Vec<Cause> {
        let mut all = Alternatives::default();
        if self.gather(action, Env::EMPTY, &mut all).is_err() {
            return vec![Cause::new(self.program.span(action), false)];
        }
        all.furthest(1).flat_map(by_action).collect()
    }

    fn gather(&mut self, formula: ExprId, env: Env, all: &mut Alternatives) -> Result<()> {
        let program = self.program;
        match program.kind(formula) {
            Kind::Or(items) => {
                return items.iter().try_for_each(|&item| self.gather(item, env, all));
            }
            Kind::Bind(Binder::Exists, binding) if !program.facts(binding.domain).chooses => {
                let (outer, mut is_empty) = (all.bindings.len(), true);
                self.any_element(formula, *binding, env, |this, env| {
                    all.bindings.extend(this.bound(binding.local, env)?);
                    this.gather(binding.body, env, all)?;
                    all.bindings.truncate(outer);
                    is_empty = false;
                    Ok(all.is_full())
                })?;
                if is_empty {
                    all.add(formula, self.atom(formula, env, false));
                }
                return Ok(());
            }
            kind if self.stands_for_formula(formula)
                && (matches!(kind, Kind::Let(..))
                    || env.level(program, formula) == Level::Action) =>
            {
                let outer = all.action.clone();
                let unfolded = self.unfold(formula, env, &mut |this, inner, env| {
                    if let Kind::Call(def, _) = kind {
                        all.action = Some(this.call_text(*def, env));
                    }
                    this.gather(inner, env, all)
                })?;
                all.action = outer;
                if unfolded.is_some() {
                    return Ok(());
                }
            }
            _ => {}
        }
        all.add(formula, self.cause(formula, env, false));
        Ok(())
    }
}

/// Takes apart `guard /\ (A \/ B)`, where the guard holds.
fn by_action(cause: Cause) -> Vec<Cause> {
    if cause.parts.iter().all(|part| part.action.is_none()) {
        return vec![cause];
    }
    let part = |part: Cause| {
        let action = part.action.clone().or(cause.action.clone());
        by_action(Cause { action, ..part }.under(&cause.bindings))
    };
    cause.parts.iter().cloned().flat_map(part).collect()
}
