//! Results in format 2, in short blocks that a probe scans where they lie.
//!
//! Wins and losses are each a plane, cut into *spans* of 16 cells. A plane has a *background*, and a block lists the
//! *exceptions* to it: the spans in which a needed cell differs. Each has a one-byte *token*, which says how far on it
//! lies and whether the background switches after it. So a scan only adds up tokens, and no step waits for another.
//! Just the span that is asked for has its *pattern* looked up.

mod backgrounds;
#[cfg(feature = "build")]
mod chain;
mod codebooks;
mod decode;
#[cfg(feature = "build")]
mod encode;
#[cfg(feature = "build")]
mod exception;
#[cfg(feature = "build")]
mod listing;
#[cfg(feature = "build")]
mod packing;
#[cfg(feature = "build")]
mod patches;
mod patterns;
mod scan;
#[cfg(feature = "build")]
mod stretch;
mod survey;
#[cfg(all(test, feature = "build"))]
mod tests;
#[cfg(feature = "build")]
mod tokens;

pub(crate) use decode::Decoder;
pub(crate) use scan::Payload;
pub(crate) use survey::{PatchSketch, Survey};
#[cfg(feature = "build")]
pub(crate) use {
    encode::{Encoder, bytes_per_million, encode},
    patches::Cells,
};

use std::hint::select_unpredictable;

use super::Pair;
use crate::game::Outcome;

pub(crate) const SPAN_CELLS: u64 = 16;
/// A *line* of a patch has so many spans, and is one word of a plane.
const LINE_SPANS: usize = 64 / SPAN_CELLS as usize;
/// A block is four cache lines: its payload, and a checksum. With two, English 8 would be 4% larger.
pub(crate) const BLOCK_BYTES: usize = 256;
pub(crate) const PAYLOAD_BYTES: usize = BLOCK_BYTES - 4;
/// A block's checksum covers the turned bits of this many patches from its first. No later patch in it is turned.
pub(crate) const TURNED_WINDOW: u64 = 64;

/// The planes, in the order of their *streams* in a block. That of losses means nothing where there is a win.
const WINS: usize = 0;
const LOSSES: usize = 1;
/// A stream ends with its first background and, in two more bits, its codebook.
const LABEL_BITS: usize = 3;

/// The results that a word of each plane stands for.
#[inline(always)]
fn codes(planes: Pair) -> Pair {
    [planes[WINS] | planes[LOSSES], planes[WINS] | !planes[LOSSES]]
}

/// The result that a cell's bit of each plane stands for.
#[inline(always)]
fn result_of(bits: [bool; 2]) -> Outcome {
    let unless_won = select_unpredictable(bits[LOSSES], Outcome::Loss, Outcome::Draw);
    select_unpredictable(bits[WINS], Outcome::Win, unless_won)
}
