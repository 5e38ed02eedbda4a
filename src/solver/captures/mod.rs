//! The capture pass: the value of every position in which the mover must capture.
//!
//! A capture changes both armies, so it is made in two halves. The capturing piece's move is a change of row in the
//! table of what is left. A transpose then makes the foe's placements the rows, and putting the victims back is a
//! change of row again. One walk through the sequences of victims serves a batch of 64 rows and all their columns.
//!
//! The capture rules stand here twice, for the sake of speed: `masks` says only whether there is a capture, and
//! `paths` follows them. Neither shares code with the plain move generator, which is what makes the proof by that
//! generator worth having.

mod free_choice;
mod intake;
mod jumps;
mod masks;
mod pass;
mod paths;
mod prey;
mod priorities;
mod reach;
mod removals;
mod scoring;
mod survivors;
#[cfg(test)]
mod tests;
mod trail;
mod walk;

pub(crate) use intake::{Intake, most_picked_cells};
pub(crate) use masks::{Attacks, RowAttacks, quiet_and_capturing};
pub(crate) use pass::{Pass, ReadyPass};
