//! An inductive invariant as `prove` finds it: the shape of each variable, and lemmas.

mod clause;
mod hints;
mod lemma;
mod sample;
mod shape;
mod typing;

pub use clause::{
    Claim, Clause, Expr, Field, Positions, Predicate, Range, Relation, Template, Universe,
};
pub use hints::{Candidate, Hints};
pub use lemma::{Atom, Count, Cube, Lemma, Literal, Place};
pub use sample::Sample;
pub use shape::{Interval, Shape};
pub use typing::{Call, Type, Typing};

use super::Sorts;
use crate::eval::{State, Witnesses};
use crate::verdict::Proof;

/// It is meant to be inductive together with the model's own invariants. That is only a claim
/// until its text has been checked.
#[derive(Clone, Debug)]
pub struct Invariant {
    /// By variable.
    pub shapes: Vec<Shape>,
    /// What the lemmas are quantified over.
    pub sorts: Sorts,
    pub lemmas: Vec<Lemma>,
}

/// How far a search for lemmas has got, and what it is stuck at.
#[derive(Clone)]
pub struct Gap {
    /// Steps keep its lemmas for as long as they keep the shapes and the model's invariants.
    pub proved: Invariant,
    /// How many obligations are open.
    pub goals: usize,
    pub open: Obligation,
    /// A state that satisfies all lemmas so far, and the step from it if that is what goes wrong.
    pub states: Vec<State>,
    pub witnesses: Witnesses,
    /// Those whose values there are enough for it to go wrong.
    pub variables: Vec<usize>,
}

#[derive(Clone)]
pub enum Obligation {
    /// The model's own: its properties, definedness and deadlock.
    Safety,
    Shapes,
    Lemma(Lemma),
}

/// A conjunct as TLA+, with what its module must provide.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Wording {
    pub text: String,
    /// The standard modules that are needed, and that the spec does not extend.
    pub instances: Vec<&'static str>,
    pub needs_integers: bool,
}

/// How far a type reaches beyond the values that have been seen. Each has every member of a sort.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cover {
    Members,
    /// Also all greater numbers, and all longer sequences.
    Unbounded,
}

pub struct Readings {
    /// By variable.
    pub types: Vec<Wording>,
    /// Any of them may be false.
    pub guesses: Vec<Wording>,
}

impl Wording {
    /// The same formula as one conjunct, whatever its form.
    pub fn whole(&self) -> Wording {
        Wording { text: format!("~~({})", self.text.replace('\n', "\n   ")), ..self.clone() }
    }
}

/// Puts lemmas and invariants into TLA+.
pub trait Scribe: Sync {
    /// The invariant is k-inductive, or without a `k` only a part of one that may be.
    fn proof(&self, invariant: &Invariant, k: Option<usize>) -> Proof;
    /// Only the type conjuncts of some variables.
    fn types(&self, invariant: &Invariant, variables: &[usize]) -> Proof;
    /// For a lemma that goes with the shapes and sorts of this invariant.
    fn lemma(&self, lemma: &Lemma, invariant: &Invariant) -> String;
    /// That a name has a shape or one like it, in words that mean something at every size.
    fn covering(&self, name: &str, shape: &Shape, extent: Cover) -> Wording;
    /// What an invariant may say at other sizes. `is_cut` says that its numbers and lengths had bounds.
    fn readings(&self, invariant: &Invariant, is_cut: bool) -> Readings;
    /// Their conjunction with the model's invariants, as an invariant for all sizes.
    fn general(&self, conjuncts: &[Wording]) -> Proof;
}
