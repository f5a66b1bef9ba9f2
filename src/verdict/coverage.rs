//! What a search has learnt of the model's parts: which are dead, and which are large or costly.

use crate::diagnostic::Diagnostic;
use crate::eval::Measure;
use crate::source::Span;
use std::sync::Arc;

/// How often an action was taken.
#[derive(Clone, Debug)]
pub struct Coverage {
    pub name: Arc<str>,
    pub span: Span,
    /// `None` if the solver could not tell.
    pub occurs: Option<bool>,
    /// Its steps, and the states that it was the first to reach.
    pub counts: Option<(u64, u64)>,
    /// In the order of its text, if they were asked for.
    pub guards: Vec<Passage>,
}

/// A guard or a branch of an action.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub kind: PointKind,
    pub span: Span,
    /// The branches that it is in.
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PointKind {
    Guard,
    /// The set of an `\E`, which must have a member.
    Choice,
    /// A disjunct, or an arm of an `IF`. Its own points follow it.
    Branch,
}

#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub point: Point,
    pub is_passed: Option<bool>,
    /// The states in which it is.
    pub states: Option<u64>,
}

/// What makes a model large.
#[derive(Clone, Debug, Default)]
pub struct Growth {
    pub variables: Vec<Variety>,
    /// The depth of each level, and its new states.
    pub levels: Vec<(usize, u64)>,
}

#[derive(Clone, Debug)]
pub struct Variety {
    pub name: Arc<str>,
    pub values: u64,
    pub is_estimate: bool,
}

/// By definition, the greatest first.
#[derive(Clone, Debug)]
pub struct Costs {
    pub measure: Measure,
    pub definitions: Vec<Cost>,
    /// The gates that join the branches of each step into one state.
    pub merging: u64,
}

#[derive(Clone, Debug)]
pub struct Cost {
    pub name: Arc<str>,
    /// From its name to the end of its body.
    pub span: Span,
    pub amount: u64,
}

impl Coverage {
    /// For an action that is never taken.
    pub fn blocked_at(&self) -> Option<Span> {
        first_dead(&self.guards, 0).filter(|_| self.occurs == Some(false))
    }

    /// In an action that is taken, the outermost of them; each with the guard that blocks it.
    pub fn dead_branches(&self) -> impl Iterator<Item = (Span, Option<Span>)> {
        let is_dead =
            |it: &Passage| it.point.kind == PointKind::Branch && it.is_passed == Some(false);
        let mut rest = if self.occurs == Some(true) { &self.guards[..] } else { &[] };
        std::iter::from_fn(move || {
            let (branch, later) = rest[rest.iter().position(is_dead)?..].split_first()?;
            let depth = branch.point.depth;
            let own;
            (own, rest) =
                later.split_at(later.iter().take_while(|it| it.point.depth > depth).count());
            Some((branch.point.span, first_dead(own, depth + 1)))
        })
    }

    /// One for each branch that is known not to be taken. `extent` ends the sentence.
    pub fn branch_warnings(&self, extent: &str) -> impl Iterator<Item = Diagnostic> {
        self.dead_branches().map(move |(branch, guard)| {
            let message = format!("this branch of `{}` is never taken{extent}", self.name);
            blocked(Diagnostic::warning(branch, message), guard)
        })
    }
}

pub fn blocked(warning: Diagnostic, guard: Option<Span>) -> Diagnostic {
    guard.into_iter().fold(warning, |it, guard| it.with_related(guard, "nothing passes this guard"))
}

/// The first guard that nothing passes, outside the branches that have a live sibling.
fn first_dead(guards: &[Passage], depth: usize) -> Option<Span> {
    let is_branch = |it: &Passage| it.point.kind == PointKind::Branch || it.point.depth > depth;
    guards.chunk_by(|a, b| is_branch(a) && is_branch(b)).find_map(|group| {
        let mut own = group.iter().filter(|it| it.point.depth == depth);
        own.all(|it| it.is_passed == Some(false)).then_some(())?;
        let first = group[1..].iter().take_while(|it| it.point.depth > depth).count();
        first_dead(&group[1..][..first], depth + 1).or(Some(group[0].point.span))
    })
}
