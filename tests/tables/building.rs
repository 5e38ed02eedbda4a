//! Builds give the same bytes however they run, and survive whatever stops them.

use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crownhead::build::{BuildError, Builder};
use crownhead::index::Balance;
use crownhead::verify::{Problem, Verifier};
use crownhead::{Metric, Tables, Variant};

use crate::common::{all_metrics, build, crownhead};
use crate::{Exit, assert_same_files, files, fixture, open_fixture, random_positions, run};

const ENGLISH: Variant = Variant::English;
/// Builds the English results of the fixture, and the metrics that it has besides its short limit.
const BUILD: &str = "build --variant english --pieces 4 --metrics wld,dtc,dtw,limit";

#[track_caller]
fn assert_like_fixture(directory: impl AsRef<Path>) {
    run(&directory, &format!("{BUILD} --move-limit {}", crate::SHORT_LIMIT)).says(0, &[]);
    assert_same_files(directory, fixture(ENGLISH), ENGLISH);
}

fn spawn(directory: &Path, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crownhead"));
    command.args(arguments.split(' ')).env("CROWNHEAD_TABLES", directory);
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn table_files(directory: &Path) -> usize {
    let entries = directory.join("english").read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')).count()
}

#[test]
fn threads_memory_and_kernel_change_no_byte() {
    let directory = tempfile::tempdir().unwrap();
    let floor = Builder::new(&directory, ENGLISH)
        .pieces(4)
        .metrics(all_metrics(ENGLISH))
        .estimate()
        .unwrap()
        .memory_floor;
    let mut command = crownhead(&directory);
    Exit::of(command.env("CROWNHEAD_KERNEL", "portable"), &format!("{BUILD} --threads 5 --memory {floor}"))
        .says(0, &["kernel: portable", "threads: 5", "positions"]);
    assert_like_fixture(&directory);
    Exit::of(crownhead(&directory).env("CROWNHEAD_KERNEL", "mmx"), "build --pieces 2").says(2, &["mmx"]);
}

#[test]
fn a_build_that_is_killed_at_random_moments_carries_on() {
    let (directory, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let mut kills = 0;
    loop {
        let target = table_files(directory.path()) + random.usize(1..12);
        let mut child = spawn(directory.path(), &format!("{BUILD} --threads 1"));
        while child.try_wait().unwrap().is_none() && table_files(directory.path()) < target {
            std::thread::sleep(Duration::from_micros(500));
        }
        std::thread::sleep(Duration::from_micros(random.u64(..3000)));
        child.kill().unwrap();
        if child.wait().unwrap().success() {
            break;
        }
        kills += 1;
        assert!(kills < 200, "the build makes no progress");
        let problems = Verifier::new(&directory, ENGLISH).no_digests().run().unwrap().problems;
        assert!(
            problems
                .iter()
                .all(|problem| matches!(problem, Problem::Missing(_) | Problem::Unfinished { .. })),
            "{problems:?}"
        );
    }
    assert!(kills > 0);
    assert_like_fixture(&directory);
    let names = directory.path().join("english").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().ends_with("partial")).count(), 0);
}

