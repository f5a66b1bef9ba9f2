//! How each state was first reached, at about two bytes for each. Only a trace reads it, backwards.

use crate::explicit::disk::{Folder, Kind, Stored};
use crate::explicit::{decode, encode};
use serde::{Deserialize, Serialize};
use std::io;
use std::sync::Arc;

const PAGE_BYTES: usize = 1 << 16;

/// A state's parent, and its place among that one's successors. An initial state has only its place.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Origin {
    pub parent: Option<u64>,
    pub ordinal: u32,
}

/// For states with numbers in a row: a parent, and for each state the distance of its own from that,
/// and its ordinal.
pub type Family<'a> = (Option<u64>, std::borrow::Cow<'a, [[u32; 2]]>);

/// Some [`Family`]s, each after the number of its first state.
#[derive(Serialize, Deserialize)]
struct Page {
    first: u64,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Origins {
    /// Each is a list of pages.
    pub files: Vec<Arc<Stored>>,
    /// Those after the files.
    pages: Vec<Page>,
}

/// Has in hand the file and the page that were read last.
pub struct Reader<'o> {
    origins: &'o Origins,
    file: Vec<Page>,
    page: Vec<(u64, Origin)>,
}

impl Origins {
    pub fn of(files: Vec<Arc<Stored>>) -> Origins {
        Origins { files, pages: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.pages.len() * PAGE_BYTES
    }

    /// `family` is an encoded [`Family`].
    pub fn push(&mut self, first: u64, family: &[u8]) {
        let number = encode(&first);
        let has_room = |page: &Page| page.bytes.len() + number.len() + family.len() <= PAGE_BYTES;
        if !self.pages.last().is_some_and(has_room) {
            self.pages.last_mut().into_iter().for_each(|page| page.bytes.shrink_to_fit());
            self.pages.push(Page { first, bytes: Vec::with_capacity(PAGE_BYTES) });
        }
        let page = self.pages.last_mut().expect("there is a page");
        page.bytes.extend(number);
        page.bytes.extend(family);
    }

    /// Puts the pages into files of about `size` bytes.
    pub fn store(&mut self, folder: &Folder, size: usize) -> io::Result<()> {
        // Frequent checkpoints would each leave a small one.
        let is_small =
            |file: &mut Arc<Stored>| file.entry.bytes < PAGE_BYTES as u64 && !self.pages.is_empty();
        if let Some(last) = self.files.pop_if(is_small) {
            let pages: Vec<Page> = decode(&last.read()?)?;
            let bytes = pages.into_iter().flat_map(|page| page.bytes).collect();
            self.pages.insert(0, Page { first: last.entry.first, bytes });
        }
        for pages in std::mem::take(&mut self.pages).chunks(2 + size / PAGE_BYTES) {
            self.files.push(folder.store(Kind::Origins, pages[0].first, &encode(pages))?);
        }
        Ok(())
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { origins: self, file: Vec::new(), page: Vec::new() }
    }
}

impl Reader<'_> {
    /// The numbers must descend from call to call. `None` is for a state that another rank has found.
    pub fn get(&mut self, number: u64) -> io::Result<Option<Origin>> {
        let Reader { origins: Origins { files, pages }, file, page } = self;
        let reaches = |pages: &[Page]| pages.first().is_some_and(|page| page.first <= number);
        if page.first().is_none_or(|first| first.0 > number) {
            if !reaches(pages) && !reaches(file) {
                let Some(stored) = files.iter().rfind(|file| file.entry.first <= number) else {
                    return Ok(None);
                };
                *file = decode(&stored.read()?)?;
            }
            let pages = if reaches(pages) { pages } else { &*file };
            let mut bytes =
                &pages[pages.partition_point(|page| page.first <= number) - 1].bytes[..];
            page.clear();
            while !bytes.is_empty() {
                let ((first, (base, members)), rest): ((u64, Family), _) =
                    postcard::take_from_bytes(bytes).map_err(io::Error::other)?;
                let origin = |&[distance, ordinal]: &[u32; 2]| Origin {
                    parent: base.map(|base| base + u64::from(distance)),
                    ordinal,
                };
                page.extend((first..).zip(members.iter().map(origin)));
                bytes = rest;
            }
        }
        Ok(page.binary_search_by_key(&number, |entry| entry.0).ok().map(|at| page[at].1))
    }
}
