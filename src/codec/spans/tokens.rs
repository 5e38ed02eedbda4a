//! The tokens of an exception and the bits that they take, looked up in all codebooks at once.

use std::array::from_fn;
use std::num::Wrapping;
use std::sync::LazyLock;

use super::codebooks::{self, CODEBOOKS, NEAR_GAPS, Token};

/// Below this many multiples, skips are looked up.
const COMMON_SKIPS: usize = 256;

/// Ranks are put in classes, each of which lies within one token of any codebook: one for each of the first 16, and
/// then 8 for each power of two.
const RANK_CLASSES: u32 = 128;
const KINDS: usize = (2 * NEAR_GAPS * RANK_CLASSES) as usize;

/// Exceptions of one kind have the same token in any codebook, after their skips.
#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
pub(super) struct Kind(u16);

impl Kind {
    #[inline(always)]
    pub fn new(near_gap: u32, switches: bool, rank: u16) -> Self {
        // A float has the power of two above the next three bits, and converting to one works in any vector.
        let top_bits = |rank: u16| f32::from(rank).to_bits() >> (f32::MANTISSA_DIGITS - 4);
        let class = if rank < 8 { rank.into() } else { top_bits(rank) - top_bits(8) + 8 };
        Self(((2 * near_gap + u32::from(switches)) * RANK_CLASSES + class) as u16)
    }

    pub fn near_gap(self) -> u32 {
        u32::from(self.0) / RANK_CLASSES / 2
    }

    #[inline(always)]
    pub fn switches(self) -> bool {
        u32::from(self.0) / RANK_CLASSES % 2 == 1
    }

    #[inline(always)]
    fn number(self) -> usize {
        usize::from(self.0) % KINDS
    }
}

/// The bits that something takes in each codebook, in 16 bits each. A sum may wrap, and a difference of sums is still
/// right if it is small.
pub(super) type Costs = Wrapping<u64>;

fn costs(codebooks: &[Tokens; CODEBOOKS], bits: impl Fn(&Tokens) -> u32) -> Costs {
    Wrapping(codebooks.iter().rfold(0, |costs, tokens| costs << u16::BITS | u64::from(bits(tokens))))
}

/// The least of some `costs`, and its codebook.
#[inline(always)]
pub(super) fn cheapest(Wrapping(costs): Costs) -> (usize, usize) {
    let bits = |codebook: usize| usize::from((costs >> (16 * codebook)) as u16);
    let best =
        (0..CODEBOOKS).map(|codebook| CODEBOOKS * bits(codebook) + codebook).fold(usize::MAX, usize::min);
    (best / CODEBOOKS, best % CODEBOOKS)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Code {
    pub token: u8,
    /// The low bits of the rank that go with it.
    pub width: u8,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Skip {
    pub token: u8,
    /// Of [`NEAR_GAPS`].
    pub multiple: u32,
}

/// The tokens of one codebook.
pub(super) struct Tokens {
    by_kind: [Code; KINDS],
    /// From the shortest on.
    skips: Vec<Skip>,
    longest_skips: [Skip; COMMON_SKIPS],
}

impl Tokens {
    fn new(codebook: usize) -> Self {
        let mut by_kind = [Code::default(); KINDS];
        let mut skips = Vec::new();
        // Where two tokens have a rank, the earlier is shorter.
        for (meaning, token) in codebooks::tokens(codebook).into_iter().zip(0..=u8::MAX).rev() {
            match meaning {
                Token::Skip(spans) => skips.insert(0, Skip { token, multiple: spans / NEAR_GAPS }),
                Token::Exception { gap, switches, first_rank, width } => {
                    let last_rank = first_rank | ((1u32 << width) - 1) as u16;
                    let [first, last] =
                        [first_rank, last_rank].map(|rank| Kind::new(gap, switches, rank).number());
                    by_kind[first..=last].fill(Code { token, width: width as u8 });
                }
            }
        }
        let longest_skips = from_fn(|multiples| longest_within(&skips, multiples as u32));
        Self { by_kind, skips, longest_skips }
    }

    #[inline(always)]
    pub fn code(&self, kind: Kind) -> Code {
        self.by_kind[kind.number()]
    }

    /// The first of the skips that pass so many `multiples`. For 0 it passes none.
    #[inline(always)]
    pub fn skip(&self, multiples: u32) -> Skip {
        match self.longest_skips.get(multiples as usize) {
            Some(&skip) => skip,
            None => longest_within(&self.skips, multiples),
        }
    }

    fn skip_bits(&self, mut multiples: u32) -> u32 {
        let mut bits = 0;
        while multiples > 0 {
            multiples -= self.skip(multiples).multiple;
            bits += u8::BITS;
        }
        bits
    }
}

fn longest_within(skips: &[Skip], multiples: u32) -> Skip {
    skips.iter().copied().rfind(|skip| skip.multiple <= multiples).unwrap_or_default()
}

/// All the codebooks.
pub(super) struct Choices {
    pub codebooks: [Tokens; CODEBOOKS],
    kind_costs: [Costs; KINDS],
    skip_costs: [Costs; COMMON_SKIPS],
}

pub(super) static CHOICES: LazyLock<Box<Choices>> = LazyLock::new(|| {
    let codebooks: [Tokens; CODEBOOKS] = from_fn(Tokens::new);
    let kind_costs =
        from_fn(|kind| costs(&codebooks, |tokens| u8::BITS + u32::from(tokens.by_kind[kind].width)));
    let skip_costs = from_fn(|multiples| skip_costs(&codebooks, multiples as u32));
    Box::new(Choices { codebooks, kind_costs, skip_costs })
});

#[cold]
fn skip_costs(codebooks: &[Tokens; CODEBOOKS], multiples: u32) -> Costs {
    costs(codebooks, |tokens| tokens.skip_bits(multiples))
}

impl Choices {
    /// Those of an exception of this `kind`, after skips of so many `multiples`.
    #[inline(always)]
    pub fn costs(&self, multiples: u32, kind: Kind) -> Costs {
        let skips = match self.skip_costs.get(multiples as usize) {
            Some(&costs) => costs,
            None => skip_costs(&self.codebooks, multiples),
        };
        skips + self.kind_costs[kind.number()]
    }
}
