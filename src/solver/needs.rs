//! Which other sections the moves of a section lead to, worked out from tempos alone.

use std::ops::{Range, RangeInclusive};

use crate::game::Kind;
use crate::index::{Army, ArmyIndex, Crownings, Cutter, Section, Slice};

/// A rectangle of the sections of one slice. After our move the opponent is its mover, and we are its foe.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub slice: Slice,
    pub mover_parts: Range<u64>,
    pub foe_parts: Range<u64>,
}

impl Window {
    /// The window of that section alone.
    pub fn of(Section { slice, mover_part, foe_part }: Section) -> Self {
        Self { slice, mover_parts: mover_part..mover_part + 1, foe_parts: foe_part..foe_part + 1 }
    }

    /// Those of its mover's parts, and of its foe's.
    pub fn lanes(&self, cutter: Cutter) -> [Range<u64>; 2] {
        let [mover, foe] = cutter.cuts(self.slice);
        [(mover, &self.mover_parts), (foe, &self.foe_parts)]
            .map(|(cut, parts)| cut.first_lane(parts.start)..cut.first_lane(parts.end))
    }

    pub fn cells(&self, cutter: Cutter) -> u128 {
        self.lanes(cutter).iter().map(|lanes| u128::from(lanes.end - lanes.start)).product()
    }

    /// The cells of those `rows` of its sections.
    pub fn cells_in(&self, cutter: Cutter, rows: Rows) -> u128 {
        if rows == Rows::All {
            return self.cells(cutter);
        }
        let [columns, lanes] = self.lanes(cutter);
        u128::from(Crownings::new(cutter.variant, self.slice.foe).rows(lanes))
            * u128::from(columns.end - columns.start)
    }

    /// The first lane of each of its foe's parts, and the end of the last.
    pub fn row_starts(&self, cutter: Cutter) -> Vec<u64> {
        let [_, foe] = cutter.cuts(self.slice);
        (self.foe_parts.start..=self.foe_parts.end).map(|part| foe.first_lane(part)).collect()
    }

    /// Foe part by foe part.
    pub fn sections(&self) -> impl Iterator<Item = Section> + '_ {
        let row = move |foe_part| {
            self.mover_parts.clone().map(move |mover_part| Section {
                slice: self.slice,
                mover_part,
                foe_part,
            })
        };
        self.foe_parts.clone().flat_map(row)
    }
}

/// Which rows of a solved section are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Rows {
    All,
    /// Only those of [`Crownings`], one after the other. Most sections wait a long time for
    /// the men that will crown into them, and this is all that has to be kept.
    Crownings,
}

impl Rows {
    /// Those that are read of each of the [`Destinations`] of a man's move.
    pub const BOTH: [Self; 2] = [Self::All, Self::Crownings];

    /// Those that the moves of `section` need of a section that they lead to.
    pub fn of(section: Section, next: Section) -> Self {
        let Slice { mover, foe } = section.slice;
        if next.slice.mover == foe && next.slice.foe != mover { Self::Crownings } else { Self::All }
    }
}

/// Where moves lead: with the mover's army as it was, and with a man crowned.
pub(crate) type Destinations = [Option<Window>; 2];

/// What captures can leave of the foe.
#[derive(Clone, Debug)]
pub(crate) struct Remainder {
    pub army: Army,
    pub segments: Range<u64>,
    pub destinations: Destinations,
}

/// Where the man moves of `section` lead. That includes its own unit.
pub(crate) fn of_man_moves(cutter: Cutter, section: Section) -> Destinations {
    let Slice { mover, foe } = section.slice;
    let [own, other] = cutter.cuts(section.slice);
    let tempos = shift(&own.index.tempos_of(&own.segments(section.mover_part)), -1, -1);
    let window = |army| window(cutter, army, tempos.clone(), foe, &other.segments(section.foe_part));
    [window(mover).filter(|_| mover.men > 0), mover.crowned().and_then(window)]
}

/// The sections that the quiet moves of `section` lead to, its own reverse first.
pub(crate) fn successors(cutter: Cutter, section: Section) -> Vec<Section> {
    let [same, crowned] = of_man_moves(cutter, section);
    // A tempo can span several parts, and a man's move never leads to a later one.
    let earlier = same.iter().flat_map(Window::sections).filter(|next| next.foe_part < section.mover_part);
    [section.reversed()].into_iter().chain(earlier).chain(crowned.iter().flat_map(Window::sections)).collect()
}

/// The foe's own part, and then each smaller army that has a piece, larger ones first.
pub(crate) fn of_captures(cutter: Cutter, section: Section) -> Vec<Remainder> {
    let Slice { mover, foe } = section.slice;
    let [own, other] = cutter.cuts(section.slice);
    let rules = cutter.variant.rules();
    let tempos = own.index.tempos_of(&own.segments(section.mover_part));
    let last_row = rules.board.width() as isize - 1;
    let mut remainders =
        vec![Remainder { army: foe, segments: other.segments(section.foe_part), destinations: [None, None] }];
    let armies =
        (0..=foe.men).rev().flat_map(|men| (0..=foe.kings).rev().map(move |kings| Army { men, kings }));
    for army in armies.filter(|&army| army != foe && army.pieces() > 0) {
        let index = ArmyIndex::of(cutter.variant, army);
        let from_parent = |parent: &Remainder| {
            let tempos = ArmyIndex::of(cutter.variant, parent.army).tempos_of(&parent.segments);
            let kind =
                [Kind::Man, Kind::King].into_iter().find(|&kind| parent.army.without(kind) == Some(army))?;
            Some(index.segments_of(if kind == Kind::Man { shift(&tempos, -last_row, -1) } else { tempos }))
        };
        let segments =
            remainders.iter().filter_map(from_parent).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let segments = segments.expect("a larger army comes first");
        let rows_per_jump = if rules.board.has_straight_lines() { 4 } else { 2 };
        let rows = (rows_per_jump * (foe.pieces() - army.pieces()) as isize).min(last_row);
        let back = if rules.men_capture_backwards { rows } else { 0 };
        let destinations = [
            window(cutter, mover, shift(&tempos, -rows, back), army, &segments),
            mover
                .crowned()
                .and_then(|crowned| window(cutter, crowned, shift(&tempos, -rows, -1), army, &segments)),
        ];
        remainders.push(Remainder { army, segments, destinations });
    }
    remainders
}

/// Where the captures of `section` lead.
pub(crate) fn capture_windows(cutter: Cutter, section: Section) -> impl Iterator<Item = Window> {
    of_captures(cutter, section).into_iter().flat_map(|left| left.destinations).flatten()
}

/// The cells of all those windows.
pub(crate) fn capture_cells(cutter: Cutter, section: Section) -> u128 {
    capture_windows(cutter, section).map(|window| window.cells(cutter)).sum()
}

fn shift(tempos: &RangeInclusive<usize>, low: isize, high: isize) -> RangeInclusive<usize> {
    tempos.start().saturating_add_signed(low)..=tempos.end().saturating_add_signed(high)
}

/// The sections in which `moved`, with a tempo in `tempos`, waits for the `segments` of `to_move`.
fn window(
    cutter: Cutter,
    moved: Army,
    tempos: RangeInclusive<usize>,
    to_move: Army,
    segments: &Range<u64>,
) -> Option<Window> {
    let slice = Slice { mover: to_move, foe: moved };
    let [mover, foe] = cutter.cuts(slice);
    let foe_parts = foe.parts_of(&foe.index.segments_of(tempos));
    (!foe_parts.is_empty()).then(|| Window { slice, mover_parts: mover.parts_of(segments), foe_parts })
}
