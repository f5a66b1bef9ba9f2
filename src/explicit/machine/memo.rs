//! The results of some instructions, by the words that they all read. Keys are compared in full.
//!
//! The table is direct-mapped, and grows while it fills. One that saves less work than it costs
//! is dropped for a while, for longer each time.

use crate::explicit::heap::{Word, stir};

const FIRST_SLOTS: usize = 8;
const MAX_SLOTS: usize = 1 << 17;
/// Up to this size a table grows on trust; a larger one no longer stays in the nearest caches.
const TRUSTED_SLOTS: usize = 1 << 10;
const REVIEW_MISSES: u32 = 1 << 10;

#[derive(Default)]
pub struct Memo {
    /// Each slot is a key, and then a result or [`Word::UNSET`] for each column.
    words: Vec<Word>,
    columns: usize,
    mask: usize,
    /// The calls that are still to go past the table.
    rest: u32,
    filled: u32,
    hits: u64,
    misses: u32,
    /// What the misses cost.
    work: u64,
    setbacks: u32,
    has_paid: bool,
}

#[inline]
fn hash(key: &[Word]) -> usize {
    (key.iter().copied().fold(0, stir) >> 40) as usize
}

impl Memo {
    pub fn new(columns: usize) -> Memo {
        Memo { columns, ..Memo::default() }
    }

    /// Whether this call is to go past the table.
    #[inline(always)]
    pub fn is_resting(&mut self) -> bool {
        self.rest.checked_sub(1).map(|rest| self.rest = rest).is_some()
    }

    #[inline(always)]
    pub fn get(&mut self, key: &[Word], column: usize) -> Option<Word> {
        let start = (hash(key) & self.mask) * (key.len() + self.columns);
        let (&result, known) = self.words.get(start..=start + key.len() + column)?.split_last()?;
        if result == Word::UNSET || key.iter().zip(known).any(|(word, known)| known != word) {
            return None;
        }
        self.hits += 1;
        Some(result)
    }

    /// `room` is the number of words that all of a worker's tables may still take.
    pub fn put(
        &mut self,
        key: &[Word],
        (column, result): (usize, Word),
        work: u64,
        room: &mut usize,
    ) {
        self.misses += 1;
        self.work += work;
        if self.misses == REVIEW_MISSES * self.columns as u32 && !self.review(key.len()) {
            *room += self.words.len();
            let setbacks = self.setbacks + 1;
            *self = Memo {
                rest: REVIEW_MISSES << (3 + setbacks).min(16),
                setbacks,
                ..Memo::new(self.columns)
            };
            return;
        }
        let slots = self.mask + 1;
        let most = if self.has_paid { MAX_SLOTS } else { TRUSTED_SLOTS };
        if self.words.is_empty() {
            self.resize(FIRST_SLOTS, key.len(), room);
        } else if self.is_crowded() && slots < most && *room > self.words.len() {
            self.resize(2 * slots, key.len(), room);
        }
        self.slot(key)[column] = result;
    }

    pub fn clear(&mut self) {
        self.words.fill(Word::UNSET);
        self.filled = 0;
    }

    /// Two keys that keep displacing each other show as misses, not as filled slots.
    fn is_crowded(&self) -> bool {
        let slots = self.mask + 1;
        self.filled as usize > slots / 4 || self.misses as usize > slots * self.columns
    }

    /// Whether the table is worth keeping.
    fn review(&mut self, key_length: usize) -> bool {
        let saved = self.hits * (self.work / u64::from(self.misses));
        let distance = if self.mask < TRUSTED_SLOTS { 2 } else { 6 };
        let spent = (self.hits + 2 * u64::from(self.misses)) * (distance + key_length as u64);
        // A young table has had no time to pay, so any sign of hits will do.
        let allowance = if self.mask < 16 * TRUSTED_SLOTS { 4 } else { 1 };
        self.has_paid = saved * allowance > spent;
        (self.hits, self.misses, self.work) = (0, 0, 0);
        self.has_paid
    }

    fn resize(&mut self, slots: usize, key_length: usize, room: &mut usize) {
        let width = key_length + self.columns;
        let old = std::mem::replace(&mut self.words, vec![Word::UNSET; slots * width]);
        *room = (*room + old.len()).saturating_sub(self.words.len());
        (self.mask, self.filled) = (slots - 1, 0);
        for (key, results) in old.chunks_exact(width).map(|slot| slot.split_at(key_length)) {
            if !is_free(results) {
                self.slot(key).copy_from_slice(results);
            }
        }
    }

    /// The results for a key, which displaces any other.
    fn slot(&mut self, key: &[Word]) -> &mut [Word] {
        let width = key.len() + self.columns;
        let (known, results) =
            self.words[(hash(key) & self.mask) * width..][..width].split_at_mut(key.len());
        if known.iter().ne(key) {
            self.filled += u32::from(is_free(results));
            known.copy_from_slice(key);
            results.fill(Word::UNSET);
        }
        results
    }
}

fn is_free(results: &[Word]) -> bool {
    results.iter().all(|&result| result == Word::UNSET)
}
