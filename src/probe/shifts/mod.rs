//! The moves that a probe plays. Every probe asks for some, so this is one more rendering of the rules: shifts of
//! bitboards that are as narrow as the board allows.
//!
//! With an unused bit, a *gap*, after every second row, a step along a diagonal is the same shift on all squares, and a
//! step off the board lands on a gap.

mod captures;
mod forced;
mod games;
mod geometry;
mod spread;
mod steps;
#[cfg(test)]
mod tests;

pub(super) use games::{Any, Fixed, Game, Shifts, with_shifts};
pub(super) use geometry::Geometry;
pub(super) use spread::{Spread, Successors};
