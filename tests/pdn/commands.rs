//! What the commands make of files, and what they say about them.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::tempdir;

use crate::common::crownhead;

const GOOD_GAME: &str = "[Event \"good\"]\n[FEN \"W:W9:B6\"]\n1. 9x2 *\n\n";

struct Ran {
    status: i32,
    objects: Vec<Value>,
    messages: String,
}

fn run(command: &mut assert_cmd::Command, arguments: &str, input: impl Into<Vec<u8>>) -> Ran {
    let output = command.args(arguments.split(' ')).write_stdin(input).output().unwrap();
    Ran {
        status: output.status.code().unwrap(),
        objects: output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect(),
        messages: String::from_utf8(output.stderr).unwrap(),
    }
}

fn spawn(tables: &Path, arguments: &str) -> std::process::Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crownhead"));
    command.env_remove("CROWNHEAD_VARIANT").env("CROWNHEAD_TABLES", tables).current_dir(tables);
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

#[test]
fn the_clock_of_a_fen_counts_unless_one_is_given() {
    let tables = tempdir().unwrap();
    let under_limit = |flags: &str| {
        let ran = run(
            &mut crownhead(&tables),
            &format!("probe --json --file -{flags}"),
            "W:WK14,K15:BK1:H79:F60\n",
        );
        ran.objects[0]["under_limit"].clone()
    };
    assert_eq!([under_limit(""), under_limit(" --clock 0")], ["draw", "win"]);
}

#[test]
fn an_overruled_game_type_is_reported_once_and_json_names_the_variant() {
    let tables = tempdir().unwrap();
    for arguments in ["probe --json --file -", "annotate --json -"] {
        let games = "[GameType \"25\"]\n[FEN \"W:WK29:B7\"]\n*\n".repeat(2);
        let ran = run(crownhead(&tables).env("CROWNHEAD_VARIANT", "pool"), arguments, games);
        assert_eq!((ran.status, &ran.objects[1]["variant"]), (0, &"pool".into()));
        assert_eq!(ran.messages.matches("is russian, but").count(), 1, "{}", ran.messages);
    }
}

#[test]
fn annotate_takes_an_encoding_and_suggests_a_variant() {
    let tables = tempdir().unwrap();
    let game = b"[Event \"\xc8\"]\n1. c3-d4 f6-e5 2. d4:f6 g7:e5 3. e3-d4 e5:c3 *";
    let backward_capture = b"\n[FEN \"W:W18:B22\"]\n1. d4:b2 *";
    let arguments = "annotate --json --no-build --seconds 0 --encoding cp1251 -";
    let ran = run(&mut crownhead(&tables), arguments, [&game[..], backward_capture].concat());
    assert_eq!(ran.objects[0]["event"], "И");
    assert!(ran.messages.contains("--variant russian"), "{}", ran.messages);
}

#[test]
fn annotate_keeps_finished_games() {
    let tables = tempdir().unwrap();
    for (bad_game, kept) in [("1. 11-51 *\n", 2), ("1. 33-28 *\n", 1)] {
        let games = [GOOD_GAME, bad_game, GOOD_GAME].concat();
        let ran = run(
            crownhead(&tables).current_dir(&tables),
            "annotate --no-build --seconds 0 - -o out.pdn",
            games,
        );
        let written = fs::read_to_string(tables.path().join("out.pdn")).unwrap();
        assert_eq!((ran.status, written.matches("good").count()), (2, kept), "{}", ran.messages);
    }
}

#[test]
fn a_killed_annotate_leaves_no_file() {
    let folder = tempdir().unwrap();
    let mut child = spawn(folder.path(), "annotate --json --no-build --seconds 0 - -o out.pdn");
    child.stdin.as_mut().unwrap().write_all(GOOD_GAME.as_bytes()).unwrap();
    assert!(BufReader::new(child.stdout.as_mut().unwrap()).lines().next().is_some());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_command_says_when_it_waits_for_another_build() {
    for arguments in ["probe W:W29:B4", "solve W:W29:B4"] {
        let tables = tempdir().unwrap();
        fs::create_dir(tables.path().join("english")).unwrap();
        let lock = File::create(tables.path().join("english/.lock")).unwrap();
        lock.lock().unwrap();
        let mut child = spawn(tables.path(), arguments);
        let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(messages.any(|line| line.unwrap().starts_with("Waiting for another build")));
        drop(lock);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_build_that_fails_leaves_only_its_own_position_unanswered() {
    let tables = tempdir().unwrap();
    crownhead(&tables).args(["build", "--pieces", "2"]).assert().success();
    // Unlike permissions, a directory in the lock's place stops every user from writing.
    let lock = tables.path().join("english/.lock");
    fs::remove_file(&lock).unwrap();
    fs::create_dir(&lock).unwrap();
    let ran = run(&mut crownhead(&tables), "probe --json W:W29,30:B7 W:WK29:BK4", "");
    assert!(ran.objects[0]["result"] == "unknown" && ran.objects[1]["result"].as_str().unwrap() != "unknown");
    assert!(ran.status == 1 && ran.messages.contains("the build failed"), "{}", ran.messages);
}
