//! Running the searches of the open questions on threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::heuristic::Weighting;
use super::knowledge::{Knowledge, Question, Search};
use super::proof_numbers::ProofNumbers;
use super::shares::{Job, Method, Shares};
use crate::store::TableError;

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
const STACK_BYTES: usize = 8 << 20;

/// What a search has used, and where it must stop.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub began: Instant,
    pub deadline: Option<Instant>,
    pub last_node: u64,
    /// Whether it was given a limit on nodes, and so must take the same course however slowly it runs.
    pub is_repeatable: bool,
    pub nodes: u64,
}

impl Budget {
    fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// With under a third of the time left, more memory would not repay the time that it takes to set up.
    fn lets_memory_grow(&self) -> bool {
        self.is_repeatable || self.time_left().is_none_or(|left| left >= self.began.elapsed() / 2)
    }

    /// About the nodes that each of so many `threads` can still do before the deadline.
    fn nodes_in_time(&self, threads: usize) -> u64 {
        let Some(left) = self.time_left().filter(|_| !self.is_repeatable) else { return u64::MAX };
        (self.nodes as f64 / threads as f64 * left.div_duration_f64(self.began.elapsed())) as u64
    }

    fn is_spent(&self) -> bool {
        self.nodes >= self.last_node || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// What the threads share under one lock.
struct State {
    answers: Vec<Option<bool>>,
    shares: Shares,
    budget: Budget,
    failure: Option<TableError>,
    is_over: bool,
}

impl State {
    fn next_job(&mut self, threads: usize) -> Option<Job> {
        let most_nodes = self.budget.last_node.saturating_sub(self.budget.nodes);
        self.shares.next_job(&self.answers, most_nodes, self.budget.nodes_in_time(threads))
    }
}

/// Runs the searches on threads.
pub(super) struct Scheduler<'a> {
    pub knowledge: &'a Knowledge,
    pub threads: usize,
    /// The memory for all the graphs that belong to one search.
    pub graph_bytes: usize,
}

impl Scheduler<'_> {
    /// Works on `questions` until all are answered, the answers are `enough`, or the budget is spent. `report` is
    /// given the nodes so far, and may end the search by returning false.
    pub fn answer(
        &self,
        questions: &[Question],
        enough: impl Fn(&[Option<bool>]) -> bool + Sync,
        budget: &mut Budget,
        report: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Vec<Option<bool>>, TableError> {
        let mut state = State {
            answers: Vec::new(),
            shares: Shares::new(
                self.knowledge.tables.variant(),
                questions.iter().map(|&question| self.knowledge.can_fortify(question)),
            ),
            budget: *budget,
            failure: None,
            is_over: false,
        };
        for &question in questions {
            state.answers.push(self.knowledge.answer(question)?);
        }
        let is_done = |state: &State| {
            enough(&state.answers) || !state.answers.contains(&None) || state.budget.is_spent()
        };
        if is_done(&state) {
            return Ok(state.answers);
        }
        let stops = questions.iter().map(|_| AtomicBool::new(false)).collect();
        let workers =
            Workers { scheduler: self, questions, stops, state: Mutex::new(state), ended: Condvar::new() };
        thread::scope(|scope| {
            let spawn = |_: &usize| {
                thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, || workers.work(&is_done))
                    .is_ok()
            };
            if (0..self.threads).take_while(spawn).count() == 0 {
                workers.work(&is_done);
            }
            workers.watch(report);
        });
        let state = workers.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        *budget = state.budget;
        state.failure.map_or(Ok(state.answers), Err)
    }
}

/// The threads' work on one list of questions.
struct Workers<'a> {
    scheduler: &'a Scheduler<'a>,
    questions: &'a [Question],
    /// For each question, whether to drop it.
    stops: Vec<AtomicBool>,
    state: Mutex<State>,
    ended: Condvar,
}

/// Ends the work when a thread leaves it, even by a panic.
struct StopGuard<'a>(&'a Workers<'a>);

impl Drop for StopGuard<'_> {
    fn drop(&mut self) {
        self.0.state().is_over = true;
        self.0.stops.iter().for_each(|stop| stop.store(true, Ordering::Relaxed));
        self.0.ended.notify_all();
    }
}

impl Workers<'_> {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self, report: &mut dyn FnMut(u64) -> bool) {
        let _guard = StopGuard(self);
        loop {
            let state = self.state();
            let pause = state.budget.time_left().map_or(REPORT_INTERVAL, |left| left.min(REPORT_INTERVAL));
            let waited = self.ended.wait_timeout_while(state, pause, |state| !state.is_over);
            let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let is_over = state.is_over;
            let budget = state.budget;
            drop(state);
            if is_over || budget.is_spent() || !report(budget.nodes) {
                return;
            }
        }
    }

    fn work(&self, is_done: &impl Fn(&State) -> bool) {
        let _guard = StopGuard(self);
        let mut state = self.state();
        while !state.is_over
            && !is_done(&state)
            && let Some(job) = state.next_job(self.scheduler.threads)
        {
            let may_grow = state.budget.lets_memory_grow();
            drop(state);
            let found = self.run(&job, may_grow);
            state = self.state();
            let (numbers, nodes) = match found {
                Ok(found) => found,
                Err(failure) => {
                    state.failure = Some(failure);
                    return;
                }
            };
            state.budget.nodes += nodes;
            let is_attacking = self.questions[job.question].is_attackers_turn();
            if let Some(wins) = numbers.attacker_wins(is_attacking) {
                state.answers[job.question] = Some(wins);
                self.stops[job.question].store(true, Ordering::Relaxed);
            }
            let of_attacker = numbers.earlier(u16::from(!is_attacking));
            state.shares.end_job(&job, [of_attacker.proof, of_attacker.disproof]);
        }
    }

    /// The numbers of the job's question, and the nodes that it took.
    fn run(&self, job: &Job, lets_memory_grow: bool) -> Result<(ProofNumbers, u64), TableError> {
        let Scheduler { knowledge, graph_bytes, threads } = *self.scheduler;
        let question = self.questions[job.question];
        let stop = &self.stops[job.question];
        let search = match job.method {
            Method::Shots => Search::Proof(Weighting::Shots),
            Method::Endings => Search::Proof(Weighting::Endings),
            Method::Safety => Search::Safety(graph_bytes / threads.min(self.questions.len())),
            Method::Fortress => return knowledge.fortify(question, job.nodes, stop),
        };
        if lets_memory_grow {
            knowledge.expect(job.nodes, threads);
        }
        knowledge.search(question, search, job.nodes, stop)
    }
}
