//! What holds, and all that this rests on.

use super::Trace;
use crate::source::Span;
use crate::value::Value;
use std::sync::Arc;

#[derive(Debug)]
pub struct Extent {
    pub claim: Claim,
    /// Each leaves out some behaviours.
    pub bounds: Vec<Bound>,
    /// Each covers all behaviours, if what the user has declared is true.
    pub reductions: Vec<Reduction>,
    /// Without it, the claim is about the model's own constants.
    pub generality: Option<Generality>,
}

/// The constants that a proof for all sizes covers.
#[derive(Debug)]
pub struct Generality {
    /// Each is any finite set of new names that is not empty.
    pub sorts: Vec<Arc<str>>,
    /// What each constant that is built from them ranges over, as TLA+.
    pub ranges: Vec<String>,
    /// Whether the spec's assumptions narrow any of those.
    pub is_narrowed: bool,
    pub rules_out_deadlock: bool,
}

#[derive(Debug)]
pub enum Claim {
    /// The model names no behaviour.
    Assumptions,
    /// It asks only for goals, which have their witnesses.
    Reach,
    Behaviours(Behaviours),
    Suite(Suite),
    Inductive {
        name: String,
        k: usize,
        implied: Vec<Arc<str>>,
    },
    Proved(Box<Theorem>),
    /// An FSP process has none of these faults.
    Process {
        name: Arc<str>,
        faults: Vec<&'static str>,
        is_fair: bool,
        minimal_size: Option<u64>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Behaviours {
    /// Whether there is an initial state.
    pub exist: bool,
    pub has_safety: bool,
    pub has_liveness: bool,
}

/// Behaviours to test an implementation with.
#[derive(Debug)]
pub struct Suite {
    pub aim: Aim,
    pub traces: Vec<Trace>,
    /// Whether there are no others that differ from these.
    pub is_whole: bool,
    /// The number of actions or transitions.
    pub covers: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Random,
    Goal,
    Actions,
    Transitions,
}

#[derive(Debug)]
pub struct Theorem {
    /// Each with whether only its safety part is proved.
    pub properties: Vec<(Arc<str>, bool)>,
    pub rules_out_deadlock: bool,
    /// The definitions that lemmas were taken from, though nobody had named them.
    pub borrowed: Vec<Arc<str>>,
    pub proof: Proof,
}

/// A k-inductive invariant, as text.
#[derive(Debug)]
pub struct Proof {
    pub name: String,
    pub definitions: String,
    /// The definitions, in a module that extends the spec.
    pub module: String,
    pub k: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Of a behaviour, or of a lasso with the step that closes it.
    Length(usize),
    /// The size of the sequences and sets that are picked freely.
    MaxLen(usize),
    Constraint(Arc<str>),
    ActionConstraint(Arc<str>),
    Simulation {
        runs: u64,
        length: usize,
    },
    /// The spec draws values at random.
    Draws,
    /// The spec has ended the search.
    Exit,
}

#[derive(Debug)]
pub enum Reduction {
    View(Arc<str>),
    /// With the place that keeps it from being shown to be real, if one does.
    Symmetry(Arc<str>, Option<Span>),
    /// Each is of values that the spec is shown to treat alike.
    Sorts(Vec<Vec<Value>>),
}

impl Extent {
    pub fn new(claim: Claim, bounds: impl IntoIterator<Item = Bound>) -> Extent {
        Extent {
            claim,
            bounds: bounds.into_iter().collect(),
            reductions: Vec::new(),
            generality: None,
        }
    }

    /// Whether it covers every behaviour.
    pub fn is_complete(&self) -> bool {
        self.bounds.is_empty()
    }

    pub fn length(&self) -> Option<usize> {
        self.bounds.iter().find_map(|bound| match bound {
            Bound::Length(length) => Some(*length),
            _ => None,
        })
    }

    pub fn max_len(&self) -> Option<usize> {
        self.bounds.iter().find_map(|bound| match bound {
            Bound::MaxLen(most) => Some(*most),
            _ => None,
        })
    }

    pub fn add(&mut self, bounds: impl IntoIterator<Item = Bound>) {
        for bound in bounds {
            if !self.bounds.contains(&bound) {
                self.bounds.push(bound);
            }
        }
    }
}

impl Proof {
    /// To be resolved in the scope of the spec.
    pub fn expression(&self) -> String {
        format!("LET\n{}IN {}", self.definitions, self.name)
    }
}
