//! One side's view of a tile, shared out in strips.

use std::ops::Range;

use rayon::prelude::*;

use super::seeding::Seeds;
use super::strip::{Role, Strip};
use super::timetable::Timetable;
use super::waves::write_rows;
use crate::matrix::{BitMatrix, Chunk, Grid, PREFETCH_LINES, Simd, prefetch, trim_heap, with_width};
use crate::solver::axis::Axis;
use crate::solver::move_lists::TileMoves;

/// The most words in a strip's row.
pub(super) const STRIP_WORDS: usize = 8;
/// The strips of a half with more cells than this are worked on in parallel.
const PARALLEL_CELLS: usize = 1 << 23;
/// The allocator may keep freed strips for the thread that had them. From this many cells on, that is too much memory.
const RETURNED_CELLS: usize = 1 << 27;

/// One side's view of a tile.
#[derive(Default)]
pub(in crate::solver) struct Half {
    /// Its own lanes and the opponent's, counted from the first of their axes.
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// The words in a row of each strip: a power of two, so some may be unused.
    pub stride: usize,
    pub strips: Vec<Strip>,
    /// By strip, for dtw alone.
    timetables: Vec<Timetable>,
    pub role: Role,
    flying_kings: bool,
}

impl Half {
    /// Starts on a tile with nothing open and nothing decided.
    pub fn reset<S: Simd>(
        &mut self,
        simd: S,
        role: Role,
        [own, foe]: [&Axis; 2],
        [segment, foe_segment]: [usize; 2],
    ) {
        self.reset_lanes(
            simd,
            role,
            [own, foe],
            [own.segment_lanes(segment), foe.segment_lanes(foe_segment)],
        );
    }

