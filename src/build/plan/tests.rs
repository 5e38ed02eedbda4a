//! Workers that hand sections over, run in turn in one process.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::Variant;
use crate::build::{Builder, SharedScratch};
use crate::index::Cutter;
use crate::store::Metric;

const MACHINE: Machine = Machine { threads: 1, memory_bytes: 1 << 30 };

fn builder(tables: &Path, metrics: &[Metric]) -> Builder {
    let mut builder =
        Builder::new(tables, Variant::English).pieces(4).metrics(metrics.iter().copied()).threads(1);
    builder.directory.cutter = Cutter::fine(Variant::English, 14);
    builder
}

fn contents(builder: &Builder) -> BTreeMap<String, Vec<u8>> {
    let read = |task: crate::build::Task| fs::read(builder.directory.file(task.unit, task.metric)).unwrap();
    builder.built_tasks().unwrap().into_iter().map(|task| (task.to_string(), read(task))).collect()
}

struct Cluster {
    builder: Builder,
    graph: Arc<Graph>,
    coordinator: Coordinator,
    workers: Vec<Worker>,
    requests: usize,
}

impl Cluster {
    fn new(builder: Builder, workers: usize, scratch: impl Fn(SharedScratch) -> SharedScratch) -> Self {
        fs::create_dir_all(builder.directory.path()).unwrap();
        let graph = Arc::new(Graph::new(&builder).unwrap());
        let coordinator = Coordinator::new(&builder, graph.clone()).unwrap();
        let worker = |_| Worker::new(&builder).unwrap().sharing(scratch(coordinator.scratch().unwrap()));
        let workers = (0..workers).map(worker).collect();
        let mut cluster = Self { builder, graph, coordinator, workers, requests: 0 };
        cluster.share_out(&[]);
        cluster
    }

    fn share_out(&mut self, lost: &[usize]) {
        let shares = self.coordinator.share_out(&vec![MACHINE; self.workers.len()], lost);
        for (worker, nodes) in self.workers.iter().zip(shares) {
            worker.foresee(&nodes.iter().map(|&node| self.graph.nodes[node].task).collect::<Vec<_>>());
        }
    }

    /// Gives each of these machines a turn, and says whether any had work.
    fn turn(&mut self, machines: &[usize]) -> bool {
        let mut has_worked = false;
        for &machine in machines {
            let Some(assignment) = self.coordinator.next(machine, 0, MACHINE.memory_bytes) else { continue };
            for (holder, outputs) in &assignment.requests {
                self.workers[*holder].hand_over(outputs);
                self.requests += 1;
            }
            let task = self.graph.nodes[assignment.node].task;
            assert!(self.workers[machine].run_for_others(task, &assignment.handed_over).unwrap().is_some());
            self.coordinator.finish(assignment.node);
            has_worked = true;
        }
        has_worked
    }

    fn saved(&self) -> Vec<fs::DirEntry> {
        self.coordinator.scratch().unwrap().directory.read_dir().unwrap().flatten().collect()
    }

    fn restored_bytes(&self) -> u64 {
        self.workers.iter().map(|worker| worker.traffic().restored_bytes).sum()
    }

    fn assert_as_if_built_alone(&self) {
        let tables = tempfile::tempdir().unwrap();
        let mut alone = self.builder.clone();
        alone.directory = Builder::new(&tables, alone.directory.variant()).directory;
        alone.directory.cutter = self.builder.directory.cutter;
        alone.run().unwrap();
        assert!(contents(&self.builder) == contents(&alone));
    }
}

#[test]
fn sections_of_every_variant_are_handed_over_unchanged() {
    for &variant in Variant::ALL {
        let tables = tempfile::tempdir().unwrap();
        let builder = Builder::new(&tables, variant).pieces(3).metrics([Metric::Limit(9)]).threads(1);
        let mut cluster = Cluster::new(builder, 3, |same| same);
        while cluster.turn(&[0, 1, 2]) {}
        assert!(cluster.workers.iter().any(|worker| worker.traffic().unpacked_bytes > 0), "{variant}");
        cluster.assert_as_if_built_alone();
    }
}

