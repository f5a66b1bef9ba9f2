//! Finds a node by its contents. Most are found without a lock, and so without a write to memory
//! that another worker reads.

use super::{Padded, Word};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};

const SHARDS: usize = 64;
const FIRST_SLOTS: usize = 8;

/// Open addressing with linear probing. A slot is a hash above a word, or 0 while it is free. Between
/// two collections it is written once, under its shard's lock, and after its node.
type Slots = Arc<[AtomicU64]>;

/// With the number of its nodes.
type Shard = Mutex<(Slots, usize)>;

pub struct Index {
    shards: Box<[Padded<Shard>]>,
}

/// The slots as one worker last saw them. Those that have been outgrown only lack some nodes.
pub struct View([Option<Slots>; SHARDS]);

impl Default for View {
    fn default() -> Self {
        View([const { None }; SHARDS])
    }
}

fn free_slots(count: usize) -> Slots {
    (0..count).map(|_| AtomicU64::new(0)).collect()
}

/// The node that passes the test, or else the free slot for it.
#[inline]
fn probe(slots: &[AtomicU64], hash: u32, is_it: impl Fn(Word) -> bool) -> Result<Word, &AtomicU64> {
    let mut place = (u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
    loop {
        let slot = &slots[place & (slots.len() - 1)];
        match slot.load(Acquire) {
            0 => return Err(slot),
            entry if (entry >> 32) as u32 == hash && is_it(Word(entry as u32)) => {
                return Ok(Word(entry as u32));
            }
            _ => place += 1,
        }
    }
}

fn entries(slots: &[AtomicU64]) -> impl Iterator<Item = u64> {
    slots.iter().map(|slot| slot.load(Acquire)).filter(|&entry| entry != 0)
}

/// They are not there yet.
fn insert(slots: &[AtomicU64], entries: impl IntoIterator<Item = u64>) {
    for entry in entries {
        if let Err(free) = probe(slots, (entry >> 32) as u32, |_| false) {
            free.store(entry, Release);
        }
    }
}

fn doubled(slots: &[AtomicU64]) -> Slots {
    let larger = free_slots(2 * slots.len());
    insert(&larger, entries(slots));
    larger
}

impl Index {
    pub fn new() -> Index {
        Index {
            shards: (0..SHARDS).map(|_| Padded(Mutex::new((free_slots(FIRST_SLOTS), 0)))).collect(),
        }
    }

    /// The slots stay, as they will fill again. No [`View`] from before may be used.
    pub fn retain(&self, keep: impl Fn(Word) -> bool) {
        for shard in &self.shards {
            let (slots, len) = &mut *shard.0.lock().expect("interning does not panic");
            let kept: Vec<_> = entries(slots).filter(|&entry| keep(Word(entry as u32))).collect();
            slots.iter().for_each(|slot| slot.store(0, Release));
            *len = kept.len();
            insert(slots, kept);
        }
    }

    /// The node with this hash that passes the test; if there is none, the one that `make` makes.
    #[inline(never)]
    pub fn intern(
        &self,
        view: &mut View,
        hash: u32,
        is_it: impl Fn(Word) -> bool,
        make: impl FnOnce() -> Option<Word>,
    ) -> Option<Word> {
        let shard = (hash >> (32 - SHARDS.ilog2())) as usize;
        let seen = &mut view.0[shard];
        if let Some(Ok(word)) = seen.as_ref().map(|slots| probe(slots, hash, &is_it)) {
            return Some(word);
        }
        let (slots, len) = &mut *self.shards[shard].0.lock().expect("interning does not panic");
        if *len * 8 >= slots.len() * 5 {
            *slots = doubled(slots);
        }
        if seen.as_ref().is_none_or(|seen| !Arc::ptr_eq(seen, slots)) {
            *seen = Some(slots.clone());
        }
        probe(slots, hash, is_it).map(Some).unwrap_or_else(|free| {
            let word = make()?;
            free.store(u64::from(hash) << 32 | u64::from(word.0), Release);
            *len += 1;
            Some(word)
        })
    }
}
