//! The tasks of a build and the sections that they read, numbered so that they can be walked many times over.

use std::collections::HashMap;

use rayon::prelude::*;

use super::Output;
use super::tasks::{Plan, TaskCost, positions};
use crate::build::rates::{RESTORE_SHARE, packed_bytes, rates};
use crate::build::{BuildError, Builder, Task};
use crate::index::{Cutter, Section, Slice};
use crate::sections::{Read, held_bytes};
use crate::solver::folded::is_folded;
use crate::solver::needs::{self, Rows, Window};
use crate::store::{Metric, UnitFile};

/// A rectangle of section numbers.
#[derive(Clone, Copy, Debug)]
struct Span {
    first: u32,
    stride: u32,
    rows: u32,
    columns: u32,
}

impl Span {
    fn sections(&self) -> impl Iterator<Item = usize> + use<> {
        let Self { first, stride, rows, columns } = *self;
        (0..rows)
            .flat_map(move |row| (first + row * stride) as usize..(first + row * stride + columns) as usize)
    }
}

#[derive(Debug)]
#[doc(hidden)]
pub struct Node {
    pub task: Task,
    pub cost: TaskCost,
    pub is_built: bool,
    /// The sections that it has in memory when it ends.
    pub(super) outputs: Vec<usize>,
    /// Its inputs, apart from those that its captures lead to.
    near: Vec<Span>,
    /// The sections whose captures it plays: its own, in the metric that it reads.
    captures_of: Vec<usize>,
    /// The task that makes the results of the same unit, if this one does not.
    results: Option<usize>,
}

/// A section, or its rows for crownings, which are numbered apart.
#[derive(Debug)]
pub(super) struct Stored {
    pub read: Read,
    pub node: usize,
    pub held_bytes: u64,
    /// What it takes in scratch, if it can go there.
    pub packed_bytes: Option<f64>,
    /// What restoring it takes of its file, of a core, and of other sections.
    pub file_bytes: f64,
    pub restore_seconds: f64,
    sources: Vec<Span>,
}

/// Every task of a build, built or not, each after those that it needs.
#[derive(Debug)]
#[doc(hidden)]
pub struct Graph {
    pub(super) cutter: Cutter,
    pub nodes: Vec<Node>,
    pub(super) sections: Vec<Stored>,
    /// The unbuilt nodes up to the last one that a built node needs, in order.
    gaps: Vec<usize>,
}

/// Numbers sections slice by slice, and within a slice row by row.
struct Numbering {
    cutter: Cutter,
    /// The first number of each slice, and the length of its rows.
    slices: HashMap<(Slice, Metric, Rows), [u32; 2]>,
}

impl Numbering {
    fn span(&self, window: &Window, metric: Metric, rows: Rows) -> Span {
        let [first, stride] = self.slices[&(window.slice, metric, rows)];
        let Window { mover_parts, foe_parts, .. } = window;
        Span {
            first: first + mover_parts.start as u32 * stride + foe_parts.start as u32,
            stride,
            rows: (mover_parts.end - mover_parts.start) as u32,
            columns: (foe_parts.end - foe_parts.start) as u32,
        }
    }

    fn number(&self, Read((section, metric), rows): Read) -> usize {
        self.span(&Window::of(section), metric, rows).first as usize
    }

    fn node(&self, plan: &Plan, tasks: &[Task], task: Task) -> Node {
        let cutter = self.cutter;
        let own = || task.unit.sections();
        let metric = task.input_metric();
        let man_moves =
            own().flat_map(|section| needs::of_man_moves(cutter, section).into_iter().zip(Rows::BOTH));
        let man_moves = man_moves.filter_map(|(window, rows)| {
            Some(self.span(&window.filter(|window| window.slice.is_stored_in(cutter.variant))?, metric, rows))
        });
        let results = own().filter(|_| task.reads_own_results());
        let results = results.map(|section| self.span(&Window::of(section), Metric::Wld, Rows::All));
        let is_kept = !(task.metric == Metric::Wld && is_folded(cutter, task.unit.balance));
        Node {
            task,
            cost: plan.cost(task),
            is_built: plan.tasks.binary_search(&task).is_err(),
            outputs: task.outputs().filter(|_| is_kept).map(|read| self.number(read)).collect(),
            near: man_moves.chain(results).collect(),
            captures_of: own().map(|section| self.number((section, metric).into())).collect(),
            results: tasks
                .binary_search(&Task { metric: Metric::Wld, ..task })
                .ok()
                .filter(|_| task.metric != Metric::Wld),
        }
    }

