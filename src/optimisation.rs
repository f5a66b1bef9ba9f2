//! The optimisations that `--without` can switch off. None may change a verdict.
//!
//! Several choose between two encodings by size. Switching one off sends small specs down the path
//! that otherwise only large ones take, which is how the differential tests reach it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "engines", derive(clap::ValueEnum))]
pub enum Optimisation {
    /// Reuse the result of an expression where what it reads is the same, in both engines
    Memos,
    /// Keep an integer or a record with few values as a choice among them
    Choices,
    /// Split a symbolic element of a set into its values, in place of keeping a slot
    Splitting,
    /// Encode narrow integers bit by bit
    Bits,
    /// Count the members of a set in unary
    Counters,
    /// Expand a small quantifier, in place of giving it a witness
    Expansion,
    /// Go through a small set as it is written, in place of narrowing it by the rewriting rules
    Enumeration,
    /// Take one subset for a quantifier over many, where the solver shows that it serves
    Elimination,
    /// Encode an invariant, in place of having the solver list the values that it reads
    Invariants,
    /// Keep the branches of an action apart until its end
    Branches,
    /// Ask the solver for the values that no behaviour has, and drop them
    Pruning,
    /// Derive the pairs of values that no state has, and encode each step by them
    Facts,
    /// Drop steps that change nothing
    Stuttering,
    /// Put independent actions in a fixed order
    Ordering,
    /// Try steps that take many actions at once, once 14 are cleared
    Relaxation,
    /// In a proof, learn lemmas by IC3
    Ic3,
    /// In a proof, look for short clauses that a sample of states satisfies
    Clauses,
    /// Give formulas without integers to CaDiCaL, if it is built in, in place of Z3
    Cadical,
    /// Keep the values and fingerprints of an explicit search in memory from one round to the next
    Memory,
    /// Give the first of several searches the cores to itself for a while
    Delays,
}

/// The optimisations that are on; by default, all.
#[derive(Clone, Copy, Default)]
pub struct Optimisations {
    off: u32,
}

impl Optimisations {
    pub fn without(list: &[Optimisation]) -> Self {
        Optimisations { off: list.iter().fold(0, |off, &one| off | 1 << one as u32) }
    }

    pub fn and_without(self, one: Optimisation) -> Self {
        Optimisations { off: self.off | 1 << one as u32 }
    }

    #[inline]
    pub fn has(self, optimisation: Optimisation) -> bool {
        self.off & 1 << optimisation as u32 == 0
    }

    /// How long a search waits before it starts beside another.
    pub fn delay(self, usual: std::time::Duration) -> std::time::Duration {
        if self.has(Optimisation::Delays) { usual } else { std::time::Duration::ZERO }
    }

    /// The size up to which an optimisation applies.
    #[inline]
    pub fn up_to(self, optimisation: Optimisation, usual: usize) -> usize {
        if self.has(optimisation) { usual } else { 1 }
    }
}
