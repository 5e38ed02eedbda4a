//! Eight patches at once: loading and turning them, and finding the cells at which their result changes.

use std::ops::Range;

use crate::codec::patches::first_word;
use crate::matrix::{Aligned, Band, BitMatrix, Chunk, Simd, prefetch};

/// A patch is turned if that saves more runs than this. Fewer may be lost again where it meets its neighbours.
const TURNING_MARGIN: u64 = 1;
const DRAW: u8 = 2;

/// What a section has to hold. All its matrices have the rows that it is to be stored with.
pub(crate) struct Cells<'a> {
    pub lost: &'a BitMatrix,
    pub not_won: &'a BitMatrix,
    /// The cells that must have their true result.
    pub exact: &'a BitMatrix,
    /// If threats are left out: the draws that may also be given as losses.
    pub capped: Option<&'a BitMatrix>,
}

/// Up to eight patches side by side.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Patches {
    pub exact: Band,
    /// The bits of each cell's code.
    pub low: Band,
    pub high: Band,
    pub capped: Band,
}

/// The code of the last needed cell in each of `W` patches, as they are read row by row.
pub(super) struct Scan<const W: usize> {
    low: Chunk<W>,
    high: Chunk<W>,
}

impl<const W: usize> Scan<W> {
    #[inline(always)]
    pub fn after(code: u8) -> Self {
        Self { low: Chunk([u64::from(code & 1); W]), high: Chunk([u64::from(code >> 1); W]) }
    }

    /// The `needed` cells of the next row whose code differs from that of the one before.
    #[inline(always)]
    pub fn changes(&mut self, needed: Chunk<W>, low: Chunk<W>, high: Chunk<W>) -> Chunk<W> {
        let low_before = previous(low, needed, self.low);
        let high_before = previous(high, needed, self.high);
        self.low = last(low, needed, self.low);
        self.high = last(high, needed, self.high);
        needed & (low ^ low_before | high ^ high_before)
    }

    /// Gives each `capped` draw of the next row as a loss if the last `exact` cell is one.
    #[inline(always)]
    pub fn lower_capped(
        &mut self,
        exact: Chunk<W>,
        capped: Chunk<W>,
        [low, high]: [Chunk<W>; 2],
    ) -> [Chunk<W>; 2] {
        let lost_before = previous(!high, exact, self.high ^ Chunk([1; W]));
        self.high = last(high, exact, self.high);
        [low | capped & lost_before, high & !(capped & lost_before)]
    }
}

/// For each bit, the bit of `plane` at the last `needed` place before it, or else `carried`.
#[inline(always)]
fn previous<const W: usize>(plane: Chunk<W>, needed: Chunk<W>, carried: Chunk<W>) -> Chunk<W> {
    // Adding 1 just after a needed place flips all the free places that follow, and the next needed one.
    (!needed).zip((plane & needed) << 1 | carried, u64::wrapping_add) ^ !needed
}

/// The bit of `plane` at the last `needed` place of each word, or else `carried`.
#[inline(always)]
fn last<const W: usize>(plane: Chunk<W>, needed: Chunk<W>, carried: Chunk<W>) -> Chunk<W> {
    (plane & needed | carried).zip(needed & !plane, |set, clear| u64::from(set > clear))
}

impl Patches {
    /// Applies [`Scan::lower_capped`] to each patch, from its first exact cell on.
    #[inline(always)]
    pub fn lower_capped(&mut self) {
        let mut scan = Aligned(Scan::after(DRAW));
        let Aligned(scan) = in_memory(&mut scan);
        for row in each_row() {
            [self.low[row], self.high[row]] =
                scan.lower_capped(self.exact[row], self.capped[row], [self.low[row], self.high[row]]);
        }
    }

    #[inline(always)]
    pub fn needed(&self, row: usize, lane: usize) -> u64 {
        self.exact[row].0[lane] | self.capped[row].0[lane]
    }

    #[inline(always)]
    pub fn load(&mut self, cells: &Cells, width: usize, patches: Range<usize>) {
        gather(cells.exact, width, &patches, &mut self.exact);
        gather(cells.not_won, width, &patches, &mut self.low);
        gather(cells.lost, width, &patches, &mut self.high);
        if let Some(capped) = cells.capped {
            gather(capped, width, &patches, &mut self.capped);
        }
        for (low, high) in words_mut(&mut self.low).iter_mut().zip(words_mut(&mut self.high)) {
            let [not_won, lost] = [*low, *high];
            *low = lost | !not_won;
            *high = !lost;
        }
    }

