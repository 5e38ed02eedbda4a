//! The results or the distances of one section, as a file holds them.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use super::block_index::{BlockIndex, Extent};
use super::checksum::Seal;
use super::header::{Header, HeaderSums, Reader};
use super::mapping::Mapping;
use super::numbered_blocks::{Block, NumberedBlocks};
use super::placed_blocks::PlacedBlocks;
use super::seek::Shortcut;
use super::{Access, Damage, Miss, Seek, Summary, TableError};
use crate::codec::model::Outline;
use crate::codec::patches::{CellNumbers, Numbering};
use crate::codec::{Coding, LeftOut, Order};
use crate::game::{Outcome, Window};
use crate::index::{Cutter, Section};
use crate::matrix::Cpu;

/// The index of a section is checked when its file is opened if it is no longer than this. A longer one would make
/// opening slow, and is not needed for safety.
const CHECKED_INDEX_BYTES: usize = 4096;

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "a probe would wait for a box")]
enum Blocks {
    Placed(PlacedBlocks),
    Numbered(NumberedBlocks),
}

/// What a probe reads comes first.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct StoredSection {
    pub coding: Coding,
    pub order: Order,
    pub left_out: LeftOut,
    pub block_bits: u8,
    pub numbering: Numbering,
    /// In the compact layout.
    pub outline: Option<Outline>,
    pub(super) cell_numbers: CellNumbers,
    pub(super) shortcut: Shortcut,
    blocks: Blocks,
    /// The mover's lanes and the foe's.
    pub lanes: [Range<u64>; 2],
    mapping: Mapping,
    /// Tells this section from all others in a cache, and from itself once its file has been opened again.
    pub id: u64,
    pub section: Section,
    pub summary: Summary,
    /// Offsets in the file.
    shared: Range<usize>,
    sums: HeaderSums,
}

/// Reads the entries of a header in turn.
pub(super) struct Entries<'a> {
    pub mapping: &'a Mapping,
    pub header: &'a Header,
    pub reader: Reader<'a>,
    pub sums: HeaderSums,
    pub cutter: Cutter,
    /// How many have been read, and where the blocks of the last end.
    pub count: usize,
    pub end: usize,
}

impl Entries<'_> {
    pub fn next(&mut self, section: Section) -> Result<StoredSection, Damage> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let cells = u64::try_from(self.cutter.cells(section)).map_err(|_| Damage::Malformed)?;
        let lanes = self.cutter.lanes(section);
        let entry = self.reader.entry(self.header.version, cells)?;
        let seal = Seal::new(self.header.version, self.header.checksum, self.count);
        let numbering = match entry.coding {
            Coding::Spans => self.reader.choice(&Numbering::ALL)?,
            Coding::Distances => Numbering::Squares,
            _ => Numbering::Rows,
        };
        let blocks = if entry.coding == Coding::Spans {
            let extent =
                Extent::new(self.end, cells, entry.block_bits, entry.blocks).ok_or(Damage::Malformed)?;
            Blocks::Placed(PlacedBlocks {
                file: self.mapping.clone(),
                index: BlockIndex::new(self.mapping.clone(), &extent, entry.block_bits),
                extent,
                cells,
                cpu: Cpu::detect(),
                seal,
                index_checksum: self.reader.word()?,
            })
        } else if entry.coding == Coding::Model
            || entry.blocks as u64 == cells.div_ceil(1 << entry.block_bits)
        {
            Blocks::Numbered(NumberedBlocks::read(
                &mut self.reader,
                entry.blocks,
                self.end,
                self.sums.clone(),
                seal,
            )?)
        } else {
            return Err(Damage::Malformed);
        };
        let read_outline =
            || Outline::read(&self.header.bytes[entry.shared.clone()], section).ok_or(Damage::Malformed);
        let outline = (entry.coding == Coding::Model).then(read_outline).transpose()?;
        self.count += 1;
        self.end = match &blocks {
            Blocks::Placed(blocks) => blocks.extent.end,
            Blocks::Numbered(blocks) => blocks.payloads.end,
        };
        Ok(StoredSection {
            coding: entry.coding,
            order: entry.order,
            left_out: entry.left_out,
            block_bits: entry.block_bits,
            numbering,
            outline,
            cell_numbers: CellNumbers::new(numbering, entry.order, &lanes),
            lanes,
            shortcut: Shortcut::None,
            mapping: self.mapping.clone(),
            blocks,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            section,
            summary: entry.summary,
            shared: entry.shared,
            sums: self.sums.clone(),
        })
    }
}

impl StoredSection {
    pub fn path(&self) -> &Path {
        self.mapping.path()
    }

    /// Whether it was preloaded, so that no read of it waits for the disk.
    #[inline(always)]
    pub fn is_in_memory(&self) -> bool {
        self.mapping.is_copy()
    }

    /// Whether it has an index that was preloaded, with the rest or alone.
    pub fn has_index_in_memory(&self) -> bool {
        matches!(&self.blocks, Blocks::Placed(blocks) if blocks.index.is_in_memory())
    }

