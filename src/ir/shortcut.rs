//! What the rewriting rules add to a program. They change no expression of it.

use super::{Binder, Binding, ExprId, Kind, Native, Op, Program, env::Env};

/// A binder over this many members costs less than narrowing them does.
pub const FEW_MEMBERS: usize = 32;
/// Up to this many members, the reference evaluator goes through a domain as it is written.
pub const FEASIBLE_MEMBERS: usize = 1024;

/// Other domains for a quantifier, a `CHOOSE` or a filter. Where one is defined, the binder does
/// over it just what it does over its own. Where it is not, it says nothing, and is not used.
#[derive(Clone, Copy, Debug)]
pub struct Shortcut {
    /// For the evaluator and the explicit engine.
    pub concrete: Option<ExprId>,
    pub symbolic: Option<ExprId>,
    /// Whether `symbolic` is worth a try where the solver could pick a member instead.
    pub rivals_witness: bool,
    /// Whether TLC would find as many ways through the binder over `concrete` as over its own domain.
    pub keeps_ways: bool,
    /// Whether the written domain costs no more to list than a state's own sets do.
    pub is_listed: bool,
    /// Whether the domain is taken from at most [`FEW_MEMBERS`].
    pub is_small: ExprId,
    /// Likewise for [`FEASIBLE_MEMBERS`].
    pub is_feasible: ExprId,
}

impl Shortcut {
    pub fn map(self, mut change: impl FnMut(ExprId) -> ExprId) -> Shortcut {
        let [concrete, symbolic] =
            [self.concrete, self.symbolic].map(|domain| domain.map(&mut change));
        let [is_small, is_feasible] = [self.is_small, self.is_feasible].map(change);
        Shortcut { concrete, symbolic, is_small, is_feasible, ..self }
    }

    pub fn exprs(&self) -> impl Iterator<Item = ExprId> {
        [self.is_small, self.is_feasible].into_iter().chain(self.concrete).chain(self.symbolic)
    }
}

impl Program {
    #[inline]
    pub fn shortcut(&self, binder: ExprId) -> Option<Shortcut> {
        self.shortcuts.get(&binder).copied()
    }

    /// A shortcut that has looked into a `LET` may have locals that its binder lacks.
    pub fn analyse_shortcuts(&mut self) {
        self.analyse_new();
        let has_more = |(&binder, shortcut): (&ExprId, &Shortcut)| {
            let mut free = shortcut.exprs().flat_map(|expr| &self.facts(expr).free);
            free.any(|local| !self.facts(binder).free.contains(local))
        };
        if self.shortcuts.iter().any(has_more) {
            self.analyse();
        }
    }
}

impl<V: Clone, C: Default> Env<'_, V, C> {
    /// For a binder over too many members: the forms of it that need no list of them.
    pub fn nearest_form(self, program: &Program, binder: ExprId) -> Option<String> {
        let Kind::Bind(kind, Binding { local, domain, .. }) = program.kind(binder) else {
            return None;
        };
        let x = Some(&*program.locals[local.index()].name).filter(|name| !name.starts_with('<'));
        let x = x.unwrap_or("x");
        let tests = match self.former(program, *domain)? {
            Op::Subsets | Op::Native(Native::SubsetsOfSize) => format!(
                "`Cardinality({x}) >= k`, `Cardinality({x}) = k`, `\\A n \\in {x} : P(n)` or \
                 `\\E n \\in {x} : P(n)`"
            ),
            Op::FunctionSet => format!("`\\A i \\in DOMAIN {x} : P(i, {x}[i])`"),
            Op::RecordSet => format!("`{x}.field = e`, or `P({x}.field)` of one field"),
            Op::Product => format!("`{x}[1] = e`, or `P({x}[1])` of one component"),
            Op::Range => format!("`{x} >= low /\\ {x} <= high` or `{x} = e`"),
            _ => return None,
        };
        let place = match kind {
            Binder::Forall => "the premise of the body has the form",
            Binder::Exists | Binder::Choose | Binder::Filter => "the first conjuncts have the form",
            Binder::Map | Binder::Function => "it is filtered by conjuncts of the form",
        };
        Some(format!("such a set is narrowed without a list of it if {place} {tests}"))
    }
}
