//! Writing files so that a crash at any moment leaves each one whole or absent.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::BuildError;
use crate::sections::Scratch;
use crate::store::{Directory, TableError};

const PARTIAL_SUFFIX: &str = ".partial";
const SCRATCH_SUFFIX: &str = ".scratch";
/// It tells our partial files from others' in a directory that a link leads to.
const PARTIAL_PREFIX: &str = ".crownhead-";
/// Linux follows no more than this many links in a row.
const MOST_LINKS: usize = 40;

/// Where a new file for `path` goes: to the end of any symbolic links, unless that is in no directory.
fn destination(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let end = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last();
    end.filter(|end| !end.is_symlink() && end.parent().is_some_and(Path::is_dir))
        .unwrap_or_else(|| path.to_owned())
}

/// Writes `bytes` to the disk under a temporary name beside `path`, or beside what it links to. The file goes if it is dropped.
pub(crate) fn write_partial(path: &Path, bytes: &[u8]) -> Result<NamedTempFile, BuildError> {
    synced(write_unsynced(path, bytes)?, path)
}

/// A partial `file` for `path`, once it is on the disk.
pub(super) fn synced(file: NamedTempFile, path: &Path) -> Result<NamedTempFile, BuildError> {
    file.as_file().sync_data().map_err(BuildError::writing(path))?;
    Ok(file)
}

/// As [`write_partial`], without waiting for the disk.
pub(super) fn write_unsynced(path: &Path, bytes: &[u8]) -> Result<NamedTempFile, BuildError> {
    let write = || {
        // Opening it ourselves gives it the usual permissions, not those of a secret.
        let create = |path: &Path| File::create_new(path);
        let destination = destination(path);
        let directory = destination.parent().unwrap_or(Path::new("."));
        let mut file = tempfile::Builder::new()
            .prefix(PARTIAL_PREFIX)
            .suffix(PARTIAL_SUFFIX)
            .make_in(directory, create)?;
        file.as_file_mut().write_all(bytes)?;
        Ok(file)
    };
    write().map_err(BuildError::writing(path))
}

/// Gives a partial file its name, in place of any file that has it. A link stays, and leads to the new file.
pub(crate) fn publish(file: NamedTempFile, path: &Path) -> Result<(), BuildError> {
    let path = &destination(path);
    file.persist(path).map_err(|failure| BuildError::replacing(path)(failure.error))?;
    sync_name(path)
}

/// Deletes the file at `path` if there is one, and makes that last through a power cut.
pub(crate) fn remove(path: &Path) -> Result<(), BuildError> {
    match fs::remove_file(path) {
        Ok(()) => sync_name(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(BuildError::replacing(path)(error)),
    }
}

/// Makes the name `path` last through a power cut, so that no later file is ever found without it.
pub(crate) fn sync_name(path: &Path) -> Result<(), BuildError> {
    use ErrorKind::{InvalidInput, Unsupported};
    // Only Unix can sync a directory, and not on every file system.
    let Some(directory) = path.parent().filter(|_| cfg!(unix)) else { return Ok(()) };
    match File::open(directory).and_then(|directory| directory.sync_all()) {
        Err(error) if !matches!(error.kind(), InvalidInput | Unsupported) => {
            Err(BuildError::writing(directory)(error))
        }
        _ => Ok(()),
    }
}

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), BuildError> {
    publish(write_partial(path, bytes)?, path)
}

