//! Listing, for each row of a segment, the rows that its steps lead to.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::axis::Axis;
use super::flights::Flights;
use super::step::{RowSteps, Step};
use crate::game::{Board, Color, Direction, Square};
use crate::index::Placement;
use crate::matrix::{Kernel, Lists, Simd, count_ones, ones, with_simd};

/// Steps are listed for so many bands of 64 rows at a time, which lets threads share a large segment.
const BLOCK_BANDS: usize = 64;
/// Listing a row takes as long as a dozen flights, and a tile has a few more of those to make.
const FEW_ROWS_IN_A_BAND: usize = 3;

/// The steps of the rows of a segment.
#[derive(Debug)]
pub(super) struct Steps {
    blocks: Vec<Lists<Step>>,
    /// Whether every row has its list, and is among the steps of each row in that, or is one of the `repeats`.
    pub are_reversible: bool,
    /// The rows that repeat another, to which steps lead in their place.
    pub repeats: Vec<usize>,
}

impl Steps {
    /// The lists of the 64 rows of a `band`, by their place in it.
    #[inline(always)]
    pub fn of_band<'s>(&'s self, band: usize) -> impl Fn(usize) -> &'s [Step] {
        let lists = &self.blocks[band / BLOCK_BANDS];
        #[inline(always)]
        move |bit| lists.of(band % BLOCK_BANDS * 64 + bit)
    }

    /// The steps of these `rows` in this order, which may repeat. `places` has a place in it for each row.
    pub fn reordered(&self, rows: &[Option<u32>], places: &[Option<u32>]) -> Self {
        let steps_of =
            |row: &Option<u32>| row.map_or(&[][..], |row| self.of_band(row as usize / 64)(row as usize % 64));
        let moved = |step: &Step| step.moved_to(places[step.row()].expect("no step leads to padding"));
        let list = |rows: &[Option<u32>]| {
            let mut lists = Lists::new(rows.len(), rows.iter().map(|row| steps_of(row).len()).sum());
            for row in rows {
                lists.items.extend(steps_of(row).iter().map(moved));
                lists.end_row();
            }
            lists
        };
        let is_repeat =
            |&place: &usize| rows[place].is_some_and(|row| places[row as usize] != Some(place as u32));
        Self {
            blocks: rows.par_chunks(64 * BLOCK_BANDS).map(list).collect(),
            are_reversible: self.are_reversible,
            repeats: (0..rows.len()).filter(is_repeat).collect(),
        }
    }
}

/// The ways in which a tile can follow the steps of a segment.
#[derive(Debug)]
pub(super) enum TileMoves {
    Listed(Arc<Steps>),
    Flown(Flights),
    /// Whichever suits the number of rows that are due.
    Either(Arc<Steps>, Flights),
}

/// Whether so few `rows` are set that listing their steps is quicker than following the flights of all a few times.
pub(super) fn are_worth_listing(rows: &[u64]) -> bool {
    count_ones(rows) < FEW_ROWS_IN_A_BAND * rows.len()
}

/// What becomes of a man's move that stays within its segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InnerManMoves {
    Steps,
    /// For metrics that a man's move resets.
    Exits,
}

/// Lists the steps of the segments of `own`.
pub(super) struct Lister<'a> {
    pub kernel: Kernel,
    pub own: &'a Axis,
    pub inner: InnerManMoves,
}

impl Lister<'_> {
    /// The steps of the rows that are set in `needed`. Other rows must not be asked for.
    pub fn steps(&self, segment: usize, needed: &[u64]) -> Steps {
        let list = |(block, needed)| with_simd!(self.kernel, simd => simd.run(#[inline(always)] || self.list_steps(segment, block, needed)));
        let blocks = needed.par_chunks(BLOCK_BANDS).enumerate().map(list).collect();
        let has_all = needed.iter().all(|&rows| rows == !0);
        Steps {
            blocks,
            are_reversible: self.steps_are_kings_alone(segment) && has_all && !self.own.index.has_runs(),
            repeats: Vec::new(),
        }
    }

    pub fn steps_are_kings_alone(&self, segment: usize) -> bool {
        !self.own.segment_mixes_tempos(segment) || self.inner == InnerManMoves::Exits
    }

    /// The row of `lane` within the segment of these `lanes`, if a man's move to it is a step.
    #[inline(always)]
    fn step_row(&self, lanes: &Range<usize>, lane: u64) -> Option<u32> {
        let row = lane.checked_sub(self.own.first_lane + lanes.start as u64)?;
        (self.inner == InnerManMoves::Steps).then_some(row as u32)
    }

    #[inline(always)]
    fn list_steps(&self, segment: usize, block: usize, needed: &[u64]) -> Lists<Step> {
        let rules = self.own.variant.rules();
        let index = self.own.index;
        let lanes = self.own.segment_lanes(segment);
        let kings = usize::from(index.army().kings);
        let most = kings * if rules.flying_kings { 2 * rules.board.width() - 3 } else { 4 };
        let mut steps = Lists::new(64 * needed.len(), count_ones(needed) * most);
        let placements = &self.own.placements[lanes.clone()];
        let men_stay = self.own.segment_mixes_tempos(segment);
        let mut of_row = RowSteps::new(self.own);
        for (band, &rows) in needed.iter().enumerate() {
            for row in ones(rows).map(|bit| band * 64 + bit) {
                steps.starts.resize(row + 1, steps.items.len() as u32);
                let row = 64 * BLOCK_BANDS * block + row;
                of_row.list_kings(lanes.start, row);
                if men_stay {
                    each_man_move(rules.board, placements[row], |[_, to], after, crowns| {
                        let row = (!crowns).then(|| self.step_row(&lanes, index.lane(after))).flatten();
                        row.inspect(|&row| of_row.push(Step::new(row, to, true)));
                    });
                }
                // Lists of one length cost a few loads more, and save a mispredicted branch each time.
                while !rules.flying_kings && (1..most).contains(&of_row.all().len()) {
                    of_row.push(of_row.all()[0]);
                }
                steps.items.extend_from_slice(of_row.all());
                steps.end_row();
            }
        }
        steps
    }
}

/// Calls `visit` with each move of the men: its ends, the placement after it, and whether it crowns.
#[inline(always)]
pub(super) fn each_man_move(
    board: &Board,
    placement: Placement,
    mut visit: impl FnMut([Square; 2], Placement, bool),
) {
    for from in placement.men {
        for &way in Direction::forward(Color::White) {
            let Some(&to) = board.ray(from, way).first().filter(|&&to| !placement.pieces().contains(to))
            else {
                continue;
            };
            let rest = placement.without(from);
            let crowns = board.row(to) == 0;
            visit([from, to], if crowns { rest.with_king(to) } else { rest.with_man(to) }, crowns);
        }
    }
}
