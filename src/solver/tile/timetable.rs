//! For dtw: the ply at which each cell of a strip has a capture or an exit that counts.
//!
//! A row has its plies in binary, one plane for each bit, so a few vector steps find all its cells that are due.

use std::ops::Range;

use super::strip::{Plane, Role, Strip};
use crate::matrix::{BitMatrix, Chunk, Grid, Simd, ones};

/// The first ply of a row that has none.
const NEVER: u16 = u16::MAX;

#[derive(Default)]
pub(super) struct Timetable {
    /// The bits of each cell's [`slot`], or 0, lowest first. A row has only as many as its last slot needs.
    slots: Vec<Plane>,
    quiet: Plane,
    /// By band and row: its first ply, and the ply after its last.
    firsts: Vec<[u16; 64]>,
    ends: Vec<[u16; 64]>,
    /// The rows that are open at some time.
    pub ever_open: Vec<u64>,
}

/// The number of a ply, from 1, in a row whose first is `first`. A side's plies are all odd or all even.
#[inline(always)]
fn slot(ply: u16, first: u16) -> u16 {
    ply.wrapping_sub(first) / 2 + 1
}

#[inline(always)]
fn planes_of(first: u16, end: u16) -> usize {
    slot(end - 1, first).ilog2() as usize + 1
}

/// The plies of a score that is a win for an attacker or a loss for a defender, and otherwise 0.
#[inline(always)]
fn plies(score: u16, defends: bool) -> u16 {
    (if defends { score } else { score.wrapping_neg() } as i16).max(0) as u16
}

impl Timetable {
    /// The ply after its last.
    pub fn end(&self) -> u16 {
        self.ends.as_flattened().iter().copied().fold(0, u16::max)
    }

    /// Notes the wins of an attacker, or the losses of a defender, that `scores` offer in these `rows` from `first_word`
    /// on. In the `strip` it opens an attacker's quiet cells, and those of a defender's that have no exit.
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
        self.slots.iter_mut().for_each(|plane| plane.reserve(rows.len() * W));
        self.firsts.resize(rows.len() / 64, [0; 64]);
        self.ends.resize(rows.len() / 64, [0; 64]);
        self.ever_open.clear();
        self.ever_open.resize(rows.len() / 64, 0);
        for row in 0..rows.len() {
            let at = (rows.start + row) * quiet.width() + first_word + strip.words.start;
            let scores = &scores.groups()[at..][..strip.words.len()];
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

    /// Brings in what is due at `ply`. A capture decides its cells. An exit wins an attacker's cells if steps have not;
    /// it opens a defender's, which steps may still save.
    #[inline(always)]
    pub fn bring_in<S: Simd, const W: usize>(&self, simd: S, (strip, role): (&mut Strip, Role), ply: u16) {
        let open = strip.open.words_mut();
        let found = strip.found.words_mut();
        for (band, (firsts, ends)) in self.firsts.iter().zip(&self.ends).enumerate() {
            let mut opened_rows = 0;
            let mut found_rows = 0;
            for bit in ones(simd.above(ends, ply) & !simd.above(firsts, ply)).map(|bit| bit % 64) {
                let at = (band * 64 + bit) * W;
                let slot = slot(ply, firsts[bit]);
                let mut due = Chunk::<W>::FULL;
                for (place, plane) in self.slots[..planes_of(firsts[bit], ends[bit])].iter().enumerate() {
                    let unless_set = Chunk([u64::from(slot >> place & 1).wrapping_sub(1); W]);
                    due = due & (Chunk::load(plane.words(), at) ^ unless_set);
                }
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
                (Chunk::load(found, at) | new).store(found, at);
                found_rows |= u64::from(new.any()) << bit;
            }
            strip.open_rows[band] |= opened_rows;
            strip.due_rows[band] |= opened_rows;
            strip.found_rows[band] |= found_rows;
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
        let mut before_first = NEVER;
        let mut last = 0;
        for &score in scores.as_flattened() {
            before_first = before_first.min(plies(score, defends).wrapping_sub(1));
            last = last.max(plies(score, defends));
        }
        let first = before_first.saturating_add(1);
        self.firsts[row / 64][row % 64] = first;
        self.ends[row / 64][row % 64] = if last == 0 { 0 } else { last + 1 };
        if last == 0 {
            return false;
        }
        let planes = planes_of(first, last + 1);
        while self.slots.len() < planes.next_multiple_of(2) {
            let mut plane = Plane::default();
            plane.reserve(64 * self.firsts.len() * W);
            self.slots.push(plane);
        }
        let mut slots = [[0; 64]; W];
        for (slot_of_cell, &score) in slots.as_flattened_mut().iter_mut().zip(scores.as_flattened()) {
            let plies = plies(score, defends);
            *slot_of_cell = if plies == 0 { 0 } else { slot(plies, first) };
        }
        for [low, high] in &mut self.slots.as_chunks_mut().0[..planes.div_ceil(2)] {
            let mut keys = [[0; 64]; W];
            for (key, slot) in keys.as_flattened_mut().iter_mut().zip(slots.as_flattened_mut()) {
                *key = *slot as u8;
                *slot >>= 2;
            }
            let low = &mut low.words_mut()[row * W..][..W];
            let high = &mut high.words_mut()[row * W..][..W];
            for word in 0..W {
                (low[word], high[word]) = simd.key_bits(&keys[word]);
            }
        }
        true
    }
}
