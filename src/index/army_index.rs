//! The lanes of one army.
//!
//! Sets of men are sorted by *tempo*, the sum of their rows, so that a man's move always leads to an earlier
//! lane. Within a tempo they are in colexicographic order, and under each set the kings are too. Every figure
//! here comes from counting, never from listing, so an army of any size is indexed at once.
//!
//! Where a [`KingRun`] can be running, the kings under each set of men come once for each of its values, none first.

use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use super::binomial::choose;
use super::divisor::Divisor;
use super::men_counts::MenCounts;
use super::subsets::subsets_from;
use super::{Army, Placement, Word};
use crate::game::{Board, KingRun, Square, SquareSet, Variant};

/// A segment holds as many whole sets of men as fit in this many lanes, and at least one.
const SEGMENT_LANES: u64 = 512;
/// Neighbouring tempos share a group while they have at most this many placements, so as to fill a vector.
const MERGED_LANES: u64 = 128;
/// Each segment is padded to a whole number of words.
const WORD_LANES: u64 = 64;

/// Consecutive tempos whose sets of men are cut into segments together.
#[derive(Debug)]
struct Group {
    tempos: RangeInclusive<usize>,
    men_sets: u64,
    first_segment: u64,
    first_lane: u64,
}

/// Where the sets of men of one tempo lie.
#[derive(Clone, Copy, Debug, Default)]
struct Tempo {
    /// The sets of men in its group before this tempo's.
    before: u64,
    /// Those of the group, which saves looking that up.
    first_segment: u64,
    first_lane: u64,
}

/// Numbers the placements of one army.
#[derive(Debug)]
pub(crate) struct ArmyIndex {
    board: &'static Board,
    army: Army,
    king_sets: u64,
    lanes_per_men: u64,
    men_sets_per_segment: Divisor,
    segment_stride: u64,
    men_counts: &'static MenCounts,
    tempos: Vec<Tempo>,
    groups: Vec<Group>,
    segments: u64,
    lanes: u64,
}

