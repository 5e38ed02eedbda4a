//! Predicting the cells of a section, block after block.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use super::corrections::{Coder, Corrections, Tuning, Word, with_count};
use super::row_weights::{PAIRS, RowWeights};
use super::sums::{Logits, Sums, WeightTables};
use super::weights::{Shape, Weights};
use crate::game::{Kind, SquareSet};
use crate::index::{ArmyIndex, Placement};
use crate::matrix::Cpu;
use crate::tactics::Tactics;
use crate::tactics::lanes::{Lanes, STRIP_WORDS, each_word, piece};

/// The tables of a walk that are too large to make afresh.
struct Scratch {
    by_column: Vec<Logits>,
    by_pair: Box<[Sums; PAIRS]>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch { by_column: Vec::new(), by_pair: vec![0; PAIRS].try_into().expect("it has that length") });
}

/// Gives the odds of the cells of a section.
#[derive(Debug)]
pub(crate) struct Predictor {
    rows: Arc<Lanes>,
    columns: Arc<Lanes>,
    /// Whether a row ends with the last column that has the same men.
    triangular: bool,
    cpu: Cpu,
    shape: Shape,
    tables: WeightTables,
}

impl Predictor {
    pub fn new(
        [rows, columns]: [Arc<Lanes>; 2],
        triangular: bool,
        cpu: Cpu,
        shape: Shape,
        weights: &Weights,
    ) -> Self {
        Self { rows, columns, triangular, cpu, shape, tables: WeightTables::new(shape, weights) }
    }

    /// Lanes count in full, though other sections may share them.
    pub fn memory_bytes(&self) -> usize {
        self.tables.memory_bytes()
            + self.rows.list_bytes()
            + self.columns.list_bytes()
            + self.columns.strip_bytes()
    }

    /// Gives `visit` a walk. Blocks that follow each other in one walk share the sums of their rows.
    pub(super) fn with_walk<R>(&self, visit: impl FnOnce(&mut Walk) -> R) -> R {
        SCRATCH.with_borrow_mut(|Scratch { by_column, by_pair }| {
            let row = RowWeights::new(&self.tables, self.shape, by_pair);
            visit(&mut Walk { predictor: self, row, by_column })
        })
    }
}

/// The columns that `row` stores in a triangular section.
pub(crate) fn triangle_width(lanes: &Lanes, row: usize) -> usize {
    let pieces =
        lanes.pieces(row).unwrap_or_default().iter().map(|&number| piece(lanes.variant.board(), number));
    let of = |wanted: Kind| -> SquareSet {
        pieces.clone().filter(|&(kind, _)| kind == wanted).map(|(_, square)| square).collect()
    };
    let rank = ArmyIndex::king_rank(Placement { men: of(Kind::Man), kings: of(Kind::King) });
    let index = ArmyIndex::of(lanes.variant, lanes.army);
    let first_of_men = if index.has_runs() {
        (index.locate_men(of(Kind::Man)).1 - lanes.first_lane) as usize
    } else {
        row - rank as usize
    };
    first_of_men + index.lanes_per_men() as usize
}

/// The bits of `word` that are among the first `columns`.
#[inline(always)]
pub(crate) fn within(columns: usize, word: usize) -> u64 {
    u64::MAX.checked_shr((64 * word + 64).saturating_sub(columns).min(64) as u32).unwrap_or(0)
}

/// Goes through blocks of one section.
pub(super) struct Walk<'a> {
    predictor: &'a Predictor,
    row: RowWeights<'a>,
    by_column: &'a mut Vec<Logits>,
}

impl Walk<'_> {
    /// Passes the stored cells of a block through `coder`. `marks` has an item for each of the block's words, the
    /// first of which is `first_word` in the section.
    pub fn code<C: Coder>(
        &mut self,
        tuning: Tuning,
        first_word: usize,
        marks: &mut [[u64; 2]],
        coder: C,
    ) -> C {
        let Self { predictor, row, by_column } = self;
        let columns = &*predictor.columns;
        predictor.cpu.run(
            #[inline(always)]
            || {
                let mut coder = coder;
                let mut corrections = Corrections::new(columns, tuning, by_column);
                each_stored_word(
                    predictor,
                    row,
                    first_word..first_word + marks.len(),
                    #[inline(always)]
                    |place, word, row| {
                        with_count(
                            columns,
                            #[inline(always)]
                            |count| {
                                let pieces_at = word.pieces(columns, count);
                                corrections.code(
                                    count,
                                    word,
                                    #[inline(always)]
                                    |bit| row.of_cell(pieces_at(bit), word.situations[bit]),
                                    &mut marks[place],
                                    &mut coder,
                                );
                            },
                        );
                    },
                );
                coder
            },
        )
    }

    /// Calls `visit` with each of the `words` of the section that has stored cells: with its place among them, and with
    /// the weights of each of its bits.
    #[cfg(feature = "build")]
    pub fn weigh(&mut self, words: Range<usize>, mut visit: impl FnMut(usize, &Word, [Sums; 64])) {
        let Self { predictor, row, .. } = self;
        let columns = &*predictor.columns;
        each_stored_word(predictor, row, words, |place, word, row| {
            let pieces_at = word.pieces(columns, columns.army.pieces());
            let mut weights = [0; 64];
            for bit in crate::matrix::ones(word.cells) {
                weights[bit] = row.of_cell(pieces_at(bit), word.situations[bit]);
            }
            visit(place, word, weights);
        });
    }
}

/// Calls `visit` with each of the `words` of the section that has stored cells, after its place among them.
#[inline(always)]
fn each_stored_word<'a>(
    predictor: &'a Predictor,
    weights: &mut RowWeights<'a>,
    words: Range<usize>,
    mut visit: impl FnMut(usize, &Word, &RowWeights),
) {
    let Predictor { rows, columns, triangular, cpu, shape, .. } = predictor;
    let mut tactics = Tactics::new(shape.has_shots);
    let width = columns.count() / 64;
    for row in words.start / width..words.end.div_ceil(width) {
        let Some(pieces) = rows.pieces(row) else { continue };
        let stored = if *triangular { triangle_width(rows, row) } else { 64 * width };
        let of_row =
            words.start.saturating_sub(row * width)..stored.div_ceil(64).min(words.end - row * width);
        for word in of_row.clone() {
            if word == of_row.start || word % STRIP_WORDS == 0 {
                let first = word - word % STRIP_WORDS;
                let wanted =
                    each_word(
                        |at| if of_row.contains(&(first + at)) { within(stored, first + at) } else { 0 },
                    );
                tactics.survey(*cpu, pieces, columns, word / STRIP_WORDS, &wanted);
            }
            let cells = tactics.quiet[word % STRIP_WORDS];
            if cells == 0 {
                continue;
            }
            weights.enter(pieces);
            let situations = tactics.situations(word % STRIP_WORDS);
            visit(
                row * width + word - words.start,
                &Word { first_column: 64 * word, cells, situations },
                weights,
            );
        }
    }
}
