//! The side of a cluster's build that gives the orders, and owns the scratch through which workers hand sections over.

use std::sync::Arc;

use super::dispatch::Dispatch;
use super::{Graph, Machine, Output};
use crate::build::{BuildError, Builder, files};
use crate::sections::{Scratch, SharedScratch};

/// A task for a worker, with sections as workers know them.
#[derive(Debug)]
#[doc(hidden)]
pub struct Assignment {
    pub node: usize,
    pub handed_over: Vec<Output>,
    /// What other machines must hand over first.
    pub requests: Vec<(usize, Vec<Output>)>,
}

/// The scratch goes when this is dropped.
#[derive(Debug)]
#[doc(hidden)]
pub struct Coordinator {
    graph: Arc<Graph>,
    dispatch: Dispatch,
    scratch: Option<Scratch>,
}

impl Coordinator {
    /// For the `graph` of `builder`, whose directory must exist. It takes over the scratch of a build that was killed.
    pub fn new(builder: &Builder, graph: Arc<Graph>) -> Result<Self, BuildError> {
        let needed_bytes = graph.unbuilt().map(|node| u128::from(graph.nodes[node].cost.output_bytes)).sum();
        Ok(Self {
            scratch: files::scratch(&builder.directory, builder.scratch.as_deref(), needed_bytes)?,
            dispatch: Dispatch::new(&graph),
            graph,
        })
    }

    pub fn scratch(&self) -> Option<SharedScratch> {
        self.scratch.as_ref().map(Scratch::share)
    }

    /// Shares all that is left among `machines`, and gives the nodes of each. The `lost` ones are to start again.
    pub fn share_out(&mut self, machines: &[Machine], lost: &[usize]) -> Vec<Vec<usize>> {
        self.dispatch.share_out(&self.graph, machines, lost);
        (0..machines.len()).map(|machine| self.dispatch.share_of(machine)).collect()
    }

    /// The next task for `machine`, which is `running` so many, if it needs no more than `memory_bytes`.
    pub fn next(&mut self, machine: usize, running: usize, memory_bytes: u64) -> Option<Assignment> {
        let order = self.dispatch.next(&self.graph, machine, running, memory_bytes)?;
        let output = |section| self.graph.output(section);
        let requests = order.requests.into_iter();
        Some(Assignment {
            node: order.node,
            handed_over: order.handed_over.into_iter().map(output).collect(),
            requests: requests
                .map(|(holder, sections)| (holder, sections.into_iter().map(output).collect()))
                .collect(),
        })
    }

    pub fn finish(&mut self, node: usize) {
        for section in self.dispatch.finish(&self.graph, node) {
            self.scratch.iter().for_each(|scratch| scratch.forget(self.graph.sections[section].read));
        }
    }
}
