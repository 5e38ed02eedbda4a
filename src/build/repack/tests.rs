//! What needs a finer cut than the format's, or files that no writer would make.

use std::fs;

use super::Layout;
use crate::build::{BuildError, Builder};
use crate::codec::model::{Outline, StoredCells, encode};
use crate::codec::spans::PAYLOAD_BYTES;
use crate::codec::{Blocks, Coding};
use crate::game::{Outcome, Variant};
use crate::index::{Balance, Cutter, SliceIndex, Unit};
use crate::probe::Tables;
use crate::store::{Directory, Metric, NewSection, TableError};

fn built(tables: &tempfile::TempDir, cutter: Cutter, balance: Balance) -> Builder {
    let mut builder = Builder::new(tables, cutter.variant).material(balance);
    builder.directory = Directory::with_cutter(tables.path(), cutter);
    builder.run().unwrap();
    builder
}

/// The results of a spread of the positions of `balance`.
fn probes(builder: &Builder, balance: Balance, step: usize) -> Vec<Result<Outcome, TableError>> {
    let tables = Tables::in_directory(builder.directory.clone(), 1 << 20);
    let indices = balance.slices().filter_map(|slice| SliceIndex::new(tables.variant(), slice));
    let positions =
        indices.flat_map(|index| (0..index.size()).step_by(step).filter_map(move |at| index.position(at)));
    positions.map(|position| tables.probe(&position)).collect()
}

fn forge(directory: &Directory, unit: Unit, change: impl FnOnce(&mut [NewSection])) {
    crate::store::forge(directory, unit, Metric::Wld, change);
}

#[test]
fn balances_of_many_units_are_right_at_every_stage() {
    // The last of these leaves its threats out of the fast layout.
    for (cutter, material) in [
        (Cutter::fine(Variant::English, 17), "1K1Mv1K1M"),
        (Cutter::oversizing(Variant::English, 17), "1K1Mv2K"),
        (Cutter::fine(Variant::Russian, 17), "1K2Mv1K"),
        (Cutter::fine(Variant::Pool, 15), "2Mv1K1M"),
    ] {
        let tables = tempfile::tempdir().unwrap();
        let balance = material.parse().unwrap();
        let builder = built(&tables, cutter, balance).threads(2);
        let units: Vec<Unit> = builder.directory.cutter.units(balance).collect();
        assert!(units.len() > 3);
        let bytes = || -> Vec<_> {
            units.iter().map(|&unit| fs::read(builder.directory.file(unit, Metric::Wld)).unwrap()).collect()
        };
        let results =
            || -> Vec<_> { probes(&builder, balance, 61).into_iter().map(Result::unwrap).collect() };
        let first_bytes = bytes();
        let expected = results();
        for (layout, stop) in [(Layout::Compact, 2), (Layout::Compact, usize::MAX), (Layout::Fast, 12)] {
            let stopped = builder.repack_with(layout, |progress| match progress.files_done < stop {
                true => std::ops::ControlFlow::Continue(()),
                false => std::ops::ControlFlow::Break(()),
            });
            assert!(matches!(stopped, Ok(_) | Err(BuildError::Stopped)));
            assert!(results() == expected);
        }
        builder.repack(Layout::Fast).unwrap();
        assert!(bytes() == first_bytes);
    }
}

#[test]
fn a_file_that_leaves_out_both_sides_is_malformed() {
    let tables = tempfile::tempdir().unwrap();
    let balance = "1K1Mv2K".parse().unwrap();
    let builder = built(&tables, Cutter::new(Variant::English), balance);
    forge(&builder.directory, Unit { balance, parts: [0, 0] }, |sections| {
        for section in sections {
            section.coded =
                encode::left_out(Outline { stored_cells: StoredCells::Nothing, best: Outcome::Win });
        }
    });
    assert!(
        probes(&builder, balance, 997).iter().any(|result| matches!(result, Err(TableError::Damaged { .. })))
    );
    assert!(matches!(builder.repack(Layout::Fast), Err(BuildError::Table(TableError::Damaged { .. }))));
}

