//! The compact layout. `docs/layouts.md` explains the method.
//!
//! One side to move of each balance is left out, since one ply recovers it. The other side's cells are range-coded
//! under the predictions of a small model, in blocks that decode on their own.

mod cell_list;
mod corrections;
mod decode;
mod groups;
mod logistic;
mod numbers;
mod outline;
mod predictor;
mod range;
mod row_weights;
mod streams;
mod sums;
mod tuning;
mod weights;

#[cfg(feature = "build")]
pub(crate) mod cells;
#[cfg(feature = "build")]
pub(crate) mod encode;
#[cfg(feature = "build")]
mod quantise;
#[cfg(feature = "build")]
mod samples;
#[cfg(feature = "build")]
mod terms;
#[cfg(feature = "build")]
mod train;
#[cfg(feature = "build")]
mod tune;

pub(crate) use decode::Model;
pub(crate) use groups::GROUP_BLOCKS;
pub(crate) use outline::{Outline, StoredCells};
#[cfg(feature = "build")]
pub(crate) use streams::{GROUPS_AT_ONCE, STREAMS};
