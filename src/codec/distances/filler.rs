//! A patch as the encoder has it so far, in which each free cell has taken the likeliest value, since that is the cheapest.

use std::hint::select_unpredictable as select;

use super::predictor::{Neighbours, Prediction, level, next_rate};
use crate::codec::patches::SIDE;
use crate::matrix::Aligned;

type Row = [u16; SIDE];

/// Rows count from 1, behind a border of the base value.
pub(super) struct Filler {
    /// By row: its values, and those that it has in each cell's reference column.
    rows: Aligned<[[Row; 2]; SIDE + 1]>,
    reference_columns: [u8; SIDE],
    column_rates: Row,
    row_rate: u16,
}

impl Filler {
    #[inline(always)]
    pub fn new() -> Self {
        let rows = Aligned([[[0; SIDE]; 2]; SIDE + 1]);
        Self { rows, reference_columns: [0; SIDE], column_rates: [0; SIDE], row_rate: 0 }
    }

    /// Turns to another patch.
    #[inline(always)]
    pub fn start(&mut self, base: u16, reference_columns: [u8; SIDE]) {
        self.rows.0[0] = [[base; SIDE]; 2];
        self.reference_columns = reference_columns;
        self.column_rates = [0; SIDE];
        self.row_rate = 0;
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &Row {
        &self.rows.0[row][0]
    }

    #[inline(always)]
    pub fn copy_row(&mut self, row: usize, reference: usize) {
        self.rows.0[row] = self.rows.0[reference];
    }

    /// Fills a row with `cells`, and calls `note` with each one's index, prediction and value.
    #[inline(always)]
    pub fn encode_row(
        &mut self,
        [row, reference]: [usize; 2],
        cells: &Row,
        mut note: impl FnMut(usize, Prediction, u16),
    ) {
        let [above, corners] = self.rows.0[reference];
        let [values, lefts, row_rates] = self.find_values(cells, &above, &corners);
        for (index, column_rate) in self.column_rates.iter_mut().enumerate() {
            let neighbours = Neighbours {
                above: above[index],
                left: lefts[index],
                corner: corners[index],
                row_rate: row_rates[index],
                column_rate: *column_rate,
            };
            let prediction = neighbours.predict(level);
            *column_rate = next_rate(*column_rate, values[index] != prediction.first);
            note(index, prediction, values[index]);
        }
        self.rows.0[row] = [values, lefts];
    }

    /// The values of a row, their left neighbours, and the row's rate at each. Only these have to be found one after
    /// another, so this is [`Neighbours::first`] in as few steps as may be.
    #[inline(always)]
    fn find_values(&mut self, cells: &Row, above: &Row, corners: &Row) -> [Row; 3] {
        let miss = |missed: bool| next_rate(0, missed);
        // Below this rate of the row, the value above is the likelier.
        let mut bars = [0; SIDE];
        // Each cell's value and what it adds to the rate, if that is so.
        let [mut values_by_above, mut misses_by_above] = [[0; SIDE]; 2];
        let mut misses = [0; SIDE];
        for index in 0..SIDE {
            bars[index] = select(above[index] == corners[index], 0, self.column_rates[index]);
            values_by_above[index] = select(cells[index] == 0, above[index], cells[index].wrapping_sub(1));
            misses_by_above[index] = miss(values_by_above[index] != above[index]);
            misses[index] = miss(cells[index] != 0);
        }
        let reference_columns = self.reference_columns;
        // A byte indexes it without a check.
        let mut current = [0; 256];
        current[0] = self.row(0)[0];
        let [mut lefts, mut row_rates] = [[0; SIDE]; 2];
        let mut rate = self.row_rate;
        for index in 0..SIDE {
            let left = current[usize::from(reference_columns[index])];
            let [value_by_above, miss_by_above] = [values_by_above[index], misses_by_above[index]];
            let value_by_left = select(cells[index] == 0, left, value_by_above);
            let miss_by_left = select(left == value_by_above, 0, misses[index]);
            let is_above = rate < select(left == corners[index], u16::MAX, bars[index]);
            current[index + 1] = select(is_above, value_by_above, value_by_left);
            lefts[index] = left;
            row_rates[index] = rate;
            rate = next_rate(rate, false) + select(is_above, miss_by_above, miss_by_left);
        }
        self.row_rate = rate;
        [*current[1..].first_chunk().expect("it is longer than a row"), lefts, row_rates]
    }
}
