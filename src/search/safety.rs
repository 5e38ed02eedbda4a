//! Proving that the defender can hold out for ever, which is to solve a safety game.
//!
//! This grows a graph with every move of the attacker and one of the defender, who goes back into the graph when
//! possible. A position that turns out lost is marked, and the defender chooses again. Any part that no longer
//! leads to an unexplored position is a proof: play can stay in it for ever, and the defender loses nowhere in it.
//! This is Liu and Smolka's local algorithm for fixed points, and no path enters into it.

use smallvec::SmallVec;

use super::hashing::KeyMap;
use super::proof_numbers::ProofNumbers;
use super::prover::Prover;
use super::terrain::Terrain;
use crate::store::TableError;

/// The size of the search that chooses a move for the defender, when none goes back into the graph.
const CHOICE_NODES: u64 = 40;
/// The id of the position that is asked about.
const ROOT: u32 = 0;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unexplored,
    /// Safe, if the positions that it leads to are.
    Explored,
    /// The attacker wins within this many plies of proof.
    Lost(u16),
}

struct Node<P> {
    position: P,
    state: State,
    parents: SmallVec<[u32; 4]>,
}

struct Graph<'a, 'b, T: Terrain> {
    prover: &'a mut Prover<'b, T>,
    nodes: Vec<Node<T::Node>>,
    ids: KeyMap<T::Key, u32>,
    pending: Vec<u32>,
}

/// The numbers of `root` after `work` more nodes, with a graph of at most `bytes`. What is
/// proved on the way goes into the transposition table.
pub(super) fn solve<T: Terrain>(
    prover: &mut Prover<T>,
    root: &T::Node,
    work: u64,
    bytes: usize,
) -> Result<ProofNumbers, TableError> {
    // Growing lists may have room for as much again.
    let position_bytes = 2 * (size_of::<Node<T::Node>>() + size_of::<(T::Key, u32)>() + 16);
    let capacity = (bytes / position_bytes).min(i32::MAX as usize);
    let last_node = prover.nodes.saturating_add(work);
    let mut graph = Graph { prover, nodes: Vec::new(), ids: KeyMap::default(), pending: vec![ROOT] };
    graph.intern(root);
    while graph.prover.nodes < last_node
        && graph.nodes.len() < capacity
        && !graph.prover.is_stopped()
        && !graph.is_lost(ROOT)
        && let Some(id) = graph.pending.pop()
    {
        let node = &graph.nodes[id as usize];
        let is_needed = id == ROOT || node.parents.iter().any(|&parent| !graph.is_lost(parent));
        if node.state == State::Unexplored && is_needed {
            graph.explore(id)?;
        }
    }
    graph.store_safe();
    let is_attacking = graph.prover.terrain.is_attacking(root);
    match graph.nodes[ROOT as usize].state {
        State::Lost(plies) => Ok(ProofNumbers::settled(is_attacking, plies)),
        State::Explored => Ok(ProofNumbers::settled(!is_attacking, 0)),
        State::Unexplored => graph.prover.terrain.assess(root),
    }
}

impl<T: Terrain> Graph<'_, '_, T> {
    fn is_lost(&self, id: u32) -> bool {
        matches!(self.nodes[id as usize].state, State::Lost(_))
    }

    /// The id of `position`, which is added if it is new.
    fn intern(&mut self, position: &T::Node) -> u32 {
        *self.ids.entry(self.prover.terrain.key(position)).or_insert_with(|| {
            self.nodes.push(Node { position: *position, state: State::Unexplored, parents: SmallVec::new() });
            self.nodes.len() as u32 - 1
        })
    }

    fn state_of(&self, position: &T::Node) -> Option<State> {
        self.ids.get(&self.prover.terrain.key(position)).map(|&id| self.nodes[id as usize].state)
    }

