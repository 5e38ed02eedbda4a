//! Up to 512 columns of a half of a tile, and the steps of solving as they apply to those.

use std::cell::RefCell;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::game::SquareSet;
use crate::index::Placement;
use crate::matrix::{Aligned, Band, Chunk, Simd, count_ones, ones, transpose_square};

/// What a side is trying to prove in a tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::solver) enum Role {
    #[default]
    Attacker,
    Defender,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u64; 8]);

/// Words that start on a cache line.
#[derive(Default)]
pub(in crate::solver) struct Plane(Vec<CacheLine>);

impl Plane {
    pub(super) fn reset(&mut self, words: usize) {
        self.0.clear();
        self.reserve(words);
    }

    /// Makes room for so many `words`, which may hold anything.
    pub(super) fn reserve(&mut self, words: usize) {
        self.0.resize(words.div_ceil(8), CacheLine::zeroed());
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Up to 512 columns of a half, for all its rows. Sets of rows have one bit a row.
#[derive(Default)]
pub(in crate::solver) struct Strip {
    /// Its words among those of the half's columns.
    pub words: Range<usize>,
    /// The cells that steps may still decide. Until it is seeded, only its `open_rows` mean anything.
    pub open: Plane,
    /// The cells decided and not yet handed over.
    pub found: Plane,
    /// With the opponent to move: the cells that it has lost, for an attacker, or not won, for a defender.
    pub(super) seen: Plane,
    /// As [`Axis::empty`].
    pub(super) empty: Plane,
    /// The rows with an open cell.
    pub open_rows: Vec<u64>,
    /// The rows with a found cell.
    pub found_rows: Vec<u64>,
    /// The rows to look at even if nothing that they reach has changed.
    pub due_rows: Vec<u64>,
    /// The rows of `seen` that have changed since the last pull.
    pub(super) changed_rows: Vec<u64>,
}

impl Strip {
    /// Sets `seen` to the cells that are positions. Its rows have these `placements`.
    #[inline(always)]
    pub(super) fn see_all<const W: usize>(&mut self, placements: &[Placement]) {
        let empty: &[Chunk<W>] = bytemuck::cast_slice(self.empty.words());
        let seen: &mut [Chunk<W>] = bytemuck::cast_slice_mut(self.seen.words_mut());
        let leaving = |squares: SquareSet, columns| {
            squares.iter().fold(columns, |columns, square| columns & empty[square.index()])
        };
        let mut men = SquareSet::EMPTY;
        let mut beside_men = Chunk::FULL;
        for (seen, placement) in seen.iter_mut().zip(placements) {
            if placement.men != men {
                men = placement.men;
                beside_men = leaving(men, Chunk::FULL);
            }
            *seen = if placement.pieces().is_empty() {
                Chunk::ZERO
            } else {
                leaving(placement.kings, beside_men)
            };
        }
    }

    /// The cells of `seen` in some `rows` and `columns`.
    #[inline(always)]
    pub(super) fn count_seen<const W: usize>(&self, rows: &[u64], columns: &[u64]) -> u64 {
        if rows.iter().chain(columns).all(|&lanes| lanes == !0) {
            return count_ones(self.seen.words()) as u64;
        }
        let columns = Chunk::<W>::load_first(columns);
        let rows =
            rows.iter().enumerate().flat_map(|(band, &rows)| ones(rows).map(move |bit| 64 * band + bit));
        rows.map(|row| count_ones(&(Chunk::load(self.seen.words(), row * W) & columns).0) as u64).sum()
    }

    /// The columns of one word that leave one of `squares` empty.
    #[inline(always)]
    pub fn leaving_any_empty(&self, squares: SquareSet, stride: usize, word: usize) -> u64 {
        squares.iter().fold(0, |columns, square| columns | self.empty.words()[square.index() * stride + word])
    }

    /// Flips the cells of `seen` that the opponent's `source` has found, in the way that suits their number.
    /// The rows of `source`, and its own, count from these bands.
    #[inline(always)]
    pub(super) fn receive<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        source: &Self,
        stride: usize,
        [first_source_band, first_band]: [usize; 2],
    ) {
        let width = source.words.len().min(W);
        let from = first_source_band + self.words.start;
        let to = first_band + source.words.start;
        let found_rows = &source.found_rows[from..][..self.words.len()];
        if found_rows.iter().all(|&rows| rows == 0) {
            return;
        }
        let found: &[[Chunk<W>; 64]] =
            bytemuck::cast_slice(&source.found.words()[from * 64 * W..][..found_rows.len() * 64 * W]);
        let seen = &mut self.seen.words_mut()[to * 64 * stride..][..width * 64 * stride];
        let changed = &mut self.changed_rows[to..][..width];
        let rows: u32 = found_rows.iter().map(|rows| rows.count_ones()).sum();
        if repays_a_full_transpose(rows as usize, width, stride) {
            // So many finds change too many rows for it to matter which.
            changed.fill(!0);
            return TURNED
                .with_borrow_mut(|turned| flip_square(simd, found, &mut turned.0[..width], seen, stride));
        }
        for (word, (band, &rows)) in
            found.iter().zip(found_rows).enumerate().filter(|(_, (_, rows))| **rows != 0)
        {
            let columns = ones(rows).fold(Chunk::ZERO, |all, row| all | band[row]);
            changed.iter_mut().zip(columns.0).for_each(|(rows, new)| *rows |= new);
            let count: u32 = columns.0.iter().map(|word| word.count_ones()).sum();
            if !repays_a_band_transpose(rows.count_ones(), count) {
                for row in ones(rows) {
                    let words =
                        band[row].0.iter().rev().fold(0, |words, &bits| words << 1 | u64::from(bits != 0));
                    for at in ones(words) {
                        for bit in ones(band[row].0[at]) {
                            seen[(at * 64 + bit) * stride + word] ^= 1 << row;
                        }
                    }
                }
                continue;
            }
            let turned = &mut Aligned([Chunk::ZERO; 64]).0;
            for row in ones(rows) {
                turned[row] = band[row].resized();
            }
            simd.transpose_band(turned);
            for (at, &bits) in columns.0.iter().enumerate() {
                for bit in ones(bits) {
                    seen[(at * 64 + bit) * stride + word] ^= turned[bit].0[at];
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn forget<const W: usize>(&mut self) {
        for (band, rows) in self.found_rows.iter_mut().enumerate() {
            for bit in ones(std::mem::take(rows)) {
                Chunk::<W>::ZERO.store(self.found.words_mut(), (band * 64 + bit) * W);
            }
        }
    }
}

/// Whether finds in so many `rows` of `width` words are handed over quickest by transposing all 512 rows. That has a
/// fixed cost and one for each word, here counted in rows handed over band by band. It needs a wide target.
#[inline(always)]
fn repays_a_full_transpose(rows: usize, width: usize, target_stride: usize) -> bool {
    rows > 48 + 6 * width && target_stride > 2
}

/// Whether finds in so many `rows` and `columns` of a band are handed over quicker by a transpose than bit by bit.
#[inline(always)]
fn repays_a_band_transpose(rows: u32, columns: u32) -> bool {
    rows >= 3 && rows.max(columns) >= 16
}

thread_local! {
    static TURNED: RefCell<Box<Aligned<[Band; 8]>>> = RefCell::new(Box::new(Aligned([[Chunk::ZERO; 64]; 8])));
}

/// Flips the cells of `seen`, whose rows have 4 words or 8, that are set in the transpose of `found`.
fn flip_square<S: Simd, const W: usize>(
    simd: S,
    found: &[[Chunk<W>; 64]],
    turned: &mut [Band],
    seen: &mut [u64],
    stride: usize,
) {
    simd.run(
        #[inline(always)]
        || {
            transpose_square(
                simd,
                #[inline(always)]
                |band, row| found.get(band).map_or(Chunk::ZERO, |band| band[row].resized()),
                turned,
            );
            let turned = turned.as_flattened();
            if stride == 8 {
                seen.iter_mut()
                    .zip(bytemuck::cast_slice::<_, u64>(turned))
                    .for_each(|(seen, new)| *seen ^= new);
            } else {
                for (row, chunk) in turned.iter().enumerate() {
                    (Chunk::<4>::load(seen, 4 * row) ^ chunk.resized()).store(seen, 4 * row);
                }
            }
        },
    );
}
