//! The files that a repack replaces, as jobs for the scheduler.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::NamedTempFile;

use super::sides::Sides;
use super::{Layout, compact, fast};
use crate::build::cost::{Footprint, Model};
use crate::build::work::{Job, Work};
use crate::build::{BuildError, Task, files};
use crate::codec::model::encode::training_bytes;
use crate::index::{Balance, Cutter, Unit};
use crate::sections::{Input, Read, Sections};
use crate::store::{Directory, FORMAT_VERSION, Metric, TableError, UnitFile};

/// The bits for each cell of a unit that hold its old and new results, beside what restoring it takes.
const RESULT_BITS: u128 = 6;
/// Likewise for distances: the old ones, and the two grids that reading back takes for one side.
const DISTANCE_BITS: u128 = 16 + 32;
/// Roughly, by their time.
const WEIGHINGS_IN_A_CONVERSION: u64 = 4;

/// A job for each file of `tables` that is not in `layout`. Each comes while those that it reads are in the fast
/// layout, which decodes many times faster. The `sides` get the balances that are to become compact.
pub(super) fn jobs(
    directory: &Directory,
    tables: &[(Balance, Metric)],
    layout: Layout,
    sides: &mut Sides,
) -> Result<Vec<Job>, TableError> {
    let mut tasks = Vec::new();
    for &(balance, metric) in tables {
        for unit in directory.cutter.units(balance) {
            let file = UnitFile::open(directory, unit, metric)?;
            if if layout == Layout::Fast { file.version() < FORMAT_VERSION } else { !file.is_compact() } {
                tasks.push(Task { unit, metric });
            }
        }
    }
    let cutter = directory.cutter;
    if layout == Layout::Fast {
        return Ok(tasks.into_iter().map(|task| job(cutter, task)).collect());
    }
    tasks.reverse();
    let mut jobs = Vec::new();
    // Later conversions wait for these too, or else they could be done before this balance has read their files.
    let mut weighings = 0..0;
    for of_balance in tasks.chunk_by(|task, next| task.unit.balance == next.unit.balance) {
        let balance = of_balance[0].unit.balance;
        sides.insert(directory, balance)?;
        if compact::needs_weighing(cutter, sides, balance) {
            let first = jobs.len();
            jobs.extend(cutter.units(balance).map(|unit| weighing(cutter, unit)));
            weighings = first..jobs.len();
        }
        jobs.extend(
            of_balance.iter().map(|&task| Job { needs: weighings.clone().collect(), ..job(cutter, task) }),
        );
    }
    Ok(jobs)
}

fn weighing(cutter: Cutter, unit: Unit) -> Job {
    let job = job(cutter, Task { unit, metric: Metric::Wld });
    Job { only_weighs: true, work: job.work / WEIGHINGS_IN_A_CONVERSION, ..job }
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
        only_weighs: false,
        reads: inputs.into_iter().map(Read::from).collect(),
        footprint,
        work: cells as u64,
        needs: Vec::new(),
    }
}

pub(super) struct Repacking<'a> {
    sections: &'a Sections,
    layout: Layout,
    sides: Sides,
    pub replaced: AtomicUsize,
}

impl<'a> Repacking<'a> {
    pub fn new(sections: &'a Sections, layout: Layout, sides: Sides) -> Self {
        Self { sections, layout, sides, replaced: AtomicUsize::new(0) }
    }
}

impl Work for Repacking<'_> {
    /// `None` if the old file is to stay.
    type Made = Option<NamedTempFile>;
    type Written = Self::Made;
    const REPLACES: bool = true;

    fn make(&self, &Job { task, only_weighs, .. }: &Job) -> Result<Self::Made, BuildError> {
        match self.layout {
            Layout::Fast => fast::convert(self.sections, task).map(Some),
            Layout::Compact if only_weighs => {
                compact::weigh(self.sections, task.unit, &self.sides)?;
                Ok(None)
            }
            Layout::Compact => compact::convert(self.sections, task, &self.sides),
        }
    }

    /// It is written already, since it has been read back.
    fn write(&self, _: Task, made: Self::Made) -> Result<Self::Written, BuildError> {
        Ok(made)
    }

    fn publish(&self, task: Task, made: Self::Made) -> Result<(), BuildError> {
        let Some(partial) = made else { return Ok(()) };
        files::publish(partial, &self.sections.directory.file(task.unit, task.metric))?;
        self.replaced.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}
