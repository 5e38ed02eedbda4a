//! Where a search ends: in the tables, or with the game.

use super::proof_numbers::ProofNumbers;
use crate::game::{Color, Outcome, Position};
use crate::probe::{Coverage, Tables, if_built};
use crate::store::TableError;

#[derive(Clone, Copy)]
pub(super) struct Horizon<'a> {
    pub tables: &'a Tables,
    pub coverage: &'a Coverage,
}

impl Horizon<'_> {
    /// The result that the tables give, or that the rules do when the material shows that the game is over.
    pub fn look_up(&self, position: &Position) -> Result<Option<Outcome>, TableError> {
        if self.has(position) { if_built(self.tables.probe(position)) } else { Ok(None) }
    }

    /// The numbers that follow from [`Horizon::look_up`]. The side to move `is_attacking`, or else defending.
    #[inline(always)]
    pub fn settle(
        &self,
        position: &Position,
        is_attacking: bool,
    ) -> Result<Option<ProofNumbers>, TableError> {
        if !self.has(position) {
            return Ok(None);
        }
        let succeeds = self.tables.beats(position, if is_attacking { Outcome::Draw } else { Outcome::Loss });
        Ok(if_built(succeeds)?.map(|succeeds| ProofNumbers::settled(succeeds, 0)))
    }

    #[inline(always)]
    fn has(&self, position: &Position) -> bool {
        position.pieces(Color::White).is_empty()
            || position.pieces(Color::Black).is_empty()
            || position.is_ended_by_crowning()
            || self.coverage.has(position)
    }
}
