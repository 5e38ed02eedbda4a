//! Decoding consecutive blocks to two bits a cell.

use std::ops::Range;

use super::backgrounds::{Backgrounds, Change};
use super::{LINE_SPANS, LOSSES, Payload, SPAN_CELLS, WINS, codes};
use crate::codec::Pair;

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
    backgrounds: Backgrounds<1>,
}

impl<'a> Decoder<'a> {
    pub fn new(out: &'a mut [Pair]) -> Self {
        out.fill([0; 2]);
        Self { backgrounds: Backgrounds::new(LINE_SPANS * out.len()), out }
    }

    /// Takes the next spans from a block: those with these numbers in it, which are not none.
    #[inline(always)]
    pub fn append(&mut self, payload: &Payload, spans: Range<u32>) {
        self.backgrounds.append(
            payload,
            spans,
            #[inline(always)]
            |Change { plane, span, cells, .. }| {
                self.out[span / LINE_SPANS][plane] |=
                    u64::from(cells) << (span % LINE_SPANS * SPAN_CELLS as usize);
            },
        );
    }

    /// Leaves the codes of the results in the words.
    #[inline(always)]
    pub fn finish(self) {
        for (pairs, backgrounds) in self.out.chunks_mut(64 / LINE_SPANS).zip(self.backgrounds.finish()) {
            for (word, pair) in pairs.iter_mut().enumerate() {
                let plane = |plane: usize| pair[plane] ^ widened(backgrounds[plane] >> (LINE_SPANS * word));
                *pair = codes([plane(WINS), plane(LOSSES)]);
            }
        }
    }
}
