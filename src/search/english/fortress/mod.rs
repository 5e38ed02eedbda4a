//! Proving that the defender holds out, by solving a game in which it keeps to a few placements.
//!
//! Those are the rows of a bit matrix, and every placement that the attacker can reach is a column. To leave the rows
//! counts as a loss. So the defender holds in the real game wherever it holds in this one, however the rows were chosen.
//! Captures lead to smaller endings, which are solved in the same way. No table has a part in the proof.
//!
//! The solver of tables cannot serve, since its captures need every placement of both sides in the index's order. So this
//! repeats the rules, and tests hold it to the tables and to the plain move generator.

mod axis;
mod builder;
mod captures;
mod placement;
mod plan;
mod scouting;
mod siege;
mod solving;
mod strips;
#[cfg(test)]
mod tests;

use self::axis::Numbering;
pub(super) use self::builder::{Builder, LEAST_BYTES, MOST_PIECES};
use self::placement::Placement;
use self::plan::Pieces;
use self::strips::{Plane, STRIP};
use super::board::Board;

/// Positions that the attacker is proved not to win.
#[derive(Debug)]
pub(in crate::search) struct Fortress {
    /// The attacker's placements, by one less than their pieces.
    columns: Vec<Numbering>,
    endings: Vec<Held>,
}

/// The cells of one ending that hold with the attacker to move.
#[derive(Debug)]
struct Held {
    pieces: Pieces,
    rows: Numbering,
    plane: Plane,
}

impl Fortress {
    /// Whether it proves that the attacker cannot win `board`.
    pub fn holds(&self, board: &Board) -> bool {
        if !board.is_defending() {
            return self.cell(board) == Some(true);
        }
        let mut holds = false;
        board.each_successor(|next| holds = holds || self.cell(&next) == Some(true));
        holds
    }

    /// That of a `board` with the attacker to move, if it has one.
    fn cell(&self, board: &Board) -> Option<bool> {
        let [attack, defence] = Placement::both(board);
        let held = self.endings.iter().rfind(|held| held.pieces == [attack.count(), defence.count()])?;
        let row = *held.rows.get(&defence)? as usize;
        let column = *self.columns[attack.count() - 1].get(&attack)? as usize;
        Some(held.plane.strip(column / STRIP)[row].has(column))
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        let numberings = self.columns.iter().chain(self.endings.iter().map(|held| &held.rows));
        let entries: usize = numberings.map(Numbering::capacity).sum();
        let planes: usize = self.endings.iter().map(|held| held.plane.bytes()).sum();
        planes + 2 * entries * size_of::<Placement>()
    }
}
