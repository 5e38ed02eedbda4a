//! Solved sections that a build will read again but has no memory for, or that other machines will read.
//!
//! Reading one back from here is many times quicker than restoring it from its table. So this only saves time: whatever
//! goes wrong, the section is restored instead.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use tempfile::NamedTempFile;

use super::Read;
use super::saved::{self, Saved};
use crate::index::Cutter;
use crate::matrix::Pick;
use crate::solver::Planes;
use crate::store::Directory;

/// Whether the file at `path` is there, though another machine may only just have made it.
pub(crate) fn has_appeared(path: &Path) -> bool {
    // Opening the directory makes an NFS client forget that a name was missing.
    path.exists() || path.parent().is_some_and(|directory| directory.read_dir().is_ok()) && path.exists()
}

/// A directory of such sections.
#[derive(Debug)]
pub(crate) struct Scratch {
    cutter: Cutter,
    directory: PathBuf,
    role: Role,
}

#[derive(Debug)]
enum Role {
    /// It deletes files, and the directory when it is dropped. A file's size is known only once it is written, so the
    /// last ones take `free_bytes` below 0.
    Owner { free_bytes: AtomicI64 },
    /// Other processes write there too, so only the disk knows what room is left.
    Guest { reserved_bytes: u64 },
}

/// What another process needs to use a scratch directory.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct SharedScratch {
    pub directory: PathBuf,
    /// What is to stay free on its disk.
    pub reserved_bytes: u64,
}

impl Scratch {
    pub const SHARE_OF_DISK: f64 = 0.85;

    /// Takes most of the `free_bytes` that `directory` has. The rest is for other programs, and for errors in estimates.
    pub fn new(cutter: Cutter, directory: PathBuf, free_bytes: u64) -> Self {
        let free_bytes = AtomicI64::new((free_bytes as f64 * Self::SHARE_OF_DISK) as i64);
        Self { cutter, directory, role: Role::Owner { free_bytes } }
    }

    pub fn share(&self) -> SharedScratch {
        let reserved_bytes = self.free_disk().saturating_sub(self.room());
        SharedScratch { directory: self.directory.clone(), reserved_bytes }
    }

    pub fn join(cutter: Cutter, SharedScratch { directory, reserved_bytes }: SharedScratch) -> Self {
        Self { cutter, directory, role: Role::Guest { reserved_bytes } }
    }

    fn free_disk(&self) -> u64 {
        fs4::available_space(&self.directory).unwrap_or(0)
    }

    fn room(&self) -> u64 {
        match &self.role {
            Role::Owner { free_bytes } => free_bytes.load(Relaxed).try_into().unwrap_or(0),
            Role::Guest { reserved_bytes } => self.free_disk().saturating_sub(*reserved_bytes),
        }
    }

