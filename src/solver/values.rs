//! Solved sections as the solver holds them: with captures, and turned for the side that has just moved, whose
//! placements are the rows. A move then only changes the row.

use std::ops::Range;
use std::sync::Arc;

use super::axis::Axes;
use super::needs::Window;
use crate::index::{Cutter, Section};
use crate::matrix::{BitMatrix, Grid, Pick, Simd};
use crate::store::TableError;

/// Results for the side whose placements are the columns, which is to move. Unused cells are 0 in both.
#[derive(Debug)]
pub(crate) struct Planes {
    pub lost: BitMatrix,
    /// Lost or drawn.
    pub not_won: BitMatrix,
}

impl Planes {
    /// `axes` are those of its section.
    pub fn counts(&self, Axes { own, foe, .. }: Axes) -> Counts {
        Counts { lost: foe.count(&self.lost, own), not_won: foe.count(&self.not_won, own) }
    }

    /// The low and high bits of each cell's code, with the mover's placements as rows.
    pub fn codes<S: Simd>(&self, simd: S) -> [BitMatrix; 2] {
        Self::codes_of([&self.lost, &self.not_won].map(|plane| plane.transposed(simd)))
    }

    /// The low and high bits of the codes of some cells, from those that are lost and those that are not won.
    pub fn codes_of([mut high, mut low]: [BitMatrix; 2]) -> [BitMatrix; 2] {
        for (low, high) in low.words_mut().iter_mut().zip(high.words_mut()) {
            *low = *high | !*low;
            *high = !*high;
        }
        [low, high]
    }

    /// Both planes in their order, with these `lanes` of the mover's as rows.
    pub fn band<S: Simd>(&self, simd: S, lanes: Range<usize>) -> [BitMatrix; 2] {
        let [rows, words] = [0..self.lost.rows(), lanes.start / 64..lanes.end / 64].map(|range| [range]);
        [&self.lost, &self.not_won]
            .map(|plane| plane.picked(Pick { rows: &rows, words: &words }).transposed(simd))
    }
}

/// What captures decide, with the mover's placements as rows.
#[derive(Debug)]
pub(crate) struct Captures {
    /// The positions without a capture.
    pub quiet: BitMatrix,
    pub won: BitMatrix,
    pub lost: BitMatrix,
}

impl Captures {
    /// The quiet cells, and the others.
    pub fn split(self) -> (BitMatrix, Decided) {
        (self.quiet, Decided { won: self.won, lost: self.lost })
    }
}

/// As those of [`Captures`].
#[derive(Clone, Debug)]
pub(crate) struct Decided {
    pub won: BitMatrix,
    pub lost: BitMatrix,
}

/// The cells of each of some [`Planes`] that statistics count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub lost: u64,
    pub not_won: u64,
}

/// For each cell, the [`score`] of the player who moves into it. Unused cells are 0.
pub(crate) type Gains = Grid;

/// [`Planes`] or [`Gains`].
pub(crate) trait Values: Send + Sync + Sized + 'static {
    /// A copy of `pick` alone.
    fn picked(&self, pick: Pick) -> Self;

    /// All of them, unless there is a `pick`.
    fn narrowed(self: Arc<Self>, pick: Option<Pick>) -> Arc<Self> {
        pick.map(|pick| Arc::new(self.picked(pick))).unwrap_or(self)
    }
}

impl Values for Planes {
    fn picked(&self, pick: Pick) -> Self {
        let (lost, not_won) = rayon::join(|| self.lost.picked(pick), || self.not_won.picked(pick));
        Self { lost, not_won }
    }
}

impl Values for Gains {
    fn picked(&self, pick: Pick) -> Self {
        Self::picked(self, pick)
    }
}

/// Gives the values of a section that captures lead to, [narrowed](Values::narrowed) to a pick.
pub(crate) trait Fetch<T>: Fn(Section, Option<Pick>) -> Result<Arc<T>, TableError> {}

impl<T, F: Fn(Section, Option<Pick>) -> Result<Arc<T>, TableError>> Fetch<T> for F {}

/// A result with its dtw as one number, which is higher when it is better for its owner. A loss is its plies.
pub(crate) mod score {
    pub const DRAW: u16 = 0x8000;

    #[inline(always)]
    pub fn win(plies: u16) -> u16 {
        plies.wrapping_neg()
    }

    /// The dtw of a score that is not a draw.
    #[inline(always)]
    pub fn plies(score: u16) -> u16 {
        score.min(score.wrapping_neg())
    }

    /// The opponent's score one ply earlier. It is never 0.
    #[inline(always)]
    pub fn before(score: u16) -> u16 {
        score.wrapping_neg().wrapping_add(u16::from(score > DRAW)).wrapping_sub(u16::from(score < DRAW))
    }
}

/// The sections of a [`Window`], held in memory.
#[derive(Debug)]
pub(super) struct View<T> {
    /// The first lane of each part, and the end of the last.
    row_starts: Vec<u64>,
    column_starts: Vec<u64>,
    /// `None` stands for a section that is being solved, or is not needed.
    sections: Vec<Option<Arc<T>>>,
}

impl<T> View<T> {
    pub fn fetch(
        cutter: Cutter,
        window: &Window,
        fetch: impl Fn(Section) -> Result<Option<Arc<T>>, TableError>,
    ) -> Result<Self, TableError> {
        let [mover, _] = cutter.cuts(window.slice);
        Ok(Self {
            row_starts: window.row_starts(cutter),
            column_starts: (window.mover_parts.start..=window.mover_parts.end)
                .map(|part| mover.first_lane(part))
                .collect(),
            sections: window.sections().map(fetch).collect::<Result<_, _>>()?,
        })
    }

    pub fn row_starts(&self) -> &[u64] {
        &self.row_starts
    }

    pub fn row_parts(&self) -> usize {
        self.row_starts.len() - 1
    }

    /// The part that holds the row `lane`.
    #[inline(always)]
    pub fn row_part(&self, lane: u64) -> usize {
        part_of(&self.row_starts, lane)
    }

    /// The part that holds the column `lane`, and the word within it.
    #[inline(always)]
    pub fn column(&self, lane: u64) -> (usize, usize) {
        let part = part_of(&self.column_starts, lane);
        (part, ((lane - self.column_starts[part]) / 64) as usize)
    }

    #[inline(always)]
    pub fn section(&self, row_part: usize, column_part: usize) -> Option<&T> {
        self.sections[row_part * (self.column_starts.len() - 1) + column_part].as_deref()
    }
}

/// A lane outside the view gives an index that is out of bounds wherever it is used.
#[inline(always)]
pub(super) fn part_of(starts: &[u64], lane: u64) -> usize {
    starts.iter().take_while(|&&start| start <= lane).count().wrapping_sub(1)
}
