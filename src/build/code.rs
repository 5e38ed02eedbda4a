//! Coding a solved unit in format 2, which starts with choosing what to leave out.

use std::ops::Range;

use crate::codec::distances::Trial;
use crate::codec::patches::{Patch, first_word};
use crate::codec::spans::{self, Cells, Encoder};
use crate::codec::{Coded, LeftOut, Order};
use crate::matrix::{BitMatrix, Kernel, Simd, with_simd};
use crate::solver::captures::quiet_and_capturing;
use crate::solver::ply::Escapes;
use crate::solver::{Axes, Axis, Counts, Gains, Planes, gains};
use crate::store::{Metric, NewSection, Summary, TableError, Tally};

/// Where it has the choice, a section keeps its threats unless a million cells would then take this many bytes for each
/// move that a position has. Each move is tried for an escape, in the build and in a probe.
const LEAST_BYTES_TO_A_MOVE: u64 = 300;

/// Codes the results of the `quiet` cells in `metric`. It asks for the `escapes` if it leaves out the threats.
pub(super) fn results<S: Simd>(
    simd: S,
    axes: Axes,
    metric: Metric,
    planes: &Planes,
    quiet: &BitMatrix,
    escapes: impl FnOnce() -> Result<Escapes, TableError>,
) -> Result<Coded, TableError> {
    let balance = axes.section.unit().balance;
    if axes.cutter.is_oversize(balance) {
        return Ok(in_bands(simd, axes, |lanes| planes.band(simd, lanes), |_, _| {}));
    }
    // One ply does not give the results under a move limit.
    let may_leave_out = metric == Metric::Wld && axes.cutter.may_leave_out_threats(balance);
    let is_worth_it =
        || axes.cutter.always_leaves_out_threats(balance) || repays_a_ply(simd, axes, planes, quiet);
    Ok(if may_leave_out && is_worth_it() {
        let escapes = escapes()?;
        let not_won = &planes.not_won.transposed(simd);
        let [exact, capped] = &escapes.needed(quiet, not_won);
        let lost = &planes.lost.transposed(simd);
        spans::encode(simd, &Cells { lost, not_won, exact, capped: Some(capped) }, Order::MoverRows)
    } else {
        let exact = &quiet.transposed(simd);
        let cells = Cells { lost: &planes.lost, not_won: &planes.not_won, exact, capped: None };
        spans::encode(simd, &cells, Order::FoeRows)
    })
}

fn repays_a_ply<S: Simd>(simd: S, axes: Axes, planes: &Planes, quiet: &BitMatrix) -> bool {
    let mover = axes.section.slice.mover;
    let king_moves = if axes.cutter.variant.rules().flying_kings { 12 } else { 4 };
    let moves = 2 * u64::from(mover.men) + king_moves * u64::from(mover.kings);
    spans::bytes_per_million(simd, [&planes.lost, &planes.not_won], quiet) >= moves * LEAST_BYTES_TO_A_MOVE
}

/// Codes and counts the results of an oversize section. For some of the mover's lanes as rows, `band` gives the cells that
/// are lost and those that are not won.
pub(super) fn results_in_bands<S: Simd>(
    simd: S,
    axes: Axes,
    band: impl Fn(Range<usize>) -> [BitMatrix; 2],
) -> NewSection {
    let mut counts = Counts::default();
    let coded = in_bands(simd, axes, band, |own, [lost, not_won, _]| {
        counts.lost += own.count(lost, axes.foe);
        counts.not_won += own.count(not_won, axes.foe);
    });
    NewSection { summary: summary(axes.positions(simd), counts), coded }
}

/// Only codes them. It shows `visit` the rows of each band, and its cells that are lost, not won and quiet.
fn in_bands<S: Simd>(
    simd: S,
    axes: Axes,
    band: impl Fn(Range<usize>) -> [BitMatrix; 2],
    mut visit: impl FnMut(&Axis, &[BitMatrix; 3]),
) -> Coded {
    let read = |lanes: &Range<usize>| {
        let own = axes.own.band(lanes.clone());
        let [quiet, _] = quiet_and_capturing(simd, &own, axes.foe);
        let [lost, not_won] = band(lanes.clone());
        (own, [lost, not_won, quiet])
    };
    fn cells([lost, not_won, exact]: &[BitMatrix; 3]) -> Cells<'_> {
        Cells { lost, not_won, exact, capped: None }
    }
    let bands = axes.bands();
    let mut encoder = Encoder::like(simd, &cells(&read(&bands[bands.len() / 2]).1));
    for (own, planes) in bands.iter().map(read) {
        encoder.append(simd, &cells(&planes));
        visit(&own, &planes);
    }
    encoder.finish(Order::MoverRows)
}

pub(super) fn summary(positions: u64, Counts { lost, not_won }: Counts) -> Summary {
    let tally = |count| Tally { count, ..Tally::default() };
    Summary { positions, wins: tally(positions - not_won), losses: tally(lost) }
}

/// Codes the dtw of a side's `quiet` losses. A probe follows men's moves into other units, so all of them must leave
/// out the same result, and losses take less room.
pub(super) fn dtw(kernel: Kernel, gains: &Gains, quiet: &BitMatrix) -> Coded {
    let width = quiet.width();
    let load = |patch: usize, out: &mut Patch| {
        let place = [patch / width, patch % width];
        with_simd!(kernel, simd => simd.run(#[inline(always)] || gains::losses(simd, gains, quiet, place, out)));
    };
    Trial::new(kernel, gains.width() * width, load).encode(LeftOut::Wins)
}

/// The distances of one section, word by word, with the mover's placements as rows.
pub(super) struct Distances<N, L> {
    /// Its rows and its columns, in words.
    pub size: [usize; 2],
    /// One more than the number of each decisive quiet cell, and 0 elsewhere.
    pub lanes: N,
    /// Of those cells, the losses.
    pub lost: L,
}

/// Codes the distances of each side of a unit without its wins or, if it `may_choose` and that is smaller, without
/// its losses.
///
/// dtc may choose, since a probe of it stays within the unit, and [`dtw`] may not.
pub(super) fn distances<S, N, L>(
    kernel: Kernel,
    simd: S,
    sides: &[Distances<N, L>],
    may_choose: bool,
) -> Vec<Coded>
where
    S: Simd,
    N: Fn(usize) -> [u16; 64] + Sync,
    L: Fn(usize) -> u64 + Sync,
{
    let trials = |&left_out: &LeftOut| {
        let flip = if left_out == LeftOut::Wins { !0 } else { 0 };
        let trials = sides.iter().map(|Distances { size: [bands, width], lanes, lost }| {
            Trial::new(kernel, bands * width, move |patch, out: &mut Patch| {
                simd.run(
                    #[inline(always)]
                    || {
                        for (row, word) in out.iter_mut().zip((first_word(patch, *width)..).step_by(*width)) {
                            *row = lanes(word);
                            simd.assign(row, lost(word) ^ flip, 0);
                        }
                    },
                );
            })
        });
        (left_out, trials.collect::<Vec<_>>())
    };
    let choices = [LeftOut::Wins, LeftOut::Losses][..1 + usize::from(may_choose)].iter().map(trials);
    let smallest = choices.min_by_key(|(_, trials)| trials.iter().map(Trial::bytes).sum::<u64>());
    let (left_out, trials) = smallest.expect("there is a choice");
    trials.into_iter().map(|trial| trial.encode(left_out)).collect()
}
