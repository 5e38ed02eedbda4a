//! Predicts each cell of a patch from three decoded ones, the same way for the encoder and the decoder.
//!
//! Every row has an earlier row as its reference, and every column an earlier column. A cell's neighbours are
//! `above` in the reference row, `left` in the reference column, and `corner` in both.

use std::hint::select_unpredictable as select;

use crate::codec::patches::SIDE;

/// The ways in which a cell's neighbours can relate: seven gaps, times three kinds of agreement.
const SHAPES: u16 = 21;
/// The levels into which the recent misses near a cell are sorted.
const LEVELS: u16 = 8;
/// The contexts of cells are those below this.
pub(super) const CELL_CONTEXTS: u8 = (SHAPES * LEVELS) as u8;

/// The level for a sum of a row's and a column's miss rate: the square root of a sixth of it, so that low rates are told
/// apart more finely.
#[inline(always)]
pub(super) const fn level(rates: u16) -> u16 {
    let mut level = 0;
    let mut next = 1;
    while next < LEVELS {
        level += (rates >= 6 * next * next) as u16;
        next += 1;
    }
    level
}

/// [`level`] for the decoder, which has one cell at a time.
const LEVEL_OF_RATES: [u8; 512] = {
    let mut levels = [0; 512];
    let mut rates = 0;
    while rates < 512 {
        levels[rates] = level(rates as u16) as u8;
        rates += 1;
    }
    levels
};

/// A moving average of misses, from 0 to 249.
#[inline(always)]
pub(super) fn next_rate(rate: u16, missed: bool) -> u16 {
    rate * 7 / 8 + 32 * u16::from(missed)
}

/// What a cell is predicted from.
#[derive(Clone, Copy)]
pub(super) struct Neighbours {
    pub above: u16,
    pub left: u16,
    pub corner: u16,
    pub row_rate: u16,
    pub column_rate: u16,
}

impl Neighbours {
    /// The likeliest value.
    #[inline(always)]
    fn first(self) -> u16 {
        // Two rows that agree in the reference column probably agree here, and so for columns.
        let by_rates = select(self.row_rate < self.column_rate, self.above, self.left);
        let unless_columns_agree = select(self.left == self.corner, self.above, by_rates);
        select(self.above == self.corner, self.left, unless_columns_agree)
    }

    #[inline(always)]
    pub fn predict(self, level: impl Fn(u16) -> u16) -> Prediction {
        let first = self.first();
        // Of the two, the one that is not `first`.
        let second = self.above ^ self.left ^ first;
        let gap = 3 + second.saturating_sub(first).min(3) - first.saturating_sub(second).min(3);
        let agreement = select(self.above == self.corner, 2, u16::from(self.left == self.corner));
        let context = (3 * gap + agreement) * LEVELS + level(self.row_rate + self.column_rate);
        Prediction { first, second, context }
    }
}

/// The two likeliest values of a cell, which may be the same, and the context of its symbol.
#[derive(Clone, Copy)]
pub(super) struct Prediction {
    pub first: u16,
    pub second: u16,
    pub context: u16,
}

impl Prediction {
    /// Ranks a value by its signed difference from `first`: 0, 1 towards `second`, 1 away, 2 towards, and so on.
    #[cfg(feature = "build")]
    #[inline(always)]
    pub fn rank(self, value: u16) -> u16 {
        let below = self.first.wrapping_sub(value) as i16;
        let away = select(self.second < self.first, below.wrapping_neg(), below);
        ((away << 1) ^ (away >> 15)) as u16
    }

    /// The value that has this rank.
    #[inline(always)]
    pub fn value(self, rank: u16) -> u16 {
        let away = (rank >> 1) ^ (rank & 1).wrapping_neg();
        self.first.wrapping_add(select(self.second < self.first, away, away.wrapping_neg()))
    }
}

/// A patch as the decoder has it so far. Rows and columns count from 1, behind a border of the base value.
pub(super) struct Predictor {
    values: [[u16; SIDE + 1]; SIDE + 1],
    reference_columns: [u8; SIDE],
    column_rates: [u16; SIDE],
    row_rate: u16,
}

impl Predictor {
    pub fn new(base: u16, reference_columns: [u8; SIDE]) -> Self {
        Self { values: [[base; SIDE + 1]; SIDE + 1], reference_columns, column_rates: [0; SIDE], row_rate: 0 }
    }

    pub fn row(&self, row: usize) -> &[u16; SIDE] {
        let [_border, cells @ ..] = &self.values[row];
        cells
    }

    pub fn copy_row(&mut self, row: usize, reference: usize) {
        self.values[row] = self.values[reference];
    }

    /// Fills a row with the values that `decode` gives for each cell's prediction.
    #[inline(always)]
    pub fn decode_row(&mut self, row: usize, reference: usize, mut decode: impl FnMut(Prediction) -> u16) {
        let (earlier, later) = self.values.split_at_mut(row);
        let above = &earlier[reference];
        let current = &mut later[0];
        let mut row_rate = self.row_rate;
        for (index, column_rate) in self.column_rates.iter_mut().enumerate() {
            let left = usize::from(self.reference_columns[index]) % SIDE;
            let neighbours = Neighbours {
                above: above[index + 1],
                left: current[left],
                corner: above[left],
                row_rate,
                column_rate: *column_rate,
            };
            let prediction = neighbours.predict(|rates| LEVEL_OF_RATES[usize::from(rates) % 512].into());
            let value = decode(prediction);
            current[index + 1] = value;
            row_rate = next_rate(row_rate, value != prediction.first);
            *column_rate = next_rate(*column_rate, value != prediction.first);
        }
        self.row_rate = row_rate;
    }
}
