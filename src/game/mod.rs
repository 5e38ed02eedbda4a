//! Boards, variants, positions, the plain move generator and the draw rules.

mod board;
mod counting;
mod generator;
mod history;
mod illegal;
mod king_run;
mod moves;
mod outcome;
mod perft;
mod piece;
mod position;
mod short_endings;
mod square;
mod variant;

pub(crate) use board::Heading;
pub use board::{Board, Direction};
pub(crate) use counting::CountStep;
pub use history::{DrawReason, Game, IllegalMove, Status};
pub use illegal::WhyIllegal;
pub use king_run::KingRun;
pub use moves::{Move, MoveList, Route};
pub use outcome::Outcome;
pub(crate) use outcome::{ALL_RESULTS, Window};
pub use perft::perft;
pub use piece::{Color, Kind, Piece};
pub use position::{Position, PositionError};
pub use short_endings::ShortEnding;
pub use square::{Square, SquareSet};
pub use variant::{CaptureChoice, CaptureTally, Crowning, Goal, Rules, UnknownVariant, Variant};
