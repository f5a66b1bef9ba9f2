//! Cuts the code of a procedure or a process at its labels, and turns control into assignments to
//! `pc` and `stack`. What is left has no `while`, `call`, `return` or `goto`.
//!
//! By the labelling rules, only the last statement of a block can leave its step. A `next` is the
//! label that control goes to when it runs off the end of a block.

use super::program::Program;
use crate::syntax::pluscal::ast::{
    Assignment, Binding, Expr, Name, Place, Routine, Sequel, Stmt, StmtKind,
};
use itertools::Itertools;

pub struct Step<'a> {
    pub label: &'a Name,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy)]
pub struct Lowering<'a> {
    pub program: &'a Program,
    pub routine: &'a Routine,
}

/// The statements of a block before its first label.
pub fn head(block: &[Stmt]) -> &[Stmt] {
    &block[..block.iter().position(|stmt| stmt.label.is_some()).unwrap_or(block.len())]
}

/// Where control goes after the [`head`].
pub fn after_head<'a>(block: &'a [Stmt], next: &'a str) -> &'a str {
    block.iter().find_map(|stmt| stmt.label.as_ref()).map_or(next, |label| &label.name.text)
}

/// The rest of a block: each label, the statements up to the following one, and their `next`.
pub fn labelled<'a>(
    block: &'a [Stmt],
    next: &'a str,
) -> impl Iterator<Item = (&'a Name, &'a [Stmt], &'a str)> {
    let mut rest = &block[head(block).len()..];
    std::iter::from_fn(move || {
        let label = &rest.first()?.label.as_ref()?.name;
        let own = rest.split_off(..1 + head(&rest[1..]).len())?;
        Some((label, own, after_head(rest, next)))
    })
}

