//! A range coder of 64 bits. A block is read as if zeros followed it, so its last zeros are not stored.

use super::frequencies::{Frequencies, PRECISION, SYMBOLS};
#[cfg(feature = "build")]
use super::frequencies::{Sink, TOKENS};
#[cfg(feature = "build")]
use crate::codec::carry::carry;

/// When the range falls below 2 to this power, the coder moves on by as many bits.
const WORD_BITS: u32 = 32;

pub(super) struct Reader<'a> {
    frequencies: &'a Frequencies,
    rest: &'a [u8],
    /// How far into the range the block's number lies.
    code: u64,
    range: u64,
}

impl<'a> Reader<'a> {
    pub fn new(frequencies: &'a Frequencies, block: &'a [u8]) -> Self {
        let mut reader = Self { frequencies, rest: block, code: 0, range: u64::MAX };
        reader.shift_in();
        reader.shift_in();
        reader
    }

    #[inline(always)]
    pub fn symbol(&mut self, context: u8) -> u8 {
        let starts = self.frequencies.of(context);
        let step = self.range >> PRECISION;
        // Most symbols are 0, which needs no division.
        let first_width = step * u64::from(starts[1]);
        if self.code < first_width {
            self.narrow(0, first_width);
            return 0;
        }
        let target = (self.code / step) as u16;
        let symbol = starts[..SYMBOLS].partition_point(|&start| start <= target) - 1;
        let frequency = starts[symbol + 1] - starts[symbol];
        self.narrow(step * u64::from(starts[symbol]), step * u64::from(frequency));
        symbol as u8
    }

    /// Reads a value of `count` bits, at most 15.
    #[inline(always)]
    pub fn bits(&mut self, count: u32) -> u16 {
        let step = self.range >> count;
        let value = (self.code / step).min((1 << count) - 1);
        self.narrow(step * value, step);
        value as u16
    }

    #[inline(always)]
    fn narrow(&mut self, start: u64, width: u64) {
        self.code -= start;
        self.range = width;
        if self.range >> WORD_BITS == 0 {
            self.range <<= WORD_BITS;
            self.shift_in();
        }
    }

    #[inline(always)]
    fn shift_in(&mut self) {
        for _ in 0..WORD_BITS / 8 {
            let byte = self.rest.split_off_first().copied().unwrap_or(0);
            self.code = self.code << 8 | u64::from(byte);
        }
    }
}

#[cfg(feature = "build")]
pub(super) struct Writer<'a> {
    /// As [`Frequencies::by_token`].
    intervals: &'a [[u16; 2]; TOKENS],
    out: &'a mut Vec<u8>,
    /// Where this block starts in `out`.
    block_start: usize,
    low: u64,
    range: u64,
}

#[cfg(feature = "build")]
impl<'a> Writer<'a> {
    #[inline(always)]
    pub fn new(intervals: &'a [[u16; 2]; TOKENS], out: &'a mut Vec<u8>) -> Self {
        Self { intervals, block_start: out.len(), out, low: 0, range: u64::MAX }
    }

    /// Ends the block with the number in the range that has the most trailing zeros.
    #[inline(always)]
    pub fn finish(mut self) {
        let rounding_up = |bits: u32| self.low.wrapping_neg() & (u64::MAX >> bits);
        let gap = (0..u64::BITS).map(rounding_up).find(|&gap| gap < self.range).unwrap_or(0);
        self.raise(gap);
        self.out.extend(self.low.to_be_bytes());
        while self.out[self.block_start..].ends_with(&[0]) {
            self.out.pop();
        }
    }

    #[inline(always)]
    fn narrow(&mut self, start: u64, width: u64) {
        self.raise(start);
        self.range = width;
        if self.range >> WORD_BITS == 0 {
            self.out.extend(((self.low >> WORD_BITS) as u32).to_be_bytes());
            self.low <<= WORD_BITS;
            self.range <<= WORD_BITS;
        }
    }

    /// Adds to `low`, and carries into the bytes already written.
    #[inline(always)]
    fn raise(&mut self, amount: u64) {
        let carries;
        (self.low, carries) = self.low.overflowing_add(amount);
        if carries {
            carry(self.out);
        }
    }
}

#[cfg(feature = "build")]
impl Sink for Writer<'_> {
    #[inline(always)]
    fn token(&mut self, token: u16) {
        let [start, frequency] = self.intervals[usize::from(token) % TOKENS];
        let step = self.range >> PRECISION;
        self.narrow(step * u64::from(start), step * u64::from(frequency));
    }

    #[inline(always)]
    fn bits(&mut self, count: u32, value: u16) {
        let step = self.range >> count;
        self.narrow(step * u64::from(value), step);
    }
}
