//! Reachable states, with each value of a variable stored once.

use crate::value::Value;

/// The first state is an initial one.
pub struct Sample {
    /// By variable.
    pub values: Vec<Vec<Value>>,
    /// State after state, the index of each variable's value.
    pub rows: Vec<u32>,
    /// Whether there are no other reachable states.
    pub is_complete: bool,
}

impl Sample {
    pub fn states(&self) -> std::slice::ChunksExact<'_, u32> {
        self.rows.chunks_exact(self.values.len().max(1))
    }
}
