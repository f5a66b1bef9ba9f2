//! All that decides which states a search finds. Two searches can share their work only if it is the same.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A hash of each input, by the name that a message gives it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Identity(BTreeMap<String, String>);

impl Identity {
    /// The way in which lines end is no part of a text.
    pub fn add(&mut self, name: &str, text: &str) {
        let (mut hasher, hash) = (blake3::Hasher::new(), self.0.entry(name.into()).or_default());
        for line in std::iter::once(&**hash).chain(text.trim_start_matches('\u{feff}').lines()) {
            hasher.update(line.as_bytes()).update(b"\n");
        }
        *hash = hasher.finalize().to_hex()[..32].into();
    }

    /// The inputs that differ, if any do.
    pub fn difference(&self, other: &Identity) -> Option<String> {
        let names = self.0.keys().merge(other.0.keys()).dedup();
        let names = names.filter(|&name| self.0.get(name) != other.0.get(name)).join(", ");
        Some(names).filter(|names| !names.is_empty())
    }
}
