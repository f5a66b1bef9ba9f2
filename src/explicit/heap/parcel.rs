//! Words as bytes that hold all that they stand for, with each value once. This is how states outlast
//! a collection, lie on disk, and go to another process.

use super::portable::Portable;
use super::{Heap, Shape, Store, Word};
use crate::explicit::{decode, encode};
use crate::value::Strings;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// An odd code is a small integer, as in a word. An even one is twice the place of a value.
#[derive(Default, Serialize, Deserialize)]
struct Parcel {
    atoms: Vec<Portable>,
    /// The values in their places. Each is a header, and then for a function the code of its keys, and
    /// those of its items. A header is four times the length, plus the shape; or [`ATOM`], for the next atom.
    values: Vec<u32>,
    words: Vec<u32>,
}

const ATOM: u32 = 3;

struct Packer<'h> {
    heap: &'h Heap,
    parcel: Parcel,
    codes: HashMap<Word, u32>,
    stack: Vec<u32>,
}

impl Packer<'_> {
    #[inline]
    fn code(&mut self, word: Word) -> u32 {
        match word.as_int() {
            Some(_) => word.0,
            None => self.codes.get(&word).copied().unwrap_or_else(|| self.add(word)),
        }
    }

    fn add(&mut self, word: Word) -> u32 {
        if let Some(node) = self.heap.node(word) {
            let (base, keys) = (self.stack.len(), node.shape() == Shape::Function);
            for part in keys.then_some(node.keys).into_iter().chain(node.iter()) {
                let code = self.code(part);
                self.stack.push(code);
            }
            self.parcel.values.push((node.len() as u32) << 2 | node.shape() as u32);
            self.parcel.values.extend(self.stack.drain(base..));
        } else {
            self.parcel.values.push(ATOM);
            self.parcel.atoms.push((&self.heap.export(word)).into());
        }
        let code = 2 * self.codes.len() as u32;
        self.codes.insert(word, code);
        code
    }
}

impl Heap {
    pub fn pack(&self, words: &[Word]) -> Vec<u8> {
        let codes = HashMap::with_capacity_and_hasher(words.len() / 4, Default::default());
        let mut packer = Packer { heap: self, parcel: Parcel::default(), codes, stack: Vec::new() };
        packer.parcel.words = words.iter().map(|&word| packer.code(word)).collect();
        encode(&packer.parcel)
    }
}

impl Store<'_> {
    /// `None` if the heap is full, or the bytes are no parcel.
    pub fn unpack(&mut self, bytes: &[u8], strings: &Strings) -> Option<Vec<Word>> {
        let Parcel { atoms, values, words } = decode(bytes).ok()?;
        let (mut atoms, mut values, mut known) = (atoms.iter(), values.into_iter(), Vec::new());
        let word = |known: &[Word], code: u32| match code & 1 {
            1 => Some(Word(code)),
            _ => known.get(code as usize / 2).copied(),
        };
        while let Some(header) = values.next() {
            let (shape, keys) = match header & 0b11 {
                0 => (Shape::Set, Word::UNSET),
                1 => (Shape::Tuple, Word::UNSET),
                2 => (Shape::Function, word(&known, values.next()?)?),
                _ => {
                    known.push(self.import(&atoms.next()?.value(strings))?);
                    continue;
                }
            };
            let base = self.stack.len();
            for _ in 0..header >> 2 {
                self.stack.push(word(&known, values.next()?)?);
            }
            known.push(self.intern(shape, keys, base)?);
        }
        words.into_iter().map(|code| word(&known, code)).collect()
    }
}
