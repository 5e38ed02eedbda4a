//! Positions.

use super::{Color, Goal, Kind, KingRun, Move, Outcome, Piece, Square, SquareSet, Variant};

/// Why pieces do not make a position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PositionError {
    /// A piece is off the board.
    #[error("square {number} is not on the {width}x{width} board")]
    OffBoard {
        /// The square's number.
        number: usize,
        /// The board's width.
        width: usize,
    },
    /// Two pieces share a square.
    #[error("square {0} is listed twice")]
    Twice(Square),
    /// A man stands where it would have been crowned.
    #[error("the {0} man on square {1} is on its own crowning row; write K{1} if it is a king")]
    Uncrowned(Color, Square),
    /// A count of king moves is given where none can be running.
    #[error("{0} cannot have that count of king moves: it needs the king, a man, and a game with that rule")]
    KingRun(Color),
}

/// The pieces on the board of one variant, and whose turn it is. Always valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    men: [SquareSet; 2],
    kings: [SquareSet; 2],
    turn: Color,
    variant: Variant,
    runs: [KingRun; 2],
}

impl Position {
    /// A position from bitboards. `men` and `kings` give White's first.
    ///
    /// ```
    /// use crownhead::{Color, Position, SquareSet, Variant};
    ///
    /// let men = [SquareSet(1 << 19), SquareSet(1 << 11)];
    /// let kings = [SquareSet(1 << 14), SquareSet(1 << 27)];
    /// let position = Position::new(Variant::English, Color::White, men, kings)?;
    /// assert_eq!(position.to_string(), "W:WK15,20:B12,K28");
    /// # Ok::<(), crownhead::game::PositionError>(())
    /// ```
    #[inline]
    pub fn new(
        variant: Variant,
        turn: Color,
        men: [SquareSet; 2],
        kings: [SquareSet; 2],
    ) -> Result<Self, PositionError> {
        Self::if_valid(variant, turn, men, kings).ok_or_else(|| Self::first_fault(variant, men, kings))
    }

    /// As [`Position::new`]. An engine comes here with every probe, so one test covers all faults.
    #[inline(always)]
    pub(crate) fn if_valid(
        variant: Variant,
        turn: Color,
        men: [SquareSet; 2],
        kings: [SquareSet; 2],
    ) -> Option<Self> {
        let position = Self { men, kings, turn, variant, runs: [KingRun::NONE; 2] };
        let board = variant.board();
        let twice = men[0] & men[1] | kings[0] & kings[1] | (men[0] | men[1]) & (kings[0] | kings[1]);
        let uncrowned = men[0] & board.crowning_row(Color::White) | men[1] & board.crowning_row(Color::Black);
        let faults = (position.occupied() - board.all()) | twice | uncrowned;
        faults.is_empty().then_some(position)
    }

    #[cold]
    pub(crate) fn first_fault(variant: Variant, men: [SquareSet; 2], kings: [SquareSet; 2]) -> PositionError {
        let board = variant.board();
        let mut seen = SquareSet::EMPTY;
        for set in men.into_iter().chain(kings) {
            let outside = set - board.all();
            if !outside.is_empty() {
                let number = outside.0.trailing_zeros() as usize + 1;
                return PositionError::OffBoard { number, width: board.width() };
            }
            if let Some(square) = (set & seen).iter().next() {
                return PositionError::Twice(square);
            }
            seen |= set;
        }
        let uncrowned = |color: Color| {
            let square = (men[color as usize] & board.crowning_row(color)).iter().next()?;
            Some(PositionError::Uncrowned(color, square))
        };
        [Color::White, Color::Black].into_iter().find_map(uncrowned).expect("the position has a fault")
    }

    /// The opening position.
    pub fn start(variant: Variant) -> Self {
        let board = variant.board();
        Self::with_men_in_rows(variant, board.width() / 2 - 1)
    }

    /// The start of a game in which each side fills so many of its `rows`.
    pub(crate) fn with_men_in_rows(variant: Variant, rows: usize) -> Self {
        let board = variant.board();
        let home = board.turn_set(SquareSet::first(rows * board.width() / 2));
        Self {
            men: [Color::White, Color::Black].map(|color| board.as_seen_by(color, home)),
            kings: [SquareSet::EMPTY; 2],
            turn: variant.rules().first_mover,
            variant,
            runs: [KingRun::NONE; 2],
        }
    }

    /// The count of the moves that one king of `color` has made in a row, in a game that limits those.
    #[inline]
    pub fn king_run(&self, color: Color) -> KingRun {
        self.runs[color as usize]
    }

    /// Whether either side has such a count running.
    #[inline]
    pub fn has_king_run(&self) -> bool {
        self.runs != [KingRun::NONE; 2]
    }

