//! Trying the moves of a section for escapes, one successor at a time.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::link::{Link, MenMoves};
use super::replies::{Empty, Replies, Reply};
use crate::index::Placement;
use crate::matrix::{BitMatrix, Chunk, PREFETCH_LINES, Simd, prefetch};
use crate::solver::captures::RowContacts;
use crate::solver::exits::RowExits;
use crate::solver::move_lists::Steps;
use crate::solver::step::Step;
use crate::solver::{Axes, MoveLists, Planes};

/// The replies to this many rows, or to one larger segment, are used before the next are worked out.
const BLOCK_ROWS: usize = 8192;

/// The replies to later exits are asked for this many rows ahead.
const PREFETCH_ROWS: usize = 8;
/// Likewise for steps, of which a row has many more.
const PREFETCH_STEPS: usize = 2;

/// What the search for escapes has found so far.
pub(super) struct Findings {
    /// The cells with an escape that wins, with one that does not lose, and with a move that is no escape.
    pub planes: [BitMatrix; 3],
    /// By row: whether the planes have it yet. Otherwise they hold anything there, and it counts as 0.
    pub has_row: Vec<bool>,
}

/// The moves of a [`Link`], as they are listed.
pub(super) struct LinkMoves<'a> {
    pub axes: Axes<'a>,
    pub link: &'a Link<'a>,
    pub lists: &'a MoveLists<'a>,
    /// The [`Exit::source`](crate::solver::exits::Exit::source) of the successor, if a man's move leads there.
    pub source: Option<u32>,
}

/// 64 rows of a segment.
struct SegmentBand<'a> {
    segment: usize,
    /// The segment's.
    first_lane: usize,
    band: usize,
    /// Only for the section's own reverse.
    steps: Option<&'a Steps>,
}

