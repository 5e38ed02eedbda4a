//! The files that are made but not yet on the disk. The units that need them mostly find their sections in the cache,
//! and so need not wait for that.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::index::Unit;
use crate::store::Metric;

type File = (Unit, Metric);

#[derive(Debug, Default)]
pub(crate) struct Unwritten {
    files: Mutex<HashSet<File>>,
    changed: Condvar,
}

/// A file counts as unwritten for as long as this lives.
#[derive(Debug)]
pub(crate) struct Writing<'a> {
    unwritten: &'a Unwritten,
    file: File,
}

impl Unwritten {
    fn files(&self) -> MutexGuard<'_, HashSet<File>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, file: File) -> Writing<'_> {
        self.files().insert(file);
        Writing { unwritten: self, file }
    }

    /// Returns once `file` is written, or writing it has failed.
    pub(super) fn wait_for(&self, file: File) {
        drop(self.changed.wait_while(self.files(), |files| files.contains(&file)));
    }
}

impl Drop for Writing<'_> {
    fn drop(&mut self) {
        self.unwritten.files().remove(&self.file);
        self.unwritten.changed.notify_all();
    }
}
