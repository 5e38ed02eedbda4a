//! Tracing the routes of a strip for one group of rests.

use smallvec::SmallVec;

use super::captors::{Captors, GROUP_WORDS, Rests};
use super::keys::Keys;
use super::leavings::Leavings;
use super::routes::{Approach, Routes, STRIP, STRIP_WORDS};
use crate::matrix::{Aligned, Band, Chunk, Simd, prefetch};

/// Leavings and rows lie all over memory, so they are asked for this many ahead.
const PREFETCH_STOPS: usize = 40;
const PREFETCH_ROWS: usize = 24;

/// The keys of a row of the band, in the columns of a strip.
pub(super) type RowKeys<const P: usize> = [Chunk<STRIP_WORDS>; P];

/// A band that is a line longer, so that the same rows of several do not crowd one set of the cache.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Staggered(Band, Chunk<8>);

/// A square from which pieces capture.
struct Start<'a> {
    approaches: &'a [Approach],
    /// As [`Captors::rows`].
    rows: &'a [[u32; 64]],
}

pub(super) struct Tracer<const P: usize> {
    /// Whether a capture that can go on may not stop. Otherwise priorities see to that.
    checks_stops: bool,
    /// By leg: the rests that let a piece get there.
    legs: Vec<Keys<1, GROUP_WORDS>>,
    onsets: Vec<Keys<P, GROUP_WORDS>>,
    /// By [`place`] of the column: the keys from one start. They are 0 between starts.
    columns: Vec<Aligned<Keys<P, GROUP_WORDS>>>,
    /// The same by plane, and by word of the group.
    turned: Vec<Staggered>,
}

/// The columns that one step of a transpose reads lie together.
#[inline(always)]
fn place(column: u16) -> usize {
    usize::from(column) % 64 * STRIP_WORDS + usize::from(column) / 64 % STRIP_WORDS
}

impl<const P: usize> Tracer<P> {
    pub fn new(checks_stops: bool) -> Self {
        Self {
            checks_stops,
            legs: Vec::new(),
            onsets: Vec::new(),
            columns: vec![Aligned(Keys::NONE); STRIP],
            turned: vec![Staggered([Chunk::ZERO; 64], Chunk::ZERO); P * GROUP_WORDS],
        }
    }

    /// Raises the keys of the `rows` that the rests of `group` are in. The last row takes what belongs to none.
    #[inline(always)]
    pub fn trace<S: Simd>(
        &mut self,
        simd: S,
        (captors, group): (&Captors, usize),
        (routes, leavings): (&Routes, &Leavings),
        rows: &mut [RowKeys<P>],
    ) {
        let clear = captors.clear(group);
        simd.run(
            #[inline(always)]
            || self.follow_legs(routes, clear),
        );
        simd.run(
            #[inline(always)]
            || self.rate_onsets(routes, clear, leavings, group),
        );
        let starts = captors.starts.iter().filter(|start| !routes.approaches[start.index()].is_empty());
        let starts: SmallVec<[Start; 64]> = starts
            .map(|start| Start {
                approaches: &routes.approaches[start.index()],
                rows: captors.rows(start, group),
            })
            .collect();
        // Where the rests of a group fit one word, each of its words serves another start.
        let is_narrow = starts.first().is_some_and(|start| start.rows.len() == 1);
        for starts in starts.chunks(if is_narrow { GROUP_WORDS } else { 1 }) {
            if is_narrow {
                simd.run(
                    #[inline(always)]
                    || self.approach_side_by_side(starts, clear),
                );
            } else {
                simd.run(
                    #[inline(always)]
                    || self.approach(starts[0].approaches, clear),
                );
            }
            simd.run(
                #[inline(always)]
                || self.turn(simd, starts),
            );
            for (word, start) in starts.iter().enumerate() {
                simd.run(
                    #[inline(always)]
                    || self.raise(start.rows, word, rows),
                );
            }
        }
    }

    #[inline(always)]
    fn follow_legs(&mut self, routes: &Routes, clear: &[Rests]) {
        self.legs.resize(self.legs.len().max(routes.legs.len() + 1), Keys::NONE);
        let legs = &mut self.legs[..];
        legs[0] = Keys([Rests::FULL]);
        for (leg, number) in routes.legs.iter().zip(1..) {
            legs[number] =
                legs[leg.after as usize] & clear[leg.spans[0].index()] & clear[leg.spans[1].index()];
        }
        if self.checks_stops {
            for (leg, number) in routes.legs.iter().zip(1..).filter(|(leg, _)| leg.after != 0) {
                legs[leg.after as usize] = legs[leg.after as usize] & !legs[number].0[0];
            }
        }
    }