    /// The position after each move, with its proof numbers. The graph's own losses count even if the
    /// transposition table has dropped them.
    fn replies(&self, position: &T::Node) -> Result<Vec<(T::Node, ProofNumbers)>, TableError> {
        let terrain = self.prover.terrain;
        let assess = |next: T::Node| match self.state_of(&next) {
            Some(State::Lost(plies)) => Ok((next, ProofNumbers::settled(terrain.is_attacking(&next), plies))),
            _ => Ok((next, terrain.assess(&next)?)),
        };
        let mut successors = Vec::new();
        terrain.each_move(position, |next| successors.push(next));
        successors.into_iter().map(assess).collect()
    }

    fn explore(&mut self, id: u32) -> Result<(), TableError> {
        let position = self.nodes[id as usize].position;
        let terrain = self.prover.terrain;
        let is_defending = !terrain.is_attacking(&position);
        let combined =
            |replies: &[(T::Node, ProofNumbers)]| ProofNumbers::before(replies.iter().map(|reply| reply.1));
        self.prover.nodes += 1;
        let mut replies = self.replies(&position)?;
        let mut numbers = combined(&replies);
        if is_defending && numbers.verdict().is_none() {
            let goes_back = |(next, numbers): &(T::Node, ProofNumbers)| {
                numbers.verdict().is_none() && self.state_of(next) == Some(State::Explored)
            };
            if replies.iter().any(goes_back) {
                replies.retain(goes_back);
            } else {
                let searched = self.prover.prove(&position, CHOICE_NODES)?;
                replies = self.replies(&position)?;
                numbers = if searched.verdict().is_some() { searched } else { combined(&replies) };
            }
        }
        self.nodes[id as usize].state = State::Explored;
        match numbers.attacker_wins(!is_defending) {
            Some(true) => self.propagate_loss(id, numbers.plies),
            Some(false) => {}
            None => {
                replies.retain(|(_, numbers)| numbers.verdict().is_none());
                // The most promising move comes last, and so is explored first.
                let promise = |numbers: &ProofNumbers| numbers.proof.ln() - numbers.disproof.ln();
                replies.sort_by(|(_, a), (_, b)| promise(a).total_cmp(&promise(b)));
                let first = if is_defending { replies.len() - 1 } else { 0 };
                for (next, _) in &replies[first..] {
                    let child = self.intern(next);
                    self.nodes[child as usize].parents.push(id);
                    if self.nodes[child as usize].state == State::Unexplored {
                        self.pending.push(child);
                    }
                }
            }
        }
        Ok(())
    }

    /// Records that the attacker wins a position, and follows that back through the graph.
    fn propagate_loss(&mut self, id: u32, plies: u16) {
        let terrain = self.prover.terrain;
        let mut lost = vec![(id, plies)];
        while let Some((id, plies)) = lost.pop() {
            if self.is_lost(id) {
                continue;
            }
            let node = &mut self.nodes[id as usize];
            let is_attacking = terrain.is_attacking(&node.position);
            node.state = State::Lost(plies);
            terrain.record(
                terrain.key(&node.position),
                ProofNumbers::settled(is_attacking, plies),
                plies.into(),
            );
            for parent in std::mem::take(&mut node.parents) {
                if !is_attacking {
                    lost.push((parent, plies.saturating_add(1)));
                } else if !self.is_lost(parent) {
                    self.nodes[parent as usize].state = State::Unexplored;
                    self.pending.push(parent);
                }
            }
        }
    }

    /// Stores as safe every position that leads to no unexplored one. The others count as unexplored.
    fn store_safe(&mut self) {
        let is_open = |&id: &usize| self.nodes[id].state == State::Unexplored;
        let mut open: Vec<usize> = (0..self.nodes.len()).filter(is_open).collect();
        while let Some(id) = open.pop() {
            for parent in std::mem::take(&mut self.nodes[id].parents) {
                if self.nodes[parent as usize].state == State::Explored {
                    self.nodes[parent as usize].state = State::Unexplored;
                    open.push(parent as usize);
                }
            }
        }
        let terrain = self.prover.terrain;
        for node in self.nodes.iter().rev().filter(|node| node.state == State::Explored) {
            let numbers = ProofNumbers::settled(!terrain.is_attacking(&node.position), 0);
            terrain.record(terrain.key(&node.position), numbers, CHOICE_NODES);
        }
    }
}
