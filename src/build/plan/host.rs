//! One machine of a build that is played out on paper: its cache, and the tasks that share its cores and its link to
//! the storage.

use std::collections::VecDeque;
use std::mem::take;

use super::Machine;
use crate::build::cost;

/// The share of a task that only one core can do.
const SERIAL_SHARE: f64 = 0.05;

/// What a task has left to do, in this order.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Effort {
    pub idle_seconds: f64,
    pub read_bytes: f64,
    pub core_seconds: f64,
    pub written_bytes: f64,
}

impl Effort {
    fn stages(self) -> [f64; 4] {
        [self.idle_seconds, self.read_bytes, self.core_seconds, self.written_bytes]
    }
}

struct Running {
    /// `None` if it only hands sections over.
    node: Option<usize>,
    memory_bytes: u64,
    left: [f64; 4],
}

impl Running {
    /// `None` once it has ended.
    fn stage(&self) -> Option<usize> {
        self.left.iter().position(|&left| left > 0.0)
    }
}

pub(super) struct Host {
    machine: Machine,
    bytes_a_second: f64,
    running: Vec<Running>,
    /// The time up to which their work is counted.
    clock: f64,
    /// When one of them next ends a stage.
    pub next_change: f64,
    /// By section, the bytes that its cache holds, and whether those were used since they joined the line.
    held: Vec<(u64, bool)>,
    line: VecDeque<usize>,
    held_bytes: u64,
}

impl Host {
    pub fn new(machine: Machine, bytes_a_second: f64, sections: usize) -> Self {
        Self {
            machine,
            bytes_a_second,
            running: Vec::new(),
            clock: 0.0,
            next_change: f64::INFINITY,
            held: vec![(0, false); sections],
            line: VecDeque::new(),
            held_bytes: 0,
        }
    }

    pub fn holds(&self, section: usize) -> bool {
        self.held[section].0 > 0
    }

    pub fn keep(&mut self, section: usize, bytes: u64) {
        if !self.holds(section) {
            self.line.push_back(section);
            self.held_bytes += bytes;
        }
        self.held[section] = (bytes, true);
    }

    pub fn forget(&mut self, section: usize) {
        self.held_bytes -= take(&mut self.held[section]).0;
    }

    /// Drops a section that has not been used for long, if the cache is too full.
    pub fn evict(&mut self) -> Option<usize> {
        // The rest of the tasks' memory is their inputs, which are in the cache.
        let working = self.reserved_bytes() / 2;
        while u128::from(self.held_bytes + working) > cost::usable(self.machine.memory_bytes.into()) {
            let section = self.line.pop_front()?;
            if take(&mut self.held[section].1) {
                self.line.push_back(section);
            } else if self.holds(section) {
                self.forget(section);
                return Some(section);
            }
        }
        None
    }

    fn reserved_bytes(&self) -> u64 {
        self.running.iter().map(|task| task.memory_bytes).sum()
    }

    /// The tasks that it runs and the memory that they leave, unless it has no thread for another.
    pub fn room(&self) -> Option<(usize, u64)> {
        let tasks = self.running.iter().filter(|task| task.node.is_some()).count();
        (tasks < self.machine.threads).then(|| (tasks, self.machine.memory_bytes - self.reserved_bytes()))
    }

    pub fn start(&mut self, now: f64, node: Option<usize>, memory_bytes: u64, effort: Effort) {
        self.work_until(now);
        self.running.push(Running { node, memory_bytes, left: effort.stages() });
        self.foresee_change();
    }

    /// Goes on to its next change, and gives the nodes that end then.
    pub fn step(&mut self) -> Vec<usize> {
        self.work_until(self.next_change);
        let ended = self.running.extract_if(.., |task| task.stage().is_none());
        let ended = ended.filter_map(|task| task.node).collect();
        self.foresee_change();
        ended
    }

    /// Roughly what `effort` would take beside its running tasks.
    pub fn seconds_for(&self, effort: Effort) -> f64 {
        effort.stages().iter().zip(self.paces(1)).map(|(left, pace)| left / pace).sum()
    }

    /// What a task gets done in a second of each stage, with so many `more` tasks in it. They share evenly.
    fn paces(&self, more: usize) -> [f64; 4] {
        let in_stage = |stage| self.running.iter().filter(|task| task.stage() == Some(stage)).count() + more;
        let [_, reading, computing, writing] = std::array::from_fn(|stage| in_stage(stage) as f64);
        let cores = self.machine.threads as f64 / computing;
        let core_seconds = cores.min(1.0 / (SERIAL_SHARE + (1.0 - SERIAL_SHARE) / cores));
        [1.0, self.bytes_a_second / reading, core_seconds, self.bytes_a_second / writing]
    }

    fn work_until(&mut self, now: f64) {
        let paces = self.paces(0);
        for task in &mut self.running {
            let Some(stage) = task.stage() else { continue };
            let left = &mut task.left[stage];
            // Worked out as in `foresee_change`, so that rounding leaves nothing of a stage that ends now.
            let ends = self.clock + *left / paces[stage] <= now;
            *left = if ends { 0.0 } else { *left - paces[stage] * (now - self.clock) };
        }
        self.clock = now;
    }

    fn foresee_change(&mut self) {
        let paces = self.paces(0);
        let end =
            |task: &Running| self.clock + task.stage().map_or(0.0, |stage| task.left[stage] / paces[stage]);
        self.next_change = self.running.iter().map(end).fold(f64::INFINITY, f64::min);
    }
}
