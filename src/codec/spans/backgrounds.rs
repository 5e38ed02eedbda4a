//! Following the backgrounds of both planes through consecutive blocks.

use std::ops::Range;

use super::{LOSSES, Payload, WINS};
use crate::codec::{Pair, spread_changes};

/// What happens to a plane in one span.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub plane: usize,
    /// Counted from the first that was appended.
    pub span: usize,
    /// Whether the background switches before it.
    pub switches: bool,
    /// Those that then differ from the background.
    pub cells: u16,
}

/// Keeps a bit of each plane for every so many `SPANS`: the background at the last of them.
pub(super) struct Backgrounds<const SPANS: usize> {
    /// Until the end, a bit is set if that differs from the one before.
    bits: Vec<Pair>,
    latest: [bool; 2],
    done_spans: usize,
}

impl<const SPANS: usize> Backgrounds<SPANS> {
    pub fn new(spans: usize) -> Self {
        Self { bits: vec![[0; 2]; spans.div_ceil(64 * SPANS)], latest: [false; 2], done_spans: 0 }
    }

    /// Takes the next spans from a block: those with these numbers in it, which are not none. It calls `visit` with each
    /// change among them.
    #[inline(always)]
    pub fn append(&mut self, payload: &Payload, spans: Range<u32>, mut visit: impl FnMut(Change)) {
        for plane in [WINS, LOSSES] {
            let mut has_switched = false;
            let first_background = payload.each_exception(
                plane,
                spans.end,
                #[inline(always)]
                |in_block, pattern, switches| {
                    // Here a switch counts from the exception's own span, which is never past the end.
                    let span = self.done_spans + in_block.saturating_sub(spans.start) as usize;
                    self.mark(plane, span, switches);
                    has_switched ^= switches;
                    if in_block >= spans.start {
                        let cells = pattern ^ u16::from(switches).wrapping_neg();
                        visit(Change { plane, span, switches, cells });
                    }
                },
            );
            let switches = first_background != self.latest[plane];
            self.mark(plane, self.done_spans, switches);
            visit(Change { plane, span: self.done_spans, switches, cells: 0 });
            self.latest[plane] = first_background != has_switched;
        }
        self.done_spans += spans.len();
    }

    #[inline(always)]
    fn mark(&mut self, plane: usize, span: usize, switches: bool) {
        let bit = span / SPANS;
        self.bits[bit / 64][plane] ^= u64::from(switches) << (bit % 64);
    }

    #[inline(always)]
    pub fn finish(mut self) -> Vec<Pair> {
        spread_changes(&mut self.bits);
        self.bits
    }
}
