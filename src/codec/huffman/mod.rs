//! Results in format 2: runs in a fixed Huffman code, in short blocks that a probe scans where they lie.
//!
//! A run extends over the cells whose value is not needed. Each block holds as many runs as fit.

mod code;
#[cfg(feature = "build")]
mod codebook;
#[cfg(feature = "build")]
mod encode;
mod milestones;
#[cfg(feature = "build")]
mod patches;
#[cfg(feature = "build")]
mod runs;
mod scan;
#[cfg(feature = "build")]
mod starts;
mod steps;
#[cfg(all(test, feature = "build"))]
mod tests;
#[cfg(feature = "build")]
mod writer;

#[cfg(feature = "build")]
pub(crate) use code::PAYLOAD_BYTES;
pub(crate) use code::{BLOCK_BYTES, TURNED_WINDOW};
pub(crate) use milestones::Milestones;
pub(crate) use scan::Payload;
#[cfg(feature = "build")]
pub(crate) use {
    encode::{Encoder, encode},
    patches::Cells,
};
