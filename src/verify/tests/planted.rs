//! False values under valid checksums, which both proofs must find.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::set::{DISTANCES, Set, only_unit, stored_results};
use crate::build::Layout;
use crate::codec::Coded;
use crate::game::{Color, Outcome, Position, Variant};
use crate::index::{Balance, Cutter, Slice};
use crate::probe::Tables;
use crate::store::{Directory, Metric, UnitFile, sections_of};
use crate::verify::{Problem, Report, Value, Verifier};

#[track_caller]
fn assert_wrong_value_in(report: &Report, file: &Path) {
    let first = report.problems.first();
    assert!(matches!(first, Some(Problem::Value { path, .. }) if path == file), "{:?}", report.problems);
}

fn both_proofs(verifier: Verifier) -> [Report; 2] {
    [verifier.clone().deep_and_plain(), verifier.deep_in_bulk()].map(|verifier| verifier.run().unwrap())
}

#[track_caller]
fn assert_both_proofs_blame(verifier: Verifier, file: &Path) {
    both_proofs(verifier.no_digests()).iter().for_each(|report| assert_wrong_value_in(report, file));
}

#[test]
fn one_wrong_result_is_found_and_named_in_both_formats() {
    let mut random = fastrand::Rng::with_seed(1);
    for (variant, material) in
        [(Variant::English, "1K1Mv1K"), (Variant::Russian, "2Mv1M"), (Variant::Italian, "1Kv1K")]
    {
        let (set, unit) = (Set::new(Cutter::new(variant), material, &[]), only_unit(material));
        let file = set.directory.file(unit, Metric::Wld);
        let results = stored_results(&set.tables(), unit.balance);
        let honest = fs::read(&file).unwrap();
        let outcomes = [Outcome::Win, Outcome::Draw, Outcome::Loss];
        let changes = outcomes.into_iter().flat_map(|a| outcomes.map(|b| (a, b))).filter(|(a, b)| a != b);
        for ((truth, lie), version) in changes.flat_map(|change| [(change, 1), (change, 2)]) {
            let candidates: Vec<_> = results.iter().filter(|(_, result)| *result == truth).collect();
            let victim = random.choice(candidates).unwrap().0;
            set.plant(unit, version, &HashMap::from([(victim, lie)]));
            assert_eq!(UnitFile::open(&set.directory, unit, Metric::Wld).unwrap().version(), version);
            assert!(set.verifier().no_digests().run().unwrap().problems.is_empty());
            assert_both_proofs_blame(set.verifier().unit(unit), &file);
            let problems = set.verifier().run().unwrap().problems;
            assert!(matches!(&problems[..], [Problem::Digest { path, .. }] if *path == file), "{problems:?}");
            fs::write(&file, &honest).unwrap();
        }
    }
}

#[test]
fn one_wrong_result_is_found_in_the_compact_layout() {
    let (set, unit) = (Set::new(Cutter::new(Variant::International), "1K1Mv1M", &[]), only_unit("1K1Mv1M"));
    let draws = stored_results(&set.tables(), unit.balance)
        .into_iter()
        .filter(|&(_, result)| result == Outcome::Draw);
    set.plant(unit, 2, &draws.take(1).map(|(victim, _)| (victim, Outcome::Win)).collect());
    set.builder("1K1Mv1M", &[]).repack_balance(unit.balance, Layout::Compact).unwrap();
    assert!(UnitFile::open(&set.directory, unit, Metric::Wld).unwrap().is_compact());
    assert_both_proofs_blame(set.verifier().unit(unit), &set.directory.file(unit, Metric::Wld));
}

/// Calls every draw a win for the first army, and takes back what the moves contradict. The wins that are left
/// only lead to each other.
fn cycle_of_false_wins(tables: &Tables, balance: Balance) -> HashMap<Position, Outcome> {
    let draws = stored_results(tables, balance).into_iter().filter(|&(_, result)| result == Outcome::Draw);
    let lie = |position| {
        if Slice::of(&position).mover == balance.armies()[0] { Outcome::Win } else { Outcome::Loss }
    };
    let mut lies: HashMap<_, _> = draws.map(|(position, _)| (position, lie(position))).collect();
    loop {
        let before = lies.clone();
        lies.retain(|position, lie| {
            let moves = position.legal_moves().into_iter().map(|legal| position.play(&legal).swap_colors());
            let results =
                moves.map(|next| -before.get(&next).copied().unwrap_or_else(|| tables.probe(&next).unwrap()));
            results.max() == Some(*lie)
        });
        if lies.len() == before.len() {
            return lies;
        }
    }
}

