//! Running single tasks in a directory that other processes, on any machine, are writing to. Nothing is locked.

use std::collections::VecDeque;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::ThreadPool;

use crate::build::cost::{self, BASE_BYTES, Model};
use crate::build::make::make;
use crate::build::{BuildError, Builder, Task, files, lists};
use crate::matrix::Recycling;
use crate::sections::{Read, Scratch, SectionCache, Sections, SharedScratch, Traffic, has_appeared};
use crate::store::{TableError, UnitFile};

/// Where workers write files before naming them. A local build, which clears its own leftovers, does not look here.
const SCRATCH: &str = ".scratch";
/// How often a file is written again because [`Worker::clear_scratch`] took it.
const WRITE_ATTEMPTS: usize = 5;
/// The sections of this many past tasks stay in memory, as far as there is room.
const REMEMBERED_TASKS: usize = 1024;
/// The place in the cache's plan of what is about to be handed over. Tasks have later ones.
const HANDING_OVER: usize = 0;

/// A section, or its rows for crownings, by its place among those that its task makes.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Output {
    pub task: Task,
    pub place: usize,
}

fn reads_of(outputs: &[Output]) -> Vec<Read> {
    outputs.iter().filter_map(|output| output.task.outputs().nth(output.place)).collect()
}

/// Runs the tasks of a [`Plan`](super::Plan), from any number of threads. It keeps the sections that it solved or
/// read lately, so one worker is much quicker on related tasks than a new one for each.
#[derive(Debug)]
pub struct Worker {
    builder: Builder,
    sections: Sections,
    pool: ThreadPool,
    memory: u128,
    load: Mutex<Load>,
    _recycling: Recycling,
}

#[derive(Debug, Default)]
struct Load {
    /// What the running tasks allocate for themselves.
    working_bytes: u128,
    /// The latest tasks' places in the cache's plan, and the sections that they read and wrote.
    recent: VecDeque<(usize, Vec<Read>)>,
    /// The unfinished tasks that it has been told to expect, in order, with their places and what they read.
    foreseen: Vec<(usize, Task, Vec<Read>)>,
}

/// A running task's share of the memory, which it gives back however it ends.
struct Reservation<'a>(&'a Worker, u128);

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.0.load().working_bytes -= self.1;
    }
}

impl Worker {
    /// A worker with the directory, threads, memory and kernel of `builder`.
    pub fn new(builder: &Builder) -> Result<Self, BuildError> {
        let memory = builder.memory_for(0)?;
        Ok(Self {
            builder: builder.clone(),
            sections: builder.sections()?,
            pool: builder.pool()?,
            memory,
            load: Mutex::default(),
            _recycling: Recycling::within(cost::usable(memory)),
        })
    }

    /// Has it read what other workers put into `scratch`, and put there what it restores or has no memory for.
    #[doc(hidden)]
    pub fn sharing(mut self, scratch: SharedScratch) -> Self {
        self.sections.cache = SectionCache::unordered(Scratch::join(self.sections.cutter(), scratch));
        self
    }

    /// The task that makes the file called `name`, such as `2K1Mv1K1M.0-0.wld`.
    pub fn task(&self, name: &str) -> Result<Task, BuildError> {
        let parsed = self.sections.directory.parse_name(name.trim());
        let task = parsed.map(|(unit, metric)| Task { unit, metric });
        let task = task.ok_or_else(|| BuildError::NoSuchTask(name.to_owned()))?;
        if task.metric == crate::store::Metric::Limit(0) { Err(BuildError::MoveLimit) } else { Ok(task) }
    }

    /// The file that `task` makes.
    pub fn file(&self, task: Task) -> PathBuf {
        self.sections.directory.file(task.unit, task.metric)
    }

    /// The tasks whose files `task` may read, in order: its needs and, since files leave cells out, those that
    /// restoring them reads. Inputs in the compact layout leave out more, and so read any of their own needs.
    pub fn inputs(&self, task: Task) -> Vec<Task> {
        task.files_read(self.sections.directory.cutter)
    }

