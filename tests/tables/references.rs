//! The tables against `data/reference`: every count, position and published figure that they reach.
//!
//! These build small sets. `tools/check_references.sh` checks large ones.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::path::{Path, PathBuf};

use crownhead::build::Builder;
use crownhead::index::{Army, Balance, Slice};
use crownhead::probe::{MoveLimit, SliceStats};
use crownhead::{Metric, Outcome, Position, TableError, Tables, Variant};

use crate::common::position;
use crate::run;

/// The move limit of the `under_limit` column of `english-distances.tsv`.
const REFERENCE_LIMIT: u16 = 12;

type Row = HashMap<String, String>;

fn parse(text: &str, separator: char) -> Vec<Row> {
    let mut lines = text.lines().filter(|line| !line.starts_with('#'));
    let header: Vec<String> = lines.next().unwrap().split(separator).map(str::to_owned).collect();
    lines.map(|line| header.iter().cloned().zip(line.split(separator).map(str::to_owned)).collect()).collect()
}

fn reference(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data/reference").join(path)
}

pub fn rows(file: &str) -> Vec<Row> {
    let text = std::fs::read_to_string(reference(file)).unwrap();
    parse(&text, if file.ends_with(".csv") { ',' } else { '\t' })
}

/// The files in `folder` whose names start with the variant's.
fn files_of(folder: &str, variant: Variant) -> Vec<String> {
    let entries = reference(folder).read_dir().unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names
        .filter(|name| name.starts_with(&format!("{variant}-")))
        .map(|name| format!("{folder}/{name}"))
        .collect()
}

fn slice_of(row: &Row, columns: [&str; 4]) -> Slice {
    let [men, kings, foe_men, foe_kings] = columns.map(|column| row[column].parse().unwrap());
    Slice { mover: Army { men, kings }, foe: Army { men: foe_men, kings: foe_kings } }
}

fn covered<T>(value: Result<T, TableError>) -> Option<T> {
    value.map_err(|error| assert!(error.is_not_covered(), "{error}")).ok()
}

fn text(plies: Option<u16>) -> String {
    plies.map(|plies| plies.to_string()).unwrap_or_default()
}

fn longest(stats: &SliceStats) -> u16 {
    [&stats.wins, &stats.losses].iter().filter_map(|side| Some(side.longest?.0)).max().unwrap_or(0)
}

struct Audit {
    directory: PathBuf,
    tables: Tables,
    /// For each reference, the figures that the tables reach and those that it has.
    reached: BTreeMap<String, (usize, usize)>,
    differences: Vec<String>,
}

impl Audit {
    fn run(directory: &Path, variant: Variant) -> Self {
        let tables = Tables::open(directory, variant).unwrap();
        assert!(!tables.built().unwrap().is_empty(), "{} has no {variant} tables", directory.display());
        let mut audit = Self {
            directory: directory.to_owned(),
            tables,
            reached: BTreeMap::new(),
            differences: Vec::new(),
        };
        audit.counts();
        audit.positions();
        audit.kings_only();
        audit.position_counts();
        match variant {
            Variant::English => audit.english_longest(),
            Variant::International => audit.international_distances(),
            Variant::Killer => audit.longest_wins("published/killer-longest-dtw.tsv"),
            _ => {}
        }
        for (file, (reached, all)) in &audit.reached {
            println!("{variant}: {reached} of the {all} figures in {file} are reached");
        }
        assert!(audit.differences.is_empty(), "{}", audit.differences.join("\n"));
        audit
    }

    /// `found` is `None` where the tables do not reach.
    fn compare<T: PartialEq + Debug>(&mut self, file: &str, what: &str, found: Option<T>, expected: T) {
        let (reached, all) = self.reached.entry(file.to_owned()).or_default();
        *reached += usize::from(found.is_some());
        *all += 1;
        if let Some(found) = found.filter(|found| *found != expected) {
            self.differences.push(format!("{file}: {what} is {found:?} here and {expected:?} there"));
        }
    }

    fn stats(&self, slice: Slice, metric: Metric) -> Option<SliceStats> {
        covered(self.tables.stats(slice, metric))
    }

    fn position(&self, row: &Row) -> Position {
        position(self.tables.variant(), &row["fen"])
    }

    /// The rows of `file` that are about the tables' variant.
    fn own_rows(&self, file: &str) -> Vec<Row> {
        let is_own = |row: &Row| row["variant"].parse::<Variant>().unwrap() == self.tables.variant();
        rows(file).into_iter().filter(is_own).collect()
    }

    fn counts(&mut self) {
        let variant = self.tables.variant();
        let printed = run(&self.directory, &format!("stats --csv --variant {variant}")).says(0, &[]).out;
        let slice_in = |row: &Row| slice_of(row, ["men", "kings", "foe_men", "foe_kings"]);
        let printed = parse(&printed, ',');
        let printed: HashMap<Slice, Row> = printed.into_iter().map(|row| (slice_in(&row), row)).collect();
        for file in files_of("counts", variant) {
            for row in rows(&file) {
                let slice = slice_in(&row);
                let built =
                    [Metric::Dtc, Metric::Dtw].map(|metric| (metric, self.stats(slice, metric).is_some()));
                for (column, expected) in &row {
                    let is_built =
                        built.iter().all(|&(metric, built)| built || !column.contains(metric.name()));
                    let found = printed.get(&slice).filter(|_| is_built).map(|row| &row[column]);
                    self.compare(&file, &format!("{column} of {slice}"), found, expected);
                }
            }
        }
    }

