//! Moves that take nothing.

use super::games::{Game, Shifts};
use super::spread::{Spread, Successors, WAYS, only_if};
use crate::game::Position;
use crate::index::Word;

impl<W: Word, G: Game<Word = W>> Shifts<G> {
    /// Adds the positions after them, whether or not a capture makes them illegal.
    #[inline(always)]
    pub fn push_steps(self, spread: &Spread<W>, successors: &mut Successors<W>) {
        if self.needs_plain_moves() {
            return self.push_plain(spread, Position::push_quiet_moves, successors);
        }
        let empty = self.empty(spread);
        let kings = spread.own & spread.kings;
        let last_row = W::of(self.crowning_rows[spread.turn as usize]);
        for way in 0..WAYS {
            let movers = kings | only_if(self.is_forward(spread.turn, way), spread.own);
            for from in (movers & self.moved(empty, way ^ 2, 1)).squares() {
                let is_king = !(from & kings).is_zero();
                let mut to = self.moved(from, way, 1);
                while !to.is_zero() {
                    let ends_as_king = is_king | !(to & last_row).is_zero();
                    successors.push(spread.after([from, to], W::zero(), ends_as_king));
                    to = only_if(is_king & self.rules.flying_kings, self.moved(to, way, 1) & empty);
                }
            }
        }
    }
}