    /// As [`Half::reset`], for any `lanes` of each axis.
    pub fn reset_lanes<S: Simd>(
        &mut self,
        simd: S,
        role: Role,
        [own, foe]: [&Axis; 2],
        lanes: [Range<usize>; 2],
    ) {
        [self.rows, self.columns] = lanes;
        self.role = role;
        self.flying_kings = own.variant.rules().flying_kings;
        let rows = self.rows.len();
        let width = self.columns.len() / 64;
        self.stride = Self::stride_of(width);
        self.strips.resize_with(width.div_ceil(STRIP_WORDS), Strip::default);
        let stride = self.stride;
        let first_word = self.columns.start / 64;
        let defends = self.role == Role::Defender;
        let placements = &own.placements[self.rows.clone()];
        self.each_strip(|number, strip| {
            strip.words = number * STRIP_WORDS..width.min((number + 1) * STRIP_WORDS);
            strip.open.reserve(rows * stride);
            // A tile that has been played out leaves no finds, and a defender's view is written below.
            let has_found = strip.found_rows.iter().any(|&rows| rows != 0);
            for (plane, is_stale) in [(&mut strip.found, has_found), (&mut strip.seen, !defends)] {
                if is_stale { plane.reset(rows * stride) } else { plane.reserve(rows * stride) }
            }
            for set in
                [&mut strip.open_rows, &mut strip.found_rows, &mut strip.due_rows, &mut strip.changed_rows]
            {
                set.clear();
                set.resize(rows / 64, 0);
            }
            strip.empty.reserve(foe.empty.rows() * stride);
            with_width!(stride, W => simd.run(#[inline(always)] || {
                for square in 0..foe.empty.rows() {
                    let columns = &foe.empty.row(square)[first_word..][strip.words.clone()];
                    Chunk::<W>::load_first(columns).store(strip.empty.words_mut(), square * W);
                }
                if defends {
                    strip.see_all::<W>(placements);
                }
            }));
        });
    }

    /// The [`Half::stride`] for so many `words` of columns.
    pub(super) fn stride_of(words: usize) -> usize {
        words.min(STRIP_WORDS).next_power_of_two()
    }

    /// Whether threads share its strips.
    pub(super) fn is_large(&self) -> bool {
        self.rows.len() * self.columns.len() > PARALLEL_CELLS
    }

    /// Calls `work` with each strip and its number.
    pub fn each_strip(&mut self, work: impl Fn(usize, &mut Strip) + Sync) {
        if self.is_large() {
            self.strips.par_iter_mut().enumerate().for_each(|(number, strip)| work(number, strip));
        } else {
            self.strips.iter_mut().enumerate().for_each(|(number, strip)| work(number, strip));
        }
    }

    /// Decides what captures and exits decide, and opens the other quiet cells but for those open already, which
    /// are closed instead.
    pub fn seed<S: Simd>(&mut self, simd: S, seeds: &Seeds) {
        let rows = self.rows.clone();
        let first_word = self.columns.start / 64;
        let stride = self.stride;
        let defends = self.role == Role::Defender;
        self.each_strip(|_, strip| {
            with_width!(stride, W => strip.seed::<S, W>(simd, seeds, &rows, first_word, defends));
        });
    }

    /// As [`Half::seed`] without exits, for the rows from `first_row` on. `planes` are their quiet cells and those that
    /// captures decide, and have its columns from `first_word` on.
    pub fn seed_band(&mut self, planes: [&BitMatrix; 2], first_row: usize, first_word: usize) {
        let defends = self.role == Role::Defender;
        self.each_strip(|_, strip| strip.seed_band(planes, first_row, first_word, defends));
    }

    /// For dtw: makes the timetable of its captures and exits from the tile's `scores`, and gives a ply after its last.
    pub fn schedule<S: Simd>(&mut self, simd: S, quiet: &BitMatrix, scores: &Grid) -> u16 {
        let Self { stride, role, .. } = *self;
        let rows = self.rows.clone();
        let first_word = self.columns.start / 64;
        self.timetables.resize_with(self.strips.len(), Timetable::default);
        self.each_timetable(|timetable, strip| {
            with_width!(stride, W => simd.run(#[inline(always)] || {
                timetable.schedule::<S, W>(simd, (strip, role), (quiet, scores), &rows, first_word);
            }));
        });
        self.timetables.iter().map(Timetable::end).fold(0, u16::max)
    }

    /// Brings in the captures and exits that its timetable has for `ply`.
    pub fn bring_in<S: Simd>(&mut self, simd: S, ply: u16) {
        let Self { stride, role, .. } = *self;
        self.each_timetable(|timetable, strip| {
            with_width!(stride, W => simd.run(#[inline(always)] || {
                timetable.bring_in::<S, W>(simd, (strip, role), ply);
            }));
        });
    }

    fn each_timetable(&mut self, work: impl Fn(&mut Timetable, &mut Strip) + Sync) {
        if self.is_large() {
            self.timetables
                .par_iter_mut()
                .zip(&mut self.strips)
                .for_each(|(table, strip)| work(table, strip));
        } else {
            self.timetables.iter_mut().zip(&mut self.strips).for_each(|(table, strip)| work(table, strip));
        }
    }

    /// The rows that its timetable may open in any strip.
    pub fn ever_open_rows(&self) -> Vec<u64> {
        self.rows_in_any(self.timetables.iter().map(|table| &table.ever_open[..]))
    }

    /// The rows with an open cell in any strip.
    pub fn open_rows(&self) -> Vec<u64> {
        self.rows_in_any(self.strips.iter().map(|strip| &strip.open_rows[..]))
    }

    fn rows_in_any<'s>(&self, sets: impl Iterator<Item = &'s [u64]> + Clone) -> Vec<u64> {
        (0..self.rows.len() / 64).map(|band| sets.clone().fold(0, |rows, set| rows | set[band])).collect()
    }

    /// Finds the open cells that one step decides.
    pub fn pull<S: Simd>(&mut self, simd: S, moves: &TileMoves) {
        let stride = self.stride;
        let defends = self.role == Role::Defender;
        let flying = self.flying_kings;
        self.each_strip(
            |_, strip| with_width!(stride, W => strip.pull::<S, W>(simd, moves, flying, defends)),
        );
    }

    pub fn has_found(&self) -> bool {
        self.strips.iter().any(|strip| strip.found_rows.iter().any(|&rows| rows != 0))
    }

    /// Shows `other` what has been found, and says whether there was anything.
    ///
    /// In a [folded](crate::solver::folded) tile the rows are several blocks, each of which turns into the same block.
    pub fn hand_over<S: Simd>(&mut self, simd: S, other: &mut Self) -> bool {
        if !self.has_found() {
            return false;
        }
        let strips = &self.strips;
        let stride = self.stride;
        let other_stride = other.stride;
        let block_bands = [other.columns.len() / 64, self.columns.len() / 64];
        let blocks = self.rows.len() / other.columns.len();
        other.each_strip(|_, target| {
            with_width!(stride, W => simd.run(#[inline(always)] || {
                for block in 0..blocks {
                    let first_bands = [block * block_bands[0], block * block_bands[1]];
                    for strip in strips {
                        target.receive::<S, W>(simd, strip, other_stride, first_bands);
                    }
                }
            }));
        });
        self.each_strip(
            |_, strip| with_width!(stride, W => simd.run(#[inline(always)] || strip.forget::<W>())),
        );
        true
    }

    /// Frees all but what it has seen of the opponent.
    pub fn finish(&mut self) {
        for strip in &mut self.strips {
            (strip.open, strip.found) = Default::default();
        }
        self.return_memory();
    }

    fn return_memory(&self) {
        if self.rows.len() * self.columns.len() >= RETURNED_CELLS {
            trim_heap();
        }
    }

    /// How many of the cells that it has seen are counted by statistics.
    pub fn count_seen<S: Simd>(&self, simd: S, [own, foe]: [&Axis; 2]) -> u64 {
        let rows = &own.counted[self.rows.start / 64..self.rows.end / 64];
        let count = |strip: &Strip| {
            let columns = &foe.counted[self.columns.start / 64..][strip.words.clone()];
            with_width!(self.stride, W => simd.run(#[inline(always)] || strip.count_seen::<W>(rows, columns)))
        };
        if self.is_large() {
            self.strips.par_iter().map(count).sum()
        } else {
            self.strips.iter().map(count).sum()
        }
    }

    /// Copies into `plane` what each of some `halves` has seen of the opponent.
    pub fn store_all<'h, S: Simd>(simd: S, halves: impl Iterator<Item = &'h Self>, plane: &mut BitMatrix) {
        let width = plane.width();
        let halves = halves.map(|half| (half.rows.clone(), half));
        write_rows(plane.words_mut(), width, halves, |half, rows| {
            half.store(simd, rows, false);
        });
    }

    /// Copies what it has seen of the opponent into its `rows` of a plane. Says whether that changed anything, if asked.
    pub fn store<S: Simd>(&self, simd: S, rows: &mut [u64], compare: bool) -> bool {
        let width = rows.len() / self.rows.len();
        let mut changed = false;
        for strip in &self.strips {
            let words = &mut rows[self.columns.start / 64 + strip.words.start..];
            with_width!(self.stride, W => simd.run(#[inline(always)] || {
                let ask_for = |words: &[u64], row: usize| prefetch(words, row.min(self.rows.len() - 1) * width, W);
                (0..PREFETCH_LINES).for_each(|row| ask_for(words, row));
                for row in 0..self.rows.len() {
                    ask_for(words, row + PREFETCH_LINES);
                    let seen = Chunk::<W>::load(strip.seen.words(), row * W);
                    let out = &mut words[row * width..][..strip.words.len()];
                    changed |= compare && out.iter().zip(seen.0).any(|(&word, seen)| word != seen);
                    seen.store_first(out);
                }
            }));
        }
        changed
    }
}

impl Drop for Half {
    fn drop(&mut self) {
        self.strips.clear();
        self.timetables.clear();
        self.return_memory();
    }
}
