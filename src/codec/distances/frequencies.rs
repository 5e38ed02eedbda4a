//! How often each symbol occurs in each context of a section, and the shared bytes that say so.

/// The symbols of every context.
pub(super) const SYMBOLS: usize = 16;
/// The frequencies of a context add up to 2 to this power.
pub(super) const PRECISION: u32 = 15;
/// A context is a byte, so that it indexes without a check.
const CONTEXTS: usize = 256;
pub(super) const MEMORY_BYTES: usize = size_of::<[Intervals; CONTEXTS]>();

/// The weights of a context that the shared bytes leave out.
const DEFAULT_WEIGHTS: [u8; SYMBOLS] = [16, 6, 4, 4, 3, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 4];

/// Where each symbol's interval starts, and then where the last one ends.
pub(super) type Intervals = [u16; SYMBOLS + 1];

/// A symbol in its context, as one number.
#[cfg(feature = "build")]
#[inline(always)]
pub(super) fn token(context: u16, symbol: u16) -> u16 {
    context * SYMBOLS as u16 + symbol
}
#[cfg(feature = "build")]
pub(super) const TOKENS: usize = CONTEXTS * SYMBOLS;

/// Takes the symbols of a patch, to count them or to code them.
#[cfg(feature = "build")]
pub(super) trait Sink {
    fn token(&mut self, token: u16);
    /// Takes a value of `count` bits, at most 15, that no context predicts.
    fn bits(&mut self, count: u32, value: u16);

    #[inline(always)]
    fn symbol(&mut self, context: u8, symbol: u8) {
        self.token(token(context.into(), symbol.into()));
    }
}

pub(super) struct Frequencies(Box<[Intervals; CONTEXTS]>);

impl Frequencies {
    /// Reads records of a context and its weights.
    pub fn parse(shared: &[u8]) -> Option<Self> {
        let (records, rest) = shared.as_chunks::<{ 1 + SYMBOLS }>();
        if !rest.is_empty() {
            return None;
        }
        let mut contexts = Box::new([intervals(&DEFAULT_WEIGHTS)?; CONTEXTS]);
        for [context, weights @ ..] in records {
            contexts[usize::from(*context)] = intervals(weights)?;
        }
        Some(Self(contexts))
    }

    #[inline(always)]
    pub fn of(&self, context: u8) -> &Intervals {
        &self.0[usize::from(context)]
    }

    /// The start and the frequency of each [`token`].
    #[cfg(feature = "build")]
    pub fn by_token(&self) -> Box<[[u16; 2]; TOKENS]> {
        Box::new(std::array::from_fn(|token| {
            let starts = &self.0[token / SYMBOLS][token % SYMBOLS..];
            [starts[0], starts[1] - starts[0]]
        }))
    }
}

/// Shares the range out by the squares of the weights, which keeps a byte precise for rare and common symbols
/// alike. Every symbol gets at least 1, and symbol 0 gets what rounding leaves.
fn intervals(weights: &[u8; SYMBOLS]) -> Option<Intervals> {
    let squares = weights.map(|weight| u32::from(weight).pow(2));
    let sum: u32 = squares.iter().sum();
    let spare = (1 << PRECISION) - SYMBOLS as u32;
    let mut starts = [0; SYMBOLS + 1];
    starts[SYMBOLS] = 1 << PRECISION;
    for symbol in (1..SYMBOLS).rev() {
        let frequency = 1 + (squares[symbol] * spare).checked_div(sum)?;
        starts[symbol] = starts[symbol + 1] - frequency as u16;
    }
    Some(starts)
}

/// The symbols of a sample, counted by context.
#[cfg(feature = "build")]
pub(super) struct Counts(Vec<[u64; SYMBOLS]>);

#[cfg(feature = "build")]
impl Counts {
    /// A context with fewer symbols than this seldom repays its record.
    const WORTH_A_RECORD: u64 = 128;
    /// A sample of this many patches probably stands for a far larger section, which repays any record.
    const LARGE_SAMPLE: usize = 48;

    pub fn new() -> Self {
        Self(vec![[0; SYMBOLS]; CONTEXTS])
    }

    pub fn shared_bytes(&self, patches: usize) -> Vec<u8> {
        let least = if patches < Self::LARGE_SAMPLE { Self::WORTH_A_RECORD } else { SYMBOLS as u64 };
        let mut shared = Vec::new();
        for (context, counts) in (0..=u8::MAX).zip(&self.0) {
            if counts.iter().sum::<u64>() >= least {
                shared.push(context);
                shared.extend(weights(counts));
            }
        }
        shared
    }
}

/// The square roots of the counts, scaled so that the largest is 255.
#[cfg(feature = "build")]
fn weights(counts: &[u64; SYMBOLS]) -> [u8; SYMBOLS] {
    // A quarter is added to each count, for the symbols that the sample missed.
    let quarters = counts.map(|count| 4 * count + 1);
    let most = quarters.into_iter().fold(1, u64::max);
    // Halving twice the root rounds to the nearest.
    quarters.map(|count| (count * 510 * 510 / most).isqrt().div_ceil(2) as u8)
}

#[cfg(feature = "build")]
impl Sink for Counts {
    #[inline(always)]
    fn token(&mut self, token: u16) {
        self.0.as_flattened_mut()[usize::from(token)] += 1;
    }

    fn bits(&mut self, _count: u32, _value: u16) {}
}
