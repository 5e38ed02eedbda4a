//! What the earlier cells of a block teach about the later ones.
//!
//! A cell has two logits: of the first symbol, and of the second if it is not the first. Each is a sum of stored
//! weights and of corrections. The two travel in the halves of one integer, so that every step serves both.
//!
//! Each cell waits for the one before, so several blocks are coded abreast, each as a *stream*. Their tables are read
//! and written one by one, and all between that is done in vectors.

use std::hint::black_box;

use bytemuck::Zeroable;

use super::cell_list::{Cell, CellList};
use super::logistic::logistic;
use super::range::{self, Coder, Symbol, mask};
use super::sums::{Logits, NUMBERS, Scale};
use super::tuning::{REMEMBERED_COLUMNS, Tuning};
use crate::tactics::lanes::Lanes;
use crate::tactics::{FIRST_THREAT, SEVERAL_THREATS};

const CERTAIN: u64 = range::CERTAIN as u64;
/// A cell that was this sure to be common, and is, teaches nothing.
const SURE: u64 = CERTAIN >> 9;
const SITUATIONS: usize = SEVERAL_THREATS as usize;
/// Makes both halves of [`Logits`] positive.
const BIAS: Logits = 1 << 63 | 1 << 31;

/// A stream's packet, and the corrections that its block has been taught.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Tables {
    cells: [Cell; 64],
    /// The logits of their stored weights.
    priors: [Logits; 64],
    /// By the foe's piece.
    by_piece: [Logits; NUMBERS],
    /// Less the [`BIAS`].
    by_situation: [Logits; SITUATIONS],
    by_column: [Logits; REMEMBERED_COLUMNS],
    /// So that the same items of all streams do not crowd one set of the cache.
    _stagger: [u8; 576],
}

/// Those of `N` streams. Each array is by stream.
#[repr(C, align(64))]
pub(super) struct Corrections<'a, const N: usize> {
    /// With the [`BIAS`].
    trends: [Logits; N],
    /// The trend, and what the last lesson says of the next cell.
    recent: [Logits; N],
    /// The cells of the packet that are the block's.
    used: [u64; N],
    marks: [[u64; N]; 2],
    /// The probabilities of the two logits of the current cell.
    chances: [[u64; N]; 2],
    /// How far those were too high, and that times the rates of the pieces and of the column.
    errors: [Logits; N],
    piece_lessons: [[Logits; N]; 3],
    column_lessons: [Logits; N],
    situation_rates: [u64; SITUATIONS],
    tables: &'a mut [Tables; N],
    columns: &'a Lanes,
    tuning: Tuning,
}

impl<'a, const N: usize> Corrections<'a, N> {
    /// What the `tables` hold does not matter.
    pub fn new(columns: &'a Lanes, tuning: Tuning, tables: &'a mut [Tables; N]) -> Self {
        let mut situation_rates = [tuning.situation_rates[1].into(); SITUATIONS];
        situation_rates[..FIRST_THREAT.into()].fill(tuning.situation_rates[0].into());
        Self {
            trends: [0; N],
            recent: [0; N],
            used: [0; N],
            marks: [[0; N]; 2],
            chances: [[0; N]; 2],
            errors: [0; N],
            piece_lessons: [[0; N]; 3],
            column_lessons: [0; N],
            situation_rates,
            tables,
            columns,
            tuning: tuning.heeded(columns),
        }
    }

    /// The foe's pieces, and whether columns have corrections.
    pub fn shape(&self) -> (usize, bool) {
        (self.columns.army.pieces(), self.tuning.column_rate != 0)
    }

    /// Makes a `stream` forget all, for a new block.
    pub fn start(&mut self, stream: usize) {
        let (_, has_columns) = self.shape();
        let tables = &mut self.tables[stream];
        tables.by_piece[..2 * self.columns.variant.board().squares()].fill(0);
        tables.by_situation.fill(BIAS.wrapping_neg());
        if has_columns {
            tables.by_column[..self.columns.count()].fill(0);
        }
        self.trends[stream] = BIAS;
        self.recent[stream] = BIAS;
    }

    /// Gives a `stream` a `packet` of a `list`.
    #[inline(always)]
    pub fn load(&mut self, stream: usize, list: &CellList, packet: usize) {
        let tables = &mut self.tables[stream];
        let scale = Scale::new(self.tuning.step);
        tables.cells.copy_from_slice(&list.cells[64 * packet..][..64]);
        for (prior, &weights) in tables.priors.iter_mut().zip(&list.weights[64 * packet..][..64]) {
            *prior = scale.logits(weights);
        }
        self.used[stream] = u64::MAX >> (64 * packet + 64).saturating_sub(list.count);
        [self.marks[0][stream], self.marks[1][stream]] = list.marks[packet];
    }

    /// Takes back the packet of a `stream`, and gives its marks.
    #[inline(always)]
    pub fn unload(&mut self, stream: usize) -> [u64; 2] {
        self.used[stream] = 0;
        self.marks.each_mut().map(|marks| std::mem::take(&mut marks[stream]))
    }

