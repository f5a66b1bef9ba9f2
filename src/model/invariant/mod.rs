//! An inductive invariant as `prove` finds it: the shape of each variable, and lemmas.

mod hints;
mod lemma;
mod shape;

pub use hints::{Candidate, Hints};
pub use lemma::{Atom, Count, Cube, Lemma, Literal, Place};
pub use shape::{Interval, Shape};

use super::Sorts;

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
