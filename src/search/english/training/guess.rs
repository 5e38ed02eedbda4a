//! What is believed of a position, and how that follows from what is believed of its successors.

use crate::game::Outcome;
use crate::search::english::network::{Claim, LARGEST_SIZE, Outputs};

pub(super) const CLAIMS: [Claim; 4] = [Claim::Wins, Claim::DoesNotWin, Claim::DoesNotLose, Claim::Loses];
/// The network is never surer of a claim than this leaves room for.
const LEAST_CHANCE: f32 = 1e-6;
/// The chance that a false claim counts as, so that it has a logarithm.
const NO_CHANCE: f32 = 1e-20;
/// In the choice of a move, the logarithm of a claim's chance counts so many times as much as its size.
const DOUBT_WEIGHT: f32 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Guess {
    /// By claim, as in [`Outputs::size`].
    pub sizes: [f32; 4],
    pub win_chance: f32,
    pub loss_chance: f32,
}

/// The chance that has these logarithmic `odds`.
#[inline(always)]
pub(super) fn chance_of(odds: f32) -> f32 {
    1.0 / (1.0 + (-odds).exp())
}

impl Guess {
    /// Of a position whose `outcome` takes no proof.
    pub fn settled(outcome: Outcome) -> Self {
        Self { sizes: [0.0; 4], win_chance: 0.0, loss_chance: 0.0 }.knowing(outcome)
    }

    pub fn of(outputs: &Outputs) -> Self {
        let chance = |claim| chance_of(outputs.odds(claim)).clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
        let sizes = CLAIMS.map(|claim| outputs.size(claim));
        Self { sizes, win_chance: chance(Claim::Wins), loss_chance: chance(Claim::Loses) }
    }

    pub fn knowing(self, outcome: Outcome) -> Self {
        let chance = |result| f32::from(outcome == result);
        Self { win_chance: chance(Outcome::Win), loss_chance: chance(Outcome::Loss), ..self }
    }

    #[inline(always)]
    pub fn chance(&self, claim: Claim) -> f32 {
        match claim {
            Claim::Wins => self.win_chance,
            Claim::DoesNotWin => 1.0 - self.win_chance,
            Claim::DoesNotLose => 1.0 - self.loss_chance,
            Claim::Loses => self.loss_chance,
        }
    }

    /// The size of `claim`, and more if it may be false.
    pub fn cost(&self, claim: Claim) -> f32 {
        self.sizes[claim as usize] + doubt(self.chance(claim))
    }

    /// Goes this `share` of the way to a `better` guess, whose sizes count as far as their claims are true.
    pub fn approach(&mut self, better: &Self, share: f32) {
        for claim in CLAIMS {
            let size = &mut self.sizes[claim as usize];
            *size += share * better.chance(claim) * (better.sizes[claim as usize] - *size);
        }
        self.win_chance += share * (better.win_chance - self.win_chance);
        self.loss_chance += share * (better.loss_chance - self.loss_chance);
    }

    /// Of a position whose moves lead to `replies`.
    pub fn before(replies: &[Self]) -> Self {
        let best_chance = |claim| replies.iter().map(|reply| reply.chance(claim)).fold(0.0, f32::max);
        let one = |claim| {
            let least_cost = replies.iter().map(|reply| reply.cost(claim)).fold(f32::INFINITY, f32::min);
            // A size takes its claim as true, so it leaves out the doubt that every move has.
            (least_cost - doubt(best_chance(claim))).exp()
        };
        let all = |claim: Claim| replies.iter().map(|reply| reply.sizes[claim as usize].exp()).sum::<f32>();
        let trees = [one(Claim::Loses), all(Claim::DoesNotLose), one(Claim::DoesNotWin), all(Claim::Wins)];
        Self {
            sizes: trees.map(|positions| (1.0 + positions).ln().min(LARGEST_SIZE)),
            win_chance: best_chance(Claim::Loses),
            loss_chance: 1.0 - best_chance(Claim::DoesNotWin),
        }
    }
}

fn doubt(chance: f32) -> f32 {
    -DOUBT_WEIGHT * chance.max(NO_CHANCE).ln()
}
