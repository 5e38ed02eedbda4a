//! Reading a main line out of a finished proof.

use std::sync::atomic::AtomicBool;

use super::heuristic::Weighting;
use super::knowledge::{Knowledge, Question, Search};
use super::proof_numbers::ProofNumbers;
use crate::game::{Game, Move, Outcome, Position};
use crate::probe::{MoveLimit, Tables, if_built};
use crate::store::TableError;

/// The most nodes that one line spends on steps that the transposition table has dropped.
const REPAIR_NODES: u64 = 20_000;
/// A repair searches each move for this many nodes at first, and for four times as many in each later round.
const FIRST_ROUND_NODES: u64 = 2;
/// About how many moves a round searches.
const USUAL_MOVES: u64 = 8;

/// Play from `start` in which the side to move gets `outcome`, which is proved. It stops after `plies`, unless the
/// tables take over and play a win to its end.
pub(super) fn main_line(
    knowledge: &Knowledge,
    start: &Position,
    mut outcome: Outcome,
    plies: usize,
) -> Result<Vec<Move>, TableError> {
    let mut line = Vec::new();
    let mut seen = Vec::new();
    let mut position = *start;
    let mut repair_nodes = REPAIR_NODES;
    while line.len() < plies && !seen.contains(&position) {
        if knowledge.horizon().look_up(&position)?.is_some() {
            if outcome != Outcome::Draw
                && let Some(moves) = if_built(table_line(&knowledge.tables, &position, plies - line.len()))?
            {
                line.extend(moves);
                break;
            }
            // A draw has no way forward, and nor has a win with too many kings, but an exchange is played to its end.
            if !line.is_empty() && !position.must_capture() {
                break;
            }
        }
        let Some(best) = best_move(knowledge, &position, outcome, &mut repair_nodes)? else { break };
        line.push(best);
        seen.push(position);
        position = position.play(&best);
        outcome = -outcome;
    }
    Ok(line)
}

/// The tables' best play from a decisive position: to the end, unless only one of the `plies` is wanted.
fn table_line(tables: &Tables, position: &Position, plies: usize) -> Result<Vec<Move>, TableError> {
    if plies == 1 {
        return Ok(tables.best_move(&Game::new(*position))?.iter().map(|best| best.played).collect());
    }
    let turns = tables.line(position, MoveLimit::of(position.variant()))?;
    Ok(turns.iter().map(|turn| turn.best().played).collect())
}

/// The loser's move with the longest proof, or else the move with the shortest that keeps `outcome`.
fn best_move(
    knowledge: &Knowledge,
    position: &Position,
    outcome: Outcome,
    repair_nodes: &mut u64,
) -> Result<Option<Move>, TableError> {
    let attacker = if outcome == Outcome::Win { position.turn() } else { !position.turn() };
    let after = |legal: &Move| Question { position: position.play(legal), attacker };
    let mut replies: Vec<(Move, ProofNumbers)> = Vec::new();
    for legal in position.legal_moves() {
        replies.push((legal, knowledge.assess(after(&legal))?));
    }
    if outcome == Outcome::Loss || replies.len() == 1 {
        return Ok(replies.iter().max_by_key(|(_, numbers)| numbers.plies).map(|&(legal, _)| legal));
    }
    let never = AtomicBool::new(false);
    let mut nodes = FIRST_ROUND_NODES;
    let mut spent = 0;
    loop {
        let keeping = replies.iter().filter(|(_, numbers)| numbers.verdict() == Some(false));
        let best = keeping.min_by_key(|(_, numbers)| numbers.plies).map(|&(legal, _)| legal);
        if best.is_some() || nodes * USUAL_MOVES > *repair_nodes {
            *repair_nodes = repair_nodes.saturating_sub(spent);
            return Ok(best);
        }
        for (legal, numbers) in &mut replies {
            let (found, taken) =
                knowledge.search(after(legal), Search::Proof(Weighting::Endings), nodes, &never)?;
            *numbers = found;
            spent += taken;
        }
        nodes *= 4;
    }
}
