//! A range coder for three symbols, with probabilities in 16 bits.

#[cfg(feature = "build")]
use crate::codec::carry::carry;

/// The probability 1.
pub(crate) const CERTAIN: u32 = 1 << 16;
/// The range is widened when it falls below this.
const NARROW: u64 = 1 << 32;

/// One of a section's three results. The commonest takes the bottom of the range, so that a block of nothing
/// else has no bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    First,
    Second,
    Common,
}

/// The probabilities of [`Symbol::First`] and [`Symbol::Second`], which leave some for the third.
pub(crate) type Odds = [u32; 2];

/// The widths of the first symbol, the second and the common one.
#[inline(always)]
fn widths(range: u64, [first, second]: Odds) -> [u64; 3] {
    let unit = range >> 16;
    [unit * u64::from(first), unit * u64::from(second), range - unit * u64::from(first + second)]
}

/// Reads symbols. Zeros follow the bytes, so any bytes decode to something.
#[derive(Debug)]
pub(crate) struct Decoder<'a> {
    bytes: &'a [u8],
    /// The distance of the coded number from the bottom of the range.
    offset: u64,
    range: u64,
}

impl<'a> Decoder<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut decoder = Self { bytes, offset: 0, range: u64::MAX };
        decoder.shift_in();
        decoder.shift_in();
        decoder
    }

    #[inline(always)]
    fn shift_in(&mut self) {
        let (next, rest) = self.bytes.split_at(self.bytes.len().min(4));
        let word = next.iter().zip([24, 16, 8, 0]).fold(0, |word, (&byte, at)| word | u64::from(byte) << at);
        self.bytes = rest;
        self.offset = self.offset << 32 | word;
    }

    #[inline(always)]
    pub fn decode(&mut self, odds: Odds) -> Symbol {
        if self.range < NARROW {
            self.range <<= 32;
            self.shift_in();
        }
        let [first, second, common] = widths(self.range, odds);
        if self.offset < common {
            self.range = common;
            Symbol::Common
        } else if self.offset - common < second {
            self.offset -= common;
            self.range = second;
            Symbol::Second
        } else {
            self.offset -= common + second;
            self.range = first;
            Symbol::First
        }
    }
}

/// Writes symbols.
#[cfg(feature = "build")]
#[derive(Debug)]
pub(crate) struct Encoder<'a> {
    bytes: &'a mut Vec<u8>,
    low: u64,
    range: u64,
}

#[cfg(feature = "build")]
impl<'a> Encoder<'a> {
    /// Replaces what `bytes` holds.
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        bytes.clear();
        Self { bytes, low: 0, range: u64::MAX }
    }

    #[inline(always)]
    fn raise(&mut self, by: u64) {
        let carries;
        (self.low, carries) = self.low.overflowing_add(by);
        if carries {
            carry(self.bytes);
        }
    }

    #[inline(always)]
    pub fn encode(&mut self, symbol: Symbol, odds: Odds) {
        if self.range < NARROW {
            self.bytes.extend_from_slice(&((self.low >> 32) as u32).to_be_bytes());
            self.low <<= 32;
            self.range <<= 32;
        }
        let [first, second, common] = widths(self.range, odds);
        self.range = match symbol {
            Symbol::Common => common,
            Symbol::Second => {
                self.raise(common);
                second
            }
            Symbol::First => {
                self.raise(common + second);
                first
            }
        };
    }

    /// Ends with the number in the range that has the fewest bytes.
    pub fn finish(mut self) {
        let gaps = (0..8).map(|bytes| self.low.wrapping_neg() & u64::MAX >> (8 * bytes));
        let gap = gaps.into_iter().find(|&gap| gap < self.range).unwrap_or(0);
        self.raise(gap);
        self.bytes.extend(self.low.to_be_bytes());
        let end = self.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        self.bytes.truncate(end);
    }
}

#[cfg(all(test, feature = "build"))]
mod tests {
    use super::*;

    #[test]
    fn symbols_survive_the_round_trip_however_unlikely() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut bytes = Vec::new();
        for length in 0..600 {
            let draw = |_| {
                let odds = [(); 2].map(|()| (random.u32(..CERTAIN / 2) >> random.u32(..16)).max(1));
                ([Symbol::First, Symbol::Second, Symbol::Common][random.usize(..3)], odds)
            };
            let symbols: Vec<(Symbol, Odds)> = (0..length).map(draw).collect();
            let mut encoder = Encoder::new(&mut bytes);
            symbols.iter().for_each(|&(symbol, odds)| encoder.encode(symbol, odds));
            encoder.finish();
            let mut decoder = Decoder::new(&bytes);
            assert!(symbols.iter().all(|&(symbol, odds)| decoder.decode(odds) == symbol));
        }
    }

    #[test]
    fn the_common_symbol_alone_takes_no_bytes() {
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes);
        (0..1000).for_each(|_| encoder.encode(Symbol::Common, [20_000, 20_000]));
        encoder.finish();
        assert!(bytes.is_empty());
    }
}
