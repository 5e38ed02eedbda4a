//! Small sets that are cut into many units.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc;

use super::set::{DISTANCES, Set, only_unit};
use crate::build::{BuildError, Progress};
use crate::codec::LeftOut;
use crate::game::{Outcome, Position, Variant};
use crate::index::{Balance, Cutter, Unit};
use crate::store::{Metric, UnitFile};
use crate::verify::{Digest, Report, published};

#[test]
fn the_cut_into_units_changes_no_value_and_no_digest() {
    for (variant, material, bits) in [
        (Variant::English, "2Mv1K1M", 14),
        (Variant::Italian, "3Mv1M", 16),
        (Variant::International, "2Mv1M", 12),
    ] {
        let [whole, fine] = [Cutter::new(variant), Cutter::fine(variant, bits)]
            .map(|cutter| Set::new(cutter, material, &DISTANCES));
        let [whole, fine] =
            [whole, fine].map(|set| set.verifier().all_digests().sample(5000, 2).run().unwrap());
        assert!(
            whole.problems.is_empty() && fine.problems.is_empty(),
            "{:?}",
            [whole.problems, fine.problems]
        );
        assert!(fine.files > 2 * whole.files);
        assert_eq!(fine.digests, whole.digests, "{variant}");
    }
}

#[test]
fn folding_kings_and_working_in_bands_change_no_value_and_no_digest() {
    let with_men = [(Variant::English, "2K1Mv2K"), (Variant::Frisian, "1K1Mv2K")];
    let of_kings = [Variant::Italian, Variant::Russian, Variant::Spanish].map(|variant| (variant, "3Kv2K"));
    let large_boards = [Variant::Killer, Variant::Antidraughts].map(|variant| (variant, "2Kv2K"));
    for (variant, material) in with_men.into_iter().chain(of_kings).chain(large_boards) {
        let cutter = Cutter::oversizing(variant, 17);
        assert!(cutter.is_oversize(material.parse().unwrap()));
        let sets = [Cutter::new(variant), cutter].map(|cutter| Set::new(cutter, material, &[]));
        let [whole, banded] = sets.map(|set| set.verifier().all_digests().sample(5000, 2).run().unwrap());
        assert!(banded.problems.is_empty(), "{variant}: {:?}", banded.problems);
        assert_eq!(banded.digests, whole.digests, "{variant}");
    }
}

#[test]
fn a_build_sends_the_digests_that_its_files_have() {
    for (cutter, material) in [
        (Cutter::fine(Variant::English, 12), "1K1Mv1K1M"),
        (Cutter::oversizing(Variant::Russian, 17), "2K1Mv2K"),
        (Cutter::oversizing(Variant::Frisian, 17), "1K1Mv2K"),
        (Cutter::new(Variant::Antidraughts), "2Mv1K"),
    ] {
        let set = Set::new(cutter, "1Kv1K", &[]);
        let (sender, receiver) = mpsc::channel();
        set.builder(material, &[]).send_digests(sender).run().unwrap();
        let mut sent: Vec<Digest> = receiver.into_iter().collect();
        sent.sort_by_key(|digest| digest.balance);
        // The first was built before.
        assert_eq!(sent, set.verifier().all_digests().run().unwrap().digests[1..], "{material}");
    }
}

#[test]
fn leaving_out_threats_changes_no_result_and_no_digest() {
    for (variant, bits) in [(Variant::English, 12), (Variant::Italian, 12), (Variant::Russian, 15)] {
        let material = "1K1Mv1K1M";
        let balance: Balance = material.parse().unwrap();
        let [whole, fine] =
            [Cutter::new(variant), Cutter::fine(variant, bits)].map(|cutter| Set::new(cutter, material, &[]));
        let left_out = |set: &Set| {
            UnitFile::open(&set.directory, only_unit(material), Metric::Wld).unwrap().results[0].left_out
        };
        assert_eq!([&whole, &fine].map(left_out), [LeftOut::Nothing, LeftOut::Threats]);

        let [truth, tables] = [whole.tables(), fine.tables()];
        let solved = truth.iter_slice(balance.slices().next().unwrap()).step_by(5).map(Result::unwrap);
        let (positions, results): (Vec<Position>, Vec<Outcome>) = solved.unzip();
        assert!(
            positions
                .iter()
                .zip(&results)
                .all(|(position, &result)| tables.probe(position).unwrap() == result)
        );
        assert!(tables.probe_batch(&positions).map(Result::unwrap).eq(results), "{variant}");
        let [whole, fine] = [whole, fine].map(|set| set.verifier().all_digests().run().unwrap());
        assert!(fine.problems.is_empty() && fine.digests == whole.digests, "{variant}: {:?}", fine.problems);
    }
}

