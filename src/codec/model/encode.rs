//! Coding a section under its model.

use std::ops::Range;

use rayon::prelude::*;

use super::cells::Symbols;
use super::groups::{self, GROUP_BLOCKS};
use super::predictor::Predictor;
use super::quantise::Cell;
use super::range::Encoder;
use super::streams::{GROUPS_AT_ONCE, STREAMS};
use super::train::{self, Effort};
use super::tune::Trial;
use super::tuning::Tuning;
use super::weights::Shape;
use super::{Model, Outline, StoredCells};
use crate::codec::{Blocks, Coded, Coding, Order};
use crate::game::Variant;
use crate::index::{Cutter, Slice, Unit};
use crate::tactics::shots;

/// The most cells on which rates are tried.
const TRIAL_CELLS: u64 = 1 << 20;

/// A section whose cells are all left out.
pub(crate) fn left_out(outline: Outline) -> Coded {
    let shared = outline.bytes().to_vec();
    let blocks = Blocks::default();
    Coded::new(Coding::Model, Order::MoverRows, 16, shared, blocks)
}

/// Codes `symbols`, which take about `run_bytes` as runs.
pub(crate) fn modelled(cutter: Cutter, symbols: &Symbols, outline: Outline, run_bytes: u64) -> Coded {
    let [rows, columns] = &symbols.lanes;
    let cells = 64 * symbols.cells.words().len() as u64;
    let slice = Slice { mover: rows.army, foe: columns.army };
    // Large slices make up nearly all of any set whose size matters, so only they repay the time that shots take.
    let is_large = cutter.is_large(slice);
    let shape = Shape::new(cutter.variant, slice, is_large && shots::suit(cutter.variant.rules()));
    let fit = train::fit(symbols, shape, Effort::for_section(is_large, run_bytes));
    let triangular = outline.stored_cells == StoredCells::Triangle;
    let predictor = Predictor::new(symbols.lanes.clone(), triangular, symbols.cpu, shape, &fit.weights);
    let block_bits = block_bits(cutter.variant, is_large, cells, run_bytes);
    let tuning =
        Trial::new(symbols, &predictor, block_bits, TRIAL_CELLS.min(cells / 32)).best_tuning(fit.step);

    let count = symbols.blocks(block_bits);
    let at_once = GROUPS_AT_ONCE * GROUP_BLOCKS;
    let groups = |first: usize| {
        let blocks =
            encode_blocks(symbols, (&predictor, tuning), block_bits, first..count.min(first + at_once));
        blocks.chunks(GROUP_BLOCKS).map(groups::join).collect::<Vec<_>>()
    };
    let groups: Vec<Vec<u8>> = (0..count).into_par_iter().step_by(at_once).flat_map_iter(groups).collect();
    let mut blocks = Blocks::default();
    groups.iter().for_each(|group| blocks.push(group));
    let shared = Model::bytes(outline, symbols.common, tuning, shape, &fit.weights);
    Coded::new(Coding::Model, Order::MoverRows, block_bits, shared, blocks)
}

/// The bytes of each of some `blocks`.
fn encode_blocks(
    symbols: &Symbols,
    (predictor, tuning): (&Predictor, Tuning),
    block_bits: u8,
    blocks: Range<usize>,
) -> Vec<Vec<u8>> {
    let mut coded = vec![Vec::new(); blocks.len()];
    let mut waiting = blocks.clone().filter(|&block| symbols.has_rare(block_bits, block));
    predictor.with_walk(|walk| {
        predictor.streams(tuning).code::<STREAMS, _>(
            &mut Encoder::<STREAMS>::new(),
            |_, _, list| waiting.next().inspect(|&block| symbols.list(walk, block_bits, block, list)),
            |encoder, stream, _, block| coded[block - blocks.start] = encoder.finish(stream),
        );
    });
    coded
}

/// A probe decodes from the start of a block, but each block costs over a byte and starts with nothing learnt, so
/// sparse sections get longer ones: those that would take about `bytes` as runs.
fn block_bits(variant: Variant, is_large: bool, cells: u64, run_bytes: u64) -> u8 {
    let bytes = match (variant.rules().flying_kings, is_large) {
        (false, _) => 40,
        // These end up in the cache whatever their blocks.
        (true, false) => 150,
        // These do not, and a flying king's moves lead to many blocks.
        (true, true) => return 10,
    };
    (bytes * cells / run_bytes).next_power_of_two().ilog2().clamp(11, 12) as u8
}

/// The most memory that the weights of a section of `unit` take while they are fitted.
pub(crate) fn training_bytes(variant: Variant, unit: Unit) -> u128 {
    let [mover, foe] = unit.balance.armies();
    let shape = Shape::new(variant, Slice { mover, foe }, false);
    ((shape.len() + shape.triples()) * size_of::<Cell>()) as u128
}
