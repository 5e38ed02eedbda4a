//! Looking several positions up at once: those of a batch, or the successors of a threatened position.
//!
//! A lookup waits for memory three times in a row. Taking a group through those steps together lets the waits overlap.

use smallvec::SmallVec;

use super::lookup::{Lookup, Stop, result_before, window_after};
use super::shifts::{Game, Spread, Successors};
use crate::codec::{Coding, LeftOut};
use crate::game::{ALL_RESULTS, Outcome, Position, Window};
use crate::index::Word;
use crate::store::{Access, Miss, Seek};

/// The size of a group, which is about the reads from memory that a core can have in flight.
pub(super) const GROUP: usize = 16;

/// The cell that a position's probe will read first.
struct FirstRead<'a> {
    seek: Seek<'a>,
    /// The captures that lead to it.
    plies: usize,
    /// Whether the position's result may be worse than the cell says, and whether it may be better.
    may_differ: [bool; 2],
}

/// For each position of a group, its first read if that is known.
type FirstReads<'a> = SmallVec<[Option<FirstRead<'a>>; GROUP]>;

impl<'a, W: Word, G: Game<Word = W>> Lookup<'a, G> {
    /// The results of up to [`GROUP`] positions. There is none where anything fails.
    pub fn group(&self, positions: &[Position]) -> [Option<Outcome>; GROUP] {
        let mut results = [None; GROUP];
        if positions.iter().any(|position| position.variant() != self.tables.variant()) {
            return results;
        }
        let spreads: Successors<W> = positions.iter().map(|position| self.shifts.spread(position)).collect();
        let mut reads = FirstReads::new();
        self.ask_for(&spreads, ALL_RESULTS, &mut reads);
        for ((result, spread), read) in results.iter_mut().zip(&spreads).zip(&reads) {
            *result = self.finish(spread, read, ALL_RESULTS).ok();
        }
        results
    }

    /// As [`Lookup::best_of`], for `successors` of which most will be needed.
    #[inline(always)]
    pub fn best_together(
        &self,
        successors: &[Spread<W>],
        [mut best, ceiling]: Window,
    ) -> Result<Outcome, Miss> {
        let mut reads = FirstReads::new();
        for (place, next) in successors.iter().enumerate() {
            if best >= ceiling {
                break;
            }
            if place % GROUP == 0 {
                reads.clear();
                let group = &successors[place..successors.len().min(place + GROUP)];
                self.ask_for(group, [-ceiling, -best], &mut reads);
            }
            best = best.max(-self.finish(next, &reads[place % GROUP], [-ceiling, -best])?);
        }
        Ok(best)
    }

    /// Fills the empty list `reads` for a group of `spreads`, and asks for the memory that each needs for the `window`.
    fn ask_for(&self, spreads: &[Spread<W>], window: Window, reads: &mut FirstReads<'a>) {
        // The steps read a file's index, which may be on the disk.
        if self.access == Access::MemoryOnly {
            return reads.extend(spreads.iter().map(|_| None));
        }
        self.shifts.cpu().run(
            #[inline(always)]
            || {
                for spread in spreads {
                    reads.push(self.first_read(*spread));
                }
                for read in reads.iter_mut().flatten() {
                    read.seek.narrow(window_after(read.plies, window));
                }
                for read in reads.iter_mut().flatten() {
                    read.seek.locate(self.shifts.cpu());
                }
            },
        );
    }

    /// As [`Lookup::within`], for one of a group.
    #[inline(always)]
    fn finish(&self, spread: &Spread<W>, read: &Option<FirstRead>, window: Window) -> Result<Outcome, Miss> {
        if let Some(FirstRead { seek, plies, may_differ: [may_be_worse, may_be_better] }) = read
            && !(may_be_worse & may_be_better)
        {
            let [floor, ceiling] = window;
            let (found, was_in_memory) = seek.finish(window_after(*plies, window))?;
            self.tables.counters.count(was_in_memory);
            let found = result_before(*plies, found);
            if (!may_be_worse | (found <= floor)) & (!may_be_better | (found >= ceiling)) {
                return Ok(found);
            }
        }
        self.within(spread, window)
    }

    /// Follows the first capture for as long as there is one. `None` unless that ends in format 2.
    #[inline(always)]
    fn first_read(&self, mut spread: Spread<W>) -> Option<FirstRead<'a>> {
        let shifts = self.shifts;
        let mut plies = 0;
        let mut may_differ = [false; 2];
        loop {
            let capturers = match self.play_forced(&mut spread, &mut plies) {
                Stop::Ended(_) => return None,
                Stop::Choice(capturers) => capturers,
                Stop::Quiet => break,
            };
            let mut captures = Successors::new();
            // Lending a copy lets the position stay in registers on the other paths.
            shifts.push_captures(&{ spread }, capturers, &mut captures);
            // A side that has a choice may do better than by its first.
            may_differ[1 - plies % 2] |= captures.len() > 1;
            plies += 1;
            spread = *captures.first()?;
        }
        let address = self.address(&spread).ok()?;
        let stored = &address.file.results[address.side];
        if stored.left_out == LeftOut::Threats && shifts.can_capture(&spread.passed()) {
            may_differ = [true; 2];
        }
        (stored.coding == Coding::Spans).then(|| FirstRead {
            seek: stored.seek(address.lanes),
            plies,
            may_differ,
        })
    }
}