impl LinkMoves<'_> {
    /// Adds to `findings` what they find in the successor's `planes`. The section's own reverse then keeps only the
    /// threatened cells, and of the last plane those that it lacks.
    pub fn play<S: Simd>(&self, simd: S, planes: &Planes, findings: &mut Findings) {
        let own = self.axes.own;
        let segments = own.segment_count();
        let reached = self.reached();
        let contacts = RowContacts::new(simd, own.variant, &reached, own.index.army().pieces());
        let mut replies = Replies::new(self.axes, self.link, &reached, &contacts);
        for first_word in self.link.words.clone().step_by(8 * replies.chunks()) {
            replies.turn_to(simd, first_word);
            if !self.link.has_king_moves {
                replies.find(simd, planes, 0..reached.len());
                self.play_segments(simd, 0..segments, &replies, findings);
                continue;
            }
            // A man's move never leads to a later segment.
            let at_once = (BLOCK_ROWS / own.index.widest_segment() as usize).max(1);
            for block in (0..segments).step_by(at_once).map(|first| first..segments.min(first + at_once)) {
                replies.find(simd, planes, own.lanes_of(&block));
                self.play_segments(simd, block, &replies, findings);
            }
        }
    }

    /// By row of the successor: its placement, if a move may reach it.
    fn reached(&self) -> Cow<'_, [Placement]> {
        let own = self.axes.own;
        if self.link.has_king_moves {
            return Cow::Borrowed(&own.placements);
        }
        let mut reached = vec![Placement::default(); self.link.target_rows()];
        let mut men_moves = MenMoves::default();
        for segment in 0..own.segment_count() {
            for (row, lane) in own.segment_lanes(segment).enumerate() {
                if self.has_exit(self.lists.exits.of(segment, row)) {
                    self.link.each_move(lane, &mut men_moves, |made| reached[made.row] = made.after);
                }
            }
        }
        Cow::Owned(reached)
    }

    #[inline(always)]
    fn has_exit(&self, exits: RowExits) -> bool {
        exits.iter().any(|exit| Some(exit.source) == self.source)
    }

    fn play_segments<S: Simd>(
        &self,
        simd: S,
        segments: Range<usize>,
        replies: &Replies,
        findings: &mut Findings,
    ) {
        let own = self.axes.own;
        let steps = |segment| self.link.has_king_moves.then(|| self.lists.all_steps(segment));
        let steps: Vec<Option<Arc<Steps>>> = segments.clone().into_par_iter().map(steps).collect();
        let of_segment = |(segment, steps)| {
            let lanes = own.segment_lanes(segment);
            (0..lanes.len() / 64).map(move |band| SegmentBand {
                segment,
                first_lane: lanes.start,
                band,
                steps,
            })
        };
        let lanes = own.lanes_of(&segments);
        let bands: Vec<_> = segments.zip(steps.iter().map(Option::as_deref)).flat_map(of_segment).collect();

        let width = self.axes.foe.width();
        let words = lanes.start * width..lanes.end * width;
        let [won, held, unsettled] = findings
            .planes
            .each_mut()
            .map(|plane| plane.words_mut()[words.clone()].par_chunks_mut(64 * width));
        let shares = (bands, won, held, unsettled, findings.has_row[lanes].par_chunks_mut(64));
        let kings_fly = self.link.has_king_moves && own.variant.rules().flying_kings;
        shares.into_par_iter().with_min_len(4).for_each(|(band, won, held, unsettled, has_rows)| {
            let planes = [won, held, unsettled];
            if kings_fly {
                simd.run(
                    #[inline(always)]
                    || self.play_band::<true>(&band, replies, planes, has_rows),
                );
            } else {
                simd.run(
                    #[inline(always)]
                    || self.play_band::<false>(&band, replies, planes, has_rows),
                );
            }
        });
    }

    #[inline(always)]
    fn play_band<const FLYING: bool>(
        &self,
        band: &SegmentBand,
        replies: &Replies,
        mut planes: [&mut [u64]; 3],
        has_rows: &mut [bool],
    ) {
        let width = self.axes.foe.width();
        let words = &replies.stretch.words;
        let chunks = replies.chunks();
        let rows_ahead = PREFETCH_LINES / (6 * chunks);
        for (bit, has_row) in has_rows.iter_mut().enumerate() {
            let row = 64 * band.band + bit;
            let exits = self.lists.exits.of(band.segment, row);
            let steps = band.steps.map(|steps| steps.of_band(band.band)(bit));
            if steps.is_none() {
                if !self.has_exit(exits) {
                    continue;
                }
                if !std::mem::replace(has_row, true) {
                    planes.iter_mut().for_each(|plane| plane[bit * width..][..width].fill(0));
                }
            }
            for (chunk, word) in words.clone().step_by(8).enumerate() {
                let mut best = Best([Chunk::ZERO; 3]);
                best.add_exits(exits, self.source, (replies.from(0, chunk), chunks));
                if let Some(steps) = steps {
                    let empty = &replies.stretch.empty[chunk].0;
                    best.add_steps::<FLYING>(steps, empty, (replies.from(band.first_lane, chunk), chunks));
                }
                let threatened = steps.map(|_| replies.threatened.chunk(band.first_lane + row, 8 * chunk));
                let flips = [Chunk::ZERO, Chunk::ZERO, Chunk::FULL];
                for ((plane, mut found), flip) in planes.iter_mut().zip(best.0).zip(flips) {
                    prefetch(plane, (bit + rows_ahead) * width + word, 8);
                    let out = &mut plane[bit * width..][word..words.end];
                    if *has_row {
                        found = found | Chunk::load_first(out);
                    }
                    threatened.map_or(found, |threatened| threatened & (found ^ flip)).store_first(out);
                }
            }
        }
    }
}

/// A chunk of each of the planes of [`Findings`].
struct Best([Chunk<8>; 3]);

impl Best {
    /// Adds those of the `exits` that lead to `source`. Its `replies` are so many `chunks` apart.
    #[inline(always)]
    fn add_exits(&mut self, exits: RowExits, source: Option<u32>, (replies, chunks): (&[Reply], usize)) {
        for exit in exits.iter().filter(|exit| Some(exit.source) == source) {
            self.add(replies[exit.row as usize * chunks], Chunk::FULL);
            prefetch(replies.as_flattened(), 2 * (exit.row as usize + PREFETCH_ROWS) * chunks, 2);
        }
    }

    /// Likewise for `steps`, with the `replies` of their segment.
    #[inline(always)]
    fn add_steps<const FLYING: bool>(
        &mut self,
        steps: &[Step],
        empty: &Empty,
        (replies, chunks): (&[Reply], usize),
    ) {
        let mut path = Chunk::FULL;
        for step in steps {
            // A reply is 0 where a piece stands on the last square, so only a longer path needs a mask.
            if FLYING {
                path = (path | step.restart()) & empty[step.to()];
            }
            self.add(replies[step.row() * chunks], path);
            // Later rows mostly lead to later rows.
            prefetch(replies.as_flattened(), 2 * (step.row() + PREFETCH_STEPS) * chunks, 2);
        }
    }

    /// Adds a move in the columns that leave its `path` open.
    #[inline(always)]
    fn add(&mut self, [first, second]: Reply, path: Chunk<8>) {
        let Self([won, held, unsettled]) = self;
        let [first, second] = [path & first, path & second];
        *won = *won | first & second;
        *held = *held | second;
        *unsettled = *unsettled | first & !second;
    }
}
