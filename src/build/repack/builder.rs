//! What a [`Builder`] offers for changing the layout.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::Layout;
use super::jobs::{Repacking, jobs};
use super::sides::Sides;
use crate::build::cost::{self, BASE_BYTES};
use crate::build::schedule::Schedule;
use crate::build::{BuildError, Builder, Progress};
use crate::index::Balance;
use crate::store::{Directory, Metric, TableError, UnitFile};

/// What a change of layout did.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Repacked {
    /// The files that were replaced.
    pub files: usize,
    /// The size before, in bytes, of the chosen tables of results and of any distances that were converted.
    pub bytes_before: u64,
    /// Their size now.
    pub bytes: u64,
    /// The time taken.
    pub elapsed: Duration,
}

impl Builder {
    /// Changes the layout of the results that this builder selects or, if it selects nothing, of all the variant's.
    /// A balance that lacks some of its files is left as it is. It builds nothing. [`Layout::Fast`] also converts
    /// the distances of those balances, if they are in an earlier format.
    ///
    /// A file is replaced only once the new one has been read back and found equal, and the tables can be probed
    /// throughout. After a failure or a stop, the same call carries on.
    ///
    /// ```
    /// use crownhead::Variant;
    /// use crownhead::build::{Builder, Layout};
    ///
    /// let directory = tempfile::tempdir()?;
    /// let builder = Builder::new(&directory, Variant::English).material("2Kv2K".parse()?);
    /// builder.run()?;
    /// let repacked = builder.repack(Layout::Compact)?;
    /// assert!(repacked.bytes < repacked.bytes_before);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn repack(&self, layout: Layout) -> Result<Repacked, BuildError> {
        self.repack_with(layout, |_| ControlFlow::Continue(()))
    }

    /// Like [`Builder::repack`], and calls `report` as [`Builder::run_with`] does.
    pub fn repack_with(
        &self,
        layout: Layout,
        mut report: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Repacked, BuildError> {
        let selected = self.balances()?;
        let complete = self.directory.complete()?;
        let results =
            complete.into_iter().filter(|&(_, metric)| metric == Metric::Wld).map(|(balance, _)| balance);
        let balances: Vec<Balance> =
            results.filter(|balance| selected.is_empty() || selected.contains(balance)).collect();
        self.repack_all(&balances, layout, &mut report)
    }

    /// Like [`Builder::repack`], for one balance alone, whatever this builder selects. It reads the tables that play
    /// can reach from there, and fails if one of those or a file of its own is missing.
    pub fn repack_balance(&self, balance: Balance, layout: Layout) -> Result<Repacked, BuildError> {
        self.repack_all(&[balance], layout, &mut |_| ControlFlow::Continue(()))
    }

    fn repack_all(
        &self,
        balances: &[Balance],
        layout: Layout,
        report: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Repacked, BuildError> {
        if balances.is_empty() {
            return Ok(Repacked::default());
        }
        let started = Instant::now();
        let sections = &self.sections()?;
        let _lock = self.lock()?;
        let mut tables: Vec<_> = balances.iter().map(|&balance| (balance, Metric::Wld)).collect();
        if layout == Layout::Fast {
            let complete = self.directory.complete()?.into_iter();
            tables.extend(
                complete.filter(|(balance, metric)| metric.has_distances() && balances.contains(balance)),
            );
            tables.sort_unstable();
        }
        let mut sides = Sides::default();
        let jobs = jobs(&self.directory, &tables, layout, &mut sides)?;
        tables.retain(|&(balance, metric)| {
            metric == Metric::Wld
                || jobs.iter().any(|job| (job.task.unit.balance, job.task.metric) == (balance, metric))
        });
        let bytes_before = stored_bytes(&self.directory, &tables)?;
        let work = Repacking::new(sections, layout, sides);
        let floor = BASE_BYTES + jobs.iter().map(|job| job.footprint.peak).max().unwrap_or(0);
        let memory = cost::usable(self.memory_for(floor)?);
        Schedule::new(sections, &jobs, memory).run(&work, &self.pool()?, report)?;
        Ok(Repacked {
            files: work.replaced.into_inner(),
            bytes_before,
            bytes: stored_bytes(&self.directory, &tables)?,
            elapsed: started.elapsed(),
        })
    }
}

fn stored_bytes(directory: &Directory, tables: &[(Balance, Metric)]) -> Result<u64, TableError> {
    let files = tables
        .iter()
        .flat_map(|&(balance, metric)| directory.cutter.units(balance).map(move |unit| (unit, metric)));
    files.map(|(unit, metric)| Ok(UnitFile::open(directory, unit, metric)?.mapping().len() as u64)).sum()
}
