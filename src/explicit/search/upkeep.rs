//! What a search does between two rounds to keep within its memory, and to be able to go on later.

use super::Search;
use super::origins::Origins;
use super::queue::Queue;
use super::seen::Seen;
use crate::control::{Control, Counts, Hold};
use crate::explicit::cluster::Peers;
use crate::explicit::disk::{Checkpoint, Folder, Keeper, Snapshot};
use crate::explicit::system::Explorer;
use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

/// In percent of the memory that is free at the start. The rest is for the memos, the chunks of a
/// round, and what the allocator holds back.
const SEEN_SHARE: u64 = 50;
const HEAP_SHARE: u64 = 14;
const PARCELS_SHARE: u64 = 6;
/// Past this much of the limit, something else has taken memory, and the fingerprints give some up.
const TIGHT_SHARE: u64 = 85;
const LOOK_INTERVAL: Duration = Duration::from_millis(2);
/// A larger heap saves little work.
const MAX_HEAP: usize = 96 << 20;
const MAX_FILE: usize = 16 << 20;

/// Where a search may keep what it finds.
#[derive(Clone, Copy)]
pub struct Storage<'a> {
    /// The bytes that the process may have. With 0, all goes to the folder after each round.
    pub memory: u64,
    /// Without it, a search that outgrows those is stopped.
    pub folder: Option<&'a Folder>,
    pub peers: Option<&'a Peers>,
}

impl Storage<'_> {
    pub const UNLIMITED: Self = Storage { memory: u64::MAX, folder: None, peers: None };

    /// For a search that is not the check itself.
    pub fn in_memory(self) -> Self {
        Storage { memory: self.memory, ..Storage::UNLIMITED }
    }
}

pub struct Upkeep<'a> {
    folder: Option<&'a Folder>,
    limit: u64,
    looked_at: Instant,
    /// In bytes: for the fingerprints, for the heap with the states in it, and for parcels and origins.
    seen_room: u64,
    heap_room: usize,
    parcels_room: usize,
    /// Whether no round has run since the heap was collected.
    is_fresh: bool,
    keeper: Option<(Keeper<'a>, Hold)>,
    from: Option<Snapshot>,
    saved_at: Instant,
}

impl<'a> Upkeep<'a> {
    pub fn new(Storage { memory, folder, .. }: Storage<'a>, control: &Control) -> Self {
        let percent = memory.saturating_sub(crate::memory::resident()).max(memory / 4) / 100;
        let (keeper, from) = folder.and_then(Folder::claim).unzip();
        Upkeep {
            folder,
            limit: memory,
            looked_at: Instant::now(),
            seen_room: percent * SEEN_SHARE,
            heap_room: MAX_HEAP.min((percent * HEAP_SHARE) as usize),
            parcels_room: (percent * PARCELS_SHARE) as usize,
            is_fresh: true,
            keeper: keeper.map(|keeper| (keeper, control.hold())),
            from: from.flatten(),
            saved_at: Instant::now(),
        }
    }

    pub fn new_seen(&self, parts: Range<usize>) -> Seen {
        Seen::new(parts, self.folder.map(|_| self.seen_room), self.has_checkpoints())
    }

    pub fn has_checkpoints(&self) -> bool {
        self.keeper.is_some()
    }

    pub fn is_checkpoint_due(&self) -> bool {
        self.keeper.as_ref().is_some_and(|keeper| self.saved_at.elapsed() >= keeper.0.interval)
    }

    pub fn disk(&self) -> u64 {
        self.folder.map_or(0, Folder::used)
    }

    /// The chunks for a round to take a part of the heap's room, if so many have taken so many bytes.
    pub fn round_size(&self, chunks: u64, bytes: usize) -> u64 {
        (chunks.saturating_mul(self.heap_room as u64 / 3) / bytes.max(1) as u64).max(1)
    }

    fn is_tight(&mut self) -> bool {
        if self.looked_at.elapsed() < LOOK_INTERVAL {
            return false;
        }
        self.looked_at = Instant::now();
        crate::memory::resident_near(self.limit) > self.limit / 100 * TIGHT_SHARE
    }

    fn file_size(&self) -> usize {
        (self.parcels_room / 4).clamp(1, MAX_FILE)
    }
}

