//! Finding the runs of a stretch of a section, patch by patch.

use std::ops::Range;

use bytemuck::Zeroable;

use super::patches::{Cells, Patches};
use super::starts::{Changes, Starts};
use super::writer::Writer;
use crate::codec::Blocks;
use crate::codec::patches::{Numbering, PATCH_CELLS};
use crate::matrix::{Aligned, Chunk, Simd};

/// The blocks of some `patches`, and the first cell of each. It sets a bit of `turned` for each patch that it turns.
pub(super) fn encode_stretch<S: Simd>(
    simd: S,
    cells: &Cells,
    numbering: Numbering,
    patches: Range<usize>,
    turned: &mut [u64],
) -> (Blocks, Vec<u64>) {
    simd.run(
        #[inline(always)]
        || find_runs(simd, cells, numbering, patches, turned),
    )
}

#[inline(always)]
fn find_runs<S: Simd>(
    simd: S,
    cells: &Cells,
    numbering: Numbering,
    patches: Range<usize>,
    turned: &mut [u64],
) -> (Blocks, Vec<u64>) {
    // The cell after the last needed one.
    let mut free_from = patches.start as u64 * PATCH_CELLS;
    let mut writer = Writer::new(free_from);
    let [loaded, spare] = &mut Aligned([Patches::zeroed(); 2]).0;
    let changes = &mut Aligned(Changes::zeroed()).0;
    let starts = &mut Aligned(Starts::zeroed()).0;
    for first in patches.clone().step_by(8) {
        let eight = first..patches.end.min(first + 8);
        loaded.load(cells, numbering.width(cells.exact.width()), eight.clone());
        let is_one_run = loaded.all_have(writer.current);
        let mut turns = Chunk::ZERO;
        if !is_one_run {
            if numbering == Numbering::Squares {
                turns = loaded.turn_where_shorter(simd, spare, cells.capped.is_some());
            }
            if cells.capped.is_some() {
                loaded.lower_capped();
            }
            changes.find(loaded);
        }
        for (lane, patch) in eight.enumerate() {
            let lane = lane % 8;
            let first_cell = patch as u64 * PATCH_CELLS;
            if turns.0[lane] != 0 {
                turned[(patch - patches.start) / 64] |= 1 << (patch % 64);
                writer.prepare_to_turn(patch as u64);
            }
            if !is_one_run {
                changes.join(loaded, lane, writer.current);
                starts.list(simd, changes, loaded, lane);
                writer.write(simd, starts, first_cell, free_from);
            }
            if let Some(row) = (0..64).rfind(|&row| loaded.needed(row, lane) != 0) {
                free_from = first_cell + 64 * row as u64 + u64::from(loaded.needed(row, lane).ilog2()) + 1;
            }
        }
    }
    writer.finish(patches.end as u64 * PATCH_CELLS)
}
