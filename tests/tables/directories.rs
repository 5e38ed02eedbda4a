//! One set in several directories, and tables that are symbolic links.

use std::fs;
use std::path::Path;

use crownhead::{Directories, Outcome, Tables, Variant};

use crate::common::{build, crownhead, position};
use crate::{Exit, files, run};

const ENGLISH: Variant = Variant::English;

fn run_in(directories: &[&Path], arguments: &str) -> Exit {
    let mut command = crownhead("");
    directories.iter().for_each(|path| _ = command.arg("--tables").arg(path));
    Exit::of(&mut command, arguments)
}

#[test]
fn several_directories_are_read_as_one_and_the_first_is_written() {
    let (small, parent) = (build(ENGLISH, 2, &[]), tempfile::tempdir().unwrap());
    let large = parent.path().join("it's large");
    let both = [&*large, small.path()];
    let before = files(&small, ENGLISH);
    run_in(&both, "build --pieces 3").says(0, &["6 new files"]);
    assert!(files(&small, ENGLISH) == before);
    run_in(&both, "verify --deep").says(0, &["files    9 of"]);
    run_in(&[small.path(), &large.join("english")], "verify").says(0, &["files    9 of"]);
    run(&large, "verify").says(1, &["1Kv1K.0-0.wld is missing"]);

    let list = std::env::join_paths(both).unwrap();
    run(&list, "probe --no-build W:W29,30:B7").says(0, &["win"]);
    assert_eq!(run(&list, "tables --json").json()[0]["pieces"], 3);
    assert_eq!(Directories::from_list(&list), Directories::new(both));
    let tables = Tables::open(Directories::new(both), ENGLISH).unwrap();
    assert_eq!(tables.probe(&position(ENGLISH, "W:W29,30:B7")).unwrap(), Outcome::Win);
    // On Windows a deleted file stays for as long as it is open.
    drop(tables);
    let mut hub = crownhead("");
    hub.write_stdin(format!("set-param name=tables value=\"{}\"\nhub\nquit\n", list.display()));
    Exit::of(&mut hub, "hub").says(0, &[list.to_str().unwrap()]);

    fs::write(small.path().join("english/1Mv1M.0-0.wld"), "").unwrap();
    run_in(&both, "verify --repair").says(0, &[]);
    assert!(files(&small, ENGLISH) == before);
    run_in(&[small.path(), &large, small.path()], "remove --pieces-above 2").says(0, &["removed 6 files"]);
    run_in(&both, "verify").says(0, &["files    3 of"]);
}

#[cfg(unix)]
#[test]
fn a_directory_may_have_the_list_separator_in_its_name() {
    let parent = tempfile::tempdir().unwrap();
    let tables = parent.path().join("12:30");
    run_in(&[&tables], "build --pieces 2").says(0, &[]);
    run(&tables, "verify").says(0, &[]);
}

#[cfg(unix)]
#[test]
fn a_linked_table_stays_on_its_disk_and_a_dangling_link_is_named() {
    let (tables, disk) = (build(ENGLISH, 3, &[]), tempfile::tempdir().unwrap());
    let link = tables.path().join("english/2Mv1M.0-0.wld");
    let target = disk.path().join("moved");
    fs::rename(&link, &target).unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    let fast = fs::read(&target).unwrap();
    let [left_over, foreign] = [".crownhead-abc.partial", ".abc.partial"].map(|name| disk.path().join(name));
    [&left_over, &foreign].iter().for_each(|path| fs::write(path, "").unwrap());
    run(&tables, "repack --layout compact").says(0, &[]);
    assert!(
        link.is_symlink() && fs::read(&target).unwrap() != fast && !left_over.exists() && foreign.exists()
    );
    run(&tables, "repack --layout fast").says(0, &[]);

    fs::remove_file(&target).unwrap();
    for command in ["verify", "probe W:W29,30:B7", "build --pieces 3"] {
        run(&tables, command).says(1, &["2Mv1M.0-0.wld is a link to", "moved"]);
    }
    run(&tables, "verify --repair").says(0, &[]);
    assert!(link.is_symlink() && fs::read(&target).unwrap() == fast);
    run(&tables, "remove --material 2Mv1M").says(0, &["are kept"]);
    assert!(!link.is_symlink() && target.exists());
}
