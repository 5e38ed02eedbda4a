//! English positions in 32-bit sets, as the defender sees them, and their moves.
//!
//! This repeats the rules for speed. A test holds it to the plain move generator.

use std::hash::{Hash, Hasher};

use super::leads::{Leads, lead_parts};
use super::squares::{BOTTOM_ROW, TOP_ROW, WAYS, before_step, from_standard, step, to_standard};
use crate::game::{Color, Position, SquareSet, Variant};
use crate::search::hashing::mix;

/// A position in which the defender plays up the board, as White does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::search) struct Board {
    /// The pieces of the side to move, and the others.
    pub own: u32,
    pub foes: u32,
    pub kings: u32,
    /// Every square if the defender is to move, and else none.
    defending: u32,
}

impl Hash for Board {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(mix(&[self.own, self.foes, self.kings, self.defending]));
    }
}

impl Board {
    #[inline(always)]
    pub fn new([own, foes, kings]: [u32; 3], is_defending: bool) -> Self {
        Self { own, foes, kings, defending: if is_defending { !0 } else { 0 } }
    }

    pub fn of(position: &Position, attacker: Color) -> Self {
        let seen = if attacker == Color::Black { *position } else { position.swap_colors() };
        let kings = seen.kings(Color::White) | seen.kings(Color::Black);
        let sets = [seen.pieces(seen.turn()), seen.pieces(!seen.turn()), kings];
        Self::new(sets.map(|set| from_standard(set.0 as u32)), seen.turn() == Color::White)
    }

    /// With Black as the attacker. A result does not depend on the colours.
    #[inline(always)]
    pub fn position(&self) -> Position {
        let white_to_move = if self.is_defending() { *self } else { self.passed() };
        let [white, black] = [to_standard(white_to_move.own), to_standard(white_to_move.foes)];
        let kings = to_standard(self.kings);
        let among = |set: u32| [SquareSet((white & set).into()), SquareSet((black & set).into())];
        let turn = if self.is_defending() { Color::White } else { Color::Black };
        Position::new(Variant::English, turn, among(!kings), among(kings))
            .expect("legal moves lead to valid positions")
    }

    #[inline(always)]
    pub fn is_defending(&self) -> bool {
        self.defending != 0
    }

    #[inline(always)]
    pub fn pieces(&self) -> usize {
        (self.own | self.foes).count_ones() as usize
    }

    /// The same position, with the sides' roles exchanged.
    #[inline(always)]
    pub fn turned(&self) -> Self {
        Self {
            own: self.own.reverse_bits(),
            foes: self.foes.reverse_bits(),
            kings: self.kings.reverse_bits(),
            defending: !self.defending,
        }
    }

    /// The same pieces with the other side to move.
    #[inline(always)]
    pub fn passed(&self) -> Self {
        Self { own: self.foes, foes: self.own, kings: self.kings, defending: !self.defending }
    }

    #[inline(always)]
    pub fn empty(&self) -> u32 {
        !(self.own | self.foes)
    }

    /// Where the pieces of the side to move would get to by a step that goes `way`, if nothing were there.
    #[inline(always)]
    pub fn reach(&self, way: usize) -> u32 {
        let forward = if way < 2 { self.defending } else { !self.defending };
        step(self.own & (self.kings | forward), way)
    }

    /// The squares on which they could take a piece.
    #[inline(always)]
    pub fn attacked(&self) -> u32 {
        WAYS.iter().fold(0, |set, &way| set | self.reach(way) & step(self.empty(), 3 - way))
    }

    /// Where they would land by a jump that goes `way`, if nothing were there.
    #[inline(always)]
    fn jump_reach(&self, way: usize) -> u32 {
        step(self.reach(way) & self.foes, way)
    }

    /// Those of the pieces among `from`, by where they land.
    #[inline(always)]
    fn jumps(&self, from: u32) -> Leads {
        let jumpers = Self { own: self.own & from, ..*self };
        Leads::new(|way| jumpers.jump_reach(way) & self.empty())
    }

    #[inline(always)]
    fn any_jump_reach(&self) -> u32 {
        WAYS.iter().fold(0, |reach, &way| reach | self.jump_reach(way))
    }

    #[inline(always)]
    pub fn must_capture(&self) -> bool {
        self.any_jump_reach() & self.empty() != 0
    }

    /// By where they end.
    #[inline(always)]
    pub(super) fn steps(&self) -> Leads {
        Leads::new(|way| self.reach(way) & self.empty())
    }

