//! A build on a cluster played out on paper, to cost those that nobody has run.

use std::mem::take;

use super::dispatch::{Dispatch, Order};
use super::host::{Effort, Host};
use super::{Graph, Machine};
use crate::build::rates::{PACK_SECONDS, UNPACK_SECONDS};

/// How a build is expected to go.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Forecast {
    pub seconds: f64,
    /// The time of all cores, also for packing, unpacking and restoring.
    pub core_seconds: f64,
    /// What is brought back from tables and from scratch, as it is in memory.
    pub restored_bytes: f64,
    pub unpacked_bytes: f64,
    pub read_bytes: f64,
    pub written_bytes: f64,
    pub most_scratch_bytes: f64,
}

impl Forecast {
    /// Each task of `graph` must fit one of `machines`. Each machine can read so many `bytes_a_second` from the shared
    /// storage, and write as many.
    pub fn new(graph: &Graph, machines: &[Machine], bytes_a_second: f64) -> Self {
        let host = |&machine| Host::new(machine, bytes_a_second, graph.sections.len());
        let mut simulation = Simulation {
            graph,
            dispatch: Dispatch::new(graph),
            hosts: machines.iter().map(host).collect(),
            is_saved: vec![false; graph.sections.len()],
            scratch_bytes: 0.0,
            forecast: Self::default(),
        };
        simulation.dispatch.share_out(graph, machines, &[]);
        simulation.play();
        simulation.forecast
    }
}

struct Simulation<'a> {
    graph: &'a Graph,
    dispatch: Dispatch,
    hosts: Vec<Host>,
    /// By section, whether it is in scratch.
    is_saved: Vec<bool>,
    scratch_bytes: f64,
    forecast: Forecast,
}

impl Simulation<'_> {
    fn play(&mut self) {
        loop {
            (0..self.hosts.len()).for_each(|host| self.fill(host));
            let changes = self.hosts.iter().map(|host| host.next_change).enumerate();
            let next = changes.filter(|(_, time)| time.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((host, now)) = next else { return };
            self.forecast.seconds = now;
            self.hosts[host].step().into_iter().for_each(|node| self.finish(node));
        }
    }

    fn fill(&mut self, host: usize) {
        while let Some((running, memory_bytes)) = self.hosts[host].room()
            && let Some(order) = self.dispatch.next(self.graph, host, running, memory_bytes)
        {
            self.start(order, host);
        }
    }

    fn finish(&mut self, node: usize) {
        for section in self.dispatch.finish(self.graph, node) {
            self.hosts.iter_mut().for_each(|host| host.forget(section));
            if take(&mut self.is_saved[section]) {
                self.scratch_bytes -= self.graph.sections[section].packed_bytes.unwrap_or(0.0);
            }
        }
    }

    fn start(&mut self, Order { node, handed_over, requests }: Order, host: usize) {
        let graph = self.graph;
        let cost = graph.nodes[node].cost;
        let written_bytes = cost.output_bytes as f64;
        let mut effort = Effort { core_seconds: cost.seconds, written_bytes, ..Effort::default() };
        for (holder, sections) in requests {
            let mut help = Effort::default();
            sections.into_iter().for_each(|section| self.save(section, &mut help));
            effort.idle_seconds = effort.idle_seconds.max(self.hosts[holder].seconds_for(help));
            self.add(holder, None, 0, help);
        }
        graph.inputs(node).for_each(|section| self.fetch(section, host, &mut effort));
        for &section in &graph.nodes[node].outputs {
            self.hosts[host].keep(section, graph.sections[section].held_bytes);
        }
        handed_over.into_iter().for_each(|section| self.save(section, &mut effort));
        while let Some(section) = self.hosts[host].evict() {
            self.save(section, &mut effort);
        }
        self.add(host, Some(node), cost.memory_bytes, effort);
    }

    fn add(&mut self, host: usize, node: Option<usize>, memory_bytes: u64, effort: Effort) {
        self.hosts[host].start(self.forecast.seconds, node, memory_bytes, effort);
        self.forecast.core_seconds += effort.core_seconds;
        self.forecast.read_bytes += effort.read_bytes;
        self.forecast.written_bytes += effort.written_bytes;
    }

    /// Gets `section` into the memory of `host`, with any others that this takes.
    fn fetch(&mut self, section: usize, host: usize, effort: &mut Effort) {
        let graph = self.graph;
        let stored = &graph.sections[section];
        let held_bytes = stored.held_bytes as f64;
        match stored.packed_bytes.filter(|_| self.is_saved[section]) {
            _ if self.hosts[host].holds(section) => {}
            Some(bytes) => {
                effort.read_bytes += bytes;
                effort.core_seconds += held_bytes * UNPACK_SECONDS;
                self.forecast.unpacked_bytes += held_bytes;
            }
            None => {
                effort.read_bytes += stored.file_bytes;
                effort.core_seconds += stored.restore_seconds;
                self.forecast.restored_bytes += held_bytes;
                graph.sources(section).for_each(|source| self.fetch(source, host, effort));
                self.save(section, effort);
            }
        }
        self.hosts[host].keep(section, stored.held_bytes);
    }

    /// Puts `section` into scratch, if it is wanted there.
    fn save(&mut self, section: usize, effort: &mut Effort) {
        let stored = &self.graph.sections[section];
        let is_wanted = self.dispatch.frontier.will_read(section) && !self.is_saved[section];
        let Some(bytes) = stored.packed_bytes.filter(|_| is_wanted) else { return };
        self.is_saved[section] = true;
        effort.core_seconds += stored.held_bytes as f64 * PACK_SECONDS;
        effort.written_bytes += bytes;
        self.scratch_bytes += bytes;
        self.forecast.most_scratch_bytes = self.forecast.most_scratch_bytes.max(self.scratch_bytes);
    }
}
