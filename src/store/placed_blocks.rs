//! Blocks that each have the same number of bytes, and so are found by their cells: the results of format 2.
//!
//! The index is read from the file unchecked. All that it says of a block goes into that block's checksum, so a
//! wrong index leads to an error, and one checksum serves a whole probe.

use std::ops::Range;

use super::checksum::Seal;
use super::mapping::Mapping;
use super::{Access, Damage, Miss, TableError};
use crate::codec::huffman::{BLOCK_BYTES, Milestones, Payload, TURNED_WINDOW};
use crate::codec::patches::{PATCH_BITS, PATCH_CELLS, patch_of, place_in_patch};
use crate::codec::{Pair, mark_change, spread_changes};
use crate::game::Outcome;
use crate::matrix::{Cpu, prefetch};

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
}

#[derive(Debug)]
pub(super) struct PlacedBlocks {
    pub extent: Extent,
    pub count: usize,
    pub cells: u64,
    /// Of the matrix that is cut into patches.
    pub columns: u64,
    pub entry_bits: u8,
    pub seal: Seal,
    /// The CRC-32C of the index. Only a check of the whole file needs it.
    pub index_checksum: u32,
    /// By block, or none at all.
    pub milestones: Box<[Milestones]>,
}

/// What the index says of a cell. Nothing has checked it yet.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    cell: u64,
    block: usize,
    is_turned: bool,
}

/// A block whose checksum holds.
pub(crate) struct PlacedBlock {
    pub cells: Range<u64>,
    /// The turned bits from its first patch on.
    turned: u64,
    pub payload: Payload,
    /// Whether it had been read before.
    was_in_memory: bool,
}

impl PlacedBlock {
    /// Whether `patch`, which it has cells of, is turned.
    #[inline(always)]
    pub fn is_turned(&self, patch: u64) -> bool {
        let after_first = patch - self.cells.start / PATCH_CELLS;
        after_first < TURNED_WINDOW && self.turned >> after_first & 1 == 1
    }
}

impl PlacedBlocks {
    /// The result that is stored at a row and a column, and whether its block had been read before.
    #[inline(always)]
    pub fn result(
        &self,
        mapping: &Mapping,
        cpu: Cpu,
        at: [u64; 2],
        access: Access,
    ) -> Result<(Outcome, bool), Miss> {
        let candidates = self.candidates(mapping, patch_of(at, self.columns), access)?;
        self.read(mapping, cpu, self.spot(mapping, at, candidates, access)?, access)
    }

    /// Asks for what [`PlacedBlocks::candidates`] and [`PlacedBlocks::spot`] read first.
    #[inline(always)]
    pub fn prefetch_index(&self, mapping: &Mapping, patch: u64) {
        mapping.prefetch(self.extent.turned_at + patch as usize / 8);
        mapping.prefetch(self.entry_at(patch));
    }

    /// Where the index puts the cell at a row and a column, among its `candidates`. It asks for that block.
    #[inline(always)]
    pub fn spot(
        &self,
        mapping: &Mapping,
        at: [u64; 2],
        candidates: Range<usize>,
        access: Access,
    ) -> Result<Spot, Miss> {
        let patch = patch_of(at, self.columns);
        let is_turned = self.turned_from(mapping, patch, access)? & 1 == 1;
        let cell = patch * PATCH_CELLS + place_in_patch(at, is_turned);
        let block = self.search(mapping, candidates, cell);
        self.prefetch_block(mapping, block);
        Ok(Spot { cell, block, is_turned })
    }

    /// As [`PlacedBlocks::result`], once the `spot` is known.
    #[inline(always)]
    pub fn read(
        &self,
        mapping: &Mapping,
        cpu: Cpu,
        spot: Spot,
        access: Access,
    ) -> Result<(Outcome, bool), Miss> {
        let block = self.block(mapping, cpu, spot.block, spot.cell, access)?;
        if block.is_turned(spot.cell / PATCH_CELLS) != spot.is_turned {
            return Err(mapping.fault(self.extent.turned_at, Damage::Checksum).into());
        }
        let cells_before = (spot.cell - block.cells.start) as u32;
        Ok((block.payload.result(cells_before, self.milestones.get(spot.block)), block.was_in_memory))
    }

