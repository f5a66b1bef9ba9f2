//! The hash of a value's content. A node keeps its own once it is asked for: most nodes are never
//! part of a state.

use super::portable::Portable;
use super::{Class, DIGEST_AT, Heap, Node, Shape, Word};
use crate::explicit::fingerprint::Digest;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

impl Heap {
    #[inline]
    pub fn digest(&self, word: Word) -> Digest {
        if word.as_int().is_some() || word.is(Class::Bool) {
            return Digest::of_number(word.0.into());
        }
        if !word.is_node() {
            return match word.is_in_table() {
                true => self.digest_of_atom(word),
                false => {
                    let name = &self.names[word.index()][usize::from(word.is_model())];
                    *name.get_or_init(|| self.digest_of_atom(word))
                }
            };
        }
        let cells = self.cells[word.offset() + DIGEST_AT..].first_chunk().expect("a node is whole");
        let [a, b, c, last] = cells;
        match last.load(Acquire) {
            0 => self.find_digest(word, cells),
            last => joined([a.load(Relaxed), b.load(Relaxed), c.load(Relaxed), last]),
        }
    }

    #[inline(never)]
    fn digest_of_atom(&self, word: Word) -> Digest {
        Digest::of_bytes(&crate::explicit::encode(&Portable::from(&self.export(word))))
    }

    /// Workers that race here write the same.
    #[inline(never)]
    fn find_digest(&self, word: Word, cells: &[AtomicU32; 4]) -> Digest {
        let node = self.node(word).expect("the word is a node");
        let Digest([first, second]) = self.digest_of_parts(node, |part| self.digest(part));
        // The lowest bit, which no fingerprint has, tells that it is known.
        let parts = [(first >> 32) as u32, first as u32, (second >> 32) as u32, second as u32 | 1];
        cells.iter().zip(&parts[..3]).for_each(|(cell, &part)| cell.store(part, Relaxed));
        cells[3].store(parts[3], Release);
        joined(parts)
    }

    #[inline]
    pub fn digest_of_parts(&self, node: Node, mut digest: impl FnMut(Word) -> Digest) -> Digest {
        let kind = match node.shape() {
            Shape::Function => digest(node.keys),
            shape => Digest::of_number(shape as u64),
        };
        Digest::of_row(node.iter().map(digest)).after(kind)
    }
}

#[inline]
fn joined([a, b, c, d]: [u32; 4]) -> Digest {
    Digest([[a, b], [c, d]].map(|[high, low]| u64::from(high) << 32 | u64::from(low)))
}
