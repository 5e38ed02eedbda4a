//! Running the jobs of a build or of a repack as their needs are met, as many at once as threads and memory allow.

use std::collections::{BTreeSet, VecDeque};
use std::ops::ControlFlow;
use std::panic;
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::queue::{Ending, News, Queue};
use super::work::{Job, Work};
use super::{BuildError, Task};
use crate::matrix::{Recycling, trim_heap};
use crate::sections::{Sections, Writing};

/// How often progress is reported while no job finishes.
const TICK: Duration = Duration::from_millis(100);
/// Replacements get their names in batches, since threads stand idle before each. A kill loses the work of one.
const BATCH_TIME: Duration = Duration::from_secs(20);
/// Each is an open file until then, and some systems allow only 256.
const BATCH_FILES: usize = 128;

/// How far a build has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The task that started last.
    pub task: Task,
    /// The files written so far.
    pub files_done: usize,
    /// The files that the build will write.
    pub files: usize,
    /// The work done so far, in units that are roughly proportional to time.
    pub work_done: u64,
    /// The work of the whole build.
    pub work: u64,
}

/// A job that is made.
struct Unpublished<'a, W: Work> {
    place: usize,
    written: Option<Result<W::Written, BuildError>>,
    /// A replacement has none, since the old file is still read.
    _writing: Option<Writing<'a>>,
}

fn resumed<T>(ending: Ending<T>) -> Result<T, BuildError> {
    ending.unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Some jobs, and which of them are ready.
pub(super) struct Schedule<'a> {
    sections: &'a Sections,
    jobs: &'a [Job],
    /// By job.
    unmet_needs: Vec<usize>,
    dependants: Vec<Vec<usize>>,
    ready: BTreeSet<usize>,
    running: BTreeSet<usize>,
    /// Those that were made, but whose files got no name.
    lost: BTreeSet<usize>,
    /// What the jobs and the cache share.
    memory: u128,
    /// What the lists of all threads may leave on the heap.
    list_bytes: u128,
    recycling: Recycling,
}

impl<'a> Schedule<'a> {
    pub fn new(sections: &'a Sections, jobs: &'a [Job], memory: u128) -> Self {
        let mut dependants = vec![Vec::new(); jobs.len()];
        for (place, job) in jobs.iter().enumerate() {
            sections.cache.expect(place, &job.reads);
            job.needs.iter().for_each(|&need| dependants[need].push(place));
        }
        Self {
            sections,
            jobs,
            unmet_needs: jobs.iter().map(|job| job.needs.len()).collect(),
            dependants,
            ready: (0..jobs.len()).filter(|&place| jobs[place].needs.is_empty()).collect(),
            running: BTreeSet::new(),
            lost: BTreeSet::new(),
            memory,
            list_bytes: 0,
            recycling: Recycling::within(0),
        }
    }

