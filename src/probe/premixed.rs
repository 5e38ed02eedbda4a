//! A hasher for keys that do their own hashing.

use std::hash::Hasher;

/// Passes on the hash that a key has mixed itself.
#[derive(Debug, Default)]
pub(crate) struct Premixed(u64);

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
