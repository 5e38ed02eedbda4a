//! A preloaded section of results, expanded to two bits a cell so that a probe has nothing to search or scan.
//!
//! A *line* is 64 cells of a patch. Those that are all of the patch's common result are left out. The rest take
//! several times the memory of the file, so this is done only where the cache has room to spare.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use super::TableError;
use super::arena::{Arena, Plot};
use super::placed_blocks::PlacedBlocks;
use crate::codec::patches::{PATCH_CELLS, turned_if};
use crate::codec::{Pair, outcome_at, uniform_pair};
use crate::game::Outcome;
use crate::index::Word;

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
    /// The patches and then the lines, which have two words each.
    plot: Plot,
}

impl Expanded {
    /// What it takes if it keeps every line.
    pub fn most_bytes(blocks: &PlacedBlocks) -> usize {
        size_of::<Pair>().saturating_mul(blocks.patches() * (1 + 64) + UNIFORM_LINES.len())
    }

    /// Expands `blocks`, unless the `arena` has too little room.
    pub fn new(blocks: &PlacedBlocks, arena: &mut Arena) -> Result<Option<Self>, TableError> {
        let patch_count = blocks.patches();
        let mut patches = Vec::new();
        let mut lines = UNIFORM_LINES.to_vec();
        let fits = |lines: &[Pair]| {
            2 * (patch_count + lines.len()) <= arena.free_words() && u32::try_from(lines.len()).is_ok()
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
        let plot = arena.plot();
        arena.push(bytemuck::cast_slice(&patches));
        arena.push(lines.as_flattened());
        Ok(Some(Self { patch_count, plot }))
    }

    /// The place in the plot of the line that has a `cell`, and the cell's bit.
    #[inline(always)]
    fn place(&self, cell: u64) -> (usize, usize) {
        let patch: Patch = bytemuck::cast(self.plot.item::<2>((cell / PATCH_CELLS) as usize));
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
        outcome_at(self.plot.item(line), bit)
    }

    /// Asks for what a probe of `cell` reads first.
    #[inline(always)]
    pub fn prefetch_place(&self, cell: u64) {
        self.plot.prefetch::<2>((cell / PATCH_CELLS) as usize);
    }

    /// Asks for the line that has `cell`.
    #[inline(always)]
    pub fn prefetch_cell(&self, cell: u64) {
        self.plot.prefetch::<2>(self.place(cell).0);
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
