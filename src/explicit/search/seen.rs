//! The set of fingerprints seen, in parts by their top bits. Workers fill different parts at once
//! without locks, and a part grows alone, so there is never a second copy of the whole.
//!
//! A set that has outgrown its memory is emptied into [`Runs`] on disk. What is then new to a table is
//! looked up there at once, unless a Bloom filter rules that out, so every answer is exact.

use super::run::Runs;
use super::table::Table;
use crate::explicit::crew::Crew;
use crate::explicit::disk::{Folder, Stored};
use crate::explicit::fingerprint::Fingerprint;
use crate::explicit::system::Explorer;
use std::io;
use std::ops::Range;
use std::sync::Arc;

pub const PARTS: usize = 256;

/// Of the memory of a set that is on disk, in percent.
const FILTERS_SHARE: u64 = 40;
/// The tables of other ranks' parts only spare sending repeats, most of which are of recent states.
const MAX_FOREIGN_BYTES: u64 = 48 << 20;

pub struct Seen {
    pub parts: Vec<Part>,
    pub runs: Runs,
    /// The parts that this process answers for.
    pub own: Range<usize>,
    /// The bytes for each of those.
    room: u64,
    /// Whether some fingerprints are on disk alone.
    has_spilled: bool,
}

pub struct Part {
    pub table: Table,
    /// Of the fingerprints that have left the table. Each sets some bits of one word.
    filter: Vec<u64>,
    /// What this round has added, if a round may have to be taken back.
    recent: Option<Vec<Fingerprint>>,
}

#[inline]
pub fn part_of(fingerprint: Fingerprint) -> usize {
    (fingerprint.high >> (64 - PARTS.ilog2())) as usize
}

/// Its place among so many, within its part. A greater fingerprint has no lesser place.
#[inline]
pub fn place_of(fingerprint: Fingerprint, places: usize) -> usize {
    ((u128::from(fingerprint.high << PARTS.ilog2()) * places as u128) >> 64) as usize
}

#[inline]
fn filter_bits(fingerprint: Fingerprint) -> u64 {
    (0..4).fold(0, |bits, field| bits | 1 << (fingerprint.low >> (6 * field) & 63))
}

impl Seen {
    /// Without `room`, in bytes, it grows for as long as it may.
    pub fn new(own: Range<usize>, room: Option<u64>, takes_back: bool) -> Seen {
        let (room, foreign) = (room.unwrap_or(u64::MAX), (PARTS - own.len()) as u64);
        let lent = if foreign == 0 { 0 } else { MAX_FOREIGN_BYTES.min(room / 4) };
        let room = (room - lent) / own.len() as u64;
        let part = |index| {
            let is_own = own.contains(&index);
            let table = Table::new(if is_own { room } else { lent / foreign }, index);
            Part { table, filter: Vec::new(), recent: (takes_back && is_own).then(Vec::new) }
        };
        let parts = (0..PARTS).map(part).collect();
        Seen { parts, runs: Runs::new(own.clone()), own, room, has_spilled: false }
    }

    /// Looks in memory only.
    #[inline]
    pub fn is_known(&self, fingerprint: Fingerprint) -> bool {
        self.parts[part_of(fingerprint)].table.contains(fingerprint)
    }

    /// Loads the slots in a loop without branches, so that their cache misses overlap.
    #[inline]
    pub fn warm(&self, fingerprints: impl Iterator<Item = Fingerprint>) {
        let first = |fingerprint| self.parts[part_of(fingerprint)].table.touch(fingerprint);
        std::hint::black_box(fingerprints.map(first).fold(0, u64::wrapping_add));
    }

