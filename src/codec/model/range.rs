//! A range coder for three symbols, with probabilities in 16 bits.
//!
//! It codes `N` streams *abreast*. Unless there is only one, coding a symbol takes no branch, so a loop over the streams
//! compiles to vector instructions.

#[cfg(feature = "build")]
use crate::codec::carry::carry;
use crate::matrix::ones;

/// The probability 1.
pub(crate) const CERTAIN: u32 = 1 << 16;
/// The range is widened when it falls below this.
const NARROW: u64 = 1 << 32;

/// One of a section's three results, as two masks: all ones if it is the first, and if it is the second. The *common*
/// one has neither. It takes the bottom of the range, so that a block of nothing else has no bytes.
pub(super) type Symbol = [u64; 2];

/// The probabilities of the first symbol and of the second, which leave some for the third. If both are 0, the common
/// symbol takes no room at all.
pub(super) type Odds = [u64; 2];

/// All ones if it `holds`, and else 0.
#[inline(always)]
pub(super) fn mask(holds: bool) -> u64 {
    u64::from(holds).wrapping_neg()
}

/// Turns symbols into bits, or bits into symbols.
pub(super) trait Coder {
    /// Makes room for one more symbol in every stream.
    fn widen(&mut self);

    /// The next symbol of a `stream`. An encoder writes the `known` one, and a decoder ignores that.
    fn code(&mut self, stream: usize, known: Symbol, odds: Odds) -> Symbol;
}

/// Those of the symbols in a range.
struct Widths {
    first: u64,
    second: u64,
    common: u64,
}

impl Widths {
    #[inline(always)]
    fn new(range: u64, odds: Odds) -> Self {
        let first = (range >> 16) * odds[0];
        let second = (range >> 16) * odds[1];
        Self { first, second, common: range - first - second }
    }

    /// Where the share of a `symbol` starts, and its width.
    #[inline(always)]
    fn share(&self, [is_first, is_second]: Symbol) -> [u64; 2] {
        let is_rare = is_first | is_second;
        let start = (self.common & is_rare) + (self.second & is_first);
        [start, self.first & is_first | self.second & is_second | self.common & !is_rare]
    }
}

#[inline(always)]
fn is_any_narrow(ranges: &[u64]) -> bool {
    ranges.iter().fold(false, |any, &range| any | (range < NARROW))
}

/// Reads symbols. Zeros follow the bytes, so any bytes decode to something.
#[derive(Debug)]
pub(super) struct Decoder<'a, const N: usize> {
    bytes: [&'a [u8]; N],
    /// The distance of the coded number from the bottom of the range.
    offsets: [u64; N],
    ranges: [u64; N],
}

impl<'a, const N: usize> Decoder<'a, N> {
    /// One whose streams are all empty.
    pub fn new() -> Self {
        Self { bytes: [&[]; N], offsets: [0; N], ranges: [u64::MAX; N] }
    }

    /// Starts a `stream` afresh on these `bytes`.
    pub fn start(&mut self, stream: usize, bytes: &'a [u8]) {
        self.bytes[stream] = bytes;
        self.ranges[stream] = u64::MAX;
        self.shift_in(stream);
        self.shift_in(stream);
    }

    fn shift_in(&mut self, stream: usize) {
        let (next, rest) = self.bytes[stream].split_at(self.bytes[stream].len().min(4));
        let word = next.iter().zip([24, 16, 8, 0]).fold(0, |word, (&byte, at)| word | u64::from(byte) << at);
        self.bytes[stream] = rest;
        self.offsets[stream] = self.offsets[stream] << 32 | word;
    }

    #[cold]
    fn widen_narrow(&mut self) {
        for stream in narrow(&self.ranges) {
            self.ranges[stream] <<= 32;
            self.shift_in(stream);
        }
    }
}

/// The streams that have these `ranges` and need wider ones.
fn narrow(ranges: &[u64]) -> impl Iterator<Item = usize> + use<> {
    ones(ranges.iter().rev().fold(0, |streams, &range| streams << 1 | u64::from(range < NARROW)))
}

impl<const N: usize> Coder for Decoder<'_, N> {
    #[inline(always)]
    fn widen(&mut self) {
        if is_any_narrow(&self.ranges) {
            self.widen_narrow();
        }
    }

    #[inline(always)]
    fn code(&mut self, stream: usize, _: Symbol, odds: Odds) -> Symbol {
        let widths = Widths::new(self.ranges[stream], odds);
        if N == 1 && self.offsets[0] < widths.common {
            self.ranges[0] = widths.common;
            return [0, 0];
        }
        let is_rare = mask(self.offsets[stream] >= widths.common);
        let is_first = mask(self.offsets[stream] >= widths.common + widths.second);
        let symbol = [is_first, is_rare & !is_first];
        let [start, width] = widths.share(symbol);
        self.offsets[stream] -= start;
        self.ranges[stream] = width;
        symbol
    }
}

