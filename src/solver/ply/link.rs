//! The moves from one section into another, as changes of row.

use std::ops::Range;

use rayon::prelude::*;

use crate::game::{Direction, Square, SquareSet};
use crate::index::{ArmyIndex, Crownings, Placement, Section};
use crate::matrix::Simd;
use crate::solver::Axes;
use crate::solver::move_lists::each_man_move;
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

/// The moves of the set of men that a [`Link`] was last asked about, which the next rows mostly have too.
#[derive(Default)]
pub(super) struct MenMoves {
    men: Option<SquareSet>,
    /// Where each ends, the men after it, and their first row in the successor.
    moves: Vec<(Square, SquareSet, u64)>,
    /// That of the men as they stand, where kings' moves lead.
    first_row: u64,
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
        self.rows_before(self.lanes.end) as usize
    }

    /// Those of the successor, before one of its lanes.
    fn rows_before(&self, lane: u64) -> u64 {
        self.crownings.map_or(lane - self.lanes.start, |crownings| crownings.rows(self.lanes.start..lane))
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
        let mut men_moves = MenMoves::default();
        let flying_kings = self.axes.cutter.variant.rules().flying_kings;
        simd.run(
            #[inline(always)]
            || {
                for (row, lane) in band.enumerate() {
                    let placement = self.axes.own.placements[lane];
                    let source = row * self.axes.foe.width() + self.words.start;
                    self.each_move(
                        lane,
                        &mut men_moves,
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

    fn list_men_moves(&self, men: SquareSet, listed: &mut MenMoves) {
        let crowning = self.index.army() != self.axes.own.index.army();
        listed.men = Some(men);
        listed.moves.clear();
        let men_alone = Placement { men, kings: SquareSet::EMPTY };
        each_man_move(self.axes.cutter.variant.board(), men_alone, |[_, to], after, crowns| {
            if crowns != crowning {
                return;
            }
            let (_, first_lane) = self.index.locate_men(after.men);
            if self.lanes.contains(&first_lane) {
                listed.moves.push((to, after.men, self.rows_before(first_lane)));
            }
        });
        if self.has_king_moves {
            listed.first_row = self.index.locate_men(men).1.wrapping_sub(self.lanes.start);
        }
    }

    /// Calls `visit`, which must be `#[inline(always)]`, with each move of the row `lane` that leads into the successor.
    #[inline(always)]
    pub fn each_move(&self, lane: usize, men_moves: &mut MenMoves, mut visit: impl FnMut(RowMove)) {
        let placement = self.axes.own.placements[lane];
        if placement.pieces().is_empty() {
            return;
        }
        let rules = self.axes.cutter.variant.rules();
        let is_free = |to: &&Square| !placement.pieces().contains(**to);
        if men_moves.men != Some(placement.men) {
            self.list_men_moves(placement.men, men_moves);
        }
        for &(to, men, first_row) in men_moves.moves.iter().filter(|(to, ..)| !placement.kings.contains(*to))
        {
            let crowns = rules.board.top_row().contains(to);
            let after =
                Placement { men, kings: if crowns { placement.kings.with(to) } else { placement.kings } };
            let rank = match self.crownings {
                Some(crownings) => crownings.rank(after),
                None => ArmyIndex::king_rank(after),
            };
            visit(RowMove { row: (first_row + rank) as usize, after, to, starts_ray: true });
        }
        if !self.has_king_moves || placement.kings.is_empty() {
            return;
        }
        let first_row = men_moves.first_row;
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
