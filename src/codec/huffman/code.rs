//! The symbols, their contexts and their codes.

/// A block is two cache lines: its payload, and a checksum.
pub(crate) const BLOCK_BYTES: usize = 128;
#[cfg(feature = "build")]
pub(crate) const PAYLOAD_BYTES: usize = BLOCK_BYTES - 4;
/// A block's checksum covers the turned bits of this many patches from its first. No later patch in it is turned.
pub(crate) const TURNED_WINDOW: u64 = 64;

/// The longest run that one symbol ends.
pub(super) const SHORT_RUN: u64 = 32;
/// The cells that each [`Symbol::Skip`] passes, in multiples of [`SHORT_RUN`].
pub(super) const SKIPS: [u64; 13] = [1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 128, 512, 2048];
pub(super) const SYMBOLS: usize = SHORT_RUN as usize + SKIPS.len() + 2;
pub(super) const CONTEXTS: usize = 12;
pub(super) const LONGEST_CODE: u32 = 9;

/// The bits in the code of each symbol, by context. They were fitted to samples of English tables of 6 to 8 pieces
/// and International ones of 5. A code for each section would save little, and its tables would not stay in the
/// processor's cache.
const LENGTHS: [&[u8; SYMBOLS]; CONTEXTS] = [
    b"22345666778877887897989979989999577899999999949",
    b"43334555667766776787678788878987466777788999949",
    b"54435556667766777776878767865887355665676899949",
    b"55556666566666466566566576566536466998778899949",
    b"13455667787688888887998899979998577888999999959",
    b"23335566777786888878898698998979567788898999949",
    b"23445567768687887879788788598997456666787899949",
    b"65646566665657666665675666763756466888787799939",
    b"13465676878868897899998999995998567899999999959",
    b"22346675768788797988998998996997566788999999959",
    b"23556776878875878887898998899496355666676799959",
    b"64566667567676647767776777676572466887677699949",
];

/// A reader holds two results: the *current* one, and the *other*, which the next run has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symbol {
    /// So many cells have the current result, and then the two change places.
    End(u64),
    /// So many cells have the current result, and its run goes on.
    Skip(u64),
    /// The other result becomes the one that is neither.
    Third,
    /// The rest of the block has the current result. Its code is all ones, so padding reads as this.
    Rest,
}

impl Symbol {
    pub const FIRST_SKIP: usize = SHORT_RUN as usize;
    pub const THIRD: usize = Self::FIRST_SKIP + SKIPS.len();

    pub fn numbered(number: usize) -> Self {
        match number {
            ..Self::FIRST_SKIP => Self::End(number as u64 + 1),
            Self::FIRST_SKIP..Self::THIRD => Self::Skip(SKIPS[number - Self::FIRST_SKIP] * SHORT_RUN),
            Self::THIRD => Self::Third,
            _ => Self::Rest,
        }
    }

    /// The context of the next symbol. A context is 4 times the class of the last run's length, plus the class of the
    /// one before or, once the current run has had a skip, plus 3.
    pub fn next_context(self, context: usize) -> usize {
        let last = context / 4;
        match self {
            Self::End(1..=2) if context % 4 != SKIPPED => last,
            Self::End(3..=12) if context % 4 != SKIPPED => 4 + last,
            Self::End(_) => 8 + last,
            Self::Skip(_) => after_skip(context),
            Self::Third | Self::Rest => context,
        }
    }
}

const SKIPPED: usize = 3;

/// The context after any [`Symbol::Skip`].
#[inline(always)]
pub(super) fn after_skip(context: usize) -> usize {
    context | SKIPPED
}

/// The context in which a block starts.
pub(super) const FIRST_CONTEXT: usize = 5;
/// A block starts with the code of its current result in two bits, and that of the other in two more.
pub(super) const PREAMBLE_BITS: u32 = 4;

/// A symbol's bits, the first of them lowest.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Code {
    pub bits: u16,
    pub length: u8,
    pub next_context: u8,
}

/// The canonical codes of a context, by symbol.
pub(super) fn codes(context: usize) -> [Code; SYMBOLS] {
    let mut codes = [Code::default(); SYMBOLS];
    let mut next: u16 = 0;
    for length in 1..=LONGEST_CODE as u8 {
        next <<= 1;
        for number in (0..SYMBOLS).filter(|&number| LENGTHS[context][number] - b'0' == length) {
            let next_context = Symbol::numbered(number).next_context(context) as u8;
            codes[number] = Code { bits: next.reverse_bits() >> (16 - length), length, next_context };
            next += 1;
        }
    }
    codes
}
