//! Solving a unit for dtw.
//!
//! Captures and exits bring distances of their own, so a timetable brings each in at the ply at which it counts.
//!
//! Where a side without a move has won, that counts here as a win in one ply, so that wins are odd in every game.

use std::mem::take;

use rayon::prelude::*;

use super::blocked::each_blocked_win;
use super::crew::Crew;
use super::quiet_moves::QuietMoves;
use super::results::TILE_BITS;
use super::tile::{Half, Ledger, Role, Waves};
use super::values::{Gains, score};
use super::{exit_scores, gains};
use crate::matrix::{BitMatrix, Grid, Simd};
use crate::store::Summary;

/// What the scores, the timetables and the ledgers of a tile take for each of its cells, with distances of up to 510.
pub(crate) const TIMING_BITS: u128 = 2 * 16 + 2 * 10 + 2 * 9;

/// One side of a unit with that side to move.
pub(crate) struct Player<'a> {
    pub moves: QuietMoves<'a, Gains>,
    pub quiet: BitMatrix,
}

/// The gains and the summary of each player, given the scores of its captures.
pub(crate) fn solve<S: Simd>(
    simd: S,
    crew: &Crew,
    players: &[Player],
    mut scores: Vec<Grid>,
) -> (Vec<Gains>, Vec<Summary>) {
    for (Player { moves, quiet }, scores) in players.iter().zip(&mut scores) {
        each_blocked_win([moves.own, moves.foe], |word, cells| {
            simd.assign(&mut scores.groups_mut()[word], cells & quiet.words()[word], score::win(1));
        });
    }
    let mut solver = DtwSolver { simd, players, grids: scores };
    let QuietMoves { own, foe, .. } = players[0].moves;
    let mut waves = if players.len() == 1 { Waves::mirrored(own) } else { Waves::new([own, foe]) };
    let mut tiles: Vec<Tile> = Vec::new();
    let mut found = Vec::new();
    while let Some(wave) = waves.next(crew, 1, TILE_BITS + TIMING_BITS) {
        tiles.resize_with(tiles.len().max(wave.len()), Tile::default);
        let tiles = &mut tiles[..wave.len()];
        tiles.iter_mut().zip(&wave).for_each(|(tile, &segments)| tile.turn_to(segments, players.len()));
        solver.solve_wave(tiles);
        found.extend(wave.into_iter().zip(tiles.iter_mut().map(|tile| take(&mut tile.summaries))));
    }
    // So that the example of the longest distance does not depend on the waves.
    found.sort_by_key(|&(segments, _)| segments);
    let offset = usize::from(own.variant.rules().dtw_offset());
    let summary = |player: usize| summed(found.iter().map(|(_, summaries)| &summaries[player]), offset);
    (solver.grids.into_iter().rev().collect(), (0..players.len()).map(summary).collect())
}

/// The sum of the `summaries` of tiles, with `offset` plies taken from each distance.
fn summed<'s>(summaries: impl Iterator<Item = &'s Summary>, offset: usize) -> Summary {
    let mut sum = Summary::default();
    for summary in summaries {
        sum.wins.merge(&summary.wins);
        sum.losses.merge(&summary.losses);
    }
    for histogram in [&mut sum.wins.histogram, &mut sum.losses.histogram] {
        histogram.drain(..offset.min(histogram.len()));
    }
    sum
}

/// A tile with one player to move.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Turn {
    player: usize,
    /// Its own, and the opponent's.
    segments: [usize; 2],
}

/// A tile with each side to move.
#[derive(Default)]
struct Tile {
    /// There is only one if the tile is its own mirror image.
    turns: Vec<Turn>,
    /// By turn: the scores of its captures and exits, and then its wins and its losses.
    scores: [Grid; 2],
    ledgers: [Ledger; 2],
    /// The attacker's and the defender's.
    halves: [Half; 2],
    /// By player.
    summaries: [Summary; 2],
}

impl Tile {
    /// Turns to these `segments` of the first of so many `players`.
    fn turn_to(&mut self, [own, foe]: [usize; 2], players: usize) {
        self.turns = vec![
            Turn { player: 0, segments: [own, foe] },
            Turn { player: players - 1, segments: [foe, own] },
        ];
        self.turns.dedup();
    }

    /// The ledgers of one `player`.
    fn ledgers_of(&self, player: usize) -> impl Iterator<Item = &Ledger> {
        self.turns
            .iter()
            .zip(&self.ledgers)
            .filter(move |(turn, _)| turn.player == player)
            .map(|(_, ledger)| ledger)
    }
}

struct DtwSolver<'a, S> {
    simd: S,
    players: &'a [Player<'a>],
    /// By player: the scores of its captures. The gains of the other player have the same shape, and take their place
    /// tile by tile.
    grids: Vec<Grid>,
}

