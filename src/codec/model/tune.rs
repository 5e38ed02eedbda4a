//! Choosing how fast a section's blocks learn, by trying rates on a sample of them.

use rayon::prelude::*;

use super::cells::{Symbols, marked};
use super::corrections::{Coder, Corrections, Tuning, Word, with_count};
use super::predictor::Predictor;
use super::range::{CERTAIN, Odds, Symbol};
use super::sums::{Logits, Sums};
use crate::matrix::Cpu;
use crate::tactics::lanes::Lanes;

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

/// A word with all of it that no tuning changes.
struct WeighedWord {
    word: Word,
    marks: [u64; 2],
    /// By bit.
    weights: [Sums; 64],
}

/// Some blocks that have bytes.
pub(super) struct Trial<'a> {
    cpu: Cpu,
    columns: &'a Lanes,
    blocks: Vec<Vec<WeighedWord>>,
}

impl<'a> Trial<'a> {
    /// Takes blocks of about `cells` cells in all.
    pub fn new(symbols: &'a Symbols, predictor: &Predictor, block_bits: u8, cells: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(0);
        let mut order: Vec<usize> = (0..symbols.blocks(block_bits)).collect();
        order.sort_by_cached_key(|_| random.u64(..));
        let load = |block| {
            let mut marks = Vec::new();
            symbols.load_block(block_bits, block, &mut marks).map(|first_word| (first_word, marks))
        };
        let chosen: Vec<_> =
            order.into_iter().filter_map(load).take((cells >> block_bits).max(1) as usize).collect();
        let weigh = |(first_word, marks): (usize, Vec<[u64; 2]>)| {
            let mut words = Vec::with_capacity(marks.len());
            let keep = |place: usize, &word: &Word, weights| {
                words.push(WeighedWord { word, marks: marks[place], weights })
            };
            predictor.with_walk(|walk| walk.weigh(first_word..first_word + marks.len(), keep));
            words
        };
        Self {
            cpu: symbols.cpu,
            columns: &symbols.lanes[1],
            blocks: chosen.into_par_iter().map(weigh).collect(),
        }
    }

    fn bits(&self, tuning: Tuning) -> u64 {
        let bits = |by_column: &mut Vec<Logits>, block: &Vec<WeighedWord>| {
            self.cpu.run(
                #[inline(always)]
                || self.bits_of_block(block, Corrections::new(self.columns, tuning, by_column)),
            )
        };
        self.blocks.par_iter().map_init(Vec::new, bits).sum()
    }

    #[inline(always)]
    fn bits_of_block(&self, block: &[WeighedWord], mut corrections: Corrections) -> u64 {
        let mut meter = Meter { range: u64::MAX, bits: 0 };
        with_count(
            self.columns,
            #[inline(always)]
            |count| {
                for &WeighedWord { ref word, mut marks, ref weights } in block {
                    corrections.code(count, word, |bit| weights[bit], &mut marks, &mut meter);
                }
            },
        );
        meter.bits + u64::from(meter.range.leading_zeros())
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
                    let is_idle = changed.heeded(self.columns) == best.heeded(self.columns);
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
