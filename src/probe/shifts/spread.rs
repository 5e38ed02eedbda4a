//! The board with gaps, and positions on it.

use std::hint::select_unpredictable;

use smallvec::SmallVec;

use crate::game::{Color, Goal, KingRun, MoveList, Outcome, Position, Rules, Square, SquareSet, Variant};
use crate::index::Word;

/// The largest board has this many gaps between its rows.
const MOST_GAPS: usize = 5;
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
    /// The same pieces with the other side to move.
    #[inline(always)]
    pub fn passed(&self) -> Self {
        Self { own: self.foe, foe: self.own, turn: !self.turn, ..*self }
    }

    #[inline(always)]
    pub fn has_king_run(&self) -> bool {
        self.runs != [KingRun::NONE; 2]
    }

    /// The position after a piece has gone `from` one square `to` another, in a game without king runs.
    #[inline(always)]
    pub(super) fn after(&self, [from, to]: [W; 2], taken: W, ends_as_king: bool) -> Self {
        let kings = self.kings & !(from | taken) | only_if(ends_as_king, to);
        Self { own: self.foe & !taken, foe: self.own & !from | to, kings, turn: !self.turn, runs: self.runs }
    }
}

/// One variant's board with gaps.
#[derive(Debug)]
pub(in crate::probe) struct Shifts {
    variant: Variant,
    pub(super) rules: &'static Rules,
    /// For each gap, the last one first: the squares after it, without gaps.
    after_gaps: [SquareSet; MOST_GAPS],
    pub(super) board: SquareSet,
    /// The bits up to its last square.
    bits: usize,
    /// For each bit, the index of its square.
    indices: [u8; 128],
    /// The shorter of the two shifts along a diagonal.
    pub(super) step: usize,
    /// The side whose men move up.
    pub rising: Color,
    /// By colour.
    pub(super) crowning_rows: [SquareSet; 2],
    /// The squares that start a row and those that end one, if pieces capture along rows and columns.
    pub(super) row_ends: Option<[SquareSet; 2]>,
    /// What a side without a move gets, unless a crowning has ended the game.
    pub stuck: Outcome,
}

impl Shifts {
    pub fn new(variant: Variant) -> Self {
        let rules = variant.rules();
        let board = rules.board;
        let step = board.width() / 2;
        // A gap lies before each row that starts one column in.
        let is_indented = |&first: &usize| board.column(Square::from_index(first)) == 1;
        let row_starts = (1..board.width()).rev().map(|row| row * step);
        let mut after_gaps = [SquareSet::EMPTY; MOST_GAPS];
        for (after, first) in after_gaps.iter_mut().zip(row_starts.filter(is_indented)) {
            *after = SquareSet(!0 << first);
        }
        let spread = |set: SquareSet| SquareSet(with_gaps(&after_gaps, set));
        let mut indices = [0; 128];
        for (index, bit) in (0..).zip(spread(board.all()).0.indices()) {
            indices[bit] = index;
        }
        let in_place = |place: usize| {
            spread(board.all().iter().filter(|square| square.index() % step == place).collect())
        };
        Self {
            variant,
            rules,
            after_gaps,
            board: spread(board.all()),
            bits: spread(board.all()).0.ilog2() as usize + 1,
            indices,
            step,
            rising: board.rising_side(),
            crowning_rows: [Color::White, Color::Black].map(|color| spread(board.crowning_row(color))),
            row_ends: board.has_straight_lines().then(|| [in_place(0), in_place(step - 1)]),
            stuck: Position::start(variant).result_without_a_move(),
        }
    }

    #[inline(always)]
    pub fn fits_64_bits(&self) -> bool {
        self.bits <= 64
    }

    #[inline(always)]
    pub fn spread<W: Word>(&self, position: &Position) -> Spread<W> {
        let turn = position.turn();
        let white = with_gaps(&self.after_gaps, position.pieces(Color::White));
        let black = with_gaps(&self.after_gaps, position.pieces(Color::Black));
        let kings = with_gaps(&self.after_gaps, position.kings(Color::White) | position.kings(Color::Black));
        let [own, foe] = select_unpredictable(turn == Color::White, [white, black], [black, white]);
        Spread {
            own,
            foe,
            kings,
            turn,
            runs: [Color::White, Color::Black].map(|color| position.king_run(color)),
        }
    }

    /// The reverse of [`Shifts::spread`].
    #[inline(never)]
    pub fn position<W: Word>(&self, spread: &Spread<W>) -> Position {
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

    /// The index of the square at a `bit`.
    #[inline(always)]
    pub fn index(&self, bit: usize) -> usize {
        self.indices[bit % 128].into()
    }

    /// The `set` once the board is turned round.
    #[inline(always)]
    pub fn turned<W: Word>(&self, set: W) -> W {
        set.reverse_bits() >> (W::BITS - self.bits)
    }

    /// The result of a game that the material alone has ended.
    #[inline(always)]
    pub fn ending<W: Word>(&self, spread: &Spread<W>) -> Option<Outcome> {
        if self.rules.goal == Goal::FirstKing && !spread.kings.is_zero() {
            Some(if (spread.kings & spread.foe).is_zero() { Outcome::Win } else { Outcome::Loss })
        } else if spread.own.is_zero() {
            Some(self.stuck)
        } else {
            spread.foe.is_zero().then(|| -self.stuck)
        }
    }

    #[inline(always)]
    pub(super) fn empty<W: Word>(&self, spread: &Spread<W>) -> W {
        W::of(self.board) & !(spread.own | spread.foe)
    }

    /// The `set` moved so many `steps` along a `way`. What leaves the board may come back on it after more than one.
    #[inline(always)]
    pub(super) fn moved<W: Word>(&self, set: W, way: usize, steps: usize) -> W {
        let shift = (self.step + way % 2) * steps;
        select_unpredictable(way < 2, set >> shift, set << shift)
    }

    /// Whether the men of `color` move along `way`.
    #[inline(always)]
    pub(super) fn is_forward(&self, color: Color, way: usize) -> bool {
        (color == self.rising) == (way < 2)
    }

    /// Whether moves come from the plain generator: those along rows and columns, and those that count king runs.
    #[inline(always)]
    pub(super) fn needs_plain_moves(&self) -> bool {
        self.row_ends.is_some() | self.rules.limits_king_runs
    }

    /// Adds the positions after the moves that the plain generator's `push` lists.
    #[inline(never)]
    pub(super) fn push_plain<W: Word>(
        &self,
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

/// Adding the squares after a gap to themselves shifts them by one.
#[inline(always)]
fn with_gaps<W: Word>(after_gaps: &[SquareSet; MOST_GAPS], set: SquareSet) -> W {
    after_gaps.iter().fold(W::of(set), |set, &after| set + (set & W::of(after)))
}

#[inline(always)]
pub(super) fn only_if<W: Word>(is_so: bool, set: W) -> W {
    select_unpredictable(is_so, set, W::zero())
}
