//! The tasks that a build has left, and what each costs.

use super::range::{self, TaskRange};
use crate::build::cost::{BASE_BYTES, Model};
use crate::build::error::MAX_UNITS;
use crate::build::rates::rates;
use crate::build::{BuildError, Builder, Task};
use crate::index::{Cutter, Section};

/// The release of this crate. Only workers of one release are sure to write the same bytes.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The units that a build still has to run.
///
/// ```
/// use crownhead::Variant;
/// use crownhead::build::{Builder, Plan, Worker};
///
/// let directory = tempfile::tempdir()?;
/// let builder = Builder::new(&directory, Variant::English).pieces(3);
/// let worker = Worker::new(&builder)?;
/// for &task in Plan::new(&builder)?.tasks() {
///     worker.run(task)?;
/// }
/// worker.finish()?;
/// assert!(Plan::new(&builder)?.tasks().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) cutter: Cutter,
    pub(super) tasks: Vec<Task>,
}

/// What one task is expected to take, by the model that [`Builder::estimate`] uses.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TaskCost {
    /// The least memory with which a process can run it, in bytes.
    pub memory_bytes: u64,
    /// The time on one core, with its inputs in memory.
    pub seconds: f64,
    /// The size of its file.
    pub output_bytes: u64,
}

impl Plan {
    /// The plan of what `builder` would build. One of over 20 million units is refused.
    pub fn new(builder: &Builder) -> Result<Self, BuildError> {
        let units = builder.estimate()?.files;
        if units > MAX_UNITS {
            return Err(BuildError::TooManyUnits(units));
        }
        Ok(Self { cutter: builder.directory.cutter, tasks: builder.tasks()? })
    }

    /// The tasks whose files are missing, each after those that it needs.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The tasks, built or not, that must be finished before `task`. The ranges may overlap.
    pub fn needs(&self, task: Task) -> Vec<TaskRange> {
        range::needs(self.cutter, task)
    }

    /// What `task` is expected to take.
    pub fn cost(&self, task: Task) -> TaskCost {
        let positions: f64 = task.unit.sections().map(|section| positions(self.cutter, section)).sum();
        let (seconds, bytes) = rates(self.cutter, task.unit.balance, task.metric);
        let memory = BASE_BYTES + Model::ample(self.cutter).footprint(task).peak;
        TaskCost {
            memory_bytes: memory.try_into().unwrap_or(u64::MAX),
            seconds: positions * seconds,
            output_bytes: (positions * bytes).ceil() as u64,
        }
    }
}

/// Roughly the positions in `section`: those of its slice, shared out by cells.
pub(super) fn positions(cutter: Cutter, section: Section) -> f64 {
    let all_cells: f64 = cutter.cuts(section.slice).iter().map(|cut| cut.index.lanes() as f64).product();
    section.slice.positions(cutter.variant) as f64 * cutter.cells(section) as f64 / all_cells
}
