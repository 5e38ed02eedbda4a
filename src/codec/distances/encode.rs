//! Coding a whole section, after a trial on some of its patches.

use rayon::prelude::*;

use super::filler::Filler;
use super::frequencies::{Counts, Frequencies, TOKENS};
use super::{patch, range};
use crate::codec::patches::{PATCH_BITS, Patch, SIDE};
use crate::codec::{Blocks, Coded, Coding, LeftOut, Order};
use crate::matrix::{Kernel, Simd, with_simd};

/// A trial takes one patch in this many, but no more than [`MOST_SAMPLES`].
const SAMPLE_STEP: usize = 4;
const MOST_SAMPLES: usize = 256;
/// A probe decodes a whole block, so blocks have as few patches as keep their index and checksum small beside them.
const BLOCK_BYTES: u64 = 320;
/// Up to 2 to this power patches.
const MOST_PATCH_BITS: u32 = 4;
/// Work is shared out in batches of this many patches.
const BATCH_PATCHES: usize = 256;

/// The bytes that a section's blocks share, fitted to some of its patches. They can code any other patch too.
pub(super) fn fit(kernel: Kernel, sample: &[Patch]) -> Vec<u8> {
    let mut counts = Counts::new();
    with_simd!(kernel, simd => simd.run(
        #[inline(always)]
        || {
            let mut filler = Filler::new();
            for cells in sample {
                patch::write(simd, cells, &mut filler, &mut counts);
            }
        },
    ));
    counts.shared_bytes(sample.len())
}

/// Codes the blocks of one section.
pub(super) struct Encoder {
    kernel: Kernel,
    intervals: Box<[[u16; 2]; TOKENS]>,
    filler: Filler,
}

impl Encoder {
    /// Panics unless `shared` came from [`fit`].
    pub fn new(kernel: Kernel, shared: &[u8]) -> Self {
        Self {
            kernel,
            intervals: Frequencies::parse(shared).expect("the shared bytes come from `fit`").by_token(),
            filler: Filler::new(),
        }
    }

    /// Appends a block to `out`. It has no bytes if no cell is needed, or if all that are needed are 0.
    pub fn encode(&mut self, patches: &[Patch], out: &mut Vec<u8>) {
        with_simd!(self.kernel, simd => simd.run(
            #[inline(always)]
            || {
                let mut writer = range::Writer::new(&self.intervals, out);
                for cells in patches {
                    patch::write(simd, cells, &mut self.filler, &mut writer);
                }
                writer.finish();
            },
        ));
    }
}

/// A section with the mover's placements as rows, whose frequencies have been fitted.
pub(crate) struct Trial<L> {
    kernel: Kernel,
    patches: usize,
    load: L,
    shared: Vec<u8>,
    /// Roughly, for all blocks.
    block_bytes: u64,
}

impl<L: Fn(usize, &mut Patch) + Sync> Trial<L> {
    /// `load` gives each of the `patches`, by number.
    pub fn new(kernel: Kernel, patches: usize, load: L) -> Self {
        let mut random = fastrand::Rng::with_seed(0);
        let mut sample = vec![[[0; SIDE]; SIDE]; patches.div_ceil(SAMPLE_STEP).min(MOST_SAMPLES)];
        let count = sample.len() as u64;
        for (stratum, cells) in (0..).zip(&mut sample) {
            let [first, end] = [stratum, stratum + 1].map(|stratum| stratum * patches as u64 / count);
            load(random.u64(first..end) as usize, cells);
        }
        let shared = fit(kernel, &sample);
        let mut bytes = Vec::new();
        Encoder::new(kernel, &shared).encode(&sample, &mut bytes);
        Self { kernel, patches, load, shared, block_bytes: bytes.len() as u64 * patches as u64 / count }
    }

    /// Roughly what the section will take.
    pub fn bytes(&self) -> u64 {
        self.shared.len() as u64 + self.block_bytes
    }

    pub fn encode(self, left_out: LeftOut) -> Coded {
        let wanted = (BLOCK_BYTES * self.patches as u64).div_ceil(self.block_bytes.max(1));
        let patch_bits = wanted.next_power_of_two().ilog2().min(MOST_PATCH_BITS);
        let batch = |first: usize| {
            let mut encoder = Encoder::new(self.kernel, &self.shared);
            let end = self.patches.min(first + BATCH_PATCHES);
            let mut block = vec![[[0; SIDE]; SIDE]; 1 << patch_bits];
            let mut bytes = Vec::new();
            let mut blocks = Blocks::default();
            for start in (first..end).step_by(block.len()) {
                let block = &mut block[..(end - start).min(1 << patch_bits)];
                (start..).zip(block.iter_mut()).for_each(|(patch, cells)| (self.load)(patch, cells));
                bytes.clear();
                encoder.encode(block, &mut bytes);
                blocks.push(&bytes);
            }
            blocks
        };
        let blocks =
            Blocks::joined((0..self.patches).into_par_iter().step_by(BATCH_PATCHES).map(batch).collect());
        let block_bits = PATCH_BITS + patch_bits as u8;
        Coded { left_out, ..Coded::new(Coding::Distances, Order::MoverRows, block_bits, self.shared, blocks) }
    }
}
