//! Solved sections that a build will read again but has no memory for.
//!
//! Reading one back from here takes a twentieth of the time that restoring it from its table does. So this only saves
//! time: whatever goes wrong, the section is restored instead.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::{fs, io};

use tempfile::NamedTempFile;

use super::Read;
use super::saved::{self, Saved};
use crate::index::Cutter;
use crate::matrix::Pick;
use crate::solver::Planes;
use crate::store::Directory;

/// A directory of such sections, which goes when this is dropped.
#[derive(Debug)]
pub(crate) struct Scratch {
    cutter: Cutter,
    directory: PathBuf,
    /// A file's size is known only once it is written, so the last ones take this below 0.
    free_bytes: AtomicI64,
}

impl Scratch {
    pub const SHARE_OF_DISK: f64 = 0.85;

    /// Takes most of the `free_bytes` that `directory` has. The rest is for other programs, and for errors in estimates.
    pub fn new(cutter: Cutter, directory: PathBuf, free_bytes: u64) -> Self {
        Self { cutter, directory, free_bytes: ((free_bytes as f64 * Self::SHARE_OF_DISK) as i64).into() }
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

    /// Keeps `planes`, if there is any room left.
    pub(super) fn save(&self, key: Read, planes: &Planes) {
        let path = self.path(key);
        if path.exists() || self.free_bytes.load(Relaxed) <= 0 {
            return;
        }
        let write = || -> io::Result<u64> {
            let file = NamedTempFile::new_in(&self.directory)?;
            let bytes = Saved::new(self.cutter, key).write(file.as_file(), planes)?;
            file.persist(&path)?;
            Ok(bytes)
        };
        match write() {
            Ok(bytes) => drop(self.free_bytes.fetch_sub(bytes.cast_signed(), Relaxed)),
            // The disk may be full, and the tables need it more.
            Err(_) => self.free_bytes.store(0, Relaxed),
        }
    }

    /// What was saved of `key`, or a `pick` of that, if it comes back as it was.
    pub(super) fn load(&self, key: Read, pick: Option<Pick>) -> Option<Planes> {
        let path = self.path(key);
        if !path.exists() {
            return None;
        }
        Saved::new(self.cutter, key).read(&path, pick).inspect_err(|_| self.delete(&path)).ok()
    }

    /// Frees the room of a section that nothing more will read.
    pub(super) fn forget(&self, key: Read) {
        self.delete(&self.path(key));
    }

    fn delete(&self, path: &Path) {
        if let Ok(file) = path.metadata()
            && fs::remove_file(path).is_ok()
        {
            self.free_bytes.fetch_add(file.len().cast_signed(), Relaxed);
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.directory);
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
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
        planes.not_won.words_mut()[63] = 5;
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
