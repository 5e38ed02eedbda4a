//! The proof of many files: their order, the memory, and the samples that check the proof itself.

use rayon::prelude::*;

use super::digest::KnownLeaves;
use super::journal::{Journal, Proven};
use super::meter::{Meter, Watch};
use super::{Problem, Report, Stage, bulk, sample};
use crate::build::Task;
use crate::index::Cutter;
use crate::matrix::Recycling;
use crate::probe::Tables;
use crate::sections::Sections;

/// The program, its threads, the files that are mapped, and the cache of the samples.
const BASE_BYTES: u128 = 128 << 20;
const SAMPLE_CACHE_BYTES: usize = 32 << 20;
/// The plain generator checks one value for so many cells, and at least [`LEAST_SAMPLE`] of each file.
const CELLS_PER_SAMPLE: u64 = 1 << 19;
const LEAST_SAMPLE: u64 = 16;
/// A file of up to so many cells does not keep every thread busy, so several are proved at once.
const SMALL_FILE_CELLS: u64 = 1 << 25;
const SMALL_FILES_A_THREAD: usize = 4;

/// The least memory in which `tasks` can be proved.
pub(super) fn memory_floor(cutter: Cutter, tasks: &[Task]) -> u128 {
    BASE_BYTES + tasks.iter().map(|&task| bulk::memory(cutter, task).iter().sum()).max().unwrap_or(0)
}

pub(super) struct Proof<'a> {
    pub sections: Sections,
    pub memory: u128,
    pub journal: Option<&'a Journal<'a>>,
    pub wants_leaves: &'a (dyn Fn(Task) -> bool + Sync),
    pub is_stopped: &'a (dyn Fn() -> bool + Sync),
}

impl Proof<'_> {
    /// Proves `tasks` in turn, each with every thread. Gives the leaves that were hashed on the way.
    pub fn run(&self, tasks: &[Task], watch: Watch, report: &mut Report) -> KnownLeaves {
        let cutter = self.sections.cutter();
        let mut outcomes: Vec<(Task, Result<Proven, Problem>)> = Vec::new();
        let mut left = Vec::new();
        for &task in tasks {
            match self.journal.and_then(|journal| journal.read(task)) {
                Some(proven) => {
                    report.resumed += proven.values;
                    outcomes.push((task, Ok(proven)));
                }
                None => left.push(task),
            }
        }
        left.sort_by_cached_key(|&task| place_in_order(cutter, task));
        let inputs: Vec<_> = left.iter().map(|&task| bulk::inputs(cutter, task)).collect();
        for (place, inputs) in inputs.iter().enumerate() {
            self.sections.cache.expect(place, inputs);
        }
        let _recycling = Recycling::within(self.memory.saturating_sub(BASE_BYTES));
        let meter = Meter::new(Stage::Values, left.iter().map(|&task| cells(cutter, task)).sum(), watch);
        let mut done = 0;
        while done < left.len() && !(self.is_stopped)() {
            let group = self.admit(&left[done..]);
            let prove = |&task| {
                let outcome = self.prove(task);
                meter.advance(cells(cutter, task));
                (task, outcome)
            };
            outcomes.par_extend(group.par_iter().filter(|_| !(self.is_stopped)()).map(prove));
            for (place, inputs) in inputs.iter().enumerate().skip(done).take(group.len()) {
                self.sections.cache.release(place, inputs);
            }
            done += group.len();
        }

        outcomes.sort_by_key(|&(task, _)| task);
        let mut leaves = KnownLeaves::new();
        for (task, outcome) in outcomes {
            match outcome {
                Ok(proven) => {
                    report.values += proven.values;
                    leaves.extend((!proven.leaves.is_empty()).then_some((task, proven.leaves)));
                }
                Err(problem) => report.problems.push(problem),
            }
        }
        leaves
    }

    /// The first of `tasks`, and if it is small, the small ones after it that fit too. The cache gets the rest.
    fn admit<'t>(&self, tasks: &'t [Task]) -> &'t [Task] {
        let cutter = self.sections.cutter();
        let room = self.memory.saturating_sub(BASE_BYTES);
        let memory = |group: &[Task], share: usize| {
            group.iter().map(|&task| bulk::memory(cutter, task)[share]).sum::<u128>()
        };
        let is_small = |task: &&Task| cells(cutter, **task) <= SMALL_FILE_CELLS;
        let mut count = tasks
            .iter()
            .take(SMALL_FILES_A_THREAD * rayon::current_num_threads())
            .take_while(is_small)
            .count();
        while memory(&tasks[..count], 0) + memory(&tasks[..count], 1) > room / 2 {
            count /= 2;
        }
        let group = &tasks[..count.max(1)];
        self.sections.cache.allow(room.saturating_sub(memory(group, 0)).try_into().unwrap_or(u64::MAX));
        group
    }

    fn prove(&self, task: Task) -> Result<Proven, Problem> {
        let cutter = self.sections.cutter();
        let proven = bulk::prove(&self.sections, task, (self.wants_leaves)(task))?;

        // The public probe and the plain generator must agree with what was proved. The tables are opened for each
        // file, so that the pages which they have read do not add up.
        let tables = Tables::in_directory(self.sections.directory.clone(), SAMPLE_CACHE_BYTES);
        let count = (cells(cutter, task) / CELLS_PER_SAMPLE).max(LEAST_SAMPLE);
        sample::check(&tables, task, count, 0, &Meter::new(Stage::Values, count, &|_| ()))?;
        self.journal.inspect(|journal| journal.write(task, &proven));
        Ok(proven)
    }
}

/// The cells of a file, unused ones included.
pub(super) fn cells(cutter: Cutter, task: Task) -> u64 {
    task.unit.sections().map(|section| cutter.cells(section) as u64).sum()
}

/// Any order gives the same proof. This one keeps the fewest sections in memory: a man's move lowers its side's tempo
/// by one whether or not it crowns, so all the balances of one split of the pieces go up the tempos together.
fn place_in_order(cutter: Cutter, task: Task) -> impl Ord {
    let first = task.unit.first_section();
    let cuts = cutter.cuts(first.slice);
    let mut parts = [0, 1].map(|side| {
        let (index, part) = (cuts[side].index, task.unit.parts[side]);
        (index.army().pieces(), *index.tempos_of(&cuts[side].segments(part)).start(), index.army(), part)
    });
    parts.sort_unstable();
    let [lesser, greater] = parts;
    (first.slice.pieces(), greater.0, task.input_metric(), greater, lesser, task.metric)
}
