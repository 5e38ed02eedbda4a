//! A small neural network that guesses whether each claim is true, and how large its proof would be. It steers the
//! search, and never decides a value.

use bytemuck::{Pod, Zeroable};

use super::board::Board;
use super::features::{COUNT_INPUTS, Inputs, PAIR_INPUTS};
use super::gaps::Gaps;
use crate::matrix::Aligned;

pub(super) const FIRST_LAYER: usize = 64;
pub(super) const SECOND_LAYER: usize = 32;
/// Four sizes and two odds, in a whole vector.
pub(super) const OUTPUTS: usize = 8;
/// The first layer's weights are whole numbers of this.
pub(super) const UNIT: f32 = 1.0 / 256.0;
/// No size is larger. It is that of a claim which is false, or which only endless play bears out.
pub(super) const LARGEST_SIZE: f32 = 30.0;
/// The logarithm of some odds is so many times their output.
pub(super) const ODDS_SCALE: f32 = 4.0;

/// What may be said of the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Claim {
    Wins,
    DoesNotWin,
    DoesNotLose,
    Loses,
}

impl Claim {
    /// That which the side to move needs in order to succeed.
    #[inline(always)]
    pub fn goal(board: &Board) -> Self {
        if board.is_defending() { Self::DoesNotLose } else { Self::Wins }
    }

    /// That which is true just if this one is not.
    #[inline(always)]
    pub fn denial(self) -> Self {
        match self {
            Self::Wins => Self::DoesNotWin,
            Self::DoesNotWin => Self::Wins,
            Self::DoesNotLose => Self::Loses,
            Self::Loses => Self::DoesNotLose,
        }
    }
}

/// What the network says of a position: an output for the size of each claim, and then the odds of a win and of a loss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Outputs(pub [f32; OUTPUTS]);

impl Outputs {
    pub const WIN_ODDS: usize = 4;
    pub const LOSS_ODDS: usize = 5;

    /// The natural logarithm of the positions in the tree that proves `claim`, if it is true.
    ///
    /// It grows as the square of its output, so that small proofs are told apart best.
    #[inline(always)]
    pub fn size(&self, claim: Claim) -> f32 {
        let root = (self.0[claim as usize] + 3.5).max(2.0);
        (root * root - 4.0).min(LARGEST_SIZE)
    }

    /// The output that stands for `size`.
    #[cfg(feature = "training")]
    #[inline(always)]
    pub fn of_size(size: f32) -> f32 {
        (size + 4.0).sqrt() - 3.5
    }

    /// The natural logarithm of the odds that `claim` is true.
    #[inline(always)]
    pub fn odds(&self, claim: Claim) -> f32 {
        let output = match claim {
            Claim::Wins => self.0[Self::WIN_ODDS],
            Claim::DoesNotWin => -self.0[Self::WIN_ODDS],
            Claim::DoesNotLose => -self.0[Self::LOSS_ODDS],
            Claim::Loses => self.0[Self::LOSS_ODDS],
        };
        ODDS_SCALE * output
    }
}

/// Its weights, which `data/english-network.bin` has in this order as little-endian numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Network {
    /// A byte each, so that they stay in the processor's cache.
    pub pairs: [[i8; FIRST_LAYER]; PAIR_INPUTS],
    pub counts: [[i16; FIRST_LAYER]; COUNT_INPUTS],
    pub head: Head,
}

/// The layers after the first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Head {
    pub second: [[f32; SECOND_LAYER]; FIRST_LAYER],
    pub second_bias: [f32; SECOND_LAYER],
    pub last: [[f32; OUTPUTS]; SECOND_LAYER],
    pub last_bias: [f32; OUTPUTS],
}

impl Network {
    pub fn trained() -> &'static Self {
        const _: () = assert!(cfg!(target_endian = "little"));
        static BYTES: Aligned<[u8; size_of::<Network>()]> =
            Aligned(*include_bytes!("../../../data/english-network.bin"));
        bytemuck::from_bytes(&BYTES.0)
    }

    /// For a quiet position. Every sum has a fixed order, so each processor gives the same numbers.
    #[inline(always)]
    pub fn outputs(&self, board: &Board, gaps: &Gaps) -> Outputs {
        let inputs = Inputs::of(board, gaps);
        // A sum that wraps, on a board full of pieces, is only a bad guess.
        let mut sums = [0_i16; FIRST_LAYER];
        inputs.each_pair(
            #[inline(always)]
            |pair| add_whole(&mut sums, &self.pairs[pair]),
        );
        for count in inputs.counts {
            add_whole(&mut sums, &self.counts[usize::from(count)]);
        }
        let mut first = [0.0; FIRST_LAYER];
        for at in 0..FIRST_LAYER {
            first[at] = f32::from(sums[at].max(0)) * UNIT;
        }
        self.head.outputs(&self.head.second_layer(&first))
    }
}

