//! The sweep: the results of captures, found column by column.
//!
//! Take the capturing piece out of the mover's placement, and call the other pieces its *rest*. The routes of that
//! piece follow from the foe's placement, and a rest can only stand in their way. So the sweep lists the routes of each
//! column once, and traces them for many rests at a time. A transpose for each starting square then gives the rows.
//!
//! A walk follows each route again for every 64 rows. The sweep needs many rests to repay its lists, and then takes a
//! fraction of that time.

mod captors;
mod keys;
mod leavings;
mod lines;
mod routes;
mod scope;
mod sweeper;
mod tracer;

pub(crate) use scope::sweep_bytes;
pub(super) use scope::{can_sweep, most_sweepers, repays_a_sweep};
pub(super) use sweeper::Sweep;
