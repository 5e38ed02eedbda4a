//! Turning what the solver of dtw has found into [`Gains`], and those into the numbers that a file stores.

use bytemuck::cast;
use rayon::prelude::*;

use super::axis::Axis;
use super::tile::{Ledger, write_rows};
use super::values::{Gains, score};
use crate::matrix::{Aligned, BitMatrix, Chunk, Simd, prefetch};

/// Each thread takes at least this many patches at once.
const LEAST_PATCHES: usize = 256;

/// Writes the gains of some solved tiles, which have these `ledgers`.
pub(super) fn store_all<'l, S: Simd>(
    simd: S,
    ledgers: impl Iterator<Item = &'l Ledger>,
    axes: [&Axis; 2],
    gains: &mut Gains,
) {
    let width = gains.width();
    let ledgers = ledgers.map(|ledger| (64 * ledger.words.start..64 * ledger.words.end, ledger));
    write_rows(gains.groups_mut(), width, ledgers, |ledger, turned| store(simd, ledger, axes, turned));
}

/// `turned` are the rows of the gains that are the columns of `ledger`.
fn store<S: Simd>(simd: S, ledger: &Ledger, [own, foe]: [&Axis; 2], turned: &mut [[u16; 64]]) {
    let width = own.width();
    let bands = ledger.rows.start / 64..ledger.rows.end / 64;
    let used_bytes = ledger.bytes();
    let by_word = turned.par_chunks_mut(64 * width).zip(ledger.words.clone());
    by_word.with_min_len(LEAST_PATCHES.div_ceil(bands.len())).for_each(|(turned, word)| {
        simd.run(
            #[inline(always)]
            || {
                let bytes = &mut Aligned([[Chunk::ZERO; 64]; 2]).0;
                for band in bands.clone() {
                    for (byte, turned) in bytes.iter_mut().enumerate().take(used_bytes) {
                        ledger.turn_patch(simd, [64 * band, word], byte, turned);
                    }
                    for (column, placement) in foe.placements[64 * word..][..64].iter().enumerate() {
                        prefetch(turned.as_flattened(), 64 * (column * width + band + 1), 64);
                        let [low, high]: [[u8; 64]; 2] =
                            bytes.each_ref().map(|bytes| cast(bytes[column].map(u64::to_le)));
                        let mut gains = [0; 64];
                        for ((gain, low), high) in gains.iter_mut().zip(low).zip(high) {
                            *gain = gain_of(u16::from(low) | u16::from(high) << 8);
                        }
                        let Chunk([legal]) = own.legal_chunk(placement.pieces(), band);
                        simd.assign(&mut gains, !legal, 0);
                        turned[column * width + band] = gains;
                    }
                }
            },
        );
    });
}

/// `plies` are counted from before the move into the cell, so its player wins if they are odd. A draw has none.
#[inline(always)]
fn gain_of(plies: u16) -> u16 {
    let decisive = if plies % 2 == 1 { score::win(plies) } else { plies };
    if plies == 0 { score::DRAW } else { decisive }
}

/// Sets `patch` to one more than half the dtw of each `quiet` loss, and to 0 elsewhere. The mover's placements are its
/// rows, as they are those of `quiet`, in which it lies at a `band` and a `word`.
#[inline(always)]
pub(crate) fn losses<S: Simd>(
    simd: S,
    gains: &Gains,
    quiet: &BitMatrix,
    [band, word]: [usize; 2],
    patch: &mut [[u16; 64]; 64],
) {
    let width = gains.width();
    for (numbers, column) in patch.iter_mut().zip(64 * word..) {
        // The next patch is mostly the one to the right.
        prefetch(gains.groups().as_flattened(), 64 * ((column + 64) * width + band), 64);
        for (number, &gain) in numbers.iter_mut().zip(&gains.groups()[column * width + band]) {
            *number = if gain > score::DRAW { gain.wrapping_neg() / 2 + 1 } else { 0 };
        }
    }
    simd.transpose_lanes(patch);
    for (numbers, row) in patch.iter_mut().zip(64 * band..) {
        simd.assign(numbers, !quiet.padded()[row * quiet.width() + word], 0);
    }
}
