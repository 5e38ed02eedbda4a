//! The cut of a balance into units, which follows from the variant and the material alone.

use std::fmt;
use std::ops::Range;

use super::divisor::Divisor;
use super::{Army, ArmyIndex, Balance, Placement, Slice};
use crate::game::{KingRun, Variant};

/// A section aims at 2 to this power cells. Wider rows share the walk of the capture tree between more
/// cells; smaller sections need less memory and spread over more workers.
const SECTION_BITS: u32 = 28;
/// A tile cannot be cut, and one with 2 to this power cells is *oversize*.
#[cfg(feature = "build")]
const OVERSIZE_BITS: u32 = SECTION_BITS + 2;
/// The rows of a band are a multiple of this, which a transpose takes at once.
#[cfg(feature = "build")]
const BAND_STEP: usize = 512;

/// One file of a table, and one piece of a build: a part of each army of a balance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit {
    /// The material.
    pub balance: Balance,
    /// The part of each army, in the order of [`Balance::armies`]. Between equal armies, the lower is first.
    pub parts: [u64; 2],
}

impl Unit {
    /// The first army to move.
    pub(crate) fn first_section(self) -> Section {
        let [mover, foe] = self.balance.armies();
        Section { slice: Slice { mover, foe }, mover_part: self.parts[0], foe_part: self.parts[1] }
    }

    /// The first army to move, then the second unless that is the same section.
    pub(crate) fn sections(self) -> impl Iterator<Item = Section> {
        let first = self.first_section();
        [first, first.reversed()].into_iter().take(if first == first.reversed() { 1 } else { 2 })
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}-{}", self.balance, self.parts[0], self.parts[1])
    }
}

/// The cells of a slice that lie in one part of each army.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Section {
    pub slice: Slice,
    pub mover_part: u64,
    pub foe_part: u64,
}

impl Section {
    /// The same cells with the other side to move.
    pub fn reversed(self) -> Self {
        Self { slice: self.slice.reversed(), mover_part: self.foe_part, foe_part: self.mover_part }
    }

    /// Its place among [`Unit::sections`].
    pub fn side(self) -> usize {
        usize::from((self.slice.mover, self.foe_part) < (self.slice.foe, self.mover_part))
    }

    pub fn unit(self) -> Unit {
        let first = if self.side() == 0 { self } else { self.reversed() };
        let balance = self.slice.balance().expect("only slices with a balance are cut into sections");
        Unit { balance, parts: [first.mover_part, first.foe_part] }
    }
}

/// Cuts the balances of one variant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cutter {
    pub variant: Variant,
    section_bits: u32,
    #[cfg(feature = "build")]
    oversize_bits: u32,
}

impl Cutter {
    pub fn new(variant: Variant) -> Self {
        Self {
            variant,
            section_bits: SECTION_BITS,
            #[cfg(feature = "build")]
            oversize_bits: OVERSIZE_BITS,
        }
    }

    /// A finer cut than the format's, so that tests meet many units in small sets.
    #[cfg(test)]
    pub fn fine(variant: Variant, section_bits: u32) -> Self {
        Self { section_bits, ..Self::new(variant) }
    }

    /// As [`Cutter::fine`], and every tile that fills a section is oversize.
    #[cfg(all(test, feature = "build"))]
    pub fn oversizing(variant: Variant, section_bits: u32) -> Self {
        Self { variant, section_bits, oversize_bits: section_bits }
    }

    /// The cells that a section aims at.
    #[cfg(feature = "build")]
    pub fn section_cells(self) -> u128 {
        1 << self.section_bits
    }

    /// Whether `slice` has more positions than two sections have cells.
    #[cfg(feature = "build")]
    pub fn is_large(self, slice: Slice) -> bool {
        slice.positions(self.variant) > 2 << self.section_bits
    }

    /// Whether the fast layout may leave threatened cells out of `balance`. That halves its size, and slows its probes,
    /// so it is kept for the piece counts whose sets take gigabytes: from 8 with short kings, 7 with flying ones on
    /// the same board, and 6 on larger boards. Against a lone piece there is next to nothing to save.
    /// Oversize balances are a small share of their sets, and a search of one ply cannot be made band by band.
    #[cfg(feature = "build")]
    pub fn may_leave_out_threats(self, balance: Balance) -> bool {
        balance.armies()[1].pieces() > 1
            && self.take_gigabytes(balance.pieces())
            && !self.is_oversize(balance)
    }

    /// Whether the sections of such a `balance` do so however little they save, since it has more than the least pieces.
    #[cfg(feature = "build")]
    pub fn always_leaves_out_threats(self, balance: Balance) -> bool {
        self.take_gigabytes(balance.pieces() - 1)
    }

    #[cfg(feature = "build")]
    fn take_gigabytes(self, pieces: usize) -> bool {
        let rules = self.variant.rules();
        let least_bits = self.section_bits + if rules.flying_kings { 5 } else { 8 };
        (rules.board.squares() as u128).pow(pieces as u32) >= 1 << least_bits
    }

