//! A preloaded section of results, expanded to two bits a cell so that a probe has nothing to search or scan.
//!
//! A *line* is 64 cells of a patch. Those that are all of the patch's common result are left out. The rest take
//! several times the memory of the file, so this is done only where the cache has room to spare.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use super::TableError;
use super::placed_blocks::PlacedBlocks;
use crate::codec::patches::{PATCH_CELLS, turned_if};
use crate::codec::{Pair, outcome_at, uniform_pair};
use crate::game::Outcome;
use crate::index::Word;
use crate::matrix::{Words, prefetch};

/// Patches are decoded this many at a time.
const BATCH_PATCHES: usize = 64;
/// The first three lines are each all of one result, and stand for those that are left out.
const UNIFORM_LINES: [Pair; 3] =
    [uniform_pair(Outcome::Loss), uniform_pair(Outcome::Draw), uniform_pair(Outcome::Win)];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Patch {
    /// A bit for each line that is kept, and the place of the first.
    kept: u64,
    first: u32,
    /// The place of the line that stands for the others.
    common: u16,
    /// 1 if it is turned.
    turned: u16,
}

#[derive(Debug)]
pub(super) struct Expanded {
    patch_count: usize,
    /// The patches and then the lines, in one piece so that they share huge pages.
    words: Words,
}

impl Expanded {
    /// Expands `blocks`, unless that would take more than `most_bytes`.
    pub fn new(blocks: &PlacedBlocks, most_bytes: usize) -> Result<Option<Self>, TableError> {
        let patch_count = blocks.patches();
        let mut patches = Vec::new();
        let mut lines = UNIFORM_LINES.to_vec();
        let words = |lines: &[Pair]| 2 * (patch_count + lines.len());
        let fits = |lines: &[Pair]| {
            Words::memory_bytes(words(lines)) <= most_bytes && u32::try_from(lines.len()).is_ok()
        };
        let mut batch = vec![[[0; 2]; 64]; BATCH_PATCHES];
        for first in (0..patch_count).step_by(BATCH_PATCHES) {
            if !fits(&lines) {
                break;
            }
            let batch = &mut batch[..BATCH_PATCHES.min(patch_count - first)];
            let turned = blocks.decode(blocks.cpu, first, batch.as_flattened_mut())?;
            for (patch, is_turned) in batch.iter().zip(turned) {
                patches.push(keep_lines(patch, is_turned, &mut lines));
            }
        }
        if !fits(&lines) {
            return Ok(None);
        }
        let mut words = Words::zeroed(words(&lines));
        let (for_patches, for_lines) = words.split_at_mut(2 * patch_count);
        for_patches.copy_from_slice(bytemuck::cast_slice(&patches));
        for_lines.copy_from_slice(lines.as_flattened());
        Ok(Some(Self { patch_count, words }))
    }

    pub fn memory_bytes(&self) -> usize {
        Words::memory_bytes(self.words.len())
    }

    #[inline(always)]
    fn pairs(&self) -> &[Pair] {
        self.words.as_chunks().0
    }

    /// The place among [`Expanded::pairs`] of the line that has a `cell`, and the cell's bit.
    #[inline(always)]
    fn place(&self, cell: u64) -> (usize, usize) {
        let patch: Patch = bytemuck::cast(self.pairs()[(cell / PATCH_CELLS) as usize]);
        let cell = (turned_if(patch.turned != 0, cell) % PATCH_CELLS) as usize;
        let line = cell / 64;
        let if_kept = patch.first as usize + patch.kept.count_below(line);
        let place = select_unpredictable(patch.kept >> line & 1 == 1, if_kept, patch.common.into());
        (self.patch_count + place, cell % 64)
    }

    /// The result that is stored in a `cell`, which is numbered as if no patch were turned.
    #[inline(always)]
    pub fn result(&self, cell: u64) -> Outcome {
        let (line, bit) = self.place(cell);
        outcome_at(self.pairs()[line], bit)
    }

    /// Asks for what a probe of `cell` reads first.
    #[inline(always)]
    pub fn prefetch_place(&self, cell: u64) {
        prefetch(self.pairs(), (cell / PATCH_CELLS) as usize, 1);
    }

    /// Asks for the line that has `cell`.
    #[inline(always)]
    pub fn prefetch_cell(&self, cell: u64) {
        prefetch(self.pairs(), self.place(cell).0, 1);
    }
}

/// Adds those lines of `patch` to `lines` that differ from its most common uniform one.
fn keep_lines(patch: &[Pair; 64], is_turned: bool, lines: &mut Vec<Pair>) -> Patch {
    let differing: [u64; 3] = UNIFORM_LINES.map(|uniform| {
        patch.iter().enumerate().fold(0, |bits, (number, line)| bits | u64::from(*line != uniform) << number)
    });
    let common = (0..3).min_by_key(|&common| differing[common].count_ones()).unwrap_or(0);
    let first = lines.len() as u32;
    lines.extend(differing[common].indices().map(|number| patch[number]));
    Patch { kept: differing[common], first, common: common as u16, turned: is_turned.into() }
}
