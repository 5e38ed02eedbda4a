//! Plans and single units, for `crownhead.cluster`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;

use super::building::Builder;
use super::errors::bad_input;
use crate::build::{self, BuildError, Forecast, Machine, SharedScratch};

/// A unit's name, memory, seconds on one core and output.
type Unit = (String, u64, f64, u64);
/// The name of the unit that makes a section, and its place among that unit's.
type Output = (String, usize);
/// A unit's number, what it hands over, and what other machines must hand over first.
type Assignment = (usize, Vec<Output>, Vec<(usize, Vec<Output>)>);

/// Each is given as its threads and memory.
fn machines_of(machines: &[(usize, u64)]) -> Vec<Machine> {
    machines
        .iter()
        .map(|&(threads, memory_bytes)| Machine { threads: threads.max(1), memory_bytes })
        .collect()
}

/// The units of a build, by number.
#[pyclass(frozen, module = "crownhead._native")]
pub(super) struct Graph(Arc<build::Graph>);

#[pymethods]
impl Graph {
    #[new]
    fn new(py: Python<'_>, builder: &Builder) -> PyResult<Self> {
        Ok(Self(Arc::new(py.detach(|| build::Graph::new(&builder.0))?)))
    }

    /// Every unit in order, and whether it is built.
    fn units(&self) -> Vec<(Unit, bool)> {
        let unit = |task: build::Task, cost: build::TaskCost| {
            (task.to_string(), cost.memory_bytes, cost.seconds, cost.output_bytes)
        };
        self.0.nodes.iter().map(|node| (unit(node.task, node.cost), node.is_built)).collect()
    }

    fn needs(&self, unit: usize) -> Vec<usize> {
        self.0.needs(unit)
    }

    fn critical_path(&self, py: Python<'_>) -> f64 {
        py.detach(|| self.0.critical_path())
    }

    fn forecast(
        &self,
        py: Python<'_>,
        machines: Vec<(usize, u64)>,
        bytes_a_second: f64,
    ) -> PyResult<HashMap<&'static str, f64>> {
        let machines = machines_of(&machines);
        let most = machines.iter().map(|machine| machine.memory_bytes).max().unwrap_or(0);
        if let Some(node) = self.0.nodes.iter().find(|node| !node.is_built && node.cost.memory_bytes > most) {
            return Err(bad_input(format_args!("no machine has the memory for {}", node.task)));
        }
        let forecast = py.detach(|| Forecast::new(&self.0, &machines, bytes_a_second));
        Ok(HashMap::from([
            ("seconds", forecast.seconds),
            ("core_seconds", forecast.core_seconds),
            ("restored_bytes", forecast.restored_bytes),
            ("unpacked_bytes", forecast.unpacked_bytes),
            ("read_bytes", forecast.read_bytes),
            ("written_bytes", forecast.written_bytes),
            ("most_scratch_bytes", forecast.most_scratch_bytes),
        ]))
    }
}

/// It is `None` once it is closed.
#[pyclass(module = "crownhead._native")]
pub(super) struct Coordinator(Option<build::Coordinator>);

impl Coordinator {
    fn open(&mut self) -> PyResult<&mut build::Coordinator> {
        self.0.as_mut().ok_or_else(|| bad_input("the build has ended"))
    }
}

#[pymethods]
impl Coordinator {
    #[new]
    fn new(py: Python<'_>, builder: &Builder, graph: &Graph) -> PyResult<Self> {
        Ok(Self(Some(py.detach(|| build::Coordinator::new(&builder.0, graph.0.clone()))?)))
    }

    /// Its directory, and what is to stay free on that disk.
    fn scratch(&mut self) -> PyResult<Option<(PathBuf, u64)>> {
        Ok(self.open()?.scratch().map(|scratch| (scratch.directory, scratch.reserved_bytes)))
    }

    fn share_out(
        &mut self,
        py: Python<'_>,
        machines: Vec<(usize, u64)>,
        lost: Vec<usize>,
    ) -> PyResult<Vec<Vec<usize>>> {
        let coordinator = self.open()?;
        Ok(py.detach(|| coordinator.share_out(&machines_of(&machines), &lost)))
    }

    fn next(&mut self, machine: usize, running: usize, memory_bytes: u64) -> PyResult<Option<Assignment>> {
        let named = |outputs: Vec<build::Output>| -> Vec<Output> {
            outputs.iter().map(|output| (output.task.to_string(), output.place)).collect()
        };
        let assignment = self.open()?.next(machine, running, memory_bytes);
        Ok(assignment.map(|build::Assignment { node, handed_over, requests }| {
            let requests = requests.into_iter().map(|(holder, outputs)| (holder, named(outputs)));
            (node, named(handed_over), requests.collect())
        }))
    }

    fn finish(&mut self, py: Python<'_>, unit: usize) -> PyResult<()> {
        let coordinator = self.open()?;
        py.detach(|| coordinator.finish(unit));
        Ok(())
    }

    /// Removes the scratch.
    fn close(&mut self, py: Python<'_>) {
        py.detach(|| self.0 = None);
    }
}

#[pyclass(frozen, module = "crownhead._native")]
pub(super) struct Worker(build::Worker);

impl Worker {
    fn outputs(&self, outputs: &[Output]) -> Result<Vec<build::Output>, BuildError> {
        outputs
            .iter()
            .map(|(unit, place)| Ok(build::Output { task: self.0.task(unit)?, place: *place }))
            .collect()
    }
}

#[pymethods]
impl Worker {
    #[new]
    fn new(builder: &Builder, scratch: Option<(PathBuf, u64)>) -> PyResult<Self> {
        let worker = build::Worker::new(&builder.0)?;
        Ok(Self(match scratch {
            Some((directory, reserved_bytes)) => worker.sharing(SharedScratch { directory, reserved_bytes }),
            None => worker,
        }))
    }

    fn run(&self, py: Python<'_>, unit: &str) -> PyResult<Option<u64>> {
        Ok(py.detach(|| self.0.run(self.0.task(unit)?))?)
    }

    fn run_for_others(&self, py: Python<'_>, unit: &str, outputs: Vec<Output>) -> PyResult<Option<u64>> {
        Ok(py.detach(|| self.0.run_for_others(self.0.task(unit)?, &self.outputs(&outputs)?))?)
    }

    fn hand_over(&self, py: Python<'_>, outputs: Vec<Output>) -> PyResult<()> {
        let outputs = self.outputs(&outputs)?;
        py.detach(|| self.0.hand_over(&outputs));
        Ok(())
    }

    /// The bytes that it has restored, and unpacked.
    fn traffic(&self) -> (u64, u64) {
        let traffic = self.0.traffic();
        (traffic.restored_bytes, traffic.unpacked_bytes)
    }

    fn foresee(&self, py: Python<'_>, units: Vec<String>) -> PyResult<()> {
        let tasks = units.iter().map(|unit| self.0.task(unit)).collect::<Result<Vec<_>, _>>()?;
        py.detach(|| self.0.foresee(&tasks));
        Ok(())
    }

    fn clear_scratch(&self, py: Python<'_>) -> PyResult<()> {
        Ok(py.detach(|| self.0.clear_scratch())?)
    }

    fn finish(&self, py: Python<'_>) -> PyResult<()> {
        Ok(py.detach(|| self.0.finish())?)
    }
}
