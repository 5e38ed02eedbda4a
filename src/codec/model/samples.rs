//! Drawing the cells that a section's weights are fitted to.

use fastrand::Rng;

use super::cells::Symbols;
use super::weights::Shape;
use crate::matrix::{ones, prefetch};
use crate::tactics::lanes::{Plane, STRIP_WORDS, each_word, is_empty};
use crate::tactics::{SEVERAL_THREATS, Tactics};

/// Samples are drawn, and then shuffled, this many at a time.
const BATCH: usize = 1 << 14;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub row: u32,
    pub column: u32,
    pub event: u16,
    pub has_several_threats: bool,
    /// Whether it is the first symbol, and whether it is the second.
    pub marks: [bool; 2],
}

/// A random share of the cells of a random strip of one row.
struct Lot {
    row: usize,
    strip: usize,
    cells: Plane,
    /// The generator once it has drawn them.
    random: Rng,
}

impl Lot {
    #[inline(always)]
    fn draw(symbols: &Symbols, mut random: Rng) -> Self {
        let width = symbols.cells.width();
        let row = random.u32(..symbols.cells.rows() as u32) as usize;
        let strip = random.u32(..width.div_ceil(STRIP_WORDS) as u32) as usize;
        let first = strip * STRIP_WORDS;
        for plane in [symbols.cells, &symbols.codes[0], &symbols.codes[1]] {
            prefetch(plane.padded(), row * width + first, STRIP_WORDS);
        }
        // Neighbours are much alike, but each strip takes time to survey.
        let halvings = width.min(STRIP_WORDS).ilog2().max(1);
        let mut cells = Plane::default();
        for word in cells.iter_mut().take(width - first) {
            *word = (0..halvings).fold(!0, |cells, _| cells & random.u64(..));
        }
        Self { row, strip, cells, random }
    }

    /// Adds to `batch` those of its cells that the section stores.
    #[inline(always)]
    fn add_samples(&self, symbols: &Symbols, shape: Shape, tactics: &mut Tactics, batch: &mut Vec<Sample>) {
        let [rows, columns] = &symbols.lanes;
        let first = self.strip * STRIP_WORDS;
        let stored = symbols.cells.chunk::<STRIP_WORDS>(self.row, first);
        let chosen = each_word(|at| self.cells[at] & stored.0[at]);
        if is_empty(&chosen) {
            return;
        }
        let pieces = rows.pieces(self.row).expect("padding has no cells");
        tactics.survey_quiet(symbols.cpu, pieces, columns, self.strip, &chosen);
        for (at, cells) in chosen.into_iter().enumerate().filter(|&(_, cells)| cells != 0) {
            let [firsts, seconds] = symbols.marks(self.row * symbols.cells.width() + first + at);
            for bit in ones(cells) {
                let situation = tactics.situation(at, bit);
                batch.push(Sample {
                    row: self.row as u32,
                    column: (64 * (first + at) + bit) as u32,
                    event: shape.event(situation, pieces) as u16,
                    has_several_threats: situation & SEVERAL_THREATS != 0,
                    marks: [firsts >> bit & 1 != 0, seconds >> bit & 1 != 0],
                });
            }
        }
    }
}

/// Fills `batch` with cells that are each as likely as any other. There must be some.
#[inline(always)]
pub(super) fn draw(symbols: &Symbols, shape: Shape, random: &mut Rng, batch: &mut Vec<Sample>) {
    let mut tactics = Tactics::new(shape.has_shots);
    // Each lot is drawn a turn early, so that its words come from memory meanwhile.
    let mut next = Lot::draw(symbols, random.clone());
    batch.clear();
    while batch.len() < BATCH {
        *random = next.random.clone();
        let lot = std::mem::replace(&mut next, Lot::draw(symbols, random.clone()));
        lot.add_samples(symbols, shape, &mut tactics, batch);
    }
    for last in 1..batch.len() {
        batch.swap(last, random.u32(..=last as u32) as usize);
    }
}
