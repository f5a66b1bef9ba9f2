//! What a spec can learn of itself while it is checked, and what it has done to the world so far.
//! All copies of a program share this.

use super::{DefId, ExprId};
use crate::source::Sources;
use crate::value::Value;
use foldhash::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

#[derive(Default)]
pub struct Outline {
    pub sources: Sources,
    /// The root module's definitions, by name.
    pub definitions: HashMap<Arc<str>, DefId>,
    /// The initial predicate and the next-state action, once the model has them.
    pub behaviour: OnceLock<[ExprId; 2]>,
    record: Mutex<Record>,
}

#[derive(Default)]
pub struct Record {
    /// The constants whose evaluation has written a file or run a program, which must not happen twice.
    pub once: HashMap<ExprId, Value>,
    /// The last result of each program that was run, by its operands.
    pub results: HashMap<Vec<Value>, Value>,
    /// By the name of the file.
    pub logs: std::collections::BTreeMap<String, Log>,
}

/// The entries of a file, each with the line that it starts on.
pub type Log = Vec<(usize, Value)>;

impl Outline {
    pub fn new(sources: Sources, definitions: HashMap<Arc<str>, DefId>) -> Outline {
        Outline { sources, definitions, ..Outline::default() }
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().expect("keeping a value does not panic")
    }
}
