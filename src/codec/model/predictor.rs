//! Listing the stored cells of a section's blocks, with their weights.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use super::cell_list::CellList;
use super::row_weights::{PAIRS, RowWeights};
use super::streams::Streams;
use super::sums::{Sums, WeightTables};
use super::tuning::Tuning;
use super::weights::{Shape, Weights};
use crate::game::{Kind, SquareSet};
use crate::index::{ArmyIndex, MAX_PIECES, Placement};
use crate::matrix::{Cpu, ones};
use crate::tactics::Tactics;
use crate::tactics::lanes::{Lanes, STRIP_WORDS, each_word, piece};

thread_local! {
    /// It is too large to make afresh.
    static BY_PAIR: RefCell<Box<[Sums; PAIRS]>> =
        RefCell::new(vec![0; PAIRS].try_into().expect("it has that length"));
}

/// What the odds of the cells of a section are worked out from.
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

    pub(super) fn streams(&self, tuning: Tuning) -> Streams<'_> {
        Streams { cpu: self.cpu, columns: &self.columns, tuning }
    }

    /// Gives `visit` a walk. Blocks that follow each other in one walk share the sums of their rows.
    pub(super) fn with_walk<R>(&self, visit: impl FnOnce(&mut Walk) -> R) -> R {
        BY_PAIR.with_borrow_mut(|by_pair| {
            visit(&mut Walk { predictor: self, row: RowWeights::new(&self.tables, self.shape, by_pair) })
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
}

impl Walk<'_> {
    /// Sets `list` to the stored cells in these `words` of the section. Unless a padded plane of them is `known`, the
    /// rules tell which they are.
    pub fn list(&mut self, words: Range<usize>, known: Option<&[u64]>, list: &mut CellList) {
        list.reset(words.len());
        self.predictor.cpu.run(
            #[inline(always)]
            || self.list_rows(words, known, list),
        );
    }

    #[inline(always)]
    fn list_rows(&mut self, words: Range<usize>, known: Option<&[u64]>, list: &mut CellList) {
        let Predictor { rows, columns, triangular, cpu, shape, .. } = self.predictor;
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
                    let is_wanted = |at: usize| of_row.contains(&(first + at));
                    let wanted = each_word(|at| if is_wanted(at) { within(stored, first + at) } else { 0 });
                    let strip = word / STRIP_WORDS;
                    if let Some(known) = known {
                        let known = &known[row * width + first..][..STRIP_WORDS];
                        let quiet = each_word(|at| wanted[at] & known[at]);
                        tactics.survey_quiet(*cpu, pieces, columns, strip, &quiet);
                    } else {
                        tactics.survey(*cpu, pieces, columns, strip, &wanted);
                    }
                }
                if tactics.quiet[word % STRIP_WORDS] == 0 {
                    continue;
                }
                self.row.enter(pieces);
                let place = row * width + word - words.start;
                // A constant count unrolls the loops over the foe's pieces.
                match columns.army.pieces() {
                    1 => self.list_word(1, &tactics, [word, place], list),
                    2 => self.list_word(2, &tactics, [word, place], list),
                    3 => self.list_word(3, &tactics, [word, place], list),
                    4 => self.list_word(4, &tactics, [word, place], list),
                    count => self.list_word(count, &tactics, [word, place], list),
                }
            }
        }
    }

    /// Adds a `word` of the current row, which has this `place` in the block. The foe has `count` pieces.
    #[inline(always)]
    fn list_word(&self, count: usize, tactics: &Tactics, [word, place]: [usize; 2], list: &mut CellList) {
        let stored = tactics.quiet[word % STRIP_WORDS];
        let situations = tactics.situations(word % STRIP_WORDS);
        let all_pieces = &self.predictor.columns.all_pieces()[64 * word * count..][..64 * count + MAX_PIECES];
        // One move copies up to four.
        let copied = if count <= 4 { 4 } else { MAX_PIECES };
        let (cells, weights) = list.add(place, stored);
        for ((cell, weights), bit) in cells.iter_mut().zip(weights).zip(ones(stored).map(|bit| bit % 64)) {
            let pieces = &all_pieces[bit * count..][..MAX_PIECES];
            *weights = self.row.of_cell(&pieces[..count], situations[bit]);
            cell.pieces[..copied].copy_from_slice(&pieces[..copied]);
            cell.column = (64 * word + bit) as u16;
            cell.situation = situations[bit].into();
        }
    }
}
