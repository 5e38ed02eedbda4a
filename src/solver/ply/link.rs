//! The moves from one section into another, as changes of row.

use std::ops::Range;

use rayon::prelude::*;

use crate::game::{Color, Direction, Square};
use crate::index::{ArmyIndex, Crownings, Placement, Section};
use crate::matrix::Simd;
use crate::solver::Axes;
use crate::solver::needs::Rows;

/// Rows are shared out in bands of about this many words.
const BAND_WORDS: usize = 1 << 13;

/// The quiet moves of a section that lead into one of its successors, which has the mover's placements as rows too.
pub(super) struct Link<'a> {
    axes: Axes<'a>,
    /// Kings' moves lead only into the section's own reverse.
    pub has_king_moves: bool,
    /// The mover's army after the move.
    index: &'static ArmyIndex,
    /// Those of the successor's rows.
    lanes: Range<u64>,
    /// If the successor has only those rows.
    crownings: Option<Crownings>,
    /// The words of a row of the section that the successor has.
    pub words: Range<usize>,
    /// The successor's word for the first of them.
    pub first_target_word: usize,
    pub target_width: usize,
}

/// A move of one row. Those of a flying king along one diagonal are consecutive.
#[derive(Clone, Copy)]
pub(super) struct RowMove {
    /// The successor's row, and the placement that it stands for.
    pub row: usize,
    pub after: Placement,
    pub to: Square,
    pub starts_ray: bool,
}

/// One move, against all the columns of a [`Link`].
pub(super) struct Step<'a> {
    /// The place of its first word in the band that is played, and in the successor.
    source: usize,
    target: usize,
    pub is_by_man: bool,
    /// The columns that leave its way open.
    pub open: &'a [u64],
}

impl Step<'_> {
    /// Its words in the band.
    #[inline(always)]
    pub fn words(&self) -> Range<usize> {
        self.source..self.source + self.open.len()
    }

    /// Its share of a matrix of the successor.
    #[inline(always)]
    pub fn of_target<'m, T>(&self, words: &'m [T]) -> &'m [T] {
        &words[self.target..][..self.open.len()]
    }
}

impl<'a> Link<'a> {
    /// Into those `rows` of `successor`.
    pub fn new(axes: Axes<'a>, successor: Section, rows: Rows) -> Self {
        let [columns, lanes] = axes.cutter.lanes(successor);
        let first_column = axes.foe.first_lane;
        let shared = columns.start.max(first_column)..columns.end.min(first_column + axes.foe.lanes() as u64);
        let words = |lanes: u64| (lanes / 64) as usize;
        Self {
            axes,
            has_king_moves: successor == axes.section.reversed(),
            index: ArmyIndex::of(axes.cutter.variant, successor.slice.foe),
            lanes,
            crownings: (rows == Rows::Crownings)
                .then(|| Crownings::new(axes.cutter.variant, successor.slice.foe)),
            words: words(shared.start - first_column)..words(shared.end - first_column),
            first_target_word: words(shared.start - columns.start),
            target_width: words(columns.end - columns.start),
        }
    }

    pub fn target_rows(&self) -> usize {
        let lanes = self.lanes.clone();
        self.crownings.map_or(lanes.end - lanes.start, |crownings| crownings.rows(lanes)) as usize
    }

    fn band_rows(&self) -> usize {
        BAND_WORDS.div_ceil(self.axes.foe.width())
    }

    /// The section's rows, band by band.
    pub fn bands(&self) -> impl IndexedParallelIterator<Item = Range<usize>> + use<> {
        let rows = self.axes.own.lanes();
        let band_rows = self.band_rows();
        (0..rows).into_par_iter().step_by(band_rows).map(move |first| first..rows.min(first + band_rows))
    }

    /// A matrix of the section, in the same bands.
    pub fn bands_of<'m, T: Send>(&self, words: &'m mut [T]) -> rayon::slice::ChunksMut<'m, T> {
        words.par_chunks_mut(self.band_rows() * self.axes.foe.width())
    }

    /// Calls `visit`, which must be `#[inline(always)]`, with each move of a `band`.
    pub fn play<S: Simd>(&self, simd: S, band: Range<usize>, mut visit: impl FnMut(&Step)) {
        let mut path = vec![0; self.words.len()];
        let flying_kings = self.axes.cutter.variant.rules().flying_kings;
        simd.run(
            #[inline(always)]
            || {
                for (row, lane) in band.enumerate() {
                    let placement = self.axes.own.placements[lane];
                    let source = row * self.axes.foe.width() + self.words.start;
                    self.each_move(
                        lane,
                        #[inline(always)]
                        |RowMove { row, after, to, starts_ray }| {
                            let mut open = &self.axes.foe.empty.row(to.index())[self.words.clone()];
                            let is_by_man = after.men != placement.men;
                            if flying_kings && !is_by_man {
                                let restart = if starts_ray { !0 } else { 0 };
                                path.iter_mut()
                                    .zip(open)
                                    .for_each(|(path, empty)| *path = (*path | restart) & empty);
                                open = &path;
                            }
                            let target = row * self.target_width + self.first_target_word;
                            visit(&Step { source, target, is_by_man, open });
                        },
                    );
                }
            },
        );
    }

    /// Calls `visit`, which must be `#[inline(always)]`, with each move of the row `lane` that leads into the successor.
    #[inline(always)]
    pub fn each_move(&self, lane: usize, mut visit: impl FnMut(RowMove)) {
        let placement = self.axes.own.placements[lane];
        let rules = self.axes.cutter.variant.rules();
        let is_free = |to: &&Square| !placement.pieces().contains(**to);
        let crowns = self.index.army() != self.axes.own.index.army();
        for from in placement.men {
            for &way in Direction::forward(Color::White) {
                let Some(&to) = rules.board.ray(from, way).first().filter(is_free) else { continue };
                if (rules.board.row(to) == 0) != crowns {
                    continue;
                }
                let rest = placement.without(from);
                let after = if crowns { rest.with_king(to) } else { rest.with_man(to) };
                let (_, first_lane) = self.index.locate_men(after.men);
                if !self.lanes.contains(&first_lane) {
                    continue;
                }
                let row = match self.crownings {
                    Some(crownings) => crownings.rows(self.lanes.start..first_lane) + crownings.rank(after),
                    None => first_lane - self.lanes.start + ArmyIndex::king_rank(after),
                };
                visit(RowMove { row: row as usize, after, to, starts_ray: true });
            }
        }
        if !self.has_king_moves || placement.kings.is_empty() {
            return;
        }
        let first_row = self.index.locate_men(placement.men).1 - self.lanes.start;
        let reach = if rules.flying_kings { usize::MAX } else { 1 };
        let run = self.axes.own.run(lane);
        for from in run.free_among(placement.kings) {
            for way in Direction::ALL {
                let ray = rules.board.ray(from, way).iter().take(reach).take_while(is_free);
                for (passed, &to) in ray.enumerate() {
                    let after = placement.without(from).with_king(to);
                    let mut row = (first_row + ArmyIndex::king_rank(after)) as usize;
                    if self.index.has_runs() {
                        row += self.index.run_offset(after.kings, run.after_move(from, to)) as usize;
                    }
                    visit(RowMove { row, after, to, starts_ray: passed == 0 });
                }
            }
        }
    }
}
