//! The positions in which the mover has no step. Unless it has a capture, the game ends there.

use super::axis::{Axes, Axis};
use super::tile::Half;
use crate::game::{Color, Direction, Goal, SquareSet};
use crate::matrix::BitMatrix;

/// Whether a side without a move has won.
pub(super) fn blocked_side_wins(axis: &Axis) -> bool {
    axis.variant.rules().goal == Goal::NoMove
}

/// For a row, the squares that the foe would have to hold to block it. `None` if it has too few pieces for that.
fn squares_to_block<'a>(own: &'a Axis, foe: &Axis) -> impl Fn(usize) -> Option<SquareSet> + 'a {
    let board = own.variant.board();
    let foe_pieces = foe.index.army().pieces();
    let neighbours = |ways: &[Direction]| -> Vec<SquareSet> {
        let around = |from| ways.iter().filter_map(|&way| board.ray(from, way).first().copied()).collect();
        board.all().iter().map(around).collect()
    };
    let ahead = neighbours(Direction::forward(Color::White));
    let around = neighbours(&Direction::ALL);
    move |row| {
        let placement = own.placements[row];
        let kings = own.run(row).free_among(placement.kings);
        let men_reach = placement.men.iter().fold(SquareSet::EMPTY, |reach, man| reach | ahead[man.index()]);
        let reach =
            kings.iter().fold(men_reach, |reach, king| reach | around[king.index()]) - placement.pieces();
        (reach.len() <= foe_pieces).then_some(reach)
    }
}

/// Marks the `quiet` cells without a move as found, and as open so that seeding leaves them closed.
pub(super) fn find_blocked([own, foe]: [&Axis; 2], quiet: &BitMatrix, half: &mut Half) {
    let squares_to_block = squares_to_block(own, foe);
    for row in 0..half.rows.len() {
        let Some(reach) = squares_to_block(half.rows.start + row) else { continue };
        for strip in &mut half.strips {
            strip.open.words_mut()[row * half.stride..][..half.stride].fill(0);
            strip.open_rows[row / 64] |= 1 << (row % 64);
            let quiet = &quiet.row(half.rows.start + row)[half.columns.start / 64..][strip.words.clone()];
            for (word, quiet) in quiet.iter().enumerate() {
                let blocked = quiet & !strip.leaving_any_empty(reach, half.stride, word);
                strip.open.words_mut()[row * half.stride + word] = blocked;
                strip.found.words_mut()[row * half.stride + word] = blocked;
                strip.found_rows[row / 64] |= u64::from(blocked != 0) << (row % 64);
            }
        }
    }
}

/// If a side without a move has won, calls `visit` with the cells without a step, and the place of their word.
pub(super) fn each_blocked_win([own, foe]: [&Axis; 2], mut visit: impl FnMut(usize, u64)) {
    if !blocked_side_wins(own) {
        return;
    }
    let squares_to_block = squares_to_block(own, foe);
    let mut blocked = vec![0; foe.width()];
    for row in 0..own.lanes() {
        let Some(reach) = squares_to_block(row) else { continue };
        foe.legal_against(own.placements[row].pieces(), &mut blocked);
        for square in reach {
            blocked
                .iter_mut()
                .zip(foe.empty.row(square.index()))
                .for_each(|(blocked, empty)| *blocked &= !empty);
        }
        for (word, &cells) in blocked.iter().enumerate().filter(|(_, cells)| **cells != 0) {
            visit(row * foe.width() + word, cells);
        }
    }
}

/// Adds those cells to both `planes`, which are a section's wins and its cells that are not lost.
pub(super) fn add_blocked_wins(axes: Axes, mut planes: [&mut BitMatrix; 2]) {
    each_blocked_win([axes.own, axes.foe], |word, cells| {
        planes.iter_mut().for_each(|plane| plane.words_mut()[word] |= cells);
    });
}
