//! The variant's choice of capture.

use super::jumps::KINDS;
use crate::game::{CaptureTally, Goal, Kind, Variant};
use crate::index::Army;

/// Small numbers that compare as the variant's priorities do.
#[derive(Debug)]
pub(super) struct Priorities {
    /// By the capturing kind, then by sequence.
    ranks: [Vec<u16>; 2],
    /// By the capturing kind, where what is taken makes no difference.
    of_any_length: [u16; 2],
    /// Whether a capture that goes on always outranks the same one cut short.
    pub prefer_longer: bool,
    /// Whether taking the last piece wins.
    pub last_wins: bool,
}

impl Priorities {
    /// The sequence in which nothing is taken.
    pub const NO_SEQUENCE: usize = 1;

    /// The sequence after one more piece is taken.
    #[inline(always)]
    pub fn extend(sequence: usize, taken: Kind) -> usize {
        sequence << 1 | taken as usize
    }

    /// Ranks the captures that leave some of `foe`.
    pub fn new(variant: Variant, foe: Army) -> Self {
        let mut sequences = vec![(Self::NO_SEQUENCE, CaptureTally::default(), foe)];
        let mut next = 0;
        while let Some(&(sequence, tally, left)) = sequences.get(next) {
            let take = |kind| Some((Self::extend(sequence, kind), tally.and(kind), left.without(kind)?));
            sequences.extend(KINDS.into_iter().filter_map(take).filter(|(_, _, left)| left.pieces() > 0));
            next += 1;
        }
        let choice = variant.rules().capture_choice;
        let of_kind = |by| {
            sequences[1..].iter().map(move |&(sequence, tally, _)| (sequence, choice.priority(by, tally)))
        };
        let mut sorted: Vec<u64> =
            KINDS.into_iter().flat_map(of_kind).map(|(_, priority)| priority).collect();
        sorted.sort_unstable();
        sorted.dedup();
        let ranks = KINDS.map(|by| {
            let mut ranks = vec![0; 1 << foe.pieces()];
            for (sequence, priority) in of_kind(by) {
                ranks[sequence] = sorted.partition_point(|&lower| lower < priority) as u16;
            }
            ranks
        });
        let one = CaptureTally::default().and(Kind::Man);
        Self {
            ranks,
            of_any_length: KINDS
                .map(|by| u16::from(choice.priority(by, one) > choice.priority(Kind::Man, one))),
            last_wins: variant.rules().goal != Goal::NoMove,
            prefer_longer: choice.priority(Kind::Man, one.and(Kind::Man)) > choice.priority(Kind::Man, one),
        }
    }

    pub fn count(&self) -> usize {
        self.ranks.iter().flatten().max().map_or(0, |&rank| usize::from(rank) + 1)
    }

    /// Whether the best capture is simply the one with the best value. That is so where any may be chosen, and where
    /// the only longer one takes the last piece.
    pub fn need_no_ranks(&self) -> bool {
        self.bits() == 0
    }

    /// Whether it matters which kind of piece captures.
    pub fn depend_on_the_piece(&self) -> bool {
        self.ranks[0] != self.ranks[1]
    }

    /// The rank of a capture that takes the last piece. All ones are the highest that a key holds.
    #[inline(always)]
    pub fn last_rank(&self, by: Kind) -> u16 {
        if self.prefer_longer { u16::MAX } else { self.of_any_length[by as usize] }
    }

    /// As [`Priorities::last_rank`], but no higher than it has to be. A win needs no rank of its own to outrank the
    /// others.
    pub fn least_last_rank(&self, by: Kind) -> u16 {
        let top = self.count().saturating_sub(self.last_wins.into());
        if self.prefer_longer { top as u16 } else { self.last_rank(by) }
    }

    /// The bits that those and all other ranks take.
    pub fn bits(&self) -> usize {
        let last_ranks = KINDS.map(|by| usize::from(self.least_last_rank(by)) + 1);
        last_ranks.into_iter().fold(self.count(), usize::max).next_power_of_two().ilog2() as usize
    }

    #[inline(always)]
    pub fn rank(&self, by: Kind, sequence: usize) -> u16 {
        self.ranks[by as usize][sequence]
    }
}