    /// Makes the file of `task` and gives its size, or `None` if it was there and its checksums hold. The file
    /// appears whole or not at all, so the task may be killed, run again, or run twice at once.
    pub fn run(&self, task: Task) -> Result<Option<u64>, BuildError> {
        let directory = &self.sections.directory;
        let path = self.file(task);
        if !directory.cutter.has(task.unit) {
            return Err(BuildError::NoSuchTask(task.to_string()));
        }
        let bytes = if path.exists() {
            UnitFile::open(directory, task.unit, task.metric)?.check()?;
            None
        } else {
            Some(self.make(task, &path)?)
        };
        self.release_finished(task);
        Ok(bytes)
    }

    fn make(&self, task: Task, path: &Path) -> Result<u64, BuildError> {
        let cutter = self.sections.cutter();
        let inputs = task.inputs(cutter);
        task.needs(cutter, &inputs).into_iter().try_for_each(|need| self.require(need))?;
        let _reservation = self.reserve(task, task.reads(&inputs))?;
        let bytes = self.pool.install(|| make(&self.sections, task, None))?;
        self.store(path, &bytes)?;
        Ok(bytes.len() as u64)
    }

    /// Runs `task`, and then hands over these of its `outputs`.
    #[doc(hidden)]
    pub fn run_for_others(&self, task: Task, outputs: &[Output]) -> Result<Option<u64>, BuildError> {
        let reads = reads_of(outputs);
        self.sections.cache.expect(HANDING_OVER, &reads);
        let outcome = self.run(task).inspect(|_| self.hand_over(outputs));
        self.sections.cache.release(HANDING_OVER, &reads);
        outcome
    }

    /// Puts those of `outputs` that it has in memory into the shared scratch.
    #[doc(hidden)]
    pub fn hand_over(&self, outputs: &[Output]) {
        for read in reads_of(outputs) {
            self.pool.install(|| self.sections.cache.hand_over(read));
        }
    }

    /// What it has brought back so far.
    #[doc(hidden)]
    pub fn traffic(&self) -> Traffic {
        self.sections.cache.traffic()
    }

    /// Says which tasks it is likely to run next, in order, so that it keeps what they read and no more. Fresh memory
    /// costs more than is gained by keeping everything. Other tasks can still be run.
    pub fn foresee(&self, tasks: &[Task]) {
        let Sections { cache, directory, .. } = &self.sections;
        let mut load = self.load();
        let first = load.foreseen.last().map_or(HANDING_OVER, |&(place, ..)| place) + 1;
        let foreseen = (first..)
            .zip(tasks)
            .map(|(place, &task)| (place, task, task.reads(&task.inputs(directory.cutter))));
        let before = std::mem::replace(&mut load.foreseen, foreseen.collect());
        load.foreseen.iter().for_each(|(place, _, reads)| cache.expect(*place, reads));
        before.iter().for_each(|(place, _, reads)| cache.release(*place, reads));
    }

    /// Removes the half-written files of workers that were killed. A live worker that loses one writes it again.
    pub fn clear_scratch(&self) -> Result<(), BuildError> {
        let scratch = self.sections.directory.path().join(SCRATCH);
        let is_in_use = |kind| {
            use ErrorKind::{DirectoryNotEmpty, NotFound, ResourceBusy};
            matches!(kind, NotFound | DirectoryNotEmpty | ResourceBusy)
        };
        match fs::remove_dir_all(&scratch) {
            Err(error) if !is_in_use(error.kind()) => Err(TableError::io(&scratch)(error).into()),
            _ => Ok(()),
        }
    }

    /// Ends a build: clears the scratch, and adds the tables that are complete to the directory's list.
    pub fn finish(&self) -> Result<(), BuildError> {
        self.clear_scratch()?;
        lists::finish(&self.sections.directory)
    }

