//! The hashes that one section gives to its table's digest, as `docs/verification.md` defines it.
//!
//! Leaves follow the segments of the index, which no unit splits, so neither the cut into units nor the codec has a
//! say in them.

use std::ops::Range;

use rayon::prelude::*;

use super::Sections;
use crate::index::{Cut, Section};
use crate::matrix::{BitMatrix, Grid, Simd, with_simd};
use crate::solver::{Axes, Planes};

/// The most rows in a leaf.
const LEAF_ROWS: usize = 512;

/// The hash of each leaf of a section, the leaves of its first rows first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Leaves(pub Vec<[u8; 32]>);

impl Leaves {
    /// `codes` have 0 in every cell that is not quiet. Both they and `distances` have the mover's lanes as rows.
    pub fn new(
        sections: &Sections,
        section: Section,
        codes: &[BitMatrix; 2],
        distances: Option<&Grid>,
    ) -> Self {
        let [mover, foe] = sections.cutter().cuts(section.slice);
        let down = rows_of_leaves(mover, section.mover_part);
        let across = segments(foe, section.foe_part);
        Self(with_simd!(sections.kernel, simd => hashes(simd, &down, &across, codes, distances)))
    }

    /// Those of a section of results, band by band. For some of the mover's lanes as rows, `band` gives the cells that are
    /// lost, those that are not won, and the quiet ones.
    pub fn in_bands<S: Simd>(simd: S, axes: Axes, band: impl Fn(Range<usize>) -> [BitMatrix; 3]) -> Self {
        let [mover, foe] = axes.cutter.cuts(axes.section.slice);
        let across = segments(foe, axes.section.foe_part);
        let band_rows = axes.bands()[0].len();
        let mut leaves = Vec::new();
        let down = rows_of_leaves(mover, axes.section.mover_part);
        for down in down.chunk_by(|above, below| above.start / band_rows == below.start / band_rows) {
            let lanes = down[0].start..down[down.len() - 1].end;
            let [lost, not_won, quiet] = band(lanes.clone());
            let codes = Planes::codes_of([lost, not_won]).map(|plane| plane.keep(&quiet, true));
            let down: Vec<_> =
                down.iter().map(|rows| rows.start - lanes.start..rows.end - lanes.start).collect();
            leaves.extend(hashes(simd, &down, &across, &codes, None));
        }
        Self(leaves)
    }
}

/// The hashes of the leaves whose rows are among `down`, and whose columns are among `across`.
fn hashes<S: Simd>(
    simd: S,
    down: &[Range<usize>],
    across: &[Range<usize>],
    codes: &[BitMatrix; 2],
    distances: Option<&Grid>,
) -> Vec<[u8; 32]> {
    let hash = |(words, lanes): &mut (Vec<u64>, Vec<[u16; 64]>), leaf: usize| {
        let rows = &down[leaf / across.len()];
        let columns = &across[leaf % across.len()];
        let columns = columns.start / 64..columns.end / 64;
        words.clear();
        for plane in codes {
            for row in rows.clone() {
                words.extend(plane.row(row)[columns.clone()].iter().map(|word| word.to_le()));
            }
        }
        let mut hasher = blake3::Hasher::new();
        if let Some(distances) = distances {
            copy_decisive(simd, distances, &codes[0], rows.clone(), columns, lanes);
            hasher.update(bytemuck::cast_slice(lanes));
        }
        hasher.update(bytemuck::cast_slice(words)).finalize().into()
    };
    (0..down.len() * across.len()).into_par_iter().map_init(Default::default, hash).collect()
}

fn rows_of_leaves(mover: Cut, part: u64) -> Vec<Range<usize>> {
    let of_segment = |lanes: Range<usize>| {
        lanes.clone().step_by(LEAF_ROWS).map(move |first| first..lanes.end.min(first + LEAF_ROWS))
    };
    segments(mover, part).into_iter().flat_map(of_segment).collect()
}

/// The lanes of each segment of a part, counted from its first.
fn segments(cut: Cut, part: u64) -> Vec<Range<usize>> {
    let start = |segment| (cut.index.first_lane(segment) - cut.first_lane(part)) as usize;
    cut.segments(part).map(|segment| start(segment)..start(segment + 1)).collect()
}

/// Sets `out` to some `rows` and `words` of `distances`, row by row, with 0 outside `decisive`.
fn copy_decisive<S: Simd>(
    simd: S,
    distances: &Grid,
    decisive: &BitMatrix,
    rows: Range<usize>,
    words: Range<usize>,
    out: &mut Vec<[u16; 64]>,
) {
    out.resize(rows.len() * words.len(), [0; 64]);
    simd.run(
        #[inline(always)]
        || {
            for (row, out) in rows.zip(out.chunks_exact_mut(words.len())) {
                for (word, lanes) in words.clone().zip(out) {
                    *lanes = distances.groups()[row * distances.width() + word];
                    simd.assign(lanes, !decisive.row(row)[word], 0);
                    lanes.iter_mut().for_each(|lane| *lane = lane.to_le());
                }
            }
        },
    );
}
