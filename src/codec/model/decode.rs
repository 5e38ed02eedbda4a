//! Reading a section's model, and decoding blocks under it.

use smallvec::SmallVec;

use super::cell_list::CellList;
use super::groups::{self, GROUP_BLOCKS};
use super::outline::{OUTCOMES, Outline, StoredCells, rarer_results};
use super::predictor::Predictor;
use super::range::Decoder;
use super::tuning::Tuning;
use super::weights::Shape;
use crate::codec::{Pair, uniform_pair};
use crate::game::Outcome;
use crate::index::{Cutter, Section};
use crate::matrix::Cpu;
use crate::tactics::lanes::both_lanes;
use crate::tactics::shots;

const TUNING_BYTES: usize = size_of::<Tuning>();

/// All that decoding the blocks of a section needs.
#[derive(Debug)]
pub(crate) struct Model {
    common: Outcome,
    tuning: Tuning,
    predictor: Predictor,
    block_bits: u8,
    blocks: usize,
}

impl Model {
    /// The model of a section that stores cells, unless it is malformed.
    pub fn read(shared: &[u8], block_bits: u8, cutter: Cutter, section: Section, cpu: Cpu) -> Option<Self> {
        let stored_cells = Some(Outline::read(shared, section)?.stored_cells)
            .filter(|&cells| cells != StoredCells::Nothing)?;
        let (&[common, situations], rest) = shared[2..].split_first_chunk()?;
        let has_shots = match situations {
            0 => false,
            1 if shots::suit(cutter.variant.rules()) => true,
            _ => return None,
        };
        let (tuning, weights) = rest.split_first_chunk::<TUNING_BYTES>()?;
        let numbers: [u16; TUNING_BYTES / 2] =
            std::array::from_fn(|at| u16::from_le_bytes(tuning.as_chunks().0[at]));
        let shape = Shape::new(cutter.variant, section.slice, has_shots);
        let weights = shape.decode(weights)?;
        let lanes = both_lanes(cutter, section);
        Some(Self {
            common: *OUTCOMES.get(usize::from(common))?,
            tuning: bytemuck::cast(numbers),
            block_bits,
            blocks: cutter.cells(section).div_ceil(1 << block_bits) as usize,
            predictor: Predictor::new(lanes, stored_cells == StoredCells::Triangle, cpu, shape, &weights),
        })
    }

    /// The shared bytes of a section.
    #[cfg(feature = "build")]
    pub fn bytes(
        outline: Outline,
        common: Outcome,
        tuning: Tuning,
        shape: Shape,
        weights: &super::weights::Weights,
    ) -> Vec<u8> {
        let tuning = bytemuck::cast::<_, [u16; TUNING_BYTES / 2]>(tuning).map(u16::to_le_bytes);
        [
            &outline.bytes(),
            &[common as u8, shape.has_shots.into()],
            tuning.as_flattened(),
            &shape.encode(weights),
        ]
        .concat()
    }

    pub fn memory_bytes(&self) -> usize {
        self.predictor.memory_bytes()
    }

    /// The groups that its blocks make up.
    pub fn groups(&self) -> usize {
        self.blocks.div_ceil(GROUP_BLOCKS)
    }

    /// Decodes the blocks from `first` on, `N` abreast, until `out` is full. That has a pair of words for each 64 cells.
    /// `groups` are those that the blocks lie in. It fails if one is malformed.
    pub fn decode<'a, const N: usize>(
        &self,
        groups: &'a [Vec<u8>],
        first: usize,
        out: &mut [Pair],
    ) -> Option<()> {
        let block_words = 1 << (self.block_bits - 6);
        let all_words = out.len();
        let words_of =
            |block: usize| (block - first) * block_words..all_words.min((block + 1 - first) * block_words);
        let bytes_of = |block: usize| {
            let place = block % GROUP_BLOCKS;
            let count = (self.blocks - (block - place)).min(GROUP_BLOCKS);
            groups::block(&groups[block / GROUP_BLOCKS - first / GROUP_BLOCKS], count, place)
        };
        let blocks: SmallVec<[&[u8]; 1]> =
            (first..first + all_words.div_ceil(block_words)).map(bytes_of).collect::<Option<_>>()?;
        let mut waiting = (first..).zip(blocks).filter(|(_, bytes)| !bytes.is_empty()).peekable();
        out.fill([0, 0]);
        if waiting.peek().is_some() {
            let streams = self.predictor.streams(self.tuning);
            self.predictor.with_walk(|walk| {
                let start = |decoder: &mut Decoder<'a, N>, stream, list: &mut CellList| {
                    let (block, bytes) = waiting.next()?;
                    let words = words_of(block);
                    walk.list(first * block_words + words.start..first * block_words + words.end, None, list);
                    decoder.start(stream, bytes);
                    Some(block)
                };
                streams.code::<N, _>(&mut Decoder::new(), start, |_, _, list, block| {
                    list.spread_marks(streams.cpu, &mut out[words_of(block)]);
                });
            });
        }
        let common = uniform_pair(self.common);
        let [first, second] = rarer_results(self.common).map(uniform_pair);
        for pair in out {
            let [firsts, seconds] = *pair;
            *pair = [0, 1]
                .map(|bit| firsts & first[bit] | seconds & second[bit] | !(firsts | seconds) & common[bit]);
        }
        Some(())
    }
}