    #[inline(always)]
    fn prefetch_block(&self, mapping: &Mapping, number: usize) {
        let at = self.extent.blocks_at + number * BLOCK_BYTES;
        (at..at + BLOCK_BYTES).step_by(64).for_each(|line| mapping.prefetch(line));
        if !self.milestones.is_empty() {
            prefetch(&self.milestones, number, 2);
        }
    }

    pub fn milestone_bytes(&self) -> usize {
        self.count * size_of::<Milestones>()
    }

    /// Works out the milestones of a `copy`, whose bytes never change. Damage is left for a read to find.
    pub fn set_milestones(&mut self, copy: &Mapping, cpu: Cpu) {
        assert!(copy.is_copy());
        let payload = |number: usize| {
            let at = self.extent.blocks_at + number.min(self.count - 1) * BLOCK_BYTES;
            Payload::split(copy.words::<u64>(at, BLOCK_BYTES / 8)).0
        };
        let mut milestones = vec![Milestones::default(); self.count];
        cpu.run(
            #[inline(always)]
            || {
                for (first, pair) in (0..).step_by(2).zip(milestones.chunks_mut(2)) {
                    let both = payload(first).milestones_with(&payload(first + 1));
                    pair.copy_from_slice(&both[..pair.len()]);
                }
            },
        );
        self.milestones = milestones.into();
    }

    /// The block that holds the cell with this number.
    pub fn block_with(&self, mapping: &Mapping, cpu: Cpu, cell: u64) -> Result<PlacedBlock, TableError> {
        let block = cpu.run(
            #[inline(always)]
            || {
                let candidates = self.candidates(mapping, cell / PATCH_CELLS, Access::Disk)?;
                self.block(mapping, cpu, self.search(mapping, candidates, cell), cell, Access::Disk)
            },
        );
        block.map_err(Miss::into_error)
    }

    pub fn patches(&self) -> usize {
        (self.cells / PATCH_CELLS) as usize
    }

    /// Fills `out` with the cells of whole patches from `first` on, in the order of their numbers, and says which of
    /// those patches are turned.
    pub fn decode(
        &self,
        mapping: &Mapping,
        cpu: Cpu,
        first: usize,
        out: &mut [Pair],
    ) -> Result<Vec<bool>, TableError> {
        let first_cell = first as u64 * PATCH_CELLS;
        let cells = first_cell..first_cell + 64 * out.len() as u64;
        let mut turned = Vec::with_capacity(out.len() / 64);
        out.fill([0; 2]);
        let mut cell = cells.start;
        let mut last_code = 0;
        while cell < cells.end {
            let block = self.block_with(mapping, cpu, cell)?;
            let end = block.cells.end.min(cells.end);
            cpu.run(
                #[inline(always)]
                || {
                    block.payload.each_run(
                        u32::try_from(end - block.cells.start).unwrap_or(u32::MAX),
                        #[inline(always)]
                        |start, code| {
                            let start = (block.cells.start + start).max(cell);
                            mark_change(out, (start - cells.start) as usize, code ^ last_code);
                            last_code = code;
                        },
                    );
                },
            );
            turned.extend(
                (cell.div_ceil(PATCH_CELLS)..end.div_ceil(PATCH_CELLS)).map(|patch| block.is_turned(patch)),
            );
            cell = end;
        }
        spread_changes(out);
        Ok(turned)
    }

    /// The turned bits of 64 patches from `patch` on.
    #[inline(always)]
    fn turned_from(&self, mapping: &Mapping, patch: u64, access: Access) -> Result<u64, Miss> {
        let at = self.extent.turned_at + patch as usize / 64 * 8;
        mapping.reach(at..at + 16, access)?;
        let word = mapping.words::<u64>(at, 2);
        let both = u128::from(u64::from_le(word(1))) << 64 | u128::from(u64::from_le(word(0)));
        Ok((both >> (patch % 64)) as u64)
    }

    #[inline(always)]
    fn entry_at(&self, patch: u64) -> usize {
        self.extent.directory_at + 4 * (patch >> (self.entry_bits - PATCH_BITS)) as usize
    }

