//! The exceptions of a plane that wait to be written, and the bits that they will take.

use super::LABEL_BITS;
use super::codebooks::{NEAR_GAPS, setting};
use super::patterns::{PATTERNS, RANKS, Table};
use super::tokens::{CHOICES, Choices, Costs, Kind, cheapest};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Exception {
    /// Its span, counted from the start of its stretch.
    pub span: u32,
    pub kind: Kind,
    pub rank: u16,
    /// Its costs and those of all before it.
    total: Costs,
}

/// Makes the exceptions of one plane in turn.
#[derive(Clone, Copy)]
pub(super) struct ExceptionMaker {
    ranks: &'static Table,
    choices: &'static Choices,
    /// The span after the last exception.
    gap_from: u32,
    total: Costs,
}

impl ExceptionMaker {
    /// One whose first gap starts at this `span`.
    pub fn new(span: u32) -> Self {
        Self { ranks: &RANKS, choices: &CHOICES, gap_from: span, total: Costs::default() }
    }

    /// The exception in `span`, with whichever of two `patterns` is the more common.
    #[inline(always)]
    pub fn next(&mut self, span: u32, switches: bool, patterns: [u16; 2]) -> Exception {
        let gap = span - std::mem::replace(&mut self.gap_from, span + 1);
        let setting = setting(gap % NEAR_GAPS, switches);
        let rank = self.ranks[setting.place(patterns[0])].min(self.ranks[setting.place(patterns[1])]);
        let kind = Kind::new(gap % NEAR_GAPS, switches, rank);
        self.total += self.choices.costs(gap / NEAR_GAPS, kind);
        Exception { span, kind, rank, total: self.total }
    }
}

/// The exceptions of a plane from the start of a block on.
#[derive(Clone, Copy)]
pub(super) struct Queue<'a> {
    pub exceptions: &'a [Exception],
    /// What must be taken from a total to count from the block's start.
    origin: Costs,
}

impl<'a> Queue<'a> {
    /// It makes the first of the `exceptions` count its gap from the span `start`.
    pub fn new(exceptions: &'a mut [Exception], start: u32) -> Self {
        let mut origin = Costs::default();
        if let Some(first) = exceptions.first_mut() {
            let switches = first.kind.switches();
            let pattern = PATTERNS[setting(first.kind.near_gap(), switches).place(first.rank)];
            let moved = ExceptionMaker::new(start).next(first.span, switches, [pattern; 2]);
            origin = first.total - moved.total;
            *first = Exception { total: first.total, ..moved };
        }
        Self { exceptions, origin }
    }

    /// The bytes of a stream of its first so many, and the codebook in which they are fewest.
    #[inline(always)]
    pub fn bytes(&self, count: usize) -> (usize, usize) {
        let total = count.checked_sub(1).map_or(self.origin, |last| self.exceptions[last].total);
        let (bits, codebook) = cheapest(total - self.origin);
        ((LABEL_BITS + bits).div_ceil(8), codebook)
    }
}
