//! The instances that it has taken to make a term or a formula. Their number is its *age*, so terms
//! that have been made together are no older together than alone.

use itertools::Itertools;
use smallvec::SmallVec;

/// Their numbers, ascending.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Lineage(SmallVec<[u32; 10]>);

impl Lineage {
    pub fn of(instance: usize) -> Lineage {
        Lineage([instance as u32].into_iter().collect())
    }

    /// Of an age, with no instances.
    pub fn delayed(age: u32) -> Lineage {
        Lineage((0..age).rev().map(|step| u32::MAX - step).collect())
    }

    pub fn age(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn with(&self, other: &Lineage) -> Lineage {
        Lineage(self.0.iter().merge(&other.0).dedup().copied().collect())
    }
}