/// A scratch directory in `place`, or else among the tables, that leaves room on the disk for `needed_bytes`.
/// `None` if it cannot be made, which only slows the build.
pub(crate) fn scratch(
    directory: &Directory,
    place: Option<&Path>,
    needed_bytes: u128,
) -> Result<Option<Scratch>, BuildError> {
    let tables = directory.path();
    let place = place.unwrap_or(tables);
    // Named after the tables, so that the next build of those takes over what a killed one left, and no other does.
    let owner = tables.canonicalize().map_err(TableError::io(tables))?;
    let owner = &blake3::hash(owner.as_os_str().as_encoded_bytes()).to_hex()[..16];
    let path = place.join(format!("{PARTIAL_PREFIX}{owner}{SCRATCH_SUFFIX}"));
    match fs::create_dir_all(&path) {
        Ok(()) => {}
        Err(_) if place == tables => return Ok(None),
        Err(error) => return Err(BuildError::writing(place)(error)),
    }
    // Another place may be on the same disk, so the tables' room is left free there too.
    let free = fs4::available_space(place).unwrap_or(0);
    let spare = free.saturating_sub(needed_bytes.try_into().unwrap_or(u64::MAX));
    let scratch = Scratch::new(directory.cutter, path, spare);
    scratch.take_over(directory);
    Ok(Some(scratch))
}

/// The right to write in a variant's directory. The system releases it however the process ends.
#[derive(Debug)]
pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    /// Makes the directory if need be, takes its lock, and clears the partial files that a killed build left.
    pub fn take(directory: &Directory) -> Result<Self, BuildError> {
        let root = directory.path();
        fs::create_dir_all(root).map_err(BuildError::writing(root))?;
        let lock = Self::take_in(root, &[PARTIAL_SUFFIX])?;
        clear_partial_files_elsewhere(directory);
        Ok(lock)
    }

    /// Takes the lock of each of the directory's paths that exists, and clears a killed build's scratch too.
    pub fn take_all(directory: &Directory) -> Result<Vec<Self>, BuildError> {
        // One path may be given twice, or under two names.
        let paths: BTreeSet<PathBuf> =
            directory.paths().filter_map(|path| path.canonicalize().ok()).collect();
        paths.iter().map(|path| Self::take_in(path, &[PARTIAL_SUFFIX, SCRATCH_SUFFIX])).collect()
    }

    fn take_in(root: &Path, cleared_suffixes: &[&str]) -> Result<Self, BuildError> {
        let path = root.join(".lock");
        let file = File::options().create(true).write(true).truncate(false).open(&path);
        let file = file.map_err(BuildError::writing(&path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(BuildError::Locked(root.to_owned())),
            // Without locks, two builds still write the same bytes, each atomically.
            Err(TryLockError::Error(_)) => return Ok(Self { _file: file }),
            Ok(()) => {}
        }
        let is_cleared = |name: &str| {
            let stem = cleared_suffixes.iter().find_map(|suffix| name.strip_suffix(suffix));
            stem.is_some_and(|stem| stem.starts_with('.'))
        };
        for entry in root.read_dir().map_err(TableError::io(root))?.flatten() {
            if entry.file_name().to_str().is_some_and(is_cleared) {
                let path = entry.path();
                let remove =
                    if path.is_dir() { fs::remove_dir_all::<&Path> } else { fs::remove_file::<&Path> };
                remove(&path).map_err(TableError::io(&path))?;
            }
        }
        Ok(Self { _file: file })
    }
}

/// Clears what a killed repack or repair left beside the files that lie outside the first of the directory's paths.
/// Those places may be read-only, so a failure is no error.
fn clear_partial_files_elsewhere(directory: &Directory) {
    let entries = |path: &Path| path.read_dir().into_iter().flatten().flatten();
    let links = directory
        .paths()
        .flat_map(entries)
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    let linked = links.filter_map(|link| Some(destination(&link.path()).parent()?.to_owned()));
    let places: BTreeSet<PathBuf> = linked.chain(directory.paths().skip(1).map(Path::to_owned)).collect();
    for place in places {
        let lock = File::open(place.join(".lock"));
        if lock.as_ref().is_ok_and(|lock| matches!(lock.try_lock(), Err(TryLockError::WouldBlock))) {
            continue;
        }
        let is_ours = |name: &str| name.starts_with(PARTIAL_PREFIX) && name.ends_with(PARTIAL_SUFFIX);
        for entry in entries(&place).filter(|entry| entry.file_name().to_str().is_some_and(is_ours)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
