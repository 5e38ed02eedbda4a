//! The symbols of a patch, in the order in which they are written and read.

use std::hint::select_unpredictable as select;

use super::predictor::{CELL_CONTEXTS, Prediction, Predictor};
use super::range::Reader;
#[cfg(feature = "build")]
use super::{
    frequencies::{SYMBOLS, Sink, token},
    references,
};
use crate::codec::patches::{Patch, SIDE};

// The contexts that follow those of cells. Each kind of reference has five.
const BASE: u8 = CELL_CONTEXTS;
const VARIED: u8 = CELL_CONTEXTS + 1;
const COPIED: u8 = CELL_CONTEXTS + 2;
const FAR_RANK: u8 = CELL_CONTEXTS + 3;
const COLUMN_REFERENCE: u8 = CELL_CONTEXTS + 4;
const ROW_REFERENCE: u8 = CELL_CONTEXTS + 9;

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
    for (column, reference) in (1..).zip(&mut reference_columns) {
        *reference = read_reference(reader, COLUMN_REFERENCE, column)? as u8;
    }
    let mut predictor = Predictor::new(base, reference_columns);
    for (row, values) in (1..).zip(out) {
        let reference = read_reference(reader, ROW_REFERENCE, row)?;
        if reader.symbol(COPIED) == 0 {
            predictor.decode_row(row, reference, |prediction| read_cell(reader, prediction));
        } else {
            predictor.copy_row(row, reference);
        }
        *values = *predictor.row(row);
    }
    Some(())
}

#[cfg(feature = "build")]
#[inline(always)]
pub(super) fn write(cells: &Patch, sink: &mut impl Sink) {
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
    let reference_columns = references::reference_columns(cells, base);
    for (column, reference) in (1..).zip(reference_columns) {
        write_reference(sink, COLUMN_REFERENCE, column, reference.into());
    }
    let mut predictor = Predictor::new(base, reference_columns);
    let mut earlier = references::Earlier::new(base);
    for (row, cells) in (1..).zip(cells) {
        let reference = earlier.reference_row(cells);
        let copied = decodes_as(cells, predictor.row(reference));
        write_reference(sink, ROW_REFERENCE, row, reference);
        sink.symbol(COPIED, copied.into());
        if copied {
            predictor.copy_row(row, reference);
        } else {
            write_row(sink, &mut predictor, [row, reference], cells);
        }
        earlier.push_row(predictor.row(row));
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
fn write_row(
    sink: &mut impl Sink,
    predictor: &mut Predictor,
    [row, reference]: [usize; 2],
    cells: &[u16; SIDE],
) {
    let mut tokens = [0; SIDE];
    let mut ranks = [0; SIDE];
    predictor.encode_row(
        row,
        reference,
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
    for (token, rank) in tokens.into_iter().zip(ranks) {
        sink.token(token);
        if token % SYMBOLS as u16 == u16::from(ESCAPE) {
            write_number(sink, FAR_RANK, rank - ESCAPED_RANK);
        }
    }
}

/// A reference is the count of lines that it skips, as two hexadecimal digits.
fn read_reference(reader: &mut Reader, context: u8, line: usize) -> Option<usize> {
    let high = reader.symbol(context);
    let low = reader.symbol(context + 1 + high);
    (line - 1).checked_sub(usize::from(16 * high + low))
}

#[cfg(feature = "build")]
#[inline(always)]
fn write_reference(sink: &mut impl Sink, context: u8, line: usize, reference: usize) {
    let skipped = (line - 1 - reference) as u8;
    sink.symbol(context, skipped / 16);
    sink.symbol(context + 1 + skipped / 16, skipped % 16);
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
