//! What the network sees of a quiet position: a few of its inputs are on, and the rest are off.

use super::board::Board;
use super::gaps::{Gaps, WIDEST};
use super::squares::{EVEN_ROWS, SQUARES, WAYS, neighbours, step};

/// A man or a king, of the side to move or of its foe, on each square.
const PLACES: usize = 4 * SQUARES;
/// Any two places, which may be the same. Pairs show distances and contact, which a small network is slow to learn.
pub(super) const PAIR_INPUTS: usize = PLACES * (PLACES + 1) / 2;

/// The pieces of a side are told apart up to so many.
const MOST_PIECES: u32 = 7;
const GAP: usize = WIDEST as usize + 1;
const MATERIALS: usize = (MOST_PIECES * MOST_PIECES) as usize;
/// Each count has one input for each of its values, and the last stands for any more.
const COUNT_VALUES: [usize; 22] =
    [10, 10, 7, 7, 7, 8, 14, 4, 5, 5, 5, 5, 5, 5, 4, 4, 4, 4, GAP, GAP, GAP, MATERIALS];

pub(super) const COUNT_INPUTS: usize = {
    let mut inputs = 0;
    let mut count = 0;
    while count < COUNT_VALUES.len() {
        inputs += COUNT_VALUES[count];
        count += 1;
    }
    inputs
};

/// The inputs that are on.
pub(super) struct Inputs {
    /// In order, and as many as there are pieces.
    places: [u8; SQUARES],
    pieces: usize,
    pub counts: [u8; COUNT_VALUES.len()],
}

const _: () = assert!(COUNT_INPUTS <= 256, "each is named by a byte");

impl Inputs {
    #[inline(always)]
    pub fn of(board: &Board, gaps: &Gaps) -> Self {
        let board = if board.is_defending() { *board } else { board.turned() };
        let Board { own, foes: foe, kings, .. } = board;
        let mut inputs = Self { places: [0; _], pieces: board.pieces(), counts: [0; _] };
        let by_kind = |set: u32| u128::from(set & !kings) | u128::from(set & kings) << 32;
        let mut places = by_kind(own) | by_kind(foe) << 64;
        for place in &mut inputs.places[..inputs.pieces] {
            *place = places.trailing_zeros() as u8;
            places &= places - 1;
        }
        let counts = counts(&board, gaps);
        let mut first = 0;
        for at in 0..COUNT_VALUES.len() {
            inputs.counts[at] = (first + (counts[at] as usize).min(COUNT_VALUES[at] - 1)) as u8;
            first += COUNT_VALUES[at];
        }
        inputs
    }

    #[inline(always)]
    pub fn each_pair(&self, mut visit: impl FnMut(usize)) {
        for last in 0..self.pieces {
            let later = usize::from(self.places[last]);
            for &earlier in &self.places[..=last] {
                visit(later * (later + 1) / 2 + usize::from(earlier));
            }
        }
    }
}

/// What so small a network could not work out from the squares. The defender is to move.
#[inline(always)]
fn counts(board: &Board, gaps: &Gaps) -> [u32; COUNT_VALUES.len()] {
    let Board { own, foes: foe, kings, .. } = *board;
    let passed = board.passed();
    let [own_safe, foe_safe] = [safe_steps(board), safe_steps(&passed)];
    let gap = gaps.of(board);
    let material = |set: u32| set.count_ones().clamp(1, MOST_PIECES) - 1;
    let lead = |set: u32| (own & set).count_ones().cast_signed() - (foe & set).count_ones().cast_signed();
    let has_opposition = ((own | foe) & EVEN_ROWS).count_ones() % 2;
    let wider = |set: u32| set | neighbours(set);
    let [near_own, near_foe] = [neighbours(own), neighbours(foe)];
    [
        own_safe,
        foe_safe,
        board.steps().count() - own_safe,
        passed.steps().count() - foe_safe,
        (lead(!0) + 3).max(0).cast_unsigned(),
        (lead(kings) + 4).max(1).cast_unsigned() - 1,
        (own | foe).count_ones().saturating_sub(3),
        2 * u32::from(passed.must_capture()) + has_opposition,
        (own & near_foe).count_ones(),
        (own & near_own).count_ones(),
        (foe & near_foe).count_ones(),
        (own & neighbours(near_foe)).count_ones(),
        (foe & neighbours(near_own)).count_ones(),
        (near_own & near_foe & !(own | foe)).count_ones(),
        exchanges(board),
        exchanges(&passed),
        (own & kings & !wider(wider(near_foe))).count_ones(),
        (foe & kings & !wider(wider(near_own))).count_ones(),
        gap.exchanges.into(),
        gap.own_losses.into(),
        gap.foe_losses.into(),
        material(own) * MOST_PIECES + material(foe),
    ]
}

/// About how many steps leave the piece where it cannot be taken.
#[inline(always)]
fn safe_steps(board: &Board) -> u32 {
    let foe = board.passed();
    let open = board.empty() & !foe.attacked();
    // A piece that moves leaves room for a jump straight back at it.
    let mut steps = 0;
    for way in WAYS {
        steps += (board.reach(way) & open & !foe.reach(3 - way)).count_ones();
    }
    steps
}

/// About how many steps offer a piece whose taker can be taken in its turn.
#[inline(always)]
fn exchanges(board: &Board) -> u32 {
    let foe = board.passed();
    let guarded = board.attacked();
    let reached = WAYS.iter().fold(0, |set, &way| set | board.reach(way));
    let mut exchanges = 0;
    for jump in WAYS {
        let back = 3 - jump;
        let threatened = foe.reach(jump) & board.empty();
        // The taker leaves room for a jump straight back over it.
        let retaken = step(guarded | board.reach(back), back) & threatened;
        let offered = reached & step(board.empty(), back) | board.reach(back);
        exchanges += (offered & retaken).count_ones();
    }
    exchanges
}