    /// Runs every job. After a failure or a stop, the jobs in flight are finished and kept.
    pub fn run<W: Work>(
        mut self,
        work: &W,
        pool: &ThreadPool,
        report: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<(), BuildError> {
        let Some(first) = self.jobs.first() else { return Ok(()) };
        let mut progress = Progress {
            task: first.task,
            files_done: 0,
            files: self.jobs.iter().filter(|job| !job.only_weighs).count(),
            work_done: 0,
            work: self.jobs.iter().map(|job| job.work).sum(),
        };
        let threads = pool.current_num_threads();
        // With one job to spare, a thread that finishes need not wait while this one waits for the disk.
        let most_jobs = threads + usize::from(threads > 1);
        let lists = self.jobs.iter().map(|job| job.footprint.lists).max().unwrap_or(0);
        self.list_bytes = lists * threads as u128;
        let (queue, receiver) = Queue::new(work, self.jobs);
        let mut last_batch = Instant::now();
        let mut failure = None;
        pool.in_place_scope(|scope| {
            // A panic must drop these before the scope waits for its jobs, which may be waiting for them.
            let mut unpublished: VecDeque<Unpublished<W>> = VecDeque::new();
            loop {
                let is_due =
                    W::REPLACES && (unpublished.len() >= BATCH_FILES || last_batch.elapsed() > BATCH_TIME);
                while failure.is_none()
                    && (unpublished.is_empty() || !is_due)
                    && let Some(place) = self.admit(most_jobs)
                {
                    progress.task = self.jobs[place].task;
                    queue.push(place);
                    scope.spawn(|_| queue.drain());
                }
                let is_written = |job: &Unpublished<W>| job.written.is_some();
                if unpublished.front().is_some_and(is_written) && (self.running.is_empty() || !W::REPLACES) {
                    while unpublished.front().is_some_and(is_written)
                        && let Some(job) = unpublished.pop_front()
                    {
                        failure = failure.take().or(self.publish(work, job, &mut progress).err());
                    }
                    last_batch = Instant::now();
                    continue;
                }
                if report(&progress).is_break() && progress.files_done < progress.files {
                    failure.get_or_insert(BuildError::Stopped);
                }
                if self.running.is_empty() && unpublished.is_empty() {
                    break;
                }
                if let Ok(news) = receiver.recv_timeout(TICK) {
                    failure = failure.take().or(self.hear(news, &mut unpublished, &mut progress).err());
                }
            }
        });
        failure.map_or(Ok(()), Err)
    }

    fn hear<W: Work>(
        &mut self,
        news: News<W>,
        unpublished: &mut VecDeque<Unpublished<'a, W>>,
        progress: &mut Progress,
    ) -> Result<(), BuildError> {
        match news {
            News::Made(place, ending) => {
                self.running.remove(&place);
                self.sections.cache.release(place, &self.jobs[place].reads);
                resumed(ending)?;
                let Task { unit, metric } = self.jobs[place].task;
                let writing = (!W::REPLACES).then(|| self.sections.unwritten.add((unit, metric)));
                unpublished.push_back(Unpublished { place, written: None, _writing: writing });
                self.meet_needs(place);
                if W::REPLACES {
                    self.count(place, progress);
                }
            }
            News::Written(place, ending) => {
                let job = unpublished.iter_mut().find(|job| job.place == place).expect("it was made");
                job.written = Some(resumed(ending));
            }
        }
        Ok(())
    }

    /// Starts the earliest ready job, if there is a thread and memory for it. The cache gets the rest of the memory.
    fn admit(&mut self, most_jobs: usize) -> Option<usize> {
        let place = *self.ready.first().filter(|_| self.running.len() < most_jobs)?;
        let footprints = || self.running.iter().chain([&place]).map(|&place| self.jobs[place].footprint);
        let peak: u128 = footprints().map(|footprint| footprint.peak).sum();
        if peak > self.memory {
            if !self.running.is_empty() {
                return None;
            }
            // So near the floor, there is no margin for what earlier jobs left.
            trim_heap();
        }
        let working: u128 = footprints().map(|footprint| footprint.working).sum();
        let tiles: u128 = footprints().map(|footprint| footprint.tiles).sum();
        self.recycling.allow(self.memory.saturating_sub(self.list_bytes + tiles));
        self.sections.cache.allow(self.memory.saturating_sub(working).try_into().unwrap_or(u64::MAX));
        self.ready.remove(&place);
        self.running.insert(place);
        Some(place)
    }

    /// Gives the file of a `job` its name, unless one that it needs has failed to get its own.
    fn publish<W: Work>(
        &mut self,
        work: &W,
        job: Unpublished<W>,
        progress: &mut Progress,
    ) -> Result<(), BuildError> {
        let Job { task, needs, .. } = &self.jobs[job.place];
        self.lost.insert(job.place);
        if needs.iter().any(|need| self.lost.contains(need)) {
            return Ok(());
        }
        work.publish(*task, job.written.expect("it is written")?)?;
        self.lost.remove(&job.place);
        if !W::REPLACES {
            self.count(job.place, progress);
        }
        Ok(())
    }

    fn count(&self, place: usize, progress: &mut Progress) {
        progress.files_done += usize::from(!self.jobs[place].only_weighs);
        progress.work_done += self.jobs[place].work;
    }

    /// Notes that the job at `place` is made.
    fn meet_needs(&mut self, place: usize) {
        for &dependant in &self.dependants[place] {
            self.unmet_needs[dependant] -= 1;
            if self.unmet_needs[dependant] == 0 {
                self.ready.insert(dependant);
            }
        }
    }
}
