//! Solving a unit for dtc, with or without a move limit.
//!
//! Blocked positions are decided at ply 0, and those that a capture or man move decides at ply 1. dtc has no
//! parity, so both sides advance on every ply. What is undecided at the limit is drawn.

use std::mem::take;

use rayon::prelude::*;

use super::axis::Axes;
use super::blocked::{blocked_side_wins, find_blocked};
use super::captures::quiet_and_capturing;
use super::crew::Crew;
use super::results::{Player, TILE_BITS};
use super::tile::{Half, Ledger, Role, Waves, write_rows};
use super::values::{Captures, Decided, Planes};
use crate::matrix::{BitMatrix, Simd};
use crate::store::{Summary, Tally};

/// What the ledgers of a tile take for each of its cells, with distances of up to 254.
pub(crate) const LEDGER_BITS: u128 = 2 * 8;

/// The dtc of a section, with the mover's placements as rows.
#[derive(Debug, Default)]
pub(crate) struct Plies {
    /// The bits of one more than each distance, lowest first, or 0 where none is needed. Few planes are ever needed.
    pub planes: Vec<BitMatrix>,
    pub summary: Summary,
}

impl Plies {
    /// The numbers that the planes hold in one word.
    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S, word: usize) -> [u16; 64] {
        let mut lanes = [0; 64];
        for (bit, plane) in self.planes.iter().enumerate() {
            let mut added = [0; 64];
            simd.assign(&mut added, plane.words()[word], 1 << bit);
            lanes.iter_mut().zip(added).for_each(|(lane, added)| *lane |= added);
        }
        lanes
    }
}

/// The captures of a section whose `results` are known, which needs no smaller table.
pub(crate) fn known_captures<S: Simd>(simd: S, axes: Axes, results: &Planes) -> Captures {
    let [quiet, capturing] = quiet_and_capturing(simd, axes.own, axes.foe);
    let lost = results.lost.transposed(simd).keep(&capturing, true);
    Captures { quiet, won: capturing.keep(&results.not_won.transposed(simd), false), lost }
}

/// The results of each player under `limit` and their distances, given their results without a limit.
pub(crate) fn solve<S: Simd>(
    simd: S,
    crew: &Crew,
    (players, decided): (&[Player], &[Decided]),
    results: &[&Planes],
    limit: u16,
) -> (Vec<Planes>, Vec<Plies>) {
    let copy = |planes: &&Planes| Planes { lost: planes.lost.clone(), not_won: planes.not_won.clone() };
    let mut planes: Vec<Planes> = results.iter().map(copy).collect();
    let mut plies: Vec<Plies> = players.iter().map(|_| Plies::default()).collect();
    for attacker in 0..players.len() {
        let defender = players.len() - 1 - attacker;
        // Only what is decisive without a limit can get a distance.
        let quiet = [
            players[attacker].quiet.clone().keep(&results[attacker].not_won.transposed(simd), false),
            results[defender].lost.transposed(simd).keep(&players[defender].quiet, true),
        ];
        let decided = [&decided[attacker].won, &decided[defender].lost];
        Attack { simd, players, sides: [attacker, defender], quiet, decided, limit }.solve(
            crew,
            &mut planes,
            &mut plies,
        );
    }
    (planes, plies)
}

/// One player's wins, and the other's losses.
struct Attack<'a, S> {
    simd: S,
    players: &'a [Player<'a>],
    /// The attacker's place among those, and the defender's.
    sides: [usize; 2],
    /// For each: the quiet cells that are worth trying.
    quiet: [BitMatrix; 2],
    /// The attacker's wins by a capture, and the defender's losses.
    decided: [&'a BitMatrix; 2],
    limit: u16,
}

/// Each pair has the attacker's first.
#[derive(Default)]
struct Tile {
    segments: [usize; 2],
    halves: [Half; 2],
    ledgers: [Ledger; 2],
    tallies: [Tally; 2],
    /// Whether it has to be solved once more.
    is_pending: bool,
}

