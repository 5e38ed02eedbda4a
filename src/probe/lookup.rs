//! The search of a probe: captures are played out, and so is one ply from a cell that its file leaves out.

use std::hint::select_unpredictable;

use super::Tables;
use super::shifts::{Game, Shifts, Spread, Successors};
use crate::codec::{Coding, LeftOut};
use crate::game::{ALL_RESULTS, Outcome, Position, Window};
use crate::index::Word;
use crate::store::{Access, Guard, Metric, Miss, StoredSection};

/// One probe in progress.
pub(super) struct Lookup<'a, G> {
    pub tables: &'a Tables,
    pub shifts: Shifts<G>,
    pub metric: Metric,
    pub access: Access,
    pub guard: &'a Guard<'a>,
}

/// Where a run of captures that leave no choice ends.
pub(super) enum Stop<W> {
    Ended(Outcome),
    /// These pieces can capture.
    Choice(W),
    Quiet,
}

/// Evaluates `$body` with `$lookup` bound to a [`Lookup`] that suits the variant.
macro_rules! with_lookup {
    ($tables:expr, $metric:expr, $access:expr, $guard:expr, $lookup:ident => $body:expr) => {
        $crate::probe::shifts::with_shifts!(&$tables.geometry, $tables.cpu, shifts => {
            let $lookup =
                $crate::probe::lookup::Lookup { tables: $tables, shifts, metric: $metric, access: $access, guard: $guard };
            $body
        })
    };
}
pub(super) use with_lookup;

impl<'a, W: Word, G: Game<Word = W>> Lookup<'a, G> {
    /// The result of `position`, in a metric that has results.
    #[inline(always)]
    pub fn result(&self, position: &Position) -> Result<Outcome, Miss> {
        self.within(&self.shifts.spread(position), ALL_RESULTS)
    }

    /// The result, or one that lies beyond the same end of the window.
    #[inline(always)]
    pub fn within(&self, spread: &Spread<W>, window: Window) -> Result<Outcome, Miss> {
        self.shifts.cpu().run(
            #[inline(always)]
            move || self.search(*spread, window),
        )
    }

    /// [`Lookup::within`], for a caller that is compiled for the processor already.
    #[inline(always)]
    pub fn search(&self, mut spread: Spread<W>, window: Window) -> Result<Outcome, Miss> {
        let mut plies = 0;
        let result = match self.play_forced(&mut spread, &mut plies) {
            Stop::Ended(result) => result,
            Stop::Choice(capturers) => self.best_capture(spread, capturers, window_after(plies, window))?,
            Stop::Quiet => self.quiet(&spread, window_after(plies, window))?,
        };
        Ok(result_before(plies, result))
    }

    /// Plays captures in `spread` for as long as they leave no choice, and adds them to `plies`.
    #[inline(always)]
    pub fn play_forced(&self, spread: &mut Spread<W>, plies: &mut usize) -> Stop<W> {
        let shifts = self.shifts;
        loop {
            if let Some(result) = shifts.ending(spread) {
                return Stop::Ended(result);
            }
            let capturers = shifts.capturers(spread);
            if capturers.is_zero() {
                return Stop::Quiet;
            }
            let Some(next) = shifts.forced_capture(spread, capturers) else { return Stop::Choice(capturers) };
            *spread = next;
            *plies += 1;
        }
    }

    #[inline(always)]
    fn quiet(&self, spread: &Spread<W>, window: Window) -> Result<Outcome, Miss> {
        let address = self.address(spread)?;
        let stored = &address.file.results[address.side];
        let lanes = address.lanes;
        match stored.coding {
            Coding::Spans
                if stored.left_out == LeftOut::Threats && self.shifts.can_capture(&spread.passed()) =>
            {
                self.threatened(*spread, stored, lanes, window)
            }
            Coding::Spans => self.scan(stored, lanes, window),
            // Lending a copy lets the position stay in registers on the other paths.
            Coding::Model => self.compact(&{ *spread }, stored, lanes, Some(window)),
            _ => self.runs(stored, lanes),
        }
    }

    #[inline(always)]
    pub fn scan(&self, stored: &StoredSection, lanes: [u64; 2], window: Window) -> Result<Outcome, Miss> {
        let (outcome, was_in_memory) = stored.scan(self.shifts.cpu(), lanes, window, self.access)?;
        self.tables.counters.count(was_in_memory);
        Ok(outcome)
    }

    #[inline(always)]
    fn best_capture(&self, spread: Spread<W>, capturers: W, window: Window) -> Result<Outcome, Miss> {
        self.shifts.cpu().run(
            #[inline(always)]
            move || {
                let mut captures = Successors::new();
                self.shifts.push_captures(&spread, capturers, &mut captures);
                self.best_of(&captures, window)
            },
        )
    }

    /// The best result of the moves that lead to `successors`, but no worse than the window's floor.
    #[inline(always)]
    pub fn best_of(&self, successors: &[Spread<W>], [mut best, ceiling]: Window) -> Result<Outcome, Miss> {
        for next in successors {
            if best >= ceiling {
                break;
            }
            best = best.max(-self.within(next, [-ceiling, -best])?);
        }
        Ok(best)
    }
}

/// The `window` as the side that moves so many `plies` later sees it.
#[inline(always)]
pub(super) fn window_after(plies: usize, [floor, ceiling]: Window) -> Window {
    let is_same_side = plies.is_multiple_of(2);
    [select_unpredictable(is_same_side, floor, -ceiling), select_unpredictable(is_same_side, ceiling, -floor)]
}

/// A `result` as the side that moved so many `plies` earlier sees it.
#[inline(always)]
pub(super) fn result_before(plies: usize, result: Outcome) -> Outcome {
    // A choice would become a branch on the result, which would be guessed wrong.
    static SEEN: [[Outcome; 3]; 2] =
        [[Outcome::Loss, Outcome::Draw, Outcome::Win], [Outcome::Win, Outcome::Draw, Outcome::Loss]];
    SEEN[plies % 2][result as usize]
}
