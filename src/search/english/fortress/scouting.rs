//! Choosing the defender's rows, by games that the network plays against itself.
//!
//! The defender plays nearly its best, so that it comes back to the same placements. The attacker plays loosely, so that
//! it tries everything.

use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;

use super::placement::{Placement, Role};
use crate::matrix::Cpu;
use crate::search::english::board::Board;
use crate::search::english::gaps::Gaps;
use crate::search::english::network::{Claim, Network};
use crate::search::hashing::KeyMap;
use crate::search::horizon::Horizon;
use crate::store::TableError;

/// The games judge so many positions for each row that is wanted. More make no better choice.
const GUESSES_A_ROW: usize = 100;
const GAME_PLIES: usize = 60;
/// Odds are logarithms. These are those of a position that the tables settle, and the network's stay below them.
const CERTAIN: f32 = 12.0;
const SUREST_GUESS: f32 = 10.0;
/// A game ends once the defender's odds fall below these.
const RESIGNING: f32 = -4.0;
/// What chance adds to the odds of a move, in about half of all cases.
const ATTACKERS_WHIM: f32 = 1.5;
const DEFENDERS_WHIM: f32 = 0.1;
/// The share of a placement's score that goes to each one a step away.
const NEIGHBOURS_SHARE: f32 = 0.2;

type Scores = KeyMap<Placement, f32>;

pub(super) struct Scout<'a> {
    horizon: Horizon<'a>,
    gaps: &'a Gaps,
    random: fastrand::Rng,
    /// The positions that it has judged.
    guesses: usize,
    /// How often the defender has moved to each placement.
    visits: Scores,
}

impl<'a> Scout<'a> {
    pub fn new(horizon: Horizon<'a>, gaps: &'a Gaps, seed: u64) -> Self {
        Self { horizon, gaps, random: fastrand::Rng::with_seed(seed), guesses: 0, visits: Scores::default() }
    }

    /// The defender's placement in `start`, and those that seem to serve it best from there, up to `count` in all.
    pub fn rows(
        mut self,
        start: &Board,
        count: usize,
        stop: &AtomicBool,
    ) -> Result<Vec<Placement>, TableError> {
        while self.guesses < count * GUESSES_A_ROW && !stop.load(Ordering::Relaxed) {
            Cpu::detect().run(
                #[inline(always)]
                || self.play(*start),
            )?;
        }
        let first = Placement::both(start)[Role::Defender as usize];
        let mut scores = self.visits;
        scores.retain(|placement, _| placement.count() == first.count());
        scores.values_mut().for_each(|visits| *visits = visits.sqrt());
        *scores.entry(first).or_default() += 1.0;
        loop {
            let known = scores.len();
            scores = spread(&scores);
            if scores.len() >= count || scores.len() == known {
                break;
            }
        }
        scores.insert(first, f32::INFINITY);
        Ok(best_first(&scores).into_iter().take(count).map(|(placement, _)| placement).collect())
    }

    #[inline(always)]
    fn play(&mut self, mut board: Board) -> Result<(), TableError> {
        for _ in 0..GAME_PLIES {
            self.guesses += 1;
            let Some((next, odds)) = self.choose(&board)? else { break };
            let holding = if board.is_defending() { odds } else { -odds };
            if !(RESIGNING..CERTAIN).contains(&holding) {
                break;
            }
            if board.is_defending() {
                *self.visits.entry(Placement::both(&next)[Role::Defender as usize]).or_default() += 1.0;
            }
            board = next;
        }
        Ok(())
    }

    /// The board after a move, if there is one, and the odds that the move succeeds.
    #[inline(always)]
    fn choose(&mut self, board: &Board) -> Result<Option<(Board, f32)>, TableError> {
        let whim = if board.is_defending() { DEFENDERS_WHIM } else { ATTACKERS_WHIM };
        let mut best = None;
        let mut best_score = f32::MIN;
        for next in successors(board) {
            let odds = -self.odds(&next)?;
            // This falls off exponentially, and is the same on every system.
            let chance = self.random.u32(..).leading_zeros() as f32 + self.random.f32();
            let score = odds + whim * chance;
            if score > best_score {
                best = Some((next, odds));
                best_score = score;
            }
        }
        Ok(best)
    }

    /// The odds that the side to move succeeds, once all captures are made.
    #[inline(always)]
    fn odds(&mut self, board: &Board) -> Result<f32, TableError> {
        let (end, plies) = board.after_forced_captures();
        let odds = if end.must_capture() { self.odds_of_captures(&end)? } else { self.quiet_odds(&end)? };
        Ok(if plies.is_multiple_of(2) { odds } else { -odds })
    }

    fn odds_of_captures(&mut self, board: &Board) -> Result<f32, TableError> {
        successors(board).iter().try_fold(-CERTAIN, |best, next| Ok(best.max(-self.odds(next)?)))
    }

    #[inline(always)]
    fn quiet_odds(&mut self, board: &Board) -> Result<f32, TableError> {
        self.guesses += 1;
        if let Some(known) = self.gaps.settle(self.horizon, board)? {
            return Ok(if known.verdict() == Some(true) { CERTAIN } else { -CERTAIN });
        }
        let odds = Network::trained().outputs(board, self.gaps).odds(Claim::goal(board));
        Ok(odds.clamp(-SUREST_GUESS, SUREST_GUESS))
    }
}

#[inline(always)]
fn successors(board: &Board) -> SmallVec<[Board; 16]> {
    let mut successors = SmallVec::new();
    board.each_successor(|next| successors.push(next));
    successors
}

/// The `scores`, once each placement has passed a share to its neighbours.
fn spread(scores: &Scores) -> Scores {
    let mut spread = scores.clone();
    for (placement, score) in best_first(scores) {
        for next in placement.stepped(Role::Defender) {
            *spread.entry(next).or_default() += NEIGHBOURS_SHARE * score;
        }
    }
    spread
}

/// In an order that does not depend on that of the map, which differs between processors.
fn best_first(scores: &Scores) -> Vec<(Placement, f32)> {
    let mut ranking: Vec<_> = scores.iter().map(|(&placement, &score)| (placement, score)).collect();
    ranking.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    ranking
}
