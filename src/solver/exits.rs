//! The men's moves that lead to a row which is settled before the tile is.
//!
//! All rows under one set of men have the same such moves. A move changes the rank of the kings in a way that depends
//! only on the *slots* of its two ends: their places among the squares that the men leave. So many moves share one
//! table of ranks.

use std::ops::Range;

use rayon::prelude::*;

use super::axis::Axis;
use super::move_lists::{InnerManMoves, each_man_move};
use super::values::part_of;
use crate::game::{Square, SquareSet};
use crate::index::{ArmyIndex, Crownings, Placement, Word, choose};
use crate::matrix::Lists;

/// Added to the rank where a king stands in the man's way.
const BLOCKED: i32 = i32::MIN;

/// A man's move from one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Exit {
    /// An index into [`super::quiet_moves::QuietMoves::sources`].
    pub source: u32,
    /// A crowning counts only the [`Rows::Crownings`](super::needs::Rows).
    pub row: u32,
}

/// A man's move from all the rows under one set of men.
#[derive(Clone, Copy, Debug)]
struct ManMove {
    source: u32,
    first_row: u32,
    ends: Ends,
    /// Where its table of ranks starts.
    table: u32,
}

/// The slots of a man's move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Ends {
    to: u8,
    /// That of the first free square after the man's own.
    past_from: u8,
}

/// The exits of all segments of an axis.
pub(super) struct Exits {
    /// By segment, and by set of men.
    moves: Vec<Lists<ManMove>>,
    king_sets: usize,
    /// For each of the [`Ends`] that occur, and by the rank of the kings before the move: their rank after it.
    ranks: Vec<i32>,
}

/// One man's move from some consecutive rows.
#[derive(Clone, Copy)]
pub(super) struct Stroke<'a> {
    /// Counted from the segment's first.
    pub first_row: usize,
    /// As [`Exit::source`].
    pub source: usize,
    /// A row leads to this one plus its rank, unless that is negative.
    pub first_target: usize,
    pub ranks: &'a [i32],
}

/// The exits of one row.
#[derive(Clone, Copy)]
pub(super) struct RowExits<'a> {
    moves: &'a [ManMove],
    /// From the rank of its kings on.
    ranks: &'a [i32],
}

impl RowExits<'_> {
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Exit> {
        self.moves.iter().filter_map(
            #[inline(always)]
            move |made| {
                let rank = u32::try_from(self.ranks[made.table as usize]).ok()?;
                Some(Exit { source: made.source, row: made.first_row + rank })
            },
        )
    }
}

impl Exits {
    /// `parts` are the first lanes of the sources without a new king, and with one, each followed by their end.
    pub fn new(own: &Axis, inner: InnerManMoves, parts: [&[u64]; 2]) -> Self {
        let list = |segment| list_moves(own, own.segment_lanes(segment), inner, parts);
        let mut moves: Vec<_> = (0..own.segment_count()).into_par_iter().map(list).collect();
        let king_sets = own.index.king_sets() as usize;
        let mut tables = vec![[None; Square::COUNT]; Square::COUNT];
        let mut all_ends = Vec::new();
        for made in moves.iter_mut().flat_map(|sets| &mut sets.items) {
            let Ends { to, past_from } = made.ends;
            made.table = *tables[usize::from(to)][usize::from(past_from)].get_or_insert_with(|| {
                all_ends.push(made.ends);
                ((all_ends.len() - 1) * king_sets) as u32
            });
        }
        let mut ranks = vec![0; all_ends.len() * king_sets];
        ranks.par_chunks_mut(king_sets).zip(all_ends).for_each(|(ranks, ends)| list_ranks(own, ends, ranks));
        Self { moves, king_sets, ranks }
    }

    /// The [`Exit::source`] of each, many times over.
    pub fn sources(&self) -> impl Iterator<Item = u32> {
        self.moves.iter().flat_map(|sets| &sets.items).map(|made| made.source)
    }

    /// Those of a `row` of a `segment`. Past the last there are none.
    #[inline(always)]
    pub fn of(&self, segment: usize, row: usize) -> RowExits<'_> {
        let sets = &self.moves[segment];
        let set = (row as u32 / self.king_sets as u32) as usize;
        RowExits {
            moves: if set < sets.rows() { sets.of(set) } else { &[] },
            ranks: self.ranks.get(row - set * self.king_sets..).unwrap_or_default(),
        }
    }

    /// Those of a whole `segment`, with at `most` so many rows in each stroke.
    pub fn strokes(&self, segment: usize, most: usize) -> Vec<Stroke<'_>> {
        let sets = &self.moves[segment];
        let pieces = self.king_sets.div_ceil(most);
        let rows = self.king_sets.div_ceil(pieces);
        let mut strokes = Vec::with_capacity(pieces * sets.items.len());
        for set in 0..sets.rows() {
            for first in (0..self.king_sets).step_by(rows) {
                strokes.extend(sets.of(set).iter().map(|made| Stroke {
                    first_row: set * self.king_sets + first,
                    source: made.source as usize,
                    first_target: made.first_row as usize,
                    ranks: &self.ranks[made.table as usize..][first..self.king_sets.min(first + rows)],
                }));
            }
        }
        strokes
    }
}