#[test]
fn a_side_that_does_not_follow_from_its_moves_is_not_left_out() {
    let tables = tempfile::tempdir().unwrap();
    let balance = "1K1Mv2K".parse().unwrap();
    let builder = built(&tables, Cutter::new(Variant::English), balance);
    let unit = Unit { balance, parts: [0, 0] };
    forge(&builder.directory, unit, |sections| {
        // The stream of wins has one byte: a background of 1, and no exception.
        let mut all_wins = [0xFF; PAYLOAD_BYTES];
        all_wins[0] = 2;
        let old = std::mem::take(&mut sections[0].coded.blocks);
        (0..old.len()).for_each(|_| sections[0].coded.blocks.push(&all_wins));
    });
    let before = fs::read(builder.directory.file(unit, Metric::Wld)).unwrap();
    assert!(matches!(builder.repack_balance(balance, Layout::Compact), Err(BuildError::ReadBack(_))));
    assert!(fs::read(builder.directory.file(unit, Metric::Wld)).unwrap() == before);
}

#[test]
fn nonsense_under_valid_checksums_never_panics() {
    let tables = tempfile::tempdir().unwrap();
    let balance = "1K1Mv1K1M".parse().unwrap();
    let builder = built(&tables, Cutter::new(Variant::English), balance);
    let unit = Unit { balance, parts: [0, 0] };
    builder.repack_balance(balance, Layout::Compact).unwrap();
    let path = builder.directory.file(unit, Metric::Wld);
    let mut random = fastrand::Rng::with_seed(4);
    let sound = fs::read(&path).unwrap();
    let mut refused = 0;
    for round in 0..60 {
        fs::write(&path, &sound).unwrap();
        forge(&builder.directory, unit, |sections| {
            let section = &mut sections[0].coded;
            assert_eq!(section.coding, Coding::Model);
            let mut groups: Vec<Vec<u8>> = section.blocks.iter().map(|(group, _)| group.to_vec()).collect();
            let bytes = if round % 2 == 0 { &mut section.shared } else { &mut groups[0] };
            let at = if round < 50 { round / 2 } else { random.usize(..bytes.len()) };
            match round % 5 {
                0 => bytes.truncate(at),
                1 => bytes[at..].fill(0xFF),
                2 => random.fill(&mut bytes[at..]),
                _ => bytes[at] = random.u8(..),
            }
            section.blocks = Blocks::default();
            groups.iter().for_each(|group| section.blocks.push(group));
        });
        refused += usize::from(probes(&builder, balance, 9973).iter().any(Result::is_err));
    }
    assert!(refused > 0);
}

#[test]
fn only_large_slices_without_flying_kings_have_shots() {
    /// The place of that choice among a section's shared bytes.
    const SITUATIONS_AT: usize = 3;
    for (cutter, has_shots) in [
        (Cutter::new(Variant::English), false),
        (Cutter::fine(Variant::English, 18), true),
        (Cutter::fine(Variant::Russian, 18), false),
    ] {
        let tables = tempfile::tempdir().unwrap();
        let balance = "1K1Mv1K1M".parse().unwrap();
        let builder = built(&tables, cutter, balance);
        builder.repack_balance(balance, Layout::Compact).unwrap();
        let mut choices = Vec::new();
        for unit in cutter.units(balance) {
            forge(&builder.directory, unit, |sections| {
                let modelled = sections
                    .iter_mut()
                    .map(|section| &mut section.coded)
                    .filter(|section| section.coding == Coding::Model);
                let bytes = modelled.filter_map(|section| section.shared.get_mut(SITUATIONS_AT));
                choices.extend(bytes.map(|byte| std::mem::replace(byte, 1)));
            });
        }
        assert!(!choices.is_empty() && choices.iter().all(|&choice| choice == u8::from(has_shots)));
        if cutter.variant.rules().flying_kings {
            assert!(probes(&builder, balance, 997).iter().any(Result::is_err));
        }
    }
}
