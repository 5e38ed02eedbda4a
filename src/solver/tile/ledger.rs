//! For distances: when each cell of a half was found. A tile advances one ply at a time, and each ply's finds are entered.

use std::ops::Range;

use rayon::prelude::*;

use super::Half;
use super::digits::Digits;
use super::half::STRIP_WORDS;
use super::strip::Strip;
use super::waves::write_rows;
use crate::matrix::{Band, BitMatrix, Chunk, Simd, ones, with_width};
use crate::solver::axis::Axis;
use crate::store::Tally;

/// A number for each cell of a half: one more than the ply at which it was found, or else 0.
#[derive(Default)]
pub(in crate::solver) struct Ledger {
    /// Its rows and its words in a matrix of the section.
    pub rows: Range<usize>,
    pub words: Range<usize>,
    /// As [`Half::stride`].
    stride: usize,
    strips: Vec<Digits>,
}

impl Ledger {
    /// Starts afresh, for halves with these `lanes` as their rows and columns.
    pub fn reset(&mut self, [rows, columns]: [Range<usize>; 2]) {
        self.rows = rows;
        self.words = columns.start / 64..columns.end / 64;
        self.stride = Half::stride_of(self.words.len());
        self.strips.resize_with(self.words.len().div_ceil(STRIP_WORDS), Digits::default);
        self.strips.iter_mut().for_each(|digits| digits.reset(self.rows.len() * self.stride));
    }

    /// Enters what `half` has found at `ply`, and counts it into `tally`.
    pub fn enter<S: Simd>(&mut self, simd: S, half: &Half, axes: [&Axis; 2], ply: u16, tally: &mut Tally) {
        let counted = Counted::new(half, axes);
        let enter = |(digits, strip): (&mut Digits, &Strip)| {
            with_width!(half.stride, W => simd.run(#[inline(always)] || {
                enter_strip::<W>(digits, strip, ply + 1, counted)
            }))
        };
        let count: u64 = if half.is_large() {
            self.strips.par_iter_mut().zip(&half.strips).map(enter).sum()
        } else {
            self.strips.iter_mut().zip(&half.strips).map(enter).sum()
        };
        if count == 0 {
            return;
        }
        if tally.histogram.len() <= usize::from(ply) {
            tally.histogram.resize(usize::from(ply) + 1, 0);
            tally.longest = counted.first_find(half).map(|lane| lane as u64);
        }
        tally.histogram[usize::from(ply)] += count;
        tally.count += count;
    }

    /// The bytes that make up its numbers.
    pub fn bytes(&self) -> usize {
        self.bits().div_ceil(8)
    }

    fn bits(&self) -> usize {
        self.strips.iter().map(|digits| digits.planes().len()).max().unwrap_or(0)
    }

    /// Sets `turned` to one `byte` of the numbers in a `word` of the section, column by column, for the 64 rows from
    /// `first_row`.
    #[inline(always)]
    pub fn turn_patch<S: Simd>(
        &self,
        simd: S,
        [first_row, word]: [usize; 2],
        byte: usize,
        turned: &mut Band,
    ) {
        let word = word - self.words.start;
        let planes = self.strips[word / STRIP_WORDS].planes();
        let first = (first_row - self.rows.start) * self.stride;
        // With the eight bits of each of eight rows under each other, a transpose makes each number a byte.
        for bit in 0..8 {
            let Some(plane) = planes.get(8 * byte + bit) else {
                (0..8).for_each(|row| turned[8 * row + bit] = Chunk::ZERO);
                continue;
            };
            with_width!(self.stride, W => {
                let rows: &[[u64; W]; 64] = plane.words()[first..].as_chunks().0.first_chunk().expect("it has those rows");
                for row in 0..8 {
                    for eight in 0..8 {
                        turned[8 * row + bit].0[eight] = rows[8 * eight + row][word & (W - 1)];
                    }
                }
            });
        }
        simd.transpose_band(turned);
    }

    /// Adds the numbers that some `ledgers` have for the `wanted` cells to `out`, which are planes of the section, and
    /// become more if need be.
    pub fn store_all<S: Simd>(simd: S, ledgers: &[&Self], wanted: &BitMatrix, out: &mut Vec<BitMatrix>) {
        let bits = ledgers.iter().map(|ledger| ledger.bits()).fold(out.len(), usize::max);
        out.resize_with(bits, || BitMatrix::new(wanted.rows(), wanted.width()));
        out.par_iter_mut().enumerate().for_each(|(bit, plane)| {
            let ledgers = ledgers.iter().map(|ledger| (ledger.rows.clone(), ledger));
            write_rows(plane.words_mut(), wanted.width(), ledgers, |ledger, rows| {
                ledger.store(simd, bit, wanted, rows)
            });
        });
    }

    /// Adds one `bit` of those numbers to its `rows` of a plane.
    fn store<S: Simd>(&self, simd: S, bit: usize, wanted: &BitMatrix, rows: &mut [u64]) {
        for (digits, first_word) in self.strips.iter().zip(self.words.clone().step_by(STRIP_WORDS)) {
            let Some(plane) = digits.planes().get(bit) else { continue };
            let words = first_word..self.words.end.min(first_word + STRIP_WORDS);
            with_width!(self.stride, W => simd.run(#[inline(always)] || {
                let chunks: &[Chunk<W>] = bytemuck::cast_slice(plane.words());
                for ((out, row), &chunk) in rows.chunks_exact_mut(wanted.width()).zip(self.rows.clone()).zip(chunks) {
                    let new = chunk & wanted.chunk(row, first_word);
                    if new.any() {
                        let out = &mut out[words.clone()];
                        (Chunk::load_first(out) | new).store_first(out);
                    }
                }
            }));
        }
    }
}

