//! Turning fitted weights into the few whole numbers that are worth storing.

use super::weights::{WEIGHT_BITS, Weights};

/// The pace at which a triple starts to learn. Other weights start at 1, and so take what they can explain.
pub(super) const TRIPLE_PACE: f32 = 0.4;
/// The bits lost, for each squared error of its cells, when a weight is off by one bit. It would be half of ln 2,
/// but a block's corrections make up for some.
const LOSS: f32 = 0.2;
/// Roughly the bits that the smallest weight but 0 takes in the matrix, and as a triple.
const PRICES: [f32; 2] = [3.0, 5.0];
/// The bits that a triple must save when it is half trained.
const PRUNING_PRICE: f32 = 6.0;

/// Two weights in bits, and then the pace of each: the inverse root of a sum of its squared errors.
pub(super) type Cell = [f32; 4];

/// Whole-number weights.
pub(super) struct Fit {
    pub weights: Weights,
    /// What a weight of 1 is worth, in bits.
    pub step: f32,
}

/// A fitted weight, and the bits that the section loses when it is off by one bit.
#[derive(Clone, Copy)]
struct Stake {
    weight: f32,
    loss: f32,
}

impl Stake {
    /// Those of `cell`, whose paces started at `pace`. Each sample stood for `share` cells.
    fn both(cell: &Cell, pace: f32, share: f32) -> [Self; 2] {
        [0, 1].map(|lane| {
            let errors = if cell[2 + lane] == 0.0 {
                0.0
            } else {
                1.0 / (cell[2 + lane] * cell[2 + lane]) - 1.0 / (pace * pace)
            };
            Self { weight: cell[lane], loss: errors * share * LOSS }
        })
    }

    /// The bits that the weight saves.
    fn gain(self) -> f32 {
        self.loss * self.weight * self.weight
    }

    /// The multiple of `step` that loses and takes the fewest bits. Any but 0 takes at least `price`.
    fn rounded(self, step: f32, price: f32, max_length: usize) -> i16 {
        // Most weights are far too small to count.
        if self.weight.abs() < step / 4.0 {
            return 0;
        }
        let nearest = ((self.weight.abs() / step + 0.5) as i16).min((1 << max_length) - 1);
        let cost = |size: i16| {
            let miss = self.weight.abs() - f32::from(size) * step;
            self.loss * miss * miss + size.checked_ilog2().map_or(0.0, |bits| price + 1.5 * bits as f32)
        };
        let sizes = [(nearest - 1).max(0), nearest];
        let size = sizes.into_iter().fold(0, |best, size| if cost(size) < cost(best) { size } else { best });
        if self.weight < 0.0 { -size } else { size }
    }
}

/// Fixes at 0 the `triples` that save less than they would take, so that the other weights can make up for them.
pub(super) fn prune(triples: &mut [Cell], share: f32) {
    for cell in triples {
        for (lane, stake) in Stake::both(cell, TRIPLE_PACE, share).into_iter().enumerate() {
            if stake.gain() < PRUNING_PRICE {
                cell[lane] = 0.0;
                cell[2 + lane] = 0.0;
            }
        }
    }
}

/// Rounds the weights so that they and the cells together take the fewest bits.
pub(super) fn quantise(matrix: &[Cell], triples: &[Cell], share: f32) -> Fit {
    let matrix = matrix.iter().map(|cell| Stake::both(cell, 1.0, share));
    let triples = triples.iter().map(|cell| Stake::both(cell, TRIPLE_PACE, share));
    let mut worthy = 1.0;
    let mut total = 1.0;
    for stake in matrix.clone().chain(triples.clone()).flatten().filter(|stake| stake.gain() > PRICES[0]) {
        worthy += 1.0;
        total += f64::from(stake.loss);
    }
    // Halving the step costs each weight a bit, and rounding loses a twelfth of the step squared.
    let step = ((6.0 / std::f64::consts::LN_2 * worthy / total).sqrt() as f32).clamp(1.0 / 16.0, 1.0);
    let round = |stakes: [Stake; 2], kind: usize| {
        stakes.map(|stake| stake.rounded(step, PRICES[kind], WEIGHT_BITS[kind]))
    };
    let matrix = matrix.map(|stakes| round(stakes, 0)).collect();
    let triples =
        (0..).zip(triples.map(|stakes| round(stakes, 1))).filter(|&(_, weight)| weight != [0, 0]).collect();
    Fit { weights: Weights { matrix, triples }, step }
}
