//! The prober as an engine's search uses it, and the index.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Barrier;

use crownhead::build::Builder;
use crownhead::index::{Balance, Slice, SliceIndex};
use crownhead::probe::MoveLimit;
use crownhead::{Metric, Outcome, Position, Tables, Variant};

use crate::common::{build, position};
use crate::{fixture, fixture_pieces, open_fixture, random_positions};

thread_local! {
    /// The allocations that this thread has made, and the bytes that it holds.
    static HEAP: Cell<(u64, isize)> = const { Cell::new((0, 0)) };
}

struct CountingAllocator;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.set((HEAP.get().0 + 1, HEAP.get().1 + layout.size() as isize));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.set((HEAP.get().0, HEAP.get().1 - layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn solved(variant: Variant, count: usize) -> Vec<(Position, Outcome)> {
    let tables = open_fixture(variant);
    let positions = random_positions(variant, fixture_pieces(variant), 1).take(count);
    positions.map(|position| (position, tables.probe(&position).unwrap())).collect()
}

fn assert_answers(tables: &Tables, truth: &[(Position, Outcome)]) {
    assert!(truth.iter().all(|(position, result)| tables.probe(position).unwrap() == *result));
}

fn at_once(work: impl Fn() + Sync) {
    let barrier = Barrier::new(8);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                barrier.wait();
                work();
            });
        }
    });
}

#[test]
fn many_threads_get_the_answers_from_tables_not_yet_opened() {
    let truth = solved(Variant::English, 1000);
    for cache_bytes in [0, 64 << 10, 1 << 26] {
        let tables =
            Tables::open_with_cache(fixture(Variant::English), Variant::English, cache_bytes).unwrap();
        at_once(|| assert_answers(&tables, &truth));
    }
}

#[test]
fn many_threads_each_get_the_error_of_a_table_that_fails_to_open_until_it_is_mended() {
    let directory = build(Variant::English, 2, &[]);
    let (path, kings) =
        (directory.path().join("english/1Kv1K.0-0.wld"), position(Variant::English, "W:WK1:BK32"));
    std::fs::write(&path, "not a table").unwrap();
    let tables = Tables::open(&directory, Variant::English).unwrap();
    at_once(|| assert!(tables.probe(&kings).unwrap_err().to_string().contains("1Kv1K.0-0.wld")));
    std::fs::remove_file(&path).unwrap();
    at_once(|| assert!(tables.probe(&kings).unwrap_err().is_not_covered()));
    Builder::new(&directory, Variant::English).pieces(2).run().unwrap();
    at_once(|| assert_eq!(tables.probe(&kings).unwrap(), Outcome::Draw));
}

#[test]
fn a_hit_allocates_nothing() {
    for variant in [Variant::English, Variant::Russian, Variant::Canadian] {
        let (truth, tables) = (solved(variant, 5000), open_fixture(variant));
        assert_answers(&tables, &truth);
        let (allocations, warm) = (HEAP.get().0, tables.counters());
        assert_answers(&tables, &truth);
        assert_eq!((HEAP.get().0, tables.counters().misses), (allocations, warm.misses), "{variant}");
        assert!(tables.counters().hits > warm.hits && warm.misses > 0);
    }
}

#[test]
fn a_long_workload_stays_within_the_cache() {
    let tables = Tables::open_with_cache(fixture(Variant::English), Variant::English, 256 << 10).unwrap();
    let positions: Vec<Position> = random_positions(Variant::English, 4, 1).take(1500).collect();
    let workload = || positions.iter().map(|position| tables.dtw(position).unwrap()).collect::<Vec<_>>();
    let truth = workload();
    let held = HEAP.get().1;
    let misses = tables.counters().misses;
    assert!(workload() == truth);
    // The distances are many times the cache, so blocks must have been dropped, and none kept elsewhere.
    assert!(tables.counters().misses > misses + 300);
    assert!(HEAP.get().1 <= held + 4096);
}

#[test]
fn a_batch_gives_the_answers_and_the_errors_of_single_probes() {
    for variant in [Variant::English, Variant::Russian, Variant::Canadian] {
        let tables = open_fixture(variant);
        let mut positions: Vec<Position> =
            random_positions(variant, fixture_pieces(variant) + 1, 4).take(3001).collect();
        positions[100] = Position::start(Variant::Pool);
        let said =
            |answer: Result<Outcome, _>| answer.map_err(|error: crownhead::TableError| error.to_string());
        let single: Vec<_> = positions.iter().map(|position| said(tables.probe(position))).collect();
        assert!(single.iter().any(Result::is_ok) && single.iter().any(Result::is_err));
        assert!(tables.probe_batch(&positions).map(said).eq(single), "{variant}");
    }
}

