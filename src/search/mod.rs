//! Proving positions that have more pieces than the tables, and checking games with those proofs.
//!
//! A value is two questions: can White force a win, and can Black? A proof-number search (`prover`) finds wins, and
//! exchanges that draw. A second search (`safety`) finds a set of positions that the defender never has to leave, which
//! is how a draw by endless play is proved. Neither stores a fact that depends on the path to a position. Both run on
//! a `terrain`: that of `english`, or else the `oracle` of every other game. With few pieces, `english` can also prove a
//! draw in bit matrices, as a fortress.

mod annotate;
mod bounds;
mod check;
mod english;
mod hashing;
mod heuristic;
mod horizon;
mod knowledge;
mod line;
mod mobility;
mod oracle;
mod proof_numbers;
mod prover;
mod safety;
mod schedule;
mod shares;
mod solver;
mod square_map;
mod terrain;
mod transpositions;
mod visitors;

pub use annotate::{Annotator, Mistake, Review, SlowerWin, WrongResult};
pub use bounds::Bounds;
pub use check::{Alternative, Checker, Composition, Fault, Report, Verdict};
#[cfg(feature = "training")]
#[doc(hidden)]
pub use english::train;
pub use solver::{Limits, OtherMoves, Progress, Solution, Solver};
pub use square_map::SquareMap;
