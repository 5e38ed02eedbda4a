//! The terrain of English draughts.
//!
//! Short kings are slow to force anything, so proofs are large. They call for many more positions than the plain move
//! generator can give in the time, and for better estimates than a count of material.

mod board;
mod estimate;
mod features;
mod fortress;
mod gaps;
mod history;
mod leads;
mod memory;
mod network;
mod oracle;
mod slot;
mod squares;
mod table;
#[cfg(feature = "training")]
mod training;

pub(super) use board::Board;
pub(super) use memory::Memory;
#[cfg(feature = "training")]
pub use training::train;
