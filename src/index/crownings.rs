//! The placements that a crowning can lead to: those with a king on the top row, and no run. They are a fifth or so
//! of an army's, and are numbered in the order of their lanes.

use std::ops::Range;

use super::binomial::choose;
use super::{Army, ArmyIndex, Placement, Word};
use crate::game::Variant;

/// Numbers them for one army, which has a king.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crownings {
    index: &'static ArmyIndex,
    /// No man stands on the top row, so its squares are the first that the men leave.
    top_squares: usize,
    free_squares: usize,
    /// Those under each set of men.
    pub king_sets: u64,
}

impl Crownings {
    pub fn new(variant: Variant, army: Army) -> Self {
        let index = ArmyIndex::of(variant, army);
        let top_squares = variant.board().top_row().len();
        let free_squares = variant.board().squares() - usize::from(army.men);
        let king_sets = index.king_sets() - choose(free_squares - top_squares, army.kings.into());
        Self { index, top_squares, free_squares, king_sets }
    }

    /// How many are in these `lanes`, which start and end between sets of men.
    #[inline(always)]
    pub fn rows(self, lanes: Range<u64>) -> u64 {
        (self.index.men_sets_before(lanes.end) - self.index.men_sets_before(lanes.start)) * self.king_sets
    }

    /// The number of `placement` among those with its men.
    #[inline(always)]
    pub fn rank(self, placement: Placement) -> u64 {
        let mut rank = 0;
        for (below, index) in placement.kings.0.indices().enumerate() {
            let slot = index - placement.men.0.count_below(index);
            rank += choose(slot, below + 1) - choose(slot.saturating_sub(self.top_squares), below + 1);
        }
        rank
    }

    /// Their lanes in these `segments`, counted from the first of those.
    pub fn lanes(self, segments: Range<u64>) -> Vec<Range<usize>> {
        let ranks = self.ranks();
        let origin = self.index.first_lane(segments.start);
        let mut found = Vec::new();
        for lanes in segments.map(|segment| self.index.lanes_of(&(segment..segment + 1))) {
            let men_sets = self.rows(lanes.clone()) / self.king_sets;
            for men_set in 0..men_sets {
                let first = (lanes.start - origin + men_set * self.index.lanes_per_men()) as usize;
                found.extend(ranks.iter().map(|ranks| first + ranks.start..first + ranks.end));
            }
        }
        found
    }

    /// Their lanes under any one set of men, counted from the first of that.
    pub fn ranks(self) -> Vec<Range<usize>> {
        let mut ranks = Vec::new();
        self.list_ranks(self.index.army().kings.into(), self.free_squares, 0, &mut ranks);
        ranks
    }

    /// Adds the ranks of so many `kings` on the first `squares` with the lowest on the top row, each plus `first`.
    fn list_ranks(self, kings: usize, squares: usize, first: usize, ranks: &mut Vec<Range<usize>>) {
        if kings == 1 {
            return ranks.push(first..first + squares.min(self.top_squares));
        }
        for highest in kings - 1..squares {
            self.list_ranks(kings - 1, highest, first + choose(highest, kings) as usize, ranks);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crownings_are_numbered_in_the_order_of_their_lanes() {
        for variant in [Variant::English, Variant::International, Variant::Frisian] {
            for (men, kings) in [(0, 1), (1, 1), (2, 1), (0, 3), (1, 2)] {
                let index = ArmyIndex::of(variant, Army { men, kings });
                let crownings = Crownings::new(variant, Army { men, kings });
                let segments = index.segments() / 3..index.segments();
                let all = index.lanes_of(&segments);
                let placements = index.placements(&segments);
                let is_crowning = |&lane: &usize| {
                    !(placements[lane].kings & variant.board().top_row()).is_empty()
                        && index.lane(placements[lane]) == all.start + lane as u64
                };
                let lanes: Vec<usize> = crownings.lanes(segments).into_iter().flatten().collect();
                assert_eq!(lanes, Vec::from_iter((0..placements.len()).filter(is_crowning)));
                assert_eq!(crownings.rows(all.clone()), lanes.len() as u64);
                for (row, placement) in (0..).zip(lanes.into_iter().map(|lane| placements[lane])) {
                    let before = crownings.rows(all.start..index.locate_men(placement.men).1);
                    assert_eq!(before + crownings.rank(placement), row);
                }
            }
        }
    }
}
