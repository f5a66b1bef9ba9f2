//! Splits an initial predicate or an action into branches, as the evaluator goes through it.

use super::term::{Term, all};
use super::value::Val;
use super::{Env, State, Translator, outside};
use crate::eval::Result;
use crate::ir::env::Bound;
use crate::ir::{ActionForm, Assignment, ExprId, Kind, Level, Op, VarId};

const MAX_BRANCHES: usize = 2_000;

#[derive(Clone)]
pub struct Branch {
    pub guard: Term,
    pub state: State,
    /// By variable, whether it is known to be as before.
    pub is_kept: Vec<bool>,
    /// Its index among the model's.
    pub action: Option<usize>,
}

impl Translator<'_> {
    /// `from` has the variables that have their values already.
    pub fn branches(
        &mut self,
        formula: ExprId,
        from: State,
        is_initial: bool,
    ) -> Result<Vec<Branch>> {
        self.is_initial = is_initial;
        let is_kept = from.iter().map(Option::is_some).collect();
        let mut branches = self.act(
            formula,
            Env::EMPTY,
            Branch { guard: true.into(), state: from, is_kept, action: None },
        )?;
        let partial = branches.extract_if(.., |branch| branch.state.iter().any(Option::is_none));
        self.undefined.extend(partial.map(|branch| branch.guard));
        Ok(branches)
    }

    /// Evaluates where a branch has come to.
    fn along<R>(&mut self, branch: &Branch, run: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        if self.is_initial {
            self.now.clone_from(&branch.state);
        } else {
            self.next.clone_from(&branch.state);
        }
        self.under(&[], branch.guard.clone(), run)
    }

    fn test(&mut self, formula: ExprId, env: Env, branch: Branch) -> Result<Vec<Branch>> {
        let truth = self.along(&branch, |this| this.truth(formula, env))?;
        Ok(only_if(truth, branch))
    }

    fn unassigned(&self, expr: ExprId, env: Env, branch: &Branch) -> Option<VarId> {
        let (variable, is_primed) = env.variable(self.program, expr)?;
        (is_primed != self.is_initial && branch.state.get(variable.index())?.is_none())
            .then_some(variable)
    }

    /// Any member of a set, or any subset of it; and that it is one.
    fn choose(
        &mut self,
        set: ExprId,
        env: Env,
        is_subset: bool,
        branch: &Branch,
    ) -> Result<(Val, Term)> {
        self.along(branch, |this| {
            let hull = this.hull(set, env)?;
            this.expect_set(&hull);
            let hull = if is_subset { Val::Subsets(hull.into()) } else { hull };
            let chosen =
                this.arbitrary(&hull, &[]).map_err(|error| error.at(this.program.span(set)))?;
            // The evaluator only meets what is in the hull, and compares none of it.
            let is_candidate = this.quietly(|this| this.member(&chosen, &hull))?;
            let is_member = this.under(&[], is_candidate.clone(), |this| match is_subset {
                true => this.each_element(&chosen, |this, element| this.is_in(element, set, env)),
                false => this.is_in(&chosen, set, env),
            })?;
            Ok((
                chosen,
                if is_member == is_candidate { is_member } else { all([is_candidate, is_member]) },
            ))
        })
    }

    fn in_turn(
        &mut self,
        items: &[ExprId],
        branch: Branch,
        mut act: impl FnMut(&mut Self, ExprId, Branch) -> Result<Vec<Branch>>,
    ) -> Result<Vec<Branch>> {
        items.iter().try_fold(vec![branch], |branches, &item| {
            let next = branches
                .into_iter()
                .map(|branch| act(self, item, branch))
                .collect::<Result<Vec<_>>>()?
                .concat();
            (next.len() <= MAX_BRANCHES).then_some(next).ok_or_else(|| {
                outside(
                    "an action with so many branches",
                    "move some of its cases into the values that it assigns",
                )
            })
        })
    }

    fn act(&mut self, formula: ExprId, env: Env, mut branch: Branch) -> Result<Vec<Branch>> {
        let program = self.program;
        self.spend()?;
        branch.action = branch.action.or(self.actions.get(&formula).map(|&action| action as usize));
        let level = if self.is_initial { Level::State } else { Level::Action };
        if env.level(program, formula) < level || branch.state.iter().all(Option::is_some) {
            return self.test(formula, env, branch);
        }
        let branches = match program.action_form(formula) {
            _ if self.is_initial && self.is_of_constants(formula, &branch) => {
                self.test(formula, env, branch)
            }
            ActionForm::And(items) => {
                self.in_turn(items, branch, |this, item, branch| this.act(item, env, branch))
            }
            ActionForm::Or(items) => items
                .iter()
                .map(|&item| self.act(item, env, branch.clone()))
                .collect::<Result<Vec<_>>>()
                .map(|all| all.concat()),
            ActionForm::If([test, yes, no]) => {
                let truth = self.along(&branch, |this| this.truth(test, env))?;
                let arms = [(truth.clone(), yes), (!truth, no)].into_iter();
                let arms = arms.flat_map(|(guard, arm)| {
                    only_if(guard, branch.clone()).pop().map(|branch| (arm, branch))
                });
                arms.map(|(arm, branch)| self.act(arm, env, branch))
                    .collect::<Result<Vec<_>>>()
                    .map(|all| all.concat())
            }
            ActionForm::Exists(binding) => {
                let (chosen, is_member) = self.choose(binding.domain, env, false, &branch)?;
                let Some(branch) = only_if(is_member, branch).pop() else { return Ok(Vec::new()) };
                env.bind(binding.local, chosen, |env| self.act(binding.body, env, branch))
            }
            ActionForm::Unchanged(operand) => self.unchanged(operand, env, branch),
            ActionForm::Assignment(Assignment { op, target, source })
                if let Some(variable) = self.unassigned(target, env, &branch) =>
            {
                let (value, guard) = match op {
                    Op::Equal => {
                        (self.along(&branch, |this| this.value(source, env))?, true.into())
                    }
                    _ => self.choose(source, env, op == Op::Subseteq, &branch)?,
                };
                branch.state[variable.index()] = Some(value);
                Ok(only_if(guard, branch))
            }
            ActionForm::Named => match program.kind(formula) {
                Kind::Local(local) => match env.get(*local) {
                    Bound::Thunk(thunk) => self.act(thunk.expr, thunk.env, branch),
                    Bound::Value(_) => self.test(formula, env, branch),
                },
                _ => self.enter(formula, env, |this, body, env| this.act(body, env, branch)),
            },
            ActionForm::Forall(binding) => {
                // The evaluator takes each disjunct in here, so each must be defined.
                let (chosen, is_member) = self.choose(binding.domain, env, false, &branch)?;
                let within = only_if(is_member, branch.clone()).into_iter();
                let taken = within.map(|one| {
                    env.bind(binding.local, chosen.clone(), |env| self.act(binding.body, env, one))
                });
                let assigned = |branch: &Branch| branch.state.iter().flatten().count();
                match taken
                    .collect::<Result<Vec<_>>>()?
                    .concat()
                    .iter()
                    .all(|one| assigned(one) == assigned(&branch))
                {
                    true => self.test(formula, env, branch),
                    false => Err(outside(
                        "giving a variable its value under `\\A`",
                        "give it before, as in `x' = [i \\in S |-> ...]`",
                    )),
                }
            }
            ActionForm::Compose(_) | ActionForm::Assignment(_) | ActionForm::Test => {
                self.test(formula, env, branch)
            }
        };
        branches.map_err(|error| error.at(program.span(formula)))
    }

    /// Whether a formula is a constant once the sizes are given. The evaluator then only tests it.
    fn is_of_constants(&self, formula: ExprId, branch: &Branch) -> bool {
        let is_known =
            |index: usize| self.program.is_frozen(index) && branch.state[index].is_some();
        let is_open = |kind: &Kind| matches!(kind, Kind::Variable(it) if !is_known(it.index()));
        self.program.facts(formula).free.is_empty() && !self.program.reaches(formula, is_open)
    }

    /// Looks through definitions and tuples, down to variables.
    fn unchanged(&mut self, expr: ExprId, env: Env, mut branch: Branch) -> Result<Vec<Branch>> {
        match self.program.kind(expr) {
            _ if let Some((variable, false)) = env.variable(self.program, expr)
                && let Some(place @ None) = branch.state.get_mut(variable.index()) =>
            {
                place.clone_from(&self.now[variable.index()]);
                branch.is_kept[variable.index()] = true;
                Ok(vec![branch])
            }
            Kind::Op(Op::Tuple, items) => {
                self.in_turn(items, branch, |this, item, branch| this.unchanged(item, env, branch))
            }
            Kind::Local(local) if let Bound::Thunk(thunk) = env.get(*local) => {
                self.unchanged(thunk.expr, thunk.env, branch)
            }
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                self.enter(expr, env, |this, body, env| this.unchanged(body, env, branch))
            }
            _ => {
                let is_same = self.along(&branch, |this| {
                    let (before, after) =
                        (this.value(expr, env)?, this.primed(|this| this.value(expr, env))?);
                    this.equal(&before, &after)
                })?;
                Ok(only_if(is_same, branch))
            }
        }
    }
}

fn only_if(condition: Term, branch: Branch) -> Vec<Branch> {
    let guard = all([branch.guard, condition]);
    if guard.is_false() { Vec::new() } else { vec![Branch { guard, ..branch }] }
}
