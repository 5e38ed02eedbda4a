//! Counts for ranking sets of squares.

use crate::game::Square;

/// More than the pieces of any table, and a power of 2.
const COUNTS: usize = 16;

static BINOMIALS: [[u64; 128]; COUNTS] = {
    let mut table = [[0; 128]; COUNTS];
    table[0] = [1; 128];
    let mut k = 1;
    while k < COUNTS {
        let mut n = 1;
        while n <= Square::COUNT {
            table[k][n] = table[k][n - 1] + table[k - 1][n - 1];
            n += 1;
        }
        k += 1;
    }
    table
};

/// The number of ways to choose `k` of `n` squares, for `k` below [`COUNTS`].
#[inline(always)]
pub(crate) fn choose(n: usize, k: usize) -> u64 {
    debug_assert!(n <= Square::COUNT && k < COUNTS);
    BINOMIALS[k % COUNTS][n % 128]
}

/// The low 32 bits of [`choose`] for `n` and each number after it, with 0 past the largest board.
#[cfg(feature = "build")]
#[inline(always)]
pub(crate) fn choose_from(n: usize, k: usize) -> &'static [u32; Square::COUNT] {
    static LOW_BITS: [[u32; 2 * Square::COUNT]; COUNTS] = {
        let mut table = [[0; 2 * Square::COUNT]; COUNTS];
        let mut entry = 0;
        while entry < COUNTS * Square::COUNT {
            let [k, n] = [entry / Square::COUNT, entry % Square::COUNT];
            table[k][n] = BINOMIALS[k][n] as u32;
            entry += 1;
        }
        table
    };
    LOW_BITS[k % COUNTS][n..].first_chunk().expect("no board has more squares")
}
