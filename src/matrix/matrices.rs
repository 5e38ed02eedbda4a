//! Matrices of bits and of 16-bit lanes.

use std::ops::Range;

use rayon::prelude::*;

use super::buffer::Words;
use super::{Aligned, Chunk, Cpu, Simd, count_ones, prefetch, transpose_square};

/// Words after the last row, so that a chunk can be loaded from anywhere in it.
const SLACK: usize = 8;
/// Plain passes over a matrix are shared out in stretches of this many words.
pub(crate) const PARALLEL_WORDS: usize = 1 << 16;

/// Some rows of a matrix, and in them some words. Both ascend.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pick<'a> {
    pub rows: &'a [Range<usize>],
    pub words: &'a [Range<usize>],
}

impl Pick<'_> {
    /// Its rows, and its words in each.
    pub fn shape(self) -> [usize; 2] {
        [self.rows, self.words].map(|ranges| ranges.iter().map(Range::len).sum())
    }
}

/// A matrix of bits, row by row, with a whole number of words in a row.
#[derive(Debug)]
pub(crate) struct BitMatrix {
    rows: usize,
    width: usize,
    words: Words,
}

impl BitMatrix {
    /// A matrix of zeros, `width` words wide.
    pub fn new(rows: usize, width: usize) -> Self {
        Self { rows, width, words: Words::zeroed(rows * width + SLACK) }
    }

    /// A matrix that the caller will overwrite.
    pub fn stale(rows: usize, width: usize) -> Self {
        Self { rows, width, words: Words::stale(rows * width + SLACK) }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The words in a row.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Every row, and then enough words to load a chunk from the last word.
    #[inline(always)]
    pub fn padded(&self) -> &[u64] {
        &self.words
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.words[..self.rows * self.width]
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words[..self.rows * self.width]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }

    /// The words of `row` from `word` on. Any beyond its last mean nothing.
    #[inline(always)]
    pub fn chunk<const W: usize>(&self, row: usize, word: usize) -> Chunk<W> {
        Chunk::load(&self.words, row * self.width + word)
    }

    /// Keeps the bits that are set in `mask`, or else those that are not.
    pub fn keep(mut self, mask: &Self, set: bool) -> Self {
        let flip = if set { 0 } else { !0 };
        self.words_mut().iter_mut().zip(mask.words()).for_each(|(word, mask)| *word &= mask ^ flip);
        self
    }

    /// A matrix of `pick` alone.
    pub fn picked(&self, pick: Pick) -> Self {
        let [rows, width] = pick.shape();
        let mut picked = Self::stale(rows, width);
        copy_rows(self.words(), self.width, pick, picked.words_mut());
        picked
    }

    /// A matrix of these `rows` in this order, with zeros for `None`.
    pub fn with_rows(&self, rows: &[Option<u32>]) -> Self {
        let mut gathered = Self::stale(rows.len(), self.width);
        let out = gathered.words_mut().par_chunks_mut(self.width);
        out.zip(rows).with_min_len(PARALLEL_WORDS / self.width + 1).for_each(|(out, row)| match row {
            Some(row) => out.copy_from_slice(self.row(*row as usize)),
            None => out.fill(0),
        });
        gathered
    }

    /// As [`BitMatrix::with_rows`], for `columns`.
    pub fn with_columns<S: Simd>(self, simd: S, columns: &[Option<u32>]) -> Self {
        let turned = self.transposed(simd);
        drop(self);
        turned.with_rows(columns).transposed(simd)
    }

    /// Overwrites the cells from `row` and `word` on with those of `piece`.
    pub fn paste(&mut self, [row, word]: [usize; 2], piece: &Self) {
        let width = self.width;
        let out = self.words_mut()[row * width..].par_chunks_mut(width);
        let rows = out.zip(piece.words().par_chunks(piece.width));
        rows.with_min_len(PARALLEL_WORDS / piece.width + 1)
            .for_each(|(out, words)| out[word..][..words.len()].copy_from_slice(words));
    }

    pub fn count_ones(&self) -> u64 {
        let count = |words: &[u64]| {
            Cpu::detect().run(
                #[inline(always)]
                || count_ones(words) as u64,
            )
        };
        self.words().par_chunks(PARALLEL_WORDS).map(count).sum()
    }

    /// The transpose. The number of rows must be a multiple of 64.
    pub fn transposed<S: Simd>(&self, simd: S) -> Self {
        let mut turned = Self::stale(self.width * 64, self.rows / 64);
        let words = 8 * (PARALLEL_WORDS / 8).div_ceil(8 * self.rows);
        turned.words_mut().par_chunks_mut(words * self.rows).enumerate().for_each(|(share, out)| {
            self.transpose_into(simd, share * words..self.width.min((share + 1) * words), out);
        });
        turned
    }

    /// Writes into `out` the rows of the transpose that are the words `columns` of this matrix, whose number of
    /// rows must be a multiple of 64.
    fn transpose_into<S: Simd>(&self, simd: S, columns: Range<usize>, out: &mut [u64]) {
        let source = self.padded();
        let width = self.width;
        let out_width = self.rows / 64;
        let mut turned = Aligned([[Chunk::ZERO; 64]; 8]);
        for (first, out) in columns.clone().step_by(8).zip(out.chunks_mut(8 * 64 * out_width)) {
            let turned = &mut turned.0[..(columns.end - first).min(8)];
            for bands in (0..out_width).step_by(8).map(|band| band..out_width.min(band + 8)) {
                simd.run(
                    #[inline(always)]
                    || {
                        transpose_square(
                            simd,
                            #[inline(always)]
                            |band, row| {
                                let at = ((bands.end - 1).min(bands.start + band) * 64 + row) * width + first;
                                prefetch(source, at + 512 * width, 8);
                                Chunk::load(source, at)
                            },
                            turned,
                        );
                        for (chunk, row) in turned.as_flattened().iter().zip(out.chunks_exact_mut(out_width))
                        {
                            chunk.store_first(&mut row[bands.clone()]);
                            prefetch(row, bands.end + 7, 1);
                        }
                    },
                );
            }
        }
    }
}

impl Clone for BitMatrix {
    fn clone(&self) -> Self {
        let mut copy = Self::stale(self.rows, self.width);
        copy.words_mut().copy_from_slice(self.words());
        copy
    }
}

/// A matrix of 16-bit lanes, addressed like a [`BitMatrix`]: 64 lanes stand where it has a word.
#[derive(Debug)]
pub(crate) struct Grid {
    rows: usize,
    width: usize,
    words: Words,
}

impl Grid {
    /// A grid of zeros, `width` groups of 64 lanes wide.
    pub fn new(rows: usize, width: usize) -> Self {
        Self { rows, width, words: Words::zeroed(rows * width * 16) }
    }

