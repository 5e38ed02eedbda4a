//! The model against what tasks really allocate, in cuts so fine that small sets have units of every kind.

use super::Model;
use crate::build::make::make;
use crate::build::{Builder, Task};
use crate::game::Variant::{English, Russian};
use crate::index::Cutter;
use crate::matrix::metering::peak_bytes;
use crate::store::{Directory, Metric};

#[test]
#[ignore = "slow"]
fn the_memory_that_the_model_states_is_enough_for_units_of_every_kind() {
    let distances = [Metric::Dtc, Metric::Limit(9), Metric::Dtw];
    for (kind, cutter, material, metrics) in [
        ("distances", Cutter::fine(English, 21), "2K1Mv2K", &distances[..]),
        ("a lone foe", Cutter::fine(English, 21), "2K2Mv1K", &[]),
        ("threats left out", Cutter::fine(Russian, 20), "1K2Mv2M", &[]),
        ("oversize", Cutter::oversizing(Russian, 21), "3K1Mv2K", &[]),
        ("folded", Cutter::oversizing(English, 21), "3Kv3K", &[]),
        ("two folds", Cutter::oversizing(Russian, 21), "4Kv2K", &[]),
    ] {
        let tables = tempfile::tempdir().unwrap();
        let balance = material.parse().unwrap();
        let mut builder = Builder::new(&tables, cutter.variant).material(balance).metrics(metrics.to_vec());
        builder.directory = Directory::with_cutter(tables.path(), cutter);
        builder.run().unwrap();
        let units: Vec<_> = cutter.units(balance).collect();
        let tasks = builder.metrics.iter().map(|&metric| Task { unit: units[units.len() / 2], metric });
        let pool = builder.clone().threads(1).pool().unwrap();
        for (task, model) in
            tasks.flat_map(|task| [(task, Model::least(cutter)), (task, Model::ample(cutter))])
        {
            // With nothing cached and no scratch, which is the worst case.
            let mut sections = builder.sections().unwrap();
            sections.intake = model.intake;
            let taken = pool.install(|| peak_bytes(|| drop(make(&sections, task, None).unwrap()))) as u128;
            let stated = model.footprint(task).peak;
            assert!(
                (taken..3 * taken).contains(&stated),
                "{kind}: {task} takes {taken} bytes, and not {stated}"
            );
        }
    }
}
