//! What all reading of whole sections shares.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::cache::SectionCache;
use super::unwritten::Unwritten;
use super::{Form, held_bytes};
use crate::index::{Cutter, Section};
use crate::matrix::Kernel;
use crate::solver::captures::{Intake, Pass};
use crate::solver::{Axes, Crew};
use crate::store::{Directory, Metric, TableError, UnitFile};

/// The finished sections of one variant. Threads share it.
#[derive(Debug)]
pub(crate) struct Sections {
    pub directory: Directory,
    pub kernel: Kernel,
    pub intake: Intake,
    pub cache: SectionCache,
    pub unwritten: Unwritten,
    /// Those that are being made.
    units: AtomicUsize,
}

impl Sections {
    pub fn new(directory: Directory, kernel: Kernel) -> Self {
        Self {
            directory,
            kernel,
            intake: Intake::AMPLE,
            cache: SectionCache::default(),
            unwritten: Unwritten::default(),
            units: AtomicUsize::new(0),
        }
    }

    pub fn cutter(&self) -> Cutter {
        self.directory.cutter
    }

    /// That of one more unit.
    pub fn crew(&self) -> Crew<'_> {
        Crew::new(&self.units, self.cutter(), self.intake)
    }

    /// The capture pass of a unit that is being made.
    pub fn pass<'a>(&self, axes: Axes<'a>) -> Pass<'a> {
        Pass::new(self.kernel, axes).shared_among(Crew::threads_of_each(&self.units))
    }

    /// The file that holds `section`.
    pub fn open(&self, section: Section, metric: Metric) -> Result<UnitFile, TableError> {
        self.unwritten.wait_for((section.unit(), metric));
        UnitFile::open(&self.directory, section.unit(), metric)
    }

    /// Puts the `values` of a whole section into the cache.
    pub fn keep<T: Send + Sync + 'static>(&self, section: Section, metric: Metric, values: T) -> Arc<T> {
        self.keep_as(section, metric, Form::Whole, values)
    }

    pub(super) fn keep_as<T: Send + Sync + 'static>(
        &self,
        section: Section,
        metric: Metric,
        form: Form,
        values: T,
    ) -> Arc<T> {
        let bytes = held_bytes(self.cutter().cells(section), metric);
        self.cache.insert((section, metric).into(), form, values, bytes as u64)
    }
}
