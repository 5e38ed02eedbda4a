//! Eight patches side by side, and the transposes of patches on any processor.

use super::Chunk;

/// Eight patches of 64 by 64 bits: word `w` of each row belongs to patch `w`.
pub(crate) type Band = [Chunk<8>; 64];

/// The bits that stay put in the upper row of a swap over `shift` columns.
pub(super) const fn low_columns(shift: u32) -> u64 {
    u64::MAX / ((1 << shift) + 1)
}

/// Transposes each patch.
pub(super) fn portable_band(band: &mut Band) {
    for side in [32, 16, 8, 4, 2, 1] {
        for square in band.chunks_exact_mut(2 * side) {
            let (top, bottom) = square.split_at_mut(side);
            swap_bits(bytemuck::cast_slice_mut(top), bytemuck::cast_slice_mut(bottom), side as u32);
        }
    }
}

/// Swaps the bits of `upper` that are not in [`low_columns`] with those of `lower` that are.
#[inline(always)]
fn swap_bits(upper: &mut [u64], lower: &mut [u64], shift: u32) {
    for (upper, lower) in upper.iter_mut().zip(lower) {
        let differs = (*upper >> shift ^ *lower) & low_columns(shift);
        *upper ^= differs << shift;
        *lower ^= differs;
    }
}

/// Transposes a patch with 8 rows in each chunk, so the near swaps are made with the words transposed.
#[inline(always)]
pub(super) fn portable_patch(
    eight: &mut [Chunk<8>; 8],
    transpose_words: impl Fn([Chunk<8>; 8]) -> [Chunk<8>; 8],
) {
    let turned = transpose_words(swap_across::<8>(*eight));
    *eight = transpose_words(swap_across::<1>(turned));
}

/// Three rounds of a transpose, on chunks whose rows are `APART` apart.
#[inline(always)]
fn swap_across<const APART: usize>(mut chunks: [Chunk<8>; 8]) -> [Chunk<8>; 8] {
    for (step, uppers) in [(4, [0, 1, 2, 3]), (2, [0, 1, 4, 5]), (1, [0, 2, 4, 6])] {
        let shift = (step * APART) as u32;
        let low = low_columns(shift);
        for upper in uppers {
            let [top, bottom] = [chunks[upper], chunks[upper + step]];
            chunks[upper] = top.zip(bottom, |top, bottom| top & low | bottom << shift & !low);
            chunks[upper + step] = top.zip(bottom, |top, bottom| top >> shift & low | bottom & !low);
        }
    }
    chunks
}

/// Transposes 64 by 64 lanes of 16 bits.
#[inline(always)]
pub(super) fn portable_lanes(
    patch: &mut [[u16; 64]; 64],
    transpose_words: impl Fn([Chunk<8>; 8]) -> [Chunk<8>; 8],
) {
    // Four lanes make a word, so 4 by 4 squares are turned with shifts and then swapped whole.
    let mut words: [[Chunk<8>; 2]; 64] = bytemuck::cast(*patch);
    let in_order = |words: &mut [u64]| words.iter_mut().for_each(|word| *word = u64::from_le(*word));
    in_order(bytemuck::cast_slice_mut(&mut words));
    for four_rows in words.chunks_exact_mut(4) {
        let (top, bottom) = bytemuck::cast_slice_mut::<_, u64>(four_rows).split_at_mut(32);
        swap_bits(top, bottom, 32);
        for (upper, lower) in [top.split_at_mut(16), bottom.split_at_mut(16)] {
            swap_bits(upper, lower, 16);
        }
    }
    for offset in 0..4 {
        for (from, to) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let mut chunks = [Chunk::ZERO; 8];
            for (group, chunk) in chunks.iter_mut().enumerate() {
                *chunk = words[32 * from + 4 * group + offset][to];
            }
            for (group, mut chunk) in transpose_words(chunks).into_iter().enumerate() {
                in_order(&mut chunk.0);
                patch[32 * to + 4 * group + offset].as_chunks_mut::<32>().0[from] = bytemuck::cast(chunk);
            }
        }
    }
}
