//! The ground instances of an action: its disjuncts, for each value of the constant quantifiers
//! around them. They are the same in every state, and come in the same order.

use super::{Branch, Encoder, Env, State, Step, Then};
use crate::eval::Result;
use crate::ir::{ActionForm, ExprId, Kind, Level};
use crate::symbolic::circuit::{TRUE, Term};

/// A quantifier over more values than this stays inside one instance.
const MAX_GROUNDED: usize = 64;
/// Nor are nested quantifiers grounded beyond this many values in all.
const MAX_GROUNDED_IN_ALL: f64 = 1024.0;

impl<'m> Encoder<'m> {
    pub(super) fn for_each_instance(
        &mut self,
        action: ExprId,
        env: Env,
        visit: Then<'_, 'm, ()>,
    ) -> Result<()> {
        if let Some(number) = self.action_at(action) {
            return self.within_action(number, |this| this.for_each_instance(action, env, visit));
        }
        let program = self.program;
        match program.action_form(action) {
            _ if env.level(program, action) < Level::Action => {}
            ActionForm::Or(items) => {
                return items.iter().try_for_each(|&item| self.for_each_instance(item, env, visit));
            }
            ActionForm::Exists(binding)
                if env.level(program, binding.domain) == Level::Constant =>
            {
                let domain = self.apart(|this| this.cell(binding.domain, env)).0;
                if let Some(domain) = domain
                    .ok()
                    .and_then(|domain| self.arena.value(domain))
                    .filter(|domain| domain.has_at_most(MAX_GROUNDED))
                {
                    let elements = self.arena.constants(&domain.listed()?);
                    let outer = self.fanout;
                    if outer * elements.len() as f64 <= MAX_GROUNDED_IN_ALL {
                        self.fanout *= elements.len() as f64;
                        let result = elements.into_iter().try_for_each(|element| {
                            env.bind(binding.local, element, |env| {
                                self.for_each_instance(binding.body, env, visit)
                            })
                        });
                        self.fanout = outer;
                        return result;
                    }
                }
            }
            ActionForm::Named if matches!(program.kind(action), Kind::Call(..) | Kind::Let(..)) => {
                return self
                    .enter(action, env, |this, body, env| this.for_each_instance(body, env, visit))
                    .map(drop);
            }
            ActionForm::Named
            | ActionForm::Exists(_)
            | ActionForm::And(_)
            | ActionForm::Forall(_)
            | ActionForm::If(_)
            | ActionForm::Unchanged(_)
            | ActionForm::Compose(_)
            | ActionForm::Assignment(_)
            | ActionForm::Test => {}
        }
        visit(self, action, env)
    }

    fn branches_of(&mut self, instance: ExprId, env: Env, from: &State) -> Result<Vec<Branch>> {
        let step = Step { now: Some(from.clone()), next: Some(self.blank(Some(from))) };
        let branches = self.within(step, |this| this.act(instance, env))?;
        self.check_strings().map_err(|error| error.at(self.program.span(instance)))?;
        let branches = self.completed(branches);
        if let Some(action) = self.enabling.current {
            self.note_enabled(action, &branches);
        }
        Ok(branches)
    }

    /// The branches of each instance; and where one is undefined.
    pub fn branches_by_instance(
        &mut self,
        action: ExprId,
        from: &State,
    ) -> Result<(Vec<Vec<Branch>>, Term)> {
        let mut groups = Vec::new();
        let add = &mut |this: &mut Self, instance, env: Env| {
            this.branches_of(instance, env, from).map(|branches| groups.push(branches))
        };
        let (result, undefined) =
            self.apart(|this| this.for_each_instance(action, Env::EMPTY, add));
        result.map(|()| (groups, undefined))
    }

    /// The state after each instance in turn has been taken or left out; and where one is undefined.
    pub fn chained(&mut self, action: ExprId, from: &State) -> Result<(State, Term)> {
        let mut state = from.clone();
        let link = &mut |this: &mut Self, instance, env: Env| {
            let mut branches = this.branches_of(instance, env, &state)?;
            branches.retain(|branch| branch.state.cells != state.cells);
            if !branches.is_empty() {
                branches.push(Branch { guard: TRUE, state: state.clone() });
                state = this.take_one(&branches).1;
            }
            Ok(())
        };
        let (result, undefined) =
            self.apart(|this| this.for_each_instance(action, Env::EMPTY, link));
        result.map(|()| (state, undefined))
    }
}
