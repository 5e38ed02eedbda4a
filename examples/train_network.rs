//! Trains the network that steers the search of English positions, and writes its weights.
//!
//!     train_network TABLES ROUNDS data/english-network.bin
//!
//! `TABLES` has English 8, with any number a side. The games are seeded, and do not depend on the number of threads.

use std::error::Error;

use crownhead::{Tables, Variant};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [directory, rounds, output] = &arguments[..] else {
        return Err("usage: train_network TABLES ROUNDS OUTPUT".into());
    };
    let report = |round: u64, error: f32| {
        if round.is_multiple_of(100) {
            println!("round {round}: error {error:.3}");
        }
    };
    let weights =
        crownhead::search::train(Tables::open(directory, Variant::English)?, rounds.parse()?, report)?;
    Ok(std::fs::write(output, weights)?)
}