#[test]
fn a_cycle_of_false_wins_is_found_with_and_without_distances() {
    for (metrics, version) in [(&[][..], 1), (&[], 2), (&DISTANCES, 2)] {
        let (set, unit) = (Set::new(Cutter::new(Variant::Brazilian), "2Kv1K", metrics), only_unit("2Kv1K"));
        let lies = cycle_of_false_wins(&set.tables(), unit.balance);
        assert!(lies.len() > 100 && lies.keys().all(|position| position.turn() == Color::White));
        set.plant(unit, version, &lies);

        let tables = set.tables();
        for (position, result) in stored_results(&tables, unit.balance) {
            assert!(lies.get(&position).is_none_or(|&lie| lie == result));
            assert_eq!(Value::of_moves(&tables, &position, Metric::Wld).unwrap().result, result);
        }
        assert_both_proofs_blame(set.verifier(), &set.directory.file(unit, Metric::Wld));
        // Distances cannot fall all the way round a cycle, so with them even a sample sees it.
        let sampled = set.verifier().no_digests().sample(5000, 1).run().unwrap();
        assert_eq!(sampled.problems.is_empty(), metrics.is_empty());
    }
}

#[test]
fn a_cycle_of_false_wins_is_found_where_the_compact_layout_leaves_a_side_out() {
    let (set, unit) = (Set::new(Cutter::new(Variant::Brazilian), "3Kv1K", &[]), only_unit("3Kv1K"));
    let lies = cycle_of_false_wins(&set.tables(), unit.balance);
    set.plant(unit, 2, &lies);
    set.builder("3Kv1K", &[]).repack_balance(unit.balance, Layout::Compact).unwrap();
    assert!(UnitFile::open(&set.directory, unit, Metric::Wld).unwrap().is_compact());
    let report = set.verifier().unit(unit).deep_in_bulk().run().unwrap();
    assert_wrong_value_in(&report, &set.directory.file(unit, Metric::Wld));
}

#[test]
fn wrong_distances_are_found_at_every_level_in_both_formats() {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let released = Directory::new(&released, Variant::English);
    let metrics = [Metric::Dtc, Metric::Dtw, Metric::Limit(Variant::English.rules().move_limit)];
    let swaps = metrics.into_iter().zip([Metric::Dtw, Metric::Dtc, Metric::Dtw]);
    for ((metric, source), version) in swaps.flat_map(|swap| [(swap, 1), (swap, 2)]) {
        let material = if version == 1 { "2Kv1M" } else { "1K1Mv1K" };
        let (set, unit) = (Set::new(released.cutter, material, &metrics), only_unit(material));
        for (unit, metric) in released.files().unwrap().into_iter().filter(|_| version == 1) {
            fs::copy(released.file(unit, metric), set.directory.file(unit, metric)).unwrap();
        }
        let other = sections_of(&set.directory, unit, source).pop().unwrap().coded;
        set.reseal(unit, metric, |sections| {
            let last = &mut sections.last_mut().unwrap().coded;
            *last = Coded { left_out: last.left_out, ..other };
        });
        assert_eq!(UnitFile::open(&set.directory, unit, metric).unwrap().version(), version);
        let (file, verifier) = (set.directory.file(unit, metric), set.verifier().metrics([metric]));
        assert!(matches!(verifier.run().unwrap().problems[..], [Problem::Digest { .. }]), "{metric}");
        assert_both_proofs_blame(verifier.clone().unit(unit), &file);
        assert_wrong_value_in(&verifier.no_digests().sample(20_000, 1).run().unwrap(), &file);
    }
}

