//! What can be said of a board without searching it: by the tables, by earlier searches, by a fortress, by its captures, or by the network.

use std::sync::Arc;

use smallvec::SmallVec;

use super::board::Board;
use super::estimate::estimate;
use super::fortress::Fortress;
use super::gaps::Gaps;
use super::history::History;
use super::network::Network;
use super::slot::Slot;
use super::table::BoardTable;
use crate::matrix::Cpu;
use crate::search::horizon::Horizon;
use crate::search::proof_numbers::ProofNumbers;
use crate::search::terrain::{CAPTURE_POSITIONS, Manner, Reply, Terrain};
use crate::search::visitors::Visitors;
use crate::store::TableError;

/// Where the side to move seems to succeed, one move will do, and it pays to keep looking for the easiest.
const CHOOSING: Manner = Manner { slack: 1.25, takes_easy_first: false };
/// Otherwise all its moves need an answer. The proofs of the easy ones shorten those of the others.
const ANSWERING: Manner = Manner { slack: 5.0, takes_easy_first: true };

#[derive(Clone, Copy)]
pub(in crate::search) struct BoardOracle<'a> {
    pub horizon: Horizon<'a>,
    pub gaps: &'a Gaps,
    pub table: &'a BoardTable,
    pub fortresses: &'a [Option<Arc<Fortress>>],
    pub history: &'a History,
    pub visitors: &'a Visitors,
    pub cpu: Cpu,
}

/// Where a move leads, once the captures that leave no choice are made.
#[derive(Clone, Copy)]
struct End<'a> {
    slot: Slot<'a>,
    forced_plies: u16,
}

impl<'a> BoardOracle<'a> {
    /// It asks for the memory of the end's slot.
    #[inline(always)]
    fn end_of(&self, successor: &Board) -> End<'a> {
        let (board, forced_plies) = successor.after_forced_captures();
        End { slot: self.table.slot(board), forced_plies }
    }

    /// The numbers of the position that leads to `end`.
    #[inline(always)]
    fn assess_end(&self, end: &End, allowance: &mut usize) -> Result<ProofNumbers, TableError> {
        let numbers = match end.slot.get() {
            Some(numbers) => numbers,
            None => self.work_out(&end.slot, allowance)?,
        };
        Ok(numbers.earlier(end.forced_plies))
    }

    /// Fills a `slot` that is empty.
    fn work_out(&self, slot: &Slot, allowance: &mut usize) -> Result<ProofNumbers, TableError> {
        self.cpu.run(
            #[inline(always)]
            || {
                let board = &slot.board;
                let mut captures = SmallVec::<[End; 4]>::new();
                if board.must_capture() {
                    board.each_capture(&mut |next| captures.push(self.end_of(&next)));
                }
                let numbers = if (1..=*allowance).contains(&captures.len()) {
                    *allowance -= captures.len();
                    self.best_of(&captures, allowance)?
                } else if captures.is_empty() && board.steps().count() == 0 {
                    ProofNumbers::settled(false, 0)
                } else {
                    self.leaf(board)?
                };
                slot.put(numbers, 0);
                Ok(numbers)
            },
        )
    }

    fn best_of(&self, ends: &[End], allowance: &mut usize) -> Result<ProofNumbers, TableError> {
        let mut replies = SmallVec::<[ProofNumbers; 4]>::new();
        for end in ends {
            replies.push(self.assess_end(end, allowance)?);
            if replies[replies.len() - 1].verdict() == Some(false) {
                break;
            }
        }
        Ok(ProofNumbers::before(replies))
    }

    #[inline(always)]
    fn is_in_a_fortress(&self, board: &Board) -> bool {
        self.fortresses.iter().flatten().any(|fortress| fortress.holds(board))
    }

    /// The numbers of `board` by the tables or a fortress, or else by the network.
    #[inline(always)]
    fn leaf(&self, board: &Board) -> Result<ProofNumbers, TableError> {
        if let Some(known) = self.gaps.settle(self.horizon, board)? {
            return Ok(known);
        }
        if !board.is_defending() && self.is_in_a_fortress(board) {
            return Ok(ProofNumbers::settled(false, 0));
        }
        let mut numbers = estimate(board, &Network::trained().outputs(board, self.gaps));
        if numbers.disproof < numbers.proof {
            numbers.disproof *= self.history.discount(board);
        }
        Ok(numbers)
    }

    /// Those of every move, with any that leads to a capture first.
    #[inline(always)]
    fn push_ends(&self, board: &Board, ends: &mut SmallVec<[End<'a>; 24]>) {
        if board.must_capture() {
            return board.each_capture(&mut |next| ends.push(self.end_of(&next)));
        }
        let [risky, safe] = board.risky_and_safe_steps();
        board.each_step(
            risky,
            #[inline(always)]
            |next| ends.push(self.end_of(&next)),
        );
        board.each_step(
            safe,
            #[inline(always)]
            |next| ends.push(End { slot: self.table.slot(next), forced_plies: 0 }),
        );
    }

    #[inline(always)]
    fn gather(&self, board: &Board, replies: &mut Vec<Reply<Board>>) -> Result<(), TableError> {
        let mut ends = SmallVec::new();
        self.push_ends(board, &mut ends);
        let ends = ends.as_mut_slice();
        // One move may settle it, so the quickest test comes first.
        let mut unknown = 0;
        for at in 0..ends.len() {
            match ends[at].slot.get() {
                Some(numbers) if push_reply(replies, &ends[at], numbers) => return Ok(()),
                Some(_) => {}
                None => {
                    ends[unknown] = ends[at];
                    unknown += 1;
                }
            }
        }
        for end in &ends[..unknown] {
            if push_reply(replies, end, self.work_out(&end.slot, &mut { CAPTURE_POSITIONS })?) {
                break;
            }
        }
        Ok(())
    }
}

