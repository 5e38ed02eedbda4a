//! No bytes in a table file make the prober panic or hang.
//!
//! The input takes the place of the file that its header names, in the set of English tables that
//! `CROWNHEAD_FUZZ_TABLES` points to. That set is written to, so it must be a scratch one: `fuzz/run.sh` makes it.
//! Checksums are sealed again, or nearly every input would stop at the first.

#![no_main]

mod seal;

use std::fs;
use std::path::PathBuf;

use crownhead::index::{Army, Balance, Slice, SliceIndex};
use crownhead::probe::MoveLimit;
use crownhead::{Metric, Tables, Variant};
use seal::{CHECKED_FROM, seal};

const VARIANT: Variant = Variant::English;

fn table_named_by(file: &[u8]) -> Option<(Balance, Metric)> {
    let &[metric, _, _, men, kings, foe_men, foe_kings] = file.get(CHECKED_FROM + 1..)?.first_chunk()?;
    let metrics = [Metric::Wld, Metric::Dtc, Metric::Dtw, Metric::Limit(VARIANT.rules().move_limit)];
    let slice = Slice { mover: Army { men, kings }, foe: Army { men: foe_men, kings: foe_kings } };
    Some((slice.balance().filter(|balance| balance.pieces() <= 3)?, *metrics.get(usize::from(metric))?))
}

fn read_all_of(tables: &Tables, balance: Balance, metric: Metric) {
    let limit = MoveLimit::of(VARIANT);
    for slice in balance.slices() {
        drop(tables.stats(slice, metric));
        let index = SliceIndex::new(VARIANT, slice).expect("the slice is small");
        let numbers = (0..index.size()).step_by(index.size() as usize / 12 + 1);
        let positions: Vec<_> = numbers.filter_map(|number| index.position(number)).collect();
        positions.iter().for_each(|position| drop(tables.evaluate(position, limit)));
        tables.probe_batch(&positions).for_each(drop);
        positions.iter().take(1).for_each(|position| drop(tables.ranked_moves(position, limit)));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let directory = PathBuf::from(std::env::var_os("CROWNHEAD_FUZZ_TABLES").expect("fuzz/run.sh sets this"));
    let smallest = (Balance::up_to(2, 1)[0], Metric::Wld);
    let (balance, metric) = table_named_by(bytes).unwrap_or(smallest);
    let path = directory.join(format!("{VARIANT}/{balance}.0-0.{metric}"));
    let sound = fs::read(&path).expect("the set is built");
    let mut file = sound.clone();
    seal(&mut file);
    assert!(file == sound, "sealing gives a sound file the checksums that it has");
    file = bytes.to_vec();
    seal(&mut file);
    fs::write(&path, file).expect("the set can be written");
    let choice = usize::from(bytes.last().copied().unwrap_or(0));
    if let Ok(tables) = Tables::open_with_cache(&directory, VARIANT, (choice / 4 + 1) << 13) {
        // Preloading expands whole sections, sketches them or copies just their indexes, as the cache allows.
        if choice % 4 == 0 {
            drop(tables.preload(balance.pieces()));
        }
        read_all_of(&tables, balance, metric);
    }
    fs::write(&path, sound).expect("the set can be written");
});
