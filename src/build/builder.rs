//! What to build, and with which resources.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::cost::Memo;
use super::files::Lock;
use super::machine::{available_cores, free_memory};
use super::{BuildError, Task};
use crate::game::Variant;
use crate::index::{Balance, MAX_PIECES};
use crate::matrix::Kernel;
use crate::sections::{Digest, Sections};
use crate::store::{Directory, Metric, TableError};

/// Threads beyond this many for each core only take memory and each other's time. A few more do no harm.
const THREADS_PER_CORE: usize = 2;
const HARMLESS_THREADS: usize = 6;

/// Builds the tables that a directory lacks.
///
/// ```
/// use crownhead::build::Builder;
/// use crownhead::{Outcome, Position, Tables, Variant};
///
/// let directory = tempfile::tempdir()?;
/// Builder::new(&directory, Variant::English).pieces(3).run()?;
/// let tables = Tables::open(&directory, Variant::English)?;
/// assert_eq!(tables.probe(&Position::from_fen("W:W29,30:B7", Variant::English)?)?, Outcome::Win);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    pub(crate) directory: Directory,
    pieces: Option<usize>,
    per_side: usize,
    materials: Vec<Balance>,
    pub(super) metrics: BTreeSet<Metric>,
    pub(super) threads: Option<NonZero<usize>>,
    pub(super) memory: Option<u64>,
    pub(super) scratch: Option<PathBuf>,
    pub(super) digests: Option<Sender<Digest>>,
    kernel: Option<Kernel>,
    waits: bool,
    /// Whether it is one of many on a cluster, whose driver keeps them off each other's files.
    pub(crate) shares_directory: bool,
    /// Its clones share this.
    pub(super) memo: Arc<Mutex<Memo>>,
}

impl Builder {
    /// A build of nothing yet, into the directory `tables`, which holds any number of variants.
    pub fn new(tables: impl AsRef<Path>, variant: Variant) -> Self {
        let tables = tables.as_ref();
        Self {
            directory: Directory::find(tables, variant).unwrap_or_else(|_| Directory::new(tables, variant)),
            pieces: None,
            per_side: MAX_PIECES,
            materials: Vec::new(),
            metrics: BTreeSet::from([Metric::Wld]),
            threads: None,
            memory: None,
            scratch: None,
            digests: None,
            kernel: None,
            waits: false,
            shares_directory: false,
            memo: Arc::default(),
        }
    }

    /// Every balance of up to this many pieces.
    pub fn pieces(self, pieces: usize) -> Self {
        Self { pieces: Some(pieces), ..self }
    }

    /// Limits [`Builder::pieces`] to this many on a side.
    pub fn per_side(self, per_side: usize) -> Self {
        Self { per_side, ..self }
    }

    /// Adds one balance, and those that it needs.
    pub fn material(mut self, balance: Balance) -> Self {
        self.materials.push(balance);
        self
    }

    /// Adds metrics. Results are always built, since the others need them.
    pub fn metrics(mut self, metrics: impl IntoIterator<Item = Metric>) -> Self {
        self.metrics.extend(metrics);
        self
    }