    /// The cells of the largest tile of `balance`.
    #[cfg(feature = "build")]
    pub fn tile_cells(self, balance: Balance) -> u128 {
        let lanes = |&army| u128::from(ArmyIndex::of(self.variant, army).widest_segment());
        balance.armies().iter().map(lanes).product()
    }

    /// Whether the sections of `balance` are so large that their results are coded and restored band by band.
    #[cfg(feature = "build")]
    pub fn is_oversize(self, balance: Balance) -> bool {
        self.tile_cells(balance) >= 1 << self.oversize_bits
    }

    /// The rows of a band that has so many `columns`.
    #[cfg(feature = "build")]
    pub fn band_rows(self, columns: usize) -> usize {
        ((1 << self.section_bits) / columns / BAND_STEP).max(1) * BAND_STEP
    }

    /// Cuts so many `rows` into bands.
    #[cfg(feature = "build")]
    pub fn bands(self, rows: usize, columns: usize) -> Vec<Range<usize>> {
        let band_rows = self.band_rows(columns);
        (0..rows).step_by(band_rows).map(|first| first..rows.min(first + band_rows)).collect()
    }

    /// How `army` is cut when it faces `against`.
    pub fn cut(self, army: Army, against: Army) -> Cut {
        let index = ArmyIndex::of(self.variant, army);
        let other = ArmyIndex::of(self.variant, against);
        let side = 1 << (self.section_bits / 2);
        let other_lanes = other.lanes().min(other.widest_segment().max(side));
        let lanes = ((1 << self.section_bits) / other_lanes).clamp(1, 16 * side);
        let parts = index.lanes().div_ceil(lanes).min(index.segments());
        Cut { index, segments_per_part: Divisor::new(index.segments().div_ceil(parts)) }
    }

    /// The cuts of the mover's army and of the foe's.
    pub fn cuts(self, slice: Slice) -> [Cut; 2] {
        [self.cut(slice.mover, slice.foe), self.cut(slice.foe, slice.mover)]
    }

    /// The lanes of the mover's part and of the foe's.
    pub fn lanes(self, section: Section) -> [Range<u64>; 2] {
        let [mover, foe] = self.cuts(section.slice);
        [mover.lanes(section.mover_part), foe.lanes(section.foe_part)]
    }

    /// The number of cells, unused ones included.
    pub fn cells(self, section: Section) -> u128 {
        self.lanes(section).iter().map(|lanes| u128::from(lanes.end - lanes.start)).product()
    }

    /// The number of parts of each army of `balance`.
    pub fn parts(self, balance: Balance) -> [u64; 2] {
        let [mover, foe] = balance.armies();
        self.cuts(Slice { mover, foe }).map(Cut::parts)
    }

    /// The units of `balance`, each after those that it needs.
    pub fn units(self, balance: Balance) -> impl Iterator<Item = Unit> {
        let [first, second] = self.parts(balance);
        let equal = balance.slices().count() == 1;
        (0..first).flat_map(move |i| {
            (if equal { i } else { 0 }..second).map(move |j| Unit { balance, parts: [i, j] })
        })
    }

    /// Whether `unit` is one of [`Cutter::units`].
    pub fn has(self, unit: Unit) -> bool {
        let [first, second] = self.parts(unit.balance);
        unit.balance.is_stored_in(self.variant)
            && unit.parts[0] < first
            && unit.parts[1] < second
            && unit.sections().all(|section| section.unit() == unit)
    }
}

/// An army's segments, grouped into parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    pub index: &'static ArmyIndex,
    segments_per_part: Divisor,
}

impl Cut {
    pub fn parts(self) -> u64 {
        self.index.segments().div_ceil(self.segments_per_part.value)
    }

    #[inline(always)]
    pub fn part_of(self, segment: u64) -> u64 {
        self.segments_per_part.divide(segment)
    }

    /// The part and the lane of a `placement` with this `run`.
    #[inline]
    pub fn locate(self, placement: Placement, run: KingRun) -> (u64, u64) {
        let (segment, first_lane) = self.index.locate_men(placement.men);
        let under_men = ArmyIndex::king_rank(placement) + self.index.run_offset(placement.kings, run);
        (self.part_of(segment), first_lane + under_men)
    }

    /// The parts that hold `segments`.
    #[cfg(feature = "build")]
    pub fn parts_of(self, segments: &Range<u64>) -> Range<u64> {
        if segments.is_empty() {
            0..0
        } else {
            self.part_of(segments.start)..self.part_of(segments.end - 1) + 1
        }
    }

    pub fn segments(self, part: u64) -> Range<u64> {
        part * self.segments_per_part.value
            ..self.index.segments().min((part + 1) * self.segments_per_part.value)
    }

    #[cfg(feature = "build")]
    pub fn men_sets(self, part: u64) -> u64 {
        let lanes = self.lanes(part);
        self.index.men_sets_before(lanes.end) - self.index.men_sets_before(lanes.start)
    }

    /// The first lane of `part`, or the number of lanes for the part after the last.
    pub fn first_lane(self, part: u64) -> u64 {
        self.index.first_lane(part * self.segments_per_part.value)
    }

    pub fn lanes(self, part: u64) -> Range<u64> {
        self.first_lane(part)..self.first_lane(part + 1)
    }
}
