//! The stored cells of one block, one after the other, with all about them that does not hang on earlier cells.

use bytemuck::{Pod, Zeroable};

use super::sums::Sums;
use crate::index::MAX_PIECES;
use crate::matrix::Cpu;

/// What picks the corrections of a cell.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Cell {
    /// The foe's. The others mean nothing.
    pub pieces: [u8; MAX_PIECES],
    /// Its lowest bits.
    pub column: u16,
    pub situation: u16,
}

/// Its lists are read in *packets* of 64 cells. What follows the last cell means nothing.
#[derive(Default)]
pub(super) struct CellList {
    pub count: usize,
    pub cells: Vec<Cell>,
    /// The sum of the stored weights of each.
    pub weights: Vec<Sums>,
    /// By packet: the cells that have the first symbol, and those that have the second.
    pub marks: Vec<[u64; 2]>,
    /// By word of the block: the cells that are listed.
    words: Vec<u64>,
}

impl CellList {
    /// Starts on a block of so many `words`.
    pub fn reset(&mut self, words: usize) {
        let room = self.cells.len().max(64 * words);
        self.cells.resize(room, Cell::zeroed());
        self.weights.resize(room, 0);
        self.count = 0;
        self.words.clear();
        self.words.resize(words, 0);
        self.marks.clear();
        self.marks.resize(words + 1, [0; 2]);
    }

    /// Adds the `stored` cells of a later `word`. The caller fills the first so many items of each list that this gives.
    #[inline(always)]
    pub fn add(&mut self, word: usize, stored: u64) -> (&mut [Cell; 64], &mut [Sums; 64]) {
        let first = self.count;
        self.words[word] = stored;
        self.count += stored.count_ones() as usize;
        let room = self.cells[first..].first_chunk_mut().zip(self.weights[first..].first_chunk_mut());
        room.expect("each word has room for all its cells")
    }

    /// A copy without the packets that mean nothing.
    #[cfg(feature = "build")]
    pub fn trimmed(&self) -> Self {
        let used = self.count.next_multiple_of(64);
        Self {
            count: self.count,
            cells: self.cells[..used].to_vec(),
            weights: self.weights[..used].to_vec(),
            marks: self.marks.clone(),
            words: self.words.clone(),
        }
    }

    /// Takes its marks from those that `of_word` gives for each word of the block.
    #[cfg(feature = "build")]
    pub fn set_marks(&mut self, cpu: Cpu, of_word: impl Fn(usize) -> [u64; 2]) {
        cpu.run_knowing(
            #[inline(always)]
            |cpu| {
                let mut first = 0;
                for (word, &stored) in self.words.iter().enumerate() {
                    for (symbol, marks) in of_word(word).into_iter().enumerate() {
                        let marks = u128::from(cpu.extract(marks, stored)) << (first % 64);
                        self.marks[first / 64][symbol] |= marks as u64;
                        self.marks[first / 64 + 1][symbol] = (marks >> 64) as u64;
                    }
                    first += stored.count_ones() as usize;
                }
            },
        );
    }

    /// The reverse of that, into an item for each word of the block.
    pub fn spread_marks(&self, cpu: Cpu, out: &mut [[u64; 2]]) {
        cpu.run_knowing(
            #[inline(always)]
            |cpu| {
                let mut first = 0;
                for (out, &stored) in out.iter_mut().zip(&self.words) {
                    let [low, high] = [self.marks[first / 64], self.marks[first / 64 + 1]];
                    for (symbol, out) in out.iter_mut().enumerate() {
                        let marks =
                            (u128::from(high[symbol]) << 64 | u128::from(low[symbol])) >> (first % 64);
                        *out = cpu.deposit(marks as u64, stored);
                    }
                    first += stored.count_ones() as usize;
                }
            },
        );
    }
}
