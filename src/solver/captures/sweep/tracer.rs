//! Tracing the routes of a strip for one group of rests.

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
        for start in captors.starts {
            let approaches = &routes.approaches[start.index()];
            if approaches.is_empty() {
                continue;
            }
            let of_rests = captors.rows(start, group);
            simd.run(
                #[inline(always)]
                || self.approach(approaches, clear),
            );
            simd.run(
                #[inline(always)]
                || self.turn(simd, approaches, of_rests.len()),
            );
            simd.run(
                #[inline(always)]
                || self.raise(of_rests, rows),
            );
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
            *best = best.max(Keys::new(rests, *leavings.codes(stop.leaving, group), stop.rank));
        }
    }

    #[inline(always)]
    fn approach(&mut self, approaches: &[Approach], clear: &[Rests]) {
        let columns = &mut self.columns[..STRIP];
        let onsets = &self.onsets[..];
        for approach in approaches {
            let Aligned(best) = &mut columns[place(approach.column)];
            *best = best.max(onsets[approach.onset as usize] & clear[approach.span.index()]);
        }
    }

    /// Transposes the first `words` of each plane, and clears the columns of the `approaches`.
    #[inline(always)]
    fn turn<S: Simd>(&mut self, simd: S, approaches: &[Approach], words: usize) {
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
        for approach in approaches {
            columns[place(approach.column)] = Aligned(Keys::NONE);
        }
    }

    #[inline(always)]
    fn raise(&self, of_rests: &[[u32; 64]], rows: &mut [RowKeys<P>]) {
        let turned = &self.turned[..P * GROUP_WORDS];
        let of_rests = of_rests.as_flattened();
        for (rest, &row) in of_rests.iter().enumerate() {
            if let Some(&later) = of_rests.get(rest + PREFETCH_ROWS) {
                (0..P).for_each(|plane| prefetch(rows.as_flattened(), later as usize * P + plane, 1));
            }
            let mut new = Keys::NONE;
            for (plane, new) in new.0.iter_mut().enumerate() {
                *new = turned[plane * GROUP_WORDS + rest / 64 % GROUP_WORDS].0[rest % 64];
            }
            let best = &mut rows[row as usize];
            *best = Keys(*best).max(new).0;
        }
    }
}