    #[inline(always)]
    fn rate_onsets(&mut self, routes: &Routes, clear: &[Rests], leavings: &Leavings, group: usize) {
        self.onsets.clear();
        self.onsets.resize(routes.onsets, Keys::NONE);
        let onsets = &mut self.onsets[..];
        let legs = &self.legs[..];
        for (number, stop) in routes.stops.iter().enumerate() {
            if let Some(later) = routes.stops.get(number + PREFETCH_STOPS) {
                prefetch(leavings.codes(later.leaving, group), 0, 1);
            }
            let rests = legs[stop.leg as usize].0[0] & clear[stop.span.index()];
            let best = &mut onsets[stop.onset as usize];
            Keys::raise(&mut best.0, Keys::new(rests, leavings.codes(stop.leaving, group), stop.rank));
        }
    }

    #[inline(always)]
    fn approach(&mut self, approaches: &[Approach], clear: &[Rests]) {
        let columns = &mut self.columns[..STRIP];
        let onsets = &self.onsets[..];
        for approach in approaches {
            let Aligned(best) = &mut columns[place(approach.column)];
            Keys::raise(&mut best.0, onsets[approach.onset as usize] & clear[approach.span.index()]);
        }
    }

    /// As [`Tracer::approach`], with the first word of the keys from each of the `starts` in a word of its own.
    #[inline(always)]
    fn approach_side_by_side(&mut self, starts: &[Start], clear: &[Rests]) {
        let columns = &mut self.columns[..STRIP];
        let onsets = &self.onsets[..];
        for (word, start) in starts.iter().enumerate() {
            let own_word = Chunk(std::array::from_fn(|at| u64::from(at == word).wrapping_neg()));
            let own_word = std::hint::black_box(own_word);
            let first_word = |rests: Rests| Chunk([rests.0[0]; GROUP_WORDS]);
            for approach in start.approaches {
                let Aligned(best) = &mut columns[place(approach.column)];
                let mut keys = onsets[approach.onset as usize];
                keys.0.iter_mut().for_each(|plane| *plane = first_word(*plane));
                Keys::raise(&mut best.0, keys & (first_word(clear[approach.span.index()]) & own_word));
            }
        }
    }

    /// Transposes the words of each plane that these `starts` use, and clears their columns.
    #[inline(always)]
    fn turn<S: Simd>(&mut self, simd: S, starts: &[Start]) {
        let words = starts.len() * starts[0].rows.len();
        let columns = &mut self.columns[..STRIP];
        let turned = &mut self.turned[..P * GROUP_WORDS];
        for (row, eight) in columns.as_chunks::<STRIP_WORDS>().0.iter().enumerate() {
            for (pair, bands) in turned.chunks_mut(2 * GROUP_WORDS).enumerate() {
                let mut chunks = [Chunk::ZERO; STRIP_WORDS];
                for (chunk, Aligned(Keys(planes))) in chunks.iter_mut().zip(eight) {
                    *chunk = bytemuck::cast([planes[2 * pair], planes[(2 * pair + 1).min(P - 1)]]);
                }
                for (Staggered(band, _), chunk) in bands.iter_mut().zip(simd.transpose_words(chunks)) {
                    band[row % 64] = chunk;
                }
            }
        }
        for bands in turned.chunks_mut(GROUP_WORDS) {
            bands[..words].iter_mut().for_each(|Staggered(band, _)| simd.transpose_band(band));
        }
        for approach in starts.iter().flat_map(|start| start.approaches) {
            columns[place(approach.column)] = Aligned(Keys::NONE);
        }
    }

    /// Raises the rows `of_rests` to the turned keys from `first_word` on.
    #[inline(always)]
    fn raise(&self, of_rests: &[[u32; 64]], first_word: usize, rows: &mut [RowKeys<P>]) {
        let turned = &self.turned[..P * GROUP_WORDS];
        let of_rests = of_rests.as_flattened();
        for (rest, &row) in of_rests.iter().enumerate() {
            if let Some(&later) = of_rests.get(rest + PREFETCH_ROWS) {
                (0..P).for_each(|plane| prefetch(rows.as_flattened(), later as usize * P + plane, 1));
            }
            let mut new = Keys::NONE;
            for (plane, new) in new.0.iter_mut().enumerate() {
                *new = turned[plane * GROUP_WORDS + (first_word + rest / 64) % GROUP_WORDS].0[rest % 64];
            }
            let best = &mut rows[row as usize];
            Keys::raise(best, new);
        }
    }
}
