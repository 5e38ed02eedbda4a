//! Depth-first proof-number search.
//!
//! A move back to a position on the path saves the defender, if that position turns out to hold. Until then, whatever is
//! proved by such a move is *assumed*, and may serve in further proofs. As in Tarjan's search for strong components, the
//! assumptions become facts together, once the earliest position that they depend on is proved. A win never depends on
//! anything.

use std::sync::atomic::{AtomicBool, Ordering};

use super::hashing::KeyMap;
use super::proof_numbers::ProofNumbers;
use super::terrain::Terrain;
use crate::store::TableError;

/// The longest path, which bounds the stack.
const MAX_DEPTH: usize = 300;
/// A child's limits are at least this many times its numbers.
const LEAST_ROOM: f32 = 1.01;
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

struct Child<T: Terrain> {
    node: T::Node,
    key: T::Key,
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
    /// Lists of children, kept for their allocations.
    spare: Vec<Vec<Child<T>>>,
}

impl<'a, T: Terrain> Prover<'a, T> {
    pub fn new(terrain: T, stop: &'a AtomicBool) -> Self {
        let assumed = KeyMap::default();
        Self { terrain, nodes: 0, stop, last_node: 0, assumptions: Vec::new(), assumed, spare: Vec::new() }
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
        let root = Child { node: *node, key: self.terrain.key(node), finding: known.into() };
        Ok(self.search(&root, [f32::INFINITY; 2], 0)?.numbers)
    }

    /// Searches until the proof or disproof number reaches its limit.
    fn search(&mut self, this: &Child<T>, limits: [f32; 2], depth: usize) -> Result<Finding, TableError> {
        let Child { node, key, finding } = *this;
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
        self.assumptions.push(Assumption { key, is_attacking, numbers: finding.numbers, work: 0 });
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
            let (best, runner_up) = self.choose(children);
            let others = children.iter().enumerate().filter(|&(index, _)| index != best);
            let share = disproof_limit - others.map(|(_, other)| other.finding.numbers.proof).sum::<f32>();
            let child = &children[best];
            // Rounding, or a choice made to avoid another thread, must not leave the child without room.
            let now = child.finding.numbers;
            let limits = [
                share.max(now.proof * LEAST_ROOM),
                proof_limit.min(runner_up * terrain.slack(is_attacking)).max(now.disproof * LEAST_ROOM),
            ];
            children[best].finding =
                terrain.visitors().visit(&child.key, || self.search(child, limits, depth + 1))?;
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
        self.terrain.each_move(node, |node| {
            children.push(Child {
                node,
                key: self.terrain.key(&node),
                finding: ProofNumbers::HOPELESS.into(),
            })
        });
        for at in 0..children.len() {
            let child = &mut children[at];
            let numbers = self.terrain.assess(&child.node)?;
            let assumed = self.assumption(&child.key, !is_attacking).filter(|_| numbers.verdict().is_none());
            child.finding = assumed.unwrap_or(numbers.into());
            if numbers.verdict() == Some(false) {
                children.truncate(at + 1);
                break;
            }
        }
        Ok(children)
    }

    /// The child that is easiest to refute, and the disproof number of the next. One that other threads are in
    /// counts for more.
    fn choose(&self, children: &[Child<T>]) -> (usize, f32) {
        let mut best = 0;
        let mut least = f32::INFINITY;
        let mut runner_up = f32::INFINITY;
        for (index, child) in
            children.iter().enumerate().filter(|(_, child)| child.finding.numbers.proof > 0.0)
        {
            let visitors = self.terrain.visitors().of(&child.key);
            let cost = child.finding.numbers.disproof * (1.0 + f32::from(visitors));
            if cost < least {
                best = index;
                runner_up = least;
                least = cost;
            } else {
                runner_up = runner_up.min(cost);
            }
        }
        (best, runner_up)
    }
}

/// The earliest assumption that is needed by a position which holds, and has these `children`.
fn dependency<T: Terrain>(children: &[Child<T>], is_attacking: bool) -> usize {
    let holding = children.iter().filter(|child| child.finding.numbers.verdict() == Some(is_attacking));
    let places = holding.map(|child| child.finding.depends_on);
    if is_attacking { places.min() } else { places.max() }.unwrap_or(NOTHING)
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::search::hashing::mix;
    use crate::search::visitors::Visitors;

    const NODES: usize = 40;

    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Key(usize);

    impl std::hash::Hash for Key {
        fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
            hasher.write_u64(mix(&[self.0 as u32]));
        }
    }

    /// A game that is full of cycles. The attacker moves from even nodes, and a side without a move has lost.
    struct Maze {
        moves: Vec<Vec<usize>>,
        known: RefCell<Vec<ProofNumbers>>,
        visitors: Visitors,
    }

    impl Terrain for &Maze {
        type Node = usize;
        type Key = Key;

        fn key(&self, &node: &usize) -> Key {
            Key(node)
        }

        fn is_attacking(&self, node: &usize) -> bool {
            node.is_multiple_of(2)
        }

        fn each_move(&self, &node: &usize, visit: impl FnMut(usize)) {
            self.moves[node].iter().copied().for_each(visit);
        }

        fn assess(&self, &node: &usize) -> Result<ProofNumbers, TableError> {
            Ok(self.known.borrow()[node])
        }

        fn recall(&self, key: &Key) -> Option<ProofNumbers> {
            Some(self.known.borrow()[key.0])
        }

        fn record(&self, key: Key, numbers: ProofNumbers, _: u64) {
            self.known.borrow_mut()[key.0] = numbers;
        }

        fn slack(&self, _: bool) -> f32 {
            1.5
        }

        fn visitors(&self) -> &Visitors {
            &self.visitors
        }
    }

    impl Maze {
        fn new(random: &mut fastrand::Rng) -> Self {
            let moves = |node: usize| {
                let count = if random.u8(..12) == 0 { 0 } else { random.usize(1..4) };
                (0..count).map(|_| 2 * random.usize(..NODES / 2) + 1 - node % 2).collect()
            };
            let moves = (0..NODES).map(moves).collect();
            let mut guess = || (6.0 * random.f32()).exp();
            let known = (0..NODES).map(|_| ProofNumbers::open(guess(), guess())).collect();
            Self { moves, known: RefCell::new(known), visitors: Visitors::new() }
        }

        /// By node, whether the attacker wins.
        fn wins(&self) -> Vec<bool> {
            let mut wins = vec![false; NODES];
            for node in (0..NODES).cycle().take(NODES * NODES) {
                let mut replies = self.moves[node].iter().map(|&next| wins[next]);
                wins[node] =
                    if node.is_multiple_of(2) { replies.any(|wins| wins) } else { replies.all(|wins| wins) };
            }
            wins
        }
    }

    #[test]
    fn only_truths_are_recorded_wherever_a_search_of_cycles_is_stopped() {
        let mut random = fastrand::Rng::with_seed(1);
        let never = AtomicBool::new(false);
        for _ in 0..500 {
            let maze = &Maze::new(&mut random);
            let wins = maze.wins();
            let mut prover = Prover::new(maze, &never);
            for _ in 0..10 {
                prover.prove(&random.usize(..NODES), random.u64(1..30)).unwrap();
            }
            for (node, wins) in wins.into_iter().enumerate() {
                let numbers = prover.prove(&node, 100_000).unwrap();
                assert_eq!(numbers.attacker_wins(node.is_multiple_of(2)), Some(wins));
            }
        }
    }
}
