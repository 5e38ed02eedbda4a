//! Choosing how fast a section's blocks learn, by trying rates on a sample of them.

use std::cell::Cell;

use rayon::prelude::*;

use super::cell_list::CellList;
use super::cells::Symbols;
use super::predictor::Predictor;
use super::range::{CERTAIN, Coder, Odds, Symbol, mask};
use super::streams::STREAMS;
use super::tuning::Tuning;

const NUMBERS: usize = size_of::<Tuning>() / 2;
/// The place of the fade among the numbers of a tuning.
const FADE: usize = NUMBERS - 1;
/// The most times that one number is changed.
const CHANGES: usize = 3;
/// A thread takes this many blocks at a time.
const BLOCKS_AT_ONCE: usize = 8 * STREAMS;

/// Counts the bits that an encoder would write.
struct Meter {
    ranges: [u64; STREAMS],
    bits: [u64; STREAMS],
}

impl Meter {
    fn finish(&mut self, stream: usize) {
        self.bits[stream] += u64::from(self.ranges[stream].leading_zeros());
        self.ranges[stream] = u64::MAX;
    }
}

impl Coder for Meter {
    #[inline(always)]
    fn widen(&mut self) {}

    #[inline(always)]
    fn code(&mut self, stream: usize, [is_first, is_second]: Symbol, [first, second]: Odds) -> Symbol {
        let common = u64::from(CERTAIN) - first - second;
        let chance = first & is_first | second & is_second | common & !(is_first | is_second);
        let range = (self.ranges[stream] >> 16) * chance;
        let bits = mask(range >> 32 == 0) & 32;
        self.ranges[stream] = range << bits;
        self.bits[stream] += bits;
        [is_first, is_second]
    }
}

/// Some blocks that have bytes.
pub(super) struct Trial<'a> {
    predictor: &'a Predictor,
    blocks: Vec<CellList>,
}

impl<'a> Trial<'a> {
    /// Takes blocks of about `cells` cells in all.
    pub fn new(symbols: &Symbols, predictor: &'a Predictor, block_bits: u8, cells: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(0);
        let mut order: Vec<usize> = (0..symbols.blocks(block_bits)).collect();
        order.sort_by_cached_key(|_| random.u64(..));
        let with_bytes = order.into_iter().filter(|&block| symbols.has_rare(block_bits, block));
        let chosen: Vec<usize> = with_bytes.take((cells >> block_bits).max(1) as usize).collect();
        let list = |scratch: &mut CellList, block: usize| {
            predictor.with_walk(|walk| symbols.list(walk, block_bits, block, scratch));
            scratch.trimmed()
        };
        let mut blocks: Vec<CellList> = chosen.into_par_iter().map_init(CellList::default, list).collect();
        // Blocks of one length keep all streams busy to the end.
        blocks.sort_by_key(|list| list.count);
        Self { predictor, blocks }
    }

    fn bits(&mut self, tuning: Tuning) -> u64 {
        let streams = self.predictor.streams(tuning);
        let bits = |blocks: &mut [CellList]| {
            let mut meter = Meter { ranges: [u64::MAX; STREAMS], bits: [0; STREAMS] };
            let mut waiting = (0..blocks.len()).rev();
            // A stream borrows its block by trading lists.
            let blocks = Cell::from_mut(blocks).as_slice_of_cells();
            streams.code::<STREAMS, _>(
                &mut meter,
                |_, _, list| waiting.next().inspect(|&block| blocks[block].swap(Cell::from_mut(list))),
                |meter, stream, list, block| {
                    blocks[block].swap(Cell::from_mut(list));
                    meter.finish(stream);
                },
            );
            meter.bits.iter().sum::<u64>()
        };
        self.blocks.par_chunks_mut(BLOCKS_AT_ONCE).map(bits).sum()
    }

    /// Changes one number at a time while that helps. Weights of 1 were fitted as `step` bits.
    pub fn best_tuning(mut self, step: f32) -> Tuning {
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
        let columns = self.predictor.streams(best).columns;
        let mut fewest = self.bits(best);
        for place in 0..NUMBERS {
            for upwards in [true, false] {
                let before = best;
                for _ in 0..CHANGES {
                    let changed = changed(best, place, upwards);
                    let is_idle = changed.heeded(columns) == best.heeded(columns);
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
