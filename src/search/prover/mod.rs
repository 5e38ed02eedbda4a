//! Depth-first proof-number search.
//!
//! A move back to a position on the path saves the defender, if that position turns out to hold. Until then, whatever is
//! proved by such a move is *assumed*, and may serve in further proofs. As in Tarjan's search for strong components, the
//! assumptions become facts together, once the earliest position that they depend on is proved. A win never depends on
//! anything.

use std::sync::atomic::{AtomicBool, Ordering};

use super::hashing::KeyMap;
use super::proof_numbers::{ProofNumbers, for_side_to_move};
use super::terrain::{Manner, Reply, Terrain};
use crate::store::TableError;

/// The longest path, which bounds the stack.
const MAX_DEPTH: usize = 300;
/// A child's limits are at least this many times its numbers.
const LEAST_ROOM: f32 = 1.01;
/// A position seems to fail, and so to need an answer to all its moves, once its proof number is so many times its
/// disproof number.
const DOUBT: f32 = 3.0;
/// Threads part only at such a position, where no work is wasted. Each adds so many times its cost to the move it is in.
const CROWDING: f32 = 100.0;
/// What a verdict depends on if it holds on every path.
const NOTHING: usize = usize::MAX;

#[derive(Clone, Copy)]
struct Finding {
    numbers: ProofNumbers,
    /// The place of the earliest assumption that a defender's success needs.
    depends_on: usize,
}

impl From<ProofNumbers> for Finding {
    fn from(numbers: ProofNumbers) -> Self {
        Self { numbers, depends_on: NOTHING }
    }
}

/// A [`Reply`], and what the search has found of it.
struct Child<T: Terrain> {
    node: T::Node,
    key: T::Key,
    forced_plies: u16,
    finding: Finding,
}

/// A position that is taken to hold: it is on the path, or holds if some of those do.
struct Assumption<K> {
    key: K,
    is_attacking: bool,
    /// Those that it had before its search.
    numbers: ProofNumbers,
    work: u64,
}

pub(super) struct Prover<'a, T: Terrain> {
    pub terrain: T,
    /// The positions expanded so far.
    pub nodes: u64,
    stop: &'a AtomicBool,
    last_node: u64,
    assumptions: Vec<Assumption<T::Key>>,
    /// Their places.
    assumed: KeyMap<T::Key, usize>,
    /// Lists that are kept for their allocations.
    spare: Vec<Vec<Child<T>>>,
    replies: Vec<Reply<T::Node>>,
}

