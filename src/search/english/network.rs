//! A small neural network that guesses how large a proof would be. It steers the search, and never decides a value.

use bytemuck::{Pod, Zeroable};

use super::board::Board;
use super::features::{INPUTS, Inputs};
use crate::matrix::{Aligned, Cpu};

pub(super) const FIRST_LAYER: usize = 64;
pub(super) const SECOND_LAYER: usize = 16;
/// The size of a proof that does not exist. It is low, since a search gains most from telling small proofs apart.
pub(super) const NO_PROOF: f32 = 16.0;

/// The natural logarithms of the positions in the trees that prove that the side to move wins, does not win, does not
/// lose, and loses.
pub(super) type Sizes = [f32; 4];

/// Its weights, which `data/english-network.bin` has in this order as little-endian numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Network {
    pub first: [[f32; FIRST_LAYER]; INPUTS],
    pub second: [[f32; SECOND_LAYER]; FIRST_LAYER],
    pub second_bias: [f32; SECOND_LAYER],
    pub last: [[f32; SECOND_LAYER]; 4],
}

/// What each layer makes of one position.
#[cfg_attr(not(feature = "training"), expect(dead_code, reason = "only training looks inside"))]
pub(super) struct Layers {
    pub first: [f32; FIRST_LAYER],
    pub second: [f32; SECOND_LAYER],
    /// They may lie outside their range.
    pub sizes: Sizes,
}

impl Network {
    pub fn trained() -> &'static Self {
        const _: () = assert!(cfg!(target_endian = "little"));
        static BYTES: Aligned<[u8; size_of::<Network>()]> =
            Aligned(*include_bytes!("../../../data/english-network.bin"));
        bytemuck::from_bytes(&BYTES.0)
    }

    /// For a quiet position, given tables of `table_pieces`.
    pub fn sizes(&self, board: &Board, table_pieces: usize) -> Sizes {
        Cpu::detect().run(
            #[inline(always)]
            || self.layers(board, table_pieces).sizes.map(|size| size.clamp(0.0, NO_PROOF)),
        )
    }

    /// Every sum has a fixed order, so each processor gives the same numbers.
    #[inline(always)]
    pub fn layers(&self, board: &Board, table_pieces: usize) -> Layers {
        let mut first = [0.0; FIRST_LAYER];
        for &input in Inputs::of(board, table_pieces).on() {
            add(&mut first, &self.first[usize::from(input)], 1.0);
        }
        let first = rectified(first);
        // Four sums, so that no addition waits for the one before.
        let mut second = self.second_bias;
        let [mut b, mut c, mut d] = [[0.0; SECOND_LAYER]; 3];
        for (weights, values) in self.second.as_chunks::<4>().0.iter().zip(first.as_chunks::<4>().0) {
            add(&mut second, &weights[0], values[0]);
            add(&mut b, &weights[1], values[1]);
            add(&mut c, &weights[2], values[2]);
            add(&mut d, &weights[3], values[3]);
        }
        for sums in [&b, &c, &d] {
            add(&mut second, sums, 1.0);
        }
        let second = rectified(second);
        // Otherwise the compiler vectorises across the sizes, and so takes the sums above apart.
        let second = std::hint::black_box(second);
        let mut sizes = [0.0; 4];
        for (size, weights) in sizes.iter_mut().zip(&self.last) {
            *size = (1.0 + dot(weights, &second)) * (NO_PROOF / 2.0);
        }
        Layers { first, second, sizes }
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
pub(super) fn dot(first: &[f32; SECOND_LAYER], second: &[f32; SECOND_LAYER]) -> f32 {
    let mut sums = [0.0; 4];
    for at in 0..SECOND_LAYER {
        sums[at % 4] += first[at] * second[at];
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

#[inline(always)]
fn rectified<const N: usize>(mut values: [f32; N]) -> [f32; N] {
    for value in &mut values {
        *value = if *value > 0.0 { *value } else { 0.0 };
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Color, Position, Variant};

    fn board(fen: &str) -> Board {
        Board::new(&Position::from_fen(fen, Variant::English).unwrap(), Color::Black)
    }

    /// It fails if the inputs are changed and the weights are not trained again.
    #[test]
    fn two_more_pieces_seem_to_win() {
        let sizes = |fen| Network::trained().sizes(&board(fen), 6);
        let [wins, does_not_win, does_not_lose, loses] = sizes("W:WK18,K19,K22,K23,K26:B4,K1,K5");
        assert!(wins + 2.0 < does_not_win && does_not_lose + 2.0 < loses);
        let [wins, does_not_win, does_not_lose, loses] = sizes("B:WK18,K19,K22,K23,K26:B4,K1,K5");
        assert!(does_not_win + 2.0 < wins && loses + 2.0 < does_not_lose);
    }

    #[test]
    fn any_board_has_the_same_sizes_for_either_role_and_on_any_processor() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let occupied = random.u32(..) | random.u32(..) & random.u32(..);
            let defenders = occupied & random.u32(..);
            let board =
                Board { defenders, attackers: occupied ^ defenders, kings: occupied, is_defending: true };
            let table_pieces = random.usize(..=12);
            let portable = Network::trained().layers(&board, table_pieces).sizes;
            let sizes = Network::trained().sizes(&board.turned(), table_pieces);
            assert_eq!(sizes, portable.map(|size| size.clamp(0.0, NO_PROOF)));
        }
    }
}