    fn load(&self) -> MutexGuard<'_, Load> {
        self.load.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fails unless the file of `need` is there, so that no file ever exists without those that it rests on.
    fn require(&self, need: Task) -> Result<(), TableError> {
        let path = self.file(need);
        if has_appeared(&path) {
            return Ok(());
        }
        Err(TableError::NotBuilt { balance: need.unit.balance, metric: need.metric, path })
    }

    /// Makes room for `task`, and marks its sections as the last to be dropped.
    fn reserve(&self, task: Task, mut reads: Vec<Read>) -> Result<Reservation<'_>, BuildError> {
        let cache = &self.sections.cache;
        let footprint = Model::ample(self.sections.cutter()).footprint(task);
        if BASE_BYTES + footprint.peak > self.memory {
            cache.allow(0);
            self.builder.memory_for(BASE_BYTES + footprint.peak)?;
        }
        let mut load = self.load();
        load.working_bytes += footprint.working;
        cache.allow(
            cost::usable(self.memory).saturating_sub(load.working_bytes).try_into().unwrap_or(u64::MAX),
        );
        // What a helper reads is in the shared scratch already, and is not worth keeping.
        if cache.scratch.is_some() || load.foreseen.iter().any(|&(_, foreseen, _)| foreseen == task) {
            return Ok(Reservation(self, footprint.working));
        }
        // The cache keeps what its plan reads soonest. For a task that was not foreseen, it gets the past, backwards.
        let place = load.recent.back().map_or(usize::MAX, |&(place, _)| place) - 1;
        reads.extend(task.unit.sections().map(|section| Read::from((section, task.metric))));
        cache.expect(place, &reads);
        load.recent.push_back((place, reads));
        if load.recent.len() > REMEMBERED_TASKS
            && let Some((place, reads)) = load.recent.pop_front()
        {
            cache.release(place, &reads);
        }
        Ok(Reservation(self, footprint.working))
    }

    /// Stops foreseeing `task`, and any at the head of the list that other workers have run.
    fn release_finished(&self, task: Task) {
        let foreseen = &mut self.load().foreseen;
        let done = foreseen.iter().take_while(|&&(_, first, _)| self.file(first).exists()).count();
        let mut finished: Vec<_> = foreseen.drain(..done).collect();
        finished.extend(foreseen.extract_if(.., |(_, foreseen, _)| *foreseen == task));
        finished.iter().for_each(|(place, _, reads)| self.sections.cache.release(*place, reads));
    }

    fn store(&self, path: &Path, bytes: &[u8]) -> Result<(), BuildError> {
        let was_cleared = |outcome: &Result<(), BuildError>| {
            let Err(BuildError::Table(TableError::Io { source, .. })) = outcome else { return false };
            use ErrorKind::{AlreadyExists, NotFound, StaleNetworkFileHandle};
            matches!(source.kind(), NotFound | AlreadyExists | StaleNetworkFileHandle)
        };
        let mut attempts = (1..WRITE_ATTEMPTS).map(|_| self.store_once(path, bytes));
        attempts.find(|outcome| !was_cleared(outcome)).unwrap_or_else(|| self.store_once(path, bytes))
    }

    fn store_once(&self, path: &Path, bytes: &[u8]) -> Result<(), BuildError> {
        let scratch = self.sections.directory.path().join(SCRATCH);
        fs::create_dir_all(&scratch).map_err(BuildError::writing(&scratch))?;
        let partial = files::write_partial(&scratch.join(path.file_name().unwrap_or_default()), bytes)?;
        // The first file stays: replacing it would pull it from under its readers on other machines.
        match partial.persist_noclobber(path) {
            Ok(_) => files::sync_name(path),
            Err(_) if path.exists() => Ok(()),
            // Some file systems can only rename.
            Err(refusal) => files::publish(refusal.file, path),
        }
    }
}
