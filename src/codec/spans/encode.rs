//! Coding a whole section, in whichever order of its cells is smallest on a sample.

use std::ops::Range;

use rayon::prelude::*;

use super::patches::Cells;
use super::stretch::encode_stretch;
use crate::codec::patches::{Numbering, PATCH_BITS, PATCH_CELLS};
use crate::codec::sample::{piece, places, sample};
use crate::codec::{BlockMap, Blocks, Coded, Coding, LeftOut, Order};
use crate::matrix::{BitMatrix, Simd, ones};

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
    if !saves_enough(along_rows.min(down_columns), in_squares) {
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

fn saves_enough(in_lines: usize, in_squares: usize) -> bool {
    in_lines + in_squares / LEAST_SAVING < in_squares
}

/// The bytes that a sample takes in square patches, row by row, and column by column.
fn trial<S: Simd>(simd: S, cells: &Cells) -> [usize; 3] {
    let pieces: Vec<_> = sample([cells.lost, cells.not_won, cells.exact]).collect();
    let sizes = pieces.par_iter().map(|piece| {
        let turned = piece.each_ref().map(|plane| plane.transposed(simd));
        [(piece, Numbering::Squares), (piece, Numbering::Rows), (&turned, Numbering::Rows)]
            .map(|(piece, numbering)| bytes_of(simd, piece, numbering))
    });
    sizes.reduce(|| [0; 3], |sums, sizes| [0, 1, 2].map(|choice| sums[choice] + sizes[choice]))
}

/// The bytes that a million cells would take, going by a sample. The rows of `quiet` are the columns of `results`, which
/// are the cells that are lost and those that are not won.
pub(crate) fn bytes_per_million<S: Simd>(simd: S, results: [&BitMatrix; 2], quiet: &BitMatrix) -> u64 {
    let of_piece = |[bands, words]: &[Range<usize>; 2]| {
        let [lost, not_won] = results.map(|plane| piece(plane, bands, words));
        let exact = piece(quiet, words, bands).transposed(simd);
        bytes_of(simd, &[lost, not_won, exact], Numbering::Squares) as u64
    };
    let places: Vec<_> = places(results[0]).collect();
    let cells: u64 =
        places.iter().map(|[bands, words]| (bands.len() * words.len()) as u64 * PATCH_CELLS).sum();
    places.par_iter().map(of_piece).sum::<u64>() * 1_000_000 / cells
}

/// What a piece of a sample takes, without padding.
fn bytes_of<S: Simd>(simd: S, [lost, not_won, exact]: &[BitMatrix; 3], numbering: Numbering) -> usize {
    let cells = Cells { lost, not_won, exact, capped: None };
    let (blocks, _) = encode_stretch(simd, &cells, numbering, 0..exact.words().len() / 64, &mut [0]);
    blocks.payloads().iter().filter(|&&byte| byte != 0xFF).count()
}

pub(super) fn encode_as<S: Simd>(simd: S, cells: &Cells, order: Order, numbering: Numbering) -> Coded {
    let mut encoder = Encoder { numbering, ..Encoder::default() };
    encoder.append(simd, cells);
    encoder.finish(order)
}

/// Codes a section band by band, with the rows that it is given.
#[derive(Default)]
pub(crate) struct Encoder {
    numbering: Numbering,
    leaves_out_threats: bool,
    patches: usize,
    blocks: Vec<Blocks>,
    starts: Vec<u64>,
    turned: Vec<u64>,
}

impl Encoder {
    /// One that suits a `typical` band.
    pub fn like<S: Simd>(simd: S, typical: &Cells) -> Self {
        let [in_squares, along_rows, _] = trial(simd, typical);
        let numbering =
            if saves_enough(along_rows, in_squares) { Numbering::Rows } else { Numbering::Squares };
        Self { numbering, ..Self::default() }
    }

    pub fn append<S: Simd>(&mut self, simd: S, band: &Cells) {
        let patches = band.exact.words().len() / 64;
        let mut turned = vec![0; patches.div_ceil(64)];
        let stretch = |(number, turned): (usize, &mut [u64])| {
            let first = number * STRETCH_PATCHES;
            encode_stretch(simd, band, self.numbering, first..patches.min(first + STRETCH_PATCHES), turned)
        };
        let (blocks, starts): (Vec<_>, Vec<_>) =
            turned.par_chunks_mut(STRETCH_PATCHES / 64).enumerate().map(stretch).unzip();
        let first_cell = self.patches as u64 * PATCH_CELLS;
        self.blocks.extend(blocks);
        self.starts.extend(starts.into_iter().flatten().map(|start| first_cell + start));
        self.turned.resize((self.patches + patches).div_ceil(64), 0);
        for (word, &bits) in turned.iter().enumerate() {
            for patch in ones(bits).map(|bit| self.patches + 64 * word + bit) {
                self.turned[patch / 64] |= 1 << (patch % 64);
            }
        }
        self.patches += patches;
        self.leaves_out_threats = band.capped.is_some();
    }

    /// `order` says what the rows were.
    pub fn finish(self, order: Order) -> Coded {
        let Self { numbering, mut starts, turned, .. } = self;
        let all_cells = self.patches as u64 * PATCH_CELLS;
        let cells_to_an_entry = BLOCKS_TO_AN_ENTRY * all_cells / starts.len() as u64;
        starts.push(all_cells);
        Coded {
            coding: Coding::Spans,
            order,
            left_out: if self.leaves_out_threats { LeftOut::Threats } else { LeftOut::Nothing },
            block_bits: (cells_to_an_entry.ilog2() as u8).clamp(PATCH_BITS, STRETCH_BITS),
            shared: Vec::new(),
            blocks: Blocks::joined(self.blocks),
            map: BlockMap { numbering, starts, turned },
        }
    }
}
