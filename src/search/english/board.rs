//! English positions in 32-bit sets, as the defender sees them, and their moves.
//!
//! This repeats the rules for speed. A test holds it to the plain move generator.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use crate::game::{Color, Position, SquareSet, Variant};
use crate::search::hashing::mix;

/// The rows that start with a light square: the top one, the third, and so on.
pub(super) const EVEN_ROWS: u32 = 0x0f0f_0f0f;
const LEFT_EDGE: u32 = 0x1010_1010;
const RIGHT_EDGE: u32 = 0x0808_0808;
pub(super) const TOP_ROW: u32 = 0xf;
const BOTTOM_ROW: u32 = 0xf << 28;

/// The two upward directions, and then the two downward. `3 - way` is the way back.
const WAYS: [usize; 4] = [0, 1, 2, 3];

/// Where the pieces of `set` get to in one step.
#[inline(always)]
fn step(set: u32, way: usize) -> u32 {
    let even = set & EVEN_ROWS;
    let odd = set & !EVEN_ROWS;
    match way {
        0 => even >> 4 | (odd & !LEFT_EDGE) >> 5,
        1 => (even & !RIGHT_EDGE) >> 3 | odd >> 4,
        2 => even << 4 | (odd & !LEFT_EDGE) << 3,
        _ => (even & !RIGHT_EDGE) << 5 | odd << 4,
    }
}

/// The squares next to those of `set`.
#[inline(always)]
pub(super) fn neighbours(set: u32) -> u32 {
    step(set, 0) | step(set, 1) | step(set, 2) | step(set, 3)
}

/// Each square of `set`, as a set.
#[inline(always)]
pub(super) fn squares(mut set: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let square = set & set.wrapping_neg();
        set ^= square;
        (square != 0).then_some(square)
    })
}

/// A position in which the defender plays up the board, as White does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::search) struct Board {
    pub defenders: u32,
    pub attackers: u32,
    pub kings: u32,
    pub is_defending: bool,
}

/// The boards after the moves of one position.
type Successors = SmallVec<[Board; 16]>;

impl Hash for Board {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(mix(&[self.defenders, self.attackers, self.kings, self.is_defending.into()]));
    }
}

impl Board {
    pub fn new(position: &Position, attacker: Color) -> Self {
        let seen = if attacker == Color::Black { *position } else { position.swap_colors() };
        Self {
            defenders: seen.pieces(Color::White).0 as u32,
            attackers: seen.pieces(Color::Black).0 as u32,
            kings: (seen.kings(Color::White) | seen.kings(Color::Black)).0 as u32,
            is_defending: seen.turn() == Color::White,
        }
    }

    #[inline]
    pub fn position(&self, attacker: Color) -> Position {
        let among = |set: u32| [self.defenders, self.attackers].map(|side| SquareSet((side & set).into()));
        let turn = if self.is_defending { Color::White } else { Color::Black };
        let seen = Position::new(Variant::English, turn, among(!self.kings), among(self.kings));
        let seen = seen.expect("legal moves lead to valid positions");
        if attacker == Color::Black { seen } else { seen.swap_colors() }
    }

    pub fn pieces(&self) -> usize {
        (self.defenders | self.attackers).count_ones() as usize
    }

    /// The same position, with the sides' roles exchanged.
    #[inline(always)]
    pub fn turned(&self) -> Self {
        Self {
            defenders: self.attackers.reverse_bits(),
            attackers: self.defenders.reverse_bits(),
            kings: self.kings.reverse_bits(),
            is_defending: !self.is_defending,
        }
    }

    /// The same pieces with the other side to move.
    #[inline(always)]
    pub fn passed(&self) -> Self {
        Self { is_defending: !self.is_defending, ..*self }
    }

    #[inline(always)]
    fn empty(&self) -> u32 {
        !(self.defenders | self.attackers)
    }

    #[inline(always)]
    pub fn foes(&self) -> u32 {
        if self.is_defending { self.attackers } else { self.defenders }
    }

    /// The pieces of the side to move that can go `way`.
    #[inline(always)]
    fn movers(&self, way: usize) -> u32 {
        let own = if self.is_defending { self.defenders } else { self.attackers };
        if (way < 2) == self.is_defending { own } else { own & self.kings }
    }

    /// Where the pieces among `from` land by a jump that goes `way`.
    #[inline(always)]
    fn landings(&self, from: u32, way: usize) -> u32 {
        step(step(from & self.movers(way), way) & self.foes(), way) & self.empty()
    }

    #[inline(always)]
    pub fn must_capture(&self) -> bool {
        WAYS.iter().fold(0, |landings, &way| landings | self.landings(!0, way)) != 0
    }

