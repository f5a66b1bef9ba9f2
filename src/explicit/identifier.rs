//! One worker's means to fingerprint states.

use super::fingerprint::{Digest, Fingerprint};
use super::group::Symmetry;
use super::heap::{Heap, Word};
use super::symmetry::Canoniser;

pub enum Identifier<'h> {
    /// A step changes few variables, so the others' terms are those of its source.
    Plain {
        heap: &'h Heap,
        source: Vec<(Word, Digest)>,
        sum: Digest,
    },
    Symmetric(Canoniser<'h>),
}

impl<'h> Identifier<'h> {
    pub fn new(symmetry: Option<&'h Symmetry>, heap: &'h Heap) -> Self {
        match symmetry {
            Some(symmetry) => Identifier::Symmetric(Canoniser::new(symmetry, heap)),
            None => Identifier::Plain { heap, source: Vec::new(), sum: Digest::default() },
        }
    }

    /// The next states will be much like this one. All rows are then of its length.
    #[inline]
    pub fn start_from(&mut self, state: &[Word]) {
        let Identifier::Plain { heap, source, sum } = self else { return };
        source.resize(state.len(), Default::default());
        for ((known, &word), place) in source.iter_mut().zip(state).zip(0..) {
            if known.0 != word {
                let term = heap.digest(word).at(place);
                (*sum, *known) = (sum.replacing(known.1, term), (word, term));
            }
        }
    }

    #[inline]
    pub fn fingerprint(&mut self, row: &[Word]) -> Fingerprint {
        let digest = match self {
            Identifier::Symmetric(canoniser) => canoniser.digest(row),
            Identifier::Plain { heap, source, .. } if source.is_empty() => {
                Digest::of_row(row.iter().map(|&word| heap.digest(word)))
            }
            Identifier::Plain { heap, source, sum } => {
                let changed =
                    source.iter().zip(row).zip(0..).filter(|((known, word), _)| known.0 != **word);
                changed.fold(*sum, |sum, ((known, &word), place)| {
                    sum.replacing(known.1, heap.digest(word).at(place))
                })
            }
        };
        digest.into()
    }
}
