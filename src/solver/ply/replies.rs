//! What the moves into one successor find there, worked out for one stretch of columns at a time.

use std::ops::Range;

use rayon::prelude::*;

use super::link::Link;
use crate::index::Placement;
use crate::matrix::{Aligned, BitMatrix, Chunk, PREFETCH_LINES, Simd, prefetch};
use crate::solver::captures::{Attacks, RowContacts};
use crate::solver::{Axes, Planes};

/// The replies to a segment's kings take at most this much, so that they stay in the second-level cache.
const SEGMENT_BYTES: usize = 384 << 10;
/// But rows are read and written in pieces of at least this many chunks, and at most this many.
const LEAST_CHUNKS: usize = 2;
const MOST_CHUNKS: usize = 8;
pub(crate) const MOST_STRETCH_COLUMNS: usize = 512 * MOST_CHUNKS;
/// Threads share out this many rows at a time.
const BAND_ROWS: usize = 256;

/// For 512 cells: those that are lost or threatened, and those that are neither won nor threatened. So an escape that
/// wins is in both, and a move that is no escape only in the first.
pub(super) type Reply = [Chunk<8>; 2];

/// By square: the columns of a chunk that leave it empty. It has room for any square, so that an index needs no check.
pub(super) type Empty = [Chunk<8>; 128];

/// The cells that the moves of a [`Link`] reach, in some of its words.
pub(super) struct Replies<'a> {
    pub stretch: Stretch<'a>,
    /// A row for each of the successor's: a [`Reply`] for each chunk.
    cells: BitMatrix,
    /// For the section's own reverse: which cells of the section are threatened. Otherwise it has no row.
    pub threatened: BitMatrix,
}

/// Those words, and what replies are worked out from.
pub(super) struct Stretch<'a> {
    axes: Axes<'a>,
    link: &'a Link<'a>,
    /// By row of the successor: its placement, if a move may reach it.
    reached: &'a [Placement],
    attacks: Attacks<'a>,
    pub words: Range<usize>,
    /// By chunk. The last stretch may use fewer.
    pub empty: Vec<Aligned<Empty>>,
}

impl<'a> Replies<'a> {
    /// `contacts` are those of the `reached` rows.
    pub fn new(axes: Axes<'a>, link: &'a Link, reached: &'a [Placement], contacts: &'a RowContacts) -> Self {
        let rows_at_once = if link.has_king_moves { axes.own.index.widest_segment() as usize } else { 1 };
        let most = (SEGMENT_BYTES / (rows_at_once * size_of::<Reply>())).clamp(LEAST_CHUNKS, MOST_CHUNKS);
        let all = link.words.len().div_ceil(8);
        let chunks = all.div_ceil(all.div_ceil(most));
        let empty = vec![Aligned([Chunk::ZERO; _]); chunks];
        Self {
            stretch: Stretch { axes, link, reached, attacks: Attacks::new(contacts), words: 0..0, empty },
            cells: BitMatrix::stale(reached.len(), 16 * chunks),
            threatened: BitMatrix::stale(if link.has_king_moves { reached.len() } else { 0 }, 8 * chunks),
        }
    }

    /// Those of a stretch.
    #[inline(always)]
    pub fn chunks(&self) -> usize {
        self.stretch.empty.len()
    }

    /// The reply of `row` in a `chunk`, and on from there. Those of later rows are [`Replies::chunks`] apart.
    #[inline(always)]
    pub fn from(&self, row: usize, chunk: usize) -> &[Reply] {
        &bytemuck::cast_slice(self.cells.words())[row * self.chunks() + chunk..]
    }

    /// Turns to the stretch that starts with this word of the section.
    pub fn turn_to<S: Simd>(&mut self, simd: S, first_word: usize) {
        let Stretch { axes, link, attacks, words, empty, .. } = &mut self.stretch;
        *words = first_word..link.words.end.min(first_word + 8 * empty.len());
        attacks.turn_to(simd, axes.foe, words.clone());
        for (Aligned(empty), word) in empty.iter_mut().zip(words.clone().step_by(8)) {
            (0..axes.foe.empty.rows()).for_each(|square| empty[square] = axes.foe.empty.chunk(square, word));
        }
    }

    /// Works out those of some `rows`. `planes` are the successor's, and their threatened cells are not read.
    pub fn find<S: Simd>(&mut self, simd: S, planes: &Planes, rows: Range<usize>) {
        let chunks = self.chunks();
        let places = rows.start * chunks..rows.end * chunks;
        let cells: &mut [Reply] = bytemuck::cast_slice_mut(self.cells.words_mut());
        let threatened: &mut [Chunk<8>] = bytemuck::cast_slice_mut(self.threatened.words_mut());
        let threatened = threatened.get_mut(places.clone()).unwrap_or_default();
        let mut threatened: Vec<_> = threatened.chunks_mut(BAND_ROWS * chunks).collect();
        threatened.resize_with(rows.len().div_ceil(BAND_ROWS), Default::default);
        let bands = (
            rows.into_par_iter().step_by(BAND_ROWS),
            cells[places].par_chunks_mut(BAND_ROWS * chunks),
            threatened,
        );
        bands.into_par_iter().for_each(|(first_row, cells, threatened)| {
            simd.run(
                #[inline(always)]
                || self.stretch.find(planes, first_row, cells, threatened),
            );
        });
    }
}

impl Stretch<'_> {
    /// Fills the `cells` of the rows from `first_row` on, and their `threatened` ones unless that is empty.
    #[inline(always)]
    fn find(&self, planes: &Planes, first_row: usize, cells: &mut [Reply], threatened: &mut [Chunk<8>]) {
        let chunks = self.empty.len();
        let first_word = self.link.first_target_word + self.words.start - self.link.words.start;
        let rows_ahead = PREFETCH_LINES / (2 * chunks);
        let mut threatened = threatened.chunks_exact_mut(chunks);
        for (row, cells) in (first_row..).zip(cells.chunks_exact_mut(chunks)) {
            let threatened = threatened.next().unwrap_or_default();
            let pieces = self.reached[row].pieces();
            if pieces.is_empty() {
                threatened.fill(Chunk::ZERO);
                continue;
            }
            for (chunk, reply) in cells[..self.words.len().div_ceil(8)].iter_mut().enumerate() {
                let word = first_word + 8 * chunk;
                for plane in [&planes.lost, &planes.not_won] {
                    prefetch(plane.words(), (row + rows_ahead) * plane.width() + word, 8);
                }
                let Aligned(empty) = &self.empty[chunk];
                let legal = pieces
                    .iter()
                    .fold(Chunk::FULL, |legal, square| legal & empty[square.index() % empty.len()]);
                let [by_row, on_row] = self.attacks.of(row, chunk);
                let is_threatened = legal & by_row & !on_row;
                *reply = [
                    planes.lost.chunk(row, word) | is_threatened,
                    planes.not_won.chunk(row, word) & !is_threatened,
                ];
                if let Some(threatened) = threatened.get_mut(chunk) {
                    *threatened = legal & on_row & !by_row;
                }
            }
        }
    }
}