impl<'a> Lowering<'a> {
    /// In the order of the standard translation, which decides the order of the search.
    pub fn steps(self) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        self.collect(&self.routine.body, self.end(), &mut steps);
        steps
    }

    /// The `next` of the whole body.
    pub fn end(self) -> &'static str {
        let mut procedures = self.program.algorithm.procedures.iter();
        if procedures.any(|procedure| std::ptr::eq(procedure, self.routine)) {
            "Error"
        } else {
            "Done"
        }
    }

    fn collect(self, block: &'a [Stmt], next: &'a str, steps: &mut Vec<Step<'a>>) {
        for (label, own, next) in labelled(block, next) {
            let (first, place) = (&own[0], own[0].place);
            let StmtKind::While(test) = &first.kind else {
                steps.push(Step { label, body: self.closed(own, next, place) });
                self.collect_inner(own, next, steps);
                continue;
            };
            let (repeated, exit) = (&first.blocks[0], &own[1..]);
            let is_endless = test.is(&["TRUE"]) || test.is(&["(", "TRUE", ")"]);
            let mut body = self.branch(repeated, &label.text, place);
            if !is_endless {
                let blocks = vec![body, self.closed(exit, next, place)];
                body = vec![Stmt::new(StmtKind::If(test.clone()), blocks, place)];
            }
            steps.push(Step { label, body });
            self.collect(repeated, &label.text, steps);
            self.collect_inner(head(repeated), after_head(repeated, &label.text), steps);
            if !is_endless {
                self.collect_inner(exit, next, steps);
            }
        }
    }

    /// The steps that start inside the last of some statements.
    fn collect_inner(self, stmts: &'a [Stmt], next: &'a str, steps: &mut Vec<Step<'a>>) {
        let Some(Stmt { kind, blocks, .. }) = stmts.last() else { return };
        let is_either = matches!(kind, StmtKind::Either);
        blocks.iter().filter(|_| !is_either).for_each(|block| self.collect(block, next, steps));
        for block in blocks {
            self.collect_inner(head(block), after_head(block, next), steps);
            if is_either {
                self.collect(block, next, steps);
            }
        }
    }

    /// The head of a block, going on to what follows it on every path.
    pub fn branch(self, block: &[Stmt], next: &str, place: Place) -> Vec<Stmt> {
        self.closed(head(block), after_head(block, next), place)
    }

    fn closed(self, stmts: &[Stmt], next: &str, place: Place) -> Vec<Stmt> {
        let (mut lowered, is_open) = self.lower(stmts, next);
        lowered.extend(self.jump(next, place).filter(|_| is_open));
        lowered
    }

    /// The statements, and whether they leave `pc` for the caller to set: on all paths, or on none.
    pub fn lower(self, stmts: &[Stmt], next: &str) -> (Vec<Stmt>, bool) {
        let Some((last, before)) = stmts.split_last() else { return (Vec::new(), true) };
        let (mut lowered, place, mut is_open) = (before.to_vec(), last.place, false);
        match &last.kind {
            StmtKind::Goto(to) => lowered.extend(self.jump(&to.text, place)),
            StmtKind::Call(to, args, sequel) => {
                lowered.extend(self.call(self.program.procedure(to), args, sequel, next, place));
            }
            StmtKind::Return => {
                let saved = saved(self.routine).map(|local| &*local.name.text);
                let restored = std::iter::once("pc").chain(saved).map(|name| restore(name, place));
                let parts = restored.chain([supply("stack", "Tail(stack)", place)]);
                lowered.extend(parts.map(|part| assign(vec![part], place)));
            }
            kind => {
                let lower = |block: &Vec<Stmt>| match head(block).len() == block.len() {
                    true => self.lower(block, next),
                    false => (self.branch(block, next, place), false),
                };
                let branches = last.blocks.iter().map(lower).collect_vec();
                is_open = branches.iter().all(|branch| branch.1);
                let blocks = branches.into_iter().map(|(mut block, is_branch_open)| {
                    block.extend(self.jump(next, place).filter(|_| is_branch_open && !is_open));
                    block
                });
                let (kind, blocks) = (kind.clone(), blocks.collect());
                lowered.push(Stmt { label: None, kind, blocks, ..*last });
            }
        }
        (lowered, is_open)
    }

    fn jump(self, label: &str, place: Place) -> Option<Stmt> {
        let jump = || assign(vec![supply("pc", &format!("\"{label}\""), place)], place);
        self.program.has_pc.then(jump)
    }

    fn call(
        self,
        to: &Routine,
        args: &[Expr],
        sequel: &Sequel,
        next: &str,
        place: Place,
    ) -> Vec<Stmt> {
        let push = |back: &str, below: &str| {
            let fields =
                saved(to).map(|local| format!(",\n     {0} |-> {0}", local.name.text)).join("");
            let frame =
                format!("[ procedure |-> \"{}\",\n     pc |-> {back}{fields} ]", to.name.text);
            supply("stack", &format!("<< {frame} >>\n\\o {below}"), place)
        };
        let mut parts = match sequel {
            Sequel::Next => vec![push(&format!("\"{next}\""), "stack")],
            Sequel::Goto(label) => vec![push(&format!("\"{}\"", label.text), "stack")],
            // A tail call keeps the frame, or replaces it by one that returns to the same place.
            Sequel::Return if to.name.text == self.routine.name.text => Vec::new(),
            Sequel::Return => {
                let is_reentrant = self.program.reentrant.contains(&self.routine.name.text);
                let params = self.routine.params.iter().filter(|_| is_reentrant);
                let restored = self
                    .routine
                    .variables
                    .iter()
                    .chain(params)
                    .map(|it| restore(&it.name.text, place));
                restored.chain([push("Head(stack).pc", "Tail(stack)")]).collect()
            }
        };
        let set = |local: &Binding, value: &Expr| Assignment {
            variable: Name { span: place.span, ..local.name.clone() },
            path: Expr::default(),
            value: value.clone(),
        };
        parts.extend(to.params.iter().zip(args).map(|(param, arg)| set(param, arg)));
        // The initial values come afterwards, one by one, so they see the arguments.
        let initial = to.variables.iter().map(|it| assign(vec![set(it, &it.value.expr)], place));
        let entry = self.jump(after_head(&to.body, next), place);
        std::iter::once(assign(parts, place)).chain(initial).chain(entry).collect()
    }
}

/// What a frame holds of a procedure, in order.
fn saved(procedure: &Routine) -> impl Iterator<Item = &Binding> {
    procedure.variables.iter().chain(&procedure.params)
}

fn restore(variable: &str, place: Place) -> Assignment {
    supply(variable, &format!("Head(stack).{variable}"), place)
}

fn supply(variable: &str, value: &str, Place { span, .. }: Place) -> Assignment {
    let variable = Name { text: variable.into(), span };
    Assignment { variable, path: Expr::default(), value: Expr::supplied(value, span) }
}

fn assign(parts: Vec<Assignment>, place: Place) -> Stmt {
    Stmt::new(StmtKind::Assign(parts), Vec::new(), place)
}

/// The parts of an assignment in the order in which they are evaluated.
pub fn in_order(parts: &[Assignment]) -> Vec<&Assignment> {
    parts.iter().sorted_by_key(|part| &part.variable.text).collect()
}
