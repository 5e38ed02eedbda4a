//! Cells to bytes and back, with each coding's two halves side by side. Nothing here knows of files.
//! `docs/format.md` specifies the bytes.

#[cfg(feature = "build")]
mod carry;
#[cfg(feature = "build")]
mod coded;
mod coding;
pub(crate) mod distance_runs;
pub(crate) mod distances;
pub(crate) mod model;
mod pairs;
pub(crate) mod patches;
pub(crate) mod runs;
#[cfg(feature = "build")]
mod sample;
pub(crate) mod spans;
pub(crate) mod zip;

#[cfg(feature = "build")]
pub(crate) use coded::{BlockMap, Blocks, Coded};
pub(crate) use coding::{Coding, LeftOut, Order};
#[cfg(feature = "build")]
pub(crate) use pairs::mark_change;
pub(crate) use pairs::{Pair, outcome_at, outcome_of, spread_changes, uniform_pair};
