//! Sharing a build out among machines, so that all have work all the time and few sections pass between them.
//!
//! A build moves through the tempos as a front. It is cut into *phases* one behind the other, and each phase into
//! strips that lie along the way the front moves. A machine has the same strip of every phase, and so makes most of its
//! own inputs.

use super::Graph;
use super::frontier::Frontier;
use crate::index::{Balance, Unit};

/// More keep the machines' work more even, and fewer move fewer borders.
const PHASES: usize = 8;

/// A worker process.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Machine {
    pub threads: usize,
    pub memory_bytes: u64,
}

/// Which machine is to run a task, and when.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Share {
    /// `None` if no machine has the memory.
    pub machine: Option<usize>,
    pub phase: usize,
}

/// By node. Each machine gets work in proportion to its threads.
pub(super) fn shares(graph: &Graph, frontier: &Frontier, machines: &[Machine]) -> Vec<Share> {
    let mut shares = vec![Share::default(); graph.nodes.len()];
    let threads: Vec<usize> =
        machines.iter().enumerate().flat_map(|(place, machine)| vec![place; machine.threads]).collect();
    // One machine does best to finish balance after balance, which keeps least in memory.
    let count = if machines.len() > 1 { PHASES } else { 1 };
    for (phase, mut nodes) in phases(graph, frontier, count).into_iter().enumerate() {
        nodes.sort_by_cached_key(|&node| place_across(graph, graph.nodes[node].task.unit));
        let all_seconds: f64 = nodes.iter().map(|&node| graph.nodes[node].cost.seconds).sum();
        let mut seconds_before = 0.0;
        for node in nodes {
            let cost = graph.nodes[node].cost;
            let thread =
                ((seconds_before + cost.seconds / 2.0) / all_seconds * threads.len() as f64) as usize;
            seconds_before += cost.seconds;
            let in_strip = threads.get(thread).copied().unwrap_or(0);
            let fitting =
                (0..machines.len()).filter(|&place| machines[place].memory_bytes >= cost.memory_bytes);
            shares[node] = Share { machine: fitting.min_by_key(|place| place.abs_diff(in_strip)), phase };
        }
    }
    shares
}

/// The unfinished nodes, by the mean of the earliest and the latest step in which each can run.
fn phases(graph: &Graph, frontier: &Frontier, count: usize) -> Vec<Vec<usize>> {
    let mut steps_before = vec![0; graph.nodes.len()];
    let mut steps_after = vec![0; graph.nodes.len()];
    for node in frontier.unfinished() {
        for dependant in frontier.dependants(node) {
            steps_before[dependant] = steps_before[dependant].max(steps_before[node] + 1);
        }
    }
    for node in frontier.unfinished().rev() {
        steps_after[node] = frontier.dependants(node).map(|next| steps_after[next] + 1).max().unwrap_or(0);
    }
    let last_step: usize = steps_before.iter().copied().max().unwrap_or(0);
    let mut phases = vec![Vec::new(); count];
    for node in frontier.unfinished() {
        let both = steps_before[node] + last_step - steps_after[node];
        phases[both * count / (2 * last_step + 1)].push(node);
    }
    phases
}

/// Where `unit` lies across the front. Neighbours have like numbers of men, and then a like lead in tempo. The kings
/// hardly count, so that a machine also makes many of the smaller tables that its captures lead to.
fn place_across(graph: &Graph, Unit { balance, parts }: Unit) -> (u8, u8, Balance, i64) {
    let [first, second] = balance.armies();
    let counts = graph.cutter.parts(balance);
    // As shares of each army's parts, over a common denominator.
    let lead =
        ((2 * parts[0] + 1) * counts[1]).cast_signed() - ((2 * parts[1] + 1) * counts[0]).cast_signed();
    let lead_of_more_men = if first.men < second.men { -lead } else { lead };
    (first.men.abs_diff(second.men), first.men + second.men, balance, lead_of_more_men)
}
