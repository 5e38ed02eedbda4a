//! How often each placement has served in a proof.
//!
//! A side that keeps to placements which have worked before brings its lines together, so that its proof is smaller.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use super::board::Board;
use crate::search::hashing::mix;

const SLOTS: usize = 1 << 16;

/// Counts that only steer. Placements may share one, and threads may lose each other's.
#[derive(Debug)]
pub(in crate::search) struct History(Box<[AtomicU8]>);

impl History {
    pub fn new() -> Self {
        Self((0..SLOTS).map(|_| AtomicU8::new(0)).collect())
    }

    /// That of the side which has just moved.
    #[inline(always)]
    fn count(&self, board: &Board) -> &AtomicU8 {
        let pieces = board.foes;
        &self.0[mix(&[pieces, pieces & board.kings, board.is_defending().into()]) as usize % SLOTS]
    }

    /// Notes that the move to `board` is proved to succeed.
    #[inline]
    pub fn note(&self, board: &Board) {
        let count = self.count(board);
        if let Some(more) = count.load(Relaxed).checked_add(1) {
            count.store(more, Relaxed);
        }
    }

    /// The share of its usual work that it should take to prove the move to `board`.
    #[inline(always)]
    pub fn discount(&self, board: &Board) -> f32 {
        1.0 / (1.0 + f32::from(self.count(board).load(Relaxed))).sqrt().sqrt()
    }

    pub fn clear(&self) {
        self.0.iter().for_each(|count| count.store(0, Relaxed));
    }
}