    /// The steps after which the foe must capture, and the others. If the foe threatens to, all are among the first.
    #[inline(always)]
    pub(super) fn risky_and_safe_steps(&self) -> [Leads; 2] {
        let foe = self.passed();
        let attacked = foe.attacked();
        let guards = foe.any_jump_reach();
        let all_if_threatened = if guards & self.empty() != 0 { !0 } else { 0 };
        // A piece that moves leaves room for a jump straight back at it, and for one over a piece that it guarded.
        let risky = Leads::new(|way| attacked | foe.reach(3 - way) | step(guards, way) | all_if_threatened);
        self.steps().split(risky)
    }

    /// The board with a piece of the side to move carried `from` one square `to` another, and not yet crowned.
    #[inline(always)]
    fn carried(&self, from: u32, to: u32, taken: u32) -> Self {
        let kings = self.kings & !(from | taken) | if self.kings & from != 0 { to } else { 0 };
        Self { own: self.own ^ (from | to), foes: self.foes ^ taken, kings, ..*self }
    }

    /// As [`Board::carried`], by a jump that goes `way`.
    #[inline(always)]
    fn jumped(&self, way: usize, to: u32) -> Self {
        let taken = before_step(to, way);
        self.carried(before_step(taken, way), to, taken)
    }

    /// Crowns a man that has arrived, and passes the turn.
    #[inline(always)]
    pub fn ended(&self) -> Self {
        let crowning_row = TOP_ROW & self.defending | BOTTOM_ROW & !self.defending;
        Self { kings: self.kings | self.own & crowning_row, ..self.passed() }
    }

    /// Calls `visit` with the board after each legal move. A capture with two routes comes twice.
    #[inline(always)]
    pub fn each_successor(&self, mut visit: impl FnMut(Self)) {
        if self.must_capture() { self.each_capture(&mut visit) } else { self.each_step(self.steps(), visit) }
    }

    #[inline(always)]
    pub(super) fn each_step(&self, mut steps: Leads, mut visit: impl FnMut(Self)) {
        while let Some((to, way)) = steps.pop().map(lead_parts) {
            visit(self.carried(before_step(to, way), to, 0).ended());
        }
    }

    pub fn each_capture(&self, visit: &mut impl FnMut(Self)) {
        self.jump_on(!0, visit);
    }

    /// Follows every jump of the pieces among `from` to its end, and says whether there was one. A short king cannot
    /// land where a piece was taken, so those are lifted at once.
    fn jump_on(&self, from: u32, visit: &mut impl FnMut(Self)) -> bool {
        let mut jumps = self.jumps(from);
        let has_jumped = jumps.count() > 0;
        while let Some((to, way)) = jumps.pop().map(lead_parts) {
            let next = self.jumped(way, to);
            if !next.jump_on(to, visit) {
                visit(next.ended());
            }
        }
        has_jumped
    }

    /// The board once the captures that leave no choice are made, and how many those are.
    #[inline(always)]
    pub fn after_forced_captures(&self) -> (Self, u16) {
        let mut board = *self;
        let mut plies = 0;
        while let Some(next) = board.after_only_capture() {
            board = next;
            plies += 1;
        }
        (board, plies)
    }

    /// `None` if the side to move has no capture, or a choice.
    #[inline(always)]
    fn after_only_capture(&self) -> Option<Self> {
        let mut board = *self;
        let mut jumpers = !0;
        loop {
            let mut jumps = board.jumps(jumpers);
            let Some((to, way)) = jumps.pop().map(lead_parts) else {
                return (jumpers != !0).then(|| board.ended());
            };
            if jumps.pop().is_some() {
                return None;
            }
            board = board.jumped(way, to);
            jumpers = to;
        }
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
            let own = occupied & random.u32(..);
            let board =
                Board::new([own, occupied ^ own, occupied & random.u32(..)], random.bool()).ended().ended();
            let position = board.position();
            assert_eq!(Board::of(&position, Color::Black), board);
            assert_eq!(Board::of(&position, Color::White), board.turned());
            assert_eq!(board.must_capture(), position.must_capture(), "{position}");
            let mut found = HashSet::new();
            board.each_successor(|next| _ = found.insert(next.position()));
            let expected = position.legal_moves().iter().map(|legal| position.play(legal)).collect();
            assert_eq!(found, expected, "{position}");

            if !position.must_capture() {
                let [risky, safe] = board.risky_and_safe_steps();
                assert_eq!((risky.count() + safe.count()) as usize, found.len(), "{position}");
                board.each_step(safe, |next| assert!(!next.must_capture(), "{position}"));
                let is_threatened = board.passed().must_capture();
                board.each_step(risky, |next| assert!(is_threatened || next.must_capture(), "{position}"));
            }

            let (end, plies) = board.after_forced_captures();
            let mut played = position;
            for _ in 0..plies {
                let [only] = &played.legal_moves()[..] else { panic!("{position}") };
                assert!(only.is_capture(), "{position}");
                played = played.play(only);
            }
            assert_eq!(end.position(), played, "{position}");
        }
    }
}
