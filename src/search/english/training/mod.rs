//! Training the network, in rounds: while it is fitted to one round's games, a copy of it plays the next's.

mod descent;
mod games;

use bytemuck::Zeroable;
use fastrand::Rng;
use rayon::prelude::*;

use self::descent::{Descent, weights};
use self::games::Example;
use super::network::Network;
use crate::probe::Tables;
use crate::search::horizon::Horizon;
use crate::search::knowledge::Knowledge;
use crate::store::TableError;

/// A round has so many seeds, each for at least so many examples.
const SEEDS: u64 = 16;
const EXAMPLES_A_SEED: usize = 2048;
const EXAMPLES_A_STEP: usize = 256;
/// The rate of learning falls from this to 0.
const FIRST_RATE: f32 = 3e-3;
const FIRST_WEIGHT: f32 = 0.1;

/// The bytes of a network that has had so many `rounds` with `tables`, which are English 8. `report` is given each
/// round's number and its root-mean-square error.
pub fn train(tables: Tables, rounds: u64, mut report: impl FnMut(u64, f32)) -> Result<Vec<u8>, TableError> {
    let knowledge = Knowledge::new(tables.into())?;
    let truth = knowledge.horizon();
    let mut descent = Descent::new(random_network());
    let mut examples = play_round(&descent.network, truth, 0)?;
    for round in 1..=rounds {
        let player = descent.network.clone();
        let rate = FIRST_RATE * (1.0 - (round - 1) as f32 / rounds as f32);
        let fit = || examples.chunks(EXAMPLES_A_STEP).map(|batch| descent.step(batch, rate)).sum::<f32>();
        let (squared_errors, next) = rayon::join(fit, || play_round(&player, truth, round));
        report(round, (squared_errors / (4 * examples.len()) as f32).sqrt());
        examples = next?;
    }
    Ok(bytemuck::bytes_of(&*descent.network).to_vec())
}

fn random_network() -> Box<Network> {
    let mut random = Rng::with_seed(1);
    let mut network = Box::new(Network::zeroed());
    weights(&mut network).fill_with(|| FIRST_WEIGHT * (2.0 * random.f32() - 1.0));
    network.second_bias.fill(FIRST_WEIGHT);
    network
}

/// The examples of one round, shuffled.
fn play_round(network: &Network, truth: Horizon, round: u64) -> Result<Vec<Example>, TableError> {
    let of_seed = |seed| {
        let mut random = Rng::with_seed(round * SEEDS + seed);
        let mut examples = Vec::new();
        while examples.len() < EXAMPLES_A_SEED {
            games::play(network, truth, &mut random, &mut examples)?;
        }
        Ok(examples)
    };
    let by_seed = (0..SEEDS).into_par_iter().map(of_seed).collect::<Result<Vec<_>, TableError>>()?;
    let mut examples: Vec<_> = by_seed.into_iter().flatten().collect();
    Rng::with_seed(round).shuffle(&mut examples);
    Ok(examples)
}
