//! Carrying values between two numberings of placements: with a piece, and without it.

use crate::matrix::{Cpu, ones};

/// Some lanes of one word.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub word: usize,
    pub lanes: u64,
}

/// Pairs each rest with the lane of its whole placement. Putting the same piece into every rest keeps their order, so
/// the pairs come in long runs, and one step moves all that two words share.
#[derive(Debug, Default)]
pub(super) struct Link {
    /// The rests, and as many lanes of the whole army in the same order.
    pub steps: Vec<(Span, Span)>,
}

impl Link {
    /// `pairs` are a rest and a lane, in order of rest.
    pub fn new(pairs: impl Iterator<Item = (usize, u64)>) -> Self {
        let span = |lane: u64| Span { word: (lane / 64) as usize, lanes: 1 << (lane % 64) };
        let mut steps: Vec<(Span, Span)> = Vec::new();
        for (rest, whole) in pairs.map(|(rest, lane)| (span(rest as u64), span(lane))) {
            let goes_on = |last: &Span, next: Span| last.word == next.word && last.lanes < next.lanes;
            match steps.last_mut() {
                Some((rests, wholes)) if goes_on(rests, rest) && goes_on(wholes, whole) => {
                    rests.lanes |= rest.lanes;
                    wholes.lanes |= whole.lanes;
                }
                _ => steps.push((rest, whole)),
            }
        }
        Self { steps }
    }
}

/// Moves the bits of `word` that are in `from` to the places in `to`, in order. The others are 0.
#[inline(always)]
pub(super) fn carry(cpu: Cpu, word: u64, from: u64, to: u64) -> u64 {
    if cpu.has_avx2() {
        return cpu.deposit(cpu.extract(word, from), to);
    }
    ones(from).zip(ones(to)).fold(0, |moved, (from, to)| moved | (word >> from & 1) << to)
}
