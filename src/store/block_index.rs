//! The index of a section of results in format 2, which leads from a cell to its block.
//!
//! It is read unchecked. All that it says of a block goes into that block's checksum, so a wrong index leads to an error,
//! and one checksum serves a whole probe.

use std::ops::Range;

use super::mapping::Mapping;
use super::milestones::Milestones;
use super::{Access, Miss};
use crate::codec::patches::PATCH_CELLS;
use crate::codec::spans::BLOCK_BYTES;
use crate::matrix::Cpu;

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
        (blocks > 0).then_some(Self { start, turned_at, directory_at, starts_at, index_end, blocks_at, end })
    }

    /// The bytes that a [`BlockIndex`] reads. It looks a little past the last start, and then ignores what it finds.
    pub fn index(&self) -> Range<usize> {
        self.turned_at..self.end.min(self.index_end + 4 * STARTS_AT_ONCE)
    }
}

/// The blocks among which the directory puts a cell.
#[derive(Clone, Copy)]
pub(super) struct Candidates {
    first: usize,
    /// How many follow that.
    later: usize,
}

#[derive(Debug)]
pub(super) struct BlockIndex {
    /// The file, or a copy of just this part. The offsets are in that.
    mapping: Mapping,
    turned_at: usize,
    directory_at: usize,
    starts_at: usize,
    last_block: usize,
    /// An entry of the directory serves 2 to this power cells.
    entry_bits: u8,
    /// Once it is preloaded.
    milestones: Option<Milestones>,
}

impl BlockIndex {
    pub fn new(file: Mapping, extent: &Extent, entry_bits: u8) -> Self {
        let Extent { turned_at, directory_at, starts_at, .. } = *extent;
        let last_block = (extent.end - extent.blocks_at) / BLOCK_BYTES - 1;
        Self { mapping: file, turned_at, directory_at, starts_at, last_block, entry_bits, milestones: None }
    }

    /// Reads a `copy` of the bytes of [`Extent::index`] from now on.
    pub fn move_to(&mut self, copy: Mapping) {
        self.mapping = copy;
        self.directory_at -= self.turned_at;
        self.starts_at -= self.turned_at;
        self.turned_at = 0;
        self.set_milestones();
    }

    /// This reads the directory, which should be in memory.
    pub fn set_milestones(&mut self) {
        let entries = (self.starts_at - self.directory_at) as u64 / 4 - 1;
        let block_of = |cell| self.candidates(cell, Access::Disk).map_or(0, |found| found.first as u32);
        self.milestones = Some(Milestones::new(entries << self.entry_bits, block_of));
    }

    /// A block near that of `cell`, if it can tell without waiting for memory. It asks for the starts around that.
    #[inline(always)]
    pub fn near(&self, cell: u64) -> Option<usize> {
        let block = self.milestones.as_ref()?.guess(cell);
        self.prefetch_starts(block.saturating_sub(STARTS_AT_ONCE / 2));
        Some(block)
    }

    #[inline(always)]
    fn prefetch_starts(&self, first: usize) {
        self.mapping.prefetch(self.starts_at + 4 * first);
        self.mapping.prefetch(self.starts_at + 4 * (first + STARTS_AT_ONCE));
    }

    pub fn is_in_memory(&self) -> bool {
        self.mapping.is_copy()
    }

    /// Asks for what a probe of `cell` reads first.
    #[inline(always)]
    pub fn prefetch(&self, cell: u64) {
        self.mapping.prefetch(self.turned_at + (cell / PATCH_CELLS) as usize / 8);
        self.mapping.prefetch(self.entry_at(cell));
    }

    /// Whether the patch of `cell` is turned.
    #[inline(always)]
    pub fn is_turned(&self, cell: u64, access: Access) -> Result<bool, Miss> {
        let patch = cell / PATCH_CELLS;
        let word = self.mapping.read(self.turned_at + patch as usize / 64 * 8, access)?;
        Ok(u64::from_le(word) >> (patch % 64) & 1 == 1)
    }

    /// The turned bits of 64 patches from `patch` on.
    #[inline(always)]
    pub fn turned_from(&self, patch: u64, access: Access) -> Result<u64, Miss> {
        let [low, high] = self.mapping.read(self.turned_at + patch as usize / 64 * 8, access)?;
        let both = u128::from(u64::from_le(high)) << 64 | u128::from(u64::from_le(low));
        Ok((both >> (patch % 64)) as u64)
    }

    #[inline(always)]
    fn entry_at(&self, cell: u64) -> usize {
        self.directory_at + 4 * (cell >> self.entry_bits) as usize
    }

    /// The candidates for any cell of the patch of `cell`, which exist whatever the directory says. It asks for their starts.
    #[inline(always)]
    pub fn candidates(&self, cell: u64, access: Access) -> Result<Candidates, Miss> {
        let entry: [u32; 2] = self.mapping.read(self.entry_at(cell), access)?;
        let last = self.last_block.min(u32::from_le(entry[1]) as usize);
        let first = last.min(u32::from_le(entry[0]) as usize);
        self.prefetch_starts(first);
        Ok(Candidates { first, later: last - first })
    }

    /// The first of the two `candidates` that `cell` would be nearest to if they were evenly spread.
    #[inline(always)]
    pub fn guess(&self, cell: u64, Candidates { first, later }: Candidates) -> usize {
        let cells_before = cell % (1 << self.entry_bits);
        first + ((later as u64 * cells_before) >> self.entry_bits) as usize
    }

    /// The last of the `candidates` that starts at or before `cell`.
    #[inline(always)]
    pub fn search(&self, cpu: Cpu, candidates: Candidates, cell: u64, access: Access) -> Result<usize, Miss> {
        // Starts keep their low 32 bits, which is enough to compare near ones.
        let cells_from = |start: u32| (cell as u32).wrapping_sub(u32::from_le(start)) as i32;
        let Candidates { mut first, mut later } = candidates;
        while later > STARTS_AT_ONCE {
            let half = later.div_ceil(2);
            let start = self.mapping.read(self.starts_at + 4 * (first + half), access)?;
            first += std::hint::select_unpredictable(cells_from(start) >= 0, half, 0);
            later -= half;
        }
        let mut starts = [0; STARTS_AT_ONCE];
        self.mapping.read_into(self.starts_at + 4 * (first + 1), access, &mut starts)?;
        let unreached = cpu.beyond(starts, cell as u32);
        Ok(first + (unreached.trailing_zeros() as usize).min(later))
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
