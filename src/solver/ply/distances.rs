//! The distances of the wins or the losses that a file leaves out.

use std::sync::Arc;

use rayon::prelude::*;

use super::link::{Link, Step};
use crate::game::Outcome;
use crate::index::Section;
use crate::matrix::{Grid, Simd};
use crate::solver::blocked::each_blocked_win;
use crate::solver::{Axes, Gains, Planes, needs, score};
use crate::store::TableError;

/// For each cell, the score of its best quiet move, or of having none. `fetch` gives the gains of the successors.
pub(crate) fn dtw<S: Simd>(
    simd: S,
    axes: Axes,
    fetch: impl Fn(Section) -> Result<Arc<Gains>, TableError>,
) -> Result<Grid, TableError> {
    let mut best = Grid::new(axes.own.lanes(), axes.foe.width());
    for successor in needs::successors(axes.cutter, axes.section) {
        let gains = fetch(successor)?;
        let offer = {
            #[inline(always)]
            |step: &Step, word: usize| (step.of_target(gains.groups())[word], !0)
        };
        raise(simd, &Link::new(axes, successor, needs::Rows::All), &mut best, offer);
    }
    each_blocked_win([axes.own, axes.foe], |word, cells| {
        simd.assign(&mut best.groups_mut()[word], cells, score::win(1));
    });
    Ok(best)
}

/// The dtc of the quiet cells that have the `result` which a unit leaves out.
///
/// `replies` has, for the reverse section and with this one's rows, the dtc of the cells with the opposite result.
/// `fetch` gives the results of the successors.
pub(crate) fn dtc<S: Simd>(
    simd: S,
    axes: Axes,
    result: Outcome,
    replies: &Grid,
    fetch: impl Fn(Section) -> Result<Arc<Planes>, TableError>,
) -> Result<Grid, TableError> {
    // The loser takes the highest distance, and the winner the highest complement of one.
    let flip = if result == Outcome::Win { u16::MAX } else { 0 };
    let mut best = Grid::new(axes.own.lanes(), axes.foe.width());
    for successor in needs::successors(axes.cutter, axes.section) {
        // Every move of a loser keeps its result.
        let planes = (result == Outcome::Win).then(|| fetch(successor)).transpose()?;
        let offer = {
            #[inline(always)]
            |step: &Step, word: usize| {
                let mut plies = if step.is_by_man { [0; 64] } else { step.of_target(replies.groups())[word] };
                plies.iter_mut().for_each(|plies| *plies = plies.saturating_add(1) ^ flip);
                (plies, planes.as_ref().map_or(!0, |planes| step.of_target(planes.lost.words())[word]))
            }
        };
        raise(simd, &Link::new(axes, successor, needs::Rows::All), &mut best, offer);
    }
    each_blocked_win([axes.own, axes.foe], |word, cells| {
        simd.assign(&mut best.groups_mut()[word], cells, flip)
    });
    best.groups_mut()
        .par_iter_mut()
        .with_min_len(1 << 10)
        .for_each(|lanes| lanes.iter_mut().for_each(|lane| *lane ^= flip));
    Ok(best)
}

/// Raises `best` by each move of `link`. For a move and one of its words, `offer` gives values, and the columns in
/// which they count.
fn raise<S: Simd>(
    simd: S,
    link: &Link,
    best: &mut Grid,
    offer: impl Fn(&Step, usize) -> ([u16; 64], u64) + Sync,
) {
    link.bands().zip(link.bands_of(best.groups_mut())).for_each(|(band, best)| {
        link.play(
            simd,
            band,
            #[inline(always)]
            |step| {
                for (word, (best, open)) in best[step.words()].iter_mut().zip(step.open).enumerate() {
                    let (mut values, counted) = offer(step, word);
                    simd.assign(&mut values, !(open & counted), 0);
                    best.iter_mut().zip(values).for_each(|(best, value)| *best = value.max(*best));
                }
            },
        );
    });
}
