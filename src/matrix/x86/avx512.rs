//! The AVX-512 kernel.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::matrix::band::low_columns;
use crate::matrix::cpu::with_avx512;
use crate::matrix::mismatch::{AT_ONCE, DIFFERENCE_CAP, LINE_CELLS, Line, shifted_costs};
use crate::matrix::{Band, Chunk, Cpu, Simd};

/// 512-bit vectors with mask registers, and the byte instructions of Ice Lake and Zen 4.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        Cpu::detect().has_avx512().then_some(Self(()))
    }
}

impl Simd for Avx512 {
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: `detect` found these features.
        unsafe { with_avx512(work) }
    }

    fn transpose_band(self, band: &mut Band) {
        #[target_feature(enable = "avx512f")]
        fn enabled(band: &mut Band) {
            /// The second operand where the first has a 1, and the third elsewhere.
            const SELECT: i32 = 0xCA;
            macro_rules! swap {
                ($upper:expr, $lower:expr, $shift:literal) => {{
                    let low = _mm512_set1_epi64(low_columns($shift) as i64);
                    (
                        _mm512_ternarylogic_epi64::<SELECT>(low, $upper, _mm512_slli_epi64::<$shift>($lower)),
                        _mm512_ternarylogic_epi64::<SELECT>(low, _mm512_srli_epi64::<$shift>($upper), $lower),
                    )
                }};
            }
            macro_rules! row {
                ($number:expr) => {
                    band[$number]
                };
            }
            for first in 0..8 {
                butterfly!(row, swap, first, 32 16 8);
            }
            for eighth in 0..8 {
                butterfly!(row, swap, 8 * eighth, 4 2 1);
            }
        }
        // SAFETY: `self` proves AVX-512.
        unsafe { enabled(band) }
    }

    #[inline(always)]
    fn transpose_words(self, chunks: [Chunk<8>; 8]) -> [Chunk<8>; 8] {
        let mut rows: [__m512i; 8] = cast(chunks);
        // Three perfect shuffles of 64 words transpose them.
        for _ in 0..3 {
            let before = rows;
            for pair in 0..4 {
                for (half, picks) in
                    [[0u64, 8, 1, 9, 2, 10, 3, 11], [4, 12, 5, 13, 6, 14, 7, 15]].into_iter().enumerate()
                {
                    // SAFETY: `self` proves AVX-512.
                    rows[2 * pair + half] =
                        unsafe { _mm512_permutex2var_epi64(before[pair], cast(picks), before[pair + 4]) };
                }
            }
        }
        cast(rows)
    }

    #[inline(always)]
    fn transpose_patch(self, patch: &mut [Chunk<8>; 8]) {
        let by_bytes: [u8; 64] = std::array::from_fn(|byte| (byte % 8 * 8 + byte / 8) as u8);
        // The affine step reads the rows of a square of 8 by 8 bits from the last.
        let last_first = by_bytes.map(|byte| byte ^ 56);
        let columns = Chunk([0x8040_2010_0804_0201; 8]);
        for rows in &mut *patch {
            // SAFETY: `self` proves AVX-512 and GFNI.
            *rows = cast(unsafe {
                let squares = _mm512_permutexvar_epi8(cast(last_first), cast(*rows));
                _mm512_gf2p8affine_epi64_epi8::<0>(cast(columns), squares)
            });
        }
        *patch = self.transpose_words(*patch);
        for squares in patch {
            // SAFETY: `self` proves AVX-512.
            *squares = cast(unsafe { _mm512_permutexvar_epi8(cast(by_bytes), cast(*squares)) });
        }
    }

    #[inline(always)]
    fn least_cost(self, line: &Line, references: &[Line; AT_ONCE], namings: &[u16; AT_ONCE]) -> u16 {
        let cells: __m512i = cast(*line);
        let costs = cast([shifted_costs(); 4]);
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let zero = _mm512_setzero_si512();
            let needed = _mm512_test_epi8_mask(cells, cells);
            let shifted = _mm512_add_epi8(cells, cast([DIFFERENCE_CAP; 64]));
            let mut sums = [zero; AT_ONCE];
            for (sum, &reference) in sums.iter_mut().zip(references) {
                let index = _mm512_min_epu8(_mm512_sub_epi8(shifted, cast(reference)), cast([15u8; 64]));
                *sum = _mm512_sad_epu8(_mm512_maskz_shuffle_epi8(needed, costs, index), zero);
            }
            // The sum of eight cells fits a byte, so each quarter gets two bytes for each reference.
            let [a, b, c, d, e, f, g, h] = sums;
            let quarters = _mm512_packus_epi16(
                _mm512_packus_epi32(_mm512_packus_epi32(a, b), _mm512_packus_epi32(c, d)),
                _mm512_packus_epi32(_mm512_packus_epi32(e, f), _mm512_packus_epi32(g, h)),
            );
            let [low, high]: [__m256i; 2] =
                cast(_mm512_maddubs_epi16(quarters, cast([LINE_CELLS as u8; 64])));
            let [low, high]: [__m128i; 2] = cast(_mm256_add_epi16(low, high));
            let totals = _mm_adds_epu16(_mm_add_epi16(low, high), cast(*namings));
            _mm_cvtsi128_si32(_mm_minpos_epu16(totals)) as u16
        }
    }

    #[inline(always)]
    fn raise_keys(self, keys: &mut [u8; 64], low: u64, high: u64, base: u8) {
        let old: __m512i = cast(*keys);
        // SAFETY: `self` proves AVX-512.
        *keys = cast(unsafe {
            let low = _mm512_maskz_set1_epi8(low, (base | 1) as i8);
            let high = _mm512_maskz_set1_epi8(high, (base | 2) as i8);
            _mm512_max_epu8(old, _mm512_or_si512(low, high))
        });
    }

    #[inline(always)]
    fn key_bits(self, keys: &[u8; 64]) -> (u64, u64) {
        let keys: __m512i = cast(*keys);
        // SAFETY: `self` proves AVX-512.
        unsafe {
            (
                _mm512_test_epi8_mask(keys, _mm512_set1_epi8(1)),
                _mm512_test_epi8_mask(keys, _mm512_set1_epi8(2)),
            )
        }
    }

    #[inline(always)]
    fn equal(self, lanes: &[u16; 64], value: u16) -> u64 {
        let [first, second]: [__m512i; 2] = cast(*lanes);
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let value = _mm512_set1_epi16(value as i16);
            u64::from(_mm512_cmpeq_epu16_mask(first, value))
                | u64::from(_mm512_cmpeq_epu16_mask(second, value)) << 32
        }
    }

    #[inline(always)]
    fn above(self, lanes: &[u16; 64], value: u16) -> u64 {
        let [first, second]: [__m512i; 2] = cast(*lanes);
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let value = _mm512_set1_epi16(value as i16);
            u64::from(_mm512_cmpgt_epu16_mask(first, value))
                | u64::from(_mm512_cmpgt_epu16_mask(second, value)) << 32
        }
    }

    #[inline(always)]
    fn raise_lanes(self, lanes: &mut [u16; 64], others: &[u16; 64], mask: u64) {
        let [first, second]: [__m512i; 2] = cast(*lanes);
        let others: [__m512i; 2] = cast(*others);
        // SAFETY: `self` proves AVX-512.
        *lanes = cast(unsafe {
            [
                _mm512_mask_max_epu16(first, mask as u32, first, others[0]),
                _mm512_mask_max_epu16(second, (mask >> 32) as u32, second, others[1]),
            ]
        });
    }

    #[inline(always)]
    fn compress<const N: usize>(self, inputs: [&[u16; 64]; N], mask: u64, outputs: [&mut [u16; 64]; N]) {
        let masks = [mask as u32, (mask >> 32) as u32];
        let places = [0, masks[0].count_ones() as usize];
        for (input, output) in inputs.into_iter().zip(outputs) {
            let halves: [__m512i; 2] = cast(*input);
            for ((lanes, mask), place) in halves.into_iter().zip(masks).zip(places) {
                // SAFETY: `self` proves AVX-512 with VBMI2.
                let kept: [u16; 32] = cast(unsafe { _mm512_maskz_compress_epi16(mask, lanes) });
                output[place..][..32].copy_from_slice(&kept);
            }
        }
    }

    #[inline(always)]
    fn assign(self, lanes: &mut [u16; 64], mask: u64, value: u16) {
        let [first, second]: [__m512i; 2] = cast(*lanes);
        // SAFETY: `self` proves AVX-512.
        *lanes = cast(unsafe {
            [
                _mm512_mask_set1_epi16(first, mask as u32, value as i16),
                _mm512_mask_set1_epi16(second, (mask >> 32) as u32, value as i16),
            ]
        });
    }
}
