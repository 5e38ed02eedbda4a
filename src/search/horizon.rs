//! Where a search ends: in the tables, or with the game.

use crate::game::{Color, Outcome, Position};
use crate::probe::{Coverage, Tables, if_built};
use crate::store::TableError;

#[derive(Clone, Copy)]
pub(super) struct Horizon<'a> {
    pub tables: &'a Tables,
    pub coverage: &'a Coverage,
    /// The most pieces in any position that the tables cover.
    pub table_pieces: usize,
}

impl Horizon<'_> {
    /// The result that the tables give, or that the rules do when the material shows that the game is over.
    pub fn look_up(&self, position: &Position) -> Result<Option<Outcome>, TableError> {
        let is_over = position.pieces(Color::White).is_empty()
            || position.pieces(Color::Black).is_empty()
            || position.is_ended_by_crowning();
        if is_over || self.coverage.has(position) { if_built(self.tables.probe(position)) } else { Ok(None) }
    }
}
