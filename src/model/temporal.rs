//! Temporal formulas without definitions or quantifiers: the form in which liveness is checked.

use crate::diagnostic::Diagnostic;
use crate::eval;
use crate::ir::ExprId;
use crate::source::Span;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// An index into [`Liveness::atoms`].
    Atom(usize),
    Not(Box<Formula>),
    /// `TRUE` is the empty conjunction, and `FALSE` the empty disjunction.
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
    /// Only FSP has this and `Until`.
    Next(Box<Formula>),
    Until(Box<[Formula; 2]>),
}

/// A state predicate or an action. A position of a behaviour is a state with the step from it.
#[derive(Clone, Copy)]
pub struct Atom {
    pub expr: ExprId,
    pub is_action: bool,
}

/// What a `PROPERTY` says beyond safety.
#[derive(Clone)]
pub struct Goal {
    pub name: Arc<str>,
    pub span: Span,
    pub formula: Formula,
}

#[derive(Clone, Default)]
pub struct Liveness {
    pub goals: Vec<Goal>,
    /// The temporal conjuncts of the specification. Without goals they are left out.
    pub fairness: Vec<Formula>,
    pub atoms: Vec<Atom>,
    /// The left side of each `~>` in a goal, with the atoms that are its instances.
    pub premises: Vec<(Span, Vec<usize>)>,
    /// Why a formula could not be brought to this form. A false assumption is reported first.
    pub error: Option<eval::Error>,
}

impl Formula {
    pub fn constant(truth: bool) -> Formula {
        if truth { Formula::And(Vec::new()) } else { Formula::Or(Vec::new()) }
    }

    pub fn always(self) -> Formula {
        Formula::Always(self.into())
    }

    pub fn eventually(self) -> Formula {
        Formula::Eventually(self.into())
    }

    /// `W`: as `Until`, but the goal need never come.
    pub fn unless(self, goal: Formula) -> Formula {
        Formula::Or(vec![self.clone().always(), Formula::Until([self, goal].into())])
    }

    pub fn is_temporal(&self) -> bool {
        match self {
            Formula::Atom(_) => false,
            Formula::Not(inner) => inner.is_temporal(),
            Formula::And(items) | Formula::Or(items) => items.iter().any(Formula::is_temporal),
            _ => true,
        }
    }

    /// The truth of a formula that is not temporal, from that of each atom.
    pub fn holds(&self, atoms: &[bool]) -> bool {
        match self {
            Formula::Atom(atom) => atoms[*atom],
            Formula::Not(inner) => !inner.holds(atoms),
            Formula::And(items) => items.iter().all(|item| item.holds(atoms)),
            Formula::Or(items) => items.iter().any(|item| item.holds(atoms)),
            _ => unreachable!("the formula is not temporal"),
        }
    }

    /// The truth at each position of a lasso, from that of each atom at each position.
    pub fn along(&self, positions: &[Vec<bool>], back_to: usize) -> Vec<bool> {
        match self {
            Formula::Atom(atom) => positions.iter().map(|atoms| atoms[*atom]).collect(),
            Formula::Not(inner) => inner.along(positions, back_to).iter().map(|is| !is).collect(),
            Formula::And(items) | Formula::Or(items) => {
                let deciding = matches!(self, Formula::Or(_));
                let items: Vec<_> =
                    items.iter().map(|item| item.along(positions, back_to)).collect();
                let at = |at: usize| items.iter().any(|item| item[at] == deciding) == deciding;
                (0..positions.len()).map(at).collect()
            }
            Formula::Always(inner) | Formula::Eventually(inner) => {
                let deciding = matches!(self, Formula::Eventually(_));
                let last = inner.along(positions, back_to).iter().rposition(|&is| is == deciding);
                let is_ahead = |at: usize| last.is_some_and(|last| last >= at.min(back_to));
                (0..positions.len()).map(|at| is_ahead(at) == deciding).collect()
            }
            Formula::Next(inner) => {
                let inner = inner.along(positions, back_to);
                inner[1..].iter().copied().chain([inner[back_to]]).collect()
            }
            Formula::Until(sides) => {
                let [holds, mut truths] =
                    sides.each_ref().map(|side| side.along(positions, back_to));
                // The first pass settles the start of the loop, and the second all the rest.
                for at in (0..positions.len()).rev().cycle().take(2 * positions.len()) {
                    truths[at] |= holds[at] && *truths.get(at + 1).unwrap_or(&truths[back_to]);
                }
                truths
            }
        }
    }
}

impl std::ops::Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        Formula::Not(self.into())
    }
}

impl Liveness {
    pub fn is_checked(&self) -> bool {
        !self.goals.is_empty()
    }

    /// What a fair behaviour that violates the goal satisfies.
    pub fn counterexample(&self, goal: &Goal) -> Formula {
        Formula::And(self.fairness.iter().cloned().chain([!goal.formula.clone()]).collect())
    }

    /// The warning for a model in which no behaviour is fair. `extent` ends the first clause.
    pub fn unfair(&self, extent: &str) -> Option<Diagnostic> {
        let message = format!("no behaviour is fair{extent}, so this property holds of nothing");
        let help = "see whether the fairness can be met: a bound or a constraint may cut off every fair loop";
        self.goals.first().map(|goal| Diagnostic::warning(goal.span, message).with_help(help))
    }

    /// A warning for each `~>` whose left side has no instance that `holds` somewhere.
    pub fn vacuous(&self, holds: impl Fn(usize) -> bool, extent: &str) -> Vec<Diagnostic> {
        let never =
            self.premises.iter().filter(|(_, atoms)| !atoms.iter().any(|&atom| holds(atom)));
        let message = format!("the left side of this `~>` never holds{extent}, so it says nothing");
        never.map(|(span, _)| Diagnostic::warning(*span, &message)).collect()
    }
}
