//! Roughly the bits that a line of a patch takes with each of several references. The encoder asks this of every pair.

use crate::codec::patches::SIDE;
use crate::matrix::Cpu;

/// A row or a column. A byte is one more than its cell's value, up to 255, or 0 if the cell is free.
pub(super) type Line = [u8; SIDE];

pub(super) const AT_ONCE: usize = 8;
/// The cost of a cell that differs from its reference, before the difference is added.
const MISS_COST: u8 = 3;
/// A larger difference than this costs no more.
const DIFFERENCE_CAP: u8 = 5;

/// Differences are modulo 256.
#[inline(always)]
fn cost(cell: u8, reference: u8) -> u8 {
    let difference = cell.wrapping_sub(reference).min(reference.wrapping_sub(cell)).min(DIFFERENCE_CAP);
    difference + MISS_COST * difference.min(1)
}

/// The least, among the `references`, of the mismatch times [`SIDE`] plus the naming. Sums stop at the largest number.
#[inline(always)]
pub(super) fn least_cost(
    cpu: Cpu,
    line: &Line,
    references: &[Line; AT_ONCE],
    namings: &[u16; AT_ONCE],
) -> u16 {
    #[cfg(target_arch = "x86_64")]
    if cpu.has_avx2() {
        // SAFETY: it has just been asked.
        return unsafe { with_avx2(line, references, namings) };
    }
    let _ = cpu;
    let cost = |(reference, &naming)| (portable(line, reference) * SIDE as u16).saturating_add(naming);
    references.iter().zip(namings).map(cost).fold(u16::MAX, u16::min)
}

/// The compiler vectorises this only if it is not inlined.
#[inline(never)]
fn portable(line: &Line, reference: &Line) -> u16 {
    let mut sums = [0u8; 16];
    for start in (0..SIDE).step_by(sums.len()) {
        for (index, sum) in (start..).zip(&mut sums) {
            *sum += if line[index] == 0 { 0 } else { cost(line[index], reference[index]) };
        }
    }
    sums.into_iter().map(u16::from).sum()
}

/// # Safety
/// The processor has AVX2.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn with_avx2(line: &Line, references: &[Line; AT_ONCE], namings: &[u16; AT_ONCE]) -> u16 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    // By the difference plus the cap, which is less than 16 unless it is beyond the cap.
    let costs: [u8; 16] = std::array::from_fn(|shifted| cost(shifted as u8, DIFFERENCE_CAP));
    let cells: [__m256i; 2] = cast(*line);
    // SAFETY: as above.
    unsafe {
        let zero = _mm256_setzero_si256();
        let costs = cast([costs; 2]);
        let mut shifted = cells;
        // A free cell always gets the first cost, which is taken away again.
        let mut limits = cells;
        let mut free_cells = 0;
        for half in 0..2 {
            let is_free = _mm256_cmpeq_epi8(cells[half], zero);
            shifted[half] = _mm256_add_epi8(cells[half], cast([DIFFERENCE_CAP; 32]));
            limits[half] = _mm256_sign_epi8(cast([15u8; 32]), _mm256_min_epu8(cells[half], cast([1u8; 32])));
            free_cells += _mm256_movemask_epi8(is_free).count_ones() as i16;
        }
        let mut sums = [zero; AT_ONCE];
        for (sum, reference) in sums.iter_mut().zip(references) {
            let reference: [__m256i; 2] = cast(*reference);
            for half in 0..2 {
                let index = _mm256_min_epu8(_mm256_sub_epi8(shifted[half], reference[half]), limits[half]);
                *sum = _mm256_add_epi8(*sum, _mm256_shuffle_epi8(costs, index));
            }
            *sum = _mm256_sad_epu8(*sum, zero);
        }
        let [a, b, c, d, e, f, g, h] = sums;
        let first = _mm256_packus_epi32(_mm256_packus_epi32(a, b), _mm256_packus_epi32(c, d));
        let second = _mm256_packus_epi32(_mm256_packus_epi32(e, f), _mm256_packus_epi32(g, h));
        let [low, high]: [__m128i; 2] = cast(_mm256_hadd_epi16(first, second));
        let of_free_cells = _mm_set1_epi16(free_cells * i16::from(cost(0, DIFFERENCE_CAP)));
        let mismatches = _mm_sub_epi16(_mm_add_epi16(low, high), of_free_cells);
        let totals = _mm_adds_epu16(_mm_slli_epi16::<{ SIDE.ilog2() as i32 }>(mismatches), cast(*namings));
        _mm_cvtsi128_si32(_mm_minpos_epu16(totals)) as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_instructions_give_the_portable_costs() {
        let mut random = fastrand::Rng::with_seed(1);
        for most in 1..=u8::MAX {
            let [line, references @ ..]: [Line; 1 + AT_ONCE] =
                std::array::from_fn(|_| std::array::from_fn(|_| random.u8(..=most)));
            for chosen in 0..AT_ONCE {
                let namings =
                    std::array::from_fn(|at| if at == chosen { random.u16(..700) } else { u16::MAX });
                let [fast, plain] =
                    [Cpu::detect(), Cpu::PORTABLE].map(|cpu| least_cost(cpu, &line, &references, &namings));
                assert_eq!(fast, plain);
            }
        }
    }
}
