//! What the searches need to know of the positions of one question.

use std::hash::Hash;

use smallvec::SmallVec;

use super::proof_numbers::ProofNumbers;
use super::visitors::Visitors;
use crate::store::TableError;

/// The most positions that one assessment visits while it plays captures out.
pub(super) const CAPTURE_POSITIONS: usize = 64;

/// Where a move leads.
#[derive(Clone, Copy)]
pub(super) struct Reply<N> {
    /// The position so many `forced_plies` after the move, in which there was no choice.
    pub node: N,
    pub forced_plies: u16,
    /// Those of the position right after the move.
    pub numbers: ProofNumbers,
}

/// How a search chooses among the moves of one position.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// How far a move's cost may pass the next best's before the search turns to that. Without slack it would spend its
    /// time changing its mind.
    pub slack: f32,
    /// Whether a move costs less if it seems easy to answer. Otherwise its cost is the work to show that it succeeds.
    pub takes_easy_first: bool,
}

/// Positions in some form, as *nodes*, and what is known of whether the attacker wins them.
pub(super) trait Terrain: Copy {
    type Node: Copy;
    type Key: Copy + Eq + Hash;

    fn key(&self, node: &Self::Node) -> Self::Key;
    fn is_attacking(&self, node: &Self::Node) -> bool;
    /// Calls `visit` with the node after each move.
    fn each_move(&self, node: &Self::Node, visit: impl FnMut(Self::Node));
    /// Adds the reply to each move. It may stop after one that proves that the side to move succeeds.
    fn push_replies(
        &self,
        node: &Self::Node,
        replies: &mut Vec<Reply<Self::Node>>,
    ) -> Result<(), TableError> {
        let mut successors = SmallVec::<[Self::Node; 16]>::new();
        self.each_move(node, |next| successors.push(next));
        for node in successors {
            let numbers = self.assess(&node)?;
            replies.push(Reply { node, forced_plies: 0, numbers });
            if numbers.verdict() == Some(false) {
                break;
            }
        }
        Ok(())
    }
    /// What is known or guessed without a search.
    fn assess(&self, node: &Self::Node) -> Result<ProofNumbers, TableError>;
    fn recall(&self, key: &Self::Key) -> Option<ProofNumbers>;
    /// Keeps `numbers`, which took `work` more nodes to find.
    fn record(&self, key: Self::Key, numbers: ProofNumbers, work: u64);
    /// A position `needs_all` its moves answered if it seems to fail.
    fn manner(&self, is_attacking: bool, needs_all: bool) -> Manner;
    fn visitors(&self) -> &Visitors;
}
