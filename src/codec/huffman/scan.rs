//! Reading a block: finding one cell, or listing its runs.

use super::code::{BLOCK_BYTES, FIRST_CONTEXT, PREAMBLE_BITS};
use super::milestones::Milestones;
use super::steps::{Cursor, STEPS, STEPS_A_LOAD, Steps};
use crate::codec::outcome_of;
use crate::game::Outcome;

/// The bits of a block, little-endian, with ones in place of its checksum and after it. Any bits at all can be read,
/// since those ones end every scan.
pub(crate) struct Payload([u64; BLOCK_BYTES / 8 + 1]);

impl Payload {
    /// The payload of a block whose words `word` gives, and its checksum.
    #[inline(always)]
    pub fn split(word: impl Fn(usize) -> u64) -> (Self, u32) {
        const LAST: usize = BLOCK_BYTES / 8 - 1;
        let mut words = [!0; BLOCK_BYTES / 8 + 1];
        for (at, copy) in words[..=LAST].iter_mut().enumerate() {
            *copy = word(at);
        }
        let checksum = (u64::from_le(words[LAST]) >> 32) as u32;
        words[LAST] |= (u64::MAX << 32).to_le();
        (Self(words), checksum)
    }

    /// What the block's checksum covers.
    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.0[..BLOCK_BYTES / 8]
    }

    /// The result of the cell that has `cells_before` before it in the block. Any `milestones` must be its own.
    #[inline(always)]
    pub fn result(&self, cells_before: u32, milestones: Option<&Milestones>) -> Outcome {
        let [whole_windows, single_symbols] = &*STEPS;
        let (start, passed) = match milestones {
            Some(milestones) => milestones.last_within(cells_before, self.start()),
            None => (self.start(), 0),
        };
        let mut left = cells_before - passed;
        let mut passes = |cells: u32| left.checked_sub(cells).map(|rest| left = rest).is_some();
        let mut cursor = self.pass(
            start,
            whole_windows,
            #[inline(always)]
            |cells, _| passes(cells),
        );
        // The cell's symbol is in the window that was not passed.
        while passes(cursor.next(single_symbols).cells()) {
            cursor.take(cursor.next(single_symbols));
        }
        outcome_of(cursor.code().into())
    }

    /// Its milestones, and those of `other`.
    #[inline(always)]
    pub fn milestones_with(&self, other: &Self) -> [Milestones; 2] {
        Milestones::of([self.bytes(), other.bytes()], [self.start(), other.start()])
    }

    /// Calls `visit` with the first cell and the code of each run, or piece of one, of a block of `cells`.
    #[inline(always)]
    pub fn each_run(&self, cells: u32, mut visit: impl FnMut(u64, u8)) {
        let mut start = 0;
        self.pass(
            self.start(),
            &STEPS[1],
            #[inline(always)]
            |length, code| {
                visit(u64::from(start), code);
                let is_inside = length < cells - start;
                start = start.wrapping_add(length);
                is_inside
            },
        );
    }

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    fn start(&self) -> Cursor {
        Cursor::new(PREAMBLE_BITS as usize, 16 * FIRST_CONTEXT as u8 + self.bytes()[0] % 16)
    }

    /// Takes `steps` for as long as `passes` says so of each one's cells and the code of the result before it.
    #[inline(always)]
    fn pass(&self, mut cursor: Cursor, steps: &Steps, mut passes: impl FnMut(u32, u8) -> bool) -> Cursor {
        loop {
            cursor.load(self.bytes());
            for _ in 0..STEPS_A_LOAD {
                let step = cursor.next(steps);
                if !passes(step.cells(), cursor.code()) {
                    return cursor;
                }
                cursor.take(step);
            }
        }
    }
}
