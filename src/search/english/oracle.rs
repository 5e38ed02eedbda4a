//! What can be said of a board without searching it: by the tables, by earlier searches, by its captures, or by the network.

use smallvec::SmallVec;

use super::board::Board;
use super::network::Network;
use super::table::BoardTable;
use crate::game::{Color, Outcome};
use crate::search::horizon::Horizon;
use crate::search::proof_numbers::ProofNumbers;
use crate::search::terrain::{CAPTURE_POSITIONS, Terrain};
use crate::search::visitors::Visitors;
use crate::store::TableError;

/// A first number is the size that the network guesses, to this power. Branches of a proof meet, so it has far fewer
/// positions than its tree.
const SIZE_POWER: f32 = 0.55;
const ATTACKING_SLACK: f32 = 1.7;
const DEFENDING_SLACK: f32 = 1.35;

#[derive(Clone, Copy)]
pub(in crate::search) struct BoardOracle<'a> {
    pub horizon: Horizon<'a>,
    pub table: &'a BoardTable,
    pub visitors: &'a Visitors,
}

/// The result of a position without a capture, if the rules or the tables give it.
pub(super) fn look_up(horizon: Horizon, board: &Board) -> Result<Option<Outcome>, TableError> {
    if board.steps() == 0 {
        return Ok(Some(Outcome::Loss));
    }
    if board.pieces() > horizon.table_pieces && board.foes() != 0 {
        return Ok(None);
    }
    // A result does not depend on the colours, and this way the board need not be turned.
    horizon.look_up(&board.position(Color::Black))
}

impl BoardOracle<'_> {
    fn assess_within(&self, board: &Board, allowance: &mut usize) -> Result<ProofNumbers, TableError> {
        if let Some(numbers) = self.table.get(board) {
            return Ok(numbers);
        }
        let numbers = self.work_out(board, allowance)?;
        self.table.put(board, numbers, 0);
        Ok(numbers)
    }

    fn work_out(&self, board: &Board, allowance: &mut usize) -> Result<ProofNumbers, TableError> {
        if !board.must_capture() {
            return Ok(self.leaf(board, look_up(self.horizon, board)?));
        }
        let successors = board.successors();
        let Some(rest) = allowance.checked_sub(successors.len()) else {
            return Ok(self.leaf(board, self.horizon.look_up(&board.position(Color::Black))?));
        };
        *allowance = rest;
        let mut replies = SmallVec::<[ProofNumbers; 8]>::new();
        for next in &successors {
            // The middle of an exchange is seldom met again.
            let assess = if next.must_capture() { Self::work_out } else { Self::assess_within };
            replies.push(assess(self, next, allowance)?);
            if replies[replies.len() - 1].verdict() == Some(false) {
                break;
            }
        }
        Ok(ProofNumbers::before(replies))
    }

    /// The numbers of `board` by its result, if that is `known`, and otherwise by the network.
    fn leaf(&self, board: &Board, known: Option<Outcome>) -> ProofNumbers {
        if let Some(outcome) = known {
            return ProofNumbers::of_outcome(outcome, !board.is_defending);
        }
        let [wins, does_not_win, does_not_lose, loses] =
            Network::trained().sizes(board, self.horizon.table_pieces);
        let [proof, disproof] =
            if board.is_defending { [does_not_lose, loses] } else { [wins, does_not_win] };
        ProofNumbers::open((SIZE_POWER * proof).exp(), (SIZE_POWER * disproof).exp())
    }
}

impl Terrain for BoardOracle<'_> {
    type Node = Board;
    type Key = Board;

    fn key(&self, board: &Board) -> Board {
        *board
    }

    fn is_attacking(&self, board: &Board) -> bool {
        !board.is_defending
    }

    fn each_move(&self, board: &Board, mut visit: impl FnMut(Board)) {
        for next in board.successors() {
            self.table.prefetch(&next);
            visit(next);
        }
    }

    fn assess(&self, board: &Board) -> Result<ProofNumbers, TableError> {
        self.assess_within(board, &mut { CAPTURE_POSITIONS })
    }

    fn recall(&self, board: &Board) -> Option<ProofNumbers> {
        self.table.get(board)
    }

    fn record(&self, board: Board, numbers: ProofNumbers, work: u64) {
        self.table.put(&board, numbers, work);
    }

    fn slack(&self, is_attacking: bool) -> f32 {
        if is_attacking { ATTACKING_SLACK } else { DEFENDING_SLACK }
    }

    fn visitors(&self) -> &Visitors {
        self.visitors
    }
}
