//! The order in which the tiles of a unit are solved.

use crate::solver::axis::Axis;

/// Each side reads a narrow piece of many rows. Going through so many segments of each army in turn, both find the
/// pages and the edges of their pieces still in the cache.
const BLOCK_SEGMENTS: usize = 4;

/// The segments of each tile. A man's move leads to an earlier segment, so each comes after those that it needs.
pub(in crate::solver) fn tiles(own: &Axis, foe: &Axis) -> impl Iterator<Item = [usize; 2]> + use<> {
    let [segments, foe_segments] = [own, foe].map(Axis::segment_count);
    (0..segments).step_by(BLOCK_SEGMENTS).flat_map(move |first| {
        let block = first..segments.min(first + BLOCK_SEGMENTS);
        (0..foe_segments)
            .flat_map(move |foe_segment| block.clone().map(move |segment| [segment, foe_segment]))
    })
}
