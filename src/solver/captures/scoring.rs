//! Keys: a capture's priority above its value, so that `max` picks the best legal one. 0 is no capture.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::paths::BATCH_ROWS;
use super::trail::Trail;
use crate::matrix::{Chunk, Simd, transpose_patches};
use crate::solver::values::{Gains, Planes, score};

/// The priorities that fit in a key of one byte, below that of taking the last piece.
pub(super) const NARROW_PRIORITIES: usize = 63;

pub(super) type Keys<K> = [K; BATCH_ROWS];

/// How the keys of one metric are made.
pub(super) trait Scoring {
    /// What the values of smaller slices are read from.
    type Table: Send + Sync;
    /// The keys of one column in the rows of a batch.
    type Keys: Pod + Send;
    /// A *sheet*: the best values that each row of a batch gets in one word of columns. It is 0 between uses.
    type Sheet: Pod + Send;

    /// Up to this many cells of a sheet are read quicker one by one than by a transpose.
    const FEW_CELLS: u32;

    /// Raises the key of `row` to the value of one cell of a sheet under `rank`.
    fn raise_one(keys: &mut Self::Keys, sheet: &Self::Sheet, row_and_column: [usize; 2], rank: u16);

    /// Clears one row of a sheet.
    fn clear(sheet: &mut Self::Sheet, row: usize);

    /// Raises `row` of the `W` sheets to `table`'s row `from`, in the `open` columns of the words from `word` on.
    fn gather<S: Simd, const W: usize>(
        simd: S,
        sheets: &mut [Self::Sheet],
        row: usize,
        open: Chunk<W>,
        table: &Self::Table,
        from: [usize; 2],
    );

    /// Sets the second of two `rows` of the `W` sheets to the first in the `open` columns, and to 0 elsewhere.
    fn copy<S: Simd, const W: usize>(simd: S, sheets: &mut [Self::Sheet], rows: [usize; 2], open: Chunk<W>);

    /// Raises the keys to the values of the `W` sheets under `rank`, in these `columns`, and clears the sheets. `way_back`
    /// is the trail, its step that has their columns, and the first word of those.
    fn raise<S: Simd, const W: usize>(
        simd: S,
        keys: &mut [Self::Keys],
        sheets: &mut [Self::Sheet],
        columns: Chunk<W>,
        rank: u16,
        way_back: (&mut Trail, usize, usize),
    );

    /// Gives `rows` the key of taking the last piece, which `wins` or else loses.
    fn finish<S: Simd>(simd: S, keys: &mut Self::Keys, rows: u64, rank: u16, wins: bool);
}

/// [`Scoring::copy`] for sheets that are `planes` of bits.
#[inline(always)]
pub(super) fn copy_in_planes<const W: usize>(
    planes: &mut [[Chunk<W>; BATCH_ROWS]],
    [from, to]: [usize; 2],
    open: Chunk<W>,
) {
    planes.iter_mut().for_each(|plane| plane[to % BATCH_ROWS] = open & plane[from % BATCH_ROWS]);
}

/// A priority above the code of a result, which is 1 for a loss, 2 for a draw and 3 for a win.
pub(super) trait ResultKey: Pod + Ord + Send {
    fn new(key: u16) -> Self;

    /// As [`Simd::raise_keys`]. A `rank` of `u16::MAX` is the highest that fits.
    fn raise<S: Simd>(simd: S, keys: &mut Keys<Self>, low: u64, high: u64, rank: u16);

    /// The low and high bits of the codes.
    fn codes<S: Simd>(simd: S, keys: &Keys<Self>) -> (u64, u64);
}

impl ResultKey for u8 {
    #[inline(always)]
    fn new(key: u16) -> u8 {
        key as u8
    }

    #[inline(always)]
    fn raise<S: Simd>(simd: S, keys: &mut Keys<u8>, low: u64, high: u64, rank: u16) {
        simd.raise_keys(keys, low, high, (rank << 2) as u8);
    }

    #[inline(always)]
    fn codes<S: Simd>(simd: S, keys: &Keys<u8>) -> (u64, u64) {
        simd.key_bits(keys)
    }
}

