//! The index of a section of results in format 2, which leads from a cell to its block.
//!
//! It is read unchecked. All that it says of a block goes into that block's checksum, so a wrong index leads to an error,
//! and one checksum serves a whole probe.

use std::ops::Range;

use super::mapping::Mapping;
use super::{Access, Miss};
use crate::codec::patches::{PATCH_BITS, PATCH_CELLS};
use crate::codec::spans::BLOCK_BYTES;

/// The starts that a search compares at once.
const STARTS_AT_ONCE: usize = 16;

/// Where the pieces of a section lie in its file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// Zeros come first, up to a multiple of 8.
    pub start: usize,
    pub turned_at: usize,
    pub directory_at: usize,
    pub starts_at: usize,
    /// Zeros follow the index, up to a multiple of [`BLOCK_BYTES`].
    pub index_end: usize,
    pub blocks_at: usize,
    pub end: usize,
}

impl Extent {
    /// That of a section of `cells` in so many `blocks`, with a directory entry for each 2 to the power `entry_bits`.
    pub fn new(start: usize, cells: u64, entry_bits: u8, blocks: usize) -> Option<Self> {
        // The word after the last lets a window start at any patch.
        let turned_words = usize::try_from((cells / PATCH_CELLS).div_ceil(64) + 1).ok()?;
        let entries = usize::try_from(cells.div_ceil(1 << entry_bits) + 1).ok()?;
        let turned_at = start.checked_next_multiple_of(8)?;
        let directory_at = turned_at.checked_add(turned_words.checked_mul(8)?)?;
        let starts_at = directory_at.checked_add(entries.checked_mul(4)?)?;
        let index_end = starts_at.checked_add(blocks.checked_add(1)?.checked_mul(4)?)?;
        let blocks_at = index_end.checked_next_multiple_of(BLOCK_BYTES)?;
        let end = blocks_at.checked_add(blocks.checked_mul(BLOCK_BYTES)?)?;
        Some(Self { start, turned_at, directory_at, starts_at, index_end, blocks_at, end })
    }

    /// The bytes that a [`BlockIndex`] reads. It looks a little past the last start, and then ignores what it finds.
    pub fn index(&self) -> Range<usize> {
        self.turned_at..self.end.min(self.index_end + 4 * STARTS_AT_ONCE)
    }
}

#[derive(Debug)]
pub(super) struct BlockIndex {
    /// The file, or a copy of just this part. The offsets are in that.
    mapping: Mapping,
    turned_at: usize,
    directory_at: usize,
    starts_at: usize,
    /// An entry of the directory serves 2 to this power patches.
    patch_bits: u8,
}

impl BlockIndex {
    pub fn new(file: Mapping, extent: &Extent, entry_bits: u8) -> Self {
        let Extent { turned_at, directory_at, starts_at, .. } = *extent;
        Self { mapping: file, turned_at, directory_at, starts_at, patch_bits: entry_bits - PATCH_BITS }
    }

    /// Reads a `copy` of the bytes of [`Extent::index`] from now on.
    pub fn move_to(&mut self, copy: Mapping) {
        self.mapping = copy;
        self.directory_at -= self.turned_at;
        self.starts_at -= self.turned_at;
        self.turned_at = 0;
    }

    pub fn is_in_memory(&self) -> bool {
        self.mapping.is_copy()
    }

    /// Asks for what a probe of `patch` reads first.
    #[inline(always)]
    pub fn prefetch(&self, patch: u64) {
        self.mapping.prefetch(self.turned_at + patch as usize / 8);
        self.mapping.prefetch(self.entry_at(patch));
    }

    /// The turned bits of 64 patches from `patch` on.
    #[inline(always)]
    pub fn turned_from(&self, patch: u64, access: Access) -> Result<u64, Miss> {
        let [low, high] = self.mapping.read(self.turned_at + patch as usize / 64 * 8, access)?;
        let both = u128::from(u64::from_le(high)) << 64 | u128::from(u64::from_le(low));
        Ok((both >> (patch % 64)) as u64)
    }

    #[inline(always)]
    fn entry_at(&self, patch: u64) -> usize {
        self.directory_at + 4 * (patch >> self.patch_bits) as usize
    }

    /// The first and the last block in which the directory puts cells of `patch`. It asks for their starts.
    #[inline(always)]
    pub fn entry(&self, patch: u64, access: Access) -> Result<[usize; 2], Miss> {
        let [first, last] = self.mapping.read(self.entry_at(patch), access)?;
        let first = u32::from_le(first) as usize;
        let starts_at = self.starts_at.wrapping_add(first.wrapping_mul(4));
        self.mapping.prefetch(starts_at);
        self.mapping.prefetch(starts_at.wrapping_add(4 * STARTS_AT_ONCE));
        Ok([first, u32::from_le(last) as usize])
    }

    /// The one of its `candidates` that `patch` would be in if they were evenly spread.
    #[inline(always)]
    pub fn guess(&self, patch: u64, candidates: &Range<usize>) -> usize {
        let patches_before = patch as usize % (1 << self.patch_bits);
        let half_blocks = (candidates.len() - 1).wrapping_mul(2 * patches_before + 1) >> self.patch_bits;
        candidates.start + half_blocks.div_ceil(2)
    }

    /// The last of the `candidates` that starts at or before `cell`.
    #[inline(always)]
    pub fn search(&self, candidates: Range<usize>, cell: u64, access: Access) -> Result<usize, Miss> {
        // Starts keep their low 32 bits, which is enough to compare near ones.
        let is_reached = |start: u32| (cell as u32).wrapping_sub(u32::from_le(start)) as i32 >= 0;
        let mut first = candidates.start;
        let mut count = candidates.len();
        while count > STARTS_AT_ONCE + 1 {
            let middle = first + count / 2;
            let [start] = self.mapping.read(self.starts_at + 4 * middle, access)?;
            first = std::hint::select_unpredictable(is_reached(start), middle, first);
            count -= count / 2;
        }
        let later: [u32; STARTS_AT_ONCE] = self.mapping.read(self.starts_at + 4 * (first + 1), access)?;
        let mut unreached = 0u32;
        for (number, start) in later.into_iter().enumerate() {
            unreached |= u32::from(!is_reached(start)) << number;
        }
        Ok(first + (unreached.trailing_zeros() as usize).min(count - 1))
    }

    /// The cells of the block that has this `number`, which is said to hold `cell`.
    #[inline(always)]
    pub fn cells_of(&self, number: usize, cell: u64, access: Access) -> Result<Range<u64>, Miss> {
        let [start, end] = self.mapping.read(self.starts_at + 4 * number, access)?;
        let cells_before = (cell as u32).wrapping_sub(u32::from_le(start));
        let cells_from = u32::from_le(end).wrapping_sub(cell as u32);
        Ok(cell.saturating_sub(cells_before.into())..cell + u64::from(cells_from))
    }
}
