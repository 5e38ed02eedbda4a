//! Turning logits into probabilities.

use super::range::CERTAIN;

/// The probability of a logit in sixteenths of a bit, which is the index as a 12-bit signed number.
static LOGISTIC: [u16; 4096] = {
    /// 2 to the power -1/16, in 32 bits.
    const RATIO: u64 = 4_112_874_773;
    let mut table = [0; 4096];
    let mut against = 1u64 << 32;
    let mut logit = 0;
    while logit <= 2048 {
        let miss = (against << 16) / (against + (1 << 32));
        table[logit] = (CERTAIN as u64 - if miss < 4 { 4 } else { miss }) as u16;
        table[(4096 - logit) % 4096] = if miss < 1 { 1 } else { miss as u16 };
        against = (against * RATIO) >> 32;
        logit += 1;
    }
    table
};

/// The probability, in 16 bits, of a logit in sixteenths of a bit.
#[inline(always)]
pub(crate) fn logistic(sixteenths: u32) -> u32 {
    LOGISTIC[sixteenths as usize % 4096].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logistic_table_is_in_sixteenths_of_a_bit() {
        for (bits, chance) in [(0i32, 1.0 / 2.0), (1, 2.0 / 3.0), (-3, 1.0 / 9.0), (100, 1.0), (-128, 0.0)] {
            let found = logistic((16 * bits) as u32);
            assert!(
                (f64::from(found) - chance * f64::from(CERTAIN)).abs() <= 4.0
                    && (1..CERTAIN - 3).contains(&found)
            );
        }
    }
}