    /// Codes the packets of all streams. `shape` is its own, but may be a constant.
    #[inline(always)]
    pub fn code(&mut self, shape: (usize, bool), coder: &mut impl Coder) {
        let steps = self.used.iter().fold(0, |all, used| all | used).trailing_ones() as usize;
        for step in 0..steps.min(64) {
            coder.widen();
            self.predict(shape, step);
            if N == 1 {
                // A lone stream can branch, and most cells of most sections teach nothing.
                match self.code_cell(0, 1 << step, coder) {
                    [0, 0] if self.is_sure(0) => continue,
                    [0, 0] => self.find_lessons(0, [0, 0], !0),
                    symbol => self.find_lessons(0, symbol, !0),
                }
            } else {
                for stream in 0..N {
                    let symbol = self.code_cell(stream, 1 << step, coder);
                    self.find_lessons(stream, symbol, symbol[0] | symbol[1] | mask(!self.is_sure(stream)));
                }
                // Or else the compiler takes the vectors apart in registers, which is slower than by way of memory.
                black_box(&mut self.errors);
            }
            self.teach(shape, step);
        }
    }

    #[inline(always)]
    fn predict(&mut self, (pieces, has_columns): (usize, bool), step: usize) {
        for (stream, tables) in self.tables.iter().enumerate() {
            let cell = &tables.cells[step];
            let mut logits = tables.priors[step].wrapping_add(tables.by_situation[situation(cell)]);
            if has_columns {
                logits = logits.wrapping_add(tables.by_column[column(cell)]);
            }
            for &number in &cell.pieces[..pieces] {
                logits = logits.wrapping_add(tables.by_piece[usize::from(number)]);
            }
            logits = logits.wrapping_add(self.recent[stream]);
            self.chances[0][stream] = logistic(logits as u32 >> 20).into();
            self.chances[1][stream] = logistic((logits >> 52) as u32).into();
            if N > 1 {
                // Gathers are slower.
                black_box(());
            }
        }
    }

    /// The [`Corrections::chances`] of a `stream`. Knowing that they are small lets the compiler use quicker products.
    #[inline(always)]
    fn chances_of(&self, stream: usize) -> [u64; 2] {
        [self.chances[0][stream] % CERTAIN, self.chances[1][stream] % CERTAIN]
    }

    #[inline(always)]
    fn is_sure(&self, stream: usize) -> bool {
        let [first, second] = self.chances_of(stream);
        first + second < SURE
    }

    /// Codes the cell at `bit` of the packet of a `stream`.
    #[inline(always)]
    fn code_cell(&mut self, stream: usize, bit: u64, coder: &mut impl Coder) -> Symbol {
        let [first, second] = self.chances_of(stream);
        let second = 1 + (((CERTAIN - 2).wrapping_sub(first) % CERTAIN * second) >> 16);
        let is_used = mask(N == 1 || self.used[stream] & bit != 0);
        let known = [mask(self.marks[0][stream] & bit != 0), mask(self.marks[1][stream] & bit != 0)];
        let symbol = coder.code(stream, known, [first & is_used, second & is_used]);
        self.marks[0][stream] |= symbol[0] & bit;
        self.marks[1][stream] |= symbol[1] & bit;
        symbol
    }

    /// Works out what the current cell of a `stream` teaches by having this symbol, if the mask says that it `teaches`.
    #[inline(always)]
    fn find_lessons(&mut self, stream: usize, [is_first, is_second]: Symbol, teaches: u64) {
        let [first, second] = self.chances_of(stream);
        // The second logit counts only if the symbol is not the first.
        let predicted = first | second << 32 & !is_first;
        let errors = predicted.wrapping_sub(CERTAIN & is_first | CERTAIN << 32 & is_second) & teaches;
        let lesson = |rate: u16| errors.wrapping_mul(rate.into());
        let tuning = self.tuning;
        self.errors[stream] = errors;
        for (lessons, rate) in self.piece_lessons.iter_mut().zip(tuning.piece_rates) {
            lessons[stream] = lesson(rate);
        }
        self.column_lessons[stream] = lesson(tuning.column_rate);
        let trend = self.trends[stream];
        let trend = trend
            .wrapping_sub(faded(trend, tuning.trend_fade) & teaches)
            .wrapping_sub(lesson(tuning.trend_rate));
        self.trends[stream] = trend;
        self.recent[stream] =
            (trend & teaches | self.recent[stream] & !teaches).wrapping_sub(lesson(tuning.next_rate));
    }

    #[inline(always)]
    fn teach(&mut self, (pieces, has_columns): (usize, bool), step: usize) {
        let correct = |logits: &mut Logits, lesson: Logits| *logits = logits.wrapping_sub(lesson);
        for (stream, Tables { cells, by_piece, by_situation, by_column, .. }) in
            self.tables.iter_mut().enumerate()
        {
            let cell = &cells[step];
            for (place, &number) in cell.pieces[..pieces].iter().enumerate() {
                correct(&mut by_piece[usize::from(number)], self.piece_lessons[place.min(2)][stream]);
            }
            let lesson = self.errors[stream].wrapping_mul(self.situation_rates[situation(cell)]);
            correct(&mut by_situation[situation(cell)], lesson);
            if has_columns {
                correct(&mut by_column[column(cell)], self.column_lessons[stream]);
            }
        }
    }
}

#[inline(always)]
fn situation(cell: &Cell) -> usize {
    usize::from(cell.situation) % SITUATIONS
}

#[inline(always)]
fn column(cell: &Cell) -> usize {
    usize::from(cell.column) % REMEMBERED_COLUMNS
}

/// What both halves of a `trend`, which has the [`BIAS`], lose by a `fade`.
#[inline(always)]
fn faded(trend: Logits, fade: u16) -> Logits {
    let halves = u64::from(u32::MAX >> (fade % 32)) * (1 << 32 | 1);
    (trend >> (fade % 32) & halves).wrapping_sub(BIAS >> (fade % 32))
}