impl<'a, T: Terrain> Prover<'a, T> {
    pub fn new(terrain: T, stop: &'a AtomicBool) -> Self {
        let assumed = KeyMap::default();
        Self {
            terrain,
            nodes: 0,
            stop,
            last_node: 0,
            assumptions: Vec::new(),
            assumed,
            spare: Vec::new(),
            replies: Vec::new(),
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Searches until `node` is settled, or for `nodes` more positions.
    pub fn prove(&mut self, node: &T::Node, nodes: u64) -> Result<ProofNumbers, TableError> {
        let known = self.terrain.assess(node)?;
        if known.verdict().is_some() {
            return Ok(known);
        }
        self.last_node = self.nodes.saturating_add(nodes);
        // An error may have left some.
        self.assumptions.clear();
        self.assumed.clear();
        let root = Child { node: *node, key: self.terrain.key(node), forced_plies: 0, finding: known.into() };
        Ok(self.search(&root, [f32::INFINITY; 2], 0)?.numbers)
    }

    /// As [`Prover::search`], with the limits and the numbers of the position before the forced plies.
    fn search_child(
        &mut self,
        child: &Child<T>,
        limits: [f32; 2],
        depth: usize,
    ) -> Result<Finding, TableError> {
        let found = self.search(child, for_side_to_move(limits, child.forced_plies), depth)?;
        Ok(Finding { numbers: found.numbers.earlier(child.forced_plies), ..found })
    }

    /// Searches until the proof or disproof number reaches its limit.
    fn search(&mut self, this: &Child<T>, limits: [f32; 2], depth: usize) -> Result<Finding, TableError> {
        let Child { node, key, forced_plies, finding } = *this;
        let is_attacking = self.terrain.is_attacking(&node);
        if let Some(known) = self.terrain.recall(&key).filter(|known| known.verdict().is_some()) {
            return Ok(known.into());
        }
        if let Some(assumed) = self.assumption(&key, is_attacking) {
            return Ok(assumed);
        }
        let first_node = self.nodes;
        self.nodes += 1;
        if depth >= MAX_DEPTH {
            return Ok(ProofNumbers::HOPELESS.into());
        }
        let place = self.assumptions.len();
        let [proof, disproof] =
            for_side_to_move([finding.numbers.proof, finding.numbers.disproof], forced_plies);
        self.assumptions.push(Assumption {
            key,
            is_attacking,
            numbers: ProofNumbers::open(proof, disproof),
            work: 0,
        });
        self.assumed.insert(key, place);
        let mut children = self.expand(&node, is_attacking)?;
        let numbers = self.search_children(&mut children, is_attacking, limits, depth)?;
        let work = self.nodes - first_node;
        let holds = numbers.attacker_wins(is_attacking) == Some(false);
        let depends_on = if holds { dependency(&children, is_attacking) } else { NOTHING };
        self.spare.push(children);
        if depends_on < place {
            self.assumptions[place].work = work;
            return Ok(Finding { numbers, depends_on });
        }
        self.end_assumptions(place, holds);
        self.terrain.record(key, numbers, work);
        Ok(numbers.into())
    }

    fn search_children(
        &mut self,
        children: &mut [Child<T>],
        is_attacking: bool,
        [proof_limit, disproof_limit]: [f32; 2],
        depth: usize,
    ) -> Result<ProofNumbers, TableError> {
        let terrain = self.terrain;
        loop {
            let numbers = ProofNumbers::before(children.iter().map(|child| child.finding.numbers));
            let is_over_limit = numbers.proof >= proof_limit || numbers.disproof >= disproof_limit;
            let is_spent = self.nodes >= self.last_node || self.is_stopped();
            if numbers.verdict().is_some() || is_over_limit || is_spent || numbers.is_hopeless() {
                return Ok(numbers);
            }
            let (best, most_disproof) = self.choose(children, numbers, is_attacking);
            let others = children.iter().enumerate().filter(|&(index, _)| index != best);
            let share = disproof_limit - others.map(|(_, other)| other.finding.numbers.proof).sum::<f32>();
            let child = &children[best];
            let now = child.finding.numbers;
            // A child that is past the limit already has no bearing on this position's proof number.
            let most_disproof =
                if now.disproof < proof_limit { most_disproof.min(proof_limit) } else { most_disproof };
            // Rounding must not leave the child without room.
            let limits = [share.max(now.proof * LEAST_ROOM), most_disproof.max(now.disproof * LEAST_ROOM)];
            children[best].finding =
                terrain.visitors().visit(&child.key, || self.search_child(child, limits, depth + 1))?;
        }
    }

    fn assumption(&self, key: &T::Key, is_attacking: bool) -> Option<Finding> {
        let numbers = ProofNumbers::settled(!is_attacking, 0);
        self.assumed.get(key).map(|&depends_on| Finding { numbers, depends_on })
    }

    /// Ends the assumption at `place` and those after it. They are facts if it `holds`, and else quick to prove again.
    fn end_assumptions(&mut self, place: usize, holds: bool) {
        for Assumption { key, is_attacking, numbers, work } in self.assumptions.drain(place + 1..) {
            self.assumed.remove(&key);
            let numbers =
                if holds { ProofNumbers::settled(!is_attacking, 0) } else { numbers.nearly(!is_attacking) };
            self.terrain.record(key, numbers, work);
        }
        let own = self.assumptions.pop().expect("its search made it");
        self.assumed.remove(&own.key);
    }

    /// The moves with their numbers, up to the first that settles `node` for good.
    fn expand(&mut self, node: &T::Node, is_attacking: bool) -> Result<Vec<Child<T>>, TableError> {
        let mut children = self.spare.pop().unwrap_or_default();
        children.clear();
        self.replies.clear();
        self.terrain.push_replies(node, &mut self.replies)?;
        children.extend(self.replies.iter().map(|&Reply { node, forced_plies, numbers }| {
            let key = self.terrain.key(&node);
            // No capture leads back to a position on the path.
            let may_repeat = forced_plies == 0 && numbers.verdict().is_none();
            let assumed = if may_repeat { self.assumption(&key, !is_attacking) } else { None };
            Child { node, key, forced_plies, finding: assumed.unwrap_or(numbers.into()) }
        }));
        Ok(children)
    }

    /// The child that costs least, and the disproof number at which the search should turn to the next.
    fn choose(&self, children: &[Child<T>], numbers: ProofNumbers, is_attacking: bool) -> (usize, f32) {
        let needs_all = numbers.proof > DOUBT * numbers.disproof;
        let manner = self.terrain.manner(is_attacking, needs_all);
        let mut best = 0;
        let mut least = f32::INFINITY;
        let mut runner_up = f32::INFINITY;
        for (index, child) in children.iter().enumerate() {
            if child.finding.numbers.proof == 0.0 {
                continue;
            }
            let visitors = if needs_all { self.terrain.visitors().of(&child.key) } else { 0 };
            let cost = cost(child.finding.numbers, manner, visitors);
            if cost < least {
                best = index;
                runner_up = least;
                least = cost;
            } else {
                runner_up = runner_up.min(cost);
            }
        }
        (best, children[best].finding.numbers.disproof * (runner_up / least) * manner.slack)
    }
}

/// That of a move whose reply has these `numbers`, and so many other threads below it. It is finite, so that some open move
/// is always chosen.
fn cost(numbers: ProofNumbers, manner: Manner, visitors: u8) -> f32 {
    let difficulty = if manner.takes_easy_first { numbers.proof.sqrt().sqrt() } else { 1.0 };
    let crowding = 1.0 + CROWDING * f32::from(visitors);
    (numbers.disproof * difficulty * crowding).min(f32::MAX)
}

/// The earliest assumption that is needed by a position which holds, and has these `children`.
fn dependency<T: Terrain>(children: &[Child<T>], is_attacking: bool) -> usize {
    let holding = children.iter().filter(|child| child.finding.numbers.verdict() == Some(is_attacking));
    let places = holding.map(|child| child.finding.depends_on);
    if is_attacking { places.min() } else { places.max() }.unwrap_or(NOTHING)
}

#[cfg(test)]
mod tests;
