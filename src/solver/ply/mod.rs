//! One ply applied to whole rows, which is how the cells that files leave out are worked out.
//!
//! All that these functions give has the mover's placements as rows.

mod distances;
mod findings;
mod link;
mod replies;
mod results;
mod threats;

pub(crate) use distances::{dtc, dtw};
pub(crate) use replies::MOST_STRETCH_COLUMNS;
pub(crate) use results::results;
pub(crate) use threats::Escapes;
