//! The *sketch* of a preloaded section of results: the lines that have no win, no loss, or nothing else.
//!
//! It takes a fortieth of the memory of all cells at two bits each. Where one side is a piece ahead, as after most captures,
//! it answers four lookups in five, each with one read from memory and no scan.

use std::array::from_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::TableError;
use super::placed_blocks::PlacedBlocks;
use crate::codec::patches::PATCH_CELLS;
use crate::codec::spans::{PatchSketch, Survey};
use crate::game::{Outcome, Window};
use crate::matrix::{AtomicWords, prefetch};

const PATCH_WORDS: usize = size_of::<PatchSketch>() / 8;
/// Patches are surveyed this many at a time.
const BATCH_PATCHES: usize = 512;

/// Memory for many sketches, in one piece so that they share huge pages.
pub(crate) struct SketchRoom {
    words: Arc<AtomicWords>,
    used: usize,
}

impl SketchRoom {
    pub fn new(bytes: usize) -> Self {
        Self { words: Arc::new(AtomicWords::zeroed(bytes / 8)), used: 0 }
    }
}

#[derive(Debug)]
pub(super) struct Sketch {
    words: Arc<AtomicWords>,
    first: usize,
}

impl Sketch {
    pub fn memory_bytes(blocks: &PlacedBlocks) -> usize {
        blocks.patches() * size_of::<PatchSketch>()
    }

    /// Sketches `blocks`, unless too little `room` is left.
    pub fn new(blocks: &PlacedBlocks, room: &mut SketchRoom) -> Result<Option<Self>, TableError> {
        let first = room.used;
        let Some(words) = room.words[first..].get(..blocks.patches() * PATCH_WORDS) else { return Ok(None) };
        room.used += words.len();
        for (number, batch) in words.as_chunks::<PATCH_WORDS>().0.chunks(BATCH_PATCHES).enumerate() {
            let mut survey = Survey::new(batch.len());
            let turned = blocks.each_block(
                blocks.cpu,
                number * BATCH_PATCHES,
                batch.len(),
                #[inline(always)]
                |payload, spans| survey.append(payload, spans),
            )?;
            for (words, patch) in batch.iter().zip(survey.finish(turned)) {
                let values: [u64; PATCH_WORDS] = bytemuck::cast(patch);
                words.iter().zip(values).for_each(|(word, value)| word.store(value, Relaxed));
            }
        }
        Ok(Some(Self { words: room.words.clone(), first }))
    }

    #[inline(always)]
    fn place(&self, cell: u64) -> usize {
        self.first + (cell / PATCH_CELLS) as usize * PATCH_WORDS
    }

    #[inline(always)]
    pub fn prefetch(&self, cell: u64) {
        prefetch(&self.words, self.place(cell), PATCH_WORDS);
    }

    /// The result of a `cell` as far as the window asks, or else the part of the window that is still in question.
    #[inline(always)]
    pub fn result(&self, cell: u64, [floor, ceiling]: Window) -> Result<Outcome, Window> {
        let words = &self.words[self.place(cell)..][..PATCH_WORDS];
        let patch: PatchSketch =
            bytemuck::cast::<[u64; PATCH_WORDS], _>(from_fn(|word| words[word].load(Relaxed)));
        let [worst, best] = patch.bounds(cell);
        let open = [floor.max(worst), ceiling.min(best)];
        if open[0] < open[1] { Err(open) } else { Ok(open[0].min(best)) }
    }
}
