//! The cells of a section that its file has to give.

use std::ops::Range;
use std::sync::Arc;

use super::cell_list::CellList;
use super::outline::rarer_results;
use super::predictor::{Walk, triangle_width, within};
use crate::codec::uniform_pair;
use crate::game::Outcome;
use crate::matrix::{BitMatrix, Cpu, Simd};
use crate::tactics::lanes::{Lanes, Plane, STRIP_WORDS, each_word};

/// The low and high bits of each cell's result, with the mover's placements as rows.
pub(crate) type Codes = [BitMatrix; 2];

/// Calls `visit` with each word of a section that is its own reverse: its place, and its bits within the triangle.
pub(crate) fn each_triangle_word(lanes: &Lanes, mut visit: impl FnMut(usize, u64)) {
    let width = lanes.count() / 64;
    for row in (0..lanes.count()).filter(|&row| lanes.pieces(row).is_some()) {
        let columns = triangle_width(lanes, row);
        (0..width).for_each(|word| visit(row * width + word, within(columns, word)));
    }
}

/// The cells of `word` that have this result.
#[inline(always)]
fn having(codes: &Codes, word: usize, outcome: Outcome) -> u64 {
    let [low, high] = uniform_pair(outcome);
    !(codes[0].padded()[word] ^ low | codes[1].padded()[word] ^ high)
}

/// The number of `cells` that have each result, from the worst.
pub(crate) fn census<S: Simd>(simd: S, codes: &Codes, cells: &BitMatrix) -> [(u64, Outcome); 3] {
    let words = cells.words().iter().zip(codes[0].words()).zip(codes[1].words());
    let [all, decided, won] = simd.run(
        #[inline(always)]
        || {
            let mut counts = [0; 3];
            for ((&cells, low), high) in words {
                for (count, cells) in counts.iter_mut().zip([cells, cells & low, cells & low & high]) {
                    *count += u64::from(cells.count_ones());
                }
            }
            counts
        },
    );
    [(decided - won, Outcome::Loss), (all - decided, Outcome::Draw), (won, Outcome::Win)]
}

/// Whether two sets of codes give the same results to `cells`.
pub(crate) fn agree(first: &Codes, second: &Codes, cells: &BitMatrix) -> bool {
    first.iter().zip(second).all(|(first, second)| {
        let words = cells.words().iter().zip(first.words()).zip(second.words());
        words.fold(0, |differences, ((cells, first), second)| differences | cells & (first ^ second)) == 0
    })
}

/// The cells that a section is to store, as symbols.
pub(crate) struct Symbols<'a> {
    pub lanes: [Arc<Lanes>; 2],
    pub cpu: Cpu,
    pub codes: &'a Codes,
    pub cells: &'a BitMatrix,
    /// How many cells there are.
    pub count: u64,
    pub common: Outcome,
}

impl Symbols<'_> {
    /// The cells of `word` that have the first symbol, and those that have the second.
    #[inline(always)]
    pub fn marks(&self, word: usize) -> [u64; 2] {
        let [first, second] = rarer_results(self.common);
        let cells = self.cells.padded()[word];
        [cells & having(self.codes, word, first), cells & having(self.codes, word, second)]
    }

    /// Likewise for one `symbol` in a strip from `word` on. Cells that are not stored may be set too.
    #[inline(always)]
    pub fn marks_of_strip(&self, word: usize, symbol: usize) -> Plane {
        let [low, high] = uniform_pair(rarer_results(self.common)[symbol]);
        let lows = &self.codes[0].padded()[word..][..STRIP_WORDS];
        let highs = &self.codes[1].padded()[word..][..STRIP_WORDS];
        each_word(|at| !(lows[at] ^ low | highs[at] ^ high))
    }

    pub fn blocks(&self, block_bits: u8) -> usize {
        self.cells.words().len().div_ceil(1 << (block_bits - 6))
    }

    fn words_of(&self, block_bits: u8, block: usize) -> Range<usize> {
        let first_word = |block: usize| self.cells.words().len().min(block << (block_bits - 6));
        first_word(block)..first_word(block + 1)
    }

    /// Whether `block` has a cell that is not common. Otherwise it takes no bytes.
    pub fn has_rare(&self, block_bits: u8, block: usize) -> bool {
        let words = self.words_of(block_bits, block);
        let [low, high] = uniform_pair(self.common);
        let [cells, lows, highs] =
            [self.cells, &self.codes[0], &self.codes[1]].map(|plane| &plane.words()[words.clone()]);
        let rare = cells
            .iter()
            .zip(lows)
            .zip(highs)
            .map(|((cells, lows), highs)| cells & (lows ^ low | highs ^ high));
        rare.fold(0, |any, rare| any | rare) != 0
    }

    /// Sets `list` to the cells of `block`, with their marks.
    pub(super) fn list(&self, walk: &mut Walk, block_bits: u8, block: usize, list: &mut CellList) {
        let words = self.words_of(block_bits, block);
        walk.list(words.clone(), Some(self.cells.padded()), list);
        list.set_marks(
            self.cpu,
            #[inline(always)]
            |word| self.marks(words.start + word),
        );
    }
}
