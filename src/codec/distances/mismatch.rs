//! Roughly the bits that a line of a patch takes with each of several references. The encoder asks this of every pair.

use crate::codec::patches::SIDE;
use crate::matrix::Cpu;

/// A row or a column. A byte is one more than its cell's value, up to 255, or 0 if the cell is free.
pub(super) type Line = [u8; SIDE];

pub(super) const AT_ONCE: usize = 4;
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

#[inline(always)]
pub(super) fn mismatches(cpu: Cpu, line: &Line, references: &[Line; AT_ONCE]) -> [u16; AT_ONCE] {
    #[cfg(target_arch = "x86_64")]
    if cpu.has_avx2() {
        // SAFETY: it has just been asked.
        return unsafe { with_avx2(line, references) };
    }
    let _ = cpu;
    references.each_ref().map(|reference| portable(line, reference))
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
unsafe fn with_avx2(line: &Line, references: &[Line; AT_ONCE]) -> [u16; AT_ONCE] {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    // By the difference plus the cap, which is less than 16 unless it is beyond the cap.
    let costs: [u8; 16] = std::array::from_fn(|shifted| cost(shifted as u8, DIFFERENCE_CAP));
    let cells: [__m256i; 2] = cast(*line);
    // SAFETY: as above.
    unsafe {
        let zero = _mm256_setzero_si256();
        let mut sums = zero;
        for reference in references.iter().rev() {
            let mut both = zero;
            for (cells, reference) in cells.into_iter().zip(cast::<Line, [__m256i; 2]>(*reference)) {
                let shifted = _mm256_sub_epi8(_mm256_add_epi8(cells, cast([DIFFERENCE_CAP; 32])), reference);
                // An index with its highest bit set gives 0.
                let index = _mm256_or_si256(
                    _mm256_min_epu8(shifted, cast([15u8; 32])),
                    _mm256_cmpeq_epi8(cells, zero),
                );
                both = _mm256_add_epi8(both, _mm256_shuffle_epi8(cast([costs; 2]), index));
            }
            sums = _mm256_or_si256(_mm256_slli_epi64::<16>(sums), _mm256_sad_epu8(both, zero));
        }
        cast(cast::<__m256i, [u64; 4]>(sums).into_iter().sum::<u64>())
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
            assert_eq!(
                mismatches(Cpu::detect(), &line, &references),
                mismatches(Cpu::PORTABLE, &line, &references)
            );
        }
    }
}
