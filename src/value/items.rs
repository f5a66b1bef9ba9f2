//! A shared, immutable list of values that knows its own hash.

use super::Value;
use std::sync::LazyLock;
use triomphe::ThinArc;

#[derive(Clone)]
pub struct Items(ThinArc<u64, Value>);

impl Items {
    pub fn new(values: Vec<Value>) -> Self {
        Items(ThinArc::from_header_and_iter(digest(0, &values), values.into_iter()))
    }

    /// Equal to any other empty list, and known by its address alone. So only an operator that asks
    /// can tell JSON's `{}` from `[]`, which TLA+ has one value for.
    pub fn of_empty_object() -> Self {
        static ONLY: LazyLock<Items> = LazyLock::new(|| Items::new(Vec::new()));
        ONLY.clone()
    }

    pub fn is_of_empty_object(&self) -> bool {
        self.0.as_ptr() == Items::of_empty_object().0.as_ptr()
    }

    pub fn fingerprint(&self) -> u64 {
        self.0.header.header
    }
}

impl std::ops::Deref for Items {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0.slice
    }
}

impl PartialEq for Items {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ptr() == other.0.as_ptr()
            || self.fingerprint() == other.fingerprint() && self[..] == other[..]
    }
}

impl Eq for Items {}

impl FromIterator<Value> for Items {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        Items::new(values.into_iter().collect())
    }
}

pub(super) fn digest(seed: u64, values: &[Value]) -> u64 {
    values.iter().fold(mix(seed, values.len() as u64), |hash, value| mix(hash, value.fingerprint()))
}

/// One round of hashing. It is a bijection in each argument, so values that differ in one place
/// never collide; the multipliers are those of the SplitMix64 finaliser.
#[inline]
pub fn mix(state: u64, word: u64) -> u64 {
    let mut x = state.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) ^ word;
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}