    /// A grid that the caller will overwrite.
    pub fn stale(rows: usize, width: usize) -> Self {
        Self { rows, width, words: Words::stale(rows * width * 16) }
    }

    /// Becomes as [`Grid::stale`], in its own memory if that is enough.
    pub fn reshape(&mut self, rows: usize, width: usize) {
        if self.words.len() < rows * width * 16 {
            // The old memory goes first.
            *self = Self::default();
            *self = Self::stale(rows, width);
        }
        self.rows = rows;
        self.width = width;
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn groups(&self) -> &[[u16; 64]] {
        bytemuck::cast_slice(&self.words[..self.rows * self.width * 16])
    }

    #[inline(always)]
    pub fn groups_mut(&mut self) -> &mut [[u16; 64]] {
        bytemuck::cast_slice_mut(&mut self.words[..self.rows * self.width * 16])
    }

    /// A grid of `pick` alone.
    pub fn picked(&self, pick: Pick) -> Self {
        let [rows, width] = pick.shape();
        let mut picked = Self::stale(rows, width);
        copy_rows(self.groups(), self.width, pick, picked.groups_mut());
        picked
    }

    /// The transpose. The number of rows must be a multiple of 64.
    pub fn transposed<S: Simd>(&self, simd: S) -> Self {
        let width = self.width();
        let groups = self.groups();
        let bands = self.rows / 64;
        let mut turned = Self::stale(width * 64, bands);
        turned.groups_mut().par_chunks_mut(64 * bands).enumerate().for_each(|(word, out)| {
            simd.run(
                #[inline(always)]
                || {
                    for band in 0..bands {
                        let mut patch = [[0; 64]; 64];
                        for (lanes, row) in patch.iter_mut().zip(band * 64..) {
                            *lanes = groups[row * width + word];
                        }
                        simd.transpose_lanes(&mut patch);
                        for (row, lanes) in patch.iter().enumerate() {
                            out[row * bands + band] = *lanes;
                        }
                    }
                },
            );
        });
        turned
    }
}

impl Default for Grid {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

fn copy_rows<T: Copy>(matrix: &[T], width: usize, Pick { rows, words }: Pick, mut out: &mut [T]) {
    let mut append =
        |items: &[T]| out.split_off_mut(..items.len()).expect("it is made to fit").copy_from_slice(items);
    for rows in rows.iter().map(|rows| &matrix[rows.start * width..rows.end * width]) {
        if words[0].len() == width {
            append(rows);
            continue;
        }
        for row in rows.chunks_exact(width) {
            words.iter().for_each(|words| append(&row[words.clone()]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::{Kernel, with_simd};

    #[test]
    fn every_kernel_transposes_every_shape() {
        let mut random = fastrand::Rng::with_seed(1);
        for (kernel, (bands, width)) in
            Kernel::available().flat_map(|k| [(1, 1), (3, 2), (9, 3), (2, 13), (15, 11)].map(|s| (k, s)))
        {
            let mut matrix = BitMatrix::new(bands * 64, width);
            matrix.words_mut().fill_with(|| random.u64(..));
            let turned = with_simd!(kernel, simd => matrix.transposed(simd));
            let bit = |matrix: &BitMatrix, row: usize, column: usize| {
                matrix.row(row)[column / 64] >> (column % 64) & 1
            };
            for (row, column) in
                (0..bands * 64).flat_map(|row| (0..width * 64).map(move |column| (row, column)))
            {
                assert_eq!(bit(&matrix, row, column), bit(&turned, column, row));
            }
        }
    }
}
