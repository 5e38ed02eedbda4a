//! The bounds on what probes keep, which take a finer cut than the format's to reach.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use super::Tables;
use crate::build::{Builder, Layout};
use crate::codec::spans::BLOCK_BYTES;
use crate::game::{Outcome, Position, Variant};
use crate::index::Cutter;
use crate::store::Directory;

/// A set of many files in `tables`, and a spread of its positions with their results.
fn many_files(tables: &tempfile::TempDir) -> (Builder, Vec<(Position, Outcome)>) {
    let mut builder = Builder::new(tables, Variant::English).material("1K1Mv1K1M".parse().unwrap());
    builder.directory = Directory::with_cutter(tables.path(), Cutter::fine(Variant::English, 15));
    assert!(builder.run().unwrap().files > 20);
    let reader = Tables::in_directory(builder.directory.clone(), 0);
    let mut truth: Vec<_> =
        reader.iter_slice("1K1Mv1K1M".parse().unwrap()).step_by(997).map(Result::unwrap).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut truth);
    (builder, truth)
}

fn assert_answers(tables: &Tables, truth: &[(Position, Outcome)]) {
    assert!(truth.iter().all(|(position, result)| tables.probe(position).unwrap() == *result));
}

#[test]
#[cfg(target_os = "linux")]
fn a_set_with_more_files_than_may_be_mapped_is_probed_to_the_end() {
    let directory = tempfile::tempdir().unwrap();
    let (builder, truth) = many_files(&directory);
    let mappings = || {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        maps.lines().filter(|line| line.contains(directory.path().to_str().unwrap())).count()
    };
    let mut tables = Tables::in_directory(builder.directory, 0);
    tables.files.most_mapped = 4;
    assert_answers(&tables, &truth);
    assert!((1..=5).contains(&mappings()), "{}", mappings());
    // Files are closed while other threads are reading them.
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| assert_answers(&tables, &truth)))));
    drop(tables);
    assert_eq!(mappings(), 0);
}

#[test]
fn the_models_of_the_compact_layout_stay_within_the_cache() {
    let directory = tempfile::tempdir().unwrap();
    let (builder, truth) = many_files(&directory);
    builder.repack(Layout::Compact).unwrap();
    let kept = |cache_bytes| {
        let tables = Tables::in_directory(builder.directory.clone(), cache_bytes);
        assert_answers(&tables, &truth);
        tables.cache.decoders()
    };
    let (all, all_bytes) = kept(1 << 30);
    let (some, bytes) = kept(all_bytes / 8 * 9);
    assert!(some < all && bytes <= all_bytes / 8 * 7, "{some} of {all}, in {bytes} of {all_bytes} bytes");
}

#[test]
fn sketches_and_expansions_change_no_result_where_threats_are_left_out() {
    for (variant, material) in [(Variant::English, "1K1Mv1K1M"), (Variant::Pool, "2Kv2M")] {
        let directory = tempfile::tempdir().unwrap();
        let mut builder = Builder::new(&directory, variant).material(material.parse().unwrap());
        builder.directory = Directory::with_cutter(directory.path(), Cutter::fine(variant, 12));
        let file_bytes = builder.run().unwrap().bytes as usize;
        let mapped = Tables::in_directory(builder.directory.clone(), 0);
        let truth: Vec<_> =
            mapped.iter_slice(material.parse().unwrap()).step_by(31).map(Result::unwrap).collect();
        let (positions, results): (Vec<_>, Vec<_>) = truth.iter().copied().unzip();
        for quarters in [3, 5, 6, 40] {
            let tables = Tables::in_directory(builder.directory.clone(), file_bytes * quarters / 4);
            assert_eq!(tables.preload(4).unwrap(), quarters > 4);
            assert_answers(&tables, &truth);
            assert!(tables.probe_batch(&positions).map(Result::unwrap).eq(results.iter().copied()));
        }
    }
}

/// A cache that has room for all files of [`two_large_files`] but those two, and for their indexes.
const SMALL_CACHE: usize = 40 << 10;

/// A set in `tables`, and the paths of its last two files.
fn two_large_files(tables: &tempfile::TempDir) -> [PathBuf; 2] {
    Builder::new(tables, Variant::English).material("1K1Mv1K1M".parse().unwrap()).run().unwrap();
    ["1K1Mv2K", "1K1Mv1K1M"].map(|balance| tables.path().join(format!("english/{balance}.0-0.wld")))
}

#[test]
fn a_preloaded_index_gives_no_wrong_value_when_its_file_changes() {
    let directory = tempfile::tempdir().unwrap();
    let indexed = two_large_files(&directory);
    let tables = Tables::open_with_cache(&directory, Variant::English, SMALL_CACHE).unwrap();
    let positions = tables.iter_slice("1K1Mv1K1M".parse().unwrap()).step_by(997);
    let truth: Vec<_> = positions.map(Result::unwrap).collect();
    assert!(!tables.preload(4).unwrap());
    for (unit, metric) in tables.directory().files().unwrap() {
        let guard = tables.readers.enter();
        let stored = &tables.files.get(unit, metric, &guard).unwrap().results[0];
        assert!(stored.has_index_in_memory());
        assert_eq!(stored.is_in_memory(), !indexed.iter().any(|path| path == stored.path()));
    }
    assert_answers(&tables, &truth);
    assert!(!tables.preload(4).unwrap());
    assert_answers(&tables, &truth);

    let sound: Vec<_> = indexed.iter().map(|path| fs::read(path).unwrap()).collect();
    let overwrite =
        |path, bytes: &[u8]| File::options().write(true).open(path).unwrap().write_all(bytes).unwrap();
    for (path, bytes) in indexed.iter().zip(&sound) {
        // Each block is sound, and lies where the one before it did.
        let mut moved = bytes.clone();
        moved[BLOCK_BYTES..].rotate_left(BLOCK_BYTES);
        overwrite(path, &moved);
    }
    let answers: Vec<_> = truth.iter().map(|(position, _)| tables.probe(position).ok()).collect();
    assert!(answers.contains(&None));
    assert!(
        answers.iter().zip(&truth).all(|(answer, (_, result))| answer.is_none_or(|answer| answer == *result))
    );
    indexed.iter().zip(&sound).for_each(|(path, bytes)| overwrite(path, bytes));
    assert_answers(&tables, &truth);
}

#[test]
fn a_damaged_file_that_would_not_fit_fails_no_preload() {
    let directory = tempfile::tempdir().unwrap();
    let [_, last] = two_large_files(&directory);
    fs::write(last, "not a table").unwrap();
    let preload =
        |cache_bytes| Tables::open_with_cache(&directory, Variant::English, cache_bytes).unwrap().preload(4);
    assert!(!preload(SMALL_CACHE).unwrap());
    assert!(preload(1 << 30).is_err());
}
