//! The fingerprints on disk, in files that each ascend. They are spread evenly, so a small index tells
//! the one stretch of a file that can hold a given one. Files of about one size are merged, which
//! keeps their number, and the times that a fingerprint is written, logarithmic.

use super::seen::{part_of, place_of};
use super::table::Table;
use crate::explicit::crew::Crew;
use crate::explicit::disk::{Folder, Kind, Stored};
use crate::explicit::fingerprint::Fingerprint;
use crate::explicit::system::Explorer;
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

const BYTES: u64 = Fingerprint::BYTES as u64;
/// The fingerprints that one look-up reads, on average.
const STRETCH: u64 = 96;
/// A run is merged with the later ones once they hold this many times as much.
const MERGE_RATIO: u64 = 3;
const WRITTEN_AT_ONCE: usize = 1 << 18;

pub struct Runs {
    /// The oldest first.
    all: Vec<Run>,
    parts: Range<usize>,
}

struct Run {
    file: Arc<Stored>,
    /// For each stretch of each part, the number of fingerprints before it; and then of all.
    starts: Vec<u64>,
    /// For each part.
    stretches: usize,
}

fn stretches(count: u64, parts: usize) -> usize {
    (count / STRETCH / parts as u64) as usize + 1
}

fn read(file: &Stored, places: Range<u64>) -> impl Iterator<Item = io::Result<Fingerprint>> {
    let mut reader = file.reader(places.start * BYTES);
    places.map(move |_| {
        let mut bytes = [0; Fingerprint::BYTES];
        reader.read_exact(&mut bytes).map(|()| Fingerprint::from_bytes(bytes))
    })
}

impl Run {
    fn len(&self) -> u64 {
        self.file.entry.bytes / BYTES
    }

    /// The places of the part with this index among the own.
    fn part(&self, index: usize) -> Range<u64> {
        self.starts[index * self.stretches]..self.starts[(index + 1) * self.stretches]
    }
}

impl Runs {
    pub fn new(parts: Range<usize>) -> Runs {
        Runs { all: Vec::new(), parts }
    }

    pub fn files(&self) -> Vec<Arc<Stored>> {
        self.all.iter().map(|run| run.file.clone()).collect()
    }

    #[inline(never)]
    pub fn contain(&self, fingerprint: Fingerprint) -> io::Result<bool> {
        // A state that comes again is mostly a recent one.
        for Run { file, starts, stretches } in self.all.iter().rev() {
            let at = (part_of(fingerprint) - self.parts.start) * stretches
                + place_of(fingerprint, *stretches);
            let mut stretch: SmallVec<[[u8; Fingerprint::BYTES]; 128]> =
                smallvec![Default::default(); (starts[at + 1] - starts[at]) as usize];
            file.read_at(starts[at] * BYTES, stretch.as_flattened_mut())?;
            if stretch
                .binary_search_by_key(&fingerprint, |&one| Fingerprint::from_bytes(one))
                .is_ok()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds a file of an earlier run, and shows each of its fingerprints.
    pub fn open(&mut self, file: Arc<Stored>, mut show: impl FnMut(Fingerprint)) -> io::Result<()> {
        let count = file.entry.bytes / BYTES;
        let (stretches, mut starts) = (stretches(count, self.parts.len()), Vec::new());
        for (fingerprint, place) in read(&file, 0..count).zip(0..) {
            let (fingerprint, first) = (fingerprint?, self.parts.start);
            if !self.parts.contains(&part_of(fingerprint)) {
                return Err(io::Error::other(format!("{} is another rank's", file.entry.name)));
            }
            let stretch =
                (part_of(fingerprint) - first) * stretches + place_of(fingerprint, stretches);
            starts.resize(stretch + 1, place);
            show(fingerprint);
        }
        starts.resize(self.parts.len() * stretches + 1, count);
        self.all.push(Run { file, starts, stretches });
        Ok(())
    }

    /// Writes what the tables of the own parts have not saved.
    pub fn add(
        &mut self,
        tables: Vec<&mut Table>,
        folder: &Folder,
        crew: &mut Crew<impl Explorer>,
    ) -> io::Result<()> {
        let fresh: u64 = tables.iter().map(|table| table.unsaved() as u64).sum();
        if fresh == 0 {
            return Ok(());
        }
        let later = |index: usize| fresh + self.all[index..].iter().map(Run::len).sum::<u64>();
        let is_due = |&index: &usize| later(index + 1) >= MERGE_RATIO * self.all[index].len();
        let kept = (0..self.all.len()).find(is_due).unwrap_or(self.all.len());
        let (count, merged) = (later(kept), &self.all[kept..]);

        let (file, stretches) =
            (folder.create(Kind::Fingerprints, count * BYTES)?, stretches(count, tables.len()));
        let mut starts = vec![count; tables.len() * stretches + 1];
        let mut sums: Vec<_> = tables.iter().map(|_| Ok(crc32fast::Hasher::new())).collect();
        let placed = tables.into_iter().enumerate().scan(0, |end, (index, table)| {
            let earlier =
                merged.iter().map(|run| run.part(index)).map(|part| part.end - part.start);
            let start = *end;
            *end += table.unsaved() as u64 + earlier.sum::<u64>();
            Some((index, table, start))
        });
        let jobs = placed.zip(starts.chunks_mut(stretches)).zip(&mut sums);
        crew.share(count > STRETCH << 8, jobs, |_, (((index, table, start), starts), sum)| {
            let earlier = merged.iter().map(|run| read(&run.file, run.part(index)));
            // An error comes first, and ends the writing.
            let key = |one: &io::Result<Fingerprint>| one.as_ref().ok().copied();
            let earlier = earlier.kmerge_by(|a, b| key(a) < key(b));
            let fresh = table.save(self.parts.start + index).into_iter().map(Ok);
            *sum = write(&file, start, earlier.merge_by(fresh, |a, b| key(a) < key(b)), starts);
        });
        let mut whole = crc32fast::Hasher::new();
        sums.into_iter().try_for_each(|sum| sum.map(|sum| whole.combine(&sum)))?;
        self.all.truncate(kept);
        self.all.push(Run {
            file: file.sealed(count * BYTES, whole.finalize(), 0),
            starts,
            stretches,
        });
        Ok(())
    }
}

/// Writes one part from a place on, and notes where its stretches start.
fn write(
    file: &Stored,
    mut place: u64,
    fingerprints: impl Iterator<Item = io::Result<Fingerprint>>,
    starts: &mut [u64],
) -> io::Result<crc32fast::Hasher> {
    let (mut sum, mut buffer, mut started) = (crc32fast::Hasher::new(), Vec::new(), 0);
    let mut flush = |buffer: &mut Vec<u8>, end: u64| {
        sum.update(buffer);
        file.write_at(end * BYTES - buffer.len() as u64, buffer).map(|()| buffer.clear())
    };
    for fingerprint in fingerprints {
        let fingerprint = fingerprint?;
        let reached = place_of(fingerprint, starts.len()) + 1;
        starts[started..reached].fill(place);
        buffer.extend(fingerprint.to_bytes());
        (started, place) = (reached, place + 1);
        if buffer.len() >= WRITTEN_AT_ONCE {
            flush(&mut buffer, place)?;
        }
    }
    starts[started..].fill(place);
    flush(&mut buffer, place).map(|()| sum)
}
