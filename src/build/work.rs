//! What the scheduler runs.

use super::cost::Footprint;
use super::{BuildError, Task};
use crate::sections::Read;

/// The making of one file.
pub(super) struct Job {
    pub task: Task,
    /// Whether it only looks at that file for the sake of later jobs, and so counts as no file.
    pub only_weighs: bool,
    /// The sections that it reads, so that the cache keeps them.
    pub reads: Vec<Read>,
    pub footprint: Footprint,
    /// Its share of the time.
    pub work: u64,
    /// The earlier jobs that must be made first. Their files need not have their names by then.
    pub needs: Vec<usize>,
}

/// What jobs do.
pub(super) trait Work: Sync {
    /// A file that may be only in memory.
    type Made;
    /// A file that does not have its name yet.
    type Written: Send;
    /// Whether files replace others. They then get their names only while no job runs, since Windows does not let a
    /// mapped file go.
    const REPLACES: bool;

    /// Runs on the pool.
    fn make(&self, job: &Job) -> Result<Self::Made, BuildError>;

    /// Runs next on the same thread, while the jobs that need this one may start on others.
    fn write(&self, task: Task, made: Self::Made) -> Result<Self::Written, BuildError>;

    /// Runs on the caller's thread, so that no thread of the pool waits for the disk.
    fn publish(&self, task: Task, written: Self::Written) -> Result<(), BuildError>;
}
