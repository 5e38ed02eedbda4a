//! Proof numbers, seen from the side to move. The attacker succeeds by winning, and the defender by not losing.

/// Open numbers stay between these, so that only a proof makes one 0 or infinite.
const FLOOR: f32 = 1e-20;
const CEILING: f32 = 1e30;

/// Estimates of the work that is left to settle a position. Only 0 is a fact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ProofNumbers {
    /// The work to show that the side to move succeeds.
    pub proof: f32,
    /// The work to show that it fails.
    pub disproof: f32,
    /// Of a settled position, the longest line of its proof. Following it downwards makes progress.
    pub plies: u16,
}

impl ProofNumbers {
    /// Those of a position that the search can do no more for.
    pub const HOPELESS: Self = Self { proof: CEILING, disproof: CEILING, plies: 0 };

    pub fn settled(succeeds: bool, plies: u16) -> Self {
        let (proof, disproof) = if succeeds { (0.0, f32::INFINITY) } else { (f32::INFINITY, 0.0) };
        Self { proof, disproof, plies }
    }

    pub fn open(proof: f32, disproof: f32) -> Self {
        Self { proof: proof.clamp(FLOOR, CEILING), disproof: disproof.clamp(FLOOR, CEILING), plies: 0 }
    }

    pub fn is_hopeless(self) -> bool {
        self.proof.min(self.disproof) >= CEILING
    }

    /// These open numbers, once one step seems enough to show that the side to move `succeeds`, or that it does not.
    pub fn nearly(self, succeeds: bool) -> Self {
        if succeeds { Self::open(1.0, self.disproof) } else { Self::open(self.proof, 1.0) }
    }

    /// Whether the side to move succeeds, if that is settled.
    pub fn verdict(self) -> Option<bool> {
        (self.proof == 0.0 || self.disproof == 0.0).then_some(self.proof == 0.0)
    }

    /// Whether the attacker wins, if that is settled. The side to move `is_attacking`, or else defending.
    pub fn attacker_wins(self, is_attacking: bool) -> Option<bool> {
        self.verdict().map(|succeeds| succeeds == is_attacking)
    }

    /// Those of the position so many `plies` earlier, where there was no choice of move.
    #[inline(always)]
    pub fn earlier(self, plies: u16) -> Self {
        let [proof, disproof] = for_side_to_move([self.proof, self.disproof], plies);
        Self { proof, disproof, plies: self.plies.saturating_add(plies) }
    }

    /// The numbers of a position whose moves lead to `replies`: it succeeds if any of them fails.
    pub fn before(replies: impl IntoIterator<Item = Self>) -> Self {
        let mut easiest = f32::INFINITY;
        let mut total = 0.0;
        let mut shortest = u16::MAX;
        let mut longest = 0;
        for reply in replies {
            easiest = easiest.min(reply.disproof);
            total += reply.proof;
            let plies = reply.plies.saturating_add(1);
            longest = longest.max(plies);
            if reply.disproof == 0.0 {
                shortest = shortest.min(plies);
            }
        }
        if easiest == 0.0 {
            Self::settled(true, shortest)
        } else if total == 0.0 {
            Self::settled(false, longest)
        } else {
            Self::open(easiest, total)
        }
    }
}

/// A proof and a disproof number, or their limits, for the side that is to move so many `plies` earlier or later.
#[inline(always)]
pub(super) fn for_side_to_move([proof, disproof]: [f32; 2], plies: u16) -> [f32; 2] {
    std::hint::select_unpredictable(plies.is_multiple_of(2), [proof, disproof], [disproof, proof])
}
