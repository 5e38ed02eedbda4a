//! The transposition table of boards. It keeps whole positions, so a collision cannot pass for a proof.
//!
//! A search mostly waits for this table. So each board has one cache line to be in, which can be asked for early.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use super::board::Board;
use super::slot::{LINE_WORDS, Line, Slot, entries};
use crate::matrix::{AtomicWords, prefetch};
use crate::search::hashing::hash;

/// It has about so many lines at first, and grows by this factor once it has had so many nodes for each line.
const FIRST_LINES: usize = 1 << 10;
const GROWTH: usize = 4;
const NODES_A_LINE: u64 = 2;
/// While it grows, a thread is worth starting for so many lines.
const LINES_A_THREAD: usize = 1 << 14;

/// A table that threads share. When a line is full, the entry that cost least goes.
#[derive(Debug)]
pub(in crate::search) struct BoardTable {
    words: AtomicWords,
    most_lines: usize,
    expected_nodes: AtomicU64,
}

impl BoardTable {
    /// A table that may grow to `bytes`.
    pub fn new(bytes: usize) -> Self {
        // While it grows, it has its old lines too.
        let most_lines = bytes / (8 * LINE_WORDS) / (GROWTH + 1) * GROWTH;
        Self::with_room(most_lines.max(1), 0)
    }

    fn with_room(most_lines: usize, expected_nodes: u64) -> Self {
        let mut lines = most_lines;
        while (lines / GROWTH) as u64 >= (expected_nodes / NODES_A_LINE).max(FIRST_LINES as u64) {
            lines /= GROWTH;
        }
        Self {
            words: AtomicWords::zeroed(lines * LINE_WORDS),
            most_lines,
            expected_nodes: expected_nodes.into(),
        }
    }

    #[inline(always)]
    fn lines(&self) -> &[Line] {
        self.words.as_chunks().0
    }

    pub fn clear(&mut self) {
        *self = Self::with_room(self.most_lines, 0);
    }

    /// Notes that so many more `nodes` are to be searched, and says whether it is as large as it should be.
    pub fn expect(&self, nodes: u64) -> bool {
        self.expected_nodes.fetch_add(nodes, Relaxed);
        self.is_large_enough()
    }

    fn is_large_enough(&self) -> bool {
        let wanted_lines = self.expected_nodes.load(Relaxed) / NODES_A_LINE;
        self.lines().len() as u64 >= wanted_lines.min(self.most_lines as u64)
    }

    /// Makes it as large as it should be, on up to so many `threads`.
    pub fn grow(&mut self, threads: usize) {
        if self.is_large_enough() {
            return;
        }
        let larger = Self::with_room(self.most_lines, *self.expected_nodes.get_mut());
        let copy = |lines: &[Line]| {
            for (board, entry) in lines.iter().flat_map(entries) {
                larger.slot(board).put_entry(entry);
            }
        };
        thread::scope(|scope| {
            let mut shares = self.lines().chunks(self.lines().len().div_ceil(threads).max(LINES_A_THREAD));
            let own_share = shares.next();
            for share in shares {
                if thread::Builder::new().spawn_scoped(scope, || copy(share)).is_err() {
                    copy(share);
                }
            }
            own_share.map(copy);
        });
        *self = larger;
    }

    /// It asks for the slot's memory.
    #[inline(always)]
    pub(super) fn slot(&self, board: Board) -> Slot<'_> {
        let lines = self.lines();
        let line = &lines[((u128::from(hash(&board)) * lines.len() as u128) >> 64) as usize];
        prefetch(line, 0, 1);
        Slot { board, line }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::proof_numbers::ProofNumbers;

    fn board(number: u32) -> Board {
        Board::new([number / 2 % 0x10000, 1 << 31, 0], number.is_multiple_of(2))
    }

    fn proof_of(number: u32) -> ProofNumbers {
        ProofNumbers::settled(number.is_multiple_of(3), number as u16 % 1000)
    }

    #[test]
    fn proofs_outlast_estimates_and_growth_which_keeps_to_the_bound() {
        let bytes = 10 << 20;
        let mut table = BoardTable::new(bytes);
        (0..100).for_each(|number| table.slot(board(number)).put(proof_of(number), 1));
        (0..50_000).for_each(|number| table.slot(board(number)).put(ProofNumbers::open(2.0, 3.0), 0));
        assert!(table.expect(100) && !table.expect(1 << 40));
        table.grow(2);
        assert!(table.expect(1) && (bytes / 2..bytes).contains(&size_of_val(table.lines())));
        assert!((0..100).all(|number| table.slot(board(number)).get() == Some(proof_of(number))));
        table.clear();
        assert!((0..100).all(|number| table.slot(board(number)).get().is_none()));
    }

    #[test]
    fn threads_that_share_one_line_never_read_half_an_entry() {
        let table = BoardTable::new(0);
        let work = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut found = 0;
            for _ in 0..100_000 {
                let [written, read] = [random.u32(..8), random.u32(..8)];
                table.slot(board(written)).put(proof_of(written), 1);
                if let Some(numbers) = table.slot(board(read)).get() {
                    assert_eq!(numbers, proof_of(read));
                    found += 1;
                }
            }
            assert!(found > 0);
        };
        std::thread::scope(|scope| (0..3).for_each(|seed| drop(scope.spawn(move || work(seed)))));
    }
}
