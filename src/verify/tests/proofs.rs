//! The proof in bulk, on sound tables.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::set::{DISTANCES, Set, only_unit};
use crate::build::Layout;
use crate::game::{Goal, Variant};
use crate::index::{Balance, Cutter};
use crate::store::Metric;
use crate::verify::{Progress, Stage, VerifyError, published};

#[track_caller]
fn assert_proved(set: &Set, material: &str, metrics: usize) {
    let variant = set.directory.variant();
    let report = set.verifier().deep_in_bulk().run().unwrap();
    assert!(report.problems.is_empty(), "{variant}: {:?}", report.problems);
    let balances = material.parse::<Balance>().unwrap().with_needs_in(variant);
    let positions: u128 = balances.iter().map(|balance| balance.positions(variant)).sum();
    assert_eq!(u128::from(report.values), metrics as u128 * positions);
    assert!(report.digests_matched >= balances.len());
}

#[test]
fn it_agrees_with_the_solver_in_every_variant_and_metric() {
    for &variant in Variant::ALL {
        let material = match (variant.rules().goal, variant.board().width()) {
            (Goal::FirstKing, _) => "2Mv1M",
            (_, 8) => "1K1Mv1K1M",
            _ => "1K1Mv1M",
        };
        assert_proved(&Set::new(Cutter::new(variant), material, &DISTANCES), material, 4);
    }
}

#[test]
fn it_follows_moves_from_unit_to_unit_where_threats_are_left_out() {
    for (variant, material, bits) in [
        (Variant::English, "2Mv1K1M", 12),
        (Variant::Italian, "1K2Mv1M", 14),
        (Variant::Russian, "2Mv2M", 14),
        (Variant::Brazilian, "3Mv1M", 15),
    ] {
        assert_proved(&Set::new(Cutter::fine(variant, bits), material, &[]), material, 1);
    }
}

#[test]
fn it_reads_the_compact_layout() {
    let material = "1K1Mv1K1M";
    let set = Set::new(Cutter::fine(Variant::Pool, 18), material, &[Metric::Dtc]);
    set.builder(material, &[]).repack(Layout::Compact).unwrap();
    assert_proved(&set, material, 2);
}

#[test]
fn it_carries_on_where_it_stopped_unless_the_tables_have_changed() {
    let set = Set::new(Cutter::new(Variant::English), "1K1Mv1M", &[Metric::Dtw]);
    let notes = tempfile::tempdir().unwrap();
    // More threads would start on the last files before the stop.
    let verifier = set.verifier().threads(1).deep_in_bulk().journal(&notes);
    let stop_halfway = || {
        let stop = Arc::new(AtomicBool::new(false));
        let watch = |progress: &Progress| {
            stop.fetch_or(
                progress.stage == Stage::Values && 2 * progress.work_done > progress.work,
                Ordering::Relaxed,
            );
        };
        assert!(matches!(verifier.clone().stop_on(stop.clone()).run_with(watch), Err(VerifyError::Stopped)));
    };
    let whole = verifier.run().unwrap();
    stop_halfway();
    let resumed = verifier.run().unwrap();
    assert!(resumed.problems.is_empty() && (1..whole.values).contains(&resumed.resumed));
    assert_eq!((resumed.values, resumed.digests), (whole.values, whole.digests));
    assert_eq!((whole.resumed, notes.path().read_dir().unwrap().count()), (0, 0));

    stop_halfway();
    let smallest = fs::File::options().write(true).open(set.directory.file(only_unit("1Kv1K"), Metric::Wld));
    smallest.unwrap().set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(verifier.run().unwrap().resumed, 0);
}

#[test]
fn it_runs_in_the_least_memory_that_it_asks_for() {
    let set = Set::new(Cutter::fine(Variant::English, 14), "2Mv2M", &[]);
    let verifier = set.verifier().deep_in_bulk().scratch(&set.root);
    let Err(VerifyError::Memory { needed, .. }) = verifier.clone().memory(1 << 20).run() else {
        panic!("it fits")
    };
    assert!(verifier.memory(needed as u64).run().unwrap().problems.is_empty());
    assert_eq!(set.root.path().read_dir().unwrap().count(), 1, "the scratch directory has gone");
}

#[test]
fn every_recorded_proof_is_of_published_tables_and_counts_their_positions() {
    for row in published::PROVED.lines().skip(1) {
        let [variant, metric, pieces, per_side, positions] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let (variant, metric) = (variant.parse().unwrap(), Metric::from_extension(metric).unwrap());
        let balances = Balance::stored_up_to(variant, pieces.parse().unwrap(), per_side.parse().unwrap());
        let digests = published::digests(variant);
        assert!(balances.iter().all(|&balance| digests.contains_key(&(balance, metric))), "{row}");
        assert!(balances.iter().all(|&balance| published::is_proved(variant, balance, metric)), "{row}");
        assert_eq!(
            balances.iter().map(|balance| balance.positions(variant)).sum::<u128>().to_string(),
            positions
        );
    }
    assert!(!published::is_proved(Variant::English, "6Kv6K".parse().unwrap(), Metric::Wld));
}
