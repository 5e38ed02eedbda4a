//! Which column of a smaller army a column of the foe's becomes when one piece is taken.

use std::ops::Range;

use crate::game::{Board, Kind, Square};
use crate::index::ArmyIndex;
use crate::matrix::{BitMatrix, count_ones, ones};
use crate::solver::axis::Axis;

/// The columns of one army, as removals need them.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a> {
    pub index: &'static ArmyIndex,
    pub first_lane: u64,
    /// As those of an [`Axis`].
    pub empty: &'a BitMatrix,
    pub holding: &'a [BitMatrix; 2],
}

/// The columns that have one kind of piece on one square, by their column once the piece is gone.
#[derive(Debug, Default)]
pub(super) struct Removals {
    /// The smaller army's column for the first of `columns`.
    first: u32,
    /// Taking a piece away keeps the order of placements, so without runs these ascend, one for each column of the
    /// smaller army. Where that has the square taken, or is padding, the next one stands in.
    columns: Vec<u32>,
    /// By word of the larger army: the `columns` before it.
    before: Vec<u32>,
    fan: Option<Fan>,
}

/// A capture can end a run, so where the larger army has those, several of its columns become the same one.
#[derive(Debug)]
struct Fan {
    /// By column of the smaller army: where its share of [`Removals::columns`] starts.
    starts: Vec<u32>,
    /// By word of the larger army: the least column that any from there on becomes, and the end of those before it.
    least_from: Vec<u32>,
    end_before: Vec<u32>,
}

impl Removals {
    /// Those of the `kind` of piece on `square`, as the opponent sees it, from `whole` into `left`. With runs, `whole`
    /// must also be `listed`.
    pub fn new(
        board: &Board,
        [whole, left]: [Columns; 2],
        listed: Option<&Axis>,
        kind: Kind,
        square: Square,
    ) -> Self {
        let holding = whole.holding[kind as usize].row(square.index());
        let has_room = |way| !board.ray_along(square, way).is_empty();
        let can_be_jumped = board.headings().iter().any(|&way| has_room(way) && has_room(way.opposite()));
        let Some(word) = holding.iter().position(|&lanes| lanes != 0).filter(|_| can_be_jumped) else {
            return Self::default();
        };
        if let Some(axis) = listed {
            return Self::with_runs(axis, holding, board.turn_square(square), left);
        }
        // Only the first needs ranking: the rest are the next lanes that leave the square empty.
        let lane = whole.first_lane + 64 * word as u64 + u64::from(holding[word].trailing_zeros());
        let (placement, _) = whole.index.contents(lane).expect("padding holds nothing");
        let first =
            (left.index.lane(placement.without(board.turn_square(square))) - left.first_lane) as usize;
        let empty = left.empty.row(square.index());
        let held = count_ones(holding);
        let mut columns = Vec::with_capacity(held + held / 4);
        let mut before = Vec::with_capacity(holding.len() + 1);
        for (word, &(mut lanes)) in holding.iter().enumerate() {
            before.push(columns.len() as u32);
            while lanes != 0 {
                let smaller = first + columns.len();
                columns.push(64 * word as u32 + lanes.trailing_zeros());
                // It drops its lowest lane unless that only stood in. A branch would often be mispredicted.
                lanes &= lanes - (empty[smaller / 64] >> (smaller % 64) & 1);
            }
        }
        before.push(columns.len() as u32);
        Self { first: first as u32, columns, before, fan: None }
    }

    /// For the lanes in `holding`, of which there are some. `square` is as their owner sees it.
    fn with_runs(axis: &Axis, holding: &[u64], square: Square, left: Columns) -> Self {
        let mut pairs: Vec<[u32; 2]> = Vec::new();
        let mut before = vec![0];
        let mut least_from = Vec::new();
        let mut end_before = vec![0];
        let mut men_and_lane = None;
        for (word, &lanes) in holding.iter().enumerate() {
            for column in ones(lanes).map(|bit| word * 64 + bit) {
                let rest = axis.placements[column].without(square);
                let known = men_and_lane.filter(|&(men, _)| men == rest.men);
                let (_, lane) = *men_and_lane
                    .insert(known.unwrap_or_else(|| (rest.men, left.index.locate_men(rest.men).1)));
                let run = axis.run(column).after_losses(rest.men, rest.kings);
                let lane = lane + ArmyIndex::king_rank(rest) + left.index.run_offset(rest.kings, run);
                pairs.push([(lane - left.first_lane) as u32, column as u32]);
            }
            let of_word = pairs[before[word] as usize..].iter().map(|&[smaller, _]| smaller);
            least_from.push(of_word.clone().fold(u32::MAX, u32::min));
            end_before.push(of_word.fold(end_before[word], |end, smaller| end.max(smaller + 1)));
            before.push(pairs.len() as u32);
        }
        for word in (1..least_from.len()).rev() {
            least_from[word - 1] = least_from[word - 1].min(least_from[word]);
        }
        let first = least_from[0];
        // A counting sort by the smaller army's column, which leaves `starts` at the start of each share.
        let mut starts = vec![0; (end_before[holding.len()] - first) as usize + 1];
        pairs.iter().for_each(|&[smaller, _]| starts[(smaller - first) as usize] += 1);
        (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        let mut columns = vec![0; pairs.len()];
        for [smaller, column] in pairs {
            let start = &mut starts[(smaller - first) as usize];
            *start -= 1;
            columns[*start as usize] = column;
        }
        Self { first, columns, before, fan: Some(Fan { starts, least_from, end_before }) }
    }

    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// The columns of the smaller army that these `columns` of the larger lead to, and with runs perhaps some more.
    /// There must be some of the latter.
    #[inline(always)]
    pub fn left_of(&self, columns: &Range<usize>) -> Range<usize> {
        if let Some(Fan { least_from, end_before, .. }) = &self.fan {
            let words = columns.start / 64..columns.end.div_ceil(64);
            let has_any = self.before[words.start] < self.before[words.end];
            return if has_any {
                least_from[words.start] as usize..end_before[words.end] as usize
            } else {
                0..0
            };
        }
        let first_from = |column: usize, word: usize| {
            let start = self.before[word] as usize;
            let of_word = &self.columns[start..self.before[word + 1] as usize];
            self.first as usize + start + of_word.partition_point(|&other| (other as usize) < column)
        };
        first_from(columns.start, columns.start / 64)..first_from(columns.end, (columns.end - 1) / 64)
    }

    /// Without runs: the column of the larger army for each of these `columns` of the smaller.
    #[inline(always)]
    pub fn only_sources(&self, columns: &Range<usize>) -> &[u32] {
        &self.columns[columns.start - self.first as usize..][..columns.len()]
    }

    /// The columns of the larger army for one of the smaller.
    pub fn sources(&self, column: usize) -> &[u32] {
        let place = column - self.first as usize;
        match &self.fan {
            Some(Fan { starts, .. }) => &self.columns[starts[place] as usize..starts[place + 1] as usize],
            None => &self.columns[place..=place],
        }
    }
}