    /// Turns each patch that has fewer runs that way, and says which. `spare` is scratch.
    #[inline(always)]
    pub fn turn_where_shorter<S: Simd>(&mut self, simd: S, spare: &mut Self, has_capped: bool) -> Chunk<8> {
        let planes = 3 + usize::from(has_capped);
        for (turned, plane) in spare.planes_mut().into_iter().zip(self.planes_mut()).take(planes) {
            *turned = *plane;
            simd.transpose_band(turned);
        }
        let [as_they_are, when_turned] = count_runs([self, spare]);
        let saved = as_they_are.zip(when_turned, u64::saturating_sub);
        let turns = Chunk(saved.0.map(|saved| u64::from(saved > TURNING_MARGIN).wrapping_neg()));
        // If the compiler knew that each word is all ones or none, it would use masked stores, which are slow.
        let turns = std::hint::black_box(turns);
        for (turned, plane) in spare.planes_mut().into_iter().zip(self.planes_mut()).take(planes) {
            for row in each_row() {
                plane[row] = turned[row] & turns | plane[row] & !turns;
            }
        }
        turns
    }

    #[inline(always)]
    fn planes_mut(&mut self) -> [&mut Band; 4] {
        [&mut self.exact, &mut self.low, &mut self.high, &mut self.capped]
    }

    /// Whether all needed cells have this `code`. Lanes without a patch may make that false.
    #[inline(always)]
    pub fn all_have(&self, code: u8) -> bool {
        let [low, high] = [code & 1, code >> 1].map(|bit| Chunk([u64::from(bit).wrapping_neg(); 8]));
        let mut differing = Chunk::ZERO;
        for row in each_row() {
            let needed = self.exact[row] | self.capped[row];
            differing = differing | needed & (self.low[row] ^ low | self.high[row] ^ high);
        }
        !differing.any()
    }
}

/// The runs that the exact cells of each patch make.
#[inline(always)]
fn count_runs(both: [&Patches; 2]) -> [Chunk<8>; 2] {
    let mut carried = Aligned(([Chunk::ZERO; 2], [Scan::after(0), Scan::after(0)]));
    let Aligned((runs, scans)) = in_memory(&mut carried);
    for row in each_row() {
        for ((patches, runs), scan) in both.into_iter().zip(&mut *runs).zip(&mut *scans) {
            let changes = scan.changes(patches.exact[row], patches.low[row], patches.high[row]);
            *runs = runs.zip(changes, |runs, changes| runs + u64::from(changes.count_ones()));
        }
    }
    *runs
}

/// Keeps what a loop over [`each_row`] carries behind a reference. In registers, the compiler takes it apart.
#[inline(always)]
pub(super) fn in_memory<T>(carried: &mut T) -> &mut T {
    std::hint::black_box(carried)
}

#[inline(always)]
pub(super) fn words_mut(band: &mut Band) -> &mut [u64] {
    bytemuck::cast_slice_mut(band)
}

/// The rows of a band. Hiding their order makes the compiler put a row into a vector, and not gather from many rows.
#[inline(always)]
pub(super) fn each_row() -> impl Iterator<Item = usize> {
    (0..64).map(|row| std::hint::black_box(row) % 64)
}

/// Copies up to eight `patches` of `matrix`, taken to be `width` words wide, into the first lanes of `band`.
#[inline(always)]
fn gather(matrix: &BitMatrix, width: usize, patches: &Range<usize>, band: &mut Band) {
    if patches.start % width + patches.len() <= width {
        let words = &matrix.padded()[first_word(patches.start, width)..];
        let ahead = first_word(patches.start + 15, width) - first_word(patches.start, width);
        for (row, chunk) in band.iter_mut().enumerate() {
            *chunk = Chunk::load(words, row * width);
            prefetch(words, row * width + ahead, 1);
        }
        return;
    }
    for (lane, patch) in patches.clone().enumerate() {
        let words = &matrix.words()[first_word(patch, width)..];
        for (row, chunk) in band.iter_mut().enumerate() {
            chunk.0[lane] = words[row * width];
        }
    }
}
