//! Decoding consecutive blocks to two bits a cell.

use std::ops::Range;

use super::{LOSSES, Payload, SPAN_CELLS, WINS, codes};
use crate::codec::{Pair, mark_change, spread_changes};

const WORD_SPANS: usize = 64 / SPAN_CELLS as usize;

/// A word whose spans are each all of one of the lowest `bits`.
#[inline(always)]
fn widened(bits: u64) -> u64 {
    // The product has a copy of the bits for each span, placed so that its own is lowest in it.
    ((bits % 16 * 0x2000_4000_8001) & 0x0001_0001_0001_0001) * 0xFFFF
}

/// Fills some words, span by span.
pub(crate) struct Decoder<'a> {
    /// Until the end: the cells of each plane that differ from its background.
    out: &'a mut [Pair],
    /// A bit for each span of each plane, which is set if its background is not that of the span before.
    switches: Vec<Pair>,
    backgrounds: [bool; 2],
    done_spans: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(out: &'a mut [Pair]) -> Self {
        out.fill([0; 2]);
        let switches = vec![[0; 2]; (WORD_SPANS * out.len()).div_ceil(64)];
        Self { out, switches, backgrounds: [false; 2], done_spans: 0 }
    }

    /// Takes the next spans from a block: those with these numbers in it, which are not none.
    #[inline(always)]
    pub fn append(&mut self, payload: &Payload, spans: Range<u32>) {
        for plane in [WINS, LOSSES] {
            let mut has_switched = false;
            let first_background = payload.each_exception(
                plane,
                spans.end,
                #[inline(always)]
                |span, pattern, switches| {
                    // Here a switch counts from the exception's own span, which is never past the end.
                    let at = self.done_spans + span.saturating_sub(spans.start) as usize;
                    self.switches[at / 64][plane] ^= u64::from(switches) << (at % 64);
                    has_switched ^= switches;
                    if span >= spans.start {
                        let cells = u64::from(pattern ^ u16::from(switches).wrapping_neg());
                        self.out[at / WORD_SPANS][plane] |= cells << (at % WORD_SPANS * SPAN_CELLS as usize);
                    }
                },
            );
            let differs = first_background != self.backgrounds[plane];
            mark_change(&mut self.switches, self.done_spans, u8::from(differs) << plane);
            self.backgrounds[plane] = first_background != has_switched;
        }
        self.done_spans += spans.len();
    }

    /// Leaves the codes of the results in the words.
    #[inline(always)]
    pub fn finish(mut self) {
        spread_changes(&mut self.switches);
        for (pairs, backgrounds) in self.out.chunks_mut(64 / WORD_SPANS).zip(self.switches) {
            for (word, pair) in pairs.iter_mut().enumerate() {
                let plane = |plane: usize| pair[plane] ^ widened(backgrounds[plane] >> (WORD_SPANS * word));
                *pair = codes([plane(WINS), plane(LOSSES)]);
            }
        }
    }
}