impl<S: Simd> Attack<'_, S> {
    /// The `planes` are under the limit where tiles are solved, and without it elsewhere.
    fn solve(&self, crew: &Crew, planes: &mut [Planes], plies: &mut [Plies]) {
        let [attacker, defender] = self.sides;
        let moves = &self.players[attacker].moves;
        let mut waves = Waves::new([moves.own, moves.foe]);
        let mut tiles: Vec<Tile> = Vec::new();
        let mut tallies = Vec::new();
        while let Some(wave) = waves.next(crew, 1, TILE_BITS + LEDGER_BITS) {
            tiles.resize_with(tiles.len().max(wave.len()), Tile::default);
            let tiles = &mut tiles[..wave.len()];
            for (tile, segments) in tiles.iter_mut().zip(wave) {
                tile.segments = segments;
            }
            self.solve_wave(tiles, planes);
            for (side, player) in self.sides.into_iter().enumerate() {
                let ledgers: Vec<&Ledger> = tiles.iter().map(|tile| &tile.ledgers[side]).collect();
                Ledger::store_all(self.simd, &ledgers, &self.quiet[side], &mut plies[player].planes);
            }
            tallies.extend(tiles.iter_mut().map(|tile| (tile.segments, take(&mut tile.tallies))));
        }
        // So that the example of the longest distance does not depend on the waves.
        tallies.sort_by_key(|&(segments, _)| segments);
        for (_, [wins, losses]) in tallies {
            plies[attacker].summary.wins.merge(&wins);
            plies[defender].summary.losses.merge(&losses);
        }
    }

    /// A man's move within a tile reads the tile's own results. Each round settles at least one more tempo, and the
    /// first guess, that the limit changes nothing, is nearly always right.
    fn solve_wave(&self, tiles: &mut [Tile], planes: &mut [Planes]) {
        let [attacker, defender] = self.sides;
        let moves = &self.players[attacker].moves;
        let reads_itself = |[own, foe]: [usize; 2]| {
            moves.own.segment_mixes_tempos(own) || moves.foe.segment_mixes_tempos(foe)
        };
        let mut pending: Vec<&mut Tile> = tiles.iter_mut().collect();
        while !pending.is_empty() {
            let seen = [&planes[defender].lost, &planes[attacker].not_won];
            pending.par_iter_mut().for_each(|tile| self.advance(tile, seen));
            for side in 0..2 {
                let plane =
                    if side == 0 { &mut planes[defender].lost } else { &mut planes[attacker].not_won };
                let width = plane.width();
                let tiles = pending.iter_mut().map(|tile| (tile.halves[side].rows.clone(), tile));
                write_rows(plane.words_mut(), width, tiles, |tile, rows| {
                    tile.is_pending |= tile.halves[side].store(self.simd, rows, reads_itself(tile.segments));
                });
            }
            pending.retain(|tile| tile.is_pending);
        }
    }

    /// Solves `tile` once. `seen` has the defender's losses, and the cells that the attacker has not won.
    fn advance(&self, tile: &mut Tile, seen: [&BitMatrix; 2]) {
        let Self { simd, quiet, decided, .. } = self;
        let simd = *simd;
        let Tile { segments, halves: [attack, defence], ledgers, tallies, is_pending } = tile;
        let players = self.sides.map(|side| &self.players[side]);
        let own = players[0].moves.own;
        let foe = players[0].moves.foe;
        attack.reset(simd, Role::Attacker, [own, foe], *segments);
        defence.reset(simd, Role::Defender, [foe, own], [segments[1], segments[0]]);
        ledgers[0].reset([attack.rows.clone(), attack.columns.clone()]);
        ledgers[1].reset([defence.rows.clone(), defence.columns.clone()]);
        *tallies = Default::default();
        *is_pending = false;
        let mut note = |half: &Half, side: usize, ply: u16| {
            let axes = [players[side].moves.own, players[side].moves.foe];
            ledgers[side].enter(simd, half, axes, ply, &mut tallies[side]);
        };

        if blocked_side_wins(own) {
            find_blocked([own, foe], &quiet[0], attack);
            note(attack, 0, 0);
            attack.hand_over(simd, defence);
        } else {
            find_blocked([foe, own], &quiet[1], defence);
            note(defence, 1, 0);
            defence.hand_over(simd, attack);
        }

        players[0].seed(simd, attack, segments[0], [&quiet[0], decided[0], seen[0]]);
        players[1].seed(simd, defence, segments[1], [&quiet[1], decided[1], seen[1]]);
        let attacker_steps = players[0].moves.lists.for_plies(segments[0], || attack.open_rows());
        let defender_steps = players[1].moves.lists.for_plies(segments[1], || defence.open_rows());
        for ply in 1..=self.limit {
            attack.pull(simd, &attacker_steps);
            defence.pull(simd, &defender_steps);
            note(attack, 0, ply);
            note(defence, 1, ply);
            if ![attack.hand_over(simd, defence), defence.hand_over(simd, attack)].contains(&true) {
                break;
            }
        }
    }
}