    /// Of what a killed build left, keeps only the sections whose file among the `tables` has not changed since.
    pub fn take_over(&self, tables: &Directory) {
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        for saved in self.directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            let name = saved.file_stem().unwrap_or_default();
            let built = tables.paths().find_map(|path| modified(&path.join(name)));
            if built.is_none() || built > modified(&saved) {
                self.delete(&saved);
            }
        }
    }

    fn path(&self, key: Read) -> PathBuf {
        self.directory.join(saved::file_name(key))
    }

    /// Keeps `planes`, if there is any room left. Memory is short, so they are packed piece by piece.
    pub(super) fn save(&self, key: Read, planes: &Planes) {
        self.add(key, |saved, file| saved::write(file, saved.packed(planes)));
    }

    /// The same if other processes read here, but as quickly as it can be done.
    pub(super) fn hand_over(&self, key: Read, planes: &Planes) {
        if let Role::Guest { .. } = self.role {
            self.add(key, |saved, file| saved::write(file, saved.packed_at_once(planes)));
        }
    }

    fn add(&self, key: Read, write: impl FnOnce(&Saved, &File) -> io::Result<u64>) {
        let path = self.path(key);
        if path.exists() || self.room() == 0 {
            return;
        }
        let written = NamedTempFile::new_in(&self.directory).and_then(|file| {
            let bytes = write(&Saved::new(self.cutter, key), file.as_file())?;
            file.persist(&path)?;
            Ok(bytes)
        });
        let Role::Owner { free_bytes } = &self.role else { return };
        match written {
            Ok(bytes) => drop(free_bytes.fetch_sub(bytes.cast_signed(), Relaxed)),
            // The disk may be full, and the tables need it more.
            Err(_) => free_bytes.store(0, Relaxed),
        }
    }

    /// What was saved of `key`, or a `pick` of that, if it comes back as it was.
    pub(super) fn load(&self, key: Read, pick: Option<Pick>) -> Option<Planes> {
        let path = self.path(key);
        let saved = has_appeared(&path).then(|| Saved::new(self.cutter, key))?;
        saved.read(&path, pick).inspect_err(|_| self.delete(&path)).ok()
    }

    /// Frees the room of a section that nothing more will read. Only the owner can know that.
    pub fn forget(&self, key: Read) {
        if let Role::Owner { .. } = self.role {
            self.delete(&self.path(key));
        }
    }

    fn delete(&self, path: &Path) {
        if let Ok(file) = path.metadata()
            && fs::remove_file(path).is_ok()
            && let Role::Owner { free_bytes } = &self.role
        {
            free_bytes.fetch_add(file.len().cast_signed(), Relaxed);
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Role::Owner { .. } = self.role {
            let _ = fs::remove_dir_all(&self.directory);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;
    use crate::Variant;
    use crate::index::{Balance, Unit};
    use crate::matrix::BitMatrix;
    use crate::store::Metric;

    fn unit() -> Unit {
        Unit { balance: Balance::smallest(Variant::English), parts: [0, 0] }
    }

    fn keys() -> [Read; 2] {
        [Metric::Wld, Metric::Limit(9)].map(|metric| Read::from((unit().first_section(), metric)))
    }

    fn planes() -> Planes {
        let mut planes = Planes { lost: BitMatrix::new(64, 1), not_won: BitMatrix::new(64, 1) };
        planes.not_won.words_mut()[9] = 5;
        planes
    }

    #[test]
    fn a_section_comes_back_as_it_was_or_not_at_all() {
        let [first, second] = keys();
        let scratch = Scratch::new(Cutter::new(Variant::English), tempfile::tempdir().unwrap().keep(), 10);
        scratch.save(first, &planes());
        scratch.save(second, &planes());
        assert_eq!(scratch.load(first, None).unwrap().not_won.words(), planes().not_won.words());
        assert!(scratch.load(second, None).is_none(), "there is room for one");

        let [path, other_path] = keys().map(|key| scratch.path(key));
        let sound = fs::read(&path).unwrap();
        fs::rename(&path, other_path).unwrap();
        assert!(scratch.load(second, None).is_none(), "it is another section");
        for at in 0..sound.len() {
            let mut damaged = sound.clone();
            damaged[at] ^= 1;
            for damaged in [&damaged, &sound[..at]] {
                fs::write(&path, damaged).unwrap();
                assert!(scratch.load(first, None).is_none());
            }
        }
        scratch.save(first, &planes());
        assert!(scratch.load(first, None).is_some());
    }

    #[test]
    fn sections_outlive_a_kill_unless_their_table_has_changed() {
        let root = tempfile::tempdir().unwrap();
        let tables = Directory::new(root.path(), Variant::English);
        fs::create_dir(tables.path()).unwrap();
        let [_, rebuilt] =
            keys().map(|Read((_, metric), _)| File::create(tables.file(unit(), metric)).unwrap());
        let place = tempfile::tempdir().unwrap().keep();
        let killed = Scratch::new(tables.cutter, place.clone(), 1 << 20);
        keys().into_iter().for_each(|key| killed.save(key, &planes()));
        std::mem::forget(killed);
        rebuilt.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();

        let scratch = Scratch::new(tables.cutter, place.clone(), 0);
        scratch.take_over(&tables);
        assert_eq!(keys().map(|key| scratch.load(key, None).is_some()), [true, false]);
        drop(scratch);
        assert!(!place.exists());
    }
}
