//! The search of a probe: captures are played out, and so is one ply from a cell that its file leaves out.

use super::Tables;
use super::open_files::Address;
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
            || {
                let shifts = self.shifts;
                if let Some(result) = shifts.ending(spread) {
                    return Ok(result);
                }
                let capturers = shifts.capturers(spread);
                if !capturers.is_zero() {
                    return self.best_capture(spread, capturers, window);
                }
                let address = self.address(spread)?;
                let stored = &address.file.results[address.side];
                match stored.coding {
                    Coding::Spans
                        if stored.left_out == LeftOut::Threats && shifts.can_capture(&spread.passed()) =>
                    {
                        self.threatened(spread, stored, address.lanes, window)
                    }
                    Coding::Spans => self.scan(stored, address.lanes, window),
                    Coding::Model => self.compact(spread, stored, address.lanes, Some(window)),
                    _ => self.runs(stored, address.lanes),
                }
            },
        )
    }

    #[inline(always)]
    pub fn address(&self, spread: &Spread<W>) -> Result<Address<'a>, Miss> {
        self.tables.files.address(self.shifts, spread, self.metric, self.access, self.guard)
    }

    #[inline(always)]
    pub fn scan(&self, stored: &StoredSection, lanes: [u64; 2], window: Window) -> Result<Outcome, Miss> {
        let (outcome, was_in_memory) = stored.scan(self.shifts.cpu(), lanes, window, self.access)?;
        self.tables.counters.count(was_in_memory);
        Ok(outcome)
    }

    #[inline(always)]
    fn best_capture(&self, spread: &Spread<W>, capturers: W, window: Window) -> Result<Outcome, Miss> {
        self.shifts.cpu().run(
            #[inline(always)]
            || {
                let mut captures = Successors::new();
                self.shifts.push_captures(spread, capturers, &mut captures);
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
