//! Choosing how fast a section's blocks learn, by trying rates on a sample of them.

use rayon::prelude::*;

use super::cells::{Symbols, marked};
use super::predictor::{Coder, Predictor, Tuning};
use super::range::{CERTAIN, Odds, Symbol};

const NUMBERS: usize = size_of::<Tuning>() / 2;
/// The place of the fade among the numbers of a tuning.
const FADE: usize = NUMBERS - 1;
/// The most times that one number is changed.
const CHANGES: usize = 3;

/// Counts the bits that an encoder would write.
struct Meter {
    range: u64,
    bits: u64,
}

impl Coder for Meter {
    #[inline(always)]
    fn code(&mut self, marks: &mut [u64; 2], bit: u32, [first, second]: Odds) -> Symbol {
        let symbol = marked(marks, bit);
        let chance = match symbol {
            Symbol::First => first,
            Symbol::Second => second,
            Symbol::Common => CERTAIN - first - second,
        };
        self.range = (self.range >> 16) * u64::from(chance);
        if self.range < 1 << 32 {
            self.range <<= 32;
            self.bits += 32;
        }
        symbol
    }
}

/// Blocks that have bytes, each with its first word.
pub(super) struct Trial<'a> {
    predictor: &'a Predictor,
    blocks: Vec<(usize, Vec<[u64; 2]>)>,
}

impl<'a> Trial<'a> {
    /// Takes blocks of about `cells` cells in all.
    pub fn new(symbols: &Symbols, predictor: &'a Predictor, block_bits: u8, cells: u64) -> Self {
        let (mut order, mut random): (Vec<usize>, _) =
            ((0..symbols.blocks(block_bits)).collect(), fastrand::Rng::with_seed(0));
        order.sort_by_cached_key(|_| random.u64(..));
        let load = |block| {
            let mut marks = Vec::new();
            symbols.load_block(block_bits, block, &mut marks).map(|first_word| (first_word, marks))
        };
        Self {
            predictor,
            blocks: order.into_iter().filter_map(load).take((cells >> block_bits).max(1) as usize).collect(),
        }
    }

    fn bits(&self, tuning: Tuning) -> u64 {
        let bits = |(first_word, marks): &(usize, Vec<[u64; 2]>)| {
            let meter = self.predictor.walk(
                &tuning,
                *first_word,
                &mut marks.clone(),
                Meter { range: u64::MAX, bits: 0 },
            );
            meter.bits + u64::from(meter.range.leading_zeros())
        };
        self.blocks.par_iter().map(bits).sum()
    }

    /// Changes one number at a time while that helps. Weights of 1 were fitted as `step` bits.
    pub fn best_tuning(&self, step: f32) -> Tuning {
        let mut best = Tuning {
            // Corrections explain some of what the weights could not, which makes the weights' own say firmer.
            step: (step * 1.3 * 4096.0) as u16,
            piece_rates: [190, 190, 45],
            situation_rates: [40, 140],
            column_rate: 150,
            next_rate: 200,
            trend_rate: 60,
            trend_fade: 3,
        };
        let mut fewest = self.bits(best);
        for place in 0..NUMBERS {
            for upwards in [true, false] {
                let before = best;
                for _ in 0..CHANGES {
                    let changed = changed(best, place, upwards);
                    let is_idle = self.predictor.heeded(changed) == self.predictor.heeded(best);
                    let bits = if is_idle { fewest } else { self.bits(changed) };
                    if bits >= fewest {
                        break;
                    }
                    best = changed;
                    fewest = bits;
                }
                if best != before {
                    break;
                }
            }
        }
        best
    }
}

fn changed(tuning: Tuning, place: usize, upwards: bool) -> Tuning {
    let mut numbers: [u16; NUMBERS] = bytemuck::cast(tuning);
    let number = &mut numbers[place];
    let by = match place {
        0 => *number / 14,
        FADE => 1,
        _ if upwards => *number,
        _ => *number / 2,
    };
    *number = if upwards { number.saturating_add(by) } else { number.saturating_sub(by) };
    bytemuck::cast(numbers)
}
