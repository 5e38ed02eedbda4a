//! The squares of the English board as the bits of a word, in an order that makes every step a rotation.

pub(super) const SQUARES: usize = 32;

/// The two upward directions, and then the two downward. `3 - way` is the way back.
pub(super) const WAYS: [usize; 4] = [0, 1, 2, 3];
/// What a step each way adds to the row and to the column.
const DIRECTIONS: [[i32; 2]; 4] = [[-1, -1], [-1, 1], [1, -1], [1, 1]];
/// How far a step each way rotates a set to the left.
const ROTATIONS: [u32; 4] = [7, 1, 31, 25];

pub(super) const TOP_ROW: u32 = from_standard(0xf);
pub(super) const BOTTOM_ROW: u32 = from_standard(0xf << 28);
/// The top row, the third, and so on.
pub(super) const EVEN_ROWS: u32 = from_standard(0x0f0f_0f0f);

/// The row and the column of the square that has this `index` in the standard order.
const fn place(index: usize) -> [i32; 2] {
    let row = index as i32 / 4;
    [row, 2 * (index as i32 % 4) + 1 - row % 2]
}

/// The square that has this `index` in the standard order, as a set. Reversing a set's bits turns the board round.
pub(super) const fn square(index: usize) -> u32 {
    let [row, column] = place(index);
    1 << (8 - 4 * row - 3 * column).rem_euclid(SQUARES as i32)
}

pub(super) const fn from_standard(set: u32) -> u32 {
    let mut squares = 0;
    let mut index = 0;
    while index < SQUARES {
        squares |= square(index) * (set >> index & 1);
        index += 1;
    }
    squares
}

/// The reverse of [`from_standard`].
#[inline(always)]
pub(super) fn to_standard(set: u32) -> u32 {
    static BY_BYTE: [[u32; 256]; 4] = {
        let mut sets = [[0; 256]; 4];
        let mut at = 0;
        while at < SQUARES * 256 {
            let [index, byte] = [at / 256, at % 256];
            let bit = square(index).trailing_zeros() as usize;
            sets[bit / 8][byte] |= (byte as u32 >> (bit % 8) & 1) << index;
            at += 1;
        }
        sets
    };
    set.to_le_bytes().iter().zip(&BY_BYTE).fold(0, |squares, (&byte, sets)| squares | sets[usize::from(byte)])
}

/// By way, the squares from which a step stays on the board.
const INNER: [u32; 4] = {
    let mut inner = [0; 4];
    let mut at = 0;
    while at < SQUARES * 4 {
        let [index, way] = [at / 4, at % 4];
        let row = place(index)[0] + DIRECTIONS[way][0];
        let column = place(index)[1] + DIRECTIONS[way][1];
        if 0 <= row && row < 8 && 0 <= column && column < 8 {
            inner[way] |= square(index);
        }
        at += 1;
    }
    inner
};

/// Where the pieces of `set` get to in one step.
#[inline(always)]
pub(super) fn step(set: u32, way: usize) -> u32 {
    (set & INNER[way]).rotate_left(ROTATIONS[way])
}

/// Where the pieces of `set` were before they made a step.
#[inline(always)]
pub(super) fn before_step(set: u32, way: usize) -> u32 {
    set.rotate_right(ROTATIONS[way])
}

/// The squares next to those of `set`.
#[inline(always)]
pub(super) fn neighbours(set: u32) -> u32 {
    step(set, 0) | step(set, 1) | step(set, 2) | step(set, 3)
}