    fn stored(&self, tasks: &[Task], read @ Read((section, metric), rows): Read) -> Stored {
        let cutter = self.cutter;
        let task = Task { unit: section.unit(), metric };
        let (seconds, bytes) = rates(cutter, task.unit.balance, metric);
        let cells = Window::of(section).cells_in(cutter, rows);
        let positions = positions(cutter, section) * cells as f64 / cutter.cells(section) as f64;
        let whole = Stored {
            read,
            node: tasks.binary_search(&task).expect("a build has every unit of its balances"),
            held_bytes: held_bytes(cells, metric) as u64,
            packed_bytes: metric
                .has_results()
                .then(|| positions * packed_bytes(cutter.variant, task.unit.balance)),
            file_bytes: positions * bytes,
            restore_seconds: positions * seconds * RESTORE_SHARE,
            sources: needs::capture_windows(cutter, section)
                .filter(|window| window.slice.is_stored_in(cutter.variant))
                .map(|window| self.span(&window, metric, Rows::All))
                .collect(),
        };
        if rows == Rows::All || cutter.is_oversize(task.unit.balance) {
            return whole;
        }
        let sources = vec![self.span(&Window::of(section), metric, Rows::All)];
        Stored { file_bytes: 0.0, restore_seconds: 0.0, sources, ..whole }
    }
}

impl Graph {
    pub fn new(builder: &Builder) -> Result<Self, BuildError> {
        let plan = Plan::new(builder)?;
        let mut tasks = builder.built_tasks()?;
        // A file that is cut short, or is another table, must not count as built.
        tasks
            .par_iter()
            .try_for_each(|task| UnitFile::open(&builder.directory, task.unit, task.metric).map(drop))?;
        tasks.extend(plan.tasks());
        tasks.sort_unstable();
        tasks.dedup();
        let mut numbering = Numbering { cutter: plan.cutter, slices: HashMap::new() };
        let mut reads = Vec::new();
        for task in tasks.iter().filter(|task| task.unit.parts == [0, 0]) {
            for Read((Section { slice, .. }, metric), rows) in task.outputs() {
                let [mover_parts, columns] = plan.cutter.cuts(slice).map(|cut| cut.parts());
                numbering.slices.insert((slice, metric, rows), [reads.len() as u32, columns as u32]);
                let section = |at| Section { slice, mover_part: at / columns, foe_part: at % columns };
                reads.extend((0..mover_parts * columns).map(|at| Read((section(at), metric), rows)));
            }
        }
        let graph = Self {
            cutter: plan.cutter,
            nodes: tasks.par_iter().map(|&task| numbering.node(&plan, &tasks, task)).collect(),
            sections: reads.par_iter().map(|&read| numbering.stored(&tasks, read)).collect(),
            gaps: Vec::new(),
        };
        Ok(Self { gaps: graph.find_gaps(), ..graph })
    }

    fn find_gaps(&self) -> Vec<usize> {
        let built = (0..self.nodes.len()).into_par_iter().filter(|&node| self.nodes[node].is_built);
        let end = built.filter_map(|node| self.needs(node).pop()).max().map_or(0, |last| last + 1);
        self.unbuilt().take_while(|&node| node < end).collect()
    }

    pub(super) fn unbuilt(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.nodes.len()).filter(|&node| !self.nodes[node].is_built)
    }

    /// How workers know `section`.
    pub(super) fn output(&self, section: usize) -> Output {
        let Stored { node, read, .. } = self.sections[section];
        let task = self.nodes[node].task;
        Output { task, place: task.outputs().position(|output| output == read).expect("its task makes it") }
    }

    /// The sections that restoring `section` reads.
    pub(super) fn sources(&self, section: usize) -> impl Iterator<Item = usize> + '_ {
        self.sections[section].sources.iter().flat_map(Span::sections)
    }

    /// The sections that `node` reads. Some come twice.
    pub(super) fn inputs(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        let Node { near, captures_of, .. } = &self.nodes[node];
        let near =
            near.iter().flat_map(Span::sections).filter(move |&section| self.sections[section].node != node);
        near.chain(captures_of.iter().flat_map(|&section| self.sources(section)))
    }

    /// The unbuilt nodes that `node` waits for, in order.
    pub fn needs(&self, node: usize) -> Vec<usize> {
        // Restoring a built section reads all that it was built from, where a deleted file leaves a gap that no
        // task's inputs show. So gaps are filled first, and in turn.
        let gap = self.gaps.iter().copied().rfind(|&gap| gap < node);
        let makers = self.inputs(node).map(|section| self.sections[section].node);
        let all = makers.chain(self.nodes[node].results).chain(gap);
        let mut needs: Vec<usize> = all.filter(|&need| !self.nodes[need].is_built).collect();
        needs.sort_unstable();
        needs.dedup();
        needs
    }

    /// The longest chain of unbuilt tasks, in seconds, each on one core with its inputs in memory.
    pub fn critical_path(&self) -> f64 {
        let mut ends = vec![0.0; self.nodes.len()];
        for node in self.unbuilt() {
            let start = self.needs(node).iter().map(|&need| ends[need]).fold(0.0, f64::max);
            ends[node] = start + self.nodes[node].cost.seconds;
        }
        ends.into_iter().fold(0.0, f64::max)
    }
}
