//! Decoding all that a file holds of a section. Each matrix has the mover's placements as rows, and only the cells that
//! the file has to hold mean anything.

use std::ops::Range;

use rayon::prelude::*;

use crate::codec::model::{GROUP_BLOCKS, GROUPS_AT_ONCE, STREAMS};
use crate::codec::patches::{PATCH_BITS, first_word};
use crate::codec::runs::bytes;
use crate::codec::{Coding, Order, Pair};
use crate::index::Cutter;
use crate::matrix::{Aligned, BitMatrix, Chunk, Cpu, Grid, Simd};
use crate::store::{Decoder, StoredSection, TableError};

/// Work is shared out in pieces of at least this many patches.
const PIECE_PATCHES: usize = 256;

/// The rows and the words in a row, as stored.
fn shape(stored: &StoredSection) -> (usize, usize) {
    let [rows, columns] = stored.shape();
    (rows as usize, columns as usize / 64)
}

/// The low and high bits of the codes of a section of results.
pub(super) fn codes<S: Simd>(
    simd: S,
    cpu: Cpu,
    cutter: Cutter,
    stored: &StoredSection,
) -> Result<[BitMatrix; 2], TableError> {
    let (rows, _) = shape(stored);
    let planes = if stored.coding == Coding::Spans {
        rows_of_codes(simd, cpu, stored, 0..rows)?
    } else {
        numbered_codes(cpu, cutter, stored)?
    };
    Ok(planes.map(|plane| if stored.order == Order::FoeRows { plane.transposed(simd) } else { plane }))
}

/// As [`codes`] for some `rows` of a section in [`Coding::Spans`], as it is stored. They are whole patches.
pub(super) fn rows_of_codes<S: Simd>(
    simd: S,
    cpu: Cpu,
    stored: &StoredSection,
    rows: Range<usize>,
) -> Result<[BitMatrix; 2], TableError> {
    let (_, width) = shape(stored);
    let mut planes = [(); 2].map(|()| BitMatrix::stale(rows.len(), width));
    let first = rows.start / 64 * width;
    let patches = PIECE_PATCHES.next_multiple_of(width);
    let [low, high] = planes.each_mut().map(|plane| plane.words_mut().par_chunks_mut(64 * patches));
    low.zip(high).enumerate().try_for_each(|(piece, (low, high))| {
        simd.run(
            #[inline(always)]
            || patches_of_runs(simd, cpu, stored, first + piece * patches, [low, high]),
        )
    })?;
    Ok(planes)
}

/// As [`codes`] for a section in numbered blocks, as it is stored.
fn numbered_codes(cpu: Cpu, cutter: Cutter, stored: &StoredSection) -> Result<[BitMatrix; 2], TableError> {
    let (rows, width) = shape(stored);
    let mut planes = [(); 2].map(|()| BitMatrix::stale(rows, width));
    let decoder = Decoder::new(stored, cutter, cpu)?;
    let blocks_at_once = if stored.coding == Coding::Model { GROUPS_AT_ONCE * GROUP_BLOCKS } else { 1 };
    let words = blocks_at_once << (stored.block_bits - 6);
    let [low, high] = planes.each_mut().map(|plane| plane.words_mut().par_chunks_mut(words));
    low.zip(high).enumerate().try_for_each_init(
        || vec![[0; 2]; words.min(rows * width)],
        |pairs, (piece, (low, high))| {
            let pairs = &mut pairs[..low.len()];
            if stored.coding == Coding::Model {
                decoder.modelled::<STREAMS>(stored, piece * blocks_at_once, pairs)?;
            } else {
                decoder.unzip(stored, piece, |runs| bytes::decode(runs, pairs))?;
            }
            for ((low, high), pair) in low.iter_mut().zip(high).zip(pairs) {
                [*low, *high] = *pair;
            }
            Ok::<_, TableError>(())
        },
    )?;
    Ok(planes)
}

/// Fills whole bands of 64 rows of both `planes`, whose first patch is `first`.
#[inline(always)]
fn patches_of_runs<S: Simd>(
    simd: S,
    cpu: Cpu,
    stored: &StoredSection,
    first: usize,
    planes: [&mut [u64]; 2],
) -> Result<(), TableError> {
    let mut pairs: Vec<Pair> = vec![[0; 2]; planes[0].len()];
    let is_turned = stored.decode_patches(cpu, first, &mut pairs)?;
    let width = stored.numbering.width(shape(stored).1);
    let [by_rows, by_columns] = &mut Aligned([[Chunk::ZERO; 64]; 2]).0;
    for (bit, plane) in planes.into_iter().enumerate() {
        for (eight, patches) in pairs.chunks(8 * 64).enumerate() {
            for (number, pair) in patches.iter().enumerate() {
                by_rows[number % 64].0[number / 64 % 8] = pair[bit];
            }
            if is_turned[8 * eight..][..patches.len() / 64].contains(&true) {
                *by_columns = *by_rows;
                simd.transpose_band(by_columns);
            }
            for (lane, patch) in (8 * eight..).take(patches.len() / 64).enumerate() {
                let band = if is_turned[patch] { &*by_columns } else { &*by_rows };
                let words = plane[first_word(patch, width)..].iter_mut().step_by(width);
                words.zip(band).for_each(|(word, chunk)| *word = chunk.0[lane]);
            }
        }
    }
    Ok(())
}

/// The numbers of a section of distances.
pub(super) fn distances<S: Simd>(
    simd: S,
    cpu: Cpu,
    cutter: Cutter,
    stored: &StoredSection,
) -> Result<Grid, TableError> {
    let (rows, width) = shape(stored);
    let decoder = Decoder::new(stored, cutter, cpu)?;
    let mut grid = Grid::stale(rows, width);
    if stored.coding == Coding::DistanceRuns {
        let blocks = grid.groups_mut().as_flattened_mut().par_chunks_mut(1 << stored.block_bits);
        blocks.enumerate().try_for_each(|(block, out)| decoder.distances(stored, block, out))?;
    } else {
        let block_patches = 1 << (stored.block_bits - PATCH_BITS);
        let patches = PIECE_PATCHES.next_multiple_of(width);
        grid.groups_mut().par_chunks_mut(64 * patches).enumerate().try_for_each(|(piece, groups)| {
            let wanted = piece * patches..piece * patches + groups.len() / 64;
            let mut decoded = vec![[0; 64]; 64 * block_patches];
            for block in wanted.start / block_patches..wanted.end.div_ceil(block_patches) {
                decoder.distances(
                    stored,
                    block,
                    &mut decoded.as_flattened_mut()[..stored.block_cells(block)],
                )?;
                for (patch, rows) in (block * block_patches..)
                    .zip(decoded.chunks(64))
                    .filter(|(patch, _)| wanted.contains(patch))
                {
                    let patch = patch - wanted.start;
                    let out = groups[first_word(patch, width)..].iter_mut().step_by(width);
                    out.zip(rows).for_each(|(out, row)| *out = *row);
                }
            }
            Ok::<_, TableError>(())
        })?;
    }
    Ok(if stored.order == Order::FoeRows { grid.transposed(simd) } else { grid })
}
