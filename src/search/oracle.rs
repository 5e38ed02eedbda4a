//! What can be said of a position without searching it: by the tables, by earlier searches, by its captures, or
//! as an estimate. English has an oracle of its own.

use smallvec::SmallVec;

use super::heuristic::{Heuristic, Weighting};
use super::horizon::Horizon;
use super::mobility::Steps;
use super::proof_numbers::ProofNumbers;
use super::terrain::{CAPTURE_POSITIONS, Manner, Terrain};
use super::transpositions::{Key, TranspositionTable};
use super::visitors::Visitors;
use crate::game::{Color, Outcome, Position};
use crate::store::TableError;

const ATTACKING: Manner = Manner { slack: 1.3, takes_easy_first: false };
const DEFENDING: Manner = Manner { slack: 2.0, ..ATTACKING };

/// Assesses positions for the question whether `attacker` can force a win.
#[derive(Clone, Copy)]
pub(super) struct Oracle<'a> {
    pub horizon: Horizon<'a>,
    pub transpositions: &'a TranspositionTable,
    pub visitors: &'a Visitors,
    pub steps: &'a Steps,
    pub heuristic: &'a Heuristic,
    pub attacker: Color,
    pub weighting: Weighting,
}

impl Terrain for Oracle<'_> {
    type Node = Position;
    type Key = Key;

    fn key(&self, position: &Position) -> Key {
        Key::new(position, self.attacker)
    }

    fn is_attacking(&self, position: &Position) -> bool {
        position.turn() == self.attacker
    }

    fn each_move(&self, position: &Position, visit: impl FnMut(Position)) {
        position.legal_moves().iter().map(|legal| position.play(legal)).for_each(visit);
    }

    fn assess(&self, position: &Position) -> Result<ProofNumbers, TableError> {
        self.assess_within(position, &mut { CAPTURE_POSITIONS })
    }

    fn recall(&self, key: &Key) -> Option<ProofNumbers> {
        self.transpositions.get(key, self.weighting)
    }

    fn record(&self, key: Key, numbers: ProofNumbers, work: u64) {
        self.transpositions.put(key, self.weighting, numbers, work);
    }

    fn manner(&self, is_attacking: bool, _: bool) -> Manner {
        if is_attacking { ATTACKING } else { DEFENDING }
    }

    fn visitors(&self) -> &Visitors {
        self.visitors
    }
}

impl Oracle<'_> {
    fn assess_within(&self, position: &Position, allowance: &mut usize) -> Result<ProofNumbers, TableError> {
        if let Some(known) = self.horizon.settle(position, self.is_attacking(position))? {
            return Ok(known);
        }
        let key = self.key(position);
        if let Some(numbers) = self.recall(&key) {
            return Ok(numbers);
        }
        let mobility = self.steps.mobility(position);
        if mobility[0].moves > 0 && !mobility[0].can_jump {
            return Ok(self.heuristic.estimate(position, mobility, self.attacker, self.weighting));
        }
        let is_outermost = *allowance == CAPTURE_POSITIONS;
        let moves = position.legal_moves();
        let Some(first) = moves.first() else {
            return Ok(ProofNumbers::settled(position.result_without_a_move() == Outcome::Win, 0));
        };
        if !first.is_capture() || moves.len() > *allowance {
            return Ok(self.heuristic.estimate(position, mobility, self.attacker, self.weighting));
        }
        *allowance -= moves.len();
        let mut replies = SmallVec::<[ProofNumbers; 8]>::new();
        for capture in &moves {
            replies.push(self.assess_within(&position.play(capture), allowance)?);
            if replies[replies.len() - 1].verdict() == Some(false) {
                break;
            }
        }
        let numbers = ProofNumbers::before(replies);
        if is_outermost {
            self.record(key, numbers, 0);
        }
        Ok(numbers)
    }
}
