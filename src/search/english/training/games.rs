//! The games that the network learns from. It plays them itself, and labels each position by looking ahead.

use fastrand::Rng;
use smallvec::SmallVec;

use super::guess::Guess;
use crate::game::Outcome;
use crate::matrix::Cpu;
use crate::probe::Extent;
use crate::search::english::board::Board;
use crate::search::english::features::Inputs;
use crate::search::english::gaps::Gaps;
use crate::search::english::network::{Claim, Network};
use crate::search::english::squares::{SQUARES, TOP_ROW, square};
use crate::search::horizon::Horizon;
use crate::store::TableError;

/// The sets of tables that games search into, each with its share of the games.
const TABLE_SETS: [(Extent, usize); 7] = [
    (Extent { pieces: 2, per_side: 1 }, 1),
    (Extent { pieces: 4, per_side: 3 }, 1),
    (Extent { pieces: 5, per_side: 4 }, 1),
    (Extent { pieces: 6, per_side: 5 }, 6),
    (Extent { pieces: 7, per_side: 4 }, 1),
    (Extent { pieces: 8, per_side: 4 }, 5),
    (Extent { pieces: 8, per_side: 7 }, 3),
];
/// How many more pieces a game starts with. One is drawn.
const FURTHER_PIECES: [usize; 14] = [1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 4, 4, 6, 10];
const MOST_PLIES: usize = 40;
/// A crowded board may have no quiet square left.
const MOST_TRIES: usize = 200;
const RANDOM_MOVES: f32 = 0.04;
/// With a better chance than this, a side looks for its own proof. Otherwise it makes the other's large.
const HOPE: f32 = 0.25;
/// How much each of those aims counts beside the noise in a choice. A proof has all the loser's moves, so they vary more.
const PROVING_WEIGHT: f32 = 1.6;
const RESISTING_WEIGHT: f32 = 0.6;
/// How much of the next position's label goes into a label. The rest is the network's guess at that position.
const FORESIGHT: f32 = 0.85;

/// A quiet position, and what the network should say of it.
pub(super) struct Example {
    pub inputs: Inputs,
    pub label: Guess,
}

/// The pieces of a set of tables, and the gaps to it.
pub(super) type TableSet = (usize, Gaps);

/// Each of [`TABLE_SETS`], as often as its share.
pub(super) fn table_sets() -> Vec<TableSet> {
    let extents = TABLE_SETS.into_iter().flat_map(|(extent, share)| std::iter::repeat_n(extent, share));
    let set = |Extent { pieces, per_side }| {
        (pieces, Gaps::new(|own, foe| own + foe <= pieces && own.max(foe) <= per_side))
    };
    extents.map(set).collect()
}

pub(super) struct Player<'a> {
    pub network: Box<Network>,
    /// All the tables.
    pub truth: Horizon<'a>,
    pub table_sets: &'a [TableSet],
}

impl Player<'_> {
    /// Plays a game from a random position, and adds its examples.
    pub fn play(&self, random: &mut Rng, examples: &mut Vec<Example>) -> Result<(), TableError> {
        let (table_pieces, gaps) = &self.table_sets[random.usize(..self.table_sets.len())];
        let pieces = table_pieces + FURTHER_PIECES[random.usize(..FURTHER_PIECES.len())];
        let mut board = quiet_board(random, pieces);
        let mut turns = Vec::with_capacity(MOST_PLIES);
        while turns.len() < MOST_PLIES
            && (board.must_capture() || board.steps().count() > 0 && !gaps.is_closed(&board))
        {
            let successors = successors(&board);
            let replies = self.guesses(&successors, gaps)?;
            let chosen = choose(random, &board, &replies);
            turns.push((board, replies, chosen));
            board = successors[chosen];
        }
        let mut next_label = None;
        for (board, mut replies, chosen) in turns.into_iter().rev() {
            if let Some(next_label) = &next_label {
                replies[chosen].approach(next_label, FORESIGHT);
            }
            let mut label = Guess::before(&replies);
            if !board.must_capture() {
                if let Some(outcome) = self.result(&board)? {
                    label = label.knowing(outcome);
                }
                examples.push(Example { inputs: Inputs::of(&board, gaps), label });
            }
            next_label = Some(label);
        }
        Ok(())
    }

    fn result(&self, board: &Board) -> Result<Option<Outcome>, TableError> {
        self.truth.look_up(&board.position())
    }

    fn guesses(&self, boards: &[Board], gaps: &Gaps) -> Result<Vec<Guess>, TableError> {
        boards.iter().map(|board| self.guess(board, gaps)).collect()
    }

    /// What the network says of `board`, once captures are played out.
    fn guess(&self, board: &Board, gaps: &Gaps) -> Result<Guess, TableError> {
        if board.must_capture() {
            return Ok(Guess::before(&self.guesses(&successors(board), gaps)?));
        }
        if board.steps().count() == 0 {
            return Ok(Guess::settled(Outcome::Loss));
        }
        if gaps.is_closed(board)
            && let Some(outcome) = self.result(board)?
        {
            return Ok(Guess::settled(outcome));
        }
        let outputs = Cpu::detect().run(
            #[inline(always)]
            || self.network.outputs(board, gaps),
        );
        Ok(Guess::of(&outputs))
    }
}

fn successors(board: &Board) -> SmallVec<[Board; 16]> {
    let mut successors = SmallVec::new();
    board.each_successor(|next| successors.push(next));
    successors
}

/// About as many pieces a side, and no capture for either. Games differ in their kings, and in how far men have come.
fn quiet_board(random: &mut Rng, pieces: usize) -> Board {
    let king_share = [0.0, 0.15, 0.3, 0.5, 0.6][random.usize(..if pieces > 12 { 2 } else { 5 })];
    let homeward_draws = random.usize(1..=3);
    let mut board = Board::new([0; 3], true);
    for _ in 0..MOST_TRIES {
        let is_king = random.f32() < king_share;
        let draws = if is_king { 1 } else { homeward_draws };
        let square = square((0..draws).fold(0, |nearest, _| random.usize(..SQUARES).max(nearest)));
        let king = if is_king { square } else { square & TOP_ROW };
        let fuller = Board::new([board.own | square, board.foes, board.kings | king], true);
        if board.empty() & square != 0 && !fuller.must_capture() && !fuller.passed().must_capture() {
            board = fuller.passed().turned();
        }
        if board.pieces() == pieces {
            break;
        }
    }
    if random.bool() { board } else { board.passed() }
}

/// A move that a search would be likely to try.
fn choose(random: &mut Rng, board: &Board, replies: &[Guess]) -> usize {
    if random.f32() < RANDOM_MOVES {
        return random.usize(..replies.len());
    }
    let aim = if board.is_defending() { Claim::DoesNotWin } else { Claim::Loses };
    let has_hope = replies.iter().any(|reply| reply.chance(aim) > HOPE);
    let cost = |reply: &Guess| {
        if has_hope { PROVING_WEIGHT * reply.cost(aim) } else { -RESISTING_WEIGHT * reply.cost(aim.denial()) }
    };
    let noisy = replies.iter().map(|reply| cost(reply) + (-random.f32().ln()).ln());
    noisy.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place)
}