/// A limit on the size of files makes writes fail part of the way through, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_names_the_file_and_loses_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let mut shell = assert_cmd::Command::new("sh");
    shell.args(["-c", r#"trap '' XFSZ; ulimit -f 4; exec "$0" "$@""#, env!("CARGO_BIN_EXE_crownhead")]);
    Exit::of(shell.env("CROWNHEAD_TABLES", directory.path()), BUILD).says(1, &[".0-0."]);
    assert!(table_files(directory.path()) > 0);
    run(&directory, BUILD).says(0, &[]);
    assert_like_fixture(&directory);
}

#[test]
fn a_second_build_is_refused_and_probing_meanwhile_is_safe() {
    let (directory, truth) = (tempfile::tempdir().unwrap(), open_fixture(ENGLISH));
    let (tables, mut positions) =
        (Tables::open(&directory, ENGLISH).unwrap(), random_positions(ENGLISH, 4, 6));
    let (builder, mut answered) = (Builder::new(&directory, ENGLISH).pieces(4), 0);
    let meanwhile = |progress: &crownhead::build::Progress| {
        if progress.files_done < progress.files {
            assert!(matches!(builder.run(), Err(BuildError::Locked(_))));
        }
        for position in positions.by_ref().take(50) {
            let found = tables.probe(&position).map_err(|error| assert!(error.is_not_covered(), "{error}"));
            assert!(found.is_err() || found.ok() == truth.probe(&position).ok());
            answered += usize::from(found.is_ok());
        }
        ControlFlow::Continue(())
    };
    builder.run_with(meanwhile).unwrap();
    assert!(answered > 0);
}

#[test]
fn probes_that_build_at_the_same_time_all_answer() {
    let directory = tempfile::tempdir().unwrap();
    let children = [(); 4].map(|()| spawn(directory.path(), "probe --variant english W:W29,30:B7"));
    for ended in children.map(|child| child.wait_with_output().unwrap()) {
        assert!(ended.status.success(), "{ended:?}");
    }
    run(&directory, "verify").says(0, &[]);
}

#[test]
fn metrics_and_pieces_can_be_added_later_and_nothing_is_built_twice() {
    let directory = build(ENGLISH, 2, &[]);
    let smallest = directory.path().join("english/1Kv1K.0-0.wld");
    let written = smallest.metadata().unwrap().modified().unwrap();
    for flags in
        ["--material 2Kv1M --metrics limit", "--pieces 3 --metrics dtw", "--pieces 3 --metrics dtc,limit"]
    {
        run(&directory, &format!("build {flags}")).says(0, &["built"]);
    }
    run(&directory, "build --pieces 3 --metrics dtc").says(0, &["already"]);
    assert_eq!(smallest.metadata().unwrap().modified().unwrap(), written);
    assert_same_files(&directory, build(ENGLISH, 3, &all_metrics(ENGLISH)), ENGLISH);
}

/// Each later build has to work out the wins that the earlier files leave out. In Antidraughts some have no move.
#[test]
fn dtw_is_the_same_when_each_balance_is_built_on_the_files_of_the_others() {
    for variant in [Variant::Antidraughts, Variant::Russian, Variant::Breakthrough] {
        let [at_once, in_turn] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let builder = |tables| Builder::new(tables, variant).metrics([Metric::Dtw]);
        let all = builder(&at_once).material("2Mv1M".parse().unwrap());
        all.run().unwrap();
        for balance in all.balances().unwrap() {
            builder(&in_turn).material(balance).run().unwrap();
        }
        assert_same_files(&in_turn, &at_once, variant);
    }
}

#[test]
fn a_selection_builds_what_it_needs_and_no_more() {
    let built = |flags: &str| {
        let directory = tempfile::tempdir().unwrap();
        run(&directory, &format!("build {flags}")).says(0, &[]);
        let tables = Tables::open(&directory, ENGLISH).unwrap().built().unwrap();
        assert!(tables.iter().all(|&(_, metric)| metric == Metric::Wld));
        tables.iter().map(|(balance, _)| balance.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(built("--material 1Mv2K"), ["1Kv1K", "1Mv1K", "2Kv1K", "2Kv1M"]);
    assert_eq!(built("--pieces 4 --per-side 1"), ["1Kv1K", "1Mv1K", "1Mv1M"]);
}

#[test]
fn a_dry_run_gives_the_costs_of_up_to_12_pieces_and_writes_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let costs = ["positions", "memory", "scratch", "disk", "time"];
    run(&directory, "build --dry-run --pieces 12").says(0, &costs);
    let positions: u128 = Balance::up_to(8, 4).iter().map(|balance| balance.positions(ENGLISH)).sum();
    // The published count of the 8-piece database.
    assert_eq!(positions, 132_537_738_625);
    run(&directory, "build --dry-run --pieces 8 --per-side 4").says(0, &["132,537,738,625"]);
    assert_eq!(directory.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_build_that_cannot_fit_is_refused_with_the_figure_needed() {
    let directory = build(ENGLISH, 2, &[]);
    let before = files(&directory, ENGLISH);
    let refused = run(&directory, "build --pieces 3 --memory 1M").says(1, &["needs", "of memory"]);
    run(&directory, "build --material 6Kv6K").says(1, &["needs"]);
    assert!(files(&directory, ENGLISH) == before);
    let needed = refused.err.split_once("needs ").unwrap().1.split_once(" of").unwrap().0;
    run(&directory, &format!("build --pieces 3 --memory {}", needed.replace(' ', ""))).says(0, &[]);
}

#[test]
fn a_dry_run_plans_for_the_machine_that_it_is_given() {
    let directory = tempfile::tempdir().unwrap();
    let plan = |flags: &str| -> serde_json::Value {
        serde_json::from_str(
            &run(&directory, &format!("build --pieces 7 --dry-run --json {flags}")).says(0, &[]).out,
        )
        .unwrap()
    };
    let number = |flags: &str, field: &str| plan(flags)[field].as_f64().unwrap();
    assert!(
        number("--threads 64 --memory 1T", "seconds") < number("--threads 2 --memory 1T", "seconds") / 16.0
    );
    assert!(number("--memory 1G", "seconds") > number("--memory 1T", "seconds"));
    assert!(number("--layout compact", "disk_bytes") < number("", "disk_bytes") / 2.0);
    assert!(number("--layout compact", "scratch_bytes") > number("", "scratch_bytes"));
    assert!(number("--memory 1G", "scratch_advised_bytes") > 1e8);
    assert_eq!(number("--memory 1T", "scratch_advised_bytes"), 0.0);
    assert!(number("", "memory_advised_bytes") > number("", "memory_floor_bytes"));
    assert_eq!(directory.path().read_dir().unwrap().count(), 0);
}

#[test]
fn the_sets_of_top_engines_fit_a_desktop() {
    let directory = tempfile::tempdir().unwrap();
    for (variant, pieces, per_side, gibibytes) in [
        (ENGLISH, 8, 4, 1),
        (ENGLISH, 10, 5, 18),
        (Variant::International, 8, 5, 18),
        (Variant::Canadian, 6, 5, 18),
    ] {
        let builder = Builder::new(&directory, variant).pieces(pieces).per_side(per_side);
        assert!(builder.estimate().unwrap().memory_floor <= gibibytes << 30, "{variant} {pieces}");
    }
}

#[test]
fn a_refusal_names_the_largest_set_that_fits() {
    let directory = tempfile::tempdir().unwrap();
    let refusal =
        run(&directory, "build --pieces 7 --memory 100M").says(1, &["the largest set that fits is"]).err;
    let flags = refusal.split_once("fits is").unwrap().1;
    assert_eq!(run(&directory, &format!("build {flags} --memory 100M --dry-run")).err, "");
}

#[test]
fn scratch_goes_where_it_is_told_and_is_gone_at_the_end() {
    let [directory, scratch] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let place = scratch.path().join("new");
    Builder::new(&directory, ENGLISH)
        .pieces(3)
        .scratch(&place)
        .run_with(|_| {
            assert_eq!(place.read_dir().unwrap().count(), 1);
            std::ops::ControlFlow::Continue(())
        })
        .unwrap();
    assert_eq!(place.read_dir().unwrap().count(), 0);
}
