//! Solving a unit for dtw.
//!
//! Captures and exits bring distances of their own, so a timetable brings each in at the ply at which it counts.
//!
//! Where a side without a move has won, that counts here as a win in one ply, so that wins are odd in every game.

use std::ops::Range;

use super::blocked::each_blocked_win;
use super::quiet_moves::QuietMoves;
use super::tile::{Half, Role};
use super::timed::record;
use super::values::{Gains, score};
use crate::matrix::{BitMatrix, Grid, Simd, ones, transpose_lanes};
use crate::store::Summary;

/// The distances of a section, with the mover's placements as rows.
#[derive(Debug)]
pub(crate) struct Distances {
    /// For each quiet loss, one more than the number to store. Other cells are 0.
    pub grid: Grid,
    pub summary: Summary,
}

/// One side of a unit with that side to move.
pub(crate) struct Player<'a> {
    pub moves: QuietMoves<'a, Gains>,
    pub quiet: BitMatrix,
}

/// The gains and the distances of each player, given the scores of its captures.
pub(crate) fn solve<S: Simd>(
    simd: S,
    players: &[Player],
    mut scores: Vec<Grid>,
) -> (Vec<Gains>, Vec<Distances>) {
    for (Player { moves, quiet }, scores) in players.iter().zip(&mut scores) {
        each_blocked_win([moves.own, moves.foe], |word, cells| {
            simd.assign(&mut scores.groups_mut()[word], cells & quiet.words()[word], score::win(1));
        });
    }
    let gains = players
        .iter()
        .map(|player| Grid::stale(player.moves.foe.lanes(), player.moves.own.width()))
        .collect();
    let distances = scores.into_iter().map(|grid| Distances { grid, summary: Summary::default() }).collect();
    let mut solver = DtwSolver { simd, players, gains, distances, halves: Default::default() };
    let moves = &players[0].moves;
    let second = players.len() - 1;
    for segment in 0..moves.own.segment_count() {
        // With one player, a tile and its mirror image are solved together.
        for foe_segment in if second == 0 { segment } else { 0 }..moves.foe.segment_count() {
            let both = [(0, [segment, foe_segment]), (second, [foe_segment, segment])];
            let tiles = &both[..if both[0] == both[1] { 1 } else { 2 }];
            tiles.iter().for_each(|&(player, segments)| solver.merge_exits(player, segments));
            tiles.iter().for_each(|&(player, segments)| solver.attack(player, segments));
            tiles.iter().for_each(|&(player, segments)| solver.finish(player, segments));
        }
    }
    let offset = usize::from(moves.own.variant.rules().dtw_offset());
    for Distances { summary, .. } in &mut solver.distances {
        for histogram in [&mut summary.wins.histogram, &mut summary.losses.histogram] {
            histogram.drain(..offset.min(histogram.len()));
        }
    }
    (solver.gains, solver.distances)
}

struct DtwSolver<'a, S> {
    simd: S,
    players: &'a [Player<'a>],
    gains: Vec<Gains>,
    /// A tile's grid holds scores until the tile is finished.
    distances: Vec<Distances>,
    halves: [Half; 2],
}