#[test]
fn no_machine_restores_what_another_solved_even_if_one_is_slow() {
    let tables = tempfile::tempdir().unwrap();
    let mut cluster = Cluster::new(builder(tables.path(), &[Metric::Dtc, Metric::Limit(20)]), 3, |same| same);
    while cluster.turn(&[0, 1, 0, 1, 0, 1, 0, 1, 2]) {}
    assert!(cluster.requests > 0, "the quick ones help the slow one");
    assert_eq!(cluster.restored_bytes(), 0);
    assert_eq!(cluster.saved().len(), 0, "each goes after its last reader");
    cluster.assert_as_if_built_alone();

    let scratch = cluster.coordinator.scratch().unwrap().directory;
    cluster.workers.clear();
    assert!(scratch.exists());
    drop(cluster);
    assert!(!scratch.exists());
}

#[test]
fn a_lost_machine_and_damaged_scratch_change_no_byte() {
    let tables = tempfile::tempdir().unwrap();
    let mut cluster = Cluster::new(builder(tables.path(), &[Metric::Dtw]), 3, |same| same);
    assert!((0..30).all(|_| cluster.turn(&[0, 1, 2])));
    assert!(!cluster.saved().is_empty());
    cluster.saved().iter().for_each(|file| fs::write(file.path(), [7; 99]).unwrap());
    let lost = (0..3).find_map(|machine| cluster.coordinator.next(machine, 0, MACHINE.memory_bytes)).unwrap();
    cluster.workers.remove(1);
    cluster.share_out(&[lost.node]);
    while cluster.turn(&[0, 1]) {}
    assert!(cluster.restored_bytes() > 0);
    cluster.assert_as_if_built_alone();
}

#[test]
fn without_room_in_scratch_machines_restore() {
    let tables = tempfile::tempdir().unwrap();
    let full = |scratch| SharedScratch { reserved_bytes: u64::MAX, ..scratch };
    let mut cluster = Cluster::new(builder(tables.path(), &[]), 2, full);
    while cluster.turn(&[0, 1]) {
        assert!(cluster.saved().is_empty());
    }
    assert!(cluster.restored_bytes() > 0);
    cluster.assert_as_if_built_alone();
}

#[test]
fn what_an_earlier_build_left_is_restored_once_for_all_machines() {
    let restored_by = |machines: &[usize]| {
        let tables = tempfile::tempdir().unwrap();
        builder(tables.path(), &[]).pieces(3).run().unwrap();
        let mut cluster = Cluster::new(builder(tables.path(), &[]), machines.len(), |same| same);
        while cluster.turn(machines) {}
        cluster.restored_bytes()
    };
    let by_one = restored_by(&[0]);
    assert!(by_one > 0 && restored_by(&[0, 1, 2]) <= by_one + by_one / 10);
}

#[test]
fn a_task_goes_only_where_it_fits_and_the_forecast_runs_them_all() {
    let tables = tempfile::tempdir().unwrap();
    let builder = Builder::new(&tables, Variant::English).pieces(7).per_side(4);
    let graph = Arc::new(Graph::new(&builder).unwrap());
    let machines =
        [Machine { threads: 2, memory_bytes: 300 << 20 }, Machine { threads: 4, memory_bytes: 64 << 30 }];
    fs::create_dir_all(builder.directory.path()).unwrap();
    let shares = Coordinator::new(&builder, graph.clone()).unwrap().share_out(&machines, &[]);
    let fits_the_first = |&node: &usize| graph.nodes[node].cost.memory_bytes <= machines[0].memory_bytes;
    assert!(shares[0].iter().all(fits_the_first) && !shares[1].iter().all(fits_the_first));
    assert_eq!(shares.concat().len(), graph.nodes.len());

    let forecast = Forecast::new(&graph, &machines, 1e9);
    let solving: f64 = graph.nodes.iter().map(|node| node.cost.seconds).sum();
    assert!(solving <= forecast.core_seconds && forecast.core_seconds / 6.0 <= forecast.seconds);
    assert!(forecast.seconds < Forecast::new(&graph, &machines, 1e7).seconds);
}