impl Head {
    #[inline(always)]
    pub fn second_layer(&self, first: &[f32; FIRST_LAYER]) -> [f32; SECOND_LAYER] {
        rectified(weighed(self.second_bias, &self.second, first))
    }

    #[inline(always)]
    pub fn outputs(&self, second: &[f32; SECOND_LAYER]) -> Outputs {
        Outputs(weighed(self.last_bias, &self.last, second))
    }
}

/// The `bias`, and each row of `weights` times its value.
#[inline(always)]
fn weighed<const N: usize, const ROWS: usize>(
    bias: [f32; N],
    weights: &[[f32; N]; ROWS],
    values: &[f32; ROWS],
) -> [f32; N] {
    // Otherwise the compiler takes the vectors of the layer before apart.
    let values = std::hint::black_box(values);
    // Two sums, so that an addition need not wait for the one before.
    let mut even = bias;
    let mut odd = [0.0; N];
    for (weights, values) in weights.as_chunks::<2>().0.iter().zip(values.as_chunks::<2>().0) {
        add(&mut even, &weights[0], values[0]);
        add(&mut odd, &weights[1], values[1]);
    }
    add(&mut even, &odd, 1.0);
    even
}

#[inline(always)]
fn add_whole(sums: &mut [i16; FIRST_LAYER], values: &[impl Copy + Into<i16>; FIRST_LAYER]) {
    for at in 0..FIRST_LAYER {
        sums[at] = sums[at].wrapping_add(values[at].into());
    }
}

/// Adds `values`, so many `times`, to `sums`.
#[inline(always)]
pub(super) fn add<const N: usize>(sums: &mut [f32; N], values: &[f32; N], times: f32) {
    for at in 0..N {
        sums[at] += values[at] * times;
    }
}

#[inline(always)]
pub(super) fn rectified<const N: usize>(mut values: [f32; N]) -> [f32; N] {
    for value in &mut values {
        *value = if *value > 0.0 { *value } else { 0.0 };
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Color, Position, Variant};
    use crate::matrix::Cpu;

    fn gaps_to(pieces: usize) -> Gaps {
        Gaps::new(|own, foe| own + foe <= pieces)
    }

    fn outputs(fen: &str, table_pieces: usize) -> Outputs {
        let board = Board::of(&Position::from_fen(fen, Variant::English).unwrap(), Color::Black);
        Network::trained().outputs(&board, &gaps_to(table_pieces))
    }

    /// It fails if the inputs are changed and the weights are not trained again.
    #[test]
    fn two_more_pieces_seem_to_win_and_larger_tables_to_shorten_the_proof() {
        let ahead = outputs("W:WK18,K19,K22,K23,K26:B4,K1,K5", 6);
        assert!(ahead.odds(Claim::Wins) > 2.0 && ahead.odds(Claim::Loses) < -2.0);
        assert!(ahead.size(Claim::DoesNotLose) < ahead.size(Claim::Wins));
        let behind = outputs("B:WK18,K19,K22,K23,K26:B4,K1,K5", 6);
        assert!(behind.odds(Claim::Loses) > 2.0 && behind.odds(Claim::Wins) < -2.0);
        let far = outputs("W:WK18,K19,K22,K23,K26:B4,K1,K5", 4);
        assert!(far.size(Claim::Wins) > ahead.size(Claim::Wins));
    }

    #[test]
    fn any_board_has_the_same_outputs_for_either_role_and_on_any_processor() {
        let mut random = fastrand::Rng::with_seed(1);
        let gaps = &gaps_to(6);
        for _ in 0..2000 {
            let occupied = random.u32(..) | random.u32(..) & random.u32(..);
            let own = occupied & random.u32(..);
            let board = Board::new([own, occupied ^ own, occupied], true);
            let outputs = Cpu::detect().run(
                #[inline(always)]
                || Network::trained().outputs(&board.turned(), gaps),
            );
            assert_eq!(outputs, Network::trained().outputs(&board, gaps));
        }
    }
}
