//! Joining what a file holds of a section to what it leaves out.

use rayon::prelude::*;

use crate::game::Outcome;
use crate::matrix::{BitMatrix, Grid, Simd};
use crate::solver::{Axes, Captures, Gains, Planes, score};

/// Grids are shared out in batches of this many groups of 64 cells.
pub(super) const BATCH: usize = 1024;

/// Stands for the gain of a move to a quiet win that is left out. It is a loss, but no real one, since those are even.
const UNKNOWN_LOSS: u16 = 1;

/// Joins the `codes` of the quiet cells to the captures.
pub(super) fn planes<S: Simd>(
    simd: S,
    Axes { own, foe, .. }: Axes,
    codes: [BitMatrix; 2],
    captures: Captures,
) -> Planes {
    let Captures { quiet, won: mut not_won, mut lost } = captures;
    let width = foe.width();
    let rows =
        (&own.placements, not_won.words_mut().par_chunks_mut(width), lost.words_mut().par_chunks_mut(width));
    rows.into_par_iter().enumerate().with_min_len(64).for_each_init(
        || vec![0; width],
        |legal, (row, (placement, not_won, lost))| {
            foe.legal_against(placement.pieces(), legal);
            let quiet = quiet.row(row);
            let low = codes[0].row(row);
            let high = codes[1].row(row);
            for word in 0..width {
                not_won[word] = legal[word] & !(not_won[word] | quiet[word] & low[word] & high[word]);
                lost[word] |= quiet[word] & low[word] & !high[word];
            }
        },
    );
    drop((quiet, codes));
    Planes { lost: lost.transposed(simd), not_won: not_won.transposed(simd) }
}

/// Joins the stored dtw of the quiet cells, in `moves`, whose results are `codes`, to the `scores` of the captures.
/// Unless it `has_wins`, each quiet win comes out as [`UNKNOWN_LOSS`].
pub(super) fn gains<S: Simd>(
    simd: S,
    moves: Grid,
    has_wins: bool,
    codes: [BitMatrix; 2],
    (quiet, mut scores): (BitMatrix, Grid),
) -> Gains {
    let left_out = if has_wins { 0 } else { !0 };
    scores.groups_mut().par_chunks_mut(BATCH).enumerate().for_each(|(batch, groups)| {
        simd.run(
            #[inline(always)]
            || {
                for (scores, word) in groups.iter_mut().zip(batch * BATCH..) {
                    let quiet = quiet.words()[word];
                    let low = codes[0].words()[word];
                    let high = codes[1].words()[word];
                    let mut losses = moves.groups()[word];
                    let mut wins = moves.groups()[word];
                    for (loss, win) in losses.iter_mut().zip(&mut wins) {
                        *loss = loss.wrapping_mul(2);
                        *win = score::win(win.wrapping_mul(2) | 1);
                    }
                    simd.assign(&mut losses, !(quiet & low & !high), 0);
                    simd.assign(&mut wins, !(quiet & low & high), 0);
                    simd.assign(scores, quiet & !low, score::DRAW);
                    for ((score, loss), win) in scores.iter_mut().zip(losses).zip(wins) {
                        *score |= loss | win;
                    }
                    *scores = gains_of(simd, scores, quiet);
                    simd.assign(scores, quiet & low & high & left_out, UNKNOWN_LOSS);
                }
            },
        );
    });
    drop(moves);
    scores.transposed(simd)
}

/// The gains of cells whose `scores` are 0 where they are neither `quiet` nor have a capture.
#[inline(always)]
fn gains_of<S: Simd>(simd: S, scores: &[u16; 64], quiet: u64) -> [u16; 64] {
    let mut gains = *scores;
    for gain in &mut gains {
        *gain = score::before(*gain);
    }
    simd.assign(&mut gains, !quiet & simd.equal(scores, 0), 0);
    gains
}

/// Gives the quiet wins among `stored`, which [`gains`] made without them, the scores of their `best` moves.
pub(super) fn with_wins<S: Simd>(simd: S, stored: &Gains, best: Grid) -> Gains {
    let mut gains = best.transposed(simd);
    drop(best);
    gains.groups_mut().par_chunks_mut(BATCH).zip(stored.groups().par_chunks(BATCH)).for_each(
        |(gains, stored)| {
            simd.run(
                #[inline(always)]
                || {
                    for (gain, &stored) in gains.as_flattened_mut().iter_mut().zip(stored.as_flattened()) {
                        *gain = if stored == UNKNOWN_LOSS { score::before(*gain) } else { stored };
                    }
                },
            );
        },
    );
    gains
}

/// The `stored` numbers, but those of `left_out` in the cells with that `result`.
pub(super) fn merged<S: Simd>(
    simd: S,
    mut stored: Grid,
    left_out: &Grid,
    not_lost: &BitMatrix,
    result: Outcome,
) -> Grid {
    let flip = if result == Outcome::Loss { !0 } else { 0 };
    let batches = (
        stored.groups_mut().par_chunks_mut(BATCH),
        left_out.groups().par_chunks(BATCH),
        not_lost.words().par_chunks(BATCH),
    );
    batches.into_par_iter().for_each(|(stored, left_out, not_lost)| {
        simd.run(
            #[inline(always)]
            || {
                for ((stored, mut left_out), not_lost) in
                    stored.iter_mut().zip(left_out.iter().copied()).zip(not_lost)
                {
                    simd.assign(stored, not_lost ^ flip, 0);
                    simd.assign(&mut left_out, !(not_lost ^ flip), 0);
                    stored.iter_mut().zip(left_out).for_each(|(number, left_out)| *number |= left_out);
                }
            },
        );
    });
    stored
}
