//! Looking positions up: results, distances, ranked moves, best play and statistics.

mod address;
mod compact;
mod coverage;
mod decoded;
mod distances;
mod lane_tables;
mod lookup;
mod moves;
mod open_files;
mod overlap;
mod play;
mod preload;
mod premixed;
mod results;
mod shifts;
mod stats;
mod tables;
#[cfg(all(test, feature = "build"))]
mod tests;
mod threats;

#[cfg(feature = "build")]
pub(crate) use coverage::Coverage;
pub(crate) use coverage::Extent;
pub use distances::{Evaluation, MoveLimit};
#[cfg(feature = "build")]
pub(crate) use distances::{Query, if_built};
pub use moves::RankedMove;
#[cfg(feature = "build")]
pub(crate) use play::Player;
pub use play::Turn;
#[cfg(feature = "build")]
pub(crate) use premixed::Premixed;
pub use stats::{Distribution, SliceStats};
pub use tables::Tables;

// Their first public path.
#[cfg(feature = "build")]
#[doc(hidden)]
pub use crate::json::{Answer, MoveAnswer, Values};
