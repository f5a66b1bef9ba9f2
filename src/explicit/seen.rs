//! The set of fingerprints seen, in parts by their top bits. Workers fill different parts at once
//! without locks, and a part grows alone, so there is never a second copy of the whole.

use super::system::Arrival;

pub const PARTS: usize = 256;

pub struct Seen {
    pub parts: Vec<Part>,
}

/// Open addressing with linear probing. 0 marks a free slot.
pub struct Part {
    slots: Vec<u64>,
    len: usize,
}

#[inline]
pub fn part_of(fingerprint: u64) -> usize {
    (fingerprint >> (64 - PARTS.ilog2())) as usize
}

impl Seen {
    pub fn new() -> Seen {
        Seen { parts: (0..PARTS).map(|_| Part { slots: vec![0; 4], len: 0 }).collect() }
    }

    #[inline]
    pub fn contains(&self, fingerprint: u64) -> bool {
        let part = &self.parts[part_of(fingerprint)];
        part.slots[part.place(fingerprint.max(1))] != 0
    }

    /// Loads the slots in a loop without branches, so that their cache misses overlap.
    #[inline]
    pub fn warm(&self, fingerprints: impl Iterator<Item = u64>) {
        let first = |fingerprint| self.parts[part_of(fingerprint)].first_slot(fingerprint);
        std::hint::black_box(fingerprints.map(first).fold(0, u64::wrapping_add));
    }
}

/// Enters the arrivals that belong in some parts, of which the first has the index `first`. Says
/// for each arrival whether it is new there; `own` is room to work in.
pub fn enter(
    (parts, first): (&mut [Part], usize),
    arrivals: &[Arrival],
    own: &mut Vec<usize>,
    is_new: &mut Vec<bool>,
) {
    let part = |at: usize| part_of(arrivals[at].fingerprint).wrapping_sub(first);
    // Whether an arrival belongs here cannot be predicted, so this has no branch on it.
    own.resize(arrivals.len(), 0);
    let mut count = 0;
    for at in 0..arrivals.len() {
        own[count] = at;
        count += usize::from(part(at) < parts.len());
    }
    let slots = own[..count].iter().map(|&at| parts[part(at)].first_slot(arrivals[at].fingerprint));
    std::hint::black_box(slots.fold(0, u64::wrapping_add));
    is_new.resize(arrivals.len(), false);
    for &at in &own[..count] {
        is_new[at] = parts[part(at)].insert(arrivals[at].fingerprint);
    }
}

impl Part {
    #[inline]
    fn first_slot(&self, fingerprint: u64) -> u64 {
        self.slots[fingerprint as usize & (self.slots.len() - 1)]
    }

    #[inline]
    fn place(&self, fingerprint: u64) -> usize {
        let mask = self.slots.len() - 1;
        let mut place = fingerprint as usize & mask;
        while self.slots[place] != fingerprint && self.slots[place] != 0 {
            place = (place + 1) & mask;
        }
        place
    }

    /// Returns whether it is new.
    #[inline]
    fn insert(&mut self, fingerprint: u64) -> bool {
        let place = self.place(fingerprint.max(1));
        if self.slots[place] != 0 {
            return false;
        }
        self.slots[place] = fingerprint.max(1);
        self.len += 1;
        if self.len * 8 > self.slots.len() * 5 {
            self.grow();
        }
        true
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![0; 2 * self.slots.len()];
        for fingerprint in std::mem::replace(&mut self.slots, larger) {
            if fingerprint != 0 {
                let place = self.place(fingerprint);
                self.slots[place] = fingerprint;
            }
        }
    }
}
