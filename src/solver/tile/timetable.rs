//! For dtw: the ply at which each cell of a strip has a capture or an exit that counts.
//!
//! The plies are held in binary, so a few vector steps find all the cells of a row that are due.

use std::ops::Range;

use super::digits::Digits;
use super::strip::{Plane, Role, Strip};
use crate::matrix::{BitMatrix, Chunk, Grid, Simd, ones, prefetch};

/// The slots that differ only in so many of their lowest bits make a *period*.
const PERIOD_BITS: usize = 2;

#[derive(Default)]
pub(super) struct Timetable {
    /// Each cell's [`slot`], or 0.
    slots: Digits,
    quiet: Plane,
    /// By band and row: its last slot.
    lasts: Vec<[u16; 64]>,
    /// The cells that are due in the current period, and the rows that have one. Most rows soon have none in most.
    soon: Plane,
    soon_rows: Vec<u64>,
    /// The rows that are open at some time.
    pub ever_open: Vec<u64>,
}

/// The number of a ply among those of its side, which are all odd or all even.
#[inline(always)]
fn slot(ply: u16) -> u16 {
    ply.wrapping_add(1) / 2
}

/// The plies of a score that is a win for an attacker or a loss for a defender, and otherwise 0.
#[inline(always)]
fn plies(score: u16, defends: bool) -> u16 {
    (if defends { score } else { score.wrapping_neg() } as i16).max(0) as u16
}

/// The cells of the chunk `at` whose bits in `planes` are the lowest of `number`.
#[inline(always)]
fn having<const W: usize>(planes: &[Plane], at: usize, number: u16) -> Chunk<W> {
    let mut cells = Chunk::FULL;
    for (bit, plane) in planes.iter().enumerate() {
        let unless_set = Chunk([u64::from(number >> bit & 1).wrapping_sub(1); W]);
        cells = cells & (Chunk::load(plane.words(), at) ^ unless_set);
    }
    cells
}

impl Timetable {
    /// A ply after its last.
    pub fn end(&self) -> u16 {
        2 * self.lasts.as_flattened().iter().copied().fold(0, u16::max) + 1
    }

