//! The structures of `crownhead.h`.

use std::ffi::{c_char, c_int};
use std::hint::select_unpredictable;

use super::fault::{Fault, Status};
use crate::game::{Color, Outcome, Position, SquareSet, Variant};
use crate::notation::Style;
use crate::probe::{Evaluation, RankedMove, Tables};

/// The distance of a draw, and any distance that is not built.
pub const NO_DISTANCE: i32 = -1;

/// The result for the side to move under perfect play. These numbers are also those of Kingsrow's drivers.
#[repr(C)]
enum CResult {
    Win = 1,
    Loss = 2,
    Draw = 3,
}

/// These numbers are also those of Kingsrow's drivers.
#[repr(C)]
enum CColor {
    Black = 0,
    White = 1,
}

#[inline(always)]
pub(super) fn result_code(result: Outcome) -> c_int {
    // A `match` may become a jump, which would be guessed wrong.
    static CODES: [c_int; 3] = [CResult::Loss as c_int, CResult::Draw as c_int, CResult::Win as c_int];
    CODES[result as usize]
}

#[inline(always)]
fn color_code(color: Color) -> c_int {
    match color {
        Color::Black => CColor::Black as c_int,
        Color::White => CColor::White as c_int,
    }
}

#[inline(always)]
fn color_of(code: c_int) -> Option<Color> {
    let color = select_unpredictable(code == color_code(Color::White), Color::White, Color::Black);
    (code == color_code(color)).then_some(color)
}

/// The men and the kings, by colour, of these `white` and `black` pieces, of which some are `kings`.
#[inline(always)]
fn by_kind([white, black, kings]: [SquareSet; 3]) -> [[SquareSet; 2]; 2] {
    [[white - kings, black - kings], [white & kings, black & kings]]
}

/// The position of White's pieces, Black's and the kings. Taking it out of a `Result` would copy it, and stall the probe.
#[inline(always)]
pub(super) fn position_if_valid(variant: Variant, turn: c_int, sets: [SquareSet; 3]) -> Option<Position> {
    let [men, kings] = by_kind(sets);
    Position::if_valid(variant, color_of(turn)?, men, kings)
}

/// Why [`position_if_valid`] gives none.
#[cold]
pub(super) fn position_fault(variant: Variant, turn: c_int, sets: [SquareSet; 3]) -> Fault {
    if color_of(turn).is_some() {
        let [men, kings] = by_kind(sets);
        return Fault::new(Status::BadPosition, Position::first_fault(variant, men, kings));
    }
    Fault::new(Status::BadPosition, format_args!("the side to move is {turn}, not 0 (Black) or 1 (White)"))
}

/// Square n is bit n - 1.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct CPosition {
    /// White's men and kings.
    white: u64,
    /// Black's men and kings.
    black: u64,
    /// The kings of both sides.
    kings: u64,
    /// A crownhead_color.
    turn: i32,
    /// These three have squares 65 to 72 of the Canadian board, from bit 0. They must be 0 in other variants.
    white_high: u8,
    black_high: u8,
    kings_high: u8,
}

impl CPosition {
    /// White's pieces, Black's and the kings.
    #[inline(always)]
    fn sets(&self) -> [SquareSet; 3] {
        let join = |low: u64, high: u8| SquareSet(u128::from(high) << 64 | u128::from(low));
        [
            join(self.white, self.white_high),
            join(self.black, self.black_high),
            join(self.kings, self.kings_high),
        ]
    }

    /// The squares that are among the kings, but hold no piece.
    #[inline(always)]
    fn stray_kings(&self) -> SquareSet {
        let [white, black, kings] = self.sets();
        kings - (white | black)
    }

    #[inline(always)]
    pub fn if_valid(&self, variant: Variant) -> Option<Position> {
        if self.stray_kings().is_empty() { position_if_valid(variant, self.turn, self.sets()) } else { None }
    }

    /// Its result, unless anything goes wrong.
    #[inline(always)]
    pub fn probe(&self, tables: &Tables) -> Option<Outcome> {
        tables.probe_sets(
            #[inline(always)]
            move || Some((color_of(self.turn)?, self.sets())),
        )
    }

    /// Why it is not valid.
    #[cold]
    pub fn fault(&self, variant: Variant) -> Fault {
        if self.stray_kings().is_empty() {
            return position_fault(variant, self.turn, self.sets());
        }
        let number = self.stray_kings().0.trailing_zeros() + 1;
        Fault::new(
            Status::BadPosition,
            format_args!("square {number} is among the kings, but holds no piece"),
        )
    }
}

impl From<Position> for CPosition {
    fn from(position: Position) -> Self {
        let kings = position.kings(Color::White) | position.kings(Color::Black);
        let white = position.pieces(Color::White);
        let black = position.pieces(Color::Black);
        Self {
            white: white.0 as u64,
            black: black.0 as u64,
            kings: kings.0 as u64,
            turn: color_code(position.turn()),
            white_high: (white.0 >> 64) as u8,
            black_high: (black.0 >> 64) as u8,
            kings_high: (kings.0 >> 64) as u8,
        }
    }
}

/// Distances are in plies.
#[repr(C)]
pub(super) struct CValues {
    /// A crownhead_result, with no move-count rule.
    result: i32,
    /// Until the loser is to move and cannot.
    dtw: i32,
    /// Up to and including the next capture or man move.
    dtc: i32,
    /// The result under the move limit, or CROWNHEAD_NOT_COVERED.
    under_limit: i32,
    /// The dtc when both sides play for under_limit.
    dtc_under_limit: i32,
}

impl From<Evaluation> for CValues {
    fn from(value: Evaluation) -> Self {
        let distance = |plies: Option<u16>| plies.map_or(NO_DISTANCE, i32::from);
        Self {
            result: result_code(value.result),
            dtw: distance(value.dtw),
            dtc: distance(value.dtc),
            under_limit: value.under_limit.map_or(Status::NotCovered as i32, result_code),
            dtc_under_limit: distance(value.dtc_under_limit),
        }
    }
}

#[repr(C)]
pub(super) struct CMove {
    after: CPosition,
    /// What the player who makes it gets, counting the move itself.
    values: CValues,
    /// The number of the square that the piece leaves, from 1.
    from: i32,
    /// The number of the square on which it ends.
    to: i32,
    /// As PDN writes it, such as "32-28". There is room for the longest route on the largest board.
    text: [c_char; 164],
}

impl CMove {
    pub fn new(before: &Position, best: &RankedMove) -> Self {
        let mut text = [0; 164];
        let [before_the_final_zero @ .., _] = &mut text;
        let written = before.move_text(&best.played, Style::Numeric);
        for (cell, byte) in before_the_final_zero.iter_mut().zip(written.bytes()) {
            *cell = byte as c_char;
        }
        let [from, to] = [best.played.from, best.played.to].map(|square| square.number() as i32);
        Self { after: best.position.into(), values: best.value.into(), from, to, text }
    }
}
