//! What an encoder makes of a section.

use rayon::prelude::*;

use super::patches::Numbering;
use super::{Coding, LeftOut, Order};
use crate::game::Outcome;

/// The cells of a section as bytes, without checksums or an index.
#[derive(Clone, Debug)]
pub(crate) struct Coded {
    pub coding: Coding,
    pub order: Order,
    pub left_out: LeftOut,
    /// A block has 2 to this power cells. Where blocks differ in that, it is the cells to an entry of their directory.
    pub block_bits: u8,
    /// What all its blocks need for decoding, such as a dictionary.
    pub shared: Vec<u8>,
    pub blocks: Blocks,
    /// For [`Coding::Spans`] alone.
    pub map: BlockMap,
}

impl Coded {
    /// A section that has all its quiet cells, in blocks of 2 to the power `block_bits`.
    pub fn new(coding: Coding, order: Order, block_bits: u8, shared: Vec<u8>, blocks: Blocks) -> Self {
        Self {
            coding,
            order,
            left_out: LeftOut::Nothing,
            block_bits,
            shared,
            blocks,
            map: BlockMap::default(),
        }
    }

    /// What its shared bytes and its numbered blocks will take in a file, with their ends and checksums.
    pub fn stored_bytes(&self) -> u64 {
        let checksums = self.blocks.with_payloads().count();
        (self.shared.len() + self.blocks.payloads().len() + 4 * (self.blocks.len() + checksums)) as u64
    }
}

/// Which cells lie in which block, where each holds as many as fit.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockMap {
    pub numbering: Numbering,
    /// The first cell of each block, and then the number of cells.
    pub starts: Vec<u64>,
    /// A bit for each patch whose cells are numbered column by column.
    pub turned: Vec<u64>,
}

/// Consecutive coded blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Blocks {
    payloads: Vec<u8>,
    /// For each block, the length of its payload, and the result if it has only one.
    entries: Vec<(usize, Option<Outcome>)>,
}

impl Blocks {
    /// Adds a block with this payload. An empty one takes no checksum.
    pub fn push(&mut self, payload: &[u8]) {
        self.payloads.extend_from_slice(payload);
        self.entries.push((payload.len(), None));
    }

    /// Adds a block of one result, which needs no payload.
    pub fn push_uniform(&mut self, outcome: Outcome) {
        self.entries.push((0, Some(outcome)));
    }

    pub fn joined(batches: Vec<Self>) -> Self {
        let mut payloads = vec![0; batches.iter().map(|batch| batch.payloads.len()).sum()];
        let entries = batches.iter().flat_map(|batch| &batch.entries).copied().collect();
        let mut rest = &mut payloads[..];
        let room = |batch: &Self| rest.split_off_mut(..batch.payloads.len()).expect("it is made to fit");
        let rooms: Vec<_> = batches.iter().map(room).collect();
        rooms.into_par_iter().zip(batches).for_each(|(room, batch)| room.copy_from_slice(&batch.payloads));
        Self { payloads, entries }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The bytes of the payloads, without checksums.
    pub fn payloads(&self) -> &[u8] {
        &self.payloads
    }

    /// The blocks that have a payload, each after its number.
    pub fn with_payloads(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.iter().map(|(payload, _)| payload).enumerate().filter(|(_, payload)| !payload.is_empty())
    }

    /// Each block's payload, or its one result.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], Option<Outcome>)> {
        let mut rest = &self.payloads[..];
        self.entries.iter().map(move |&(len, uniform)| {
            let payload;
            (payload, rest) = rest.split_at(len);
            (payload, uniform)
        })
    }
}
