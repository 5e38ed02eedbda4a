//! `verify` on sound tables. Damage is in `damage.rs`, and false values are in the crate's own tests.

use std::collections::BTreeSet;
use std::fs;

use crownhead::index::Balance;
use crownhead::verify::Verifier;
use crownhead::{Metric, Variant};

use crate::common::{all_metrics, build};
use crate::{fixture, fixture_pieces, run};

#[test]
fn every_variant_has_the_published_digests_and_passes_a_sample() {
    for &variant in Variant::ALL {
        let report = Verifier::new(fixture(variant), variant).sample(10_000, 1).run().unwrap();
        let balances = Balance::stored_up_to(variant, fixture_pieces(variant), 4).len();
        assert!(report.problems.is_empty() && !report.exhaustive, "{:?}", report.problems);
        // The fixture has five metrics, and its short limit is not published.
        assert_eq!(
            (report.files, report.digests_matched, report.unpublished),
            (5 * balances, 4 * balances, balances)
        );
        assert!((50_000..51_000).contains(&report.values), "{variant}: {}", report.values);
    }
}

#[test]
fn the_proof_covers_every_position_in_every_metric() {
    for (variant, pieces) in
        [(Variant::English, 3), (Variant::Russian, 3), (Variant::Italian, 3), (Variant::Canadian, 2)]
    {
        let report = Verifier::new(fixture(variant), variant).pieces(pieces).deep().run().unwrap();
        let positions: u128 =
            Balance::up_to(pieces, pieces).iter().map(|balance| balance.positions(variant)).sum();
        assert!(report.problems.is_empty() && report.exhaustive, "{:?}", report.problems);
        assert_eq!(u128::from(report.values), 5 * positions);
    }
}

#[test]
fn one_balance_needs_only_itself_and_what_its_moves_lead_to() {
    let directory = build(Variant::English, 3, &[]);
    for name in ["contents.txt", "2Mv1M.0-0.wld", "1Mv1M.0-0.wld"] {
        fs::remove_file(directory.path().join("english").join(name)).unwrap();
    }
    let only = |material: &str| {
        Verifier::new(&directory, Variant::English).material(material.parse().unwrap()).deep()
    };
    let report = only("2Kv1K").run().unwrap();
    assert_eq!(
        (report.files, report.digests_matched, report.values, report.problems.len()),
        (1, 1, 2 * 14_880, 0)
    );
    for (verifier, missing) in [
        (only("2Mv1M"), "2Mv1M.0-0.wld is missing"),
        (only("1K1Mv1M"), "1Mv1M.0-0.wld is missing"),
        (only("2Kv1K").metrics([Metric::Dtw]), "2Kv1K.0-0.dtw is missing"),
    ] {
        let problems = verifier.run().unwrap().problems;
        assert!(problems.len() == 1 && problems[0].to_string().contains(missing), "{problems:?}");
    }
    run(&directory, "verify").says(1, &["contents.txt is missing", "1Mv1M.0-0.wld is missing"]);
}

#[test]
fn the_command_says_what_it_has_shown() {
    let directory = build(Variant::English, 2, &all_metrics(Variant::English));
    run(&directory, "verify").says(0, &["English", "all 12 equal", "not checked"]);
    run(&directory, "verify --deep --no-digests").says(0, &["all 13,952 are proven", "not compared"]);
    run(&directory, "verify --deep --sample 500 --seed 7").says(0, &["agree with their moves (seed 7)"]);
    run(&directory, "verify --sample 1000000 --material 1Kv1K").says(0, &["are proven"]);
    run(directory.path().join("english"), "verify").says(0, &["all 12 equal"]);
    run(&directory, "verify --variant pool").says(1, &["no Pool tables", "english"]);
    run(directory.path().join("absent"), "verify").says(1, &["no English tables"]);

    let printed = run(&directory, "verify --print-digests").says(0, &[]).out;
    assert_eq!(printed.lines().count(), 13);
    assert!(include_str!("../../data/digests/english.tsv").starts_with(&printed));
}

#[test]
fn builds_add_their_digests_to_one_file() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("digests.tsv");
    let build = |flags: &str| run(&directory, &format!("build {flags} --digests {}", file.display()));
    build("--pieces 2").says(0, &["3 equal to the published ones, and 0"]);
    build("--pieces 3").says(0, &["6 equal to the published ones"]);
    let sorted = |text: &str| text.lines().map(str::to_owned).collect::<BTreeSet<_>>();
    let noted = fs::read_to_string(&file).unwrap();
    assert_eq!(noted.lines().count(), 10);
    assert_eq!(sorted(&noted), sorted(&run(&directory, "verify --print-digests").out));

    let into_a_folder = format!("build --pieces 4 --digests {}", directory.path().display());
    run(&directory, &into_a_folder).says(1, &["cannot write"]);
}
