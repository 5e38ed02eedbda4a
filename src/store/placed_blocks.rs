//! Blocks that each have the same number of bytes, and so are found by their cells: the results of format 2.

use std::ops::Range;

use super::block_index::{BlockIndex, Candidates, Extent};
use super::checksum::Seal;
use super::mapping::Mapping;
use super::{Access, Damage, Miss, TableError};
use crate::codec::Pair;
use crate::codec::patches::{PATCH_CELLS, turned_if};
use crate::codec::spans::{BLOCK_BYTES, Decoder, Payload, SPAN_CELLS, TURNED_WINDOW};
use crate::game::{Outcome, Window};
use crate::matrix::Cpu;

#[derive(Debug)]
pub(super) struct PlacedBlocks {
    pub file: Mapping,
    pub index: BlockIndex,
    pub extent: Extent,
    pub cells: u64,
    /// All that the processor has.
    pub cpu: Cpu,
    pub seal: Seal,
    /// The CRC-32C of the index. Only a check of the whole file needs it.
    pub index_checksum: u32,
}

/// What the index says of a cell. Nothing has checked it yet.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    cell: u64,
    pub block: usize,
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
    /// Where the index puts a `cell`, which is numbered as if no patch were turned.
    #[inline(always)]
    pub fn find(&self, cpu: Cpu, cell: u64, access: Access) -> Result<Spot, Miss> {
        self.prefetch_roughly(cell);
        let candidates = self.index.candidates(cell, access)?;
        // The block is most often one of these, and they can be on their way while the starts are.
        let guess = self.index.guess(cell, candidates);
        self.prefetch_block(guess);
        self.prefetch_block(guess + 1);
        self.spot(cpu, cell, candidates, access)
    }

    /// As [`PlacedBlocks::find`], once the `candidates` are known.
    #[inline(always)]
    pub fn spot(&self, cpu: Cpu, cell: u64, candidates: Candidates, access: Access) -> Result<Spot, Miss> {
        let is_turned = self.index.is_turned(cell, access)?;
        let cell = turned_if(is_turned, cell);
        Ok(Spot { cell, block: self.index.search(cpu, candidates, cell, access)?, is_turned })
    }

    /// The result at a `spot` as far as the `window` asks, and whether its block had been read before.
    #[inline(always)]
    pub fn read(&self, spot: Spot, window: Window, access: Access) -> Result<(Outcome, bool), Miss> {
        self.cpu.run_knowing(
            #[inline(always)]
            move |cpu| {
                let mut payload = Payload::BLANK;
                let block = self.block(cpu, spot.block, spot.cell, access, &mut payload)?;
                if block.is_turned(spot.cell / PATCH_CELLS) != spot.is_turned {
                    return Err(self.file.fault(self.extent.turned_at, Damage::Checksum).into());
                }
                let cells_before = (spot.cell - block.cells.start) as u32;
                Ok((payload.result(cells_before, window), block.was_in_memory))
            },
        )
    }

    /// Asks for what a probe of `cell` reads first, and for a block near its own. The processor then has the way to that
    /// page by the time that the index has named the block.
    #[inline(always)]
    fn prefetch_roughly(&self, cell: u64) {
        self.index.prefetch(cell);
        if let Some(near) = self.index.near(cell) {
            self.file.prefetch(self.extent.blocks_at + near * BLOCK_BYTES);
        }
    }

    #[inline(always)]
    pub fn prefetch_block(&self, number: usize) {
        for line in 0..BLOCK_BYTES / 64 {
            self.file.prefetch(self.extent.blocks_at + number * BLOCK_BYTES + 64 * line);
        }
    }

    /// Reads the block that holds the cell with this number into `payload`.
    pub fn block_with(&self, cpu: Cpu, cell: u64, payload: &mut Payload) -> Result<PlacedBlock, TableError> {
        let block = cpu.run_knowing(
            #[inline(always)]
            |cpu| {
                let candidates = self.index.candidates(cell, Access::Disk)?;
                let number = self.index.search(cpu, candidates, cell, Access::Disk)?;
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
        let patches = out.len() / 64;
        let mut decoder = Decoder::new(out);
        let turned = self.each_block(
            cpu,
            first,
            patches,
            #[inline(always)]
            |payload, spans| decoder.append(payload, spans),
        )?;
        cpu.run(
            #[inline(always)]
            || decoder.finish(),
        );
        Ok(turned)
    }

    /// Calls `visit` with each block that has spans of so many `patches` from `first` on, and the numbers of those in it.
    /// Says which of the patches are turned.
    pub fn each_block(
        &self,
        cpu: Cpu,
        first: usize,
        patches: usize,
        mut visit: impl FnMut(&Payload, Range<u32>),
    ) -> Result<Vec<bool>, TableError> {
        let mut turned = Vec::with_capacity(patches);
        let mut payload = Payload::BLANK;
        let mut cell = first as u64 * PATCH_CELLS;
        let end_cell = cell + patches as u64 * PATCH_CELLS;
        while cell < end_cell {
            let block = self.block_with(cpu, cell, &mut payload)?;
            let end = block.cells.end.min(end_cell);
            let spans = [cell, end].map(|cell| ((cell - block.cells.start) / SPAN_CELLS) as u32);
            cpu.run(
                #[inline(always)]
                || visit(&payload, spans[0]..spans[1]),
            );
            turned.extend(
                (cell.div_ceil(PATCH_CELLS)..end.div_ceil(PATCH_CELLS)).map(|patch| block.is_turned(patch)),
            );
            cell = end;
        }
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
            cell = self.block_with(self.cpu, cell, &mut payload)?.cells.end;
        }
        Ok(())
    }
}
