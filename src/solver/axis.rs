//! The placements of some segments of an army, listed.

use std::ops::Range;

use rayon::iter::repeat_n;
use rayon::prelude::*;

use super::occupancy::Occupancy;
use crate::game::{KingRun, SquareSet, Variant};
use crate::index::{Army, ArmyIndex, Cutter, Placement, Section, Unit};
use crate::matrix::{BitMatrix, Chunk, Simd};

/// Threads share the counting of positions in bands of about this many words.
const BAND_WORDS: usize = 1 << 16;
/// And the listing of placements in pieces of this many lanes.
const LISTED_LANES: usize = 1 << 12;

/// Consecutive segments of one army: the rows of one matrix, and the columns of the opponent's.
///
/// One that is [`picked`](Axis::picked) from another has only the segments of that in name. It serves for masks, and as
/// the rows of a capture pass.
#[derive(Debug)]
pub(crate) struct Axis {
    pub variant: Variant,
    pub index: &'static ArmyIndex,
    pub segments: Range<u64>,
    pub first_lane: u64,
    /// By lane, counted from the first. Padding is empty.
    pub placements: Vec<Placement>,
    /// Likewise, unless the army can have no run.
    runs: Vec<KingRun>,
    /// The lanes without a run, which are those that statistics count.
    pub counted: Vec<u64>,
    /// A row for each square as the opponent sees it: the lanes that leave it empty. Padding leaves none.
    pub empty: BitMatrix,
    /// Likewise, by kind: the lanes that have such a piece on it.
    pub holding: [BitMatrix; 2],
}

impl Axis {
    pub fn new(variant: Variant, army: Army, segments: Range<u64>) -> Self {
        let index = ArmyIndex::of(variant, army);
        let lanes = index.lanes_of(&segments);
        let mut placements: Vec<Placement> =
            repeat_n(Placement::default(), lanes.clone().count()).with_min_len(LISTED_LANES).collect();
        let list = |(share, placements)| index.list(lanes.start + (share * LISTED_LANES) as u64, placements);
        placements.par_chunks_mut(LISTED_LANES).enumerate().for_each(list);
        let occupancy = Occupancy::of_segments(variant.board(), index, &segments);
        let runs = index.runs(&placements);
        Self::listing(variant, index, segments, (placements, occupancy), runs)
    }

    /// These `lanes` in this order, with padding for `None`. The first must not be padding.
    pub fn picked(&self, lanes: impl Iterator<Item = Option<usize>> + Clone) -> Self {
        let placement =
            |lane: Option<usize>| lane.map_or_else(Placement::default, |lane| self.placements[lane]);
        let run = |lane: Option<usize>| lane.map_or(KingRun::NONE, |lane| self.run(lane));
        let runs = if self.runs.is_empty() { Vec::new() } else { lanes.clone().map(run).collect() };
        let placements: Vec<Placement> = lanes.map(placement).collect();
        let occupancy = Occupancy::of_placements(self.variant.board(), &placements);
        Self::listing(self.variant, self.index, self.segments.clone(), (placements, occupancy), runs)
    }

    /// These `lanes` alone, which are whole words.
    pub fn band(&self, lanes: Range<usize>) -> Self {
        self.picked(lanes.map(Some))
    }

    fn listing(
        variant: Variant,
        index: &'static ArmyIndex,
        segments: Range<u64>,
        (placements, Occupancy { empty, holding }): (Vec<Placement>, Occupancy),
        runs: Vec<KingRun>,
    ) -> Self {
        let mut counted = vec![!0; empty.width()];
        for (lane, &run) in runs.iter().enumerate() {
            counted[lane / 64] ^= u64::from(run != KingRun::NONE) << (lane % 64);
        }
        Self {
            runs,
            counted,
            variant,
            index,
            first_lane: index.first_lane(segments.start),
            segments,
            placements,
            empty,
            holding,
        }
    }

    pub fn lanes(&self) -> usize {
        self.placements.len()
    }

    #[inline(always)]
    pub fn run(&self, lane: usize) -> KingRun {
        self.runs.get(lane).copied().unwrap_or_default()
    }

    /// The cells of `plane` that statistics count. Its rows are these lanes, and its columns those of `columns`.
    pub fn count(&self, plane: &BitMatrix, columns: &Self) -> u64 {
        if self.runs.is_empty() && columns.runs.is_empty() {
            return plane.count_ones();
        }
        let rows = (0..self.lanes()).filter(|&row| self.run(row) == KingRun::NONE);
        let words = rows.flat_map(|row| plane.row(row).iter().zip(&columns.counted));
        words.map(|(cells, counted)| u64::from((cells & counted).count_ones())).sum()
    }