impl<S: Simd> DtwSolver<'_, S> {
    /// The rows and the words of a tile.
    fn extent(&self, player: usize, [segment, foe_segment]: [usize; 2]) -> (Range<usize>, Range<usize>) {
        let moves = &self.players[player].moves;
        let columns = moves.foe.segment_lanes(foe_segment);
        (moves.own.segment_lanes(segment), columns.start / 64..columns.end / 64)
    }

    /// Gives each quiet cell the score of its best exit.
    fn merge_exits(&mut self, player: usize, segments: [usize; 2]) {
        let (rows, words) = self.extent(player, segments);
        let Player { moves, quiet } = &self.players[player];
        let simd = self.simd;
        let sources =
            moves.sources(words.start * 64, &self.gains[self.players.len() - 1 - player], |gains| gains);
        let sources: Vec<_> =
            sources.iter().map(|(gains, word)| (&gains.groups()[*word..], gains.width())).collect();
        let scores = self.distances[player].grid.groups_mut();
        let exits = moves.lists.exits(segments[0]);
        simd.run(
            #[inline(always)]
            || {
                for (exits, row) in (0..)
                    .map(|row| (row, rows.start + row))
                    .take(rows.len())
                    .map(|(at, row)| (exits.of(at), row))
                {
                    for (step, word) in words.clone().enumerate().filter(|_| !exits.is_empty()) {
                        let mut best = [0u16; 64];
                        for exit in exits {
                            let (gains, width) = sources[exit.source as usize];
                            raise(&mut best, &gains[exit.row as usize * width + step]);
                        }
                        simd.assign(&mut best, !quiet.row(row)[word], 0);
                        raise(&mut scores[row * quiet.width() + word], &best);
                    }
                }
            },
        );
    }

    /// Writes the scores of the attacker's wins and the defender's losses.
    fn attack(&mut self, attacker: usize, segments: [usize; 2]) {
        let simd = self.simd;
        let sides = [attacker, self.players.len() - 1 - attacker];
        let players = sides.map(|side| &self.players[side]);
        let segments = [segments, [segments[1], segments[0]]];
        let mut end = 0;
        let steps = [(0, Role::Attacker), (1, Role::Defender)].map(|(side, role)| {
            let half = &mut self.halves[side];
            let player = players[side];
            half.reset(simd, role, [player.moves.own, player.moves.foe], segments[side]);
            end = end.max(half.schedule(simd, &player.quiet, &self.distances[sides[side]].grid));
            player.moves.lists.steps(segments[side][0], || half.ever_open_rows())
        });
        for ply in 0..score::DRAW {
            // Losses are even and wins odd.
            let side = usize::from(ply % 2 == 0);
            let [half, other] = self.halves.get_disjoint_mut([side, 1 - side]).expect("there are two halves");
            half.bring_in(simd, ply);
            half.pull(simd, &steps[side]);
            let Distances { grid, summary } = &mut self.distances[sides[side]];
            let (tally, value) =
                if side == 0 { (&mut summary.wins, score::win(ply)) } else { (&mut summary.losses, ply) };
            let scores = grid.groups_mut();
            record(
                simd,
                half,
                ply,
                [players[side].moves.own, players[side].moves.foe],
                tally,
                #[inline(always)]
                |word, cells| simd.assign(&mut scores[word], cells, value),
            );
            if !half.hand_over(simd, other) && ply + 1 >= end {
                break;
            }
        }
        // What stayed open has a step that does not lose.
        let defence = &self.halves[1];
        let grid = &mut self.distances[sides[1]].grid;
        let width = grid.width();
        let scores = grid.groups_mut();
        simd.run(
            #[inline(always)]
            || {
                for strip in &defence.strips {
                    for row in strip
                        .open_rows
                        .iter()
                        .enumerate()
                        .flat_map(|(band, &rows)| ones(rows).map(move |bit| band * 64 + bit))
                    {
                        let scores = &mut scores
                            [(defence.rows.start + row) * width + defence.columns.start / 64..]
                            [strip.words.clone()];
                        for (scores, &open) in
                            scores.iter_mut().zip(&strip.open.words()[row * defence.stride..])
                        {
                            simd.assign(scores, open & !simd.above(scores, score::DRAW), score::DRAW);
                        }
                    }
                }
            },
        );
    }

    /// Turns the tile's scores into gains, and into the numbers to store.
    fn finish(&mut self, player: usize, segments: [usize; 2]) {
        let (rows, words) = self.extent(player, segments);
        let quiet = &self.players[player].quiet;
        let simd = self.simd;
        let gains = &mut self.gains[player];
        let scores = self.distances[player].grid.groups_mut();
        let gains_width = gains.width();
        let gains = gains.groups_mut();
        simd.run(
            #[inline(always)]
            || {
                for band in rows.start / 64..rows.end / 64 {
                    for word in words.clone() {
                        let mut patch = [[0; 64]; 64];
                        for (gains, row) in patch.iter_mut().zip(band * 64..) {
                            let scores = &mut scores[row * quiet.width() + word];
                            let quiet = quiet.row(row)[word];
                            *gains = gains_of(simd, scores, quiet);
                            let unneeded = !quiet | simd.above(scores, score::DRAW - 1);
                            // The score of a loss is its plies.
                            for score in scores.iter_mut() {
                                *score = *score / 2 + 1;
                            }
                            simd.assign(scores, unneeded, 0);
                        }
                        transpose_lanes(simd, &mut patch);
                        for (turned, column) in patch.iter().zip(word * 64..) {
                            gains[column * gains_width + band] = *turned;
                        }
                    }
                }
            },
        );
    }
}

/// The gains of cells whose `scores` are 0 where they are neither `quiet` nor have a capture.
#[inline(always)]
pub(crate) fn gains_of<S: Simd>(simd: S, scores: &[u16; 64], quiet: u64) -> [u16; 64] {
    let mut gains = *scores;
    for gain in &mut gains {
        *gain = score::before(*gain);
    }
    simd.assign(&mut gains, !quiet & simd.equal(scores, 0), 0);
    gains
}

#[inline(always)]
fn raise(scores: &mut [u16; 64], to: &[u16; 64]) {
    for (score, &other) in scores.iter_mut().zip(to) {
        *score = other.max(*score);
    }
}
