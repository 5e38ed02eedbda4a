//! The rows of a band, taken apart into capturing pieces and their rests.

use std::sync::OnceLock;

use super::lines::{Jump, Lines, Span};
use crate::game::{Crowning, Kind, Square, SquareSet};
use crate::index::{ArmyIndex, Placement};
use crate::matrix::{Chunk, ones};
use crate::solver::axis::Axis;
use crate::solver::captures::jumps::ways;

/// The words of a *group*: the rests that are traced at once.
pub(super) const GROUP_WORDS: usize = 4;
pub(super) const GROUP: usize = 64 * GROUP_WORDS;
/// A bit for each rest of a group.
pub(super) type Rests = Chunk<GROUP_WORDS>;

/// What a rest makes with a piece on one of its own squares.
pub(super) const NO_LANE: u64 = u64::MAX;

/// The pieces of one kind on some squares, which share their rests.
pub(super) struct Captors<'a> {
    own: &'a Axis,
    pub piece: Kind,
    pub starts: SquareSet,
    /// Those that a piece could begin with.
    pub first_jumps: Vec<Jump>,
    rests: Vec<Placement>,
    /// By start, and then by rest up to a whole word: the row of the band. Where there is none, it is the one after the
    /// last.
    rows: Vec<Vec<u32>>,
    /// By group and [`Span`]: the rests that leave it empty.
    clear: Vec<Vec<Rests>>,
    /// By landing square, without a new king and with one: each rest's lane once the piece has stopped there.
    lanes: Vec<[OnceLock<Vec<u64>>; 2]>,
}

impl<'a> Captors<'a> {
    /// The kings, and the men of each square. `band` is whole sets of men of `own`, and perhaps padding.
    #[inline(always)]
    pub fn all(own: &'a Axis, band: &[Placement]) -> Vec<Self> {
        let squares = own.variant.board().squares();
        let no_row = band.len() as u32;
        let mut men = vec![(Vec::new(), Vec::new()); squares];
        let mut king_rests = Vec::new();
        let mut king_rows = vec![Vec::new(); squares];
        let army = own.index.army();
        let room = squares - usize::from(army.men);
        let rests_per_men =
            own.index.king_sets() as usize * usize::from(army.kings) / (room + 1 - usize::from(army.kings));
        let mut current_men = None;
        for (row, &placement) in (0..).zip(band).filter(|(_, placement)| !placement.pieces().is_empty()) {
            for start in placement.men {
                let (rests, rows) = &mut men[start.index()];
                rests.push(placement.without(start));
                rows.push(row);
            }
            if current_men.replace(placement.men) != Some(placement.men) {
                king_rests.resize(king_rests.len() + rests_per_men, Placement::default());
                king_rows.iter_mut().for_each(|rows| rows.resize(king_rests.len(), no_row));
            }
            for start in placement.kings {
                let rest = placement.without(start);
                let number = king_rests.len() - rests_per_men + ArmyIndex::king_rank(rest) as usize;
                king_rests[number] = rest;
                king_rows[start.index()][number] = row;
            }
        }
        let mut all = vec![(Kind::King, king_rests, king_rows)];
        for (start, (rests, of_start)) in men.into_iter().enumerate() {
            let mut rows = vec![Vec::new(); squares];
            rows[start] = of_start;
            all.push((Kind::Man, rests, rows));
        }
        all.retain(|(_, rests, _)| !rests.is_empty());
        all.into_iter().map(|(piece, rests, rows)| Self::new(own, piece, rests, rows, no_row)).collect()
    }

    fn new(own: &'a Axis, piece: Kind, rests: Vec<Placement>, mut rows: Vec<Vec<u32>>, no_row: u32) -> Self {
        let rules = own.variant.rules();
        let lines = Lines::of(own.variant);
        let starts: SquareSet =
            rules.board.all().iter().filter(|start| !rows[start.index()].is_empty()).collect();
        for start in starts {
            rows[start.index()].resize(rests.len().next_multiple_of(64), no_row);
        }
        let jumps = rules.board.all().iter().flat_map(|victim| {
            ones(ways(rules, piece).into()).map(move |way| Jump { victim, way: way as u8 })
        });
        let is_first = |&jump: &Jump| {
            let can_land = !lines.after(jump, piece).landings.is_empty();
            can_land && lines.before(jump, piece).any(|(start, _)| starts.contains(start))
        };
        let may_fly = piece == Kind::King || rules.crowning == Crowning::AtOnce;
        let long_spans = if may_fly { &lines.long_spans[..] } else { &[] };
        let clear = |group: &[Placement]| clear_spans(group, rules.board.squares(), long_spans);
        Self {
            own,
            piece,
            starts,
            first_jumps: jumps.filter(is_first).collect(),
            clear: rests.chunks(GROUP).map(clear).collect(),
            rests,
            rows,
            lanes: rules.board.all().iter().map(|_| Default::default()).collect(),
        }
    }

    pub fn groups(&self) -> usize {
        self.clear.len()
    }

    /// By [`Span`]: the rests of `group` that leave it empty.
    #[inline(always)]
    pub fn clear(&self, group: usize) -> &[Rests] {
        &self.clear[group]
    }

    /// The rows that the rests of `group` make with a piece on `start`, word by word.
    #[inline(always)]
    pub fn rows(&self, start: Square, group: usize) -> &[[u32; 64]] {
        let words = &self.rows[start.index()].as_chunks().0[GROUP_WORDS * group..];
        &words[..words.len().min(GROUP_WORDS)]
    }

    /// The lanes that the rests of `group` make with a piece that has stopped on `landing`.
    #[inline(always)]
    pub fn lanes_after(&self, landing: Square, crowns: bool, group: usize) -> &[u64] {
        let known = &self.lanes[landing.index()][usize::from(crowns)];
        if known.get().is_none() {
            // Not within `get_or_init`, which would lose the kernel's instructions.
            let _ = known.set(self.list_lanes(landing, crowns));
        }
        let lanes = &known.get().expect("they have just been listed")[GROUP * group..];
        &lanes[..lanes.len().min(GROUP)]
    }

    #[inline(always)]
    fn list_lanes(&self, landing: Square, crowns: bool) -> Vec<u64> {
        let crowned = self.own.index.army().crowned().filter(|_| crowns);
        let index = crowned.map_or(self.own.index, |army| ArmyIndex::of(self.own.variant, army));
        let ends_as_king = crowns || self.piece == Kind::King;
        let mut lanes = vec![NO_LANE; self.rests.len()];
        let mut current_men = None;
        let mut first_lane = 0;
        for (lane, rest) in
            lanes.iter_mut().zip(&self.rests).filter(|(_, rest)| !rest.pieces().contains(landing))
        {
            let after = if ends_as_king { rest.with_king(landing) } else { rest.with_man(landing) };
            if current_men.replace(after.men) != Some(after.men) {
                (_, first_lane) = index.locate_men(after.men);
            }
            *lane = first_lane + ArmyIndex::king_rank(after);
        }
        lanes
    }
}

fn clear_spans(group: &[Placement], squares: usize, long_spans: &[(Span, Square)]) -> Vec<Rests> {
    let mut clear = vec![Rests::FULL; 1 + squares];
    for (number, rest) in group.iter().enumerate() {
        for square in rest.pieces() {
            clear[Span::of(square).index()].0[number / 64] &= !(1 << (number % 64));
        }
    }
    for &(shorter, last) in long_spans {
        clear.push(clear[shorter.index()] & clear[Span::of(last).index()]);
    }
    clear
}
