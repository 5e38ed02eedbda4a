//! Probing a section in the compact layout.
//!
//! A position that is left out takes the best result of its moves. Each of those leads to a capture or to a stored
//! position unless it crowns a man, so the search is one ply deep, and one more for each man that is crowned.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::address::Address;
use super::lookup::Lookup;
use super::shifts::{Game, Spread, Successors};
use crate::codec::model::{Outline, StoredCells};
use crate::game::{Outcome, Window};
use crate::index::Word;
use crate::store::{Miss, StoredSection};

impl<W: Word, G: Game<Word = W>> Lookup<'_, G> {
    /// The result of a position without a capture, which lies at `lanes` in `stored`. Without a `window`, the position
    /// has to be stored.
    #[inline(never)]
    pub fn compact(
        &self,
        spread: &Spread<W>,
        stored: &StoredSection,
        lanes @ [mover_lane, foe_lane]: [u64; 2],
        window: Option<Window>,
    ) -> Result<Outcome, Miss> {
        let Outline { stored_cells, best } = stored.outline.expect("the section is in the compact layout");
        let is_stored = match stored_cells {
            StoredCells::Nothing => false,
            StoredCells::Everything => true,
            StoredCells::Triangle => {
                let men = |pieces: W| pieces & !spread.kings;
                foe_lane < mover_lane || self.shifts.turned(men(spread.foe)) == men(spread.own)
            }
        };
        match window {
            _ if is_stored => self.modelled(stored, lanes),
            None => Err(stored.malformed().into()),
            Some([floor, _]) if best <= floor => Ok(best),
            Some([floor, ceiling]) => self.best_step(spread, [floor, ceiling.min(best)]),
        }
    }

    /// The best result of the moves of a position without a capture, but no worse than the window's floor.
    fn best_step(&self, spread: &Spread<W>, [mut best, ceiling]: Window) -> Result<Outcome, Miss> {
        let shifts = self.shifts;
        let mut successors = Successors::new();
        shifts.push_steps(spread, &mut successors);
        if successors.is_empty() {
            return Ok(shifts.stuck);
        }
        let mut forcing = Successors::new();
        let mut calm: SmallVec<[(&Spread<W>, bool, Address); 32]> = SmallVec::new();
        for next in &successors {
            if shifts.ending(next).is_some() || shifts.can_capture(next) {
                forcing.push(*next);
            } else {
                let crowns = next.kings.count_ones() > spread.kings.count_ones();
                calm.push((next, crowns, self.address(next)?));
            }
        }
        // Steps stay in one row. Decoding a block as far as the last of them serves the others too.
        calm.sort_unstable_by_key(|&(_, crowns, address)| (crowns, Reverse(address.lanes[1])));
        for (next, crowns, address) in calm {
            let stored = &address.file.results[address.side];
            let window = [-ceiling, -best];
            let reply = if stored.outline.is_some() {
                self.compact(next, stored, address.lanes, crowns.then_some(window))?
            } else {
                self.within(next, window)?
            };
            best = best.max(-reply);
            if best >= ceiling {
                return Ok(best);
            }
        }
        self.best_of(&forcing, [best, ceiling])
    }
}
