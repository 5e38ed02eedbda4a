//! Coding whole numbers bit by bit, under probabilities that learn. The same calls write and read, so each takes
//! the value to write, which a reader ignores, and gives the true one.

use super::range::{CERTAIN, Coder, mask};

/// The most bits in a number.
const MAX_LENGTH: usize = 24;

/// Writes or reads bits, in the first stream of a coder.
pub(super) trait Bits {
    /// Codes a bit that is set with this probability.
    fn bit(&mut self, bit: bool, chance: u32) -> bool;
}

impl<C: Coder> Bits for C {
    #[inline]
    fn bit(&mut self, bit: bool, chance: u32) -> bool {
        self.widen();
        self.code(0, [0, mask(bit)], [0, chance.into()])[1] != 0
    }
}

/// The probability of one kind of bit. It learns quickly at first.
#[derive(Clone, Copy)]
pub(super) struct Chance {
    of_one: u32,
    seen: u32,
}

impl Default for Chance {
    fn default() -> Self {
        Self { of_one: CERTAIN / 2, seen: 0 }
    }
}

impl Chance {
    const SLOWEST: u32 = 7;

    #[inline]
    pub fn code(&mut self, bits: &mut impl Bits, bit: bool) -> bool {
        let bit = bits.bit(bit, self.of_one);
        let shift = (self.seen + 2).ilog2();
        if bit {
            self.of_one += (CERTAIN - self.of_one) >> shift;
        } else {
            self.of_one -= self.of_one >> shift;
        }
        self.seen += u32::from(shift < Self::SLOWEST);
        bit
    }
}

/// The probabilities of one kind of number.
#[derive(Clone, Default)]
pub(super) struct Numbers {
    longer: [Chance; MAX_LENGTH],
    second_bit: [Chance; MAX_LENGTH],
    negative: [Chance; 9],
}

impl Numbers {
    /// Codes a number of up to `max_length` bits: its length in unary, and then its bits below the highest.
    #[inline]
    pub fn unsigned(&mut self, bits: &mut impl Bits, number: u32, max_length: usize) -> u32 {
        let length = (0..max_length).take_while(|&at| self.longer[at].code(bits, number >> at != 0)).count();
        let mut found = u32::from(length > 0);
        for at in (0..length.saturating_sub(1)).rev() {
            let bit = number >> at & 1 != 0;
            let bit =
                if found == 1 { self.second_bit[at].code(bits, bit) } else { bits.bit(bit, CERTAIN / 2) };
            found = found << 1 | u32::from(bit);
        }
        found
    }

    /// Codes the size of a number, and then its sign in the light of those of two `hints`.
    #[inline]
    pub fn signed(&mut self, bits: &mut impl Bits, number: i16, max_length: usize, hints: [i16; 2]) -> i16 {
        let size = self.unsigned(bits, number.unsigned_abs().into(), max_length) as i16;
        let lean = (3 * hints[0].signum() + hints[1].signum() + 4) as usize;
        if size > 0 && self.negative[lean].code(bits, number < 0) { -size } else { size }
    }
}
