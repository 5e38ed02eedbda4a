//! The AVX2 kernel.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::matrix::band::low_columns;
use crate::matrix::cpu::{Cpu, with_avx2};
use crate::matrix::mismatch::{AT_ONCE, DIFFERENCE_CAP, LINE_CELLS, Line, shifted_costs};
use crate::matrix::{Band, Chunk, Simd};

/// 256-bit vectors.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        Cpu::detect().has_avx2().then_some(Self(()))
    }

    /// Each bit as a byte of all ones or all zeros.
    #[inline(always)]
    fn spread(self, bits: u32) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let source =
                _mm256_set_epi64x(0x0303_0303_0303_0303, 0x0202_0202_0202_0202, 0x0101_0101_0101_0101, 0);
            let picks = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
            let copies = _mm256_shuffle_epi8(_mm256_set1_epi32(bits as i32), source);
            _mm256_cmpeq_epi8(_mm256_and_si256(copies, picks), picks)
        }
    }

    /// One bit for each of 32 lanes that are all ones or all zeros.
    #[inline(always)]
    fn gather(self, first: __m256i, second: __m256i) -> u64 {
        // SAFETY: `self` proves AVX2.
        let bits = unsafe {
            _mm256_movemask_epi8(_mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi16(first, second)))
        };
        u64::from(bits as u32)
    }
}

/// For each set of eight lanes: the places of their bytes.
static PICKED_BYTES: [[[u8; 2]; 8]; 256] = {
    let mut table = [[[0; 2]; 8]; 256];
    let mut cell = 0;
    while cell < 256 * 8 {
        let mask = cell / 8;
        let lane = cell % 8;
        // A lane that is not in the set is overwritten by the next that is, or lies after them all.
        table[mask][(mask % (1usize << lane)).count_ones() as usize] = [2 * lane as u8, 2 * lane as u8 + 1];
        cell += 1;
    }
    table
};

/// One round of a transpose of eight `$rows`. It puts the lowest bit of a row's number on top.
macro_rules! interleave {
    ($rows:ident, $low:ident, $high:ident) => {
        let before = $rows;
        for pair in 0..4 {
            $rows[pair] = $low(before[2 * pair], before[2 * pair + 1]);
            $rows[pair + 4] = $high(before[2 * pair], before[2 * pair + 1]);
        }
    };
}

/// Transposes the 8 by 8 lanes of 16 bits that the `rows` have in each of their halves.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose_eight(mut rows: [__m256i; 8]) -> [__m256i; 8] {
    interleave!(rows, _mm256_unpacklo_epi16, _mm256_unpackhi_epi16);
    interleave!(rows, _mm256_unpacklo_epi32, _mm256_unpackhi_epi32);
    interleave!(rows, _mm256_unpacklo_epi64, _mm256_unpackhi_epi64);
    [rows[0], rows[4], rows[2], rows[6], rows[1], rows[5], rows[3], rows[7]]
}

/// Transposes the 8 by 8 bytes that the `rows` have in each of their words. That is three rounds of a transpose of
/// bits, in under half the steps.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose_bytes(mut rows: [__m256i; 8]) -> [__m256i; 8] {
    interleave!(rows, _mm256_unpacklo_epi8, _mm256_unpackhi_epi8);
    transpose_eight(rows)
}