#[test]
fn the_compact_layout_changes_no_digest_of_many_units() {
    let material = "1K1Mv1K1M";
    let set = Set::new(Cutter::fine(Variant::English, 16), material, &[Metric::Dtc]);
    let fast = set.verifier().all_digests().run().unwrap();
    assert!(set.builder(material, &[]).repack(crate::build::Layout::Compact).unwrap().files > 3);
    let compact = set.verifier().all_digests().run().unwrap();
    assert!(compact.problems.is_empty(), "{:?}", compact.problems);
    assert_eq!(compact.digests, fast.digests);
}

#[test]
fn proofs_of_single_units_add_up_to_the_proof_of_their_balance() {
    let set = Set::new(Cutter::fine(Variant::English, 14), "2Mv2M", &[Metric::Dtw]);
    let balance: Balance = "2Mv2M".parse().unwrap();
    let prove = |unit| set.verifier().unit(unit).deep().run().unwrap();
    let reports: Vec<Report> = set.directory.cutter.units(balance).map(prove).collect();
    assert!(
        reports.len() > 2 && reports.iter().all(|report| report.exhaustive && report.problems.is_empty())
    );
    let values: u64 = reports.iter().map(|report| report.values).sum();
    assert_eq!(u128::from(values), 2 * balance.positions(Variant::English));
    assert!(set.verifier().unit(Unit { balance, parts: [0, 999] }).run().is_err());
}

#[test]
fn many_units_have_the_same_bytes_however_they_are_built() {
    let (cutter, material) = (Cutter::fine(Variant::Pool, 14), "2Mv1K1M");
    let reference = Set::new(cutter, material, &DISTANCES);

    // At the floor nothing stays cached, so that every input is restored from its file.
    let frugal = Set::empty(cutter);
    let builder = frugal.builder(material, &DISTANCES).threads(3);
    let builder = builder.clone().memory(builder.estimate().unwrap().memory_floor as u64);
    let stop_soon = |progress: &Progress| match progress.files_done {
        ..40 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    while let Err(error) = builder.run_with(stop_soon) {
        assert!(matches!(error, BuildError::Stopped), "{error}");
    }
    assert!(frugal.bytes() == reference.bytes());

    let mut random = fastrand::Rng::with_seed(3);
    let lost: Vec<_> =
        frugal.directory.files().unwrap().into_iter().filter(|_| random.u8(..8) == 0).collect();
    lost.iter().for_each(|&(unit, metric)| fs::remove_file(frugal.directory.file(unit, metric)).unwrap());
    assert_eq!(frugal.verifier().run().unwrap().problems.len(), lost.len());
    assert_eq!(frugal.builder(material, &DISTANCES).threads(1).run().unwrap().files, lost.len());
    assert!(frugal.bytes() == reference.bytes());
}

#[test]
fn every_published_digest_is_well_formed() {
    for &variant in Variant::ALL {
        let (text, digests) = (published::text(variant), published::digests(variant));
        assert_eq!(text.lines().next(), Some(Digest::HEADER));
        assert_eq!(digests.len(), text.lines().count() - 1, "{variant}");
        assert!(!digests.is_empty() && digests.values().all(|hex| blake3::Hash::from_hex(hex).is_ok()));
    }
}

#[test]
fn a_full_disk_is_told_from_other_failures() {
    let error = BuildError::writing(Path::new("1Kv1K.0-0.wld"))(std::io::ErrorKind::StorageFull.into());
    assert!(error.to_string().starts_with("the disk is full: 1Kv1K.0-0.wld"));
}