/// The moves of each set of men in the `lanes` of a segment, as yet without tables.
fn list_moves(own: &Axis, lanes: Range<usize>, inner: InnerManMoves, parts: [&[u64]; 2]) -> Lists<ManMove> {
    let army = own.index.army();
    let crowned =
        army.crowned().map(|army| (ArmyIndex::of(own.variant, army), Crownings::new(own.variant, army)));
    let first_of_segment = own.first_lane + lanes.start as u64;
    let sets = own.placements[lanes].iter().step_by(own.index.king_sets() as usize);
    let mut moves = Lists::new(sets.len(), sets.len() * 2 * usize::from(army.men));
    for &Placement { men, .. } in sets {
        let slot = |square: Square| (square.index() - men.0.count_below(square.index())) as u8;
        let men_alone = Placement { men, kings: SquareSet::EMPTY };
        each_man_move(own.variant.board(), men_alone, |[from, to], after, crowns| {
            let crowned = crowned.filter(|_| crowns);
            let (_, first_lane) = crowned.map_or(own.index, |(index, _)| index).locate_men(after.men);
            if !crowns && inner == InnerManMoves::Steps && first_lane >= first_of_segment {
                return;
            }
            // The lanes of one set of men are all in one part.
            let starts = parts[usize::from(crowns)];
            let part = part_of(starts, first_lane);
            let before = starts[part]..first_lane;
            let first_row =
                crowned.map_or(before.end - before.start, |(_, crownings)| crownings.rows(before));
            let source = part + if crowns { parts[0].len().saturating_sub(1) } else { 0 };
            let ends = Ends { to: slot(to), past_from: slot(from) };
            moves.items.push(ManMove { source: source as u32, first_row: first_row as u32, ends, table: 0 });
        });
        moves.end_row();
    }
    moves
}

/// Fills the table of `ranks` of a move with these `ends`.
fn list_ranks(own: &Axis, ends: Ends, ranks: &mut [i32]) {
    let board = own.variant.board();
    let army = own.index.army();
    let [to, past_from] = [ends.to, ends.past_from].map(usize::from);
    let top_squares = board.top_row().len();
    // No man stands on the top row, so its squares are the first slots.
    let crowns = to < top_squares;
    let choose = |slot: usize, place: usize| choose(slot, place) as i32;
    let of_crownings =
        |slot: usize, place| choose(slot, place) - choose(slot.saturating_sub(top_squares), place);
    let share = |place: usize, slot: usize| match (crowns, slot > to) {
        _ if slot == to => BLOCKED,
        (false, false) => choose(slot, place),
        (false, true) => choose(slot - usize::from(slot < past_from), place),
        // It also puts the new king one place later.
        (true, false) => choose(slot, place) + choose(to, place + 1) - choose(to, place),
        (true, true) => of_crownings(slot + usize::from(slot >= past_from), place + 1),
    };
    let slots = 0..board.squares() - usize::from(army.men);
    let of_place = |place| slots.clone().map(|slot| share(place, slot)).collect();
    let shares: Vec<Vec<i32>> = (1..=usize::from(army.kings)).map(of_place).collect();
    add_up(&shares, if crowns { to as i32 } else { 0 }, ranks);
}

/// Sets each of the first `sums`, by the rank of some kings, to `base` plus their `shares`. Those are by the place of a
/// king in their order, and by its slot.
fn add_up(shares: &[Vec<i32>], base: i32, mut sums: &mut [i32]) {
    match shares {
        [] => sums.fill(base),
        [only] => sums.iter_mut().zip(only).for_each(|(sum, share)| *sum = base.wrapping_add(*share)),
        [lower @ .., highest] => {
            for (slot, share) in highest.iter().enumerate().skip(lower.len()) {
                let Some(below) = sums.split_off_mut(..choose(slot, lower.len()) as usize) else { break };
                add_up(lower, base.wrapping_add(*share), below);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Variant;
    use crate::index::Army;

    #[test]
    fn exits_lead_to_the_rows_of_the_placements_after_them() {
        let mut random = fastrand::Rng::with_seed(5);
        for variant in [Variant::English, Variant::International, Variant::Frisian] {
            for (men, kings) in [(1, 0), (4, 0), (1, 1), (3, 1), (2, 2), (1, 3)] {
                let army = Army { men, kings };
                let index = ArmyIndex::of(variant, army);
                let crowned = army.crowned().unwrap();
                let crownings = Crownings::new(variant, crowned);
                let parts = [index, ArmyIndex::of(variant, crowned)].map(|index| [0, index.lanes()]);
                for segment in [0, 1 % index.segments(), random.u64(..index.segments())] {
                    let own = Axis::new(variant, army, segment..segment + 1);
                    let exits = Exits::new(&own, InnerManMoves::Exits, [&parts[0], &parts[1]]);
                    let mut by_strokes = vec![Vec::new(); own.lanes()];
                    for Stroke { first_row, source, first_target, ranks } in exits.strokes(0, 40) {
                        for (row, &rank) in (first_row..).zip(ranks).filter(|&(_, &rank)| rank >= 0) {
                            by_strokes[row]
                                .push(Exit { source: source as u32, row: first_target as u32 + rank as u32 });
                        }
                    }
                    for (row, &placement) in own.placements.iter().enumerate() {
                        let mut expected = Vec::new();
                        each_man_move(variant.board(), placement, |_, after, crowns| {
                            let row = if crowns {
                                let (_, first) = ArmyIndex::of(variant, crowned).locate_men(after.men);
                                crownings.rows(0..first) + crownings.rank(after)
                            } else {
                                index.lane(after)
                            };
                            expected.push(Exit { source: crowns.into(), row: row as u32 });
                        });
                        assert_eq!(by_strokes[row], expected, "{placement:?}");
                        assert_eq!(Vec::from_iter(exits.of(0, row).iter()), expected);
                    }
                    assert_eq!(exits.of(0, own.lanes()).iter().count(), 0);
                }
            }
        }
    }
}
