//! The hashes of the searches' keys.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hash};

use crate::probe::Premixed;

/// A hash by folded multiplication: the halves of each 128-bit product are combined.
#[inline(always)]
pub(super) fn mix(words: &[u32]) -> u64 {
    words.chunks(2).fold(0x243f_6a88_85a3_08d3, |state, pair| {
        let word = pair.iter().fold(0, |word, &half| word << 32 | u64::from(half));
        let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}

/// For keys that [`mix`] their own words.
pub(super) type KeyMap<K, T> = HashMap<K, T, BuildHasherDefault<Premixed>>;

#[inline(always)]
pub(super) fn hash(key: &impl Hash) -> u64 {
    BuildHasherDefault::<Premixed>::new().hash_one(key)
}
