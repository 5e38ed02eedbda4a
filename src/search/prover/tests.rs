//! The prover against the fixed point of small games.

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

    /// It passes over a position that has only one move.
    fn push_replies(&self, &node: &usize, replies: &mut Vec<Reply<usize>>) -> Result<(), TableError> {
        for &next in &self.moves[node] {
            let (node, forced_plies) = if let [only] = self.moves[next][..] { (only, 1) } else { (next, 0) };
            replies.push(Reply { node, forced_plies, numbers: self.assess(&node)?.earlier(forced_plies) });
        }
        Ok(())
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

    fn manner(&self, _: bool, needs_all: bool) -> Manner {
        Manner { slack: 1.5, takes_easy_first: needs_all }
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

#[test]
fn even_a_hopeless_move_that_is_full_of_threads_has_a_finite_cost() {
    assert!(cost(ProofNumbers::HOPELESS, Manner { slack: 1.5, takes_easy_first: true }, u8::MAX).is_finite());
}
