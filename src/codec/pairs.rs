//! Results as two bits a cell: 1 is a loss, 2 a draw and 3 a win.

use crate::game::Outcome;

/// The low and the high bit of the codes of 64 cells.
pub(crate) type Pair = [u64; 2];

pub(crate) const fn uniform_pair(outcome: Outcome) -> Pair {
    let code = outcome as u64 + 1;
    [(code & 1).wrapping_neg(), (code >> 1).wrapping_neg()]
}

/// The result whose code is the lowest two bits.
#[inline(always)]
pub(crate) fn outcome_of(code: u64) -> Outcome {
    static OUTCOMES: [Outcome; 4] = [Outcome::Draw, Outcome::Loss, Outcome::Draw, Outcome::Win];
    OUTCOMES[code as usize & 3]
}

/// The result of the cell at `bit`.
#[inline(always)]
pub(crate) fn outcome_at([low, high]: Pair, bit: usize) -> Outcome {
    outcome_of(low >> bit & 1 | high >> bit << 1)
}

/// Notes that the code changes at `cell`, by this XOR. [`spread_changes`] then gives the codes.
#[cfg(feature = "build")]
#[inline(always)]
pub(crate) fn mark_change(pairs: &mut [Pair], cell: usize, change: u8) {
    let pair = &mut pairs[cell / 64];
    pair[0] ^= u64::from(change & 1) << (cell % 64);
    pair[1] ^= u64::from(change >> 1) << (cell % 64);
}

/// Makes each bit the XOR of all up to it.
#[inline(always)]
pub(crate) fn spread_changes(pairs: &mut [Pair]) {
    let mut carry = [0; 2];
    for pair in pairs {
        let mut spread = *pair;
        for shift in [1, 2, 4, 8, 16, 32] {
            spread = spread.map(|word| word ^ word << shift);
        }
        *pair = [spread[0] ^ carry[0], spread[1] ^ carry[1]];
        carry = pair.map(|word| (word >> 63).wrapping_neg());
    }
}
