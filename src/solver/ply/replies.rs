//! What the moves into one successor find there, in the form that the search for escapes reads quickest.

use std::ops::Range;

use rayon::prelude::*;

use super::link::Link;
use crate::game::Square;
use crate::index::Placement;
use crate::matrix::{BitMatrix, Chunk, Simd, prefetch};
use crate::solver::captures::{Attacks, RowAttacks};
use crate::solver::{Axes, Planes};

/// A row reads more rows at once than the processor follows, so they are asked for this many chunks ahead.
const PREFETCH_CHUNKS: usize = 2;

/// The cells that the moves of a [`Link`] reach.
pub(super) struct Replies<'a> {
    axes: Axes<'a>,
    link: &'a Link<'a>,
    /// Two chunks for each of the link's: the cells that are lost or threatened, and those that are neither won nor
    /// threatened. So an escape that wins has both, and a move that is no escape has only the first.
    cells: BitMatrix,
    /// For the section's own reverse: which cells of the section are threatened.
    threatened: Option<BitMatrix>,
}

/// A move of one row.
struct Reply {
    /// Its first chunks in [`Replies::cells`].
    first: usize,
    to: Square,
    starts_ray: bool,
}

impl<'a> Replies<'a> {
    /// `planes` are the successor's. Their threatened cells are not read.
    pub fn new<S: Simd>(simd: S, axes: Axes<'a>, link: &'a Link, attacks: &Attacks, planes: &Planes) -> Self {
        let reached = reached(axes, link);
        let chunks = link.words.len().div_ceil(8);
        let own_width = if link.has_king_moves { 8 * chunks } else { 1 };
        let mut cells = BitMatrix::stale(reached.len(), 16 * chunks);
        let mut threatened = BitMatrix::stale(reached.len(), own_width);
        let rows = (
            &reached,
            cells.words_mut().par_chunks_mut(16 * chunks),
            threatened.words_mut().par_chunks_mut(own_width),
        );
        let rows = rows.into_par_iter().enumerate().with_min_len(64);
        rows.for_each_init(RowAttacks::default, |found, (row, (&placement, cells, threatened))| {
            if placement.pieces().is_empty() {
                return threatened.fill(0);
            }
            simd.run(
                #[inline(always)]
                || {
                    attacks.find(placement, found);
                    for (cells, at) in cells.chunks_exact_mut(16).zip((0..).step_by(8)) {
                        let legal = axes.foe.legal_chunk(placement.pieces(), link.words.start + at);
                        let [by_row, on_row] = found.chunks(link.words.start + at);
                        let reply_is_threatened = legal & by_row & !on_row;
                        let word = link.first_target_word + at;
                        (planes.lost.chunk(row, word) | reply_is_threatened).store(cells, 0);
                        (planes.not_won.chunk(row, word) & !reply_is_threatened).store(cells, 8);
                        if link.has_king_moves {
                            (legal & on_row & !by_row).store(threatened, at);
                        }
                    }
                },
            );
        });
        Self { axes, link, cells, threatened: link.has_king_moves.then_some(threatened) }
    }

    /// Adds to a `band` of three `planes`: the cells with an escape that wins, with one that does
    /// not lose, and with a move that is no escape. The section's own reverse then keeps only the threatened cells, and
    /// of the last plane those that it lacks.
    #[inline(always)]
    pub fn play(&self, band: Range<usize>, mut planes: [&mut [u64]; 3]) {
        let words = self.link.words.clone();
        let chunks = words.len().div_ceil(8);
        let kings_fly = self.link.has_king_moves && self.axes.cutter.variant.rules().flying_kings;
        let mut replies = Vec::new();
        for (lane, first_word) in band.zip((0..).step_by(self.axes.foe.width())) {
            replies.clear();
            self.link.each_move(
                lane,
                #[inline(always)]
                |made| {
                    replies.push(Reply { first: made.row * chunks, to: made.to, starts_ray: made.starts_ray })
                },
            );
            if replies.is_empty() && self.threatened.is_none() {
                continue;
            }
            for chunk in 0..chunks {
                let found = if kings_fly {
                    self.best::<true>(&replies, chunk)
                } else {
                    self.best::<false>(&replies, chunk)
                };
                let threatened = self.threatened.as_ref().map(|plane| plane.chunk(lane, 8 * chunk));
                let flips = [Chunk::ZERO, Chunk::ZERO, Chunk::FULL];
                for ((plane, found), flip) in planes.iter_mut().zip(found).zip(flips) {
                    let out = &mut plane[first_word..][words.start + 8 * chunk..words.end];
                    let all = Chunk::load_first(out) | found;
                    threatened.map_or(all, |threatened| threatened & (all ^ flip)).store_first(out);
                }
            }
        }
    }

    #[inline(always)]
    fn best<const FLYING: bool>(&self, replies: &[Reply], chunk: usize) -> [Chunk<8>; 3] {
        let cells: &[[Chunk<8>; 2]] = bytemuck::cast_slice(self.cells.words());
        let [mut won, mut held, mut unsettled] = [Chunk::ZERO; 3];
        let mut path = Chunk::FULL;
        for reply in replies {
            // A reply is 0 where a piece stands on the last square, so only a longer path needs a mask.
            if FLYING {
                let restart = Chunk([u64::from(reply.starts_ray).wrapping_neg(); 8]);
                path = (path | restart)
                    & self.axes.foe.empty.chunk(reply.to.index(), self.link.words.start + 8 * chunk);
            }
            let [first, second] = cells[reply.first + chunk];
            prefetch(self.cells.words(), 16 * (reply.first + chunk + PREFETCH_CHUNKS), 16);
            won = won | path & first & second;
            held = held | path & second;
            unsettled = unsettled | path & first & !second;
        }
        [won, held, unsettled]
    }
}

/// By row of the successor: its placement, if a move may reach it.
fn reached(axes: Axes, link: &Link) -> Vec<Placement> {
    if link.has_king_moves {
        return axes.own.placements.clone();
    }
    let mut reached = vec![Placement::default(); link.target_rows()];
    for lane in (0..axes.own.lanes()).filter(|&lane| !axes.own.placements[lane].men.is_empty()) {
        link.each_move(lane, |made| reached[made.row] = made.after);
    }
    reached
}
