//! What can be told of a position's moves without listing them.

use crate::game::{Color, Direction, Position, SquareSet};
use crate::probe::Tables;
use crate::probe::shifts::with_shifts;

/// The free squares next to those kings of `color` that may move.
pub(super) fn king_steps(position: &Position, color: Color) -> SquareSet {
    steps(position, position.king_run(color).free_among(position.kings(color)), &Direction::ALL)
}

/// The free squares ahead of the men of `color`.
pub(super) fn man_steps(position: &Position, color: Color) -> SquareSet {
    steps(position, position.men(color), position.variant().board().forward(color))
}

fn steps(position: &Position, pieces: SquareSet, ways: &[Direction]) -> SquareSet {
    if position.is_ended_by_crowning() {
        return SquareSet::EMPTY;
    }
    let board = position.variant().board();
    let neighbours =
        pieces.iter().flat_map(|from| ways.iter().filter_map(move |&way| board.ray(from, way).first()));
    neighbours.copied().collect::<SquareSet>() - position.occupied()
}

/// As [`Position::must_capture`], by the probe's shifts.
#[inline]
pub(super) fn must_capture(tables: &Tables, position: &Position) -> bool {
    !position.is_ended_by_crowning()
        && with_shifts!(&tables.geometry, tables.cpu, shifts => shifts.can_capture(&shifts.spread(position)))
}

pub(super) fn has_move(tables: &Tables, position: &Position) -> bool {
    let turn = position.turn();
    !king_steps(position, turn).is_empty()
        || !man_steps(position, turn).is_empty()
        || must_capture(tables, position)
}
