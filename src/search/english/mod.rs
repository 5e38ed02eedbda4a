//! The terrain of English draughts.
//!
//! Short kings are slow to force anything, so proofs are large. They call for many more positions than the plain move
//! generator can give in the time, and for better estimates than a count of material.

mod board;
mod features;
mod network;
mod oracle;
mod table;
#[cfg(feature = "training")]
mod training;

pub(super) use board::Board;
pub(super) use oracle::BoardOracle;
pub(super) use table::BoardTable;
#[cfg(feature = "training")]
pub use training::train;
