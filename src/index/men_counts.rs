//! Counts for ranking the sets of men that have one tempo.

use std::sync::OnceLock;

use super::MAX_PIECES;
use crate::game::{Board, Variant};

/// Room for the index of any square, so that ranking needs no check.
const INDICES: usize = 128;

/// All armies share these, which keeps them in the processor's cache.
#[derive(Debug)]
pub(crate) struct MenCounts {
    /// A list for each tempo and each number of men: see [`MenCounts::below`].
    counts: Box<[u64]>,
    list_length: usize,
    /// By the index of a square: how much further on in `counts` the list lies with a man there. The upper half has what
    /// that man adds to the tempo.
    steps: [u64; INDICES],
}

impl MenCounts {
    pub fn of(variant: Variant) -> &'static Self {
        static COUNTS: [OnceLock<MenCounts>; Variant::ALL.len()] =
            [const { OnceLock::new() }; Variant::ALL.len()];
        COUNTS[variant as usize].get_or_init(|| Self::new(variant.board()))
    }

    fn new(board: &Board) -> Self {
        let list_length = board.squares() + 1;
        let tempos = (MAX_PIECES - 1) * (board.width() - 1) + 1;
        let counts = vec![0; tempos * MAX_PIECES * list_length].into();
        let mut all = Self { counts, list_length, steps: [0; INDICES] };
        for square in board.all() {
            let row = board.row(square);
            all.steps[square.index()] = (row as u64) << u32::BITS | all.start(1, row) as u64;
        }
        all.count(board);
        all
    }

    fn count(&mut self, board: &Board) {
        self.counts[..self.list_length].fill(1);
        for men in 1..MAX_PIECES {
            for tempo in men..=men * (board.width() - 1) {
                for top in board.all() - board.top_row() {
                    let rest = tempo.checked_sub(board.row(top));
                    let with_top = rest.map_or(0, |rest| self.below(men - 1, rest)[top.index()]);
                    let at = self.start(men, tempo) + top.index();
                    self.counts[at + 1] = self.counts[at] + with_top;
                }
            }
        }
    }

    fn start(&self, men: usize, tempo: usize) -> usize {
        (tempo * MAX_PIECES + men) * self.list_length
    }

    /// By square index: the number of sets of so many `men` with this `tempo` that use only lower squares.
    pub(super) fn below(&self, men: usize, tempo: usize) -> &[u64] {
        &self.counts[self.start(men, tempo)..][..self.list_length]
    }

    /// The tempo of the men on the squares with these ascending `indices`, and their rank among the sets that have it.
    #[inline(always)]
    pub fn rank(&self, indices: impl Iterator<Item = usize>) -> (usize, u64) {
        let mut steps = 0;
        let mut rank = 0;
        for index in indices {
            steps += self.steps[index % INDICES];
            rank += self.counts[steps as u32 as usize + index];
        }
        ((steps >> u32::BITS) as usize, rank)
    }
}
