//! Transposes, which hand the turn from one side to the other.

use super::band::swap_bits;
use super::{Band, Chunk, Simd};

/// Transposes up to 512 by 512 bits. `load` gives a row of a band of 64 rows, for 8 bands. Each of the `turned`
/// becomes the 64 rows that one word of the source turns into.
#[inline(always)]
pub(crate) fn transpose_square<S: Simd>(
    simd: S,
    mut load: impl FnMut(usize, usize) -> Chunk<8>,
    turned: &mut [Band],
) {
    for row in 0..64 {
        let mut chunks = [Chunk::ZERO; 8];
        for (band, chunk) in chunks.iter_mut().enumerate() {
            *chunk = load(band, row);
        }
        for (word, chunk) in simd.transpose_words(chunks).into_iter().enumerate() {
            if let Some(band) = turned.get_mut(word) {
                band[row] = chunk;
            }
        }
    }
    for band in turned {
        simd.transpose_band(band);
    }
}

/// Transposes each of `W` patches that lie side by side. `W` is 1 or 8.
#[inline(always)]
pub(crate) fn transpose_patches<S: Simd, const W: usize>(simd: S, patches: &mut [Chunk<W>; 64]) {
    let chunks: &mut [Chunk<8>] = bytemuck::cast_slice_mut(patches);
    if let Ok(band) = <&mut Band>::try_from(&mut *chunks) {
        return simd.transpose_band(band);
    }
    simd.transpose_patch(chunks.try_into().expect("there are 1 or 8 patches"));
}

/// [`Simd::transpose_lanes`] by way of words.
#[inline(always)]
pub(super) fn portable_lanes<S: Simd>(simd: S, patch: &mut [[u16; 64]; 64]) {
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
            for (group, mut chunk) in simd.transpose_words(chunks).into_iter().enumerate() {
                in_order(&mut chunk.0);
                patch[32 * to + 4 * group + offset].as_chunks_mut::<32>().0[from] = bytemuck::cast(chunk);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::{Kernel, with_simd};

    #[test]
    fn a_lone_patch_turns_as_it_does_in_a_band() {
        let mut random = fastrand::Rng::with_seed(2);
        for kernel in Kernel::available() {
            let mut patch = [(); 64].map(|()| Chunk([random.u64(..)]));
            let mut band: Band = patch.map(Chunk::resized);
            with_simd!(kernel, simd => transpose_patches(simd, &mut patch));
            with_simd!(kernel, simd => transpose_patches(simd, &mut band));
            assert_eq!(patch, band.map(Chunk::resized));
        }
    }

    #[test]
    fn lanes_swap_row_and_column() {
        for kernel in Kernel::available() {
            let mut patch =
                std::array::from_fn(|row| std::array::from_fn(|column| (row * 64 + column) as u16));
            with_simd!(kernel, simd => simd.transpose_lanes(&mut patch));
            assert_eq!(
                patch,
                std::array::from_fn(|row| std::array::from_fn(|column| (column * 64 + row) as u16))
            );
        }
    }
}
