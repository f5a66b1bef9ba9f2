//! Interned strings, ordered as TLC orders them: by first appearance in the user's files.

use super::items::mix;
use foldhash::HashMap;
use std::cmp::Ordering;
use std::sync::Mutex;

/// Compare only strings of one [`Strings`].
#[derive(Clone, Copy)]
pub struct Str(&'static Word);

struct Word {
    rank: u32,
    fingerprint: u64,
    text: Box<str>,
}

/// The rank of strings that are computed while checking. They are ordered by their text, because
/// the order in which they first appear would depend on the engine and on thread timing.
const COMPUTED: u32 = u32::MAX;

/// Words live as long as the process, which makes a string free to copy between threads.
#[derive(Default)]
pub struct Strings {
    words: Mutex<HashMap<&'static str, Str>>,
}

impl Strings {
    /// Interns the words of a source file, after all those seen so far.
    pub fn appear(&self, words: &[impl AsRef<str>]) {
        for word in words {
            self.intern(word.as_ref(), |seen| seen as u32);
        }
    }

    pub fn get(&self, text: &str) -> Str {
        self.intern(text, |_| COMPUTED)
    }

    /// Every string so far, ascending.
    pub fn all(&self) -> Vec<Str> {
        let mut all: Vec<_> =
            self.words.lock().expect("interning does not panic").values().copied().collect();
        all.sort_unstable();
        all
    }

    fn intern(&self, text: &str, rank: impl FnOnce(usize) -> u32) -> Str {
        let mut words = self.words.lock().expect("interning does not panic");
        if let Some(&word) = words.get(text) {
            return word;
        }
        let fingerprint = text.bytes().fold(0, |hash, byte| mix(hash, byte.into()));
        let word = Word { rank: rank(words.len()), fingerprint, text: text.into() };
        let word = Str(Box::leak(Box::new(word)));
        words.insert(word.text(), word);
        word
    }
}

impl Str {
    pub fn text(self) -> &'static str {
        &self.0.text
    }

    pub fn fingerprint(self) -> u64 {
        self.0.fingerprint
    }

    /// A model value named like `A_x` has the type `A`, and cannot be compared with other types.
    pub fn model_type(self) -> Option<u8> {
        match self.text().as_bytes() {
            [letter, b'_', _, ..] => Some(*letter),
            _ => None,
        }
    }
}

impl PartialEq for Str {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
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
