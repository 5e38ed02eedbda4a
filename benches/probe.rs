//! Times probes of random International positions of up to 4 pieces, with the data in memory.
//!
//!     cargo bench --bench probe [-- FILE]
//!
//! FILE gets the positions as FEN lines, so that another prober can be timed on them.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use crownhead::build::Builder;
use crownhead::index::{Balance, SliceIndex};
use crownhead::{Position, Tables, Variant};

const VARIANT: Variant = Variant::International;
const PIECES: usize = 4;
const PROBES: usize = 400_000;
const ROUNDS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    let bytes = Builder::new(&directory, VARIANT).pieces(PIECES).run()?.bytes;
    let any = random_positions();
    let quiet: Vec<Position> = any.iter().copied().filter(|position| !position.must_capture()).collect();
    if let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        std::fs::write(path, any.iter().map(|position| format!("{position}\n")).collect::<String>())?;
    }

    println!("{VARIANT}, {PIECES} pieces, {bytes} bytes");
    let tables = Tables::open(&directory, VARIANT)?;
    let report = |state: &str| {
        println!("{state:9} quiet positions {:7.1} ns", nanoseconds(&tables, &quiet));
        println!("{state:9} any position    {:7.1} ns", nanoseconds(&tables, &any));
    };
    report("mapped");
    tables.preload(PIECES)?;
    report("preloaded");
    Ok(())
}

/// Each position is as likely as any other, with either colour to move.
fn random_positions() -> Vec<Position> {
    let slices: Vec<_> = Balance::up_to(PIECES, PIECES).into_iter().flat_map(Balance::slices).collect();
    let total: u128 = slices.iter().map(|slice| slice.positions(VARIANT)).sum();
    let (mut random, mut positions) = (fastrand::Rng::with_seed(1), Vec::new());
    for slice in slices {
        let index = SliceIndex::new(VARIANT, slice).expect("small slices have an index");
        let draws =
            std::iter::repeat_with(|| Some((index.position(random.u64(..index.size()))?, random.bool())));
        let draws =
            draws.flatten().map(|(position, swap)| if swap { position.swap_colors() } else { position });
        positions.extend(draws.take((slice.positions(VARIANT) * PROBES as u128 / total) as usize));
    }
    random.shuffle(&mut positions);
    positions
}

/// The mean time of a probe in the quickest round.
fn nanoseconds(tables: &Tables, positions: &[Position]) -> f64 {
    let round = |_| {
        let started = Instant::now();
        for position in positions {
            black_box(tables.probe(position).expect("the tables are built"));
        }
        started.elapsed().as_secs_f64() * 1e9 / positions.len() as f64
    };
    (0..ROUNDS).map(round).fold(f64::MAX, f64::min)
}
