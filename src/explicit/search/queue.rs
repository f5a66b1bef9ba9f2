//! The states that wait to be expanded, in the order of their numbers. They are words at first. A
//! collection of the heap packs them, and lack of memory or a checkpoint puts the parcels on disk.

use crate::explicit::crew::Crew;
use crate::explicit::disk::{Folder, Kind, Stored};
use crate::explicit::heap::Word;
use crate::explicit::system::{Explorer, row};
use crate::explicit::{decode, encode};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Arc;

/// A smaller block is joined to the one before it, as it is not worth its own allocation.
const LEAST_STATES: u64 = 32;
/// The states of a parcel share their values, and a round is to have several parcels.
const PARCEL_STATES: u64 = 1 << 12;

/// States with numbers in a row.
pub struct Block {
    pub states: Range<u64>,
    pub words: Vec<Word>,
}

#[derive(Serialize, Deserialize)]
pub struct Packed {
    /// Those of its blocks. Other ranks may have the states between them.
    states: Vec<Range<u64>>,
    #[serde(with = "serde_bytes")]
    parcel: Vec<u8>,
}

enum Segment {
    Live(Block),
    Packed(Packed),
    /// A list of [`Packed`].
    Stored(Arc<Stored>),
}

#[derive(Default)]
pub struct Queue {
    segments: VecDeque<Segment>,
    /// The words of the live segments.
    words: usize,
    packed_bytes: usize,
}

impl Block {
    pub fn len(&self) -> u64 {
        self.states.end - self.states.start
    }

    /// Leaves it the states before `at`.
    pub fn split_off(&mut self, at: u64) -> Block {
        let width = self.words.len() / self.len() as usize;
        let words = self.words.split_off((at - self.states.start) as usize * width);
        Block { states: at..std::mem::replace(&mut self.states.end, at), words }
    }

    fn row(&self, number: u64, width: usize) -> &[Word] {
        row(&self.words, width, (number - self.states.start) as usize)
    }
}

/// The blocks ascend, and have all these states.
pub fn rows(blocks: &[Block], numbers: Range<u64>, width: usize) -> impl Iterator<Item = &[Word]> {
    let mut at = blocks.partition_point(|block| block.states.end <= numbers.start);
    numbers.map(move |number| {
        at += usize::from(blocks[at].states.end == number);
        blocks[at].row(number, width)
    })
}

/// The numbers of the states, in as few ranges as can be.
pub fn spans(blocks: &[Block]) -> impl Iterator<Item = Range<u64>> {
    let ranges = blocks.iter().map(|block| block.states.clone());
    ranges.coalesce(|a, b| if a.end == b.start { Ok(a.start..b.end) } else { Err((a, b)) })
}

impl Packed {
    pub fn new(blocks: &[Block], explorer: &impl Explorer) -> Packed {
        let words = blocks.iter().map(|block| &block.words[..]).collect_vec().concat();
        Packed { states: spans(blocks).collect(), parcel: explorer.pack(&words) }
    }

    pub fn blocks(&self, explorer: &mut impl Explorer) -> io::Result<Vec<Block>> {
        let words = explorer.unpack(&self.parcel)?;
        let mut rest = &words[..];
        let block = |states: &Range<u64>| {
            let words = rest.split_off(..(states.end - states.start) as usize * explorer.width());
            Ok(Block {
                states: states.clone(),
                words: words.ok_or(io::ErrorKind::InvalidData)?.into(),
            })
        };
        self.states.iter().map(block).collect()
    }
}

impl Segment {
    fn first(&self) -> u64 {
        match self {
            Segment::Live(block) => block.states.start,
            Segment::Packed(packed) => packed.states[0].start,
            Segment::Stored(file) => file.entry.first,
        }
    }
}

impl Queue {
    pub fn of(files: Vec<Arc<Stored>>) -> Queue {
        Queue { segments: files.into_iter().map(Segment::Stored).collect(), ..Queue::default() }
    }

    pub fn files(&self) -> Vec<Arc<Stored>> {
        let file = |segment: &Segment| match segment {
            Segment::Stored(file) => Some(file.clone()),
            _ => None,
        };
        self.segments.iter().filter_map(file).collect()
    }

    pub fn live_bytes(&self) -> usize {
        self.words * size_of::<Word>()
    }

    pub fn packed_bytes(&self) -> usize {
        self.packed_bytes
    }

    pub fn push(&mut self, block: Block) {
        self.words += block.words.len();
        match self.segments.back_mut() {
            _ if block.states.is_empty() => {}
            Some(Segment::Live(last))
                if last.states.end == block.states.start && block.len() < LEAST_STATES =>
            {
                last.states.end = block.states.end;
                last.words.extend(block.words);
            }
            _ => self.segments.push_back(Segment::Live(block)),
        }
    }

