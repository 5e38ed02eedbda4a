//! What a section is read as.

use crate::index::Section;
use crate::solver::needs::Rows;
use crate::store::Metric;

/// A section that a task reads, and the metric in which it reads it: never dtc, which nothing is built on.
pub(crate) type Input = (Section, Metric);

/// Some rows of an input, which are cached apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Read(pub Input, pub Rows);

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
