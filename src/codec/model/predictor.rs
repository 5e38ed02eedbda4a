//! Predicting the cells of a block, one after another.
//!
//! A cell has two logits: of the first symbol, and of the second if it is not the first. Each is a sum of stored
//! weights and of corrections that the block's earlier cells have taught. The two travel in the halves of one
//! integer, so that every step serves both.

use std::cell::RefCell;
use std::sync::Arc;

use super::range::{CERTAIN, Odds, Symbol};
use super::sums::{Logits, NUMBERS, Scale, Sums, WeightTables};
use super::weights::{Shape, Weights, pair_number};
use crate::game::{Kind, SquareSet};
use crate::index::{ArmyIndex, Placement};
use crate::matrix::Cpu;
use crate::tactics::lanes::{Lanes, STRIP_WORDS, each_word, piece};
use crate::tactics::shots;
use crate::tactics::{FIRST_THREAT, SEVERAL_THREATS, Tactics};

/// A cell that was this sure to be common, and is, teaches nothing.
const SURE: u32 = CERTAIN >> 9;
/// Columns have corrections of their own if there are at most this many, since a block then spans several rows.
const REMEMBERED_COLUMNS: usize = 4096;
/// More than any of [`FIRST_PAIRS`] plus a piece, as far as their types tell, so that the index needs no check.
const PAIRS: usize = (1 << 16) + NUMBERS;

/// By piece: the first [`pair_number`] in which it is the higher. A load is quicker than the product.
static FIRST_PAIRS: [u16; NUMBERS] = {
    let mut pairs = [0; NUMBERS];
    let mut higher = 0;
    while higher < NUMBERS {
        pairs[higher] = pair_number(higher, 0) as u16;
        higher += 1;
    }
    pairs
};

/// The probability of a logit in sixteenths of a bit, which is the index as a 12-bit signed number.
static LOGISTIC: [u16; 4096] = {
    /// 2 to the power -1/16, in 32 bits.
    const RATIO: u64 = 4_112_874_773;
    let mut table = [0; 4096];
    let mut against = 1u64 << 32;
    let mut logit = 0;
    while logit <= 2048 {
        let miss = (against << 16) / (against + (1 << 32));
        table[logit] = (CERTAIN as u64 - if miss < 4 { 4 } else { miss }) as u16;
        table[(4096 - logit) % 4096] = if miss < 1 { 1 } else { miss as u16 };
        against = (against * RATIO) >> 32;
        logit += 1;
    }
    table
};

/// The probability, in 16 bits, of a logit in sixteenths of a bit.
#[inline(always)]
pub(crate) fn logistic(sixteenths: u32) -> u32 {
    LOGISTIC[sixteenths as usize % 4096].into()
}

/// The numbers that scale a section's weights and corrections. Rates are in 256ths of a bit for a whole error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Tuning {
    /// What a weight of 1 is worth, in 4096ths of a bit.
    pub step: u16,
    /// For the foe's first piece, its second, and each of the others.
    pub piece_rates: [u16; 3],
    /// For the first four situations, which are the calmest, and for the others.
    pub situation_rates: [u16; 2],
    pub column_rate: u16,
    /// For the next cell alone.
    pub next_rate: u16,
    /// For all later cells.
    pub trend_rate: u16,
    /// Each lesson takes away 2 to the power minus this of the trend.
    pub trend_fade: u16,
}