    /// The number of moves that take nothing.
    #[inline(always)]
    pub fn steps(&self) -> u32 {
        WAYS.iter().map(|&way| (step(self.movers(way), way) & self.empty()).count_ones()).sum()
    }

    /// About how many of those moves leave the piece where it cannot be taken.
    #[inline(always)]
    pub fn safe_steps(&self) -> u32 {
        let foe = self.passed();
        let mut threatened = [0; 4];
        for way in WAYS {
            threatened[way] = step(foe.movers(way), way);
        }
        let attacked = WAYS.iter().fold(0, |set, &way| set | threatened[way] & step(self.empty(), 3 - way));
        // A piece that moves leaves room for a jump straight back at it.
        let safe =
            |way: usize| step(self.movers(way), way) & self.empty() & !(attacked | threatened[3 - way]);
        WAYS.iter().map(|&way| safe(way).count_ones()).sum()
    }

    /// About how many of those moves offer a piece whose taker can be taken in its turn.
    #[inline(always)]
    pub fn exchanges(&self) -> u32 {
        let foe = self.passed();
        let mut reached = [0; 4];
        let mut guarded = 0;
        for way in WAYS {
            reached[way] = step(self.movers(way), way);
            guarded |= reached[way] & step(self.empty(), 3 - way);
        }
        let mut exchanges = 0;
        for jump in WAYS {
            let back = 3 - jump;
            let threatened = step(foe.movers(jump), jump) & self.empty();
            // The taker leaves room for a jump straight back over it.
            let retaken = step(guarded | reached[back], back) & threatened;
            let lands_on_empty = retaken & step(self.empty(), back);
            let offered = WAYS.iter().fold(0, |set, &way| set | reached[way] & lands_on_empty);
            exchanges += (offered | reached[back] & retaken).count_ones();
        }
        exchanges
    }

    /// The board with a piece of the side to move carried `from` one square `to` another, and not yet crowned.
    #[inline(always)]
    fn carried(&self, from: u32, to: u32, taken: u32) -> Self {
        let mut next = *self;
        if self.is_defending {
            next.defenders ^= from | to;
            next.attackers ^= taken;
        } else {
            next.attackers ^= from | to;
            next.defenders ^= taken;
        }
        next.kings = self.kings & !(from | taken) | if self.kings & from != 0 { to } else { 0 };
        next
    }

    /// Crowns a man that has arrived, and passes the turn.
    #[inline(always)]
    fn ended(&self) -> Self {
        let kings = self.kings | self.defenders & TOP_ROW | self.attackers & BOTTOM_ROW;
        Self { kings, ..self.passed() }
    }

    /// The board after each legal move. A capture with two routes comes twice.
    #[inline(always)]
    pub fn successors(&self) -> Successors {
        let mut successors = Successors::new();
        if self.must_capture() {
            self.jump_on(!0, &mut successors);
            return successors;
        }
        for way in WAYS {
            for to in squares(step(self.movers(way), way) & self.empty()) {
                successors.push(self.carried(step(to, 3 - way), to, 0).ended());
            }
        }
        successors
    }

    /// Follows every jump of the pieces among `from` to its end, and says whether there was one. A short king cannot
    /// land where a piece was taken, so those are lifted at once.
    fn jump_on(&self, from: u32, successors: &mut Successors) -> bool {
        let mut has_jumped = false;
        for way in WAYS {
            for to in squares(self.landings(from, way)) {
                let taken = step(to, 3 - way);
                let next = self.carried(step(taken, 3 - way), to, taken);
                if !next.jump_on(to, successors) {
                    successors.push(next.ended());
                }
                has_jumped = true;
            }
        }
        has_jumped
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn moves_are_those_of_the_plain_generator() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let occupied = random.u32(..) & random.u32(..) | random.u32(..) & random.u32(..) & random.u32(..);
            let defenders = occupied & random.u32(..);
            let attackers = occupied ^ defenders;
            let kings = occupied & random.u32(..);
            let board = Board { defenders, attackers, kings, is_defending: random.bool() }.ended();
            let attacker = if random.bool() { Color::White } else { Color::Black };
            let position = board.position(attacker);
            assert_eq!(Board::new(&position, attacker), board);
            assert_eq!(Board::new(&position, !attacker), board.turned());
            assert_eq!(board.must_capture(), position.must_capture(), "{position}");
            let found: HashSet<_> = board.successors().iter().map(|next| next.position(attacker)).collect();
            let expected = position.legal_moves().iter().map(|legal| position.play(legal)).collect();
            assert_eq!(found, expected, "{position}");
            assert!(board.safe_steps() <= board.steps(), "{position}");
            assert!(position.must_capture() || board.steps() as usize == found.len(), "{position}");
        }
    }
}
