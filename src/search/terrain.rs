//! What the searches need to know of the positions of one question.

use std::hash::Hash;

use super::proof_numbers::ProofNumbers;
use super::visitors::Visitors;
use crate::store::TableError;

/// The most positions that one assessment visits while it plays captures out.
pub(super) const CAPTURE_POSITIONS: usize = 64;

/// Positions in some form, as *nodes*, and what is known of whether the attacker wins them.
pub(super) trait Terrain: Copy {
    type Node: Copy;
    type Key: Copy + Eq + Hash;

    fn key(&self, node: &Self::Node) -> Self::Key;
    fn is_attacking(&self, node: &Self::Node) -> bool;
    /// Calls `visit` with the node after each move.
    fn each_move(&self, node: &Self::Node, visit: impl FnMut(Self::Node));
    /// What is known or guessed without a search.
    fn assess(&self, node: &Self::Node) -> Result<ProofNumbers, TableError>;
    fn recall(&self, key: &Self::Key) -> Option<ProofNumbers>;
    /// Keeps `numbers`, which took `work` more nodes to find.
    fn record(&self, key: Self::Key, numbers: ProofNumbers, work: u64);
    /// How far a move's disproof number may pass the next best's before the search turns to that. Without slack it would
    /// spend its time changing its mind.
    fn slack(&self, is_attacking: bool) -> f32;
    fn visitors(&self) -> &Visitors;
}
