//! Running a build, from the first check to the last list.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::cost::Model;
use super::digests::Digests;
use super::jobs::{Building, jobs};
use super::schedule::{Progress, Schedule};
use super::{BuildError, Builder, cost, files, lists};
use crate::matrix::Kernel;
use crate::store::{List, TableError, UnitFile};

/// What a build did.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The positions solved, counted once however many metrics they got.
    pub positions: u128,
    /// The files written.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// The time taken.
    pub elapsed: Duration,
    /// The threads used.
    pub threads: usize,
    /// The kernel used.
    pub kernel: Kernel,
}

impl Builder {
    /// Builds what is missing.
    pub fn run(&self) -> Result<Report, BuildError> {
        self.run_with(|_| ControlFlow::Continue(()))
    }

    /// Builds what is missing, and calls `report` on this thread about ten times a second. If that breaks, the
    /// build stops once the tasks in flight are written. A build that cannot fit is refused before it starts.
    pub fn run_with(
        &self,
        mut report: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Report, BuildError> {
        let started = Instant::now();
        let mut sections = self.sections()?;
        let mut estimate = self.estimate()?;
        let mut done = Report {
            positions: 0,
            files: 0,
            bytes: 0,
            elapsed: Duration::ZERO,
            threads: self.thread_count(),
            kernel: sections.kernel,
        };
        // A file that is cut short, or is another table, must not count as built.
        for task in self.built_tasks()? {
            UnitFile::open(&self.directory, task.unit, task.metric)?;
        }
        if estimate.files == 0 && self.is_listed()? {
            return Ok(done);
        }
        self.check_fit(&estimate)?;
        let memory = self.memory_for(estimate.memory_floor)?;
        let _lock = self.lock()?;
        let mut tasks = self.tasks()?;
        lists::begin(&self.directory, &tasks)?;
        // Only a capture changes how the pieces are split, so finishing one split at a time keeps less in memory.
        // Lopsided splits come last, since their many small units keep every thread busy to the end.
        tasks.sort_by_key(|task| (task.unit.balance.pieces(), task.unit.balance.armies()[0].pieces()));
        if tasks.len() as u128 != estimate.files {
            estimate = self.estimate()?;
        }
        sections.cache.scratch = files::scratch(
            &self.directory,
            self.scratch.as_deref(),
            estimate.disk_bytes + estimate.scratch_bytes,
        )?;
        let model = Model::within(sections.cutter(), memory, &tasks);
        sections.intake = model.intake;
        let jobs = jobs(model, &tasks, &self.built_tasks()?);
        let digests = self.digests.clone().map(|sender| Digests::new(sections.cutter(), sender));
        let work = Building { sections: &sections, digests, bytes_written: 0.into() };
        Schedule::new(&sections, &jobs, cost::usable(memory)).run(&work, &self.pool()?, &mut report)?;
        done.bytes = work.bytes_written.into_inner();
        lists::finish(&self.directory)?;
        Ok(Report { positions: estimate.positions, files: tasks.len(), elapsed: started.elapsed(), ..done })
    }

    /// Whether the directory's list has every complete table.
    fn is_listed(&self) -> Result<bool, TableError> {
        let listed = self.directory.read_list(List::Contents).ok().flatten().unwrap_or_default();
        Ok(self.directory.complete()?.iter().all(|table| listed.contains(table)))
    }
}
