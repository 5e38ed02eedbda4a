//! For dtw: the scores that the captures and the exits of a tile offer.

use rayon::prelude::*;

use super::exits::Exit;
use super::quiet_moves::QuietMoves;
use super::values::Gains;
use crate::matrix::{BitMatrix, Grid, PREFETCH_LINES, Simd, prefetch};

/// A tile is shared out in bands of about this many words.
const BAND_WORDS: usize = 1 << 14;
/// Rows are asked for about this many words ahead.
const PREFETCH_WORDS: usize = PREFETCH_LINES / 8;

/// Sets `scores` to those of a tile alone: of its captures, and in each `quiet` cell of the best exit. The section's `grid`
/// has those of the captures and, in the earlier tiles, the gains of the section's reverse.
pub(super) fn merge<S: Simd>(
    simd: S,
    (moves, quiet): (&QuietMoves<Gains>, &BitMatrix),
    [segment, foe_segment]: [usize; 2],
    grid: &Grid,
    scores: &mut Grid,
) {
    let rows = moves.own.segment_lanes(segment);
    let columns = moves.foe.segment_lanes(foe_segment);
    let words = columns.start / 64..columns.end / 64;
    let width = quiet.width();
    let sources = moves.sources(columns.start, grid, |gains| gains);
    let sources: Vec<_> =
        sources.iter().map(|(gains, word)| (&gains.groups()[*word..], gains.width())).collect();
    let target = |exit: Exit| {
        let (gains, width) = sources[exit.source as usize];
        &gains[exit.row as usize * width..][..words.len()]
    };
    let targets = |row: usize| moves.lists.exits.of(segment, row).iter().map(target);
    let band_rows = BAND_WORDS.div_ceil(words.len());
    let rows_ahead = PREFETCH_WORDS.div_ceil(words.len());
    scores.reshape(rows.len(), words.len());
    scores.groups_mut().par_chunks_mut(band_rows * words.len()).enumerate().for_each(|(band, scores)| {
        let mut replies = Vec::new();
        let mut later = Vec::new();
        simd.run(
            #[inline(always)]
            || {
                for (scores, row) in scores.chunks_exact_mut(words.len()).zip(band * band_rows..) {
                    replies.clear();
                    replies.extend(targets(row));
                    later.clear();
                    later.extend(targets(row + rows_ahead));
                    let first = (rows.start + row) * width + words.start;
                    let cells = grid.groups()[first..].iter().zip(&quiet.words()[first..]);
                    for (word, (scores, (&of_captures, &quiet))) in scores.iter_mut().zip(cells).enumerate() {
                        prefetch(grid.groups().as_flattened(), 64 * (first + rows_ahead * width + word), 64);
                        later.iter().for_each(|gains| prefetch(&gains[word], 0, 64));
                        let mut best = of_captures;
                        replies.iter().for_each(|gains| simd.raise_lanes(&mut best, &gains[word], quiet));
                        *scores = best;
                    }
                }
            },
        );
    });
}
