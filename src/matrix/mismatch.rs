//! Roughly the bits that a line of a patch takes with each of several references. The encoder of distances asks this
//! of every pair.

pub(super) const LINE_CELLS: usize = 64;

/// A row or a column. A byte is one more than its cell's value, up to 255, or 0 if the cell is free.
pub(crate) type Line = [u8; LINE_CELLS];

/// The references that are compared with a line together.
pub(crate) const AT_ONCE: usize = 8;
/// The cost of a cell that differs from its reference, before the difference is added.
const MISS_COST: u8 = 3;
/// A larger difference than this costs no more.
pub(super) const DIFFERENCE_CAP: u8 = 5;

/// Differences are modulo 256.
#[inline(always)]
fn cost(cell: u8, reference: u8) -> u8 {
    let difference = cell.wrapping_sub(reference).min(reference.wrapping_sub(cell)).min(DIFFERENCE_CAP);
    difference + MISS_COST * difference.min(1)
}

/// By a difference plus the cap, which is less than 16 unless it is beyond the cap: its cost.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn shifted_costs() -> [u8; 16] {
    std::array::from_fn(|shifted| cost(shifted as u8, DIFFERENCE_CAP))
}

/// [`Simd::least_cost`](super::Simd::least_cost) on any processor.
#[inline(always)]
pub(super) fn portable_least_cost(
    line: &Line,
    references: &[Line; AT_ONCE],
    namings: &[u16; AT_ONCE],
) -> u16 {
    let cost = |(reference, &naming)| (mismatch(line, reference) * LINE_CELLS as u16).saturating_add(naming);
    references.iter().zip(namings).map(cost).fold(u16::MAX, u16::min)
}

/// The compiler vectorises this only if it is not inlined.
#[inline(never)]
fn mismatch(line: &Line, reference: &Line) -> u16 {
    let mut sums = [0u8; 16];
    for start in (0..LINE_CELLS).step_by(sums.len()) {
        for (index, sum) in (start..).zip(&mut sums) {
            *sum += if line[index] == 0 { 0 } else { cost(line[index], reference[index]) };
        }
    }
    sums.into_iter().map(u16::from).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::{Kernel, Simd, with_simd};

    #[test]
    fn every_kernel_gives_the_portable_costs() {
        let mut random = fastrand::Rng::with_seed(1);
        let kernels: Vec<Kernel> = Kernel::available().collect();
        for most in 1..=u8::MAX {
            let [line, references @ ..]: [Line; 1 + AT_ONCE] =
                std::array::from_fn(|_| std::array::from_fn(|_| random.u8(..=most)));
            for chosen in 0..AT_ONCE {
                let namings =
                    std::array::from_fn(|at| if at == chosen { random.u16(..700) } else { u16::MAX });
                for kernel in &kernels {
                    let cost = with_simd!(kernel, simd => simd.least_cost(&line, &references, &namings));
                    assert_eq!(cost, portable_least_cost(&line, &references, &namings), "{kernel}");
                }
            }
        }
    }
}
