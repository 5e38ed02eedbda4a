//! Solving a unit for dtc, with or without a move limit.
//!
//! Blocked positions are decided at ply 0, and those that a capture or man move decides at ply 1. dtc has no
//! parity, so both sides advance on every ply. What is undecided at the limit is drawn.

use super::axis::Axes;
use super::blocked::{blocked_side_wins, find_blocked};
use super::captures::quiet_and_capturing;
use super::results::Player;
use super::tile::{Half, Ledger, Role};
use super::values::{Captures, Planes};
use crate::matrix::{BitMatrix, Simd};
use crate::store::{Summary, Tally};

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
    players: &[Player],
    results: &[&Planes],
    limit: u16,
) -> (Vec<Planes>, Vec<Plies>) {
    let copy = |planes: &&Planes| Planes { lost: planes.lost.clone(), not_won: planes.not_won.clone() };
    let planes = results.iter().map(copy).collect();
    let plies = players.iter().map(|_| Plies::default()).collect();
    let mut solver = DtcSolver {
        simd,
        players,
        limit,
        planes,
        plies,
        halves: Default::default(),
        ledgers: Default::default(),
    };
    for attacker in 0..players.len() {
        let moves = &players[attacker].moves;
        let defender = players.len() - 1 - attacker;
        // Only what is decisive without a limit can get a distance.
        let worth_trying = [
            players[attacker].captures.quiet.clone().keep(&results[attacker].not_won.transposed(simd), false),
            results[defender].lost.transposed(simd).keep(&players[defender].captures.quiet, true),
        ];
        for segments in
            (0..moves.own.segment_count()).flat_map(|i| (0..moves.foe.segment_count()).map(move |j| [i, j]))
        {
            solver.solve_tile([attacker, defender], segments, &worth_trying);
        }
    }
    (solver.planes, solver.plies)
}

struct DtcSolver<'a, S> {
    simd: S,
    players: &'a [Player<'a>],
    limit: u16,
    /// Under the limit where tiles are solved, and without it elsewhere.
    planes: Vec<Planes>,
    plies: Vec<Plies>,
    halves: [Half; 2],
    /// By half: one more than each distance.
    ledgers: [Ledger; 2],
}

impl<S: Simd> DtcSolver<'_, S> {
    fn solve_tile(
        &mut self,
        [attacker, defender]: [usize; 2],
        [segment, foe_segment]: [usize; 2],
        quiet: &[BitMatrix; 2],
    ) {
        let moves = &self.players[attacker].moves;
        // A man's move within the tile reads the tile's own results. Each round settles at least one more tempo,
        // and the first guess, that the limit changes nothing, is nearly always right.
        let reads_itself =
            moves.own.segment_mixes_tempos(segment) || moves.foe.segment_mixes_tempos(foe_segment);
        loop {
            let [wins, losses] = self.advance([attacker, defender], [segment, foe_segment], quiet);
            let changed = [
                self.halves[0].store(self.simd, &mut self.planes[defender].lost, reads_itself),
                self.halves[1].store(self.simd, &mut self.planes[attacker].not_won, reads_itself),
            ];
            if !changed.contains(&true) {
                self.plies[attacker].summary.wins.merge(&wins);
                self.plies[defender].summary.losses.merge(&losses);
                break;
            }
        }
        for ((ledger, quiet), player) in self.ledgers.iter().zip(quiet).zip([attacker, defender]) {
            ledger.store(self.simd, quiet, &mut self.plies[player].planes);
        }
    }

    /// Solves the tile once, and gives the attacker's wins and the defender's losses.
    fn advance(&mut self, sides: [usize; 2], segments: [usize; 2], quiet: &[BitMatrix; 2]) -> [Tally; 2] {
        let simd = self.simd;
        let players = sides.map(|side| &self.players[side]);
        let [attack, defence] = &mut self.halves;
        let own = players[0].moves.own;
        let foe = players[0].moves.foe;
        let mut tallies = [Tally::default(), Tally::default()];
        let lanes = [own.segment_lanes(segments[0]), foe.segment_lanes(segments[1])];
        self.ledgers[0].reset(lanes.clone());
        self.ledgers[1].reset([lanes[1].clone(), lanes[0].clone()]);
        let mut note = |half: &Half, side: usize, ply: u16| {
            let axes = [players[side].moves.own, players[side].moves.foe];
            self.ledgers[side].enter(simd, half, axes, [ply, ply + 1], &mut tallies[side]);
        };

        attack.reset(simd, Role::Attacker, [own, foe], segments);
        defence.reset(simd, Role::Defender, [foe, own], [segments[1], segments[0]]);
        if blocked_side_wins(own) {
            find_blocked([own, foe], &quiet[0], attack);
            note(attack, 0, 0);
            attack.hand_over(simd, defence);
        } else {
            find_blocked([foe, own], &quiet[1], defence);
            note(defence, 1, 0);
            defence.hand_over(simd, attack);
        }

        players[0].seed(simd, attack, segments[0], &quiet[0], &self.planes[sides[1]].lost);
        players[1].seed(simd, defence, segments[1], &quiet[1], &self.planes[sides[0]].not_won);
        let attacker_steps = players[0].moves.lists.steps(segments[0], || attack.open_rows());
        let defender_steps = players[1].moves.lists.steps(segments[1], || defence.open_rows());
        for ply in 1..=self.limit {
            attack.pull(simd, &attacker_steps);
            defence.pull(simd, &defender_steps);
            note(attack, 0, ply);
            note(defence, 1, ply);
            if ![attack.hand_over(simd, defence), defence.hand_over(simd, attack)].contains(&true) {
                break;
            }
        }
        tallies
    }
}