    /// For a queue that was never packed.
    pub fn row(&self, number: u64, width: usize) -> &[Word] {
        match &self.segments[self.segments.partition_point(|it| it.first() <= number) - 1] {
            Segment::Live(block) => block.row(number, width),
            _ => unreachable!("a search that keeps its graph collects nothing"),
        }
    }

    /// Takes the states with numbers below `end`.
    pub fn take(&mut self, end: u64, crew: &mut Crew<impl Explorer>) -> io::Result<Vec<Block>> {
        let (mut blocks, mut parcels) = (Vec::new(), Vec::new());
        while let Some(segment) = self.segments.pop_front_if(|segment| segment.first() < end) {
            match segment {
                Segment::Live(block) => {
                    self.words -= block.words.len();
                    blocks.push(block);
                }
                Segment::Packed(packed) => {
                    self.packed_bytes -= packed.parcel.len();
                    parcels.push((packed, Ok(Vec::new())));
                }
                Segment::Stored(file) => {
                    for packed in decode::<Vec<Packed>>(&file.read()?)?.into_iter().rev() {
                        self.packed_bytes += packed.parcel.len();
                        self.segments.push_front(Segment::Packed(packed));
                    }
                }
            }
        }
        crew.share(parcels.len() > 1, parcels.iter_mut(), |explorer, (packed, blocks)| {
            *blocks = packed.blocks(explorer)
        });
        parcels.into_iter().try_for_each(|parcel| parcel.1.map(|more| blocks.extend(more)))?;
        blocks.sort_by_key(|block| block.states.start);
        let later = blocks.split_off(blocks.partition_point(|block| block.states.start < end));
        self.put_back(later);
        if let Some(last) = blocks.last_mut().filter(|last| last.states.end > end) {
            self.put_back(vec![last.split_off(end)]);
        }
        Ok(blocks)
    }

    /// They ascend, and come before all that wait.
    pub fn put_back(&mut self, blocks: Vec<Block>) {
        for block in blocks.into_iter().rev() {
            self.words += block.words.len();
            self.segments.push_front(Segment::Live(block));
        }
    }

    /// Leaves no word of the heap in it.
    pub fn pack(&mut self, crew: &mut Crew<impl Explorer>) {
        // Each group of blocks is with its place among the segments, and its number of states.
        let mut groups = Vec::<(usize, u64, Vec<Block>)>::new();
        let mut segments = Vec::new();
        for segment in std::mem::take(&mut self.segments) {
            match (segment, groups.last_mut()) {
                (Segment::Live(block), Some((place, count, group)))
                    if *place + 1 == segments.len() && *count < PARCEL_STATES =>
                {
                    *count += block.len();
                    group.push(block);
                }
                (Segment::Live(block), _) => {
                    groups.push((segments.len(), block.len(), vec![block]));
                    segments.push(None);
                }
                (segment, _) => segments.push(Some(segment)),
            }
        }
        let places = groups.iter().map(|group| group.0).collect_vec();
        let jobs = segments.iter_mut().filter(|place| place.is_none()).zip(groups);
        crew.share(places.len() > 1, jobs, |explorer, (place, group)| {
            *place = Some(Segment::Packed(Packed::new(&group.2, explorer)))
        });
        for place in places {
            if let Some(Segment::Packed(packed)) = &segments[place] {
                self.packed_bytes += packed.parcel.len();
            }
        }
        (self.segments, self.words) = (segments.into_iter().flatten().collect(), 0);
    }

    /// Puts the parcels into files of about `size` bytes.
    pub fn store(&mut self, folder: &Folder, size: usize) -> io::Result<()> {
        let mut rest = std::mem::take(&mut self.segments);
        while let Some(segment) = rest.pop_front() {
            let (first, mut bytes) = (segment.first(), 0);
            let Segment::Packed(packed) = segment else {
                self.segments.push_back(segment);
                continue;
            };
            let mut all = vec![packed];
            loop {
                bytes += all[all.len() - 1].parcel.len();
                match rest.pop_front_if(|next| matches!(next, Segment::Packed(_)) && bytes < size) {
                    Some(Segment::Packed(packed)) => all.push(packed),
                    _ => break,
                }
            }
            self.segments.push_back(Segment::Stored(folder.store(
                Kind::Queue,
                first,
                &encode(&all),
            )?));
        }
        self.packed_bytes = 0;
        Ok(())
    }
}
