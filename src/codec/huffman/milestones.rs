//! Places within a block from which a scan can go on. Files have none, to stay small; a preload works them out.

use std::hint::select_unpredictable;

use super::steps::{Cursor, STEPS, STEPS_A_LOAD};

const COUNT: usize = 4;
/// The loads from one to the next. That cuts a typical block into five equal pieces.
const LOADS_APART: usize = 5;
/// A bit's place in a block takes this many bits.
const PLACE_BITS: u32 = 10;

/// Those of one block, in order. Where its runs have ended, or are too long, the last one is repeated.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Milestones {
    /// The cells before each, above the place of its bit.
    places: [u32; COUNT],
    states: [u8; COUNT],
}

impl Milestones {
    /// Those of two `blocks`, from `cursors` at their starts. A step waits for the one before it, so two scans take
    /// little longer than one.
    #[inline(always)]
    pub(super) fn of(blocks: [&[u8]; 2], mut cursors: [Cursor; 2]) -> [Self; 2] {
        let steps = &STEPS[0];
        let mut found = [Self::default(); 2];
        let mut cells = [0u64; 2];
        let mut kept = [(cursors[0], 0), (cursors[1], 0)];
        for number in 0..COUNT {
            for _ in 0..LOADS_APART {
                cursors[0].load(blocks[0]);
                cursors[1].load(blocks[1]);
                for _ in 0..STEPS_A_LOAD {
                    for (cursor, cells) in cursors.iter_mut().zip(&mut cells) {
                        let step = cursor.next(steps);
                        *cells += u64::from(step.cells());
                        cursor.take(step);
                    }
                }
            }
            for block in 0..2 {
                if cells[block] >> (32 - PLACE_BITS) == 0 {
                    kept[block] = (cursors[block], cells[block] as u32);
                }
                let (cursor, cells) = kept[block];
                found[block].places[number] = cells << PLACE_BITS | cursor.bit() as u32;
                found[block].states[number] = cursor.state();
            }
        }
        found
    }

    /// The last that has at most so many `cells` before it, or else the block's `start`; and the cells before that.
    #[inline(always)]
    pub(super) fn last_within(&self, cells: u32, start: Cursor) -> (Cursor, u32) {
        let mut last = (start.bit() as u32, start.state());
        for (place, state) in self.places.into_iter().zip(self.states) {
            last = select_unpredictable(place >> PLACE_BITS <= cells, (place, state), last);
        }
        let (place, state) = last;
        (Cursor::new(place as usize % (1 << PLACE_BITS), state), place >> PLACE_BITS)
    }
}
