//! Reading a block: finding one cell, or listing its exceptions.

use std::array::from_fn;
use std::hint::select_unpredictable;
use std::sync::LazyLock;

use super::codebooks::{self, CODEBOOKS, Token, setting};
use super::patterns::{PATTERNS, Table};
use super::{BLOCK_BYTES, LABEL_BITS, LOSSES, PAYLOAD_BYTES, SPAN_CELLS, WINS, result_of};
use crate::game::{Outcome, Window};

/// The tokens that a scan passes between two tests.
const STRIDE: usize = 8;

/// What a token adds to a scan's sum. From the lowest bit up, the fields are the bits that it takes, the spans that it
/// passes, whether it switches the background, and the place of its first pattern.
type Step = u64;
const SPANS_AT: u32 = 13;
const SWITCHES_AT: u32 = 38;
const PLACE_AT: u32 = 46;
/// A sum starts so high that these bits of it are set once the stream has ended, and once its span is reached.
const HAS_ENDED: Step = 1 << (SPANS_AT - 1);
const IS_REACHED: Step = 1 << (SWITCHES_AT - 1);
const STOPS: Step = HAS_ENDED | IS_REACHED;
const SPANS: Step = (1 << SWITCHES_AT) - (1 << SPANS_AT);
/// No token passes a span of a block after so many.
const MOST_SPANS: u32 = (IS_REACHED >> SPANS_AT) as u32 - 1;

fn step(token: Token) -> Step {
    let (width, spans, switches, place) = match token {
        Token::Exception { gap, switches, first_rank, width } => {
            (width, gap + 1, switches, setting(gap, switches).place(first_rank))
        }
        // The last span of a skip reads as an exception in no cell.
        Token::Skip(spans) => (0, spans, false, setting(0, false).place(u16::MAX)),
    };
    Step::from(u8::BITS + width)
        | Step::from(spans) << SPANS_AT
        | Step::from(switches) << SWITCHES_AT
        | (place as Step) << PLACE_AT
}

struct Meanings {
    steps: [[Step; 256]; CODEBOOKS],
    patterns: &'static Table,
}

static MEANINGS: LazyLock<Meanings> = LazyLock::new(|| {
    let steps = from_fn(codebooks::tokens).map(|tokens| from_fn(|token| step(tokens[token])));
    Meanings { steps, patterns: &PATTERNS }
});

/// The bytes of a block, and room to read a little past them. Any bytes at all can be read.
#[repr(align(32))]
pub(crate) struct Payload([u8; BLOCK_BYTES + STRIDE]);

/// The part of a payload that one plane has. Its tokens run from the front, and their ranks from the back.
struct Stream<'a> {
    bytes: &'a [u8; BLOCK_BYTES + STRIDE],
    steps: &'a [Step; 256],
    patterns: &'a Table,
    start: usize,
    /// The bit at which its label starts, and its first rank ends.
    top: usize,
    background: bool,
}

impl Stream<'_> {
    /// The sum before any token, for a scan to the span that has so many `spans_before` it.
    #[inline(always)]
    fn first_sum(&self, spans_before: u32) -> Step {
        let room = (self.top - 8 * self.start) as Step;
        (HAS_ENDED - 1 - room) | Step::from(MOST_SPANS.saturating_sub(spans_before)) << SPANS_AT
    }

    /// The pattern of the token at the byte `at`, which has taken the sum from `before` to `after`. It means nothing
    /// once the stream has ended.
    #[inline(always)]
    fn pattern(&self, at: usize, [before, after]: [Step; 2]) -> &u16 {
        let step = after.wrapping_sub(before);
        let width = (step as u32).wrapping_sub(u8::BITS) % 32;
        // The room that is left lies between the token and its rank.
        let first_bit = 8 * (at + 1) + (!after % HAS_ENDED) as usize;
        let four = self.bytes[first_bit / 8 % BLOCK_BYTES..].first_chunk().expect("a word follows the block");
        let low_bits = u32::from_le_bytes(*four) >> (first_bit % 8) & !(!0 << width);
        &self.patterns[((step >> PLACE_AT) as usize | low_bits as usize) % self.patterns.len()]
    }

    /// What the tokens of the stride from the byte `at` add to a sum, up to each. Starting from 0 lets strides overlap.
    #[inline(always)]
    fn stride(&self, at: usize) -> [Step; STRIDE] {
        let mut sums: [Step; STRIDE] = [0; STRIDE];
        let mut sum: Step = 0;
        for (so_far, &token) in sums.iter_mut().zip(&self.bytes[at % BLOCK_BYTES..][..STRIDE]) {
            sum = sum.wrapping_add(self.steps[usize::from(token)]);
            *so_far = sum;
        }
        sums
    }

    /// The token at which a scan that starts with `sum` stops, and its sums before and after that.
    #[inline(always)]
    fn stop(&self, mut sum: Step) -> (usize, [Step; 2]) {
        let mut at = self.start;
        let stride = loop {
            let stride = self.stride(at);
            let after = sum.wrapping_add(stride[STRIDE - 1]);
            if after & STOPS != 0 {
                break stride;
            }
            at += STRIDE;
            sum = after;
        };
        let mut before = sum;
        let mut after = 0;
        let mut goes_on = true;
        for added in stride {
            let next = sum.wrapping_add(added);
            after = select_unpredictable(goes_on, next, after);
            goes_on = next & STOPS == 0;
            before = select_unpredictable(goes_on, next, before);
            at += usize::from(goes_on);
        }
        (at, [before, after])
    }

    /// The plane's bit for the cell that has `cells_before` it in the block.
    #[inline(always)]
    fn bit(&self, cells_before: u32) -> bool {
        let (at, [before, after]) = self.stop(self.first_sum(cells_before / SPAN_CELLS as u32));
        let is_exception = after & (HAS_ENDED | SPANS) == IS_REACHED;
        // Choosing the address spares most probes a miss of the cache.
        let pattern = *select_unpredictable(is_exception, self.pattern(at, [before, after]), &0);
        let differs = Step::from(pattern) >> (cells_before % SPAN_CELLS as u32) ^ before >> SWITCHES_AT;
        self.background != (differs & 1 == 1)
    }
}

