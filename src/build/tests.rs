//! What only a unit that has several threads to itself does.

use std::fs;

use super::make::make;
use super::{Builder, Task};
use crate::game::Variant;
use crate::store::Metric;

#[test]
fn waves_of_many_tiles_give_the_bytes_of_single_ones() {
    let metrics = [Metric::Wld, Metric::Dtc, Metric::Limit(9), Metric::Dtw];
    for (variant, material) in
        [(Variant::English, "1K1Mv1K1M"), (Variant::Russian, "1K2Mv1K"), (Variant::Russian, "1K2Mv2M")]
    {
        let tables = tempfile::tempdir().unwrap();
        let balance = material.parse().unwrap();
        let builder = Builder::new(&tables, variant).material(balance).metrics(metrics).threads(1);
        builder.run().unwrap();
        let sections = builder.sections().unwrap();
        sections.cache.allow(u64::MAX);
        let pool = builder.threads(6).pool().unwrap();
        for (unit, metric) in
            sections.cutter().units(balance).flat_map(|unit| metrics.map(|metric| (unit, metric)))
        {
            let made = pool.install(|| make(&sections, Task { unit, metric }, None)).unwrap();
            assert!(made == fs::read(sections.directory.file(unit, metric)).unwrap(), "{material} {metric}");
        }
    }
}
