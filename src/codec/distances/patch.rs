//! The symbols of a patch, in the order in which they are written and read.

use std::hint::select_unpredictable as select;

use super::predictor::{CELL_CONTEXTS, Prediction, Predictor};
use super::range::Reader;
#[cfg(feature = "build")]
use super::{
    filler::Filler,
    frequencies::{SYMBOLS, Sink, token},
    references,
};
use crate::codec::patches::{Patch, SIDE};
#[cfg(feature = "build")]
use crate::matrix::Simd;

// The contexts that follow those of cells.
const BASE: u8 = CELL_CONTEXTS;
const VARIED: u8 = CELL_CONTEXTS + 1;
const FAR_RANK: u8 = CELL_CONTEXTS + 2;
/// The first of 4.
const COPIED: u8 = CELL_CONTEXTS + 3;
/// The first of 16 each.
const COLUMN_REFERENCE: u8 = COPIED + 4;
const ROW_REFERENCE: u8 = COLUMN_REFERENCE + 16;

// The symbols of a cell. Each one between `SECOND` and `ESCAPE` is one more than the value's rank.
const FIRST: u8 = 0;
const SECOND: u8 = 1;
const ESCAPE: u8 = 15;
/// The least rank that needs an escape.
const ESCAPED_RANK: u16 = ESCAPE as u16 - 1;

pub(super) fn read(reader: &mut Reader, out: &mut Patch) -> Option<()> {
    let base = read_number(reader, BASE);
    if reader.symbol(VARIED) == 0 {
        out.as_flattened_mut().fill(base);
        return Some(());
    }
    let mut reference_columns = [0; SIDE];
    let mut columns = Lines::new(COLUMN_REFERENCE);
    for (column, reference) in (1..).zip(&mut reference_columns) {
        *reference = columns.read_reference(reader, column)? as u8;
    }
    let mut predictor = Predictor::new(base, reference_columns);
    let mut rows = Lines::new(ROW_REFERENCE);
    let mut copied = false;
    for (row, values) in (1..).zip(out) {
        let reference = rows.read_reference(reader, row)?;
        copied = reader.symbol(rows.copying_context(copied)) != 0;
        if copied {
            predictor.copy_row(row, reference);
        } else {
            predictor.decode_row(row, reference, |prediction| read_cell(reader, prediction));
        }
        *values = *predictor.row(row);
    }
    Some(())
}

#[cfg(feature = "build")]
#[inline(always)]
pub(super) fn write<S: Simd>(simd: S, cells: &Patch, filler: &mut Filler, sink: &mut impl Sink) {
    let base = references::base(cells);
    let varied = !cells.iter().all(
        #[inline(always)]
        |row| decodes_as(row, &[base; SIDE]),
    );
    write_number(sink, BASE, base);
    sink.symbol(VARIED, varied.into());
    if !varied {
        return;
    }
    let reference_columns = references::reference_columns(simd, cells, base);
    let mut columns = Lines::new(COLUMN_REFERENCE);
    for (column, reference) in (1..).zip(reference_columns) {
        columns.write_reference(sink, column, reference.into());
    }
    filler.start(base, reference_columns);
    let mut earlier = references::Earlier::new(simd, base);
    let mut rows = Lines::new(ROW_REFERENCE);
    let mut copied = false;
    for (row, cells) in (1..).zip(cells) {
        let reference = earlier.reference_row(cells);
        rows.write_reference(sink, row, reference);
        let context = rows.copying_context(copied);
        copied = decodes_as(cells, filler.row(reference));
        sink.symbol(context, copied.into());
        if copied {
            filler.copy_row(row, reference);
        } else {
            write_row(sink, filler, [row, reference], cells);
        }
        earlier.push_row(filler.row(row));
    }
}

/// Whether these values are right for every needed cell. It does not stop early, so that it is vectorised.
#[cfg(feature = "build")]
#[inline(always)]
fn decodes_as(cells: &[u16; SIDE], values: &[u16; SIDE]) -> bool {
    cells.iter().zip(values).fold(true, |right, (&cell, &value)| right & ((cell == 0) | (cell == value + 1)))
}