    fn positions(&mut self) {
        let limit = MoveLimit { plies: REFERENCE_LIMIT, clock: 0 };
        for file in files_of("positions", self.tables.variant()) {
            for row in rows(&file) {
                let has_answer = ["result", "value", "mtc"].iter().any(|&column| row.contains_key(column));
                assert!(has_answer, "{file} has no column of answers");
                let position = self.position(&row);
                let tables = &self.tables;
                let name = |outcome: Outcome| outcome.name().to_owned();
                let result = covered(tables.probe(&position));
                let found = [
                    ("result", result.map(name)),
                    ("value", result.map(name)),
                    ("dtw", covered(tables.dtw(&position)).map(text)),
                    ("dtc", covered(tables.dtc(&position)).map(text)),
                    ("under_limit", covered(tables.under_limit(&position, limit)).map(|value| name(value.0))),
                    ("moves", Some(position.legal_moves().len().to_string())),
                ];
                for (column, found) in found.into_iter().filter(|(column, _)| row.contains_key(*column)) {
                    self.compare(&file, &format!("{column} of {position}"), found, row[column].clone());
                }
                // That distance is not exact, so all it shows is that the position is decisive.
                if row.contains_key("mtc") {
                    let is_drawn = result.map(|result| result == Outcome::Draw);
                    self.compare(&file, &format!("whether {position} is drawn"), is_drawn, false);
                }
            }
        }
    }

    fn kings_only(&mut self) {
        let file = "published/kings-only.tsv";
        for row in self.own_rows(file) {
            let strong: Slice = format!("{}K", row["material"].replace('v', "Kv")).parse().unwrap();
            let found =
                self.stats(strong, Metric::Dtw).map(|stats| text(stats.wins.longest.map(|win| win.0)));
            self.compare(
                file,
                &format!("the longest win of {strong}"),
                found,
                row["longest_win_plies"].clone(),
            );
            for (slice, side) in [(strong, "strong"), (strong.reversed(), "weak")] {
                let expected = match &*row[&format!("quiet_draws_{side}_to_move")] {
                    "-" => continue,
                    published => published.parse().unwrap(),
                };
                let is_quiet_draw = |(position, result): &(Position, Outcome)| {
                    *result == Outcome::Draw
                        && !position.must_capture()
                        && !position.with_turn(!position.turn()).must_capture()
                };
                let count =
                    |_| self.tables.iter_slice(slice).map(Result::unwrap).filter(is_quiet_draw).count();
                let found = self.stats(slice, Metric::Wld).map(count);
                self.compare(file, &format!("the number of quiet draws of {slice}"), found, expected);
            }
        }
    }

    fn position_counts(&mut self) {
        let file = "published/position-counts.tsv";
        let variant = self.tables.variant();
        for row in self.own_rows(file) {
            let scope = &row["scope"];
            let numbers: Vec<u8> =
                scope.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u8>).collect();
            let wanted = |&Slice { mover, foe }: &Slice| {
                let [own, other] = [mover, foe].map(|army| army.pieces() as u8);
                match numbers[..] {
                    [pieces, 0] => own + other == pieces,
                    [1, most] => own.max(other) <= most,
                    [first, second] => [own, other] == [first, second],
                    _ => numbers == [mover.men, mover.kings, foe.men, foe.kings],
                }
            };
            let slices = Balance::up_to(12, 12).into_iter().flat_map(Balance::slices).filter(wanted);
            let stored: Option<u64> =
                slices.map(|slice| Some(self.stats(slice, Metric::Wld)?.positions)).sum();
            let unstored = if scope.contains("n v 0") { one_sided(variant, numbers[0].into()) } else { 0 };
            self.compare(file, scope, stored.map(|sum| sum + unstored), row["positions"].parse().unwrap());
        }
    }

    fn english_longest(&mut self) {
        let file = "published/english-longest.tsv";
        for row in rows(file) {
            let material = &row["material"];
            let plies: u16 = row["plies"].parse().unwrap();
            let metric = if row["metric"] == "dtc" { Metric::Dtc } else { Metric::Dtw };
            let balance: Balance = material.replace('C', "M").replace('+', "").parse().unwrap();
            let is_strong_to_move = row["bound"].contains("stronger side to move");
            let of_slices = balance.slices().take(if is_strong_to_move { 1 } else { 2 }).map(|slice| {
                let stats = self.stats(slice, metric)?;
                Some(if metric == Metric::Dtc {
                    longest(&stats)
                } else {
                    stats.wins.longest.map_or(0, |win| win.0)
                })
            });
            let most = of_slices.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max());
            let found = match &*row["fen"] {
                "-" if row["bound"] == "lower bound" => most.map(|most| most.min(plies)),
                "-" => most,
                _ => covered(self.tables.dtw(&self.position(&row))).map(|dtw| dtw.unwrap_or(0)),
            };
            self.compare(file, &format!("the longest {metric} of {material}"), found, plies);
        }
    }

    fn longest_wins(&mut self, file: &str) {
        for row in &self.own_rows(file) {
            let position = self.position(row);
            let plies = Some(row["dtw_plies"].parse().unwrap());
            self.compare(file, &format!("dtw of {position}"), covered(self.tables.dtw(&position)), plies);
            if row["kind"] == "longest_in_slice" {
                let slice = slice_of(row, ["wm", "wk", "bm", "bk"]);
                let found = self.stats(slice, Metric::Dtw).map(|stats| stats.wins.longest.map(|win| win.0));
                self.compare(file, &format!("the longest win of {slice}"), found, plies);
            }
        }
    }

    fn international_distances(&mut self) {
        self.longest_wins("published/international-longest-dtw.tsv");
        let file = "published/international-dtw-histogram.tsv";
        let stats = self.stats("1K1Mv1K1M".parse().unwrap(), Metric::Dtw);
        for row in rows(file) {
            let found = stats.as_ref().map(|stats| match (&*row["value"], row["plies"].parse::<usize>()) {
                ("win", Ok(plies)) => stats.wins.histogram[plies],
                ("loss", Ok(plies)) => stats.losses.histogram[plies],
                _ => stats.draws,
            });
            let what = format!("the count of {} in {}", row["value"], row["plies"]);
            self.compare(file, &what, found, row["positions"].parse().unwrap());
        }
    }
}