    /// The position with that count for `color`.
    pub fn with_king_run(mut self, color: Color, run: KingRun) -> Result<Self, PositionError> {
        let can_run = self.variant.rules().limits_king_runs
            && run.after_losses(self.men(color), self.kings(color)) == run;
        self.runs[color as usize] = run;
        if can_run || run == KingRun::NONE { Ok(self) } else { Err(PositionError::KingRun(color)) }
    }

    /// Whether a crowning has ended the game, as it does in Breakthrough.
    #[inline]
    pub fn is_ended_by_crowning(&self) -> bool {
        self.variant.rules().goal == Goal::FirstKing && !(self.kings[0] | self.kings[1]).is_empty()
    }

    /// What the side to move gets if it has no legal move.
    #[inline]
    pub fn result_without_a_move(&self) -> Outcome {
        match self.variant.rules().goal {
            Goal::NoMove => Outcome::Win,
            Goal::FirstKing if self.is_ended_by_crowning() && self.kings(!self.turn).is_empty() => {
                Outcome::Win
            }
            Goal::LastMove | Goal::FirstKing => Outcome::Loss,
        }
    }

    /// Who has won if the side to move has no legal move.
    pub fn winner_without_a_move(&self) -> Color {
        if self.result_without_a_move() == Outcome::Win { self.turn } else { !self.turn }
    }

    /// The same with the reason, as a sentence.
    pub fn end_in_words(&self) -> String {
        let winner = self.winner_without_a_move();
        if self.is_ended_by_crowning() {
            format!("{winner} wins: {winner} has crowned a man.")
        } else {
            format!("{winner} wins: {} has no move.", self.turn)
        }
    }

    /// The game being played.
    #[inline]
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The side to move.
    #[inline]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// The men of `color`.
    #[inline]
    pub fn men(&self, color: Color) -> SquareSet {
        self.men[color as usize]
    }

    /// The kings of `color`.
    #[inline]
    pub fn kings(&self, color: Color) -> SquareSet {
        self.kings[color as usize]
    }

    /// The men and kings of `color`.
    #[inline]
    pub fn pieces(&self, color: Color) -> SquareSet {
        self.men(color) | self.kings(color)
    }

    /// The squares that hold a piece.
    #[inline]
    pub fn occupied(&self) -> SquareSet {
        self.pieces(Color::White) | self.pieces(Color::Black)
    }

    /// What stands on `square`.
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let color = [Color::White, Color::Black].into_iter().find(|&c| self.pieces(c).contains(square))?;
        Some(Piece { color, kind: if self.kings(color).contains(square) { Kind::King } else { Kind::Man } })
    }

    /// The same pieces with `turn` to move.
    #[inline]
    pub fn with_turn(&self, turn: Color) -> Self {
        Self { turn, ..*self }
    }

    /// The board turned round with the colours swapped, which has the same value for the side to move.
    pub fn swap_colors(&self) -> Self {
        let board = self.variant.board();
        let swap = |[white, black]: [SquareSet; 2]| [board.turn_set(black), board.turn_set(white)];
        let turned = |run: KingRun| KingRun::new(board.turn_square(run.king()?), run.moves());
        let runs = [self.runs[1], self.runs[0]].map(|run| turned(run).unwrap_or_default());
        Self { men: swap(self.men), kings: swap(self.kings), turn: !self.turn, variant: self.variant, runs }
    }

    /// The position after `legal`, which must be one of [`Position::legal_moves`].
    #[inline]
    pub fn play(&self, legal: &Move) -> Self {
        let own = self.turn as usize;
        let foe = !self.turn as usize;
        let mut next = self.with_turn(!self.turn);
        next.men[own] = self.men[own].without(legal.from);
        next.kings[own] = self.kings[own].without(legal.from);
        if legal.crowns || self.kings[own].contains(legal.from) {
            next.kings[own] = next.kings[own].with(legal.to);
        } else {
            next.men[own] = next.men[own].with(legal.to);
        }
        next.men[foe] = self.men[foe] - legal.taken;
        next.kings[foe] = self.kings[foe] - legal.taken;
        if self.variant.rules().limits_king_runs {
            next.runs[own] = self.king_run_after(legal);
            next.runs[foe] = self.runs[foe].after_losses(next.men[foe], next.kings[foe]);
        }
        next
    }

    /// The mover's count of king moves after `legal`.
    #[inline]
    pub(crate) fn king_run_after(&self, legal: &Move) -> KingRun {
        let counts =
            self.variant.rules().limits_king_runs && !self.converts(legal) && !self.men(self.turn).is_empty();
        if counts { self.king_run(self.turn).after_move(legal.from, legal.to) } else { KingRun::NONE }
    }

    /// Whether `legal` is a capture or a man's move, and so restarts the move counter.
    #[inline]
    pub fn converts(&self, legal: &Move) -> bool {
        legal.is_capture() || self.men(self.turn).contains(legal.from)
    }
}