    /// Ends a round. What one that is taken back has added is never saved.
    pub fn settle(&mut self, is_taken_back: bool) {
        if self.parts[self.own.start].recent.is_none() && self.own.len() == PARTS {
            return;
        }
        for (index, Part { table, recent, .. }) in self.parts.iter_mut().enumerate() {
            if let Some(recent) = recent {
                recent.iter().filter(|_| is_taken_back).for_each(|&one| table.mark_saved(one));
                recent.clear();
            } else if table.is_full() && !self.own.contains(&index) {
                table.clear();
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.parts[self.own.clone()].iter().any(|part| part.table.is_full())
    }

    /// Writes what is not on disk yet.
    pub fn save(&mut self, folder: &Folder, crew: &mut Crew<impl Explorer>) -> io::Result<()> {
        let parts = self.parts[self.own.clone()].iter_mut();
        self.runs.add(parts.map(|part| &mut part.table).collect(), folder, crew)
    }

    pub fn table_bytes(&self) -> u64 {
        self.parts[self.own.clone()].iter().map(|part| part.table.bytes()).sum()
    }

    /// Empties the tables, which must be saved. `bytes` is the most for them to take from now on.
    pub fn spill(&mut self, bytes: Option<u64>, crew: &mut Crew<impl Explorer>) {
        let bytes = bytes.map(|bytes| bytes / self.own.len() as u64);
        // The first time, the filters get their share.
        let room = if self.has_spilled { bytes } else { Some(bytes.unwrap_or(self.room)) };
        crew.share(
            true,
            self.parts[self.own.clone()].iter_mut().enumerate(),
            |_, (index, part)| part.spill(room, index),
        );
        self.has_spilled = true;
    }

    /// Takes over the files of a checkpoint, into the tables if they fit there.
    pub fn load(&mut self, files: &[Arc<Stored>]) -> io::Result<()> {
        let count =
            files.iter().map(|file| file.entry.bytes).sum::<u64>() / Fingerprint::BYTES as u64;
        let (room, parts) = (self.room, &mut self.parts[self.own.clone()]);
        // Filling a small table in ascending order would take quadratic time.
        let each = count.div_ceil(parts.len() as u64);
        self.has_spilled = !parts[0].table.has_room_for(each);
        for (index, part) in parts.iter_mut().enumerate() {
            if self.has_spilled { part.spill(Some(room), index) } else { part.table.reserve(each) }
        }
        files.iter().try_for_each(|file| {
            self.runs.open(file.clone(), |fingerprint| {
                let part = &mut self.parts[part_of(fingerprint)];
                if self.has_spilled {
                    note(&mut part.filter, fingerprint)
                } else if part.table.insert(fingerprint) {
                    part.table.mark_saved(fingerprint)
                }
            })
        })
    }
}

#[inline]
fn note(filter: &mut [u64], fingerprint: Fingerprint) {
    filter[place_of(fingerprint, filter.len())] |= filter_bits(fingerprint);
}

impl Part {
    fn spill(&mut self, mut room: Option<u64>, index: usize) {
        if let Some(room) = room.as_mut().filter(|_| self.filter.is_empty()) {
            let bytes = *room / 100 * FILTERS_SHARE;
            (self.filter, *room) = (vec![0; (bytes / 8).max(1) as usize], *room - bytes);
        }
        // A filter does not read the bits that tell the part.
        self.table.iter().for_each(|fingerprint| note(&mut self.filter, fingerprint));
        match room {
            Some(room) => self.table = Table::new(room, index),
            None => self.table.clear(),
        }
    }

    /// Nonzero if the filter rules it out.
    #[inline]
    fn missing_bits(&self, fingerprint: Fingerprint) -> u64 {
        let word = self.filter.get(place_of(fingerprint, self.filter.len()));
        filter_bits(fingerprint) & !word.copied().unwrap_or(0)
    }
}

/// Some parts, for one worker to fill.
pub struct Share<'s> {
    pub parts: &'s mut [Part],
    /// The index of the first.
    pub first: usize,
    pub runs: &'s Runs,
    /// Room to work in.
    pub places: Vec<usize>,
}

impl Share<'_> {
    /// Enters those of so many fingerprints that belong here, and says for each whether it is new.
    #[inline]
    pub fn enter(
        &mut self,
        count: usize,
        fingerprint: impl Fn(usize) -> Fingerprint,
        is_new: &mut Vec<bool>,
    ) -> io::Result<()> {
        let Share { parts, first, runs, places } = self;
        let part = |at: usize| part_of(fingerprint(at)).wrapping_sub(*first);
        // Whether a fingerprint belongs here cannot be predicted, so this has no branch on it.
        places.resize(count, 0);
        let mut own = 0;
        for at in 0..count {
            places[own] = at;
            own += usize::from(part(at) < parts.len());
        }
        let touch = |&at: &usize| {
            let (part, fingerprint) = (&parts[part(at)], fingerprint(at));
            part.table.touch(fingerprint) ^ part.missing_bits(fingerprint)
        };
        std::hint::black_box(places[..own].iter().map(touch).fold(0, u64::wrapping_add));
        is_new.resize(count, false);
        for &at in &places[..own] {
            let (part, fingerprint) = (&mut parts[part(at)], fingerprint(at));
            is_new[at] = part.table.insert(fingerprint);
            if !is_new[at] {
                continue;
            }
            if part.missing_bits(fingerprint) == 0 && runs.contain(fingerprint)? {
                part.table.mark_saved(fingerprint);
                is_new[at] = false;
            } else if let Some(recent) = &mut part.recent {
                recent.push(fingerprint);
            }
        }
        Ok(())
    }
}
