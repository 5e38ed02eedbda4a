//! The threads and the memory that a unit may use beyond the least. No result depends on them.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::captures::Intake;
use crate::index::Cutter;

/// One unit's share of a pool. It counts among the units that are running for as long as it lives.
pub(crate) struct Crew<'a> {
    running: &'a AtomicUsize,
    pub(super) spare_bytes: u128,
}

impl<'a> Crew<'a> {
    pub fn new(running: &'a AtomicUsize, cutter: Cutter, intake: Intake) -> Self {
        running.fetch_add(1, Ordering::Relaxed);
        Self { running, spare_bytes: intake.spare_bytes(cutter) }
    }

    /// Its threads just now.
    pub(super) fn threads(&self) -> usize {
        Self::threads_of_each(self.running)
    }

    /// Those of each unit that is `running`.
    pub fn threads_of_each(running: &AtomicUsize) -> usize {
        rayon::current_num_threads().div_ceil(running.load(Ordering::Relaxed).max(1))
    }
}

impl Drop for Crew<'_> {
    fn drop(&mut self) {
        self.running.fetch_sub(1, Ordering::Relaxed);
    }
}
