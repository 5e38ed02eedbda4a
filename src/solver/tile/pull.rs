//! Finding the open cells of a strip that one step decides.

use super::strip::Strip;
use crate::matrix::{Chunk, Simd, count_ones, ones, prefetch};
use crate::solver::flights::{Flights, PREFETCH_RESTS};
use crate::solver::move_lists::{Steps, TileMoves};
use crate::solver::step::Step;

/// The rows that a large tile's kings reach do not fit in the cache, so they are asked for this many ahead.
const PREFETCH_STEPS: usize = 4;

/// Once more than this many of each 64 rows have changed, asking which costs more than it saves.
const MANY_CHANGES_IN_A_BAND: usize = 8;

/// From this many due rows in each 64 on, the flights of all rows are quicker than the lists of those.
const MANY_DUE_IN_A_BAND: usize = 20;

impl Strip {
    /// See [`Half::pull`](super::Half::pull).
    pub(super) fn pull<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        moves: &TileMoves,
        flying: bool,
        defends: bool,
    ) {
        let due = simd.run(
            #[inline(always)]
            || self.settle_due_rows(moves),
        );
        let is_sparse = due < MANY_DUE_IN_A_BAND * self.due_rows.len();
        match (moves, is_sparse) {
            _ if due == 0 => {}
            (TileMoves::Listed(steps), _) | (TileMoves::Either(steps, _), true) if flying => simd.run(
                #[inline(always)]
                || self.pull_listed::<W, true>(steps, defends),
            ),
            (TileMoves::Listed(steps), _) | (TileMoves::Either(steps, _), true) => simd.run(
                #[inline(always)]
                || self.pull_listed::<W, false>(steps, defends),
            ),
            (TileMoves::Flown(flights), _) | (TileMoves::Either(_, flights), false) => simd.run(
                #[inline(always)]
                || self.pull_flown::<W>(flights, defends),
            ),
        }
        self.due_rows.fill(0);
        self.changed_rows.fill(0);
    }

    /// Makes the rows due that a change may have decided, drops those that are not open, and counts the rest.
    #[inline(always)]
    fn settle_due_rows(&mut self, moves: &TileMoves) -> usize {
        match moves {
            TileMoves::Listed(steps) | TileMoves::Either(steps, _) => self.find_due_rows(steps),
            TileMoves::Flown(_) if count_ones(&self.changed_rows) > 0 => self.due_rows.fill(!0),
            TileMoves::Flown(_) => {}
        }
        self.due_rows.iter_mut().zip(&self.open_rows).for_each(|(due, open)| *due &= open);
        count_ones(&self.due_rows)
    }

    /// Follows the steps of the rows that are due.
    #[inline(always)]
    fn pull_listed<const W: usize, const FLYING: bool>(&mut self, steps: &Steps, defends: bool) {
        let lacking = if defends { Chunk::FULL } else { Chunk::ZERO };
        let open = self.open.words_mut();
        let found = self.found.words_mut();
        let seen: &[Chunk<W>] = bytemuck::cast_slice(self.seen.words());
        let empty: &[Chunk<W>] = bytemuck::cast_slice(self.empty.words());
        for band in 0..self.open_rows.len() {
            let lists = steps.of_band(band);
            let mut closed_rows = 0;
            let mut found_rows = 0;
            for bit in ones(self.due_rows[band]) {
                let at = (band * 64 + bit) * W;
                let mut reach = Chunk::<W>::ZERO;
                let mut path = Chunk::FULL;
                for step in lists(bit) {
                    // `seen` is 0 where a piece stands on the last square, so only a longer path needs a mask.
                    if FLYING {
                        path = (path | step.restart()) & empty[step.to()];
                    }
                    reach = reach | path & seen[step.row()];
                    // Later rows mostly lead to later rows.
                    prefetch(seen, step.row() + PREFETCH_STEPS, usize::from(W == 8));
                }
                let before = Chunk::load(open, at);
                let new = before & (reach ^ lacking);
                let left = before & !(reach ^ lacking);
                left.store(open, at);
                (Chunk::load(found, at) | new).store(found, at);
                found_rows |= u64::from(new.any()) << bit;
                closed_rows |= u64::from(!left.any()) << bit;
            }
            self.open_rows[band] &= !closed_rows;
            self.found_rows[band] |= found_rows;
        }
    }

    /// Follows the flights of all rows.
    #[inline(always)]
    fn pull_flown<const W: usize>(&mut self, flights: &Flights, defends: bool) {
        let open: &mut [Chunk<W>] = bytemuck::cast_slice_mut(self.open.words_mut());
        let found: &mut [Chunk<W>] = bytemuck::cast_slice_mut(self.found.words_mut());
        for (band, &rows) in self.open_rows.iter().enumerate() {
            ones(!rows).for_each(|bit| open[64 * band + bit] = Chunk::ZERO);
        }
        // No found cell is open, so that plane has room to note the open cells that reach a seen one.
        debug_assert!((0..64 * self.open_rows.len()).all(|row| !(open[row] & found[row]).any()));
        flights.each_reach::<W>(
            bytemuck::cast_slice(self.seen.words()),
            bytemuck::cast_slice(self.empty.words()),
            #[inline(always)]
            |row, reach| {
                found[row] = found[row] | open[row] & reach;
                prefetch(found, row + PREFETCH_RESTS, usize::from(W == 8));
                prefetch(open, row + PREFETCH_RESTS, usize::from(W == 8));
            },
        );
        let lacking = if defends { Chunk::FULL } else { Chunk::ZERO };
        for (band, open_rows) in self.open_rows.iter_mut().enumerate() {
            let mut found_rows = 0;
            for bit in ones(*open_rows) {
                let row = 64 * band + bit;
                found[row] = found[row] ^ open[row] & lacking;
                open[row] = open[row] & !found[row];
                found_rows |= u64::from(found[row].any()) << bit;
                *open_rows ^= u64::from(!open[row].any()) << bit;
            }
            self.found_rows[band] |= found_rows;
        }
    }

    /// Makes the open rows due that have a step to a changed one, and perhaps more, in the way that suits their numbers.
    #[inline(always)]
    fn find_due_rows(&mut self, steps: &Steps) {
        let changes = count_ones(&self.changed_rows);
        if changes > self.changed_rows.len() * MANY_CHANGES_IN_A_BAND {
            self.due_rows.fill(!0);
        } else if steps.are_reversible && changes < count_ones(&self.open_rows) {
            for (band, &rows) in self.changed_rows.iter().enumerate() {
                for step in ones(rows).flat_map(steps.of_band(band)) {
                    self.due_rows[step.row() / 64] |= 1 << (step.row() % 64);
                }
            }
            for row in steps.repeats.iter().filter(|_| changes > 0) {
                self.due_rows[row / 64] |= 1 << (row % 64);
            }
        } else if changes > 0 {
            let changed = |step: &Step| self.changed_rows[step.row() / 64] >> (step.row() % 64);
            for (band, (due, open)) in self.due_rows.iter_mut().zip(&self.open_rows).enumerate() {
                for bit in ones(open & !*due) {
                    *due |=
                        (steps.of_band(band)(bit).iter().fold(0, |any, step| any | changed(step)) & 1) << bit;
                }
            }
        }
    }
}
