//! How much of its inputs a pass holds at once.
//!
//! The windows of [`needs::of_captures`] take in whole tempos, so from nine pieces on they are far larger than the
//! section. If they exceed its intake, the pass *picks*: it copies out only what it reaches. If that is still too
//! much, it takes its rows band by band. No result depends on any of this.

use std::ops::Range;

use super::paths::BATCH_ROWS;
use super::reach::{Reach, most_reached_cells};
use crate::index::{Cutter, Section};
use crate::solver::axis::Axes;
use crate::solver::needs;

/// A number of sections.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Intake(u128);

impl Intake {
    pub const AMPLE: Self = Self(32);
    pub const LEAST: Self = Self(1);
    /// Quickest first.
    pub const ALL: [Self; 3] = [Self::AMPLE, Self(8), Self::LEAST];

    pub fn cells(self, cutter: Cutter) -> u128 {
        self.0 * cutter.section_cells()
    }

    /// What the further threads of a unit may take for themselves: a quarter of its memory, which is within the margin
    /// that a build with this intake leaves.
    pub fn spare_bytes(self, cutter: Cutter) -> u128 {
        self.cells(cutter) / 16
    }

    pub fn picks(self, cutter: Cutter, section: Section) -> bool {
        // A pass in bands holds its three planes while it fetches, so it saves nothing on less than that more.
        needs::capture_cells(cutter, section) > self.cells(cutter) + 3 * cutter.section_cells() / 2
    }

    /// The mover's lanes, in bands that each reach no more than this where they can be cut to.
    pub(super) fn bands(self, axes: Axes) -> Vec<Range<usize>> {
        let all = 0..axes.own.lanes();
        if self.picks(axes.cutter, axes.section) { self.cut(axes, all) } else { vec![all] }
    }

    fn cut(self, axes: Axes, lanes: Range<usize>) -> Vec<Range<usize>> {
        let reach = Reach::new(axes.cutter, axes.section, &axes.own.placements[lanes.clone()], axes.foe);
        let is_least = lanes.len() == BATCH_ROWS || reach.men_sets() == 1;
        if is_least || reach.cells() <= self.cells(axes.cutter) {
            return vec![lanes];
        }
        let half = lanes.start + (lanes.len() / 2).next_multiple_of(BATCH_ROWS);
        // A cut within a set of men leaves that set on both sides.
        let starts = (0..axes.own.segment_count()).map(|segment| axes.own.segment_lanes(segment).start);
        let inner = starts.filter(|&start| start > lanes.start && start < lanes.end);
        let middle = inner.min_by_key(|start| start.abs_diff(half)).unwrap_or(half);
        [lanes.start..middle, middle..lanes.end].into_iter().flat_map(|half| self.cut(axes, half)).collect()
    }

    /// The most cells that a pass in bands picks at once, worked out without listing a placement.
    pub fn most_cells_of_a_band(self, cutter: Cutter, section: Section) -> u128 {
        let [own, _] = cutter.cuts(section.slice);
        let lanes_per_men = own.index.lanes_per_men();
        let shares_batches = own.index.widest_segment() >= 2 * lanes_per_men;
        let of_a_batch = 1 + if shares_batches { (BATCH_ROWS as u64 - 1).div_ceil(lanes_per_men) } else { 0 };
        let of_least_band = most_reached_cells(cutter, section, of_a_batch);
        most_picked_cells(cutter, section).min(self.cells(cutter).max(of_least_band))
    }
}

/// Likewise for a pass that takes all its rows at once.
pub(crate) fn most_picked_cells(cutter: Cutter, section: Section) -> u128 {
    let [own, _] = cutter.cuts(section.slice);
    most_reached_cells(cutter, section, own.men_sets(section.mover_part))
}
