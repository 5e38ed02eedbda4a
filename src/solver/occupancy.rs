//! Which lanes of an axis have a piece on each square, and which leave it empty.

use std::ops::Range;

use bitvec::order::Lsb0;
use bitvec::view::BitView;
use rayon::prelude::*;

use crate::game::{Board, SquareSet};
use crate::index::{ArmyIndex, Placement, Word, choose};
use crate::matrix::{BitMatrix, Chunk, Portable, Simd};

/// Each thread takes at least this many words at once.
const LEAST_WORDS: usize = 1 << 13;

/// Each matrix has a row for each square as the opponent sees it.
#[derive(Debug)]
pub(super) struct Occupancy {
    /// Padding leaves no square empty.
    pub empty: BitMatrix,
    /// By kind.
    pub holding: [BitMatrix; 2],
}

impl Occupancy {
    /// That of whole `segments`. It lists no placement, since the kings come in the same order under every set of men.
    pub fn of_segments(board: &Board, index: &ArmyIndex, segments: &Range<u64>) -> Self {
        let lanes = index.lanes_of(segments);
        let width = (lanes.end - lanes.start) as usize / 64;
        let king_sets = index.king_sets() as usize;
        let lanes_per_men = index.lanes_per_men() as usize;
        let army = index.army();
        let men_sets: Vec<(usize, SquareSet)> = index.men_sets(segments).collect();
        let mut holding = [(); 2].map(|()| BitMatrix::new(board.squares(), width));
        let [men, kings] = holding.each_mut().map(BitMatrix::words_mut);
        for &(lane, set) in &men_sets {
            for man in board.turn_set(set) {
                fill(&mut men[man.index() * width..], lane..lane + lanes_per_men);
            }
        }
        if army.kings > 0 {
            let by_slot = kings_by_slot(board.squares() - usize::from(army.men), army.kings.into());
            let rows = kings.par_chunks_mut(width).rev().enumerate();
            rows.with_min_len(LEAST_WORDS.div_ceil(width)).for_each(|(square, row)| {
                for &(lane, set) in men_sets.iter().filter(|(_, set)| set.0 >> square & 1 == 0) {
                    let holding = by_slot.row(square - set.0.count_below(square));
                    (lane..lane + lanes_per_men)
                        .step_by(king_sets)
                        .for_each(|lane| paste(row, lane, holding));
                }
            });
        }
        Self::new(holding)
    }

    /// That of any `placements`, of which the first is not padding.
    pub fn of_placements(board: &Board, placements: &[Placement]) -> Self {
        Self::new([holding(board, placements, |own| own.men), holding(board, placements, |own| own.kings)])
    }

    fn new(holding: [BitMatrix; 2]) -> Self {
        let [men, kings] = &holding;
        let occupied = |square| men.row(square).iter().zip(kings.row(square)).map(|(men, kings)| men | kings);
        let mut used = vec![0; men.width()];
        for square in 0..men.rows() {
            used.iter_mut().zip(occupied(square)).for_each(|(used, occupied)| *used |= occupied);
        }
        let mut empty = BitMatrix::new(men.rows(), men.width());
        for (square, row) in empty.words_mut().chunks_exact_mut(men.width()).enumerate() {
            for ((empty, used), occupied) in row.iter_mut().zip(&used).zip(occupied(square)) {
                *empty = used & !occupied;
            }
        }
        Self { empty, holding }
    }
}

/// A row for each of so many `slots`: the ranks of the sets of so many `kings` that have one there.
fn kings_by_slot(slots: usize, kings: usize) -> BitMatrix {
    let ranks = |slots: usize, kings: usize| choose(slots, kings) as usize;
    let width = ranks(slots, kings).div_ceil(64);
    let mut holding = BitMatrix::new(slots, width);
    if kings == 0 {
        return holding;
    }
    // Under each slot of the highest king, the others go through their first ranks again.
    let lower = kings_by_slot(slots, kings - 1);
    for (slot, row) in holding.words_mut().chunks_exact_mut(width).enumerate() {
        fill(row, ranks(slot, kings)..ranks(slot + 1, kings));
        for highest in slot + 1..slots {
            let count = ranks(highest, kings - 1);
            let (whole, last) = lower.row(slot).split_at(count / 64);
            paste(row, ranks(highest, kings), whole);
            paste(
                row,
                ranks(highest, kings) + count / 64 * 64,
                &[last.first().unwrap_or(&0) & !(!0 << (count % 64))],
            );
        }
    }
    holding
}

/// Sets these `bits` of `row`.
fn fill(row: &mut [u64], bits: Range<usize>) {
    row.view_bits_mut::<Lsb0>()[bits].fill(true);
}

/// Sets the bits of `words` in `row`, from the bit `first` on. Those that do not fit must be 0.
fn paste(row: &mut [u64], first: usize, words: &[u64]) {
    let shift = first % 64;
    let row = &mut row[first / 64..];
    row.iter_mut().zip(words).for_each(|(out, word)| *out |= word << shift);
    row.iter_mut().skip(1).zip(words).for_each(|(out, word)| *out |= word >> 1 >> (63 - shift));
}

/// A row for each square as the opponent sees it: the `placements` whose `pieces` include it.
fn holding(board: &Board, placements: &[Placement], pieces: impl Fn(&Placement) -> SquareSet) -> BitMatrix {
    let squares = board.squares();
    let width = placements.len() / 64;
    let mut matrix = BitMatrix::new(squares, width);
    if pieces(&placements[0]).is_empty() {
        return matrix;
    }
    for (lanes, first_word) in placements.chunks(8 * 64).zip((0..).step_by(8)) {
        for first_square in (0..squares).step_by(64) {
            let mut band = [Chunk::ZERO; 64];
            for (lane, placement) in lanes.iter().enumerate() {
                band[lane % 64].0[lane / 64 % 8] = (pieces(placement).0 >> first_square) as u64;
            }
            Portable.transpose_band(&mut band);
            for (chunk, square) in band.iter().zip(first_square..squares) {
                let row = squares - 1 - square;
                chunk.store_first(&mut matrix.words_mut()[row * width + first_word..][..lanes.len() / 64]);
            }
        }
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Variant;
    use crate::index::Army;

    #[test]
    fn whole_segments_have_the_occupancy_of_their_placements() {
        for variant in [Variant::English, Variant::International, Variant::Canadian, Variant::Frisian] {
            for (men, kings) in [(0, 1), (1, 0), (3, 0), (2, 1), (1, 2), (0, 3), (2, 3)] {
                let index = ArmyIndex::of(variant, Army { men, kings });
                let first = index.segments() / 2;
                let segments = first..index.segments().min(first + 3);
                let whole = Occupancy::of_segments(variant.board(), index, &segments);
                let listed = Occupancy::of_placements(variant.board(), &index.placements(&segments));
                let words = |Occupancy { empty, holding: [men, kings] }| {
                    [empty, men, kings].map(|it| it.words().to_vec())
                };
                assert!(words(whole) == words(listed), "{variant} {men} {kings}");
            }
        }
    }
}
