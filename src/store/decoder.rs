//! Decoding the numbered blocks of a section, with whatever its coding needs for that.

use std::cell::RefCell;
use std::io;

use super::{Block, StoredSection, TableError};
use crate::codec::model::{GROUP_BLOCKS, Model};
use crate::codec::runs::list;
use crate::codec::zip::{Failure, Unzipper};
use crate::codec::{Coding, Order, Pair, distance_runs, distances};
use crate::index::Cutter;
use crate::matrix::Cpu;

/// What a section's shared bytes come to. Each method takes that section again, and is for one coding or two.
pub(crate) enum Decoder {
    Runs(Unzipper),
    DistanceRuns,
    Model(Box<Model>),
    Distances(distances::Decoder),
}

impl Decoder {
    pub fn new(stored: &StoredSection, cutter: Cutter, cpu: Cpu) -> Result<Self, TableError> {
        let shared = stored.shared()?;
        let fits = |model: &Model| stored.order == Order::MoverRows && stored.block_count() == model.groups();
        let decoder = match stored.coding {
            Coding::Runs => Some(Self::Runs(Unzipper::new(shared))),
            Coding::DistanceRuns => Some(Self::DistanceRuns),
            Coding::Model => {
                let model = Model::read(&shared, stored.block_bits, cutter, stored.section, cpu);
                model.filter(fits).map(|model| Self::Model(Box::new(model)))
            }
            Coding::Distances => distances::Decoder::new(&shared).map(Self::Distances),
            Coding::Spans => unreachable!("those blocks are scanned where they lie"),
        };
        decoder.ok_or_else(|| stored.malformed())
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Runs(unzipper) => unzipper.memory_bytes(),
                Self::DistanceRuns => 0,
                Self::Model(model) => size_of::<Model>() + model.memory_bytes(),
                Self::Distances(decoder) => decoder.memory_bytes(),
            }
    }

    /// Calls `read` with the bytes of a block of runs.
    pub fn unzip<T>(
        &self,
        stored: &StoredSection,
        block: usize,
        read: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T, TableError> {
        let Self::Runs(unzipper) = self else { unreachable!("the section has runs") };
        match stored.block(block)? {
            Block::Uniform(outcome) => read(&[outcome as u8 + 1]).ok_or_else(|| stored.malformed()),
            Block::Coded(payload) => unzipper.unzip(&payload, read).map_err(|failure| error(stored, failure)),
        }
    }

    /// Calls `read` with a block of runs as a [`list`].
    pub fn list_runs<T>(
        &self,
        stored: &StoredSection,
        block: usize,
        read: impl FnOnce(&[u64]) -> Option<T>,
    ) -> Result<T, TableError> {
        thread_local!(static LISTER: RefCell<list::Decoder> = RefCell::default());
        let cells = stored.block_cells(block);
        self.unzip(stored, block, |bytes| LISTER.with_borrow_mut(|lister| read(lister.decode(bytes, cells)?)))
    }

    /// Decodes the model's blocks from `first` on, `N` abreast, until `out` is full. That has a pair of words for each
    /// 64 cells.
    pub fn modelled<const N: usize>(
        &self,
        stored: &StoredSection,
        first: usize,
        out: &mut [Pair],
    ) -> Result<(), TableError> {
        let Self::Model(model) = self else { unreachable!("the section has a model") };
        let end = first + out.len().div_ceil(1 << (stored.block_bits - 6));
        let groups = (first / GROUP_BLOCKS..end.div_ceil(GROUP_BLOCKS)).map(|group| coded(stored, group));
        let groups = groups.collect::<Result<Vec<_>, _>>()?;
        model.decode::<N>(&groups, first, out).ok_or_else(|| stored.malformed())
    }

    /// Decodes a block of distances into `out`, which has a value for each of its cells.
    pub fn distances(&self, stored: &StoredSection, block: usize, out: &mut [u16]) -> Result<(), TableError> {
        let payload = coded(stored, block)?;
        let decoded = match self {
            Self::DistanceRuns => distance_runs::decode(&payload, out),
            Self::Distances(decoder) => {
                decoder.decode(&payload, bytemuck::cast_slice_mut(out)).ok_or(Failure::Malformed)
            }
            _ => unreachable!("the section has distances"),
        };
        decoded.map_err(|failure| error(stored, failure))
    }
}

impl StoredSection {
    /// The numbered block that holds two lanes, and their cell within it.
    #[inline(always)]
    pub fn block_and_cell(&self, lanes: [u64; 2]) -> (usize, usize) {
        let cell = self.cell_numbers.of(lanes);
        ((cell >> self.block_bits) as usize, (cell & ((1 << self.block_bits) - 1)) as usize)
    }
}

/// The payload of a block of a coding that has no uniform ones.
fn coded(stored: &StoredSection, block: usize) -> Result<Vec<u8>, TableError> {
    match stored.block(block)? {
        Block::Coded(payload) => Ok(payload),
        Block::Uniform(_) => Err(stored.malformed()),
    }
}

fn error(stored: &StoredSection, failure: Failure) -> TableError {
    match failure {
        Failure::Malformed => stored.malformed(),
        Failure::OutOfMemory => TableError::io(stored.path())(io::ErrorKind::OutOfMemory.into()),
    }
}