/// For the many priorities of a large Italian army.
impl ResultKey for u16 {
    #[inline(always)]
    fn new(key: u16) -> u16 {
        key
    }

    #[inline(always)]
    fn raise<S: Simd>(simd: S, keys: &mut Keys<u16>, low: u64, high: u64, rank: u16) {
        let mut codes = [0; BATCH_ROWS];
        simd.raise_keys(&mut codes, low, high, 0);
        for (key, code) in keys.iter_mut().zip(codes) {
            *key = (*key).max(if code == 0 { 0 } else { rank << 2 | u16::from(code) });
        }
    }

    #[inline(always)]
    fn codes<S: Simd>(simd: S, keys: &Keys<u16>) -> (u64, u64) {
        simd.key_bits(&keys.map(|key| key as u8))
    }
}

/// Results, with keys of the type `K`.
pub(super) struct Results<K>(PhantomData<K>);

/// The planes of `W` sheets of results: the cells with a capture, with one that does not lose, and with one that wins.
#[inline(always)]
fn planes_of<const W: usize>(sheets: &mut [[u64; 3 * BATCH_ROWS]]) -> &mut [[Chunk<W>; BATCH_ROWS]; 3] {
    bytemuck::cast_slice_mut(&mut sheets[..W]).try_into().expect("a sheet has three planes")
}

impl<K: ResultKey> Scoring for Results<K> {
    type Table = Planes;
    type Keys = Keys<K>;
    type Sheet = [u64; 3 * BATCH_ROWS];

    const FEW_CELLS: u32 = 64;

    #[inline(always)]
    fn raise_one(keys: &mut Keys<K>, sheet: &Self::Sheet, [row, column]: [usize; 2], rank: u16) {
        let bit = |plane: usize| (sheet[plane * BATCH_ROWS + row] >> column & 1) as u16;
        // Each plane holds the next, so their sum is the code.
        keys[row] = keys[row].max(K::new(bit(0) * (rank << 2 | 1) + bit(1) + bit(2)));
    }

    #[inline(always)]
    fn clear(sheet: &mut Self::Sheet, row: usize) {
        (0..3).for_each(|plane| sheet[plane * BATCH_ROWS + row] = 0);
    }

    #[inline(always)]
    fn gather<S: Simd, const W: usize>(
        _: S,
        sheets: &mut [Self::Sheet],
        row: usize,
        open: Chunk<W>,
        table: &Planes,
        [from, word]: [usize; 2],
    ) {
        let [any, holds, wins] = planes_of::<W>(sheets);
        let row = row % BATCH_ROWS;
        any[row] = any[row] | open;
        holds[row] = holds[row] | open & table.not_won.chunk(from, word);
        wins[row] = wins[row] | open & table.lost.chunk(from, word);
    }

    #[inline(always)]
    fn copy<S: Simd, const W: usize>(_: S, sheets: &mut [Self::Sheet], rows: [usize; 2], open: Chunk<W>) {
        copy_in_planes(planes_of(sheets), rows, open);
    }

    #[inline(always)]
    fn raise<S: Simd, const W: usize>(
        simd: S,
        keys: &mut [Keys<K>],
        sheets: &mut [Self::Sheet],
        columns: Chunk<W>,
        rank: u16,
        (trail, step, first_word): (&mut Trail, usize, usize),
    ) {
        let [any, high, low] = planes_of::<W>(sheets);
        let [any_words, high_words] = [&*any, &*high].map(|plane| bytemuck::cast_slice::<_, u64>(plane));
        for ((low, any), high) in
            bytemuck::cast_slice_mut::<_, u64>(low).iter_mut().zip(any_words).zip(high_words)
        {
            *low |= any & !high;
        }
        transpose_patches(simd, low);
        transpose_patches(simd, high);
        for (word, &columns) in columns.0.iter().enumerate() {
            trail.put_back(
                step,
                first_word + word,
                columns,
                #[inline(always)]
                |bit, place| K::raise(simd, &mut keys[place], low[bit].0[word], high[bit].0[word], rank),
            );
        }
        bytemuck::fill_zeroes(&mut sheets[..W]);
    }