/// The placements in which one colour has all the `pieces`, which no table holds.
fn one_sided(variant: Variant, pieces: u64) -> u64 {
    let choose = |n: u64, k: u64| (0..k).fold(1, |product, i| product * (n - i) / (i + 1));
    let squares = variant.board().squares() as u64;
    let row = variant.board().width() as u64 / 2;
    2 * (0..=pieces).map(|men| choose(squares - row, men) * choose(squares - men, pieces - men)).sum::<u64>()
}

/// Builds `pieces` pieces with distances, which must reach all of `in_full` and the variant's own counts.
fn check(variant: Variant, pieces: usize, in_full: &[&str]) {
    let directory = tempfile::tempdir().unwrap();
    let builder = Builder::new(&directory, variant).metrics([Metric::Dtc, Metric::Dtw]);
    builder.clone().pieces(pieces).run().unwrap();
    if variant == Variant::English {
        builder.pieces(4).metrics([Metric::Limit(REFERENCE_LIMIT)]).run().unwrap();
    }
    let audit = Audit::run(directory.path(), variant);
    for file in in_full.iter().copied().chain([&*format!("counts/{variant}-distances.csv")]) {
        let (reached, all) = audit.reached[file];
        assert_eq!(reached, all, "{file}");
    }
}

/// Audits every variant that has a folder in `directory`.
fn check_directory(directory: &Path) {
    let has_folder = |variant: &&Variant| directory.join(variant.to_string()).is_dir();
    let variants: Vec<&Variant> = Variant::ALL.iter().filter(has_folder).collect();
    assert!(!variants.is_empty(), "{} has no variant's folder", directory.display());
    for &variant in variants {
        Audit::run(directory, variant);
    }
}

#[test]
#[ignore = "slow"]
fn english() {
    check(Variant::English, 5, &["positions/english-builddb.tsv", "positions/english-distances.tsv"]);
}

#[test]
fn international() {
    check(Variant::International, 4, &["published/international-dtw-histogram.tsv"]);
}

#[test]
#[ignore = "slow"]
fn canadian() {
    check(Variant::Canadian, 4, &["published/kings-only.tsv"]);
}

#[test]
fn the_other_variants_of_eight_rows() {
    for variant in [
        Variant::Brazilian,
        Variant::Russian,
        Variant::Pool,
        Variant::Italian,
        Variant::Spanish,
        Variant::Czech,
    ] {
        check(variant, 4, &[]);
    }
}

#[test]
#[ignore = "slow"]
fn the_other_variants_of_ten_rows() {
    check(Variant::Killer, 4, &["published/killer-longest-dtw.tsv"]);
    check(Variant::Antidraughts, 4, &[]);
    check(Variant::Breakthrough, 5, &[]);
}

#[test]
#[ignore = "slow"]
fn frisian() {
    check(Variant::Frisian, 4, &[]);
}

#[test]
#[ignore = "tools/check_references.sh runs it"]
fn the_given_directory() {
    let directory = std::env::var_os("CROWNHEAD_REFERENCE_TABLES");
    check_directory(directory.expect("CROWNHEAD_REFERENCE_TABLES names the tables").as_ref());
}

#[test]
#[should_panic = "has no variant's folder"]
fn a_wrong_directory_fails() {
    check_directory(&reference("counts"));
}

#[test]
#[should_panic = "has no pool tables"]
fn a_folder_without_tables_fails() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::create_dir(directory.path().join("pool")).unwrap();
    check_directory(directory.path());
}
