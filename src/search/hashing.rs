//! The hashes of the searches' keys.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};

/// A hash by folded multiplication: the halves of each 128-bit product are combined.
#[inline(always)]
pub(super) fn mix(words: &[u32]) -> u64 {
    words.chunks(2).fold(0x243f_6a88_85a3_08d3, |state, pair| {
        let word = pair.iter().fold(0, |word, &half| word << 32 | u64::from(half));
        let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}

/// Passes on the hash that a key has mixed itself.
#[derive(Debug, Default)]
pub(super) struct Premixed(u64);

impl Hasher for Premixed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("a key writes one word")
    }

    fn write_u64(&mut self, mixed: u64) {
        self.0 = mixed;
    }
}

/// For keys that [`mix`] their own words.
pub(super) type KeyMap<K, T> = HashMap<K, T, BuildHasherDefault<Premixed>>;

#[inline(always)]
pub(super) fn hash(key: &impl Hash) -> u64 {
    BuildHasherDefault::<Premixed>::new().hash_one(key)
}
