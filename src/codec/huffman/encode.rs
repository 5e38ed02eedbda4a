//! Coding a whole section, in whichever order of its cells is smallest on a sample.

use rayon::prelude::*;

use super::patches::Cells;
use super::runs::encode_stretch;
use crate::codec::patches::{Numbering, PATCH_BITS, PATCH_CELLS};
use crate::codec::sample::sample;
use crate::codec::{BlockMap, Blocks, Coded, Coding, LeftOut, Order};
use crate::matrix::{BitMatrix, Simd};

/// Stretches of 2 to this power cells are coded apart, and so in parallel. No block spans two.
const STRETCH_BITS: u8 = 23;
const STRETCH_PATCHES: usize = 1 << (STRETCH_BITS - PATCH_BITS);
/// An entry of the directory serves about this many blocks, whose starts fill a cache line or so.
const BLOCKS_TO_AN_ENTRY: u64 = 12;
/// Square patches keep the positions of a search near each other, so rows must save more than one part in this many.
const LEAST_SAVING: usize = 32;

/// Codes `cells`, whose rows are as `order` says.
pub(crate) fn encode<S: Simd>(simd: S, cells: &Cells, order: Order) -> Coded {
    let [in_squares, along_rows, down_columns] = trial(simd, cells);
    if along_rows.min(down_columns) + in_squares / LEAST_SAVING >= in_squares {
        return encode_as(simd, cells, order, Numbering::Squares);
    }
    if along_rows <= down_columns {
        return encode_as(simd, cells, order, Numbering::Rows);
    }
    let [lost, not_won, exact] =
        &[cells.lost, cells.not_won, cells.exact].map(|plane| plane.transposed(simd));
    let capped = cells.capped.map(|plane| plane.transposed(simd));
    encode_as(simd, &Cells { lost, not_won, exact, capped: capped.as_ref() }, order.turned(), Numbering::Rows)
}

/// The bytes that a sample takes in square patches, row by row, and column by column.
fn trial<S: Simd>(simd: S, cells: &Cells) -> [usize; 3] {
    let bytes = |[lost, not_won, exact]: &[BitMatrix; 3], numbering| {
        let cells = Cells { lost, not_won, exact, capped: None };
        let (blocks, _) = encode_stretch(simd, &cells, numbering, 0..exact.words().len() / 64, &mut [0]);
        // Padding does not count.
        blocks.payloads().iter().filter(|&&byte| byte != 0xFF).count()
    };
    let pieces: Vec<_> = sample([cells.lost, cells.not_won, cells.exact]).collect();
    let sizes = pieces.par_iter().map(|piece| {
        let turned = piece.each_ref().map(|plane| plane.transposed(simd));
        [bytes(piece, Numbering::Squares), bytes(piece, Numbering::Rows), bytes(&turned, Numbering::Rows)]
    });
    sizes.reduce(|| [0; 3], |sums, sizes| [0, 1, 2].map(|choice| sums[choice] + sizes[choice]))
}

pub(super) fn encode_as<S: Simd>(simd: S, cells: &Cells, order: Order, numbering: Numbering) -> Coded {
    let patches = cells.exact.words().len() / 64;
    let mut turned = vec![0; patches.div_ceil(64)];
    let stretch = |(number, turned): (usize, &mut [u64])| {
        let first = number * STRETCH_PATCHES;
        encode_stretch(simd, cells, numbering, first..patches.min(first + STRETCH_PATCHES), turned)
    };
    let (blocks, starts): (Vec<_>, Vec<_>) =
        turned.par_chunks_mut(STRETCH_PATCHES / 64).enumerate().map(stretch).unzip();
    let all_cells = patches as u64 * PATCH_CELLS;
    let starts: Vec<u64> = starts.into_iter().flatten().chain([all_cells]).collect();
    let cells_to_an_entry = BLOCKS_TO_AN_ENTRY * all_cells / (starts.len() as u64 - 1);
    Coded {
        coding: Coding::Huffman,
        order,
        left_out: if cells.capped.is_some() { LeftOut::Threats } else { LeftOut::Nothing },
        block_bits: (cells_to_an_entry.ilog2() as u8).clamp(PATCH_BITS, STRETCH_BITS),
        shared: Vec::new(),
        blocks: Blocks::joined(blocks),
        map: BlockMap { numbering, starts, turned },
    }
}