    #[inline(always)]
    fn finish<S: Simd>(simd: S, keys: &mut Keys<K>, rows: u64, rank: u16, wins: bool) {
        K::raise(simd, keys, rows, if wins { rows } else { 0 }, rank);
    }
}

/// A priority above a 16-bit score.
pub(super) trait DistanceKey: Pod + Ord + Send {
    /// It is 0 if the `score` is.
    fn new(score: u16, rank: u16) -> Self;

    fn score(self) -> u16;
}

impl DistanceKey for u32 {
    #[inline(always)]
    fn new(score: u16, rank: u16) -> u32 {
        if score == 0 { 0 } else { u32::from(rank) << 16 | u32::from(score) }
    }

    #[inline(always)]
    fn score(self) -> u16 {
        self as u16
    }
}

/// Where captures need no ranks.
impl DistanceKey for u16 {
    #[inline(always)]
    fn new(score: u16, _: u16) -> u16 {
        score
    }

    #[inline(always)]
    fn score(self) -> u16 {
        self
    }
}

/// dtw, with keys of the type `K`.
pub(super) struct Distances<K>(PhantomData<K>);

impl<K: DistanceKey> Scoring for Distances<K> {
    type Table = Gains;
    type Keys = Keys<K>;
    type Sheet = [[u16; 64]; BATCH_ROWS];

    const FEW_CELLS: u32 = 512;

    #[inline(always)]
    fn raise_one(keys: &mut Keys<K>, sheet: &Self::Sheet, [row, column]: [usize; 2], rank: u16) {
        keys[row] = keys[row].max(K::new(sheet[row][column], rank));
    }

    #[inline(always)]
    fn clear(sheet: &mut Self::Sheet, row: usize) {
        sheet[row] = [0; 64];
    }

    #[inline(always)]
    fn gather<S: Simd, const W: usize>(
        simd: S,
        sheets: &mut [Self::Sheet],
        row: usize,
        open: Chunk<W>,
        table: &Gains,
        [from, word]: [usize; 2],
    ) {
        let groups = &table.groups()[from * table.width() + word..];
        for ((sheet, gains), open) in sheets.iter_mut().zip(groups).zip(open.0) {
            if open != 0 {
                simd.raise_lanes(&mut sheet[row % BATCH_ROWS], gains, open);
            }
        }
    }

    #[inline(always)]
    fn copy<S: Simd, const W: usize>(
        simd: S,
        sheets: &mut [Self::Sheet],
        [from, to]: [usize; 2],
        open: Chunk<W>,
    ) {
        for (sheet, open) in sheets.iter_mut().zip(open.0) {
            let mut gains = sheet[from % BATCH_ROWS];
            simd.assign(&mut gains, !open, 0);
            sheet[to % BATCH_ROWS] = gains;
        }
    }

    #[inline(always)]
    fn raise<S: Simd, const W: usize>(
        simd: S,
        keys: &mut [Keys<K>],
        sheets: &mut [Self::Sheet],
        columns: Chunk<W>,
        rank: u16,
        (trail, step, first_word): (&mut Trail, usize, usize),
    ) {
        for (word, (sheet, columns)) in sheets.iter_mut().zip(columns.0).enumerate() {
            if columns == 0 {
                continue;
            }
            simd.transpose_lanes(sheet);
            trail.put_back(
                step,
                first_word + word,
                columns,
                #[inline(always)]
                |bit, place| {
                    for (key, &score) in keys[place].iter_mut().zip(&sheet[bit]) {
                        *key = (*key).max(K::new(score, rank));
                    }
                },
            );
            bytemuck::write_zeroes(sheet);
        }
    }

    #[inline(always)]
    fn finish<S: Simd>(simd: S, keys: &mut Keys<K>, rows: u64, rank: u16, wins: bool) {
        // Where it loses, the foe's win by having no move counts for a ply.
        let mut scores = [0; BATCH_ROWS];
        simd.assign(&mut scores, rows, if wins { score::win(1) } else { 2 });
        for (key, score) in keys.iter_mut().zip(scores) {
            *key = (*key).max(K::new(score, rank));
        }
    }
}
