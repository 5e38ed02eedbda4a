//! How far a build has got: which tasks can start, and which sections nothing more will read.

use rayon::prelude::*;

use super::Graph;

/// The needs of all nodes together would take several times the memory of the rest.
const NODES_AT_ONCE: usize = 4096;

#[derive(Debug)]
pub(super) struct Frontier {
    /// By node.
    is_finished: Vec<bool>,
    unmet_needs: Vec<usize>,
    dependants: Vec<Vec<u32>>,
    /// By section, how often unfinished tasks read it.
    reads: Vec<usize>,
}

/// What follows from the end of a task.
pub(super) struct Advance {
    pub ready: Vec<usize>,
    /// The sections that it was the last to read, and those of its own that nothing reads.
    pub spent: Vec<usize>,
}

impl Frontier {
    pub fn new(graph: &Graph) -> Self {
        let mut frontier = Self {
            is_finished: graph.nodes.iter().map(|node| node.is_built).collect(),
            unmet_needs: vec![0; graph.nodes.len()],
            dependants: vec![Vec::new(); graph.nodes.len()],
            reads: vec![0; graph.sections.len()],
        };
        let unbuilt: Vec<usize> = graph.unbuilt().collect();
        for nodes in unbuilt.chunks(NODES_AT_ONCE) {
            let needs: Vec<Vec<usize>> = nodes.par_iter().map(|&node| graph.needs(node)).collect();
            for (&node, needs) in nodes.iter().zip(needs) {
                frontier.unmet_needs[node] = needs.len();
                needs.into_iter().for_each(|need| frontier.dependants[need].push(node as u32));
                graph.inputs(node).for_each(|section| frontier.reads[section] += 1);
            }
        }
        frontier
    }

    pub fn unfinished(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        (0..self.is_finished.len()).filter(|&node| !self.is_finished[node])
    }

    pub fn is_ready(&self, node: usize) -> bool {
        self.unmet_needs[node] == 0
    }

    pub fn dependants(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        self.dependants[node].iter().map(|&dependant| dependant as usize)
    }

    pub fn will_read(&self, section: usize) -> bool {
        self.reads[section] > 0
    }

    pub fn finish(&mut self, graph: &Graph, node: usize) -> Advance {
        self.is_finished[node] = true;
        let mut ready: Vec<usize> = self.dependants(node).collect();
        ready.iter().for_each(|&dependant| self.unmet_needs[dependant] -= 1);
        ready.retain(|&dependant| self.is_ready(dependant));
        let mut spent = graph.nodes[node].outputs.clone();
        spent.retain(|&section| !self.will_read(section));
        for section in graph.inputs(node) {
            self.reads[section] -= 1;
            if !self.will_read(section) {
                spent.push(section);
            }
        }
        Advance { ready, spent }
    }
}
