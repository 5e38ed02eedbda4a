//! Solving a unit for dtw.
//!
//! Captures and exits bring distances of their own, so a timetable brings each in at the ply at which it counts.
//!
//! Where a side without a move has won, that counts here as a win in one ply, so that wins are odd in every game.

use rayon::prelude::*;

use super::blocked::each_blocked_win;
use super::gains;
use super::quiet_moves::QuietMoves;
use super::tile::{Half, Ledger, Role};
use super::values::{Gains, score};
use crate::matrix::{BitMatrix, Grid, Simd, prefetch};
use crate::store::Summary;

/// The exits of a tile are shared out in bands of about this many words.
const BAND_WORDS: usize = 1 << 14;

/// One side of a unit with that side to move.
pub(crate) struct Player<'a> {
    pub moves: QuietMoves<'a, Gains>,
    pub quiet: BitMatrix,
}

/// The gains and the summary of each player, given the scores of its captures.
pub(crate) fn solve<S: Simd>(
    simd: S,
    players: &[Player],
    mut scores: Vec<Grid>,
) -> (Vec<Gains>, Vec<Summary>) {
    for (Player { moves, quiet }, scores) in players.iter().zip(&mut scores) {
        each_blocked_win([moves.own, moves.foe], |word, cells| {
            simd.assign(&mut scores.groups_mut()[word], cells & quiet.words()[word], score::win(1));
        });
    }
    let gains = players
        .iter()
        .map(|player| Grid::stale(player.moves.foe.lanes(), player.moves.own.width()))
        .collect();
    let summaries = players.iter().map(|_| Summary::default()).collect();
    let mut solver = DtwSolver {
        simd,
        players,
        scores,
        gains,
        summaries,
        halves: Default::default(),
        ledgers: Default::default(),
    };
    let moves = &players[0].moves;
    let second = players.len() - 1;
    for segment in 0..moves.own.segment_count() {
        // With one player, a tile and its mirror image are solved together.
        for foe_segment in if second == 0 { segment } else { 0 }..moves.foe.segment_count() {
            let both = [(0, [segment, foe_segment]), (second, [foe_segment, segment])];
            solver.solve_tiles(&both[..if both[0] == both[1] { 1 } else { 2 }]);
        }
    }
    let offset = usize::from(moves.own.variant.rules().dtw_offset());
    for summary in &mut solver.summaries {
        for histogram in [&mut summary.wins.histogram, &mut summary.losses.histogram] {
            histogram.drain(..offset.min(histogram.len()));
        }
    }
    (solver.gains, solver.summaries)
}

/// A player, its segment and the opponent's.
type Tile = (usize, [usize; 2]);

struct DtwSolver<'a, S> {
    simd: S,
    players: &'a [Player<'a>],
    /// Those of the captures, and of the exits of the tiles that have been begun.
    scores: Vec<Grid>,
    gains: Vec<Gains>,
    summaries: Vec<Summary>,
    halves: [Half; 2],
    /// For each of the tiles that are solved together: one more than the dtw of each win and each loss.
    ledgers: [Ledger; 2],
}

