//! Eight patches at once: loading them, and turning those that are shorter column by column.

use std::ops::Range;

use num_traits::PrimInt;

use super::{LOSSES, WINS};
use crate::codec::patches::first_word;
use crate::matrix::{Aligned, Band, BitMatrix, Chunk, Simd, prefetch};

/// Beside its changes, a span that has any counts as this many more.
const SPAN_WEIGHT: u64 = 2;

/// What a section has to hold. All its matrices have the rows that it is to be stored with.
pub(crate) struct Cells<'a> {
    pub lost: &'a BitMatrix,
    pub not_won: &'a BitMatrix,
    /// The cells that must have their true result.
    pub exact: &'a BitMatrix,
    /// If threats are left out: the draws that may also be given as losses.
    pub capped: Option<&'a BitMatrix>,
}

/// The lines that the next eight patches add. Waiting for them takes a fifth of the time of coding, unless they are asked
/// for in the midst of other work.
pub(super) struct Later<'a> {
    planes: [&'a [u64]; 4],
    first_word: usize,
    width: usize,
}

impl<'a> Later<'a> {
    /// For the eight after those from the `first` on, in planes that are taken to be `width` words wide.
    #[inline(always)]
    pub fn new(cells: &Cells<'a>, width: usize, first: usize) -> Self {
        let planes = [cells.lost, cells.not_won, cells.exact, cells.capped.unwrap_or(cells.exact)];
        Self { planes: planes.map(BitMatrix::words), first_word: first_word(first + 15, width), width }
    }

    #[inline(always)]
    fn ask_for(&self, row: usize) {
        self.planes.iter().for_each(|plane| prefetch(plane, self.first_word + row * self.width, 1));
    }

    #[inline(always)]
    pub fn ask_for_all(&self) {
        (0..64).for_each(|row| self.ask_for(row));
    }
}

/// Up to eight patches side by side.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Patches {
    /// The bits of each exact cell's code. The other cells have neither.
    pub low: Band,
    pub high: Band,
    pub capped: Band,
}

/// The cells that must be 0 in a `plane`, and those that must be 1, from some of [`Patches::words`].
#[inline(always)]
fn needed<T: PrimInt>(plane: usize, [low, high, capped]: [T; 3]) -> [T; 2] {
    if plane == WINS { [low ^ high | capped, low & high] } else { [high & !low, low & !high] }
}

impl Patches {
    #[inline(always)]
    pub fn load(&mut self, cells: &Cells, width: usize, patches: Range<usize>) {
        // The band of capped cells lends its room.
        gather(cells.exact, width, &patches, &mut self.capped);
        gather(cells.not_won, width, &patches, &mut self.low);
        gather(cells.lost, width, &patches, &mut self.high);
        let [low, high, exact] = self.planes_mut().map(words_mut);
        for ((low, high), exact) in low.iter_mut().zip(high).zip(exact) {
            let [not_won, lost] = [*low, *high];
            *low = *exact & (lost | !not_won);
            *high = *exact & !lost;
            *exact = 0;
        }
        if let Some(capped) = cells.capped {
            gather(capped, width, &patches, &mut self.capped);
        }
    }

    /// The same word of each field, in turn.
    #[inline(always)]
    fn words(&self) -> impl Iterator<Item = [u64; 3]> {
        let low: &[u64] = bytemuck::cast_slice(&self.low);
        let high: &[u64] = bytemuck::cast_slice(&self.high);
        let capped: &[u64] = bytemuck::cast_slice(&self.capped);
        low.iter().zip(high).zip(capped).map(|((&low, &high), &capped)| [low, high, capped])
    }

    /// For each of 64 spans, once they are lined up: the cells that must be 0 in a plane, and those that must be 1.
    #[inline(always)]
    pub fn needed_in_batch<const PLANE: usize>(&self, batch: usize) -> [[u16; 64]; 2] {
        let [low, high, capped] = [&self.low, &self.high, &self.capped]
            .map(|band| &bytemuck::cast_ref::<_, [[u16; 64]; 32]>(band)[batch % 32]);
        let [mut zeros, mut ones] = [[0; 64]; 2];
        for (span, (zeros, ones)) in zeros.iter_mut().zip(&mut ones).enumerate() {
            let at = if cfg!(target_endian = "big") { span ^ 3 } else { span };
            [*zeros, *ones] = needed(PLANE, [low[at], high[at], capped[at]]);
        }
        [zeros, ones]
    }

    /// For each plane, whether a needed cell differs from its background. Lanes without a patch may make that true.
    #[inline(always)]
    pub fn differ_from(&self, backgrounds: [bool; 2]) -> [bool; 2] {
        let mut found = [[0; 2]; 2];
        for words in self.words() {
            for plane in [WINS, LOSSES] {
                let [zeros, ones] = needed(plane, words);
                found[plane] = [found[plane][0] | zeros, found[plane][1] | ones];
            }
        }
        [WINS, LOSSES].map(|plane| found[plane][usize::from(!backgrounds[plane])] != 0)
    }