impl<E: Explorer> Search<'_, E> {
    pub(super) fn heap_bytes(&self) -> usize {
        self.crew.explorers[0].heap_bytes()
    }

    pub(super) fn tidy(&mut self) -> io::Result<()> {
        if self.options.keeps_graph {
            return Ok(());
        }
        // What every round needs, such as a large constant, would be made again after each collection.
        let has_no_room = self.upkeep.limit == 0;
        if std::mem::take(&mut self.upkeep.is_fresh) && self.round_size == 1 && !has_no_room {
            self.upkeep.heap_room = self.upkeep.heap_room.max(2 * self.heap_bytes());
        }
        if self.heap_bytes() + self.queue.live_bytes() > self.upkeep.heap_room {
            tracing::debug!(heap = self.heap_bytes(), live = self.queue.live_bytes(), "collecting");
            self.queue.pack(&mut self.crew);
            self.crew.collect();
            self.upkeep.is_fresh = true;
        }
        let is_tight = self.upkeep.is_tight() && !has_no_room;
        let Some(folder) = self.upkeep.folder else { return Ok(()) };
        let parcels_room = self.upkeep.parcels_room / if is_tight { 4 } else { 1 };
        if self.queue.packed_bytes() + self.origins.bytes() > parcels_room {
            self.store_parcels(folder)?;
        }
        let bytes = self.seen.table_bytes();
        let shrinks = is_tight && bytes > self.upkeep.limit / 16;
        if self.seen.is_full() || shrinks || has_no_room {
            let _phase = tracing::info_span!("spill", states = self.counts.distinct).entered();
            self.seen.save(folder, &mut self.crew)?;
            self.seen.spill(shrinks.then_some(bytes / 4 * 3), &mut self.crew);
        }
        Ok(())
    }

    fn store_parcels(&mut self, folder: &Folder) -> io::Result<()> {
        self.origins.store(folder, self.upkeep.file_size())?;
        self.queue.store(folder, self.upkeep.file_size())
    }

    /// Writes a checkpoint, if the search has any.
    pub(super) fn save(&mut self) -> io::Result<()> {
        let Some(folder) = self.upkeep.folder.filter(|_| self.upkeep.has_checkpoints()) else {
            return Ok(());
        };
        let _phase = tracing::info_span!("checkpoint", states = self.counts.distinct).entered();
        let stamp = self.link.gather(getrandom::u64()?)?[0];
        self.store_parcels(folder)?;
        self.queue.pack(&mut self.crew);
        self.store_parcels(folder)?;
        self.seen.save(folder, &mut self.crew)?;
        let pair = |counts: Counts| [counts.distinct, counts.generated];
        let snapshot = Checkpoint {
            stamp,
            level: self.level.clone(),
            counts: pair(self.counts),
            initial: pair(self.control.progress().initial),
            tally: self.tally.clone(),
            fingerprints: self.seen.runs.files(),
            queue: self.queue.files(),
            origins: self.origins.files.clone(),
        };
        let (keeper, _) = self.upkeep.keeper.as_ref().expect("it has checkpoints");
        keeper.commit(&snapshot, || self.link.gather(()).map(drop))?;
        self.control.progress().saved = Some(self.counts.distinct);
        self.upkeep.saved_at = Instant::now();
        self.report();
        Ok(())
    }

    /// Returns whether there is a checkpoint to go on from.
    pub(super) fn resume(&mut self) -> io::Result<bool> {
        let Some(from) = self.upkeep.from.take() else { return Ok(false) };
        let Checkpoint { level, counts, initial, mut tally, fingerprints, queue, origins, .. } =
            from;
        // Guards are counted only for as long as every run has counted them.
        tally.taken.truncate(self.crew.tally().taken.len());
        let counted =
            |[distinct, generated]: [u64; 2], depth| Counts { distinct, generated, depth };
        self.counts = counted(counts, level.depth + usize::from(counts[0] > level.states.end));
        self.level = level;
        self.level.depth.checked_sub(2).into_iter().for_each(|length| self.control.clear(length));
        let mut progress = self.control.progress();
        (progress.initial, progress.saved) = (counted(initial, 1), Some(self.counts.distinct));
        progress.inherited = self.counts.generated;
        drop(progress);
        self.control.note(format!(
            "going on from a checkpoint of {} states",
            indicatif::HumanCount(self.counts.distinct)
        ));
        self.report();
        self.tally = tally;
        (self.queue, self.origins) = (Queue::of(queue), Origins::of(origins));
        self.seen.load(&fingerprints)?;
        self.upkeep.saved_at = Instant::now();
        Ok(true)
    }
}