#[inline(always)]
fn read_cell(reader: &mut Reader, prediction: Prediction) -> u16 {
    match reader.symbol(prediction.context as u8) {
        FIRST => prediction.first,
        ESCAPE => prediction.value(read_number(reader, FAR_RANK).wrapping_add(ESCAPED_RANK)),
        symbol => {
            let ranked = prediction.value(u16::from(symbol) - 1);
            select(symbol == SECOND, prediction.second, ranked)
        }
    }
}

#[cfg(feature = "build")]
#[inline(always)]
fn write_row(sink: &mut impl Sink, filler: &mut Filler, row_and_reference: [usize; 2], cells: &[u16; SIDE]) {
    let mut tokens = [0; SIDE];
    let mut ranks = [0; SIDE];
    filler.encode_row(
        row_and_reference,
        cells,
        #[inline(always)]
        |index, prediction, value| {
            ranks[index] = prediction.rank(value);
            let missed =
                select(value == prediction.second, SECOND.into(), ranks[index].min(ESCAPED_RANK) + 1);
            tokens[index] =
                token(prediction.context, select(value == prediction.first, FIRST.into(), missed));
        },
    );
    let is_escape = |token: u16| token % SYMBOLS as u16 == u16::from(ESCAPE);
    if !tokens.iter().fold(false, |any, &token| any | is_escape(token)) {
        for token in tokens {
            sink.token(token);
        }
        return;
    }
    for (token, rank) in tokens.into_iter().zip(ranks) {
        sink.token(token);
        if is_escape(token) {
            write_number(sink, FAR_RANK, rank - ESCAPED_RANK);
        }
    }
}

/// The rows or the columns of a patch, as their references go by. Each is the count of lines that it skips, as two
/// hexadecimal digits.
struct Lines {
    first_context: u8,
    /// Whether the last reference skipped any.
    has_skipped: bool,
}

impl Lines {
    #[inline(always)]
    fn new(first_context: u8) -> Self {
        Self { first_context, has_skipped: false }
    }

    /// An early line cannot skip many.
    #[inline(always)]
    fn high_context(&self, line: usize) -> u8 {
        self.first_context + 2 * ((line - 1) / 16) as u8 + u8::from(self.has_skipped)
    }

    #[inline(always)]
    fn low_context(&self, high: u8) -> u8 {
        self.first_context + 8 + 2 * high + u8::from(self.has_skipped)
    }

    /// For whether the row whose reference has just gone by is a copy of that.
    #[inline(always)]
    fn copying_context(&self, was_last_copied: bool) -> u8 {
        COPIED + 2 * u8::from(was_last_copied) + u8::from(self.has_skipped)
    }

    fn read_reference(&mut self, reader: &mut Reader, line: usize) -> Option<usize> {
        let high = reader.symbol(self.high_context(line));
        let skipped = 16 * high + reader.symbol(self.low_context(high));
        self.has_skipped = skipped != 0;
        (line - 1).checked_sub(skipped.into())
    }

    #[cfg(feature = "build")]
    #[inline(always)]
    fn write_reference(&mut self, sink: &mut impl Sink, line: usize, reference: usize) {
        let skipped = (line - 1 - reference) as u8;
        sink.symbol(self.high_context(line), skipped / 16);
        sink.symbol(self.low_context(skipped / 16), skipped % 16);
        self.has_skipped = skipped != 0;
    }
}

/// A number is an Elias gamma code of its successor, whose length is a symbol.
#[inline(always)]
fn read_number(reader: &mut Reader, context: u8) -> u16 {
    let length = u32::from(reader.symbol(context));
    (1 << length) - 1 + reader.bits(length)
}

#[cfg(feature = "build")]
#[inline(always)]
fn write_number(sink: &mut impl Sink, context: u8, number: u16) {
    let length = (number + 1).ilog2();
    sink.symbol(context, length as u8);
    sink.bits(length, number + 1 - (1 << length));
}
