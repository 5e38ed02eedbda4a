//! The encoder's choices: a patch's base value, and the reference of each row and column.
//!
//! Any choice decodes correctly, so the search compares bytes, which is quicker than comparing whole values.

use crate::codec::patches::{Patch, SIDE};
use crate::matrix::mismatch::{AT_ONCE, Line};
use crate::matrix::{Aligned, Simd};

/// The cost of naming any reference but the line just before.
const JUMP_COST: u16 = 4;
/// From the furthest line back to the one just before: the cost of naming it times [`SIDE`], plus the lines that it skips.
/// Lines that are still to come follow, and cost too much.
const NAMINGS: [u16; SIDE + AT_ONCE] = {
    let mut namings = [u16::MAX; SIDE + AT_ONCE];
    let mut skipped = 0;
    while skipped < SIDE as u16 {
        let cost = if skipped == 0 { 0 } else { JUMP_COST + (skipped + 1).ilog2() as u16 };
        namings[SIDE - 1 - skipped as usize] = cost * SIDE as u16 + skipped;
        skipped += 1;
    }
    namings
};

/// The value of most needed cells, if one has a majority, by Boyer and Moore's vote among every few cells.
#[inline(always)]
pub(super) fn base(cells: &Patch) -> u16 {
    let mut leader = 0;
    let mut lead = 0;
    for &cell in cells.as_flattened().iter().step_by(13).filter(|&&cell| cell != 0) {
        if lead == 0 {
            leader = cell;
        }
        lead += if cell == leader { 1 } else { -1 };
    }
    if leader == 0 {
        leader = cells.as_flattened().iter().copied().fold(1, u16::max);
    }
    leader - 1
}

/// The lines before the current one, from the border on, with their free cells filled.
pub(super) struct Earlier<S> {
    simd: S,
    lines: Aligned<[Line; SIDE + 1]>,
    count: usize,
}

impl<S: Simd> Earlier<S> {
    #[inline(always)]
    pub fn new(simd: S, base: u16) -> Self {
        Self { simd, lines: Aligned([bytes(&[base; SIDE], 1); SIDE + 1]), count: 1 }
    }

    /// The earlier row that is the best reference for these cells.
    #[inline(always)]
    pub fn reference_row(&self, cells: &[u16; SIDE]) -> usize {
        self.closest(&bytes(cells, 0))
    }

    /// Adds a row as the decoder will have it.
    #[inline(always)]
    pub fn push_row(&mut self, values: &[u16; SIDE]) {
        self.push(bytes(values, 1));
    }

    #[inline(always)]
    fn push(&mut self, line: Line) {
        self.lines.0[self.count] = line;
        self.count += 1;
    }

    #[inline(always)]
    fn closest(&self, line: &Line) -> usize {
        let groups = &self.lines.0.as_chunks().0[..self.count.div_ceil(AT_ONCE)];
        let mut least = u16::MAX;
        for (group, references) in groups.iter().enumerate().rev() {
            let namings =
                NAMINGS[SIDE + group * AT_ONCE - self.count..].first_chunk().expect("they are padded");
            if namings[AT_ONCE - 1].min(namings[0]) >= least {
                break;
            }
            least = least.min(self.simd.least_cost(line, references, namings));
        }
        self.count - 1 - usize::from(least) % SIDE
    }
}

/// The reference of each column. They are chosen before any row is coded, so free cells are taken to repeat
/// their reference column.
#[inline(always)]
pub(super) fn reference_columns<S: Simd>(simd: S, cells: &Patch, base: u16) -> [u8; SIDE] {
    let columns = &mut Aligned(*cells).0;
    simd.transpose_lanes(columns);
    let mut earlier = Earlier::new(simd, base);
    let mut references = [0; SIDE];
    for (column, reference) in columns.iter().zip(&mut references) {
        let mut line = bytes(column, 0);
        let closest = earlier.closest(&line);
        for (byte, &fill) in line.iter_mut().zip(&earlier.lines.0[closest]) {
            *byte = if *byte == 0 { fill } else { *byte };
        }
        earlier.push(line);
        *reference = closest as u8;
    }
    references
}

/// The `numbers`, each with `added`, but at most 255.
#[inline(always)]
fn bytes(numbers: &[u16; SIDE], added: u16) -> Line {
    let mut line = [0; SIDE];
    for (byte, number) in line.iter_mut().zip(numbers) {
        *byte = number.saturating_add(added).min(u8::MAX.into()) as u8;
    }
    line
}
