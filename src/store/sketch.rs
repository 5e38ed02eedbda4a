//! The *sketch* of a preloaded section of results: the lines that have no win, no loss, or nothing else.
//!
//! It takes a fortieth of the memory of all cells at two bits each. Where one side is a piece ahead, as after most captures,
//! it answers most lookups, each with one read from memory and no scan.

use super::TableError;
use super::arena::{Arena, Plot};
use super::placed_blocks::PlacedBlocks;
use crate::codec::patches::PATCH_CELLS;
use crate::codec::spans::{PatchSketch, Survey};
use crate::game::{Outcome, Window};

const PATCH_WORDS: usize = size_of::<PatchSketch>() / 8;
/// Patches are surveyed this many at a time.
const BATCH_PATCHES: usize = 512;

#[derive(Debug)]
pub(super) struct Sketch(Plot);

impl Sketch {
    pub fn memory_bytes(blocks: &PlacedBlocks) -> usize {
        blocks.patches() * size_of::<PatchSketch>()
    }

    /// Sketches `blocks`, unless the `arena` has too little room.
    pub fn new(blocks: &PlacedBlocks, arena: &mut Arena) -> Result<Option<Self>, TableError> {
        if arena.free_words() < blocks.patches() * PATCH_WORDS {
            return Ok(None);
        }
        let plot = arena.plot();
        for first in (0..blocks.patches()).step_by(BATCH_PATCHES) {
            let patches = BATCH_PATCHES.min(blocks.patches() - first);
            let mut survey = Survey::new(patches);
            let turned = blocks.each_block(
                blocks.cpu,
                first,
                patches,
                #[inline(always)]
                |payload, spans| survey.append(payload, spans),
            )?;
            survey
                .finish(turned)
                .for_each(|patch| arena.push(&bytemuck::cast::<_, [u64; PATCH_WORDS]>(patch)));
        }
        Ok(Some(Self(plot)))
    }

    #[inline(always)]
    pub fn prefetch(&self, cell: u64) {
        self.0.prefetch::<PATCH_WORDS>((cell / PATCH_CELLS) as usize);
    }

    /// The result of a `cell` as far as the window asks, or else the part of the window that is still in question.
    #[inline(always)]
    pub fn result(&self, cell: u64, [floor, ceiling]: Window) -> Result<Outcome, Window> {
        let patch: PatchSketch = bytemuck::cast(self.0.item::<PATCH_WORDS>((cell / PATCH_CELLS) as usize));
        let [worst, best] = patch.bounds(cell);
        let open = [floor.max(worst), ceiling.min(best)];
        if open[0] < open[1] { Err(open) } else { Ok(open[0].min(best)) }
    }
}