/// The rows and the columns of a half that statistics count.
#[derive(Clone, Copy)]
struct Counted<'a> {
    rows: &'a [u64],
    columns: &'a [u64],
}

impl<'a> Counted<'a> {
    fn new(half: &Half, [own, foe]: [&'a Axis; 2]) -> Self {
        Self { rows: &own.counted[half.rows.start / 64..], columns: &foe.counted[half.columns.start / 64..] }
    }

    /// The lanes of the first of them that `half` has found, strip by strip. There must be one.
    fn first_find(self, half: &Half) -> [usize; 2] {
        for strip in &half.strips {
            for (band, (found, counted)) in strip.found_rows.iter().zip(self.rows).enumerate() {
                for row in ones(found & counted).map(|bit| 64 * band + bit) {
                    for (word, found) in strip.words.clone().zip(&strip.found.words()[row * half.stride..]) {
                        if let Some(bit) = ones(found & self.columns[word]).next() {
                            return [half.rows.start + row, half.columns.start + 64 * word + bit];
                        }
                    }
                }
            }
        }
        unreachable!("a find has been counted")
    }
}

/// Gives `number` to the finds of `strip`, and says how many of them are `counted`.
#[inline(always)]
fn enter_strip<const W: usize>(digits: &mut Digits, strip: &Strip, number: u16, counted: Counted) -> u64 {
    let columns = Chunk::<W>::load_first(&counted.columns[strip.words.clone()]);
    let found: &[[Chunk<W>; 64]] = bytemuck::cast_slice(strip.found.words());
    let mut count = 0;
    for (band, &rows) in strip.found_rows.iter().enumerate().filter(|(_, rows)| **rows != 0) {
        let found = &found[band];
        for row in ones(rows & counted.rows[band]) {
            count += (found[row % 64] & columns).0.iter().map(|word| word.count_ones()).sum::<u32>() as u64;
        }
        digits.widen(number.ilog2() as usize + 1);
        for bit in ones(number.into()) {
            let bands: &mut [[Chunk<W>; 64]] = bytemuck::cast_slice_mut(digits.planes_mut()[bit].words_mut());
            let plane = &mut bands[band];
            for row in ones(rows).map(|row| row % 64) {
                plane[row] = plane[row] | found[row];
            }
        }
    }
    count
}
