//! Fitting the network to examples, by Kingma and Ba's Adam.

use bytemuck::Zeroable;

use super::games::Example;
use crate::matrix::Cpu;
use crate::search::english::features::Inputs;
use crate::search::english::network::{FIRST_LAYER, Layers, NO_PROOF, Network, SECOND_LAYER, add, dot};

/// How much of the running means of the gradient, and of its square, each step keeps.
const KEPT: [f32; 2] = [0.9, 0.999];
const LEAST_SQUARE: f32 = 1e-6;
const SMALL_SIZE: f32 = 6.0;

pub(super) fn weights(network: &mut Network) -> &mut [f32] {
    bytemuck::cast_slice_mut(std::slice::from_mut(network))
}

pub(super) struct Descent {
    pub network: Box<Network>,
    gradient: Box<Network>,
    means: [Vec<f32>; 2],
}

impl Descent {
    pub fn new(mut network: Box<Network>) -> Self {
        let count = weights(&mut network).len();
        Self { network, gradient: Box::new(Network::zeroed()), means: [vec![0.0; count], vec![1.0; count]] }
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
                let [means, squares] = &mut self.means;
                let weights = weights(&mut self.network).iter_mut().zip(weights(&mut self.gradient));
                for ((weight, gradient), (mean, square)) in weights.zip(means.iter_mut().zip(squares)) {
                    // Subnormal numbers are slow.
                    let slope = std::mem::take(gradient) + 1e-12;
                    *mean = KEPT[0] * *mean + (1.0 - KEPT[0]) * slope;
                    *square = KEPT[1] * *square + (1.0 - KEPT[1]) * slope * slope;
                    *weight -= rate * *mean / (*square + LEAST_SQUARE).sqrt();
                }
                squared_errors
            },
        )
    }

    /// Gives the example's squared error.
    #[inline(always)]
    fn add_gradient(&mut self, example: &Example) -> f32 {
        let Self { network, gradient, .. } = self;
        let Layers { first, second, sizes } = network.layers(&example.board, example.table_pieces);
        let mut squared_error = 0.0;
        let mut second_slopes = [0.0; SECOND_LAYER];
        for (claim, (size, label)) in sizes.into_iter().zip(example.sizes).enumerate() {
            // A guess beyond the largest size counts as that.
            let error = if label >= NO_PROOF { size.min(NO_PROOF) } else { size } - label;
            squared_error += error * error;
            // An error counts for more where the guess is small, since that is where a search goes.
            let slope = error * (NO_PROOF / (size.max(0.0) + SMALL_SIZE)).powi(2);
            add(&mut gradient.last[claim], &second, slope);
            add(&mut second_slopes, &network.last[claim], slope);
        }
        for (slope, value) in second_slopes.iter_mut().zip(second) {
            *slope = if value > 0.0 { *slope } else { 0.0 };
        }
        add(&mut gradient.second_bias, &second_slopes, 1.0);
        let mut first_slopes = [0.0; FIRST_LAYER];
        let mut active = [0; FIRST_LAYER];
        let mut count = 0;
        for (unit, &value) in first.iter().enumerate() {
            active[count] = unit;
            count += usize::from(value > 0.0);
        }
        for &unit in &active[..count] {
            add(&mut gradient.second[unit], &second_slopes, first[unit]);
            first_slopes[unit] = dot(&network.second[unit], &second_slopes);
        }
        for &input in Inputs::of(&example.board, example.table_pieces).on() {
            add(&mut gradient.first[usize::from(input)], &first_slopes, 1.0);
        }
        squared_error
    }
}