/// Adds the reply whose `end` has these `numbers`, and says whether its move succeeds.
#[inline(always)]
fn push_reply(replies: &mut Vec<Reply<Board>>, end: &End, numbers: ProofNumbers) -> bool {
    let numbers = numbers.earlier(end.forced_plies);
    replies.push(Reply { node: end.slot.board, forced_plies: end.forced_plies, numbers });
    numbers.verdict() == Some(false)
}

impl Terrain for BoardOracle<'_> {
    type Node = Board;
    type Key = Board;

    fn key(&self, board: &Board) -> Board {
        *board
    }

    fn is_attacking(&self, board: &Board) -> bool {
        !board.is_defending()
    }

    fn each_move(&self, board: &Board, visit: impl FnMut(Board)) {
        board.each_successor(visit);
    }

    fn push_replies(&self, board: &Board, replies: &mut Vec<Reply<Board>>) -> Result<(), TableError> {
        // Its estimate may be older than the fortress. With no reply to try, the attacker fails.
        if !board.is_defending() && self.is_in_a_fortress(board) {
            return Ok(());
        }
        self.cpu.run(
            #[inline(always)]
            || self.gather(board, replies),
        )
    }

    fn assess(&self, board: &Board) -> Result<ProofNumbers, TableError> {
        if self.is_in_a_fortress(board) {
            return Ok(ProofNumbers::settled(board.is_defending(), 0));
        }
        self.assess_end(&self.end_of(board), &mut { CAPTURE_POSITIONS })
    }

    fn recall(&self, board: &Board) -> Option<ProofNumbers> {
        self.table.slot(*board).get()
    }

    fn record(&self, board: Board, numbers: ProofNumbers, work: u64) {
        if numbers.verdict() == Some(false) {
            self.history.note(&board);
        }
        self.table.slot(board).put(numbers, work);
    }

    fn manner(&self, _: bool, needs_all: bool) -> Manner {
        if needs_all { ANSWERING } else { CHOOSING }
    }

    fn visitors(&self) -> &Visitors {
        self.visitors
    }
}
