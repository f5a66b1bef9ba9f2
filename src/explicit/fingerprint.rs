//! Hashes of what values hold, which are the same in every process. Checkpoints store them, so a
//! change here is a change of that format.

use crate::value::mix;
use serde::{Deserialize, Serialize};
use std::num::Wrapping;

/// Two hashes of 64 bits, which have nothing but their input in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Digest(pub [u64; 2]);

/// What a search knows a state by. Among 10^11 states, two share one with a chance of 6 in 10^8.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[repr(C, packed(4))]
pub struct Fingerprint {
    pub high: u64,
    pub low: u32,
}

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Digest {
        let hash = blake3::hash(bytes);
        let (lanes, _) = hash.as_bytes().as_chunks();
        Digest([lanes[0], lanes[1]].map(u64::from_le_bytes))
    }

    /// It is not spread until it has a place.
    #[inline]
    pub fn of_number(number: u64) -> Digest {
        Digest([number; 2])
    }

    /// That of a row. Its terms do not wait for each other, and one can be exchanged for another.
    #[inline]
    pub fn of_row(items: impl IntoIterator<Item = Digest>) -> Digest {
        items.into_iter().zip(0..).map(|(item, place)| item.at(place)).sum()
    }

    /// The term that it adds to a row.
    #[inline]
    pub fn at(self, place: u64) -> Digest {
        Digest([mix(place << 1, self.0[0]), mix(place << 1 | 1, self.0[1])])
    }

    #[inline]
    pub fn after(self, other: Digest) -> Digest {
        Digest([mix(other.0[0], self.0[0]), mix(!other.0[1], self.0[1])])
    }

    /// The row with one term in place of another.
    #[inline]
    pub fn replacing(self, old: Digest, new: Digest) -> Digest {
        let lane = |at: usize| Wrapping(self.0[at]) - Wrapping(old.0[at]) + Wrapping(new.0[at]);
        Digest([lane(0).0, lane(1).0])
    }
}

impl std::iter::Sum for Digest {
    #[inline]
    fn sum<I: Iterator<Item = Digest>>(terms: I) -> Digest {
        terms.fold(Digest::default(), |sum, term| sum.replacing(Digest::default(), term))
    }
}

impl From<Digest> for Fingerprint {
    #[inline]
    fn from(Digest([high, low]): Digest) -> Fingerprint {
        Fingerprint { high, low: (low >> 32) as u32 }
    }
}

impl Fingerprint {
    pub const BYTES: usize = 12;

    /// These are ordered as the fingerprints are.
    #[inline]
    pub fn to_bytes(self) -> [u8; Fingerprint::BYTES] {
        let [_, _, _, _, bytes @ ..] =
            (u128::from(self.high) << 32 | u128::from(self.low)).to_be_bytes();
        bytes
    }

    #[inline]
    pub fn from_bytes(bytes: [u8; Fingerprint::BYTES]) -> Fingerprint {
        let [high @ .., a, b, c, d] = bytes;
        Fingerprint { high: u64::from_be_bytes(high), low: u32::from_be_bytes([a, b, c, d]) }
    }
}
