//! The board with gaps.

use crate::game::{Color, Goal, Outcome, Rules, Square, SquareSet, Variant};
use crate::index::Word;

/// The largest board has this many gaps between its rows.
const MOST_GAPS: usize = 5;

/// All that shifts need to know of a variant. It can be made while compiling, and then folds into their code.
#[derive(Debug)]
pub(in crate::probe) struct Geometry {
    pub variant: Variant,
    pub(super) rules: Rules,
    /// For each gap, the last one first: the squares after it, without gaps.
    after_gaps: [SquareSet; MOST_GAPS],
    pub(super) board: SquareSet,
    pub(super) without_gaps: SquareSet,
    /// The bits up to its last square.
    pub(super) bits: usize,
    /// For each bit, the index of its square.
    indices: [u8; 128],
    /// The shorter of the two shifts along a diagonal.
    pub(super) step: usize,
    /// The side whose men move up.
    pub rising: Color,
    /// By colour.
    pub(super) crowning_rows: [SquareSet; 2],
    /// The squares that start a row, and those that end one.
    pub(super) row_ends: [SquareSet; 2],
    pub(super) has_straight_lines: bool,
    /// What a side without a move gets, unless a crowning has ended the game.
    pub stuck: Outcome,
}

impl Geometry {
    pub const fn new(variant: Variant) -> Self {
        let rules = *variant.rules();
        let mut geometry = Self {
            variant,
            rules,
            after_gaps: [SquareSet::EMPTY; MOST_GAPS],
            board: SquareSet::EMPTY,
            without_gaps: SquareSet::EMPTY,
            bits: 0,
            indices: [0; 128],
            step: rules.board.width() / 2,
            rising: rules.board.rising_side(),
            crowning_rows: [SquareSet::EMPTY; 2],
            row_ends: [SquareSet::EMPTY; 2],
            has_straight_lines: rules.board.has_straight_lines(),
            stuck: if matches!(rules.goal, Goal::NoMove) { Outcome::Win } else { Outcome::Loss },
        };
        let mut index = 0;
        while index < rules.board.squares() {
            geometry.add_square(index);
            index += 1;
        }
        geometry
    }

    const fn add_square(&mut self, index: usize) {
        let board = self.rules.board;
        // A gap lies before each row that starts one column in.
        if index > 0 && index.is_multiple_of(self.step) && board.column(Square::from_index(index)) == 1 {
            let gaps_before = self.bits - index;
            self.after_gaps[MOST_GAPS - 1 - gaps_before] = SquareSet(!0 << index);
            self.bits += 1;
        }
        let bit = self.bits;
        self.bits += 1;
        self.indices[bit] = index as u8;
        self.board.0 |= 1 << bit;
        self.without_gaps.0 |= 1 << index;
        self.crowning_rows[0].0 |= (board.crowning_row(Color::White).0 >> index & 1) << bit;
        self.crowning_rows[1].0 |= (board.crowning_row(Color::Black).0 >> index & 1) << bit;
        self.row_ends[0].0 |= (index.is_multiple_of(self.step) as u128) << bit;
        self.row_ends[1].0 |= ((index + 1).is_multiple_of(self.step) as u128) << bit;
    }

    #[inline(always)]
    pub fn fits_64_bits(&self) -> bool {
        self.bits <= 64
    }

    /// The index of the square at a `bit`.
    #[inline(always)]
    pub fn index(&self, bit: usize) -> usize {
        self.indices[bit % 128].into()
    }

    /// Adding the squares after a gap to themselves shifts them by one.
    #[inline(always)]
    pub(super) fn with_gaps<W: Word>(&self, set: SquareSet) -> W {
        self.after_gaps.iter().fold(W::of(set), |set, &after| set + (set & W::of(after)))
    }
}
