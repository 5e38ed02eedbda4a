//! The first proof numbers of a quiet position, from what the network says of it.

use std::f32::consts::LOG2_E;

use super::board::Board;
use super::network::{Claim, Outputs};
use crate::search::proof_numbers::ProofNumbers;

/// The logarithm of a number starts as so many times the size of its proof's tree.
const SIZE_WEIGHT: f32 = 2.1;
/// It flattens by this much, since the branches of a large proof meet, and it has far fewer positions than its tree.
const FLATTENING: f32 = 0.085;
/// The power of a claim's chance by which its number is divided.
const DOUBT_WEIGHT: f32 = 0.3;

#[inline(always)]
pub(super) fn estimate(board: &Board, outputs: &Outputs) -> ProofNumbers {
    let goal = Claim::goal(board);
    ProofNumbers::open(work(outputs, goal), work(outputs, goal.denial()))
}

#[inline(always)]
fn work(outputs: &Outputs, claim: Claim) -> f32 {
    let size = outputs.size(claim);
    let flattened = size / (1.0 + FLATTENING * size);
    about_exp(SIZE_WEIGHT * flattened + DOUBT_WEIGHT * doubt(outputs.odds(claim)))
}

/// About minus the logarithm of a chance, from the logarithm of its `odds`.
#[inline(always)]
fn doubt(odds: f32) -> f32 {
    ((odds * odds + 2.0).sqrt() - odds) / 2.0
}

/// Within 6% of e to this `power`, which is not negative. It is quick, and the same on every system.
#[inline(always)]
fn about_exp(power: f32) -> f32 {
    let doublings = (power * LOG2_E).min(64.0);
    let one_doubling = 2_f32.to_bits() - 1_f32.to_bits();
    f32::from_bits(1_f32.to_bits() + (doublings * one_doubling as f32) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_functions_are_near_the_true_ones() {
        for tenths in 0..400_u16 {
            let power = f32::from(tenths) / 10.0;
            assert!((0.999..1.07).contains(&(about_exp(power) / power.exp())), "{power}");
            let odds = power - 20.0;
            assert!((doubt(odds) - (-odds).exp().ln_1p()).abs() < 0.12, "{odds}");
        }
    }
}
