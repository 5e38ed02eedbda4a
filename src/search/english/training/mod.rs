//! Training the network, in rounds: while it is fitted to one round's games, a copy of it plays the next's.

mod descent;
mod games;
mod guess;

use fastrand::Rng;
use rayon::prelude::*;

use self::descent::Descent;
use self::games::{Example, Player};
use crate::probe::Tables;
use crate::search::horizon::Horizon;
use crate::store::{Metric, TableError};

/// A round has so many seeds, each for so many examples.
const SEEDS: u64 = 16;
const EXAMPLES_A_SEED: usize = 2048;
const EXAMPLES_A_STEP: usize = 2048;
/// The rate of learning falls from this to 0.
const FIRST_RATE: f32 = 3e-3;

/// The bytes of a network that has had so many `rounds` with `tables`, which are all of English 8. `report` is given
/// each round's number and its root-mean-square error.
pub fn train(tables: Tables, rounds: u64, mut report: impl FnMut(u64, f32)) -> Result<Vec<u8>, TableError> {
    let truth = Horizon { tables: &tables, coverage: &tables.coverage(Metric::Wld)? };
    let table_sets = &games::table_sets();
    let mut descent = Descent::new();
    let mut examples = play_round(&Player { network: descent.network(), truth, table_sets }, 0)?;
    for round in 1..=rounds {
        let player = Player { network: descent.network(), truth, table_sets };
        let rate = FIRST_RATE * (1.0 - (round - 1) as f32 / rounds as f32);
        let fit = || examples.chunks(EXAMPLES_A_STEP).map(|batch| descent.step(batch, rate)).sum::<f32>();
        let (squared_errors, next) = rayon::join(fit, || play_round(&player, round));
        report(round, (squared_errors / examples.len() as f32).sqrt());
        examples = next?;
    }
    Ok(bytemuck::bytes_of(&*descent.network()).to_vec())
}

/// The examples of one round, shuffled.
fn play_round(player: &Player, round: u64) -> Result<Vec<Example>, TableError> {
    let of_seed = |seed| {
        let mut random = Rng::with_seed(round * SEEDS + seed);
        let mut examples = Vec::new();
        while examples.len() < EXAMPLES_A_SEED {
            player.play(&mut random, &mut examples)?;
        }
        examples.truncate(EXAMPLES_A_SEED);
        Ok(examples)
    };
    let by_seed = (0..SEEDS).into_par_iter().map(of_seed).collect::<Result<Vec<_>, TableError>>()?;
    let mut examples: Vec<_> = by_seed.into_iter().flatten().collect();
    Rng::with_seed(round).shuffle(&mut examples);
    Ok(examples)
}
