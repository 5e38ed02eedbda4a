//! `crownhead build --digests`: noting each table's digest, and comparing it with the published one.

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use super::Failure;
use crate::build::{Builder, Report};
use crate::game::Variant;
use crate::index::Balance;
use crate::verify::{Digest, published};

/// How the digests of a build compare with the published ones.
#[derive(Default)]
pub(super) struct Comparison {
    matching: usize,
    unpublished: usize,
    differing: Vec<Balance>,
}

/// Runs `build`, and adds each digest to the file at `path` at once, so that a stopped build loses none.
pub(super) fn run(
    builder: &Builder,
    path: &Path,
    build: impl FnOnce(&Builder) -> Result<Report, Failure>,
) -> Result<(Report, Comparison), Failure> {
    let cannot_write = |error| Failure::failed(format_args!("cannot write {}: {error}", path.display()));
    let file = open(path).map_err(cannot_write)?;
    let variant = builder.directory.variant();
    let (sender, receiver) = mpsc::channel();
    let noting = thread::spawn(move || note(receiver, file, variant));
    let report = build(&builder.clone().send_digests(sender));
    let comparison = noting.join().expect("noting does not panic");
    let (report, comparison) = (report?, comparison.map_err(cannot_write)?);
    match comparison.differing.iter().min() {
        None => Ok((report, comparison)),
        Some(first) => Err(Failure::failed(format_args!(
            "the values of {first} are not the published ones (tables that differ: {}). This machine's memory may be \
             faulty, or a table that it was built on wrong. `crownhead verify --repair` builds them again",
            comparison.differing.len()
        ))),
    }
}

fn open(path: &Path) -> io::Result<File> {
    let mut file = File::options().create(true).append(true).open(path)?;
    if file.metadata()?.len() == 0 {
        writeln!(file, "{}", Digest::HEADER)?;
    }
    Ok(file)
}

fn note(digests: Receiver<Digest>, mut file: File, variant: Variant) -> io::Result<Comparison> {
    let published = published::digests(variant);
    let mut comparison = Comparison::default();
    for digest in digests {
        // One write, so that a kill leaves no part of a row.
        file.write_all(format!("{digest}\n").as_bytes())?;
        match published.get(&(digest.balance, digest.metric)) {
            Some(&hex) if hex == digest.hex => comparison.matching += 1,
            Some(_) => comparison.differing.push(digest.balance),
            None => comparison.unpublished += 1,
        }
    }
    Ok(comparison)
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} equal to the published ones, and {} that are not published",
            self.matching, self.unpublished
        )
    }
}
