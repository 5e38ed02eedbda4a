//! What the earlier cells of a block teach about the later ones.
//!
//! A cell has two logits: of the first symbol, and of the second if it is not the first. Each is a sum of stored
//! weights and of corrections. The two travel in the halves of one integer, so that every step serves both.

use super::logistic::logistic;
use super::range::{CERTAIN, Odds, Symbol};
use super::sums::{Logits, NUMBERS, Scale, Sums};
use crate::tactics::lanes::Lanes;
use crate::tactics::{FIRST_THREAT, SEVERAL_THREATS};

/// A cell that was this sure to be common, and is, teaches nothing.
const SURE: u32 = CERTAIN >> 9;
/// Columns have corrections of their own if there are at most this many, since a block then spans several rows.
const REMEMBERED_COLUMNS: usize = 4096;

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

impl Tuning {
    /// With 0 for the rates that a section with these `columns` has no use for.
    pub fn heeded(mut self, columns: &Lanes) -> Self {
        self.piece_rates.iter_mut().skip(columns.army.pieces()).for_each(|rate| *rate = 0);
        if columns.count() > REMEMBERED_COLUMNS {
            self.column_rate = 0;
        }
        self
    }
}

/// Turns cells into bits, or bits into cells.
pub(crate) trait Coder {
    /// The symbol of the cell at `bit`. `marks` has a bit for the first symbol and one for the second, which an
    /// encoder reads and a decoder sets.
    fn code(&mut self, marks: &mut [u64; 2], bit: u32, odds: Odds) -> Symbol;
}

/// The stored cells in one word of a row.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub first_column: usize,
    pub cells: u64,
    /// By bit.
    pub situations: [u8; 64],
}

impl Word {
    /// By bit: the foe's pieces, of which there are `count`.
    #[inline(always)]
    pub fn pieces<'a>(&self, columns: &'a Lanes, count: usize) -> impl Fn(usize) -> &'a [u8] + use<'a> {
        let all = &columns.all_pieces()[self.first_column * count..][..64 * count];
        #[inline(always)]
        move |bit| &all[bit % 64 * count..][..count]
    }
}

/// Calls `run`, which must be `#[inline(always)]`, with the number of pieces in `columns`. It is a constant if it is
/// small, which unrolls the loops over them.
#[inline(always)]
pub(super) fn with_count(columns: &Lanes, mut run: impl FnMut(usize)) {
    match columns.army.pieces() {
        1 => run(1),
        2 => run(2),
        3 => run(3),
        4 => run(4),
        count => run(count),
    }
}

/// What a block has learnt so far.
pub(super) struct Corrections<'a> {
    columns: &'a Lanes,
    tuning: Tuning,
    /// By the foe's piece.
    by_piece: [Logits; NUMBERS],
    /// Less [`Fade::BIAS`], which the two below have added.
    by_situation: [Logits; 64],
    trend: Logits,
    /// The trend, and what the last lesson says of the next cell.
    recent: Logits,
    by_column: &'a mut [Logits],
    /// By situation.
    situation_rates: [u16; 64],
}

impl<'a> Corrections<'a> {
    /// Those at the start of a block. What `by_column` holds does not matter.
    #[inline(always)]
    pub fn new(columns: &'a Lanes, tuning: Tuning, by_column: &'a mut Vec<Logits>) -> Self {
        let tuning = tuning.heeded(columns);
        by_column.clear();
        by_column.resize(if tuning.column_rate == 0 { 64 } else { columns.count() }, 0);
        let mut situation_rates = [tuning.situation_rates[1]; 64];
        situation_rates[..FIRST_THREAT.into()].fill(tuning.situation_rates[0]);
        Self {
            columns,
            tuning,
            by_piece: [0; NUMBERS],
            by_situation: [Fade::BIAS.wrapping_neg(); 64],
            trend: Fade::BIAS,
            recent: Fade::BIAS,
            by_column,
            situation_rates,
        }
    }

    /// Codes the cells of `word`, against a foe of `count` pieces. `weights` gives the stored weights of a bit.
    #[inline(always)]
    pub fn code(
        &mut self,
        count: usize,
        word: &Word,
        weights: impl Fn(usize) -> Sums,
        marks: &mut [u64; 2],
        coder: &mut impl Coder,
    ) {
        let Self { tuning, mut trend, mut recent, .. } = *self;
        let first_column = if tuning.column_rate == 0 { 0 } else { word.first_column };
        let by_column = &mut self.by_column[first_column..][..64];
        let scale = Scale::new(tuning.step);
        let fade = Fade::new(tuning.trend_fade);
        let pieces_at = word.pieces(self.columns, count);
        let mut word_marks = *marks;
        let mut rest = word.cells;
        let mut next_bit = rest.trailing_zeros() as usize % 64;
        let mut next_prior = scale.logits(weights(next_bit)).wrapping_add(by_column[next_bit]);
        while rest != 0 {
            let bit = next_bit;
            let prior = next_prior;
            // What does not hang on this cell is added up a turn early, so that a mispredicted branch does not undo it.
            rest &= rest - 1;
            next_bit = rest.trailing_zeros() as usize % 64;
            next_prior = scale.logits(weights(next_bit)).wrapping_add(by_column[next_bit]);
            let pieces = pieces_at(bit);
            let situation = usize::from(word.situations[bit] % SEVERAL_THREATS);
            let logits = prior.wrapping_add(self.by_situation[situation]).wrapping_add(recent);
            let logits = pieces
                .iter()
                .fold(logits, |sum, &number| sum.wrapping_add(self.by_piece[usize::from(number)]));
            let first = logistic(logits as u32 >> 20);
            let second = logistic((logits >> 52) as u32);
            let odds = [first, 1 + (((CERTAIN - 2 - first) * second) >> 16)];
            let errors = match coder.code(&mut word_marks, bit as u32, odds) {
                Symbol::Common if first + second < SURE => continue,
                Symbol::Common => u64::from(first) | u64::from(second) << 32,
                Symbol::Second => u64::from(first).wrapping_sub(u64::from(CERTAIN - second) << 32),
                Symbol::First => u64::from(first).wrapping_sub(CERTAIN.into()),
            };
            let teach = |logits: &mut Logits, rate: u16| {
                *logits = logits.wrapping_sub(errors.wrapping_mul(rate.into()))
            };
            for (place, &number) in pieces.iter().enumerate() {
                teach(&mut self.by_piece[usize::from(number)], tuning.piece_rates[place.min(2)]);
            }
            teach(&mut self.by_situation[situation], self.situation_rates[situation]);
            teach(&mut by_column[bit], tuning.column_rate);
            trend = fade.apply(trend);
            teach(&mut trend, tuning.trend_rate);
            recent = trend;
            teach(&mut recent, tuning.next_rate);
        }
        *marks = word_marks;
        self.trend = trend;
        self.recent = recent;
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

    /// The `logits` have the bias, and keep it.
    #[inline(always)]
    fn apply(self, logits: Logits) -> Logits {
        logits.wrapping_add(Self::BIAS >> self.shift).wrapping_sub(logits >> self.shift & self.mask)
    }
}
