//! The exceptions of a plane that wait to be written, and the bits that they will take.

use std::mem::replace;

use bytemuck::Zeroable;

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

/// Steps that are made for many exceptions go on to a multiple of this, so that vectors do them all.
pub(super) const AT_ONCE: usize = 32;

/// Up to `N` exceptions as they are found, field by field. `N` is a multiple of [`AT_ONCE`].
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Found<const N: usize> {
    /// Counted from some span.
    pub spans: [u16; N],
    /// 0 or 1.
    pub switches: [u16; N],
    /// Two for each, of which the more common is taken.
    pub patterns: [[u16; N]; 2],
    /// The others are scratch.
    gaps: [u32; N],
    places: [[u32; N]; 2],
    ranks: [u16; N],
    kinds: [Kind; N],
}

/// Makes the exceptions of one plane in turn.
#[derive(Default)]
pub(super) struct ExceptionMaker {
    /// The span after the last exception.
    gap_from: u32,
    total: Costs,
}

impl ExceptionMaker {
    /// Adds to `exceptions` the first `count` that are `found`, whose spans count from `first`.
    #[inline(always)]
    pub fn add<const N: usize>(
        &mut self,
        first: u32,
        found: &mut Found<N>,
        count: usize,
        exceptions: &mut Vec<Exception>,
    ) {
        let Found { spans, switches, patterns, gaps, places, ranks, kinds } = found;
        let Some(&last) = spans[..count].last() else { return };
        let rounded = count.next_multiple_of(AT_ONCE).min(N);
        gaps[0] = first + u32::from(spans[0]) - replace(&mut self.gap_from, first + u32::from(last) + 1);
        for at in 1..(rounded + 1).min(N) {
            gaps[at] = spans[at].wrapping_sub(spans[at - 1]).wrapping_sub(1).into();
        }
        for at in 0..rounded {
            let setting = setting(gaps[at] % NEAR_GAPS, switches[at] != 0);
            places[0][at] = setting.place(patterns[0][at]) as u32;
            places[1][at] = setting.place(patterns[1][at]) as u32;
        }
        let table: &Table = &RANKS;
        for at in 0..count {
            ranks[at] =
                table[places[0][at] as usize % table.len()].min(table[places[1][at] as usize % table.len()]);
        }
        for at in 0..rounded {
            kinds[at] = Kind::new(gaps[at] % NEAR_GAPS, switches[at] != 0, ranks[at]);
        }
        let choices: &Choices = &CHOICES;
        let mut total = self.total;
        let before = exceptions.len();
        exceptions.resize(before + count, Exception::default());
        for (exception, at) in exceptions[before..].iter_mut().zip(0..N) {
            total += choices.costs(gaps[at] / NEAR_GAPS, kinds[at]);
            *exception =
                Exception { span: first + u32::from(spans[at]), kind: kinds[at], rank: ranks[at], total };
        }
        self.total = total;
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
            let gap = first.span - start;
            first.rank = RANKS[setting(gap % NEAR_GAPS, switches).place(pattern)];
            first.kind = Kind::new(gap % NEAR_GAPS, switches, first.rank);
            origin = first.total - CHOICES.costs(gap / NEAR_GAPS, first.kind);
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
