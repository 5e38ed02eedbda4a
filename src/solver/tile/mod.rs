//! A tile: one segment of each army, in which one side attacks and the other defends until nothing changes.
//!
//! Each side has a [`Half`] with its own placements as rows. The attacker wins a cell when a step reaches one that
//! the defender has lost; the defender loses a cell when no step reaches one that the attacker has not won. What
//! either finds is transposed into the other's view.

mod digits;
mod half;
mod ledger;
mod pull;
mod seeding;
mod strip;
mod timetable;
mod waves;

pub(super) use half::Half;
pub(super) use ledger::Ledger;
pub(super) use seeding::Seeds;
pub(super) use strip::Role;
pub(super) use waves::{Waves, write_rows};