    /// Notes the wins of an attacker, or the losses of a defender, that a tile's `scores` offer. In `quiet` it has these
    /// `rows` from `first_word` on. In the `strip` it opens an attacker's quiet cells, and those of a defender's that have no exit.
    #[inline(always)]
    pub fn schedule<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        (strip, role): (&mut Strip, Role),
        (quiet, scores): (&BitMatrix, &Grid),
        rows: &Range<usize>,
        first_word: usize,
    ) {
        let defends = role == Role::Defender;
        self.quiet.reserve(rows.len() * W);
        self.soon.reserve(rows.len() * W);
        self.slots.reset(rows.len() * W);
        self.slots.widen(PERIOD_BITS);
        self.lasts.resize(rows.len() / 64, [0; 64]);
        self.soon_rows.resize(rows.len() / 64, 0);
        self.ever_open.clear();
        self.ever_open.resize(rows.len() / 64, 0);
        for row in 0..rows.len() {
            let at = (rows.start + row) * quiet.width() + first_word + strip.words.start;
            let first = row * scores.width() + strip.words.start;
            prefetch(quiet.words(), at + 16 / W * quiet.width(), W);
            for word in 0..W {
                prefetch(scores.groups().as_flattened(), 64 * (first + 16 / W * scores.width() + word), 64);
            }
            let scores = &scores.groups()[first..][..strip.words.len()];
            let quiet = Chunk::<W>::load_first(&quiet.words()[at..][..strip.words.len()]);
            let mut open = quiet;
            for (open, scores) in open.0.iter_mut().zip(scores).filter(|_| defends) {
                *open &= simd.equal(scores, 0);
            }
            quiet.store(self.quiet.words_mut(), row * W);
            open.store(strip.open.words_mut(), row * W);
            let is_timed = self.enter::<S, W>(simd, row, scores, defends);
            strip.open_rows[row / 64] |= u64::from(open.any()) << (row % 64);
            self.ever_open[row / 64] |= u64::from(open.any() | is_timed & quiet.any()) << (row % 64);
        }
        if defends {
            strip.due_rows.copy_from_slice(&strip.open_rows);
        }
    }

    /// Brings in what is due at `ply`, which must be its side's next. A capture decides its cells. An exit wins an
    /// attacker's cells if steps have not; it opens a defender's, which steps may still save.
    #[inline(always)]
    pub fn bring_in<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        (strip, role): (&mut Strip, Role),
        ply: u16,
    ) {
        let slot = slot(ply);
        if slot == 0 {
            return;
        }
        if slot == 1 || slot.is_multiple_of(1 << PERIOD_BITS) {
            self.begin_period::<S, W>(simd, slot);
        }
        let low_planes = &self.slots.planes()[..PERIOD_BITS];
        let open = strip.open.words_mut();
        let found = strip.found.words_mut();
        for (band, &rows) in self.soon_rows.iter().enumerate().filter(|(_, rows)| **rows != 0) {
            let mut opened_rows = 0;
            let mut found_rows = 0;
            for bit in ones(rows) {
                let at = (band * 64 + bit) * W;
                let due = Chunk::<W>::load(self.soon.words(), at) & having(low_planes, at, slot);
                let by_exit = due & Chunk::load(self.quiet.words(), at);
                let before = Chunk::load(open, at);
                let mut new = due ^ by_exit;
                if role == Role::Defender {
                    (before | by_exit).store(open, at);
                    opened_rows |= u64::from(by_exit.any()) << bit;
                } else {
                    (before & !by_exit).store(open, at);
                    new = new | before & by_exit;
                }
                // What the last ply found has been handed over.
                new.store(found, at);
                found_rows |= u64::from(new.any()) << bit;
            }
            strip.open_rows[band] |= opened_rows;
            strip.due_rows[band] |= opened_rows;
            strip.found_rows[band] |= found_rows;
        }
    }

    /// Finds the cells of the period of `slot`, and the rows that have one from that slot on.
    #[inline(always)]
    fn begin_period<S: Simd, const W: usize>(&mut self, simd: S, slot: u16) {
        let high_planes = &self.slots.planes()[PERIOD_BITS..];
        for (band, (soon_rows, lasts)) in self.soon_rows.iter_mut().zip(&self.lasts).enumerate() {
            *soon_rows = 0;
            for bit in ones(simd.above(lasts, slot - 1)) {
                let at = (band * 64 + bit) * W;
                let soon = having::<W>(high_planes, at, slot >> PERIOD_BITS);
                soon.store(self.soon.words_mut(), at);
                *soon_rows |= u64::from(soon.any()) << bit;
            }
        }
    }

    /// Enters the `scores` of a `row`, and says whether any counts.
    #[inline(always)]
    fn enter<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        row: usize,
        scores: &[[u16; 64]],
        defends: bool,
    ) -> bool {
        let mut slots = [[0; 64]; W];
        let mut last = 0;
        for (slot_of_cell, &score) in slots.as_flattened_mut().iter_mut().zip(scores.as_flattened()) {
            *slot_of_cell = slot(plies(score, defends));
            last = last.max(*slot_of_cell);
        }
        self.lasts[row / 64][row % 64] = last;
        let Some(highest_bit) = last.checked_ilog2() else { return false };
        let pairs = highest_bit as usize / 2 + 1;
        self.slots.widen(2 * pairs);
        for (byte, planes) in self.slots.planes_mut()[..2 * pairs].chunks_mut(8).enumerate() {
            let mut keys = [[0; 64]; W];
            for (key, slot) in keys.as_flattened_mut().iter_mut().zip(slots.as_flattened()) {
                *key = (slot >> (8 * byte)) as u8;
            }
            for [low, high] in planes.as_chunks_mut().0 {
                let low = &mut low.words_mut()[row * W..][..W];
                let high = &mut high.words_mut()[row * W..][..W];
                for (word, keys) in keys.iter_mut().enumerate() {
                    (low[word], high[word]) = simd.key_bits(keys);
                    keys.iter_mut().for_each(|key| *key >>= 2);
                }
            }
        }
        true
    }
}
