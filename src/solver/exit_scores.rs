//! For dtw: the scores that the exits of a tile offer.

use rayon::prelude::*;

use super::exits::Exit;
use super::quiet_moves::QuietMoves;
use super::values::Gains;
use crate::matrix::{BitMatrix, Simd, prefetch};

/// A tile is shared out in bands of about this many words.
const BAND_WORDS: usize = 1 << 14;
/// Rows are asked for about this many words ahead.
const PREFETCH_WORDS: usize = 16;

/// Gives each `quiet` cell of a tile the score of its best exit. `scores` are the tile's rows of the section, and
/// `unsolved` are the gains of the section's reverse.
pub(super) fn merge<S: Simd>(
    simd: S,
    (moves, quiet): (&QuietMoves<Gains>, &BitMatrix),
    [segment, foe_segment]: [usize; 2],
    unsolved: &Gains,
    scores: &mut [[u16; 64]],
) {
    let rows = moves.own.segment_lanes(segment);
    let columns = moves.foe.segment_lanes(foe_segment);
    let words = columns.start / 64..columns.end / 64;
    let width = quiet.width();
    let sources = moves.sources(columns.start, unsolved, |gains| gains);
    let sources: Vec<_> =
        sources.iter().map(|(gains, word)| (&gains.groups()[*word..], gains.width())).collect();
    let target = |exit: Exit| {
        let (gains, width) = sources[exit.source as usize];
        &gains[exit.row as usize * width..][..words.len()]
    };
    let targets = |row: usize| moves.lists.exits.of(segment, row).iter().map(target);
    let band_rows = BAND_WORDS.div_ceil(words.len());
    let rows_ahead = PREFETCH_WORDS.div_ceil(words.len());
    scores.par_chunks_mut(band_rows * width).enumerate().for_each(|(band, scores)| {
        let mut replies = Vec::new();
        let mut later = Vec::new();
        simd.run(
            #[inline(always)]
            || {
                for row in 0..scores.len() / width {
                    let of_tile = band * band_rows + row;
                    replies.clear();
                    replies.extend(targets(of_tile));
                    later.clear();
                    later.extend(targets(of_tile + rows_ahead));
                    if replies.is_empty() {
                        continue;
                    }
                    let quiet = &quiet.row(rows.start + of_tile)[words.clone()];
                    for (word, &quiet) in quiet.iter().enumerate() {
                        let at = row * width + words.start + word;
                        prefetch(scores.as_flattened(), 64 * (at + rows_ahead * width), 64);
                        later.iter().for_each(|gains| prefetch(&gains[word], 0, 64));
                        let mut best = [0; 64];
                        replies.iter().for_each(|gains| raise(&mut best, &gains[word]));
                        simd.assign(&mut best, !quiet, 0);
                        raise(&mut scores[at], &best);
                    }
                }
            },
        );
    });
}

#[inline(always)]
fn raise(scores: &mut [u16; 64], to: &[u16; 64]) {
    for (score, &other) in scores.iter_mut().zip(to) {
        *score = other.max(*score);
    }
}