/// Turns cells into bits, or bits into cells.
pub(crate) trait Coder {
    /// The symbol of the cell at `bit`. `marks` has a bit for the first symbol and one for the second, which an
    /// encoder reads and a decoder sets.
    fn code(&mut self, marks: &mut [u64; 2], bit: u32, odds: Odds) -> Symbol;
}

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

    fn remembers_columns(&self) -> bool {
        self.columns.count() <= REMEMBERED_COLUMNS
    }

    /// `tuning`, with 0 for the rates that this section has no use for.
    pub fn heeded(&self, mut tuning: Tuning) -> Tuning {
        tuning.piece_rates.iter_mut().skip(self.columns.army.pieces()).for_each(|rate| *rate = 0);
        if !self.remembers_columns() {
            tuning.column_rate = 0;
        }
        tuning
    }

    /// Passes the stored cells of a block through `coder`. `marks` has an item for each of the block's words, the
    /// first of which is `first_word` in the section.
    pub fn walk<C: Coder>(&self, tuning: &Tuning, first_word: usize, marks: &mut [[u64; 2]], coder: C) -> C {
        SCRATCH.with_borrow_mut(|Scratch { by_column, by_pair }| {
            by_column.clear();
            by_column.resize(if self.remembers_columns() { self.columns.count() } else { 64 }, 0);
            by_pair[..self.tables.foe_pairs.len()].copy_from_slice(&self.tables.foe_pairs);
            let mut walk = Walk {
                predictor: self,
                tuning: self.heeded(*tuning),
                by_piece: [0; NUMBERS],
                by_pair,
                by_situation: [0; 64],
                by_column,
                next: 0,
                trend: 0,
                priors: [0; 64],
                pieces: &[],
                events: [(0, &[0; NUMBERS]); 128],
            };
            self.cpu.run(
                #[inline(always)]
                || walk.block(first_word, marks, coder),
            )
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

/// The sum of what `of` gives for the number of each pair of `pieces`.
#[inline(always)]
fn sum_of_pairs(pieces: &[u8], of: impl Fn(usize) -> Sums) -> Sums {
    let mut sum: Sums = 0;
    for (place, &higher) in pieces.iter().enumerate() {
        for &lower in &pieces[..place] {
            sum = sum.wrapping_add(of(usize::from(FIRST_PAIRS[usize::from(higher)]) + usize::from(lower)));
        }
    }
    sum
}

/// What a block has learnt so far, and the sums that its current row fixes.
struct Walk<'a> {
    predictor: &'a Predictor,
    tuning: Tuning,
    /// By the foe's piece: its correction, and its weights with the row's pieces and pairs.
    by_piece: [Logits; NUMBERS],
    /// By the foe's pair: its weight alone and with the row's pieces.
    by_pair: &'a mut [Sums; PAIRS],
    by_situation: [Logits; 64],
    by_column: &'a mut [Logits],
    next: Logits,
    trend: Logits,
    /// By bit of the current word: the rest of the cell's logits.
    priors: [Logits; 64],
    /// The mover's.
    pieces: &'a [u8],
    /// By situation: the weights that the row fixes, and the event's weight for each of the foe's pieces.
    events: [(Sums, &'a [Sums; NUMBERS]); 128],
}

impl<'a> Walk<'a> {
    #[inline(always)]
    fn block<C: Coder>(&mut self, first_word: usize, marks: &mut [[u64; 2]], mut coder: C) -> C {
        let Predictor { rows, columns, triangular, cpu, .. } = self.predictor;
        let mut tactics = Tactics::new(self.predictor.shape.has_shots);
        let width = columns.count() / 64;
        let end = first_word + marks.len();
        for row in first_word / width..end.div_ceil(width) {
            let Some(pieces) = rows.pieces(row) else { continue };
            let stored = if *triangular { triangle_width(rows, row) } else { 64 * width };
            let words = first_word.saturating_sub(row * width)..stored.div_ceil(64).min(end - row * width);
            self.enter_row(pieces);
            for word in words.clone() {
                if word == words.start || word % STRIP_WORDS == 0 {
                    let first = word - word % STRIP_WORDS;
                    let wanted =
                        each_word(
                            |at| if words.contains(&(first + at)) { within(stored, first + at) } else { 0 },
                        );
                    tactics.survey(*cpu, pieces, columns, word / STRIP_WORDS, &wanted);
                }
                let cells = tactics.quiet[word % STRIP_WORDS];
                if cells == 0 {
                    continue;
                }
                let situations = tactics.situations(word % STRIP_WORDS);
                let marks = &mut marks[row * width + word - first_word];
                // A constant count unrolls the loops over the foe's pieces.
                match columns.army.pieces() {
                    1 => self.word(1, word, cells, &situations, marks, &mut coder),
                    2 => self.word(2, word, cells, &situations, marks, &mut coder),
                    3 => self.word(3, word, cells, &situations, marks, &mut coder),
                    4 => self.word(4, word, cells, &situations, marks, &mut coder),
                    count => self.word(count, word, cells, &situations, marks, &mut coder),
                }
            }
        }
        coder
    }

    /// Adds `sign` times the weights that join the foe to those of the mover's `pieces` that `others` lack. Those of
    /// the foe's single pieces go to `by_piece`.
    #[inline(always)]
    fn apply(&mut self, pieces: &[u8], others: &[u8], sign: i32, by_piece: &mut [Sums; NUMBERS]) {
        let tables = &self.predictor.tables;
        let add = |total: &mut Sums, sums: Sums| *total = total.wrapping_add(sums.wrapping_mul(sign as Sums));
        let is_changed = |place: usize| others.get(place) != Some(&pieces[place]);
        for (place, &number) in pieces.iter().enumerate() {
            if is_changed(place) {
                let cross = &tables.cross_pairs.row(number.into())[..tables.numbers];
                by_piece.iter_mut().zip(cross).for_each(|(total, &sums)| add(total, sums));
                for &(pair, sums) in tables.foe_pair_triples.row(number.into()) {
                    add(&mut self.by_pair[usize::from(pair)], sums);
                }
            }
            for lower in (0..place).filter(|&lower| is_changed(place) || is_changed(lower)) {
                for &(foe, sums) in
                    tables.own_pair_triples.row(pair_number(number.into(), pieces[lower].into()))
                {
                    add(&mut by_piece[usize::from(foe) % NUMBERS], sums);
                }
            }
        }
    }

    #[inline(always)]
    fn enter_row(&mut self, pieces: &'a [u8]) {
        let tables = &self.predictor.tables;
        let old = std::mem::replace(&mut self.pieces, pieces);
        let mut changes = [0; NUMBERS];
        self.apply(old, pieces, -1, &mut changes);
        self.apply(pieces, old, 1, &mut changes);
        let scale = Scale::new(self.tuning.step);
        for (logits, &change) in self.by_piece.iter_mut().zip(&changes[..tables.numbers]) {
            *logits = logits.wrapping_add(scale.logits(change));
        }
        let pairs = sum_of_pairs(pieces, |pair| tables.own_pairs[pair]);
        let with_own = |event: usize| {
            let own = tables.own_events.row(event);
            pieces.iter().fold(own[tables.numbers], |sum, &number| sum.wrapping_add(own[usize::from(number)]))
        };
        let shape = self.predictor.shape;
        if shape.has_shots {
            for (event, sums) in self.events[..shots::SITUATIONS.into()].iter_mut().enumerate() {
                *sums = (pairs.wrapping_add(with_own(event)), tables.foe_events.row(event));
            }
            return;
        }
        let several = with_own(Shape::SEVERAL_THREATS);
        for situation in (0..2).chain(FIRST_THREAT..FIRST_THREAT + 4 * pieces.len() as u8) {
            let event = shape.event(situation, pieces);
            let fixed = pairs.wrapping_add(with_own(event));
            let by_foe = tables.foe_events.row(event);
            self.events[usize::from(situation)] = (fixed, by_foe);
            self.events[usize::from(situation | SEVERAL_THREATS)] = (fixed.wrapping_add(several), by_foe);
        }
    }

    /// Codes the `cells` of one word, against a foe of `count` pieces.
    #[inline(always)]
    fn word(
        &mut self,
        count: usize,
        word: usize,
        cells: u64,
        situations: &[u8; 64],
        marks: &mut [u64; 2],
        coder: &mut impl Coder,
    ) {
        let all_pieces = &self.predictor.columns.all_pieces()[64 * word * count..][..64 * count];
        let first_column = if self.by_column.len() > 64 * word { 64 * word } else { 0 };
        let tuning = self.tuning;
        let scale = Scale::new(tuning.step);
        let by_column = &mut self.by_column[first_column..][..64];
        // What does not hang on the cells just before is added up first, where no branch can be mispredicted.
        let mut rest = cells;
        while rest != 0 {
            let bit = rest.trailing_zeros() as usize % 64;
            rest &= rest - 1;
            let pieces = &all_pieces[bit * count..][..count];
            let (fixed, by_event) = self.events[usize::from(situations[bit] % 128)];
            let sums = fixed.wrapping_add(sum_of_pairs(pieces, |pair| self.by_pair[pair]));
            let sums =
                pieces.iter().fold(sums, |sums, &number| sums.wrapping_add(by_event[usize::from(number)]));
            self.priors[bit] = scale.logits(sums).wrapping_add(by_column[bit]);
        }

        let mut rest = cells;
        let mut word_marks = *marks;
        let mut trend = self.trend;
        let mut recent = self.next.wrapping_add(self.trend);
        let fade = Fade::new(tuning.trend_fade);
        let has_columns = tuning.column_rate != 0;
        while rest != 0 {
            let bit = rest.trailing_zeros() as usize % 64;
            rest &= rest - 1;
            let pieces = &all_pieces[bit * count..][..count];
            let situation = usize::from(situations[bit] % SEVERAL_THREATS);
            let logits = self.priors[bit].wrapping_add(self.by_situation[situation]).wrapping_add(recent);
            let logits = pieces
                .iter()
                .fold(logits, |sum, &number| sum.wrapping_add(self.by_piece[usize::from(number)]));
            let first = logistic(logits as u32 >> 20);
            let second = logistic((logits >> 52) as u32);
            let odds = [first, 1 + (((CERTAIN - 2 - first) * second) >> 16)];
            let errors = match coder.code(&mut word_marks, bit as u32, odds) {
                Symbol::Common if first + second < SURE => continue,
                Symbol::Common => (u64::from(first) + (u64::from(second) << 32)).wrapping_neg(),
                Symbol::Second => (u64::from(CERTAIN - second) << 32) - u64::from(first),
                Symbol::First => u64::from(CERTAIN - first),
            };
            let taught = |logits: Logits, rate: u16| logits.wrapping_add(errors.wrapping_mul(rate.into()));
            for (place, &number) in pieces.iter().enumerate() {
                let logits = &mut self.by_piece[usize::from(number)];
                *logits = taught(*logits, tuning.piece_rates[place.min(2)]);
            }
            let rate = self.tuning.situation_rates[usize::from(situation >= FIRST_THREAT.into())];
            self.by_situation[situation] = taught(self.by_situation[situation], rate);
            if has_columns {
                by_column[bit] = taught(by_column[bit], tuning.column_rate);
            }
            trend = taught(fade.apply(trend), tuning.trend_rate);
            recent = taught(trend, tuning.next_rate);
        }
        *marks = word_marks;
        self.trend = trend;
        self.next = recent.wrapping_sub(trend);
    }
}

/// Takes a share from both halves of [`Logits`] at once.
#[derive(Clone, Copy)]
struct Fade {
    shift: u16,
    mask: u64,
}

impl Fade {
    /// Makes both halves positive.
    const BIAS: u64 = 1 << 63 | 1 << 31;

    #[inline(always)]
    fn new(shift: u16) -> Self {
        Self { shift: shift % 32, mask: u64::from(u32::MAX >> (shift % 32)) * (1 << 32 | 1) }
    }

    #[inline(always)]
    fn apply(self, logits: Logits) -> Logits {
        logits
            .wrapping_add(Self::BIAS >> self.shift)
            .wrapping_sub(logits.wrapping_add(Self::BIAS) >> self.shift & self.mask)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logistic_table_is_in_sixteenths_of_a_bit() {
        for (bits, chance) in [(0i32, 1.0 / 2.0), (1, 2.0 / 3.0), (-3, 1.0 / 9.0), (100, 1.0), (-128, 0.0)] {
            let found = logistic((16 * bits) as u32);
            assert!(
                (f64::from(found) - chance * f64::from(CERTAIN)).abs() <= 4.0
                    && (1..CERTAIN - 3).contains(&found)
            );
        }
    }
}
