//! A spread of pieces of a section, on which an encoder tries its choices.

use std::ops::Range;

use crate::matrix::BitMatrix;

/// The words on each side of a piece, at most.
const SIDE: usize = 8;
/// About one piece in this many is taken, but no fewer than 2 and no more than [`MOST_PIECES`].
const STEP: usize = 32;
const MOST_PIECES: usize = 24;

/// The same pieces of each of `planes`. They follow from the shape alone.
pub(super) fn sample<const N: usize>(planes: [&BitMatrix; N]) -> impl Iterator<Item = [BitMatrix; N]> {
    places(planes[0]).map(move |[bands, words]| planes.map(|plane| piece(plane, &bands, &words)))
}

/// Where the pieces of `plane` lie: their bands of 64 rows, and their words.
pub(super) fn places(plane: &BitMatrix) -> impl Iterator<Item = [Range<usize>; 2]> + use<> {
    let size = [plane.rows() / 64, plane.width()];
    let count = (size[0].div_ceil(SIDE) * size[1].div_ceil(SIDE)).div_ceil(STEP).clamp(2, MOST_PIECES);
    let mut random = fastrand::Rng::with_seed(0);
    (0..count).map(move |_| {
        size.map(|words| {
            let start = random.u64(..words.div_ceil(SIDE) as u64) as usize * SIDE;
            start..words.min(start + SIDE)
        })
    })
}

pub(super) fn piece(matrix: &BitMatrix, bands: &Range<usize>, words: &Range<usize>) -> BitMatrix {
    let mut piece = BitMatrix::new(bands.len() * 64, words.len());
    for (out, row) in piece.words_mut().chunks_exact_mut(words.len()).zip(bands.start * 64..) {
        out.copy_from_slice(&matrix.row(row)[words.clone()]);
    }
    piece
}
