//! Results where captures need no ranks, as if any might be chosen. The best of several is then an OR, so keys stay
//! bits.

use super::paths::BATCH_ROWS;
use super::scoring::{Scoring, copy_in_planes};
use super::trail::Trail;
use crate::matrix::{Aligned, Band, Chunk, Simd, transpose_patches};
use crate::solver::values::Planes;

/// A key is whether some capture does not lose, and whether one wins. Masks tell whether there is one at all.
pub(super) struct FreeChoice;

#[inline(always)]
fn planes_of<const W: usize>(sheets: &mut [[u64; 2 * BATCH_ROWS]]) -> &mut [[Chunk<W>; BATCH_ROWS]; 2] {
    bytemuck::cast_slice_mut(&mut sheets[..W]).try_into().expect("a sheet has two planes")
}

impl FreeChoice {
    /// Turns the keys of each 512 columns into the two planes of the batch's rows.
    #[inline(always)]
    pub fn turn_into_rows<S: Simd>(simd: S, keys: &mut [[u64; 2]]) -> &mut [[Band; 2]] {
        let planes = &mut Aligned([[Chunk::ZERO; 64]; 2]).0;
        let groups: &mut [[Band; 2]] = bytemuck::cast_slice_mut(keys);
        for group in &mut *groups {
            // A chunk has the keys of 4 columns, so a word's take 16.
            for four in 0..16 {
                let mut chunks = [Chunk::ZERO; 8];
                for (word, chunk) in chunks.iter_mut().enumerate() {
                    *chunk = group.as_flattened()[16 * word + four];
                }
                for (key, chunk) in simd.transpose_words(chunks).into_iter().enumerate() {
                    planes[key % 2][4 * four + key / 2] = chunk;
                }
            }
            *group = *planes;
            group.iter_mut().for_each(|plane| simd.transpose_band(plane));
        }
        groups
    }
}

impl Scoring for FreeChoice {
    type Table = Planes;
    type Keys = [u64; 2];
    type Sheet = [u64; 2 * BATCH_ROWS];

    const FEW_CELLS: u32 = 24;

    #[inline(always)]
    fn raise_one(keys: &mut [u64; 2], sheet: &Self::Sheet, [row, column]: [usize; 2], _: u16) {
        for (plane, keys) in keys.iter_mut().enumerate() {
            *keys |= (sheet[plane * BATCH_ROWS + row] >> column & 1) << row;
        }
    }

    #[inline(always)]
    fn clear(sheet: &mut Self::Sheet, row: usize) {
        (0..2).for_each(|plane| sheet[plane * BATCH_ROWS + row] = 0);
    }

    #[inline(always)]
    fn gather<S: Simd, const W: usize>(
        _: S,
        sheets: &mut [Self::Sheet],
        row: usize,
        open: Chunk<W>,
        table: &Planes,
        [from, word]: [usize; 2],
    ) {
        let [holds, wins] = planes_of::<W>(sheets);
        let row = row % BATCH_ROWS;
        holds[row] = holds[row] | open & table.not_won.chunk(from, word);
        wins[row] = wins[row] | open & table.lost.chunk(from, word);
    }

    #[inline(always)]
    fn copy<S: Simd, const W: usize>(_: S, sheets: &mut [Self::Sheet], rows: [usize; 2], open: Chunk<W>) {
        copy_in_planes(planes_of(sheets), rows, open);
    }

    #[inline(always)]
    fn raise<S: Simd, const W: usize>(
        simd: S,
        keys: &mut [[u64; 2]],
        sheets: &mut [Self::Sheet],
        columns: Chunk<W>,
        _: u16,
        (trail, step, first_word): (&mut Trail, usize, usize),
    ) {
        let [holds, wins] = planes_of::<W>(sheets);
        transpose_patches(simd, holds);
        transpose_patches(simd, wins);
        for (word, &columns) in columns.0.iter().enumerate() {
            trail.put_back(
                step,
                first_word + word,
                columns,
                #[inline(always)]
                |bit, place| {
                    keys[place][0] |= holds[bit].0[word];
                    keys[place][1] |= wins[bit].0[word];
                },
            );
        }
        bytemuck::fill_zeroes(&mut sheets[..W]);
    }

    #[inline(always)]
    fn finish<S: Simd>(_: S, keys: &mut [u64; 2], rows: u64, _: u16, wins: bool) {
        if wins {
            keys.iter_mut().for_each(|keys| *keys |= rows);
        }
    }
}
