//! Solving: captures, the fixed point of the quiet moves, and distances. Matrices go in and matrices come out, and
//! nothing here knows of files. `docs/architecture.md` explains the method.

mod axis;
mod blocked;
pub(crate) mod captures;
mod crew;
pub(crate) mod dtc;
pub(crate) mod dtw;
mod exit_scores;
mod exits;
mod flights;
pub(crate) mod folded;
pub(crate) mod gains;
mod mirrors;
mod move_lists;
pub(crate) mod needs;
mod occupancy;
pub(crate) mod ply;
mod quiet_moves;
pub(crate) mod results;
mod step;
mod tile;
mod values;

pub(crate) use axis::{Axes, Axis, AxisPair};
pub(crate) use crew::Crew;
pub(crate) use move_lists::InnerManMoves;
pub(crate) use quiet_moves::{MoveLists, QuietMoves, may_keep_steps};
pub(crate) use values::{Captures, Counts, Decided, Fetch, Gains, Planes, Values, score};