    /// The error for contents that make no sense.
    #[cold]
    pub fn malformed(&self) -> TableError {
        self.mapping.fault(self.shared.start, Damage::Malformed)
    }

    /// What all its blocks need for decoding.
    pub fn shared(&self) -> Result<Vec<u8>, TableError> {
        self.sums.read(&self.mapping, self.shared.clone())
    }

    /// The number of rows and of columns, as stored.
    #[inline(always)]
    pub fn shape(&self) -> [u64; 2] {
        let [mover, foe] = self.lanes.each_ref().map(|lanes| lanes.end - lanes.start);
        if self.order == Order::MoverRows { [mover, foe] } else { [foe, mover] }
    }

    /// Checks what is quick to check.
    pub(super) fn check_briefly(&self) -> Result<(), TableError> {
        match &self.blocks {
            Blocks::Placed(blocks)
                if blocks.extent.blocks_at - blocks.extent.start <= CHECKED_INDEX_BYTES =>
            {
                blocks.check_index()
            }
            _ => Ok(()),
        }
    }

    /// Checks every byte.
    pub(super) fn check(&self) -> Result<(), TableError> {
        match &self.blocks {
            Blocks::Placed(blocks) => blocks.check(),
            Blocks::Numbered(blocks) => (0..blocks.count).try_for_each(|block| self.block(block).map(drop)),
        }
    }
}

/// For [`Coding::Spans`].
impl StoredSection {
    pub(super) fn placed_mut(&mut self) -> &mut PlacedBlocks {
        let Blocks::Placed(blocks) = &mut self.blocks else { unreachable!("the coding has placed blocks") };
        blocks
    }

    #[inline(always)]
    pub(super) fn placed(&self) -> &PlacedBlocks {
        let Blocks::Placed(blocks) = &self.blocks else { unreachable!("the coding has placed blocks") };
        blocks
    }

    /// The result that is stored for two lanes as far as the `window` asks, and whether its block had been read before.
    #[inline(always)]
    pub fn scan(
        &self,
        cpu: Cpu,
        lanes: [u64; 2],
        window: Window,
        access: Access,
    ) -> Result<(Outcome, bool), Miss> {
        let cell = self.cell_numbers.of(lanes);
        let open = match &self.shortcut {
            Shortcut::None => window,
            Shortcut::Expanded(expanded) => return Ok((expanded.result(cell), true)),
            Shortcut::Sketch(sketch) => {
                // In case the sketch does not tell.
                self.placed().index.prefetch(cell);
                match sketch.result(cell, window) {
                    Ok(result) => return Ok((result, true)),
                    Err(open) => open,
                }
            }
        };
        self.placed().read(self.placed().find(cpu, cell, access)?, open, access)
    }

    /// Starts a [`StoredSection::scan`] that goes step by step, and may wait for the disk.
    #[inline(always)]
    pub fn seek(&self, lanes: [u64; 2]) -> Seek<'_> {
        Seek::new(self.placed(), &self.shortcut, self.cell_numbers.of(lanes))
    }

    /// As [`PlacedBlocks::decode`].
    #[cfg(feature = "build")]
    pub fn decode_patches(
        &self,
        cpu: Cpu,
        first: usize,
        out: &mut [crate::codec::Pair],
    ) -> Result<Vec<bool>, TableError> {
        self.placed().decode(cpu, first, out)
    }

    /// As [`PlacedBlocks::block_with`].
    #[cfg(all(test, feature = "build"))]
    pub fn block_with(
        &self,
        cell: u64,
        payload: &mut crate::codec::spans::Payload,
    ) -> Result<super::placed_blocks::PlacedBlock, TableError> {
        self.placed().block_with(Cpu::detect(), cell, payload)
    }
}

/// For all other codings.
impl StoredSection {
    #[inline(always)]
    fn numbered(&self) -> &NumberedBlocks {
        let Blocks::Numbered(blocks) = &self.blocks else { unreachable!("the coding has numbered blocks") };
        blocks
    }

    pub fn block_count(&self) -> usize {
        self.numbered().count
    }

    /// The cells in `block`: fewer in the last one.
    pub fn block_cells(&self, block: usize) -> usize {
        let [rows, columns] = self.shape();
        (rows * columns - ((block as u64) << self.block_bits)).min(1 << self.block_bits) as usize
    }

    /// The result of every needed cell of `block`, if they are all the same.
    #[inline(always)]
    pub fn uniform(&self, block: usize) -> Option<Outcome> {
        self.numbered().uniform(block)
    }

    /// Reads `block`, which must be one of them, and checks its checksum.
    pub fn block(&self, block: usize) -> Result<Block, TableError> {
        self.numbered().block(&self.mapping, block)
    }

    /// The size of its shared bytes, its index and its blocks.
    #[cfg(feature = "build")]
    pub fn stored_bytes(&self) -> u64 {
        (self.shared.len() + 4 * self.block_count() + self.numbered().payloads.len()) as u64
    }
}
