//! The moves that a probe plays. Every probe asks for some, so this is one more rendering of the rules: shifts of
//! bitboards that are as narrow as the board allows.
//!
//! With an unused bit, a *gap*, after every second row, a step along a diagonal is the same shift on all squares, and a
//! step off the board lands on a gap.

mod captures;
mod spread;
mod steps;
#[cfg(test)]
mod tests;

pub(super) use spread::{Shifts, Spread, Successors};