impl Payload {
    pub const BLANK: Self = Self([0; BLOCK_BYTES + STRIDE]);

    #[inline(always)]
    pub fn bytes(&self) -> &[u8; PAYLOAD_BYTES] {
        self.0.first_chunk().expect("it has room for a block")
    }

    #[inline(always)]
    pub fn block_mut(&mut self) -> &mut [u8; BLOCK_BYTES] {
        self.0.first_chunk_mut().expect("it has room for a block")
    }

    #[inline(always)]
    pub fn checksum(&self) -> u32 {
        u32::from_le_bytes(*self.0[PAYLOAD_BYTES..].first_chunk().expect("it has room for a block"))
    }

    #[inline(always)]
    fn stream<'a>(&'a self, meanings: &'a Meanings, plane: usize) -> Stream<'a> {
        let bytes = &self.0;
        let split = usize::from(bytes[0]).clamp(2, PAYLOAD_BYTES - 1);
        let [start, end] = if plane == WINS { [1, split] } else { [split, PAYLOAD_BYTES] };
        let label = usize::from(bytes[end - 1]) >> (8 - LABEL_BITS);
        Stream {
            bytes,
            steps: &meanings.steps[label % CODEBOOKS],
            patterns: meanings.patterns,
            start,
            top: 8 * end - LABEL_BITS,
            background: label >= CODEBOOKS,
        }
    }

    /// The result of the cell that has `cells_before` it in the block, or one that lies beyond the same end of the window.
    #[inline(always)]
    pub fn result(&self, cells_before: u32, [floor, ceiling]: Window) -> Outcome {
        let meanings = &*MEANINGS;
        let is_lost = floor == Outcome::Loss && self.stream(meanings, LOSSES).bit(cells_before);
        let is_won = ((ceiling == Outcome::Win) | is_lost) && self.stream(meanings, WINS).bit(cells_before);
        result_of([is_won, is_lost])
    }

    /// Lists a `plane`, as far as the block's first so many `spans`. It calls `visit` with the number of a span, the
    /// cells in which that differs from the background, and whether the background switches after it. Says which
    /// background comes first.
    #[inline(always)]
    pub(super) fn each_exception(
        &self,
        plane: usize,
        spans: u32,
        mut visit: impl FnMut(u32, u16, bool),
    ) -> bool {
        let stream = self.stream(&MEANINGS, plane);
        let first_sum = stream.first_sum(spans);
        let mut before = first_sum;
        for (at, &token) in stream.bytes.iter().enumerate().skip(stream.start) {
            let step = stream.steps[usize::from(token)];
            let after = before.wrapping_add(step);
            if after & STOPS != 0 {
                break;
            }
            let passed = ((after & SPANS) - (first_sum & SPANS)) >> SPANS_AT;
            visit(passed as u32 - 1, *stream.pattern(at, [before, after]), step >> SWITCHES_AT & 1 == 1);
            before = after;
        }
        stream.background
    }
}