impl ArmyIndex {
    /// The index of `army`, which must have fewer than `MAX_PIECES` pieces.
    #[inline]
    pub fn of(variant: Variant, army: Army) -> &'static Self {
        static INDICES: [[OnceLock<ArmyIndex>; Army::SLOTS]; Variant::ALL.len()] =
            [const { [const { OnceLock::new() }; Army::SLOTS] }; Variant::ALL.len()];
        INDICES[variant as usize][army.slot()].get_or_init(|| Self::new(variant, army))
    }

    fn new(variant: Variant, army: Army) -> Self {
        let board = variant.board();
        let men = usize::from(army.men);
        let king_sets = choose(board.squares() - men, usize::from(army.kings));
        let lanes_per_men = king_sets * army.run_values(variant);
        let men_sets_per_segment = (SEGMENT_LANES / lanes_per_men).max(1);
        let mut index = Self {
            board,
            army,
            king_sets,
            lanes_per_men,
            men_sets_per_segment: Divisor::new(men_sets_per_segment),
            segment_stride: (men_sets_per_segment * lanes_per_men).next_multiple_of(WORD_LANES),
            men_counts: MenCounts::of(variant),
            tempos: vec![Tempo::default(); men * (board.width() - 1) + 1],
            groups: Vec::new(),
            segments: 0,
            lanes: 0,
        };
        index.form_groups();
        index
    }

    fn form_groups(&mut self) {
        for tempo in 0..self.tempos.len() {
            let men_sets = self.men_sets_of(tempo);
            if men_sets == 0 {
                continue;
            }
            if self
                .groups
                .last()
                .is_none_or(|last| (last.men_sets + men_sets) * self.lanes_per_men > MERGED_LANES)
            {
                let first_segment = self.segments;
                let first_lane = self.lanes;
                self.groups.push(Group { tempos: tempo..=tempo, men_sets: 0, first_segment, first_lane });
            }
            let group = self.groups.last_mut().expect("the first tempo with a set starts a group");
            let Group { first_segment, first_lane, men_sets: before, .. } = *group;
            self.tempos[tempo] = Tempo { before, first_segment, first_lane };
            group.tempos = *group.tempos.start()..=tempo;
            group.men_sets += men_sets;
            let full = group.men_sets / self.men_sets_per_segment.value;
            let rest = group.men_sets % self.men_sets_per_segment.value;
            self.segments = group.first_segment + full + u64::from(rest > 0);
            self.lanes = group.first_lane
                + full * self.segment_stride
                + (rest * self.lanes_per_men).next_multiple_of(WORD_LANES);
        }
    }

    fn men_sets_of(&self, tempo: usize) -> u64 {
        self.men_counts.below(usize::from(self.army.men), tempo)[self.board.squares()]
    }

    pub fn army(&self) -> Army {
        self.army
    }

    /// The number of lanes, padding included.
    pub fn lanes(&self) -> u64 {
        self.lanes
    }

    pub fn segments(&self) -> u64 {
        self.segments
    }

    /// The placements under each set of men.
    #[cfg(feature = "build")]
    pub fn king_sets(&self) -> u64 {
        self.king_sets
    }

    /// The lanes under each set of men.
    pub fn lanes_per_men(&self) -> u64 {
        self.lanes_per_men
    }

    /// Whether a placement has several lanes, one for each [`KingRun`].
    #[inline(always)]
    pub fn has_runs(&self) -> bool {
        self.lanes_per_men != self.king_sets
    }

    /// What `run` adds to the lane of a placement with these `kings`.
    #[inline(always)]
    pub fn run_offset(&self, kings: SquareSet, run: KingRun) -> u64 {
        self.king_sets * run.number(kings) as u64
    }

    /// The lanes of the largest segment.
    pub fn widest_segment(&self) -> u64 {
        self.segment_stride.min(self.lanes)
    }

    /// The segment of a set of men, and the lane of its first set of kings.
    #[inline(always)]
    pub fn locate_men(&self, men: SquareSet) -> (u64, u64) {
        let (tempo, rank) = self.men_counts.rank(men.0.indices());
        let Tempo { before, first_segment, first_lane } = self.tempos[tempo];
        let segment = self.men_sets_per_segment.divide(before + rank);
        let within = before + rank - segment * self.men_sets_per_segment.value;
        (first_segment + segment, first_lane + segment * self.segment_stride + within * self.lanes_per_men)
    }

    /// The colexicographic rank of the kings among the squares that the men leave.
    #[inline(always)]
    pub fn king_rank(placement: Placement) -> u64 {
        let men = placement.men.0;
        let mut rank = 0;
        for (below, index) in placement.kings.0.indices().enumerate() {
            rank += choose(index - men.count_below(index), below + 1);
        }
        rank
    }

    /// The lane of `placement` with no run.
    #[inline(always)]
    pub fn lane(&self, placement: Placement) -> u64 {
        self.locate_men(placement.men).1 + Self::king_rank(placement)
    }

    fn group_of(&self, segment: u64) -> &Group {
        &self.groups[self.groups.partition_point(|group| group.first_segment <= segment) - 1]
    }

    /// The first lane of `segment`, or the number of lanes for the segment after the last.
    pub fn first_lane(&self, segment: u64) -> u64 {
        if segment >= self.segments {
            return self.lanes;
        }
        let group = self.group_of(segment);
        group.first_lane + (segment - group.first_segment) * self.segment_stride
    }

    /// The sets of men before `lane`, which is the first of one or the end of all.
    #[cfg(feature = "build")]
    pub fn men_sets_before(&self, lane: u64) -> u64 {
        let groups = self.groups.partition_point(|group| group.first_lane <= lane);
        let (group, earlier) = self.groups[..groups].split_last().expect("the first group starts at lane 0");
        let within = lane - group.first_lane;
        let in_group = within / self.segment_stride * self.men_sets_per_segment.value
            + within % self.segment_stride / self.lanes_per_men;
        earlier.iter().map(|group| group.men_sets).sum::<u64>() + in_group.min(group.men_sets)
    }

    pub fn lanes_of(&self, segments: &Range<u64>) -> Range<u64> {
        self.first_lane(segments.start)..self.first_lane(segments.end)
    }

    /// The lowest and highest tempo in `segments`, which must not be empty.
    #[cfg(feature = "build")]
    pub fn tempos_of(&self, segments: &Range<u64>) -> RangeInclusive<usize> {
        *self.group_of(segments.start).tempos.start()..=*self.group_of(segments.end - 1).tempos.end()
    }

    /// The segments that hold every placement with a tempo in `tempos`.
    #[cfg(feature = "build")]
    pub fn segments_of(&self, tempos: RangeInclusive<usize>) -> Range<u64> {
        let first_segment =
            |group: usize| self.groups.get(group).map_or(self.segments, |group| group.first_segment);
        let start = self.groups.partition_point(|group| group.tempos.end() < tempos.start());
        let end = self.groups.partition_point(|group| group.tempos.start() <= tempos.end());
        first_segment(start)..first_segment(end.max(start))
    }

    /// The set of men at `ordinal` within `group`.
    fn men_set(&self, group: &Group, ordinal: u64) -> SquareSet {
        let starts_by = |&tempo: &usize| self.men_sets_of(tempo) > 0 && self.tempos[tempo].before <= ordinal;
        let mut tempo = group.tempos.clone().rfind(starts_by).expect("a group's first tempo starts it");
        let mut rank = ordinal - self.tempos[tempo].before;
        let mut men = SquareSet::EMPTY;
        for count in (1..=usize::from(self.army.men)).rev() {
            let below = self.men_counts.below(count, tempo);
            let top = Square::from_index(below.partition_point(|&sets| sets <= rank) - 1);
            men = men.with(top);
            rank -= below[top.index()];
            tempo -= self.board.row(top);
        }
        men
    }

    /// The placement in `lane` and its run, unless that is padding or past the end.
    pub fn contents(&self, lane: u64) -> Option<(Placement, KingRun)> {
        let group = &self.groups[self.groups.partition_point(|group| group.first_lane <= lane) - 1];
        let segment = (lane - group.first_lane) / self.segment_stride;
        let within = (lane - group.first_lane) % self.segment_stride;
        let ordinal = segment * self.men_sets_per_segment.value + within / self.lanes_per_men;
        if within / self.lanes_per_men >= self.men_sets_per_segment.value || ordinal >= group.men_sets {
            return None;
        }
        let men = self.men_set(group, ordinal);
        let mut rank = within % self.king_sets;
        let mut kings = SquareSet::EMPTY;
        for count in (1..=usize::from(self.army.kings)).rev() {
            let top = (count..self.board.squares())
                .find(|&top| choose(top, count) > rank)
                .unwrap_or(self.board.squares())
                - 1;
            kings = kings.with((self.board.all() - men).iter().nth(top)?);
            rank -= choose(top, count);
        }
        let run = KingRun::all(kings).nth((within % self.lanes_per_men / self.king_sets) as usize)?;
        Some((Placement { men, kings }, run))
    }

    /// The run in each lane of some segments, given their [`ArmyIndex::placements`]. Empty unless it has runs.
    #[cfg(feature = "build")]
    pub fn runs(&self, placements: &[Placement]) -> Vec<KingRun> {
        if !self.has_runs() {
            return Vec::new();
        }
        let run = |(place, placement): (u64, &Placement)| {
            KingRun::all(placement.kings).nth((place / self.king_sets) as usize).unwrap_or_default()
        };
        let of_men = placements.chunk_by(|first, second| first.men == second.men);
        of_men.flat_map(|of_men| (0..).zip(of_men).map(run)).collect()
    }

    /// The sets of men in `segments`, each after its first lane, counted from the first of those.
    #[cfg(feature = "build")]
    pub fn men_sets(&self, segments: &Range<u64>) -> impl Iterator<Item = (usize, SquareSet)> {
        let origin = self.first_lane(segments.start);
        segments.clone().flat_map(move |segment| {
            let group = self.group_of(segment);
            let first = (segment - group.first_segment) * self.men_sets_per_segment.value;
            let ordinals = first..group.men_sets.min(first + self.men_sets_per_segment.value);
            let lanes = ((self.first_lane(segment) - origin) as usize..).step_by(self.lanes_per_men as usize);
            lanes.zip(ordinals.map(|ordinal| self.men_set(group, ordinal)))
        })
    }

    /// Every lane of `segments`, with an empty placement for padding.
    pub fn placements(&self, segments: &Range<u64>) -> Vec<Placement> {
        let lanes = self.lanes_of(segments);
        let mut placements = vec![Placement::default(); lanes.clone().count()];
        self.list(lanes.start, &mut placements);
        placements
    }

    /// Sets `placements` to those of the lanes from the `first` on, and leaves padding as it is.
    pub fn list(&self, first: u64, placements: &mut [Placement]) {
        let mut done = 0;
        while done < placements.len() {
            let Some((Placement { men, kings }, _)) = self.contents(first + done as u64) else {
                done += 1;
                continue;
            };
            let count = self.king_sets - Self::king_rank(Placement { men, kings });
            let king_sets = subsets_from(kings, self.board.all() - men, count);
            placements[done..]
                .iter_mut()
                .zip(king_sets)
                .for_each(|(out, kings)| *out = Placement { men, kings });
            done += count as usize;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_number_each_placement_once_in_order_of_tempo() {
        for variant in [Variant::English, Variant::International, Variant::Canadian, Variant::Frisian] {
            for (men, kings) in [(0, 1), (1, 0), (2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2)] {
                let board = variant.board();
                let index = ArmyIndex::of(variant, Army { men, kings });
                let placements = index.placements(&(0..index.segments()));
                assert_eq!(placements.len() as u64, index.lanes());
                let mut tempos = Vec::new();
                let runs = index.runs(&placements);
                for (lane, &placement) in (0..).zip(&placements) {
                    let is_padding = placement.pieces().is_empty();
                    let run = runs.get(lane as usize).copied().unwrap_or_default();
                    assert_eq!(index.contents(lane), (!is_padding).then_some((placement, run)));
                    if !is_padding {
                        assert_eq!(index.lane(placement) + index.run_offset(placement.kings, run), lane);
                        tempos.push(placement.men.iter().map(|square| board.row(square)).sum::<usize>());
                    }
                }
                let men_sets = choose(board.squares() - board.width() / 2, men.into());
                assert_eq!(tempos.len() as u64, men_sets * index.lanes_per_men());
                assert!(tempos.is_sorted());
            }
        }
    }
}