    /// Turns each patch that looks shorter that way, and says which. `spare` is scratch. Meanwhile it asks for `later` cells.
    #[inline(always)]
    pub fn turn_where_shorter<S: Simd>(
        &mut self,
        simd: S,
        spare: &mut Self,
        has_capped: bool,
        later: &Later,
    ) -> Chunk<8> {
        let planes = 2 + usize::from(has_capped);
        for (turned, plane) in spare.planes_mut().into_iter().zip(self.planes_mut()).take(planes) {
            *turned = *plane;
            simd.transpose_band(turned);
        }
        let [as_they_are, when_turned] = weigh([self, spare], later);
        let turns = as_they_are.zip(when_turned, |weight, turned| u64::from(turned < weight).wrapping_neg());
        // If the compiler knew that each word is all ones or none, it would use masked stores, which are slow.
        let turns = std::hint::black_box(turns);
        for (turned, plane) in spare.planes_mut().into_iter().zip(self.planes_mut()).take(planes) {
            for row in each_row() {
                plane[row] = turned[row] & turns | plane[row] & !turns;
            }
        }
        turns
    }

    /// Rearranges each band so that its words hold one patch after another.
    #[inline(always)]
    pub fn line_up<S: Simd>(&self, simd: S, out: &mut Self, has_capped: bool) {
        let planes = 2 + usize::from(has_capped);
        for (band, out) in
            [&self.low, &self.high, &self.capped].into_iter().zip(out.planes_mut()).take(planes)
        {
            for (eighth, &rows) in band.as_chunks().0.iter().enumerate() {
                for (patch, words) in simd.transpose_words(rows).into_iter().enumerate() {
                    out[8 * patch + eighth] = words;
                }
            }
        }
    }

    #[inline(always)]
    fn planes_mut(&mut self) -> [&mut Band; 3] {
        [&mut self.low, &mut self.high, &mut self.capped]
    }
}

/// A measure of the bits that each patch will take: the changes among its exact cells, and the spans that have any.
#[inline(always)]
fn weigh(both: [&Patches; 2], later: &Later) -> [Chunk<8>; 2] {
    let mut carried = Aligned(([Chunk::ZERO; 2], [[Chunk::ZERO; 2]; 2]));
    let Aligned((weights, last_codes)) = in_memory(&mut carried);
    for row in each_row() {
        later.ask_for(row);
        for ((patches, weights), [last_low, last_high]) in
            both.into_iter().zip(&mut *weights).zip(&mut *last_codes)
        {
            let [low, high] = [patches.low[row], patches.high[row]];
            let changes = changes(low, low | high, last_low) | changes(high, low | high, last_high);
            *weights = weights.zip(changes, |weight, changes| weight + weight_of(changes));
        }
    }
    *weights
}

#[inline(always)]
fn weight_of(changes: u64) -> u64 {
    const LOW_CELLS: u64 = 0x7FFF_7FFF_7FFF_7FFF;
    let changed_spans = (((changes & LOW_CELLS) + LOW_CELLS) | changes) & !LOW_CELLS;
    u64::from(changes.count_ones()) + SPAN_WEIGHT * u64::from(changed_spans.count_ones())
}

/// The `exact` cells whose bit of `ones` differs from that of the exact cell before. `last` carries that bit from row to row.
#[inline(always)]
fn changes(ones: Chunk<8>, exact: Chunk<8>, last: &mut Chunk<8>) -> Chunk<8> {
    // Adding 1 just after an exact cell carries over all the free cells that follow, into the next exact one.
    let before = (!exact).zip(ones << 1 | *last, u64::wrapping_add);
    *last = (ones | *last).zip(exact ^ ones, |ones, zeros| u64::from(ones > zeros));
    exact & (ones ^ before)
}

/// Keeps what a loop over [`each_row`] carries behind a reference. In registers, the compiler takes it apart.
#[inline(always)]
fn in_memory<T>(carried: &mut T) -> &mut T {
    std::hint::black_box(carried)
}

#[inline(always)]
fn words_mut(band: &mut Band) -> &mut [u64] {
    bytemuck::cast_slice_mut(band)
}

/// The rows of a band. Hiding their order makes the compiler put a row into a vector, and not gather from many rows.
#[inline(always)]
fn each_row() -> impl Iterator<Item = usize> {
    (0..64).map(|row| std::hint::black_box(row) % 64)
}

/// Copies up to eight `patches` of `matrix`, taken to be `width` words wide, into the first lanes of `band`.
#[inline(always)]
fn gather(matrix: &BitMatrix, width: usize, patches: &Range<usize>, band: &mut Band) {
    if patches.start % width + patches.len() <= width {
        let words = &matrix.padded()[first_word(patches.start, width)..];
        for (row, chunk) in band.iter_mut().enumerate() {
            *chunk = Chunk::load(words, row * width);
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
