//! Fitting the network to examples, by Kingma and Ba's Adam.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use super::games::Example;
use super::guess::{CLAIMS, Guess, chance_of};
use crate::matrix::Cpu;
use crate::search::english::features::{COUNT_INPUTS, PAIR_INPUTS};
use crate::search::english::network::{
    Claim, FIRST_LAYER, Head, LARGEST_SIZE, Network, OUTPUTS, Outputs, UNIT, add, rectified,
};

/// How much of the running means of the gradient, and of its square, each step keeps.
const KEPT: [f32; 2] = [0.9, 0.998];
const LEAST_SQUARE: f32 = 0.01;
/// Most pairs are rare, so their weights move at this share of the rate, and shrink by this share of it.
const PAIR_RATE: f32 = 0.5;
const PAIR_DECAY: f32 = 0.02;
/// The weights start within this of 0. Those of pairs start at 0.
const FIRST_WEIGHT: f32 = 0.15;
/// How much the size of a false claim is drawn to the largest, beside how much that of a true one is to its label.
const FALSE_CLAIM_WEIGHT: f32 = 0.01;

/// A [`Network`] whose weights are not yet rounded.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Draft {
    pairs: [[f32; FIRST_LAYER]; PAIR_INPUTS],
    counts: [[f32; FIRST_LAYER]; COUNT_INPUTS],
    head: Head,
}

const PAIR_WEIGHTS: usize = PAIR_INPUTS * FIRST_LAYER;

impl Draft {
    fn weights(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }
}

pub(super) struct Descent {
    draft: Box<Draft>,
    gradient: Box<Draft>,
    /// For each weight, the running means of its gradient and of the square of that.
    means: [Vec<f32>; 2],
}

impl Descent {
    pub fn new() -> Self {
        let mut random = Rng::with_seed(1);
        let mut draft: Box<Draft> = bytemuck::zeroed_box();
        draft.weights()[PAIR_WEIGHTS..].fill_with(|| FIRST_WEIGHT * (2.0 * random.f32() - 1.0));
        draft.head.second_bias.fill(FIRST_WEIGHT);
        let count = draft.weights().len();
        Self { draft, gradient: bytemuck::zeroed_box(), means: [vec![0.0; count], vec![1.0; count]] }
    }

    /// The network as it stands.
    pub fn network(&self) -> Box<Network> {
        let mut network: Box<Network> = bytemuck::zeroed_box();
        let units = |weight: &f32| weight / UNIT + 0.5_f32.copysign(*weight);
        for (whole, weight) in network.pairs.iter_mut().flatten().zip(self.draft.pairs.as_flattened()) {
            *whole = units(weight) as i8;
        }
        for (whole, weight) in network.counts.iter_mut().flatten().zip(self.draft.counts.as_flattened()) {
            *whole = units(weight) as i16;
        }
        network.head = self.draft.head;
        network
    }

    /// Moves each weight by about `rate`, and gives the sum of the squared errors before that.
    pub fn step(&mut self, examples: &[Example], rate: f32) -> f32 {
        Cpu::detect().run(
            #[inline(always)]
            || {
                let mut squared_errors = 0.0;
                for example in examples {
                    squared_errors += self.add_gradient(example);
                }
                self.descend(0..PAIR_WEIGHTS, PAIR_RATE * rate);
                self.descend(PAIR_WEIGHTS..self.means[0].len(), rate);
                let largest = f32::from(i8::MAX) * UNIT;
                for weight in self.draft.pairs.as_flattened_mut() {
                    *weight = (*weight * (1.0 - PAIR_DECAY * rate)).clamp(-largest, largest);
                }
                squared_errors
            },
        )
    }

