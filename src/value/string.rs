//! Interned strings, ordered as TLC orders them: by when they are first interned.

use super::items::mix;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard};
use triomphe::Arc;

/// Compare only strings of one [`Strings`].
#[derive(Clone)]
pub struct Str(Arc<Word>);

struct Word {
    rank: u32,
    fingerprint: u64,
    text: Box<str>,
}

/// The rank of strings that are computed while checking. They are ordered by their text, because
/// the order in which they first appear would depend on the engine and on thread timing.
const COMPUTED: u32 = u32::MAX;

#[derive(Default)]
pub struct Strings {
    table: Mutex<Table>,
    hasher: RandomState,
}

#[derive(Default)]
struct Table {
    words: HashTable<Str>,
    is_sealed: bool,
}

impl Strings {
    /// Interns the words of a source file, after all those seen so far.
    pub fn appear(&self, words: &[impl AsRef<str>]) {
        for word in words {
            self.intern(word.as_ref(), true);
        }
    }

    /// Fixes the order of all strings, also of those that are yet to be computed. A text that is
    /// read from now on cannot change what `CHOOSE` takes.
    pub fn seal(&self) {
        self.table().is_sealed = true;
    }

    pub fn get(&self, text: &str) -> Str {
        self.intern(text, false)
    }

    /// Every string so far, ascending.
    pub fn all(&self) -> Vec<Str> {
        let mut all: Vec<_> = self.table().words.iter().cloned().collect();
        all.sort_unstable();
        all
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().expect("interning does not panic")
    }

    fn intern(&self, text: &str, is_written: bool) -> Str {
        let Table { words, is_sealed } = &mut *self.table();
        let rank = if is_written && !*is_sealed { words.len() as u32 } else { COMPUTED };
        let hash = |text: &str| self.hasher.hash_one(text);
        let entry = words.entry(hash(text), |word| word.text() == text, |word| hash(word.text()));
        let new = || {
            let fingerprint = text.bytes().fold(0, |hash, byte| mix(hash, byte.into()));
            Str(Arc::new(Word { rank, fingerprint, text: text.into() }))
        };
        entry.or_insert_with(new).get().clone()
    }
}

impl Str {
    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// A number with a fraction is read from a file as the model value that has its digits for a name.
    pub fn is_fraction(&self) -> bool {
        let digits =
            |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let parts = self.text().trim_start_matches('-').split_once('.');
        parts.is_some_and(|(whole, fraction)| digits(whole) && digits(fraction))
    }

    /// A model value named like `A_x` has the type `A`, and cannot be compared with other types.
    pub fn model_type(&self) -> Option<u8> {
        match self.text().as_bytes() {
            [letter, b'_', _, ..] => Some(*letter),
            _ => None,
        }
    }
}

impl PartialEq for Str {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq::<Word>(&*self.0, &*other.0)
    }
}

impl Eq for Str {}

impl Ord for Str {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        self.0.rank.cmp(&other.0.rank).then_with(|| self.text().cmp(other.text()))
    }
}

impl PartialOrd for Str {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
