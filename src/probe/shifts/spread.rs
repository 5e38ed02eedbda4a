//! Positions on the board with gaps.

use std::hint::select_unpredictable;

use smallvec::SmallVec;

use super::games::{Game, Shifts};
use crate::game::{Color, Goal, KingRun, MoveList, Outcome, Position, Square, SquareSet};
use crate::index::Word;

/// The ways along the diagonals are numbered so that the first two go up the board, and `way ^ 2` is the opposite.
pub(super) const WAYS: usize = 4;

/// The positions after some moves. Few positions have more moves than this keeps on the stack.
pub(in crate::probe) type Successors<W> = SmallVec<[Spread<W>; 32]>;

/// A position with gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::probe) struct Spread<W> {
    /// The pieces of the side to move, and the others.
    pub own: W,
    pub foe: W,
    /// Of both sides.
    pub kings: W,
    pub turn: Color,
    /// By colour.
    runs: [KingRun; 2],
}

impl<W: Word> Spread<W> {
    #[inline(always)]
    fn new(turn: Color, [white, black, kings]: [W; 3], runs: [KingRun; 2]) -> Self {
        let own = select_unpredictable(turn == Color::White, white, black);
        Self { own, foe: own ^ white ^ black, kings, turn, runs }
    }

    /// The same pieces with the other side to move.
    #[inline(always)]
    pub fn passed(&self) -> Self {
        Self { own: self.foe, foe: self.own, turn: !self.turn, ..*self }
    }

    /// The position after a piece has gone `from` one square `to` another, in a game without king runs.
    #[inline(always)]
    pub(super) fn after(&self, [from, to]: [W; 2], taken: W, ends_as_king: bool) -> Self {
        let kings = self.kings & !(from | taken) | only_if(ends_as_king, to);
        Self { own: self.foe & !taken, foe: self.own & !from | to, kings, turn: !self.turn, runs: self.runs }
    }
}

impl<W: Word, G: Game<Word = W>> Shifts<G> {
    #[inline(always)]
    pub fn spread(self, position: &Position) -> Spread<W> {
        let white = self.with_gaps(position.pieces(Color::White));
        let black = self.with_gaps(position.pieces(Color::Black));
        let kings = self.with_gaps(position.kings(Color::White) | position.kings(Color::Black));
        let runs = [Color::White, Color::Black].map(|color| position.king_run(color));
        Spread::new(position.turn(), [white, black, kings], runs)
    }

    /// The position of White's pieces, Black's and the kings among them, if those make one.
    #[inline(always)]
    pub fn spread_if_valid(self, turn: Color, sets: [SquareSet; 3]) -> Option<Spread<W>> {
        if !((sets[0] | sets[1] | sets[2]) - self.without_gaps).is_empty() {
            return None;
        }
        let white: W = self.with_gaps(sets[0]);
        let black: W = self.with_gaps(sets[1]);
        let kings: W = self.with_gaps(sets[2]);
        let on_last_rows = white & W::of(self.crowning_rows[0]) | black & W::of(self.crowning_rows[1]);
        let faults = white & black | kings & !(white | black) | on_last_rows & !kings;
        faults.is_zero().then(|| Spread::new(turn, [white, black, kings], [KingRun::NONE; 2]))
    }

    /// The reverse of [`Shifts::spread`].
    #[inline(never)]
    pub fn position(self, spread: &Spread<W>) -> Position {
        let squares = |set: W| set.indices().map(|bit| Square::from_index(self.index(bit))).collect();
        let white_to_move = if spread.turn == Color::White { *spread } else { spread.passed() };
        let pieces = [white_to_move.own, white_to_move.foe];
        let men = pieces.map(|pieces| squares(pieces & !spread.kings));
        let kings = pieces.map(|pieces| squares(pieces & spread.kings));
        Position::new(self.variant, spread.turn, men, kings)
            .and_then(|position| position.with_king_run(Color::White, spread.runs[0]))
            .and_then(|position| position.with_king_run(Color::Black, spread.runs[1]))
            .expect("legal moves lead to valid positions")
    }

    /// The `set` once the board is turned round.
    #[inline(always)]
    pub fn turned(self, set: W) -> W {
        set.reverse_bits() >> (W::BITS - self.bits)
    }

    #[inline(always)]
    pub fn squares(self) -> W {
        W::of(self.board)
    }

    #[inline(always)]
    pub fn has_king_run(self, spread: &Spread<W>) -> bool {
        self.rules.limits_king_runs && spread.runs != [KingRun::NONE; 2]
    }

    /// The result of a game that the material alone has ended.
    #[inline(always)]
    pub fn ending(self, spread: &Spread<W>) -> Option<Outcome> {
        if self.rules.goal == Goal::FirstKing && !spread.kings.is_zero() {
            Some(if (spread.kings & spread.foe).is_zero() { Outcome::Win } else { Outcome::Loss })
        } else if spread.own.is_zero() {
            Some(self.stuck)
        } else {
            spread.foe.is_zero().then(|| -self.stuck)
        }
    }

    #[inline(always)]
    pub(super) fn empty(self, spread: &Spread<W>) -> W {
        self.squares() & !(spread.own | spread.foe)
    }

    /// The `set` moved so many `steps` along a `way`. What leaves the board may come back on it after more than one.
    #[inline(always)]
    pub(super) fn moved(self, set: W, way: usize, steps: usize) -> W {
        let shift = (self.step + way % 2) * steps;
        select_unpredictable(way < 2, set >> shift, set << shift)
    }

    /// Whether the men of `color` move along `way`.
    #[inline(always)]
    pub(super) fn is_forward(self, color: Color, way: usize) -> bool {
        (color == self.rising) == (way < 2)
    }

    /// Whether moves come from the plain generator: those along rows and columns, and those that count king runs.
    #[inline(always)]
    pub(super) fn needs_plain_moves(self) -> bool {
        self.has_straight_lines | self.rules.limits_king_runs
    }

    /// Adds the positions after the moves that the plain generator's `push` lists.
    #[inline(never)]
    pub(super) fn push_plain(
        self,
        spread: &Spread<W>,
        push: fn(&Position, &mut MoveList),
        successors: &mut Successors<W>,
    ) {
        let position = self.position(spread);
        let mut moves = MoveList::new();
        push(&position, &mut moves);
        successors.extend(moves.iter().map(|legal| self.spread(&position.play(legal))));
    }
}

#[inline(always)]
pub(super) fn only_if<W: Word>(is_so: bool, set: W) -> W {
    select_unpredictable(is_so, set, W::zero())
}
