//! How format 2 numbers cells: in *patches* of 64 rows by 64 columns, which keep a cell near its neighbours both ways.

use std::ops::Range;

use super::Order;

pub(crate) const PATCH_BITS: u8 = 12;
pub(crate) const PATCH_CELLS: u64 = 1 << PATCH_BITS;

/// The rows, and the columns, of a patch.
pub(crate) const SIDE: usize = 64;

/// The distances of a patch. To the encoder a cell is one more than its value, or 0 if it is free and may decode as
/// anything. The decoder gives the value itself.
pub(crate) type Patch = [[u16; SIDE]; SIDE];

/// The cells that make up a patch of results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Numbering {
    /// 64 rows by 64 columns.
    #[default]
    Squares = 0,
    /// The next 4,096, row by row, as if the section had only 64 columns. That suits long runs along the rows.
    Rows = 1,
}

impl Numbering {
    pub const ALL: [Self; 2] = [Self::Squares, Self::Rows];

    /// The words in a row of the matrix that is cut into patches, for a section that has `width`.
    #[cfg(feature = "build")]
    pub fn width(self, width: usize) -> usize {
        if self == Self::Rows { 1 } else { width }
    }
}

/// Gives the cells of a section their numbers, as those are in patches that are not turned. Any numbering and any order
/// come down to four products, so a probe has no choice to make. All sums are modulo 2^64.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CellNumbers {
    /// For the mover and the foe: what each lane adds, and what each whole word of lanes adds beside that.
    per_lane: [u64; 2],
    per_word: [u64; 2],
    /// The sum for the section's first cell.
    first: u64,
}

impl CellNumbers {
    /// For a section with these `lanes` of the mover and of the foe.
    pub fn new(numbering: Numbering, order: Order, lanes: &[Range<u64>; 2]) -> Self {
        let row_side = usize::from(order != Order::MoverRows);
        let columns = lanes[1 - row_side].end - lanes[1 - row_side].start;
        // What a step of one adds, and a step of 64, down the rows and along the columns.
        let steps = match numbering {
            Numbering::Squares => [[64, 64 * columns], [1, PATCH_CELLS]],
            Numbering::Rows => [[columns, 64 * columns], [1, 64]],
        };
        let by_side = [steps[row_side], steps[1 - row_side]];
        let from_zero = Self {
            per_lane: by_side.map(|[one, _]| one),
            per_word: by_side.map(|[one, word]| word - 64 * one),
            first: 0,
        };
        Self { first: from_zero.of([lanes[0].start, lanes[1].start]), ..from_zero }
    }

    /// The number of the cell of the mover's lane and the foe's.
    #[inline(always)]
    pub fn of(&self, lanes: [u64; 2]) -> u64 {
        let share = |side: usize| {
            let of_words = self.per_word[side].wrapping_mul(lanes[side] / 64);
            self.per_lane[side].wrapping_mul(lanes[side]).wrapping_add(of_words)
        };
        share(0).wrapping_add(share(1)).wrapping_sub(self.first)
    }
}

/// The number that a `cell` of [`CellNumbers`] has once it is known whether its patch `is_turned`.
#[inline(always)]
pub(crate) fn turned_if(is_turned: bool, cell: u64) -> u64 {
    let differing = (cell ^ cell >> 6) % 64;
    std::hint::select_unpredictable(is_turned, cell ^ (65 * differing), cell)
}

/// The word in which `patch` starts, in a matrix of `width` words a row. Its other rows follow `width` words apart.
#[cfg(feature = "build")]
#[inline(always)]
pub(crate) fn first_word(patch: usize, width: usize) -> usize {
    patch / width * 64 * width + patch % width
}