    /// The words that its lanes take as columns.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.placements.len() / 64
    }

    pub fn segment_count(&self) -> usize {
        (self.segments.end - self.segments.start) as usize
    }

    /// The lanes of a segment. Both are counted from the axis's first.
    pub fn segment_lanes(&self, segment: usize) -> Range<usize> {
        self.lanes_of(&(segment..segment + 1))
    }

    /// Likewise for several.
    pub fn lanes_of(&self, segments: &Range<usize>) -> Range<usize> {
        let start = |segment: usize| {
            (self.index.first_lane(self.segments.start + segment as u64) - self.first_lane) as usize
        };
        start(segments.start)..start(segments.end)
    }

    /// Whether a man can move without leaving the segment.
    pub fn segment_mixes_tempos(&self, segment: usize) -> bool {
        let segment = self.segments.start + segment as u64;
        self.index.tempos_of(&(segment..segment + 1)).count() > 1
    }

    /// As [`Axis::legal_against`], for the words from `word` on. Any beyond the last mean nothing.
    #[inline(always)]
    pub fn legal_chunk<const W: usize>(&self, pieces: SquareSet, word: usize) -> Chunk<W> {
        let mut legal = if pieces.is_empty() { Chunk::ZERO } else { Chunk::FULL };
        for square in pieces {
            legal = legal & self.empty.chunk(square.index(), word);
        }
        legal
    }

    /// Sets `out` to the lanes that make a position with an opponent on `pieces`: none if that is padding.
    #[inline(always)]
    pub fn legal_against(&self, pieces: SquareSet, out: &mut [u64]) {
        out.fill(if pieces.is_empty() { 0 } else { !0 });
        for square in pieces {
            for (out, empty) in out.iter_mut().zip(self.empty.row(square.index())) {
                *out &= empty;
            }
        }
    }
}

/// A section with its rows and its columns listed.
#[derive(Clone, Copy)]
pub(crate) struct Axes<'a> {
    pub cutter: Cutter,
    pub section: Section,
    /// The mover's placements.
    pub own: &'a Axis,
    pub foe: &'a Axis,
}

impl Axes<'_> {
    /// The same cells with the other side to move.
    pub fn reversed(self) -> Self {
        Self { section: self.section.reversed(), own: self.foe, foe: self.own, ..self }
    }

    /// The mover's lanes, band by band.
    pub fn bands(self) -> Vec<Range<usize>> {
        self.cutter.bands(self.own.lanes(), self.foe.lanes())
    }

    /// The cells that are positions, and that statistics count.
    pub fn positions<S: Simd>(self, simd: S) -> u64 {
        let [rows, columns] =
            if self.own.lanes() < self.foe.lanes() { [self.own, self.foe] } else { [self.foe, self.own] };
        let band_rows = BAND_WORDS.div_ceil(columns.width());
        let of_band = |first: usize| {
            let mut legal = vec![0; columns.width()];
            let mut count = 0;
            simd.run(
                #[inline(always)]
                || {
                    for row in
                        (first..rows.lanes()).take(band_rows).filter(|&row| rows.run(row) == KingRun::NONE)
                    {
                        columns.legal_against(rows.placements[row].pieces(), &mut legal);
                        let words = legal.iter().zip(&columns.counted);
                        count += words
                            .map(|(legal, counted)| u64::from((legal & counted).count_ones()))
                            .sum::<u64>();
                    }
                },
            );
            count
        };
        (0..rows.lanes()).into_par_iter().step_by(band_rows).map(of_band).sum()
    }
}

/// The two axes of a section, which its reverse shares.
pub(crate) struct AxisPair {
    cutter: Cutter,
    section: Section,
    own: Axis,
    foe: Axis,
}

impl AxisPair {
    pub fn new(cutter: Cutter, section: Section) -> Self {
        let [own_cut, foe_cut] = cutter.cuts(section.slice);
        let (own, foe) = rayon::join(
            || Axis::new(cutter.variant, section.slice.mover, own_cut.segments(section.mover_part)),
            || Axis::new(cutter.variant, section.slice.foe, foe_cut.segments(section.foe_part)),
        );
        Self { cutter, section, own, foe }
    }

    pub fn of_unit(cutter: Cutter, unit: Unit) -> Self {
        Self::new(cutter, unit.first_section())
    }

    pub fn axes(&self) -> Axes<'_> {
        Axes { cutter: self.cutter, section: self.section, own: &self.own, foe: &self.foe }
    }

    /// Its section, and then the reverse unless that is the same.
    pub fn both_ways(&self) -> Vec<Axes<'_>> {
        let mut both = vec![self.axes(), self.axes().reversed()];
        both.dedup_by_key(|axes| axes.section);
        both
    }
}