impl<S: Simd> DtwSolver<'_, S> {
    fn solve_wave(&mut self, tiles: &mut [Tile]) {
        tiles.par_iter_mut().for_each(|tile| self.solve_tile(tile));
        for (player, Player { moves, .. }) in self.players.iter().enumerate() {
            let ledgers = tiles.iter().flat_map(|tile| tile.ledgers_of(player));
            let gains = &mut self.grids[self.players.len() - 1 - player];
            gains::store_all(self.simd, ledgers, [moves.own, moves.foe], gains);
        }
    }

    fn solve_tile(&self, tile: &mut Tile) {
        for ((ledger, scores), &Turn { player, segments }) in
            tile.ledgers.iter_mut().zip(&mut tile.scores).zip(&tile.turns)
        {
            let Player { moves, quiet } = &self.players[player];
            exit_scores::merge(self.simd, (moves, quiet), segments, &self.grids[player], scores);
            ledger.reset([moves.own.segment_lanes(segments[0]), moves.foe.segment_lanes(segments[1])]);
        }
        let turns = tile.turns.len();
        for attacker in 0..turns {
            self.attack(tile, [attacker, turns - 1 - attacker]);
        }
    }

    /// Enters the wins of the first of the turns at these `places`, and the losses of the second.
    fn attack(&self, Tile { turns, scores, ledgers, halves, summaries }: &mut Tile, places: [usize; 2]) {
        let simd = self.simd;
        let mut end = 0;
        let steps = [(0, Role::Attacker), (1, Role::Defender)].map(|(side, role)| {
            let Turn { player, segments } = turns[places[side]];
            let Player { moves, quiet } = &self.players[player];
            let half = &mut halves[side];
            half.reset(simd, role, [moves.own, moves.foe], segments);
            end = end.max(half.schedule(simd, quiet, &scores[places[side]]));
            moves.lists.for_plies(segments[0], || half.ever_open_rows())
        });
        for ply in 0..score::DRAW {
            // Losses are even and wins odd.
            let side = usize::from(ply % 2 == 0);
            let [half, other] = halves.get_disjoint_mut([side, 1 - side]).expect("there are two halves");
            half.bring_in(simd, ply);
            half.pull(simd, &steps[side]);
            let player = turns[places[side]].player;
            let moves = &self.players[player].moves;
            let summary = &mut summaries[player];
            let tally = if side == 0 { &mut summary.wins } else { &mut summary.losses };
            ledgers[places[side]].enter(simd, half, [moves.own, moves.foe], ply, tally);
            if !half.hand_over(simd, other) && ply + 1 >= end {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;
    use crate::game::Variant;
    use crate::index::{Cutter, Section};
    use crate::matrix::{Kernel, ones, with_simd};
    use crate::solver::captures::{Intake, quiet_and_capturing};
    use crate::solver::{AxisPair, InnerManMoves};

    /// The gains of two kings a side, whose captures have made-up distances that are all longer by `delay` plies.
    fn gains_after(kernel: Kernel, delay: u16) -> Vec<u16> {
        let cutter = Cutter::new(Variant::English);
        let section = Section { slice: "2Kv2K".parse().unwrap(), mover_part: 0, foe_part: 0 };
        let pair = AxisPair::new(cutter, section);
        let axes = pair.axes();
        let [quiet, capturing] = with_simd!(kernel, simd => quiet_and_capturing(simd, axes.own, axes.foe));
        let mut random = fastrand::Rng::with_seed(4);
        let mut scores = Grid::new(axes.own.lanes(), axes.foe.width());
        for (scores, &cells) in scores.groups_mut().iter_mut().zip(capturing.words()) {
            for column in ones(cells) {
                let plies = random.u16(1..60) + delay;
                scores[column] = if plies % 2 == 1 { score::win(plies) } else { plies };
            }
        }
        let moves = QuietMoves::new(kernel, axes, InnerManMoves::Steps, |_, _| unreachable!()).unwrap();
        let players = [Player { moves, quiet }];
        let running = AtomicUsize::new(0);
        let crew = Crew::new(&running, cutter, Intake::AMPLE);
        let (gains, _) = with_simd!(kernel, simd => solve(simd, &crew, &players, vec![scores]));
        gains[0].groups().as_flattened().to_vec()
    }

    #[test]
    fn distances_of_more_than_a_byte_follow_from_their_captures_as_short_ones_do() {
        for kernel in Kernel::available() {
            let short = gains_after(kernel, 0);
            assert!(short.iter().any(|&gain| gain != score::DRAW && score::plies(gain) > 61));
            for delay in [220, 490, 3000] {
                let delayed = short.iter().map(|&gain| match gain {
                    0 | score::DRAW => gain,
                    ..score::DRAW => gain + delay,
                    _ => gain - delay,
                });
                assert!(delayed.eq(gains_after(kernel, delay)), "{kernel} {delay}");
            }
        }
    }
}
