//! Coding a stretch of a section, eight patches at a time.

use std::ops::Range;

use bytemuck::Zeroable;

use super::listing::{Lister, PATCH_SPANS, Workspace};
use super::packing::Packer;
use super::patches::{Cells, Later, Patches};
use super::{LOSSES, SPAN_CELLS, WINS};
use crate::codec::Blocks;
use crate::codec::patches::{Numbering, PATCH_CELLS};
use crate::matrix::{Aligned, Simd};

/// The blocks of some `patches`, and the first cell of each. It sets a bit of `turned` for each patch that it turns.
pub(super) fn encode_stretch<S: Simd>(
    simd: S,
    cells: &Cells,
    numbering: Numbering,
    patches: Range<usize>,
    turned: &mut [u64],
) -> (Blocks, Vec<u64>) {
    let first_cell = patches.start as u64 * PATCH_CELLS;
    let packer = simd.run(
        #[inline(always)]
        || pack(simd, cells, numbering, patches, turned),
    );
    (packer.blocks, packer.starts.into_iter().map(|span| first_cell + u64::from(span) * SPAN_CELLS).collect())
}

#[inline(always)]
fn pack<S: Simd>(
    simd: S,
    cells: &Cells,
    numbering: Numbering,
    patches: Range<usize>,
    turned: &mut [u64],
) -> Packer {
    let [loaded, spare] = &mut Aligned([Patches::zeroed(); 2]).0;
    let workspace = &mut Workspace::zeroed();
    let width = numbering.width(cells.exact.width());
    let has_capped = cells.capped.is_some();
    let mut listers = [WINS, LOSSES].map(Lister::new);
    let mut packer = Packer::default();
    for first in (0..patches.len()).step_by(8) {
        let count = 8.min(patches.len() - first);
        let eight = patches.start + first..patches.start + first + count;
        let later = Later::new(cells, width, eight.start);
        loaded.load(cells, width, eight);
        let differs = loaded.differ_from(listers.each_ref().map(|lister| lister.background));
        if differs == [false; 2] {
            later.ask_for_all();
            continue;
        }
        if numbering == Numbering::Squares {
            let turns = loaded.turn_where_shorter(simd, spare, has_capped, &later);
            for (patch, turns) in (first..first + count).zip(turns.0) {
                turned[patch / 64] |= turns & 1 << (patch % 64);
            }
        }
        loaded.line_up(simd, spare, has_capped);
        for plane in [WINS, LOSSES].into_iter().filter(|&plane| differs[plane]) {
            let first_span = (first * PATCH_SPANS) as u32;
            simd.run(
                #[inline(always)]
                || {
                    listers[plane].list(
                        simd,
                        (spare, count),
                        first_span,
                        workspace,
                        &mut packer.waiting[plane],
                    )
                },
            );
        }
        packer.pack(simd, patches.len(), turned, false);
    }
    packer.pack(simd, patches.len(), turned, true);
    packer
}