    /// The threads to use. The default, and 0, is every core. Far more than there are cores count as fewer.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: NonZero::new(threads), ..self }
    }

    /// The most memory to use, in bytes. The default is three fifths of what is free, or more if the build needs it.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Where to keep solved sections that do not fit in memory. The default is inside the tables' directory.
    pub fn scratch(self, directory: impl Into<PathBuf>) -> Self {
        Self { scratch: Some(directory.into()), ..self }
    }

    /// Sends the digest of each table of results as soon as it is solved, which is far quicker than verifying it later.
    /// A table that an earlier build began gets none.
    pub fn send_digests(self, sender: Sender<Digest>) -> Self {
        Self { digests: Some(sender), ..self }
    }

    /// Without the balances that [`Builder::material`] has added.
    pub(super) fn without_materials(self) -> Self {
        Self { materials: Vec::new(), ..self }
    }

    /// The kernel to use. The default is [`Kernel::from_env`].
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel: Some(kernel), ..self }
    }

    /// Waits for another build in the directory to finish, instead of failing.
    pub fn wait_for_others(self) -> Self {
        Self { waits: true, ..self }
    }

    /// The balances asked for, built or not, in order.
    pub fn balances(&self) -> Result<Vec<Balance>, BuildError> {
        if let Some(pieces) = self.pieces.filter(|pieces| !(2..=MAX_PIECES).contains(pieces)) {
            return Err(BuildError::Pieces(pieces));
        }
        if self.per_side == 0 {
            return Err(BuildError::PerSide);
        }
        if self.metrics.contains(&Metric::Limit(0)) {
            return Err(BuildError::MoveLimit);
        }
        let variant = self.directory.variant();
        if let Some(&balance) = self.materials.iter().find(|balance| !balance.is_stored_in(variant)) {
            return Err(BuildError::NoSuchTable { balance, variant });
        }
        let by_count = Balance::stored_up_to(variant, self.pieces.unwrap_or(0), self.per_side);
        let balances: BTreeSet<_> = self
            .materials
            .iter()
            .flat_map(|balance| balance.with_needs_in(variant))
            .chain(by_count)
            .collect();
        Ok(balances.into_iter().collect())
    }

    /// The tasks whose files are missing, each after those that it needs.
    pub fn tasks(&self) -> Result<Vec<Task>, BuildError> {
        let built = self.directory.files()?;
        let units = self.balances()?.into_iter().flat_map(|balance| self.directory.cutter.units(balance));
        let tasks = units.flat_map(|unit| self.metrics.iter().map(move |&metric| Task { unit, metric }));
        Ok(tasks.filter(|task| built.binary_search(&(task.unit, task.metric)).is_err()).collect())
    }

    /// The files of this build that exist, in order.
    pub(crate) fn built_tasks(&self) -> Result<Vec<Task>, BuildError> {
        let balances = self.balances()?;
        let files = self.directory.files()?;
        let wanted = |task: &Task| {
            self.metrics.contains(&task.metric) && balances.binary_search(&task.unit.balance).is_ok()
        };
        Ok(files.into_iter().map(|(unit, metric)| Task { unit, metric }).filter(wanted).collect())
    }

    /// The size of the files of this build that exist.
    pub fn stored_bytes(&self) -> Result<u64, BuildError> {
        let size = |task: &Task| {
            let path = self.directory.file(task.unit, task.metric);
            Ok(path.metadata().map_err(TableError::io(&path))?.len())
        };
        self.built_tasks()?.iter().map(size).sum()
    }

    pub(crate) fn sections(&self) -> Result<Sections, BuildError> {
        Ok(Sections::new(self.directory.clone(), self.kernel.map_or_else(Kernel::from_env, Ok)?))
    }

    pub(crate) fn lock(&self) -> Result<Option<Lock>, BuildError> {
        if self.shares_directory {
            return Ok(None);
        }
        loop {
            match Lock::take(&self.directory) {
                Err(BuildError::Locked(_)) if self.waits => std::thread::sleep(Duration::from_millis(50)),
                taken => return taken.map(Some),
            }
        }
    }

    pub(super) fn thread_count(&self) -> usize {
        let cores = available_cores();
        self.threads.map_or(cores, NonZero::get).min((THREADS_PER_CORE * cores).max(HARMLESS_THREADS))
    }

    pub(crate) fn pool(&self) -> Result<ThreadPool, BuildError> {
        // Tasks nest when a waiting thread takes up other work.
        let pool = ThreadPoolBuilder::new().num_threads(self.thread_count()).stack_size(16 << 20);
        pool.build().map_err(|error| BuildError::Threads(error.to_string()))
    }

    /// The memory to work in, unless it is below `floor`.
    pub(crate) fn memory_for(&self, floor: u128) -> Result<u128, BuildError> {
        let free = free_memory(self.thread_count()).map_or(u128::MAX / 4, u128::from);
        let allowed = self.memory.map_or(free, |memory| free.min(memory.into()));
        if allowed < floor {
            return Err(BuildError::Memory { needed: floor, allowed });
        }
        Ok(if self.memory.is_some() { allowed } else { (free / 5 * 3).max(floor) })
    }
}
