//! Transposes, which hand the turn from one side to the other.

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
