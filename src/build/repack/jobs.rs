//! The files that a repack replaces, as jobs for the scheduler.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use tempfile::NamedTempFile;

use super::compact::{self, Original};
use super::{Layout, fast};
use crate::build::cost::{Footprint, Model};
use crate::build::schedule::{Job, Work};
use crate::build::{BuildError, Task, files};
use crate::codec::model::encode::training_bytes;
use crate::index::{Balance, Cutter};
use crate::sections::{Input, Read, Sections};
use crate::store::{Directory, FORMAT_VERSION, Metric, TableError, UnitFile};

/// The bits for each cell of a unit that hold its old and new results, beside what restoring it takes.
const RESULT_BITS: u128 = 6;
/// Likewise for distances: the old ones, and the two grids that reading back takes for one side.
const DISTANCE_BITS: u128 = 16 + 32;

/// A job for each file of `tables` that is not in `layout`. Each comes while those that it reads are in the fast
/// layout, which decodes many times faster.
pub(super) fn jobs(
    directory: &Directory,
    tables: &[(Balance, Metric)],
    layout: Layout,
) -> Result<Vec<Job>, TableError> {
    let mut jobs = Vec::new();
    for &(balance, metric) in tables {
        for unit in directory.cutter.units(balance) {
            let file = UnitFile::open(directory, unit, metric)?;
            if if layout == Layout::Fast { file.version() < FORMAT_VERSION } else { !file.is_compact() } {
                jobs.push(job(directory.cutter, Task { unit, metric }));
            }
        }
    }
    if layout == Layout::Compact {
        jobs.reverse();
        wait_for_choices(&mut jobs);
    }
    Ok(jobs)
}

/// The first job of a balance chooses the side to leave out. If there are more, all later jobs wait for it.
fn wait_for_choices(jobs: &mut [Job]) {
    let mut place = 0;
    let mut chooser = None;
    for of_balance in jobs.chunk_by_mut(|job, next| job.task.unit.balance == next.task.unit.balance) {
        of_balance[0].needs.extend(chooser);
        if of_balance.len() > 1 {
            chooser = Some(place);
        }
        of_balance[1..].iter_mut().for_each(|job| job.needs.extend(chooser));
        place += of_balance.len();
    }
}

fn job(cutter: Cutter, task: Task) -> Job {
    let cells: u128 = task.unit.sections().map(|section| cutter.cells(section)).sum();
    let bits = if task.metric.has_distances() { DISTANCE_BITS } else { RESULT_BITS };
    let own = cells * bits / 8 + training_bytes(cutter.variant, task.unit);
    let restoring = Model::ample(cutter).whole_footprint(task);
    let footprint = Footprint { working: restoring.working + own, peak: restoring.peak + own, ..restoring };
    // Its own sections and their successors are restored, which reads what their captures lead to.
    let own_sections = task.unit.sections().map(|section| (section, task.input_metric()));
    let inputs: BTreeSet<Input> = task.inputs(cutter).into_iter().chain(own_sections).collect();
    Job {
        task,
        reads: inputs.into_iter().map(Read::from).collect(),
        footprint,
        work: cells as u64,
        needs: Vec::new(),
    }
}

pub(super) struct Repacking<'a> {
    sections: &'a Sections,
    layout: Layout,
    /// For each balance that has been started on, the side to move that the compact layout leaves out.
    left_out: Mutex<BTreeMap<Balance, Option<usize>>>,
    pub replaced: AtomicUsize,
}

impl<'a> Repacking<'a> {
    pub fn new(sections: &'a Sections, layout: Layout) -> Self {
        Self { sections, layout, left_out: Mutex::default(), replaced: AtomicUsize::new(0) }
    }

    fn side_left_out(&self, balance: Balance, known: &[Original]) -> Result<Option<usize>, TableError> {
        let choices = || self.left_out.lock().unwrap_or_else(PoisonError::into_inner);
        let chosen = choices().get(&balance).copied();
        let side = chosen.map_or_else(|| compact::side_left_out(self.sections, known), Ok)?;
        choices().insert(balance, side);
        Ok(side)
    }
}

impl Work for Repacking<'_> {
    /// `None` if the old file is to stay.
    type Made = Option<NamedTempFile>;
    const REPLACES: bool = true;

    fn make(&self, task: Task) -> Result<Self::Made, BuildError> {
        match self.layout {
            Layout::Fast => fast::convert(self.sections, task).map(Some),
            Layout::Compact => {
                compact::convert(self.sections, task, |known| self.side_left_out(task.unit.balance, known))
            }
        }
    }

    fn publish(&self, task: Task, made: Self::Made) -> Result<(), BuildError> {
        let Some(partial) = made else { return Ok(()) };
        files::publish(partial, &self.sections.directory.file(task.unit, task.metric))?;
        self.replaced.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}