    /// The blocks among which the directory puts the cells of `patch`. It asks for their starts.
    #[inline(always)]
    pub fn candidates(&self, mapping: &Mapping, patch: u64, access: Access) -> Result<Range<usize>, Miss> {
        let at = self.entry_at(patch);
        mapping.reach(at..at + 8, access)?;
        let entry = mapping.words::<u32>(at, 2);
        let [first, last] = [entry(0), entry(1)].map(|block| u32::from_le(block) as usize);
        if first > last || last >= self.count {
            return Err(mapping.fault(at, Damage::Checksum).into());
        }
        let starts = self.extent.starts_at + 4 * first..self.extent.starts_at + 4 * (last + 2);
        mapping.prefetch(starts.start);
        mapping.prefetch(starts.end - 1);
        mapping.reach(starts, access)?;
        // A guess by proportion is often right, and nearly always on the right page.
        let share = patch as usize % (1 << (self.entry_bits - PATCH_BITS));
        self.prefetch_block(
            mapping,
            first + ((last - first).wrapping_mul(2 * share + 1) >> (self.entry_bits - PATCH_BITS + 1)),
        );
        Ok(first..last + 1)
    }

    /// The last of the `candidates` that starts at or before `cell`.
    #[inline(always)]
    fn search(&self, mapping: &Mapping, candidates: Range<usize>, cell: u64) -> usize {
        let start = mapping.words::<u32>(self.extent.starts_at, self.count + 1);
        let mut first = candidates.start;
        let mut count = candidates.len();
        while count > 1 {
            let middle = first + count / 2;
            // Starts keep their low 32 bits, which is enough to compare near ones.
            let is_reached = (cell as u32).wrapping_sub(u32::from_le(start(middle))) as i32 >= 0;
            first = std::hint::select_unpredictable(is_reached, middle, first);
            count -= count / 2;
        }
        first
    }

    /// Reads the block that has this `number`, which should hold `cell`.
    #[inline(always)]
    fn block(
        &self,
        mapping: &Mapping,
        cpu: Cpu,
        number: usize,
        cell: u64,
        access: Access,
    ) -> Result<PlacedBlock, Miss> {
        let at = self.extent.blocks_at + number * BLOCK_BYTES;
        let was_in_memory = mapping.reach(at..at + BLOCK_BYTES, access)?;
        let (payload, checksum) = Payload::split(mapping.words::<u64>(at, BLOCK_BYTES / 8));
        let start = mapping.words::<u32>(self.extent.starts_at + 4 * number, 2);
        let cells_before = (cell as u32).wrapping_sub(u32::from_le(start(0)));
        let cells_from = u32::from_le(start(1)).wrapping_sub(cell as u32);
        let cells = cell.saturating_sub(cells_before.into())..cell + u64::from(cells_from);
        let turned = self.turned_from(mapping, cells.start / PATCH_CELLS, access)?;
        if cells_from == 0
            || checksum != self.seal.of_placed(cpu, [cells.start, cells.end, turned], payload.words())
        {
            return Err(mapping.fault(at, Damage::Checksum).into());
        }
        Ok(PlacedBlock { cells, turned, payload, was_in_memory })
    }

    /// Checks the index, and the zeros around it.
    pub fn check_index(&self, mapping: &Mapping) -> Result<(), TableError> {
        let Extent { start, turned_at, index_end, blocks_at, .. } = self.extent;
        let copy = |bytes| mapping.copy(bytes).expect("the section lies within the file");
        let is_padded =
            [start..turned_at, index_end..blocks_at].into_iter().flat_map(copy).all(|byte| byte == 0);
        if is_padded && crc32c::crc32c(&copy(turned_at..index_end)) == self.index_checksum {
            Ok(())
        } else {
            Err(mapping.fault(start, Damage::Checksum))
        }
    }

    /// Checks every byte.
    pub fn check(&self, mapping: &Mapping) -> Result<(), TableError> {
        self.check_index(mapping)?;
        let mut cell = 0;
        while cell < self.cells {
            cell = self.block_with(mapping, Cpu::detect(), cell)?.cells.end;
        }
        Ok(())
    }
}