#[test]
fn a_cache_only_probe_answers_what_has_been_probed() {
    let tables = open_fixture(Variant::English);
    for position in random_positions(Variant::English, 4, 5).take(2000) {
        let result = tables.probe(&position).unwrap();
        assert_eq!(tables.probe_cached(&position), Some(result));
    }
}

#[test]
fn a_cache_only_probe_answers_once_the_tables_are_preloaded() {
    let (truth, tables) = (solved(Variant::English, 5000), open_fixture(Variant::English));
    let quiet = || truth.iter().filter(|(position, _)| !position.must_capture());
    assert!(quiet().all(|(position, _)| tables.probe_cached(position).is_none()));
    for pieces in [3, 4] {
        assert!(tables.preload(pieces).unwrap());
        for (position, result) in quiet() {
            assert_eq!(
                tables.probe_cached(position),
                (position.occupied().len() <= pieces).then_some(*result)
            );
        }
    }
    assert!(truth.iter().all(|(position, result)| tables.probe_cached(position) == Some(*result)));

    let small = Tables::open_with_cache(fixture(Variant::English), Variant::English, 128 << 10).unwrap();
    assert!(!small.preload(4).unwrap());
    assert!(
        truth
            .iter()
            .all(|(position, result)| small.probe_cached(position).is_none_or(|found| found == *result))
    );
}

#[test]
fn a_preload_changes_no_result_whatever_the_size_of_the_cache() {
    for variant in [Variant::English, Variant::International] {
        let truth = solved(variant, 3000);
        let mut fitted = Vec::new();
        for cache_bytes in (0..24).map(|step| (100_000.0 * 1.25f64.powi(step)) as usize) {
            let tables = Tables::open_with_cache(fixture(variant), variant, cache_bytes).unwrap();
            fitted.push(tables.preload(fixture_pieces(variant)).unwrap());
            assert!(truth.iter().all(|(position, result)| tables.probe(position).unwrap() == *result));
        }
        assert!(fitted.is_sorted() && fitted[23], "{fitted:?}");
    }
}

#[test]
fn colours_make_no_difference() {
    for &variant in Variant::ALL {
        let (tables, limit) = (open_fixture(variant), MoveLimit::of(variant));
        for position in random_positions(variant, fixture_pieces(variant), 2).take(1000) {
            let [value, swapped] =
                [position, position.swap_colors()].map(|seen| tables.evaluate(&seen, limit).unwrap());
            assert_eq!(value, swapped, "{position}");
        }
    }
}

#[test]
fn positions_of_any_size_turn_into_indices_and_back() {
    for &variant in Variant::ALL {
        for position in random_positions(variant, 12, 3).take(3000) {
            let index = SliceIndex::new(variant, Slice::of(&position)).unwrap();
            let number = index.index(&position).unwrap();
            assert_eq!(index.index(&position.swap_colors()), Some(number));
            assert!(
                [position, position.swap_colors()].contains(&index.position(number).unwrap()),
                "{position}"
            );
            assert_eq!(index.position(index.size()), None);
        }
    }
}

#[test]
fn a_slice_is_iterated_once_and_agrees_with_its_statistics() {
    let tables = open_fixture(Variant::Italian);
    assert_eq!([Metric::Dtw, Metric::Limit(7)].map(|metric| tables.complete_pieces(metric).unwrap()), [3, 0]);
    for slice in Balance::up_to(3, 3).into_iter().flat_map(Balance::slices) {
        let (stats, mut counts) = (tables.stats(slice, Metric::Dtw).unwrap(), [0; 3]);
        tables.iter_slice(slice).for_each(|item| counts[item.unwrap().1 as usize] += 1);
        assert_eq!(counts, [stats.losses.count, stats.draws, stats.wins.count]);
        assert_eq!(u128::from(stats.positions), slice.positions(Variant::Italian));
        for (side, result) in [(stats.wins, Outcome::Win), (stats.losses, Outcome::Loss)] {
            assert_eq!(side.histogram.iter().sum::<u64>(), side.count);
            let Some((plies, example)) = side.longest else { continue };
            assert_eq!(
                (tables.probe(&example).unwrap(), tables.dtw(&example).unwrap()),
                (result, Some(plies))
            );
        }
    }
}
