//! Roughly how many threads are below each position, so that they can keep out of each other's way.

use std::hash::Hash;
use std::sync::atomic::{AtomicU8, Ordering};

use super::hashing::hash;

const SLOTS: usize = 1 << 14;

#[derive(Debug)]
pub(super) struct Visitors(Vec<AtomicU8>);

impl Visitors {
    pub fn new() -> Self {
        Self((0..SLOTS).map(|_| AtomicU8::new(0)).collect())
    }

    fn slot(&self, key: &impl Hash) -> &AtomicU8 {
        &self.0[hash(key) as usize % SLOTS]
    }

    pub fn of(&self, key: &impl Hash) -> u8 {
        self.slot(key).load(Ordering::Relaxed)
    }

    /// Runs `search` with this thread counted among the visitors of `key`.
    pub fn visit<T>(&self, key: &impl Hash, search: impl FnOnce() -> T) -> T {
        let slot = self.slot(key);
        slot.fetch_add(1, Ordering::Relaxed);
        let found = search();
        slot.fetch_sub(1, Ordering::Relaxed);
        found
    }
}
