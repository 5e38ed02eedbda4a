//! Drawing the cells that a section's weights are fitted to.

use fastrand::Rng;

use super::cells::Symbols;
use super::weights::Shape;
use crate::index::MAX_PIECES;
use crate::matrix::prefetch;
use crate::tactics::lanes::{Plane, STRIP_WORDS, each_word, is_empty};
use crate::tactics::{SEVERAL_THREATS, Tactics};

/// Samples are drawn, and then shuffled, this many at a time.
const BATCH: usize = 1 << 14;
/// The cells of a word are listed this many at a time.
const LISTED_AT_ONCE: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(super) struct Sample {
    /// The mover's and then the foe's. The others mean nothing.
    pub pieces: [u8; MAX_PIECES],
    pub traits: Traits,
}

/// The event of a sample, and a few bits above it.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits(u32);

impl Traits {
    #[inline(always)]
    fn new(event: usize, has_several_threats: bool, [first, second]: [u64; 2]) -> Self {
        Self(
            event as u32
                | u32::from(has_several_threats) << 16
                | (first as u32) << 17
                | (second as u32) << 18,
        )
    }

    #[inline(always)]
    pub fn event(self) -> u32 {
        self.0 & 0xFFFF
    }

    /// 1 if there are several threats, and else 0.
    #[inline(always)]
    pub fn several_threats(self) -> u32 {
        self.0 >> 16 & 1
    }

    /// 1 if the sample has the first `symbol`, or the second, and else 0.
    #[inline(always)]
    pub fn mark(self, symbol: usize) -> u32 {
        self.0 >> (17 + symbol) & 1
    }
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
        let rows = &symbols.lanes[0];
        prefetch(rows.all_pieces(), row * rows.army.pieces(), 1);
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
        let first_word = self.row * symbols.cells.width() + first;
        let marks = [0, 1].map(|symbol| symbols.marks_of_strip(first_word, symbol));
        let count = columns.army.pieces();
        let foes = &columns.all_pieces()[64 * first * count..];
        // The foe's pieces go behind the mover's, as the high bytes of one number.
        let own = pieces.iter().rev().fold(0, |own, &piece| own << 8 | u128::from(piece));
        let shift = 8 * pieces.len();
        let mut cells = [0; 64 * STRIP_WORDS + LISTED_AT_ONCE];
        let cells = list_cells(&chosen, &mut cells);
        let start = batch.len();
        batch.resize(start + cells.len(), Sample::default());
        for (sample, cell) in batch[start..].iter_mut().zip(cells.iter().map(|&cell| usize::from(cell))) {
            let [word, bit] = [cell / 64 % STRIP_WORDS, cell % 64];
            let situation = tactics.situation(word, bit);
            let mut foe = [0; 16];
            foe[..MAX_PIECES].copy_from_slice(&foes[cell * count..][..MAX_PIECES]);
            let all = own | u128::from_le_bytes(foe) << shift;
            sample.pieces.copy_from_slice(&all.to_le_bytes()[..MAX_PIECES]);
            let marks = [marks[0][word] >> bit & 1, marks[1][word] >> bit & 1];
            sample.traits =
                Traits::new(shape.event(situation, pieces), situation & SEVERAL_THREATS != 0, marks);
        }
    }
}

/// The numbers of the `cells`, in order.
#[inline(always)]
fn list_cells<'a>(cells: &Plane, list: &'a mut [u16; 64 * STRIP_WORDS + LISTED_AT_ONCE]) -> &'a [u16] {
    let mut count = 0;
    for (word, &(mut rest)) in cells.iter().enumerate() {
        let mut place = count;
        count += rest.count_ones() as usize;
        // Writing a few too many is quicker than a mispredicted branch.
        while place < count {
            for number in &mut list[place..][..LISTED_AT_ONCE] {
                *number = 64 * word as u16 + rest.trailing_zeros() as u16;
                rest &= rest.wrapping_sub(1);
            }
            place += LISTED_AT_ONCE;
        }
    }
    &list[..count]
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
