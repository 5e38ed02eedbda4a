//! Deciding what each machine runs next, and which sections it hands over. Dask and the forecast both do as this says.

use std::collections::{BTreeMap, BTreeSet};

use super::frontier::Frontier;
use super::shares::{Share, shares};
use super::{Graph, Machine};

/// A machine takes another's task only while it runs fewer than one for so many of its threads.
const THREADS_TO_A_TASK: usize = 8;

/// A task for a machine.
#[derive(Clone, Debug)]
pub(super) struct Order {
    pub node: usize,
    /// Its sections that other machines will read.
    pub handed_over: Vec<usize>,
    /// By machine, the inputs that only that one has, and so must hand over first.
    pub requests: BTreeMap<usize, BTreeSet<usize>>,
}

/// The machines whose shares read a section.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Readers {
    None,
    One(usize),
    Several,
}

impl Readers {
    fn are_at_most(self, machine: usize) -> bool {
        self == Self::None || self == Self::One(machine)
    }
}

#[derive(Debug)]
pub(super) struct Dispatch {
    pub frontier: Frontier,
    machines: Vec<Machine>,
    /// By node.
    shares: Vec<Share>,
    /// By machine, the phase and the node of each task that waits for it.
    queues: Vec<BTreeSet<(usize, usize)>>,
    /// By node, the tasks that are running.
    orders: BTreeMap<usize, Order>,
    /// By section.
    readers: Vec<Readers>,
    sole_holders: Vec<Option<usize>>,
}

impl Dispatch {
    /// It has no machines yet.
    pub fn new(graph: &Graph) -> Self {
        Self {
            frontier: Frontier::new(graph),
            machines: Vec::new(),
            shares: Vec::new(),
            queues: Vec::new(),
            orders: BTreeMap::new(),
            readers: Vec::new(),
            sole_holders: Vec::new(),
        }
    }

    /// Shares all that is left among `machines`. Of the running tasks, the `lost` ones are to start again.
    pub fn share_out(&mut self, graph: &Graph, machines: &[Machine], lost: &[usize]) {
        self.orders.retain(|node, _| !lost.contains(node));
        self.machines = machines.to_vec();
        self.shares = shares(graph, &self.frontier, machines);
        self.queues = vec![BTreeSet::new(); machines.len()];
        self.readers = vec![Readers::None; graph.sections.len()];
        self.sole_holders = vec![None; graph.sections.len()];
        let waiting: Vec<usize> = self.waiting().collect();
        for node in waiting {
            let Some(machine) = self.shares[node].machine else { continue };
            for section in graph.inputs(node) {
                let readers = &mut self.readers[section];
                *readers =
                    if readers.are_at_most(machine) { Readers::One(machine) } else { Readers::Several };
            }
            if self.frontier.is_ready(node) {
                self.queue(node);
            }
        }
    }

    fn waiting(&self) -> impl Iterator<Item = usize> + '_ {
        self.frontier.unfinished().filter(|node| !self.orders.contains_key(node))
    }

    fn queue(&mut self, node: usize) {
        if let Share { machine: Some(machine), phase } = self.shares[node] {
            self.queues[machine].insert((phase, node));
        }
    }

    /// The nodes that wait for `machine`, roughly in the order in which they will start.
    pub fn share_of(&self, machine: usize) -> Vec<usize> {
        let mut nodes: Vec<usize> =
            self.waiting().filter(|&node| self.shares[node].machine == Some(machine)).collect();
        nodes.sort_by_key(|&node| self.shares[node].phase);
        nodes
    }

    /// The next task for `machine`, which is `running` so many, if it needs no more than `memory_bytes`.
    pub fn next(
        &mut self,
        graph: &Graph,
        machine: usize,
        running: usize,
        memory_bytes: u64,
    ) -> Option<Order> {
        let owner =
            if self.queues[machine].is_empty() { self.in_need_of(machine, running)? } else { machine };
        let queue = &mut self.queues[owner];
        let &(_, node) =
            queue.first().filter(|&&(_, node)| graph.nodes[node].cost.memory_bytes <= memory_bytes)?;
        queue.pop_first();
        let mut order = Order { node, handed_over: Vec::new(), requests: BTreeMap::new() };
        for section in graph.inputs(node) {
            if let Some(holder) = self.sole_holders[section].filter(|&holder| holder != machine) {
                order.requests.entry(holder).or_default().insert(section);
            }
        }
        let packable = graph.nodes[node]
            .outputs
            .iter()
            .filter(|&&section| graph.sections[section].packed_bytes.is_some());
        for &section in packable {
            let stays = self.readers[section].are_at_most(machine);
            self.sole_holders[section] = stays.then_some(machine);
            order.handed_over.extend((!stays).then_some(section));
        }
        self.orders.insert(node, order.clone());
        Some(order)
    }

    /// The machine that is furthest behind, if `helper` should take a task from it. That costs them both, since all the
    /// inputs then pass through the storage.
    fn in_need_of(&self, helper: usize, running: usize) -> Option<usize> {
        let is_idle = running < self.machines[helper].threads.div_ceil(THREADS_TO_A_TASK);
        let spare_tasks =
            |&machine: &usize| self.queues[machine].len().saturating_sub(self.machines[machine].threads);
        is_idle
            .then(|| (0..self.machines.len()).max_by_key(spare_tasks))?
            .filter(|machine| spare_tasks(machine) > 0)
    }

    /// Notes the end of a running task, and gives the sections that nothing more will read.
    pub fn finish(&mut self, graph: &Graph, node: usize) -> Vec<usize> {
        let Some(order) = self.orders.remove(&node) else { return Vec::new() };
        order.requests.values().flatten().for_each(|&section| self.sole_holders[section] = None);
        let advance = self.frontier.finish(graph, node);
        advance.ready.into_iter().for_each(|node| self.queue(node));
        advance.spent
    }
}
