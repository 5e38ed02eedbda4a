//! Gives a changed table file the checksums that its bytes call for, as `docs/format.md` defines them.

/// Where the fields of the header lie.
pub const CHECKED_FROM: usize = 20;
const LANES_AT: usize = 28;
const SPANS: u8 = 6;
const BLOCK_BYTES: usize = 256;
const PATCH_CELLS: usize = 4096;

/// Reads the fields of a header in turn.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn number(&mut self) -> Option<usize> {
        let length = self.0.iter().take(8).position(|&byte| byte < 0x80)? + 1;
        Some(self.bytes(length)?.iter().rfold(0, |number, &byte| number << 7 | usize::from(byte & 0x7F)))
    }

    fn skip_numbers(&mut self, count: usize) -> Option<()> {
        (0..count).try_for_each(|_| self.number().map(drop))
    }

    /// The lanes of one part.
    fn lanes(&mut self) -> Option<usize> {
        let [first, end] = self.bytes(16)?.as_chunks().0 else { return None };
        u64::from_le_bytes(*end).checked_sub(u64::from_le_bytes(*first))?.try_into().ok()
    }

    /// Passes the summary and the shared bytes of an entry.
    fn skip_summary(&mut self) -> Option<()> {
        self.skip_numbers(1)?;
        for _wins_then_losses in 0..2 {
            self.skip_numbers(1)?;
            let histogram = self.number()?;
            self.skip_numbers(histogram + 2)?;
        }
        let shared = self.number()?;
        self.bytes(shared).map(drop)
    }
}

/// The body of one entry.
struct Body<'a> {
    file: &'a mut [u8],
    start: usize,
    blocks: usize,
    /// In format 2: the CRC-32C of the entry's seal.
    seal: Option<u32>,
}

impl Body<'_> {
    /// Seals the blocks, and gives the offset after them.
    fn seal_numbered(self, fields: &mut Fields) -> Option<usize> {
        let end = self.start + fields.number()?;
        fields.bytes(self.blocks.div_ceil(1024) * 8)?;
        let body = self.file.get_mut(self.start..end)?;
        let mut start = 0;
        for (&entry, block) in fields.bytes(self.blocks * 4)?.as_chunks().0.iter().zip(0u64..) {
            let end = u32::from_le_bytes(entry) as usize >> 2;
            if let Some((payload, checksum)) = body.get_mut(start..end).and_then(<[u8]>::split_last_chunk_mut) {
                let sum = match self.seal {
                    Some(seal) => crc32c::crc32c_append(seal, &[&block.to_le_bytes()[..], payload].concat()),
                    None => crc32fast::hash(payload) ^ block as u32,
                };
                *checksum = sum.to_le_bytes();
            }
            start = end;
        }
        Some(end)
    }

    /// Likewise for results in format 2.
    fn seal_placed(self, cells: usize, block_bits: u8) -> Option<usize> {
        let turned_at = self.start.next_multiple_of(8);
        let directory_at = turned_at + 8 * ((cells / PATCH_CELLS).div_ceil(64) + 1);
        let starts_at = directory_at + 4 * (cells.div_ceil(1usize.checked_shl(block_bits.into())?) + 1);
        let blocks_at = (starts_at + 4 * (self.blocks + 1)).next_multiple_of(BLOCK_BYTES);
        let (index, blocks) = self.file.split_at_mut_checked(blocks_at)?;
        let blocks = blocks.get_mut(..self.blocks * BLOCK_BYTES)?;
        let starts = index[starts_at..].as_chunks().0.windows(2);
        for (block, starts) in blocks.chunks_exact_mut(BLOCK_BYTES).zip(starts) {
            let [first, end] = [starts[0], starts[1]].map(|start| u64::from(u32::from_le_bytes(start)));
            let patch = first as usize / PATCH_CELLS;
            let Some(turned) = index.get(turned_at + patch / 64 * 8..).and_then(<[u8]>::first_chunk) else {
                continue;
            };
            let turned = (u128::from_le_bytes(*turned) >> (patch % 64)) as u64;
            let seal = crc32c::crc32c_append(self.seal?, [first, end, turned].map(u64::to_le_bytes).as_flattened());
            let (payload, checksum) = block.split_last_chunk_mut()?;
            let back = crc32c::crc32c(&payload[128..248]).to_le_bytes();
            *checksum = crc32c::crc32c_append(seal, &[&payload[..128], &payload[248..], &back].concat()).to_le_bytes();
        }
        Some(blocks_at + self.blocks * BLOCK_BYTES)
    }
}

/// Seals as much of `file` as makes sense.
pub fn seal(file: &mut [u8]) -> Option<()> {
    let is_format_2 = *file.get(8)? > 1;
    let length = u32::from_le_bytes(*file.get(12..)?.first_chunk()?) as usize;
    let header = file.get(..length)?.to_vec();
    let checksum = crc32fast::hash(header.get(CHECKED_FROM..)?);
    file[16..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());
    let mut fields = Fields(header.get(LANES_AT..)?);
    let cells = fields.lanes()?.checked_mul(fields.lanes()?).filter(|&cells| cells < 1 << 32)?;
    fields.bytes(if is_format_2 { 4 } else { 0 })?;
    let mut start = length;
    for entry in 0.. {
        let &[coding, _, block_bits] = fields.bytes(3 + usize::from(is_format_2))?.first_chunk()?;
        fields.skip_summary()?;
        let blocks = fields.number().filter(|&blocks| blocks < file.len())?;
        let seal = is_format_2.then(|| crc32c::crc32c([checksum, entry].map(u32::to_le_bytes).as_flattened()));
        let body = Body { file, start, blocks, seal };
        start = if coding == SPANS {
            fields.bytes(5)?;
            body.seal_placed(cells, block_bits)?
        } else {
            body.seal_numbered(&mut fields)?
        };
    }
    Some(())
}
