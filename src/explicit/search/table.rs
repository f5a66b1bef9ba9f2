//! The fingerprints of one part that are in memory: open addressing with linear probing. The byte that
//! tells the part is the same for all, so a slot has its status there.

use super::seen::place_of;
use crate::explicit::fingerprint::Fingerprint;

const STATUS_SHIFT: u32 = 56;
const FREE: u8 = 0;
const UNSAVED: u8 = 1;
const SAVED: u8 = 2;
const FIRST_SLOTS: usize = 4;

pub struct Table {
    slots: Vec<Fingerprint>,
    len: usize,
    unsaved: usize,
    /// It grows past this many slots only if one round would fill it.
    most: usize,
    /// The length past which it grows.
    limit: usize,
}

#[inline]
fn status(slot: Fingerprint) -> u8 {
    (slot.high >> STATUS_SHIFT) as u8
}

#[inline]
fn with_top(fingerprint: Fingerprint, byte: u8) -> Fingerprint {
    let high = fingerprint.high & ((1 << STATUS_SHIFT) - 1) | u64::from(byte) << STATUS_SHIFT;
    Fingerprint { high, ..fingerprint }
}

/// How many fingerprints so many slots take well.
fn capacity(slots: usize) -> usize {
    slots / 3 * 2
}

impl Table {
    /// The parts begin at different sizes, or all would double in the same round.
    pub fn new(bytes: u64, part: usize) -> Table {
        let most = ((bytes / Fingerprint::BYTES as u64) as usize).max(4 * FIRST_SLOTS);
        let mut table = Table { slots: Vec::new(), len: 0, unsaved: 0, most, limit: 0 };
        table.resize(FIRST_SLOTS + part % FIRST_SLOTS);
        table
    }

    /// Reads the slot where a search for it begins.
    #[inline]
    pub fn touch(&self, fingerprint: Fingerprint) -> u64 {
        self.slots[place_of(fingerprint, self.slots.len())].high
    }

    /// Its slot, or else the free one for it.
    #[inline]
    fn place(&self, fingerprint: Fingerprint) -> usize {
        let (mut place, key) = (place_of(fingerprint, self.slots.len()), with_top(fingerprint, 0));
        while status(self.slots[place]) != FREE && with_top(self.slots[place], 0) != key {
            place = if place + 1 == self.slots.len() { 0 } else { place + 1 };
        }
        place
    }

    #[inline]
    pub fn contains(&self, fingerprint: Fingerprint) -> bool {
        status(self.slots[self.place(fingerprint)]) != FREE
    }

    /// Returns whether it is new.
    #[inline]
    pub fn insert(&mut self, fingerprint: Fingerprint) -> bool {
        let place = self.place(fingerprint);
        if status(self.slots[place]) != FREE {
            return false;
        }
        self.slots[place] = with_top(fingerprint, UNSAVED);
        (self.len, self.unsaved) = (self.len + 1, self.unsaved + 1);
        if self.len > self.limit {
            let (slots, twice) = (self.slots.len(), 2 * self.slots.len());
            self.resize(if slots < self.most { twice.min(self.most) } else { twice });
        }
        true
    }

    /// For one that is in the table, and not marked.
    pub fn mark_saved(&mut self, fingerprint: Fingerprint) {
        let place = self.place(fingerprint);
        self.slots[place] = with_top(fingerprint, SAVED);
        self.unsaved -= 1;
    }

    pub fn unsaved(&self) -> usize {
        self.unsaved
    }

    /// Those that were not saved, ascending. They count as saved from now on.
    pub fn save(&mut self, part: usize) -> Vec<Fingerprint> {
        let mut taken = Vec::with_capacity(std::mem::take(&mut self.unsaved));
        for slot in self.slots.iter_mut().filter(|slot| status(**slot) == UNSAVED) {
            taken.push(with_top(*slot, part as u8));
            *slot = with_top(*slot, SAVED);
        }
        taken.sort_unstable();
        taken
    }

    /// Without the byte that tells the part.
    pub fn iter(&self) -> impl Iterator<Item = Fingerprint> {
        self.slots.iter().copied().filter(|&slot| status(slot) != FREE)
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.slots[..]) as u64
    }

    pub fn is_full(&self) -> bool {
        !self.has_room_for(self.len as u64)
    }

    pub fn has_room_for(&self, count: u64) -> bool {
        count <= capacity(self.most) as u64
    }

    pub fn reserve(&mut self, count: u64) {
        self.resize((2 * count as usize).clamp(FIRST_SLOTS, self.most));
    }

    pub fn clear(&mut self) {
        (self.len, self.unsaved) = (0, 0);
        self.slots.fill(Fingerprint::default());
        if self.slots.len() > self.most {
            self.resize(self.most);
        }
    }

    #[cold]
    fn resize(&mut self, slots: usize) {
        let old = std::mem::replace(&mut self.slots, vec![Fingerprint::default(); slots]);
        self.limit = if slots < self.most { capacity(slots) } else { slots / 8 * 7 };
        for slot in old.into_iter().filter(|&slot| status(slot) != FREE) {
            let place = self.place(slot);
            self.slots[place] = slot;
        }
    }
}
