//! The search of one ply from a threatened position that its file leaves out.

use super::lookup::Lookup;
use super::shifts::{Game, Spread, Successors};
use crate::game::{Outcome, Window};
use crate::index::Word;
use crate::store::{Miss, StoredSection};

impl<W: Word, G: Game<Word = W>> Lookup<'_, G> {
    /// The result of a position in which the foe threatens to capture: the best of its escapes and, if there is any
    /// other move, of the stored result.
    #[inline(always)]
    pub fn threatened(
        &self,
        spread: Spread<W>,
        stored: &StoredSection,
        lanes: [u64; 2],
        [mut best, ceiling]: Window,
    ) -> Result<Outcome, Miss> {
        self.shifts.cpu().run(
            #[inline(always)]
            move || {
                let mut escapes = Successors::new();
                self.shifts.push_steps(&spread, &mut escapes);
                let moves = escapes.len();
                if moves == 0 {
                    return Ok(self.shifts.stuck);
                }
                self.keep_escapes(&mut escapes);
                if escapes.len() < moves {
                    best = best.max(self.scan(stored, lanes, [best, ceiling])?);
                }
                self.best_together(&escapes, [best, ceiling])
            },
        )
    }

    /// Keeps the `successors` that have a capture or no threat. A move that the foe answers by a capture seldom does
    /// best, so those come last.
    #[inline(always)]
    fn keep_escapes(&self, successors: &mut Successors<W>) {
        let shifts = self.shifts;
        let list = successors.as_mut_slice();
        let mut calm = 0;
        let mut kept = 0;
        for place in 0..list.len() {
            let next = list[place];
            let is_forcing = shifts.can_capture(&next);
            let is_calm = !is_forcing & !shifts.can_capture(&next.passed());
            let slot = std::hint::select_unpredictable(is_calm, calm, kept);
            list[kept] = list[slot];
            list[slot] = next;
            calm += usize::from(is_calm);
            kept += usize::from(is_calm | is_forcing);
        }
        successors.truncate(kept);
    }
}
