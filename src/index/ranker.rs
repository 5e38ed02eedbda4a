//! The rank of the kings after one has moved, in constant time, from sums that are worked out once for a placement.

use super::binomial::choose;
use super::{MAX_PIECES, Placement};
use crate::game::{Square, SquareSet};

/// For each square, the pieces of some set on lower squares, plus [`TAKEN`] if one stands on it.
type Counts = [u8; 128];
const TAKEN: u8 = 0x80;
const MOST_KINGS: usize = MAX_PIECES.next_power_of_two();

static ONE_PIECE: [Counts; Square::COUNT] = {
    let mut counts = [[0; 128]; Square::COUNT];
    let mut cell = 0;
    while cell < Square::COUNT * 128 {
        let piece = cell / 128;
        let square = cell % 128;
        counts[piece][square] = if square == piece { TAKEN } else { (square > piece) as u8 };
        cell += 1;
    }
    counts
};

/// Follows the placements of an army. All sums are modulo 2^64.
#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Ranker {
    men_below: Counts,
    kings_below: Counts,
    /// By the place of a king in the order, from 1, and by its square: its share of the rank.
    shares: [[u64; 128]; MOST_KINGS],
    men: SquareSet,
    /// The kings that those are worked out for.
    kings: usize,
    rank: u64,
    /// By king, in ascending order: its share of the rank.
    terms: [u64; MOST_KINGS],
    /// What the kings before each would add if they were one place later in the order, and one earlier.
    reordered: [[u64; 2]; MOST_KINGS],
    /// By the place in the order that the lifted king comes to, from 1: the shares of the others.
    others: [u64; MOST_KINGS],
}

impl Ranker {
    pub fn new() -> Self {
        Self {
            men_below: [0; 128],
            kings_below: [0; 128],
            shares: [[0; 128]; MOST_KINGS],
            men: SquareSet::EMPTY,
            kings: 0,
            others: [0; MOST_KINGS],
            rank: 0,
            terms: [0; MOST_KINGS],
            reordered: [[0; 2]; MOST_KINGS],
        }
    }

    /// Turns to `placement`, and prepares for the moves of its kings.
    #[inline(always)]
    pub fn set(&mut self, placement: Placement) {
        if placement.men != self.men {
            self.men = placement.men;
            self.men_below = [0; 128];
            placement.men.iter().for_each(|man| add(&mut self.men_below, man));
            self.kings = 0;
        }
        while self.kings < placement.kings.len() {
            self.kings += 1;
            for square in 0..Square::COUNT {
                let slot = square - usize::from(self.men_below[square] % TAKEN);
                self.shares[self.kings % MOST_KINGS][square] = choose(slot, self.kings);
            }
        }
        let mut kings_below = self.men_below.map(|count| count & TAKEN);
        let mut rank = 0;
        let mut reordered = [0u64; 2];
        for (king, square) in placement.kings.iter().enumerate() {
            add(&mut kings_below, square);
            let slot = self.slot(square);
            let next = (king + 1) % MOST_KINGS;
            let term = choose(slot, king + 1);
            rank += term;
            reordered[0] = reordered[0].wrapping_add(choose(slot, king + 2)).wrapping_sub(term);
            reordered[1] = reordered[1].wrapping_add(choose(slot, king)).wrapping_sub(term);
            self.terms[king % MOST_KINGS] = term;
            self.reordered[next] = reordered;
        }
        self.rank = rank;
        self.kings_below = kings_below;
    }

    /// The place of `square` among those that the men leave.
    #[inline(always)]
    fn slot(&self, square: Square) -> usize {
        square.index() - usize::from(self.men_below[square.index() % 128])
    }

    #[inline(always)]
    fn kings_below(&self, square: Square) -> usize {
        usize::from(self.kings_below[square.index() % 128]) % MOST_KINGS
    }

    /// As [`super::ArmyIndex::king_rank`].
    #[inline(always)]
    pub fn rank(&self) -> u64 {
        self.rank
    }

    #[inline(always)]
    pub fn is_empty(&self, square: Square) -> bool {
        self.kings_below[square.index() % 128] < TAKEN
    }

    /// Prepares for the moves of the `king`th of so many `kings`.
    #[inline(always)]
    pub fn lift(&mut self, king: usize, kings: usize) {
        let rest = self.rank - self.terms[king % MOST_KINGS];
        for place in 0..kings {
            let rises = place > king;
            let [first, end] = if rises { [king + 1, place + 1] } else { [place, king] };
            let passed = |king: usize| self.reordered[king % MOST_KINGS][usize::from(rises)];
            self.others[(place + 1) % MOST_KINGS] =
                rest.wrapping_add(passed(end)).wrapping_sub(passed(first));
        }
    }

    /// The rank once the lifted king has moved to the empty square `to`, which is a higher one if `rises`.
    #[inline(always)]
    pub fn after_king_move(&self, to: Square, rises: bool) -> u64 {
        let place = (self.kings_below(to) + usize::from(!rises)) % MOST_KINGS;
        self.others[place] + self.shares[place][to.index() % 128]
    }
}

#[inline(always)]
fn add(counts: &mut Counts, piece: Square) {
    for (count, one) in counts.iter_mut().zip(&ONE_PIECE[piece.index()]) {
        *count = count.wrapping_add(*one);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Variant;
    use crate::index::{Army, ArmyIndex};

    #[test]
    fn ranks_after_moves_equal_those_worked_out_afresh() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut ranker = Ranker::new();
        let variant = Variant::Canadian;
        for _ in 0..500 {
            let index = ArmyIndex::of(variant, Army { men: random.u8(0..5), kings: random.u8(1..8) });
            let Some((placement, _)) = index.contents(random.u64(..index.lanes())) else { continue };
            ranker.set(placement);
            for to in variant.board().all() - placement.pieces() {
                for (king, from) in placement.kings.iter().enumerate() {
                    let after = placement.without(from).with_king(to);
                    ranker.lift(king, placement.kings.len());
                    assert_eq!(ranker.after_king_move(to, to > from), ArmyIndex::king_rank(after));
                }
            }
        }
    }
}
