//! Solved sections that a build will read again but has no memory for.
//!
//! Reading one back from here takes a twentieth of the time that restoring it from its table does. So this only saves
//! time: whatever goes wrong, the section is restored instead.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read as _, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use super::Read;
use crate::matrix::BitMatrix;
use crate::solver::Planes;

#[derive(Clone, Copy, Debug)]
struct Saved {
    number: usize,
    rows: usize,
    width: usize,
    checksum: u32,
}

impl Saved {
    fn bytes(self) -> u64 {
        2 * 8 * (self.rows * self.width) as u64
    }
}

#[derive(Debug)]
struct State {
    saved: HashMap<Read, Saved>,
    files_made: usize,
    free_bytes: u64,
}

/// A directory of such sections, which goes when this is dropped.
#[derive(Debug)]
pub(crate) struct Scratch {
    directory: TempDir,
    state: Mutex<State>,
}

impl Scratch {
    /// Uses up to `bytes` of `directory`.
    pub fn new(directory: TempDir, bytes: u64) -> Self {
        Self {
            directory,
            state: Mutex::new(State { saved: HashMap::new(), files_made: 0, free_bytes: bytes }),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, saved: Saved) -> PathBuf {
        self.directory.path().join(saved.number.to_string())
    }

    /// Keeps `planes`, if there is room.
    pub(super) fn save(&self, key: Read, planes: &Planes) {
        let mut state = self.state();
        let mut saved = Saved {
            number: state.files_made,
            rows: planes.lost.rows(),
            width: planes.lost.width(),
            checksum: 0,
        };
        if state.saved.contains_key(&key) || state.free_bytes < saved.bytes() {
            return;
        }
        state.files_made += 1;
        state.free_bytes -= saved.bytes();
        drop(state);
        saved.checksum = checksum(planes);
        if write(&self.path(saved), planes).is_ok() {
            let twin = self.state().saved.insert(key, saved);
            twin.inspect(|&twin| self.delete(twin));
        } else {
            // The disk may be full, and the tables need it more.
            let _ = fs::remove_file(self.path(saved));
            self.state().free_bytes = 0;
        }
    }

    /// What was saved of `key`, if it comes back as it was.
    pub(super) fn load(&self, key: Read) -> Option<Planes> {
        let saved = *self.state().saved.get(&key)?;
        read(&self.path(saved), saved).ok().filter(|planes| checksum(planes) == saved.checksum)
    }

    /// Frees the room of a section that nothing more will read.
    pub(super) fn forget(&self, key: Read) {
        let saved = self.state().saved.remove(&key);
        saved.inspect(|&saved| self.delete(saved));
    }

    fn delete(&self, saved: Saved) {
        if fs::remove_file(self.path(saved)).is_ok() {
            self.state().free_bytes += saved.bytes();
        }
    }
}

fn checksum(planes: &Planes) -> u32 {
    let bytes = [&planes.lost, &planes.not_won].map(|plane| bytemuck::cast_slice(plane.words()));
    bytes.into_iter().fold(0, crc32c::crc32c_append)
}

fn write(path: &Path, planes: &Planes) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    [&planes.lost, &planes.not_won]
        .iter()
        .try_for_each(|plane| file.write_all(bytemuck::cast_slice(plane.words())))
}

fn read(path: &Path, saved: Saved) -> io::Result<Planes> {
    let mut file = File::open(path)?;
    let mut plane = || -> io::Result<BitMatrix> {
        let mut plane = BitMatrix::stale(saved.rows, saved.width);
        file.read_exact(bytemuck::cast_slice_mut(plane.words_mut()))?;
        Ok(plane)
    };
    Ok(Planes { lost: plane()?, not_won: plane()? })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::{Balance, Unit};
    use crate::store::Metric;

    #[test]
    fn a_section_comes_back_as_it_was_or_not_at_all() {
        let mut planes = Planes { lost: BitMatrix::new(64, 2), not_won: BitMatrix::new(64, 2) };
        planes.not_won.words_mut()[127] = 5;
        let section =
            Unit { balance: Balance::smallest(crate::Variant::English), parts: [0, 0] }.first_section();
        let [first, second] = [(section, Metric::Wld), (section, Metric::Limit(9))].map(Read::from);
        let scratch = Scratch::new(tempfile::tempdir().unwrap(), 3000);
        scratch.save(first, &planes);
        scratch.save(second, &planes);
        assert_eq!(scratch.load(first).unwrap().not_won.words(), planes.not_won.words());
        assert!(scratch.load(second).is_none(), "there is room for one");

        scratch.forget(first);
        scratch.save(second, &planes);
        assert!(scratch.load(first).is_none() && scratch.load(second).is_some());
        let path = scratch.directory.path().read_dir().unwrap().next().unwrap().unwrap().path();
        for damaged in [vec![0; 2048], vec![0; 100]] {
            fs::write(&path, damaged).unwrap();
            assert!(scratch.load(second).is_none());
        }
    }
}
