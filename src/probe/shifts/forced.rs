//! Playing a capture that leaves no choice, as most do. That needs no list, and next to no branch.

use super::games::{Game, Shifts};
use super::spread::{Spread, WAYS, only_if};
use crate::game::Crowning;
use crate::index::Word;

impl<W: Word, G: Game<Word = W>> Shifts<G> {
    /// The position after the one capture that the `capturers` have. `None` if there is a choice at any point, and for
    /// some rules that [`Shifts::push_captures`] alone knows.
    #[inline(always)]
    pub fn forced_capture(self, spread: &Spread<W>, capturers: W) -> Option<Spread<W>> {
        let is_king = !(capturers & spread.kings).is_zero();
        if self.needs_plain_moves() | capturers.has_several() | is_king & self.rules.flying_kings {
            return None;
        }
        let open = self.empty(spread) | capturers;
        let prey = self.prey_of_men(spread) | only_if(is_king, spread.foe);
        let goes_back = is_king | self.rules.men_capture_backwards;
        let mut exposed = [W::zero(); WAYS];
        for (way, exposed) in exposed.iter_mut().enumerate() {
            let is_allowed = goes_back | self.is_forward(spread.turn, way);
            *exposed = only_if(is_allowed, prey) & self.moved(open, way ^ 2, 1);
        }
        let last_row = W::of(self.crowning_rows[spread.turn as usize]);
        let mut square = capturers;
        let mut taken = W::zero();
        let mut victims = self.victims(square, exposed);
        loop {
            let landing = 2 * victims.trailing_zeros() as usize;
            square = W::one() << (landing.wrapping_sub(square.trailing_zeros() as usize) % W::BITS);
            let is_on_last_row = !(square & last_row).is_zero();
            if victims.has_several() | is_on_last_row & (self.rules.crowning == Crowning::AtOnce) {
                return None;
            }
            taken = taken | victims;
            victims = self.victims(square, exposed) & !taken;
            if victims.is_zero() {
                return Some(spread.after([capturers, square], taken, is_king | is_on_last_row));
            }
        }
    }

    /// The neighbours of `square` that are `exposed` to a jump along the way that leads to them.
    #[inline(always)]
    fn victims(self, square: W, exposed: [W; WAYS]) -> W {
        (0..WAYS).fold(W::zero(), |victims, way| victims | self.moved(square, way, 1) & exposed[way])
    }
}
