//! Reading a file's header.

use std::ops::Range;
use std::sync::Arc;

use super::mapping::Mapping;
use super::{Damage, FORMAT_VERSION, Metric, Summary, TableError, Tally};
use crate::codec::{Coding, LeftOut, Order};
use crate::index::{Cutter, Unit};

pub(super) const MAGIC: [u8; 8] = *b"CROWNHED";
/// The magic, the version, the header's length and its checksum.
pub(super) const PREFIX_BYTES: usize = 20;
/// A header that stays in its file is checked again in pieces of this size.
const PIECE_BYTES: usize = 256;

/// The bytes that say which table a file holds, after the variant's number.
pub(super) fn identity(cutter: Cutter, unit: Unit, metric: Metric) -> Vec<u8> {
    let (code, limit) = metric.code();
    let mut bytes = vec![code];
    bytes.extend(limit.to_le_bytes());
    bytes.extend(unit.balance.armies().iter().flat_map(|army| [army.men, army.kings]));
    for lanes in unit.sections().take(1).flat_map(|section| cutter.lanes(section)) {
        bytes.extend([lanes.start, lanes.end].iter().flat_map(|lane| lane.to_le_bytes()));
    }
    bytes
}

/// A copy of a header whose checksum holds.
pub(super) struct Header {
    pub version: u32,
    pub checksum: u32,
    pub bytes: Vec<u8>,
}

impl Header {
    pub fn read(mapping: &Mapping) -> Result<Self, TableError> {
        let prefix = mapping.copy(0..PREFIX_BYTES.min(mapping.len())).unwrap_or_default();
        if !prefix.starts_with(&MAGIC[..prefix.len().min(MAGIC.len())]) {
            return Err(mapping.fault(0, Damage::NotATable));
        }
        let cut_short = || mapping.fault(mapping.len(), Damage::Length);
        let fields = prefix.get(MAGIC.len()..PREFIX_BYTES).ok_or_else(cut_short)?;
        let [version, length, checksum] =
            std::array::from_fn(|field| u32::from_le_bytes(fields.as_chunks().0[field]));
        if !(1..=FORMAT_VERSION).contains(&version) {
            return Err(TableError::Version { path: mapping.path().to_owned(), version });
        }
        let bytes = mapping.copy(0..length as usize).ok_or_else(cut_short)?;
        if !bytes.starts_with(&prefix) || crc32fast::hash(&bytes[PREFIX_BYTES..]) != checksum {
            return Err(mapping.fault(0, Damage::Checksum));
        }
        Ok(Self { version, checksum, bytes })
    }
}

/// A checksum for each piece of a header, taken when it was found sound. Indexes and models are too large to keep, so
/// they are read from the file again, and these show that they have not changed.
#[derive(Clone, Debug)]
pub(super) struct HeaderSums {
    sums: Arc<[u32]>,
    len: usize,
}

impl HeaderSums {
    pub fn new(header: &Header) -> Self {
        Self {
            sums: header.bytes.chunks(PIECE_BYTES).map(crc32fast::hash).collect(),
            len: header.bytes.len(),
        }
    }

    /// These `bytes` of the header, as they were.
    pub fn read(&self, mapping: &Mapping, bytes: Range<usize>) -> Result<Vec<u8>, TableError> {
        let first = bytes.start / PIECE_BYTES;
        let start = first * PIECE_BYTES;
        let pieces = mapping.copy(start..bytes.end.next_multiple_of(PIECE_BYTES).min(self.len));
        let mut pieces = pieces.expect("the header lies within the file");
        if !pieces
            .chunks(PIECE_BYTES)
            .zip(&self.sums[first..])
            .all(|(piece, &sum)| crc32fast::hash(piece) == sum)
        {
            return Err(mapping.fault(start, Damage::Checksum));
        }
        pieces.truncate(bytes.end - start);
        pieces.drain(..bytes.start - start);
        Ok(pieces)
    }
}

/// A section's entry in the header, up to what is particular to its kind of blocks.
#[derive(Debug)]
pub(super) struct Entry {
    pub coding: Coding,
    pub order: Order,
    pub block_bits: u8,
    pub left_out: LeftOut,
    pub summary: Summary,
    /// Offsets in the file.
    pub shared: Range<usize>,
    pub blocks: usize,
}

/// Reads a header, and never past its end.
pub(super) struct Reader<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl Reader<'_> {
    pub fn skip(&mut self, count: usize) -> Result<Range<usize>, Damage> {
        let end =
            self.at.checked_add(count).filter(|&end| end <= self.bytes.len()).ok_or(Damage::Malformed)?;
        Ok(std::mem::replace(&mut self.at, end)..end)
    }

    pub fn byte(&mut self) -> Result<u8, Damage> {
        Ok(self.bytes[self.skip(1)?.start])
    }

    /// An unsigned LEB128 number.
    fn number(&mut self) -> Result<u64, Damage> {
        let mut number = 0;
        for shift in (0..63).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Damage::Malformed)
    }

    pub fn size(&mut self) -> Result<usize, Damage> {
        self.number()?.try_into().map_err(|_| Damage::Malformed)
    }

    /// A count that cannot exceed `cells`.
    fn count(&mut self, cells: u64) -> Result<u64, Damage> {
        Some(self.number()?).filter(|&count| count <= cells).ok_or(Damage::Malformed)
    }

    fn tally(&mut self, cells: u64) -> Result<Tally, Damage> {
        let count = self.count(cells)?;
        let histogram = (0..self.count(1 << 15)?).map(|_| self.count(count)).collect::<Result<_, _>>()?;
        Ok(Tally { count, histogram, longest: [self.count(cells)?, self.count(cells)?] })
    }

    pub fn word(&mut self) -> Result<u32, Damage> {
        Ok(u32::from_le_bytes(self.bytes[self.skip(4)?].as_chunks().0[0]))
    }

    /// One of `choices`, by its number.
    pub fn choice<T: Copy>(&mut self, choices: &[T]) -> Result<T, Damage> {
        choices.get(usize::from(self.byte()?)).copied().ok_or(Damage::Malformed)
    }

    pub fn entry(&mut self, version: u32, cells: u64) -> Result<Entry, Damage> {
        let number = self.byte()?;
        let coding =
            Coding::ALL.into_iter().find(|&coding| coding as u8 == number).ok_or(Damage::Malformed)?;
        let order = self.choice(&Order::ALL)?;
        let block_bits = self.byte()?;
        let left_out = if version == 1 { LeftOut::Nothing } else { self.choice(&LeftOut::ALL)? };
        let positions = self.count(cells)?;
        let wins = self.tally(cells)?;
        let losses = self.tally(cells)?;
        let shared_bytes = self.size()?;
        let shared = self.skip(shared_bytes)?;
        let blocks = self.size()?;
        let allowed_bits = match coding {
            Coding::Spans => 12..=30,
            Coding::Distances => 12..=16,
            _ => 6..=16,
        };
        if coding.version() != version
            || !allowed_bits.contains(&block_bits)
            || wins.count + losses.count > positions
        {
            return Err(Damage::Malformed);
        }
        let summary = Summary { positions, wins, losses };
        Ok(Entry { coding, order, block_bits, left_out, summary, shared, blocks })
    }
}
