//! Names in nested scopes, found in constant time however many there are.

use foldhash::HashMap;
use std::sync::Arc;

/// A name hides the earlier ones of its spelling, until it is taken off again.
pub struct Stack<T> {
    /// Each with the position of the entry that it hides.
    entries: Vec<(Arc<str>, T, Option<usize>)>,
    innermost: HashMap<Arc<str>, usize>,
}

impl<T> Default for Stack<T> {
    fn default() -> Self {
        Stack { entries: Vec::new(), innermost: HashMap::default() }
    }
}

impl<T> Stack<T> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn push(&mut self, name: Arc<str>, value: T) {
        let hidden = self.innermost.insert(name.clone(), self.entries.len());
        self.entries.push((name, value, hidden));
    }

    pub fn extend(&mut self, entries: impl IntoIterator<Item = (Arc<str>, T)>) {
        entries.into_iter().for_each(|(name, value)| self.push(name, value));
    }

    /// Takes off all but the first `length` entries, and returns them in order.
    pub fn split_off(&mut self, length: usize) -> Vec<(Arc<str>, T)> {
        for (name, _, hidden) in self.entries[length..].iter().rev() {
            match hidden {
                Some(position) => self.innermost.insert(name.clone(), *position),
                None => self.innermost.remove(name),
            };
        }
        self.entries.drain(length..).map(|(name, value, _)| (name, value)).collect()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.innermost.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        Some(&self.entries[self.position(name)?].1)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut T> {
        let position = self.position(name)?;
        Some(&mut self.entries[position].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.entries.iter().map(|(name, value, _)| (&**name, value))
    }
}
