//! The tasks of a build on one machine, as jobs for the scheduler.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use tempfile::NamedTempFile;

use super::cost::Model;
use super::digests::Digests;
use super::make::make;
use super::rates::rates;
use super::work::{Job, Work};
use super::{BuildError, Task, files};
use crate::sections::Sections;

/// A job for each of `tasks`, which are in order. Whatever else they need is among the `built` ones.
pub(super) fn jobs(model: Model, tasks: &[Task], built: &[Task]) -> Vec<Job> {
    let cutter = model.cutter;
    let places: HashMap<Task, usize> = tasks.iter().copied().zip(0..).collect();
    // Restoring a built section reads all that it was built from, where a deleted file leaves a gap that no
    // task's needs show. So tasks run one by one until the last gap is filled.
    let built_on = built.iter().flat_map(|task| task.needs(cutter, &task.inputs(cutter)));
    let in_turn = built_on.filter_map(|need| places.get(&need)).max().map_or(0, |last| last + 1);
    let job = |(place, &task): (usize, &Task)| {
        let inputs = task.inputs(cutter);
        let mut needs: Vec<usize> =
            task.needs(cutter, &inputs).iter().filter_map(|need| places.get(need).copied()).collect();
        needs.extend(place.min(in_turn).checked_sub(1));
        let cells: u128 = task.unit.sections().map(|section| cutter.cells(section)).sum();
        let microseconds = cells as f64 * rates(cutter, task.unit.balance, task.metric).0 * 1e6;
        Job {
            task,
            only_weighs: false,
            reads: task.reads(&inputs),
            footprint: model.footprint(task),
            work: microseconds as u64 + 1,
            needs,
        }
    };
    tasks.iter().enumerate().map(job).collect()
}

/// Solves units, and writes their files.
pub(super) struct Building<'a> {
    pub sections: &'a Sections,
    pub digests: Option<Digests>,
    pub bytes_written: AtomicU64,
}

impl Work for Building<'_> {
    type Made = Vec<u8>;
    type Written = NamedTempFile;
    const REPLACES: bool = false;

    fn make(&self, job: &Job) -> Result<Vec<u8>, BuildError> {
        Ok(make(self.sections, job.task, self.digests.as_ref())?)
    }

    fn write(&self, task: Task, bytes: Vec<u8>) -> Result<NamedTempFile, BuildError> {
        self.bytes_written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        files::write_unsynced(&self.sections.directory.file(task.unit, task.metric), &bytes)
    }

    fn publish(&self, task: Task, file: NamedTempFile) -> Result<(), BuildError> {
        let path = &self.sections.directory.file(task.unit, task.metric);
        files::publish(files::synced(file, path)?, path)
    }
}