/// Writes symbols.
#[cfg(feature = "build")]
#[derive(Debug)]
pub(super) struct Encoder<const N: usize> {
    bytes: [Vec<u8>; N],
    lows: [u64; N],
    /// Not 0 if the low end has overflowed since bytes were last written. It can do so only once.
    carries: [u64; N],
    ranges: [u64; N],
}

#[cfg(feature = "build")]
impl<const N: usize> Encoder<N> {
    pub fn new() -> Self {
        Self { bytes: [const { Vec::new() }; N], lows: [0; N], carries: [0; N], ranges: [u64::MAX; N] }
    }

    #[inline(always)]
    fn raise(&mut self, stream: usize, by: u64) {
        self.lows[stream] = self.lows[stream].wrapping_add(by);
        self.carries[stream] |= mask(self.lows[stream] < by);
    }

    /// Writes the first 32 bits of the low end.
    fn shift_out(&mut self, stream: usize) {
        if std::mem::take(&mut self.carries[stream]) != 0 {
            carry(&mut self.bytes[stream]);
        }
        self.bytes[stream].extend(((self.lows[stream] >> 32) as u32).to_be_bytes());
        self.lows[stream] <<= 32;
    }

    #[cold]
    fn widen_narrow(&mut self) {
        for stream in narrow(&self.ranges) {
            self.shift_out(stream);
            self.ranges[stream] <<= 32;
        }
    }

    /// Ends a `stream` with the number in its range that has the fewest bytes, and starts it afresh.
    pub fn finish(&mut self, stream: usize) -> Vec<u8> {
        let mut gaps = (0..8).map(|bytes| self.lows[stream].wrapping_neg() & u64::MAX >> (8 * bytes));
        let gap = gaps.find(|&gap| gap < self.ranges[stream]).unwrap_or(0);
        self.raise(stream, gap);
        self.shift_out(stream);
        self.shift_out(stream);
        self.ranges[stream] = u64::MAX;
        let bytes = &mut self.bytes[stream];
        let end = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let finished = bytes[..end].to_vec();
        bytes.clear();
        finished
    }
}

#[cfg(feature = "build")]
impl<const N: usize> Coder for Encoder<N> {
    #[inline(always)]
    fn widen(&mut self) {
        if is_any_narrow(&self.ranges) {
            self.widen_narrow();
        }
    }

    #[inline(always)]
    fn code(&mut self, stream: usize, known: Symbol, odds: Odds) -> Symbol {
        let [start, width] = Widths::new(self.ranges[stream], odds).share(known);
        self.raise(stream, start);
        self.ranges[stream] = width;
        known
    }
}

#[cfg(all(test, feature = "build"))]
mod tests {
    use super::*;

    const COMMON: Symbol = [0, 0];

    fn encoded(symbols: &[(Symbol, Odds)]) -> Vec<u8> {
        let mut encoder = Encoder::<1>::new();
        for &(symbol, odds) in symbols {
            encoder.widen();
            encoder.code(0, symbol, odds);
        }
        encoder.finish(0)
    }

    #[test]
    fn symbols_survive_the_round_trip_however_unlikely() {
        let mut random = fastrand::Rng::with_seed(3);
        for length in 0..600 {
            let draw = |_| {
                let odds = [(); 2].map(|()| (random.u64(..1 << 15) >> random.u32(..16)).max(1));
                ([[!0, 0], [0, !0], COMMON][random.usize(..3)], odds)
            };
            let mut symbols: Vec<(Symbol, Odds)> = (0..length).map(draw).collect();
            let bytes = encoded(&symbols);
            let mut decoder = Decoder::<2>::new();
            decoder.start(1, &bytes);
            for &(symbol, odds) in &symbols {
                decoder.widen();
                assert_eq!(decoder.code(1, COMMON, odds), symbol);
            }
            symbols.extend([(COMMON, [0, 0]); 3]);
            assert_eq!(encoded(&symbols), bytes, "a certain symbol changes no byte");
        }
    }

    #[test]
    fn the_common_symbol_alone_takes_no_bytes() {
        assert!(encoded(&[(COMMON, [20_000, 20_000]); 1000]).is_empty());
    }
}