    #[inline(always)]
    fn descend(&mut self, among: std::ops::Range<usize>, rate: f32) {
        let [means, squares] = self.means.each_mut().map(|means| &mut means[among.clone()]);
        let weights = self.draft.weights()[among.clone()].iter_mut().zip(&mut self.gradient.weights()[among]);
        for ((weight, gradient), (mean, square)) in weights.zip(means.iter_mut().zip(squares)) {
            // Subnormal numbers are slow.
            let slope = std::mem::take(gradient) + 1e-12;
            *mean = KEPT[0] * *mean + (1.0 - KEPT[0]) * slope;
            *square = KEPT[1] * *square + (1.0 - KEPT[1]) * slope * slope;
            *weight -= rate * *mean / (*square + LEAST_SQUARE).sqrt();
        }
    }

    /// Gives the example's squared error.
    #[inline(always)]
    fn add_gradient(&mut self, Example { inputs, label }: &Example) -> f32 {
        let Self { draft, gradient, .. } = self;
        let mut first = [0.0; FIRST_LAYER];
        inputs.each_pair(
            #[inline(always)]
            |pair| add(&mut first, &draft.pairs[pair], 1.0),
        );
        for count in inputs.counts {
            add(&mut first, &draft.counts[usize::from(count)], 1.0);
        }
        let first = rectified(first);
        let second = draft.head.second_layer(&first);
        let errors = errors(&draft.head.outputs(&second), label);

        add(&mut gradient.head.last_bias, &errors, 1.0);
        let second_slopes = pass_back(&errors, &second, &draft.head.last, &mut gradient.head.last);
        add(&mut gradient.head.second_bias, &second_slopes, 1.0);
        let first_slopes = pass_back(&second_slopes, &first, &draft.head.second, &mut gradient.head.second);
        inputs.each_pair(
            #[inline(always)]
            |pair| add(&mut gradient.pairs[pair], &first_slopes, 1.0),
        );
        for count in inputs.counts {
            add(&mut gradient.counts[usize::from(count)], &first_slopes, 1.0);
        }
        dot(&errors, &errors)
    }
}

/// How far each of the `outputs` is above its `label`. They are the slopes of the loss too.
#[inline(always)]
fn errors(outputs: &Outputs, label: &Guess) -> [f32; OUTPUTS] {
    let mut errors = [0.0; OUTPUTS];
    for claim in CLAIMS {
        let output = outputs.0[claim as usize];
        let error = |size: f32| {
            let error = output - Outputs::of_size(size);
            // A guess beyond the largest size counts as that.
            if size >= LARGEST_SIZE { error.min(0.0) } else { error }
        };
        let chance = label.chance(claim);
        errors[claim as usize] = chance * error(label.sizes[claim as usize])
            + (1.0 - chance) * FALSE_CLAIM_WEIGHT * error(LARGEST_SIZE);
    }
    errors[Outputs::WIN_ODDS] = chance_of(outputs.odds(Claim::Wins)) - label.win_chance;
    errors[Outputs::LOSS_ODDS] = chance_of(outputs.odds(Claim::Loses)) - label.loss_chance;
    errors
}

/// From the `slopes` of a layer, adds to the `gradient` of its `weights`, and gives the slopes of the rectified `values`
/// that it was made from.
#[inline(always)]
fn pass_back<const N: usize, const ROWS: usize>(
    slopes: &[f32; N],
    values: &[f32; ROWS],
    weights: &[[f32; N]; ROWS],
    gradient: &mut [[f32; N]; ROWS],
) -> [f32; ROWS] {
    let mut active = [0; ROWS];
    let mut count = 0;
    for (row, &value) in values.iter().enumerate() {
        active[count] = row;
        count += usize::from(value > 0.0);
    }
    let mut earlier = [0.0; ROWS];
    for &row in &active[..count] {
        add(&mut gradient[row], slopes, values[row]);
        earlier[row] = dot(&weights[row], slopes);
    }
    earlier
}

#[inline(always)]
fn dot<const N: usize>(first: &[f32; N], second: &[f32; N]) -> f32 {
    let mut sums = [0.0; 4];
    for at in 0..N {
        sums[at % 4] += first[at] * second[at];
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}
