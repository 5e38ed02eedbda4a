//! Blocks that each have the same number of bytes, and so are found by their cells: the results of format 2.

use std::ops::Range;

use super::block_index::{BlockIndex, Extent};
use super::checksum::Seal;
use super::mapping::Mapping;
use super::{Access, Damage, Miss, TableError};
use crate::codec::Pair;
use crate::codec::patches::{PATCH_CELLS, patch_of, place_in_patch};
use crate::codec::spans::{BLOCK_BYTES, Decoder, Payload, SPAN_CELLS, TURNED_WINDOW};
use crate::game::{Outcome, Window};
use crate::matrix::Cpu;

#[derive(Debug)]
pub(super) struct PlacedBlocks {
    pub file: Mapping,
    pub index: BlockIndex,
    pub extent: Extent,
    pub count: usize,
    pub cells: u64,
    /// Of the matrix that is cut into patches.
    pub columns: u64,
    pub seal: Seal,
    /// The CRC-32C of the index. Only a check of the whole file needs it.
    pub index_checksum: u32,
}

/// What the index says of a cell. Nothing has checked it yet.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    cell: u64,
    block: usize,
    is_turned: bool,
}

/// Where a block lies, as its checksum bears out.
pub(crate) struct PlacedBlock {
    pub cells: Range<u64>,
    /// The turned bits from its first patch on.
    turned: u64,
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
    /// Where the index puts the cell at a row and a column.
    #[inline(always)]
    pub fn find(&self, at: [u64; 2], access: Access) -> Result<Spot, Miss> {
        let patch = patch_of(at, self.columns);
        self.index.prefetch(patch);
        let candidates = self.candidates(patch, access)?;
        // That is often right, and nearly always on the right page.
        self.prefetch_block(self.index.guess(patch, &candidates));
        self.spot(at, candidates, access)
    }

    /// The blocks among which the index puts the cells of `patch`.
    #[inline(always)]
    pub fn candidates(&self, patch: u64, access: Access) -> Result<Range<usize>, Miss> {
        let [first, last] = self.index.entry(patch, access)?;
        if first > last || last >= self.count {
            return Err(self.file.fault(self.extent.directory_at, Damage::Checksum).into());
        }
        Ok(first..last + 1)
    }

    /// As [`PlacedBlocks::find`], once the `candidates` are known. It asks for that block.
    #[inline(always)]
    pub fn spot(&self, at: [u64; 2], candidates: Range<usize>, access: Access) -> Result<Spot, Miss> {
        let patch = patch_of(at, self.columns);
        let is_turned = self.index.turned_from(patch, access)? & 1 == 1;
        let cell = patch * PATCH_CELLS + place_in_patch(at, is_turned);
        let block = self.index.search(candidates, cell, access)?;
        self.prefetch_block(block);
        Ok(Spot { cell, block, is_turned })
    }

    /// The result at a `spot` as far as the `window` asks, and whether its block had been read before.
    #[inline(always)]
    pub fn read(
        &self,
        cpu: Cpu,
        spot: Spot,
        window: Window,
        access: Access,
    ) -> Result<(Outcome, bool), Miss> {
        let mut payload = Payload::BLANK;
        let block = self.block(cpu, spot.block, spot.cell, access, &mut payload)?;
        if block.is_turned(spot.cell / PATCH_CELLS) != spot.is_turned {
            return Err(self.file.fault(self.extent.turned_at, Damage::Checksum).into());
        }
        Ok((payload.result((spot.cell - block.cells.start) as u32, window), block.was_in_memory))
    }

    #[inline(always)]
    fn prefetch_block(&self, number: usize) {
        for line in 0..BLOCK_BYTES / 64 {
            self.file.prefetch(self.extent.blocks_at + number * BLOCK_BYTES + 64 * line);
        }
    }

    /// Reads the block that holds the cell with this number into `payload`.
    pub fn block_with(&self, cpu: Cpu, cell: u64, payload: &mut Payload) -> Result<PlacedBlock, TableError> {
        let block = cpu.run(
            #[inline(always)]
            || {
                let candidates = self.candidates(cell / PATCH_CELLS, Access::Disk)?;
                let number = self.index.search(candidates, cell, Access::Disk)?;
                self.block(cpu, number, cell, Access::Disk, payload)
            },
        );
        block.map_err(Miss::into_error)
    }

    pub fn patches(&self) -> usize {
        (self.cells / PATCH_CELLS) as usize
    }

    /// Fills `out` with the cells of whole patches from `first` on, in the order of their numbers, and says which of
    /// those patches are turned.
    pub fn decode(&self, cpu: Cpu, first: usize, out: &mut [Pair]) -> Result<Vec<bool>, TableError> {
        let first_cell = first as u64 * PATCH_CELLS;
        let cells = first_cell..first_cell + 64 * out.len() as u64;
        let mut turned = Vec::with_capacity(out.len() / 64);
        let mut decoder = Decoder::new(out);
        let mut payload = Payload::BLANK;
        let mut cell = cells.start;
        while cell < cells.end {
            let block = self.block_with(cpu, cell, &mut payload)?;
            let end = block.cells.end.min(cells.end);
            let spans = [cell, end].map(|cell| ((cell - block.cells.start) / SPAN_CELLS) as u32);
            cpu.run(
                #[inline(always)]
                || decoder.append(&payload, spans[0]..spans[1]),
            );
            turned.extend(
                (cell.div_ceil(PATCH_CELLS)..end.div_ceil(PATCH_CELLS)).map(|patch| block.is_turned(patch)),
            );
            cell = end;
        }
        cpu.run(
            #[inline(always)]
            || decoder.finish(),
        );
        Ok(turned)
    }

    /// Reads the block that has this `number`, and should hold `cell`, into `payload`.
    #[inline(always)]
    fn block(
        &self,
        cpu: Cpu,
        number: usize,
        cell: u64,
        access: Access,
        payload: &mut Payload,
    ) -> Result<PlacedBlock, Miss> {
        let at = self.extent.blocks_at + number * BLOCK_BYTES;
        let cells = self.index.cells_of(number, cell, access)?;
        let turned = self.index.turned_from(cells.start / PATCH_CELLS, access)?;
        let was_in_memory = self.file.read_into(at, access, payload.block_mut())?;
        let checksum = self.seal.of_placed(cpu, [cells.start, cells.end, turned], payload.bytes());
        let is_sound = (cell < cells.end) & (cells.start | cells.end).is_multiple_of(SPAN_CELLS);
        if !is_sound || checksum != payload.checksum() {
            return Err(self.file.fault(at, Damage::Checksum).into());
        }
        Ok(PlacedBlock { cells, turned, was_in_memory })
    }

    /// Checks the index, and the zeros around it.
    pub fn check_index(&self) -> Result<(), TableError> {
        let Extent { start, turned_at, index_end, blocks_at, .. } = self.extent;
        let copy = |bytes| self.file.copy(bytes).expect("the section lies within the file");
        let is_padded =
            [start..turned_at, index_end..blocks_at].into_iter().flat_map(copy).all(|byte| byte == 0);
        if is_padded && crc32c::crc32c(&copy(turned_at..index_end)) == self.index_checksum {
            Ok(())
        } else {
            Err(self.file.fault(start, Damage::Checksum))
        }
    }

    /// Checks every byte.
    pub fn check(&self) -> Result<(), TableError> {
        self.check_index()?;
        let mut payload = Payload::BLANK;
        let mut cell = 0;
        while cell < self.cells {
            cell = self.block_with(Cpu::detect(), cell, &mut payload)?.cells.end;
        }
        Ok(())
    }
}
