//! Notes of the files that an unfinished proof has passed, so that it can carry on.
//!
//! A note only saves time. One that cannot be written or read, or whose tables have changed, is ignored.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::build::Task;
use crate::sections::Leaves;
use crate::store::{Directory, Table, with_needs};

/// What the proof of one file gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Proven {
    pub values: u64,
    /// For each section, if its digest is wanted.
    pub leaves: Vec<Leaves>,
}

/// A note is the number of values, the leaves, and a hash of those and of the state of the tables.
pub(super) struct Journal<'a> {
    directory: &'a Directory,
    /// Its own folder, which no other set of tables uses.
    folder: PathBuf,
    /// A hash of the name, size and time of each file of a table.
    stamps: HashMap<Table, blake3::Hash>,
}

impl<'a> Journal<'a> {
    /// The notes under `root` on the `tasks` of `directory`.
    pub fn new(root: &Path, directory: &'a Directory, tasks: &[Task]) -> Self {
        let place = directory.path().canonicalize().unwrap_or_else(|_| directory.path().to_owned());
        let name = blake3::hash(place.as_os_str().as_encoded_bytes()).to_hex();
        let mut stamps = HashMap::new();
        for table in tasks.iter().flat_map(|&task| tables_read(directory, task)) {
            stamps.entry(table).or_insert_with(|| stamp(directory, table));
        }
        Self { directory, folder: root.join(format!("{}-{}", directory.variant(), &name[..16])), stamps }
    }

    fn path(&self, task: Task) -> PathBuf {
        self.folder.join(format!("{task}.proof"))
    }

    /// Binds `bytes` to this program, to `task`, and to every file that its proof may read.
    fn seal(&self, task: Task, bytes: &[u8]) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{} {task} {:?}", env!("CARGO_PKG_VERSION"), self.directory.cutter).as_bytes());
        for table in tables_read(self.directory, task) {
            hasher.update(self.stamps[&table].as_bytes());
        }
        hasher.update(bytes).finalize()
    }

    pub fn read(&self, task: Task) -> Option<Proven> {
        let bytes = fs::read(self.path(task)).ok()?;
        let (body, seal) = bytes.split_last_chunk()?;
        if self.seal(task, body) != *seal {
            return None;
        }
        let (values, mut rest) = body.split_first_chunk()?;
        let mut leaves = Vec::new();
        while let Some((count, after)) = rest.split_first_chunk() {
            let hashes;
            (hashes, rest) = after.split_at_checked(32 * u32::from_le_bytes(*count) as usize)?;
            leaves.push(Leaves(hashes.as_chunks().0.to_vec()));
        }
        Some(Proven { values: u64::from_le_bytes(*values), leaves })
    }

    pub fn write(&self, task: Task, proven: &Proven) {
        let mut bytes = proven.values.to_le_bytes().to_vec();
        for Leaves(hashes) in &proven.leaves {
            bytes.extend((hashes.len() as u32).to_le_bytes());
            bytes.extend(hashes.as_flattened());
        }
        bytes.extend(*self.seal(task, &bytes).as_bytes());
        let _ = fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.path(task), bytes));
    }

    /// Forgets `tasks`, so that the next proof of them is a new one.
    pub fn clear(&self, tasks: &[Task]) {
        for &task in tasks {
            let _ = fs::remove_file(self.path(task));
        }
        // This fails while a proof of other tables has notes there.
        let _ = fs::remove_dir(&self.folder);
    }
}

fn tables_read(directory: &Directory, task: Task) -> impl Iterator<Item = Table> {
    with_needs(directory.variant(), (task.unit.balance, task.metric))
}

fn stamp(directory: &Directory, (balance, metric): Table) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for unit in directory.cutter.units(balance) {
        let Ok(metadata) = directory.file(unit, metric).metadata() else { break };
        hasher.update(format!("{unit} {} {:?}\n", metadata.len(), metadata.modified().ok()).as_bytes());
    }
    hasher.finalize()
}
