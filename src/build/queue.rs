//! Handing admitted jobs to the threads of a pool.

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use super::BuildError;
use super::work::{Job, Work};

thread_local! {
    /// Whether a job of this thread's is under way. Rayon gives a thread other work while its job waits for help.
    static HAS_JOB: Cell<bool> = const { Cell::new(false) };
}

/// What a step of a job gave, or its error, or its panic.
pub(super) type Ending<T> = thread::Result<Result<T, BuildError>>;

/// What has become of the job at some place. It is written only after it is made without an error.
pub(super) enum News<W: Work> {
    Made(usize, Ending<()>),
    Written(usize, Ending<W::Written>),
}

/// The jobs that are admitted and wait for a thread, by their place.
pub(super) struct Queue<'a, W: Work> {
    work: &'a W,
    jobs: &'a [Job],
    waiting: Mutex<VecDeque<usize>>,
    news: mpsc::Sender<News<W>>,
}

impl<'a, W: Work> Queue<'a, W> {
    pub fn new(work: &'a W, jobs: &'a [Job]) -> (Self, mpsc::Receiver<News<W>>) {
        let (news, receiver) = mpsc::channel();
        (Self { work, jobs, waiting: Mutex::default(), news }, receiver)
    }

    /// Each must be followed by a call of [`Queue::drain`] on the pool.
    pub fn push(&self, place: usize) {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).push_back(place);
    }

    fn pop(&self) -> Option<usize> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).pop_front()
    }

    /// Runs jobs while any wait. Left to itself, rayon has a free thread help with another's job first. That one then
    /// starts the next job while it waits for the help, and its own stands still until the next has ended. Where that
    /// happens all the same, it stands still for only one.
    pub fn drain(&self) {
        let interrupts = HAS_JOB.replace(true);
        while let Some(place) = self.pop() {
            self.run(place);
            if interrupts {
                return;
            }
        }
        HAS_JOB.set(interrupts);
    }

    fn run(&self, place: usize) {
        let job = &self.jobs[place];
        let mut made = None;
        let make = || self.work.make(job).map(|file| made = Some(file));
        drop(self.news.send(News::Made(place, panic::catch_unwind(AssertUnwindSafe(make)))));
        if let Some(made) = made {
            let write = || self.work.write(job.task, made);
            drop(self.news.send(News::Written(place, panic::catch_unwind(AssertUnwindSafe(write)))));
        }
    }
}