impl<S: Simd> DtwSolver<'_, S> {
    /// Solves a tile with each side to move, or one that is its own mirror image.
    fn solve_tiles(&mut self, tiles: &[Tile]) {
        for (place, &(player, [segment, foe_segment])) in tiles.iter().enumerate() {
            let moves = &self.players[player].moves;
            self.ledgers[place]
                .reset([moves.own.segment_lanes(segment), moves.foe.segment_lanes(foe_segment)]);
            self.merge_exits(place, (player, [segment, foe_segment]));
        }
        for attacker in 0..tiles.len() {
            self.attack(tiles, [attacker, tiles.len() - 1 - attacker]);
        }
        for (ledger, &(player, _)) in self.ledgers.iter().zip(tiles) {
            let moves = &self.players[player].moves;
            gains::store(self.simd, ledger, [moves.own, moves.foe], &mut self.gains[player]);
        }
    }

    /// Gives each quiet cell of the tile at `place` the score of its best exit.
    fn merge_exits(&mut self, place: usize, (player, [segment, _]): Tile) {
        let Ledger { rows, words, .. } = &self.ledgers[place];
        let Player { moves, quiet } = &self.players[player];
        let simd = self.simd;
        let width = quiet.width();
        let sources =
            moves.sources(words.start * 64, &self.gains[self.players.len() - 1 - player], |gains| gains);
        let sources: Vec<_> =
            sources.iter().map(|(gains, word)| (&gains.groups()[*word..], gains.width())).collect();
        let exits = moves.lists.exits(segment);
        let targets = |row: usize| {
            exits.of(row.min(rows.len() - 1)).iter().map(|exit| {
                let (gains, width) = sources[exit.source as usize];
                &gains[exit.row as usize * width..][..words.len()]
            })
        };
        let band_rows = BAND_WORDS.div_ceil(words.len());
        let rows_ahead = 16usize.div_ceil(words.len());
        let scores = &mut self.scores[player].groups_mut()[rows.start * width..rows.end * width];
        scores.par_chunks_mut(band_rows * width).enumerate().for_each(|(band, scores)| {
            let mut replies = Vec::new();
            let mut later = Vec::new();
            simd.run(
                #[inline(always)]
                || {
                    for row in 0..scores.len() / width {
                        let of_tile = band * band_rows + row;
                        replies.clear();
                        replies.extend(targets(of_tile));
                        later.clear();
                        later.extend(targets(of_tile + rows_ahead));
                        if replies.is_empty() {
                            continue;
                        }
                        let quiet = &quiet.row(rows.start + of_tile)[words.clone()];
                        for (word, &quiet) in quiet.iter().enumerate() {
                            let at = row * width + words.start + word;
                            prefetch(scores.as_flattened(), 64 * (at + rows_ahead * width), 64);
                            later.iter().for_each(|gains| prefetch(&gains[word], 0, 64));
                            let mut best = [0; 64];
                            replies.iter().for_each(|gains| raise(&mut best, &gains[word]));
                            simd.assign(&mut best, !quiet, 0);
                            raise(&mut scores[at], &best);
                        }
                    }
                },
            );
        });
    }

    /// Enters the wins of the first of the `tiles` at these `places`, and the losses of the second.
    fn attack(&mut self, tiles: &[Tile], places: [usize; 2]) {
        let simd = self.simd;
        let mut end = 0;
        let steps = [(0, Role::Attacker), (1, Role::Defender)].map(|(side, role)| {
            let (player, segments) = tiles[places[side]];
            let Player { moves, quiet } = &self.players[player];
            let half = &mut self.halves[side];
            half.reset(simd, role, [moves.own, moves.foe], segments);
            end = end.max(half.schedule(simd, quiet, &self.scores[player]));
            moves.lists.steps(segments[0], || half.ever_open_rows())
        });
        for ply in 0..score::DRAW {
            // Losses are even and wins odd.
            let side = usize::from(ply % 2 == 0);
            let [half, other] = self.halves.get_disjoint_mut([side, 1 - side]).expect("there are two halves");
            half.bring_in(simd, ply);
            half.pull(simd, &steps[side]);
            let (player, _) = tiles[places[side]];
            let moves = &self.players[player].moves;
            let summary = &mut self.summaries[player];
            let tally = if side == 0 { &mut summary.wins } else { &mut summary.losses };
            self.ledgers[places[side]].enter(simd, half, [moves.own, moves.foe], [ply, ply + 1], tally);
            if !half.hand_over(simd, other) && ply + 1 >= end {
                break;
            }
        }
    }
}

#[inline(always)]
fn raise(scores: &mut [u16; 64], to: &[u16; 64]) {
    for (score, &other) in scores.iter_mut().zip(to) {
        *score = other.max(*score);
    }
}
