//! The cells at which the runs of a patch may start, listed so that the writer has little left to work out.

use bytemuck::Zeroable;

use super::code::SHORT_RUN;
use super::patches::{Patches, Scan, each_row, in_memory, words_mut};
use crate::codec::patches::PATCH_CELLS;
use crate::matrix::{Aligned, Band, Chunk, Listed, Simd, ones};

/// Lists are worked on in whole vectors, so they have this much room at the end.
const SPARE: usize = 128;
const ROOM: usize = PATCH_CELLS as usize + SPARE;

/// Where the result changes in eight patches. A run may start anywhere from the cell after the last needed one before
/// it, which is its *earliest*, to its own first needed cell, which is its *latest*.
#[derive(Zeroable)]
pub(super) struct Changes {
    latest: Band,
    /// As far as that lies in the same row.
    earliest: Band,
    /// For each patch, the rows with a needed cell.
    needed_rows: Chunk<8>,
    /// For each patch, the rows that may have a change.
    rows: Chunk<8>,
}

impl Changes {
    /// Finds them all at once. Up to its first exact cell, those of a patch are wrong until [`Changes::join`].
    #[inline(always)]
    pub fn find(&mut self, patches: &Patches) {
        // Each loop is kept short, or the compiler would not vectorise all of it.
        let mut scan = Aligned(Scan::after(0));
        let Aligned(scan) = in_memory(&mut scan);
        for row in each_row() {
            let needed = patches.exact[row] | patches.capped[row];
            self.latest[row] = scan.changes(needed, patches.low[row], patches.high[row]);
            self.earliest[row] = needed;
        }
        let [rows, needed_rows] = [&mut self.rows, &mut self.needed_rows].map(in_memory);
        for row in each_row() {
            *rows = *rows >> 1 | self.latest[row].map(|cells| u64::from(cells != 0)) << 63;
            *needed_rows = *needed_rows >> 1 | self.earliest[row].map(|cells| u64::from(cells != 0)) << 63;
        }
        for (earliest, &latest) in words_mut(&mut self.earliest).iter_mut().zip(&*words_mut(&mut self.latest))
        {
            *earliest = reaching_back(latest, *earliest);
        }
    }

    /// The cell of a patch after the last needed one that comes before `row`, or else 0.
    #[inline(always)]
    fn free_from(&self, patches: &Patches, row: usize, lane: usize) -> u16 {
        let rows = self.needed_rows.0[lane] & !(!0 << row);
        let last_row = (rows | 1).ilog2();
        let end = 64 * last_row + 64 - patches.needed(last_row as usize, lane).leading_zeros();
        std::hint::select_unpredictable(rows == 0, 0, end as u16)
    }

    /// Puts the first rows of a patch right, given the `code` before it.
    #[inline(always)]
    pub fn join(&mut self, patches: &Patches, lane: usize, code: u8) {
        let [mut losses, mut scan] = [Scan::after(code), Scan::after(code)];
        for row in (0..64).filter(|&row| patches.needed(row, lane) != 0) {
            let [exact, capped, low, high] = [&patches.exact, &patches.capped, &patches.low, &patches.high]
                .map(|plane| Chunk([plane[row].0[lane]]));
            let [low, high] = losses.lower_capped(exact, capped, [low, high]);
            let Chunk([latest]) = scan.changes(exact | capped, low, high);
            self.latest[row].0[lane] = latest;
            self.earliest[row].0[lane] = reaching_back(latest, patches.needed(row, lane));
            self.rows.0[lane] |= 1 << row;
            if exact.any() {
                return;
            }
        }
    }
}

/// Each of the `cells` moved down over those before it that are not `needed`.
#[inline(always)]
fn reaching_back(mut cells: u64, needed: u64) -> u64 {
    let mut free = !needed;
    for shift in [1, 2, 4, 8, 16, 32] {
        cells |= cells >> shift & free;
        free &= free >> shift;
    }
    cells & (needed << 1 | 1)
}

/// The run that one of the [`Starts`] ends.
#[derive(Clone, Copy, Zeroable)]
#[repr(transparent)]
pub(super) struct Run(u32);

impl Run {
    /// Those between its earliest start and its earliest end.
    #[inline(always)]
    pub fn cells(self) -> u64 {
        u64::from(self.0 as u16)
    }

    /// How much later it may end, as far as one symbol reaches.
    #[inline(always)]
    pub fn leeway(self) -> usize {
        usize::from((self.0 >> 16) as u8)
    }

    #[inline(always)]
    pub fn leads_to_third(self) -> bool {
        self.0 >> 31 != 0
    }
}

/// The changes of one patch, in order.
#[derive(Zeroable)]
pub(super) struct Starts {
    /// With the code of the run.
    latest: [Listed; ROOM],
    earliest: [Listed; ROOM],
    /// The first two mean nothing, since they depend on the patches before.
    runs: [Run; ROOM],
    count: usize,
}

impl Starts {
    #[inline(always)]
    pub fn list<S: Simd>(&mut self, simd: S, changes: &Changes, patches: &Patches, lane: usize) {
        let mut count = 0;
        for row in ones(changes.rows.0[lane]).map(|row| row % 64) {
            let at = count % PATCH_CELLS as usize;
            let [latest, earliest] = [&mut self.latest, &mut self.earliest]
                .map(|list| list[at..].first_chunk_mut().expect("a row fits after any cell"));
            let codes = [patches.low[row].0[lane], patches.high[row].0[lane]];
            let both = [changes.latest[row].0[lane], changes.earliest[row].0[lane]];
            simd.list_ones(both, codes, row, [latest, earliest]);
            let reaches_back = changes.earliest[row].0[lane] & 1 != 0;
            let free_from = Listed::at(changes.free_from(patches, row, lane));
            earliest[0] = std::hint::select_unpredictable(reaches_back, free_from, earliest[0]);
            count += changes.latest[row].0[lane].count_ones() as usize;
        }
        self.count = count;
        for first in (2..count.min(PATCH_CELLS as usize)).step_by(32) {
            for at in first..first + 32 {
                let earliest = self.earliest[at].place();
                let cells = earliest.wrapping_sub(self.earliest[at - 1].place() + 1);
                let leeway = self.latest[at].place().wrapping_sub(earliest).min(SHORT_RUN as u16 - 1);
                let leads_to_third = self.latest[at].marks() != self.latest[at - 2].marks();
                self.runs[at] =
                    Run(u32::from(cells) | u32::from(leeway | u16::from(leads_to_third) << 15) << 16);
            }
        }
    }

    #[inline(always)]
    pub fn runs(&self) -> &[Run] {
        &self.runs[..self.count]
    }

    /// `None` if no needed cell of the patch comes before it.
    #[inline(always)]
    pub fn earliest(&self, number: usize) -> Option<u64> {
        Some(self.earliest[number].place().into()).filter(|&place| place > 0)
    }

    #[inline(always)]
    pub fn latest(&self, number: usize) -> u64 {
        self.latest[number].place().into()
    }

    #[inline(always)]
    pub fn code(&self, number: usize) -> u8 {
        self.latest[number].marks()
    }
}
