//! The stages of a verification, in order.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use rayon::prelude::*;

use super::digest::KnownLeaves;
use super::journal::Journal;
use super::meter::{Meter, Watch};
use super::proof::{self, Proof};
use super::verifier::{Depth, Digests};
use super::{Problem, Progress, Report, Stage, Verifier, VerifyError, files, plain, published, sample};
use crate::build::Task;
use crate::index::{Balance, Cutter};
use crate::matrix::Kernel;
use crate::probe::Tables;
use crate::sections::{Scratch, Sections};
use crate::store::{Directory, Metric, TableError};

/// The most memory for the cache of decoded values.
const CACHE_BYTES: usize = 1 << 30;
/// A request for more threads than this gets this many.
const MOST_THREADS: usize = 1024;
const STACK_BYTES: usize = 16 << 20;
/// The plain generator proves so many positions in under a second.
const MOST_PLAIN_POSITIONS: u128 = 1 << 19;

impl Verifier {
    /// Runs the checks. What is wrong with the tables is in [`Report::problems`], and is not an error.
    pub fn run(&self) -> Result<Report, VerifyError> {
        self.run_with(|_| ())
    }

    /// Like [`Verifier::run`], and calls `watch` from the worker threads as they get on.
    pub fn run_with(&self, watch: impl Fn(&Progress) + Sync) -> Result<Report, VerifyError> {
        let directory = self.directory()?;
        let kernel = Kernel::from_env()?;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.min(MOST_THREADS))
            .stack_size(STACK_BYTES)
            .build()
            .map_err(|error| VerifyError::Threads(error.to_string()))?;
        let mut report = Report::default();
        let tasks = self.select(&directory, &mut report.problems)?;
        if tasks.is_empty() && report.problems.is_empty() {
            return Err(VerifyError::Empty {
                path: directory.path().to_owned(),
                variant: directory.variant(),
            });
        }
        let depth = self.depth_for(&tasks);
        let memory = self.memory_for(depth, &tasks)?;
        let mut sections = Sections::new(directory.clone(), kernel);
        sections.cache.scratch =
            self.scratch.as_deref().map(|place| scratch(directory.cutter, place)).transpose()?;
        pool.install(|| {
            files::check(&directory, &tasks, &watch, &mut report);
            if !report.problems.is_empty() {
                return;
            }
            let mut leaves = KnownLeaves::new();
            report.exhaustive = matches!(depth, Depth::PlainProof | Depth::BulkProof);
            if depth == Depth::BulkProof {
                leaves = self.prove(sections, memory, &tasks, &watch, &mut report);
            } else {
                self.probe_values(&directory, depth, &tasks, &watch, &mut report);
            }
            let wrong_values = std::mem::take(&mut report.problems);
            self.check_digests(Sections::new(directory, kernel), leaves, memory, &tasks, &watch, &mut report);
            report.problems.extend(wrong_values);
        });
        if self.is_stopped() {
            return Err(VerifyError::Stopped);
        }
        // Every table that reads a bad file complains of it.
        let mut said = HashSet::new();
        report.problems.retain(|problem| said.insert(problem.to_string()));
        Ok(report)
    }

    /// The depth, with the choice of proof made.
    fn depth_for(&self, tasks: &[Task]) -> Depth {
        let positions = self.positions(tasks);
        match self.depth {
            Depth::Sample { count, .. } if u128::from(count) < positions => self.depth,
            Depth::Sample { .. } | Depth::Proof if positions <= MOST_PLAIN_POSITIONS => Depth::PlainProof,
            Depth::Sample { .. } | Depth::Proof => Depth::BulkProof,
            depth => depth,
        }
    }

    fn memory_for(&self, depth: Depth, tasks: &[Task]) -> Result<u128, VerifyError> {
        let needed = if depth == Depth::BulkProof { proof::memory_floor(self.cutter, tasks) } else { 0 };
        let free =
            crate::build::free_memory(rayon::current_num_threads()).map_or(u128::from(u64::MAX), u128::from);
        let allowed = self.memory.map_or(free, |memory| free.min(memory.into()));
        if allowed < needed {
            return Err(VerifyError::Memory { needed, allowed });
        }
        Ok(if self.memory.is_some() { allowed } else { (free / 5 * 3).max(needed) })
    }

    fn prove(
        &self,
        sections: Sections,
        memory: u128,
        tasks: &[Task],
        watch: Watch,
        report: &mut Report,
    ) -> KnownLeaves {
        let directory = sections.directory.clone();
        let journal = self.journal.as_ref().map(|root| Journal::new(root, &directory, tasks));
        let published = published::digests(self.cutter.variant);
        let wants_leaves = &|task: Task| match self.digests {
            Digests::None => false,
            Digests::Published => published.contains_key(&(task.unit.balance, task.metric)),
            Digests::All => true,
        };
        let leaves = Proof {
            sections,
            memory,
            journal: journal.as_ref(),
            wants_leaves,
            is_stopped: &|| self.is_stopped(),
        }
        .run(tasks, watch, report);
        if let Some(journal) = journal.filter(|_| report.problems.is_empty() && !self.is_stopped()) {
            journal.clear(tasks);
        }
        leaves
    }

    fn probe_values(
        &self,
        directory: &Directory,
        depth: Depth,
        tasks: &[Task],
        watch: Watch,
        report: &mut Report,
    ) {
        if depth == Depth::Files {
            return;
        }
        let tables = Tables::in_directory(directory.clone(), CACHE_BYTES);
        let mut cells: BTreeMap<Metric, u64> = BTreeMap::new();
        tasks.iter().for_each(|task| *cells.entry(task.metric).or_default() += self.cells(task));
        let checked: Vec<Result<u64, Problem>> = match depth {
            Depth::Sample { count, seed } => {
                let share = |task: &Task| {
                    (u128::from(count) * u128::from(self.cells(task))).div_ceil(cells[&task.metric].into())
                        as u64
                };
                let meter = Meter::new(Stage::Values, tasks.iter().map(share).sum(), watch);
                tasks
                    .par_iter()
                    .filter(|_| !self.is_stopped())
                    .map(|task| sample::check(&tables, *task, share(task), seed, &meter))
                    .collect()
            }
            _ => {
                let meter = Meter::new(Stage::Values, cells.values().sum(), watch);
                tasks
                    .par_iter()
                    .with_max_len(1)
                    .filter(|_| !self.is_stopped())
                    .map(|&task| plain::prove(&tables, task, &meter))
                    .collect()
            }
        };
        for outcome in checked {
            match outcome {
                Ok(values) => report.values += values,
                Err(problem) => report.problems.push(problem),
            }
        }
    }

    /// The cells of a file, unused ones included.
    pub(super) fn cells(&self, task: &Task) -> u64 {
        proof::cells(self.cutter, *task)
    }

    /// The positions of the balances that `tasks` belong to.
    fn positions(&self, tasks: &[Task]) -> u128 {
        let balances: BTreeSet<Balance> = tasks.iter().map(|task| task.unit.balance).collect();
        balances.iter().map(|balance| balance.positions(self.cutter.variant)).sum()
    }
}

fn scratch(cutter: Cutter, directory: &Path) -> Result<Scratch, TableError> {
    let made = tempfile::Builder::new().prefix("crownhead-proof-").tempdir_in(directory);
    let free = fs4::available_space(directory).unwrap_or(0);
    Ok(Scratch::new(cutter, made.map_err(TableError::io(directory))?.keep(), free))
}
