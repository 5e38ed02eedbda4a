//! Files that change under a running reader give the right value or an error, and are used again once they are whole.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
#[cfg(unix)]
use std::{fs, io::BufRead, io::BufReader, process::Command, process::Stdio};

use crownhead::build::{Builder, Layout};
use crownhead::probe::{Evaluation, MoveLimit};
use crownhead::{Position, Tables, Variant};

use crate::common::build;
use crate::{copied, files, released};

/// Writes into a file where it lies. It is never cut short, which only the command outlives.
fn overwrite(path: &Path, at: usize, bytes: &[u8]) {
    let mut file = File::options().write(true).open(path).unwrap();
    file.seek(SeekFrom::Start(at as u64)).unwrap();
    file.write_all(bytes).unwrap();
}

/// Open tables that keep nothing decoded, and what they said of some positions while they were sound.
struct Reader {
    tables: Tables,
    truth: Vec<(Position, Evaluation)>,
}

impl Reader {
    fn new(directory: impl AsRef<Path>, variant: Variant, material: &str, step: usize) -> Self {
        let tables = Tables::open_with_cache(&directory, variant, 0).unwrap();
        let cached = Tables::open(&directory, variant).unwrap();
        let balance: crownhead::index::Balance = material.parse().unwrap();
        let positions = balance.slices().flat_map(|slice| cached.iter_slice(slice).step_by(step));
        let positions: Vec<Position> = positions.map(|item| item.unwrap().0).collect();
        let evaluated = |position| (position, tables.evaluate(&position, MoveLimit::of(variant)).unwrap());
        Self { truth: positions.into_iter().map(evaluated).collect(), tables }
    }

    /// Asserts that no answer is wrong, and counts the errors.
    #[track_caller]
    fn errors(&self) -> usize {
        let limit = MoveLimit::of(self.tables.variant());
        let answers =
            self.truth.iter().map(|(position, truth)| (self.tables.evaluate(position, limit), truth));
        answers
            .filter(|(found, truth)| found.as_ref().map(|found| assert_eq!(found, *truth)).is_err())
            .count()
    }
}

#[test]
fn no_byte_that_changes_in_an_open_file_gives_a_wrong_value() {
    let english = (Variant::English, "1Mv1K", 397, 3);
    let russian = (Variant::Russian, "1K1Mv2K", 59_999, 211);
    for (version, (variant, material, position_step, byte_step)) in
        [(1, english), (2, english), (1, russian), (2, russian)]
    {
        let directory = copied(released(version), variant);
        let reader = Reader::new(&directory, variant, material, position_step);
        let mut errors = 0;
        for (name, bytes) in
            files(&directory, variant).into_iter().filter(|(name, _)| name.starts_with(material))
        {
            let path = directory.path().join(variant.to_string()).join(name);
            for at in (0..bytes.len()).filter(|at| *at < 160 || at % byte_step == 0) {
                overwrite(&path, at, &[bytes[at] ^ 1 << (at % 3)]);
                errors += reader.errors();
                overwrite(&path, at, &bytes[at..=at]);
                assert_eq!(reader.errors(), 0);
            }
        }
        assert!(errors > 0);
    }
}

#[test]
fn other_files_written_over_open_ones_give_no_wrong_value() {
    // The two games have nearly the same results, and so files of nearly the same shape.
    let [fast, other_game] = [Variant::Brazilian, Variant::Pool].map(|variant| build(variant, 4, &[]));
    let compact = copied(&fast, Variant::Brazilian);
    Builder::new(&compact, Variant::Brazilian)
        .material("1K1Mv2K".parse().unwrap())
        .repack(Layout::Compact)
        .unwrap();
    let sets = [
        files(&fast, Variant::Brazilian),
        files(&compact, Variant::Brazilian),
        files(&other_game, Variant::Pool),
    ];
    for (old, new) in [(0, 1), (1, 0), (0, 2), (1, 2)] {
        let directory = copied([&fast, &compact][old], Variant::Brazilian);
        let reader = Reader::new(&directory, Variant::Brazilian, "1K1Mv2K", 4999);
        for (name, bytes) in &sets[new] {
            overwrite(&directory.path().join("brazilian").join(name), 0, bytes);
        }
        let errors = reader.errors();
        assert!(errors > 0 || new != 2);
    }
}

#[test]
#[cfg(unix)]
fn a_damaged_file_that_is_built_again_is_used() {
    let directory = build(Variant::English, 3, &[]);
    let reader = Reader::new(&directory, Variant::English, "2Mv1M", 7);
    let path = directory.path().join("english/2Mv1M.0-0.wld");
    overwrite(&path, fs::read(&path).unwrap().len() - 1, &[0x5A]);
    assert!(reader.errors() > 0);
    fs::remove_file(&path).unwrap();
    Builder::new(&directory, Variant::English).pieces(3).run().unwrap();
    assert_eq!(reader.errors(), 0);
}

#[test]
#[cfg(unix)]
fn the_command_names_a_file_that_is_cut_short_under_it() {
    let directory = build(Variant::English, 3, &[]);
    let path = directory.path().join("english/2Mv1M.0-0.wld");
    let mut command = Command::new(env!("CARGO_BIN_EXE_crownhead"));
    command
        .args(["probe", "--variant", "english", "--json", "--file", "-", "--tables"])
        .arg(directory.path());
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |fen| {
        writeln!(input, "{fen}").unwrap();
        answers.next().map(Result::unwrap)
    };
    let answer = ask("W:W29,30:B7").unwrap();
    assert!(answer.contains(r#""result":"win""#), "{answer}");

    // Writing a file anew cuts it to nothing first, and here leaves it shorter.
    let compact = copied(&directory, Variant::English);
    Builder::new(&compact, Variant::English).repack(Layout::Compact).unwrap();
    fs::copy(compact.path().join("english/2Mv1M.0-0.wld"), &path).unwrap();
    assert_eq!(ask("W:W29,30:B7"), Some(answer));

    assert!(ask("W:W29:B7").is_some());
    fs::write(directory.path().join("english/1Mv1M.0-0.wld"), "").unwrap();
    assert_eq!(ask("W:W29:B7"), None);
    let output = child.wait_with_output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && message.contains("1Mv1M.0-0.wld") && message.contains("cut short"),
        "{message}"
    );
}
