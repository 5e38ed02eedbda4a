//! The capture pass: the value of every position in which the mover must capture.
//!
//! A capture changes both armies, so it is made in two halves, each a change of row, with a transpose between them.
//! There are two orders in which to make them:
//!
//! - A *walk* moves the capturing piece first, in the table of what is left. A transpose then makes the foe's
//!   placements the rows, and it puts the victims back. One walk through the sequences of victims serves a batch of 64
//!   rows and all their columns. It takes any section, and distances too.
//! - A [`sweep`] takes the victims off first, and puts the capturing piece back last. It is for results, and much the
//!   quicker where the mover has many placements and its kings fly.
//!
//! So the capture rules stand here three times, for the sake of speed: `contacts` says only whether there is a capture,
//! `paths` follows them for a walk, and `sweep/routes.rs` for a sweep. None shares code with the plain move generator,
//! which is what makes the proof by that generator worth having.

mod attacks;
mod contacts;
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
mod run_ups;
mod scoring;
mod survivors;
mod sweep;
#[cfg(test)]
mod tests;
mod trail;
mod walk;

pub(crate) use attacks::{Attacks, RowContacts};
pub(crate) use intake::{Intake, most_picked_cells};
pub(crate) use masks::quiet_and_capturing;
pub(crate) use pass::{Pass, ReadyPass};
pub(crate) use sweep::sweep_bytes;
