//! The actions that a next-state formula is a choice of, for telling which are ever taken.

use crate::diagnostic::Diagnostic;
use crate::eval::ActionIndex;
use crate::ir::{ActionForm, Binder, Binding, Def, DefId, ExprId, Kind, Level, LocalId, Program};
use crate::source::Span;
use crate::verdict::{Coverage, blocked};
use std::sync::Arc;

/// The most definitions that are looked into.
const MAX_CALLS: u32 = 10_000;

#[derive(Clone, Default)]
pub struct Actions {
    pub all: Vec<Choice>,
    /// By the expression at which the choice is made.
    pub indices: ActionIndex,
}

/// A definition that is no choice of other definitions, or a disjunct that stands beside some.
#[derive(Clone)]
pub struct Choice {
    pub name: Arc<str>,
    pub span: Span,
    pub is_whole_definition: bool,
    /// The part of the next-state formula that leads here.
    pub expr: ExprId,
}

/// How a formula leads on to the actions.
enum Way {
    Or(Box<[ExprId]>),
    Exists(Binding),
    Let(Box<[(LocalId, ExprId)]>, ExprId),
    /// With the definition's body.
    Call(DefId, Box<[ExprId]>, ExprId),
}

struct Finder<'p> {
    program: &'p mut Program,
    actions: Actions,
    /// The definitions that are being looked into.
    open: Vec<DefId>,
    calls: u32,
}

impl Actions {
    pub fn of(program: &mut Program, next: ExprId) -> Actions {
        let mut finder =
            Finder { program, actions: Actions::default(), open: Vec::new(), calls: 0 };
        let mut ways = vec![];
        for (index, expr) in finder.choices(next) {
            ways.resize(finder.actions.all.len(), Vec::new());
            ways[index].push(expr);
        }
        for (action, ways) in finder.actions.all.iter_mut().zip(ways) {
            action.expr = finder.program.add(Kind::Or(ways.into()), action.span);
        }
        finder.actions
    }

    /// A warning for each action, and each branch, that is known not to occur. `extent` ends the sentence.
    pub fn never_taken(&self, coverage: &[Coverage], extent: &str) -> Vec<Diagnostic> {
        let warnings = self.all.iter().zip(coverage).flat_map(|(choice, covered)| {
            let action = if choice.is_whole_definition { "the action" } else { "this disjunct of" };
            let message = || format!("{action} `{}` is never taken{extent}", choice.name);
            let whole = (covered.occurs == Some(false)).then(|| {
                blocked(Diagnostic::warning(choice.span, message()), covered.blocked_at())
            });
            whole.into_iter().chain(covered.branch_warnings(extent))
        });
        warnings.collect()
    }
}

impl Choice {
    pub fn covered(&self, occurs: Option<bool>, counts: Option<(u64, u64)>) -> Coverage {
        Coverage { name: self.name.clone(), span: self.span, occurs, counts, guards: Vec::new() }
    }
}

impl Finder<'_> {
    /// Each action's index, with a copy of `formula` that leads only there.
    fn choices(&mut self, formula: ExprId) -> Vec<(usize, ExprId)> {
        let span = self.program.span(formula);
        let around = |this: &mut Self, inner, wrap: &dyn Fn(&mut Program, ExprId) -> Kind| {
            let mut choices = this.choices(inner);
            for (_, expr) in &mut choices {
                let kind = wrap(this.program, *expr);
                *expr = this.program.add(kind, span);
            }
            choices
        };
        match self.way(formula) {
            None => self.leaf(formula, None),
            Some(Way::Or(items)) => items.iter().flat_map(|&item| self.choices(item)).collect(),
            Some(Way::Exists(binding)) => around(self, binding.body, &|_, body| {
                Kind::Bind(Binder::Exists, Binding { body, ..binding })
            }),
            Some(Way::Let(bindings, body)) => {
                around(self, body, &|_, body| Kind::Let(bindings.clone(), body))
            }
            Some(Way::Call(id, args, body)) => {
                self.calls += 1;
                if !self.open.is_empty() && !self.names_an_action(body) {
                    let index = self.leaf(body, Some(id))[0].0;
                    return vec![(index, formula)];
                }
                self.open.push(id);
                let choices = around(self, body, &|program, body| {
                    let part = Def { body: Some(body), ..program.def(id).clone() };
                    Kind::Call(program.add_def(part), args.clone())
                });
                self.open.pop();
                choices
            }
        }
    }

    fn way(&self, formula: ExprId) -> Option<Way> {
        match self.program.action_form(formula) {
            _ if self.program.facts(formula).level < Level::Action => None,
            ActionForm::Or(items) => Some(Way::Or(items.into())),
            ActionForm::Exists(binding) => Some(Way::Exists(binding)),
            ActionForm::Named => match self.program.kind(formula).clone() {
                Kind::Let(bindings, body) => Some(Way::Let(bindings, body)),
                Kind::Call(id, args) => Some(Way::Call(id, args, self.body_of(id)?)),
                _ => None,
            },
            ActionForm::And(_)
            | ActionForm::Forall(_)
            | ActionForm::If(_)
            | ActionForm::Unchanged(_)
            | ActionForm::Compose(_)
            | ActionForm::Assignment(_)
            | ActionForm::Test => None,
        }
    }

    fn body_of(&self, id: DefId) -> Option<ExprId> {
        let def = self.program.def(id);
        def.body.filter(|_| !def.built_in && !self.open.contains(&id) && self.calls < MAX_CALLS)
    }

    fn names_an_action(&self, formula: ExprId) -> bool {
        self.way(formula).is_some_and(|way| match way {
            Way::Or(items) => items.iter().any(|&item| self.names_an_action(item)),
            Way::Exists(Binding { body, .. }) | Way::Let(_, body) => self.names_an_action(body),
            Way::Call(..) => true,
        })
    }

    fn leaf(&mut self, expr: ExprId, whole: Option<DefId>) -> Vec<(usize, ExprId)> {
        let Actions { all, indices } = &mut self.actions;
        let index = *indices.entry(expr).or_insert_with(|| {
            let owner = self.open.last().copied();
            let whole = whole.or(owner.filter(|&id| self.program.def(id).body == Some(expr)));
            all.push(Choice {
                name: whole.or(owner).map_or("Next".into(), |id| self.program.def(id).name.clone()),
                span: whole.map_or(self.program.span(expr), |id| self.program.def(id).span),
                is_whole_definition: whole.is_some(),
                expr,
            });
            all.len() as u32 - 1
        });
        vec![(index as usize, expr)]
    }
}
