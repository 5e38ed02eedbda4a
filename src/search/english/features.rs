//! What the network sees of a quiet position: a few of its inputs are on, and the rest are off.

use super::board::{Board, EVEN_ROWS, neighbours, squares};

/// A man or a king, of the side to move or of its foe, on each square.
const PLACE_INPUTS: usize = 4 * 32;
/// Each count has one input for each of its values, and the last stands for any more.
const COUNT_INPUTS: [usize; 19] = [10, 10, 7, 7, 7, 8, 9, 9, 4, 5, 5, 5, 5, 5, 5, 4, 4, 4, 4];

pub(super) const INPUTS: usize = {
    let mut inputs = PLACE_INPUTS;
    let mut count = 0;
    while count < COUNT_INPUTS.len() {
        inputs += COUNT_INPUTS[count];
        count += 1;
    }
    inputs
};

const _: () = assert!(INPUTS <= 256, "each is named by a byte");

/// The inputs that are on.
pub(super) struct Inputs {
    list: [u8; 32 + COUNT_INPUTS.len()],
    len: usize,
}

impl Inputs {
    /// Given tables of `table_pieces`.
    #[inline(always)]
    pub fn of(board: &Board, table_pieces: usize) -> Self {
        let mut inputs = Self { list: [0; _], len: 0 };
        let board = if board.is_defending { *board } else { board.turned() };
        let Board { defenders: own, attackers: foe, kings, .. } = board;
        for (kind, &set) in [own & !kings, own & kings, foe & !kings, foe & kings].iter().enumerate() {
            for square in squares(set) {
                inputs.push(32 * kind + square.trailing_zeros() as usize);
            }
        }
        let mut first = PLACE_INPUTS;
        for (&count, &values) in counts(&board, table_pieces as u32).iter().zip(&COUNT_INPUTS) {
            inputs.push(first + (count as usize).min(values - 1));
            first += values;
        }
        inputs
    }

    #[inline(always)]
    fn push(&mut self, input: usize) {
        self.list[self.len] = input as u8;
        self.len += 1;
    }

    #[inline(always)]
    pub fn on(&self) -> &[u8] {
        &self.list[..self.len]
    }
}

/// What so small a network could not work out from the squares. The defender is to move.
#[inline(always)]
fn counts(board: &Board, table_pieces: u32) -> [u32; COUNT_INPUTS.len()] {
    let Board { defenders: own, attackers: foe, kings, .. } = *board;
    let passed = board.passed();
    let pieces = (own | foe).count_ones();
    let lead = |set: u32| (own & set).count_ones().cast_signed() - (foe & set).count_ones().cast_signed();
    let has_opposition = ((own | foe) & EVEN_ROWS).count_ones() % 2;
    let wider = |set: u32| set | neighbours(set);
    let [near_own, near_foe] = [neighbours(own), neighbours(foe)];
    [
        board.safe_steps(),
        passed.safe_steps(),
        board.steps() - board.safe_steps(),
        passed.steps() - passed.safe_steps(),
        (lead(!0) + 3).max(0).cast_unsigned(),
        (lead(kings) + 4).max(1).cast_unsigned() - 1,
        pieces.saturating_sub(table_pieces),
        table_pieces,
        2 * u32::from(passed.must_capture()) + has_opposition,
        (own & near_foe).count_ones(),
        (own & near_own).count_ones(),
        (foe & near_foe).count_ones(),
        (own & neighbours(near_foe)).count_ones(),
        (foe & neighbours(near_own)).count_ones(),
        (near_own & near_foe & !(own | foe)).count_ones(),
        board.exchanges(),
        passed.exchanges(),
        (own & kings & !wider(wider(near_foe))).count_ones(),
        (foe & kings & !wider(wider(near_own))).count_ones(),
    ]
}
