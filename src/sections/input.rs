//! What a section is read as.

use std::ops::Range;

use crate::index::{Crownings, Cutter, Section};
use crate::solver::needs::Rows;
use crate::store::Metric;

/// A section that a task reads, and the metric in which it reads it: never dtc, which nothing is built on.
pub(crate) type Input = (Section, Metric);

/// Some rows of an input, which are cached apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Read(pub Input, pub Rows);

impl Read {
    /// Its rows among those of the section.
    pub(super) fn rows(self, cutter: Cutter) -> Vec<Range<usize>> {
        let Self((section, _), rows) = self;
        let [_, moved] = cutter.cuts(section.slice);
        let all = 0..moved.lanes(section.foe_part).count();
        match rows {
            Rows::All => vec![all],
            Rows::Crownings => {
                Crownings::new(cutter.variant, section.slice.foe).lanes(moved.segments(section.foe_part))
            }
        }
    }
}

impl From<Input> for Read {
    fn from(input: Input) -> Self {
        Self(input, Rows::All)
    }
}

/// How much of a section is known. Whatever wants the first can take the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Form {
    /// Its captures and what its file holds, but not the cells that take a search of one ply.
    Stored,
    Whole,
}

/// The memory that a solved section takes as an input.
pub(crate) fn held_bytes(cells: u128, metric: Metric) -> u128 {
    if metric == Metric::Dtw { cells * 2 } else { cells / 4 }
}
