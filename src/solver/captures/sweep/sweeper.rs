//! Sharing a section out in bands of rows and strips of columns, and sweeping each.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::captors::Captors;
use super::leavings::Leavings;
use super::routes::{Quarry, RouteLister, STRIP_WORDS};
use super::scope::{MOST_PLANES, bands, key_planes};
use super::tracer::{RowKeys, Tracer};
use crate::index::{Army, Placement};
use crate::matrix::{BitMatrix, Chunk, PREFETCH_LINES, Simd, Words, prefetch};
use crate::solver::axis::Axis;
use crate::solver::captures::prey::Prey;
use crate::solver::values::{Captures, Planes};

/// Strips take turns at this many rows of the planes.
const LOCKED_ROWS: usize = 512;
const PREFETCH_ROWS: usize = PREFETCH_LINES / 3;

/// The same rows of the planes of [`Captures`], in their order.
type Rows<'m> = [&'m mut [u64]; 3];

pub(in crate::solver::captures) struct Sweep<'a> {
    own: &'a Axis,
    quarry: Quarry<'a>,
    prey: &'a [[Option<Prey<Planes>>; 2]],
}

/// What a thread needs for the strips of one band.
struct Sweeper<'a, const P: usize> {
    lister: RouteLister<'a>,
    leavings: Leavings<'a>,
    tracer: Tracer<P>,
    /// The [`RowKeys`] of the band, and of one row more. They are 0 between strips.
    keys: Words,
}

impl<'a> Sweep<'a> {
    /// `prey` has the results of each of the `armies` that the foe can be left with, its whole one first.
    pub fn new([own, foe]: [&'a Axis; 2], armies: &[Army], prey: &'a [[Option<Prey<Planes>>; 2]]) -> Self {
        Self { own, quarry: Quarry::new(foe, armies), prey }
    }

    /// At most so many `sweepers` work at once.
    pub fn results<S: Simd>(&self, simd: S, sweepers: usize) -> Captures {
        let width = self.quarry.foe.width();
        let mut planes = [(); 3].map(|()| BitMatrix::stale(self.own.lanes(), width));
        let mut later = planes.each_mut().map(BitMatrix::words_mut);
        let share = |band: &'a [Placement]| {
            let rows = later.each_mut().map(|words| words.split_off_mut(..band.len() * width));
            (band, rows.map(|words| words.expect("the bands make up the rows")))
        };
        let bands: Vec<_> = bands(&self.own.placements).map(share).collect();
        let of_a_band = (sweepers / bands.len()).max(1);
        let bands_of_a_sweeper = bands.len().div_ceil(sweepers);
        bands.into_par_iter().with_min_len(bands_of_a_sweeper).for_each(|(band, out)| {
            match key_planes(&self.quarry.priorities) {
                2 => self.sweep::<S, 2>(simd, band, out, of_a_band),
                3 => self.sweep::<S, 3>(simd, band, out, of_a_band),
                4 => self.sweep::<S, 4>(simd, band, out, of_a_band),
                _ => self.sweep::<S, MOST_PLANES>(simd, band, out, of_a_band),
            }
        });
        let [quiet, won, lost] = planes;
        Captures { quiet, won, lost }
    }

    fn sweep<S: Simd, const P: usize>(&self, simd: S, band: &[Placement], out: Rows, sweepers: usize) {
        let width = self.quarry.foe.width();
        let all_captors = simd.run(
            #[inline(always)]
            || Captors::all(self.own, band),
        );
        let [quiet, won, lost] = out.map(|words| words.chunks_mut(LOCKED_ROWS * width));
        let out: Vec<Mutex<Rows>> =
            quiet.zip(won).zip(lost).map(|((quiet, won), lost)| Mutex::new([quiet, won, lost])).collect();
        // Neighbouring strips read much the same leavings, so a sweeper outlives rayon's share of them.
        let idle = Mutex::new(Vec::new());
        let strips = width.div_ceil(STRIP_WORDS);
        // Rayon cuts only into halves, so it is given whole shares.
        let shares = sweepers.min(strips);
        let share = |number: usize| number * strips / shares..(number + 1) * strips / shares;
        (0..shares).into_par_iter().flat_map_iter(share).for_each(|strip| {
            let first_word = strip * STRIP_WORDS;
            let taken = lock(&idle).pop();
            let mut sweeper: Sweeper<P> = taken.unwrap_or_else(|| self.sweeper(&all_captors, band.len()));
            sweeper.sweep(simd, &all_captors, first_word);
            let keys = row_keys::<P>(&mut sweeper.keys).chunks_mut(LOCKED_ROWS);
            for ((placements, keys), out) in band.chunks(LOCKED_ROWS).zip(keys).zip(&out) {
                simd.run(
                    #[inline(always)]
                    || self.write(placements, keys, first_word, &mut lock(out)),
                );
            }
            lock(&idle).push(sweeper);
        });
    }

    fn sweeper<'s, const P: usize>(&'s self, all_captors: &'s [Captors<'s>], rows: usize) -> Sweeper<'s, P> {
        Sweeper {
            lister: RouteLister::new(&self.quarry),
            leavings: Leavings::new(self.prey, all_captors, self.quarry.priorities.last_wins),
            tracer: Tracer::new(!self.quarry.priorities.prefer_longer),
            keys: Words::zeroed((rows + 1) * P * STRIP_WORDS),
        }
    }

    /// Moves the `keys` of some rows into the strip of `out` that starts with `first_word`.
    #[inline(always)]
    fn write<const P: usize>(
        &self,
        rows: &[Placement],
        keys: &mut [RowKeys<P>],
        first_word: usize,
        out: &mut Rows,
    ) {
        let foe = self.quarry.foe;
        let width = foe.width();
        let words = STRIP_WORDS.min(width - first_word);
        for (row, (placement, keys)) in rows.iter().zip(keys).enumerate() {
            let legal = foe.legal_chunk(placement.pieces(), first_word);
            let [low, high] = [keys[0], keys[1]];
            *keys = [Chunk::ZERO; P];
            for (plane, cells) in out.iter_mut().zip([!(low | high), low & high, low & !high]) {
                prefetch(plane, (row + PREFETCH_ROWS) * width + first_word, STRIP_WORDS);
                (legal & cells).store_first(&mut plane[row * width + first_word..][..words]);
            }
        }
    }
}

impl<const P: usize> Sweeper<'_, P> {
    /// Works out the keys of the strip that starts with `first_word`.
    fn sweep<S: Simd>(&mut self, simd: S, all_captors: &[Captors], first_word: usize) {
        self.lister.turn_to(first_word);
        self.leavings.next_strip();
        for (number, captors) in all_captors.iter().enumerate() {
            self.leavings.turn_to(number);
            list(simd, &mut self.lister, captors, &mut self.leavings);
            for group in 0..captors.groups() {
                let routes = (&self.lister.routes, &self.leavings);
                self.tracer.trace(simd, (captors, group), routes, row_keys(&mut self.keys));
            }
        }
    }
}

fn list<S: Simd>(simd: S, lister: &mut RouteLister, captors: &Captors, leavings: &mut Leavings) {
    simd.run(
        #[inline(always)]
        || lister.list(captors, leavings),
    );
    simd.run(
        #[inline(always)]
        || leavings.fill(simd),
    );
}

fn row_keys<const P: usize>(words: &mut [u64]) -> &mut [RowKeys<P>] {
    bytemuck::cast_slice_mut(words)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