#[test]
fn wrong_statistics_are_found() {
    let (set, unit) = (Set::new(Cutter::new(Variant::English), "1Kv1K", &[Metric::Dtw]), only_unit("1Kv1K"));
    set.reseal(unit, Metric::Wld, |sections| sections[0].summary.wins.count += 1);
    set.reseal(unit, Metric::Dtw, |sections| sections[0].summary.losses.histogram.reverse());
    for Report { problems, .. } in both_proofs(set.verifier()) {
        assert!(
            matches!(problems[..], [Problem::Statistics { .. }, Problem::Statistics { .. }]),
            "{problems:?}"
        );
    }
}

#[test]
fn garbled_blocks_under_valid_checksums_pass_the_proofs_only_if_no_value_changed() {
    let (set, unit) = (Set::new(Cutter::new(Variant::English), "1Mv1K", &DISTANCES), only_unit("1Mv1K"));
    let verifier = set.verifier().material(unit.balance).all_digests().threads(1);
    let (honest, mut random) = (verifier.run().unwrap().digests, fastrand::Rng::with_seed(4));
    for metric in [Metric::Wld].into_iter().chain(DISTANCES).cycle().take(60) {
        let file = set.directory.file(unit, metric);
        let sound = fs::read(&file).unwrap();
        set.reseal(unit, metric, |sections| {
            let section = &mut sections[random.usize(..sections.len())].coded;
            for (payload, _) in std::mem::take(&mut section.blocks).iter() {
                let mut payload = payload.to_vec();
                payload.resize(payload.len().max(1), 0);
                *random.choice(&mut payload).unwrap() ^= 1 << random.u8(..8);
                section.blocks.push(&payload);
            }
        });
        for report in both_proofs(verifier.clone()) {
            let is_refuted = report.problems.iter().any(|problem| !matches!(problem, Problem::Digest { .. }));
            assert_eq!(is_refuted, report.digests != honest, "{:?}", report.problems);
        }
        fs::write(&file, sound).unwrap();
    }
}

#[test]
fn a_wrong_code_in_a_threatened_cell_is_found() {
    let set = Set::new(Cutter::fine(Variant::Russian, 15), "2Kv2K", &[]);
    let unit = only_unit("2Kv2K");
    let is_threatened = |position: &Position| position.with_turn(!position.turn()).must_capture();
    let threatens_back = |position: &Position| {
        let mut replies = position.legal_moves().into_iter().map(|legal| position.play(&legal));
        replies.any(|next| !next.must_capture() && is_threatened(&next))
    };
    let results = stored_results(&set.tables(), unit.balance);
    let is_read = |(position, result): &(Position, Outcome)| {
        *result != Outcome::Win && is_threatened(position) && threatens_back(position)
    };
    let (victim, _) = results.into_iter().find(is_read).unwrap();
    set.plant(unit, 2, &HashMap::from([(victim, Outcome::Win)]));

    let verifier = set.verifier().material(unit.balance);
    assert!(matches!(verifier.run().unwrap().problems[..], [Problem::Digest { .. }]));
    assert_both_proofs_blame(verifier, &set.directory.file(unit, Metric::Wld));
}

#[test]
fn a_repair_builds_the_wrong_table_and_not_those_that_it_makes_look_wrong() {
    let (set, unit) = (Set::new(Cutter::new(Variant::English), "1K1Mv1K", &[]), only_unit("2Kv1K"));
    let honest = set.bytes();
    let wins = stored_results(&set.tables(), unit.balance)
        .into_iter()
        .filter(|&(_, result)| result == Outcome::Loss);
    set.plant(unit, 2, &wins.map(|(victim, _)| (victim, Outcome::Draw)).collect());
    let verifier = set.verifier().material("1K1Mv1K".parse().unwrap()).no_digests().deep();
    assert_wrong_value_in(&verifier.run().unwrap(), &set.directory.file(only_unit("1K1Mv1K"), Metric::Wld));

    let report = verifier.repair().unwrap();
    assert!(report.problems.is_empty(), "{:?}", report.problems);
    assert_eq!(report.repaired, [set.directory.file(unit, Metric::Wld)]);
    assert!(set.bytes() == honest);
}
