//! The games that the network learns from. It plays them itself, and labels each position by looking ahead.

use fastrand::Rng;

use crate::game::Outcome;
use crate::search::english::board::{Board, TOP_ROW};
use crate::search::english::network::{NO_PROOF, Network, Sizes};
use crate::search::english::oracle::look_up;
use crate::search::horizon::Horizon;
use crate::store::TableError;

/// The pieces of the tables that a game searches into, and how many more it starts with. One of each is drawn.
const TABLE_PIECES: [usize; 16] = [2, 4, 5, 6, 6, 6, 6, 6, 6, 7, 8, 8, 8, 8, 8, 8];
const FURTHER_PIECES: [usize; 12] = [1, 2, 2, 2, 2, 2, 3, 4, 4, 6, 8, 12];
const MOST_PLIES: usize = 40;
/// A crowded board may have no quiet square left.
const MOST_TRIES: usize = 200;
/// The share of moves that are random, and the noise in the choice of the others.
const RANDOM_MOVES: f32 = 0.06;
const NOISE: f32 = 0.7;
/// How much of the next position's label goes into a label. The rest is the network's guess at that position.
const FORESIGHT: f32 = 0.85;
/// No true claim is labelled as harder than this, so that it stands out from a false one.
const HARDEST_PROOF: f32 = 0.8 * NO_PROOF;

/// A quiet position, and what the network should say of it.
pub(super) struct Example {
    pub board: Board,
    pub table_pieces: usize,
    pub sizes: Sizes,
}

/// Plays a game from a random position, and adds its examples. `truth` has all the tables.
pub(super) fn play(
    network: &Network,
    truth: Horizon,
    random: &mut Rng,
    examples: &mut Vec<Example>,
) -> Result<(), TableError> {
    let table_pieces = TABLE_PIECES[random.usize(..TABLE_PIECES.len())];
    let horizon = Horizon { table_pieces, ..truth };
    let pieces = table_pieces + FURTHER_PIECES[random.usize(..FURTHER_PIECES.len())];
    let mut board = quiet_board(random, pieces);
    let mut turns = Vec::new();
    while turns.len() < MOST_PLIES && (board.must_capture() || look_up(horizon, &board)?.is_none()) {
        let successors = board.successors();
        let replies = successors.iter().map(|next| guess(network, horizon, next));
        let replies = replies.collect::<Result<Vec<_>, _>>()?;
        let chosen = choose(random, &board, &replies);
        turns.push((board, replies, chosen));
        board = successors[chosen];
    }
    let mut next_label: Option<Sizes> = None;
    for (board, mut replies, chosen) in turns.into_iter().rev() {
        for (size, label) in replies[chosen].iter_mut().zip(next_label.into_iter().flatten()) {
            *size += FORESIGHT * (label - *size);
        }
        let mut sizes = before(&replies);
        if !board.must_capture() {
            if let Some(outcome) = look_up(truth, &board)? {
                sizes = settled(outcome, sizes.map(|size| size.min(HARDEST_PROOF)));
            }
            examples.push(Example { board, table_pieces, sizes });
        }
        next_label = Some(sizes);
    }
    Ok(())
}

/// About as many pieces a side, and no capture for either. Games differ in their kings, and in how far men have come.
fn quiet_board(random: &mut Rng, pieces: usize) -> Board {
    let king_share = [0.0, 0.15, 0.3, 0.5, 0.6][random.usize(..if pieces > 12 { 2 } else { 5 })];
    let homeward_draws = random.usize(1..=3);
    let mut board = Board { defenders: 0, attackers: 0, kings: 0, is_defending: true };
    for _ in 0..MOST_TRIES {
        let is_king = random.f32() < king_share;
        let draws = if is_king { 1 } else { homeward_draws };
        let square = 1 << (0..draws).fold(0, |nearest, _| random.u32(..32).max(nearest));
        let king = if is_king { square } else { square & TOP_ROW };
        let fuller = Board { defenders: board.defenders | square, kings: board.kings | king, ..board };
        let is_free = (board.defenders | board.attackers) & square == 0;
        if is_free && !fuller.must_capture() && !fuller.passed().must_capture() {
            board = fuller.turned();
        }
        if board.pieces() == pieces {
            break;
        }
    }
    Board { is_defending: random.bool(), ..board }
}

/// A move that a search would be likely to try.
fn choose(random: &mut Rng, board: &Board, replies: &[Sizes]) -> usize {
    if random.f32() < RANDOM_MOVES {
        return random.usize(..replies.len());
    }
    let size = |&[_, does_not_win, _, loses]: &Sizes| if board.is_defending { does_not_win } else { loses };
    let noisy = replies.iter().map(|reply| size(reply) + NOISE * (-random.f32().ln()).ln());
    noisy.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place)
}

/// What the network says of `board`, once captures are played out.
fn guess(network: &Network, horizon: Horizon, board: &Board) -> Result<Sizes, TableError> {
    if board.must_capture() {
        let successors = board.successors();
        let replies = successors.iter().map(|next| guess(network, horizon, next));
        return Ok(before(&replies.collect::<Result<Vec<_>, _>>()?));
    }
    Ok(match look_up(horizon, board)? {
        Some(outcome) => settled(outcome, [0.0; 4]),
        None => network.sizes(board, horizon.table_pieces),
    })
}

/// `sizes` for the claims that `outcome` makes true.
fn settled(outcome: Outcome, sizes: Sizes) -> Sizes {
    let [wins, loses] = [Outcome::Win, Outcome::Loss].map(|claim| outcome == claim);
    let claims = [wins, !wins, !loses, loses];
    std::array::from_fn(|claim| if claims[claim] { sizes[claim] } else { NO_PROOF })
}

/// Those of a position whose moves lead to `replies`.
fn before(replies: &[Sizes]) -> Sizes {
    let of = |claim: usize| replies.iter().map(move |reply| reply[claim]);
    let one = |claim| of(claim).fold(NO_PROOF, f32::min).exp();
    let all = |claim| of(claim).map(f32::exp).sum::<f32>();
    [one(3), all(2), one(1), all(0)].map(|positions| (1.0 + positions).ln().min(NO_PROOF))
}