impl Simd for Avx2 {
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: `detect` found these features.
        unsafe { with_avx2(work) }
    }

    fn transpose_band(self, band: &mut Band) {
        #[target_feature(enable = "avx2")]
        fn enabled(halves: &mut [[[u64; 4]; 2]; 64]) {
            macro_rules! swap {
                ($upper:expr, $lower:expr, $shift:literal) => {{
                    let low = _mm256_set1_epi64x(low_columns($shift) as i64);
                    let differs =
                        _mm256_and_si256(_mm256_xor_si256(_mm256_srli_epi64::<$shift>($upper), $lower), low);
                    (
                        _mm256_xor_si256($upper, _mm256_slli_epi64::<$shift>(differs)),
                        _mm256_xor_si256($lower, differs),
                    )
                }};
            }
            for half in [0, 1] {
                macro_rules! row {
                    ($number:expr) => {
                        halves[$number][half]
                    };
                }
                for first in 0..8 {
                    let turned =
                        transpose_bytes(std::array::from_fn(|eighth| cast(row!(8 * eighth + first))));
                    for (eighth, words) in turned.into_iter().enumerate() {
                        row!(8 * eighth + first) = cast(words);
                    }
                }
                for eighth in 0..8 {
                    butterfly!(row, swap, 8 * eighth, 4 2 1);
                }
            }
        }
        // SAFETY: `self` proves AVX2.
        unsafe { enabled(bytemuck::cast_mut(band)) }
    }

    #[inline(always)]
    fn transpose_words(self, chunks: [Chunk<8>; 8]) -> [Chunk<8>; 8] {
        let halves: [[__m256i; 2]; 8] = cast(chunks);
        let mut turned = halves;
        for (from, to) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let [a, b, c, d] = [
                halves[4 * from][to],
                halves[4 * from + 1][to],
                halves[4 * from + 2][to],
                halves[4 * from + 3][to],
            ];
            // SAFETY: `self` proves AVX2.
            unsafe {
                let even = (_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d));
                let odd = (_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d));
                for (row, (first, second)) in [(4 * to, even), (4 * to + 1, odd)] {
                    turned[row][from] = _mm256_permute2x128_si256::<0x20>(first, second);
                    turned[row + 2][from] = _mm256_permute2x128_si256::<0x31>(first, second);
                }
            }
        }
        cast(turned)
    }

    fn transpose_lanes(self, patch: &mut [[u16; 64]; 64]) {
        /// By row, square of 16 lanes, and half of that.
        type Halves = [[[[u16; 8]; 2]; 4]; 64];

        /// The columns of one `half` of a square of 16 by 16.
        #[inline]
        #[target_feature(enable = "avx2")]
        fn turned(patch: &Halves, [down, across]: [usize; 2], half: usize) -> [__m256i; 8] {
            let mut rows = [_mm256_setzero_si256(); 8];
            for (both, row) in rows.iter_mut().zip(16 * down..) {
                *both = _mm256_set_m128i(cast(patch[row + 8][across][half]), cast(patch[row][across][half]));
            }
            transpose_eight(rows)
        }

        #[target_feature(enable = "avx2")]
        fn enabled(patch: &mut Halves) {
            for down in 0..4 {
                for across in down..4 {
                    let upper = [turned(patch, [down, across], 0), turned(patch, [down, across], 1)];
                    if across > down {
                        let lower = [turned(patch, [across, down], 0), turned(patch, [across, down], 1)];
                        for (&lanes, row) in lower.as_flattened().iter().zip(16 * down..) {
                            patch[row][across] = cast(lanes);
                        }
                    }
                    for (&lanes, row) in upper.as_flattened().iter().zip(16 * across..) {
                        patch[row][down] = cast(lanes);
                    }
                }
            }
        }
        // SAFETY: `self` proves AVX2.
        unsafe { enabled(bytemuck::cast_mut(patch)) }
    }

    #[inline(always)]
    fn least_cost(self, line: &Line, references: &[Line; AT_ONCE], namings: &[u16; AT_ONCE]) -> u16 {
        let cells: [__m256i; 2] = cast(*line);
        // SAFETY: `self` proves AVX2.
        unsafe {
            let zero = _mm256_setzero_si256();
            let costs = cast([shifted_costs(); 2]);
            let mut shifted = cells;
            // A free cell always gets the first cost, which is taken away again.
            let mut limits = cells;
            let mut free_cells = 0;
            for half in 0..2 {
                let is_free = _mm256_cmpeq_epi8(cells[half], zero);
                shifted[half] = _mm256_add_epi8(cells[half], cast([DIFFERENCE_CAP; 32]));
                limits[half] =
                    _mm256_sign_epi8(cast([15u8; 32]), _mm256_min_epu8(cells[half], cast([1u8; 32])));
                free_cells += _mm256_movemask_epi8(is_free).count_ones() as i16;
            }
            let mut sums = [zero; AT_ONCE];
            for (sum, reference) in sums.iter_mut().zip(references) {
                let reference: [__m256i; 2] = cast(*reference);
                for half in 0..2 {
                    let index =
                        _mm256_min_epu8(_mm256_sub_epi8(shifted[half], reference[half]), limits[half]);
                    *sum = _mm256_add_epi8(*sum, _mm256_shuffle_epi8(costs, index));
                }
                *sum = _mm256_sad_epu8(*sum, zero);
            }
            let [a, b, c, d, e, f, g, h] = sums;
            let first = _mm256_packus_epi32(_mm256_packus_epi32(a, b), _mm256_packus_epi32(c, d));
            let second = _mm256_packus_epi32(_mm256_packus_epi32(e, f), _mm256_packus_epi32(g, h));
            let [low, high]: [__m128i; 2] = cast(_mm256_hadd_epi16(first, second));
            let of_free_cells = _mm_set1_epi16(free_cells * i16::from(shifted_costs()[0]));
            let mismatches = _mm_sub_epi16(_mm_add_epi16(low, high), of_free_cells);
            let totals =
                _mm_adds_epu16(_mm_slli_epi16::<{ LINE_CELLS.ilog2() as i32 }>(mismatches), cast(*namings));
            _mm_cvtsi128_si32(_mm_minpos_epu16(totals)) as u16
        }
    }

    #[inline(always)]
    fn raise_keys(self, keys: &mut [u8; 64], low: u64, high: u64, base: u8) {
        let mut halves: [__m256i; 2] = cast(*keys);
        for (half, shift) in halves.iter_mut().zip([0, 32]) {
            let low = self.spread((low >> shift) as u32);
            let high = self.spread((high >> shift) as u32);
            // SAFETY: `self` proves AVX2.
            unsafe {
                let low = _mm256_and_si256(low, _mm256_set1_epi8((base | 1) as i8));
                let high = _mm256_and_si256(high, _mm256_set1_epi8((base | 2) as i8));
                *half = _mm256_max_epu8(*half, _mm256_or_si256(low, high));
            }
        }
        *keys = cast(halves);
    }

    #[inline(always)]
    fn key_bits(self, keys: &[u8; 64]) -> (u64, u64) {
        let [first, second]: [__m256i; 2] = cast(*keys);
        let join = |first: i32, second: i32| u64::from(first as u32) | u64::from(second as u32) << 32;
        // SAFETY: `self` proves AVX2.
        unsafe {
            (
                join(
                    _mm256_movemask_epi8(_mm256_slli_epi16::<7>(first)),
                    _mm256_movemask_epi8(_mm256_slli_epi16::<7>(second)),
                ),
                join(
                    _mm256_movemask_epi8(_mm256_slli_epi16::<6>(first)),
                    _mm256_movemask_epi8(_mm256_slli_epi16::<6>(second)),
                ),
            )
        }
    }

    #[inline(always)]
    fn equal(self, lanes: &[u16; 64], value: u16) -> u64 {
        let mut quarters: [__m256i; 4] = cast(*lanes);
        for quarter in &mut quarters {
            // SAFETY: `self` proves AVX2.
            *quarter = unsafe { _mm256_cmpeq_epi16(*quarter, _mm256_set1_epi16(value as i16)) };
        }
        self.gather(quarters[0], quarters[1]) | self.gather(quarters[2], quarters[3]) << 32
    }

    #[inline(always)]
    fn above(self, lanes: &[u16; 64], value: u16) -> u64 {
        let mut excess = *lanes;
        for lane in &mut excess {
            *lane = lane.saturating_sub(value);
        }
        !self.equal(&excess, 0)
    }

    #[inline(always)]
    fn compress<const N: usize>(self, inputs: [&[u16; 64]; N], mask: u64, mut outputs: [&mut [u16; 64]; N]) {
        if mask == 0 {
            return;
        }
        let mut place = 0;
        for (eighth, mask) in mask.to_le_bytes().into_iter().enumerate() {
            let picks = cast(PICKED_BYTES[usize::from(mask)]);
            for (input, output) in inputs.iter().zip(&mut outputs) {
                // SAFETY: `self` proves AVX2.
                let kept: [u16; 8] =
                    cast(unsafe { _mm_shuffle_epi8(cast(input.as_chunks::<8>().0[eighth]), picks) });
                output[place..][..8].copy_from_slice(&kept);
            }
            place += mask.count_ones() as usize;
        }
    }

    #[inline(always)]
    fn assign(self, lanes: &mut [u16; 64], mask: u64, value: u16) {
        let picks: __m256i = cast(std::array::from_fn::<u16, 16, _>(|bit| 1 << bit));
        let mut quarters: [__m256i; 4] = cast(*lanes);
        for (quarter, shift) in quarters.iter_mut().zip([0, 16, 32, 48]) {
            // SAFETY: `self` proves AVX2.
            unsafe {
                let picked = _mm256_and_si256(_mm256_set1_epi16((mask >> shift) as i16), picks);
                *quarter = _mm256_blendv_epi8(
                    *quarter,
                    _mm256_set1_epi16(value as i16),
                    _mm256_cmpeq_epi16(picked, picks),
                );
            }
        }
        *lanes = cast(quarters);
    }
}
