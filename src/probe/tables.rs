//! A set of tables.

use std::io;
use std::path::{Path, PathBuf};

use super::lane_tables::LaneTables;
use super::open_files::OpenFiles;
use super::play::SpareMemory;
use super::shifts::Geometry;
use crate::game::{Position, Variant};
use crate::matrix::Cpu;
use crate::store::{Cache, CacheCounters, Counters, Directory, Guard, Miss, Readers, TableError};

/// A probe stops closing files to make room once it has halved them this often.
const MOST_HALVINGS: usize = 8;

/// The tables of one variant. Share one between all threads: a probe of the fast layout takes no lock and allocates
/// nothing.
///
/// ```no_run
/// use crownhead::{Outcome, Position, Tables, Variant};
///
/// let tables = Tables::open("tables", Variant::English)?;
/// let position = Position::from_fen("W:WK15,20:B12,K28", Variant::English)?;
/// assert_eq!(tables.probe(&position)?, Outcome::Win);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Files that change
///
/// Whatever happens to a file's bytes while it is open, a probe gives the right value or an error. After a fault it
/// opens the file afresh, so one that has been built again or copied over is used as soon as it is whole.
///
/// There is one thing that a library cannot promise. Files are mapped into memory, and on Unix a read of a file that
/// has been *cut short* since, as `cp` over it does for a moment, raises `SIGBUS`. That ends the process unless the
/// program handles it, as the `crownhead` command does by mapping zeros over the lost page. Replace files by renaming
/// others over them, as builds do, or [preload](Tables::preload) them.
#[derive(Debug)]
pub struct Tables {
    pub(super) files: OpenFiles,
    pub(super) cache: Cache,
    pub(super) counters: Counters,
    pub(super) readers: Readers,
    pub(super) geometry: Geometry,
    pub(super) lane_tables: LaneTables,
    pub(super) cpu: Cpu,
    pub(super) play_memory: SpareMemory,
}

impl Tables {
    /// The size of the cache that [`Tables::open`] gives. It takes memory only as it fills.
    pub const DEFAULT_CACHE_BYTES: usize = 256 << 20;

    /// Opens the tables of `variant` in `directory`. Files are opened as probes need them, so this is quick for
    /// any size of set, and tables built later are found too. A directory that does not exist is an empty set.
    pub fn open(directory: impl AsRef<Path>, variant: Variant) -> Result<Self, TableError> {
        Self::open_with_cache(directory, variant, Self::DEFAULT_CACHE_BYTES)
    }

    /// Like [`Tables::open`], with at most `cache_bytes` for [preloaded](Tables::preload) files and for all that is
    /// decoded: distances, the compact layout with its models, and format 1.
    pub fn open_with_cache(
        directory: impl AsRef<Path>,
        variant: Variant,
        cache_bytes: usize,
    ) -> Result<Self, TableError> {
        Ok(Self::in_directory(Directory::find(directory.as_ref(), variant)?, cache_bytes))
    }

    pub(crate) fn in_directory(directory: Directory, cache_bytes: usize) -> Self {
        Self {
            cpu: Cpu::detect(),
            geometry: Geometry::new(directory.variant()),
            lane_tables: LaneTables::new(),
            files: OpenFiles::new(directory),
            cache: Cache::new(cache_bytes),
            counters: Counters::new(),
            readers: Readers::new(),
            play_memory: SpareMemory::default(),
        }
    }

    /// The variant of these tables.
    #[inline]
    pub fn variant(&self) -> Variant {
        self.geometry.variant
    }

    #[inline]
    pub(crate) fn directory(&self) -> &Directory {
        &self.files.directory
    }

    /// How often lookups have found their block in memory since the tables were opened, and how often not.
    pub fn counters(&self) -> CacheCounters {
        self.counters.totals()
    }

    #[inline]
    pub(super) fn check_variant(&self, position: &Position) -> Result<(), TableError> {
        if position.variant() == self.variant() {
            return Ok(());
        }
        let path = self.directory().path().to_owned();
        Err(TableError::WrongVariant { path, expected: position.variant(), found: self.variant() })
    }

    /// What `read` gives. If it fails for a reason that closing files may cure, it is tried again.
    #[inline(always)]
    pub(super) fn attempt<T>(&self, read: impl Fn(&Guard) -> Result<T, Miss>) -> Result<T, TableError> {
        let first = read(&self.readers.enter());
        first.or_else(|miss| self.attempt_again(miss.into_error(), &read))
    }

    #[cold]
    fn attempt_again<T>(
        &self,
        mut error: TableError,
        read: &dyn Fn(&Guard) -> Result<T, Miss>,
    ) -> Result<T, TableError> {
        let mut reopened: Vec<PathBuf> = Vec::new();
        let mut halvings = 0;
        loop {
            let may_be_cured = match &error {
                // A sound file may have taken its place.
                TableError::Damaged { path, .. } | TableError::Changed { path }
                    if !reopened.contains(path) =>
                {
                    reopened.push(path.clone());
                    self.files.close(path, &self.readers.enter())
                }
                // The process may be out of mappings, or of addresses.
                TableError::Io { source, .. } if source.kind() == io::ErrorKind::OutOfMemory => {
                    halvings += 1;
                    halvings <= MOST_HALVINGS && self.files.close_half(&self.readers.enter())
                }
                _ => false,
            };
            if !may_be_cured {
                return Err(error);
            }
            match read(&self.readers.enter()) {
                Ok(value) => return Ok(value),
                Err(miss) => error = miss.into_error(),
            }
        }
    }
}
